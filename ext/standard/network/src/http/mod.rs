//! The `http://` and `https://` wrappers.

mod notify;
mod request;
mod response;

use notify::Notifier;
pub(crate) use notify::{Event, Progress};
use phpr_engine::bytecode::Scope;
use phpr_engine::prelude::*;
use phpr_engine::runtime::ErrorLevel;
use phpr_ext_files::protocol::Protocol;
use phpr_ext_files::stream::Stream;
use phpr_ext_files::wrapper::{self, Opened, Request, Wrapper};
use phpr_ext_files::{context, filter, system};
use request::{Location, OwnHeaders};

use crate::Options;
use crate::crypto::{self, Method, Outcome};
use crate::socket::{Socket, Timeout};
use crate::transport::{self, Connecting};

pub static HTTP: Protocol = Protocol { scheme: "http", label: "http", is_remote: true, open, tree: None };
/// For the extension that provides encryption to list.
pub static HTTPS: Protocol = Protocol { scheme: "https", ..HTTP };

const DEFAULT_MOST_REQUESTS: i64 = 20;

#[derive(Default)]
struct LastHeaders(Option<Array>);

/// What follows the colon, if the header has this name.
fn value_of<'a>(header: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let (start, rest) = header.split_at_checked(name.len())?;
    rest.strip_prefix(b":").filter(|_| start.eq_ignore_ascii_case(name.as_bytes())).map(<[u8]>::trim_ascii)
}

/// One call's requests: the first, and those that it is redirected to.
struct Exchange<'a> {
    context: Option<&'a Resource>,
    options: Options,
    notifier: Notifier,
    wants_body: bool,
    /// Of every response so far.
    headers: Option<Array>,
}

/// What the headers of one response say.
#[derive(Default)]
struct Findings {
    location: Option<Str>,
    length: i64,
    is_chunked: bool,
}

impl<'a> Exchange<'a> {
    fn new(context: Option<&'a Resource>, wants_body: bool) -> Self {
        let (options, notifier) = (Options::of(context, "http"), Notifier::of(context));
        Exchange { context, options, notifier, wants_body, headers: None }
    }

    fn connect(&self, vm: &mut Vm, location: &Location, own: &mut OwnHeaders) -> Opened {
        let seconds = self.options.get("timeout").map(|seconds| vm.to_float(seconds));
        let timeout = seconds.map_or_else(|| Timeout::by_default(vm), Timeout::from_seconds);
        let (proxy, far_end) = (self.options.text("proxy"), format!("{}:{}", location.host, location.port));
        let direct = format!("{}://{far_end}", if location.is_secure { "ssl" } else { "tcp" });
        let address = proxy.map_or(direct.as_bytes(), |proxy| proxy);
        let mut stream = transport::connect(vm, address, timeout, Connecting::Wait, self.context)
            .map_err(|failure| if failure.message.is_empty() { "operation failed".into() } else { failure.message })?;
        let socket = Socket::of(&mut stream).ok_or("operation failed")?;
        socket.timeout = timeout;
        if proxy.is_some() && location.is_secure {
            socket.host = Some(
                location.host.strip_prefix(b"[").and_then(|ip| ip.strip_suffix(b"]")).unwrap_or(&location.host).into(),
            );
            let credentials = own.find("proxy-authorization").map(|line| [line, b"\r\n"].concat()).unwrap_or_default();
            // They are for the proxy alone, which will not see the request itself.
            own.remove("proxy-authorization");
            stream.write(vm, &[format!("CONNECT {far_end} HTTP/1.0\r\n").as_bytes(), &credentials, b"\r\n"].concat());
            while stream.read_line(vm, usize::MAX).is_some_and(|line| !line.trim_ascii().is_empty()) {}
            if crypto::enable(vm, &mut stream, Method::ANY_TLS.as_client(), None) != Outcome::Done {
                return Err("Cannot connect to HTTPS server through proxy".into());
            }
        }
        self.notifier.tell(vm, Event::Connect, None, 0);
        Ok(stream)
    }

    fn record(&mut self, header: &[u8]) {
        self.headers.get_or_insert_default().push(header);
    }

    fn examine(&mut self, vm: &mut Vm, headers: Vec<Str>) -> Findings {
        let mut findings = Findings::default();
        let decodes = self.wants_body && self.options.switch("auto_decode") != Some(false);
        for header in headers {
            if let Some(location) = value_of(&header, "location") {
                findings.location = (!location.is_empty()).then(|| location.into());
            } else if let Some(media_type) = value_of(&header, "content-type") {
                self.notifier.tell(vm, Event::MimeType, Some(media_type), 0);
            } else if let Some(length @ [b'0'..=b'9', ..]) = value_of(&header, "content-length") {
                findings.length = ops::str_to_int(length);
                self.notifier.tell_size(vm, &header, findings.length);
            } else if let Some(coding) = value_of(&header, "transfer-encoding")
                && decodes
                && coding.to_ascii_lowercase().starts_with(b"chunked")
            {
                findings.is_chunked = true;
                continue;
            }
            self.record(&header);
        }
        findings
    }

    fn body_of(&self, vm: &mut Vm, mut stream: Stream, findings: &Findings) -> Stream {
        let mut progress = self.notifier.clone().start_progress(vm, findings.length);
        if findings.is_chunked {
            let name = static_str!("dechunk");
            filter::attach(vm, &mut stream, &name, filter::STREAM_FILTER_READ, None, filter::End::Back);
        }
        if let Some(progress) = progress.as_mut().filter(|_| !stream.unread().is_empty()) {
            progress.advance(vm, stream.unread().len());
        }
        if let Some(socket) = Socket::of(&mut stream) {
            socket.progress = progress;
        }
        (stream.position, stream.uri, stream.wrapper) = (0, None, Some(HTTP.label));
        stream.wrapper_data = self.headers.clone();
        stream
    }

