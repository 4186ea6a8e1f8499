//! The extensions' state, found by its type.

use alloc::boxed::Box;
use core::any::{Any, TypeId};
use core::hash::{Hash, Hasher};
use core::ptr::NonNull;

const RECENT: usize = 64;

/// Built-ins ask on every call, so the table has a direct-mapped cache in front, whose index is a constant.
pub(crate) struct States {
    recent: [Option<(TypeId, NonNull<dyn Any>)>; RECENT],
    /// From `Box::leak`, so that the cached pointers stay valid.
    all: hashbrown::HashMap<TypeId, NonNull<dyn Any>>,
}

/// A type's id is already a hash.
struct Bits(u64);

impl Hasher for Bits {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |bits, &byte| bits.rotate_left(8) ^ u64::from(byte));
    }

    #[inline(always)]
    fn write_u64(&mut self, bits: u64) {
        self.0 ^= bits;
    }
}

impl States {
    #[inline(always)]
    pub fn get<T: Any + Default>(&mut self) -> &mut T {
        let (id, mut bits) = (TypeId::of::<T>(), Bits(0));
        id.hash(&mut bits);
        let index = bits.finish() as usize % RECENT;
        let state = match self.recent[index] {
            Some((known, state)) if known == id => state,
            _ => self.find(id, index, || Box::new(T::default())),
        };
        // SAFETY: the state is keyed by its type, and lives as long as the table.
        unsafe { state.cast().as_mut() }
    }

    pub fn clear(&mut self) {
        self.recent = [None; RECENT];
        // SAFETY: each came from a box, and is in the table once.
        self.all.drain().for_each(|(_, state)| drop(unsafe { Box::from_raw(state.as_ptr()) }));
    }

    #[cold]
    fn find(&mut self, id: TypeId, index: usize, make: fn() -> Box<dyn Any>) -> NonNull<dyn Any> {
        let state = *self.all.entry(id).or_insert_with(|| NonNull::from(Box::leak(make())));
        self.recent[index] = Some((id, state));
        state
    }
}

impl Default for States {
    fn default() -> Self {
        Self { recent: [None; RECENT], all: Default::default() }
    }
}

impl Drop for States {
    fn drop(&mut self) {
        self.clear();
    }
}
