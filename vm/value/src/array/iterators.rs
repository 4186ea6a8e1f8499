//! Positions that follow an array while it changes, for `foreach` by reference and `ArrayIterator`.

use core::ptr;

use super::storage::Storage;
use super::{Array, Position};
use crate::heap::heap;

pub(crate) struct TrackedIterator {
    /// Addresses only, never followed: the array, and the latest copy that separation made of it.
    array: usize,
    copy: usize,
    position: u32,
    copy_position: u32,
    in_use: bool,
}

/// A position that stays on its element when the array is compacted or separated.
pub struct TrackedPosition(usize);

fn all() -> &'static mut alloc::vec::Vec<TrackedIterator> {
    // SAFETY: no caller holds the borrow while it touches the list again.
    unsafe { &mut (*heap()).iterators }
}

impl TrackedPosition {
    pub fn new(array: &Array) -> Self {
        all().push(TrackedIterator { array: array.address(), copy: 0, position: 0, copy_position: 0, in_use: true });
        Self(all().len() - 1)
    }

    /// The position in `array`. If that is another array altogether, iteration goes on from its internal pointer.
    pub fn get(&self, array: &Array) -> Position {
        let tracked = &mut all()[self.0];
        if tracked.array != array.address() {
            tracked.position = if tracked.copy == array.address() { tracked.copy_position } else { array.cursor().0 };
            tracked.array = array.address();
        }
        tracked.copy = 0;
        Position(tracked.position)
    }

    pub fn set(&self, array: &Array, position: Position) {
        let tracked = &mut all()[self.0];
        (tracked.array, tracked.copy, tracked.position) = (array.address(), 0, position.0);
    }
}

impl Drop for TrackedPosition {
    fn drop(&mut self) {
        let list = all();
        (list[self.0].in_use, list[self.0].array, list[self.0].copy) = (false, 0, 0);
        while list.last().is_some_and(|last| !last.in_use) {
            list.pop();
        }
    }
}

#[inline]
pub(super) fn move_positions(storage: &Storage, moved: impl Fn(u32) -> u32) {
    let address = ptr::from_ref(storage).addr();
    for tracked in all() {
        if tracked.array == address {
            tracked.position = moved(tracked.position);
        }
        if tracked.copy == address {
            tracked.copy_position = moved(tracked.copy_position);
        }
    }
}

#[inline]
pub(super) fn note_copy(original: &Storage, copy: &Storage) {
    let (original, copy) = (ptr::from_ref(original).addr(), ptr::from_ref(copy).addr());
    for tracked in all() {
        if tracked.array == original {
            (tracked.copy, tracked.copy_position) = (copy, tracked.position);
        } else if tracked.copy == original {
            tracked.copy = copy;
        }
    }
}

impl Array {
    /// Replaces this array with `rebuilt`, and carries tracked positions over. `moved` maps the number of elements
    /// that came before a position to the number that do now.
    pub fn replace_keeping_iterators(&mut self, rebuilt: Array, moved: impl Fn(usize) -> usize) {
        for tracked in all() {
            let position = match self.address() {
                address if address == tracked.array => tracked.position,
                address if address == tracked.copy => tracked.copy_position,
                _ => continue,
            };
            let before = (0..position).filter(|&at| self.at(Position(at)).is_some()).count();
            (tracked.array, tracked.copy, tracked.position) = (rebuilt.address(), 0, moved(before) as u32);
        }
        *self = rebuilt;
    }
}
