//! Which wrapper a path belongs to, and opening a stream through it.

use phpr_engine::NameTable;
use phpr_engine::prelude::*;
use phpr_engine::runtime::{ErrorLevel, url_scheme};
use phpr_ext_strings::url::urldecode;

use crate::backend::file::{self, Descriptor};
use crate::backend::memory::{Memory, Output, Temporary};
use crate::backend::user::{Instance, STREAM_IS_URL, STREAM_USE_PATH, UserStream};
use crate::filter;
use crate::protocol::{Claim, Protocol};
use crate::stream::Stream;
use crate::system::{as_path, reason};

#[derive(Clone, Copy, PartialEq)]
pub enum Wrapper {
    Php,
    File,
    Data,
    Provided(&'static Protocol),
    User { class: &'static Class, is_remote: bool },
}

const BUILT_IN: [(&str, Wrapper); 3] = [("php", Wrapper::Php), ("file", Wrapper::File), ("data", Wrapper::Data)];
/// What PHP passes a wrapper with every opening.
const USES_BLOCKING_PIPE: i64 = 16;
const OPENS_FOR_INCLUDE: i64 = 0x4080;

#[derive(Default)]
struct Wrappers {
    /// Filled on first use.
    by_scheme: Option<NameTable<Wrapper>>,
    /// What the script's wrappers are in the middle of opening.
    opening: Vec<Str>,
    claim: Option<&'static Claim>,
    /// One of them, which is not held to `allow_url_include` itself, is opening a script.
    is_including: bool,
}

fn originals(vm: &Vm) -> impl Iterator<Item = (&'static str, Wrapper)> + use<> {
    BUILT_IN.into_iter().chain(vm.provided::<Protocol>().map(|protocol| (protocol.scheme, Wrapper::Provided(protocol))))
}

fn by_scheme(vm: &mut Vm) -> &mut NameTable<Wrapper> {
    let originals = originals(vm).map(|(scheme, wrapper)| (scheme.into(), wrapper));
    vm.state::<Wrappers>().by_scheme.get_or_insert_with(|| originals.collect())
}

impl Wrapper {
    pub fn is_remote(self) -> bool {
        matches!(
            self,
            Wrapper::Data | Wrapper::User { is_remote: true, .. } | Wrapper::Provided(Protocol { is_remote: true, .. })
        )
    }

    pub fn label(self) -> &'static str {
        match self {
            Wrapper::Php => "PHP",
            Wrapper::File => "plainfile",
            Wrapper::Data => "RFC2397",
            Wrapper::Provided(protocol) => protocol.label,
            Wrapper::User { .. } => "user-space",
        }
    }
}

pub fn claim_relative_paths(vm: &mut Vm, claim: &'static Claim) {
    vm.state::<Wrappers>().claim = Some(claim);
}

/// The wrapper, and the path as it is to see it.
pub fn locate<'a>(vm: &mut Vm, path: &'a [u8]) -> Option<(Wrapper, &'a [u8])> {
    if let Some(claim) = vm.state::<Wrappers>().claim
        && !path.starts_with(b"/")
        && url_scheme(path).is_none()
        && (claim.applies)(vm, path)
    {
        return Some((Wrapper::Provided(claim.protocol), path));
    }
    let (wrappers, scheme) = (&*by_scheme(vm), url_scheme(path).map(Str::new));
    let for_files = wrappers.get(&static_str!("file")).map(|&wrapper| (wrapper, path));
    let or_complain = |vm: &mut Vm, found: Option<_>| {
        if found.is_none() {
            vm.function_warning("file:// wrapper is disabled in the server configuration");
        }
        found
    };
    let Some(scheme) = scheme else { return or_complain(vm, for_files) };
    match wrappers.get(&scheme).or_else(|| wrappers.get(&scheme.to_lowercase())) {
        Some(Wrapper::File) => {
            let local = &path["file://".len()..];
            let local = local.strip_prefix(b"localhost").unwrap_or(local);
            if local.first().is_some_and(|&first| first != b'/') {
                vm.function_warning(format_args!("Remote host file access not supported, {}", Str::new(path)));
                return None;
            }
            Some((Wrapper::File, local))
        }
        Some(&wrapper) => Some((wrapper, path)),
        None => {
            vm.function_warning(format_args!(
                "Unable to find the wrapper \"{scheme}\" - did you forget to enable it when you configured PHP?"
            ));
            or_complain(vm, for_files)
        }
    }
}

