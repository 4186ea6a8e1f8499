//! The built-ins that only a server has.

use phpr_engine::prelude::*;
use phpr_engine::runtime::Phase;
use phpr_ext_runtime::headers::flush_headers;

use super::{Post, status};

pub static COMMON: Extension = Extension { name: "standard", on_request_end: Some(note_ending), ..Extension::EMPTY };

pub static GATEWAY: Extension = Extension {
    name: "cgi-fcgi",
    functions: functions![fastcgi_finish_request, fpm_get_status],
    ini: &[("user_ini.cache_ttl", Some("300")), ("user_ini.filename", Some(".user.ini"))],
    ini_access: &[("user_ini.cache_ttl", 4), ("user_ini.filename", 4)],
    ..Extension::EMPTY
};

/// The engine's last flush would part the response from its length.
fn note_ending(vm: &mut Vm) {
    Post::of(vm).into_iter().for_each(|post| post.exchange.borrow_mut().is_ending = true);
}

#[php_function]
fn fastcgi_finish_request(vm: &mut Vm) -> Result<bool> {
    let Some(post) = Post::of(vm).filter(|post| post.exchange.borrow().is_open()) else { return Ok(false) };
    while !vm.runtime.output.layers.is_empty() {
        vm.drain_output_layer(Phase::FINAL)?;
    }
    flush_headers(vm);
    let connection = post.exchange.borrow_mut().finish();
    // Its next request must not wait for the rest of this script.
    connection.into_iter().for_each(|connection| post.entrance.park(connection));
    Ok(true)
}

#[php_function]
fn fpm_get_status(vm: &mut Vm) -> OrFalse<Array> {
    Post::of(vm).map(|post| status::as_array(&post))
}
