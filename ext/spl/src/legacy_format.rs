//! The text that `Serializable::serialize` gives for these classes: values with punctuation between them.

use phpr_engine::prelude::*;
use phpr_variables::serialization::{Reader, Writer};

/// Each value after its punctuation.
pub fn write(vm: &mut Vm, parts: impl IntoIterator<Item = (&'static str, Value)>) -> Result<Str> {
    Writer::run(vm, |vm, writer| {
        parts.into_iter().try_for_each(|(punctuation, value)| {
            writer.text.append(punctuation);
            writer.value(vm, &value)
        })
    })
}

/// `parse` gives `None` where the text is malformed, or where something has thrown.
pub fn read(vm: &mut Vm, data: &[u8], parse: impl FnOnce(&mut Vm, &mut Reader<'_>) -> Option<()>) -> Result {
    if data.is_empty() {
        return Ok(());
    }
    Reader::run(vm, data, |vm, reader| {
        parse(vm, reader).ok_or_else(|| {
            let message = format_args!("Error at offset {} of {} bytes", reader.offset(), data.len());
            vm.throw_new("UnexpectedValueException", message)
        })
    })
}

pub fn value_after(vm: &mut Vm, reader: &mut Reader<'_>, punctuation: &str) -> Option<Value> {
    punctuation.bytes().all(|byte| reader.skip(&[byte])).then(|| reader.next_value(vm).ok()?.map(Value::into_target))?
}
