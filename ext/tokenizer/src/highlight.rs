//! Source as coloured HTML.

use alloc::vec::Vec;

use phpr_engine::prelude::*;
use phpr_syntax::{Lexer, TokenKind};

use crate::tokens::syntax_options;

/// An index into [`SETTINGS`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Comment,
    Default,
    Html,
    Keyword,
    String,
}

pub(crate) static SETTINGS: [(&str, Option<&str>); 5] = [
    ("highlight.comment", Some("#FF8000")),
    ("highlight.default", Some("#0000BB")),
    ("highlight.html", Some("#000000")),
    ("highlight.keyword", Some("#007700")),
    ("highlight.string", Some("#DD0000")),
];

/// `None` for whitespace, which keeps the style before it.
fn style_of(kind: TokenKind) -> Option<Style> {
    use TokenKind::*;
    Some(match kind {
        Whitespace => return None,
        InlineHtml => Style::Html,
        Comment | DocComment => Style::Comment,
        DoubleQuote | StringContent | QuotedString => Style::String,
        OpenTag | OpenTagWithEcho | CloseTag => Style::Default,
        _ if (Integer..=OffsetNumber).contains(&kind) || (MagicLine..=MagicNamespace).contains(&kind) => Style::Default,
        _ => Style::Keyword,
    })
}

fn append_escaped(html: &mut StrBuf, text: &[u8]) {
    for byte in text {
        html.append(match byte {
            b'<' => &b"&lt;"[..],
            b'>' => b"&gt;",
            b'&' => b"&amp;",
            b'\t' => b"    ",
            _ => core::slice::from_ref(byte),
        });
    }
}

fn open_element(vm: &mut Vm, html: &mut StrBuf, element: &str, style: Style) {
    write!(html, "<{element} style=\"color: ");
    let colour = vm.ini(SETTINGS[style as usize].0).unwrap_or_default();
    for (index, piece) in colour.split(|&byte| byte == b'"').enumerate() {
        html.append(if index > 0 { &b"&quot;"[..] } else { b"" });
        append_escaped(html, piece);
    }
    html.append(b"\">");
}

fn highlight(vm: &mut Vm, source: &[u8], return_html: bool) -> Value {
    let mut html = StrBuf::new();
    let close = |html: &mut StrBuf, style| html.append(if style == Style::Html { &b""[..] } else { b"</span>" });
    html.append(b"<pre>");
    open_element(vm, &mut html, "code", Style::Html);
    let mut current = Style::Html;
    for token in Lexer::new(source, &syntax_options(vm)) {
        if let Some(style) = style_of(token.kind).filter(|&style| style != current) {
            close(&mut html, current);
            if style != Style::Html {
                open_element(vm, &mut html, "span", style);
            }
            current = style;
        }
        append_escaped(&mut html, token.text(source));
    }
    close(&mut html, current);
    html.append(b"</code></pre>");
    let html = html.finish();
    if return_html {
        return html.into();
    }
    vm.echo(&html);
    Value::TRUE
}

/// Reads a file as `include` would find it, with a warning if it cannot.
pub(crate) fn read_source(vm: &mut Vm, filename: &Str) -> Result<Option<Vec<u8>>> {
    if filename.contains(&0) {
        return Err(vm.argument_error(1, "must not contain any null bytes"));
    }
    if filename.is_empty() {
        return Err(vm.value_error("Path must not be empty"));
    }
    let resolved = vm.resolve_include_path(filename);
    Ok(vm.open_script(filename, resolved).map(|script| script.text))
}

#[php_function(returns = "string|true")]
pub fn highlight_string(vm: &mut Vm, string: &[u8], #[default(false)] return_: bool) -> Value {
    highlight(vm, string, return_)
}

#[php_function(returns = "string|bool")]
pub fn highlight_file(vm: &mut Vm, filename: &Str, #[default(false)] return_: bool) -> Result<Value> {
    let Some(source) = read_source(vm, filename)? else {
        vm.function_warning(format_args!("Failed opening '{filename}' for highlighting"));
        return Ok(Value::FALSE);
    };
    Ok(highlight(vm, &source, return_))
}
