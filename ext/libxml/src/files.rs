//! Reading and writing documents through PHP's streams, and the settings that govern it.

use phpr_engine::prelude::*;
use phpr_ext_files::basedir;

use crate::errors::{Code, Fault, Level, Style};
use crate::options::{LIBXML_NONET, Options};
use crate::tree::ExternalId;

#[derive(Default)]
struct Loading {
    context: Option<Value>,
    entity_loader: Option<(Value, Callable)>,
    is_disabled: bool,
}

pub fn has_scheme(uri: &[u8]) -> bool {
    let length = uri.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    length > 0 && uri[0].is_ascii_alphabetic() && uri.get(length) == Some(&b':')
}

fn is_local(uri: &[u8]) -> bool {
    !has_scheme(uri) || uri.starts_with(b"file:")
}

/// The URI that `reference` has in a document at `base`.
pub fn resolve(base: Option<&Str>, reference: &Str) -> Str {
    let Some(base) = base.filter(|_| !has_scheme(reference)) else { return reference.clone() };
    if reference.is_empty() {
        return base.clone();
    }
    let authority = base.windows(3).position(|part| part == b"://").map(|colon| colon + 3);
    let path_start =
        authority.map_or(0, |start| start + base[start..].iter().take_while(|&&byte| byte != b'/').count());
    let (origin, path) = base.split_at(path_start);
    let is_slash = |&byte: &u8| byte == b'/';
    let mut segments: Vec<&[u8]> = path.split(is_slash).collect();
    segments.pop();
    if reference.starts_with(b"/") {
        segments.clear();
    } else if segments.is_empty() && !origin.is_empty() {
        segments.push(b"");
    }
    for segment in reference.split(is_slash) {
        match segment {
            b"." => {}
            b".." if segments.last().is_some_and(|last| !last.is_empty() && *last != b"..") => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    Str::concat(&[origin, &segments.join(&b'/')])
}

/// With a slash at its end.
pub fn working_directory(vm: &mut Vm) -> Result<Option<Str>> {
    let directory = vm.call_on_behalf("getcwd", &[])?;
    Ok(directory.as_str().map(|path| if path.ends_with(b"/") { path.clone() } else { Str::concat(&[path, b"/"]) }))
}

pub fn absolute(vm: &mut Vm, path: &Str) -> Result<Str> {
    Ok(resolve(working_directory(vm)?.as_ref(), path))
}

/// Opens a stream with the context that was set for libxml. A local name is a URI, so it may have escapes.
fn open(vm: &mut Vm, uri: &Str, mode: &str) -> Result<Option<Value>> {
    let mut path = Value::from(uri);
    if is_local(uri) && mode == "rb" {
        path = vm.call_on_behalf("rawurldecode", &[path])?;
        // PHP looks quietly, so `open_basedir` gives no warning of its own.
        let is_allowed = |path: &Str| basedir::allows_quietly(vm, path.strip_prefix(b"file://").unwrap_or(path));
        if !path.as_str().is_some_and(is_allowed)
            || vm.call_on_behalf("file_exists", std::slice::from_ref(&path))?.as_bool() != Some(true)
        {
            return Ok(None);
        }
    }
    let context = vm.state::<Loading>().context.clone();
    let stream = vm.call_on_behalf("fopen", &[path, mode.into(), Value::FALSE, context.into()])?;
    Ok((stream.tag() == Tag::Resource).then_some(stream))
}

pub fn open_to_read(vm: &mut Vm, uri: &Str) -> Result<Option<Value>> {
    if vm.state::<Loading>().is_disabled { Ok(None) } else { open(vm, uri, "rb") }
}

pub fn open_to_write(vm: &mut Vm, uri: &Str) -> Result<Option<Value>> {
    open(vm, uri, "wb")
}

/// The number of bytes written.
pub fn write(vm: &mut Vm, uri: &Str, bytes: Str) -> Result<Option<i64>> {
    let Some(stream) = open_to_write(vm, uri)? else { return Ok(None) };
    let written = vm.call_on_behalf("fwrite", &[stream.clone(), bytes.into()])?;
    vm.call_on_behalf("fclose", &[stream]).map(|_| written.as_int())
}

type Loaded = core::result::Result<Str, Fault>;

fn drain(vm: &mut Vm, stream: Option<Value>, uri: &Str) -> Result<Loaded> {
    let contents = stream.map(|stream| vm.call_on_behalf("stream_get_contents", &[stream])).transpose()?;
    Ok(contents.and_then(|contents| contents.as_str().cloned()).ok_or_else(|| {
        Fault::new(Level::Warning, Code::FileNotLoaded, format!("failed to load \"{uri}\": No such file or directory"))
    }))
}

fn reported(vm: &mut Vm, loaded: Loaded, options: Options) -> Result<Option<Str>> {
    let style = |fault: &Fault| if options.silences(fault.level) { Style::Silent } else { Style::Bare };
    let contents = loaded.map_err(|fault| fault.clone().report(vm, style(&fault))).ok();
    vm.check().map(|()| contents)
}

fn load(vm: &mut Vm, uri: &Str) -> Result<Loaded> {
    let stream = open_to_read(vm, uri)?;
    drain(vm, stream, uri)
}

/// `None` has been reported, as loudly as the options allow.
pub fn read(vm: &mut Vm, uri: &Str, options: Options) -> Result<Option<Str>> {
    load(vm, uri).and_then(|loaded| reported(vm, loaded, options))
}

/// As [`load_external`], and `None` has been reported.
pub fn read_external(vm: &mut Vm, id: &ExternalId, options: Options) -> Result<Option<Str>> {
    load_external(vm, id, options).and_then(|loaded| reported(vm, loaded, options))
}

/// Reads what a document refers to, through the script's loader if it has one. `id.system` is resolved.
pub fn load_external(vm: &mut Vm, id: &ExternalId, options: Options) -> Result<Loaded> {
    let mut uri = id.system.clone().unwrap_or_default();
    if let Some((_, loader)) = vm.state::<Loading>().entity_loader.clone() {
        let mut context = Array::new();
        for key in ["directory", "intSubName", "extSubURI", "extSubSystem"] {
            context.set_named(key, Value::NULL);
        }
        let answer = vm.call(&loader, &[id.public.clone().into(), id.system.clone().into(), context.into()])?;
        match answer.tag() {
            Tag::Null => return drain(vm, None, &uri),
            Tag::Resource => return drain(vm, Some(answer), &uri),
            _ => uri = vm.to_str(&answer)?,
        }
    }
    let is_remote =
        [&b"http:"[..], b"https:", b"ftp:", b"ftps:"].iter().any(|scheme| uri.to_lowercase().starts_with(scheme));
    if is_remote && options.has(LIBXML_NONET) {
        let message = format!("failed to load \"{uri}\": Attempt to load network entity");
        return Ok(Err(Fault::new(Level::Error, Code::NetworkRefused, message)));
    }
    load(vm, &uri)
}

#[php_function]
fn libxml_set_streams_context(vm: &mut Vm, context: &Resource) {
    vm.state::<Loading>().context = Some(context.clone().into());
}

#[php_function(deprecated(since = "8.0", message = "as external entity loading is disabled by default"))]
fn libxml_disable_entity_loader(vm: &mut Vm, #[default(true)] disable: bool) -> bool {
    std::mem::replace(&mut vm.state::<Loading>().is_disabled, disable)
}

#[php_function(returns = "true")]
fn libxml_set_external_entity_loader(vm: &mut Vm, #[ty("?callable")] resolver_function: &Value) -> Result<bool> {
    let loader = if resolver_function.is_null() { None } else { vm.resolve_callable(resolver_function)?.ok() };
    vm.state::<Loading>().entity_loader = loader.map(|loader| (resolver_function.clone(), loader));
    Ok(true)
}

#[php_function(returns = "?callable")]
fn libxml_get_external_entity_loader(vm: &mut Vm) -> Value {
    vm.state::<Loading>().entity_loader.as_ref().map(|(value, _)| value.clone()).into()
}
