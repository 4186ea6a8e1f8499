//! Opening, reading, writing and closing streams.

use std::fs::File;
use std::io::SeekFrom;

use phpr_engine::prelude::*;
use phpr_ext_strings::format::{self, Source};

use crate::backend::file::Descriptor;
use crate::stream::{self, Stream, with_stream};
use crate::system::{refuse_nul, text_of};
use crate::wrapper::{self, Request, Wrapper};
use crate::{context, path};

pub const SEEK_SET: i64 = 0;
pub const SEEK_CUR: i64 = 1;
pub const SEEK_END: i64 = 2;
pub const LOCK_SH: i64 = 1;
pub const LOCK_EX: i64 = 2;
pub const LOCK_UN: i64 = 3;
pub const LOCK_NB: i64 = 4;

pub fn or_false(resource: Option<Resource>) -> Value {
    resource.map_or(Value::FALSE, Value::from)
}

#[php_function(returns = "")]
fn fopen(
    vm: &mut Vm,
    filename: &[u8],
    mode: &[u8],
    #[default(false)] use_include_path: bool,
    context: Option<&Resource>,
) -> Result<Value> {
    refuse_nul(vm, 1, filename)?;
    let context = context::chosen(vm, context)?;
    let request = Request { searches_include_path: use_include_path, ..Request::new(filename, mode, Some(&context)) };
    Ok(or_false(wrapper::open(vm, request)?.map(|stream| stream.into_resource(vm))))
}

#[php_function(returns = "")]
fn tmpfile(vm: &mut Vm) -> Value {
    let directory = path::temporary_directory(vm);
    let Some((path, file)) = path::create_unique(vm, &directory, b"php") else { return Value::FALSE };
    let (uri, mut descriptor) = (text_of(&path), Descriptor::new(file));
    descriptor.temporary_path = Some(path);
    let mut stream = Stream::new(descriptor, Some(Wrapper::File.label()), b"r+b");
    stream.uri = Some(uri);
    let resource = stream.into_resource(vm);
    stream::close_when_released(vm, &resource);
    resource.into()
}

#[php_function]
fn fclose(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    if crate::directory::is_directory(stream) {
        stream::refuse_closing(vm);
        return Ok(false);
    }
    stream::close(vm, stream).map(|status| status.is_some())
}

fn positive(vm: &mut Vm, length: i64) -> Result<usize> {
    if length > 0 { Ok(length as usize) } else { Err(vm.argument_error(2, "must be greater than 0")) }
}

#[php_function]
fn fread(vm: &mut Vm, stream: &Resource, length: i64) -> Result<OrFalse<Str>> {
    with_stream(vm, stream, |vm, stream| positive(vm, length).map(|length| stream.read(vm, length)))?
}

#[php_function]
fn fgetc(vm: &mut Vm, stream: &Resource) -> Result<OrFalse<Str>> {
    with_stream(vm, stream, |vm, stream| stream.read(vm, 1).filter(|byte| !byte.is_empty()))
}

#[php_function]
fn fgets(vm: &mut Vm, stream: &Resource, length: Option<i64>) -> Result<OrFalse<Str>> {
    with_stream(vm, stream, |vm, stream| {
        positive(vm, length.unwrap_or(i64::MAX)).map(|room| stream.read_line(vm, room - 1))
    })?
}

#[php_function(returns = "array|int|false|null")]
fn fscanf(vm: &mut Vm, stream: &Resource, format: &[u8], #[by_reference] vars: &[Value]) -> Result<Value> {
    if stream::inspect(stream, |_| ()).is_none() {
        return Err(crate::system::wrong_resource(vm, "File-Handle"));
    }
    match with_stream(vm, stream, |vm, stream| stream.read_line(vm, usize::MAX))? {
        Some(line) => phpr_ext_strings::scan::scan(vm, &line, format, vars),
        None => Ok(Value::FALSE),
    }
}

