//! The `session` extension.

#![forbid(unsafe_code)]

mod configuration;
mod file_store;
mod format;
mod handler_classes;
mod http;
mod id;
mod life_cycle;
mod settings;
mod store;
mod user_store;

use life_cycle::Status;
use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "session",
    functions: functions![
        configuration::{
            session_name, session_module_name, session_save_path, session_cache_limiter, session_cache_expire,
            session_get_cookie_params, session_set_cookie_params
        },
        id::{session_id, session_create_id, session_regenerate_id},
        format::{session_decode, session_encode},
        life_cycle::{
            session_start, session_destroy, session_unset, session_gc, session_write_close,
            session_write_close as session_commit, session_abort, session_reset, session_status,
            session_register_shutdown
        },
        user_store::session_set_save_handler
    ],
    classes: &[
        handler_classes::SessionHandlerInterface::CLASS,
        handler_classes::SessionIdInterface::CLASS,
        handler_classes::SessionUpdateTimestampHandlerInterface::CLASS,
        handler_classes::SessionHandler::CLASS,
    ],
    constants: constants![
        PHP_SESSION_DISABLED = Status::Disabled as i64,
        PHP_SESSION_NONE = Status::None as i64,
        PHP_SESSION_ACTIVE = Status::Active as i64
    ],
    ini: settings::DEFAULTS,
    ini_access: settings::ACCESS,
    ini_validators: settings::VALIDATORS,
    on_request_start: Some(life_cycle::start_request),
    on_request_end: Some(life_cycle::end_request),
    ..Extension::EMPTY
};

#[derive(Default)]
struct Session {
    is_active: bool,
    id: Option<Str>,
    /// What `$_SESSION` was bound to. It is saved even if the script unsets the name.
    variables: Option<Ref>,
    /// The data as it was read, so that a session that has not changed need not be written.
    stored: Option<Str>,
    /// `None` if no script started it.
    started_at: Option<(Str, u32)>,
    /// The client does not have the id in a cookie yet.
    needs_cookie: bool,
    /// The id came in a cookie, so URLs need not carry it.
    came_in_cookie: bool,
}

fn session(vm: &mut Vm) -> &mut Session {
    vm.state()
}

/// One of the `session.*` settings, by its full name.
fn setting(vm: &mut Vm, name: &str) -> Str {
    vm.ini(name).unwrap_or_default()
}
