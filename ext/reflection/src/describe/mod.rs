//! The text that a reflector turns into.

mod classes;
mod functions;

use alloc::vec::Vec;
use core::fmt::Display;

use phpr_engine::bytecode::{Attribute, Initializer};
use phpr_engine::prelude::*;
use phpr_engine::runtime::{Setting, VERSION};

use crate::class::Reflected;
use crate::extension::Module;

pub struct Page<'vm> {
    vm: &'vm mut Vm,
    out: StrBuf,
    /// In spaces.
    indent: usize,
}

pub fn text(vm: &mut Vm, write: impl FnOnce(&mut Page<'_>) -> Result) -> Result<Str> {
    let mut page = Page { vm, out: StrBuf::new(), indent: 0 };
    write(&mut page)?;
    Ok(page.out.finish())
}

impl Page<'_> {
    fn start_line(&mut self, text: impl Display) {
        self.out.repeat(b' ', self.indent);
        write!(self.out, "{text}");
    }

    fn line(&mut self, text: impl Display) {
        self.start_line(text);
        self.out.push(b'\n');
    }

    fn doc_comment(&mut self, comment: &Option<Str>) {
        if let Some(comment) = comment {
            self.start_line("");
            self.out.append(comment);
            self.out.push(b'\n');
        }
    }

    /// A titled block after a blank line. `separator` goes between its items.
    fn section<T>(
        &mut self,
        title: impl Display,
        items: &[T],
        separator: &str,
        write: impl Fn(&mut Self, &T) -> Result,
    ) -> Result {
        self.out.push(b'\n');
        self.line(format_args!("  - {title} {{"));
        self.indent += 4;
        for (index, item) in items.iter().enumerate() {
            self.out.append(if index > 0 { separator } else { "" });
            write(self, item)?;
        }
        self.indent -= 4;
        self.line("  }");
        Ok(())
    }

    fn counted_section<T>(
        &mut self,
        title: &str,
        items: &[T],
        separator: &str,
        write: impl Fn(&mut Self, &T) -> Result,
    ) -> Result {
        self.section(format_args!("{title} [{}]", items.len()), items, separator, write)
    }

    fn initializer(&mut self, initializer: &Initializer) {
        match initializer {
            Initializer::Value(value) => self.literal(value),
            Initializer::Code(code) => self.out.append(&code.exported),
        }
    }

    fn literal(&mut self, value: &Value) {
        match value.view() {
            View::Array(array) => {
                self.out.push(b'[');
                for (index, (key, element)) in array.iter().enumerate() {
                    self.out.append(if index > 0 { ", " } else { "" });
                    if !array.is_list() {
                        self.literal(&key.to_value());
                        self.out.append(" => ");
                    }
                    self.literal(element);
                }
                self.out.push(b']');
            }
            _ => Vm::append_abridged(&mut self.out, value, usize::MAX),
        }
    }

    /// The ` ] { value }` that ends a constant's line.
    fn constant_value(&mut self, value: &Value) -> Result {
        let shown = match value.view() {
            View::Array(_) => static_str!("Array"),
            View::Object(_) => static_str!("Object"),
            _ => self.vm.to_str(value)?,
        };
        [&b" ] { "[..], &shown, b" }\n"].iter().for_each(|part| self.out.append(part));
        Ok(())
    }

    pub fn global_constant(&mut self, name: &Str, value: &Value) -> Result {
        let flags = match (self.vm.classes.defined_constant(name).is_none(), self.vm.constant_is_deprecated(name)) {
            (true, true) => "<persistent, deprecated> ",
            (true, false) => "<persistent> ",
            (false, true) => "<deprecated> ",
            (false, false) => "",
        };
        self.start_line(format_args!("Constant [ {flags}{} {name}", ops::type_name(value)));
        self.constant_value(value)
    }

    pub fn attribute(&mut self, attribute: &Attribute) {
        self.start_line(format_args!("Attribute [ {} ]", attribute.name));
        if !attribute.arguments.is_empty() {
            write!(self.out, " {{\n  - Arguments [{}] {{\n", attribute.arguments.len());
            for (index, (name, value)) in attribute.arguments.iter().enumerate() {
                write!(self.out, "    Argument #{index} [ ");
                name.iter().for_each(|name| write!(self.out, "{name} = "));
                self.initializer(value);
                self.out.append(" ]\n");
            }
            self.out.append("  }\n}");
        }
        self.out.push(b'\n');
    }

    fn settings(&mut self, settings: &[Setting]) {
        if settings.is_empty() {
            return;
        }
        self.out.append("\n  - INI {\n");
        for setting in settings {
            let places =
                [(1, "USER"), (2, "PERDIR"), (4, "SYSTEM")].into_iter().filter(|(bit, _)| setting.access & bit != 0);
            let places: Vec<_> = places.map(|(_, name)| name).collect();
            let access = if places.len() == 3 { "ALL".into() } else { places.join(",") };
            let [current, initial] = [&setting.value, &setting.initial].map(|value| value.clone().unwrap_or_default());
            writeln!(self.out, "    Entry [ {} <{access}> ]\n      Current = '{current}'", setting.name);
            if current != initial {
                writeln!(self.out, "      Default = '{initial}'");
            }
            self.out.append("    }\n");
        }
        self.out.append("  }\n");
    }

    pub fn extension(&mut self, module: &Module) -> Result {
        let number = self.vm.extensions.iter().position(|extension| module.name == extension.name).unwrap_or_default();
        self.line(format_args!("Extension [ <persistent> extension #{number} {} version {VERSION} ] {{", module.name));
        let settings = module.settings(self.vm);
        self.settings(&settings);
        let (constants, functions, classes) =
            (module.constants(self.vm), module.functions(self.vm), module.classes(self.vm));
        if !constants.is_empty() {
            self.counted_section("Constants", &constants, "", |page, (name, value)| page.global_constant(name, value))?;
        }
        if !functions.is_empty() {
            self.section("Functions", &functions, "", Self::function)?;
        }
        if !classes.is_empty() {
            self.counted_section("Classes", &classes, "\n", |page, class| {
                page.class(&Reflected { class, object: None })
            })?;
        }
        self.line("}");
        Ok(())
    }

    /// `<user` or `<internal:extension`, left open.
    fn origin(&mut self, is_internal: bool, is_deprecated: bool, extension: Option<&str>) {
        self.out.append(if is_internal { "<internal" } else { "<user" });
        self.out.append(if is_deprecated { ", deprecated" } else { "" });
        extension.iter().for_each(|name| write!(self.out, ":{name}"));
    }
}
