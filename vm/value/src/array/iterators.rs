//! Positions that follow an array while it changes, for `foreach` by reference and `ArrayIterator`.

use alloc::vec;
use alloc::vec::Vec;
use core::ptr;

use super::storage::Storage;
use super::{Array, Position};
use crate::Value;
use crate::heap::heap;

/// An array's address, which is never followed, and a position in it.
#[derive(Clone, Copy)]
struct Mark {
    array: usize,
    position: u32,
}

/// The mark in the array last seen, then one in each copy that separation has made since. Empty when not in use.
pub(crate) struct TrackedIterator(Vec<Mark>);

/// A loop that makes many copies between two steps is followed into the latest ones only.
const MOST_MARKS: usize = 16;

/// A position that stays on its element when the array is compacted or separated.
pub struct TrackedPosition(usize);

#[inline]
fn all() -> &'static mut Vec<TrackedIterator> {
    // SAFETY: no caller holds the borrow while it touches the list again.
    unsafe { &mut (*heap()).iterators }
}

/// Notes that an array has a mark, which has to go with it: another array could get its address.
fn watched(array: usize) -> usize {
    // SAFETY: as in `all`.
    unsafe { (*heap()).marked_arrays.insert(array) };
    array
}

#[inline(always)]
pub(super) fn note_freed(storage: &Storage) {
    // SAFETY: as in `all`.
    if unsafe { !(*heap()).marked_arrays.is_empty() } {
        drop_marks(ptr::from_ref(storage).addr());
    }
}

#[inline(never)]
fn drop_marks(array: usize) {
    // SAFETY: as in `all`.
    if unsafe { (*heap()).marked_arrays.remove(&array) } {
        marks_in(array).for_each(|mark| mark.array = 0);
    }
}

fn marks_in(array: usize) -> impl Iterator<Item = &'static mut Mark> {
    all().iter_mut().flat_map(|tracked| &mut tracked.0).filter(move |mark| mark.array == array)
}

impl TrackedPosition {
    pub fn new(array: &Array) -> Self {
        all().push(TrackedIterator(vec![Mark { array: watched(array.address()), position: 0 }]));
        Self(all().len() - 1)
    }

    /// The position in `array`. If that is another array altogether, iteration goes on from its internal pointer.
    #[inline]
    pub fn get(&self, array: &Array) -> Position {
        if let [only] = all()[self.0].0[..]
            && only.array == array.address()
        {
            return Position(only.position);
        }
        self.follow(array)
    }

    /// Moves past the next element and gives it, if `array` is packed and unshared, and has one right there.
    #[inline(always)]
    pub fn step_in_list<'a>(&self, array: &'a mut Array) -> Option<(Position, &'a mut Value)> {
        let ([only], storage) = (&mut all().get_mut(self.0)?.0[..], array.storage()) else { return None };
        let is_next = only.array == array.address() && only.position < storage.packed_len && storage.count == 1;
        // SAFETY: the position is in use, and the array is unshared and borrowed.
        let element =
            is_next.then(|| unsafe { &mut *storage.packed(only.position) }).filter(|value| !value.is_undef())?;
        only.position += 1;
        Some((Position(only.position - 1), element))
    }

    #[cold]
    fn follow(&self, array: &Array) -> Position {
        let known = all()[self.0].0.iter().rfind(|mark| mark.array == array.address());
        let position = known.map_or(array.cursor(), |mark| Position(mark.position));
        self.move_to(array, position);
        position
    }

    #[inline(always)]
    pub fn set(&self, array: &Array, position: Position) {
        match &mut all()[self.0].0[..] {
            [only] if only.array == array.address() => only.position = position.0,
            _ => self.move_to(array, position),
        }
    }

    #[cold]
    fn move_to(&self, array: &Array, position: Position) {
        let marks = &mut all()[self.0].0;
        if marks[0].array != array.address() {
            watched(array.address());
        }
        marks.clear();
        marks.push(Mark { array: array.address(), position: position.0 });
    }
}

impl Drop for TrackedPosition {
    fn drop(&mut self) {
        let list = all();
        list[self.0].0.clear();
        while list.last().is_some_and(|last| last.0.is_empty()) {
            list.pop();
        }
        if list.is_empty() {
            // SAFETY: as in `all`.
            unsafe { (*heap()).marked_arrays.clear() };
        }
    }
}

#[inline]
pub(super) fn move_positions(storage: &Storage, moved: impl Fn(u32) -> u32) {
    marks_in(ptr::from_ref(storage).addr()).for_each(|mark| mark.position = moved(mark.position));
}

#[inline]
pub(super) fn note_copy(original: &Storage, copy: &Storage) {
    let (original, copy) = (ptr::from_ref(original).addr(), ptr::from_ref(copy).addr());
    for TrackedIterator(marks) in all() {
        if let Some(&Mark { position, .. }) = marks.iter().rfind(|mark| mark.array == original) {
            if marks.len() == MOST_MARKS {
                marks.remove(1);
            }
            marks.push(Mark { array: watched(copy), position });
        }
    }
}

impl Array {
    /// Replaces this array with `rebuilt`, and carries tracked positions over. `moved` maps the number of elements
    /// that came before a position to the number that do now.
    pub fn replace_keeping_iterators(&mut self, rebuilt: Array, moved: impl Fn(usize) -> usize) {
        for mark in marks_in(self.address()) {
            let before = (0..mark.position).filter(|&at| self.at(Position(at)).is_some()).count();
            *mark = Mark { array: watched(rebuilt.address()), position: moved(before) as u32 };
        }
        *self = rebuilt;
    }
}
