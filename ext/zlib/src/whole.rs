//! Compressing and expanding a whole string.

use phpr_engine::prelude::*;

use crate::codec::{Deflater, Flush, Format, Inflater, Status, Tuning, Window};

/// `level` is from 0 to 9, or -1 for the default. `None` for any other.
pub fn compress(data: &[u8], format: Format, level: i32) -> Option<Vec<u8>> {
    let mut output = Vec::new();
    (Deflater::new(Tuning::new(format, level))?.add(data, Flush::Finish, &mut output) == Status::END).then_some(output)
}

/// Grants an inflater the room that `memory_limit` leaves; past that, the fatal error is pending.
pub(crate) fn within_memory_limit(vm: &mut Vm) -> impl FnMut(usize, usize) -> usize {
    |length, wanted| if vm.reserve_memory(length).is_ok() { wanted } else { 0 }
}

/// Fails with [`Status::NO_MEMORY`] if the result is longer than `limit`.
pub fn expand(vm: &mut Vm, data: &[u8], window: Window, limit: usize) -> Result<std::result::Result<Vec<u8>, Status>> {
    let Some(mut inflater) = Inflater::new(window) else { return Ok(Err(Status::NO_MEMORY)) };
    let (mut output, mut status) = (Vec::new(), Status::BAD_DATA);
    // PHP lets zlib see the string's terminator, which completes some data that lacks its last byte.
    for mut input in [data, b"\0"].into_iter().take_while(|input| !input.is_empty()) {
        let mut grant = within_memory_limit(vm);
        let within_limit = |length, wanted| grant(length, wanted).min(limit - length);
        status = inflater.add(&mut input, Flush::No, &mut output, within_limit);
        if !status.may_continue() {
            break;
        }
    }
    vm.check()?;
    Ok(match status {
        Status::END => Ok(output),
        _ if status.may_continue() => Err(Status::BAD_DATA),
        _ => Err(status),
    })
}

pub(crate) fn format_argument(vm: &mut Vm, position: usize, encoding: i64) -> Result<Format> {
    Format::from_constant(encoding).ok_or_else(|| {
        vm.argument_error(position, "must be one of ZLIB_ENCODING_RAW, ZLIB_ENCODING_GZIP, or ZLIB_ENCODING_DEFLATE")
    })
}

/// The level and the encoding come with their positions among the arguments.
fn encode(vm: &mut Vm, data: &[u8], level: (usize, i64), encoding: (usize, i64)) -> Result<Option<Str>> {
    if !(-1..=9).contains(&level.1) {
        return Err(vm.argument_error(level.0, "must be between -1 and 9"));
    }
    let format = format_argument(vm, encoding.0, encoding.1)?;
    Ok(compress(data, format, level.1 as i32).map(Str::from))
}

/// PHP's buffer starts at the input's size and grows by eighths, and the limit is only checked when it is full.
fn effective_limit(input_length: usize, max_length: usize) -> usize {
    let mut size = (input_length + 1).max(8).min(max_length);
    while size < max_length {
        size = size.saturating_add(size / 8);
    }
    if max_length == 0 { usize::MAX } else { size }
}

fn decode(vm: &mut Vm, data: &[u8], max_length: i64, window: Window) -> Result<Option<Str>> {
    let max_length =
        usize::try_from(max_length).map_err(|_| vm.argument_error(2, "must be greater than or equal to 0"))?;
    let limit = effective_limit(data.len(), max_length);
    let mut outcome = expand(vm, data, window, limit)?;
    if window == Window::EITHER_HEADER && outcome == Err(Status::BAD_DATA) {
        outcome = expand(vm, data, Format::Raw.window(), limit)?;
    }
    Ok(outcome.map(Str::from).map_err(|status| vm.function_warning(status)).ok())
}

#[php_function(pure)]
fn gzdeflate(
    vm: &mut Vm,
    data: &[u8],
    #[default(-1)] level: i64,
    #[default(Format::Raw.constant())]
    #[constant("ZLIB_ENCODING_RAW")]
    encoding: i64,
) -> Result<OrFalse<Str>> {
    encode(vm, data, (2, level), (3, encoding))
}

#[php_function(pure)]
fn gzencode(
    vm: &mut Vm,
    data: &[u8],
    #[default(-1)] level: i64,
    #[default(Format::Gzip.constant())]
    #[constant("ZLIB_ENCODING_GZIP")]
    encoding: i64,
) -> Result<OrFalse<Str>> {
    encode(vm, data, (2, level), (3, encoding))
}

#[php_function(pure)]
fn gzcompress(
    vm: &mut Vm,
    data: &[u8],
    #[default(-1)] level: i64,
    #[default(Format::Zlib.constant())]
    #[constant("ZLIB_ENCODING_DEFLATE")]
    encoding: i64,
) -> Result<OrFalse<Str>> {
    encode(vm, data, (2, level), (3, encoding))
}

#[php_function(pure)]
fn zlib_encode(vm: &mut Vm, data: &[u8], encoding: i64, #[default(-1)] level: i64) -> Result<OrFalse<Str>> {
    encode(vm, data, (3, level), (2, encoding))
}

#[php_function(pure)]
fn gzinflate(vm: &mut Vm, data: &[u8], #[default(0)] max_length: i64) -> Result<OrFalse<Str>> {
    decode(vm, data, max_length, Format::Raw.window())
}

#[php_function(pure)]
fn gzdecode(vm: &mut Vm, data: &[u8], #[default(0)] max_length: i64) -> Result<OrFalse<Str>> {
    decode(vm, data, max_length, Format::Gzip.window())
}

#[php_function(pure)]
fn gzuncompress(vm: &mut Vm, data: &[u8], #[default(0)] max_length: i64) -> Result<OrFalse<Str>> {
    decode(vm, data, max_length, Format::Zlib.window())
}

#[php_function(pure)]
fn zlib_decode(vm: &mut Vm, data: &[u8], #[default(0)] max_length: i64) -> Result<OrFalse<Str>> {
    decode(vm, data, max_length, Window::EITHER_HEADER)
}
