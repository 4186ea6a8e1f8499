//! The layout of `phpinfo`: plain text on a command line, and otherwise HTML in which every cell is escaped.

use phpr_engine::prelude::*;

const HEAD: &str = "<!DOCTYPE html>\n<html><head><meta name=\"robots\" content=\"noindex,nofollow\"><style>\n\
    body { font-family: sans-serif; max-width: 60em; margin: auto }\n\
    table { border-collapse: collapse; width: 100%; margin: 1em 0 }\n\
    td, th { border: 1px solid #999; padding: .25em .5em; text-align: left; white-space: pre-wrap; overflow-wrap: anywhere }\n\
    </style>";

pub struct Page {
    text: StrBuf,
    is_html: bool,
}

impl Page {
    pub fn new(vm: &Vm) -> Page {
        Page { text: StrBuf::new(), is_html: !matches!(vm.host.name(), "cli" | "embed") }
    }

    fn either(&mut self, plain: &str, html: &str) {
        self.text.append(if self.is_html { html } else { plain });
    }

    fn append(&mut self, text: &[u8]) {
        for &byte in text {
            match byte {
                b'<' => self.either("<", "&lt;"),
                b'>' => self.either(">", "&gt;"),
                b'&' => self.either("&", "&amp;"),
                b'"' => self.either("\"", "&quot;"),
                _ => self.text.push(byte),
            }
        }
    }

    /// Starts a whole document.
    pub fn title(&mut self, title: &str) {
        self.either("", HEAD);
        self.either("", "<title>");
        self.append(title.as_bytes());
        self.either("\n", "</title></head><body>\n");
    }

    pub fn end(&mut self) {
        self.either("", "</body></html>\n");
    }

    pub fn heading(&mut self, heading: &str) {
        self.either("\n", "<h2>");
        self.append(heading.as_bytes());
        self.either("\n", "</h2>\n");
    }

    pub fn paragraph(&mut self, text: &str) {
        self.either("", "<p>");
        self.append(text.as_bytes());
        self.either("\n", "</p>\n");
    }

    pub fn rule(&mut self) {
        self.either("\n\n _______________________________________________________________________\n\n", "<hr>\n");
    }

    pub fn table(&mut self, columns: &[&str], fill: impl FnOnce(&mut Page)) {
        self.either("\n", "<table>\n");
        if !columns.is_empty() {
            self.cells(columns, ["<tr><th>", "</th><th>", "</th></tr>\n"]);
        }
        fill(self);
        self.either("", "</table>\n");
    }

    pub fn row(&mut self, cells: &[impl AsRef<[u8]>]) {
        self.cells(cells, ["<tr><td class=\"e\">", "</td><td class=\"v\">", "</td></tr>\n"]);
    }

    fn cells(&mut self, cells: &[impl AsRef<[u8]>], [before, between, after]: [&str; 3]) {
        for (index, cell) in cells.iter().enumerate() {
            if index == 0 {
                self.either("", before)
            } else {
                self.either(" => ", between)
            }
            self.append(cell.as_ref());
        }
        self.either("\n", after);
    }

    pub fn print(self, vm: &mut Vm) {
        vm.echo(&self.text);
    }
}
