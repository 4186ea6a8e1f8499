//! Asking QEMU to use its own machine's files.

use core::arch::asm;
use core::ffi::CStr;

pub const APPLICATION_EXIT: usize = 0x20026;

pub enum Operation {
    Open = 0x01,
    Write = 0x05,
    Read = 0x06,
    Seek = 0x0a,
    Exit = 0x20,
}

pub enum Mode {
    Read = 1,
    Update = 3,
    Write = 4,
    Append = 8,
}

/// # Safety
/// The parameters must be those that the operation takes.
#[inline(never)]
pub unsafe fn call(operation: Operation, parameters: &[usize]) -> usize {
    let answer;
    // QEMU knows the call by these three instructions, uncompressed and in one page.
    asm!(
        ".balign 16",
        ".option push",
        ".option norvc",
        "slli zero, zero, 0x1f",
        "ebreak",
        "srai zero, zero, 7",
        ".option pop",
        inout("a0") operation as usize => answer,
        in("a1") parameters.as_ptr(),
        options(nostack),
    );
    answer
}

/// The handle, or all ones.
pub fn open(path: &CStr, mode: Mode) -> usize {
    // SAFETY: QEMU only reads the path.
    unsafe { call(Operation::Open, &[path.as_ptr().expose_provenance(), mode as usize, path.count_bytes()]) }
}
