//! The `ob_` functions.

use phpr_engine::prelude::*;
use phpr_engine::runtime::{Layer, LayerFlags, Phase};

fn name_of(callback: &Value, callable: &Callable) -> Str {
    let name = callable.magic_name.as_ref().unwrap_or(&callable.func.name);
    match (callback.view(), callable.func.scope) {
        (View::Str(written), _) => written.clone(),
        (View::Object(_), _) if callable.closure.is_some() => name.clone(),
        (_, Some(class)) => Str::concat(&[class.name(), b"::", name]),
        (_, None) => name.clone(),
    }
}

#[php_function]
fn ob_start(
    vm: &mut Vm,
    #[ty("")]
    #[default(null)]
    callback: &Value,
    #[default(0)] chunk_size: i64,
    #[default(LayerFlags::STANDARD.bits())]
    #[constant("PHP_OUTPUT_HANDLER_STDFLAGS")]
    flags: i64,
) -> Result<bool> {
    let flags = LayerFlags::from_bits_truncate(flags) & LayerFlags::STANDARD;
    let mut layer = Layer::plain(usize::try_from(chunk_size).unwrap_or(0), flags);
    if !callback.is_null() {
        match vm.resolve_callable(callback)? {
            Ok(callable) => (layer.name, layer.handler) = (name_of(callback, &callable), Some(callable)),
            Err(reason) => {
                vm.function_warning(reason);
                vm.function_notice("Failed to create buffer");
                return Ok(false);
            }
        }
    }
    vm.push_output_layer(layer).map(|()| true)
}

/// Drains the innermost buffer if it has the permission; or gives a notice with the words for what was wanted.
fn drain(vm: &mut Vm, phase: Phase, permission: LayerFlags, verb: &str, if_none: &str) -> Result<bool> {
    let level = vm.runtime.output.layers.len().saturating_sub(1);
    match vm.runtime.output.layers.last().map(|layer| (layer.flags.contains(permission), layer.name.clone())) {
        Some((true, _)) => return vm.drain_output_layer(phase).map(|()| true),
        Some((false, name)) => vm.function_notice(format_args!("Failed to {verb} buffer of {name} ({level})")),
        None => vm.function_notice(if_none),
    }
    Ok(false)
}

const NONE_TO_DELETE: &str = "Failed to delete buffer. No buffer to delete";

fn end_and_flush(vm: &mut Vm) -> Result<bool> {
    let if_none = "Failed to delete and flush buffer. No buffer to delete or flush";
    drain(vm, Phase::FINAL, LayerFlags::REMOVABLE, "send", if_none)
}

fn end_and_clean(vm: &mut Vm) -> Result<bool> {
    drain(vm, Phase::FINAL | Phase::CLEAN, LayerFlags::REMOVABLE, "discard", NONE_TO_DELETE)
}

fn contents(vm: &Vm) -> Option<Str> {
    vm.runtime.output.layers.last().map(|layer| Str::new(&layer.buffer))
}

fn contents_after(vm: &mut Vm, end: fn(&mut Vm) -> Result<bool>) -> Result<Option<Str>> {
    let contents = contents(vm);
    if !end(vm)? && contents.is_some() {
        drain(vm, Phase::FINAL, LayerFlags::REMOVABLE, "delete", NONE_TO_DELETE)?;
    }
    Ok(contents)
}

#[php_function]
fn ob_flush(vm: &mut Vm) -> Result<bool> {
    drain(vm, Phase::FLUSH, LayerFlags::FLUSHABLE, "flush", "Failed to flush buffer. No buffer to flush")
}

#[php_function]
fn ob_clean(vm: &mut Vm) -> Result<bool> {
    drain(vm, Phase::CLEAN, LayerFlags::CLEANABLE, "delete", NONE_TO_DELETE)
}

#[php_function]
fn ob_end_flush(vm: &mut Vm) -> Result<bool> {
    end_and_flush(vm)
}

#[php_function]
fn ob_end_clean(vm: &mut Vm) -> Result<bool> {
    end_and_clean(vm)
}

#[php_function]
fn ob_get_flush(vm: &mut Vm) -> Result<OrFalse<Str>> {
    contents_after(vm, end_and_flush)
}

#[php_function]
fn ob_get_clean(vm: &mut Vm) -> Result<OrFalse<Str>> {
    if vm.runtime.output.layers.is_empty() { Ok(None) } else { contents_after(vm, end_and_clean) }
}

#[php_function]
fn ob_get_contents(vm: &mut Vm) -> OrFalse<Str> {
    contents(vm)
}

#[php_function]
fn ob_get_level(vm: &mut Vm) -> usize {
    vm.runtime.output.layers.len()
}

#[php_function]
fn ob_get_length(vm: &mut Vm) -> OrFalse<usize> {
    vm.runtime.output.layers.last().map(|layer| layer.buffer.len())
}

#[php_function]
fn ob_list_handlers(vm: &mut Vm) -> Array {
    vm.runtime.output.layers.iter().map(|layer| &layer.name).collect()
}

fn status_of((level, layer): (usize, &Layer)) -> Array {
    // PHP reports its allocation, which grows in these steps.
    let step = if layer.chunk_size > 1 { (layer.chunk_size / 4096 + 1) * 4096 } else { 16384 };
    let kind = i64::from(layer.handler.is_some());
    let mut status = Array::new();
    status.set_named("name", &layer.name);
    status.set_named("type", kind);
    status.set_named("flags", layer.flags.bits() | kind);
    status.set_named("level", level);
    status.set_named("chunk_size", layer.chunk_size);
    status.set_named("buffer_size", (layer.buffer.len() / step + 1) * step);
    status.set_named("buffer_used", layer.buffer.len());
    status
}

#[php_function]
fn ob_get_status(vm: &mut Vm, #[default(false)] full_status: bool) -> Array {
    let mut statuses = vm.runtime.output.layers.iter().enumerate().map(status_of);
    if full_status { statuses.collect() } else { statuses.next_back().unwrap_or_default() }
}

#[php_function]
fn ob_implicit_flush(vm: &mut Vm, #[default(true)] enable: bool) {
    vm.host.set_implicit_flush(enable);
}

#[php_function]
fn flush(vm: &mut Vm) {
    crate::headers::flush_headers(vm);
    vm.host.flush();
}
