//! Strings in flash, which outlive a restart.

use phpr_embed::extension::*;
use phpr_store::{Error, Key, Store};

use crate::machine::{log, with_board};

pub static EXTENSION: Extension = Extension {
    name: "store",
    functions: functions![store_available, store_set, store_get, store_has, store_delete, store_clear, store_keys],
    ..Extension::EMPTY
};

/// `None` for any failure. Those that a script cannot help are logged.
fn with_store<T>(action: impl FnOnce(&mut Store<'_>) -> core::result::Result<T, Error>) -> Option<T> {
    let outcome = with_board(|board| Some(Store::open(board.flash()?).and_then(|mut store| action(&mut store))))?;
    match outcome {
        Err(Error::UnknownVersion(version)) => {
            log(format_args!("phpr: the store has format {version}, of a later release"))
        }
        Err(Error::Damaged) => log(format_args!("phpr: the store's flash is damaged")),
        _ => {}
    }
    outcome.ok()
}

#[php_function]
fn store_available() -> bool {
    with_store(|_| Ok(())).is_some()
}

#[php_function]
fn store_set(key: &[u8], value: &[u8]) -> bool {
    Key::new(key).and_then(|key| with_store(|store| store.set(&key, value))).is_some()
}

#[php_function]
fn store_get(key: &[u8], default: Option<&Str>) -> Option<Str> {
    let stored = Key::new(key).and_then(|key| with_store(|store| Ok(store.get(&key)?.map(Str::new)))?);
    stored.or_else(|| default.cloned())
}

#[php_function]
fn store_has(key: &[u8]) -> bool {
    Key::new(key).and_then(|key| with_store(|store| Ok(store.get(&key)?.is_some()))) == Some(true)
}

#[php_function]
fn store_delete(key: &[u8]) -> bool {
    Key::new(key).and_then(|key| with_store(|store| store.delete(&key))) == Some(true)
}

#[php_function]
fn store_clear() -> bool {
    with_store(|store| store.clear()).is_some()
}

#[php_function]
fn store_keys() -> Array {
    with_store(|store| store.keys()).iter().flatten().map(Key::bytes).collect()
}
