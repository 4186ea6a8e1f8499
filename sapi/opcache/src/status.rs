//! What `opcache_get_status` reports.

use phpr_engine::prelude::*;
use phpr_engine::runtime::calendar::date_from_days;

use crate::cache::Opcache;
use crate::settings::Policy;
use crate::shared::{Number, Shared};

macro_rules! record {
    ($($key:literal => $value:expr),* $(,)?) => {{
        let mut record = Array::new();
        $(record.set_named($key, $value);)*
        record
    }};
}
pub(crate) use record;

fn int(number: &Number) -> i64 {
    number.get() as i64
}

/// As C's `asctime`, in UTC.
fn time_text(seconds: u64) -> String {
    const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let days = seconds / 86_400;
    let (year, month, day) = date_from_days(days as i64);
    let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    let (weekday, month) = (WEEKDAYS[days as usize % 7], MONTHS[month as usize - 1]);
    format!("{weekday} {month} {day:2} {hour:02}:{minute:02}:{second:02} {year}")
}

fn scripts(shared: &Shared, policy: Policy) -> Array {
    let (mut scripts, Some(table)) = (Array::new(), shared.lock()) else { return Array::new() };
    for slot in table.entries() {
        let path = Str::from(table.path_of(slot));
        let mut script = record! {
            "full_path" => &path,
            "hits" => int(&slot.hits),
            "memory_consumption" => slot.memory(),
            "last_used" => time_text(slot.used_at.get()),
            "last_used_timestamp" => int(&slot.used_at),
        };
        if let Some(period) = policy.revalidation_period {
            script.set_named("timestamp", slot.origin().modified as i64);
            script.set_named("revalidate", int(&slot.checked_at).saturating_add(period as i64));
        }
        scripts.set(&path, script);
    }
    scripts
}

fn statistics(cache: &Opcache, shared: &Shared) -> Array {
    let counts = shared.statistics();
    let (hits, misses) = (int(&counts.hits), int(&counts.misses));
    record! {
        "num_cached_scripts" => shared.script_count(),
        "num_cached_keys" => shared.script_count(),
        "max_cached_keys" => shared.slot_count(),
        "hits" => hits,
        "start_time" => cache.start_time as i64,
        "last_restart_time" => int(&counts.last_restart_time),
        // A full cache evicts instead.
        "oom_restarts" => 0,
        "hash_restarts" => 0,
        "manual_restarts" => int(&counts.manual_restarts),
        "misses" => misses,
        "blacklist_misses" => 0,
        "blacklist_miss_ratio" => 0.0,
        "opcache_hit_rate" => hits as f64 * 100.0 / (hits + misses).max(1) as f64,
        "oom_evictions" => int(&counts.oom_evictions),
        "hash_evictions" => int(&counts.hash_evictions),
        "crash_restarts" => int(&counts.crash_restarts),
    }
}

/// The numbers for a JIT that is on are PHP's for `tracing`.
fn jit() -> Array {
    let memory = crate::jit_memory();
    let (size, used) = memory.unwrap_or_default();
    let if_on = |number: i64| if memory.is_some() { number } else { 0 };
    record! {
        "enabled" => memory.is_some(),
        "on" => memory.is_some(),
        "kind" => if_on(5),
        "opt_level" => if_on(4),
        "opt_flags" => if_on(6),
        "buffer_size" => size,
        "buffer_free" => size.saturating_sub(used),
    }
}

pub fn status(vm: &mut Vm, cache: &Opcache, include_scripts: bool) -> Array {
    let policy = Policy::of(vm);
    let mut status = record! { "opcache_enabled" => policy.is_enabled && cache.shared.is_some() };
    if cache.file_cache.is_some() {
        status.set_named("file_cache", vm.ini("opcache.file_cache"));
    }
    let Some(shared) = &cache.shared else {
        status.set_named("file_cache_only", true);
        return status;
    };
    let counts = shared.statistics();
    status.set_named("cache_full", counts.hash_evictions.get() + counts.oom_evictions.get() > 0);
    status.set_named("restart_pending", false);
    status.set_named("restart_in_progress", false);
    let used = shared.used_memory();
    // Space is free again as soon as its script goes.
    let memory = record! {
        "used_memory" => used,
        "free_memory" => shared.memory() - used,
        "wasted_memory" => 0,
        "current_wasted_percentage" => 0.0,
    };
    status.set_named("memory_usage", memory);
    // Strings are kept in their scripts' images.
    let strings = record! { "buffer_size" => 0, "used_memory" => 0, "free_memory" => 0, "number_of_strings" => 0 };
    status.set_named("interned_strings_usage", strings);
    status.set_named("opcache_statistics", statistics(cache, shared));
    if let Some(preloaded) = cache.preloading.borrow().statistics() {
        status.set_named("preload_statistics", preloaded);
    }
    if include_scripts {
        status.set_named("scripts", scripts(shared, policy));
    }
    status.set_named("jit", jit());
    status
}
