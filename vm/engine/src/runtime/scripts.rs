//! Finding, compiling and running scripts: `include`, `require` and `eval`.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use phpr_bytecode::{CompileDiagnostic, CompileError, ErrorKind, FunctionDecl, IncludeKind, Op, Script};
use phpr_value::{Str, StrBuf, Value};

use super::source_cache::SourceCache;
use super::wide_text::wide_script_encoding;
use super::{ErrorLevel, Source, SourceEncodings, SourceKind};
use crate::frame::Activation;
use crate::{Callable, Class, Func, NameTable, Result, Vm};

type InstanceOf = fn(&mut Vm, &'static FunctionDecl, Option<&'static Class>) -> &'static Func;

pub struct OpenedScript {
    pub path: Str,
    pub text: Vec<u8>,
}

/// How `include` reaches stream wrappers, in a build that has them.
#[derive(Clone, Copy)]
pub struct Urls {
    /// Gives its own warning if it fails. The outer `None` leaves the path to the host's file system.
    pub open: fn(&mut Vm, &Str) -> Option<Option<OpenedScript>>,

    pub exists: fn(&mut Vm, &[u8]) -> bool,
}

/// Compiled scripts by real path: the OPcache, or a program's image. It lasts as long as the worker, and runs no PHP code.
pub trait ScriptCache {
    /// As [`Host::real_path`](super::Host::real_path), which the cache need not ask if it knows the answer.
    fn real_path(&self, vm: &mut Vm, path: &[u8]) -> Option<Str> {
        vm.real_path(path)
    }

    /// The same script for as long as the file is unchanged. `None` leaves the file to be read and compiled.
    fn script(&self, vm: &mut Vm, real_path: &Str) -> Option<&'static Script>;
}

#[derive(Default)]
pub struct Scripts {
    /// The real paths of the files that have been loaded, in order.
    pub included: NameTable<()>,
    pub urls: Option<Urls>,
    pub cache: Option<&'static dyn ScriptCache>,
    /// Other requests will follow, so even a source that this one loads only once is worth keeping.
    pub serves_many_requests: bool,
    pub(super) by_source: SourceCache,
}

impl Scripts {
    /// Forgets what belongs to the request. The rest lasts as long as the worker, and holds no value of the request heap.
    pub fn end_request(&mut self) {
        self.included = NameTable::default();
        self.by_source.end_request();
    }
}

/// What comes before `://`, if the path is a URL.
pub fn url_scheme(path: &[u8]) -> Option<&[u8]> {
    let length = path.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
    (length > 1 && (path[length..].starts_with(b"://") || path.starts_with(b"data:"))).then(|| &path[..length])
}

/// The parts of `include_path`. The colon of a URL's scheme does not end one.
fn entries_of(mut search_path: &[u8]) -> impl Iterator<Item = &[u8]> {
    core::iter::from_fn(move || {
        let start = url_scheme(search_path).map_or(0, |scheme| scheme.len() + 1);
        let end = memchr::memchr(b':', &search_path[start..]).map_or(search_path.len(), |colon| start + colon);
        let entry = search_path.split_off(..end)?;
        (search_path.split_off_first().is_some() || !entry.is_empty()).then_some(entry)
    })
}

fn keyword_of(kind: IncludeKind) -> &'static str {
    match kind {
        IncludeKind::Include => "include",
        IncludeKind::IncludeOnce => "include_once",
        IncludeKind::Require => "require",
        IncludeKind::RequireOnce => "require_once",
        IncludeKind::Eval => "eval",
    }
}

