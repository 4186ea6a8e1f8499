//! Session ids: their form, making them, and changing them.

use phpr_engine::prelude::*;
use phpr_ext_files::system::refuse_nul;

use crate::settings::{precedes_output, precedes_session, requires};
use crate::store::Store;
use crate::user_store::UserStore;
use crate::{format, http, life_cycle, session};

const ALPHABET: &[u8; 64] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ,-";
const LONGEST: usize = 256;
/// How often a new id may turn out to be taken.
const ATTEMPTS: usize = 3;
pub const VALID_CHARACTERS: &str = "Only the A-Z, a-z, 0-9, \"-\", and \",\" characters are allowed";

pub fn is_valid(id: &[u8]) -> bool {
    (1..=LONGEST).contains(&id.len()) && id.iter().all(|byte| ALPHABET.contains(byte))
}

pub fn random_bytes(vm: &mut Vm, bytes: &mut [u8]) -> Result {
    let is_filled = vm.host.fill_random(bytes);
    if is_filled {
        Ok(())
    } else {
        Err(vm.throw_new("Random\\RandomException", "Could not gather sufficient random data"))
    }
}

pub fn generate(vm: &mut Vm) -> Result<Str> {
    let (mut noise, letters) =
        (vec![0; vm.ini_int("session.sid_length") as usize], 1 << vm.ini_int("session.sid_bits_per_character"));
    random_bytes(vm, &mut noise)?;
    Ok(noise.iter().map(|&byte| ALPHABET[usize::from(byte) % letters]).collect::<Vec<_>>().into())
}

/// PHP's ids end at a NUL byte wherever they are used.
pub fn current(vm: &mut Vm) -> Str {
    let id = session(vm).id.clone().unwrap_or_default();
    id.slice(0..memchr::memchr(0, &id).unwrap_or(id.len()))
}

#[php_function]
fn session_id(vm: &mut Vm, id: Option<&Str>) -> OrFalse<Str> {
    let old = current(vm);
    if let Some(id) = id {
        let is_in_time = precedes_session(vm, "ID")
            && (!vm.ini_bool("session.use_cookies") || precedes_output(vm, "Session ID cannot be changed"));
        session(vm).id = Some(is_in_time.then(|| id.clone())?);
    }
    Some(old)
}

#[php_function]
fn session_create_id(vm: &mut Vm, #[default("")] prefix: &[u8]) -> Result<OrFalse<Str>> {
    refuse_nul(vm, 1, prefix)?;
    if prefix.len() > LONGEST {
        return Err(vm.argument_error(1, format_args!("cannot be longer than {LONGEST} characters")));
    }
    let rule = format_args!("Prefix cannot contain special characters. {VALID_CHARACTERS}");
    if !requires(vm, prefix.is_empty() || is_valid(prefix), rule) {
        return Ok(None);
    }
    if !session(vm).is_active || vm.state::<UserStore>().is_running {
        return Ok(Some(Str::concat(&[prefix, &generate(vm)?])));
    }
    let store = Store::current(vm);
    for _ in 0..ATTEMPTS {
        let id = store.new_id(vm)?;
        if store.has(vm, &id)? != Some(true) {
            return Ok(Some(Str::concat(&[prefix, &id])));
        }
    }
    vm.function_warning("Failed to create new ID");
    Ok(None)
}

/// Saves or destroys what the old id stands for. `false` comes with a warning.
fn leave_old_id(vm: &mut Vm, store: Store, destroys: bool) -> Result<bool> {
    let id = current(vm);
    let (succeeded, what) = if destroys {
        (store.destroy(vm, &id)?, "object destruction")
    } else {
        let data = format::encode(vm)?.unwrap_or_default();
        (store.write(vm, &id, &data)?, "write")
    };
    store.close(vm)?;
    let place = store.described(vm);
    Ok(requires(vm, succeeded, format_args!("Session {what} failed. ID: {place}")))
}

fn enter_new_id(vm: &mut Vm, store: Store) -> Result {
    let place = store.described(vm);
    (session(vm).id, session(vm).stored) = (None, None);
    if !store.open(vm)? {
        return Err(vm.error(format_args!("Failed to open session: {place}")));
    }
    let mut id = store.new_id(vm)?;
    for _ in 0..ATTEMPTS {
        session(vm).id = Some(id.clone());
        if !vm.ini_bool("session.use_strict_mode") || store.has(vm, &id)? != Some(true) {
            break;
        }
        id = store.new_id(vm)?;
    }
    session(vm).id = Some(id.clone());
    if store.read(vm, &id)?.is_none() {
        store.close(vm)?;
        return Err(vm.error(format_args!("Failed to create(read) session ID: {place}")));
    }
    session(vm).needs_cookie = true;
    http::publish_id(vm)
}

#[php_function]
fn session_regenerate_id(vm: &mut Vm, #[default(false)] delete_old_session: bool) -> Result<bool> {
    const REFUSAL: &str = "Session ID cannot be regenerated";
    let is_active = session(vm).is_active;
    if !requires(vm, is_active, format_args!("{REFUSAL} when there is no active session"))
        || !precedes_output(vm, REFUSAL)
    {
        return Ok(false);
    }
    let store = Store::current(vm);
    let outcome = match leave_old_id(vm, store, delete_old_session) {
        Ok(true) => enter_new_id(vm, store).map(|()| true),
        failure => failure,
    };
    if !matches!(outcome, Ok(true)) {
        life_cycle::abort(vm)?;
    }
    outcome
}
