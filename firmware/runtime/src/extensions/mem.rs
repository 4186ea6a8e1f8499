//! Copies of values in RAM, which outlive requests. They are kept as `serialize` writes them.

use alloc::vec::Vec;

use phpr_embed::extension::*;

use crate::memory;
use crate::single::Global;

pub static EXTENSION: Extension = Extension {
    name: "mem",
    functions: functions![mem_available, mem_set, mem_get, mem_has, mem_delete, mem_clear, mem_keys],
    ..Extension::EMPTY
};

struct Entry {
    key: Vec<u8>,
    serialized: Vec<u8>,
}

/// Oldest first, in the lasting part of the heap.
static ENTRIES: Global<Vec<Entry>> = Global::new(Vec::new());

/// `action` must not run PHP code. The entries stay in place meanwhile, since it may never return.
fn with_entries<T>(action: impl FnOnce(&mut Vec<Entry>) -> T) -> T {
    // SAFETY: only PHP code could come back here while the borrow is in use.
    action(unsafe { &mut *ENTRIES.as_ptr() })
}

fn position(entries: &[Entry], key: &[u8]) -> Option<usize> {
    entries.iter().position(|entry| entry.key == key)
}

fn copy_of(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(bytes.len()).ok()?;
    copy.extend_from_slice(bytes);
    Some(copy)
}

fn put(entries: &mut Vec<Entry>, key: &[u8], serialized: &[u8]) -> Option<()> {
    let serialized = copy_of(serialized)?;
    match position(entries, key) {
        Some(index) => entries[index].serialized = serialized,
        None => {
            entries.try_reserve(1).ok()?;
            entries.push(Entry { key: copy_of(key)?, serialized });
        }
    }
    Some(())
}

#[php_function]
fn mem_available() -> bool {
    true
}

#[php_function]
fn mem_set(vm: &mut Vm, key: &[u8], value: &Value) -> Result<bool> {
    // A copy has every digit of a float, whatever the script has chosen for its own text.
    const PRECISION: &str = "serialize_precision";
    let chosen = vm.ini(PRECISION);
    let set_precision = |vm: &mut Vm, digits| vm.set_ini(PRECISION.as_bytes(), digits, Stage::Running);
    set_precision(vm, Some(static_str!("-1")));
    let serialized = vm.call_on_behalf("serialize", core::slice::from_ref(value));
    set_precision(vm, chosen);
    let serialized = serialized?.into_str().unwrap_or_default();
    Ok(memory::lasting(|| with_entries(|entries| put(entries, key, &serialized))).is_some())
}

#[php_function]
fn mem_get(vm: &mut Vm, key: &[u8], #[default(null)] default: &Value) -> Result<Value> {
    match with_entries(|entries| Some(Str::new(&entries[position(entries, key)?].serialized))) {
        Some(serialized) => vm.call_on_behalf("unserialize", &[serialized.into()]),
        None => Ok(default.clone()),
    }
}

#[php_function]
fn mem_has(key: &[u8]) -> bool {
    with_entries(|entries| position(entries, key).is_some())
}

#[php_function]
fn mem_delete(key: &[u8]) -> bool {
    with_entries(|entries| position(entries, key).map(|index| entries.remove(index)).is_some())
}

#[php_function]
fn mem_clear() -> bool {
    drop(ENTRIES.take());
    true
}

#[php_function]
fn mem_keys() -> Array {
    with_entries(|entries| entries.iter().map(|entry| Str::new(&entry.key)).collect())
}
