//! `XMLWriter`.

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use crate::output::{self, check_name, drain, open, write};
use crate::writer::{State, Writer};

static HANDLERS: ObjectHandlers = ObjectHandlers {
    destruct: Some(|vm, this| {
        if let Some(destructor) = this.class().magic.destruct {
            vm.call_method(this, destructor, &[])?;
        }
        drain(vm, this).map(drop)
    }),
    cloneable: false,
    ..ObjectHandlers::DEFAULT
};

/// An instance of the class that a static method was called on.
fn opened(vm: &mut Vm, frame: &Frame, stream: Option<Value>) -> Result<Object> {
    let class = frame.called_class().unwrap_or_else(|| vm.builtin_class(XmlWriter::CLASS));
    vm.construct(class, &[]).inspect(|object| open(object, stream))
}

pub struct XmlWriter;

#[php_class(name = "XMLWriter", handlers = HANDLERS)]
impl XmlWriter {
    pub fn open_uri(vm: &mut Vm, this: &Object, uri: &Str) -> Result<bool> {
        drain(vm, this)?;
        Ok(output::open_uri(vm, uri)?.map(|stream| open(this, Some(stream))).is_some())
    }

    #[php(firm_return, returns = "static")]
    fn to_uri(vm: &mut Vm, frame: &Frame, uri: &Str) -> Result<Object> {
        let stream =
            output::open_uri(vm, uri)?.ok_or_else(|| vm.argument_error(1, "must resolve to a valid file path"))?;
        opened(vm, frame, Some(stream))
    }

    pub fn open_memory(vm: &mut Vm, this: &Object) -> Result<bool> {
        drain(vm, this)?;
        open(this, None);
        Ok(true)
    }

    #[php(firm_return, returns = "static")]
    fn to_memory(vm: &mut Vm, frame: &Frame) -> Result<Object> {
        opened(vm, frame, None)
    }

    #[php(firm_return, returns = "static")]
    fn to_stream(vm: &mut Vm, frame: &Frame, stream: &Resource) -> Result<Object> {
        opened(vm, frame, Some(stream.clone().into()))
    }

    pub fn set_indent(vm: &mut Vm, this: &Object, enable: bool) -> Result<bool> {
        write(vm, this, |it| {
            it.indents = enable;
            true
        })
    }

    pub fn set_indent_string(vm: &mut Vm, this: &Object, indentation: &Str) -> Result<bool> {
        write(vm, this, |it| {
            it.indent = indentation.clone();
            true
        })
    }

