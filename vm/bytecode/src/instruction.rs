//! The instruction set.
//!
//! A frame is a header, then the variables (parameters first), then the temporaries. The rules:
//!
//! - **Temporaries are owned.** One is written, then consumed exactly once on every path, by being used as
//!   [`Operand::Tmp`]. [`Operand::Peek`] reads it without consuming it. Writing never releases old contents. An
//!   instruction may write the temporary that it consumes, and has consumed its operands if it throws. A temporary
//!   known to hold no counted value may be left unconsumed.
//! - **Results go straight to variables.** Unless an instruction says otherwise, `dst` may be a temporary, a variable
//!   (a full assignment: through references, releasing the old value) or unused. So `$a = $b` is `Copy`, and
//!   `$a .= $b` is `Binary(Concat)` with `dst` equal to `a`.
//! - **Reading a variable** looks through a reference, and warns if it is undefined.
//! - **A place** is something writable: a variable, `This`, or a temporary made by a write fetch or by a call.
//!   Only such temporaries and arguments hold references. A write fetch yields a bare address, so a chain of them
//!   must run directly before its user: keys, names and the assigned value are evaluated first. In
//!   `$a[0][1] = $a`, that means copying `$a` to a temporary.
//! - **Calls overlap frames.** An `Init` instruction's `dst` is the *base*: the first of [`CALL_HEADER_SLOTS`]
//!   temporaries that become the callee's header. Argument `i` is the temporary `base + CALL_HEADER_SLOTS + i`, and
//!   any instruction may write it directly. The callee overwrites all above, so whatever outlives the call is below
//!   the base.
//! - **Jumps go forward**, with their target in `c`. Only `Loop` goes back. A loop is the range from a target to the
//!   last `Loop` that names it, and (`goto` aside) is entered only at its top.
//! - **A class operand** is a constant name (resolved, with no leading backslash), an [`Operand::Class`], or a value
//!   that is a name or an object.

use phpr_value::{BinaryOp, Cast, TagSet};

pub const CALL_HEADER_SLOTS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub struct Pc(pub u32);

impl Pc {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn next(self) -> Pc {
        Pc(self.0 + 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct VarId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct TmpId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct LiteralId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum RelativeClass {
    SelfClass,
    Parent,
    Static,
}

impl RelativeClass {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::SelfClass => "self",
            Self::Parent => "parent",
            Self::Static => "static",
        }
    }

