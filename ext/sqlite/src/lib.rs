//! The bundled SQLite behind safe types that speak PHP's values. PDO's driver and the `SQLite3` class share it.
//!
//! SQLite calls back into PHP code, which may use the same connection and the same statements. So nothing here takes
//! `&mut self`, and a statement refuses to be changed while it is running.

mod attaching;
mod blob;
mod callback;
mod connection;
mod statement;

use std::ffi::{CStr, CString, c_char};

pub use blob::{BlobAccess, BlobAddress};
pub use callback::Dialect;
pub use connection::{Connection, Failure};
pub use libsqlite3_sys as codes;
pub use statement::{Parameter, Statement, Step, StorageClass};

pub fn version() -> &'static str {
    // SAFETY: SQLite gives a static string.
    unsafe { CStr::from_ptr(codes::sqlite3_libversion()) }.to_str().unwrap_or_default()
}

/// As in PHP, what follows a NUL byte is not seen.
fn c_string(text: &[u8]) -> CString {
    CString::new(text.split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default()
}

/// # Safety
/// `text` must be null or a C string.
unsafe fn copied(text: *const c_char) -> Option<phpr_engine::prelude::Str> {
    text.as_ref().map(|start| CStr::from_ptr(start).to_bytes().into())
}

/// # Safety
/// `start` must be null or lead to `length` bytes.
unsafe fn copied_bytes(start: *const std::ffi::c_void, length: i32) -> phpr_engine::prelude::Str {
    if start.is_null() {
        Default::default()
    } else {
        std::slice::from_raw_parts(start.cast::<u8>(), length as usize).into()
    }
}

/// For use between single quotes in SQL.
pub fn escaped(text: &[u8]) -> Vec<u8> {
    text.split(|&byte| byte == b'\'').collect::<Vec<_>>().join(&b"''"[..])
}