/// The keyword, if the frame is in the middle of an inclusion.
pub(super) fn inclusion_at(active: Activation<'_>) -> Option<&'static str> {
    let body = active.frame.func.body.get()?;
    match body.code.instrs.get(body.pc_of(active.ip).index())?.op {
        Op::Include(kind) => Some(keyword_of(kind)),
        _ => None,
    }
}

impl Vm {
    pub fn real_path(&mut self, path: &[u8]) -> Option<Str> {
        self.host.real_path(path).map(Str::from)
    }

    fn real_script_path(&mut self, path: &[u8]) -> Option<Str> {
        match self.runtime.scripts.cache {
            Some(cache) => cache.real_path(self, path),
            None => self.real_path(path),
        }
    }

    pub(super) fn cached_script(&mut self, real_path: &Str) -> Option<&'static Script> {
        self.runtime.scripts.cache?.script(self, real_path)
    }

    /// The real path of the file that `include` would choose.
    pub fn resolve_include_path(&mut self, path: &[u8]) -> Option<Str> {
        let path = path.strip_prefix(b"file://").unwrap_or(path);
        if path.is_empty() || path.contains(&0) || url_scheme(path).is_some() {
            return None;
        }
        if [&b"/"[..], b"./", b"../"].iter().any(|start| path.starts_with(start)) {
            return self.real_script_path(path);
        }
        let search_path = self.ini("include_path").unwrap_or_default();
        let beside = self.location().and_then(|(file, _)| Some(&file[..memchr::memrchr(b'/', file)?]));
        let mut directories = entries_of(&search_path).chain(beside).filter(|name| !name.is_empty());
        directories.find_map(|directory| {
            let candidate = Str::concat(&[directory.strip_prefix(b"file://").unwrap_or(directory), b"/", path]);
            match url_scheme(&candidate) {
                Some(_) => (self.runtime.scripts.urls?.exists)(self, &candidate).then_some(candidate),
                None => self.real_script_path(&candidate),
            }
        })
    }

    fn report_compile_diagnostics(&mut self, file: &Str, diagnostics: &[CompileDiagnostic]) {
        for CompileDiagnostic { level, message, line } in diagnostics {
            self.raise_at(ErrorLevel::from_bits_retain((*level).into()), file, *line, message);
        }
    }

    fn source_encodings(&mut self, kind: SourceKind) -> SourceEncodings {
        let mut names = ["mbstring.internal_encoding", "internal_encoding", "default_charset"].into_iter();
        let internal = names.find_map(|name| self.ini(name).filter(|value| !value.is_empty())).unwrap_or_default();
        let script = if kind == SourceKind::Eval { Some(internal.clone()) } else { self.ini("zend.script_encoding") };
        SourceEncodings { script: script.unwrap_or_default(), internal }
    }

    fn ask_loader(
        &mut self,
        text: &[u8],
        file: &Str,
        kind: SourceKind,
        is_reproducible: bool,
    ) -> core::result::Result<Script, CompileError> {
        let short_open_tag = self.ini_bool("short_open_tag");
        let encodings = self.ini_bool("zend.multibyte").then(|| self.source_encodings(kind));
        if let Some(encoding) = wide_script_encoding(text).filter(|_| kind != SourceKind::Eval && encodings.is_none()) {
            let message = alloc::format!("This file is in {encoding}, which hides its PHP code; save it as UTF-8");
            return Err(CompileError { kind: ErrorKind::Fatal, message, line: 1, diagnostics: Vec::new() });
        }
        self.do_chore(crate::observe::Chore::CompilingSource, |vm| {
            let disabled_functions = &vm.functions.disabled;
            vm.loader.compile(&Source {
                text,
                file,
                kind,
                short_open_tag,
                disabled_functions,
                encodings,
                is_reproducible,
                native_stack_limit: vm.native_stack_limit,
            })
        })
    }

    /// Compiles a file to the same code every time, and reports nothing.
    pub fn compile_for_image(&mut self, text: &[u8], file: &Str) -> core::result::Result<Script, CompileError> {
        self.ask_loader(text, file, SourceKind::File, true)
    }

    /// Does what a script can see of its being compiled. An error handler may use what the script declares, so
    /// diagnostics wait for [`declare_script`](Self::declare_script) or [`release_diagnostics`](Self::release_diagnostics).
    pub fn announce(&mut self, script: &'static Script) -> Result<&'static Script> {
        self.check()?;
        self.hold_diagnostics();
        self.report_compile_diagnostics(&script.main.file, &script.diagnostics);
        self.provide_superglobals(script.superglobals);
        self.check().map(|()| script)
    }

    /// Compiles and [announces](Self::announce) a script, but declares nothing.
    pub fn compile(&mut self, text: &[u8], file: &Str, kind: SourceKind) -> Result<&'static Script> {
        let script = self.compile_unannounced(text, file, kind)?;
        self.announce(script)
    }

    fn compile_unannounced(&mut self, text: &[u8], file: &Str, kind: SourceKind) -> Result<&'static Script> {
        let failure = match self.ask_loader(text, file, kind, false) {
            Ok(script) => return Ok(Box::leak(Box::new(script))),
            Err(failure) => failure,
        };
        self.report_compile_diagnostics(file, &failure.diagnostics);
        Err(match failure.kind {
            ErrorKind::Parse => self.throw_at("ParseError", file, failure.line, failure.message),
            ErrorKind::Compile => self.throw_at("CompileError", file, failure.line, failure.message),
            ErrorKind::Fatal => self.fatal_at(file, failure.line, failure.message),
        })
    }

    fn compile_through_cache(&mut self, text: &[u8], file: &Str, kind: SourceKind) -> Result<&'static Script> {
        let short_open_tag = self.ini_bool("short_open_tag");
        let key = SourceCache::key(text, file, kind, short_open_tag);
        if let Some(script) = self.runtime.scripts.by_source.take(&key) {
            return self.announce(script);
        }
        let script = self.compile_unannounced(text, file, kind)?;
        let scripts = &mut self.runtime.scripts;
        let given_up = scripts.by_source.keep(key, script, scripts.serves_many_requests);
        self.note_waste(given_up);
        self.announce(script)
    }

    /// As [`compile`](Self::compile), but an earlier request's script may serve.
    pub fn load_text(&mut self, text: &[u8], file: &Str, kind: SourceKind) -> Result<&'static Script> {
        match self.runtime.scripts.serves_many_requests {
            true => self.compile_through_cache(text, file, kind),
            false => self.compile(text, file, kind),
        }
    }

    /// Declares what exists before a script's first line runs.
    pub fn declare_script(&mut self, script: &'static Script) -> Result {
        self.hold_diagnostics();
        let declared = script.functions.iter().try_for_each(|function| self.declare_function(function));
        declared.and_then(|()| self.hoist_classes(script)).and(self.release_diagnostics())
    }

    /// Runs a script with the variables, class and object of the running PHP code, if there is any.
    pub fn run_script(&mut self, script: &'static Script) -> Result<Value> {
        self.run_instance_of(script, Vm::instance_of)
    }

    fn run_instance_of(&mut self, script: &'static Script, instance_of: InstanceOf) -> Result<Value> {
        self.declare_script(script)?;
        let (scope, this) =
            self.user_frame().map_or((None, Value::NULL), |frame| (frame.func.scope, frame.this.clone()));
        let main = instance_of(self, &script.main, scope);
        self.call(&Callable::new(main, this), &[])
    }

    pub fn eval(&mut self, code: &[u8]) -> Result<Value> {
        let mut name = StrBuf::new();
        let (file, line) = self.location().map_or((&b"[no active file]"[..], 0), |(file, line)| (file, line));
        name.append(file);
        write!(name, "({line}) : eval()'d code");
        let script = self.compile_through_cache(code, &name.finish(), SourceKind::Eval)?;
        // PHP holds back only the diagnostics of files.
        self.release_diagnostics()?;
        self.run_script(script)
    }

    /// Reads a script whose path `resolve_include_path` has looked for, with a warning if it cannot.
    pub fn open_script(&mut self, path: &Str, resolved: Option<Str>) -> Option<OpenedScript> {
        self.open_url(resolved.as_ref().unwrap_or(path)).unwrap_or_else(|| self.open_file(path, resolved))
    }

    fn open_url(&mut self, path: &Str) -> Option<Option<OpenedScript>> {
        (self.runtime.scripts.urls?.open)(self, path)
    }

    fn open_file(&mut self, path: &Str, resolved: Option<Str>) -> Option<OpenedScript> {
        let real = resolved.or_else(|| self.real_path(path)).unwrap_or_else(|| path.clone());
        let warn = |vm: &mut Vm, reason: String| {
            vm.raise_in_function(ErrorLevel::WARNING, path, format_args!("Failed to open stream: {reason}"));
        };
        let text = self.host.read_file(&real).map_err(|reason| warn(self, reason)).ok()?;
        Some(OpenedScript { path: real, text })
    }

    /// `include path` and its kin, `eval` too.
    pub fn include(&mut self, path: &Str, kind: IncludeKind) -> Result<Value> {
        let once = match kind {
            IncludeKind::Eval => return self.eval(path),
            IncludeKind::IncludeOnce | IncludeKind::RequireOnce => true,
            IncludeKind::Include | IncludeKind::Require => false,
        };
        if path.is_empty() {
            return Err(self.value_error("Path must not be empty"));
        }
        // Real paths are what the table holds, so a path that is in it needs no resolving.
        let known = self.runtime.scripts.included.contains_key(path);
        let resolved = if known { Some(path.clone()) } else { self.resolve_include_path(path) };
        if once && resolved.as_ref().is_some_and(|real| self.runtime.scripts.included.contains_key(real)) {
            return Ok(Value::TRUE);
        }
        let opened = if path.contains(&0) {
            None
        } else if let Some(opened) = self.open_url(resolved.as_ref().unwrap_or(path)) {
            opened
        } else if let Some(script) = resolved.as_ref().and_then(|real| self.cached_script(real)) {
            return self.include_cached(script);
        } else {
            self.open_file(path, resolved)
        };
        self.check()?;
        let Some(OpenedScript { path, text }) = opened else { return self.fail_to_include(path, kind) };
        let is_repeat = self.runtime.scripts.included.insert(path.clone(), ()).is_some();
        let script = match (is_repeat, once) {
            (true, true) => return Ok(Value::TRUE),
            // Most files are read once, so only a second reading is worth the room.
            (true, false) => self.compile_through_cache(&{ text }, &path, SourceKind::File)?,
            (false, _) => self.load_text(&{ text }, &path, SourceKind::File)?,
        };
        self.run_script(script)
    }

    fn include_cached(&mut self, script: &'static Script) -> Result<Value> {
        let is_repeat = self.runtime.scripts.included.insert(script.main.file.clone(), ()).is_some();
        self.announce(script)?;
        // Each run of top-level code has static variables of its own.
        if is_repeat && !script.main.tables.static_variables.is_empty() {
            self.note_waste(size_of::<Func>() + script.main.code.instrs.len() * size_of::<crate::code::Ins>());
            return self.run_instance_of(script, |_, main, scope| Func::new(main, scope).leak());
        }
        self.run_script(script)
    }

    fn fail_to_include(&mut self, path: &Str, kind: IncludeKind) -> Result<Value> {
        let path = path.slice(0..memchr::memchr(0, path).unwrap_or(path.len()));
        let search = self.ini("include_path").unwrap_or_default();
        if matches!(kind, IncludeKind::Require | IncludeKind::RequireOnce) {
            return Err(self.error(format_args!("Failed opening required '{path}' (include_path='{search}')")));
        }
        self.function_warning(format_args!("Failed opening '{path}' for inclusion (include_path='{search}')"));
        self.check().map(|()| Value::FALSE)
    }
}
