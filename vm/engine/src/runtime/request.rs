//! A request from start to end: its global variables, its main script, and the order in which it shuts down.

use alloc::string::String;
use alloc::vec::Vec;

use phpr_bytecode::{IncludeKind, Script, Superglobals};
use phpr_value::{Array, KeyRef, Object, ObjectFlags, Str, Value, static_str};

use super::{Layer, LayerFlags, Phase, SourceKind};
use crate::{Callable, Result, Throw, Unwind, Vm};

/// A callback as the script wrote it, which it may ask for again, and what that meant.
#[derive(Clone)]
pub struct UserCallback {
    pub value: Value,
    pub callable: Callable,
}

/// A call to make later.
#[derive(Clone)]
pub struct Deferred {
    pub callback: UserCallback,
    pub arguments: Vec<Value>,
}

impl Vm {
    /// The host's environment, as `$_ENV` holds it.
    pub fn environment(&mut self) -> Array {
        let variables = self.host.environment();
        let mut table = Array::with_hash_capacity(variables.len() + 9);
        for (name, value) in variables {
            table.set(KeyRef::normalized(&name.into()), Str::from(value));
        }
        table
    }

    fn is_in_variables_order(&mut self, letter: u8) -> bool {
        self.ini("variables_order").is_some_and(|order| order.iter().any(|byte| byte.to_ascii_uppercase() == letter))
    }

    /// Comes before a request's first script, once the settings are in place.
    pub fn start_request(&mut self) {
        self.disable_functions();
    }

    /// Sets up the globals of a script that was started from a command line. `script` is its path, if it has one;
    /// `arguments` begins with its name.
    pub fn start_command(&mut self, script: &Str, arguments: &[Str]) {
        self.start_request();
        let (argv, name) = (arguments.iter().collect::<Array>(), arguments.first().unwrap_or(script));
        self.set_global(&static_str!("argv"), Value::from(&argv));
        self.set_global(&static_str!("argc"), arguments.len().into());
        for empty in [static_str!("_GET"), static_str!("_POST"), static_str!("_COOKIE"), static_str!("_FILES")] {
            self.set_global(&empty, Array::new().into());
        }
        let mut server = Array::new();
        if self.is_in_variables_order(b'S') {
            let now = self.host.now();
            server = self.environment();
            server.set_named("PHP_SELF", name);
            server.set_named("SCRIPT_NAME", name);
            server.set_named("SCRIPT_FILENAME", script);
            server.set_named("PATH_TRANSLATED", script);
            server.set_named("DOCUMENT_ROOT", "");
            server.set_named("REQUEST_TIME_FLOAT", now.as_micros() as f64 / 1e6);
            server.set_named("REQUEST_TIME", now.as_secs() as i64);
            server.set_named("argv", argv);
            server.set_named("argc", arguments.len());
        }
        self.set_global(&static_str!("_SERVER"), server.into());
    }

    /// `$_ENV` and `$_REQUEST` come to exist when code that names them is loaded.
    pub(super) fn provide_superglobals(&mut self, named: Superglobals) {
        for name in [static_str!("_ENV"), static_str!("_REQUEST")] {
            if named.contains(Superglobals::named(&name)) && self.global(&name).is_none() {
                let is_filled = name == "_ENV" && self.is_in_variables_order(b'E');
                let contents = if is_filled { self.environment() } else { Array::new() };
                self.set_global(&name, contents.into());
            }
        }
    }

    /// Runs the request's main script, and deals with whatever it throws.
    pub fn run_main(&mut self, text: &[u8], file: &Str, kind: SourceKind) {
        let outcome = self.run_main_with_neighbours(kind, &|vm| vm.load_text(text, file, kind));
        self.end_main(outcome);
    }

    /// As [`run_main`](Self::run_main), for the file at a real path, which is read only if no cache has it. Gives what
    /// the script returns. The error is the system's reason why it could not be read, and then nothing has run.
    pub fn run_main_file(&mut self, file: &Str) -> core::result::Result<Value, String> {
        let outcome = self.try_run_main_file(file)?;
        Ok(self.end_main(outcome))
    }

