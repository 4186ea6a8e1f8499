//! What a script declares. Names are resolved, in their written case, with no leading backslash.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use bitflags::bitflags;
use phpr_value::{Str, Value};

use crate::{BodyTables, Code, CompileDiagnostic, Passing, TypeDecl, VarId};

#[derive(Debug)]
pub struct Script {
    /// The top-level code. It returns 1 at its end, or null if it came from `eval`.
    pub main: FunctionDecl,
    /// Functions that exist before the code runs.
    pub functions: Vec<FunctionDecl>,
    /// Numbers, in `main`'s classes, of the unconditional top-level ones, which are declared early if they can be.
    pub hoisted_classes: Vec<u32>,
    /// Warnings and deprecations, to report each time the script is loaded.
    pub diagnostics: Vec<CompileDiagnostic>,
    /// Those that its code names.
    pub superglobals: Superglobals,
}

bitflags! {
    /// The superglobals that need not exist until code that names them is loaded.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Superglobals: u8 {
        const SERVER = 1;
        const ENV = 2;
        const REQUEST = 4;
    }
}

impl Superglobals {
    /// Empty for any other variable.
    pub fn named(variable: &[u8]) -> Self {
        match variable {
            b"_SERVER" => Self::SERVER,
            b"_ENV" => Self::ENV,
            b"_REQUEST" => Self::REQUEST,
            _ => Self::empty(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Visibility {
    #[default]
    Public,
    Protected,
    Private,
}

impl Visibility {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Protected => "protected",
            Self::Private => "private",
        }
    }
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Modifiers: u8 {
        const STATIC = 1;
        /// Also on the methods and properties of an interface.
        const ABSTRACT = 2;
        const FINAL = 4;
        /// Also on the properties of a readonly class.
        const READONLY = 8;
    }
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct FunctionFlags: u16 {
        const RETURNS_REFERENCE = 1;
        const GENERATOR = 2;
        const STRICT_TYPES = 4;
        const CLOSURE = 8;
        /// A file's or an `eval`'s own code, whose variables are those of whoever runs it.
        const TOP_LEVEL = 16;
        /// Variables may be reached by name: `$$x`, `include`, `eval`, or a call that may be to `compact`, `extract`
        /// or `get_defined_vars`.
        const DYNAMIC_VARIABLES = 32;
        const USES_THIS = 64;
        /// Computes a constant expression; it does not appear in backtraces as a call.
        const INITIALIZER = 128;
        /// A built-in method whose return type an override may lack, with a deprecation.
        const TENTATIVE_RETURN_TYPE = 256;
        /// Its code has been through the optimizer already.
        const OPTIMIZED = 512;
    }
}

/// A function, a method, a closure, a hook, an initializer or top-level code. A built-in has an empty `code`, as an
/// abstract method does, and an empty `file`.
#[derive(Debug, Default)]
pub struct FunctionDecl {
    /// A closure's is PHP's `{closure:where:line}`, a hook's is `$property::get`, and top-level code has none.
    pub name: Str,
    pub flags: FunctionFlags,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    /// A variadic parameter is the last.
    pub params: Vec<Param>,
    pub required_params: u32,
    pub return_type: Option<TypeDecl>,
    /// Capture `i` is the variable that follows the parameters by `i`.
    pub captures: Vec<Capture>,
    pub code: Code,
    pub tables: BodyTables,
    pub file: Str,
    pub start_line: u32,
    pub end_line: u32,
    pub doc_comment: Option<Str>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug, Default)]
pub struct Param {
    pub name: Str,
    /// Includes null when a null default implies it.
    pub type_decl: Option<TypeDecl>,
    pub default: Option<Initializer>,
    pub by_reference: bool,
    pub variadic: bool,
    pub promoted: bool,
    pub line: u32,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, Debug)]
pub struct Capture {
    /// The variable in the function that makes the closure.
    pub outer: VarId,
    pub passing: Passing,
    /// By an arrow function: an undefined variable stays undefined, with no warning.
    pub implicit: bool,
}

/// A constant expression.
#[derive(Debug)]
pub enum Initializer {
    Value(Value),
    Code(Box<InitializerCode>),
}

#[derive(Debug)]
pub struct InitializerCode {
    /// Takes no arguments, runs in the scope of the declaring class, and returns the value.
    pub function: FunctionDecl,
    /// The expression as PHP prints it in signatures.
    pub source: Str,
    /// The expression in full, for Reflection.
    pub exported: Str,
    /// It has `new` or a closure, so each evaluation gives another value.
    pub makes_objects: bool,
}

