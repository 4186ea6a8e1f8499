//! Functions that open a file, use all of it, and close it.

use phpr_engine::prelude::*;
use phpr_engine::runtime::OpenedScript;
use phpr_ext_runtime::ini_syntax::{self, INI_SCANNER_NORMAL, Mode};

use crate::backend::user::{Instance, STREAM_OPTION_READ_BUFFER};
use crate::handle::{LOCK_EX, pass_through, start_at};
use crate::stat::fresh_stat;
use crate::stream::{Stream, line_ending_of, with_stream};
use crate::system::refuse_nul;
use crate::wrapper::{self, Request, Wrapper};
use crate::{basedir, context};

pub const FILE_USE_INCLUDE_PATH: i64 = 1;
pub const FILE_IGNORE_NEW_LINES: i64 = 2;
pub const FILE_SKIP_EMPTY_LINES: i64 = 4;
pub const FILE_APPEND: i64 = 8;
pub const FILE_NO_DEFAULT_CONTEXT: i64 = 16;

fn using<T>(
    vm: &mut Vm,
    request: Request<'_>,
    action: impl FnOnce(&mut Vm, &mut Stream) -> Option<T>,
) -> Result<Option<T>> {
    refuse_nul(vm, 1, request.path)?;
    let context = context::chosen(vm, request.context)?;
    let Some(mut stream) = wrapper::open(vm, Request { context: Some(&context), ..request })? else { return Ok(None) };
    let outcome = action(vm, &mut stream);
    stream.close(vm);
    vm.check().map(|()| outcome)
}

fn reading<'a>(path: &'a [u8], searches_include_path: bool, context: Option<&'a Resource>) -> Request<'a> {
    Request { searches_include_path, ..Request::new(path, b"rb", context) }
}

/// Calls a method, if the stream's wrapper is a script's and has it.
fn ask_wrapper(vm: &mut Vm, stream: &Stream, method: &str, args: &[Value]) -> Option<Value> {
    Instance(stream.backend.object()?.clone()).try_call(vm, method, args)
}

pub fn read_all(vm: &mut Vm, stream: &mut Stream, limit: usize) -> Str {
    // PHP sizes its result by asking first, which a wrapper can see.
    if limit == usize::MAX {
        ask_wrapper(vm, stream, "stream_stat", &[]);
    }
    stream.read_to_end(vm, limit)
}

/// Hands `sink` the file that argument `position` names, a piece at a time, and tells whether it could be read.
pub fn pour_file(
    vm: &mut Vm,
    position: usize,
    path: &[u8],
    context: Option<&Resource>,
    mut sink: impl FnMut(&mut Vm, &[u8]),
) -> Result<bool> {
    refuse_nul(vm, position, path)?;
    let pour = |vm: &mut Vm, stream: &mut Stream| {
        stream.pour(vm, usize::MAX, |vm, piece| {
            sink(vm, piece);
            true
        })
    };
    Ok(using(vm, reading(path, false, context), pour)?.is_some())
}

/// See [`Urls::open`](phpr_engine::runtime::Urls::open).
pub fn open_script(vm: &mut Vm, path: &Str) -> Option<Option<OpenedScript>> {
    let is_url = phpr_engine::runtime::url_scheme(path).is_some();
    if !is_url && matches!(wrapper::locate(vm, path), Some((Wrapper::File, _))) && basedir::allows_quietly(vm, path) {
        if let Some(shorter) = basedir::past_missing_directory(path).filter(|shorter| shorter.is_file()) {
            return Some(vm.open_script(&crate::system::text_of(shorter), None));
        }
        let text = vm.provided::<crate::protocol::Container>().find_map(|container| (container.script_in)(vm, path))?;
        return Some(Some(OpenedScript { path: path.clone(), text }));
    }
    let read = |vm: &mut Vm, stream: &mut Stream| {
        ask_wrapper(vm, stream, "stream_set_option", &[STREAM_OPTION_READ_BUFFER, 0, 8192].map(Value::from));
        // A script's wrapper is read no further than the size that it states.
        let stated = ask_wrapper(vm, stream, "stream_stat", &[]).filter(|_| stream.read_filters.is_empty());
        let stated = stated.and_then(|stat| stat.as_array()?.get_named("size")?.as_int()).filter(|&size| size > 0);
        let mut text = Vec::new();
        stream.pour(vm, stated.map_or(usize::MAX, |size| size as usize), |_, piece| {
            text.extend_from_slice(piece);
            true
        });
        Some(OpenedScript { path: stream.uri.clone()?, text })
    };
    Some(using(vm, Request { is_for_include: true, ..reading(path, false, None) }, read).ok().flatten())
}

#[php_function]
fn file_get_contents(
    vm: &mut Vm,
    filename: &[u8],
    #[default(false)] use_include_path: bool,
    context: Option<&Resource>,
    #[default(0)] offset: i64,
    length: Option<i64>,
) -> Result<OrFalse<Str>> {
    let limit = length.map_or(Ok(usize::MAX), usize::try_from);
    let limit = limit.map_err(|_| vm.argument_error(5, "must be greater than or equal to 0"))?;
    using(vm, reading(filename, use_include_path, context), |vm, stream| {
        start_at(vm, stream, offset).then(|| read_all(vm, stream, limit))
    })
}

fn write_whole(vm: &mut Vm, stream: &mut Stream, bytes: &[u8]) -> Option<usize> {
    let written = stream.write(vm, bytes)?;
    if written < bytes.len() {
        let wanted = bytes.len();
        vm.function_warning(format_args!("Only {written} of {wanted} bytes written, possibly out of free disk space"));
    }
    (written == bytes.len()).then_some(written)
}

