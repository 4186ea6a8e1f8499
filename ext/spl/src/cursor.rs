//! A place in an array that survives changes to it.

use phpr_engine::prelude::*;
use phpr_engine::value::Position;

/// It remembers its element's key, so the array need not know of it. If that element goes, the next takes its place.
#[derive(Clone, Default)]
pub struct Cursor {
    position: Position,
    key: Option<Key>,
}

impl Cursor {
    #[inline]
    pub fn position(&mut self, array: &Array) -> Option<Position> {
        let Some(key) = &self.key else { return self.settle(array, self.position) };
        if array.at(self.position).is_some_and(|(found, _)| found == key.into()) {
            return Some(self.position);
        }
        self.settle(array, array.position_of(key).unwrap_or(self.position))
    }

    #[inline]
    fn settle(&mut self, array: &Array, from: Position) -> Option<Position> {
        let found = array.next_from(from);
        self.position = found.unwrap_or(array.end());
        self.key = array.at(self.position).map(|(key, _)| key.to_key());
        found
    }

    #[inline]
    pub fn element<'a>(&mut self, array: &'a Array) -> Option<(KeyRef<'a>, &'a Value)> {
        array.at(self.position(array)?)
    }

    #[inline]
    pub fn advance(&mut self, array: &Array) {
        if let Some(position) = self.position(array) {
            self.settle(array, position.next());
        }
    }
}