/// Whether `open_basedir` has nothing against a path or a URL. A refusal comes with a warning.
pub fn passes_basedir(vm: &mut Vm, path: &[u8]) -> bool {
    !crate::basedir::is_in_effect(vm)
        || !matches!(locate(vm, path), Some((Wrapper::File, local)) if !crate::basedir::allows(vm, local))
}

#[derive(Default)]
struct StandardStreams(Option<[Option<Resource>; 3]>);

/// Made on first use, but before any other resource, since scripts see their ids.
pub fn standard_streams(vm: &mut Vm) -> &[Option<Resource>; 3] {
    vm.state::<StandardStreams>().0.get_or_insert_with(|| {
        [(0, "php://stdin", "rb"), (1, "php://stdout", "wb"), (2, "php://stderr", "wb")].map(|(number, uri, mode)| {
            let mut descriptor = Descriptor::standard(number).ok()?;
            descriptor.original = Some(number);
            let mut stream = Stream::new(descriptor, Some("PHP"), mode.as_bytes());
            stream.uri = Some(uri.into());
            Some(stream.into_bare_resource())
        })
    })
}

pub fn standard_constant<const NUMBER: usize>(vm: &mut Vm) -> Value {
    standard_streams(vm)[NUMBER].clone().into()
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub path: &'a [u8],
    pub mode: &'a [u8],
    pub searches_include_path: bool,
    pub is_for_include: bool,
    pub context: Option<&'a Resource>,
}

impl<'a> Request<'a> {
    pub fn new(path: &'a [u8], mode: &'a [u8], context: Option<&'a Resource>) -> Self {
        Request { path, mode, searches_include_path: false, is_for_include: false, context }
    }
}

/// The error is the reason for PHP's `Failed to open stream`.
pub type Opened = std::result::Result<Stream, String>;

fn open_file(path: &[u8], mode: &[u8]) -> Opened {
    if mode.first().is_none_or(|letter| !b"rwaxc".contains(letter)) {
        return Err(format!("`{}' is not a valid mode for fopen", Str::new(mode)));
    }
    if let Some(contents) = crate::bundle::contents(path) {
        let is_reading = mode[0] == b'r' && !mode.contains(&b'+');
        let open = || Stream::new(Memory::new("STDIO", b"r", contents), Some(Wrapper::File.label()), mode);
        return is_reading.then(open).ok_or_else(|| "Read-only file system".into());
    }
    let file = file::open(as_path(path), mode).or_else(|error| match crate::basedir::past_missing_directory(path) {
        Some(shorter) => file::open(&shorter, mode),
        None => Err(error),
    });
    let file = file.map_err(|error| reason(&error))?;
    Ok(Stream::new(Descriptor::new(file), Some(Wrapper::File.label()), mode))
}

fn open_php(vm: &mut Vm, request: Request<'_>) -> Opened {
    let (target, label) = (&request.path["php://".len()..], Some(Wrapper::Php.label()));
    let standard = |number| Descriptor::standard(number).map(|found| Stream::new(found, label, request.mode));
    let lowered = target.to_ascii_lowercase();
    let is_local_data = lowered.starts_with(b"temp") || matches!(&lowered[..], b"memory" | b"input" | b"stdin");
    if request.is_for_include && is_local_data && !vm.ini_bool("allow_url_include") {
        return Err("operation failed".into());
    }
    match &lowered[..] {
        b"stdin" | b"fd/0" => standard(0).map_err(|error| reason(&error)),
        b"stdout" | b"fd/1" => standard(1).map_err(|error| reason(&error)),
        b"stderr" | b"fd/2" => standard(2).map_err(|error| reason(&error)),
        b"output" => Ok(Stream::new(Output, label, b"wb")),
        b"input" => Ok(Stream::new(crate::backend::input::RequestBody::new(vm), label, b"rb")),
        b"memory" => {
            let memory = Memory::new("MEMORY", request.mode, b"");
            let mode = memory.mode();
            Ok(Stream::new(memory, label, mode))
        }
        [b't', b'e', b'm', b'p', options @ ..] => {
            let limit = options.strip_prefix(b"/maxmemory:").map(|digits| ops::str_to_int(digits).max(0) as usize);
            let memory = Memory::new("TEMP", request.mode, b"");
            let mode = memory.mode();
            Ok(Stream::new(Temporary::new(memory, limit.unwrap_or(Temporary::DEFAULT_LIMIT)), label, mode))
        }
        [b'f', b'd', b'/', digits @ ..] => {
            let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse::<i64>().ok());
            let number = number.ok_or("php://fd/ stream must be specified in the form php://fd/<orig fd>")?;
            if request.is_for_include && !vm.ini_bool("allow_url_include") || vm.host.name() != "cli" {
                return Err("operation failed".into());
            }
            file::duplicate(number).map(|file| Stream::new(Descriptor::new(file), label, request.mode))
        }
        _ if lowered.starts_with(b"filter/") => open_filtered(vm, &target["filter".len()..], request),
        _ => {
            vm.function_warning("Invalid php:// URL specified");
            Err("operation failed".into())
        }
    }
}

