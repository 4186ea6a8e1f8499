//! Asking about a stream, and tuning it.

use std::io::IsTerminal;

use phpr_engine::prelude::*;

use crate::backend::Tuning;
use crate::backend::file::is_blocking;
use crate::backend::user::Instance;
use crate::stream::with_stream;
use crate::wrapper;

#[php_function]
fn stream_get_meta_data(vm: &mut Vm, stream: &Resource) -> Result<Array> {
    with_stream(vm, stream, |vm, stream| {
        let mut data = stream.details.clone();
        if !matches!(stream.backend.name(), "TEMP" | "RFC2397") {
            data.set_named("timed_out", stream.backend.has_timed_out());
            data.set_named("blocked", stream.backend.file().is_none_or(is_blocking));
            data.set_named("eof", stream.is_at_end(vm));
        }
        if let Some(instance) = stream.backend.object() {
            data.set_named("wrapper_data", instance);
        }
        if let Some(wrapper_data) = &stream.wrapper_data {
            data.set_named("wrapper_data", wrapper_data);
        }
        if let Some(wrapper) = stream.wrapper {
            data.set_named("wrapper_type", wrapper);
        }
        data.set_named("stream_type", stream.backend.name());
        data.set_named("mode", &stream.mode);
        data.set_named("unread_bytes", stream.unread().len());
        data.set_named("seekable", stream.backend.is_seekable());
        if let Some(uri) = &stream.uri {
            data.set_named("uri", uri);
        }
        data
    })
}

#[php_function]
fn stream_isatty(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    with_stream(vm, stream, |_, stream| stream.backend.file().is_some_and(IsTerminal::is_terminal))
}

#[php_function]
fn stream_is_local(vm: &mut Vm, #[ty("")] stream: &Value) -> Result<bool> {
    let path = match stream.as_resource() {
        Some(stream) => with_stream(vm, stream, |_, stream| stream.uri.clone())?,
        None => Some(vm.to_str(stream)?),
    };
    Ok(path.is_some_and(|path| wrapper::locate(vm, &path).is_some_and(|(wrapper, _)| !wrapper.is_remote())))
}

#[php_function]
fn stream_supports_lock(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    with_stream(vm, stream, |vm, stream| match stream.backend.object() {
        Some(object) => Instance(object.clone())
            .try_call(vm, "stream_lock", &[0.into()])
            .is_none_or(|answer| ops::is_truthy(&answer)),
        None => stream.backend.file().is_some(),
    })
}

fn tune(vm: &mut Vm, stream: &Resource, tuning: Tuning) -> Result<bool> {
    with_stream(vm, stream, |vm, stream| stream.backend.tune(vm, tuning))
}

#[php_function]
fn stream_set_blocking(vm: &mut Vm, stream: &Resource, enable: bool) -> Result<bool> {
    tune(vm, stream, Tuning::Blocking(enable))
}

#[php_function]
fn stream_set_timeout(vm: &mut Vm, stream: &Resource, seconds: i64, #[default(0)] microseconds: i64) -> Result<bool> {
    let seconds = seconds.saturating_add(microseconds / 1_000_000);
    tune(vm, stream, Tuning::Timeout { seconds, microseconds: microseconds % 1_000_000 })
}

#[php_function(deprecated(since = "8.5", message = "use stream_set_timeout() instead"))]
fn socket_set_timeout(vm: &mut Vm, stream: &Resource, seconds: i64, #[default(0)] microseconds: i64) -> Result<bool> {
    stream_set_timeout(vm, stream, seconds, microseconds)
}

#[php_function]
fn stream_set_write_buffer(vm: &mut Vm, stream: &Resource, size: i64) -> Result<i64> {
    tune(vm, stream, Tuning::WriteBuffer(size)).map(|accepted| i64::from(accepted) - 1)
}

#[php_function]
fn stream_set_read_buffer(vm: &mut Vm, stream: &Resource, size: i64) -> Result<i64> {
    with_stream(vm, stream, |vm, stream| {
        if stream.backend.object().is_some() {
            return i64::from(stream.backend.tune(vm, Tuning::ReadBuffer(size))) - 1;
        }
        stream.is_buffered = size != 0;
        0
    })
}

#[php_function]
fn stream_set_chunk_size(vm: &mut Vm, stream: &Resource, size: i64) -> Result<usize> {
    if size <= 0 {
        return Err(vm.argument_error(2, "must be greater than 0"));
    }
    if size > i32::MAX.into() {
        return Err(vm.argument_error(2, "is too large"));
    }
    with_stream(vm, stream, |_, stream| std::mem::replace(&mut stream.chunk_size, size as usize))
}
