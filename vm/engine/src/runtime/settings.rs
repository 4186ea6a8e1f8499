//! The settings that `php.ini`, `-d` and `ini_set` change.
//!
//! Extensions list names and defaults in static tables. A setting gets an entry here when it is first used.

use phpr_value::ops::{self, Precision};
use phpr_value::string::bytes_equal;
use phpr_value::{Str, heap};

use super::{ErrorLevel, parse_quantity};
use crate::Vm;
use crate::builtin::Index;

pub(crate) const CORE_SETTINGS: &[(&str, Option<&str>)] = &[
    ("allow_url_fopen", Some("1")),
    ("allow_url_include", Some("0")),
    ("arg_separator.input", Some("&")),
    ("arg_separator.output", Some("&")),
    ("auto_append_file", None),
    ("auto_prepend_file", None),
    ("default_charset", Some("UTF-8")),
    ("default_mimetype", Some("text/html")),
    ("disable_functions", Some("")),
    ("display_errors", Some("1")),
    ("display_startup_errors", Some("1")),
    ("error_append_string", None),
    ("error_log", None),
    ("error_prepend_string", None),
    ("error_reporting", None),
    ("fatal_error_backtraces", Some("1")),
    ("html_errors", Some("0")),
    ("ignore_repeated_errors", Some("0")),
    ("ignore_repeated_source", Some("0")),
    ("ignore_user_abort", Some("0")),
    ("include_path", Some(".:")),
    ("input_encoding", None),
    ("internal_encoding", None),
    ("log_errors", Some("0")),
    ("max_execution_time", Some("0")),
    ("max_memory_limit", Some("-1")),
    ("memory_limit", Some("128M")),
    ("opcache.optimization_level", Some("0x7FFEBFFF")),
    ("output_buffering", Some("0")),
    ("output_encoding", None),
    ("output_handler", None),
    ("precision", Some("14")),
    ("serialize_precision", Some("-1")),
    ("short_open_tag", Some("1")),
    ("sys_temp_dir", None),
    ("variables_order", Some("EGPCS")),
    ("zend.assertions", Some("1")),
    ("zend.enable_gc", Some("1")),
    ("zend.exception_ignore_args", Some("0")),
    ("zend.exception_string_param_max_len", Some("15")),
    ("zend.multibyte", Some("0")),
    ("zend.script_encoding", None),
];

pub(crate) const CORE_ACCESS: &[(&str, u8)] = &[
    ("allow_url_fopen", 4),
    ("allow_url_include", 4),
    ("arg_separator.input", 6),
    ("auto_append_file", 6),
    ("auto_prepend_file", 6),
    ("disable_functions", 4),
    ("max_memory_limit", 4),
    ("opcache.optimization_level", 4),
    ("output_buffering", 6),
    ("output_handler", 6),
    ("short_open_tag", 6),
    ("sys_temp_dir", 4),
    ("variables_order", 6),
    ("zend.multibyte", 2),
];
const CHANGEABLE_BY_SCRIPTS: u8 = 1;
const CHANGEABLE_BY_SYSTEM: u8 = 4;
const CHANGEABLE_ANYWHERE: u8 = 7;
const RECENT: usize = 31;
const DEFAULT_MEMORY_LIMIT: usize = 128 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stage {
    Startup,
    Running,
}

#[derive(Clone)]
pub struct Setting {
    pub name: &'static str,
    pub value: Option<Str>,
    /// What the script started with.
    pub initial: Option<Str>,
    /// PHP's mask of `INI_USER`, `INI_PERDIR` and `INI_SYSTEM`.
    pub access: u8,
}

/// Decides whether a setting may take a value, and gives its own warning if not.
pub type Validator = fn(&mut Vm, &Str) -> bool;

/// A setting's name, the generation in which it was asked for, and its value then.
type RecentAnswer = (&'static [u8], u64, Option<Str>);

pub struct Settings {
    /// Names and defaults. Libraries keep asking for settings that do not exist.
    declared: Index<&'static (&'static str, Option<&'static str>)>,
    used: hashbrown::HashMap<&'static [u8], Setting>,
    /// Built-ins ask on every call, so the last answers are kept.
    recent: [Option<RecentAnswer>; RECENT],
    /// The names of those that have been set since the request began, at any stage.
    changed: hashbrown::HashSet<&'static str>,
    /// Goes up at each change, so that an extension can keep what it derives from settings.
    pub generation: u64,
    /// What the host was configured with, known to an extension or not, for `get_cfg_var`.
    pub configured: crate::NameTable<Str>,

    /// A value that the host configured is being applied.
    pub is_starting: bool,
    pub assertions_run: bool,
    pub(crate) optimizes: bool,
    pub(super) exceptions_ignore_arguments: bool,
    pub(super) memory_limit: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        heap::set_limit(DEFAULT_MEMORY_LIMIT);
        Settings {
            declared: Default::default(),
            used: Default::default(),
            recent: Default::default(),
            changed: Default::default(),
            generation: 0,
            configured: Default::default(),

            is_starting: false,
            assertions_run: true,
            optimizes: true,
            exceptions_ignore_arguments: false,
            memory_limit: Some(DEFAULT_MEMORY_LIMIT),
        }
    }
}

