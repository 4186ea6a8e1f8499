//! The variables that a request starts with.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::time::Duration;

use phpr_engine::prelude::*;
use phpr_engine::runtime::VERSION;
use phpr_ext_runtime::input::Input;
use phpr_ext_strings::transfer::base64_decode;
use phpr_ext_strings::url::query::{Repeats, add_variable};

use crate::body::{self, BodyLimits, Form};
use crate::reader::{Complaint, Kind, Reader};
use crate::{Current, Origin, REFUSES_EXCESS, Request, Response, Status, current};

#[derive(Default)]
struct StartTime(Duration);

/// Makes the VM ready to run the request's script. After an error no script is to run.
pub fn begin(vm: &mut Vm, request: Request) -> core::result::Result<(), Status> {
    vm.start_request();
    let request = Rc::new(request);
    vm.state::<Current>().0 = Some(request.clone());
    vm.state::<StartTime>().0 = vm.host.now();
    let is_gateway = matches!(request.origin, Origin::Gateway { .. });
    let input = vm.state::<Input>();
    input.body = request.body.clone();
    input.server = Some(server_variables);
    input.environment = if is_gateway { Some(gateway_variables) } else { None };

    let signature = vm.ini_bool("expose_php").then(|| Str::concat(&[b"X-Powered-By: PHP/", VERSION.as_bytes()]));
    let response = vm.state::<Response>();
    (response.status, response.sender) = (Some(Status::OK.0), Some(request.send_headers));
    response.headers.extend(signature);

    let complaints = read_input(vm, &request);
    vm.defer_global(static_str!("_SERVER"), server_variables);
    vm.defer_global(static_str!("_ENV"), environment_variables);
    vm.defer_global(static_str!("_REQUEST"), merged_variables);
    report(vm, &complaints)?;
    if vm.ini_bool("register_argc_argv") {
        vm.deprecated(
            "Deriving $_SERVER['argv'] from the query string is deprecated. \
             Configure register_argc_argv=0 to turn this message off",
        );
    }
    Ok(())
}

fn is_in_order(order: &[u8], letter: u8) -> bool {
    order.iter().any(|byte| byte.to_ascii_uppercase() == letter)
}

/// These are read at once, because what is wrong with them is told before the script starts.
fn read_input(vm: &mut Vm, request: &Request) -> Vec<Complaint> {
    let (mut reader, order) = (Reader::new(vm), vm.ini("variables_order").unwrap_or_default());
    let wanted =
        |letter, name| request.variables.get(name).filter(|text| !text.is_empty() && is_in_order(&order, letter));
    let query = wanted(b'G', "QUERY_STRING")
        .map_or_else(Array::new, |query| reader.query(query, &vm.ini("arg_separator.input").unwrap_or_default()));
    let is_post = request.variables.get("REQUEST_METHOD") == Some(b"POST");
    let content_type = wanted(b'P', "CONTENT_TYPE").filter(|_| is_post && vm.ini_bool("enable_post_data_reading"));
    let form = content_type.and_then(|content_type| {
        let limits = BodyLimits::new(vm);
        body::parse(vm, &mut reader, content_type, &limits)
    });
    let Form { fields, files } = form.unwrap_or_default();
    let cookies = wanted(b'C', "HTTP_COOKIE").map_or_else(Array::new, |header| reader.cookies(header));

    vm.set_global(&static_str!("_GET"), Value::from(&query));
    vm.set_global(&static_str!("_POST"), Value::from(&fields));
    vm.set_global(&static_str!("_COOKIE"), Value::from(&cookies));
    vm.set_global(&static_str!("_FILES"), files.into());
    let input = vm.state::<Input>();
    (input.query, input.form, input.cookies) = (query, fields, cookies);
    reader.complaints
}

fn report(vm: &mut Vm, complaints: &[Complaint]) -> core::result::Result<(), Status> {
    let excess = complaints.iter().find_map(|complaint| Some((complaint.kind.refusal()?, &complaint.message)));
    if let Some((status, message)) = excess.filter(|_| vm.ini_bool(REFUSES_EXCESS)) {
        vm.log(&Str::concat(&[b"Request refused: ", message.as_bytes()]));
        return Err(status);
    }
    for Complaint { message, kind } in complaints {
        // The page would tell a stranger how deep to go.
        if *kind != Kind::TooDeep || !vm.displays_errors() {
            vm.warning(format_args!("PHP Request Startup: {message}"));
        }
    }
    Ok(())
}

