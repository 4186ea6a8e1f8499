//! The calls that no call instruction makes: of property hooks, magic methods, and the methods of `ArrayAccess`,
//! `Countable`, `Iterator` and `Stringable`.
//!
//! Traces inline them. So this tells which methods an instruction calls, and finishes the instruction when a trace has
//! left it halfway.

use phpr_bytecode::{Access, FunctionFlags, Intrinsic, Op, Passing, Test, Update};
use phpr_value::{BinaryOp, Cast, Str, Value, ops};

use super::{Lookup, Magic, find_property};
use crate::code::{Field, Ins, Kind};
use crate::interp::exec::{Exec, Flow};
use crate::{Class, Func, ObjectExt, Result, Throw};

/// One of the calls that an instruction makes in turn.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stage {
    Exists,
    Read,
    Write,
    Advance,
    Validate,
    Current,
    Key,
}

#[derive(Clone, Copy, PartialEq)]
pub struct ImplicitCall {
    /// It is PHP code.
    pub func: &'static Func,
    /// Set for a magic method, which is called only if [`Vm::sole_magic`](crate::Vm::sole_magic) says so.
    pub magic: Option<Magic>,
}

/// What an instruction holds on to while its calls run.
#[repr(C)]
pub struct Held {
    pub object: Value,
    /// The key, or the property's name; for a `.`, whether the object comes first.
    pub key: Value,
    /// The value to write, the other side of a `.`, or an iterator's current value.
    pub operand: Value,
}

impl Stage {
    /// The calls that an instruction may make on an object. An argument's fetch is taken to be a read.
    #[inline]
    pub fn all_of(ins: &Ins) -> &'static [Stage] {
        use Stage::*;
        match ins.op {
            Op::FetchProp(access) | Op::FetchDim(access) => match access {
                Access::Read | Access::Argument | Access::ArgumentBase => &[Read],
                Access::Quiet => &[Exists, Read],
                _ => &[],
            },
            Op::AssignProp(update) | Op::AssignDim(update) => match update {
                Update::Set => &[Write],
                Update::Binary(_) | Update::Step(_) => &[Read, Write],
                Update::Bind => &[],
            },
            Op::Test(Test::IssetProp | Test::IssetDim, _) => &[Exists],
            Op::Intrinsic(Intrinsic::Count) | Op::Cast(Cast::String) | Op::Binary(BinaryOp::Concat) => &[Read],
            Op::IterNext(Passing::ByValue) if ins.kind(Field::B) == Kind::Unused => &[Advance, Validate, Current],
            Op::IterNext(Passing::ByValue) => &[Advance, Validate, Current, Key],
            _ => &[],
        }
    }
}

pub fn names_property(op: Op) -> bool {
    matches!(op, Op::FetchProp(_) | Op::AssignProp(_) | Op::Test(Test::IssetProp | Test::EmptyProp, _))
}

pub fn names_element(op: Op) -> bool {
    matches!(op, Op::FetchDim(_) | Op::AssignDim(_) | Op::Test(Test::IssetDim, _))
}