fn open_filtered(vm: &mut Vm, options: &[u8], request: Request<'_>) -> Opened {
    let Some(split) = memchr::memmem::find(options, b"/resource=").filter(|_| !vm.native_stack_is_low()) else {
        vm.error("No URL resource specified");
        return Err(String::new());
    };
    let inner = Request { path: &options[split + "/resource=".len()..], ..request };
    let mut stream = open_quietly(vm, inner).map_err(|_| "operation failed")?;
    for list in options[..split].split(|&byte| byte == b'/') {
        let list = urldecode(&list.into());
        let (sides, names) = match (list.strip_prefix(b"read="), list.strip_prefix(b"write=")) {
            (Some(names), _) => (filter::STREAM_FILTER_READ, names),
            (_, Some(names)) => (filter::STREAM_FILTER_WRITE, names),
            _ => (filter::sides_of(&stream), &list[..]),
        };
        for name in names.split(|&byte| byte == b'|').filter(|name| !name.is_empty()).map(Str::new) {
            if filter::attach(vm, &mut stream, &name, sides, None, filter::End::Back).is_none() {
                vm.function_warning(format_args!("Unable to create filter ({name})"));
            }
        }
    }
    Ok(stream)
}

fn open_data(request: Request<'_>) -> Opened {
    let url = &request.path["data:".len()..];
    let url = url.strip_prefix(b"//").unwrap_or(url);
    let comma = memchr::memchr(b',', url).ok_or("rfc2397: no comma in URL")?;
    let (header, payload) = (&url[..comma], &url[comma + 1..]);
    let (header, is_base64) = header.strip_suffix(b";base64").map_or((header, false), |rest| (rest, true));
    let (mut parts, mut details) = (header.split(|&byte| byte == b';'), Array::new());
    match parts.next() {
        Some(media_type) if media_type.contains(&b'/') => details.set_named("mediatype", media_type),
        _ if header.is_empty() => {}
        _ => return Err("rfc2397: illegal media type".into()),
    }
    for parameter in parts {
        let equals = memchr::memchr(b'=', parameter).ok_or("rfc2397: illegal parameter")?;
        if &parameter[..equals] != b"mediatype" {
            details.set(KeyRef::normalized(&parameter[..equals].into()), &parameter[equals + 1..]);
        }
    }
    details.set_named("base64", is_base64);
    let contents = match is_base64 {
        true => phpr_ext_strings::transfer::base64_decode(payload, true).ok_or("rfc2397: unable to decode")?,
        false => urldecode(&payload.into()),
    };
    let memory = Temporary::new(Memory::new("RFC2397", b"r", &contents), usize::MAX);
    let mut stream = Stream::new(memory, Some(Wrapper::Data.label()), request.mode);
    stream.details = details;
    Ok(stream)
}

/// Makes an instance of a script's wrapper and calls its method for opening `path`.
pub fn open_instance(
    vm: &mut Vm,
    class: &'static Class,
    context: Option<&Resource>,
    method: &str,
    args: &[Value],
) -> std::result::Result<Instance, String> {
    let path = args[0].as_str().cloned().unwrap_or_default();
    if vm.state::<Wrappers>().opening.last() == Some(&path) {
        return Err("infinite recursion prevented".into());
    }
    vm.state::<Wrappers>().opening.push(path);
    let answer = Instance::new(vm, class, context).map(|instance| (instance.try_call(vm, method, args), instance));
    vm.state::<Wrappers>().opening.pop();
    match answer.ok_or("operation failed")? {
        (Some(answer), instance) if ops::is_truthy(&answer) => Ok(instance),
        (Some(_), _) => Err(format!("\"{class}::{method}\" call failed")),
        (None, _) => Err(format!("\"{class}::{method}\" is not implemented")),
    }
}