    #[inline]
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let all = [Self::SelfClass, Self::Parent, Self::Static];
        all.into_iter().find(|relative| name.eq_ignore_ascii_case(relative.keyword().as_bytes()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Operand {
    #[default]
    Unused,
    Const(LiteralId),
    Var(VarId),
    Tmp(TmpId),
    Peek(TmpId),
    /// `$this`, only in a method that is not static. Elsewhere use [`Op::FetchThis`].
    This,
    Class(RelativeClass),
    Label(Pc),
    /// A count, a mask or an index into a table.
    Number(u32),
    /// A parameter of the call being prepared at `base`; [`SELECTED_ARGUMENT`] for the one that
    /// [`Op::SelectArgument`] chose.
    Argument {
        base: u16,
        position: u8,
    },
}

/// Calls with this many arguments or more use an argument list.
pub const SELECTED_ARGUMENT: u8 = u8::MAX;

/// What a fetch is for. All but the first two take a place and need a temporary as `dst`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Access {
    Read,
    /// Under `isset` or `??`: anything missing, an undefined variable in `a` too, is null with no warning.
    Quiet,
    /// Yields a place.
    Write,
    /// Yields a place, and warns if it had to be made.
    ReadWrite,
    /// Yields a place, and makes nothing.
    Unset,
    /// Yields a reference to the place.
    Reference,
    /// `Reference` if the [`Operand::Argument`] in `c` is taken by reference, else `Read`.
    Argument,
    /// An earlier step towards an `Argument`: `Write` or `Read`.
    ArgumentBase,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Step {
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

impl Step {
    pub fn is_increment(self) -> bool {
        matches!(self, Step::PreIncrement | Step::PostIncrement)
    }

    pub fn yields_old_value(self) -> bool {
        matches!(self, Step::PostIncrement | Step::PostDecrement)
    }
}

/// How an assignment changes its target, given the value in `c`. Its `dst` is a temporary or unused.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Update {
    Set,
    Binary(BinaryOp),
    /// `c` is unused.
    Step(Step),
    /// `=&`. `c` comes from `MakeReference` or a `Reference` fetch; if it is no reference, this is `Set`.
    Bind,
}

/// A question with a boolean answer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Test {
    /// `(bool) a`.
    Truthy,
    Identical,
    Equal,
    /// `a < b`; `>` swaps the operands.
    Less,
    LessOrEqual,
    /// `a`'s tag is in the [`TagSet`] whose bits are the number `b`: `is_int`, `=== null` and their kin.
    Type,
    /// `isset(a)`: never warns.
    Isset,
    /// `empty(a)`: never warns.
    Empty,
    /// `isset(a[b])`.
    IssetDim,
    EmptyDim,
    /// `isset(a->b)`.
    IssetProp,
    EmptyProp,
    /// `array_key_exists(a, b)`.
    KeyExists,
    /// `a instanceof b`, where `b` is a class operand. Does not autoload, so it serves `catch` too.
    InstanceOf,
}

/// What becomes of a test's answer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Outcome {
    Value,
    Negated,
    JumpIfTrue,
    JumpIfFalse,
}

/// Built-ins with an instruction of their own, when the name cannot mean anything else.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Intrinsic {
    Strlen,
    Count,
    Ord,
    Chr,
    GetClass,
    /// With autoloading.
    ClassExists,
}

/// Why a reference is wanted, for the notice when a call's result turns out not to be one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ReferenceUse {
    Assign,
    Return,
    Yield,
    /// No notice.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scope {
    Local,
    /// `$GLOBALS[a]`, and the superglobals.
    Global,
}

