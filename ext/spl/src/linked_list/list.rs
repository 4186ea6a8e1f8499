//! The list behind `SplDoublyLinkedList`: a ring buffer, with cursors that follow their element as a node's would.

use alloc::boxed::Box;
use alloc::collections::VecDeque;

use phpr_engine::prelude::*;

pub const DELETE: i64 = 1;
pub const LIFO: i64 = 2;
/// The direction cannot be changed.
pub const FROZEN: i64 = 4;

/// Tells an element from every other that its list has had.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Serial(u64);

pub type Element = (Value, Serial);

#[derive(Clone, Default)]
pub struct List {
    pub elements: VecDeque<Element>,
    pub flags: i64,
    /// The object's own; `foreach` has another.
    pub cursor: ListCursor,
    newest: Serial,
    /// The element that was last removed by index. A cursor on it can go on; one on an end that was removed cannot.
    unlinked: Option<Serial>,
}

#[derive(Clone, Copy, Default)]
pub struct ListCursor {
    element: Option<Serial>,
    /// Where the element was last seen.
    index: usize,
    pub key: i64,
}

impl NativeData for List {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.elements.iter().for_each(|(value, _)| visitor(value));
    }

    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(List { cursor: ListCursor::default().at(self, 0), ..self.clone() }))
    }
}

impl List {
    #[inline]
    pub fn element(&mut self, value: &Value) -> Element {
        self.newest.0 += 1;
        (value.copied(), self.newest)
    }

    /// The place in the buffer of a script's index, which counts in the direction of iteration.
    pub fn place_of(&self, index: i64) -> Option<usize> {
        let index = usize::try_from(index).ok().filter(|&index| index < self.elements.len())?;
        Some(if self.flags & LIFO == 0 { index } else { self.elements.len() - 1 - index })
    }

    #[cold]
    fn search(&self, serial: Serial) -> Option<usize> {
        self.elements.iter().position(|element| element.1 == serial)
    }

    pub fn unlink(&mut self, place: usize) {
        self.unlinked = self.elements.remove(place).map(|(_, serial)| serial);
        if self.cursor.element == self.unlinked {
            self.cursor.element = None;
        }
    }

    pub fn to_array(&self) -> Array {
        self.elements.iter().map(|(value, _)| value.clone()).collect()
    }
}

impl ListCursor {
    #[inline(always)]
    fn at(self, list: &List, index: usize) -> Self {
        Self { element: list.elements.get(index).map(|&(_, serial)| serial), index, ..self }
    }

    #[inline(always)]
    pub fn first(list: &List, flags: i64) -> Self {
        let index = if flags & LIFO == 0 { 0 } else { list.elements.len().wrapping_sub(1) };
        Self { key: index as isize as i64, ..Self::default() }.at(list, index)
    }

    pub fn is_valid(self) -> bool {
        self.element.is_some()
    }

    #[inline(always)]
    fn place(self, list: &List) -> Option<usize> {
        let serial = self.element?;
        match list.elements.get(self.index) {
            Some(element) if element.1 == serial => Some(self.index),
            _ => list.search(serial),
        }
    }

    #[inline(always)]
    pub fn value(self, list: &List) -> Value {
        self.place(list).map_or(Value::NULL, |place| list.elements[place].0.clone())
    }

    #[inline(always)]
    pub fn advanced(self, list: &mut List, flags: i64) -> Self {
        if !self.is_valid() {
            return self;
        }
        let (is_backward, deletes) = (flags & LIFO != 0, flags & DELETE != 0);
        let next = match self.place(list) {
            Some(place) if is_backward => place.wrapping_sub(1),
            Some(place) => place + 1,
            None if list.unlinked == self.element => self.index.wrapping_sub(is_backward.into()),
            None => usize::MAX,
        };
        let mut moved = self.at(list, next);
        moved.key += if is_backward { -1 } else { i64::from(!deletes) };
        if deletes {
            drop(if is_backward { list.elements.pop_back() } else { list.elements.pop_front() });
        }
        moved
    }
}