    /// As [`run_main_file`](Self::run_main_file), but leaves any unwinding to the caller.
    pub fn try_run_main_file(&mut self, file: &Str) -> core::result::Result<Result<Value>, String> {
        self.runtime.scripts.included.insert(file.clone(), ());
        if let Some(script) = self.cached_script(file) {
            return Ok(self.run_main_with_neighbours(SourceKind::File, &|vm| vm.announce(script)));
        }
        let text = self.host.read_file(file)?;
        Ok(self.run_main_with_neighbours(SourceKind::File, &|vm| vm.load_text(&text, file, SourceKind::File)))
    }

    fn end_main(&mut self, outcome: Result<Value>) -> Value {
        outcome.inspect_err(|_| _ = self.finish_unwinding()).unwrap_or(Value::NULL)
    }

    fn run_main_with_neighbours(
        &mut self,
        kind: SourceKind,
        load: &dyn Fn(&mut Vm) -> Result<&'static Script>,
    ) -> Result<Value> {
        if let Some(handler) = self.ini("output_handler").filter(|name| !name.is_empty()) {
            self.call_on_behalf("ob_start", &[handler.into()])?;
        } else if let chunk_size @ 1.. = self.ini_int("output_buffering") {
            let chunk_size = if chunk_size == 1 { 0 } else { chunk_size as usize };
            self.push_output_layer(Layer::plain(chunk_size, LayerFlags::STANDARD))?;
        }
        for start in self.extensions.iter().filter_map(|extension| extension.on_request_start) {
            start(self)?;
        }
        let run_neighbour = |vm: &mut Vm, setting| match vm.ini(setting) {
            Some(path) if !path.is_empty() && kind == SourceKind::File => vm.include(&path, IncludeKind::Require),
            _ => Ok(Value::NULL),
        };
        run_neighbour(self, "auto_prepend_file")?;
        let script = load(self)?;
        let returned = self.run_script(script)?;
        run_neighbour(self, "auto_append_file").map(|_| returned)
    }

    /// Starts unwinding to the host, as `exit` does.
    pub fn exit(&mut self) -> Throw {
        if !matches!(self.unwinding, Some(Unwind::Fatal)) {
            self.unwinding = Some(Unwind::Exit);
        }
        Throw
    }

    /// After a fatal error, no object that exists is destructed.
    pub(super) fn cancel_destructors(&mut self) {
        // SAFETY: a plain field of this thread's heap.
        let ids = 1..=unsafe { (*self.heap).objects.highest_id() };
        ids.filter_map(Object::with_id).for_each(|object| object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false));
    }

    /// Runs shutdown functions, destructors and output handlers, and returns the exit status.
    pub fn finish_request(&mut self) -> u8 {
        if self.run_finalizers().is_err() {
            self.finish_unwinding();
        }
        while let Some(Deferred { callback, arguments }) = self.runtime.shutdown_functions.pop_front() {
            let failed = self.call(&callback.callable, &arguments).and_then(|_| self.poll_limits()).is_err();
            // What they hold is destructed with every other object, not between two of them.
            core::mem::forget((callback, arguments));
            if failed && !self.finish_unwinding() {
                break;
            }
        }
        while self.run_shutdown_destructors().is_err() && self.finish_unwinding() {}
        while !self.runtime.output.layers.is_empty() {
            if self.drain_output_layer(Phase::FINAL).is_err() {
                self.finish_unwinding();
            }
        }
        if self.runtime.output.before_first_byte.is_some() {
            self.start_output();
            self.finish_unwinding();
        }
        for end in self.extensions.iter().filter_map(|extension| extension.on_request_end) {
            end(self);
            self.finish_unwinding();
        }
        self.host.flush();
        self.runtime.exit_status as u8
    }

    /// Counts a statement, and runs the tick functions after every `period` of them.
    pub(crate) fn tick(&mut self, period: u32) -> Result {
        self.runtime.statements_since_tick += 1;
        if self.runtime.statements_since_tick < period {
            return Ok(());
        }
        self.runtime.statements_since_tick = 0;
        for Deferred { callback, arguments } in self.runtime.tick_functions.clone() {
            if !self.activations().any(|active| active.frame.func == callback.callable.func) {
                let was_ticking = core::mem::replace(&mut self.runtime.is_ticking, true);
                let result = self.call(&callback.callable, &arguments);
                self.runtime.is_ticking = was_ticking;
                result?;
            }
        }
        Ok(())
    }
}
