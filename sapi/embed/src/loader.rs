//! Compiling source within the native stack that is left.

use alloc::rc::Rc;
use core::cell::Cell;

use phpr_compiler::{Builtins, CompileError, ErrorKind, StackLimit, Start, SyntaxOptions};
use phpr_engine::builtin::Extension;
use phpr_engine::bytecode::{FunctionDecl, OpArray, Script};
use phpr_engine::runtime::{CompileFailure, FailureKind, Loader, Source, SourceKind};
use phpr_engine::value::Value;

/// Statements, expressions, calls and places look at the stack themselves. This is what the other walks over the syntax tree need for
/// one level of it.
const STACK_PER_LEVEL: usize = match (cfg!(target_os = "none"), cfg!(debug_assertions)) {
    (true, _) => 640,
    (false, false) => 1 << 10,
    (false, true) => 4 << 10,
};

/// Searches the tables each time: an index would cost a board more memory than a script's own code does.
struct Tables(&'static [&'static Extension]);

impl Builtins for Tables {
    fn constant(&self, name: &[u8]) -> Option<Value> {
        let (_, value) = self.0.iter().flat_map(|table| table.constants).find(|(known, _)| known.as_bytes() == name)?;
        value.fixed()
    }

    fn takes_only_values(&self, name: &[u8]) -> bool {
        let function = self.0.iter().flat_map(|table| table.functions).find(|known| known.name.as_bytes() == name);
        function.is_some_and(|found| found.takes_only_values())
    }
}

pub struct SourceLoader {
    pub extensions: &'static [&'static Extension],
    /// The native stack address that compiling must stay above.
    pub stack_limit: Rc<Cell<usize>>,
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

fn failure_of(CompileError { kind, message, line, diagnostics }: CompileError) -> CompileFailure {
    let kind = match kind {
        ErrorKind::Parse => FailureKind::ParseError,
        ErrorKind::Compile => FailureKind::CompileError,
        ErrorKind::Fatal => FailureKind::Fatal,
    };
    CompileFailure { kind, message, line, diagnostics }
}

impl Loader for SourceLoader {
    fn compile(&mut self, source: &Source<'_>) -> Result<Script, CompileFailure> {
        let start = if source.kind == SourceKind::Eval { Start::Code } else { Start::Shebang };
        let levels = stack_pointer().saturating_sub(self.stack_limit.get()) / STACK_PER_LEVEL;
        let max_nesting = SyntaxOptions::default().max_nesting.min(levels.try_into().unwrap_or(u32::MAX));
        let options = phpr_compiler::Options {
            syntax: SyntaxOptions {
                start,
                short_open_tag: source.short_open_tag,
                max_nesting,
                stack_limit: StackLimit(self.stack_limit.get()),
            },
            builtins: &Tables(self.extensions),
            disabled_functions: source.disabled_functions,
            ..phpr_compiler::Options::new(source.file, start)
        };
        phpr_compiler::compile(source.text, &options).map_err(failure_of)
    }

    #[cfg(feature = "optimizer")]
    fn optimize(&mut self, function: &FunctionDecl) -> Option<OpArray> {
        phpr_opt::ops::is_worth_optimizing(function).then(|| phpr_opt::optimize(function))
    }

    #[cfg(not(feature = "optimizer"))]
    fn optimize(&mut self, _function: &FunctionDecl) -> Option<OpArray> {
        None
    }
}
