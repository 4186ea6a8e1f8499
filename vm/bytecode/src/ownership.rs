//! Which temporaries hold a value at each instruction.
//!
//! Temporaries are written once and consumed once, so a forward pass finds this exactly. The engine asks only when it
//! has to abandon or save a frame, which is why op arrays carry no live ranges.

use alloc::vec;
use alloc::vec::Vec;

use crate::{CALL_HEADER_SLOTS, HandlerKind, Instr, Op, OpArray, Operand, Pc, TmpId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Held {
    Value,
    /// The header of a call that is being prepared.
    Call,
}

/// Sorted by temporary.
pub type Owned = Vec<(TmpId, Held)>;

#[derive(Debug)]
pub struct Ownership {
    before: Vec<Option<Owned>>,
}

/// Whether `instr` consumes the temporary.
#[inline]
pub fn consumes(code: &OpArray, instr: &Instr, tmp: TmpId) -> bool {
    let run_from_a = |first: TmpId| match (instr.op, instr.b) {
        _ if instr.ends_call() => u32::MAX - first.0,
        (Op::IterFree, _) => 2,
        (Op::MakeList, count) => count.number(),
        (Op::MakeRecord, Operand::Const(id)) => code.literal(id).as_array().map_or(0, |keys| keys.len() as u32),
        _ => 1,
    };
    matches!(instr.a, Operand::Tmp(first) if tmp.0.wrapping_sub(first.0) < run_from_a(first))
        || (instr.b == Operand::Tmp(tmp) && !instr.writes_b())
        || instr.c == Operand::Tmp(tmp)
}

/// Removes what `instr` consumes.
pub fn consume(code: &OpArray, instr: &Instr, owned: &mut Owned) {
    owned.retain(|&(tmp, _)| !consumes(code, instr, tmp));
}

fn insert(owned: &mut Owned, tmp: TmpId, held: Held) {
    match owned.binary_search_by_key(&tmp, |&(known, _)| known) {
        Ok(index) => owned[index].1 = held,
        Err(index) => owned.insert(index, (tmp, held)),
    }
}

/// Adds what `instr` writes when it falls through.
pub fn produce(instr: &Instr, owned: &mut Owned) {
    if let Operand::Tmp(tmp) = instr.dst {
        if instr.starts_call() {
            // A scalar that was left unconsumed may lie where the header goes.
            owned.retain(|(stale, _)| stale.0.wrapping_sub(tmp.0) >= CALL_HEADER_SLOTS);
        }
        insert(owned, tmp, if instr.starts_call() { Held::Call } else { Held::Value });
        if matches!(instr.op, Op::IterInit(_)) {
            insert(owned, TmpId(tmp.0 + 1), Held::Value);
        }
    }
    if let (true, Operand::Tmp(tmp)) = (instr.writes_b(), instr.b) {
        insert(owned, tmp, Held::Value);
    }
}

impl Ownership {
    pub fn analyze(code: &OpArray) -> Self {
        let mut before: Vec<Option<Owned>> = vec![None; code.instrs.len() + 1];
        let mut work = vec![Pc(0)];
        before[0] = Some(Vec::new());
        while let Some(pc) = work.pop() {
            let (Some(instr), Some(mut owned)) = (code.instrs.get(pc.index()), before[pc.index()].clone()) else {
                continue;
            };
            let mut reach = |target: Pc, owned: &Owned| {
                let known = &mut before[target.index()];
                let size = known.as_ref().map(Vec::len);
                known.get_or_insert_with(|| owned.clone()).retain(|entry| owned.contains(entry));
                if size != known.as_ref().map(Vec::len) {
                    work.push(target);
                }
            };
            for handler in code.handlers.iter().filter(|h| h.start == pc && h.kind != HandlerKind::Silence) {
                let mut caught = owned.clone();
                insert(&mut caught, handler.slot, Held::Value);
                reach(handler.target, &caught);
            }
            consume(code, instr, &mut owned);
            code.jump_targets(pc, |target| reach(target, &owned));
            if instr.falls_through() {
                produce(instr, &mut owned);
                reach(pc.next(), &owned);
            }
        }
        Self { before }
    }

    /// What is owned on reaching `pc`.
    pub fn before(&self, pc: Pc) -> &[(TmpId, Held)] {
        self.before[pc.index()].as_deref().unwrap_or_default()
    }
}
