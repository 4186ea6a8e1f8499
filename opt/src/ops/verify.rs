//! The invariants of an op array, checked in builds with debug assertions after each function is optimized.

use phpr_bytecode::ownership::Ownership;
use phpr_bytecode::{FunctionDecl, Instr, Op, OpArray, Operand, Pc};

use super::cfg::{Cfg, catching};
use super::temporaries::result_width;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Violation {
    /// `Enter` is the first instruction and no other.
    MisplacedEnter(Pc),
    /// Literals, variables, temporaries, labels and jump tables exist.
    OperandOutOfRange(Pc),
    /// `Loop` goes back, and every other jump forward.
    WrongDirection(Pc),
    /// `Resume` follows each instruction that suspends a generator.
    MissingResume(Pc),
    /// No path runs past the last instruction.
    FallsOffTheEnd,
    /// A handler covers some code, and its target is not before the end of that code.
    MalformedHandler,
    /// A temporary that is read was written on every path, and has not been consumed.
    UnownedTemporary(Pc),
}

/// Checks `code` as a body for `function`.
pub fn verify(function: &FunctionDecl, code: &OpArray) -> Result<(), Violation> {
    let end = Pc(code.instrs.len() as u32);
    if code.instrs.is_empty() {
        return Err(Violation::FallsOffTheEnd);
    }
    for (pc, instr) in (0..).map(Pc).zip(&code.instrs) {
        verify_instr(function, code, pc, instr)?;
    }
    let covers_code = code.handlers.iter().all(|h| h.start < h.end && h.end <= end && h.slot.0 < code.temporaries);
    if !covers_code || catching(code).any(|handler| !(handler.end..end).contains(&handler.target)) {
        return Err(Violation::MalformedHandler);
    }

    let (cfg, ownership) = (Cfg::new(code), Ownership::analyze(code));
    let reachable = cfg.blocks().zip(cfg.reachable()).filter(|&(_, reachable)| reachable);
    for index in reachable.flat_map(|(block, _)| cfg.instrs(block)) {
        let (pc, instr) = (Pc(index as u32), &code.instrs[index]);
        if pc.next() == end && instr.falls_through() {
            return Err(Violation::FallsOffTheEnd);
        }
        let is_unowned = |operand: &Operand| match operand {
            Operand::Tmp(tmp) | Operand::Peek(tmp) => !ownership.before(pc).iter().any(|(owned, _)| owned == tmp),
            _ => false,
        };
        if [instr.a, if instr.writes_b() { Operand::Unused } else { instr.b }, instr.c].iter().any(is_unowned) {
            return Err(Violation::UnownedTemporary(pc));
        }
    }
    Ok(())
}

fn verify_instr(function: &FunctionDecl, code: &OpArray, pc: Pc, instr: &Instr) -> Result<(), Violation> {
    if (instr.op == Op::Enter) != (pc == Pc(0)) {
        return Err(Violation::MisplacedEnter(pc));
    }
    let exists = |(operand, width)| match operand {
        Operand::Const(literal) => (literal.0 as usize) < code.literals.len(),
        Operand::Var(variable) => (variable.0 as usize) < function.tables.variables.len(),
        Operand::Tmp(tmp) | Operand::Peek(tmp) => tmp.0 + width <= code.temporaries,
        Operand::Number(table) if instr.op == Op::Switch => (table as usize) < code.jump_tables.len(),
        _ => true,
    };
    if ![(instr.dst, result_width(instr)), (instr.a, 1), (instr.b, 1), (instr.c, 1)].into_iter().all(exists) {
        return Err(Violation::OperandOutOfRange(pc));
    }
    let mut verdict = Ok(());
    code.jump_targets(pc, |target| {
        if target.index() >= code.instrs.len() {
            verdict = Err(Violation::OperandOutOfRange(pc));
        } else if (target <= pc) != (instr.op == Op::Loop) {
            verdict = Err(Violation::WrongDirection(pc));
        }
    });
    let resumes = code.instrs.get(pc.index() + 1).is_some_and(|next| next.op == Op::Resume);
    if matches!(instr.op, Op::StartGenerator | Op::Yield | Op::YieldFrom) && !resumes {
        return Err(Violation::MissingResume(pc));
    }
    verdict
}
