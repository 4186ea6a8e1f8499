//! What the engine asks of the program that embeds it.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use phpr_bytecode::{CompileError, FunctionDecl, OpArray, Script};
use phpr_value::Str;

/// Output, files, clock and entropy.
pub trait Host {
    /// What `php_sapi_name` returns.
    fn name(&self) -> &'static str;
    /// The script's output, past all its `ob_` layers. The host may hold it back until [`flush`](Self::flush).
    fn write(&mut self, bytes: &[u8]);
    /// Called before anything that waits, and before anyone else may write to the same place.
    fn flush(&mut self);
    /// Whether every write is to be flushed.
    fn set_implicit_flush(&mut self, enabled: bool);
    /// Whether nobody reads the output any more. A host that finds so also raises `Interrupt::Disconnected`.
    fn is_disconnected(&self) -> bool;
    /// Writes to the error channel, after all earlier output.
    fn write_error(&mut self, bytes: &[u8]);
    /// For logs. The error is the system's wording of the reason.
    fn append_file(&mut self, path: &[u8], bytes: &[u8]) -> Result<(), String>;
    /// The absolute path, free of links, of something that exists.
    fn real_path(&mut self, path: &[u8]) -> Option<Vec<u8>>;
    /// Links may have changed since `real_path` last answered.
    fn forget_real_paths(&mut self) {}
    /// How much may be remembered from now on; nothing until this is called.
    fn limit_real_paths(&mut self, _limits: RealPathLimits) {}
    /// What is remembered, each with the path that was asked for.
    fn remembered_real_paths(&mut self) -> Vec<(Vec<u8>, RealPath)> {
        Vec::new()
    }
    /// The script is about to be told that a function, class or constant that it uses does not exist.
    fn note_undefined(&mut self, _kind: NameKind, _name: &[u8]) {}
    /// The error is the system's wording of the reason.
    fn read_file(&mut self, path: &[u8]) -> Result<Vec<u8>, String>;
    fn environment(&mut self) -> Vec<(Vec<u8>, Vec<u8>)>;
    /// Since the Unix epoch.
    fn now(&mut self) -> Duration;
    /// Since some fixed moment; never goes back.
    fn monotonic_time(&mut self) -> Duration;
    /// Fills `bytes` from a source fit for cryptography, and tells whether it could.
    fn fill_random(&mut self, bytes: &mut [u8]) -> bool;
    /// Arranges for [`Interrupt::TimeLimit`](phpr_value::heap::Interrupt) after this much processor time, in place of
    /// any earlier limit.
    fn set_time_limit(&mut self, limit: Option<Duration>);
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum NameKind {
    Function,
    Class,
    Constant,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SourceKind {
    File,
    /// Starts in code, with no opening tag.
    Eval,
}

pub struct Source<'a> {
    pub text: &'a [u8],
    pub file: &'a Str,
    pub kind: SourceKind,
    pub short_open_tag: bool,
    pub disabled_functions: &'a [Vec<u8>],
    /// Present under `zend.multibyte`.
    pub encodings: Option<SourceEncodings>,
    /// The script is for an image, so it must not depend on what was compiled before.
    pub is_reproducible: bool,
    /// The VM's, on the stack that is running.
    pub native_stack_limit: usize,
}

/// The names that the settings give. Either may be empty.
pub struct SourceEncodings {
    /// Of a source that neither declares its encoding nor starts with a byte order mark.
    pub script: Str,
    pub internal: Str,
}

/// The compiler and the optimizer.
pub trait Loader {
    fn compile(&mut self, source: &Source<'_>) -> Result<Script, CompileError>;
    /// Asked once for each function instance, at its first call. `None` runs the code as compiled.
    fn optimize(&mut self, function: &FunctionDecl) -> Option<OpArray>;
}

#[derive(Clone, Copy, Default)]
pub struct RealPathLimits {
    /// As [`RealPath::size`] counts.
    pub size: usize,
    /// `None` is for ever.
    pub seconds: Option<i64>,
}

/// An answer of [`Host::real_path`] that is remembered.
#[derive(Clone)]
pub struct RealPath {
    pub path: Vec<u8>,
    pub is_directory: bool,
    /// In Unix time.
    pub expires: Option<i64>,
}

impl RealPath {
    /// What PHP counts against `realpath_cache_size`.
    pub fn size(&self, given: &[u8]) -> usize {
        const ENTRY: usize = 48;
        ENTRY + given.len() + 1 + if self.path == given { 0 } else { self.path.len() + 1 }
    }
}