fn add_all<'a>(table: &mut Array, pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>) {
    // Libraries take that variable for their proxy, and a client can send a header that becomes it.
    for (name, value) in pairs.filter(|(name, _)| *name != b"HTTP_PROXY") {
        _ = add_variable(table, name, Str::new(value).into(), 1, Repeats::Replace);
    }
}

fn gateway_variables(vm: &mut Vm) -> Array {
    let mut table = Array::new();
    if let Some(request) = current(vm) {
        add_all(&mut table, request.variables.iter().filter(|(name, _)| *name != b"PHP_SELF"));
    }
    table
}

fn environment_variables(vm: &mut Vm) -> Array {
    if !is_in_order(&vm.ini("variables_order").unwrap_or_default(), b'E') {
        return Array::new();
    }
    let mut table = vm.environment();
    if let Some(passed) = vm.state::<Input>().environment {
        passed(vm).iter().for_each(|(name, value)| table.set(name, value.clone()));
    }
    table
}

fn add_credentials(server: &mut Array, authorization: &[u8]) -> Option<()> {
    let (scheme, rest) = authorization.split_at(memchr::memchr(b' ', authorization)? + 1);
    if scheme.eq_ignore_ascii_case(b"Digest ") {
        server.set_named("PHP_AUTH_DIGEST", Str::new(rest));
    } else if scheme.eq_ignore_ascii_case(b"Basic ") {
        let decoded = base64_decode(rest, false)?;
        let (user, password) = decoded.split_at(memchr::memchr(b':', &decoded)?);
        server.set_named("PHP_AUTH_USER", Str::new(user));
        if password.len() > 1 {
            server.set_named("PHP_AUTH_PW", Str::new(&password[1..]));
        }
    }
    Some(())
}

fn server_variables(vm: &mut Vm) -> Array {
    let is_wanted = is_in_order(&vm.ini("variables_order").unwrap_or_default(), b'S');
    let Some(request) = current(vm).filter(|_| is_wanted) else { return Array::new() };
    let mut server = Array::with_hash_capacity(request.variables.iter().len() + 8);
    if let Origin::Gateway { environment } = &request.origin {
        environment.iter().for_each(|(name, value)| server.set(KeyRef::normalized(&name.into()), Str::new(value)));
    }
    add_all(&mut server, request.variables.iter());
    request.variables.get("HTTP_AUTHORIZATION").and_then(|header| add_credentials(&mut server, header));
    let started = vm.state::<StartTime>().0;
    server.set(&static_str!("REQUEST_TIME_FLOAT"), started.as_micros() as f64 / 1e6);
    server.set(&static_str!("REQUEST_TIME"), started.as_secs() as i64);
    if vm.ini_bool("register_argc_argv") {
        let query = request.variables.get("QUERY_STRING").filter(|query| !query.is_empty());
        let words: Array =
            query.into_iter().flat_map(|query| query.split(|&byte| byte == b'+')).map(Str::new).collect();
        server.set_named("argv", &words);
        server.set_named("argc", words.len());
    }
    server
}

fn merge(vm: &Vm, into: &mut Array, from: &Array) {
    for (key, value) in from {
        let slot = into.entry(key);
        match value.as_array().filter(|_| !vm.native_stack_is_low()).zip(slot.as_array_mut()) {
            Some((inner, earlier)) => merge(vm, earlier, inner),
            None => slot.set(value.clone()),
        }
    }
}

fn merged_variables(vm: &mut Vm) -> Array {
    let order = vm.ini("request_order").or_else(|| vm.ini("variables_order")).unwrap_or_default();
    let input = vm.state::<Input>();
    let mut sources =
        [(b'G', Some(input.query.clone())), (b'P', Some(input.form.clone())), (b'C', Some(input.cookies.clone()))];
    let mut merged = Array::new();
    for letter in order.iter().map(u8::to_ascii_uppercase) {
        if let Some(source) =
            sources.iter_mut().find(|(known, _)| *known == letter).and_then(|(_, source)| source.take())
        {
            merge(vm, &mut merged, &source);
        }
    }
    merged
}
