//! The `session.*` settings, and when and to what they may change.

use phpr_engine::prelude::*;
use phpr_engine::runtime::{ErrorLevel, Validator, parse_quantity, parse_switch};

use crate::format::Format;
use crate::session;
use crate::user_store::UserStore;

pub const DEFAULTS: &[(&str, Option<&str>)] = &[
    ("session.auto_start", Some("0")),
    ("session.cache_expire", Some("180")),
    ("session.cache_limiter", Some("nocache")),
    ("session.cookie_domain", Some("")),
    ("session.cookie_httponly", Some("0")),
    ("session.cookie_lifetime", Some("0")),
    ("session.cookie_partitioned", Some("0")),
    ("session.cookie_path", Some("/")),
    ("session.cookie_samesite", Some("")),
    ("session.cookie_secure", Some("0")),
    ("session.gc_divisor", Some("100")),
    ("session.gc_maxlifetime", Some("1440")),
    ("session.gc_probability", Some("1")),
    ("session.lazy_write", Some("1")),
    ("session.name", Some("PHPSESSID")),
    ("session.referer_check", Some("")),
    ("session.save_handler", Some("files")),
    ("session.save_path", Some("")),
    ("session.serialize_handler", Some("php")),
    ("session.sid_bits_per_character", Some("4")),
    ("session.sid_length", Some("32")),
    ("session.upload_progress.cleanup", Some("1")),
    ("session.upload_progress.enabled", Some("1")),
    ("session.upload_progress.freq", Some("1%")),
    ("session.upload_progress.min_freq", Some("1")),
    ("session.upload_progress.name", Some("PHP_SESSION_UPLOAD_PROGRESS")),
    ("session.upload_progress.prefix", Some("upload_progress_")),
    ("session.use_cookies", Some("1")),
    ("session.use_only_cookies", Some("1")),
    ("session.use_strict_mode", Some("0")),
    ("session.use_trans_sid", Some("0")),
];

const PER_DIRECTORY: u8 = 2;

pub const ACCESS: &[(&str, u8)] = &[
    ("session.auto_start", PER_DIRECTORY),
    ("session.upload_progress.cleanup", PER_DIRECTORY),
    ("session.upload_progress.enabled", PER_DIRECTORY),
    ("session.upload_progress.freq", PER_DIRECTORY),
    ("session.upload_progress.min_freq", PER_DIRECTORY),
    ("session.upload_progress.name", PER_DIRECTORY),
    ("session.upload_progress.prefix", PER_DIRECTORY),
];

pub const VALIDATORS: &[(&str, Validator)] = &[
    ("session.cache_expire", |vm, value| accepts_quantity(vm, "session.cache_expire", value)),
    ("session.cache_limiter", accepts_anything),
    ("session.cookie_domain", accepts_anything),
    ("session.cookie_httponly", accepts_anything),
    ("session.cookie_lifetime", accepts_lifetime),
    ("session.cookie_partitioned", accepts_anything),
    ("session.cookie_path", accepts_anything),
    ("session.cookie_samesite", accepts_anything),
    ("session.cookie_secure", accepts_anything),
    ("session.gc_divisor", |vm, value| {
        is_open(vm) && requires(vm, parse_quantity(value).0 > 0, "session.gc_divisor must be greater than 0")
    }),
    ("session.gc_maxlifetime", |vm, value| accepts_quantity(vm, "session.gc_maxlifetime", value)),
    ("session.gc_probability", |vm, value| {
        let rule = "session.gc_probability must be greater than or equal to 0";
        is_open(vm) && requires(vm, parse_quantity(value).0 >= 0, rule)
    }),
    ("session.lazy_write", accepts_anything),
    ("session.name", accepts_name),
    ("session.referer_check", |vm, value| accepts_deprecated(vm, !value.is_empty(), "Usage of session.referer_check")),
    ("session.save_handler", accepts_store),
    ("session.save_path", |vm, value| {
        is_open(vm) && !value.contains(&0) && crate::file_store::accepts_save_path(vm, value)
    }),
    ("session.serialize_handler", |vm, value| {
        let is_acceptable = Format::named(value).is_some() || vm.runtime.settings.is_starting;
        is_open(vm) && requires(vm, is_acceptable, format_args!("Serialization handler \"{value}\" cannot be found"))
    }),
    ("session.sid_bits_per_character", |vm, value| {
        accepts_id_size(vm, "session.sid_bits_per_character", value, 4, [4, 6])
    }),
    ("session.sid_length", |vm, value| accepts_id_size(vm, "session.sid_length", value, 32, [22, 256])),
    ("session.upload_progress.freq", accepts_frequency),
    ("session.use_cookies", accepts_anything),
    ("session.use_only_cookies", |vm, value| {
        accepts_deprecated(vm, !parse_switch(value), "Disabling session.use_only_cookies")
    }),
    ("session.use_strict_mode", accepts_anything),
    ("session.use_trans_sid", |vm, value| {
        accepts_deprecated(vm, parse_switch(value), "Enabling session.use_trans_sid")
    }),
];

