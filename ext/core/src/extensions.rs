//! Which extensions there are. Several tables may share one name.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

#[php_function]
fn extension_loaded(vm: &mut Vm, extension: &[u8]) -> bool {
    vm.extensions.iter().any(|known| known.name.as_bytes().eq_ignore_ascii_case(extension))
}

#[php_function]
fn get_loaded_extensions(vm: &mut Vm, #[default(false)] zend_extensions: bool) -> Array {
    let mut names = Vec::new();
    for extension in vm.extensions.iter().filter(|_| !zend_extensions) {
        if !names.contains(&extension.name) {
            names.push(extension.name);
        }
    }
    names.into_iter().collect()
}

#[php_function]
fn get_extension_funcs(vm: &mut Vm, extension: &[u8]) -> OrFalse<Array> {
    let wanted = if extension.eq_ignore_ascii_case(b"zend") { b"core" } else { extension };
    let tables = vm.extensions.iter().filter(|known| known.name.as_bytes().eq_ignore_ascii_case(wanted));
    let names: Array = tables.flat_map(|table| table.functions).map(|function| function.name).collect();
    (!names.is_empty()).then_some(names)
}
