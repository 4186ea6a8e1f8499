//! The methods of `XMLWriter` as functions.

use phpr_engine::prelude::*;

use crate::class::XmlWriter;
use crate::output;

fn unopened(vm: &mut Vm) -> Result<Object> {
    let class = vm.builtin_class(XmlWriter::CLASS);
    vm.instantiate(class)
}

#[php_function(returns = "XMLWriter|false")]
fn xmlwriter_open_uri(vm: &mut Vm, uri: &Str) -> Result<OrFalse<Object>> {
    let writer = unopened(vm)?;
    Ok(XmlWriter::open_uri(vm, &writer, uri)?.then_some(writer))
}

#[php_function(returns = "XMLWriter|false")]
fn xmlwriter_open_memory(vm: &mut Vm) -> Result<OrFalse<Object>> {
    let writer = unopened(vm)?;
    Ok(XmlWriter::open_memory(vm, &writer)?.then_some(writer))
}

#[php_function]
fn xmlwriter_set_indent(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, enable: bool) -> Result<bool> {
    XmlWriter::set_indent(vm, writer, enable)
}

#[php_function]
fn xmlwriter_set_indent_string(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, indentation: &Str) -> Result<bool> {
    XmlWriter::set_indent_string(vm, writer, indentation)
}

#[php_function]
fn xmlwriter_start_comment(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::start_comment(vm, writer)
}

#[php_function]
fn xmlwriter_end_comment(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::end_comment(vm, writer)
}

#[php_function]
fn xmlwriter_start_attribute(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, name: &Str) -> Result<bool> {
    XmlWriter::start_attribute(vm, writer, name)
}

#[php_function]
fn xmlwriter_end_attribute(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::end_attribute(vm, writer)
}

#[php_function]
fn xmlwriter_write_attribute(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, name: &Str, value: &Str) -> Result<bool> {
    XmlWriter::write_attribute(vm, writer, name, value)
}

#[php_function]
fn xmlwriter_start_attribute_ns(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    #[required] prefix: Option<&Str>,
    name: &Str,
    #[required] namespace: Option<&Str>,
) -> Result<bool> {
    XmlWriter::start_attribute_ns(vm, writer, prefix, name, namespace)
}

#[php_function]
fn xmlwriter_write_attribute_ns(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    #[required] prefix: Option<&Str>,
    name: &Str,
    #[required] namespace: Option<&Str>,
    value: &Str,
) -> Result<bool> {
    XmlWriter::write_attribute_ns(vm, writer, prefix, name, namespace, value)
}

#[php_function]
fn xmlwriter_start_element(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, name: &Str) -> Result<bool> {
    XmlWriter::start_element(vm, writer, name)
}

#[php_function]
fn xmlwriter_end_element(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::end_element(vm, writer)
}

#[php_function]
fn xmlwriter_full_end_element(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::full_end_element(vm, writer)
}

#[php_function]
fn xmlwriter_start_element_ns(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    #[required] prefix: Option<&Str>,
    name: &Str,
    #[required] namespace: Option<&Str>,
) -> Result<bool> {
    XmlWriter::start_element_ns(vm, writer, prefix, name, namespace)
}

#[php_function]
fn xmlwriter_write_element(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    name: &Str,
    content: Option<&Str>,
) -> Result<bool> {
    XmlWriter::write_element(vm, writer, name, content)
}

#[php_function]
fn xmlwriter_write_element_ns(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    #[required] prefix: Option<&Str>,
    name: &Str,
    #[required] namespace: Option<&Str>,
    content: Option<&Str>,
) -> Result<bool> {
    XmlWriter::write_element_ns(vm, writer, prefix, name, namespace, content)
}

#[php_function]
fn xmlwriter_start_pi(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, target: &Str) -> Result<bool> {
    XmlWriter::start_pi(vm, writer, target)
}

#[php_function]
fn xmlwriter_end_pi(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::end_pi(vm, writer)
}

#[php_function]
fn xmlwriter_write_pi(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, target: &Str, content: &Str) -> Result<bool> {
    XmlWriter::write_pi(vm, writer, target, content)
}

#[php_function]
fn xmlwriter_start_cdata(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::start_cdata(vm, writer)
}

#[php_function]
fn xmlwriter_end_cdata(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::end_cdata(vm, writer)
}

