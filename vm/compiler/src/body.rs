//! The op array under construction.
//!
//! Temporaries are a stack. An expression that starts at a [`Mark`] leaves its result, if that is a temporary, exactly
//! there, and nothing above it. So arguments and list elements land in their slots with no move.
//!
//! Until [`Compiler::finish_body`], labels stand in for addresses and literals live on the request heap, where folding
//! can make and drop them freely. Code that cannot be reached is checked for errors but not kept.

use alloc::vec;
use alloc::vec::Vec;

use hashbrown::HashMap;
use phpr_bytecode::{
    BodyTables, CALL_HEADER_SLOTS, FunctionDecl, FunctionFlags, Handler, HandlerKind, Instr, LiteralId, Op, OpArray,
    Operand, Pc, TmpId, VarId,
};
use phpr_syntax::ast::{self, Text};
use phpr_value::{Str, Value};
use smallvec::{SmallVec, smallvec};

use crate::Compiler;
use crate::statement::Enclosing;

/// The variable that the HTTP wrapper sets in the scope of whoever uses it.
const RESPONSE_HEADER: &str = "http_response_header";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label(pub Pc);

impl Label {
    pub(crate) fn operand(self) -> Operand {
        Operand::Label(self.0)
    }
}

#[derive(Clone, Copy, Default)]
struct LabelState {
    address: Option<Pc>,
    is_used: bool,
}

/// A height of the stack of temporaries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Mark(pub u32);

impl Mark {
    pub(crate) fn temporary(self) -> Operand {
        Operand::Tmp(TmpId(self.0))
    }

    pub(crate) fn above(self, count: u32) -> Mark {
        Mark(self.0 + count)
    }
}

/// Where an expression's value is wanted. It is only a wish: an expression returns the operand that holds its value,
/// or [`Operand::Unused`] if it has granted the wish and there is nothing left to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dest {
    Operand,
    Variable(VarId),
    Nowhere,
}

impl Dest {
    /// For the instructions that cannot write a variable.
    pub(crate) fn without_variable(self) -> Dest {
        if self == Dest::Nowhere { self } else { Dest::Operand }
    }
}

/// The same operand, left unconsumed.
pub(crate) fn peek(operand: Operand) -> Operand {
    if let Operand::Tmp(id) = operand { Operand::Peek(id) } else { operand }
}

#[derive(Default)]
pub(crate) struct Body<'a> {
    /// The declaration so far. Its `code` and `tables` grow here.
    pub decl: FunctionDecl,
    /// The function being compiled, or that encloses this initializer.
    pub function: Option<&'a ast::Function<'a>>,
    /// The value of `__FUNCTION__`.
    pub function_name: Str,
    pub statements: ast::Block<'a>,
    /// Constants stay symbolic in a parameter's default, where Reflection shows their names.
    pub keeps_constant_names: bool,
    pub enclosing: Vec<Enclosing<'a>>,
    pub goto_labels: HashMap<Text<'a>, Label>,
    /// Where the chain being compiled goes when a `?->` meets null.
    pub null_exit: Option<Label>,
    variables: HashMap<Text<'a>, VarId>,
    labels: Vec<LabelState>,
    height: u32,
    is_unreachable: bool,
    sets_response_header: bool,
}

/// The growable parts of a finished body, emptied for the next one. What a script keeps is copied out at its exact size.
#[derive(Default)]
pub(crate) struct Scratch<'a> {
    instrs: Vec<Instr>,
    literals: Vec<Value>,
    variables: HashMap<Text<'a>, VarId>,
    labels: Vec<LabelState>,
}

impl Body<'_> {
    pub(crate) fn tables(&mut self) -> &mut BodyTables {
        &mut self.decl.tables
    }

    pub(crate) fn has(&self, flags: FunctionFlags) -> bool {
        self.decl.flags.contains(flags)
    }
}

impl<'a> Compiler<'a> {
    pub(crate) fn emit<const N: usize>(&mut self, op: Op, dst: Operand, operands: [Operand; N]) {
        let operand = |index: usize| operands.get(index).copied().unwrap_or_default();
        self.push_instruction(Instr { op, dst, a: operand(0), b: operand(1), c: operand(2), line: self.line });
    }

