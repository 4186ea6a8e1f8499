//! What the JIT keeps about functions between builds: their control flow, and where guards keep failing.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;
use std::rc::Rc;

use hashbrown::HashMap;
use phpr_bytecode::{Access, FunctionFlags, Instr, Op, Operand, Pc, TypeDecl, VarId};
use phpr_engine::code::{Body, Ins};
use phpr_engine::{Class, Func};

use crate::exit::Exit;
use crate::runtime::ClassCheck;
use crate::tunables;

/// Variables past this many count as always live.
type Variables = u128;

pub struct Flow {
    /// Each header's last `Loop`.
    loops: BTreeMap<Pc, Pc>,
    /// What each instruction may read before it is overwritten. Exceptions are not followed.
    live: Vec<Variables>,
}

fn bit(operand: Operand) -> Variables {
    if let Operand::Var(id) = operand { Variables::checked_shl(1, id.0).unwrap_or(0) } else { 0 }
}

impl Flow {
    fn analyze(func: &Func, body: &Body) -> Flow {
        let (code, count) = (&body.code, body.code.instrs.len());
        let back_edges = code.instrs.iter().zip(0..).filter(|(instr, _)| instr.op == Op::Loop);
        let loops = back_edges.filter_map(|(instr, pc)| Some((instr.target()?, Pc(pc)))).collect();
        let mut live: Vec<Variables> = vec![0; count + 1];
        let mut is_stable = false;
        while !std::mem::replace(&mut is_stable, true) {
            for (pc, instr) in code.instrs.iter().enumerate().rev() {
                let (read, written) = if instr.writes_b() { (0, bit(instr.b)) } else { (bit(instr.b), 0) };
                let mut now = if instr.falls_through() { live[pc + 1] & !(written | bit(instr.dst)) } else { 0 };
                code.jump_targets(Pc(pc as u32), |target| now |= live[target.index()]);
                now |= read | bit(instr.a) | bit(instr.c);
                if instr.op == Op::MakeClosure {
                    let captures = &func.decl.tables.functions[instr.a.number() as usize].captures;
                    now = captures.iter().fold(now, |now, capture| now | bit(Operand::Var(capture.outer)));
                }
                is_stable &= std::mem::replace(&mut live[pc], now) == now;
            }
        }
        Flow { loops, live }
    }

    pub fn is_live(&self, pc: Pc, variable: usize) -> bool {
        self.live[pc.index()].checked_shr(variable as u32).is_none_or(|bits| bits & 1 != 0)
    }

    pub fn loop_end(&self, header: Pc) -> Option<Pc> {
        self.loops.get(&header).copied()
    }

    pub fn has_loops(&self) -> bool {
        !self.loops.is_empty()
    }

    pub fn is_innermost(&self, header: Pc) -> bool {
        self.loops.range(header.next()..).next().is_none_or(|(&next, _)| Some(next) > self.loop_end(header))
    }

    /// The headers and ends of the loops that `pc` is inside and not at the top of, innermost first.
    pub fn loops_around(&self, pc: Pc) -> Vec<(Pc, Pc)> {
        self.loops.range(..pc).rev().map(|(&header, &end)| (header, end)).filter(|&(_, end)| end >= pc).collect()
    }
}

/// How many of the instructions have been seen to run.
pub fn recorded_size(body: &Body, range: Range<Pc>) -> usize {
    let has_run = |pc| body.recording.get().is_some_and(|recording| recording.has_run(Pc(pc)));
    (range.start.0..range.end.0).filter(|&pc| has_run(pc)).count()
}

/// Whether the instructions have been seen to do something, on a usual path, after which a tree knows nothing of
/// memory. It looks `depth` calls deep into what could be inlined.
pub fn calls_out(body: &Body, range: Range<Pc>, depth: usize, is_inert: &impl Fn(&'static Func) -> bool) -> bool {
    let Some(recording) = body.recording.get() else { return false };
    let is_opaque = |callee: &'static Func| match callee.body.get() {
        None => !is_inert(callee),
        Some(body) => {
            let whole = Pc(0)..Pc(body.code.instrs.len() as u32);
            depth == 0
                || callee.has(FunctionFlags::GENERATOR)
                || recorded_size(body, whole.clone()) > tunables::LARGEST_INLINED_IN_LOOP
                || calls_out(body, whole, depth - 1, is_inert)
        }
    };
    (range.start.0..range.end.0).map(Pc).filter(|&pc| recording.is_frequent(pc)).any(|pc| {
        match body.code.instrs[pc.index()].op {
            Op::Call(_) | Op::CallWithNames(_) | Op::CallWithList(_) => {
                recording.at(pc).callees.overflowed() || recording.at(pc).callees.iter().any(is_opaque)
            }
            Op::IterNext(_) => recording.at(pc).classes.iter().next().is_some(),
            op => matches!(op, Op::Include(_) | Op::FetchNamed(..) | Op::Clone),
        }
    })
}