/// Where the active session was started, as the end of a message.
pub fn whence_started(vm: &mut Vm) -> String {
    match session(vm).started_at.clone() {
        Some((file, line)) => format!(" (started from {file} on line {line})"),
        None if vm.ini_bool("session.auto_start") => " (session started automatically)".into(),
        None => String::new(),
    }
}

/// Warns if a session is active.
pub fn precedes_session(vm: &mut Vm, subject: &str) -> bool {
    let (is_active, whence) = (session(vm).is_active, whence_started(vm));
    requires(vm, !is_active, format_args!("Session {subject} cannot be changed when a session is active{whence}"))
}

/// Warns that `refusal` holds after headers have been sent, if they have.
pub fn precedes_output(vm: &mut Vm, refusal: impl std::fmt::Display) -> bool {
    let Some((file, line)) = vm.runtime.output.started_at.clone() else { return true };
    let whence = if file.is_empty() { String::new() } else { format!(" (sent from {file} on line {line})") };
    requires(vm, false, format_args!("{refusal} after headers have already been sent{whence}"))
}

/// Warns if it is too late.
pub fn may_change(vm: &mut Vm, subject: &str) -> bool {
    precedes_session(vm, subject) && precedes_output(vm, format_args!("Session {subject} cannot be changed"))
}

/// Gives the condition back, after a warning if it fails.
pub fn requires(vm: &mut Vm, condition: bool, warning: impl std::fmt::Display) -> bool {
    if !condition {
        vm.function_warning(warning);
    }
    condition
}

fn is_open(vm: &mut Vm) -> bool {
    vm.runtime.settings.is_starting || may_change(vm, "ini settings")
}

fn accepts_anything(vm: &mut Vm, _: &Str) -> bool {
    is_open(vm)
}

fn accepts_quantity(vm: &mut Vm, name: &str, value: &Str) -> bool {
    let is_open = is_open(vm);
    if let Some(complaint) = parse_quantity(value).1.filter(|_| is_open) {
        vm.warning(format_args!("Invalid \"{name}\" setting. {complaint}"));
    }
    is_open
}

fn accepts_deprecated(vm: &mut Vm, is_deprecated: bool, what: &str) -> bool {
    let is_open = is_open(vm);
    if is_open && is_deprecated {
        vm.function_deprecated(format_args!("{what} INI setting is deprecated"));
    }
    is_open
}

fn accepts_lifetime(vm: &mut Vm, value: &Str) -> bool {
    is_open(vm)
        && requires(vm, ops::str_to_int(value) >= 0, "CookieLifetime cannot be negative")
        && accepts_quantity(vm, "session.cookie_lifetime", value)
}

fn accepts_name(vm: &mut Vm, name: &Str) -> bool {
    let is_usable = !name.is_empty()
        && ops::parse_number(name).is_none()
        && !name.iter().any(|byte| b"\0=,;.[ \t\r\n\x0b\x0c".contains(byte));
    let shown = Str::new(name.split(|&byte| byte == 0).next().unwrap_or_default());
    let rule = format_args!(
        "session.name \"{shown}\" must not be numeric, empty, contain null bytes or any of the following characters \
         \"=,;.[ \\t\\r\\n\\013\\014\""
    );
    is_open(vm) && requires(vm, is_usable, rule)
}

fn accepts_store(vm: &mut Vm, name: &Str) -> bool {
    let is_starting = vm.runtime.settings.is_starting;
    if !is_open(vm) {
        return false;
    }
    if !name.eq_ignore_ascii_case(b"user") {
        let is_acceptable = is_starting || name.eq_ignore_ascii_case(b"files");
        return requires(vm, is_acceptable, format_args!("Session save handler \"{name}\" cannot be found"));
    }
    let is_ours = vm.state::<UserStore>().is_being_installed;
    if !is_ours {
        let level = if is_starting { ErrorLevel::ERROR } else { ErrorLevel::WARNING };
        vm.raise_in_function(level, b"", "Session save handler \"user\" cannot be set by ini_set()");
        if is_starting {
            // PHP calls this fatal, and runs the script all the same.
            (vm.unwinding, vm.runtime.exit_status) = (None, 0);
        }
    }
    is_ours
}

fn accepts_id_size(vm: &mut Vm, name: &str, value: &Str, usual: i64, [least, most]: [i64; 2]) -> bool {
    let number = ops::str_to_int(value);
    let is_in_range = value.iter().all(u8::is_ascii_digit) && (least..=most).contains(&number);
    accepts_deprecated(vm, number != usual, name)
        && requires(
            vm,
            is_in_range,
            format_args!("session.configuration \"{name}\" must be between {least} and {most}"),
        )
}

fn accepts_frequency(vm: &mut Vm, value: &Str) -> bool {
    let (number, is_share) = (ops::str_to_int(value), value.ends_with(b"%"));
    requires(vm, number >= 0, "session.upload_progress.freq must be greater than or equal to 0")
        && requires(vm, !is_share || number <= 100, "session.upload_progress.freq must be less than or equal to 100%")
}
