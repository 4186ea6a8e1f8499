//! One instruction in progress, for its general implementation.

use phpr_bytecode::{Access, Outcome, RelativeClass};
use phpr_value::{Object, Str, Tag, Value, View};

pub use crate::access::Place;
use crate::code::{Field, Ins, Kind};
use crate::frame::{HEADER, SLOT};
use crate::{Class, Frame, ObjectExt, Result, Vm, generator};

/// Where execution goes after an instruction.
pub enum Flow {
    Next,
    /// To the label in `c`.
    Jump,
    To(*const Ins),
    /// To the first instruction of a frame whose header is complete.
    Call(*mut Frame),
    /// Releases the frame, and hands the value to its caller.
    Return(Value),
    /// Leaves the frame as it is, since a generator has taken its contents, and hands the value to its caller.
    Suspend(Value),
}

/// The frame and the instruction are published. An implementation takes every temporary operand before its first
/// `?`, so that it has consumed them all if it fails; none of the operand readers can fail.
pub struct Exec<'vm> {
    pub vm: &'vm mut Vm,
    pub fp: *mut Frame,
    pub ins: &'static Ins,
}

impl Exec<'_> {
    #[inline(always)]
    pub fn frame(&self) -> &Frame {
        // SAFETY: it is the running frame.
        unsafe { &*self.fp }
    }

    #[inline(always)]
    pub fn is_used(&self, field: Field) -> bool {
        self.ins.kind(field) != Kind::Unused
    }

    /// The operand as it is: absent if it is unused or undefined, and a reference if it holds one.
    #[inline(always)]
    pub fn take(&mut self, field: Field) -> Value {
        // SAFETY: the kind says what the operand leads to, and a temporary is consumed once.
        unsafe {
            let slot = self.ins.slot(self.fp, field);
            let value = match self.ins.kind(field) {
                Kind::Const => return self.ins.literal(field).clone(),
                Kind::Tmp => slot.read(),
                Kind::Var | Kind::Peek => (*slot).clone(),
                _ => return Value::UNDEF,
            };
            if value.tag() == Tag::Indirect { (*value.pointer::<Value>()).clone() } else { value }
        }
    }

    /// The operand's value; null, with a warning, for an undefined variable.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn value(&mut self, field: Field) -> Value {
        let value = self.take(field).into_target();
        if value.is_undef() {
            self.warn_if_variable(field);
            return Value::NULL;
        }
        value
    }

    /// As [`Self::value`], with no warning.
    #[inline]
    pub fn quiet_value(&mut self, field: Field) -> Value {
        let value = self.take(field).into_target();
        if value.is_undef() { Value::NULL } else { value }
    }

    /// As [`Self::value`]; `None` if the operand is unused.
    #[inline]
    pub fn optional_value(&mut self, field: Field) -> Option<Value> {
        self.is_used(field).then(|| self.value(field))
    }

    /// As [`Self::value`], but a temporary that holds a reference gives that.
    #[inline]
    pub fn value_or_reference(&mut self, field: Field) -> Value {
        if self.ins.kind(field) == Kind::Tmp { self.take(field) } else { self.value(field) }
    }

    /// A constant string operand; empty if it is anything else.
    #[inline]
    pub fn name(&mut self, field: Field) -> Str {
        self.take(field).into_str().unwrap_or_default()
    }

    /// The name of a variable operand.
    pub fn variable_name(&self, field: Field) -> Option<&'static Str> {
        let index = (self.ins.number(field) as usize).checked_sub(HEADER)? / SLOT;
        self.frame().func.decl.tables.variables.get(index).filter(|_| self.ins.kind(field) == Kind::Var)
    }

    /// Says that the operand is an undefined variable, if it is a variable.
    #[cold]
    pub fn warn_if_variable(&mut self, field: Field) {
        if let Some(name) = self.variable_name(field) {
            self.vm.warning(format_args!("Undefined variable ${name}"));
        }
    }

    #[inline]
    pub fn place(&mut self, field: Field) -> Place {
        let slot = self.ins.slot(self.fp, field);
        // SAFETY: as in `take`.
        unsafe {
            match self.ins.kind(field) {
                Kind::Tmp | Kind::Peek if (*slot).tag() == Tag::Indirect => Place::at((*slot).pointer()),
                Kind::Var | Kind::Peek => Place::at(slot),
                _ => Place::holding(self.take(field)),
            }
        }
    }

    /// Settles the two argument accesses by how the pending call takes that argument.
    #[inline]
    pub fn settle(&self, access: Access) -> Access {
        // SAFETY: these accesses come with an argument operand.
        let by_reference = || unsafe { self.ins.argument_is_by_reference(self.fp) };
        match access {
            Access::Argument if by_reference() => Access::Reference,
            Access::ArgumentBase if by_reference() => Access::Write,
            Access::Argument | Access::ArgumentBase => Access::Read,
            settled => settled,
        }
    }

    /// Writes the result, unless something has thrown.
    #[inline]
    pub fn store(&mut self, value: impl Into<Value>) -> Result<Flow> {
        self.store_in(Field::Dst, value.into()).map(|()| Flow::Next)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn store_in(&mut self, field: Field, value: Value) -> Result {
        if self.ins.kind(field) != Kind::Tmp || self.vm.unwinding.is_some() {
            return self.store_anywhere(field, value);
        }
        // SAFETY: a destination temporary holds nothing.
        unsafe { self.ins.slot(self.fp, field).write(value) };
        Ok(())
    }

    /// Ends a test.
    #[inline]
    pub fn conclude(&mut self, answer: bool, outcome: Outcome) -> Result<Flow> {
        self.vm.check()?;
        match outcome {
            Outcome::Value => self.store(answer),
            Outcome::Negated => self.store(!answer),
            _ if answer == (outcome == Outcome::JumpIfTrue) => Ok(Flow::Jump),
            _ => Ok(Flow::Next),
        }
    }

    /// Ends a step of `foreach`.
    #[inline(always)]
    pub fn store_element(&mut self, value: Value, key: Value) -> Result<Flow> {
        self.store_quickly(Field::Dst, value)?;
        self.store_quickly(Field::B, key).map(|()| Flow::Next)
    }

    /// As [`Self::store_in`], with the way to a plain variable inline too.
    #[inline(always)]
    pub fn store_quickly(&mut self, field: Field, value: Value) -> Result {
        let slot = self.ins.slot(self.fp, field);
        // SAFETY: a variable is always valid.
        unsafe {
            match self.ins.kind(field) {
                Kind::Var if self.vm.unwinding.is_none() && (*slot).tag() != Tag::Ref => {
                    (*slot).set(value.into_target())
                }
                Kind::Unused => self.vm.check()?,
                _ => self.store_in(field, value)?,
            }
        }
        Ok(())
    }

    /// The same, with what a generator has yielded.
    #[inline(always)]
    pub fn store_yielded(&mut self, source: &Object) -> Result<Flow> {
        let key = if self.is_used(Field::B) { generator::key(source) } else { Value::NULL };
        self.store_element(generator::current(source).into_target(), key)
    }

    fn store_anywhere(&mut self, field: Field, value: Value) -> Result {
        self.vm.check()?;
        let slot = self.ins.slot(self.fp, field);
        // SAFETY: a destination temporary holds nothing, and a variable is always valid.
        unsafe {
            match (self.ins.kind(field), &*slot) {
                (Kind::Tmp, _) => slot.write(value),
                (Kind::Var, old) => match old.as_reference() {
                    Some(reference) => self.vm.assign_reference(&reference.clone(), value.into_target())?,
                    None => (*slot).set(value.into_target()),
                },
                _ => {}
            }
        }
        Ok(())
    }

    /// Resolves a class operand, autoloading it if need be. Consumes the operand.
    pub fn class(&mut self, field: Field) -> Result<&'static Class> {
        if let Some(relative) = self.ins.relative_class(field) {
            return self.relative_class(relative);
        }
        let named = self.value(field);
        match named.view() {
            View::Object(object) => Ok(object.class()),
            View::Str(name) => match RelativeClass::from_name(name) {
                Some(relative) => self.relative_class(relative),
                None => self.vm.require_class(name),
            },
            // If the handler of an undefined variable's warning has thrown, that is the only exception.
            _ => self.vm.check().and_then(|()| Err(self.vm.error("Class name must be a valid object or a string"))),
        }
    }

    pub fn relative_class(&mut self, relative: RelativeClass) -> Result<&'static Class> {
        self.vm.relative_class(relative, self.frame().func.scope, self.frame().called_class())
    }
}
