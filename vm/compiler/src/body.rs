//! The op array under construction.
//!
//! Temporaries are a stack. An expression that starts at a [`Mark`] leaves its result, if that is a temporary, exactly
//! there, and nothing above it. So arguments and list elements land in their slots with no move.
//!
//! Until [`Compiler::finish_body`], labels stand in for addresses and literals live on the request heap, where folding
//! can make and drop them freely. Code that cannot be reached is checked for errors but not kept.

use alloc::boxed::Box;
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
use crate::statement::{Enclosing, LabelSites};
use crate::variables::Variables;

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
    pub label_sites: LabelSites<'a>,
    /// Where the chain being compiled goes when a `?->` meets null.
    pub null_exit: Option<Label>,
    variables: Variables<'a>,
    labels: Vec<LabelState>,
    height: u32,
    is_unreachable: bool,
    sets_response_header: bool,
}

impl Body<'_> {
    /// Gives up the declaration, but keeps the room that its instructions and literals took for the next body. What a
    /// script keeps is copied out at its exact size.
    #[inline]
    fn recycle(&mut self) -> FunctionDecl {
        let mut finished = core::mem::take(&mut self.decl);
        let Body {
            decl: FunctionDecl { code, .. },
            function,
            function_name,
            statements,
            keeps_constant_names,
            enclosing,
            goto_labels,
            label_sites,
            null_exit,
            variables,
            labels,
            height,
            is_unreachable,
            sets_response_header,
        } = self;
        core::mem::swap(&mut code.instrs, &mut finished.code.instrs);
        core::mem::swap(&mut code.literals, &mut finished.code.literals);
        code.instrs.clear();
        code.literals.clear();
        enclosing.clear();
        goto_labels.clear();
        label_sites.clear();
        variables.clear();
        labels.clear();
        (*function, *function_name, *statements, *null_exit, *height) = Default::default();
        (*keeps_constant_names, *is_unreachable, *sets_response_header) = Default::default();
        finished
    }

    pub(crate) fn tables(&mut self) -> &mut BodyTables {
        &mut self.decl.tables
    }

    pub(crate) fn has(&self, flags: FunctionFlags) -> bool {
        self.decl.flags.contains(flags)
    }
}

impl<'a> Compiler<'a> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn emit<const N: usize>(&mut self, op: Op, dst: Operand, operands: [Operand; N]) {
        let operand = |index: usize| operands.get(index).copied().unwrap_or_default();
        self.push_instruction(op, dst, operand(0), operand(1), operand(2));
    }

    /// Emits an instruction that has no result.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn perform<const N: usize>(&mut self, op: Op, operands: [Operand; N]) {
        self.emit(op, Operand::Unused, operands);
    }

    /// The parts travel in registers: reading a whole that has just been written in pieces stalls the processor.
    #[inline(never)]
    fn push_instruction(&mut self, op: Op, dst: Operand, a: Operand, b: Operand, c: Operand) {
        let instr = Instr { op, dst, a, b, c, line: self.line };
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
    #[cfg_attr(not(target_os = "none"), inline(always))]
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
        self.body.variables.number(name)
    }

    pub(crate) fn has_variable(&self, name: Text<'a>) -> bool {
        self.body.variables.find(name).is_some()
    }

    /// The names of the variables, in the order of their numbers.
    pub(crate) fn variable_names(&self) -> &[Text<'a>] {
        self.body.variables.names()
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
    #[inline]
    pub(crate) fn begin_body(&mut self, mut decl: FunctionDecl) -> Box<Body<'a>> {
        decl.file = self.file.clone();
        decl.flags.set(FunctionFlags::STRICT_TYPES, self.strict_types);
        let mut body = self.spare_bodies.pop().unwrap_or_default();
        core::mem::swap(&mut decl.code.instrs, &mut body.decl.code.instrs);
        core::mem::swap(&mut decl.code.literals, &mut body.decl.code.literals);
        body.decl = decl;
        core::mem::replace(&mut self.body, body)
    }

    /// Goes back to `outer`. The declaration that is returned has no instructions or literals.
    #[inline]
    pub(crate) fn abandon_body(&mut self, outer: Box<Body<'a>>) -> FunctionDecl {
        let mut body = core::mem::replace(&mut self.body, outer);
        let decl = body.recycle();
        self.spare_bodies.push(body);
        decl
    }

    pub(crate) fn finish_body(&mut self, outer: Box<Body<'a>>) -> FunctionDecl {
        let Body { decl, labels, variables, .. } = &mut *self.body;
        let code = &mut decl.code;
        let used = finish_instructions(code, labels);
        let (mut literals, instrs, variables) = self.options.allocate_for_script(|| {
            let (of_parameters, others) =
                (decl.params.iter().map(|param| param.name.clone()), &variables.names()[decl.params.len()..]);
            let variables = of_parameters.chain(others.iter().map(Str::intern)).collect();
            (Vec::with_capacity(used.len()), code.instrs.clone(), variables)
        });
        literals.extend(used.into_iter().map(|id| permanent(code.literal(id))));
        let mut decl = self.abandon_body(outer);
        (decl.code.instrs, decl.code.literals, decl.tables.variables) = (instrs, literals, variables);
        decl.tables.functions.shrink_to_fit();
        decl.tables.classes.shrink_to_fit();
        decl
    }
}

/// Turns labels into addresses, counts the temporaries, and numbers the literals anew. Gives the old numbers of those
/// that are in use.
fn finish_instructions(code: &mut OpArray, labels: &[LabelState]) -> SmallVec<[LiteralId; 64]> {
    let resolve = |label: &mut Pc| *label = labels[label.index()].address.expect("every label in use gets bound");
    let (mut renumbered, mut used): (SmallVec<[_; 64]>, _) = (smallvec![None; code.literals.len()], SmallVec::new());
    let renumbered = &mut renumbered[..];
    let mut renumber = |operand: &mut Operand| {
        if let Operand::Const(id) = operand {
            let old = *id;
            *id = *renumbered[old.0 as usize].get_or_insert_with(|| {
                used.push(old);
                LiteralId(used.len() as u32 - 1)
            });
        }
    };
    code.temporaries = code.handlers.iter().map(|handler| handler.slot.0 + 1).max().unwrap_or(0);
    for instr in &mut code.instrs {
        code.temporaries = code.temporaries.max(temporaries_needed(instr));
        renumber(&mut instr.a);
        renumber(&mut instr.b);
        match &mut instr.c {
            Operand::Label(label) => resolve(label),
            other => renumber(other),
        }
    }
    for table in &mut code.jump_tables {
        table.targets.iter_mut().chain([&mut table.default]).for_each(resolve);
    }
    code.handlers.iter_mut().for_each(|handler| resolve(&mut handler.target));
    used
}

pub(crate) fn permanent(value: &Value) -> Value {
    value.to_permanent().expect("a literal holds only scalars and arrays")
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