/// What an instruction of `func` calls at one of its stages on an instance of `class`, given its property's `name`.
#[inline]
pub fn implicit_call(
    (func, ins): (&Func, &Ins),
    class: &'static Class,
    name: Option<&Str>,
    stage: Stage,
) -> Option<ImplicitCall> {
    let (methods, mut magic) = (&class.magic, None);
    let callee = match (ins.op, stage) {
        (op, _) if names_property(op) => {
            let name = name.filter(|_| class.handlers.overload.is_none())?;
            match find_property(class, name, func.scope) {
                Lookup::Declared(_) if func.is_hook_of(name) || Stage::all_of(ins).len() > 1 => None,
                Lookup::Declared(property) if stage == Stage::Read => property.get_hook,
                Lookup::Declared(property) if stage == Stage::Write => {
                    property.set_hook.filter(|_| property.is_writable_from(func.scope))
                }
                Lookup::Declared(_) | Lookup::Reserved => None,
                Lookup::Dynamic | Lookup::Hidden(_) => match stage {
                    Stage::Exists => magic.insert(Magic::Isset),
                    Stage::Read => magic.insert(Magic::Get),
                    _ => magic.insert(Magic::Set),
                }
                .in_class(class),
            }?
        }
        (Op::Intrinsic(_), _) => methods.count?,
        (Op::Cast(_) | Op::Binary(_), _) => methods.to_string?,
        (_, Stage::Exists) => methods.array_access?.exists,
        (_, Stage::Read) => methods.array_access?.get,
        (_, Stage::Write) => methods.array_access?.set,
        (_, Stage::Advance) => methods.iterator?.next,
        (_, Stage::Validate) => methods.iterator?.valid,
        (_, Stage::Current) => methods.iterator?.current,
        (_, Stage::Key) => methods.iterator?.key,
    };
    (callee.builtin.is_none() && !func.has(FunctionFlags::INITIALIZER)).then_some(ImplicitCall { func: callee, magic })
}

impl Exec<'_> {
    /// Does the rest of an instruction whose operands are consumed, given what its call at `stage` returned.
    pub fn go_on_from(&mut self, stage: Stage, held: &Held, result: Value) -> Result<Flow> {
        let (object, scope) = (held.object.as_object().ok_or(Throw)?, self.frame().func.scope);
        let name = held.key.as_str().filter(|_| names_property(self.ins.op));
        let next = match (stage, self.ins.op) {
            (Stage::Write, _) => return Ok(Flow::Next),
            (Stage::Exists, Op::Test(_, outcome)) => return self.conclude(ops::is_truthy(&result), outcome),
            (Stage::Exists, _) if !ops::is_truthy(&result) => return self.store(Value::NULL),
            (Stage::Exists, _) => {
                let value = match name {
                    Some(name) => self.vm.call_magic(object, Magic::Get, name, None)?.unwrap_or_default(),
                    None => self.vm.read_element(&held.object, &held.key)?,
                };
                return self.store(value.into_target());
            }
            (Stage::Read, Op::AssignProp(update)) => {
                let name = name.ok_or(Throw)?;
                let new = self.vm.updated_or_restored(object, name, scope, &result, update, &held.operand)?;
                return self.vm.write_property_in(object, name, new, scope).map(|_| Flow::Next);
            }
            (Stage::Read, Op::AssignDim(update)) => {
                let new = self.vm.updated(&result, update, &held.operand)?;
                return self.vm.write_offset(object, Some(&held.key), new).map(|()| Flow::Next);
            }
            (Stage::Read, Op::Intrinsic(_)) => {
                let count = self.vm.to_int(&result);
                return self.store(count);
            }
            (Stage::Read, Op::Binary(_)) if ops::is_truthy(&held.key) => {
                return self.store(ops::join(&[&result, &held.operand]));
            }
            (Stage::Read, Op::Binary(_)) => return self.store(ops::join(&[&held.operand, &result])),
            (Stage::Read, _) => return self.store(result),
            (Stage::Key, _) => return self.store_element(held.operand.clone(), result),
            (Stage::Current, _) => Some(result),
            (Stage::Validate, _) if !ops::is_truthy(&result) => None,
            (Stage::Advance | Stage::Validate, _) => {
                let methods = object.class().magic.iterator.ok_or(Throw)?;
                match stage {
                    Stage::Advance => self.vm.current_by_methods(object, methods)?,
                    _ => Some(self.vm.call_method(object, methods.current, &[])?),
                }
            }
        };
        let Some(value) = next else { return Ok(Flow::Jump) };
        let key = object.class().magic.iterator.filter(|_| self.is_used(Field::B));
        let key = key.map(|methods| self.vm.call_method(object, methods.key, &[])).transpose()?;
        self.store_element(value, key.unwrap_or_default())
    }
}
