//! The OPcache: optimized scripts, by real path, in memory that the workers of a pool share.

mod backing;
mod cache;
mod file_cache;
mod functions;
mod origin;
mod preload;
mod settings;
mod shared;
mod status;

use std::cell::{Cell, RefCell};

use phpr_engine::bytecode::image::FORMAT;
use phpr_engine::prelude::*;
pub use preload::preload;
pub use settings::jit_buffer_size;
use xxhash_rust::xxh3::xxh3_64;

use crate::backing::Backing;
use crate::cache::Opcache;
use crate::file_cache::FileCache;
use crate::origin::{Stamp, as_path};
use crate::shared::Shared;

pub static EXTENSION: Extension = Extension {
    name: "Zend OPcache",
    functions: functions![functions::{
        opcache_reset, opcache_get_status, opcache_compile_file, opcache_invalidate, opcache_jit_blacklist,
        opcache_get_configuration, opcache_is_script_cached, opcache_is_script_cached_in_file_cache
    }],
    ini: settings::DECLARED,
    ini_access: settings::ACCESS,
    ini_validators: settings::VALIDATORS,
    ..Extension::EMPTY
};

/// Gives the size of the JIT's code memory, and how much of it is used.
type JitGauge = Box<dyn Fn() -> (usize, usize)>;

thread_local! {
    static RUNNING: Cell<Option<&'static Opcache>> = const { Cell::new(None) };
    static INHERITED: RefCell<Option<Backing>> = const { RefCell::new(None) };
    static JIT_GAUGE: RefCell<Option<JitGauge>> = const { RefCell::new(None) };
}

fn running() -> Option<&'static Opcache> {
    RUNNING.get()
}

fn jit_memory() -> Option<(usize, usize)> {
    JIT_GAUGE.with_borrow(|gauge| gauge.as_ref().map(|read| read()))
}

/// Tells the status that the JIT is on.
pub fn watch_jit(gauge: JitGauge) {
    JIT_GAUGE.set(Some(gauge));
}

fn compiler_settings(vm: &mut Vm) -> Vec<u8> {
    let names = ["short_open_tag", "disable_functions", "opcache.optimization_level", "zend.multibyte"];
    names.iter().flat_map(|name| [&vm.ini(name).unwrap_or_default()[..], &[0]].concat()).collect()
}

/// A digest of all but the source that decides what the compiler makes: this executable, and some settings.
pub fn compiler_identity(vm: &mut Vm) -> Option<u64> {
    // The link leads to the running file even if that has been replaced.
    let metadata = std::fs::metadata("/proc/self/exe").or_else(|_| std::env::current_exe()?.metadata());
    let executable = Stamp::of(&metadata.ok()?);
    Some(xxh3_64(&[&executable.0.to_le_bytes()[..], &FORMAT.to_le_bytes(), &compiler_settings(vm)].concat()))
}

/// Has the processes that are forked from now on share a new, empty cache. Those of different users, or with different
/// settings for it, each get their own.
pub fn share_with_children() -> std::io::Result<()> {
    Backing::new().map(|backing| INHERITED.set(Some(backing)))
}

fn shared_memory(vm: &mut Vm) -> std::io::Result<Shared> {
    // SAFETY: the call has no requirements.
    let user = unsafe { libc::geteuid() };
    let identity = xxh3_64(&[&user.to_ne_bytes()[..], &compiler_settings(vm)].concat());
    Shared::new(
        INHERITED.take().map_or_else(Backing::new, Ok)?,
        identity,
        settings::slot_count(vm),
        settings::memory(vm),
    )
}

fn file_cache(vm: &mut Vm) -> std::result::Result<Option<FileCache>, String> {
    let Some(root) = vm.ini("opcache.file_cache").filter(|root| !root.is_empty()) else { return Ok(None) };
    if !(as_path(&root).is_absolute() && as_path(&root).is_dir()) {
        return Err("opcache.file_cache must be a full path of an accessible directory".into());
    }
    let identity = compiler_identity(vm).ok_or("opcache.file_cache needs to know which executable is running")?;
    let is_read_only = vm.ini_bool("opcache.file_cache_read_only");
    Ok(Some(FileCache { folder: as_path(&root).join(format!("{identity:016x}")), is_read_only }))
}

/// Gives a configured VM the cache, if its settings ask for one.
pub fn start(vm: &mut Vm) -> std::result::Result<(), String> {
    let is_wanted = vm.ini_bool("opcache.enable") && (vm.host.name() != "cli" || vm.ini_bool("opcache.enable_cli"));
    if !is_wanted || running().is_some() {
        return Ok(());
    }
    let file_cache = file_cache(vm)?;
    let shared = match vm.ini_bool("opcache.file_cache_only") {
        true if file_cache.is_some() => None,
        true => return Err("opcache.file_cache_only is set without a proper setting of opcache.file_cache".into()),
        false => Some(shared_memory(vm).map_err(|error| format!("the OPcache cannot get its memory: {error}"))?),
    };
    let cache = &*Box::leak(Box::new(Opcache::new(vm, shared, file_cache)));
    RUNNING.set(Some(cache));
    vm.runtime.scripts.cache = Some(cache);
    Ok(())
}
