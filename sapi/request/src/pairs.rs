//! A list of names and values in one buffer, outside the request heap.

use alloc::vec::Vec;

#[derive(Clone, Default, Debug)]
pub struct Pairs {
    bytes: Vec<u8>,
    /// Where each name starts, where its value does, and where that ends.
    bounds: Vec<[usize; 3]>,
}

impl Pairs {
    /// With room for a usual request.
    pub fn roomy() -> Pairs {
        Pairs { bytes: Vec::with_capacity(2048), bounds: Vec::with_capacity(40) }
    }

    pub fn push(&mut self, name: impl AsRef<[u8]>, value: impl AsRef<[u8]>) {
        let (name, value, start) = (name.as_ref(), value.as_ref(), self.bytes.len());
        self.bytes.extend_from_slice(name);
        self.bytes.extend_from_slice(value);
        self.bounds.push([start, start + name.len(), self.bytes.len()]);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&[u8], &[u8])> + ExactSizeIterator {
        self.bounds.iter().map(|&[start, middle, end]| (&self.bytes[start..middle], &self.bytes[middle..end]))
    }

    /// The last value of a name.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.iter().rfind(|(known, _)| *known == name.as_bytes()).map(|(_, value)| value)
    }

    /// The values of a name in any case.
    pub fn all<'a>(&'a self, name: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        self.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

impl<N: AsRef<[u8]>, V: AsRef<[u8]>> FromIterator<(N, V)> for Pairs {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let mut all = Pairs::default();
        pairs.into_iter().for_each(|(name, value)| all.push(name, value));
        all
    }
}
