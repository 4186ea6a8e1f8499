//! Puts the facts to use: constants replace computations, decided branches become jumps, return checks that cannot
//! fail go, and a temporary that only carries a value from one place to another is coalesced with one of them.

use phpr_bytecode::{FunctionDecl, FunctionFlags, Instr, LiteralId, Op, OpArray, Operand, PseudoTypes, ReturnCheck};
use phpr_value::{TagSet, Value};

use super::cfg::Cfg;
use super::evaluate;
use super::fact::{Fact, same_literal};
use super::propagate::{Facts, decided_target};
use super::roles::{Role, roles};
use super::ssa::{Definition, Ssa, ValueId};

/// How far back to look for an equal literal. Bounded, so that a huge function stays linear.
const LITERAL_SEARCH_LIMIT: usize = 64;

/// Keeps `ssa`'s inputs in step, and tells whether a branch was decided.
pub fn apply(function: &FunctionDecl, code: &mut OpArray, cfg: &Cfg, ssa: &mut Ssa, facts: &Facts) -> bool {
    let mut rewriter = Rewriter { function, code, ssa, facts };
    let mut decided_a_branch = false;
    for pc in cfg.blocks().filter(|&block| facts.is_reached(block)).flat_map(|block| cfg.instrs(block)) {
        let operands = facts.operands(rewriter.code, rewriter.ssa, pc);
        if let Some(target) = decided_target(rewriter.code, pc, &operands) {
            rewriter.replace(pc, Instr { c: Operand::Label(target), ..Instr::new(Op::Jump, 0) });
            decided_a_branch = true;
        } else if let Some(constant) = evaluate::fold(&rewriter.code.instrs[pc], &operands) {
            rewriter.fold(pc, &constant);
        } else {
            rewriter.drop_return_check(pc, &operands[0]);
            rewriter.forward_inputs(pc, &operands);
            rewriter.write_directly(pc);
        }
    }
    decided_a_branch
}

struct Rewriter<'a> {
    function: &'a FunctionDecl,
    code: &'a mut OpArray,
    ssa: &'a mut Ssa,
    facts: &'a Facts,
}

impl Rewriter<'_> {
    fn fold(&mut self, pc: usize, constant: &Value) {
        let Instr { op, dst, a, .. } = self.code.instrs[pc];
        if dst == Operand::Unused {
            self.replace(pc, Instr::new(Op::Nop, 0));
        } else if !matches!((op, a), (Op::Copy, Operand::Const(_))) {
            let a = self.literal(constant);
            self.replace(pc, Instr { dst, a, ..Instr::new(Op::Copy, 0) });
        }
    }

    /// For an instruction whose outcome is known. Any temporaries that it read were constants, and go with it.
    fn replace(&mut self, pc: usize, replacement: Instr) {
        let Instr { a, b, c, line, .. } = self.code.instrs[pc];
        for (operand, input) in [a, b, c].into_iter().zip(core::mem::take(&mut self.ssa.names[pc].inputs)) {
            if let (Operand::Tmp(_), Some(writer)) = (operand, self.ssa.writer(input)) {
                self.remove(writer);
            }
        }
        self.code.instrs[pc] = Instr { line, ..replacement };
    }

    fn remove(&mut self, pc: usize) {
        self.code.instrs[pc] = Instr::new(Op::Nop, self.code.instrs[pc].line);
        self.ssa.names[pc] = Default::default();
    }

    fn drop_return_check(&mut self, pc: usize, returned: &Fact) {
        let instr = &mut self.code.instrs[pc];
        let unchecked = match instr.op {
            Op::Return(ReturnCheck::Checked) => Op::Return(ReturnCheck::Unchecked),
            Op::CheckReturn => Op::Copy,
            _ => return,
        };
        let Some(declared) = &self.function.return_type else { return };
        let passes = match instr.a {
            _ if self.function.flags.contains(FunctionFlags::RETURNS_REFERENCE) => false,
            Operand::Unused => false,
            Operand::This if declared.pseudo.contains(PseudoTypes::STATIC) => true,
            _ => returned.read_tags().within(declared.tags),
        };
        if passes {
            instr.op = unchecked;
        }
    }

    /// Reads a constant instead of what holds it, and a variable instead of a copy of it.
    fn forward_inputs(&mut self, pc: usize, operands: &[Fact; 3]) {
        for (index, role) in roles(self.function, &self.code.instrs[pc]).into_iter().enumerate() {
            let names = self.ssa.names[pc];
            if !matches!(role, Role::Input | Role::Key) || names.inputs[index] == ValueId::UNKNOWN {
                continue;
            }
            let is_temporary = matches!(self.operand(pc, index), Operand::Tmp(_));
            let copy = self.ssa.writer(names.inputs[index]).filter(|_| is_temporary);
            let source = copy.map_or(ValueId::UNKNOWN, |copy| self.ssa.names[copy].inputs[0]);
            let (operand, input) = match (&operands[index].constant, names.copied_from[index]) {
                // Other constants, as keys, are rare and need converting.
                (Some(constant), _)
                    if role == Role::Input || operands[index].tags.within(TagSet::INT.or(TagSet::STR)) =>
                {
                    (self.literal(constant), ValueId::UNKNOWN)
                }
                (None, Some(variable)) if self.facts.of(source).is_stable() => (Operand::Var(variable), source),
                _ => continue,
            };
            *self.operand(pc, index) = operand;
            self.ssa.names[pc].inputs[index] = input;
            if let Some(copy) = copy {
                self.remove(copy);
            }
        }
    }

    /// Turns `T = a + b; x = T` into `x = a + b`.
    fn write_directly(&mut self, pc: usize) {
        let (copy, names) = (self.code.instrs[pc], self.ssa.names[pc]);
        let (Op::Copy, Operand::Tmp(_), Some(writer)) = (copy.op, copy.a, self.ssa.writer(names.inputs[0])) else {
            return;
        };
        let source = self.code.instrs[writer];
        // Operands may be released after the result is stored, so no destructor may be able to see the destination.
        let unobserved = match copy.dst {
            Operand::Var(variable) => {
                variable.0 as usize >= self.function.params.len() && self.facts.of(names.overwritten).is_inert()
            }
            _ => true,
        };
        let adjacent = self.code.instrs[writer + 1..pc].iter().all(|between| between.op == Op::Nop);
        let is_operator = matches!(
            source.op,
            Op::Copy | Op::Binary(_) | Op::Spaceship | Op::BitNot | Op::Cast(_) | Op::Intrinsic(_) | Op::Test(..)
        );
        if unobserved && adjacent && is_operator && copy.dst != Operand::Unused {
            self.remove(pc);
            self.code.instrs[writer].dst = copy.dst;
            (self.ssa.names[writer].result, self.ssa.names[writer].overwritten) = (names.result, names.overwritten);
            if names.result != ValueId::UNKNOWN {
                self.ssa.values[names.result.index()].definition = Definition::Instr(writer);
            }
        }
    }

    fn operand(&mut self, pc: usize, index: usize) -> &mut Operand {
        let instr = &mut self.code.instrs[pc];
        match index {
            0 => &mut instr.a,
            1 => &mut instr.b,
            _ => &mut instr.c,
        }
    }

    fn literal(&mut self, value: &Value) -> Operand {
        let literals = &mut self.code.literals;
        let mut recent = (0..literals.len()).rev().take(LITERAL_SEARCH_LIMIT);
        let index = recent.find(|&index| same_literal(&literals[index], value)).unwrap_or_else(|| {
            literals.push(value.clone());
            literals.len() - 1
        });
        Operand::Const(LiteralId(index as u32))
    }
}
