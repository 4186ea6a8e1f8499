//! PHP source to op arrays, in one pass over the syntax tree.
//!
//! The compiler reports all that PHP reports without looking at another class. Inheritance is the engine's concern.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

/// Ends compilation with a fatal error on the current line.
macro_rules! fail {
    ($compiler:expr, $($message:tt)*) => {
        return Err($compiler.error(alloc::format!($($message)*)))
    };
}

mod body;
mod declaration;
mod error;
mod expression;
mod fold;
mod names;
mod printer;
mod statement;
mod variables;

use alloc::boxed::Box;
use alloc::vec::Vec;

use hashbrown::HashMap;
use phpr_bytecode::{CompileDiagnostic, FunctionDecl, Script, Superglobals};
use phpr_syntax::{Arena, ast};
use phpr_value::{Str, Value};

pub use phpr_bytecode::{CompileError, ErrorKind};
pub use phpr_syntax::{Options as SyntaxOptions, StackLimit, Start};

use body::Body;
use declaration::ClassContext;
use error::Result;
use names::Namespace;

/// What the compiler may assume about the built-ins. It only makes the code faster.
pub trait Builtins {
    /// The value of a constant that is the same in every request and is not deprecated.
    fn constant(&self, _name: &[u8]) -> Option<Value> {
        None
    }

    /// Whether a function of this lower-case name exists and takes no argument by reference.
    fn takes_only_values(&self, _function: &[u8]) -> bool {
        false
    }
}

/// Assumes nothing.
impl Builtins for () {}

/// For a source that the caller has converted to an encoding that the lexer can read.
#[derive(Clone, Copy)]
pub struct Multibyte<'o> {
    /// Whether `declare(encoding=...)` may give this name.
    pub is_encoding: fn(&[u8]) -> bool,
    pub literal_filter: Option<phpr_syntax::LiteralFilter<'o>>,
}

#[derive(Clone, Copy)]
pub struct Options<'o> {
    /// The value of `__FILE__`.
    pub file: &'o [u8],
    /// Source that starts with [`Start::Code`] is compiled as for `eval`.
    pub syntax: SyntaxOptions,
    pub builtins: &'o dyn Builtins,
    /// Built-ins whose names a script may use for its own functions.
    pub disabled_functions: &'o [Vec<u8>],
    /// Present under `zend.multibyte`.
    pub multibyte: Option<Multibyte<'o>>,
    /// For an image: the code depends on the source and these options alone, not on what was compiled before.
    pub is_reproducible: bool,
}

impl<'o> Options<'o> {
    pub fn new(file: &'o [u8], start: Start) -> Self {
        Options {
            file,
            syntax: SyntaxOptions { start, ..SyntaxOptions::default() },
            builtins: &(),
            disabled_functions: &[],
            multibyte: None,
            is_reproducible: false,
        }
    }

    /// Does `work`, whose allocations stay in the script. One that is not for an image is never freed.
    fn allocate_for_script<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.is_reproducible { work() } else { phpr_value::heap::lastingly(work) }
    }
}

/// About what the tree of a source takes. A board has less to spare for a guess.
fn first_arena_size(source: &[u8]) -> usize {
    source.len().min(1 << 18) * if cfg!(target_os = "none") { 2 } else { 10 }
}

pub fn compile(source: &[u8], options: &Options) -> core::result::Result<Script, CompileError> {
    let arena = Arena::with_capacity(first_arena_size(source));
    let literal_filter = options.multibyte.and_then(|multibyte| multibyte.literal_filter);
    let parsed = phpr_syntax::parse_filtered(source, &options.syntax, &arena, literal_filter);
    let diagnostics = parsed.warnings.into_iter().map(error::diagnostic_of).collect();
    let statements = match parsed.statements {
        Ok(statements) => statements,
        Err(error) => return Err(error::of_syntax(error, diagnostics)),
    };
    let mut compiler = Compiler::new(options, statements, diagnostics);
    compiler.next_anonymous_number = options.is_reproducible.then(|| phpr_value::string::hash_bytes(source));
    let main = compiler.main(parsed.last_line);
    let Compiler { functions, hoisted_classes, diagnostics, superglobals, .. } = compiler;
    match main {
        Ok(main) => Ok(Script { main, functions, hoisted_classes, diagnostics, superglobals }),
        Err(error) => Err(CompileError { diagnostics, ..*error }),
    }
}

struct Compiler<'a> {
    options: &'a Options<'a>,
    file: Str,
    file_statements: ast::Block<'a>,
    /// The line of the next instruction or error. As in PHP, it is that of the last node entered.
    line: u32,
    body: Box<Body<'a>>,
    #[expect(clippy::vec_box, reason = "bodies are large, and change places with `body`")]
    spare_bodies: Vec<Box<Body<'a>>>,
    class: Option<ClassContext<'a>>,
    namespace: Namespace<'a>,
    /// The parameters of the file's unconditional functions, by lower-case name.
    known_functions: HashMap<Vec<u8>, &'a [ast::Parameter<'a>]>,
    strict_types: bool,
    ticks: u32,
    functions: Vec<FunctionDecl>,
    hoisted_classes: Vec<u32>,
    diagnostics: Vec<CompileDiagnostic>,
    superglobals: Superglobals,
    /// `None` to draw on the process's count.
    next_anonymous_number: Option<u32>,
}

impl<'a> Compiler<'a> {
    fn new(options: &'a Options<'a>, file_statements: ast::Block<'a>, diagnostics: Vec<CompileDiagnostic>) -> Self {
        Compiler {
            options,
            file: Str::intern(options.file),
            file_statements,
            line: 1,
            body: Box::default(),
            spare_bodies: Vec::new(),
            class: None,
            namespace: Namespace::default(),
            known_functions: HashMap::new(),
            strict_types: false,
            ticks: 0,
            functions: Vec::new(),
            hoisted_classes: Vec::new(),
            diagnostics,
            superglobals: Superglobals::empty(),
            next_anonymous_number: None,
        }
    }
}
