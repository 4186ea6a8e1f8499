//! Streams whose wrapper is a class of the script's.

use std::io::SeekFrom;

use phpr_engine::prelude::*;

use super::{Backend, Cast, Chunk, Tuning};
use crate::stat::Stat;

pub const STREAM_USE_PATH: i64 = 1;
pub const STREAM_REPORT_ERRORS: i64 = 8;
pub const STREAM_IS_URL: i64 = 1;
pub const STREAM_URL_STAT_LINK: i64 = 1;
pub const STREAM_URL_STAT_QUIET: i64 = 2;
pub const STREAM_MKDIR_RECURSIVE: i64 = 1;
pub const STREAM_OPTION_BLOCKING: i64 = 1;
pub const STREAM_OPTION_READ_BUFFER: i64 = 2;
pub const STREAM_OPTION_WRITE_BUFFER: i64 = 3;
pub const STREAM_OPTION_READ_TIMEOUT: i64 = 4;
pub const STREAM_META_TOUCH: i64 = 1;
pub const STREAM_META_OWNER_NAME: i64 = 2;
pub const STREAM_META_OWNER: i64 = 3;
pub const STREAM_META_GROUP_NAME: i64 = 4;
pub const STREAM_META_GROUP: i64 = 5;
pub const STREAM_META_ACCESS: i64 = 6;

/// An instance of a wrapper class.
#[derive(Clone)]
pub struct Instance(pub Object);

impl Instance {
    pub fn new(vm: &mut Vm, class: &'static Class, context: Option<&Resource>) -> Option<Instance> {
        let object = vm.instantiate(class).ok()?;
        let name = static_str!("context");
        if class.properties.contains_key(&name) {
            vm.write_property_in(&object, &name, context.into(), Some(class)).ok()?;
        } else {
            object.with_dynamic_properties(|properties| properties.set(&name, context));
        }
        if let Some(constructor) = class.magic.construct {
            vm.call_method(&object, constructor, &[]).ok()?;
        }
        Some(Instance(object))
    }

    /// `None` if there is no such method. A call that throws gives false, and leaves the exception pending.
    pub fn try_call(&self, vm: &mut Vm, method: &str, args: &[Value]) -> Option<Value> {
        let callback = Array::from_iter([Value::from(&self.0), method.into()]).into();
        if vm.check().is_err() {
            return Some(Value::FALSE);
        }
        let callable = vm.resolve_callable(&callback).ok()?.ok()?;
        Some(vm.call(&callable, args).unwrap_or(Value::FALSE))
    }

    /// As `try_call`, with a warning if the method is missing.
    pub fn call(&self, vm: &mut Vm, method: &str, args: &[Value]) -> Option<Value> {
        self.try_call(vm, method, args).or_else(|| {
            vm.function_warning(format_args!("{}::{method} is not implemented!", self.0.class()));
            None
        })
    }

    /// One call on an instance of its own, for an operation on a path. Only `true` is success.
    pub fn perform(
        vm: &mut Vm,
        class: &'static Class,
        context: Option<&Resource>,
        method: &str,
        args: &[Value],
    ) -> bool {
        let answer = Instance::new(vm, class, context).and_then(|instance| instance.call(vm, method, args));
        answer.is_some_and(|answer| answer.as_bool() == Some(true))
    }
}

pub struct UserStream {
    instance: Instance,
    is_seekable: bool,
    has_unflushed_writes: bool,
}

impl UserStream {
    pub fn new(instance: Instance) -> UserStream {
        UserStream { instance, is_seekable: true, has_unflushed_writes: false }
    }

    fn class(&self) -> &'static Class {
        self.instance.0.class()
    }
}

