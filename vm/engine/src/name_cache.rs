//! The latest answers about names that a script gives at run time, as it spells them.

use alloc::vec::Vec;

use phpr_value::Str;

const SIZE: usize = if cfg!(target_os = "none") { 8 } else { 128 };

/// It holds strings of the request, and so must be cleared with it.
pub(crate) struct NameCache<T>(Vec<Option<(Str, T)>>);

impl<T> Default for NameCache<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> NameCache<T> {
    #[inline(always)]
    pub fn get(&self, name: &Str) -> Option<T> {
        let (known, answer) = self.0.get(name.hash() as usize % SIZE)?.as_ref()?;
        (known == name).then_some(*answer)
    }

    pub fn put(&mut self, name: &Str, answer: T) {
        self.0.resize(SIZE, None);
        self.0[name.hash() as usize % SIZE] = Some((name.clone(), answer));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// What a table that only grows had under a name.
#[derive(Clone, Copy)]
pub(crate) enum Finding<T> {
    Found(T),
    /// Nothing, when it had this many entries.
    MissingAmong(usize),
}