#[php_function]
fn xmlwriter_write_cdata(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, content: &Str) -> Result<bool> {
    XmlWriter::write_cdata(vm, writer, content)
}

#[php_function]
fn xmlwriter_text(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, content: &Str) -> Result<bool> {
    XmlWriter::text(vm, writer, content)
}

#[php_function]
fn xmlwriter_write_raw(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, content: &Str) -> Result<bool> {
    XmlWriter::write_raw(vm, writer, content)
}

#[php_function]
fn xmlwriter_start_document(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    #[default("1.0")] version: Option<&Str>,
    encoding: Option<&Str>,
    standalone: Option<&Str>,
) -> Result<bool> {
    XmlWriter::start_document(vm, writer, version, encoding, standalone)
}

#[php_function]
fn xmlwriter_end_document(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::end_document(vm, writer)
}

#[php_function]
fn xmlwriter_write_comment(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, content: &Str) -> Result<bool> {
    XmlWriter::write_comment(vm, writer, content)
}

#[php_function]
fn xmlwriter_start_dtd(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    #[name("qualifiedName")] qualified_name: &Str,
    #[name("publicId")] public_id: Option<&Str>,
    #[name("systemId")] system_id: Option<&Str>,
) -> Result<bool> {
    XmlWriter::start_dtd(vm, writer, qualified_name, public_id, system_id)
}

#[php_function]
fn xmlwriter_end_dtd(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::end_dtd(vm, writer)
}

#[php_function]
fn xmlwriter_write_dtd(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    name: &Str,
    #[name("publicId")] public_id: Option<&Str>,
    #[name("systemId")] system_id: Option<&Str>,
    content: Option<&Str>,
) -> Result<bool> {
    XmlWriter::write_dtd(vm, writer, name, public_id, system_id, content)
}

#[php_function]
fn xmlwriter_start_dtd_element(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    #[name("qualifiedName")] qualified_name: &Str,
) -> Result<bool> {
    XmlWriter::start_dtd_element(vm, writer, qualified_name)
}

#[php_function]
fn xmlwriter_end_dtd_element(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::end_dtd_element(vm, writer)
}

#[php_function]
fn xmlwriter_write_dtd_element(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    name: &Str,
    content: &Str,
) -> Result<bool> {
    XmlWriter::write_dtd_element(vm, writer, name, content)
}

#[php_function]
fn xmlwriter_start_dtd_attlist(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, name: &Str) -> Result<bool> {
    XmlWriter::start_dtd_attlist(vm, writer, name)
}

#[php_function]
fn xmlwriter_end_dtd_attlist(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::end_dtd_attlist(vm, writer)
}

#[php_function]
fn xmlwriter_write_dtd_attlist(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    name: &Str,
    content: &Str,
) -> Result<bool> {
    XmlWriter::write_dtd_attlist(vm, writer, name, content)
}

#[php_function]
fn xmlwriter_start_dtd_entity(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    name: &Str,
    #[name("isParam")] is_param: bool,
) -> Result<bool> {
    XmlWriter::start_dtd_entity(vm, writer, name, is_param)
}

#[php_function]
fn xmlwriter_end_dtd_entity(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object) -> Result<bool> {
    XmlWriter::end_dtd_entity(vm, writer)
}

#[php_function]
fn xmlwriter_write_dtd_entity(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    name: &Str,
    content: &Str,
    #[name("isParam")]
    #[default(false)]
    is_param: bool,
    #[name("publicId")] public_id: Option<&Str>,
    #[name("systemId")] system_id: Option<&Str>,
    #[name("notationData")] notation_data: Option<&Str>,
) -> Result<bool> {
    XmlWriter::write_dtd_entity(vm, writer, name, content, is_param, public_id, system_id, notation_data)
}

#[php_function]
fn xmlwriter_output_memory(
    vm: &mut Vm,
    #[ty("XMLWriter")] writer: &Object,
    #[default(true)] flush: bool,
) -> Result<Str> {
    output::memory(vm, writer, flush)
}

#[php_function(returns = "string|int")]
fn xmlwriter_flush(vm: &mut Vm, #[ty("XMLWriter")] writer: &Object, #[default(true)] empty: bool) -> Result<Value> {
    output::flush(vm, writer, empty)
}
