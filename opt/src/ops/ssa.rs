//! SSA form: a name for each value that a variable or a temporary holds.
//!
//! Blocks are in an order in which only loops go back, so one walk builds it, with no dominator tree: a join gets a
//! phi where its predecessors differ, and a loop's top gets one for each variable that the loop writes.
//!
//! Some storage has no names, and reads as [`ValueId::UNKNOWN`]: variables that other code can reach by name; those
//! written where a handler may take over at any instruction; and temporaries outside the block that wrote them.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use phpr_bytecode::{FunctionDecl, FunctionFlags, Instr, Op, OpArray, Operand, Passing, VarId};

use super::cfg::{BlockId, Cfg, EdgeId, catching};
use super::roles::{Role, roles};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct ValueId(u32);

impl ValueId {
    pub const UNKNOWN: ValueId = ValueId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Definition {
    Unknown,
    /// What the variable holds once `Enter` is done.
    Entry(VarId),
    /// An index into [`Ssa::phis`].
    Phi(usize),
    /// An index into the instructions.
    Instr(usize),
    /// The variable after a closure has captured it by reference.
    Captured,
}

pub struct ValueInfo {
    pub definition: Definition,
    /// Used in a way that [`Names::inputs`] does not show, so it must stay where it is put.
    pub pinned: bool,
}

pub struct Phi {
    pub value: ValueId,
    variable: usize,
    pub inputs: Vec<(EdgeId, ValueId)>,
}

/// The values that one instruction reads and writes.
#[derive(Clone, Copy, Default)]
pub struct Names {
    /// Of `a`, `b` and `c`.
    pub inputs: [ValueId; 3],
    /// What those operands hold afterwards, if they are variables that it writes.
    pub outputs: [ValueId; 3],
    pub result: ValueId,
    /// What a variable `dst` held before.
    pub overwritten: ValueId,
    /// For an operand that is a temporary copy of a variable: that variable, if it still has the same value.
    pub copied_from: [Option<VarId>; 3],
}

pub struct Ssa {
    pub values: Vec<ValueInfo>,
    pub phis: Vec<Phi>,
    block_phis: Vec<Range<usize>>,
    pub names: Vec<Names>,
}

impl Ssa {
    pub fn new(function: &FunctionDecl, code: &OpArray, cfg: &Cfg) -> Ssa {
        let mut builder = Builder {
            function,
            code,
            ssa: Ssa {
                values: vec![ValueInfo { definition: Definition::Unknown, pinned: true }],
                phis: Vec::new(),
                block_phis: vec![0..0; cfg.len()],
                names: vec![Names::default(); code.instrs.len()],
            },
            variables: Vec::new(),
            temporaries: vec![ValueId::UNKNOWN; code.temporaries as usize],
        };
        builder.name_entry_values();
        builder.walk(cfg);
        builder.ssa
    }

    pub fn phis_of(&self, block: BlockId) -> &[Phi] {
        &self.phis[self.block_phis[block.index()].clone()]
    }

    /// The instruction that wrote `value`.
    pub fn writer(&self, value: ValueId) -> Option<usize> {
        match self.values[value.index()].definition {
            Definition::Instr(pc) => Some(pc),
            _ => None,
        }
    }

    pub fn is_pinned(&self, value: ValueId) -> bool {
        self.values[value.index()].pinned
    }

    fn add(&mut self, definition: Definition, pinned: bool) -> ValueId {
        self.values.push(ValueInfo { definition, pinned });
        ValueId(self.values.len() as u32 - 1)
    }
}

struct Builder<'a> {
    function: &'a FunctionDecl,
    code: &'a OpArray,
    ssa: Ssa,
    /// The current value of each variable; `UNKNOWN` throughout for those that have no names.
    variables: Vec<ValueId>,
    temporaries: Vec<ValueId>,
}

