//! The kinds of node that have little of their own.

use phpr_engine::prelude::*;

use super::mutation::node_class;
use super::{markup, mutation};
use crate::exception::Refusal;
use crate::objects::node_of;
use crate::text::{DomCharacterData, DomText};

/// The standard's numbers have 32 bits and no sign, so a count of -1 is very many.
fn unsigned(number: i64) -> i64 {
    if number < 0 { (number as u32).into() } else { number }
}

pub struct CharacterData;

node_class! { child;
    #[php_class(name = "Dom\\CharacterData", extends = "Dom\\Node", implements("Dom\\ChildNode"), firm_returns)]
    #[property(name = "data", ty = "string", virtual)]
    #[property(name = "length", ty = "int", virtual)]
    #[property(name = "previousElementSibling", ty = "?Dom\\Element", virtual)]
    #[property(name = "nextElementSibling", ty = "?Dom\\Element", virtual)]
    impl CharacterData {
        fn substring_data(vm: &mut Vm, this: &Object, offset: i64, count: i64) -> Result<Str> {
            DomCharacterData::substring_data(vm, this, offset, unsigned(count)).map(Option::unwrap_or_default)
        }

        fn append_data(vm: &mut Vm, this: &Object, data: &Str) -> Result {
            DomCharacterData::append_data(vm, this, data).map(drop)
        }

        fn insert_data(vm: &mut Vm, this: &Object, offset: i64, data: &Str) -> Result {
            Self::replace_data(vm, this, offset, 0, data)
        }

        fn delete_data(vm: &mut Vm, this: &Object, offset: i64, count: i64) -> Result {
            Self::replace_data(vm, this, offset, count, &Str::empty())
        }

        fn replace_data(vm: &mut Vm, this: &Object, offset: i64, count: i64, data: &Str) -> Result {
            DomCharacterData::replace_data(vm, this, offset, unsigned(count), data).map(drop)
        }
    }
}

pub struct Text;

#[php_class(name = "Dom\\Text", extends = "Dom\\CharacterData", firm_returns)]
#[property(name = "wholeText", ty = "string", virtual)]
impl Text {
    #[php(returns = "Dom\\Text")]
    fn split_text(vm: &mut Vm, this: &Object, offset: i64) -> Result<Object> {
        DomText::split_text(vm, this, offset)?.ok_or_else(|| Refusal::IndexSize.throw(vm))
    }
}

pub struct Comment;

#[php_class(name = "Dom\\Comment", extends = "Dom\\CharacterData")]
impl Comment {}

pub struct CdataSection;

#[php_class(name = "Dom\\CDATASection", extends = "Dom\\Text")]
impl CdataSection {}

pub struct ProcessingInstruction;

#[php_class(name = "Dom\\ProcessingInstruction", extends = "Dom\\CharacterData")]
#[property(name = "target", ty = "string", virtual)]
impl ProcessingInstruction {}

pub struct Attr;

#[php_class(name = "Dom\\Attr", extends = "Dom\\Node", firm_returns)]
#[property(name = "namespaceURI", ty = "?string", virtual)]
#[property(name = "prefix", ty = "?string", virtual)]
#[property(name = "localName", ty = "string", virtual)]
#[property(name = "name", ty = "string", virtual)]
#[property(name = "value", ty = "string", virtual)]
#[property(name = "ownerElement", ty = "?Dom\\Element", virtual)]
#[property(name = "specified", ty = "bool", virtual)]
impl Attr {
    fn is_id(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(node_of(vm, this)?.is_id.get())
    }

    fn rename(vm: &mut Vm, this: &Object, #[name("namespaceURI")] uri: Option<&Str>, qualified_name: &Str) -> Result {
        super::element::rename(vm, this, uri, qualified_name)
    }
}

pub struct DocumentFragment;

node_class! { parent;
    #[php_class(name = "Dom\\DocumentFragment", extends = "Dom\\Node", implements("Dom\\ParentNode"), firm_returns)]
    #[property(name = "children", ty = "Dom\\HTMLCollection", virtual)]
    #[property(name = "firstElementChild", ty = "?Dom\\Element", virtual)]
    #[property(name = "lastElementChild", ty = "?Dom\\Element", virtual)]
    #[property(name = "childElementCount", ty = "int", virtual)]
    impl DocumentFragment {
        fn append_xml(vm: &mut Vm, this: &Object, data: &Str) -> Result<bool> {
            let fragment = node_of(vm, this)?;
            let parsed = markup::parse_xml(vm, &fragment, data, phpr_ext_libxml::errors::Style::Excerpt(data))?;
            Ok(parsed.map(|parsed| mutation::insert(&fragment, &[parsed], None)).is_some())
        }
    }
}

pub struct DocumentType;

node_class! { child;
    #[php_class(name = "Dom\\DocumentType", extends = "Dom\\Node", implements("Dom\\ChildNode"), firm_returns)]
    #[property(name = "name", ty = "string", virtual)]
    #[property(name = "entities", ty = "Dom\\DtdNamedNodeMap", virtual)]
    #[property(name = "notations", ty = "Dom\\DtdNamedNodeMap", virtual)]
    #[property(name = "publicId", ty = "string", virtual)]
    #[property(name = "systemId", ty = "string", virtual)]
    #[property(name = "internalSubset", ty = "?string", virtual)]
    impl DocumentType {}
}

pub struct Notation;

#[php_class(name = "Dom\\Notation", extends = "Dom\\Node")]
#[property(name = "publicId", ty = "string", virtual)]
#[property(name = "systemId", ty = "string", virtual)]
impl Notation {}

pub struct Entity;

#[php_class(name = "Dom\\Entity", extends = "Dom\\Node")]
#[property(name = "publicId", ty = "?string", virtual)]
#[property(name = "systemId", ty = "?string", virtual)]
#[property(name = "notationName", ty = "?string", virtual)]
impl Entity {}

pub struct EntityReference;

#[php_class(name = "Dom\\EntityReference", extends = "Dom\\Node")]
impl EntityReference {}