fn write_value(vm: &mut Vm, stream: &mut Stream, data: &Value) -> Option<usize> {
    match data.view() {
        View::Resource(source) => with_stream(vm, source, |vm, source| copy_stream(vm, source, stream)).ok()?,
        View::Array(pieces) => {
            pieces.values().map(|piece| vm.to_str(piece).ok().and_then(|piece| write_whole(vm, stream, &piece))).sum()
        }
        View::Object(object) if object.class().magic.to_string.is_none() => None,
        _ => vm.to_str(data).ok().and_then(|text| write_whole(vm, stream, &text)),
    }
}

#[php_function]
fn file_put_contents(
    vm: &mut Vm,
    filename: &[u8],
    data: &Value,
    #[default(0)] flags: i64,
    context: Option<&Resource>,
) -> Result<OrFalse<usize>> {
    if data.as_resource().is_some_and(|source| crate::stream::inspect(source, |_| ()).is_none()) {
        return Err(crate::system::wrong_resource(vm, "stream"));
    }
    let (appends, locks) = (flags & FILE_APPEND != 0, flags & LOCK_EX != 0);
    if locks && !appends && phpr_engine::runtime::url_scheme(filename).is_some_and(|scheme| scheme != b"file") {
        vm.function_warning("Exclusive locks may only be set for regular files");
        return Ok(None);
    }
    // A file that is to be locked is emptied only once it is.
    let mode: &[u8] = if appends {
        b"ab"
    } else if locks {
        b"cb"
    } else {
        b"wb"
    };
    using(vm, Request { mode, ..reading(filename, flags & FILE_USE_INCLUDE_PATH != 0, context) }, |vm, stream| {
        if locks && stream.backend.lock(vm, LOCK_EX).is_err() {
            vm.function_warning("Exclusive locks are not supported for this stream");
            return None;
        }
        if locks && !appends {
            stream.backend.truncate(vm, 0);
        }
        write_value(vm, stream, data)
    })
}

#[php_function]
fn file(vm: &mut Vm, filename: &[u8], #[default(0)] flags: i64, context: Option<&Resource>) -> Result<OrFalse<Array>> {
    if flags & !(FILE_USE_INCLUDE_PATH | FILE_IGNORE_NEW_LINES | FILE_SKIP_EMPTY_LINES | FILE_NO_DEFAULT_CONTEXT) != 0 {
        return Err(vm.argument_error(2, "must be a valid flag value"));
    }
    let text = file_get_contents(vm, filename, flags & FILE_USE_INCLUDE_PATH != 0, context, 0, None)?;
    let detects_ending = vm.ini_bool("auto_detect_line_endings");
    Ok(text.map(|text| {
        let ending = detects_ending.then(|| line_ending_of(&text)).flatten().unwrap_or(b'\n');
        let lines = text.split_inclusive(|&byte| byte == ending).map(|line| match line {
            [bare @ .., b'\r'] if ending == b'\r' && flags & FILE_IGNORE_NEW_LINES != 0 => bare,
            [bare @ .., b'\r', b'\n'] | [bare @ .., b'\n'] if flags & FILE_IGNORE_NEW_LINES != 0 => bare,
            _ => line,
        });
        lines.filter(|line| !line.is_empty() || flags & FILE_SKIP_EMPTY_LINES == 0).collect()
    }))
}

#[php_function]
fn readfile(
    vm: &mut Vm,
    filename: &[u8],
    #[default(false)] use_include_path: bool,
    context: Option<&Resource>,
) -> Result<OrFalse<i64>> {
    using(vm, reading(filename, use_include_path, context), |vm, stream| Some(pass_through(vm, stream)))
}

fn copy_stream(vm: &mut Vm, source: &mut Stream, target: &mut Stream) -> Option<usize> {
    source.pour(vm, usize::MAX, |vm, piece| target.write(vm, piece) == Some(piece.len()))
}

#[php_function]
fn copy(vm: &mut Vm, from: &[u8], to: &[u8], context: Option<&Resource>) -> Result<bool> {
    refuse_nul(vm, 1, from).and_then(|()| refuse_nul(vm, 2, to))?;
    if !wrapper::passes_basedir(vm, from) {
        return Ok(false);
    }
    let [source, target] = [from, to].map(|path| fresh_stat(vm, path));
    for (stat, ordinal) in [(&source, "first"), (&target, "second")] {
        if source.is_some() && stat.as_ref().is_some_and(|stat| stat.is_directory()) {
            vm.function_warning(format_args!("The {ordinal} argument to copy() function cannot be a directory"));
            return Ok(false);
        }
    }
    if source.zip(target).is_some_and(|(source, target)| source.is_same_file(&target)) {
        return Ok(false);
    }
    let copied = using(vm, reading(from, false, context), |vm, source| {
        using(vm, Request::new(to, b"wb", context), |vm, target| copy_stream(vm, source, target)).ok()?
    });
    copied.map(|length| length.is_some())
}

#[php_function]
fn parse_ini_file(
    vm: &mut Vm,
    filename: &Str,
    #[default(false)] process_sections: bool,
    #[default(INI_SCANNER_NORMAL)]
    #[constant("INI_SCANNER_NORMAL")]
    scanner_mode: i64,
) -> Result<OrFalse<Array>> {
    if filename.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    let Some(text) = file_get_contents(vm, filename, true, None, 0, None)? else { return Ok(None) };
    Ok(Mode::from_argument(vm, scanner_mode)
        .and_then(|mode| ini_syntax::parse(vm, &text, filename, mode, process_sections)))
}
