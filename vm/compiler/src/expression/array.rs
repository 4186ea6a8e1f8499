//! Array literals: one literal if all is constant, one instruction for a short list or record, else element by element.

use alloc::vec::Vec;

use phpr_bytecode::{Op, Operand, ReferenceUse};
use phpr_syntax::ast::{ArrayItem, ArraySyntax, ExprKind, ItemMode};
use phpr_value::{Array, KeyRef, Str, Value};

use crate::body::{Dest, Mark, peek};
use crate::{Compiler, Result, fold};

/// Longer arrays are built element by element, so that frames stay small.
const MOST_IN_ONE_STEP: usize = 32;

/// The keys of `items` if all are distinct literals.
fn record_keys(items: &[&ArrayItem]) -> Option<Array> {
    let mut keys = Array::new();
    for item in items {
        match item.key?.kind {
            ExprKind::Int(key) => keys.set(key, Value::NULL),
            ExprKind::String(key) => keys.set(KeyRef::normalized(&Str::intern(key)), Value::NULL),
            _ => return None,
        }
    }
    (keys.len() == items.len()).then_some(keys)
}

/// How many elements to expect, given which of the items are spread.
pub(super) fn room_for(are_spread: impl Iterator<Item = bool>) -> u32 {
    const USUAL_SPREAD: u32 = 4;
    are_spread.map(|is_spread| if is_spread { USUAL_SPREAD } else { 1 }).sum()
}

impl<'a> Compiler<'a> {
    pub(super) fn array(
        &mut self,
        items: &[Option<ArrayItem<'a>>],
        syntax: ArraySyntax,
        dest: Dest,
    ) -> Result<Operand> {
        if syntax == ArraySyntax::List {
            fail!(self, "Cannot use list() as standalone expression");
        }
        if let Some(gap) = items.iter().position(Option::is_none) {
            self.line = items[..gap].iter().flatten().next_back().map_or(self.line, |item| item.value.line);
            fail!(self, "Cannot use empty array elements in arrays");
        }
        let items: Vec<_> = items.iter().flatten().collect();
        if items.len() <= MOST_IN_ONE_STEP && items.iter().all(|item| item.mode != ItemMode::Spread) {
            if items.iter().all(|item| item.key.is_none()) {
                return self.array_in_one_step(&items, None, dest);
            }
            if let Some(keys) = record_keys(&items) {
                return self.array_in_one_step(&items, Some(keys), dest);
            }
        }
        self.array_by_elements(&items)
    }

    fn item_value(&mut self, item: &ArrayItem<'a>) -> Result<Operand> {
        if item.mode != ItemMode::Reference {
            return self.value(&item.value);
        }
        self.check_writable(&item.value)?;
        self.reference(&item.value, ReferenceUse::Other)
    }

    fn array_in_one_step(&mut self, items: &[&ArrayItem<'a>], keys: Option<Array>, dest: Dest) -> Result<Operand> {
        let first = self.mark();
        let mut literals: Vec<(Mark, Operand)> = Vec::with_capacity(items.len());
        for item in items {
            let slot = self.mark();
            let value = self.item_value(item)?;
            if self.constant_of(value).is_some() {
                literals.push((slot, value));
                self.temporary();
            } else {
                self.deliver(slot, Dest::Operand, value);
            }
        }
        if literals.len() == items.len() {
            self.release(first);
            let values = literals.iter().filter_map(|&(_, literal)| self.constant_of(literal).cloned());
            let array = match keys {
                None => values.collect(),
                Some(mut record) => {
                    record.values_mut().zip(values).for_each(|(slot, value)| *slot = value);
                    record
                }
            };
            return Ok(self.literal(array));
        }
        for (slot, literal) in literals {
            self.emit(Op::Copy, slot.temporary(), [literal]);
        }
        let (op, shape) = match keys {
            None => (Op::MakeList, Operand::Number(items.len() as u32)),
            Some(keys) => (Op::MakeRecord, self.literal(keys)),
        };
        Ok(self.produce(first, dest, op, [first.temporary(), shape]))
    }

    /// The leading constant items make a literal, which the rest are added to.
    fn array_by_elements(&mut self, items: &[&ArrayItem<'a>]) -> Result<Operand> {
        let mark = self.mark();
        let array = self.temporary();
        let mut constant_part = Some(Array::new());
        // PHP rejects a bad item while compiling only if it can see that the whole array is constant.
        let mut bad_item = None;
        for item in items {
            let key = self.optional_value(item.key)?;
            let value = self.item_value(item)?;
            if let Some(prefix) = &mut constant_part {
                match self.add_constant_item(prefix, item.mode, key, value) {
                    Ok(true) => continue,
                    Ok(false) => {}
                    Err(error) => bad_item = Some(error),
                }
            }
            if self.constant_of(value).is_none() || !matches!(key, Operand::Unused | Operand::Const(_)) {
                bad_item = None;
            }
            match constant_part.take() {
                Some(prefix) if prefix.is_empty() => {
                    let room = room_for(items.iter().map(|item| item.mode == ItemMode::Spread));
                    self.emit(Op::NewArray, array, [Operand::Number(room)])
                }
                Some(prefix) => {
                    let prefix = self.literal(prefix);
                    self.emit(Op::Copy, array, [prefix]);
                }
                None => {}
            }
            let op = if item.mode == ItemMode::Spread { Op::SpreadElements } else { Op::AddElement };
            self.perform(op, [peek(array), key, value]);
            self.release(mark.above(1));
        }
        let Some(constant) = constant_part else { return bad_item.map_or(Ok(array), Err) };
        self.release(mark);
        Ok(self.literal(constant))
    }

    /// Says whether the item could be added at compile time.
    fn add_constant_item(&self, array: &mut Array, mode: ItemMode, key: Operand, value: Operand) -> Result<bool> {
        let Some(value) = self.constant_of(value) else { return Ok(false) };
        if mode == ItemMode::Spread {
            let Some(source) = value.as_array() else {
                fail!(
                    self,
                    "Only arrays and Traversables can be unpacked, {} given",
                    phpr_value::ops::type_name(value)
                );
            };
            return Ok(fold::spread(array, source));
        }
        Ok(match (key, self.constant_of(key)) {
            (Operand::Unused, _) => array.try_push(value.clone()).is_some(),
            (_, Some(key)) if key.as_array().is_some() => fail!(self, "Illegal offset type"),
            (_, Some(key)) => fold::key(key).map(|key| array.set(&key, value.clone())).is_some(),
            (_, None) => false,
        })
    }
}
