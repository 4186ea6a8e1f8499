//! Configuring and starting an engine.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;

use phpr_engine::Vm;
use phpr_engine::builtin::Extension;
use phpr_engine::runtime::Stage;
use phpr_engine::value::{Str, heap, ops};

use crate::claim::Claim;
use crate::host::Embedder;
use crate::loader::{SourceLoader, stack_pointer};
use crate::value::Lease;
use crate::{Error, Request, System, builtins};

const IS_SMALL: bool = cfg!(target_os = "none");
/// Kept below the engine's limit, for code that does not look at it and for reporting that it was reached.
const NATIVE_STACK_RESERVE: usize = if IS_SMALL { 12 << 10 } else { 256 << 10 };

/// The choices that hold for every request of an engine.
#[must_use]
pub struct Builder {
    host: Embedder,
    settings: Vec<(String, String)>,
    extensions: Vec<&'static Extension>,
    native_stack: usize,
    frame_stack: usize,
}

/// Runs requests, one after another, on the thread that started it. A thread can have one engine at a time.
pub struct Engine {
    pub(crate) vm: Box<Vm>,
    /// Of the last request, if the VM has not been reset since.
    lease: Option<Lease>,
    native_stack: usize,
    compiler_stack_limit: Rc<Cell<usize>>,
    _claim: Claim,
}

impl Builder {
    /// Receives what scripts print. The default is standard output, or nowhere without `std`.
    pub fn output(mut self, sink: impl FnMut(&[u8]) + 'static) -> Self {
        self.host.output = Box::new(sink);
        self
    }

    /// Receives what is logged. The default is standard error, or nowhere without `std`.
    pub fn log(mut self, sink: impl FnMut(&[u8]) + 'static) -> Self {
        self.host.log = Box::new(sink);
        self
    }

    /// Gives a setting the value that each request starts with.
    pub fn ini(mut self, name: &str, value: &str) -> Self {
        self.settings.push((name.into(), value.into()));
        self
    }

    /// Adds a variable to `$_ENV`, `$_SERVER` and `getenv()`. Nothing of the process's own environment is there.
    pub fn env(mut self, name: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Self {
        self.host.environment.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    /// Adds functions, classes and constants.
    pub fn extension(mut self, extension: &'static Extension) -> Self {
        self.extensions.push(extension);
        self
    }

    /// Replaces the source of scripts, time and entropy.
    pub fn system(mut self, system: impl System + 'static) -> Self {
        self.host.system = Box::new(system);
        self
    }

    /// The value of `PHP_SAPI`. The default is `embed`.
    pub fn sapi_name(mut self, name: &'static str) -> Self {
        self.host.name = name;
        self
    }

    /// The bytes of native stack that are free wherever the host calls into a request. Recursion that would need more
    /// is a PHP error. The default is 1 MB, or 56 KB without an operating system.
    pub fn native_stack(mut self, bytes: usize) -> Self {
        self.native_stack = bytes;
        self
    }

    /// The bytes that are set aside for PHP's own frames, which bound the depth of its calls. The default is 256 MB of
    /// address space, or 64 KB without an operating system.
    pub fn frame_stack(mut self, bytes: usize) -> Self {
        self.frame_stack = bytes;
        self
    }

    /// Fails if a name is declared twice, a setting refuses its value, or the thread has an engine already.
    pub fn start(mut self) -> Result<Engine, Error> {
        let claim = Claim::take().ok_or_else(|| Error::Misuse("another engine is running".into()))?;
        let mut tables = builtins::TABLES.to_vec();
        for added in self.extensions {
            if let Some(name) = builtins::first_clash(&tables, added) {
                return Err(Error::Misuse(format!("the extension {} declares {name} again", added.name)));
            }
            tables.push(added);
        }
        let has_timer = self.host.system.set_alarm(None);
        let (extensions, stack_limit) = (&*tables.leak(), Rc::new(Cell::new(0)));
        let loader = Box::new(SourceLoader { extensions, stack_limit: stack_limit.clone() });
        let mut engine = Engine {
            vm: Vm::new(Box::new(self.host), loader, extensions, self.frame_stack),
            lease: None,
            native_stack: self.native_stack,
            compiler_stack_limit: stack_limit,
            _claim: claim,
        };
        let vm = &mut *engine.vm;
        #[cfg(feature = "std")]
        (vm.runtime.scripts.urls = Some(phpr_ext_files::URLS));
        #[cfg(target_os = "none")]
        crate::recovery::watch(vm);
        // It is kept with the heap, where an earlier engine may have changed it.
        ops::set_precision(ops::Precision::DEFAULT);
        for (name, value) in self.settings {
            let is_known = vm.setting(name.as_bytes()).is_some();
            if !vm.set_ini(name.as_bytes(), Some(Str::new(value.as_bytes())), Stage::Startup) && is_known {
                return Err(Error::Misuse(format!("{name} cannot be \"{value}\"")));
            }
        }
        if !has_timer {
            let disabled = Str::concat(&[&vm.ini("disable_functions").unwrap_or_default(), b",set_time_limit"]);
            vm.set_ini(b"disable_functions", Some(disabled), Stage::Startup);
        }
        vm.expect_many_requests();
        Ok(engine)
    }
}

impl Engine {
    /// Starts from the defaults.
    pub fn builder() -> Builder {
        Builder {
            host: Embedder::default(),
            settings: Vec::new(),
            extensions: Vec::new(),
            native_stack: if IS_SMALL { 56 << 10 } else { 1 << 20 },
            frame_stack: if IS_SMALL { 64 << 10 } else { 256 << 20 },
        }
    }

    /// Starts a request, which sees nothing that an earlier one did.
    pub fn request(&mut self) -> Request<'_> {
        self.command::<&str>(&[])
    }

    /// Starts a request with these words as `$argv`. The first is the script's name.
    pub fn command<Word: AsRef<[u8]>>(&mut self, words: &[Word]) -> Request<'_> {
        let lease = self.begin();
        let words: Vec<Str> = words.iter().map(|word| Str::new(word.as_ref())).collect();
        self.vm.start_command(&words.first().cloned().unwrap_or_default(), &words);
        Request::new(self, lease)
    }

    pub(crate) fn begin(&mut self) -> Lease {
        self.reset();
        // The time since the last request does not count.
        let seconds = u64::try_from(self.vm.ini_int("max_execution_time")).ok().filter(|&seconds| seconds > 0);
        self.vm.host.set_time_limit(seconds.map(core::time::Duration::from_secs));
        heap::take_interrupt(heap::Interrupt::TimeLimit);
        self.lease.insert(Lease::new()).clone()
    }

    /// Drops all that the last request left.
    pub(crate) fn reset(&mut self) {
        if let Some(lease) = self.lease.take() {
            lease.end();
            // SAFETY: the engine is borrowed, so no PHP code is running, and the host's handles have just expired.
            unsafe { self.vm.next_request() };
        }
    }

    /// The VM, with its limit set for a call from here.
    #[inline(always)]
    pub(crate) fn enter(&mut self) -> &mut Vm {
        let end = stack_pointer().saturating_sub(self.native_stack);
        self.vm.native_stack_limit = end + NATIVE_STACK_RESERVE;
        self.compiler_stack_limit.set(end + NATIVE_STACK_RESERVE / 2);
        &mut self.vm
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.reset();
        self.vm.host.set_time_limit(None);
        #[cfg(target_os = "none")]
        crate::recovery::watch(core::ptr::null_mut());
    }
}
