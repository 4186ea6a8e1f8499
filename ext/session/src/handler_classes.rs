//! The interfaces of save handlers, and `SessionHandler`, which lets a script's handler extend the file store.

use phpr_engine::prelude::*;

use crate::settings::requires;
use crate::{file_store, id, session};

pub struct SessionHandlerInterface;

#[php_class(interface)]
impl SessionHandlerInterface {
    fn open(this: &Object, path: &Str, name: &Str) -> bool;
    fn close(this: &Object) -> bool;
    fn read(this: &Object, id: &Str) -> OrFalse<Str>;
    fn write(this: &Object, id: &Str, data: &Str) -> bool;
    fn destroy(this: &Object, id: &Str) -> bool;
    fn gc(this: &Object, #[name("max_lifetime")] max_lifetime: i64) -> OrFalse<i64>;
}

pub struct SessionIdInterface;

#[php_class(interface)]
impl SessionIdInterface {
    #[php(name = "create_sid")]
    fn create_sid(this: &Object) -> Str;
}

pub struct SessionUpdateTimestampHandlerInterface;

#[php_class(interface)]
impl SessionUpdateTimestampHandlerInterface {
    fn validate_id(this: &Object, id: &Str) -> bool;
    fn update_timestamp(this: &Object, id: &Str, data: &Str) -> bool;
}

#[derive(Default)]
pub struct SessionHandler {
    is_open: bool,
}

fn require_session(vm: &mut Vm) -> Result {
    if session(vm).is_active { Ok(()) } else { Err(vm.error("Session is not active")) }
}

/// Warns if it is not.
fn is_open(vm: &mut Vm) -> Result<bool> {
    require_session(vm)?;
    let is_open = vm.state::<SessionHandler>().is_open;
    Ok(requires(vm, is_open, "Parent session handler is not open"))
}

#[php_class(implements("SessionHandlerInterface", "SessionIdInterface"))]
impl SessionHandler {
    fn open(vm: &mut Vm, _this: &Object, path: &Str, _name: &Str) -> Result<bool> {
        require_session(vm)?;
        let opened = file_store::open(vm, path);
        vm.state::<SessionHandler>().is_open |= opened;
        Ok(opened)
    }

    fn close(vm: &mut Vm, _this: &Object) -> Result<bool> {
        let was_open = is_open(vm)?;
        vm.state::<SessionHandler>().is_open = false;
        file_store::close(vm);
        Ok(was_open)
    }

    fn read(vm: &mut Vm, _this: &Object, id: &Str) -> Result<OrFalse<Str>> {
        Ok(is_open(vm)?.then(|| file_store::read(vm, id)).flatten())
    }

    fn write(vm: &mut Vm, _this: &Object, id: &Str, data: &Str) -> Result<bool> {
        Ok(is_open(vm)? && file_store::write(vm, id, data))
    }

    fn destroy(vm: &mut Vm, _this: &Object, id: &Str) -> Result<bool> {
        Ok(is_open(vm)? && file_store::destroy(vm, id))
    }

    fn gc(vm: &mut Vm, _this: &Object, #[name("max_lifetime")] max_lifetime: i64) -> Result<OrFalse<i64>> {
        Ok(is_open(vm)?.then(|| file_store::collect(vm, max_lifetime)).flatten())
    }

    #[php(name = "create_sid")]
    fn create_sid(vm: &mut Vm, _this: &Object) -> Result<Str> {
        require_session(vm).and_then(|()| id::generate(vm))
    }
}
