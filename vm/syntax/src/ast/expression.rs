//! Expressions.

use super::{Class, Function, Name, Text};

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub line: u32,
    pub parenthesized: bool,
}

type Operand<'a> = &'a Expr<'a>;

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Int(i64),
    Float(f64),
    /// A string literal, or the identifier that names a member.
    String(Text<'a>),
    Interpolated(&'a [Expr<'a>]),
    /// `${name}` or `${expression}` in a string. Both are deprecated.
    DollarBraces(Operand<'a>),
    ShellExec(Operand<'a>),
    Magic(MagicConstant),
    Constant(Name<'a>),
    /// A name where a class or a function is expected.
    Name(Name<'a>),
    Variable(Text<'a>),
    VariableVariable(Operand<'a>),
    /// An absent item is a gap, as in `[, $second]`.
    Array(&'a [Option<ArrayItem<'a>>], ArraySyntax),
    Index {
        base: Operand<'a>,
        index: Option<Operand<'a>>,
    },
    Property {
        object: Operand<'a>,
        name: Operand<'a>,
        nullsafe: bool,
    },
    StaticProperty {
        class: Operand<'a>,
        name: Operand<'a>,
    },
    ClassConstant {
        class: Operand<'a>,
        name: Operand<'a>,
    },
    /// `X::class`
    ClassName(Operand<'a>),
    Call {
        callee: Operand<'a>,
        arguments: &'a Arguments<'a>,
    },
    MethodCall {
        object: Operand<'a>,
        name: Operand<'a>,
        arguments: &'a Arguments<'a>,
        nullsafe: bool,
    },
    StaticCall {
        class: Operand<'a>,
        name: Operand<'a>,
        arguments: &'a Arguments<'a>,
    },
    New {
        class: Operand<'a>,
        arguments: &'a Arguments<'a>,
    },
    /// Only ever the class of a `New`.
    AnonymousClass(&'a Class<'a>),
    Closure(&'a Function<'a>),
    Assign {
        target: Operand<'a>,
        value: Operand<'a>,
    },
    AssignReference {
        target: Operand<'a>,
        source: Operand<'a>,
    },
    AssignOperation {
        operator: BinaryOperator,
        target: Operand<'a>,
        value: Operand<'a>,
    },
    AssignCoalesce {
        target: Operand<'a>,
        value: Operand<'a>,
    },
    Step(Step, Operand<'a>),
    Unary(UnaryOperator, Operand<'a>),
    Cast(CastType, Operand<'a>),
    /// Operators of one precedence, applied from the left. `rest` is never empty.
    Binary {
        first: Operand<'a>,
        rest: &'a [(BinaryOperator, Expr<'a>)],
    },
    Compare(Comparison, Operand<'a>, Operand<'a>),
    /// Two or more operands of `&&`.
    And(&'a [Expr<'a>]),
    /// Two or more operands of `||`.
    Or(&'a [Expr<'a>]),
    Coalesce(Operand<'a>, Operand<'a>),
    Pipe {
        value: Operand<'a>,
        callable: Operand<'a>,
    },
    Conditional {
        condition: Operand<'a>,
        then: Option<Operand<'a>>,
        otherwise: Operand<'a>,
    },
    Instanceof {
        value: Operand<'a>,
        class: Operand<'a>,
    },
    Match {
        subject: Operand<'a>,
        arms: &'a [MatchArm<'a>],
    },
    Isset(&'a [Expr<'a>]),
    Empty(Operand<'a>),
    Include(IncludeKind, Operand<'a>),
    /// `clone $object`. With an argument list, `clone` is a `Call`, as `exit` always is.
    Clone(Operand<'a>),
    Silence(Operand<'a>),
    Print(Operand<'a>),
    Throw(Operand<'a>),
    Yield {
        key: Option<Operand<'a>>,
        value: Option<Operand<'a>>,
    },
    YieldFrom(Operand<'a>),
    /// `(void) $value`, which is only allowed where the result is unused.
    Discard(Operand<'a>),
}

impl<'a> Expr<'a> {
    pub fn new(kind: ExprKind<'a>, line: u32) -> Self {
        Expr { kind, line, parenthesized: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ArrayItem<'a> {
    pub key: Option<Operand<'a>>,
    pub value: Expr<'a>,
    pub mode: ItemMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemMode {
    Value,
    Reference,
    Spread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArraySyntax {
    /// `[...]`
    Short,
    /// `array(...)`
    Long,
    /// `list(...)`
    List,
}

#[derive(Clone, Copy, Debug)]
pub enum Arguments<'a> {
    List(&'a [Argument<'a>]),
    /// `(...)`, which makes a closure instead of calling.
    Placeholder,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub name: Option<Text<'a>>,
    pub value: Expr<'a>,
    pub spread: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct MatchArm<'a> {
    /// Empty for `default`.
    pub conditions: &'a [Expr<'a>],
    pub result: Expr<'a>,
}

/// Declares an enum together with the way each variant is written.
macro_rules! spelled {
    ($($name:ident { $($variant:ident $spelling:literal),* $(,)? })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn spelling(self) -> &'static str {
                match self { $($name::$variant => $spelling),* }
            }
        }
    )*};
}

spelled! {
    MagicConstant {
        Line "__LINE__", File "__FILE__", Dir "__DIR__", Class "__CLASS__", Trait "__TRAIT__", Method "__METHOD__",
        Function "__FUNCTION__", Property "__PROPERTY__", Namespace "__NAMESPACE__",
    }
    BinaryOperator {
        Add "+", Subtract "-", Multiply "*", Divide "/", Modulo "%", Power "**", Concat ".", ShiftLeft "<<",
        ShiftRight ">>", BitAnd "&", BitOr "|", BitXor "^", LogicalXor "xor",
    }
    Comparison {
        Equal "==", NotEqual "!=", Identical "===", NotIdentical "!==", Less "<", LessOrEqual "<=", Greater ">",
        GreaterOrEqual ">=", Spaceship "<=>",
    }
    UnaryOperator { Plus "+", Minus "-", Not "!", BitNot "~" }
    Step { PreIncrement "++", PreDecrement "--", PostIncrement "++", PostDecrement "--" }
    CastType {
        Int "(int)", Float "(float)", String "(string)", Bool "(bool)", Array "(array)", Object "(object)",
        Unset "(unset)",
    }
    IncludeKind {
        Include "include", IncludeOnce "include_once", Require "require", RequireOnce "require_once", Eval "eval",
    }
}
