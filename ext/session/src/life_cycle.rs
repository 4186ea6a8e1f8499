//! Starting, saving and ending a session.

use phpr_engine::prelude::*;
use phpr_engine::runtime::{Deferred, Stage, UserCallback};

use crate::format::{self, Format};
use crate::handler_classes::SessionHandler;
use crate::settings::{precedes_output, requires, whence_started};
use crate::store::Store;
use crate::user_store::{self, Operation, UserStore};
use crate::{Session, http, id, session, setting};

#[derive(Clone, Copy)]
pub enum Status {
    Disabled = 0,
    None = 1,
    Active = 2,
}

/// Makes a new `$_SESSION`.
pub fn bind_variables(vm: &mut Vm, variables: Value) {
    let reference = Ref::new(variables);
    vm.set_global(&static_str!("_SESSION"), Value::from(&reference));
    session(vm).variables = Some(reference);
}

/// `None` without a session, or if the script has put something else in the array's place.
pub fn variables(vm: &mut Vm) -> Option<Array> {
    session(vm).variables.as_ref()?.get().as_array().cloned()
}

pub fn change_variables(vm: &mut Vm, change: impl FnOnce(&mut Array)) {
    if let Some(reference) = &session(vm).variables {
        reference.with(|variables| variables.as_array_mut().map(change));
    }
}

/// Closes the store without saving.
pub fn abort(vm: &mut Vm) -> Result {
    let outcome = Store::current(vm).close(vm);
    session(vm).is_active = false;
    outcome
}

/// The session's data, or how the warning about its absence starts.
fn fetch(vm: &mut Vm, store: Store) -> Result<std::result::Result<Str, &'static str>> {
    if !store.open(vm)? {
        return Ok(Err("Failed to initialize storage module"));
    }
    let offered = id::current(vm);
    if offered.is_empty() || (vm.ini_bool("session.use_strict_mode") && store.has(vm, &offered)? == Some(false)) {
        (session(vm).id, session(vm).needs_cookie) = (Some(store.new_id(vm)?), true);
    }
    http::publish_id(vm)?;
    bind_variables(vm, Array::new().into());
    let id = id::current(vm);
    Ok(store.read(vm, &id)?.ok_or("Failed to read session data"))
}

fn is_time_to_collect(vm: &mut Vm) -> Result<bool> {
    let mut noise = [0; 8];
    id::random_bytes(vm, &mut noise)?;
    let draw = u64::from_ne_bytes(noise) % vm.ini_int("session.gc_divisor").max(1) as u64;
    Ok((draw as i64) < vm.ini_int("session.gc_probability"))
}

/// Fills `$_SESSION` from the store. `false` comes with a warning.
fn load(vm: &mut Vm, store: Store) -> Result<bool> {
    session(vm).is_active = true;
    let data = match fetch(vm, store) {
        Ok(Ok(data)) => data,
        failure => {
            abort(vm)?;
            let (what, place) = (failure?.err().unwrap_or_default(), store.described(vm));
            return Ok(requires(vm, false, format_args!("{what}: {place}")));
        }
    };
    if is_time_to_collect(vm)? {
        store.collect(vm)?;
    }
    session(vm).stored = vm.ini_bool("session.lazy_write").then(|| data.clone());
    session(vm).started_at = vm.location().map(|(file, line)| (file.clone(), line));
    format::decode(vm, &data)
}

fn begin(vm: &mut Vm, store: Store) -> Result<bool> {
    http::adopt_id(vm);
    if !load(vm, store)? {
        return Ok(false);
    }
    let limiter = setting(vm, "session.cache_limiter");
    if limiter.is_empty() {
        return Ok(true);
    }
    if vm.runtime.output.started_at.is_some() {
        abort(vm)?;
    }
    Ok(precedes_output(vm, "Session cache limiter cannot be sent") && http::send_cache_headers(vm, &limiter).is_ok())
}

/// `false` comes with a warning.
fn start(vm: &mut Vm) -> Result<bool> {
    let (what, name) = match (Store::configured(vm), Format::configured(vm)) {
        (Some(store), Some(_)) => {
            let outcome = begin(vm, store);
            if !session(vm).is_active {
                session(vm).id = None;
                change_variables(vm, |variables| *variables = Array::new());
            }
            return outcome;
        }
        (None, _) => ("save", setting(vm, "session.save_handler")),
        (_, None) => ("serialization", setting(vm, "session.serialize_handler")),
    };
    Ok(requires(vm, false, format_args!("Cannot find session {what} handler \"{name}\" - session startup failed")))
}

fn save(vm: &mut Vm, store: Store) -> Result {
    if variables(vm).is_none() {
        return Ok(());
    }
    let (data, id) = (format::encode(vm)?, id::current(vm));
    let (operation, succeeded) = match data {
        Some(data) if session(vm).stored.as_ref() == Some(&data) => (Operation::Touch, store.touch(vm, &id, &data)?),
        data => (Operation::Write, store.write(vm, &id, &data.unwrap_or_default())?),
    };
    if !succeeded {
        let (path, handler) = (setting(vm, "session.save_path"), user_store::name_of(vm, operation));
        let (is_scripts, name) = (vm.state::<UserStore>().is_open, store.name());
        vm.function_warning(match is_scripts {
            false => format!(
                "Failed to write session data ({name}). Please verify that the current setting of session.save_path is \
                 correct ({path})"
            ),
            true => format!(
                "Failed to write session data using user defined save handler. (session.save_path: {path}, handler: \
                 {handler})"
            ),
        });
    }
    Ok(())
}

