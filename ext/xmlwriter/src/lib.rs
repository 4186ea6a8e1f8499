//! XMLWriter.

#![forbid(unsafe_code)]

mod class;
mod functions;
mod output;
mod writer;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "xmlwriter",
    functions: functions![functions::{
        xmlwriter_open_uri, xmlwriter_open_memory, xmlwriter_set_indent, xmlwriter_set_indent_string,
        xmlwriter_start_comment, xmlwriter_end_comment, xmlwriter_start_attribute, xmlwriter_end_attribute,
        xmlwriter_write_attribute, xmlwriter_start_attribute_ns, xmlwriter_write_attribute_ns, xmlwriter_start_element,
        xmlwriter_end_element, xmlwriter_full_end_element, xmlwriter_start_element_ns, xmlwriter_write_element,
        xmlwriter_write_element_ns, xmlwriter_start_pi, xmlwriter_end_pi, xmlwriter_write_pi, xmlwriter_start_cdata,
        xmlwriter_end_cdata, xmlwriter_write_cdata, xmlwriter_text, xmlwriter_write_raw, xmlwriter_start_document,
        xmlwriter_end_document, xmlwriter_write_comment, xmlwriter_start_dtd, xmlwriter_end_dtd, xmlwriter_write_dtd,
        xmlwriter_start_dtd_element, xmlwriter_end_dtd_element, xmlwriter_write_dtd_element,
        xmlwriter_start_dtd_attlist, xmlwriter_end_dtd_attlist, xmlwriter_write_dtd_attlist,
        xmlwriter_start_dtd_entity, xmlwriter_end_dtd_entity, xmlwriter_write_dtd_entity, xmlwriter_output_memory,
        xmlwriter_flush,
    }],
    classes: &[class::XmlWriter::CLASS],
    ..Extension::EMPTY
};
