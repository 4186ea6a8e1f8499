//! Opening writers, and getting their output out.

use phpr_engine::prelude::*;
use phpr_ext_libxml::files;
use phpr_ext_libxml::syntax::is_name;

use crate::writer::Writer;

/// How much may wait to be written to a stream.
const BUFFER_BYTES: usize = 4000;

pub fn open(object: &Object, stream: Option<Value>) {
    object.set_native(Box::new(Writer::new(stream)));
}

pub fn open_uri(vm: &mut Vm, uri: &Str) -> Result<Option<Value>> {
    match uri.as_bytes() {
        [] => Err(vm.argument_error(1, "must not be empty")),
        bytes if bytes.contains(&0) => Err(vm.argument_error(1, "must not contain any null bytes")),
        _ => files::open_to_write(vm, uri),
    }
}

fn with_writer<T>(vm: &mut Vm, object: &Object, action: impl FnOnce(&mut Writer) -> T) -> Result<T> {
    let outcome = object.native::<Writer>().map(|mut writer| action(&mut writer));
    outcome.ok_or_else(|| vm.error("Invalid or uninitialized XMLWriter object"))
}

/// The number of bytes written; `None` for a writer to memory.
pub fn drain(vm: &mut Vm, object: &Object) -> Result<Option<Value>> {
    let taken = object.native::<Writer>().and_then(|mut writer| Some((writer.stream.clone()?, writer.output(true))));
    let Some((stream, text)) = taken else { return Ok(None) };
    if vm.call_on_behalf("is_resource", std::slice::from_ref(&stream))?.as_bool() != Some(true) {
        return Ok(Some(Value::int(-1)));
    }
    vm.call_on_behalf("fwrite", &[stream, text.into()]).map(Some)
}

pub fn flush(vm: &mut Vm, object: &Object, empties: bool) -> Result<Value> {
    drain(vm, object)?.map_or_else(|| with_writer(vm, object, |writer| writer.output(empties).into()), Ok)
}

pub fn memory(vm: &mut Vm, object: &Object, empties: bool) -> Result<Str> {
    with_writer(vm, object, |writer| if writer.stream.is_none() { writer.output(empties) } else { Str::empty() })
}

pub fn write(vm: &mut Vm, object: &Object, operation: impl FnOnce(&mut Writer) -> bool) -> Result<bool> {
    let (is_done, is_full) = with_writer(vm, object, |writer| (operation(writer), writer.out.len() >= BUFFER_BYTES))?;
    if is_full {
        drain(vm, object)?;
    }
    Ok(is_done)
}

/// `position` counts the writer, even for a method.
pub fn check_name(vm: &mut Vm, position: usize, name: &Str, subject: &str) -> Result {
    if is_name(name) {
        Ok(())
    } else {
        Err(vm.argument_error(position, format_args!("must be a valid {subject}, \"{name}\" given")))
    }
}