#[php_function]
fn stream_get_line(vm: &mut Vm, stream: &Resource, length: i64, #[default("")] ending: &[u8]) -> Result<OrFalse<Str>> {
    let limit = usize::try_from(length).map_err(|_| vm.argument_error(2, "must be greater than or equal to 0"))?;
    with_stream(vm, stream, |vm, stream| stream.read_record(vm, if limit == 0 { 8192 } else { limit }, ending))
}

/// Moves to where a function was told to start, or warns.
pub fn start_at(vm: &mut Vm, stream: &mut Stream, offset: i64) -> bool {
    let target = if offset < 0 { SeekFrom::End(offset) } else { SeekFrom::Start(offset as u64) };
    let arrived = offset == stream.position || stream.seek(vm, target);
    if !arrived {
        vm.function_warning(format_args!("Failed to seek to position {offset} in the stream"));
    }
    arrived
}

#[php_function]
fn stream_get_contents(
    vm: &mut Vm,
    stream: &Resource,
    length: Option<i64>,
    #[default(-1)] offset: i64,
) -> Result<OrFalse<Str>> {
    if length.is_some_and(|length| length < -1) {
        return Err(vm.argument_error(2, "must be greater than or equal to -1"));
    }
    let limit = length.unwrap_or(-1) as usize;
    with_stream(vm, stream, |vm, stream| {
        (offset < 0 || start_at(vm, stream, offset)).then(|| crate::whole_file::read_all(vm, stream, limit))
    })
}

#[php_function]
fn stream_copy_to_stream(
    vm: &mut Vm,
    from: &Resource,
    to: &Resource,
    length: Option<i64>,
    #[default(0)] offset: i64,
) -> Result<OrFalse<usize>> {
    if stream::inspect(to, |_| ()).is_none() {
        return Err(vm.argument_type_error(2, "must be an open stream resource"));
    }
    let write = |vm: &mut Vm, piece: &[u8]| {
        with_stream(vm, to, |vm, to| to.write(vm, piece)).is_ok_and(|written| written == Some(piece.len()))
    };
    with_stream(vm, from, |vm, from| {
        (offset <= 0 || start_at(vm, from, offset))
            .then(|| from.pour(vm, length.unwrap_or(-1) as usize, write))
            .flatten()
    })
}

/// Echoes the rest of a stream, and returns its length; -1 if it cannot be read.
pub fn pass_through(vm: &mut Vm, stream: &mut Stream) -> i64 {
    let echo = |vm: &mut Vm, piece: &[u8]| {
        vm.echo(piece);
        true
    };
    stream.pour(vm, usize::MAX, echo).map_or(-1, |length| length as i64)
}

#[php_function]
fn fpassthru(vm: &mut Vm, stream: &Resource) -> Result<i64> {
    with_stream(vm, stream, pass_through)
}

#[php_function]
fn fwrite(vm: &mut Vm, stream: &Resource, data: &[u8], length: Option<i64>) -> Result<OrFalse<usize>> {
    let length = length.map_or(data.len(), |length| data.len().min(length.max(0) as usize));
    with_stream(vm, stream, |vm, stream| stream.write(vm, &data[..length]))
}

fn write_formatted(vm: &mut Vm, stream: &Resource, format: impl FnOnce(&mut Vm) -> Result<Str>) -> Result<usize> {
    with_stream(vm, stream, |_, _| ())?;
    let text = format(vm)?;
    with_stream(vm, stream, |vm, stream| stream.write(vm, &text)).map(|_| text.len())
}

#[php_function]
fn fprintf(vm: &mut Vm, stream: &Resource, format: &[u8], values: &[Value]) -> Result<usize> {
    write_formatted(vm, stream, |vm| format::format(vm, format, values, Source::Arguments(2)))
}

