//! Puts what is known of the whole program into one script: calls are bound, constants inlined, and return checks that
//! a callee has already made are dropped. The optimizer then carries the constants and types through each function.
//!
//! Nothing that a script can see may change. So a class's constant is inlined only where that class is surely loaded
//! already, since fetching it would otherwise run an autoloader.

use std::fmt;

use hashbrown::{HashMap, HashSet};
use phpr_engine::Vm;
use phpr_engine::bytecode::{
    CallResult, ClassDecl, ClassKind, ConstantDecl, FunctionDecl, FunctionFlags, Initializer, Instr, LiteralId,
    Modifiers, Op, Operand, Pc, RelativeClass, ReturnCheck, Script, Visibility,
};
use phpr_engine::value::{Str, Value};

use crate::expression::fixed_constant;
use crate::link::Linked;

/// A cycle of ancestors is an error only when it is declared.
const MOST_ANCESTORS: usize = 256;

#[derive(Default)]
pub struct Changes {
    calls: usize,
    bound_calls: usize,
    constants: usize,
    checks: usize,
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Changes { calls, bound_calls, constants, checks } = self;
        write!(f, "{bound_calls} of {calls} calls bound, {constants} constants inlined, {checks} checks dropped")
    }
}

enum Edit {
    /// The call needs only this one of its two names.
    Call(Operand),
    Constant(Value),
    SkipReturnCheck,
}

#[derive(Clone, Copy)]
enum Callee<'a> {
    Builtin,
    Declared(&'a FunctionDecl),
}

struct Binder<'a> {
    vm: &'a Vm,
    linked: &'a Linked<'a>,
    script: &'a Script,
    function: &'a FunctionDecl,
    /// The class that `self` surely means: a trait's code has many, and a closure can be given another.
    own: Option<&'a ClassDecl>,
}

/// An array stays where it is, so that all its users share the one copy.
fn scalar_of(constant: &ConstantDecl) -> Option<Value> {
    let Some(Initializer::Value(value)) = &constant.value else { return None };
    let is_exact = constant.type_decl.as_ref().is_none_or(|declared| declared.tags.has(value.tag()));
    (is_exact && !constant.is_case && constant.attributes.is_empty() && value.as_array().is_none())
        .then(|| value.clone())
}

