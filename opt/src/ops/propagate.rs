//! Sparse conditional propagation of constants and types.
//!
//! It starts from "nothing runs" and widens, so a value that only a dead branch could change stays constant, around
//! loops too. A block is looked at again only when a value that it reads has changed or a new edge has reached it.

use alloc::vec;
use alloc::vec::Vec;

use phpr_bytecode::{FunctionDecl, Instr, Op, OpArray, Operand, Outcome, Passing, Pc, VarId};
use phpr_value::TagSet;

use super::cfg::{BlockId, Cfg, EdgeId};
use super::evaluate;
use super::fact::Fact;
use super::roles::roles;
use super::ssa::{Definition, Ssa, ValueId};

pub struct Facts {
    values: Vec<Fact>,
    taken_edges: Vec<bool>,
    reached_blocks: Vec<bool>,
}

impl Facts {
    pub fn infer(function: &FunctionDecl, code: &OpArray, cfg: &Cfg, ssa: &Ssa) -> Facts {
        let initial = |definition| match definition {
            Definition::Unknown | Definition::Captured => Fact::ANYTHING,
            Definition::Entry(variable) => at_entry(function, variable),
            Definition::Phi(_) | Definition::Instr(_) => Fact::default(),
        };
        let facts = Facts {
            values: ssa.values.iter().map(|value| initial(value.definition)).collect(),
            taken_edges: vec![false; cfg.edges().len()],
            reached_blocks: vec![false; cfg.len()],
        };
        let mut solver =
            Solver { function, code, ssa, facts, readers: Readers::new(cfg, ssa), stale: vec![false; cfg.len()] };
        (solver.facts.reached_blocks[0], solver.stale[0]) = (true, true);
        while solver.stale.contains(&true) {
            for block in cfg.blocks() {
                if core::mem::take(&mut solver.stale[block.index()]) && solver.facts.is_reached(block) {
                    solver.visit(cfg, block);
                }
            }
        }
        solver.facts
    }

    pub fn of(&self, value: ValueId) -> &Fact {
        &self.values[value.index()]
    }

    pub fn is_reached(&self, block: BlockId) -> bool {
        self.reached_blocks[block.index()]
    }

    pub fn is_taken(&self, edge: EdgeId) -> bool {
        self.taken_edges[edge.index()]
    }

    /// What is known of `a`, `b` and `c` of the instruction at `pc`.
    pub fn operands(&self, code: &OpArray, ssa: &Ssa, pc: usize) -> [Fact; 3] {
        let Instr { a, b, c, .. } = code.instrs[pc];
        let inputs = ssa.names[pc].inputs;
        core::array::from_fn(|index| match [a, b, c][index] {
            Operand::Const(literal) => Fact::exactly(code.literal(literal).clone()),
            Operand::Var(_) => self.of(inputs[index]).clone(),
            Operand::Tmp(_) if inputs[index] != ValueId::UNKNOWN => self.of(inputs[index]).clone(),
            Operand::This => Fact::of(TagSet::OBJECT),
            _ => Fact::MIXED,
        })
    }
}

/// Where the conditional jump at `pc` always goes, if that is known and nothing else comes of running it.
pub fn decided_target(code: &OpArray, pc: usize, operands: &[Fact; 3]) -> Option<Pc> {
    let (instr, next) = (&code.instrs[pc], Pc(pc as u32 + 1));
    match instr.op {
        Op::Test(test, outcome @ (Outcome::JumpIfTrue | Outcome::JumpIfFalse)) => {
            let jumps = evaluate::answer(instr, test, operands)? == (outcome == Outcome::JumpIfTrue);
            if jumps { instr.target() } else { Some(next) }
        }
        Op::Switch => {
            let subject = operands[0].constant.as_ref()?;
            Some(code.jump_tables[instr.b.number() as usize].target(subject).unwrap_or(next))
        }
        _ => None,
    }
}