/// What each request starts with. Its strings are interned.
#[derive(Clone)]
pub(super) struct Baseline {
    settings: alloc::rc::Rc<[Setting]>,
    configured: alloc::rc::Rc<crate::NameTable<Str>>,
}

impl Settings {
    pub(super) fn baseline(&self) -> Baseline {
        let lasting = |setting: &Setting| {
            let value = setting.value.as_ref().map(Str::intern);
            Setting { initial: value.clone(), value, ..setting.clone() }
        };
        let configured = self.configured.iter().map(|(name, value)| (Str::intern(name), Str::intern(value)));
        Baseline {
            settings: self.changed.iter().filter_map(|name| self.used.get(name.as_bytes())).map(lasting).collect(),
            configured: alloc::rc::Rc::new(configured.collect()),
        }
    }

    /// Keeps only the entries that hold their defaults.
    pub(super) fn end_request(&mut self) {
        let Settings { mut used, changed, generation, .. } = core::mem::take(self);
        changed.iter().for_each(|name| _ = used.remove(name.as_bytes()));
        (self.used, self.generation) = (used, generation + 1);
    }
}

/// Whether a setting's text means "on".
pub fn parse_switch(text: &[u8]) -> bool {
    [&b"on"[..], b"yes", b"true"].iter().any(|word| text.eq_ignore_ascii_case(word)) || ops::str_to_int(text) != 0
}

impl Vm {
    /// `None` if no extension has such a setting.
    pub fn setting(&mut self, name: &[u8]) -> Option<Setting> {
        if let Some(setting) = self.runtime.settings.used.get(name) {
            return Some(setting.clone());
        }
        let all = || self.extensions.iter().flat_map(|extension| extension.ini).map(|entry| (entry.0, entry));
        let &(name, default) = self.runtime.settings.declared.find(name, <[u8]>::eq, all)?;
        let value = default.map(Str::intern);
        let mut restricted = self.extensions.iter().flat_map(|extension| extension.ini_access);
        let access = restricted.find(|(known, _)| *known == name).map_or(CHANGEABLE_ANYWHERE, |&(_, mask)| mask);
        let setting = Setting { name, initial: value.clone(), value, access };
        self.runtime.settings.used.insert(name.as_bytes(), setting.clone());
        Some(setting)
    }

