//! Arrays of groups in which each named group is also under its name, just before its number.

use std::cell::OnceCell;

use phpr_engine::prelude::*;

pub struct GroupNames {
    /// By group, or empty if none has a name.
    names: Vec<Option<Str>>,
    /// By the number of groups: an array with their keys, since copying a table is quicker than filling one. Empty if
    /// groups share a name.
    blanks: Vec<OnceCell<Array>>,
}

/// A lexer may have hundreds of groups, and a blank for each number of them would take their square in memory.
const MOST_BLANKS: usize = 32;

impl GroupNames {
    pub fn new(names: &[Option<Box<[u8]>>]) -> Self {
        let first = &names[..names.len().min(MOST_BLANKS)];
        let is_shared = (0..first.len()).any(|group| first[group].is_some() && first[..group].contains(&first[group]));
        let blanks = if is_shared || names.is_empty() { Vec::new() } else { vec![OnceCell::new(); first.len() + 1] };
        Self { names: names.iter().map(|name| name.as_deref().map(Str::new)).collect(), blanks }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn arrange(&self, values: impl ExactSizeIterator<Item = Value>, took_part: impl Fn(usize) -> bool) -> Array {
        let count = values.len();
        let Some(blank) = self.blanks.get(count) else { return self.insert_each(values, took_part) };
        let mut groups = blank.get_or_init(|| self.insert_each((0..count).map(|_| Value::NULL), |_| true)).clone();
        let mut slots = groups.values_mut();
        for (value, name) in values.zip(&self.names) {
            if let Some(slot) = name.as_ref().and_then(|_| slots.next()) {
                slot.set(value.clone());
            }
            if let Some(slot) = slots.next() {
                slot.set(value);
            }
        }
        drop(slots);
        groups
    }

    fn insert_each(&self, values: impl ExactSizeIterator<Item = Value>, took_part: impl Fn(usize) -> bool) -> Array {
        let mut groups =
            Array::with_hash_capacity(values.len() + self.names.iter().take(values.len()).flatten().count());
        for ((value, name), number) in values.zip(&self.names).zip(0..) {
            // Of several groups with one name, one that took part is not displaced by one that did not.
            if let Some(name) = name.as_ref().filter(|&name| took_part(number) || !groups.contains(name)) {
                groups.set(name, value.clone());
            }
            groups.push(value);
        }
        groups
    }
}