    /// Emits an instruction that has no result.
    pub(crate) fn perform<const N: usize>(&mut self, op: Op, operands: [Operand; N]) {
        self.emit(op, Operand::Unused, operands);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn push_instruction(&mut self, instr: Instr) {
        if self.body.is_unreachable {
            return;
        }
        if let Some(label) = instr.target() {
            self.use_label(Label(label));
        }
        self.body.is_unreachable = !instr.falls_through();
        self.body.decl.code.instrs.push(instr);
    }

    /// Emits the last instruction of an expression that began at `mark`.
    pub(crate) fn produce<const N: usize>(
        &mut self,
        mark: Mark,
        dest: Dest,
        op: Op,
        operands: [Operand; N],
    ) -> Operand {
        self.release(mark);
        let (dst, result) = match dest {
            Dest::Operand => (mark.temporary(), self.temporary()),
            Dest::Variable(variable) => (Operand::Var(variable), Operand::Unused),
            Dest::Nowhere => (Operand::Unused, Operand::Unused),
        };
        self.emit(op, dst, operands);
        result
    }

    /// Grants `dest` for a value in `operand`. For [`Dest::Operand`], that is the temporary at `mark`.
    pub(crate) fn deliver(&mut self, mark: Mark, dest: Dest, operand: Operand) -> Operand {
        match (dest, operand) {
            (_, Operand::Unused) => operand,
            (Dest::Nowhere, _) => {
                self.free(operand);
                self.release(mark);
                Operand::Unused
            }
            (Dest::Operand, _) if operand == mark.temporary() => {
                self.release(mark.above(1));
                operand
            }
            _ => self.produce(mark, dest, Op::Copy, [operand]),
        }
    }

    pub(crate) fn free(&mut self, operand: Operand) {
        if matches!(operand, Operand::Tmp(_) | Operand::Var(_)) {
            self.perform(Op::Free, [operand]);
        }
    }

    pub(crate) fn free_temporary(&mut self, operand: Operand) {
        if matches!(operand, Operand::Tmp(_)) {
            self.free(operand);
        }
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.body.height)
    }

    pub(crate) fn release(&mut self, mark: Mark) {
        self.body.height = mark.0;
    }

    pub(crate) fn temporary(&mut self) -> Operand {
        self.body.height += 1;
        Operand::Tmp(TmpId(self.body.height - 1))
    }

    pub(crate) fn literal(&mut self, value: impl Into<Value>) -> Operand {
        let literals = &mut self.body.decl.code.literals;
        literals.push(value.into());
        Operand::Const(LiteralId(literals.len() as u32 - 1))
    }

    pub(crate) fn string(&mut self, text: &[u8]) -> Operand {
        self.literal(Str::intern(text))
    }

    pub(crate) fn constant_of(&self, operand: Operand) -> Option<&Value> {
        if let Operand::Const(id) = operand { Some(self.body.decl.code.literal(id)) } else { None }
    }

    /// A variable that the code gives a value.
    pub(crate) fn variable(&mut self, name: Text<'a>) -> VarId {
        self.body.sets_response_header |= name == RESPONSE_HEADER;
        self.peeked_variable(name)
    }

    pub(crate) fn read_variable(&mut self, name: Text<'a>) -> VarId {
        if name == RESPONSE_HEADER && !self.body.sets_response_header {
            self.deprecate(
                "The predefined locally scoped $http_response_header variable is deprecated, \
                 call http_get_last_response_headers() instead",
            );
        }
        self.peeked_variable(name)
    }

    pub(crate) fn peeked_variable(&mut self, name: Text<'a>) -> VarId {
        if name == RESPONSE_HEADER {
            self.body.decl.flags |= FunctionFlags::DYNAMIC_VARIABLES;
        }
        let next = VarId(self.body.variables.len() as u32);
        *self.body.variables.entry(name).or_insert(next)
    }

    pub(crate) fn has_variable(&self, name: Text<'a>) -> bool {
        self.body.variables.contains_key(name)
    }

