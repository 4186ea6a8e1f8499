//! Running PHP code, and passing values to and from it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use phpr_engine::value::{self as php, KeyRef, Str};
use phpr_engine::{Unwind, Vm};

use crate::value::Lease;
use crate::{Engine, Error, Exception, Value};

/// One run of PHP, with its own globals, functions, classes and memory. Dropping it finishes it.
pub struct Request<'e> {
    pub(crate) engine: &'e mut Engine,
    lease: Lease,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Running,
    /// Only shutdown is left.
    Ended,
    Finished,
}

impl<'e> Request<'e> {
    pub(crate) fn new(engine: &'e mut Engine, lease: Lease) -> Self {
        Request { engine, lease, stage: Stage::Running }
    }

    /// Runs a file as the main script. As in PHP, an exception that leaves it goes to the script's handler or is a
    /// fatal error, and ends the request.
    pub fn run_file(&mut self, path: impl AsRef<[u8]>) -> Result<(), Error> {
        let (path, mut unreadable) = (path.as_ref(), None);
        self.run(|vm| {
            let file = vm.host.real_path(path).map_or_else(|| Str::new(path), Str::from);
            let outcome = vm.try_run_main_file(&file).map_err(|reason| unreadable = Some(reason));
            outcome.unwrap_or(Ok(php::Value::NULL)).inspect_err(|_| _ = vm.finish_unwinding())
        })?;
        let complain = |reason| format!("Could not open input file: {}: {reason}", String::from_utf8_lossy(path));
        unreadable.map_or(Ok(()), |reason| Err(Error::Misuse(complain(reason))))
    }

    /// Runs code that has no opening tag, in the global scope, and gives what it returns.
    pub fn eval(&mut self, code: impl AsRef<[u8]>) -> Result<Value, Error> {
        self.run(|vm| vm.eval(code.as_ref()))
    }

    /// Whether a function of this name is built in or has been declared.
    pub fn has_function(&mut self, name: &str) -> bool {
        self.engine.vm.find_function(name.as_bytes()).is_some()
    }

    /// Calls anything that is `callable`: a function's name, `"Class::method"`, a closure, or a list of an object and a
    /// method's name.
    pub fn call(&mut self, callable: impl Into<Value>, arguments: &[Value]) -> Result<Value, Error> {
        let callable = self.lease.import(&callable.into())?;
        let arguments = arguments.iter().map(|value| self.lease.import(value)).collect::<Result<Vec<_>, _>>()?;
        self.run(move |vm| {
            let callable = vm.resolve_dynamic_call(&callable)?;
            vm.call(&callable, &arguments)
        })
    }

    /// Makes an array. A null key appends, and any other must be an integer or a string.
    pub fn array(&mut self, entries: impl IntoIterator<Item = (Value, Value)>) -> Result<Value, Error> {
        let mut array = php::Array::new();
        for (key, value) in entries {
            let value = self.lease.import(&value)?;
            match key {
                Value::Int(index) => array.set(index, value),
                Value::String(name) => array.set(KeyRef::normalized(&name.into()), value),
                Value::Null if array.try_push(value).is_some() => {}
                _ => return Err(Error::Misuse(format!("{key:?} cannot be this array's next key"))),
            }
        }
        Ok(self.lease.export(&array.into()))
    }

    /// Frees garbage cycles now, and gives how many values they held.
    pub fn collect_cycles(&mut self) -> Result<usize, Error> {
        let mut freed = 0;
        self.run(|vm| vm.collect_cycles().map(|count| freed = count).map(|()| php::Value::NULL))?;
        Ok(freed)
    }

    /// Runs shutdown functions, destructors and output handlers, frees the request's memory, and gives its exit status.
    pub fn finish(mut self) -> u8 {
        self.shut_down()
    }

    fn shut_down(&mut self) -> u8 {
        self.stage = Stage::Finished;
        let vm = self.engine.enter();
        let status = vm.finish_request();
        // A response with no body still has a head.
        if vm.runtime.output.started_at.is_none() {
            vm.start_output();
        }
        self.engine.reset();
        status
    }

    fn run(&mut self, action: impl FnOnce(&mut Vm) -> phpr_engine::Result<php::Value>) -> Result<Value, Error> {
        if self.stage != Stage::Running {
            return Err(Error::Ended);
        }
        let vm = self.engine.enter();
        // Objects that the host has dropped wait for their destructors, and so do those that the action let go of.
        let outcome = vm.run_finalizers().and_then(|()| action(vm)).map(|value| self.lease.export(&value));
        let finalized = vm.run_finalizers();
        finalized.and(outcome).map_err(|_| self.take_failure())
    }

    #[cold]
    fn take_failure(&mut self) -> Error {
        let vm = &mut *self.engine.vm;
        if let Some(Unwind::Exception(thrown)) = vm.unwinding.take() {
            let text = vm.to_str(&(&thrown).into()).unwrap_or_else(|_| thrown.class_name().clone());
            if matches!(vm.unwinding.take(), None | Some(Unwind::Exception(_))) {
                let description = String::from_utf8_lossy(&text).into();
                return Error::Exception(Exception { object: self.lease.export_object(thrown), description });
            }
        }
        self.stage = Stage::Ended;
        Error::Ended
    }
}

impl Drop for Request<'_> {
    fn drop(&mut self) {
        if self.stage != Stage::Finished {
            self.shut_down();
        }
    }
}