pub fn destroy(vm: &mut Vm) -> Result<bool> {
    let (is_active, id) = (session(vm).is_active, id::current(vm));
    if !requires(vm, is_active, "Trying to destroy uninitialized session") {
        return Ok(false);
    }
    let destroyed = Store::current(vm).destroy(vm, &id);
    let destroyed = destroyed.map(|destroyed| requires(vm, destroyed, "Session object destruction failed"));
    let closed = abort(vm);
    (*session(vm), *vm.state()) = (Session::default(), SessionHandler::default());
    vm.state::<UserStore>().class = None;
    closed.and(destroyed)
}

/// Applies the options, and tells whether the session is to be closed as soon as it is read.
fn apply_options(vm: &mut Vm, options: &Array) -> Result<bool> {
    let mut closes = false;
    for (key, value) in options {
        let KeyRef::Str(key) = key else {
            return Err(vm.argument_error(1, "must be of type array with keys as string"));
        };
        match value.view() {
            View::Str(text) if *key == "read_and_close" && !matches!(ops::parse_number(text), Some(Number::Int(_))) => {
                return Err(vm.type_error(format_args!(
                    "session_start(): Option \"{key}\" value must be of type compatible with int, \"{text}\" given"
                )));
            }
            View::Str(_) | View::Int(_) | View::Bool(_) if *key == "read_and_close" => closes = vm.to_int(value) > 0,
            View::Str(_) | View::Int(_) | View::Bool(_) => {
                let text = vm.to_str(value)?;
                let is_taken = vm.set_ini(&[b"session.", &key[..]].concat(), Some(text), Stage::Running);
                requires(vm, is_taken, format_args!("Setting option \"{key}\" failed"));
            }
            _ => {
                let given = ops::value_name(value);
                return Err(vm.type_error(format_args!(
                    "session_start(): Option \"{key}\" must be of type string|int|bool, {given} given"
                )));
            }
        }
    }
    Ok(closes)
}

#[php_function]
fn session_start(vm: &mut Vm, #[default([])] options: &Array) -> Result<bool> {
    if session(vm).is_active {
        let whence = whence_started(vm);
        vm.function_notice(format_args!("Ignoring session_start() because a session is already active{whence}"));
        return Ok(true);
    }
    if vm.ini_bool("session.use_cookies") && !precedes_output(vm, "Session cannot be started") {
        return Ok(false);
    }
    let (closes, started) = (apply_options(vm, options)?, start(vm)?);
    if started && closes {
        abort(vm)?;
    }
    Ok(started)
}

#[php_function]
fn session_write_close(vm: &mut Vm) -> Result<bool> {
    if !session(vm).is_active {
        return Ok(false);
    }
    let store = Store::current(vm);
    let saved = save(vm, store);
    abort(vm).and(saved).map(|()| true)
}

#[php_function]
fn session_abort(vm: &mut Vm) -> Result<bool> {
    if session(vm).is_active { abort(vm).map(|()| true) } else { Ok(false) }
}

#[php_function]
fn session_reset(vm: &mut Vm) -> Result<bool> {
    let store = Store::current(vm);
    if session(vm).is_active { load(vm, store).map(|_| true) } else { Ok(false) }
}

#[php_function]
fn session_destroy(vm: &mut Vm) -> Result<bool> {
    destroy(vm)
}

#[php_function]
fn session_unset(vm: &mut Vm) -> bool {
    if session(vm).is_active {
        change_variables(vm, |variables| *variables = Array::new());
    }
    session(vm).is_active
}

#[php_function]
fn session_gc(vm: &mut Vm) -> Result<OrFalse<i64>> {
    let is_active = session(vm).is_active;
    let is_active = requires(vm, is_active, "Session cannot be garbage collected when there is no active session");
    if is_active { Store::current(vm).collect(vm) } else { Ok(None) }
}

#[php_function]
fn session_status(vm: &mut Vm) -> i64 {
    (match (Store::configured(vm), Format::configured(vm)) {
        _ if session(vm).is_active => Status::Active,
        (Some(_), Some(_)) => Status::None,
        _ => Status::Disabled,
    }) as i64
}

fn call_at_shutdown(vm: &mut Vm, function: &str) {
    if let Some(func) = vm.find_function(function.as_bytes()) {
        let callback = UserCallback { value: function.into(), callable: Callable::new(func, Value::NULL) };
        vm.runtime.shutdown_functions.push_back(Deferred { callback, arguments: Vec::new() });
    }
}

#[php_function]
fn session_register_shutdown(vm: &mut Vm) {
    call_at_shutdown(vm, "session_write_close");
}

/// A handler that is an object must save before destructors run, and yet after the script's own shutdown functions.
/// So the function that is queued only queues the write.
pub fn choose_shutdown_write(vm: &mut Vm, is_wanted: bool) {
    const FUNCTION: &str = "session_register_shutdown";
    vm.runtime
        .shutdown_functions
        .retain(|deferred| deferred.callback.value.as_str().is_none_or(|name| *name != FUNCTION));
    if is_wanted {
        call_at_shutdown(vm, FUNCTION);
    }
}

pub fn start_request(vm: &mut Vm) -> Result {
    if vm.ini_bool("session.auto_start") && session_status(vm) == Status::None as i64 {
        start(vm).map(drop)
    } else {
        Ok(())
    }
}

pub fn end_request(vm: &mut Vm) {
    // What a handler throws stays pending, and is reported.
    _ = session_write_close(vm);
}
