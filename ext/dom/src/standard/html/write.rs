//! Writing HTML.

use phpr_engine::prelude::*;
use phpr_ext_libxml::{Kind, Node};

use crate::standard::markup::contents;
use crate::standard::names::{HTML_URI, SVG_URI};

const MATH_URI: &str = "http://www.w3.org/1998/Math/MathML";
const VOID: &str = "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr";
const RAW_TEXT: &str = "style script xmp iframe noembed noframes plaintext";

fn is_among(element: &Node, names: &str) -> bool {
    element.is_in(HTML_URI) && names.split(' ').any(|name| element.is_named(name))
}

pub fn is_void(element: &Node) -> bool {
    is_among(element, VOID)
}

fn escape(out: &mut StrBuf, mut text: &[u8], is_attribute: bool) {
    while let Some(index) = text.iter().position(|byte| matches!(byte, b'&' | b'"' | b'<' | b'>' | 0xC2)) {
        let (written, length): (&[u8], _) = match text[index..] {
            [b'&', ..] => (b"&amp;", 1),
            [0xC2, 0xA0, ..] => (b"&nbsp;", 2),
            [b'"', ..] if is_attribute => (b"&quot;", 1),
            [b'<', ..] if !is_attribute => (b"&lt;", 1),
            [b'>', ..] if !is_attribute => (b"&gt;", 1),
            _ => (&text[index..=index], 1),
        };
        out.append(&text[..index]);
        out.append(written);
        text = &text[index + length..];
    }
    out.append(text);
}

fn tag_name(element: &Node) -> Str {
    let is_known = [HTML_URI, SVG_URI, MATH_URI].iter().any(|uri| element.is_in(uri));
    if is_known { element.name.get() } else { element.qualified_name() }
}

enum Task {
    Write(Node),
    Close(Str),
}

pub fn nodes(nodes: Vec<Node>) -> Str {
    let (mut out, mut tasks) = (StrBuf::new(), Vec::from_iter(nodes.into_iter().rev().map(Task::Write)));
    while let Some(task) = tasks.pop() {
        let node = match task {
            Task::Write(node) => node,
            Task::Close(name) => {
                out.append(Str::concat(&[b"</", &name, b">"]));
                continue;
            }
        };
        let (name, content) = (tag_name(&node), node.content.get());
        match node.kind {
            Kind::Text | Kind::CharacterData if node.parent().is_some_and(|it| is_among(&it, RAW_TEXT)) => {
                out.append(content)
            }
            Kind::Text | Kind::CharacterData => escape(&mut out, &content, false),
            Kind::Comment => out.append(Str::concat(&[b"<!--", &content, b"-->"])),
            Kind::Instruction => out.append(Str::concat(&[b"<?", &name, b" ", &content, b">"])),
            Kind::Doctype => out.append(Str::concat(&[b"<!DOCTYPE ", &name, b">"])),
            Kind::EntityReference => out.append(Str::concat(&[b"&", &name, b";"])),
            Kind::Element => {
                out.append(Str::concat(&[b"<", &name]));
                for attribute in node.attributes() {
                    out.append(Str::concat(&[b" ", &attribute.qualified_name(), b"=\""]));
                    escape(&mut out, &attribute.text(), true);
                    out.push(b'"');
                }
                out.push(b'>');
                if is_void(&node) {
                    continue;
                }
                tasks.push(Task::Close(name));
            }
            _ => {}
        }
        tasks.extend(contents(&node).into_iter().rev().map(Task::Write));
    }
    out.finish()
}
