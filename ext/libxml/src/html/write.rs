//! Writing a tree as HTML.

use phpr_engine::prelude::*;
use phpr_ext_strings::html::Doctype;
use phpr_ext_strings::html::entities::Entities;

use super::{has_raw_text, is_among, is_block, is_void};
use crate::content::Step;
use crate::parse::encoding_named;
use crate::tree::{Kind, Node};
use crate::write::{decimal_reference, encode, write_declaration};

pub fn is_boolean(attribute: &[u8]) -> bool {
    is_among(
        attribute,
        "checked compact declare defer disabled ismap multiple nohref noresize noshade nowrap readonly selected",
    )
}

fn escape(out: &mut StrBuf, text: &[u8], is_attribute: bool) {
    for &byte in text {
        match byte {
            b'&' => out.append("&amp;"),
            b'<' => out.append("&lt;"),
            b'>' => out.append("&gt;"),
            b'"' if is_attribute => out.append("&quot;"),
            _ => out.push(byte),
        }
    }
}

fn write_attribute(out: &mut StrBuf, attribute: &Node) {
    let name = attribute.qualified_name();
    write!(out, " {name}");
    if attribute.first_child().is_none() || is_boolean(&name) {
        return;
    }
    let is_anchor = name == "name" && attribute.parent().is_some_and(|element| element.is_named("a"));
    let (value, is_uri) = (attribute.text(), is_anchor || is_among(&name, "href action src"));
    let indent = value.len() - value.trim_ascii_start().len();
    out.append("=\"");
    for (index, &byte) in value.iter().enumerate() {
        if is_uri && index >= indent && !byte.is_ascii_graphic() {
            write!(out, "%{byte:02X}")
        } else {
            escape(out, &[byte], true)
        }
    }
    out.push(b'"');
}

fn write_leaf(out: &mut StrBuf, node: &Node) {
    let (name, content) = (node.name.get(), node.content.get());
    let is_raw = || node.parent().is_some_and(|parent| has_raw_text(&parent.name.borrow()));
    match node.kind {
        Kind::Text if !is_raw() => escape(out, &content, false),
        Kind::Text | Kind::CharacterData => out.append(content),
        Kind::Comment => out.append(Str::concat(&[b"<!--", &content, b"-->"])),
        Kind::Instruction => write!(out, "<?{name}{}{content}>", if content.is_empty() { "" } else { " " }),
        Kind::EntityReference => write!(out, "&{name};"),
        Kind::Attribute => write_attribute(out, node),
        _ => node.dtd().iter().for_each(|dtd| writeln!(out, "<!DOCTYPE {name}{}>", dtd.id)),
    }
}

fn write_subtree(out: &mut StrBuf, top: &Node, breaks_lines: bool) {
    let is_markup =
        |node: Option<Node>| node.is_some_and(|node| !matches!(node.kind, Kind::Text | Kind::EntityReference));
    // White space would show in `p` and `pre`.
    let takes_breaks = |node: &Node| node.is_element() && !node.name.borrow().starts_with(b"p");
    let is_laid_out = |node: &Node| breaks_lines && node.uri().is_none() && is_block(&node.name.borrow());
    let breaks_inside =
        |node: &Node| is_laid_out(node) && takes_breaks(node) && node.first_child() != node.last_child();
    let mut walk = top.walk();
    while let Some(step) = walk.next() {
        let node = match step {
            Step::Enter(node) | Step::Leave(node) if matches!(node.kind, Kind::Document | Kind::Fragment) => continue,
            Step::Enter(node) if !node.is_element() => {
                write_leaf(out, &node);
                walk.pass_over(&node);
                continue;
            }
            Step::Enter(node) => {
                write!(out, "<{}", node.qualified_name());
                node.declarations.borrow().iter().for_each(|namespace| write_declaration(out, namespace));
                node.attributes().iter().for_each(|attribute| write_attribute(out, attribute));
                out.push(b'>');
                if node.uri().is_some() || !is_void(&node.name.borrow()) {
                    out.repeat(b'\n', (breaks_inside(&node) && is_markup(node.first_child())).into());
                    continue;
                }
                walk.pass_over(&node);
                node
            }
            Step::Leave(node) => {
                out.repeat(b'\n', (breaks_inside(&node) && is_markup(node.last_child())).into());
                write!(out, "</{}>", node.qualified_name());
                node
            }
        };
        let breaks_after =
            is_laid_out(&node) && is_markup(node.next_sibling()) && node.parent().as_ref().is_some_and(takes_breaks);
        out.repeat(b'\n', breaks_after.into());
    }
}

/// With `is_encoded`, in the document's encoding or else in ASCII; otherwise in UTF-8.
pub fn to_html(vm: &mut Vm, node: &Node, is_encoded: bool) -> Str {
    let mut out = StrBuf::new();
    write_subtree(&mut out, node, node.info(|info| info.settings.formats_output));
    out.repeat(b'\n', (node.kind == Kind::Document).into());
    if !is_encoded {
        return out.finish();
    }
    let encoding = node.info(|info| info.encoding.clone()).and_then(|name| encoding_named(&name));
    let entities = Entities::of(vm, Doctype::Html4);
    let named =
        |character| entities.name((character, None)).filter(|_| encoding.is_none()).map(|name| format!("&{name};"));
    encode(out.finish(), encoding.unwrap_or(&phpr_charsets::ASCII), |character| {
        named(character).unwrap_or_else(|| decimal_reference(character))
    })
}
