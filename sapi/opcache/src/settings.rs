//! The `opcache.*` settings.

use phpr_engine::prelude::*;
use phpr_engine::runtime::{Validator, parse_quantity, parse_switch};

/// How `opcache_get_configuration` shows a setting.
#[derive(Clone, Copy)]
enum Shown {
    Switch,
    Quantity,
    Megabytes,
    Percentage,
    Fraction,
    Text,
}

/// PHP's masks of where a setting can be changed.
const AT_STARTUP: u8 = 4;
const ANYWHERE: u8 = 7;

macro_rules! settings {
    ($($name:literal: $shown:ident $(= $default:literal)? $(in $access:ident)?,)*) => {
        pub const ACCESS: &[(&str, u8)] = &[$((concat!("opcache.", $name), AT_STARTUP $(| $access)?)),*];
        pub const DECLARED: &[(&str, Option<&str>)] = &[$($((concat!("opcache.", $name), Some($default)),)?)*];
        const DIRECTIVES: &[(&str, Shown)] = &[$((concat!("opcache.", $name), Shown::$shown)),*];
    };
}

// The one with no default is the engine's.
settings! {
    "enable": Switch = "1" in ANYWHERE,
    "enable_cli": Switch = "0",
    "use_cwd": Switch = "1",
    "validate_timestamps": Switch = "1" in ANYWHERE,
    "validate_permission": Switch = "0",
    "validate_root": Switch = "0",
    "dups_fix": Switch = "0" in ANYWHERE,
    "revalidate_path": Switch = "0" in ANYWHERE,
    "log_verbosity_level": Quantity = "1",
    "memory_consumption": Megabytes = "128",
    "interned_strings_buffer": Quantity = "8",
    "max_accelerated_files": Quantity = "10000",
    "max_wasted_percentage": Percentage = "5",
    "force_restart_timeout": Quantity = "180",
    "revalidate_freq": Quantity = "2" in ANYWHERE,
    "preferred_memory_model": Text = "",
    "blacklist_filename": Text = "",
    "max_file_size": Quantity = "0",
    "error_log": Text = "",
    "protect_memory": Switch = "0",
    "save_comments": Switch = "1",
    "record_warnings": Switch = "0",
    "enable_file_override": Switch = "0",
    "optimization_level": Quantity,
    "lockfile_path": Text = "/tmp",
    "file_cache": Text = "",
    "file_cache_read_only": Switch = "0",
    "file_cache_only": Switch = "0",
    "file_cache_consistency_checks": Switch = "1",
    "file_update_protection": Quantity = "2" in ANYWHERE,
    "opt_debug_level": Quantity = "0",
    "restrict_api": Text = "",
    "huge_code_pages": Switch = "0",
    "preload": Text = "",
    "preload_user": Text = "",
    "jit": Text = "tracing",
    "jit_buffer_size": Quantity = "128M",
    "jit_debug": Quantity = "0",
    "jit_bisect_limit": Quantity = "0",
    "jit_blacklist_root_trace": Quantity = "16",
    "jit_blacklist_side_trace": Quantity = "8",
    "jit_hot_func": Quantity = "127",
    "jit_hot_loop": Quantity = "61",
    "jit_hot_return": Quantity = "8",
    "jit_hot_side_exit": Quantity = "8",
    "jit_max_exit_counters": Quantity = "8192",
    "jit_max_loop_unrolls": Quantity = "8",
    "jit_max_polymorphic_calls": Quantity = "2",
    "jit_max_recursive_calls": Quantity = "2",
    "jit_max_recursive_returns": Quantity = "2",
    "jit_max_root_traces": Quantity = "1024",
    "jit_max_side_traces": Quantity = "128",
    "jit_prof_threshold": Fraction = "0.005",
    "jit_max_trace_length": Quantity = "1024",
}

pub const VALIDATORS: &[(&str, Validator)] = &[
    ("opcache.enable", accepts_enable),
    ("opcache.jit", accepts_jit),
    ("opcache.memory_consumption", |_, text| (8..=1 << 20).contains(&ops::str_to_int(text))),
    ("opcache.max_accelerated_files", |_, text| (200..=1_000_000).contains(&ops::str_to_int(text))),
    ("opcache.max_wasted_percentage", |_, text| (1..=50).contains(&ops::str_to_int(text))),
];