    fn run(&mut self, vm: &mut Vm, url: &[u8]) -> Opened {
        let mut location = Location::parse(url).ok_or("operation failed")?;
        let most = self.options.get("max_redirects").map_or(DEFAULT_MOST_REQUESTS, |most| vm.to_int(most));
        let (takes_any_status, mut repeats) = (!self.wants_body || self.options.is_on("ignore_errors"), true);
        for left in (0..most.max(1)).rev() {
            let mut own = OwnHeaders::of(&self.options);
            let mut stream = self.connect(vm, &location, &mut own)?;
            if location.has_credentials() && own.find("authorization").is_none() {
                self.notifier.tell(vm, Event::AuthRequired, None, 0);
            }
            let request = request::compose(vm, &location, &self.options, own, repeats);
            stream.write(vm, &request);
            self.headers.get_or_insert_default();
            let status = response::status(vm, &mut stream).ok_or("HTTP request failed!")?;
            let is_success = matches!(status.code, 101 | 200..400);
            if !is_success {
                let event = if status.code == 403 { Event::AuthResult } else { Event::Failure };
                self.notifier.tell(vm, event, Some(&status.line), status.code);
            }
            self.record(status.line.trim_ascii_end());
            let headers = response::headers(vm, &mut stream)?;
            let findings = self.examine(vm, headers);
            let follows =
                self.options.switch("follow_location").unwrap_or(matches!(status.code, 300..=303 | 307 | 308));
            let target = match &findings.location {
                Some(target) if follows && !(takes_any_status && left == 0) => location.join(target),
                None if !is_success && !takes_any_status => {
                    return Err(format!("HTTP request failed! {}", status.line));
                }
                _ => return Ok(self.body_of(vm, stream, &findings)),
            };
            self.notifier.tell(vm, Event::Redirected, findings.location.as_deref(), 0);
            location =
                Location::parse(&target).ok_or_else(|| format!("Invalid redirect URL! {}", Str::new(&target)))?;
            repeats &= matches!(status.code, 307 | 308);
        }
        Err("Redirection limit reached, aborting".into())
    }

    fn fetch(mut self, vm: &mut Vm, url: &[u8]) -> Opened {
        vm.state::<LastHeaders>().0 = None;
        let opened = self.run(vm, url);
        if let Some(headers) = self.headers {
            vm.state::<LastHeaders>().0 = Some(headers.clone());
            // A failure is a pending exception, which the caller checks for.
            _ = vm.set_variable(&static_str!("http_response_header"), Scope::Local, headers.into());
        }
        opened
    }
}

fn open(vm: &mut Vm, request: Request<'_>) -> Opened {
    if request.mode.iter().any(|letter| b"awx+".contains(letter)) {
        return Err("HTTP wrapper does not support writeable connections".into());
    }
    let mut stream = Exchange::new(request.context, true).fetch(vm, request.path)?;
    stream.mode = request.mode.into();
    Ok(stream)
}

fn by_name(headers: &Array) -> Array {
    let mut named = Array::new();
    for header in headers.values().filter_map(Value::as_str) {
        let Some(colon) = header.iter().position(|&byte| byte == b':') else {
            named.push(header);
            continue;
        };
        let (name, value) = (header.slice(0..colon), Value::from(header[colon + 1..].trim_ascii_start()));
        let key = KeyRef::normalized(&name);
        let value = match named.get(key) {
            Some(earlier) => {
                let mut all = earlier.as_array().cloned().unwrap_or_else(|| Array::from_iter([earlier.clone()]));
                all.push(value);
                all.into()
            }
            None => value,
        };
        named.set(key, value);
    }
    named
}

#[php_function]
pub(crate) fn get_headers(
    vm: &mut Vm,
    url: &[u8],
    #[default(false)] associative: bool,
    context: Option<&Resource>,
) -> Result<OrFalse<Array>> {
    system::refuse_nul(vm, 1, url)?;
    let context = context::chosen(vm, context)?;
    let stream = match wrapper::locate(vm, url) {
        _ if url.is_empty() => return Err(vm.value_error("Path must not be empty")),
        Some((Wrapper::Provided(protocol), _)) if protocol.label == HTTP.label && vm.ini_bool("allow_url_fopen") => {
            let opened = Exchange::new(Some(&context), false).fetch(vm, url);
            vm.check()?;
            opened
                .map_err(|why| {
                    vm.raise_in_function(ErrorLevel::WARNING, url, format_args!("Failed to open stream: {why}"))
                })
                .ok()
        }
        Some((wrapper, _)) if wrapper.is_remote() => wrapper::open(vm, Request::new(url, b"r", Some(&context)))?,
        _ => {
            vm.function_warning("This function may only be used against URLs");
            None
        }
    };
    let headers = stream.and_then(|mut stream| {
        stream.close(vm);
        stream.wrapper_data.take()
    });
    Ok(headers.map(|headers| if associative { by_name(&headers) } else { headers }))
}

#[php_function]
pub(crate) fn http_get_last_response_headers(vm: &mut Vm) -> Option<Array> {
    vm.state::<LastHeaders>().0.clone()
}

#[php_function]
pub(crate) fn http_clear_last_response_headers(vm: &mut Vm) {
    vm.state::<LastHeaders>().0 = None;
}
