//! Opening gzip files: `gzopen` and its kin, and `compress.zlib://`.

use phpr_engine::prelude::*;
use phpr_ext_files::protocol::Protocol;
use phpr_ext_files::stream::Stream;
use phpr_ext_files::system::refuse_nul;
use phpr_ext_files::wrapper::{self, Opened, Request};
use phpr_ext_files::{context, handle};

use crate::gzip_file::{GzipReader, GzipWriter};

pub static PROTOCOL: Protocol =
    Protocol { scheme: "compress.zlib", label: "ZLIB", is_remote: false, open: open_url, tree: None };

fn without_scheme(path: &[u8]) -> &[u8] {
    let after = |prefix: &str| {
        path.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix.as_bytes()))
    };
    after("compress.zlib://").or_else(|| after("zlib:")).map_or(path, |(_, rest)| rest)
}

/// `None` if the mode is not one that gzip files have.
fn layered(vm: &mut Vm, inner: Stream, request: Request<'_>, label: Option<&'static str>) -> Option<Stream> {
    let options = request.context.map(|context| context::options_for(context, "zlib")).unwrap_or_default();
    let level = options.get_named("level").map(|level| vm.to_int(level));
    Some(match request.mode.iter().rfind(|letter| b"rwa".contains(letter))? {
        b'r' => Stream::new(GzipReader::new(inner)?, label, request.mode),
        _ => Stream::new(GzipWriter::new(inner, request.mode, level)?, label, request.mode),
    })
}

fn open_url(vm: &mut Vm, request: Request<'_>) -> Opened {
    let inner = Request { path: without_scheme(request.path), ..request };
    let is_possible = !request.mode.contains(&b'+') && !vm.native_stack_is_low();
    let inner = is_possible.then(|| wrapper::open_quietly(vm, inner).ok()).flatten();
    inner.and_then(|inner| layered(vm, inner, request, Some(PROTOCOL.label))).ok_or_else(|| "operation failed".into())
}

/// `None` comes with a warning.
fn open_file(vm: &mut Vm, path: &[u8], mode: &[u8], searches_include_path: bool) -> Result<Option<Stream>> {
    refuse_nul(vm, 1, path)?;
    if mode.contains(&b'+') {
        vm.function_warning("Cannot open a zlib stream for reading and writing at the same time!");
        return Ok(None);
    }
    let request = Request { searches_include_path, ..Request::new(without_scheme(path), mode, None) };
    let Some(inner) = wrapper::open(vm, request)? else { return Ok(None) };
    let stream = layered(vm, inner, request, None);
    if stream.is_none() {
        vm.function_warning("gzopen failed");
    }
    Ok(stream)
}

fn read_file<T>(
    vm: &mut Vm,
    path: &[u8],
    searches_include_path: bool,
    read: impl FnOnce(&mut Vm, &mut Stream) -> T,
) -> Result<Option<T>> {
    let Some(mut stream) = open_file(vm, path, b"rb", searches_include_path)? else { return Ok(None) };
    let outcome = read(vm, &mut stream);
    stream.close(vm);
    vm.check().map(|()| Some(outcome))
}

#[php_function(returns = "")]
fn gzopen(vm: &mut Vm, filename: &[u8], mode: &[u8], #[default(false)] use_include_path: bool) -> Result<Value> {
    Ok(open_file(vm, filename, mode, use_include_path)?.map_or(Value::FALSE, |stream| stream.into_resource(vm).into()))
}

#[php_function]
fn gzfile(vm: &mut Vm, filename: &[u8], #[default(false)] use_include_path: bool) -> Result<OrFalse<Array>> {
    // PHP reads these lines through a buffer of a fixed size.
    const LONGEST_LINE: usize = 8190;
    read_file(vm, filename, use_include_path, |vm, stream| {
        std::iter::from_fn(|| stream.read_line(vm, LONGEST_LINE)).collect()
    })
}

#[php_function]
fn readgzfile(vm: &mut Vm, filename: &[u8], #[default(false)] use_include_path: bool) -> Result<OrFalse<i64>> {
    read_file(vm, filename, use_include_path, handle::pass_through)
}
