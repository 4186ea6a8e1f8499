//! SimpleXML, on a tree of our own, and the `libxml_` functions through which scripts see its parse errors.
//!
//! External entities and DTDs are never fetched.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod access;
mod document;
mod element;
mod errors;
mod listing;
mod load;
mod parse;
mod selection;
mod write;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "SimpleXML",
    functions: functions![load::{simplexml_load_file, simplexml_load_string}],
    classes: &[element::SimpleXmlElement::CLASS, element::SimpleXmlIterator::CLASS],
    ..Extension::EMPTY
};

pub static LIBXML: Extension = Extension {
    name: "libxml",
    functions: functions![errors::{libxml_clear_errors, libxml_get_errors, libxml_get_last_error, libxml_use_internal_errors}],
    classes: &[errors::LibXmlError::CLASS],
    constants: constants![
        load::{LIBXML_COMPACT, LIBXML_NOBLANKS, LIBXML_NOCDATA, LIBXML_NOERROR, LIBXML_NONET, LIBXML_NOWARNING, LIBXML_PARSEHUGE},
        errors::{LIBXML_ERR_ERROR, LIBXML_ERR_FATAL, LIBXML_ERR_NONE, LIBXML_ERR_WARNING},
    ],
    ..Extension::EMPTY
};
