//! Functions, classes, their members, types and attributes.

use super::{Arguments, Block, Expr, Name, Text};

bitflags::bitflags! {
    /// Modifiers as written: no visibility is implied.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u16 {
        const PUBLIC = 1;
        const PROTECTED = 1 << 1;
        const PRIVATE = 1 << 2;
        const STATIC = 1 << 3;
        const FINAL = 1 << 4;
        const ABSTRACT = 1 << 5;
        const READONLY = 1 << 6;
        const PUBLIC_SET = 1 << 7;
        const PROTECTED_SET = 1 << 8;
        const PRIVATE_SET = 1 << 9;
    }
}

impl Modifiers {
    pub const VISIBILITY: Self = Self::PUBLIC.union(Self::PROTECTED).union(Self::PRIVATE);
    pub const SET_VISIBILITY: Self = Self::PUBLIC_SET.union(Self::PROTECTED_SET).union(Self::PRIVATE_SET);
}

/// The `#[...]` groups before a declaration.
pub type Attributes<'a> = &'a [&'a [Attribute<'a>]];

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: Name<'a>,
    pub arguments: Option<&'a Arguments<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Type<'a> {
    /// A class or a built-in type; `array`, `callable` and `static` too.
    Named(Name<'a>),
    Nullable(Name<'a>),
    /// Members are `Named` or `Intersection`.
    Union(&'a [Type<'a>]),
    Intersection(&'a [Name<'a>]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Function,
    Method,
    Closure,
    Arrow,
    Hook,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub kind: FunctionKind,
    /// Empty for a closure.
    pub name: Text<'a>,
    pub attributes: Attributes<'a>,
    pub modifiers: Modifiers,
    pub returns_reference: bool,
    /// Only a hook can lack the list.
    pub parameters: Option<&'a [Parameter<'a>]>,
    pub captures: &'a [Capture<'a>],
    pub return_type: Option<Type<'a>>,
    pub body: Body<'a>,
    pub is_generator: bool,
    pub doc_comment: Option<Text<'a>>,
    pub start_line: u32,
    pub end_line: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Body<'a> {
    Absent,
    Block(Block<'a>),
    Expression(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub name: Text<'a>,
    pub attributes: Attributes<'a>,
    pub modifiers: Modifiers,
    pub declared_type: Option<Type<'a>>,
    pub by_reference: bool,
    pub variadic: bool,
    pub default: Option<&'a Expr<'a>>,
    pub hooks: Option<&'a [Function<'a>]>,
    pub doc_comment: Option<Text<'a>>,
    pub line: u32,
}

/// A variable in a closure's `use` list.
#[derive(Clone, Copy, Debug)]
pub struct Capture<'a> {
    pub name: Text<'a>,
    pub by_reference: bool,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    Class,
    Interface,
    Trait,
    Enum,
}

#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    pub kind: ClassKind,
    /// Absent for an anonymous class.
    pub name: Option<Text<'a>>,
    pub attributes: Attributes<'a>,
    pub modifiers: Modifiers,
    pub parent: Option<Name<'a>>,
    /// What a class implements, or an interface extends.
    pub interfaces: &'a [Name<'a>],
    pub backing_type: Option<Type<'a>>,
    pub members: &'a [Member<'a>],
    pub doc_comment: Option<Text<'a>>,
    pub start_line: u32,
    pub end_line: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Member<'a> {
    Method(&'a Function<'a>),
    Properties(&'a Group<'a, Property<'a>>),
    Constants(&'a Group<'a, Constant<'a>>),
    Case(&'a EnumCase<'a>),
    TraitUse { traits: &'a [Name<'a>], adaptations: &'a [Adaptation<'a>] },
}

/// Properties or constants that one declaration lists.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a, Item> {
    pub attributes: Attributes<'a>,
    pub modifiers: Modifiers,
    pub declared_type: Option<Type<'a>>,
    pub items: &'a [Item],
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Property<'a> {
    pub name: Text<'a>,
    pub default: Option<&'a Expr<'a>>,
    pub hooks: Option<&'a [Function<'a>]>,
    pub doc_comment: Option<Text<'a>>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Constant<'a> {
    pub name: Text<'a>,
    pub value: Expr<'a>,
    pub doc_comment: Option<Text<'a>>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct EnumCase<'a> {
    pub name: Text<'a>,
    pub attributes: Attributes<'a>,
    pub value: Option<&'a Expr<'a>>,
    pub doc_comment: Option<Text<'a>>,
    pub line: u32,
}

/// A rule in the braces of a trait `use`.
#[derive(Clone, Copy, Debug)]
pub enum Adaptation<'a> {
    Precedence { source: Name<'a>, method: Text<'a>, instead_of: &'a [Name<'a>] },
    Alias { source: Option<Name<'a>>, method: Text<'a>, modifiers: Modifiers, alias: Option<Text<'a>> },
}
