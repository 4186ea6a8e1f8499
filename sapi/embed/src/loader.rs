//! Compiling source within the native stack that is left.

use alloc::rc::Rc;
use core::cell::Cell;

use phpr_compiler::{Builtins, CompileError, StackLimit, Start, SyntaxOptions};
use phpr_engine::builtin::Extension;
use phpr_engine::bytecode::{FunctionDecl, OpArray, Script};
use phpr_engine::runtime::{Loader, Source, SourceKind};
use phpr_engine::value::Value;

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

impl Loader for SourceLoader {
    fn compile(&mut self, source: &Source<'_>) -> Result<Script, CompileError> {
        let start = if source.kind == SourceKind::Eval { Start::Code } else { Start::Shebang };
        let syntax = SyntaxOptions::within(StackLimit(self.stack_limit.get()));
        let options = phpr_compiler::Options {
            syntax: SyntaxOptions { start, short_open_tag: source.short_open_tag, ..syntax },
            builtins: &Tables(self.extensions),
            disabled_functions: source.disabled_functions,
            ..phpr_compiler::Options::new(source.file, start)
        };
        phpr_compiler::compile(source.text, &options)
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
