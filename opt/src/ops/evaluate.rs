//! What an instruction gives, from what is known of its operands.
//!
//! Constants are computed by the operations that the interpreter itself calls, and folding is declined wherever running
//! would warn, throw, or depend on a setting.

use alloc::vec::Vec;
use core::cmp::Ordering;

use phpr_bytecode::{Access, FunctionDecl, FunctionFlags, Instr, Intrinsic, Op, Operand, Outcome, Test, Update};
use phpr_value::ops::{self, Diagnostics, NoObjects};
use phpr_value::{BinaryOp, Cast, TagSet, Value};

use super::fact::Fact;
use super::roles::Role;

/// A folded string is kept for as long as the script is, so a long one is better made when it is needed.
const MAX_FOLDED_STRING: usize = 256;

/// The value of `instr`, if a copy of a constant could take its place.
pub fn fold(instr: &Instr, operands: &[Fact; 3]) -> Option<Value> {
    let (a, b) = (operands[0].constant.as_ref(), operands[1].constant.as_ref());
    let mut diagnostics = Diagnostics::new();
    let value = match instr.op {
        Op::Copy => return a.cloned(),
        Op::Test(test, Outcome::Value) => Value::bool(answer(instr, test, operands)?),
        Op::Test(test, Outcome::Negated) => Value::bool(!answer(instr, test, operands)?),
        Op::Binary(BinaryOp::Concat) if ops::depends_on_precision(a?) || ops::depends_on_precision(b?) => return None,
        Op::Binary(op) if a?.as_array().is_none() => ops::binary(op, a?, b?, &mut diagnostics).ok()?,
        Op::Spaceship => Value::int(order(a?, b?)? as i64),
        Op::BitNot => ops::bit_not(a?, &mut diagnostics).ok()?,
        Op::Cast(Cast::String) if ops::depends_on_precision(a?) => return None,
        Op::Cast(cast @ (Cast::Int | Cast::Float | Cast::String)) => ops::cast(cast, a?, &mut diagnostics)?,
        Op::Intrinsic(Intrinsic::Strlen) => a?.as_str()?.len().into(),
        Op::Intrinsic(Intrinsic::Count) => a?.as_array()?.len().into(),
        Op::FetchDim(Access::Read | Access::Quiet) => {
            let element = a?.as_array()?.get(&ops::to_key(b?, &mut diagnostics)?)?;
            return diagnostics.is_empty().then(|| element.clone());
        }
        _ => return None,
    };
    let too_long = value.as_str().is_some_and(|text| text.len() > MAX_FOLDED_STRING);
    if too_long || !diagnostics.is_empty() { None } else { value.to_permanent() }
}

/// The answer to `test`, if it is known and the test can be left out.
pub fn answer(instr: &Instr, test: Test, [a, b, _]: &[Fact; 3]) -> Option<bool> {
    let can_skip = |operand: Operand, fact: &Fact| match operand {
        Operand::Var(_) => fact.is_stable() || matches!(test, Test::Isset | Test::Empty),
        Operand::Tmp(_) => fact.constant.is_some(),
        _ => true,
    };
    if !can_skip(instr.a, a) || !can_skip(instr.b, b) {
        return None;
    }
    let is_among = |tags: TagSet| match a.read_tags() {
        possible if possible.within(tags) => Some(true),
        possible => (!possible.overlaps(tags)).then_some(false),
    };
    let constants = || a.constant.as_ref().zip(b.constant.as_ref());
    match test {
        Test::Truthy => truth(a),
        Test::Empty => truth(a).map(|truthy| !truthy),
        Test::Type => is_among(instr.b.tags()),
        Test::Isset => is_among(TagSet::NULL).map(|null| !null),
        Test::Identical if !a.read_tags().overlaps(b.read_tags()) => Some(false),
        Test::Identical => constants().map(|(a, b)| ops::identical(a, b)),
        Test::Equal => constants().and_then(|(a, b)| order(a, b)).map(Ordering::is_eq),
        Test::Less => constants().and_then(|(a, b)| order(a, b)).map(Ordering::is_lt),
        Test::LessOrEqual => constants().and_then(|(a, b)| order(a, b)).map(Ordering::is_le),
        _ => None,
    }
}

fn truth(fact: &Fact) -> Option<bool> {
    match &fact.constant {
        Some(constant) => {
            let mut diagnostics = Vec::new();
            let truthy = ops::to_bool(constant, &mut diagnostics);
            diagnostics.is_empty().then_some(truthy)
        }
        None => fact.read_tags().within(TagSet::NULL.or(TagSet::FALSE)).then_some(false),
    }
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    let may_print = |number: &Value, other: &Value| ops::depends_on_precision(number) && other.tag().is_counted();
    if may_print(a, b) || may_print(b, a) { None } else { ops::compare(a, b, &mut NoObjects).ok() }
}

