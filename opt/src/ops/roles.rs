//! What each instruction does with its operands. Whatever is not listed is assumed to do the worst.

use phpr_bytecode::{Access, FunctionDecl, FunctionFlags, Instr, Op, Passing, Test, Update};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// Reads a value, and would do the same given a constant, a variable or a temporary that holds it.
    Input,
    /// An `Input` that is an array key.
    Key,
    /// Reads, but the kind of operand matters.
    Read,
    /// Changes a variable's value in a way that depends on the instruction.
    Updated,
    /// Writes into a variable's array or object, which it may first have to make.
    Container,
    /// May leave a variable a reference.
    Shared,
}

impl Role {
    pub fn writes(self) -> bool {
        matches!(self, Role::Updated | Role::Container | Role::Shared)
    }
}

/// The roles of `a`, `b` and `c`.
pub fn roles(function: &FunctionDecl, instr: &Instr) -> [Role; 3] {
    use Role::{Container, Input, Key, Read, Shared, Updated};
    let assigned = |update| if update == Update::Bind { Shared } else { Input };
    match instr.op {
        Op::Copy
        | Op::Free
        | Op::Binary(_)
        | Op::Spaceship
        | Op::BitNot
        | Op::Cast(_)
        | Op::Intrinsic(_)
        | Op::Echo => [Input; 3],
        Op::Test(Test::Truthy | Test::Identical | Test::Equal | Test::Less | Test::LessOrEqual | Test::Type, _) => {
            [Input; 3]
        }
        Op::Test(Test::IssetDim | Test::EmptyDim, _) => [Read, Key, Read],
        Op::Return(_) | Op::CheckReturn | Op::Yield if !function.flags.contains(FunctionFlags::RETURNS_REFERENCE) => {
            [Input; 3]
        }
        Op::FetchDim(Access::Read | Access::Quiet) => [Input, Key, Read],
        Op::AddElement => [Read, Key, Input],

        Op::Assign(Update::Bind) => [Shared; 3],
        Op::Assign(_) | Op::Unset => [Updated, Read, Input],
        Op::IterNext(_) => [Read, Updated, Read],
        Op::AssignDim(update) => [Container, Key, assigned(update)],
        Op::AssignProp(update) => [Container, Read, assigned(update)],
        Op::AssignStatic(update) => [Read, Read, assigned(update)],
        Op::FetchDim(_) | Op::UnsetDim => [Container, Key, Read],
        Op::FetchProp(Access::Read | Access::Quiet) => [Read; 3],
        Op::FetchProp(_) | Op::UnsetProp => [Container, Read, Read],
        // Elements that meet by-reference parameters become references.
        Op::SpreadArguments => [Read, Read, Container],

        Op::Test(..)
        | Op::Switch
        | Op::MatchError
        | Op::FetchList(Passing::ByValue)
        | Op::IterInit(Passing::ByValue)
        | Op::FetchStatic(_)
        | Op::FetchClassConstant
        | Op::ClassName
        | Op::SpreadElements
        | Op::InitMethod
        | Op::InitStatic
        | Op::InitDynamic
        | Op::New
        | Op::Clone
        | Op::YieldFrom
        | Op::Throw => [Read; 3],
        _ => [Shared; 3],
    }
}