fn accepts_enable(vm: &mut Vm, text: &Str) -> bool {
    let is_refused = vm.location().is_some() && parse_switch(text) && !vm.ini_bool("opcache.enable");
    if is_refused {
        vm.warning("Zend OPcache can't be temporarily enabled (it may be only disabled until the end of request)");
    }
    !is_refused
}

/// Whether a value of `opcache.jit` turns the JIT on. There is one JIT, whichever of PHP's is named.
fn jit_switch(text: &[u8]) -> Option<bool> {
    match &text.to_ascii_lowercase()[..] {
        b"" | b"disable" | b"off" | b"no" | b"false" => Some(false),
        b"on" | b"yes" | b"true" | b"tracing" | b"function" => Some(true),
        digits if digits.len() <= 4 && digits.iter().all(u8::is_ascii_digit) => Some(!digits.ends_with(b"0")),
        _ => None,
    }
}

fn accepts_jit(vm: &mut Vm, text: &Str) -> bool {
    let is_valid = jit_switch(text).is_some();
    if !is_valid {
        let choices = r#""disable", "on", "off", "tracing", "function" or 4-digit number"#;
        vm.warning(format_args!("Invalid \"opcache.jit\" setting. Should be {choices}"));
    }
    is_valid
}

/// The size of the JIT's code memory, or `None` if the settings turn it off.
pub fn jit_buffer_size(vm: &mut Vm) -> Option<usize> {
    let is_on = vm.ini("opcache.jit").and_then(|text| jit_switch(&text)).unwrap_or(true);
    usize::try_from(vm.ini_int("opcache.jit_buffer_size")).ok().filter(|&size| is_on && size > 0)
}

pub fn memory(vm: &mut Vm) -> usize {
    (ops::str_to_int(&vm.ini("opcache.memory_consumption").unwrap_or_default()) as usize) << 20
}

/// PHP rounds the setting up to one of these.
pub fn slot_count(vm: &mut Vm) -> usize {
    const PRIMES: [usize; 12] = [223, 463, 983, 1979, 3907, 7963, 16229, 32531, 65407, 130987, 262237, 524521];
    let wanted = vm.ini_int("opcache.max_accelerated_files") as usize;
    PRIMES.into_iter().find(|&prime| prime >= wanted).unwrap_or(1_048_793)
}

pub fn directives(vm: &mut Vm) -> Array {
    let mut directives = Array::new();
    for &(name, shown) in DIRECTIVES {
        let text = vm.ini(name).unwrap_or_default();
        let value = match shown {
            Shown::Switch => Value::bool(parse_switch(&text)),
            Shown::Quantity => Value::int(parse_quantity(&text).0),
            Shown::Megabytes => Value::int(ops::str_to_int(&text) << 20),
            Shown::Percentage => Value::float(ops::str_to_int(&text) as f64 / 100.0),
            Shown::Fraction => Value::float(vm.to_float(&text.into())),
            Shown::Text => text.into(),
        };
        directives.set_named(name, value);
    }
    directives
}

/// What each `include` needs of the settings that a request can change.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    pub is_enabled: bool,
    /// In seconds; `None` if files are never looked at again.
    pub revalidation_period: Option<u64>,
    pub short_open_tag: bool,
    pub is_multibyte: bool,
}

/// With the generation of the settings that it was read from.
#[derive(Default)]
struct KnownPolicy(Option<(u64, Policy)>);

impl Policy {
    pub fn of(vm: &mut Vm) -> Policy {
        let generation = vm.runtime.settings.generation;
        if let Some((_, policy)) = vm.state::<KnownPolicy>().0.filter(|(known, _)| *known == generation) {
            return policy;
        }
        let period = vm.ini_int("opcache.revalidate_freq").max(0) as u64;
        let policy = Policy {
            is_enabled: vm.ini_bool("opcache.enable"),
            revalidation_period: vm.ini_bool("opcache.validate_timestamps").then_some(period),
            short_open_tag: vm.ini_bool("short_open_tag"),
            is_multibyte: vm.ini_bool("zend.multibyte"),
        };
        vm.state::<KnownPolicy>().0 = Some((generation, policy));
        policy
    }

    /// Whether a file that was last looked at in the second `checked_at` has to be looked at now.
    #[inline]
    pub fn is_due(&self, checked_at: u64, now: u64) -> bool {
        self.revalidation_period.is_some_and(|period| period == 0 || now.abs_diff(checked_at) > period)
    }
}
