//! Times that mean the same in every process.

use std::time::{Duration, SystemTime};

use nix::time::ClockId;

pub fn monotonic() -> Duration {
    ClockId::CLOCK_MONOTONIC.now().map_or(Duration::ZERO, Duration::from)
}

pub fn unix_seconds() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64
}

/// In the system's time zone, by a `strftime` pattern.
pub fn local_time(seconds: i64, pattern: &std::ffi::CStr) -> String {
    let mut text = [0u8; 64];
    // SAFETY: zero is valid for `tm`, and each call writes only within what it is given.
    let length = unsafe {
        let mut fields = std::mem::zeroed();
        libc::localtime_r(&(seconds as _), &mut fields);
        libc::strftime(text.as_mut_ptr().cast(), text.len(), pattern.as_ptr(), &fields)
    };
    String::from_utf8_lossy(&text[..length]).into_owned()
}
