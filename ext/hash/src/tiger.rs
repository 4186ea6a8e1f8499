//! Tiger, with three passes or four. Its crate has only the first.

use alloc::boxed::Box;

use crate::algorithm::{Hasher, Seed};
use crate::blocks::Blocks;

const START: [u64; 3] = [0x0123_4567_89AB_CDEF, 0xFEDC_BA98_7654_3210, 0xF096_A5B4_C3B2_E187];

type Boxes = [[u64; 256]; 4];

/// The S-boxes, made as the designers made them: their columns are shuffled by Tiger itself, hashing its paper's title.
#[allow(long_running_const_eval)]
static BOXES: Boxes = {
    let title = words(b"Tiger - A Fast New Hash Function, by Ross Anderson and Eli Biham");
    let (mut boxes, mut state, mut step) = ([[0; 256]; 4], START, 0);
    while step < 1024 {
        boxes[step / 256][step % 256] = (step % 256) as u64 * 0x0101_0101_0101_0101;
        step += 1;
    }
    step = 0;
    while step < 5 * 1024 {
        if step % 3 == 0 {
            state = compress(&boxes, state, title, 3);
        }
        let (table, row, mut shift) = (&mut boxes[step % 4], step / 4 % 256, 0);
        while shift < 64 {
            let other = (state[step % 3] >> shift) as u8 as usize;
            let difference = (table[row] ^ table[other]) & 0xFF << shift;
            table[row] ^= difference;
            table[other] ^= difference;
            shift += 8;
        }
        step += 1;
    }
    boxes
};

const fn words(block: &[u8; 64]) -> [u64; 8] {
    let (mut words, mut index) = ([0; 8], 0);
    while index < 8 {
        words[index] = u64::from_le_bytes(block.as_chunks().0[index]);
        index += 1;
    }
    words
}

const fn reschedule(x: &mut [u64; 8]) {
    x[0] = x[0].wrapping_sub(x[7] ^ 0xA5A5_A5A5_A5A5_A5A5);
    x[1] ^= x[0];
    x[2] = x[2].wrapping_add(x[1]);
    x[3] = x[3].wrapping_sub(x[2] ^ !x[1] << 19);
    x[4] ^= x[3];
    x[5] = x[5].wrapping_add(x[4]);
    x[6] = x[6].wrapping_sub(x[5] ^ !x[4] >> 23);
    x[7] ^= x[6];
    x[0] = x[0].wrapping_add(x[7]);
    x[1] = x[1].wrapping_sub(x[0] ^ !x[7] << 19);
    x[2] ^= x[1];
    x[3] = x[3].wrapping_add(x[2]);
    x[4] = x[4].wrapping_sub(x[3] ^ !x[2] >> 23);
    x[5] ^= x[4];
    x[6] = x[6].wrapping_add(x[5]);
    x[7] = x[7].wrapping_sub(x[6] ^ 0x0123_4567_89AB_CDEF);
}

#[inline(always)]
const fn compress([t0, t1, t2, t3]: &Boxes, state: [u64; 3], mut block: [u64; 8], passes: usize) -> [u64; 3] {
    let ([mut a, mut b, mut c], mut pass) = (state, 0);
    while pass < passes {
        let (factor, mut round) = (if pass < 2 { 5 + 2 * pass as u64 } else { 9 }, 0);
        while round < 8 {
            c ^= block[round];
            let k = c.to_le_bytes();
            a = a.wrapping_sub(t0[k[0] as usize] ^ t1[k[2] as usize] ^ t2[k[4] as usize] ^ t3[k[6] as usize]);
            b = b.wrapping_add(t3[k[1] as usize] ^ t2[k[3] as usize] ^ t1[k[5] as usize] ^ t0[k[7] as usize]);
            (a, b, c) = (b.wrapping_mul(factor), c, a);
            round += 1;
        }
        reschedule(&mut block);
        pass += 1;
    }
    [a ^ state[0], b.wrapping_sub(state[1]), c.wrapping_add(state[2])]
}

pub fn start<const BYTES: usize, const PASSES: usize>(_: Seed) -> Box<dyn Hasher> {
    fn absorb<const PASSES: usize>(state: &mut [u64; 3], blocks: &[u8]) {
        blocks.as_chunks().0.iter().for_each(|block| *state = compress(&BOXES, *state, words(block), PASSES));
    }
    Blocks::<u64, 3, 64>::start(START, absorb::<PASSES>, |mut hasher| {
        hasher.pad(&[]);
        hasher.state.into_iter().flat_map(u64::to_le_bytes).take(BYTES).collect()
    })
}
