//! A place in an array that survives changes to it.

use phpr_engine::prelude::*;
use phpr_engine::value::Position;

/// It remembers an element's key, so the array need not know of it. If that element goes, the next takes its place.
#[derive(Clone, Default)]
pub struct Cursor {
    position: Position,
    key: Option<Key>,
    /// It is not at that element but just after it, where there was nothing yet.
    is_past: bool,
}

impl Cursor {
    #[inline]
    pub fn position(&mut self, array: &Array) -> Option<Position> {
        let is_in_place = |key: &Key| array.at(self.position).is_some_and(|(found, _)| found == key.into());
        let found = self
            .key
            .as_ref()
            .and_then(|key| if is_in_place(key) { Some(self.position) } else { array.position_of(key) });
        self.position = found.unwrap_or(self.position);
        match (found, self.is_past) {
            (Some(_), false) => found,
            (Some(passed), true) => self.settle(array, passed.next()),
            (None, _) => self.settle(array, self.position),
        }
    }

    #[inline]
    fn settle(&mut self, array: &Array, from: Position) -> Option<Position> {
        let position = array.next_from(from)?;
        *self = Cursor { position, key: array.at(position).map(|(key, _)| key.to_key()), is_past: false };
        Some(position)
    }

    #[inline]
    pub fn element<'a>(&mut self, array: &'a Array) -> Option<(KeyRef<'a>, &'a Value)> {
        array.at(self.position(array)?)
    }

    #[inline]
    pub fn advance(&mut self, array: &Array) {
        if let Some(position) = self.position(array) {
            self.is_past = true;
            self.settle(array, position.next());
        }
    }
}