impl<'a> Binder<'a> {
    fn text(&self, operand: Operand) -> Option<&'a Str> {
        if let Operand::Const(id) = operand { self.function.code.literal(id).as_str() } else { None }
    }

    /// What a call of a function reaches, and the operand that names that.
    fn function_of(&self, instr: &Instr) -> Option<(Callee<'a>, Operand)> {
        let (first, Linked { functions, .. }) = (self.text(instr.a)?, self.linked);
        if let Some(own) = self.script.functions.iter().find(|function| function.name.eq_ignore_ascii_case(first)) {
            return Some((Callee::Declared(own), instr.a));
        }
        let (name, operand) = match self.text(instr.b) {
            None => (first, instr.a),
            // An undefined function's error names the first, so only a built-in may be called directly.
            Some(global)
                if self.linked.is_closed() && !functions.has(first) && self.linked.is_builtin_function(global) =>
            {
                (global, instr.b)
            }
            Some(global) if !functions.has(global) && !self.linked.is_builtin_function(global) => (first, instr.a),
            Some(_) => return None,
        };
        if self.linked.is_builtin_function(name) {
            return Some((Callee::Builtin, operand));
        }
        functions.only(name).filter(|_| self.linked.is_closed()).map(|only| (Callee::Declared(only), operand))
    }

    /// A method of the class itself that no subclass can replace.
    fn method_of(&self, instr: &Instr) -> Option<Callee<'a>> {
        let (own, name) = (self.own?, self.text(instr.b)?);
        let method = own.methods.iter().find(|method| method.name.eq_ignore_ascii_case(name))?;
        let is_final =
            method.visibility == Visibility::Private || (method.modifiers | own.modifiers).contains(Modifiers::FINAL);
        let is_exact = instr.a == Operand::Class(RelativeClass::SelfClass) || instr.a == Operand::This && is_final;
        is_exact.then_some(Callee::Declared(method))
    }

    /// A class and its ancestors, nearest first, up to the first that is not certain or that may get constants from a
    /// trait.
    fn lineage(&self, class: &'a ClassDecl) -> Vec<&'a ClassDecl> {
        let (mut lineage, mut waiting) = (Vec::new(), vec![Some(class)]);
        while let Some(Some(class)) = waiting.pop().filter(|_| lineage.len() < MOST_ANCESTORS) {
            lineage.push(class);
            if !class.traits.is_empty() {
                break;
            }
            let bases = class.interfaces.iter().chain(&class.parent);
            waiting.extend(bases.map(|name| self.linked.certain_class(self.vm, name)));
        }
        lineage
    }

    fn class_constant(&self, instr: &Instr) -> Option<Value> {
        let (own, name) = (self.own?, self.text(instr.b)?);
        let class = match instr.a {
            Operand::Class(RelativeClass::SelfClass) => own,
            Operand::Class(RelativeClass::Static) if own.modifiers.contains(Modifiers::FINAL) => own,
            Operand::Class(RelativeClass::Parent) => self.linked.certain_class(self.vm, own.parent.as_ref()?)?,
            named => {
                let wanted = self.text(named)?;
                self.lineage(own).into_iter().find(|class| class.name.eq_ignore_ascii_case(wanted))?
            }
        };
        let declared_in =
            |class: &'a ClassDecl| Some((class, class.constants.iter().find(|known| known.name == *name)?));
        let (owner, constant) = self.lineage(class).into_iter().find_map(declared_in)?;
        let is_visible = constant.visibility != Visibility::Private || std::ptr::eq(owner, own);
        scalar_of(constant).filter(|_| is_visible)
    }

    /// A built-in constant that a namespace falls back on.
    fn global_constant(&self, instr: &Instr) -> Option<Value> {
        let (first, global) = (self.text(instr.a)?, self.text(instr.b)?);
        (!self.linked.may_define_constant(first)).then(|| fixed_constant(self.vm, global))?
    }

    fn passes_own_check(&self, callee: &FunctionDecl) -> bool {
        let by_reference = (callee.flags | self.function.flags).contains(FunctionFlags::RETURNS_REFERENCE);
        let types = callee.return_type.as_ref().zip(self.function.return_type.as_ref());
        !by_reference && types.is_some_and(|(given, wanted)| given.possible_tags().within(wanted.tags))
    }

    fn edits(&self, changes: &mut Changes) -> Vec<(usize, Edit)> {
        let (code, mut edits, mut callees) = (&self.function.code, Vec::new(), HashMap::new());
        let mut joins = HashSet::new();
        (0..code.instrs.len() as u32)
            .for_each(|pc| code.jump_targets(Pc(pc), |target| _ = joins.insert(target.index())));
        for (pc, instr) in code.instrs.iter().enumerate() {
            if instr.starts_call() {
                let function = (instr.op == Op::InitFunction).then(|| self.function_of(instr)).flatten();
                edits.extend(function.filter(|_| instr.b != Operand::Unused).map(|(_, name)| (pc, Edit::Call(name))));
                let method = || matches!(instr.op, Op::InitMethod | Op::InitStatic).then(|| self.method_of(instr))?;
                let callee = function.map(|(callee, _)| callee).or_else(method);
                changes.calls += 1;
                changes.bound_calls += usize::from(callee.is_some());
                callees.insert(instr.dst, callee);
            }
            let constant = match instr.op {
                _ if instr.dst == Operand::Unused => None,
                Op::FetchClassConstant => self.class_constant(instr),
                Op::FetchConstant => self.global_constant(instr),
                _ => None,
            };
            changes.constants += usize::from(constant.is_some());
            edits.extend(constant.map(|value| (pc, Edit::Constant(value))));
            if let (Op::Call(CallResult::Value), Operand::Tmp(_)) = (instr.op, instr.dst)
                && let Some(Some(Callee::Declared(callee))) = callees.get(&instr.a)
                && let Some(next) = code.instrs.get(pc + 1).filter(|_| !joins.contains(&(pc + 1)))
                && (next.op, next.a) == (Op::Return(ReturnCheck::Checked), instr.dst)
                && self.passes_own_check(callee)
            {
                changes.checks += 1;
                edits.push((pc + 1, Edit::SkipReturnCheck));
            }
        }
        edits
    }
}

fn apply(function: &mut FunctionDecl, pc: usize, edit: Edit) {
    let code = &mut *function.code;
    let instr = &mut code.instrs[pc];
    match edit {
        Edit::Call(name) => (instr.a, instr.b) = (name, Operand::Unused),
        Edit::SkipReturnCheck => instr.op = Op::Return(ReturnCheck::Unchecked),
        Edit::Constant(value) => {
            let a = Operand::Const(LiteralId(code.literals.len() as u32));
            *instr = Instr { dst: instr.dst, a, ..Instr::new(Op::Copy, instr.line) };
            code.literals.push(value);
        }
    }
}

pub fn bind(vm: &Vm, linked: &Linked<'_>, mut script: Script, changes: &mut Changes) -> Script {
    let mut edits = Vec::new();
    script.visit_functions(&mut |class, function| {
        let own = class.filter(|class| class.kind != ClassKind::Trait);
        // Reflection reads these as they were compiled.
        let is_inspected = function.flags.contains(FunctionFlags::INITIALIZER);
        let binder = Binder { vm, linked, script: &script, function, own };
        edits.push(if is_inspected { Vec::new() } else { binder.edits(changes) });
    });
    let mut edits = edits.into_iter();
    script.edit_functions(&mut |function| {
        edits.next().into_iter().flatten().for_each(|(pc, edit)| apply(function, pc, edit));
    });
    script
}