impl Builder<'_> {
    fn name_entry_values(&mut self) {
        let reachable_by_name =
            self.function.flags.intersects(FunctionFlags::TOP_LEVEL | FunctionFlags::DYNAMIC_VARIABLES);
        let mut unnamed = vec![reachable_by_name; self.function.tables.variables.len()];
        for handler in catching(self.code) {
            self.mark_written(handler.start.index()..handler.end.index(), &mut unnamed);
        }
        let name = |(variable, &unnamed)| match unnamed {
            true => ValueId::UNKNOWN,
            false => self.ssa.add(Definition::Entry(variable), false),
        };
        self.variables = (0..).map(VarId).zip(&unnamed).map(name).collect();
    }

    fn mark_written(&self, instrs: Range<usize>, written: &mut [bool]) {
        for instr in &self.code.instrs[instrs] {
            let changed = [instr.a, instr.b, instr.c].into_iter().zip(roles(self.function, instr));
            for operand in changed.filter(|(_, role)| role.writes()).map(|(operand, _)| operand).chain([instr.dst]) {
                if let Operand::Var(variable) = operand {
                    written[variable.0 as usize] = true;
                }
            }
            for (variable, passing) in captures(self.function, instr) {
                written[variable] |= passing == Passing::ByReference;
            }
        }
    }

    fn walk(&mut self, cfg: &Cfg) {
        let width = self.variables.len();
        let loop_ends = cfg.loop_ends();
        let structured = cfg.loops_are_structured(&loop_ends);
        let mut incoming: Vec<(BlockId, EdgeId, BlockId)> =
            (0..).zip(cfg.edges()).map(|(id, edge)| (edge.to, EdgeId(id), edge.from)).collect();
        incoming.sort_by_key(|&(to, ..)| to);
        let mut remaining = &incoming[..];
        let mut at_exit: Vec<ValueId> = Vec::with_capacity(cfg.len() * width);
        let mut needs_phi = vec![false; width];

        for block in cfg.blocks() {
            let edges;
            (edges, remaining) = remaining.split_at(remaining.partition_point(|&(to, ..)| to == block));
            needs_phi.fill(false);
            match loop_ends[block.index()] {
                Some(end) if structured => {
                    self.mark_written(cfg.start(block).index()..cfg.instrs(end).end, &mut needs_phi)
                }
                Some(_) => needs_phi.fill(true),
                None => {}
            }
            for (number, &(_, _, from)) in edges.iter().filter(|&&(_, _, from)| from < block).enumerate() {
                let arriving = &at_exit[from.index() * width..][..width];
                if number == 0 {
                    self.variables.copy_from_slice(arriving);
                }
                for ((needed, known), arriving) in needs_phi.iter_mut().zip(&self.variables).zip(arriving) {
                    *needed |= known != arriving;
                }
            }
            let first_phi = self.ssa.phis.len();
            for (variable, current) in self.variables.iter_mut().enumerate() {
                if needs_phi[variable] && *current != ValueId::UNKNOWN {
                    *current = self.ssa.add(Definition::Phi(self.ssa.phis.len()), false);
                    self.ssa.phis.push(Phi { value: *current, variable, inputs: Vec::with_capacity(edges.len()) });
                }
            }
            self.ssa.block_phis[block.index()] = first_phi..self.ssa.phis.len();

            self.temporaries.fill(ValueId::UNKNOWN);
            cfg.instrs(block).for_each(|pc| self.name_operands(pc));
            at_exit.extend_from_slice(&self.variables);
        }

        for (to, edge, from) in incoming {
            for phi in &mut self.ssa.phis[self.ssa.block_phis[to.index()].clone()] {
                phi.inputs.push((edge, at_exit[from.index() * width + phi.variable]));
            }
        }
    }

    fn name_operands(&mut self, pc: usize) {
        let instr = &self.code.instrs[pc];
        let operands = [instr.a, instr.b, instr.c];
        let roles = roles(self.function, instr);
        let mut names = Names::default();
        for (index, operand) in operands.into_iter().enumerate() {
            match operand {
                Operand::Var(variable) => names.inputs[index] = self.variables[variable.0 as usize],
                // Once anything but a plain input has touched a temporary, it stays pinned and loses its name.
                Operand::Tmp(tmp) | Operand::Peek(tmp) => {
                    let value = core::mem::take(&mut self.temporaries[tmp.0 as usize]);
                    let is_input = matches!((operand, roles[index]), (Operand::Tmp(_), Role::Input | Role::Key));
                    if is_input && value != ValueId::UNKNOWN {
                        self.ssa.values[value.index()].pinned = false;
                        names.inputs[index] = value;
                    }
                }
                _ => {}
            }
        }
        for (index, operand) in operands.into_iter().enumerate() {
            if let (Operand::Var(variable), true) = (operand, roles[index].writes()) {
                names.outputs[index] = self.rename(variable.0 as usize, Definition::Instr(pc));
            }
        }
        // Only now, so that `$a[0] = $a` keeps its copy.
        for (index, operand) in operands.into_iter().enumerate() {
            if let Operand::Tmp(_) = operand {
                names.copied_from[index] = self.unchanged_source(names.inputs[index]);
            }
        }
        for (variable, passing) in captures(self.function, instr) {
            self.ssa.values[self.variables[variable].index()].pinned = true;
            if passing == Passing::ByReference {
                self.rename(variable, Definition::Captured);
            }
        }
        match instr.dst {
            Operand::Var(variable) => {
                names.overwritten = self.variables[variable.0 as usize];
                names.result = self.rename(variable.0 as usize, Definition::Instr(pc));
            }
            Operand::Tmp(tmp) => {
                names.result = self.ssa.add(Definition::Instr(pc), true);
                self.temporaries[tmp.0 as usize] = names.result;
            }
            _ => {}
        }
        self.ssa.names[pc] = names;
    }

    fn unchanged_source(&self, copy: ValueId) -> Option<VarId> {
        let writer = self.ssa.writer(copy)?;
        let Instr { op: Op::Copy, a: Operand::Var(source), .. } = self.code.instrs[writer] else { return None };
        (self.variables[source.0 as usize] == self.ssa.names[writer].inputs[0]).then_some(source)
    }

    fn rename(&mut self, variable: usize, definition: Definition) -> ValueId {
        if self.variables[variable] != ValueId::UNKNOWN {
            self.variables[variable] = self.ssa.add(definition, false);
        }
        self.variables[variable]
    }
}

fn captures<'a>(function: &'a FunctionDecl, instr: &Instr) -> impl Iterator<Item = (usize, Passing)> + use<'a> {
    let captures = match instr.op {
        Op::MakeClosure => &function.tables.functions[instr.a.number() as usize].captures[..],
        _ => &[],
    };
    captures.iter().map(|capture| (capture.outer.0 as usize, capture.passing))
}
