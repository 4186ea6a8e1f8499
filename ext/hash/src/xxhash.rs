//! XXH32 and XXH64. Their crate does not show its state, which a `HashContext` must serialize.

use alloc::boxed::Box;

use crate::algorithm::{Hasher, Seed};
use crate::blocks::Blocks;

const NARROW: [u32; 5] = [0x9E37_79B1, 0x85EB_CA77, 0xC2B2_AE3D, 0x27D4_EB2F, 0x1656_67B1];
const WIDE: [u64; 5] =
    [0x9E37_79B1_85EB_CA87, 0xC2B2_AE3D_27D4_EB4F, 0x1656_67B1_9E37_79F9, 0x85EB_CA77_C2B2_AE63, 0x27D4_EB2F_1656_67C5];

/// What the two sizes share: four lanes, from their start to their sum.
macro_rules! lanes {
    ($module:ident, $word:ty, $primes:ident, $rotation:literal, $shifts:expr) => {
        mod $module {
            use super::*;

            pub fn seeded(seed: $word) -> [$word; 4] {
                let [first, second, ..] = $primes;
                [first.wrapping_add(second), second, 0, first.wrapping_neg()].map(|offset| seed.wrapping_add(offset))
            }

            pub fn round(lane: $word, input: $word) -> $word {
                lane.wrapping_add(input.wrapping_mul($primes[1])).rotate_left($rotation).wrapping_mul($primes[0])
            }

            pub fn absorb(lanes: &mut [$word; 4], blocks: &[u8]) {
                *lanes = blocks.as_chunks().0.as_chunks::<4>().0.iter().fold(*lanes, |lanes, block| {
                    core::array::from_fn(|lane| round(lanes[lane], <$word>::from_le_bytes(block[lane])))
                });
            }

            pub fn sum(lanes: [$word; 4]) -> $word {
                lanes
                    .into_iter()
                    .zip([1, 7, 12, 18])
                    .fold(0, |sum, (lane, turn)| lane.rotate_left(turn).wrapping_add(sum))
            }

            pub fn avalanche(sum: $word) -> alloc::vec::Vec<u8> {
                let steps = $shifts.into_iter().zip([$primes[1], $primes[2], 1]);
                steps
                    .fold(sum, |sum, (shift, factor): (u32, $word)| (sum ^ sum >> shift).wrapping_mul(factor))
                    .to_be_bytes()
                    .into()
            }
        }
    };
}

lanes!(of_32, u32, NARROW, 13, [15, 13, 16]);
lanes!(of_64, u64, WIDE, 31, [33, 29, 32]);

pub fn narrow(seed: Seed) -> Box<dyn Hasher> {
    Blocks::<u32, 4, 16>::start(of_32::seeded(seed.number as u32), of_32::absorb, |hasher| {
        let [p1, _, p3, p4, p5] = NARROW;
        let start = if hasher.length < 16 { hasher.state[2].wrapping_add(p5) } else { of_32::sum(hasher.state) };
        let (mut sum, (words, bytes)) = (start.wrapping_add(hasher.length as u32), hasher.waiting().as_chunks());
        for &word in words {
            sum = sum.wrapping_add(u32::from_le_bytes(word).wrapping_mul(p3)).rotate_left(17).wrapping_mul(p4);
        }
        for &byte in bytes {
            sum = sum.wrapping_add(u32::from(byte).wrapping_mul(p5)).rotate_left(11).wrapping_mul(p1);
        }
        of_32::avalanche(sum)
    })
}

pub fn wide(seed: Seed) -> Box<dyn Hasher> {
    Blocks::<u64, 4, 32>::start(of_64::seeded(seed.number), of_64::absorb, |hasher| {
        let ([p1, p2, p3, p4, p5], lanes) = (WIDE, hasher.state);
        let merge = |sum: u64, lane| (sum ^ of_64::round(0, lane)).wrapping_mul(p1).wrapping_add(p4);
        let start = if hasher.length < 32 {
            lanes[2].wrapping_add(p5)
        } else {
            lanes.into_iter().fold(of_64::sum(lanes), merge)
        };
        let (mut sum, (words, rest)) = (start.wrapping_add(hasher.length), hasher.waiting().as_chunks());
        let (halves, bytes) = rest.as_chunks();
        for &word in words {
            sum = (sum ^ of_64::round(0, u64::from_le_bytes(word))).rotate_left(27).wrapping_mul(p1).wrapping_add(p4);
        }
        for &half in halves {
            sum = (sum ^ u64::from(u32::from_le_bytes(half)).wrapping_mul(p1))
                .rotate_left(23)
                .wrapping_mul(p2)
                .wrapping_add(p3);
        }
        for &byte in bytes {
            sum = (sum ^ u64::from(byte).wrapping_mul(p5)).rotate_left(11).wrapping_mul(p1);
        }
        of_64::avalanche(sum)
    })
}