/// What `instr` writes to `dst`.
pub fn result(function: &FunctionDecl, instr: &Instr, operands: &[Fact; 3]) -> Fact {
    if let Some(constant) = fold(instr, operands) {
        return Fact::exactly(constant);
    }
    let [a, b, c] = operands;
    Fact::of(match instr.op {
        Op::Copy => a.read_tags(),
        Op::Binary(op) => binary_tags(op, a.read_tags(), b.read_tags()),
        Op::BitNot => binary_tags(BinaryOp::BitXor, a.read_tags(), a.read_tags()),
        Op::Spaceship | Op::Cast(Cast::Int) | Op::Intrinsic(Intrinsic::Strlen | Intrinsic::Count | Intrinsic::Ord) => {
            TagSet::INT
        }
        Op::Cast(Cast::Float) => TagSet::FLOAT,
        Op::Cast(Cast::String) | Op::Intrinsic(Intrinsic::Chr | Intrinsic::GetClass) | Op::ClassName => TagSet::STR,
        Op::Cast(Cast::Array) | Op::MakeList | Op::MakeRecord | Op::NewArray | Op::FetchGlobals => TagSet::ARRAY,
        Op::Cast(Cast::Object) | Op::MakeClosure | Op::Clone | Op::CallableFromCall => TagSet::OBJECT,
        Op::Test(..) => TagSet::BOOL,
        Op::Assign(Update::Step(step)) if step.yields_old_value() => a.read_tags(),
        Op::Assign(update) if matches!(instr.a, Operand::Var(_)) && !a.may_be_reference() => updated_tags(update, a, c),
        Op::CheckReturn if !function.flags.contains(FunctionFlags::RETURNS_REFERENCE) => {
            function.return_type.as_ref().map_or(TagSet::MIXED, |declared| declared.possible_tags().or(TagSet::NULL))
        }
        _ => TagSet::MIXED,
    })
}

/// What a variable operand holds after `instr` has written it.
pub fn written_operand(instr: &Instr, role: Role, before: &Fact, operands: &[Fact; 3]) -> Fact {
    match (role, instr.op) {
        (Role::Updated, Op::Unset) => Fact::of(TagSet::UNDEF),
        _ if before.may_be_reference() => Fact::ANYTHING,
        (Role::Updated, Op::Assign(Update::Set)) if operands[2].constant.is_some() => operands[2].clone(),
        (Role::Updated, Op::Assign(update)) => Fact::of(updated_tags(update, before, &operands[2])),
        (Role::Updated, _) => Fact::of(before.tags.or(TagSet::MIXED)),
        (Role::Container, _) => Fact::of(before.tags.or(before.read_tags()).or(TagSet::ARRAY)),
        _ => Fact::ANYTHING,
    }
}

fn updated_tags(update: Update, before: &Fact, operand: &Fact) -> TagSet {
    match update {
        Update::Set => operand.read_tags(),
        Update::Binary(op) => binary_tags(op, before.read_tags(), operand.read_tags()),
        Update::Step(_) if before.tags.within(TagSet::NUMBER) => before.tags.or(TagSet::FLOAT),
        Update::Step(_) | Update::Bind => TagSet::MIXED,
    }
}

fn binary_tags(op: BinaryOp, left: TagSet, right: TagSet) -> TagSet {
    let if_both = |tags: TagSet| left.and(right).and(tags);
    match op {
        BinaryOp::Concat => TagSet::STR,
        // Built-in classes may overload operators.
        _ if left.or(right).overlaps(TagSet::OBJECT) => TagSet::MIXED,
        BinaryOp::Mod | BinaryOp::ShiftLeft | BinaryOp::ShiftRight => TagSet::INT,
        BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => TagSet::INT.or(if_both(TagSet::STR)),
        _ if left == TagSet::FLOAT || right == TagSet::FLOAT => TagSet::FLOAT,
        BinaryOp::Add => TagSet::NUMBER.or(if_both(TagSet::ARRAY)),
        BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Pow => TagSet::NUMBER,
    }
}

/// Whether all that `instr` does is compute a value, and neither that nor its operands can keep an object alive.
pub fn is_pure(instr: &Instr, [a, b, _]: &[Fact; 3]) -> bool {
    let both = |tags: TagSet| a.tags.or(b.tags).within(tags);
    let is_plain = |fact: &Fact| fact.constant.is_some() || fact.tags.within(TagSet::SCALAR.or(TagSet::NULL));
    match instr.op {
        Op::Nop => true,
        Op::Free if matches!(instr.a, Operand::Var(_)) => a.is_stable(),
        Op::Copy | Op::Free => is_plain(a),
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) | Op::Spaceship => both(TagSet::NUMBER),
        Op::Binary(BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor) => both(TagSet::INT),
        Op::Binary(BinaryOp::Concat) => both(TagSet::INT.or(TagSet::STR)),
        Op::BitNot | Op::Cast(Cast::Int | Cast::Float | Cast::String) => a.tags.within(TagSet::INT),
        Op::Intrinsic(Intrinsic::Strlen) => a.tags.within(TagSet::STR),
        Op::Test(test, Outcome::Value | Outcome::Negated) => match test {
            Test::Type => is_plain(a),
            Test::Identical => is_plain(a) && is_plain(b),
            Test::Equal | Test::Less | Test::LessOrEqual => both(TagSet::NUMBER),
            _ => false,
        },
        _ => false,
    }
}
