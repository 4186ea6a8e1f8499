//! Source text to op arrays, with `--dump`'s views of the stages between.

use std::cell::OnceCell;

use hashbrown::HashMap;
use phpr_compiler::{Builtins, CompileError, StackLimit, Start, SyntaxOptions};
use phpr_engine::builtin::{BuiltinFunction, ConstantValue};
use phpr_engine::bytecode::{FunctionDecl, OpArray, Script, script_listing};
use phpr_engine::runtime::{Loader, Source, SourceKind};
use phpr_engine::value::Value;

use crate::extensions::EXTENSIONS;
use crate::options::{Dump, Options};
use crate::source_encoding::Conversion;
use crate::stdout;

/// The compiler may go this far under the VM's limit. It is half of what a fiber keeps there.
const COMPILER_STACK: usize = 512 << 10;

/// Each index is built when the compiler first asks, so that a script that names no built-in pays for none.
#[derive(Default)]
struct BuiltinIndex {
    constants: OnceCell<HashMap<&'static [u8], &'static ConstantValue>>,
    functions: OnceCell<HashMap<&'static [u8], &'static BuiltinFunction>>,
}

fn index<T>(entries: impl Iterator<Item = (&'static [u8], T)> + Clone) -> HashMap<&'static [u8], T> {
    let mut index = HashMap::with_capacity(entries.clone().count());
    index.extend(entries);
    index
}

impl Builtins for BuiltinIndex {
    fn constant(&self, name: &[u8]) -> Option<Value> {
        let all = || EXTENSIONS.iter().flat_map(|table| table.constants).map(|(name, value)| (name.as_bytes(), value));
        self.constants.get_or_init(|| index(all())).get(name)?.fixed()
    }

    fn takes_only_values(&self, name: &[u8]) -> bool {
        let all = || EXTENSIONS.iter().flat_map(|table| table.functions).map(|&found| (found.name.as_bytes(), found));
        let function = self.functions.get_or_init(|| index(all())).get(name);
        function.is_some_and(|function| function.takes_only_values())
    }
}

pub struct SourceLoader {
    dumps: Vec<Dump>,
    builtins: BuiltinIndex,
}

impl SourceLoader {
    pub fn new(options: &Options) -> Self {
        SourceLoader { dumps: options.dumps.clone(), builtins: BuiltinIndex::default() }
    }
}

impl Loader for SourceLoader {
    fn compile(&mut self, source: &Source<'_>) -> Result<Script, CompileError> {
        let start = if source.kind == SourceKind::Eval { Start::Code } else { Start::Shebang };
        let syntax = SyntaxOptions::within(StackLimit(source.native_stack_limit.saturating_sub(COMPILER_STACK)));
        let syntax = SyntaxOptions { start, short_open_tag: source.short_open_tag, ..syntax };
        if self.dumps.contains(&Dump::Tokens) {
            stdout::write_error(phpr_syntax::dump_tokens(source.text, &syntax));
        }
        if self.dumps.contains(&Dump::Ast) {
            stdout::write_error(phpr_syntax::dump_ast(source.text, &syntax).unwrap_or_default());
        }
        let conversion = source.encodings.as_ref().map(|names| Conversion::choose(source.text, &syntax, names));
        let text = conversion.as_ref().map_or(source.text, |conversion| &conversion.text);
        let options = phpr_compiler::Options {
            syntax,
            multibyte: conversion.as_ref().map(Conversion::multibyte),
            builtins: &self.builtins,
            disabled_functions: source.disabled_functions,
            is_reproducible: source.is_reproducible,
            ..phpr_compiler::Options::new(source.file, start)
        };
        let script = phpr_compiler::compile(text, &options)?;
        if self.dumps.contains(&Dump::Ops) {
            stdout::write_error(script_listing(&script, |function| function.code.clone()));
        }
        if self.dumps.contains(&Dump::Opt) {
            stdout::write_error(script_listing(&script, phpr_opt::optimize));
        }
        Ok(script)
    }

    fn optimize(&mut self, function: &FunctionDecl) -> Option<OpArray> {
        phpr_opt::ops::is_worth_optimizing(function).then(|| phpr_opt::optimize(function))
    }
}
