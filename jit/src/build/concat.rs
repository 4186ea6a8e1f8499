//! Concatenation. A run of `.` instructions, and a `.=` that ends it, is translated as one, with one allocation.

use phpr_bytecode::{Op, Operand};
use phpr_engine::code::Field;
use phpr_engine::interp::record::Seen;
use phpr_opt::trace::{ValueId, Width};
use phpr_value::{BinaryOp, Tag, Value};

use super::places::Place;
use super::slots::{Val, frame_address};
use super::{Builder, Site};
use crate::{runtime, tunables};

impl Builder<'_> {
    /// Puts borrowed values past the frame, and gives a helper's arguments for them.
    pub(super) fn lay_out(&mut self, parts: &[Val]) -> [ValueId; 2] {
        let first = self.past_frame();
        for (part, address) in parts.iter().zip((first..).map(frame_address)) {
            let bits = self.word(*part);
            self.ir.store(Width::Word, address, bits);
            self.ir.store(Width::Byte, address.plus(Value::TAG_OFFSET), part.tag);
        }
        [self.frame_pointer(first), self.ir.int(parts.len() as i64)]
    }

    /// A new string of parts that come from [`Self::read_text`].
    pub(super) fn join(&mut self, parts: &[Val]) -> Val {
        let bits = if let [left, right] = *parts {
            let args = [self.word(left), left.tag, self.word(right), right.tag];
            self.call_helper(runtime::concat as _, &args)
        } else {
            let args = self.lay_out(parts);
            self.call_helper(runtime::join as _, &args)
        };
        self.fresh(Tag::Str, bits)
    }

    /// The `.` that directly follows `last`, if that has left its result in a temporary.
    fn following_concat(&self, last: Site) -> Option<Site> {
        let (func, next) = (self.scope().func, Site::new(self.scope().body, last.pc.next()));
        let is_next = matches!(last.instr.dst, Operand::Tmp(_)) && next.instr.op == Op::Binary(BinaryOp::Concat);
        // A failing guard cannot tell which of the instructions it was for.
        let is_steady = !self.knowledge.has_failed(func, self.site.pc) && !self.knowledge.has_failed(func, next.pc);
        (is_next && is_steady && next.saw(Seen::RAN)).then_some(next)
    }

    /// Emits a later instruction's guards, with exits to the present one.
    fn look_ahead<T>(&mut self, later: Site, guards: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let site = self.site;
        self.site = Site { pc: site.pc, ins: site.ins, ..later };
        let result = guards(self);
        self.site = site;
        result
    }

    pub(super) fn concat(&mut self, mut destination: Option<Place>) -> Option<()> {
        let mut parts = vec![self.read_text(Field::A)?, self.read_text(Field::B)?];
        let (instr, mut last) = (self.site.instr, self.site);
        while let Some(next) = self.following_concat(last).filter(|_| parts.len() < tunables::MOST_JOINED)
            && next.instr.a == last.instr.dst
            && matches!(next.instr.b, Operand::Const(_) | Operand::Var(_))
            && let Some((more, place)) =
                self.look_ahead(next, |this| Some((this.read_text(Field::B)?, this.destination(Field::Dst)?)))
        {
            parts.push(more);
            (destination, last) = (place, next);
        }
        let is_compound = |site: &Site| matches!(site.instr.a, Operand::Var(_)) && site.instr.a == site.instr.dst;
        if let Some(next) =
            self.following_concat(last).filter(|next| is_compound(next) && next.instr.b == last.instr.dst)
            && let Some(Some(place)) = self.look_ahead(next, |this| this.destination(Field::Dst))
            && let Some(result) = self.append(place, &parts)
        {
            last = next;
            self.finish(None, result)?;
        } else {
            let in_place = match instr.a {
                _ if is_compound(&self.site) => destination,
                Operand::Tmp(_) => self.index_of(instr.a).filter(|&index| self.peek(index).owned).map(Place::Frame),
                _ => None,
            };
            match in_place.and_then(|place| self.append(place, &parts[1..])) {
                Some(result) => self.finish(destination.filter(|_| !is_compound(&self.site)), result)?,
                None => {
                    let result = self.join(&parts);
                    self.finish(destination, result)?;
                }
            }
        }
        self.collect_garbage();
        self.go_to(last.pc.next());
        Some(())
    }
}
