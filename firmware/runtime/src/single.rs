//! Globals of a program with one thread.

use core::cell::Cell;

pub struct Global<T>(Cell<T>);

// SAFETY: there is one thread, and interrupt handlers use no `Global`.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    pub const fn new(value: T) -> Self {
        Global(Cell::new(value))
    }
}

impl<T> core::ops::Deref for Global<T> {
    type Target = Cell<T>;

    fn deref(&self) -> &Cell<T> {
        &self.0
    }
}
