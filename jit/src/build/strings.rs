//! Strings: lengths, bytes, comparison, and changes in place.

use std::mem::offset_of;

use phpr_bytecode::Operand;
use phpr_engine::code::Field;
use phpr_opt::trace::{Binary, Condition, Op, Range, Region, Unary, ValueId, Width};
use phpr_value::string::{HEADER, LONGEST_SHORT, SINGLE_BYTES, StaticStr, StrHeader, short_words};
use phpr_value::{Tag, TagSet};

use super::Builder;
use super::places::{Need, Place};
use super::slots::{Slot, Val};
use crate::exit::ExitReason;
use crate::runtime;

/// What becomes text with no diagnostic. A float does too, unless it is NaN.
const TEXTUAL: TagSet = TagSet::STR.or(TagSet::INT).or(TagSet::BOOL).or(TagSet::NULL);
const BYTE_STRING_SHIFT: i64 = size_of::<StaticStr<1>>().ilog2() as i64;

fn byte_strings() -> i64 {
    SINGLE_BYTES.as_ptr().expose_provenance() as i64
}

/// A number that only this text has, if it is under eight bytes long.
pub(super) fn code_of(text: &[u8]) -> Option<i64> {
    (text.len() < 8).then(|| short_words(text)[1] as i64 | text.len() as i64)
}

