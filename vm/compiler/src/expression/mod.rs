//! Expressions. See [`crate::body`] for where their results go.

mod argument;
mod array;
mod assign;
mod call;
mod choice;
mod condition;
mod constant;
mod destructure;
mod operator;
mod place;

use phpr_bytecode::{
    self as bytecode, Access, CallResult, FunctionFlags, HandlerKind, Op, Operand, ReferenceUse, VarId,
};
use phpr_syntax::ast::{CastType, Comparison, Expr, ExprKind, IncludeKind, UnaryOperator};
use phpr_value::Value;

pub(crate) use call::Receiver;
pub(crate) use condition::Question;
pub(crate) use constant::keyword_constant;
pub(crate) use destructure::pattern_has_references;
pub(crate) use place::{is_call, is_short_circuited, is_variable, is_variable_named, plain_variable};

use crate::body::Dest;
use crate::{Compiler, Result};

impl<'a> Compiler<'a> {
    /// Compiles `expr` to any operand. A variable is not read until the operand is used, as in PHP.
    pub(crate) fn value(&mut self, expr: &Expr<'a>) -> Result<Operand> {
        self.expression(expr, Dest::Operand)
    }

    pub(crate) fn optional_value(&mut self, expr: Option<&Expr<'a>>) -> Result<Operand> {
        expr.map_or(Ok(Operand::Unused), |expr| self.value(expr))
    }

    /// Compiles `expr` and grants `dest`.
    pub(crate) fn value_to(&mut self, expr: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let operand = self.expression(expr, dest)?;
        Ok(self.deliver(mark, dest, operand))
    }

    /// Compiles `expr` into the next free temporary.
    pub(crate) fn push(&mut self, expr: &Expr<'a>) -> Result<Operand> {
        self.value_to(expr, Dest::Operand)
    }

    pub(crate) fn store(&mut self, expr: &Expr<'a>, variable: VarId) -> Result<()> {
        self.value_to(expr, Dest::Variable(variable)).map(drop)
    }

    pub(crate) fn discard(&mut self, expr: &Expr<'a>) -> Result<()> {
        match expr.kind {
            // A variable alone is not even read.
            _ if let Some(name) = plain_variable(expr) => _ = self.variable(name),
            ExprKind::Discard(operand) if plain_variable(operand).is_some() => self.discard(operand)?,
            _ => _ = self.value_to(expr, Dest::Nowhere)?,
        }
        Ok(())
    }

    pub(crate) fn expression(&mut self, expr: &Expr<'a>, dest: Dest) -> Result<Operand> {
        use ExprKind::*;
        self.line = expr.line;
        self.check_stack()?;
        match expr.kind {
            Int(value) => Ok(self.literal(Value::int(value))),
            Float(value) => Ok(self.literal(Value::float(value))),
            String(text) => Ok(self.string(text)),
            Variable(_) if let Some(name) = plain_variable(expr) => Ok(Operand::Var(self.read_variable(name))),
            Variable(_) | VariableVariable(_) | Index { .. } | Property { .. } | StaticProperty { .. } => {
                self.read(expr, Access::Read, dest)
            }
            Call { .. } | MethodCall { .. } | StaticCall { .. } | Pipe { .. } => {
                self.call_chain(expr, Receiver::new(CallResult::Value, dest))
            }
            Constant(name) | Name(name) => Ok(self.constant(&name, dest)),
            Magic(constant) => Ok(self.magic_constant(constant, dest)),
            ClassConstant { class, name } => self.class_constant(class, name, dest),
            ClassName(class) => self.class_name(class, dest),
            Interpolated(parts) => self.interpolation(parts, dest),
            DollarBraces(variable) => self.dollar_braces(variable),
            ShellExec(command) => self.shell_exec(command, dest),
            Array(items, syntax) => self.array(items, syntax, dest),
            New { class, arguments } => self.new_object(class, arguments, expr.line),
            AnonymousClass(_) => unreachable!("an anonymous class only follows `new`"),
            Closure(function) => self.closure(function, dest),
            Assign { target, value } => self.assign(target, value, dest),
            AssignReference { target, source } => self.assign_reference(target, source, dest),
            AssignOperation { operator, target, value } => self.assign_operation(operator, target, value, dest),
            AssignCoalesce { target, value } => self.assign_coalesce(target, value, dest),
            Step(step, target) => self.step(step, target, dest),
            Binary { first, rest } => self.binary_chain(first, rest, dest),
            Compare(Comparison::Spaceship, left, right) => self.spaceship(left, right, dest),
            Compare(..) | Instanceof { .. } | Isset([_]) | Empty(_) => self.boolean(expr, dest),
            Unary(UnaryOperator::Not, _) | Cast(CastType::Bool, _) => self.boolean(expr, dest),
            And(_) | Or(_) | Isset(_) => self.short_circuit_value(expr, dest),
            Unary(operator, operand) => self.unary(operator, operand, dest),
            Cast(cast, operand) => self.cast(cast, operand, dest),
            Coalesce(left, right) => self.coalesce(left, right, dest),
            Conditional { condition, then, otherwise } => self.conditional(condition, then, otherwise, dest),
            Match { subject, arms } => self.match_expression(subject, arms, dest),
            Include(kind, path) => self.include(kind, path, dest),
            Clone(object) => self.operation(Op::Clone, object, dest),
            Silence(operand) => self.silence(operand, dest),
            Print(operand) => self.operation(Op::Echo, operand, Dest::Nowhere).map(|_| self.literal(Value::int(1))),
            Throw(operand) => self.operation(Op::Throw, operand, Dest::Nowhere).map(|_| self.literal(Value::NULL)),
            Yield { key, value } => self.yield_value(key, value, dest),
            YieldFrom(source) => self.yield_from(source, dest),
            // Taking the result and freeing it is what tells the engine that `#[NoDiscard]` is satisfied.
            Discard(operand) => self.value(operand),
        }
    }

