//! `open_basedir` for the files that SQL itself names, in `ATTACH` and `VACUUM INTO`.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::ptr;
use std::rc::Rc;

use libsqlite3_sys::{SQLITE_ATTACH, SQLITE_DENY, SQLITE_OK, sqlite3_set_authorizer};
use phpr_engine::prelude::Vm;
use phpr_ext_files::basedir;

use crate::{Connection, copied};

/// # Safety
/// `action` and `path` must be what SQLite gave an authorizer of the connection that `lent` belongs to.
pub(crate) unsafe fn permits(lent: &Cell<*mut Vm>, action: c_int, path: *const c_char) -> bool {
    if action != SQLITE_ATTACH {
        return true;
    }
    let address = lent.replace(ptr::null_mut());
    // A name that SQL computes is not known yet, and a URI can spell a path in ways that only SQLite reads.
    let is_allowed = |vm: &mut Vm| {
        !basedir::is_in_effect(vm)
            || copied(path).is_some_and(|path| {
                matches!(&path[..], b"" | b":memory:") || !path.starts_with(b"file:") && basedir::allows(vm, &path)
            })
    };
    let is_permitted = address.as_mut().is_some_and(is_allowed);
    lent.set(address);
    is_permitted
}

unsafe extern "C" fn guard(
    lent: *mut c_void,
    action: c_int,
    path: *const c_char,
    _: *const c_char,
    _: *const c_char,
    _: *const c_char,
) -> c_int {
    if permits(&*lent.cast(), action, path) { SQLITE_OK } else { SQLITE_DENY }
}

impl Connection {
    /// Sets the authorizer for when the script has none. The restriction may begin after the database is opened.
    pub(crate) fn guard_attaching(&self) -> c_int {
        // SAFETY: `vm` is dropped after the database is closed.
        unsafe { sqlite3_set_authorizer(self.raw, Some(guard), Rc::as_ptr(&self.vm).cast_mut().cast()) }
    }
}