/// What a call does with a reference that its callee returns.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum CallResult {
    Value,
    /// Keeps it: the result is a place.
    Place,
    /// Keeps it if the [`Operand::Argument`] in `c` is taken by reference.
    Argument,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ReturnCheck {
    /// Check and coerce to the declared return type.
    Checked,
    Unchecked,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Passing {
    ByValue,
    ByReference,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum IncludeKind {
    Include,
    IncludeOnce,
    Require,
    RequireOnce,
    Eval,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    Nop,
    /// The first instruction of every op array, and nowhere else. Completes and checks the arguments, fills in
    /// defaults, and binds a closure's captures.
    Enter,
    /// `dst = a`.
    Copy,
    /// Consumes the temporary `a`. Given a variable, only warns if it is undefined.
    Free,
    /// `dst = a op b`. Unary minus and plus multiply by -1 and 1.
    Binary(BinaryOp),
    /// `dst = a <=> b`.
    Spaceship,
    /// `dst = ~a`.
    BitNot,
    /// `dst = (type) a`.
    Cast(Cast),
    /// `dst = builtin(a)`.
    Intrinsic(Intrinsic),
    /// Answers into `dst`, or jumps to `c`.
    Test(Test, Outcome),
    Jump,
    /// The backward jump: polls for interrupts and counts towards a trace.
    Loop,
    /// Jumps through jump table number `b`. `a` is never consumed. A `switch` whose subject has another type than
    /// the table's keys falls through to the comparisons that follow.
    Switch,
    /// Throws `UnhandledMatchError` for `a`.
    MatchError,

    /// Updates the place `a`.
    Assign(Update),
    /// Updates `a[b]`, or `a[]`. Never a `Step`: that is a `ReadWrite` fetch and an `Assign`.
    AssignDim(Update),
    /// Updates `a->b`.
    AssignProp(Update),
    /// Updates `a::$b`.
    AssignStatic(Update),
    /// `dst = a[b]`, or `a[]`.
    FetchDim(Access),
    /// `dst = a[b]` for destructuring: null unless `a` is an array or an object. `a` is never consumed. By
    /// reference, `a` holds a reference and so does the result.
    FetchList(Passing),
    /// `dst = a->b`.
    FetchProp(Access),
    /// `dst = a::$b`.
    FetchStatic(Access),
    /// `dst = ${a}`.
    FetchNamed(Access, Scope),
    /// `dst = $this`, or an error; null under `Quiet`.
    FetchThis(Access),
    /// `dst` = a copy of `$GLOBALS`.
    FetchGlobals,
    /// `dst` = the constant named `a` or, failing that, the global one named `b`.
    FetchConstant,
    /// `dst = a::b`.
    FetchClassConstant,
    /// `dst = a::class`, for a relative class or an object.
    ClassName,
    /// The temporary `dst` = a reference to the place `a`. A call's result that is no reference stays a value.
    MakeReference(ReferenceUse),
    /// `unset(a)`, for a variable.
    Unset,
    UnsetDim,
    UnsetProp,
    UnsetStatic,
    UnsetNamed(Scope),
    /// Binds the place `a` to the global named `b`.
    BindGlobal,
    /// If static variable number `b` has its first value, binds the variable `a` to it and jumps to `c`.
    BindStatic,
    /// Gives static variable number `b` the value `c`, unless it got one meanwhile, and binds the variable `a` to it.
    InitStaticVariable,

    /// `dst` = a list of the `b` temporaries from `a` on, all consumed. They may be references.
    MakeList,
    /// `dst` = the literal array `b`, with its values replaced, in order, by as many temporaries from `a` on.
    MakeRecord,
    /// The temporary `dst` = an empty array, with room for about `a` elements.
    NewArray,
    /// Adds `c`, which may be a temporary reference, under the key `b` or at the end, to the peeked array `a`.
    AddElement,
    /// `...c`, into the peeked array `a`.
    SpreadElements,

    /// Starts a `foreach` over `a` (a place, by reference), in the two temporaries from `dst` on.
    IterInit(Passing),
    /// Steps the peeked iterator `a`: writes the value to `dst` and then the key to `b` (a second destination), or
    /// jumps to `c` without writing either. By reference, `dst` is a temporary.
    IterNext(Passing),
    /// Consumes both temporaries of the iterator `a`.
    IterFree,

    /// Prepares a call, with `c` arguments, of the function named `a` or, failing that, the global one named `b`.
    InitFunction,
    /// Prepares `a->b()`, with `c` arguments.
    InitMethod,
    /// Prepares `a::b()`, with `c` arguments.
    InitStatic,
    /// Prepares `parent::$a::get()` (`b` is 0) or `set()` (`b` is 1), with `c` arguments.
    InitParentHook,
    /// Prepares a call of the callable value `a`, with `c` arguments.
    InitDynamic,
    /// Makes an object of class `a` (a number is an anonymous class in the op array's `classes`), puts it in the
    /// temporary `b`, which is below the base, and prepares its constructor, with `c` arguments. A `Call` with no
    /// `dst` always follows, even if the class has no constructor.
    New,
    /// The temporary `dst` = the variable `a`, or a reference to it, as the [`Operand::Argument`] in `c` is taken.
    SendVariable,
    /// Calls the base `a`, and consumes it and its arguments. `dst` is a temporary (it may be the base) or unused.
    /// Bit `i` of the number `b` says that argument `i` is a call's result: such a value gets a notice from a
    /// by-reference parameter, and any other an error.
    Call(CallResult),
    /// As `Call`, where the last arguments are named. They lie as they were written. The keys of the constant array `b`
    /// are their positions and names, and each value tells whether that argument is a call's result.
    CallWithNames(CallResult),
    /// With spread arguments, a call has one argument: an array of them all, begun by `NewArray`. This selects, for the
    /// peeked base `a`, the parameter named `b` or else the next one in that array's order.
    SelectArgument,
    /// Adds `c`, which may be a temporary reference, to the peeked base `a`'s argument list, under the name `b` if
    /// there is one. `b` is the number 1 for a call's result in order.
    AddArgument,
    /// Adds `...c` to the peeked base `a`'s argument list.
    SpreadArguments,
    /// As `Call`, with an argument list.
    CallWithList(CallResult),
    /// `dst` = the closure `f(...)` for the base `a`, prepared with no arguments, which it consumes.
    CallableFromCall,
    /// Returns `a`, which is a temporary reference in a function that returns one. No other temporary is owned.
    /// Unused `a` is the end of a function's body: null, or if checked, PHP's error for a missing return.
    Return(ReturnCheck),
    /// The temporary `dst` = `a`, coerced to the return type: for a return that `finally` blocks must follow.
    CheckReturn,
    /// `dst` = a closure of number `a` in the op array's `functions`. Reads the variables that it captures.
    MakeClosure,
    /// `dst = clone a`.
    Clone,

    /// Directly after `Enter`: moves the frame into a new generator and returns that. `Resume` follows.
    StartGenerator,
    /// Yields the value `a` (unused: null) with the key `b` (unused: the next one). `Resume` follows.
    Yield,
    /// `yield from a`. `Resume` follows.
    YieldFrom,
    /// Where a generator goes on. `dst` = what was sent, or what the delegate returned.
    Resume,

    /// Throws `a`.
    Throw,
    /// Goes on unwinding with the temporary `a`, which a handler received.
    Rethrow,
    /// The peeked `b` was pending when a `finally` block threw the peeked `a`: makes it the last previous exception
    /// of `a`. Does nothing unless both are objects.
    ChainException,
    /// `@`: saves the error level in the temporary `dst`, and lowers it.
    BeginSilence,
    /// Restores the level from the temporary `a`.
    EndSilence,

    Echo,
    /// The temporary `dst`, if used, = `include a`.
    Include(IncludeKind),
    /// Declares number `a` in the op array's `functions`.
    DeclareFunction,
    /// Declares number `a` in the op array's `classes`, unless it was hoisted.
    DeclareClass,
    /// `const a = b`, where a number `b` is an initializer in the op array's `functions`. `c`, if used, is a number in
    /// its `constant_attributes`.
    DeclareConstant,
    /// Jumps to `c` unless assertions are on.
    SkipAssertion,
    /// Counts a statement under `declare(ticks=a)`.
    Tick,
}

impl Op {
    /// For an instruction that makes a call.
    #[inline(always)]
    pub fn call_result(self) -> Option<CallResult> {
        match self {
            Op::Call(result) | Op::CallWithNames(result) | Op::CallWithList(result) => Some(result),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Instr {
    pub op: Op,
    pub dst: Operand,
    pub a: Operand,
    pub b: Operand,
    pub c: Operand,
    pub line: u32,
}

impl Instr {
    /// An instruction with no operands, to fill in with `Instr { a, ..Instr::new(op, line) }`.
    pub const fn new(op: Op, line: u32) -> Self {
        Self { op, dst: Operand::Unused, a: Operand::Unused, b: Operand::Unused, c: Operand::Unused, line }
    }

    pub fn target(&self) -> Option<Pc> {
        match self.c {
            Operand::Label(target) => Some(target),
            _ => None,
        }
    }

    /// Whether the next instruction can follow. Throwing instructions count as going on, which keeps the temporaries
    /// of an unfinished expression in step at the next join.
    pub fn falls_through(&self) -> bool {
        !matches!(self.op, Op::Jump | Op::Loop | Op::Return(_) | Op::Rethrow)
    }

    /// Whether `b` is a second destination.
    pub fn writes_b(&self) -> bool {
        matches!(self.op, Op::IterNext(_) | Op::New)
    }

    pub fn starts_call(&self) -> bool {
        matches!(
            self.op,
            Op::InitFunction | Op::InitMethod | Op::InitStatic | Op::InitParentHook | Op::InitDynamic | Op::New
        )
    }

    pub fn ends_call(&self) -> bool {
        self.op.call_result().is_some() || matches!(self.op, Op::CallableFromCall)
    }
}

impl Operand {
    /// The value of a [`Operand::Number`]; zero for anything else.
    pub fn number(self) -> u32 {
        if let Operand::Number(number) = self { number } else { 0 }
    }

    /// The set that a [`Test::Type`] asks about.
    pub fn tags(self) -> TagSet {
        TagSet(self.number() as u16)
    }
}
