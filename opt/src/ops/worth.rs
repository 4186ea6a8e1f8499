//! Which functions to optimize at their first call.
//!
//! Optimizing costs about as much as compiling, and most library code, which has nothing constant in it and runs only
//! a few times, never earns that back. So one scan looks for a reason.

use phpr_bytecode::{FunctionDecl, FunctionFlags, Op, Operand};

use super::roles::roles;

/// In a loop of this size one saved instruction shows, and the function is cheap to optimize.
const LARGEST_SMALL_LOOP: usize = 48;

pub fn is_worth_optimizing(function: &FunctionDecl) -> bool {
    if function.flags.contains(FunctionFlags::OPTIMIZED) {
        return false;
    }
    let instrs = &function.code.instrs;
    instrs.len() <= LARGEST_SMALL_LOOP && instrs.iter().any(|instr| instr.op == Op::Loop)
        || has_constant_variable(function)
}

/// Whether a variable, among the first 64, is only ever assigned one scalar literal.
fn has_constant_variable(function: &FunctionDecl) -> bool {
    if function.flags.intersects(FunctionFlags::TOP_LEVEL | FunctionFlags::DYNAMIC_VARIABLES) {
        return false;
    }
    let bit = |operand| match operand {
        Operand::Var(id) if id.0 as usize >= function.params.len() => 1u64.checked_shl(id.0).unwrap_or(0),
        _ => 0,
    };
    let (mut constant, mut varying) = (0, 0);
    for instr in &function.code.instrs {
        match (instr.op, instr.a) {
            (Op::Copy, Operand::Const(id)) if function.code.literal(id).as_array().is_none() => {
                varying |= constant & bit(instr.dst);
                constant |= bit(instr.dst);
            }
            _ => varying |= bit(instr.dst),
        }
        let operands = [instr.a, instr.b, instr.c].map(bit);
        if operands.iter().any(|&operand| operand & constant != 0) {
            let written = operands.into_iter().zip(roles(function, instr)).filter(|(_, role)| role.writes());
            varying = written.fold(varying, |varying, (operand, _)| varying | operand);
        }
    }
    constant & !varying != 0
}
