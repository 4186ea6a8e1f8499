//! Op arrays as text.

use alloc::format;
use alloc::string::String;
use core::fmt::{self, Write};

use phpr_value::Str;

use crate::{FunctionDecl, Op, OpArray, Operand, Script, Test};

/// An op array with the names of its variables, one instruction to a line.
pub struct Listing<'a> {
    pub code: &'a OpArray,
    pub variables: &'a [Str],
}

impl Listing<'_> {
    fn operand(&self, f: &mut fmt::Formatter<'_>, operand: Operand) -> fmt::Result {
        match operand {
            Operand::Unused => f.write_str("_"),
            Operand::Const(id) => write!(f, "{:?}", self.code.literal(id)),
            Operand::Var(id) => write!(f, "${}", self.variables[id.0 as usize]),
            Operand::Tmp(id) => write!(f, "T{}", id.0),
            Operand::Peek(id) => write!(f, "&T{}", id.0),
            Operand::This => f.write_str("$this"),
            Operand::Class(class) => write!(f, "{class:?}"),
            Operand::Label(pc) => write!(f, "-> {:04}", pc.0),
            Operand::Number(number) => write!(f, "#{number}"),
            Operand::Argument { base, position } => write!(f, "T{base}({position})"),
        }
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (pc, instr) in self.code.instrs.iter().enumerate() {
            write!(f, "{pc:04} ")?;
            if instr.dst != Operand::Unused {
                self.operand(f, instr.dst)?;
                f.write_str(" = ")?;
            }
            write!(f, "{:?}", instr.op)?;
            for operand in [instr.a, instr.b, instr.c].into_iter().filter(|&operand| operand != Operand::Unused) {
                f.write_str(" ")?;
                match (instr.op, operand) {
                    (Op::Test(Test::Type, _), Operand::Number(_)) => write!(f, "{:?}", operand.tags())?,
                    _ => self.operand(f, operand)?,
                }
            }
            writeln!(f)?;
        }
        for (number, table) in self.code.jump_tables.iter().enumerate() {
            write!(f, "table #{number}:")?;
            for (key, index) in &table.cases {
                write!(f, " {:?} -> {:04},", key.to_value(), table.targets[index.bits() as usize].0)?;
            }
            writeln!(f, " default -> {:04}", table.default.0)?;
        }
        for handler in &self.code.handlers {
            let (start, end, target, slot) = (handler.start.0, handler.end.0, handler.target.0, handler.slot.0);
            writeln!(f, "{:?} {start:04}..{end:04} -> {target:04} T{slot}", handler.kind)?;
        }
        Ok(())
    }
}

/// Each function of a script that has a body, under its name and place.
pub fn script_listing(script: &Script, code_of: fn(&FunctionDecl) -> OpArray) -> String {
    let mut text = String::new();
    script.visit_functions(&mut |class, function| {
        if !function.code.instrs.is_empty() {
            let (code, FunctionDecl { name, file, start_line, .. }) = (code_of(function), function);
            let owner = class.map(|class| format!("{}::", class.name)).unwrap_or_default();
            let name = if name.is_empty() { &"{main}".into() } else { name };
            let listing = Listing { code: &code, variables: &function.tables.variables };
            _ = writeln!(text, "{owner}{name} at {file}:{start_line}\n{listing}");
        }
    });
    text
}
