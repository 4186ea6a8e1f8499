//! Functions that only the C library has.

#![allow(unsafe_code)]

use std::ffi::CString;

use nix::errno::Errno;
use nix::libc;
use phpr_engine::prelude::*;

#[php_function]
fn sys_getloadavg() -> OrFalse<Array> {
    let mut loads = [0.0; 3];
    // SAFETY: there is room for three.
    (unsafe { libc::getloadavg(loads.as_mut_ptr(), 3) } == 3).then(|| loads.into_iter().collect())
}

#[php_function]
fn proc_nice(vm: &mut Vm, priority: i64) -> bool {
    Errno::clear();
    // SAFETY: it touches no memory. Any result may be a priority, so only `errno` tells a failure.
    unsafe { libc::nice(priority as i32) };
    let succeeded = Errno::last_raw() == 0;
    if !succeeded {
        vm.function_warning("Only a super user may attempt to increase the priority of a process");
    }
    succeeded
}

fn until_nul(text: &[u8]) -> CString {
    CString::new(text.split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default()
}

#[php_function(deprecated(
    since = "8.2",
    message = "use date_parse_from_format() (for locale-independent parsing), or IntlDateFormatter::parse() (for locale-dependent parsing) instead"
))]
fn strptime(timestamp: &[u8], format: &[u8]) -> OrFalse<Array> {
    let (text, format) = (until_nul(timestamp), until_nul(format));
    // SAFETY: zero is a value of every field, and both strings end in NUL.
    let (time, end) = unsafe {
        let mut time: libc::tm = std::mem::zeroed();
        let end = libc::strptime(text.as_ptr(), format.as_ptr(), &mut time);
        (time, end)
    };
    let unparsed = text.as_bytes().get(end.addr().checked_sub(text.as_ptr().addr())?..)?;
    let mut parts = Array::new();
    let names = ["tm_sec", "tm_min", "tm_hour", "tm_mday", "tm_mon", "tm_year", "tm_wday", "tm_yday"];
    let numbers =
        [time.tm_sec, time.tm_min, time.tm_hour, time.tm_mday, time.tm_mon, time.tm_year, time.tm_wday, time.tm_yday];
    names.into_iter().zip(numbers).for_each(|(name, number)| parts.set_named(name, i64::from(number)));
    parts.set_named("unparsed", unparsed);
    Some(parts)
}

/// The local time as the system's log wants it, such as `Mar  7 09:05:00`.
pub fn log_time(seconds: u64) -> Vec<u8> {
    let mut text = [0_u8; 32];
    // SAFETY: zero is a value of every field, and `strftime` is told the buffer's size.
    let length = unsafe {
        let mut time: libc::tm = std::mem::zeroed();
        libc::localtime_r(&(seconds as _), &mut time);
        libc::strftime(text.as_mut_ptr().cast(), text.len(), c"%b %e %T".as_ptr(), &time)
    };
    text[..length].to_vec()
}

/// Tells whether it slept that long; a signal ends it, as it would not end `thread::sleep`.
pub fn nap(time: std::time::Duration) -> bool {
    // SAFETY: the call only reads the time.
    unsafe { libc::nanosleep(nix::sys::time::TimeSpec::from(time).as_ref(), std::ptr::null_mut()) == 0 }
}
