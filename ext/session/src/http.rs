//! A session in HTTP: finding its id in the request, and the response's cookie and cache headers.

use std::cell::OnceCell;
use std::os::unix::fs::MetadataExt;

use phpr_engine::builtin::{ConstantValue, Deprecation};
use phpr_engine::bytecode::Attribute;
use phpr_engine::prelude::*;
use phpr_ext_files::system::as_path;
use phpr_ext_runtime::headers;
use phpr_ext_strings::url::rewriter::{self, Purpose};
use phpr_ext_strings::url::urlencode;

use crate::settings::{precedes_output, requires};
use crate::{id, session, setting};

fn request_value(vm: &mut Vm, global: &str, key: &Str) -> Option<Value> {
    Some(vm.global(&global.into())?.target().as_array()?.get(KeyRef::normalized(key))?.copied())
}

fn server_text(vm: &mut Vm, key: &str) -> Option<Str> {
    request_value(vm, "_SERVER", &key.into())?.into_str().filter(|text| !text.is_empty())
}

fn is_from_foreign_page(vm: &mut Vm) -> bool {
    let ours = setting(vm, "session.referer_check");
    server_text(vm, "HTTP_REFERER").is_some_and(|referer| memchr::memmem::find(&referer, &ours).is_none())
}

/// Takes the id from the request, unless the script has chosen one.
pub fn adopt_id(vm: &mut Vm) {
    (session(vm).needs_cookie, session(vm).came_in_cookie) = (true, false);
    if session(vm).id.is_none() {
        let (name, only_cookies) = (setting(vm, "session.name"), vm.ini_bool("session.use_only_cookies"));
        let cookie = vm.ini_bool("session.use_cookies").then(|| request_value(vm, "_COOKIE", &name)).flatten();
        session(vm).came_in_cookie = cookie.is_some();
        let mut id = cookie.and_then(Value::into_str);
        if !only_cookies {
            id =
                id.or_else(|| ["_GET", "_POST"].iter().find_map(|global| request_value(vm, global, &name)?.into_str()));
            id = id.filter(|_| !is_from_foreign_page(vm));
        }
        (session(vm).needs_cookie, session(vm).id) = (id.is_none(), id);
    }
    // An id may be written into a page.
    session(vm).id.take_if(|id| id.iter().any(|byte| b"\r\n\t <>'\"\\".contains(byte)));
}

fn http_date(vm: &mut Vm, timestamp: i64) -> Result<Str> {
    let date = vm.call_on_behalf("gmdate", &["D, d M Y H:i:s \\G\\M\\T".into(), timestamp.into()])?;
    vm.to_str(&date)
}

fn date_after(vm: &mut Vm, seconds: i64) -> Result<Str> {
    let now = vm.host.now().as_secs() as i64;
    http_date(vm, now.saturating_add(seconds))
}

fn send_cookie(vm: &mut Vm, name: &Str, id: &Str) -> Result {
    const INSECURE: &str = "Partitioned session cookie cannot be used without also configuring it as secure";
    let is_possible = !vm.ini_bool("session.cookie_partitioned") || vm.ini_bool("session.cookie_secure");
    if !precedes_output(vm, "Session cookie cannot be sent") || !requires(vm, is_possible, INSECURE) {
        return Ok(());
    }
    let (start, mut header) = (Str::concat(&[b"Set-Cookie: ", name, b"="]), StrBuf::new());
    header.append(&start);
    header.append(urlencode(id));
    if let lifetime @ 1.. = vm.ini_int("session.cookie_lifetime") {
        write!(header, "; expires={}; Max-Age={lifetime}", date_after(vm, lifetime)?);
    }
    for attribute in ["path=", "domain=", "secure", "Partitioned", "HttpOnly", "SameSite="] {
        let key = format!("session.cookie_{}", attribute.trim_end_matches('=').to_lowercase());
        match setting(vm, &key) {
            text if attribute.ends_with('=') && !text.is_empty() => {
                header.append([b"; ", attribute.as_bytes(), &text].concat())
            }
            _ if vm.ini_bool(&key) => write!(header, "; {attribute}"),
            _ => {}
        }
    }
    vm.state::<headers::Response>().headers.retain(|sent| !sent.starts_with(&start));
    headers::header(vm, &header, false, 0);
    Ok(())
}

fn define_sid(vm: &mut Vm, value: Str) {
    const REASON: Deprecation =
        Deprecation { since: Some("8.4"), message: Some("as GET/POST sessions were deprecated") };
    thread_local! {
        /// Made of permanent strings alone, so it outlives each request.
        static ATTRIBUTES: OnceCell<&'static [Attribute]> = const { OnceCell::new() };
    }
    match vm.global_constant(&static_str!("SID")) {
        Some(constant) => constant.value = value.into(),
        None => {
            let attributes =
                ATTRIBUTES.with(|made| *made.get_or_init(|| ConstantValue::Deprecated(0, &REASON).attributes().leak()));
            vm.define_constant(&static_str!("SID"), value.into(), attributes);
        }
    }
}

/// Makes the id known to the client.
pub fn publish_id(vm: &mut Vm) -> Result {
    let (name, id) = (setting(vm, "session.name"), id::current(vm));
    if vm.ini_bool("session.use_cookies") && std::mem::take(&mut session(vm).needs_cookie) {
        send_cookie(vm, &name, &id)?;
    }
    let travels_in_urls = !vm.ini_bool("session.use_only_cookies") && !session(vm).came_in_cookie;
    if travels_in_urls && vm.ini_bool("session.use_trans_sid") {
        rewriter::remove_variables(vm, Purpose::Session);
        rewriter::add_variable(vm, Purpose::Session, &name, &id)?;
    }
    define_sid(vm, if travels_in_urls { Str::concat(&[&name, b"=", &id]) } else { Str::empty() });
    vm.check()
}

fn last_modified(vm: &mut Vm) -> Result<Option<String>> {
    let metadata = server_text(vm, "SCRIPT_FILENAME").and_then(|script| as_path(&script).metadata().ok());
    metadata.map(|metadata| Ok(format!("Last-Modified: {}", http_date(vm, metadata.mtime())?))).transpose()
}

pub fn send_cache_headers(vm: &mut Vm, limiter: &[u8]) -> Result {
    let (limiter, age) = (limiter.to_ascii_lowercase(), vm.ini_int("session.cache_expire").saturating_mul(60));
    let long_ago = Some("Expires: Thu, 19 Nov 1981 08:52:00 GMT".to_owned());
    let caching = |audience| Some(format!("Cache-Control: {audience}, max-age={age}"));
    let lines = match &limiter[..] {
        b"public" => [Some(format!("Expires: {}", date_after(vm, age)?)), caching("public"), last_modified(vm)?],
        b"private" => [long_ago, caching("private"), last_modified(vm)?],
        b"private_no_expire" => [None, caching("private"), last_modified(vm)?],
        b"nocache" => [
            long_ago,
            Some("Cache-Control: no-store, no-cache, must-revalidate".into()),
            Some("Pragma: no-cache".into()),
        ],
        _ => return Ok(()),
    };
    lines.into_iter().flatten().for_each(|line| headers::header(vm, line.as_bytes(), true, 0));
    Ok(())
}
