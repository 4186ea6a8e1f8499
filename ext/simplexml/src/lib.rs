//! SimpleXML, on the tree of `phpr-ext-libxml`.

#![forbid(unsafe_code)]

mod access;
mod element;
mod listing;
mod load;
mod selection;

use phpr_engine::prelude::*;
use phpr_ext_libxml::Node;

pub static EXTENSION: Extension = Extension {
    name: "SimpleXML",
    functions: functions![load::{simplexml_load_file, simplexml_load_string, simplexml_import_dom}],
    classes: &[element::SimpleXmlElement::CLASS, element::SimpleXmlIterator::CLASS],
    ..Extension::EMPTY
};

/// The node that a `SimpleXMLElement` stands for.
pub fn node_of(object: &Object) -> Option<Node> {
    object.native::<selection::Selection>()?.first()
}
