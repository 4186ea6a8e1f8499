//! MurmurHash3. The crates for it cannot all be fed in pieces and copied midway, as a `HashContext` must.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::algorithm::{Hasher, Seed};
use crate::blocks::Blocks;

/// One variant: a word type, and for each lane its multipliers, two rotations and an addend.
macro_rules! variant {
    ($name:ident, $word:ty, $lanes:expr, $shifts:expr, $final_factors:expr) => {
        pub fn $name(seed: Seed) -> Box<dyn Hasher> {
            const LANES: &[($word, $word, u32, u32, $word)] = &$lanes;
            const COUNT: usize = LANES.len();
            const WORD: usize = size_of::<$word>();

            const BLOCK: usize = WORD * COUNT;

            fn scrambled(block: &[u8; BLOCK], lane: usize) -> $word {
                let (first, second, rotation, ..) = LANES[lane];
                <$word>::from_le_bytes(block.as_chunks().0[lane])
                    .wrapping_mul(first)
                    .rotate_left(rotation)
                    .wrapping_mul(second)
            }

            fn absorb(sums: &mut [$word; COUNT], blocks: &[u8]) {
                for block in blocks.as_chunks().0 {
                    for (lane, &(.., rotation, addend)) in LANES.iter().enumerate() {
                        let neighbour = if COUNT > 1 { *sums.get(lane + 1).unwrap_or(&sums[0]) } else { 0 };
                        let mixed = (sums[lane] ^ scrambled(block, lane)).rotate_left(rotation).wrapping_add(neighbour);
                        sums[lane] = mixed.wrapping_mul(5).wrapping_add(addend);
                    }
                }
            }

            fn spread(sums: [$word; COUNT]) -> [$word; COUNT] {
                let total = sums.into_iter().fold(0, <$word>::wrapping_add);
                core::array::from_fn(|lane| if lane == 0 { total } else { sums[lane].wrapping_add(total) })
            }

            fn finish(hasher: Blocks<$word, COUNT, BLOCK>) -> Vec<u8> {
                let (last, length) = (hasher.last_block(), hasher.length as u32 as $word);
                let sums = core::array::from_fn(|lane| hasher.state[lane] ^ scrambled(&last, lane) ^ length);
                let avalanche = |sum: $word| {
                    let steps = $shifts.into_iter().zip($final_factors);
                    steps.fold(sum, |sum, (shift, factor): (u32, $word)| (sum ^ sum >> shift).wrapping_mul(factor))
                };
                let sums = spread(spread(sums).map(avalanche));
                sums.into_iter().flat_map(<$word>::to_be_bytes).collect()
            }

            Blocks::start([<$word>::from(seed.number as u32); COUNT], absorb, finish)
        }
    };
}

variant!(x86_32, u32, [(0xCC9E_2D51, 0x1B87_3593, 15, 13, 0xE654_6B64)], [16, 13, 16], [0x85EB_CA6B, 0xC2B2_AE35, 1]);
variant!(
    x86_128,
    u32,
    [
        (0x239B_961B, 0xAB0E_9789, 15, 19, 0x561C_CD1B),
        (0xAB0E_9789, 0x38B3_4AE5, 16, 17, 0x0BCA_A747),
        (0x38B3_4AE5, 0xA1E3_8B93, 17, 15, 0x96CD_1C35),
        (0xA1E3_8B93, 0x239B_961B, 18, 13, 0x32AC_3B17),
    ],
    [16, 13, 16],
    [0x85EB_CA6B, 0xC2B2_AE35, 1]
);
variant!(
    x64_128,
    u64,
    [
        (0x87C3_7B91_1142_53D5, 0x4CF5_AD43_2745_937F, 31, 27, 0x52DC_E729),
        (0x4CF5_AD43_2745_937F, 0x87C3_7B91_1142_53D5, 33, 31, 0x3849_5AB5),
    ],
    [33, 33, 33],
    [0xFF51_AFD7_ED55_8CCD, 0xC4CE_B9FE_1A85_EC53, 1]
);
