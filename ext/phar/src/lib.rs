//! PHP archives: running, reading and writing them.

#![forbid(unsafe_code)]

mod archive;
mod classes;
mod format;
mod intercept;
mod registry;
mod signature;
mod stream;
mod stub;
mod wrapper;

pub use intercept::stub_of;
use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "Phar",
    classes: &[
        classes::PharException::CLASS,
        classes::Phar::CLASS,
        classes::PharData::CLASS,
        classes::info::PharFileInfo::CLASS,
    ],
    ini: &[("phar.readonly", Some("1")), ("phar.require_hash", Some("1"))],
    ini_validators: &[
        ("phar.readonly", |vm, value| may_set(vm, "phar.readonly", value)),
        ("phar.require_hash", |vm, value| may_set(vm, "phar.require_hash", value)),
    ],
    provides: &[&wrapper::PHAR, &intercept::CONTAINER],
    ..Extension::EMPTY
};

/// A script may switch a safeguard off only if it was off when the script started.
fn may_set(vm: &mut Vm, name: &str, value: &Str) -> bool {
    let is_on = |value: &Str| phpr_engine::runtime::parse_switch(value);
    is_on(value)
        || vm.runtime.settings.is_starting
        || !vm.setting(name.as_bytes()).and_then(|setting| setting.initial).is_some_and(|start| is_on(&start))
}
