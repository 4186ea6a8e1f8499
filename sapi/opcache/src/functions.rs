//! The `opcache_*` functions.

use phpr_engine::callable::closure;
use phpr_engine::interp::tier;
use phpr_engine::prelude::*;
use phpr_engine::runtime::{ErrorLevel, ScriptCache, SourceKind, VERSION};

use crate::cache::Opcache;
use crate::settings::{self, Policy};
use crate::status::{record, status};

fn is_permitted(vm: &mut Vm) -> bool {
    let prefix = vm.ini("opcache.restrict_api").unwrap_or_default();
    let is_permitted =
        prefix.is_empty() || vm.runtime.scripts.included.first().is_some_and(|(main, ())| main.starts_with(&prefix));
    if !is_permitted {
        vm.warning("Zend OPcache API is restricted by \"restrict_api\" configuration directive");
    }
    is_permitted
}

fn permitted_cache(vm: &mut Vm) -> Option<&'static Opcache> {
    is_permitted(vm).then(crate::running).flatten()
}

fn enabled_cache(vm: &mut Vm) -> Option<&'static Opcache> {
    permitted_cache(vm).filter(|_| Policy::of(vm).is_enabled)
}

#[php_function]
fn opcache_reset(vm: &mut Vm) -> bool {
    let Some(shared) = enabled_cache(vm).and_then(|cache| cache.shared.as_ref()) else { return false };
    let Some(table) = shared.lock() else { return false };
    table.clear();
    shared.statistics().manual_restarts.add(1);
    shared.statistics().last_restart_time.set(vm.host.now().as_secs());
    true
}

#[php_function]
fn opcache_get_status(vm: &mut Vm, #[default(true)] include_scripts: bool) -> OrFalse<Array> {
    permitted_cache(vm).map(|cache| status(vm, cache, include_scripts))
}

#[php_function]
fn opcache_get_configuration(vm: &mut Vm) -> OrFalse<Array> {
    is_permitted(vm).then(|| {
        record! {
            "directives" => settings::directives(vm),
            "version" => record! { "version" => VERSION, "opcache_product_name" => crate::EXTENSION.name },
            "blacklist" => Array::new(),
        }
    })
}

#[php_function]
fn opcache_compile_file(vm: &mut Vm, filename: &Str) -> Result<bool> {
    let Some(cache) = crate::running() else {
        vm.raise(ErrorLevel::NOTICE, "Zend OPcache has not been properly started, can't compile file".into());
        return Ok(false);
    };
    let resolved = vm.resolve_include_path(filename);
    let script = match resolved.as_ref().and_then(|path| cache.script(vm, path)) {
        Some(script) => vm.announce(script)?,
        None => match vm.open_script(filename, resolved) {
            Some(opened) => vm.load_text(&opened.text, &opened.path, SourceKind::File)?,
            None => {
                let search = vm.ini("include_path").unwrap_or_default();
                vm.function_warning(format_args!(
                    "Failed opening '{filename}' for inclusion (include_path='{search}')"
                ));
                return Ok(false);
            }
        },
    };
    // Preloading links classes at its end, so that their files can be compiled in any order.
    if cache.preloading.borrow().is_running() {
        let declared = script.functions.iter().try_for_each(|function| vm.declare_function(function));
        return declared.and(vm.release_diagnostics()).map(|()| true);
    }
    vm.declare_script(script).map(|()| true)
}

#[php_function]
fn opcache_invalidate(vm: &mut Vm, filename: &Str, #[default(false)] force: bool) -> bool {
    let Some(cache) = enabled_cache(vm) else { return false };
    let resolved = vm.resolve_include_path(filename);
    let path = resolved.as_ref().unwrap_or(filename);
    // Only a real path is safe to join to the file cache's.
    if let Some((files, path)) = cache.file_cache.as_ref().zip(resolved.as_ref()) {
        files.remove(path);
    }
    let Some(table) = cache.shared.as_ref().and_then(|shared| shared.lock()) else { return false };
    let Some(ticket) = table.find(path) else { return resolved.is_some() };
    if force || Policy::of(vm).revalidation_period.is_none() {
        table.remove(path);
    } else {
        drop(table);
        cache.revalidate(path, ticket, vm.host.now().as_secs());
    }
    true
}

#[php_function]
fn opcache_is_script_cached(vm: &mut Vm, filename: &[u8]) -> bool {
    let Some((cache, path)) = enabled_cache(vm).zip(vm.resolve_include_path(filename)) else { return false };
    cache.fresh_entry(&path, Policy::of(vm), vm.host.now().as_secs()).is_some()
}

#[php_function]
fn opcache_is_script_cached_in_file_cache(vm: &mut Vm, filename: &[u8]) -> bool {
    let Some((cache, path)) = enabled_cache(vm).zip(vm.resolve_include_path(filename)) else { return false };
    cache.read_file_cache(&path, Policy::of(vm)).is_some()
}

/// Drops the function's traces and stops their counters. A caller's trace may still inline it.
#[php_function]
fn opcache_jit_blacklist(vm: &mut Vm, #[ty("Closure")] closure: &Object) {
    let func = closure::func_of(closure);
    if func.builtin.is_none() && !func.decl.code.instrs.is_empty() {
        let anchors = vm.body_of(func).instructions().iter().filter(|ins| tier::is_anchor(ins.op));
        anchors.for_each(|anchor| tier::install(func, anchor, None, usize::MAX));
    }
}
