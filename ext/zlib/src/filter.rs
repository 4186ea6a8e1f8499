//! The `zlib.deflate` and `zlib.inflate` stream filters.

use std::ops::RangeInclusive;

use phpr_engine::prelude::*;
use phpr_ext_files::filter::{Filter, Flush as StreamFlush};

use crate::codec::{Deflater, Flush, Format, Inflater, Status, Tuning, Window};
use crate::whole::within_memory_limit;

struct Deflating {
    deflater: Deflater,
    /// Nothing has come since the last flush.
    is_flushed: bool,
}

impl Filter for Deflating {
    fn apply(&mut self, _vm: &mut Vm, input: Vec<u8>, flush: StreamFlush) -> Option<Vec<u8>> {
        let mut output = Vec::new();
        if !input.is_empty() {
            let mode = match flush {
                StreamFlush::No => Flush::No,
                StreamFlush::Partly => Flush::Sync,
                StreamFlush::Close => Flush::Full,
            };
            self.deflater.add(&input, mode, &mut output).may_continue().then_some(())?;
            self.is_flushed = mode != Flush::No;
        }
        match flush {
            StreamFlush::Close => _ = self.deflater.add(&[], Flush::Finish, &mut output),
            StreamFlush::Partly if !self.is_flushed => _ = self.deflater.add(&[], Flush::Sync, &mut output),
            _ => return Some(output),
        }
        self.is_flushed = true;
        Some(output)
    }
}

/// `None` after the end of the compressed data: what follows that is dropped.
struct Inflating(Option<Inflater>);

impl Filter for Inflating {
    fn apply(&mut self, vm: &mut Vm, input: Vec<u8>, _flush: StreamFlush) -> Option<Vec<u8>> {
        let mut output = Vec::new();
        let Some(inflater) = &mut self.0 else { return Some(output) };
        let status = inflater.add(&mut &input[..], Flush::Sync, &mut output, within_memory_limit(vm));
        vm.check().ok()?;
        if status == Status::END {
            self.0 = None;
        } else if !status.may_continue() {
            vm.function_notice(format_args!("zlib: {status}"));
            return None;
        }
        Some(output)
    }
}

/// The number that was given, unless it is out of range, which is reported after `complaint`.
fn checked(vm: &mut Vm, given: Option<&Value>, range: RangeInclusive<i64>, complaint: &str) -> Option<i32> {
    let number = vm.to_int(given?);
    if !range.contains(&number) {
        vm.function_warning(format_args!("{complaint} ({number})"));
    }
    range.contains(&number).then_some(number as i32)
}

fn window_in(vm: &mut Vm, options: &Array, largest: Window) -> Window {
    let range = Format::Raw.constant()..=largest.0.into();
    checked(vm, options.get_named("window"), range, "Invalid parameter given for window size")
        .map_or(Format::Raw.window(), Window)
}

fn deflating(vm: &mut Vm, params: Option<&Value>) -> Option<Deflating> {
    let mut options = Array::new();
    match params.map(|params| (params, params.view())) {
        Some((params, View::Array(_) | View::Object(_))) => options = vm.to_array(params).ok()?,
        Some((level, View::Int(_) | View::Float(_) | View::Str(_))) => options.set_named("level", level.clone()),
        Some(_) => vm.function_warning("Invalid filter parameter, ignored"),
        None => {}
    }
    let usual = Tuning::new(Format::Raw, -1);
    let memory = checked(vm, options.get_named("memory"), 1..=9, "Invalid parameter given for memory level");
    let window = window_in(vm, &options, Format::Gzip.window());
    let level = checked(vm, options.get_named("level"), -1..=9, "Invalid compression level specified.");
    let tuning =
        Tuning { level: level.unwrap_or(usual.level), window, memory: memory.unwrap_or(usual.memory), ..usual };
    Some(Deflating { deflater: Deflater::new(tuning)?, is_flushed: true })
}

fn inflating(vm: &mut Vm, params: Option<&Value>) -> Option<Inflating> {
    let options = params.map_or(Ok(Array::new()), |params| vm.to_array(params)).ok()?;
    Inflater::new(window_in(vm, &options, Window::EITHER_HEADER)).map(|inflater| Inflating(Some(inflater)))
}

pub fn create(vm: &mut Vm, name: &Str, params: Option<&Value>) -> Option<Box<dyn Filter>> {
    match &name.to_ascii_lowercase()[..] {
        b"zlib.deflate" => Some(Box::new(deflating(vm, params)?)),
        b"zlib.inflate" => Some(Box::new(inflating(vm, params)?)),
        _ => None,
    }
}
