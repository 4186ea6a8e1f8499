//! Shrinks the frame by closing up the temporaries that are no longer used.
//!
//! Their order is kept, because calls, lists and iterators rely on which lie next to or below which.

use alloc::vec;
use alloc::vec::Vec;

use phpr_bytecode::{CALL_HEADER_SLOTS, Instr, Op, OpArray, Operand, TmpId};

pub fn renumber(code: &mut OpArray) {
    let mut used = vec![false; code.temporaries as usize];
    for instr in &code.instrs {
        for (operand, width) in [(instr.dst, result_width(instr)), (instr.a, 1), (instr.b, 1), (instr.c, 1)] {
            if let Operand::Tmp(first) | Operand::Peek(first) = operand {
                used.iter_mut().skip(first.0 as usize).take(width as usize).for_each(|used| *used = true);
            }
        }
    }
    code.handlers.iter().for_each(|handler| used[handler.slot.0 as usize] = true);

    let mut count = 0;
    let next_number = |&used: &bool| {
        count += u32::from(used);
        TmpId(count - u32::from(used))
    };
    let numbers: Vec<TmpId> = used.iter().map(next_number).collect();
    for operand in code.instrs.iter_mut().flat_map(|instr| [&mut instr.dst, &mut instr.a, &mut instr.b, &mut instr.c]) {
        match operand {
            Operand::Tmp(tmp) | Operand::Peek(tmp) => *tmp = numbers[tmp.0 as usize],
            Operand::Argument { base, .. } => *base = numbers[usize::from(*base)].0 as u16,
            _ => {}
        }
    }
    code.handlers.iter_mut().for_each(|handler| handler.slot = numbers[handler.slot.0 as usize]);
    code.temporaries = count;
}

/// How many temporaries an instruction takes over, from its `dst` on.
pub fn result_width(instr: &Instr) -> u32 {
    match instr.op {
        _ if instr.starts_call() => CALL_HEADER_SLOTS + instr.c.number(),
        Op::IterInit(_) => 2,
        _ => 1,
    }
}
