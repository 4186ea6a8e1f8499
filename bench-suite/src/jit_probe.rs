//! Finds out whether a PHP rival that was asked for its JIT really has it.
//!
//! PHP says nothing when `opcache.enable_cli` is missing, when an extension rules the JIT out, or when a script is
//! too fresh to be cached. Each would flatter phpr.

use std::path::PathBuf;

use crate::{Engine, process};

const PROBE: &str = r#"<?php
$status = function_exists('opcache_get_status') ? opcache_get_status(false) : false;
echo "\n", empty($status['jit']['on']) ? 'off' : (int) ini_get('opcache.file_update_protection');
"#;

pub fn warning(rival: &Engine, scripts: &[PathBuf]) -> Option<String> {
    if !asks_for_jit(rival) {
        return None;
    }
    // A rival that cannot run at all is reported by the measuring that follows.
    let probe = process::temporary_script(PROBE).ok()?;
    let output = process::run(rival, probe.path()).ok()?.output;
    let name = &rival.name;
    let Ok(protected_seconds) = String::from_utf8_lossy(&output).lines().last()?.parse::<u64>() else {
        return Some(format!(
            "`{name}` was asked for its JIT but has it off; it needs -d opcache.enable_cli=1 -d opcache.jit=tracing \
             and an opcache.jit_buffer_size above 0"
        ));
    };
    let age = |script: &PathBuf| Some(script.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default());
    let fresh = scripts.iter().find(|script| age(script).is_some_and(|age| age.as_secs() < protected_seconds))?;
    Some(format!(
        "`{name}` has its JIT off for a file as fresh as {}; add -d opcache.file_update_protection=0",
        fresh.display()
    ))
}

/// The last `opcache.jit` setting decides; without one, a buffer size shows what was meant.
fn asks_for_jit(rival: &Engine) -> bool {
    let setting = |key: &str| {
        rival.arguments.iter().rev().find_map(|word| Some(word.to_str()?.split_once(key)?.1.to_ascii_lowercase()))
    };
    match setting("opcache.jit=") {
        Some(mode) => !matches!(mode.as_str(), "" | "0" | "off" | "no" | "false" | "disable"),
        None => setting("opcache.jit_buffer_size=").is_some_and(|size| size != "0"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_setting_says_whether_the_jit_was_asked_for() {
        for (command, expected) in [
            ("php -n", false),
            ("php -d opcache.jit=tracing", true),
            ("php -dopcache.jit=1255", true),
            ("php -d opcache.jit_buffer_size=64M", true),
            ("php -d opcache.jit=tracing -d opcache.jit_buffer_size=64M -d opcache.jit=Off", false),
        ] {
            assert_eq!(asks_for_jit(&Engine::parse(command).unwrap()), expected, "{command}");
        }
    }
}
