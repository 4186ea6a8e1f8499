//! Traces as text.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::*;

impl Trace {
    fn name(&self, id: ValueId) -> String {
        match (self[id].op, self[id].ty) {
            (Op::Frame, _) => "frame".into(),
            (Op::Const(bits), Type::Float) => format!("{:?}", f64::from_bits(bits as u64)),
            (Op::Const(bits @ 0x1_0000_0000..), _) => format!("{bits:#x}"),
            (Op::Const(bits), _) => format!("{bits}"),
            _ => format!("v{}", id.0),
        }
    }

    fn names(&self, ids: &[ValueId]) -> String {
        ids.iter().map(|&id| self.name(id)).collect::<Vec<_>>().join(", ")
    }

    fn exit(&self, id: SnapshotId) -> String {
        let stores = self.snapshots[id.0 as usize].stores.iter();
        let stores: Vec<_> = stores.map(|&(_, offset, value)| format!("{offset}: {}", self.name(value))).collect();
        format!("exit {} [{}]", id.0, stores.join(", "))
    }

    fn describe(&self, op: &Op) -> String {
        let mut operands = Vec::new();
        op.operands(|id| operands.push(id));
        let operands = self.names(&operands);
        match *op {
            Op::Binary(op, ..) => format!("{op:?} {operands}"),
            Op::Checked(op, ..) => format!("Checked{op:?} {operands}"),
            Op::Unary(op, _) => format!("{op:?} {operands}"),
            Op::Compare(condition, ..) => format!("{condition:?} {operands}"),
            Op::Load(width, at) => format!("Load{width:?} {:?}{:+} {operands}", at.region, at.offset),
            Op::Store(width, at, _) => format!("Store{width:?} {:?}{:+} {operands}", at.region, at.offset),
            Op::Guard(_, expected, snapshot) => format!("Guard {operands} is {expected} else {}", self.exit(snapshot)),
            _ => format!("{} {operands}", format!("{op:?}").split(['(', ' ']).next().unwrap_or_default()),
        }
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, block) in self.blocks.iter().enumerate().filter(|(_, block)| !matches!(block.end, End::Open)) {
            writeln!(f, "b{index}({}):", self.names(&block.params))?;
            for &id in &block.body {
                let result = if self[id].ty == Type::Void { String::new() } else { format!("v{} = ", id.0) };
                writeln!(f, "    {result}{}", self.describe(&self[id].op))?;
            }
            match &block.end {
                End::Jump(target, args) => writeln!(f, "    Jump b{}({})", target.0, self.names(args)),
                End::Branch(value, yes, no) => writeln!(f, "    Branch {} b{} b{}", self.name(*value), yes.0, no.0),
                End::Switch(value, cases, default) => {
                    let cases: String = cases.iter().map(|(case, block)| format!("{case}: b{}, ", block.0)).collect();
                    writeln!(f, "    Switch {} {cases}else b{}", self.name(*value), default.0)
                }
                End::Exit(snapshot) => writeln!(f, "    {}", self.exit(*snapshot)),
                End::Return { tag, bits } => writeln!(f, "    Return {}", self.names(&[*tag, *bits])),
                End::Open => Ok(()),
            }?;
        }
        Ok(())
    }
}
