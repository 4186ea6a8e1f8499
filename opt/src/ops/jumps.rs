//! Jump threading, and the removal of unreachable code and of the gaps that other passes leave.

use alloc::vec;
use alloc::vec::Vec;

use phpr_bytecode::{Instr, Op, OpArray, Operand, Outcome, Pc};

use super::cfg::{Cfg, catching};

pub fn tidy(code: &mut OpArray) {
    thread(code);
    erase_unreachable(code);
    erase_needless_jumps(code);
    close_gaps(code);
}

fn retarget(code: &mut OpArray, new_target: impl Fn(Pc) -> Pc) {
    for instr in &mut code.instrs {
        if let Operand::Label(target) = &mut instr.c {
            *target = new_target(*target);
        }
    }
    for table in &mut code.jump_tables {
        table.targets.iter_mut().chain([&mut table.default]).for_each(|target| *target = new_target(*target));
    }
}

/// Sends a jump to where the jumps that it leads to end up, and makes one that ends at a return a return itself.
fn thread(code: &mut OpArray) {
    let mut destinations: Vec<Pc> = (0..=code.instrs.len() as u32).map(Pc).collect();
    // Unwinding finds what to keep at a handler's start, and a loop is known by its top: neither may be bypassed.
    let mut anchored = vec![false; code.instrs.len() + 1];
    let loop_tops = code.instrs.iter().filter(|instr| instr.op == Op::Loop).filter_map(Instr::target);
    for pc in code.handlers.iter().map(|handler| handler.start).chain(loop_tops) {
        anchored[pc.index()] = true;
    }
    for (pc, instr) in code.instrs.iter().enumerate().rev().filter(|&(pc, _)| !anchored[pc]) {
        match (instr.op, instr.target()) {
            (Op::Jump, Some(target)) => destinations[pc] = destinations[target.index()],
            (Op::Nop, _) => destinations[pc] = destinations[pc + 1],
            _ => {}
        }
    }
    retarget(code, |target| destinations[target.index()]);

    // A return can throw, so it must stay under the same handlers.
    if catching(code).next().is_none() {
        for pc in 0..code.instrs.len() {
            if let Instr { op: Op::Jump, c: Operand::Label(target), .. } = code.instrs[pc]
                && let Op::Return(_) = code.instrs[target.index()].op
            {
                code.instrs[pc] = code.instrs[target.index()];
            }
        }
    }
}

fn erase_unreachable(code: &mut OpArray) {
    let cfg = Cfg::new(code);
    for (block, _) in cfg.blocks().zip(cfg.reachable()).filter(|&(_, reachable)| !reachable) {
        code.instrs[cfg.instrs(block)].fill(Instr::new(Op::Nop, 0));
    }
}

/// Erases a jump to the next instruction, and inverts a test that only jumps over a jump.
fn erase_needless_jumps(code: &mut OpArray) {
    let length = code.instrs.len();
    let mut is_entered = vec![false; length + 1];
    for pc in (0..length as u32).map(Pc) {
        code.jump_targets(pc, |target| is_entered[target.index()] = true);
    }
    for handler in &code.handlers {
        (is_entered[handler.start.index()], is_entered[handler.target.index()]) = (true, true);
    }
    // The first instruction at or after each place that is not a gap.
    let mut effective = vec![length; length + 1];
    for pc in (0..length).rev() {
        let (instr, next) = (code.instrs[pc], effective[pc + 1]);
        match (instr.op, instr.target().map(|target| effective[target.index()])) {
            (Op::Jump, Some(target)) if target == next => code.instrs[pc] = Instr::new(Op::Nop, 0),
            (Op::Test(test, outcome), Some(target))
                if code.instrs.get(next).is_some_and(|next| next.op == Op::Jump)
                    && target == effective[next + 1]
                    && !is_entered[pc + 1..=next].contains(&true) =>
            {
                let inverse = if outcome == Outcome::JumpIfTrue { Outcome::JumpIfFalse } else { Outcome::JumpIfTrue };
                code.instrs[pc] = Instr { op: Op::Test(test, inverse), c: code.instrs[next].c, ..instr };
                code.instrs[next] = Instr::new(Op::Nop, 0);
            }
            _ => {}
        }
        effective[pc] = if code.instrs[pc].op == Op::Nop { next } else { pc };
    }
}

fn close_gaps(code: &mut OpArray) {
    let mut moved = Vec::with_capacity(code.instrs.len() + 1);
    let mut kept = Pc(0);
    for instr in &code.instrs {
        moved.push(kept);
        kept = if instr.op == Op::Nop { kept } else { kept.next() };
    }
    moved.push(kept);
    code.instrs.retain(|instr| instr.op != Op::Nop);

    let old_tables = core::mem::take(&mut code.jump_tables);
    for switch in code.instrs.iter_mut().filter(|instr| instr.op == Op::Switch) {
        code.jump_tables.push(old_tables[switch.b.number() as usize].clone());
        switch.b = Operand::Number(code.jump_tables.len() as u32 - 1);
    }
    retarget(code, |target| moved[target.index()]);
    code.handlers.retain_mut(|handler| {
        for pc in [&mut handler.start, &mut handler.end, &mut handler.target] {
            *pc = moved.get(pc.index()).copied().unwrap_or(kept);
        }
        handler.start < handler.end
    });
}
