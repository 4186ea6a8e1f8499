//! Reading the project's files.

use alloc::borrow::Cow;
use alloc::format;

use phpr_embed::extension::*;

use crate::files::{self, Entry};

fn entry_at(path: &[u8]) -> Option<Entry> {
    files::find(path).map(|(_, entry)| entry)
}

fn refuse_nul(vm: &mut Vm, path: &[u8]) -> Result {
    if path.contains(&0) { Err(vm.argument_error(1, "must not contain any null bytes")) } else { Ok(()) }
}

#[php_function]
fn file_exists(filename: &[u8]) -> bool {
    entry_at(filename).is_some()
}

#[php_function]
fn is_file(filename: &[u8]) -> bool {
    entry_at(filename).and_then(Entry::size).is_some()
}

#[php_function]
fn is_dir(filename: &[u8]) -> bool {
    matches!(entry_at(filename), Some(Entry::Directory))
}

#[php_function]
fn filesize(vm: &mut Vm, filename: &Str) -> OrFalse<usize> {
    let entry = entry_at(filename);
    if entry.is_none() && !filename.is_empty() {
        vm.function_warning(format_args!("stat failed for {filename}"));
    }
    entry.map(|entry| entry.size().unwrap_or(0))
}

#[php_function]
fn realpath(vm: &mut Vm, path: &[u8]) -> Result<OrFalse<Str>> {
    refuse_nul(vm, path)?;
    Ok(files::find(if path.is_empty() { b"." } else { path }).map(|(real, _)| real.into()))
}

#[php_function]
fn getcwd() -> OrFalse<Str> {
    files::find(b".").map(|(real, _)| real.into())
}

fn contents_of(vm: &mut Vm, path: &Str, searches_include_path: bool) -> Result<Option<Cow<'static, [u8]>>> {
    refuse_nul(vm, path)?;
    if path.is_empty() {
        return Err(vm.value_error("Path must not be empty"));
    }
    let resolved = searches_include_path.then(|| vm.resolve_include_path(path)).flatten();
    let read = match &**path {
        b"php://input" => Ok(phpr_embed::unstable::request_body(vm).into()),
        _ => files::read(resolved.as_ref().unwrap_or(path)),
    };
    let warn = |reason| {
        let message = format!("{}({path}): Failed to open stream: {reason}", vm.running_function());
        vm.warning(message)
    };
    Ok(read.map_err(warn).ok())
}

#[php_function]
fn file_get_contents(
    vm: &mut Vm,
    filename: &Str,
    #[default(false)] use_include_path: bool,
    _context: Option<&Resource>,
    #[default(0)] offset: i64,
    length: Option<i64>,
) -> Result<OrFalse<Str>> {
    if length.is_some_and(|length| length < 0) {
        return Err(vm.argument_error(5, "must be greater than or equal to 0"));
    }
    let Some(contents) = contents_of(vm, filename, use_include_path)? else { return Ok(None) };
    let size = contents.len() as i64;
    let start = if offset < 0 { size + offset } else { offset.min(size) };
    if start < 0 {
        vm.function_warning(format_args!("Failed to seek to position {offset} in the stream"));
        return Ok(None);
    }
    let part = &contents[start as usize..][..length.unwrap_or(size).min(size - start) as usize];
    vm.reserve_memory(part.len()).map(|()| Some(part.into()))
}

#[php_function]
fn readfile(
    vm: &mut Vm,
    filename: &Str,
    #[default(false)] use_include_path: bool,
    _context: Option<&Resource>,
) -> Result<OrFalse<usize>> {
    Ok(contents_of(vm, filename, use_include_path)?
        .inspect(|contents| vm.echo(contents))
        .map(|contents| contents.len()))
}