impl Backend for UserStream {
    fn name(&self) -> &'static str {
        "user-space"
    }

    fn read(&mut self, vm: &mut Vm, into: &mut [u8]) -> Option<Chunk> {
        let answer = self.instance.call(vm, "stream_read", &[into.len().into()])?;
        let bytes = vm.to_str(Some(&answer).filter(|answer| answer.as_bool() != Some(false))?).ok()?;
        let (class, given, length) = (self.class(), bytes.len(), bytes.len().min(into.len()));
        if given > length {
            vm.function_warning(format_args!(
                "{class}::stream_read - read {} bytes more data than requested ({given} read, {length} max) - \
                 excess data will be lost",
                given - length
            ));
        }
        into[..length].copy_from_slice(&bytes[..length]);
        Some(Chunk { length, is_last: self.is_at_end(vm) })
    }

    fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> Option<usize> {
        let answer = self.instance.call(vm, "stream_write", &[bytes.into()])?;
        let claimed = usize::try_from(vm.to_int(&answer)).ok().filter(|_| answer.as_bool() != Some(false))?;
        let (class, most) = (self.class(), bytes.len());
        if claimed > most {
            vm.function_warning(format_args!(
                "{class}::stream_write wrote {} bytes more data than requested ({claimed} written, {most} max)",
                claimed - most
            ));
        }
        self.has_unflushed_writes |= claimed > 0;
        Some(claimed.min(most))
    }

    fn is_seekable(&self) -> bool {
        self.is_seekable
    }

    fn seek(&mut self, vm: &mut Vm, to: SeekFrom) -> Option<u64> {
        let (offset, whence) = match to {
            SeekFrom::Start(offset) => (offset as i64, crate::handle::SEEK_SET),
            SeekFrom::Current(offset) => (offset, crate::handle::SEEK_CUR),
            SeekFrom::End(offset) => (offset, crate::handle::SEEK_END),
        };
        let answer = self.instance.try_call(vm, "stream_seek", &[offset.into(), whence.into()]);
        self.is_seekable = answer.is_some();
        answer.filter(ops::is_truthy)?;
        self.instance.call(vm, "stream_tell", &[])?.as_int().map(|position| position as u64)
    }

    fn is_at_end(&mut self, vm: &mut Vm) -> bool {
        let answer = self.instance.try_call(vm, "stream_eof", &[]);
        if answer.is_none() {
            vm.function_warning(format_args!("{}::stream_eof is not implemented! Assuming EOF", self.class()));
        }
        answer.is_none_or(|answer| ops::is_truthy(&answer)) || vm.check().is_err()
    }

    fn flush(&mut self, vm: &mut Vm) -> bool {
        self.has_unflushed_writes = false;
        self.instance.try_call(vm, "stream_flush", &[]).is_some_and(|answer| ops::is_truthy(&answer))
    }

    fn truncate(&mut self, vm: &mut Vm, size: u64) -> Option<bool> {
        let answer = self.instance.try_call(vm, "stream_truncate", &[Value::int(size as i64)])?.as_bool();
        if answer.is_none() {
            vm.function_warning(format_args!("{}::stream_truncate did not return a boolean!", self.class()));
        }
        Some(answer == Some(true))
    }

    fn stat(&mut self, vm: &mut Vm) -> Option<Stat> {
        let answer = self.instance.call(vm, "stream_stat", &[])?;
        Some(Stat::from_array(vm, answer.as_array()?))
    }

    fn lock(&mut self, vm: &mut Vm, operation: i64) -> std::result::Result<(), bool> {
        let answer = self.instance.call(vm, "stream_lock", &[operation.into()]);
        if answer.is_some_and(|answer| answer.as_bool() == Some(true)) { Ok(()) } else { Err(false) }
    }

    fn tune(&mut self, vm: &mut Vm, tuning: Tuning) -> bool {
        let buffering =
            |option, size: i64| (option, if size == 0 { 0 } else { 2 }, Some(if size == 0 { 8192 } else { size }));
        let (option, first, second) = match tuning {
            Tuning::Blocking(blocks) => (STREAM_OPTION_BLOCKING, blocks.into(), None),
            Tuning::Timeout { seconds, microseconds } => (STREAM_OPTION_READ_TIMEOUT, seconds, Some(microseconds)),
            Tuning::ReadBuffer(size) => buffering(STREAM_OPTION_READ_BUFFER, size),
            Tuning::WriteBuffer(size) => buffering(STREAM_OPTION_WRITE_BUFFER, size),
        };
        let answer = self.instance.call(vm, "stream_set_option", &[option.into(), first.into(), second.into()]);
        answer.is_some_and(|answer| ops::is_truthy(&answer))
    }

    fn cast(&mut self, vm: &mut Vm, purpose: Cast) -> Option<std::fs::File> {
        let inner = self.instance.call(vm, "stream_cast", &[(purpose as i64).into()]).filter(ops::is_truthy)?;
        let cast = |inner| crate::stream::inspect(inner, |stream| stream.cast(vm, purpose));
        inner.as_resource().and_then(cast).unwrap_or_else(|| {
            // A stream that is open but cannot be looked at is in use, which here means this one.
            let is_itself = inner.as_resource().is_some_and(|inner| inner.type_name() == "stream");
            let demand = if is_itself { "not return itself" } else { "return a stream resource" };
            vm.function_warning(format_args!("{}::stream_cast must {demand}", self.class()));
            None
        })
    }

    fn object(&self) -> Option<&Object> {
        Some(&self.instance.0)
    }

    fn close(&mut self, vm: &mut Vm) -> i64 {
        if self.has_unflushed_writes {
            self.flush(vm);
        }
        self.instance.try_call(vm, "stream_close", &[]);
        0
    }
}
