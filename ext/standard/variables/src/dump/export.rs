//! `var_export`.

use phpr_engine::access::unmangle;
use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;

use super::{Walk, case_name, descend, print_or_return};

#[php_function(returns = "?string")]
fn var_export(vm: &mut Vm, value: &Value, #[default(false)] r#return: bool) -> Result<Value> {
    let mut text = StrBuf::new();
    append_exported(vm, &mut text, value, 0)?;
    Ok(print_or_return(vm, text, r#return, Value::NULL))
}

/// Appends PHP code that evaluates to the value.
pub fn append_exported(vm: &mut Vm, text: &mut StrBuf, value: &Value, indent: usize) -> Result {
    let value = value.copied();
    let mut is_circular = false;
    match value.view() {
        View::Null | View::Resource(_) => text.append("NULL"),
        View::Bool(flag) => write!(text, "{flag}"),
        // As one literal, the smallest integer would be read as a float.
        View::Int(i64::MIN) => write!(text, "{}-1", i64::MIN + 1),
        View::Int(number) => text.append_int(number),
        View::Float(number) => text.append(&*ops::FloatText::new(number, vm.serialize_precision()).with_fraction()),
        View::Str(string) => quote(text, string, br#"' . "\0" . '"#),
        View::Array(elements) => {
            is_circular = !descend(vm, Walk::Export, elements.address(), |vm| array(vm, text, elements, indent))?;
        }
        View::Object(instance) => {
            is_circular = !descend(vm, Walk::Export, instance.address(), |vm| object(vm, text, instance, indent))?;
        }
    }
    if is_circular {
        text.append("NULL");
        vm.warning("var_export does not handle circular references");
    }
    Ok(())
}

fn quote(text: &mut StrBuf, string: &[u8], zero_byte: &[u8]) {
    text.push(b'\'');
    for &byte in string {
        match byte {
            b'\'' | b'\\' => text.append([b'\\', byte]),
            0 => text.append(zero_byte),
            _ => text.push(byte),
        }
    }
    text.push(b'\'');
}

fn start_nested(text: &mut StrBuf, indent: usize) {
    if indent > 0 {
        text.push(b'\n');
        text.repeat(b' ', indent);
    }
}

fn array(vm: &mut Vm, text: &mut StrBuf, elements: &Array, indent: usize) -> Result {
    start_nested(text, indent);
    text.append("array (\n");
    for (key, value) in elements {
        text.repeat(b' ', indent + 2);
        match key {
            KeyRef::Int(index) => text.append_int(index),
            KeyRef::Str(name) => quote(text, name, br#"' . "\0" . '"#),
        }
        finish_entry(vm, text, value, indent)?;
    }
    text.repeat(b' ', indent);
    text.push(b')');
    vm.poll_limits()
}

fn finish_entry(vm: &mut Vm, text: &mut StrBuf, value: &Value, indent: usize) -> Result {
    text.append(" => ");
    append_exported(vm, text, value, indent + 2)?;
    text.append(",\n");
    Ok(())
}

fn object(vm: &mut Vm, text: &mut StrBuf, object: &Object, indent: usize) -> Result {
    start_nested(text, indent);
    let is_plain = *object.class_name() == "stdClass";
    if is_plain {
        text.append("(object) array(\n");
    } else {
        text.append(Str::concat(&[b"\\", object.class_name(), b"::"]));
        if let Some(case) = case_name(object) {
            text.append(case);
            return Ok(());
        }
        text.append("__set_state(array(\n");
    }
    for (key, value) in &vm.properties_of(object, Purpose::Export)? {
        text.repeat(b' ', indent + 3);
        match key {
            KeyRef::Int(index) => text.append_int(index),
            KeyRef::Str(key) => quote(text, unmangle(key).map_or(key, |parts| parts.name), b"\0"),
        }
        finish_entry(vm, text, value, indent)?;
    }
    text.repeat(b' ', indent);
    text.append(if is_plain { ")" } else { "))" });
    Ok(())
}