/// The variables that an instruction may assign or bind.
pub fn assigned_variables(instr: &Instr) -> impl Iterator<Item = VarId> {
    let writes_a = match instr.op {
        Op::FetchDim(access) => !matches!(access, Access::Read | Access::Quiet | Access::Argument),
        op => matches!(
            op,
            Op::Assign(_)
                | Op::AssignDim(_)
                | Op::UnsetDim
                | Op::Unset
                | Op::MakeReference(_)
                | Op::BindGlobal
                | Op::BindStatic
        ),
    };
    let written = [Some(instr.dst), writes_a.then_some(instr.a), instr.writes_b().then_some(instr.b)];
    written.into_iter().flatten().filter_map(|operand| if let Operand::Var(id) = operand { Some(id) } else { None })
}

#[derive(Default)]
struct Blame {
    amount: u8,
    /// Of what the instruction had seen when it was last blamed.
    breadth: u16,
}

#[derive(Default)]
pub struct Knowledge {
    /// Under `--jit=stress`, the state of the generator that picks the guards that fail.
    pub stress: Option<&'static Cell<u64>>,
    pub dump_forms: Option<fn(&str)>,
    flows: HashMap<*const Func, Rc<Flow>>,
    blame: HashMap<(*const Func, Pc), Blame>,
    turns: HashMap<*const Ins, usize>,
    class_checks: HashMap<(*const Ins, *const TypeDecl), &'static ClassCheck>,
}

impl Knowledge {
    pub fn new(options: crate::Options) -> Knowledge {
        let stress = options.fails_guards.then(|| &*Box::leak(Box::default()));
        Knowledge { stress, dump_forms: options.dump_forms, ..Knowledge::default() }
    }

    pub fn flow_of(&mut self, func: &'static Func, body: &Body) -> Rc<Flow> {
        self.flows.entry(ptr::from_ref(func)).or_insert_with(|| Rc::new(Flow::analyze(func, body))).clone()
    }

    /// Holds an exit against its instruction. Many trees may have it inlined, so what is new counts only once.
    pub fn blame(&mut self, exit: &Exit) {
        let (blame, now) =
            (self.blame.entry((ptr::from_ref(exit.func), exit.pc)).or_default(), exit.observation().breadth());
        let amount = match std::mem::replace(&mut blame.breadth, now) {
            _ if exit.built_for == now => tunables::BLAME_WITHOUT_NEWS,
            blamed if blamed == now => 0,
            _ => tunables::BLAME_WITH_NEWS,
        };
        blame.amount = blame.amount.saturating_add(amount);
    }

    /// Numbers instructions in the order in which they first ask.
    pub fn turn_of(&mut self, ins: &Ins) -> usize {
        let next = self.turns.len();
        *self.turns.entry(ptr::from_ref(ins)).or_insert(next)
    }

    pub fn has_failed(&self, func: &'static Func, pc: Pc) -> bool {
        self.blame.get(&(ptr::from_ref(func), pc)).is_some_and(|blame| blame.amount > 0)
    }

    pub fn keeps_failing(&self, func: &'static Func, pc: Pc) -> bool {
        self.blame.get(&(ptr::from_ref(func), pc)).is_some_and(|blame| blame.amount >= tunables::MOST_BLAME)
    }

    pub fn class_check(
        &mut self,
        ins: &Ins,
        declared: &'static TypeDecl,
        scope: Option<&'static Class>,
    ) -> &'static ClassCheck {
        let make = || &*Box::leak(Box::new(ClassCheck { last_passed: Cell::new(0), declared, scope }));
        self.class_checks.entry((ptr::from_ref(ins), ptr::from_ref(declared))).or_insert_with(make)
    }
}
