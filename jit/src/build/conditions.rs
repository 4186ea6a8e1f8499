//! Tests, branches and jump tables.

use std::mem::offset_of;

use phpr_bytecode::{Op, Outcome, Pc, Test};
use phpr_engine::Class;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::code::Field;
use phpr_engine::interp::record::Seen;
use phpr_opt::trace::{Binary, Condition, Cursor, End, Region, Unary, ValueId, Width};
use phpr_value::{Array, Tag, TagSet, Value};

use super::arithmetic::PLAIN;
use super::places::{Need, Place};
use super::slots::{BARE, Val};
use super::strings::code_of;
use super::{Builder, Site};
use crate::exit::ExitReason;
use crate::runtime;

impl Builder<'_> {
    pub(super) fn not(&mut self, condition: ValueId) -> ValueId {
        self.ir.unary(Unary::Not, condition)
    }

    pub(super) fn is_nonzero(&mut self, word: ValueId) -> ValueId {
        let is_zero = self.ir.compare_with(Condition::Equal, word, 0);
        self.not(is_zero)
    }

    /// `(bool) value`, for an exact tag.
    pub(super) fn truth(&mut self, value: Val) -> Option<ValueId> {
        if value.tags.within(BARE) {
            return Some(self.tag_test(value.tag, value.tags, TagSet::TRUE));
        }
        let word = match value.tags.single()? {
            Tag::Int => value.bits,
            Tag::Array => self.array_length(value),
            Tag::Resource => self.ir.int(1),
            Tag::Object => {
                let class = self.class_of(value);
                match self.known_class(class) {
                    Some(known) => known.handlers.truth.is_none().then_some(())?,
                    None => {
                        let handlers = self
                            .ir
                            .load(Width::Word, self.ir.address(class, offset_of!(Class, handlers), Region::Immutable));
                        let truth = self.ir.load(
                            Width::Word,
                            self.ir.address(handlers, offset_of!(ObjectHandlers, truth), Region::Immutable),
                        );
                        let is_plain = self.ir.compare_with(Condition::Equal, truth, 0);
                        self.guard(is_plain, true, ExitReason::Class);
                    }
                }
                self.ir.int(1)
            }
            Tag::Float => {
                // Converting NaN warns.
                let is_number = self.ir.compare(Condition::Equal, value.bits, value.bits);
                self.guard(is_number, true, ExitReason::Type);
                let zero = self.ir.float(0.0);
                let is_zero = self.ir.compare(Condition::Equal, value.bits, zero);
                return Some(self.not(is_zero));
            }
            Tag::Str => {
                let (len, zero) = (self.string_length(value), self.constant(&Value::from("0")));
                let (is_empty, is_zero) =
                    (self.ir.compare_with(Condition::Equal, len, 0), self.strings_identical(value, zero));
                let is_false = self.ir.binary(Binary::Or, is_empty, is_zero);
                return Some(self.not(is_false));
            }
            _ => return None,
        };
        Some(self.is_nonzero(word))
    }

    fn identical(&mut self) -> Option<ValueId> {
        let (left, right) = (self.read(Field::A, Need::Presence)?, self.read(Field::B, Need::Presence)?);
        let common = left.tags.and(right.tags);
        if common.is_empty() {
            return Some(self.ir.bool(false));
        }
        let same_tag = self.ir.compare(Condition::Equal, left.tag, right.tag);
        if common.within(BARE) {
            return Some(same_tag);
        }
        if common.within(TagSet::INT.or(TagSet::OBJECT)) {
            let same_bits = self.ir.compare(Condition::Equal, left.bits, right.bits);
            return Some(self.ir.binary(Binary::And, same_tag, same_bits));
        }
        // Set the likeliest common tag apart, and come back for the rest.
        for (value, field) in [(left, Field::A), (right, Field::B)] {
            if let (None, Some(_)) = (value.tags.single(), common.single()) {
                let also_seen = self.seen(field).and(value.tags).without(common) != TagSet::EMPTY;
                self.narrow(value.tag, value.tags, common, also_seen);
            }
        }
        let (left, right) = (self.refined(left), self.refined(right));
        Some(match left.tags.single().filter(|_| left.tags == right.tags) {
            Some(Tag::Float) => self.ir.compare(Condition::Equal, left.bits, right.bits),
            Some(Tag::Str) => self.strings_identical(left, right),
            Some(Tag::Array) if let Some(answer) = self.order_by_length(Condition::Equal, left, right) => answer,
            _ => {
                let args = [self.word(left), left.tag, self.word(right), right.tag];
                let answer = self.compute(runtime::identical as _, &args, TagSet::BOOL, TagSet::ALL);
                self.tag_test(answer.tag, answer.tags, TagSet::TRUE)
            }
        })
    }

    /// Compares two arrays, if one is known to be empty.
    fn order_by_length(&mut self, condition: Condition, left: Val, right: Val) -> Option<ValueId> {
        let is_empty = |side| self.known_value(side).is_some_and(|known| known.as_array().is_some_and(Array::is_empty));
        (is_empty(left) || is_empty(right)).then_some(())?;
        let lengths = (self.array_length(left), self.array_length(right));
        Some(self.ir.compare(condition, lengths.0, lengths.1))
    }

    /// An integer that stands for `value` in a comparison with `other`, where either is null or a boolean.
    fn rank(&mut self, value: Val, other: Val) -> Option<ValueId> {
        match value.tags.single() {
            Some(Tag::Str) if other.is(Tag::Null) => Some(self.string_length(value)),
            // Its class may have its own way to compare with a boolean.
            Some(Tag::Object) => other.is(Tag::Null).then(|| self.ir.int(1)),
            _ => self.truth(value).map(|truth| self.ir.unary(Unary::BoolToInt, truth)),
        }
    }

    /// Compares two values of exact tags.
    pub(super) fn order(&mut self, condition: Condition, left: Val, right: Val) -> Option<ValueId> {
        if left.is(Tag::Int) && right.is(Tag::Int) {
            return Some(self.ir.compare(condition, left.bits, right.bits));
        }
        if left.tags.or(right.tags).within(TagSet::NUMBER) {
            let (left, right) = (self.as_float(left)?, self.as_float(right)?);
            return Some(self.ir.compare(condition, left, right));
        }
        if [left, right].iter().any(|side| side.is(Tag::Null) || side.tags.within(TagSet::BOOL)) {
            let ranks = (self.rank(left, right)?, self.rank(right, left)?);
            return Some(self.ir.compare(condition, ranks.0, ranks.1));
        }
        if left.is(Tag::Array) && right.is(Tag::Array) {
            return self.order_by_length(condition, left, right);
        }
        // An enum's case equals only itself.
        let is_case = |this: &mut Self, side: Val| {
            let class = this.class_of(side);
            this.known_class(class).is_some_and(|class| class.decl.kind == phpr_bytecode::ClassKind::Enum)
        };
        if condition == Condition::Equal
            && left.is(Tag::Object)
            && right.is(Tag::Object)
            && (is_case(self, left) || is_case(self, right))
        {
            return Some(self.ir.compare(condition, left.bits, right.bits));
        }
        let is_word = |this: &Self, side| {
            this.known_value(side)
                .is_some_and(|known| known.as_str().is_some_and(|text| phpr_value::ops::parse_number(text).is_none()))
        };
        if left.is(Tag::Str) && right.is(Tag::Str) {
            if condition == Condition::Equal && (is_word(self, left) || is_word(self, right)) {
                return Some(self.strings_identical(left, right));
            }
            // Single bytes order the same way as text and as numbers.
            let (lengths, first) = ([left, right].map(|side| self.string_length(side)), self.ir.int(0));
            if lengths.iter().all(|&len| self.ir.constant(len) == Some(1)) {
                let bytes = (self.byte_at(left, first), self.byte_at(right, first));
                return Some(self.ir.compare(condition, bytes.0, bytes.1));
            }
            if condition == Condition::Equal {
                let equal = self.query(runtime::strings_loosely_equal as _, &[left.bits, right.bits], Region::Volatile);
                return Some(self.is_nonzero(equal));
            }
        }
        let order = self.three_way(left, right)?;
        Some(self.ir.compare_with(condition, order, 0))
    }

    fn three_way(&mut self, left: Val, right: Val) -> Option<ValueId> {
        if left.is(Tag::Str) && right.is(Tag::Str) {
            return Some(self.query(runtime::compare_strings as _, &[left.bits, right.bits], Region::Volatile));
        }
        let args = [self.word(left), left.tag, self.word(right), right.tag];
        // NaN has something to say when it is compared with anything but a number or a string.
        let both = left.tags.or(right.tags);
        let is_plain = both.within(PLAIN.without(TagSet::FLOAT)) || both == TagSet::FLOAT.or(TagSet::STR);
        is_plain.then(|| self.query(runtime::compare as _, &args, Region::Volatile))
    }

    pub(super) fn spaceship(&mut self) -> Option<()> {
        let destination = self.destination(Field::Dst)?;
        let (left, right) = (self.read(Field::A, Need::Exact)?, self.read(Field::B, Need::Exact)?);
        let bits = if left.tags.or(right.tags).within(TagSet::NUMBER) {
            // Whatever is neither less nor equal, NaN too, is greater.
            let (is_less, is_not_more) =
                (self.order(Condition::Less, left, right)?, self.order(Condition::LessOrEqual, left, right)?);
            let is_more = self.not(is_not_more);
            let (more, less) = (self.ir.unary(Unary::BoolToInt, is_more), self.ir.unary(Unary::BoolToInt, is_less));
            self.ir.binary(Binary::Sub, more, less)
        } else {
            self.three_way(left, right)?
        };
        let result = self.typed(Tag::Int, bits);
        self.finish(destination, result)
    }

    /// `isset` or `empty`, on a value that may be absent.
    pub(super) fn presence(&mut self, value: Val, asks_empty: bool) -> Option<ValueId> {
        let is_missing = match asks_empty {
            true => return self.truth(value).map(|truth| self.not(truth)),
            false => self.tag_test(value.tag, value.tags, TagSet::UNDEF.or(TagSet::NULL)),
        };
        Some(self.not(is_missing))
    }

    fn answer(&mut self, test: Test) -> Option<ValueId> {
        match test {
            Test::Truthy => self.read(Field::A, Need::Exact).and_then(|value| self.truth(value)),
            Test::Identical => self.identical(),
            Test::Equal | Test::Less | Test::LessOrEqual => {
                let (left, right) = (self.read(Field::A, Need::Exact)?, self.read(Field::B, Need::Exact)?);
                let condition = match test {
                    Test::Equal => Condition::Equal,
                    Test::Less => Condition::Less,
                    _ => Condition::LessOrEqual,
                };
                self.order(condition, left, right)
            }
            Test::Type => {
                let value = self.read(Field::A, Need::Presence)?;
                Some(self.tag_test(value.tag, value.tags, self.site.instr.b.tags()))
            }
            Test::Isset => self.read_quietly(Field::A, Need::Disposal).and_then(|value| self.presence(value, false)),
            Test::Empty => self.read_quietly(Field::A, Need::Exact).and_then(|value| self.presence(value, true)),
            Test::IssetDim | Test::EmptyDim => self.isset_element(test == Test::EmptyDim),
            Test::IssetProp | Test::EmptyProp => self.isset_property(test == Test::EmptyProp),
            Test::KeyExists => {
                let (key, array) = (self.read(Field::A, Need::Exact)?, self.read(Field::B, Need::Exact)?);
                self.key_exists(array, key)
            }
            Test::InstanceOf => self.instance_of(),
        }
    }

    pub(super) fn test(&mut self, test: Test, outcome: Outcome) -> Option<()> {
        let destination = self.destination(Field::Dst)?;
        let answer = self.answer(test)?;
        let tested = (test == Test::Type).then(|| self.read(Field::A, Need::Presence)).flatten();
        self.conclude_test(answer, outcome, destination, tested)
    }

    /// Stores or branches on an answer. `tested` is the value whose type that was about.
    pub(super) fn conclude_test(
        &mut self,
        answer: ValueId,
        outcome: Outcome,
        destination: Option<Place>,
        tested: Option<Val>,
    ) -> Option<()> {
        let Some(target) = self.site.instr.target() else {
            self.end_midway();
            let truth = if outcome == Outcome::Negated { self.not(answer) } else { answer };
            let result = self.boolean(truth);
            return self.finish(destination, result);
        };
        let jumps = if outcome == Outcome::JumpIfTrue { answer } else { self.not(answer) };
        // The branch stops recording after a few runs, but what it leads to stays armed until it has run.
        let [saw_jump, saw_fall] = [target, self.site.pc.next()]
            .map(|pc| Site::new(self.scope().body, pc).saw(Seen::RAN) || self.is_past_tree(pc));
        if self.ir.constant(jumps).is_none() && saw_jump != saw_fall {
            self.guard(jumps, saw_jump, ExitReason::Unrecorded);
            self.ir.assume(jumps, saw_jump);
        }
        self.end_midway();
        [Field::A, Field::B].into_iter().for_each(|field| self.consume(field));
        self.collect_garbage();
        let mut jumped = match self.ir.constant(jumps) {
            Some(0) => return Some(()),
            Some(_) => self.suspend(),
            None => {
                let other = self.ir.branch(jumps, false);
                self.diverted(other)
            }
        };
        if let Some(value) = tested.filter(|value| value.tags.single().is_none()) {
            let sides = (value.tags.and(self.site.instr.b.tags()), value.tags.without(self.site.instr.b.tags()));
            let (there, here) = if outcome == Outcome::JumpIfTrue { sides } else { (sides.1, sides.0) };
            jumped.cursor.facts.restrict(value.tag, there);
            self.ir.at.facts.restrict(value.tag, here);
        }
        self.wait_at(target, jumped);
        Some(())
    }

    pub(super) fn skip_assertion(&mut self) -> Option<()> {
        let target = self.site.instr.target()?;
        let runs = self.load_global(Width::Byte, &raw const self.vm.runtime.settings.assertions_run);
        let is_skipped = self.ir.compare_with(Condition::Equal, runs, 0);
        let skipped = self.ir.branch(is_skipped, false);
        self.wait_at(target, self.diverted(skipped));
        Some(())
    }

    pub(super) fn switch(&mut self) -> Option<()> {
        let body = self.scope().body;
        let (table, subject) =
            (&body.code.jump_tables[self.site.instr.b.number() as usize], self.read(Field::A, Need::Exact)?);
        if !subject.tags.overlaps(table.subject) {
            return Some(());
        }
        let is_byte = subject.is(Tag::Str) && self.single_byte(subject.bits).is_some();
        let cases = table.cases.iter().map(|(key, index)| (key.to_value(), table.targets[index.bits() as usize]));
        let (selector, cases): (ValueId, Vec<(i64, Pc)>) = match subject.tags.single() {
            Some(Tag::Int) => (subject.bits, cases.filter_map(|(key, pc)| Some((key.as_int()?, pc))).collect()),
            Some(Tag::Str) if is_byte => {
                let byte_of = |key: Value| key.as_str().filter(|text| text.len() == 1).map(|text| i64::from(text[0]));
                (self.single_byte(subject.bits)?, cases.filter_map(|(key, pc)| Some((byte_of(key)?, pc))).collect())
            }
            Some(Tag::Str)
                if let Some(cases) = cases.clone().map(|(key, pc)| Some((code_of(key.as_str()?)?, pc))).collect() =>
            {
                (self.string_code(subject), cases)
            }
            Some(Tag::Str) => {
                let args = [self.pointer(table), subject.bits];
                (
                    self.query(runtime::switch_target as _, &args, Region::Immutable),
                    cases.map(|(_, pc)| (pc.0.into(), pc)).collect(),
                )
            }
            _ => (self.ir.int(0), Vec::new()),
        };
        if let Some(known) = self.ir.constant(selector) {
            self.go_to(cases.iter().find(|case| case.0 == known).map_or(table.default, |case| case.1));
            return Some(());
        }
        self.dispatch(selector, cases, table.default);
        Some(())
    }

    /// Ends the path with a jump to one of the cases. Those that never ran share one exit.
    fn dispatch(&mut self, selector: ValueId, mut cases: Vec<(i64, Pc)>, default: Pc) {
        cases.sort_unstable();
        cases.dedup();
        let (exit, unrecorded) = (self.exit(ExitReason::Unrecorded), self.ir.new_block());
        self.ir.trace.blocks[unrecorded.0 as usize].end = End::Exit(exit);
        let mut blocks = std::collections::BTreeMap::new();
        let mut block_for = |this: &mut Self, pc: Pc| {
            let site = Site::new(this.scope().body, pc);
            if !site.saw(Seen::RAN) && site.instr.op != Op::Nop {
                return unrecorded;
            }
            *blocks.entry(pc).or_insert_with(|| {
                let block = this.ir.new_block();
                this.wait_at(pc, this.diverted(Cursor { block, ..this.ir.at.clone() }));
                block
            })
        };
        let cases = cases.into_iter().map(|(case, pc)| (case, block_for(self, pc))).collect();
        let default = block_for(self, default);
        self.ir.end(End::Switch(selector, cases, default));
    }
}
