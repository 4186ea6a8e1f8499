//! The settings that a host starts a request with, and where they came from.

use alloc::vec::Vec;

use phpr_engine::NameTable;
use phpr_engine::prelude::*;
use phpr_engine::runtime::{ErrorLevel, Stage};

use crate::environment::tables_of;
use crate::ini_syntax::{self, Mode, Statement};

/// Where `php.ini` is looked for last.
pub const PHP_CONFIG_FILE_PATH: &str = "/etc/phpr";
pub const PHP_CONFIG_FILE_SCAN_DIR: &str = "/etc/phpr/conf.d";

/// These decide how a complaint about any other setting is shown, or limit another.
const APPLIED_FIRST: [&str; 6] =
    ["error_reporting", "display_errors", "html_errors", "log_errors", "error_log", "max_memory_limit"];

/// A program that turns one of these on counts on something that PHP no longer does.
const REMOVED: &str = "allow_call_time_pass_reference asp_tags define_syslog_variables highlight.bg magic_quotes_gpc \
    magic_quotes_runtime magic_quotes_sybase register_globals register_long_arrays safe_mode safe_mode_include_dir \
    safe_mode_gid safe_mode_exec_dir safe_mode_allowed_env_vars safe_mode_protected_env_vars \
    zend.ze1_compatibility_mode track_errors";

/// It outlives a request, so its strings are interned.
#[derive(Default)]
pub struct Sources {
    /// The directories that were scanned, as they were given.
    pub scan_path: Option<Str>,
    pub scanned_files: Vec<Str>,
    /// Entries of the form `name[] = value`, which only `get_cfg_var` sees.
    lists: Vec<[Str; 3]>,
}

/// Gathers settings, of which a later one replaces an earlier, and then applies each once.
#[derive(Default)]
pub struct Configuration {
    values: NameTable<Str>,
    libraries: Vec<Str>,
}

impl Configuration {
    pub fn set(&mut self, vm: &mut Vm, name: &Str, value: Str) {
        if name.eq_ignore_ascii_case(b"extension") || name.eq_ignore_ascii_case(b"zend_extension") {
            return self.libraries.push(value);
        }
        // A later entry may refer to it as `${name}`.
        vm.runtime.settings.configured.insert(name.clone(), value.clone());
        self.values.insert(name.clone(), value);
    }

    /// Tells whether all of it could be read. If not, the line is named, and what came before it counts.
    pub fn read(&mut self, vm: &mut Vm, text: &[u8], file: &Str) -> bool {
        let mut is_for_one_site = false;
        let outcome = ini_syntax::read(vm, text, file, Mode::Normal, |vm, statement| match statement {
            Statement::Section(title) => {
                let title = title.to_lowercase();
                is_for_one_site |= title.len() > 4 && (title.starts_with(b"path") || title.starts_with(b"host"));
            }
            Statement::Entry { .. } if is_for_one_site => {}
            Statement::Entry { name, offset: None, value } => {
                self.set(vm, &name, value.as_str().cloned().unwrap_or_default())
            }
            Statement::Entry { name, offset: Some(offset), value } => {
                let entry = [name, offset, value.as_str().cloned().unwrap_or_default()];
                vm.worker_state::<Sources>().lists.push(entry.map(Str::intern));
            }
        });
        outcome.map_err(|error| vm.host.write_error(alloc::format!("PHP:  {error}").as_bytes())).is_ok()
    }

    /// Tells whether a script may run with them.
    pub fn apply(mut self, vm: &mut Vm) -> bool {
        if self.values.is_empty() && self.libraries.is_empty() {
            return true;
        }
        let declared = vm.extensions.iter().flat_map(|table| table.ini).map(|&(name, _)| name);
        for name in APPLIED_FIRST.into_iter().chain(declared) {
            if let Some(index) = self.values.keys().position(|given| *given == name) {
                let value = self.values.swap_remove_index(index).map(|(_, value)| value);
                vm.set_ini(name.as_bytes(), value, Stage::Startup);
            }
        }
        for library in self.libraries.iter().filter(|library| !library.is_empty()) {
            if !is_built_in(vm, library) {
                let message = alloc::format!("PHP Startup: {}", refusal(library));
                vm.raise(ErrorLevel::CORE_WARNING, message.as_str().into());
            }
        }
        let is_removed = |name: &Str| REMOVED.split(' ').any(|removed| *name == removed);
        let removed = self.values.iter().find(|(name, value)| is_removed(name) && ops::str_to_int(value) != 0);
        if let Some((name, _)) = removed {
            vm.fatal(format_args!("Directive '{name}' is no longer available in PHP"));
        }
        removed.is_none()
    }
}

/// Given a name such as `json`, `php_json.dll` or `/usr/lib/json.so`.
fn is_built_in(vm: &Vm, library: &[u8]) -> bool {
    let file = library.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    let name = file.split(|&byte| byte == b'.').next().unwrap_or_default();
    tables_of(vm, name.strip_prefix(b"php_").unwrap_or(name)).next().is_some()
}

fn refusal(library: &Str) -> alloc::string::String {
    alloc::format!("Unable to load dynamic library '{library}' (phpr has only its built-in extensions)")
}

/// Nothing can be loaded, so it succeeds only for an extension that is there already.
#[php_function]
fn dl(vm: &mut Vm, extension_filename: &Str) -> Result<bool> {
    if extension_filename.contains(&0) {
        return Err(vm.argument_error(1, "must not contain any null bytes"));
    }
    if !vm.ini_bool("enable_dl") {
        vm.function_warning("Dynamically loaded extensions aren't enabled");
    } else if extension_filename.len() >= 4096 {
        vm.function_warning("Filename exceeds the maximum allowed length of 4096 characters");
    } else if extension_filename.contains(&b'/') {
        vm.function_warning("Temporary module name should contain only filename");
    } else if is_built_in(vm, extension_filename) {
        return Ok(true);
    } else {
        vm.function_warning(refusal(extension_filename));
    }
    Ok(false)
}

#[php_function(returns = "array|string|false")]
fn get_cfg_var(vm: &mut Vm, option: &Str) -> Value {
    let (text, mut lists) = (vm.runtime.settings.configured.get(option).map(Value::from), Array::new());
    for [name, offset, value] in &vm.worker_state::<Sources>().lists {
        ini_syntax::add_entry(&mut lists, name, Some(offset.clone()), value.into());
    }
    text.or_else(|| lists.get(KeyRef::normalized(option)).cloned()).unwrap_or(Value::FALSE)
}

#[php_function]
pub fn php_ini_loaded_file(vm: &mut Vm) -> OrFalse<Str> {
    vm.runtime.settings.configured.get(&static_str!("cfg_file_path")).cloned()
}

#[php_function]
pub fn php_ini_scanned_files(vm: &mut Vm) -> OrFalse<Str> {
    let files: Vec<&[u8]> = vm.worker_state::<Sources>().scanned_files.iter().map(|file| &file[..]).collect();
    (!files.is_empty()).then(|| Str::concat(&[&files.join(&b",\n"[..]), b"\n"]))
}
