//! Ending the process from inside an operation that cannot be told to stop.
//!
//! Values may be half made and a trace may hold variables in registers, so no PHP code runs and no argument is shown.

#![cfg_attr(feature = "system-heap", allow(dead_code))]

use std::cell::Cell;
use std::fmt;
use std::io::{Cursor, Write};

use phpr_engine::Vm;
use phpr_engine::runtime::Stage;

use crate::stdout;

const FATAL_STATUS: i32 = 255;
/// As `timeout` and PHP have it.
const TIMED_OUT_STATUS: i32 = 124;

thread_local! {
    static VM: Cell<*mut Vm> = const { Cell::new(std::ptr::null_mut()) };
}

/// The VM must last as long as the thread.
pub fn watch(vm: &mut Vm) {
    VM.set(vm);
}

/// Whether this thread is running PHP code, or a built-in for it.
pub fn is_in_script() -> bool {
    // SAFETY: a field of this thread's own VM is read.
    !VM.get().is_null() && unsafe { !(*VM.get()).fp.is_null() }
}

/// Allocates nothing, so that it serves a signal handler too.
fn end_saying(message: fmt::Arguments<'_>, status: i32) -> ! {
    let mut line = Cursor::new([0; 1024]);
    _ = writeln!(line, "{message}");
    stdout::flush();
    // SAFETY: the bytes up to the position are written.
    unsafe {
        libc::write(libc::STDERR_FILENO, line.get_ref().as_ptr().cast(), line.position() as usize);
        libc::_exit(status)
    }
}

fn end_with(size: usize, report: fn(&mut Vm, usize) -> phpr_engine::Throw) -> ! {
    // SAFETY: whoever had borrowed the VM is never returned to.
    let Some(vm) = (unsafe { VM.take().as_mut() }) else {
        end_saying(format_args!("Fatal error: Out of memory (tried to allocate {size} bytes)"), FATAL_STATUS)
    };
    vm.unwinding = None;
    vm.set_ini(b"fatal_error_backtraces", Some("0".into()), Stage::Running);
    report(vm, size);
    vm.host.flush();
    stdout::flush();
    crate::exit_now(FATAL_STATUS)
}

pub fn end_over_memory_limit(size: usize) -> ! {
    end_with(size, Vm::memory_exhausted)
}

pub fn end_out_of_memory(size: usize) -> ! {
    end_with(size, Vm::out_of_memory)
}

pub fn end_out_of_time(seconds: u32, grace: u32) -> ! {
    // SAFETY: the thread is stopped inside one operation, and frames are linked only while they are valid.
    let place = unsafe { VM.get().as_ref() }.and_then(Vm::location);
    let (file, line) = place.map_or(("Unknown", 0), |(file, line)| (str::from_utf8(file).unwrap_or("Unknown"), line));
    let limit = format_args!("Maximum execution time of {seconds}+{grace} seconds exceeded (terminated)");
    end_saying(format_args!("\nFatal error: {limit} in {file} on line {line}"), TIMED_OUT_STATUS)
}