fn open_user(vm: &mut Vm, class: &'static Class, request: Request<'_>) -> Opened {
    let mut options = if request.is_for_include { OPENS_FOR_INCLUDE } else { USES_BLOCKING_PIPE };
    options |= if request.searches_include_path { STREAM_USE_PATH } else { 0 };
    let opened_path = Ref::new(Value::NULL);
    let args = [request.path.into(), request.mode.into(), options.into(), Value::from(&opened_path)];
    let was_including = vm.state::<Wrappers>().is_including;
    vm.state::<Wrappers>().is_including |= request.is_for_include;
    let instance = open_instance(vm, class, request.context, "stream_open", &args);
    vm.state::<Wrappers>().is_including = was_including;
    let instance = instance?;
    let mut stream = Stream::new(UserStream::new(instance), Some("user-space"), request.mode);
    if request.mode.contains(&b'a') {
        stream.position = stream.backend.seek(vm, std::io::SeekFrom::Current(0)).unwrap_or(0) as i64;
    }
    stream.uri = opened_path.get().as_str().filter(|_| request.is_for_include).cloned();
    Ok(stream)
}

pub fn open_quietly(vm: &mut Vm, request: Request<'_>) -> Opened {
    let resolved = request.searches_include_path.then(|| vm.resolve_include_path(request.path)).flatten();
    let full_path = resolved.as_deref().unwrap_or(request.path);
    let (wrapper, path) = locate(vm, full_path).ok_or("no suitable wrapper could be found")?;
    let permissions = ["allow_url_fopen", "allow_url_include"];
    let is_for_include = request.is_for_include || vm.state::<Wrappers>().is_including;
    let needed = &permissions[..usize::from(wrapper.is_remote()) << u8::from(is_for_include)];
    if let Some(setting) = needed.iter().find(|setting| !vm.ini_bool(setting)) {
        let scheme = Str::new(url_scheme(path).unwrap_or(b"file"));
        vm.function_warning(format_args!("{scheme}:// wrapper is disabled in the server configuration by {setting}=0"));
        return Err("no suitable wrapper could be found".into());
    }
    let mut stream = match wrapper {
        Wrapper::File if !crate::basedir::allows(vm, path) => Err("Operation not permitted".into()),
        Wrapper::File => open_file(path, request.mode),
        Wrapper::Php => open_php(vm, request),
        Wrapper::Data => open_data(request),
        Wrapper::Provided(protocol) => (protocol.open)(vm, Request { path, ..request }),
        Wrapper::User { class, .. } => open_user(vm, class, Request { path, ..request }),
    }?;
    stream.uri.get_or_insert_with(|| full_path.into());
    stream.context = request.context.cloned();
    Ok(stream)
}

/// `None` comes with a warning.
pub fn open(vm: &mut Vm, request: Request<'_>) -> Result<Option<Stream>> {
    if request.path.is_empty() {
        return Err(vm.value_error("Path must not be empty"));
    }
    let opened = open_quietly(vm, request);
    vm.check()?;
    let warn =
        |why| vm.raise_in_function(ErrorLevel::WARNING, request.path, format_args!("Failed to open stream: {why}"));
    Ok(opened.map_err(warn).ok())
}

#[php_function]
fn stream_wrapper_register(vm: &mut Vm, protocol: &Str, class: &Str, #[default(0)] flags: i64) -> Result<bool> {
    let Some(class) = vm.find_class(class)? else {
        return Err(vm.argument_type_error(2, format_args!("must be a valid class name, {class} given")));
    };
    if by_scheme(vm).contains_key(protocol) {
        vm.function_warning(format_args!("Protocol {protocol}:// is already defined."));
    } else if !protocol.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)) {
        vm.function_warning(format_args!(
            "Invalid protocol scheme specified. Unable to register wrapper class {class} to {protocol}://"
        ));
    } else {
        let wrapper = Wrapper::User { class, is_remote: flags & STREAM_IS_URL != 0 };
        by_scheme(vm).insert(protocol.clone(), wrapper);
        return Ok(true);
    }
    Ok(false)
}

#[php_function]
fn stream_wrapper_unregister(vm: &mut Vm, protocol: &Str) -> bool {
    let was_registered = by_scheme(vm).shift_remove(protocol).is_some();
    if !was_registered {
        vm.function_warning(format_args!("Unable to unregister URL wrapper for {protocol}://"));
    }
    was_registered
}

#[php_function]
fn stream_wrapper_restore(vm: &mut Vm, protocol: &Str) -> bool {
    let Some((_, original)) = originals(vm).find(|(scheme, _)| protocol == scheme) else {
        vm.function_warning(format_args!("{protocol}:// never existed, nothing to restore"));
        return false;
    };
    if by_scheme(vm).insert(protocol.clone(), original) == Some(original) {
        vm.function_notice(format_args!("{protocol}:// was never changed, nothing to restore"));
    }
    true
}

#[php_function]
fn stream_get_wrappers(vm: &mut Vm) -> Array {
    by_scheme(vm).keys().collect()
}
