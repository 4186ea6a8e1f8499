//! What the XML extensions share: the parser, the tree, XPath, validation and serializers; and the `libxml_` functions
//! through which scripts see errors and govern loading. libxml2 itself is not linked.
//!
//! No borrow of a node's field lasts while PHP code can run.

#![forbid(unsafe_code)]

pub mod builder;
pub mod canonical;
pub mod content;
pub mod dtd;
mod error_codes;
pub mod errors;
pub mod files;
pub mod html;
pub mod include;
mod model;
pub mod namespace;
pub mod options;
pub mod parse;
pub mod schema;
pub mod syntax;
pub mod tree;
pub mod validity;
pub mod write;
pub mod xpath;

use phpr_engine::prelude::*;
pub use tree::{Handle, Kind, Node};

pub static EXTENSION: Extension = Extension {
    name: "libxml",
    functions: functions![
        errors::{libxml_clear_errors, libxml_get_errors, libxml_get_last_error, libxml_use_internal_errors},
        files::{libxml_disable_entity_loader, libxml_get_external_entity_loader, libxml_set_external_entity_loader, libxml_set_streams_context},
    ],
    classes: &[errors::LibXmlError::CLASS],
    constants: constants![
        // The release whose behaviour is followed. Libraries compare these to choose their workarounds.
        LIBXML_VERSION = 21501, LIBXML_DOTTED_VERSION = "2.15.1", LIBXML_LOADED_VERSION = "21501",
        options::{
            LIBXML_RECOVER, LIBXML_NOENT, LIBXML_NO_XXE, LIBXML_DTDLOAD, LIBXML_DTDATTR, LIBXML_DTDVALID, LIBXML_NOERROR,
            LIBXML_NOWARNING, LIBXML_NOBLANKS, LIBXML_NSCLEAN, LIBXML_NOCDATA, LIBXML_NONET, LIBXML_NOXMLDECL,
            LIBXML_PARSEHUGE, LIBXML_NOEMPTYTAG, LIBXML_SCHEMA_CREATE, LIBXML_HTML_NOIMPLIED, LIBXML_HTML_NODEFDTD,
            LIBXML_XINCLUDE, LIBXML_PEDANTIC, LIBXML_COMPACT, LIBXML_BIGLINES
        },
        LIBXML_ERR_NONE = 0, LIBXML_ERR_WARNING = 1, LIBXML_ERR_ERROR = 2, LIBXML_ERR_FATAL = 3,
    ],
    ..Extension::EMPTY
};