// A string that changes in place gets a new SSA value, so what is loaded from one is immutable.
impl Builder<'_> {
    pub(super) fn byte_string(&mut self, byte: ValueId) -> Val {
        let offset = self.ir.binary_with(Binary::ShiftLeft, byte, BYTE_STRING_SHIFT);
        let bits = self.ir.binary_with(Binary::Add, offset, byte_strings());
        self.typed(Tag::Str, bits)
    }

    /// The byte of a string that [`Self::byte_string`] made.
    pub(super) fn single_byte(&self, text: ValueId) -> Option<ValueId> {
        let Op::Binary(Binary::Add, offset, table) = self.ir.trace[text].op else { return None };
        let Op::Binary(Binary::ShiftLeft, byte, _) = self.ir.trace[offset].op else { return None };
        (self.ir.trace.constant(table) == Some(byte_strings())).then_some(byte)
    }

    pub(super) fn string_length(&mut self, text: Val) -> ValueId {
        if let Some(len) = self.known_value(text).and_then(|known| known.as_str().map(|text| text.len())) {
            return self.ir.int(len as i64);
        }
        if self.single_byte(text.bits).is_some() {
            return self.ir.int(1);
        }
        let len = self.ir.load(Width::Word, self.ir.address(text.bits, offset_of!(StrHeader, len), Region::Immutable));
        self.ir.bounded(len, Range::LENGTH)
    }

    /// The byte at an offset that is known to be within the string.
    pub(super) fn byte_at(&mut self, text: Val, offset: ValueId) -> ValueId {
        let known = self.known_value(text).zip(self.ir.constant(offset));
        if let Some(byte) = known.and_then(|(text, offset)| text.as_str()?.get(offset as usize).copied()) {
            return self.ir.int(byte.into());
        }
        self.single_byte(text.bits).unwrap_or_else(|| {
            let base = self.ir.binary(Binary::Add, text.bits, offset);
            self.ir.load(Width::Byte, self.ir.address(base, HEADER, Region::Immutable))
        })
    }

    /// The byte of a string that must have exactly one.
    pub(super) fn only_byte(&mut self, text: Val) -> Option<ValueId> {
        let (len, first) = (self.string_length(text), self.ir.int(0));
        let is_single = self.ir.compare_with(Condition::Equal, len, 1);
        self.decide(is_single, true, false, ExitReason::Bounds).then(|| self.byte_at(text, first))
    }

    /// The words that [`short_words`] gives for a short string; for a longer one, its last 16 bytes.
    fn last_words(&mut self, text: Val) -> [ValueId; 2] {
        let (len, eight) = (self.string_length(text), self.ir.int(8));
        let is_tiny = self.ir.compare(Condition::Less, len, eight);
        [(self.ir.select(is_tiny, eight, len), 0), (len, 8)].map(|(distance, offset)| {
            let base = self.ir.binary(Binary::Add, text.bits, distance);
            self.ir.load(Width::Word, self.ir.address(base, offset, Region::Immutable))
        })
    }

    /// What [`code_of`] gives for a string, or else a number that it gives for none.
    pub(super) fn string_code(&mut self, text: Val) -> ValueId {
        let (len, [_, last], none) = (self.string_length(text), self.last_words(text), self.ir.int(-1));
        let (has_code, code) = (self.ir.compare_with(Condition::Less, len, 8), self.ir.binary(Binary::Or, last, len));
        self.ir.select(has_code, code, none)
    }

    pub(super) fn strings_identical(&mut self, left: Val, right: Val) -> ValueId {
        if self.known_value(left).is_some() && self.known_value(right).is_none() {
            return self.strings_identical(right, left);
        }
        let lengths = (self.string_length(left), self.string_length(right));
        let same_length = self.ir.compare(Condition::Equal, lengths.0, lengths.1);
        let known = self.known_value(right).and_then(|known| known.as_str().map(|text| text.to_vec()));
        let same_bytes = match (self.ir.constant(lengths.0), self.ir.constant(lengths.1), known) {
            _ if self.ir.constant(same_length) == Some(0) => return same_length,
            (_, Some(0), _) => return same_length,
            (Some(1), Some(1), _) => {
                let first = self.ir.int(0);
                let bytes = (self.byte_at(left, first), self.byte_at(right, first));
                self.ir.compare(Condition::Equal, bytes.0, bytes.1)
            }
            (_, _, Some(bytes)) if bytes.len() <= LONGEST_SHORT => {
                let (words, expected) = (self.last_words(left), short_words(&bytes));
                let [first, last] =
                    [0, 1].map(|at| self.ir.compare_with(Condition::Equal, words[at], expected[at] as i64));
                if bytes.len() <= 8 { last } else { self.ir.binary(Binary::And, last, first) }
            }
            _ => {
                let (ours, theirs) = (self.last_words(left), self.last_words(right));
                let [first, last] = [0, 1].map(|at| self.ir.compare(Condition::Equal, ours[at], theirs[at]));
                let is_short = self.ir.compare_with(Condition::LessOrEqual, lengths.0, LONGEST_SHORT as i64);
                let is_same = self.ir.compare(Condition::Equal, left.bits, right.bits);
                let (is_settled, alike) =
                    (self.ir.binary(Binary::Or, is_short, is_same), self.ir.binary(Binary::And, last, first));
                let (is_open, alike) = (self.not(is_settled), self.ir.binary(Binary::And, same_length, alike));
                let (must_look, answer) =
                    (self.ir.binary(Binary::And, is_open, alike), self.ir.unary(Unary::BoolToInt, alike));
                let equal =
                    self.call_if(must_look, runtime::strings_identical as _, &[left.bits, right.bits], Some(answer));
                return self.ir.compare_with(Condition::Equal, equal, 1);
            }
        };
        self.ir.binary(Binary::And, same_length, same_bytes)
    }

    /// Gets a place's string ready to be changed in place, and returns it with its share.
    fn lend_string(&mut self, place: Place) -> Val {
        // A temporary that a helper has just made has no borrowers to count.
        let text = self.contents(place);
        let is_borrowed =
            |slot: &Slot| matches!(slot, Slot::Value(other, _) if !other.owned && other.bits == text.bits);
        let is_new = matches!(self.site.instr.a, Operand::Tmp(_))
            && Some(place) == self.index_of(self.site.instr.a).map(Place::Frame)
            && matches!(self.ir.trace[text.bits].op, Op::Call(_))
            && !self.slots.iter().any(is_borrowed);
        if !is_new {
            self.count_borrows(Tag::Str);
        }
        if let Place::Frame(index) = place {
            self.own(index);
        }
        self.contents(place)
    }

    /// Puts back a string whose share went to a helper.
    fn return_string(&mut self, place: Place, old: Val, bits: ValueId) -> Val {
        let text = self.fresh(Tag::Str, bits);
        match place {
            Place::Frame(index) => self.set(index, text),
            Place::Heap(address) => self.overwrite(address, old, text),
        }
        text.borrowed()
    }

    /// `place .= more`, whose parts come from [`Self::read_text`]. Returns the result, borrowed.
    pub(super) fn append(&mut self, place: Place, more: &[Val]) -> Option<Val> {
        if !self.contents(place).is(Tag::Str) {
            return None;
        }
        let text = self.lend_string(place);
        let bits = match *more {
            [more] if let Some(byte) = self.single_byte(more.bits).filter(|_| more.is(Tag::Str)) => {
                self.call_helper(runtime::append_byte as _, &[text.bits, byte])
            }
            [more] if more.is(Tag::Str) => self.call_helper(runtime::append_string as _, &[text.bits, more.bits]),
            _ => {
                let [parts, count] = self.lay_out(more);
                self.call_helper(runtime::append_all as _, &[text.bits, parts, count])
            }
        };
        Some(self.return_string(place, text, bits))
    }

    /// `place[offset] = value`, within the string.
    pub(super) fn assign_byte(&mut self, place: Place) -> Option<()> {
        let (offset, value) = (self.read(Field::B, Need::Exact)?, self.read(Field::C, Need::Exact)?);
        if !offset.is(Tag::Int) || !value.is(Tag::Str) || self.site.instr.dst != Operand::Unused {
            return None;
        }
        let (byte, text) = (self.only_byte(value)?, self.contents(place));
        let len = self.string_length(text);
        let is_inside = self.ir.compare(Condition::Below, offset.bits, len);
        self.guard(is_inside, true, ExitReason::Bounds);
        let text = self.lend_string(place);
        let bits = self.call_helper(runtime::set_byte as _, &[text.bits, offset.bits, byte]);
        let result = self.return_string(place, text, bits);
        self.finish(None, result)
    }

    /// An operand of `.`, if it needs no diagnostic and no PHP code to become a string.
    pub(super) fn read_text(&mut self, field: Field) -> Option<Val> {
        let need = if self.seen(field).and(TagSet::MIXED).within(TEXTUAL) { Need::Presence } else { Need::Exact };
        let value = self.read(field, need)?;
        if value.is(Tag::Float) {
            let is_number = self.ir.compare(Condition::Equal, value.bits, value.bits);
            self.guard(is_number, true, ExitReason::Type);
            return Some(Val { bits: self.word(value), ..value });
        }
        if need == Need::Presence && value.tags.overlaps(TEXTUAL) {
            self.narrow(value.tag, value.tags, TEXTUAL, false);
        }
        Some(self.refined(value)).filter(|value| value.tags.within(TEXTUAL))
    }

    /// Output that a handler has to see leaves the trace, until the instruction loses its specialised form.
    pub(super) fn echo(&mut self) -> Option<()> {
        let text = self.read_text(Field::A)?;
        let args = [self.vm_pointer(), text.bits, text.tag];
        let written = self.call_helper(runtime::echo as _, &args);
        let has_written = self.is_nonzero(written);
        // Not through `guard`, which under stress also fails when the text has been written.
        let exit = self.exit(ExitReason::Output);
        self.ir.guard(has_written, true, exit);
        self.consume(Field::A);
        Some(())
    }
}