#[derive(Debug, Default)]
pub struct Attribute {
    pub name: Str,
    pub arguments: Vec<(Option<Str>, Initializer)>,
    /// Empty on a built-in.
    pub file: Str,
    pub strict_types: bool,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum ClassKind {
    #[default]
    Class,
    Interface,
    Trait,
    Enum,
}

#[derive(Debug, Default)]
pub struct ClassDecl {
    /// An anonymous class's is PHP's `Base@anonymous\0file:line$n`.
    pub name: Str,
    pub kind: ClassKind,
    /// As written; an enum is final.
    pub modifiers: Modifiers,
    pub anonymous: bool,
    pub parent: Option<Str>,
    /// As written; the engine adds `Stringable`, `UnitEnum` and `BackedEnum`. For an interface, those it extends.
    pub interfaces: Vec<Str>,
    pub traits: Vec<Str>,
    pub trait_rules: Vec<TraitRule>,
    /// Constants and enum cases, in order.
    pub constants: Vec<ConstantDecl>,
    /// Promoted ones too. The engine adds an enum's `name` and `value`.
    pub properties: Vec<PropertyDecl>,
    pub methods: Vec<FunctionDecl>,
    pub backing_type: Option<TypeDecl>,
    pub file: Str,
    pub start_line: u32,
    pub end_line: u32,
    pub doc_comment: Option<Str>,
    pub attributes: Vec<Attribute>,
    pub derived: Derived,
}

/// What follows from a class's declaration, and a server asks in every request.
#[derive(Debug, Default)]
pub struct Derived {
    key: core::cell::OnceCell<Str>,
    declares_to_string: core::cell::OnceCell<bool>,
}

impl ClassKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Interface => "interface",
            Self::Trait => "trait",
            Self::Enum => "enum",
        }
    }
}

impl ClassDecl {
    /// The name in lower case.
    pub fn key(&self) -> &Str {
        self.derived.key.get_or_init(|| Str::intern(self.name.to_lowercase()))
    }

    /// Whether it is `Stringable` by a method of its own. Its methods must be complete.
    pub fn declares_to_string(&self) -> bool {
        let is_it = |method: &FunctionDecl| method.name.eq_ignore_ascii_case(b"__toString");
        *self.derived.declares_to_string.get_or_init(|| self.kind != ClassKind::Trait && self.methods.iter().any(is_it))
    }

    /// PHP's error, if this is a built-in attribute that suits only other kinds of class.
    pub fn objection_to(&self, attribute: &Attribute) -> Option<String> {
        let rules = [
            ("Attribute", ClassKind::Class, Modifiers::ABSTRACT, "abstract "),
            ("AllowDynamicProperties", ClassKind::Class, Modifiers::READONLY, "readonly "),
            ("Deprecated", ClassKind::Trait, Modifiers::empty(), ""),
        ];
        let (name, kind, unsuitable, adjective) =
            rules.into_iter().find(|(name, ..)| attribute.name.eq_ignore_ascii_case(name.as_bytes()))?;
        let adjective =
            if self.kind == kind { self.modifiers.intersects(unsuitable).then_some(adjective)? } else { "" };
        Some(alloc::format!("Cannot apply #[\\{name}] to {adjective}{} {}", self.kind.keyword(), self.name))
    }
}

#[derive(Debug)]
pub enum TraitRule {
    InsteadOf { trait_name: Str, method: Str, excluded: Vec<Str> },
    Alias { trait_name: Option<Str>, method: Str, alias: Option<Str>, visibility: Option<Visibility>, is_final: bool },
}

#[derive(Debug, Default)]
pub struct ConstantDecl {
    pub name: Str,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub type_decl: Option<TypeDecl>,
    /// For an enum case, its backing value if it has one.
    pub value: Option<Initializer>,
    pub is_case: bool,
    pub line: u32,
    pub doc_comment: Option<Str>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug, Default)]
pub struct PropertyDecl {
    pub name: Str,
    pub visibility: Visibility,
    /// As written with `(set)`.
    pub set_visibility: Option<Visibility>,
    pub modifiers: Modifiers,
    pub type_decl: Option<TypeDecl>,
    pub default: Option<Initializer>,
    pub promoted: bool,
    /// A `set` hook always has its one parameter.
    pub get_hook: Option<Box<FunctionDecl>>,
    pub set_hook: Option<Box<FunctionDecl>>,
    /// It has hooks, and none of them touches `$this->name`.
    pub is_virtual: bool,
    pub line: u32,
    pub doc_comment: Option<Str>,
    pub attributes: Vec<Attribute>,
}
