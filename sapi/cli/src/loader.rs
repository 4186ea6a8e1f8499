//! Source text to op arrays, with `--dump`'s views of the stages between.

use std::cell::OnceCell;
use std::fmt::Write;

use hashbrown::HashMap;
use phpr_compiler::{Builtins, CompileError, ErrorKind, Start, SyntaxOptions};
use phpr_engine::builtin::{BuiltinFunction, ConstantValue};
use phpr_engine::bytecode::{FunctionDecl, Listing, OpArray, Script};
use phpr_engine::runtime::{CompileFailure, FailureKind, Loader, Source, SourceKind};
use phpr_engine::value::Value;

use crate::extensions::EXTENSIONS;
use crate::options::{Dump, Options};
use crate::source_encoding::Conversion;
use crate::stdout;

/// Each index is built when the compiler first asks, so that a script that names no built-in pays for none.
#[derive(Default)]
struct BuiltinIndex {
    constants: OnceCell<HashMap<&'static [u8], &'static ConstantValue>>,
    functions: OnceCell<HashMap<&'static [u8], &'static BuiltinFunction>>,
}

impl Builtins for BuiltinIndex {
    fn constant(&self, name: &[u8]) -> Option<Value> {
        let all = || EXTENSIONS.iter().flat_map(|table| table.constants).map(|(name, value)| (name.as_bytes(), value));
        let value = **self.constants.get_or_init(|| all().collect()).get(name)?;
        let is_fixed = !matches!(value, ConstantValue::Computed(_) | ConstantValue::Deprecated(..));
        is_fixed.then(|| value.plain())
    }

    fn takes_only_values(&self, name: &[u8]) -> bool {
        let all = || EXTENSIONS.iter().flat_map(|table| table.functions).map(|&found| (found.name.as_bytes(), found));
        let function = self.functions.get_or_init(|| all().collect()).get(name);
        function
            .is_some_and(|function| !function.params.iter().any(|param| param.by_reference || param.prefers_reference))
    }
}

pub struct SourceLoader {
    dumps: Vec<Dump>,
    builtins: BuiltinIndex,
}

/// Visits a function with a body and all that it declares, each with the name of its class and `::`.
fn visit_functions(function: &FunctionDecl, owner: &str, visit: &mut dyn FnMut(&str, &FunctionDecl)) {
    if !function.code.instrs.is_empty() {
        visit(owner, function);
    }
    function.tables.functions.iter().for_each(|inner| visit_functions(inner, "", visit));
    for class in &function.tables.classes {
        let hooks = class.properties.iter().flat_map(|property| [&property.get_hook, &property.set_hook]).flatten();
        let owner = format!("{}::", class.name);
        class.methods.iter().chain(hooks.map(Box::as_ref)).for_each(|method| visit_functions(method, &owner, visit));
    }
}

fn dump_code(script: &Script, code_of: fn(&FunctionDecl) -> OpArray) {
    let mut text = String::new();
    for outermost in std::iter::once(&script.main).chain(&script.functions) {
        visit_functions(outermost, "", &mut |owner, function| {
            let (code, FunctionDecl { name, file, start_line, .. }) = (code_of(function), function);
            let name = if name.is_empty() { &"{main}".into() } else { name };
            let listing = Listing { code: &code, variables: &function.tables.variables };
            _ = writeln!(text, "{owner}{name} at {file}:{start_line}\n{listing}");
        });
    }
    stdout::write_error(text);
}

fn failure_of(CompileError { kind, message, line, diagnostics }: CompileError) -> CompileFailure {
    let kind = match kind {
        ErrorKind::Parse => FailureKind::ParseError,
        ErrorKind::Compile => FailureKind::CompileError,
        ErrorKind::Fatal => FailureKind::Fatal,
    };
    CompileFailure { kind, message, line, diagnostics }
}

impl SourceLoader {
    pub fn new(options: &Options) -> Self {
        SourceLoader { dumps: options.dumps.clone(), builtins: BuiltinIndex::default() }
    }
}

impl Loader for SourceLoader {
    fn compile(&mut self, source: &Source<'_>) -> Result<&'static Script, CompileFailure> {
        let start = if source.kind == SourceKind::Eval { Start::Code } else { Start::Shebang };
        let syntax = SyntaxOptions { start, short_open_tag: source.short_open_tag, ..SyntaxOptions::default() };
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
            ..phpr_compiler::Options::new(source.file, start)
        };
        let script = phpr_compiler::compile(text, &options).map_err(failure_of)?;
        if self.dumps.contains(&Dump::Ops) {
            dump_code(&script, |function| function.code.clone());
        }
        if self.dumps.contains(&Dump::Opt) {
            dump_code(&script, phpr_opt::optimize);
        }
        Ok(Box::leak(Box::new(script)))
    }

    fn optimize(&mut self, function: &FunctionDecl) -> Option<OpArray> {
        phpr_opt::ops::is_worth_optimizing(function).then(|| phpr_opt::optimize(function))
    }
}
