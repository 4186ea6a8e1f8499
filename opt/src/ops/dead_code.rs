//! Removes computations and stores that nothing needs.
//!
//! It marks from the instructions that have an effect, so a variable that only feeds itself around a loop is dead too.
//! A store has an effect if it may release something, write through a reference, keep an object alive, or change a
//! parameter, which backtraces and `func_get_args` show.

use alloc::vec;
use alloc::vec::Vec;

use phpr_bytecode::{FunctionDecl, Instr, Op, OpArray, Operand};

use super::cfg::Cfg;
use super::evaluate;
use super::propagate::Facts;
use super::ssa::{Definition, Ssa, ValueId};

pub fn eliminate(function: &FunctionDecl, code: &mut OpArray, cfg: &Cfg, ssa: &Ssa, facts: &Facts) {
    let reached = || cfg.blocks().filter(|&block| facts.is_reached(block)).flat_map(|block| cfg.instrs(block));
    let mut needed = vec![false; code.instrs.len()];
    let mut work: Vec<Definition> =
        ssa.values.iter().filter(|value| value.pinned).map(|value| value.definition).collect();
    work.extend(reached().filter(|&pc| has_effect(function, code, ssa, facts, pc)).map(Definition::Instr));

    let mut needed_phis = vec![false; ssa.phis.len()];
    let definition = |value: ValueId| ssa.values[value.index()].definition;
    while let Some(next) = work.pop() {
        match next {
            Definition::Instr(pc) if !core::mem::replace(&mut needed[pc], true) => {
                let names = &ssa.names[pc];
                work.extend(names.inputs.into_iter().filter(|&input| input != ValueId::UNKNOWN).map(definition));
                // A jump that is taken without writing passes the old value on.
                if code.instrs[pc].target().is_some() {
                    work.push(definition(names.overwritten));
                }
            }
            Definition::Phi(phi) if !core::mem::replace(&mut needed_phis[phi], true) => {
                let arriving = ssa.phis[phi].inputs.iter().filter(|&&(edge, _)| facts.is_taken(edge));
                work.extend(arriving.map(|&(_, input)| definition(input)));
            }
            _ => {}
        }
    }

    for pc in reached().filter(|&pc| !needed[pc]) {
        let Instr { a, b, line, .. } = code.instrs[pc];
        let still_written = [a, b].into_iter().zip(ssa.names[pc].inputs).find(|&(operand, input)| {
            matches!(operand, Operand::Tmp(_)) && ssa.writer(input).is_none_or(|writer| needed[writer])
        });
        code.instrs[pc] = match still_written {
            Some((a, _)) => Instr { a, ..Instr::new(Op::Free, line) },
            None => Instr::new(Op::Nop, line),
        };
    }
}

fn has_effect(function: &FunctionDecl, code: &OpArray, ssa: &Ssa, facts: &Facts, pc: usize) -> bool {
    let (instr, names) = (&code.instrs[pc], &ssa.names[pc]);
    let visible_store = match instr.dst {
        Operand::Var(variable) => {
            (variable.0 as usize) < function.params.len() || !facts.of(names.overwritten).is_inert()
        }
        Operand::Tmp(_) => ssa.is_pinned(names.result),
        _ => false,
    };
    // One `Free` can take the place of an instruction, but two cannot.
    let consumes_two = matches!((instr.a, instr.b), (Operand::Tmp(_), Operand::Tmp(_)));
    visible_store || consumes_two || !evaluate::is_pure(instr, &facts.operands(code, ssa, pc))
}
