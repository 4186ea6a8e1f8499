//! Snefru, with eight passes and a 256-bit result.

use alloc::boxed::Box;

use crate::algorithm::{Hasher, Seed};
use crate::blocks::Blocks;

/// Ralph Merkle's sixteen standard S-boxes, each of 256 little-endian words.
static BOXES: &[u8; 16 * 256 * 4] = include_bytes!("snefru-boxes.bin");

fn absorb(state: &mut [u32; 8], blocks: &[u8]) {
    let boxes = BOXES.as_chunks::<4>().0.as_chunks::<256>().0;
    for block in blocks.as_chunks::<4>().0.as_chunks::<8>().0 {
        let mut ring: [u32; 16] =
            core::array::from_fn(|index| if index < 8 { state[index] } else { u32::from_be_bytes(block[index - 8]) });
        for pair in boxes.as_chunks::<2>().0 {
            for rotation in [16, 8, 16, 24] {
                for index in 0..16 {
                    let entry = u32::from_le_bytes(pair[index / 2 % 2][usize::from(ring[index] as u8)]);
                    ring[(index + 15) % 16] ^= entry;
                    ring[(index + 1) % 16] ^= entry;
                }
                ring = ring.map(|word| word.rotate_right(rotation));
            }
        }
        state.iter_mut().zip(ring.iter().rev()).for_each(|(word, mixed)| *word ^= mixed);
    }
}

pub fn start(_: Seed) -> Box<dyn Hasher> {
    Blocks::<u32, 8, 32>::start([0; 8], absorb, |hasher| {
        let (mut state, mut length) = (hasher.state, [0; 32]);
        if !hasher.waiting().is_empty() {
            absorb(&mut state, &hasher.last_block());
        }
        length[24..].copy_from_slice(&hasher.length.wrapping_mul(8).to_be_bytes());
        absorb(&mut state, &length);
        state.into_iter().flat_map(u32::to_be_bytes).collect()
    })
}
