//! `--dump=forms`: probes that tell which translations of instructions native code has run.

use std::cell::Cell;

use phpr_engine::code::Field;
use phpr_value::TagSet;

use super::{Builder, Site};

#[derive(Clone, Copy)]
pub(super) enum Form {
    Specialised,
    /// Through the general implementation; or a jump or an exit, which has no other form.
    General,
}

/// A place in native code that prints a line the first time it is passed.
struct Mark {
    line: Cell<Option<String>>,
    print: fn(&str),
}

/// The start of one translation, whose form is not known until its end.
pub(super) struct Probe {
    start: &'static Mark,
    site: Site,
}

extern "C" fn pass(mark: &Mark) -> u64 {
    mark.line.take().inspect(|line| (mark.print)(line));
    0
}

/// The one type that an operand was recorded with, or `any`.
fn type_name(seen: TagSet) -> &'static str {
    let names = [
        (TagSet::NULL, "null"),
        (TagSet::BOOL, "bool"),
        (TagSet::INT, "int"),
        (TagSet::NUMBER.without(TagSet::INT), "float"),
        (TagSet::STR, "string"),
        (TagSet::ARRAY, "array"),
        (TagSet::OBJECT, "object"),
    ];
    let seen = seen.and(TagSet::MIXED);
    names.into_iter().find(|&(tags, _)| !seen.is_empty() && seen.within(tags)).map_or("any", |(_, name)| name)
}

impl Builder<'_> {
    fn mark(&mut self, print: fn(&str)) -> &'static Mark {
        let mark = &*Box::leak(Box::new(Mark { line: Cell::new(None), print }));
        let address = self.pointer(mark);
        self.call_helper(pass as _, &[address]);
        mark
    }

    pub(super) fn start_probe(&mut self) -> Option<Probe> {
        let print = self.knowledge.dump_forms.filter(|_| !self.ir.at.is_dead)?;
        Some(Probe { start: self.mark(print), site: self.site })
    }

    /// Marks the point past a translation's guards. One that has ended its path, as a return does, has no such point,
    /// and counts when it is reached.
    pub(super) fn finish_probe(&mut self, probe: Option<Probe>, form: Form) {
        let Some(Probe { start, site }) = probe else { return };
        let mark = if self.ir.at.is_dead { start } else { self.mark(start.print) };
        let form = match form {
            Form::Specialised => "specialised",
            Form::General => "general",
        };
        let [a, b] = [Field::A, Field::B].map(|field| {
            type_name(match site.operand(field) {
                phpr_bytecode::Operand::Const(id) => TagSet::of(self.scope().body.code.literal(id).tag()),
                _ => site.seen.operands[field as usize],
            })
        });
        mark.line.set(Some(format!("{form}\t{:?}\t{a} {b}\n", site.instr.op)));
    }
}
