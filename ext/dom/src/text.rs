//! `DOMCharacterData` and its subclasses. Offsets count characters.

use std::ops::Range;

use phpr_engine::prelude::*;
use phpr_ext_libxml::{Kind, Node};

use crate::exception::{Refusal, settle};
use crate::mutation::{self, Placement, put};
use crate::objects::{bind, node_of, object_of};

fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

pub fn length(node: &Node) -> usize {
    node.content.borrow().iter().filter(|&&byte| starts_character(byte)).count()
}

/// The bytes of `count` characters from `offset`, or of all that there are.
fn span(node: &Node, offset: i64, count: i64) -> Option<Range<usize>> {
    let (text, offset, count) = (node.content.get(), usize::try_from(offset).ok()?, usize::try_from(count).ok()?);
    let starts = || (0..text.len()).filter(|&index| starts_character(text[index])).chain([text.len()]);
    Some(starts().nth(offset)?..starts().nth(offset.saturating_add(count)).unwrap_or(text.len()))
}

pub struct DomCharacterData;

#[php_class(name = "DOMCharacterData", extends = "DOMNode", implements("DOMChildNode"))]
#[property(name = "data", ty = "string", virtual)]
#[property(name = "length", ty = "int", virtual)]
#[property(name = "previousElementSibling", ty = "?DOMElement", virtual)]
#[property(name = "nextElementSibling", ty = "?DOMElement", virtual)]
impl DomCharacterData {
    #[php(returns = "true")]
    pub fn append_data(vm: &mut Vm, this: &Object, data: &Str) -> Result<bool> {
        node_of(vm, this)?.content.borrow_mut().append(data);
        Ok(true)
    }

    #[php(returns = "")]
    pub fn substring_data(vm: &mut Vm, this: &Object, offset: i64, count: i64) -> Result<OrFalse<Str>> {
        let node = node_of(vm, this)?;
        settle(
            vm,
            &node,
            span(&node, offset, count).map(|span| node.content.get().slice(span)).ok_or(Refusal::IndexSize),
        )
    }

    fn insert_data(vm: &mut Vm, this: &Object, offset: i64, data: &Str) -> Result<bool> {
        Self::replace_data(vm, this, offset, 0, data)
    }

    fn delete_data(vm: &mut Vm, this: &Object, offset: i64, count: i64) -> Result<bool> {
        Self::replace_data(vm, this, offset, count, &Str::empty())
    }

    pub fn replace_data(vm: &mut Vm, this: &Object, offset: i64, count: i64, data: &Str) -> Result<bool> {
        let node = node_of(vm, this)?;
        let old = node.content.get();
        let replace = |span: Range<usize>| node.content.set(Str::concat(&[&old[..span.start], data, &old[span.end..]]));
        Ok(settle(vm, &node, span(&node, offset, count).map(replace).ok_or(Refusal::IndexSize))?.is_some())
    }

    #[php(firm_return)]
    fn remove(vm: &mut Vm, this: &Object) -> Result {
        mutation::remove(vm, this)
    }

    #[php(firm_return)]
    fn before(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::Before, nodes)
    }

    #[php(firm_return)]
    fn after(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::After, nodes)
    }

    #[php(firm_return)]
    fn replace_with(vm: &mut Vm, this: &Object, #[ty("")] nodes: &[Value]) -> Result {
        put(vm, this, Placement::Instead, nodes)
    }
}

pub struct DomText;

#[php_class(name = "DOMText", extends = "DOMCharacterData")]
#[property(name = "wholeText", ty = "string", virtual)]
impl DomText {
    fn __construct(this: &Object, #[default("")] data: &Str) {
        bind(this, &Node::holding(Kind::Text, data.clone()));
    }

    fn is_whitespace_in_element_content(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(node_of(vm, this)?.is_blank())
    }

    fn is_element_content_whitespace(vm: &mut Vm, this: &Object) -> Result<bool> {
        Self::is_whitespace_in_element_content(vm, this)
    }

    #[php(returns = "")]
    pub fn split_text(vm: &mut Vm, this: &Object, offset: i64) -> Result<OrFalse<Object>> {
        if offset < 0 {
            return Err(vm.argument_error(1, "must be greater than or equal to 0"));
        }
        let node = node_of(vm, this)?;
        let Some(span) = span(&node, offset, i64::MAX) else { return Ok(None) };
        let whole = node.content.get();
        node.content.set(whole.slice(0..span.start));
        let rest = Node::holding(Kind::Text, whole.slice(span));
        rest.move_to_document_of(&node);
        node.parent().iter().for_each(|parent| parent.insert(&rest, node.next_sibling().as_ref()));
        object_of(vm, &rest).map(Some)
    }
}

pub struct DomComment;

#[php_class(name = "DOMComment", extends = "DOMCharacterData")]
impl DomComment {
    fn __construct(this: &Object, #[default("")] data: &Str) {
        bind(this, &Node::holding(Kind::Comment, data.clone()));
    }
}

pub struct DomCdataSection;

#[php_class(name = "DOMCdataSection", extends = "DOMText")]
impl DomCdataSection {
    fn __construct(this: &Object, data: &Str) {
        bind(this, &Node::holding(Kind::CharacterData, data.clone()));
    }
}