fn at_entry(function: &FunctionDecl, variable: VarId) -> Fact {
    let index = variable.0 as usize;
    if let Some(param) = function.params.get(index) {
        return match &param.type_decl {
            _ if param.variadic => Fact::of(TagSet::ARRAY),
            _ if param.by_reference => Fact::ANYTHING,
            Some(declared) => Fact::of(declared.possible_tags()),
            None => Fact::MIXED,
        };
    }
    match function.captures.get(index - function.params.len()).map(|capture| capture.passing) {
        Some(Passing::ByReference) => Fact::ANYTHING,
        Some(Passing::ByValue) => Fact::of(TagSet::MIXED.or(TagSet::UNDEF)),
        None => Fact::of(TagSet::UNDEF),
    }
}

/// For each value, a linked list of the other blocks that read it.
struct Readers {
    first: Vec<Option<u32>>,
    links: Vec<(BlockId, Option<u32>)>,
}

impl Readers {
    fn new(cfg: &Cfg, ssa: &Ssa) -> Readers {
        let mut readers = Readers { first: vec![None; ssa.values.len()], links: Vec::new() };
        for block in cfg.blocks() {
            let instrs = cfg.instrs(block);
            let by_phis = ssa.phis_of(block).iter().flat_map(|phi| phi.inputs.iter().map(|&(_, input)| input));
            // A value that the block's own instructions write is up to date by the time later ones read it.
            let by_instrs = ssa.names[instrs.clone()]
                .iter()
                .flat_map(|names| names.inputs.into_iter().chain([names.overwritten]))
                .filter(|&value| {
                    value != ValueId::UNKNOWN && !ssa.writer(value).is_some_and(|pc| instrs.contains(&pc))
                });
            for value in by_phis.chain(by_instrs) {
                let next = readers.first[value.index()].replace(readers.links.len() as u32);
                readers.links.push((block, next));
            }
        }
        readers
    }

    fn of(&self, value: ValueId) -> impl Iterator<Item = BlockId> {
        let links = core::iter::successors(self.first[value.index()], |&link| self.links[link as usize].1);
        links.map(|link| self.links[link as usize].0)
    }
}

struct Solver<'a> {
    function: &'a FunctionDecl,
    code: &'a OpArray,
    ssa: &'a Ssa,
    facts: Facts,
    readers: Readers,
    stale: Vec<bool>,
}

impl Solver<'_> {
    fn visit(&mut self, cfg: &Cfg, block: BlockId) {
        for phi in self.ssa.phis_of(block) {
            let mut fact = Fact::default();
            for &(_, input) in phi.inputs.iter().filter(|&&(edge, _)| self.facts.is_taken(edge)) {
                fact.join(self.facts.of(input));
            }
            self.widen(phi.value, &fact);
        }
        cfg.instrs(block).for_each(|pc| self.visit_instr(pc));

        let last = cfg.instrs(block).end - 1;
        let only_target = decided_target(self.code, last, &self.facts.operands(self.code, self.ssa, last));
        for (id, edge) in cfg.edges_from(block) {
            let possible = edge.exceptional || only_target.is_none_or(|target| target == cfg.start(edge.to));
            if possible && !core::mem::replace(&mut self.facts.taken_edges[id.index()], true) {
                self.facts.reached_blocks[edge.to.index()] = true;
                self.stale[edge.to.index()] = true;
            }
        }
    }

    fn visit_instr(&mut self, pc: usize) {
        let (instr, names) = (&self.code.instrs[pc], &self.ssa.names[pc]);
        if names.result == ValueId::UNKNOWN && names.outputs == [ValueId::UNKNOWN; 3] {
            return;
        }
        let operands = self.facts.operands(self.code, self.ssa, pc);
        for (index, role) in roles(self.function, instr).into_iter().enumerate() {
            if names.outputs[index] != ValueId::UNKNOWN {
                self.widen(names.outputs[index], &evaluate::written_operand(instr, role, &operands[index], &operands));
            }
        }
        let mut result = evaluate::result(self.function, instr, &operands);
        if let Operand::Var(_) = instr.dst {
            let before = self.facts.of(names.overwritten);
            if before.may_be_reference() {
                result = Fact::ANYTHING;
            } else if instr.target().is_some() {
                // The jump is taken without writing.
                result.join(before);
            }
        }
        self.widen(names.result, &result);
    }

    fn widen(&mut self, value: ValueId, fact: &Fact) {
        if self.facts.values[value.index()].join(fact) {
            self.readers.of(value).for_each(|block| self.stale[block.index()] = true);
        }
    }
}
