//! Reading and changing settings.

use alloc::vec::Vec;

use phpr_engine::prelude::*;
use phpr_engine::runtime::{Stage, parse_quantity};

use crate::environment::tables_of;
use crate::ini_syntax;

#[php_function]
fn ini_get(vm: &mut Vm, option: &[u8]) -> OrFalse<Str> {
    // `ini` remembers its answers, but does not tell a setting with no value from an unknown one.
    let value = core::str::from_utf8(option).ok().and_then(|name| vm.ini(name));
    value.or_else(|| vm.setting(option).map(|setting| setting.value.unwrap_or_default()))
}

fn exchange(vm: &mut Vm, option: &[u8], value: Str) -> Option<Str> {
    let old = vm.setting(option)?.value.unwrap_or_default();
    vm.set_ini(option, Some(value), Stage::Running).then_some(old)
}

#[php_function]
fn ini_set(
    vm: &mut Vm,
    option: &[u8],
    #[ty("string|int|float|bool|null")]
    #[unchecked]
    value: &Value,
) -> Result<OrFalse<Str>> {
    if matches!(value.view(), View::Array(_) | View::Object(_) | View::Resource(_)) {
        return Err(vm.argument_type_error(2, "must be of type string|int|float|bool|null"));
    }
    let value = vm.to_str(value)?;
    Ok(exchange(vm, option, value))
}

#[php_function]
fn ini_restore(vm: &mut Vm, option: &[u8]) {
    if let Some(setting) = vm.setting(option) {
        vm.set_ini(option, setting.initial, Stage::Running);
    }
}

#[php_function]
fn ini_get_all(vm: &mut Vm, extension: Option<&[u8]>, #[default(true)] details: bool) -> OrFalse<Array> {
    let tables: Vec<_> = match extension {
        Some(name) => tables_of(vm, name).collect(),
        None => vm.extensions.to_vec(),
    };
    if tables.is_empty() {
        vm.function_warning(format_args!("Extension \"{}\" cannot be found", Str::new(extension.unwrap_or_default())));
        return None;
    }
    let mut names: Vec<_> = tables.iter().flat_map(|table| table.ini).map(|&(name, _)| name).collect();
    names.sort_by_key(|name| name.to_ascii_lowercase());
    let mut all = Array::new();
    for setting in names.iter().filter_map(|name| vm.setting(name.as_bytes())) {
        let mut described = Array::new();
        described.set_named("global_value", setting.initial.clone());
        described.set_named("local_value", setting.value.clone());
        described.set_named("access", u32::from(setting.access));
        all.set_named(setting.name, if details { Value::from(described) } else { setting.value.into() });
    }
    Some(all)
}

#[php_function]
fn ini_parse_quantity(vm: &mut Vm, shorthand: &[u8]) -> i64 {
    let (quantity, complaint) = parse_quantity(shorthand);
    if let Some(complaint) = complaint {
        vm.warning(complaint);
    }
    quantity
}

#[php_function]
fn get_include_path(vm: &mut Vm) -> OrFalse<Str> {
    vm.ini("include_path")
}

#[php_function]
fn set_include_path(vm: &mut Vm, include_path: &Str) -> Result<OrFalse<Str>> {
    if include_path.contains(&0) {
        return Err(vm.argument_error(1, "must not contain any null bytes"));
    }
    Ok(exchange(vm, b"include_path", include_path.clone()))
}

#[php_function]
fn parse_ini_string(
    vm: &mut Vm,
    ini_string: &[u8],
    #[default(false)] process_sections: bool,
    #[default(ini_syntax::INI_SCANNER_NORMAL)]
    #[constant("INI_SCANNER_NORMAL")]
    scanner_mode: i64,
) -> Result<OrFalse<Array>> {
    let Some(mode) = ini_syntax::Mode::from_argument(vm, scanner_mode) else { return Ok(None) };
    Ok(ini_syntax::parse(vm, ini_string, &static_str!("Unknown"), mode, process_sections))
}

/// Takes any value, with a deprecation if it turns the switch to `retired`.
pub fn accepts_retired(vm: &mut Vm, value: &Str, retired: bool, message: &str) -> bool {
    if phpr_engine::runtime::parse_switch(value) == retired {
        vm.function_deprecated(message);
    }
    true
}