#[php_function]
fn vfprintf(vm: &mut Vm, stream: &Resource, format: &[u8], values: &Array) -> Result<usize> {
    write_formatted(vm, stream, |vm| format::format_array(vm, format, values))
}

#[php_function]
fn feof(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    with_stream(vm, stream, |vm, stream| stream.is_at_end(vm))
}

#[php_function]
fn ftell(vm: &mut Vm, stream: &Resource) -> Result<OrFalse<i64>> {
    with_stream(vm, stream, |_, stream| Some(stream.position).filter(|&position| position >= 0))
}

#[php_function]
fn fseek(
    vm: &mut Vm,
    stream: &Resource,
    offset: i64,
    #[default(SEEK_SET)]
    #[constant("SEEK_SET")]
    whence: i64,
) -> Result<i64> {
    let target = match whence {
        SEEK_SET => Some(SeekFrom::Start(offset as u64)),
        SEEK_CUR => Some(SeekFrom::Current(offset)),
        SEEK_END => Some(SeekFrom::End(offset)),
        _ => None,
    };
    with_stream(vm, stream, |vm, stream| if target.is_some_and(|target| stream.seek(vm, target)) { 0 } else { -1 })
}

#[php_function]
fn rewind(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    with_stream(vm, stream, |vm, stream| stream.seek(vm, SeekFrom::Start(0)))
}

#[php_function]
fn fflush(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    with_stream(vm, stream, |vm, stream| stream.flush(vm))
}

fn synchronize(vm: &mut Vm, stream: &Resource, sync: fn(&File) -> std::io::Result<()>) -> Result<bool> {
    with_stream(vm, stream, |vm, stream| {
        if stream.backend.file().is_none() {
            vm.function_warning("Can't fsync this stream!");
        }
        stream.flush(vm) && stream.backend.file().is_some_and(|file| sync(file).is_ok())
    })
}

#[php_function]
fn fsync(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    synchronize(vm, stream, File::sync_all)
}

#[php_function]
fn fdatasync(vm: &mut Vm, stream: &Resource) -> Result<bool> {
    synchronize(vm, stream, File::sync_data)
}

#[php_function]
fn ftruncate(vm: &mut Vm, stream: &Resource, size: i64) -> Result<bool> {
    let size = u64::try_from(size).map_err(|_| vm.argument_error(2, "must be greater than or equal to 0"))?;
    with_stream(vm, stream, |vm, stream| {
        stream.backend.truncate(vm, size).unwrap_or_else(|| {
            vm.function_warning("Can't truncate this stream!");
            false
        })
    })
}

#[php_function]
fn flock(vm: &mut Vm, stream: &Resource, operation: i64, would_block: Option<&Ref>) -> Result<bool> {
    let outcome = with_stream(vm, stream, |vm, stream| match operation & LOCK_UN {
        0 => Err(vm.argument_error(2, "must be one of LOCK_SH, LOCK_EX, or LOCK_UN")),
        _ => Ok(stream.backend.lock(vm, operation & (LOCK_UN | LOCK_NB))),
    })??;
    if let Some(would_block) = would_block {
        vm.assign_reference(would_block, Value::int((outcome == Err(true)).into()))?;
    }
    Ok(outcome.is_ok())
}

#[php_function]
fn fstat(vm: &mut Vm, stream: &Resource) -> Result<OrFalse<Array>> {
    with_stream(vm, stream, |vm, stream| stream.backend.stat(vm).map(|stat| stat.to_array()))
}

/// The same functions under the names that the `zlib` extension gives them.
pub static GZIP_ALIASES: &[&phpr_engine::builtin::BuiltinFunction] = functions![
    fwrite as gzwrite,
    fwrite as gzputs,
    rewind as gzrewind,
    fclose as gzclose,
    feof as gzeof,
    fgetc as gzgetc,
    fgets as gzgets,
    fpassthru as gzpassthru,
    fseek as gzseek,
    ftell as gztell,
    fread as gzread
];
