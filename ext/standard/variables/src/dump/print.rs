//! `print_r`.

use phpr_engine::access::unmangle;
use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;

use super::{Walk, descend, print_or_return, shown};

#[php_function(returns = "string|true")]
fn print_r(vm: &mut Vm, value: &Value, #[default(false)] r#return: bool) -> Result<Value> {
    let mut text = StrBuf::new();
    append_printed(vm, &mut text, value, 0)?;
    Ok(print_or_return(vm, text, r#return, Value::TRUE))
}

/// Appends what `print_r` shows.
pub fn append_printed(vm: &mut Vm, text: &mut StrBuf, value: &Value, indent: usize) -> Result {
    let value = value.copied();
    let was_shown = match value.view() {
        View::Array(array) => {
            text.append("Array\n");
            descend(vm, Walk::Debug, array.address(), |vm| {
                table(vm, text, array, indent, |_, text, key| text.append(key))
            })?
        }
        View::Object(object) => {
            let class = object.class();
            text.append(shown(class.name()));
            match &class.decl.backing_type {
                Some(backing) => writeln!(text, " Enum:{backing}"),
                None => text.append(if class.is_enum() { " Enum\n" } else { " Object\n" }),
            }
            descend(vm, Walk::Debug, object.address(), |vm| {
                let properties = vm.properties_of(object, Purpose::Debug)?;
                table(vm, text, &properties, indent, spell_property)
            })?
        }
        _ => {
            vm.diagnosed(|diagnostics| ops::append_value(text, &value, diagnostics));
            true
        }
    };
    if !was_shown {
        text.append(" *RECURSION*");
    }
    Ok(())
}

fn table(
    vm: &mut Vm,
    text: &mut StrBuf,
    entries: &Array,
    indent: usize,
    spell: fn(&mut Vm, &mut StrBuf, &[u8]),
) -> Result {
    text.repeat(b' ', indent);
    text.append("(\n");
    for (key, value) in entries {
        text.repeat(b' ', indent + 4);
        text.push(b'[');
        match key {
            KeyRef::Int(index) => text.append_int(index),
            KeyRef::Str(name) => spell(vm, text, name),
        }
        text.append("] => ");
        append_printed(vm, text, value, indent + 8)?;
        text.push(b'\n');
    }
    text.repeat(b' ', indent);
    text.append(")\n");
    vm.poll_limits()
}

fn spell_property(vm: &mut Vm, text: &mut StrBuf, key: &[u8]) {
    let Some(parts) = unmangle(key) else {
        vm.report_malformed_property_name(key);
        return text.append(key);
    };
    text.append(parts.name);
    match parts.owner {
        Some([b'*', ..]) => text.append(":protected"),
        Some(class) => text.append(Str::concat(&[b":", shown(class), b":private"])),
        None => {}
    }
}