    /// The names of the variables, in the order of their numbers.
    pub(crate) fn variable_names(&self) -> Vec<Text<'a>> {
        let mut names: Vec<_> = self.body.variables.iter().map(|(&name, &id)| (id, name)).collect();
        names.sort_unstable_by_key(|&(id, _)| id);
        names.into_iter().map(|(_, name)| name).collect()
    }

    pub(crate) fn label(&mut self) -> Label {
        self.body.labels.push(LabelState::default());
        Label(Pc(self.body.labels.len() as u32 - 1))
    }

    /// Notes that something other than an instruction's own operand leads to `label`.
    pub(crate) fn use_label(&mut self, label: Label) {
        self.body.labels[label.0.index()].is_used = true;
    }

    pub(crate) fn is_bound(&self, label: Label) -> bool {
        self.body.labels[label.0.index()].address.is_some()
    }

    pub(crate) fn is_used(&self, label: Label) -> bool {
        self.body.labels[label.0.index()].is_used
    }

    pub(crate) fn is_reachable(&self) -> bool {
        !self.body.is_unreachable
    }

    pub(crate) fn here(&self) -> Pc {
        Pc(self.body.decl.code.instrs.len() as u32)
    }

    pub(crate) fn bind(&mut self, label: Label) {
        let address = self.here();
        let state = &mut self.body.labels[label.0.index()];
        state.address = Some(address);
        self.body.is_unreachable &= !state.is_used;
    }

    pub(crate) fn bound_label(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    pub(crate) fn jump(&mut self, label: Label) {
        self.jump_with(if self.is_bound(label) { Op::Loop } else { Op::Jump }, Operand::Unused, Operand::Unused, label);
    }

    pub(crate) fn jump_with(&mut self, op: Op, a: Operand, b: Operand, label: Label) {
        self.perform(op, [a, b, label.operand()]);
    }

    /// Has exceptions in `range` go to `target`, with `slot` receiving them. An empty range has no handler.
    pub(crate) fn add_handler(&mut self, kind: HandlerKind, range: core::ops::Range<Pc>, target: Label, slot: Mark) {
        if !range.is_empty() {
            self.use_label(target);
            let handler = Handler { start: range.start, end: range.end, kind, target: target.0, slot: TmpId(slot.0) };
            self.body.decl.code.handlers.push(handler);
        }
    }

    /// Starts on another body, and returns the one it interrupts.
    pub(crate) fn begin_body(&mut self, mut decl: FunctionDecl) -> Body<'a> {
        decl.file = self.file.clone();
        decl.flags.set(FunctionFlags::STRICT_TYPES, self.strict_types);
        let Scratch { instrs, literals, variables, labels } = self.spare_scratch.pop().unwrap_or_default();
        (decl.code.instrs, decl.code.literals) = (instrs, literals);
        core::mem::replace(&mut self.body, Body { decl, variables, labels, ..Body::default() })
    }

    /// Goes back to `outer`. The declaration that is returned has no instructions or literals.
    pub(crate) fn abandon_body(&mut self, outer: Body<'a>) -> FunctionDecl {
        let Body { mut decl, mut variables, mut labels, .. } = core::mem::replace(&mut self.body, outer);
        let (mut instrs, mut literals) =
            (core::mem::take(&mut decl.code.instrs), core::mem::take(&mut decl.code.literals));
        instrs.clear();
        literals.clear();
        variables.clear();
        labels.clear();
        self.spare_scratch.push(Scratch { instrs, literals, variables, labels });
        decl
    }

    pub(crate) fn finish_body(&mut self, outer: Body<'a>) -> FunctionDecl {
        let code = &mut self.body.decl.code;
        resolve_labels(code, &self.body.labels);
        let slots = code.handlers.iter().map(|handler| handler.slot.0 + 1);
        code.temporaries = code.instrs.iter().map(temporaries_needed).chain(slots).max().unwrap_or(0);
        let (literals, instrs, mut variables) = self.options.allocate_for_script(|| {
            (used_literals(code), code.instrs.clone(), vec![Str::empty(); self.body.variables.len()])
        });
        self.body.variables.iter().for_each(|(name, id)| variables[id.0 as usize] = Str::intern(name));
        let mut decl = self.abandon_body(outer);
        (decl.code.instrs, decl.code.literals, decl.tables.variables) = (instrs, literals, variables);
        decl.tables.functions.shrink_to_fit();
        decl.tables.classes.shrink_to_fit();
        decl
    }
}

fn resolve_labels(code: &mut OpArray, labels: &[LabelState]) {
    let resolve = |label: &mut Pc| *label = labels[label.index()].address.expect("every label in use gets bound");
    for instr in &mut code.instrs {
        if let Operand::Label(label) = &mut instr.c {
            resolve(label);
        }
    }
    for table in &mut code.jump_tables {
        table.targets.iter_mut().chain([&mut table.default]).for_each(resolve);
    }
    code.handlers.iter_mut().for_each(|handler| resolve(&mut handler.target));
}

pub(crate) fn permanent(value: &Value) -> Value {
    value.to_permanent().expect("a literal holds only scalars and arrays")
}

/// Renumbers the literals that instructions use, and gives those in their permanent form.
fn used_literals(code: &mut OpArray) -> Vec<Value> {
    let mut renumbered: SmallVec<[_; 64]> = smallvec![None; code.literals.len()];
    let mut count = 0;
    for operand in code.instrs.iter_mut().flat_map(|instr| [&mut instr.a, &mut instr.b, &mut instr.c]) {
        if let Operand::Const(id) = operand {
            *id = *renumbered[id.0 as usize].get_or_insert_with(|| {
                count += 1;
                LiteralId(count - 1)
            });
        }
    }
    let mut used = vec![Value::NULL; count as usize];
    for (value, id) in code.literals.iter().zip(renumbered).filter_map(|(value, id)| Some((value, id?))) {
        used[id.0 as usize] = permanent(value);
    }
    used
}

/// One more than the highest temporary that `instr` writes.
fn temporaries_needed(instr: &Instr) -> u32 {
    let width = match instr.op {
        _ if instr.starts_call() => CALL_HEADER_SLOTS + instr.c.number(),
        Op::IterInit(_) => 2,
        _ => 1,
    };
    let end = |operand, width| if let Operand::Tmp(id) = operand { id.0 + width } else { 0 };
    end(instr.dst, width).max(end(instr.b, 1))
}
