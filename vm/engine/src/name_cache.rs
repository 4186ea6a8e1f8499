//! The latest answers about names that a script gives at run time, as it spells them.

use phpr_value::Str;

const SIZE: usize = if cfg!(target_os = "none") { 4 } else { 64 };

/// It holds strings of the request, and so must be cleared with it.
pub(crate) struct NameCache<T>([Option<(Str, T)>; SIZE]);

impl<T> Default for NameCache<T> {
    fn default() -> Self {
        Self([const { None }; SIZE])
    }
}

impl<T: Copy> NameCache<T> {
    #[inline(always)]
    pub fn get(&self, name: &Str) -> Option<T> {
        let (known, answer) = self.0[name.hash() as usize % SIZE].as_ref()?;
        (known == name).then_some(*answer)
    }

    pub fn put(&mut self, name: &Str, answer: T) {
        self.0[name.hash() as usize % SIZE] = Some((name.clone(), answer));
    }

    pub fn clear(&mut self) {
        self.0.fill(None);
    }
}

/// What a table that only grows had under a name.
#[derive(Clone, Copy)]
pub(crate) enum Finding<T> {
    Found(T),
    /// Nothing, when it had this many entries.
    MissingAmong(usize),
}