    /// An instruction with one operand.
    pub(crate) fn operation(&mut self, op: Op, operand: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let operand = self.value(operand)?;
        Ok(self.produce(mark, dest, op, [operand]))
    }

    fn include(&mut self, kind: IncludeKind, path: &Expr<'a>, dest: Dest) -> Result<Operand> {
        self.body.decl.flags |= FunctionFlags::DYNAMIC_VARIABLES;
        let kind = match kind {
            IncludeKind::Include => bytecode::IncludeKind::Include,
            IncludeKind::IncludeOnce => bytecode::IncludeKind::IncludeOnce,
            IncludeKind::Require => bytecode::IncludeKind::Require,
            IncludeKind::RequireOnce => bytecode::IncludeKind::RequireOnce,
            IncludeKind::Eval => bytecode::IncludeKind::Eval,
        };
        self.operation(Op::Include(kind), path, dest.without_variable())
    }

    fn silence(&mut self, operand: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let level = self.produce(mark, Dest::Operand, Op::BeginSilence, []);
        let start = self.here();
        let result = self.value_to(operand, dest.without_variable())?;
        let end = self.bound_label();
        self.add_handler(HandlerKind::Silence, start..self.here(), end, mark);
        self.perform(Op::EndSilence, [level]);
        self.release(mark);
        Ok(self.deliver(mark, dest, result))
    }

    fn check_yield_is_in_function(&self) -> Result<()> {
        if self.body.function.is_none() {
            fail!(self, "The \"yield\" expression can only be used inside a function");
        }
        Ok(())
    }

    fn yield_value(&mut self, key: Option<&Expr<'a>>, value: Option<&Expr<'a>>, dest: Dest) -> Result<Operand> {
        self.check_yield_is_in_function()?;
        let mark = self.mark();
        let key = self.optional_value(key)?;
        let value = match value {
            Some(value) if self.body.has(FunctionFlags::RETURNS_REFERENCE) => {
                self.reference(value, ReferenceUse::Yield)?
            }
            value => self.optional_value(value)?,
        };
        self.perform(Op::Yield, [value, key]);
        Ok(self.produce(mark, dest, Op::Resume, []))
    }

    fn yield_from(&mut self, source: &Expr<'a>, dest: Dest) -> Result<Operand> {
        self.check_yield_is_in_function()?;
        if self.body.has(FunctionFlags::RETURNS_REFERENCE) {
            fail!(self, "Cannot use \"yield from\" inside a by-reference generator");
        }
        self.operation(Op::YieldFrom, source, Dest::Nowhere)?;
        Ok(self.produce(self.mark(), dest, Op::Resume, []))
    }
}
