//! The buffering that our own algorithms share: a few words of state, fed whole blocks.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::algorithm::Hasher;
use crate::snapshot::Snapshot;

#[derive(Clone)]
pub struct Blocks<Word, const WORDS: usize, const BLOCK: usize> {
    pub state: [Word; WORDS],
    /// In bytes. Those past the last whole block wait in `buffer`.
    pub length: u64,
    buffer: [u8; BLOCK],
    /// Takes any number of whole blocks.
    absorb: fn(&mut [Word; WORDS], &[u8]),
    finish: fn(Self) -> Vec<u8>,
}

pub trait StateWord: Copy + Into<u64> + TryFrom<u64> + 'static {}
impl StateWord for u32 {}
impl StateWord for u64 {}

impl<Word: StateWord, const WORDS: usize, const BLOCK: usize> Blocks<Word, WORDS, BLOCK> {
    pub fn start(
        state: [Word; WORDS],
        absorb: fn(&mut [Word; WORDS], &[u8]),
        finish: fn(Self) -> Vec<u8>,
    ) -> Box<dyn Hasher> {
        Box::new(Self { state, length: 0, buffer: [0; BLOCK], absorb, finish })
    }

    pub fn waiting(&self) -> &[u8] {
        &self.buffer[..(self.length % BLOCK as u64) as usize]
    }

    /// The bytes that wait, and zeros after them.
    pub fn last_block(&self) -> [u8; BLOCK] {
        core::array::from_fn(|index| self.waiting().get(index).copied().unwrap_or(0))
    }

    /// Ends the message with a one, enough zeros, `trailer` and its length in bits.
    #[cfg(feature = "rare-digests")]
    pub fn pad(&mut self, trailer: &[u8]) {
        let bits = self.length.wrapping_mul(8).to_le_bytes();
        let zeros = (2 * BLOCK - self.waiting().len() - 1 - trailer.len() - bits.len()) % BLOCK;
        [&[1], &[0; BLOCK][..zeros], trailer, &bits].into_iter().for_each(|part| self.update(part));
    }
}

impl<Word: StateWord, const WORDS: usize, const BLOCK: usize> Hasher for Blocks<Word, WORDS, BLOCK> {
    fn update(&mut self, mut bytes: &[u8]) {
        let held = self.waiting().len();
        self.length = self.length.wrapping_add(bytes.len() as u64);
        if held > 0 {
            let Some((filling, rest)) = bytes.split_at_checked(BLOCK - held) else {
                return self.buffer[held..][..bytes.len()].copy_from_slice(bytes);
            };
            self.buffer[held..].copy_from_slice(filling);
            (self.absorb)(&mut self.state, &self.buffer);
            bytes = rest;
        }
        let (whole, rest) = bytes.as_chunks::<BLOCK>();
        (self.absorb)(&mut self.state, whole.as_flattened());
        self.buffer[..rest.len()].copy_from_slice(rest);
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        (self.finish)(*self)
    }

    fn duplicate(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }

    fn snapshot(&self) -> Option<Snapshot> {
        let state = self.state.iter().flat_map(|&word| word.into().to_le_bytes().into_iter().take(size_of::<Word>()));
        Some(Snapshot {
            state: state.collect(),
            length: self.length.into(),
            buffer: self.waiting().into(),
            waiting: Some(self.waiting().len()),
        })
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Option<()> {
        for (word, bytes) in self.state.iter_mut().zip(snapshot.state.chunks(size_of::<Word>())) {
            *word = (crate::snapshot::number(bytes) as u64).try_into().ok()?;
        }
        let waiting = snapshot.waiting_bytes(BLOCK)?;
        self.buffer[..waiting.len()].copy_from_slice(waiting);
        self.length = (snapshot.length as u64 / BLOCK as u64) * BLOCK as u64 + waiting.len() as u64;
        Some(())
    }
}