    pub fn start_comment(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, Writer::start_comment)
    }

    pub fn end_comment(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, Writer::end_comment)
    }

    pub fn start_attribute(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
        check_name(vm, 2, name, "attribute name")?;
        write(vm, this, |it| it.start_attribute(None, name, None))
    }

    pub fn end_attribute(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, Writer::end_attribute)
    }

    pub fn write_attribute(vm: &mut Vm, this: &Object, name: &Str, value: &Str) -> Result<bool> {
        check_name(vm, 2, name, "attribute name")?;
        write(vm, this, |it| it.start_attribute(None, name, None) && it.text(value) && it.end_attribute())
    }

    pub fn start_attribute_ns(
        vm: &mut Vm,
        this: &Object,
        #[required] prefix: Option<&Str>,
        name: &Str,
        #[required] namespace: Option<&Str>,
    ) -> Result<bool> {
        check_name(vm, 3, name, "attribute name")?;
        write(vm, this, |it| it.start_attribute(prefix, name, namespace))
    }

    pub fn write_attribute_ns(
        vm: &mut Vm,
        this: &Object,
        #[required] prefix: Option<&Str>,
        name: &Str,
        #[required] namespace: Option<&Str>,
        value: &Str,
    ) -> Result<bool> {
        check_name(vm, 3, name, "attribute name")?;
        write(vm, this, |it| it.start_attribute(prefix, name, namespace) && it.text(value) && it.end_attribute())
    }

    pub fn start_element(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
        check_name(vm, 2, name, "element name")?;
        write(vm, this, |it| it.start_element(None, name, None))
    }

    pub fn end_element(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, |it| it.end_element(false))
    }

    pub fn full_end_element(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, |it| it.end_element(true))
    }

    pub fn start_element_ns(
        vm: &mut Vm,
        this: &Object,
        #[required] prefix: Option<&Str>,
        name: &Str,
        #[required] namespace: Option<&Str>,
    ) -> Result<bool> {
        check_name(vm, 3, name, "element name")?;
        write(vm, this, |it| it.start_element(prefix, name, namespace))
    }

    pub fn write_element(vm: &mut Vm, this: &Object, name: &Str, content: Option<&Str>) -> Result<bool> {
        check_name(vm, 2, name, "element name")?;
        write(vm, this, |it| {
            it.start_element(None, name, None) && content.is_none_or(|text| it.text(text)) && it.end_element(false)
        })
    }

    pub fn write_element_ns(
        vm: &mut Vm,
        this: &Object,
        #[required] prefix: Option<&Str>,
        name: &Str,
        #[required] namespace: Option<&Str>,
        content: Option<&Str>,
    ) -> Result<bool> {
        check_name(vm, 3, name, "element name")?;
        write(vm, this, |it| {
            it.start_element(prefix, name, namespace)
                && content.is_none_or(|text| it.text(text))
                && it.end_element(false)
        })
    }

    pub fn start_pi(vm: &mut Vm, this: &Object, target: &Str) -> Result<bool> {
        check_name(vm, 2, target, "PI target")?;
        write(vm, this, |it| it.start_instruction(target))
    }

    pub fn end_pi(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, Writer::end_instruction)
    }

    pub fn write_pi(vm: &mut Vm, this: &Object, target: &Str, content: &Str) -> Result<bool> {
        check_name(vm, 2, target, "PI target")?;
        write(vm, this, |it| it.start_instruction(target) && it.text(content) && it.end_instruction())
    }

    pub fn start_cdata(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, Writer::start_section)
    }

    pub fn end_cdata(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, Writer::end_section)
    }

    pub fn write_cdata(vm: &mut Vm, this: &Object, content: &Str) -> Result<bool> {
        write(vm, this, |it| it.start_section() && it.text(content) && it.end_section())
    }

    pub fn text(vm: &mut Vm, this: &Object, content: &Str) -> Result<bool> {
        write(vm, this, |it| it.text(content))
    }

    pub fn write_raw(vm: &mut Vm, this: &Object, content: &Str) -> Result<bool> {
        write(vm, this, |it| it.raw(content))
    }

    pub fn start_document(
        vm: &mut Vm,
        this: &Object,
        #[default("1.0")] version: Option<&Str>,
        encoding: Option<&Str>,
        standalone: Option<&Str>,
    ) -> Result<bool> {
        write(vm, this, |it| it.start_document(version, encoding, standalone))
    }

    pub fn end_document(vm: &mut Vm, this: &Object) -> Result<bool> {
        let is_done = write(vm, this, Writer::end_document)?;
        drain(vm, this).map(|_| is_done)
    }

    pub fn write_comment(vm: &mut Vm, this: &Object, content: &Str) -> Result<bool> {
        write(vm, this, |it| it.start_comment() && it.text(content) && it.end_comment())
    }

    pub fn start_dtd(
        vm: &mut Vm,
        this: &Object,
        qualified_name: &Str,
        public_id: Option<&Str>,
        system_id: Option<&Str>,
    ) -> Result<bool> {
        write(vm, this, |it| it.start_doctype(qualified_name, public_id, system_id))
    }

    pub fn end_dtd(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, Writer::end_doctype)
    }

    pub fn write_dtd(
        vm: &mut Vm,
        this: &Object,
        name: &Str,
        public_id: Option<&Str>,
        system_id: Option<&Str>,
        content: Option<&Str>,
    ) -> Result<bool> {
        write(vm, this, |it| {
            it.start_doctype(name, public_id, system_id) && content.is_none_or(|text| it.text(text)) && it.end_doctype()
        })
    }

    pub fn start_dtd_element(vm: &mut Vm, this: &Object, qualified_name: &Str) -> Result<bool> {
        check_name(vm, 2, qualified_name, "element name")?;
        write(vm, this, |it| it.start_declaration(State::Declaration, "<!ELEMENT ", qualified_name))
    }

    pub fn end_dtd_element(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, Writer::end_declaration)
    }

    pub fn write_dtd_element(vm: &mut Vm, this: &Object, name: &Str, content: &Str) -> Result<bool> {
        check_name(vm, 2, name, "element name")?;
        write(vm, this, |it| {
            it.start_declaration(State::Declaration, "<!ELEMENT ", name) && it.text(content) && it.end_declaration()
        })
    }

    pub fn start_dtd_attlist(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
        check_name(vm, 2, name, "element name")?;
        write(vm, this, |it| it.start_declaration(State::Declaration, "<!ATTLIST ", name))
    }

    pub fn end_dtd_attlist(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, Writer::end_declaration)
    }

    pub fn write_dtd_attlist(vm: &mut Vm, this: &Object, name: &Str, content: &Str) -> Result<bool> {
        check_name(vm, 2, name, "element name")?;
        write(vm, this, |it| {
            it.start_declaration(State::Declaration, "<!ATTLIST ", name) && it.text(content) && it.end_declaration()
        })
    }

    pub fn start_dtd_entity(vm: &mut Vm, this: &Object, name: &Str, is_param: bool) -> Result<bool> {
        check_name(vm, 2, name, "attribute name")?;
        write(vm, this, |it| it.start_entity(name, is_param))
    }

    pub fn end_dtd_entity(vm: &mut Vm, this: &Object) -> Result<bool> {
        write(vm, this, Writer::end_declaration)
    }

    pub fn write_dtd_entity(
        vm: &mut Vm,
        this: &Object,
        name: &Str,
        content: &Str,
        #[default(false)] is_param: bool,
        public_id: Option<&Str>,
        system_id: Option<&Str>,
        notation_data: Option<&Str>,
    ) -> Result<bool> {
        check_name(vm, 2, name, "element name")?;
        write(vm, this, |it| {
            it.start_entity(name, is_param)
                && if public_id.or(system_id).is_none() {
                    it.text(content)
                } else {
                    it.external_entity(public_id, system_id, notation_data)
                }
                && it.end_declaration()
        })
    }

    fn output_memory(vm: &mut Vm, this: &Object, #[default(true)] flush: bool) -> Result<Str> {
        output::memory(vm, this, flush)
    }

    #[php(returns = "string|int")]
    fn flush(vm: &mut Vm, this: &Object, #[default(true)] empty: bool) -> Result<Value> {
        output::flush(vm, this, empty)
    }
}
