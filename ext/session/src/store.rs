//! The operations on wherever sessions are kept.

use phpr_engine::prelude::*;

use crate::user_store::{self, Operation, UserStore};
use crate::{file_store, id, setting};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store {
    Files,
    User,
}

impl Store {
    pub fn configured(vm: &mut Vm) -> Option<Store> {
        let name = setting(vm, "session.save_handler");
        [Store::Files, Store::User].into_iter().find(|store| name.eq_ignore_ascii_case(store.name().as_bytes()))
    }

    /// For a session that has started, and so has one.
    pub fn current(vm: &mut Vm) -> Store {
        Store::configured(vm).unwrap_or(Store::Files)
    }

    pub fn name(self) -> &'static str {
        match self {
            Store::Files => "files",
            Store::User => "user",
        }
    }

    /// How PHP's messages name it.
    pub fn described(self, vm: &mut Vm) -> String {
        format!("{} (path: {})", self.name(), setting(vm, "session.save_path"))
    }

    pub fn open(self, vm: &mut Vm) -> Result<bool> {
        let (path, name) = (setting(vm, "session.save_path"), setting(vm, "session.name"));
        if self == Store::Files {
            return Ok(file_store::open(vm, &path));
        }
        let outcome = user_store::ask(vm, Operation::Open, &[path.into(), name.into()]);
        vm.state::<UserStore>().is_open = true;
        outcome
    }

    /// While an exception is pending, the script's handler is not told.
    pub fn close(self, vm: &mut Vm) -> Result {
        match self {
            Store::Files => file_store::close(vm),
            Store::User if vm.state::<UserStore>().is_open => {
                let outcome = user_store::ask(vm, Operation::Close, &[]);
                vm.state::<UserStore>().is_open = false;
                outcome?;
            }
            Store::User => {}
        }
        vm.check()
    }

    pub fn read(self, vm: &mut Vm, id: &Str) -> Result<Option<Str>> {
        match self {
            Store::Files => Ok(file_store::read(vm, id)),
            Store::User => Ok(user_store::call(vm, Operation::Read, &[id.into()])?.and_then(Value::into_str)),
        }
    }

    pub fn write(self, vm: &mut Vm, id: &Str, data: &Str) -> Result<bool> {
        match self {
            Store::Files => Ok(file_store::write(vm, id, data)),
            Store::User => user_store::ask(vm, Operation::Write, &[id.into(), data.into()]),
        }
    }

    /// In place of writing data that has not changed.
    pub fn touch(self, vm: &mut Vm, id: &Str, data: &Str) -> Result<bool> {
        match self {
            Store::Files => Ok(file_store::touch(vm, id, data)),
            Store::User if user_store::has(vm, Operation::Touch) => {
                user_store::ask(vm, Operation::Touch, &[id.into(), data.into()])
            }
            Store::User => self.write(vm, id, data),
        }
    }

    pub fn destroy(self, vm: &mut Vm, id: &Str) -> Result<bool> {
        match self {
            Store::Files => Ok(file_store::destroy(vm, id)),
            Store::User => user_store::ask(vm, Operation::Destroy, &[id.into()]),
        }
    }

    /// How many expired sessions were removed.
    pub fn collect(self, vm: &mut Vm) -> Result<Option<i64>> {
        let lifetime = vm.ini_int("session.gc_maxlifetime");
        if self == Store::Files {
            return Ok(file_store::collect(vm, lifetime));
        }
        let answer = user_store::call(vm, Operation::Collect, &[lifetime.into()])?.unwrap_or_default();
        Ok(answer.as_int().filter(|&count| count >= 0).or((answer.as_bool() == Some(true)).then_some(1)))
    }

    pub fn new_id(self, vm: &mut Vm) -> Result<Str> {
        if self == Store::Files || !user_store::has(vm, Operation::CreateId) {
            return id::generate(vm);
        }
        match user_store::call(vm, Operation::CreateId, &[]) {
            Ok(Some(ref id)) if let Some(id) = id.as_str() => Ok(id.clone()),
            Ok(None) => Err(vm.error("No session id returned by function")),
            Err(thrown) if !matches!(vm.unwinding, Some(phpr_engine::Unwind::Exception(_))) => Err(thrown),
            _ => Err(vm.error("Session id must be a string")),
        }
    }

    /// `None` if the store cannot tell.
    pub fn has(self, vm: &mut Vm, id: &Str) -> Result<Option<bool>> {
        match self {
            Store::Files => Ok(Some(file_store::has(vm, id))),
            Store::User if user_store::has(vm, Operation::Validate) => {
                user_store::ask(vm, Operation::Validate, &[id.into()]).map(Some)
            }
            Store::User => Ok(None),
        }
    }
}
