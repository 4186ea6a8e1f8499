//! `STDOUT` and `STDERR`, which are a board's only streams.

use alloc::vec::Vec;

use phpr_embed::extension::*;

use crate::machine::with_board;

#[derive(Clone, Copy)]
enum Channel {
    Output,
    Log,
}

impl ResourceData for Channel {
    fn type_name(&self) -> &'static str {
        "stream"
    }
}

/// The request's one resource for each channel.
#[derive(Default)]
struct Streams([Option<Resource>; 2]);

fn stream_of(vm: &mut Vm, channel: Channel) -> Value {
    vm.state::<Streams>().0[channel as usize].get_or_insert_with(|| Resource::new(channel)).clone().into()
}

pub fn output(vm: &mut Vm) -> Value {
    stream_of(vm, Channel::Output)
}

pub fn log(vm: &mut Vm) -> Value {
    stream_of(vm, Channel::Log)
}

fn write(vm: &mut Vm, stream: &Resource, bytes: &[u8]) -> Result<usize> {
    match stream.data::<Channel>().as_deref() {
        Some(Channel::Output) => with_board(|board| board.write_output(bytes)),
        Some(Channel::Log) => with_board(|board| board.write_log(bytes)),
        None => return Err(vm.argument_type_error(1, "must be an open stream resource")),
    }
    Ok(bytes.len())
}

#[php_function]
fn fwrite(vm: &mut Vm, stream: &Resource, data: &[u8], length: Option<i64>) -> Result<OrFalse<usize>> {
    let length = length.map_or(data.len(), |length| length.clamp(0, data.len() as i64) as usize);
    write(vm, stream, &data[..length]).map(Some)
}

#[php_function]
fn fprintf(vm: &mut Vm, stream: &Resource, format: &Str, values: &[Value]) -> Result<usize> {
    let arguments: Vec<Value> = [format.into()].iter().chain(values).cloned().collect();
    let text = vm.call_on_behalf("sprintf", &arguments)?.into_str().unwrap_or_default();
    write(vm, stream, &text)
}

/// Nothing is ever held back.
#[php_function]
fn fflush(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    write(vm, stream, b"").map(|_| true)
}