    /// Inlined, so that a constant name's place is known and comparing it takes no loop.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn ini(&mut self, name: &str) -> Option<Str> {
        let (settings, name) = (&self.runtime.settings, name.as_bytes());
        let index = (name.len()
            + name
                .first()
                .zip(name.last())
                .map_or(0, |(&first, &last)| 3 * usize::from(first) + 7 * usize::from(last)))
            % RECENT;
        match &settings.recent[index] {
            Some((known, generation, value)) if *generation == settings.generation && bytes_equal(known, name) => {
                value.clone()
            }
            _ => self.recall_setting(name, index),
        }
    }

    #[inline(never)]
    fn recall_setting(&mut self, name: &[u8], index: usize) -> Option<Str> {
        let Setting { name, value, .. } = self.setting(name)?;
        let settings = &mut self.runtime.settings;
        settings.recent[index] = Some((name.as_bytes(), settings.generation, value.clone()));
        value
    }

    pub fn ini_int(&mut self, name: &str) -> i64 {
        self.ini(name).map_or(0, |text| parse_quantity(&text).0)
    }

    pub fn ini_bool(&mut self, name: &str) -> bool {
        self.ini(name).is_some_and(|text| parse_switch(&text))
    }

    /// Changes a setting, and tells whether it exists and took the value.
    pub fn set_ini(&mut self, name: &[u8], value: Option<Str>, stage: Stage) -> bool {
        if stage == Stage::Startup {
            self.runtime.settings.configured.insert(name.into(), value.clone().unwrap_or_default());
        }
        let Some(mut setting) = self.setting(name) else { return false };
        if stage == Stage::Running && setting.access & CHANGEABLE_BY_SCRIPTS == 0 {
            return false;
        }
        self.runtime.settings.is_starting = stage == Stage::Startup;
        let value = if name == b"memory_limit" { value.map(|limit| self.cap_memory_limit(limit)) } else { value };
        let is_accepted = self.apply_setting(&setting, value.as_ref(), stage);
        self.runtime.settings.is_starting = false;
        if !is_accepted {
            return false;
        }
        if stage == Stage::Startup {
            setting.initial.clone_from(&value);
        }
        setting.value = value;
        self.runtime.settings.generation += 1;
        self.runtime.settings.changed.insert(setting.name);
        self.runtime.settings.used.insert(setting.name.as_bytes(), setting);
        true
    }

    /// Keeps scripts from changing a setting that has just been set.
    pub fn lock_setting(&mut self, name: &[u8]) {
        self.runtime.settings.used.get_mut(name).into_iter().for_each(|setting| setting.access = CHANGEABLE_BY_SYSTEM);
    }

    /// Applies the settings again, for what they do to the engine, the extensions and the host.
    pub(super) fn restore_settings(&mut self, baseline: &Baseline) {
        self.host.set_time_limit(None);
        self.runtime.settings.configured.clone_from(&baseline.configured);
        // Whatever there is to say about them was said at start-up.
        let mut reporting = core::mem::replace(&mut self.runtime.error_reporting, 0);
        for setting in baseline.settings.iter() {
            self.apply_setting(setting, setting.value.as_ref(), Stage::Startup);
            self.runtime.settings.changed.insert(setting.name);
            self.runtime.settings.used.insert(setting.name.as_bytes(), setting.clone());
            self.runtime.settings.generation += 1;
            if setting.name == "error_reporting" {
                reporting = core::mem::replace(&mut self.runtime.error_reporting, 0);
            }
        }
        (self.runtime.error_reporting, self.runtime.errors.last) = (reporting, None);
    }

    fn apply_setting(&mut self, setting: &Setting, value: Option<&Str>, stage: Stage) -> bool {
        let text = value.cloned().unwrap_or_default();
        let number = ops::str_to_int(&text);
        match setting.name {
            "error_reporting" => self.runtime.error_reporting = value.map_or(ErrorLevel::ALL.bits(), |_| number),
            "precision" | "serialize_precision" if number < -1 => return false,
            "precision" => ops::set_precision(Precision::from_setting(number)),
            "include_path" | "arg_separator.output" => return !text.is_empty(),
            "default_charset" | "default_mimetype" => return !text.iter().any(|byte| b"\0\r\n".contains(byte)),
            "allow_url_include" if parse_switch(&text) => {
                self.deprecated("Directive 'allow_url_include' is deprecated")
            }
            "max_execution_time" => self.restart_time_limit(number),
            "memory_limit" => return self.apply_memory_limit(&text),
            "max_memory_limit" if parse_quantity(&text).0 >= 0 => {
                let limit = self.ini("memory_limit").unwrap_or_default();
                if parse_quantity(&limit).0 as u64 > parse_quantity(&text).0 as u64 {
                    return self.set_ini(b"memory_limit", Some(text), stage);
                }
            }
            "opcache.optimization_level" => self.runtime.settings.optimizes = parse_quantity(&text).0 != 0,
            "zend.assertions" => {
                let before = self.ini_int("zend.assertions");
                if stage == Stage::Running && before != number && before.min(number) < 0 {
                    self.warning("zend.assertions may be completely enabled or disabled only in php.ini");
                    return false;
                }
                self.runtime.settings.assertions_run = number > 0;
            }
            "zend.exception_ignore_args" => self.runtime.settings.exceptions_ignore_arguments = parse_switch(&text),
            "zend.exception_string_param_max_len" => return (0..=1_000_000).contains(&number),
            name => {
                let validator = self
                    .extensions
                    .iter()
                    .flat_map(|extension| extension.ini_validators)
                    .find(|(known, _)| *known == name);
                return validator.is_none_or(|(_, accepts)| accepts(self, &text));
            }
        }
        true
    }

    fn cap_memory_limit(&mut self, limit: Str) -> Str {
        let (wanted, most) = (parse_quantity(&limit).0, self.ini_int("max_memory_limit"));
        // As unsigned numbers, "no limit" is the greatest.
        if wanted as u64 <= most as u64 {
            return limit;
        }
        if wanted != -1 {
            self.warning(format_args!(
                "Failed to set memory_limit to {wanted} bytes. Setting to max_memory_limit instead (currently: {most} bytes)"
            ));
        }
        self.ini("max_memory_limit").unwrap_or(limit)
    }

    fn apply_memory_limit(&mut self, text: &[u8]) -> bool {
        let (bytes, complaint) = parse_quantity(text);
        if let Some(complaint) = complaint {
            self.warning(format_args!("Invalid \"memory_limit\" setting. {complaint}"));
        }
        let (limit, held) = (usize::try_from(bytes).ok(), heap::reserved());
        if limit.is_some_and(|limit| limit < held) {
            self.warning(format_args!(
                "Failed to set memory limit to {bytes} bytes (Current memory usage is {held} bytes)"
            ));
            return false;
        }
        self.runtime.settings.memory_limit = limit;
        heap::set_limit(limit.unwrap_or(usize::MAX));
        true
    }
}
