//! MurmurHash3. The crates for it cannot all be fed in pieces and copied midway, as a `HashContext` must.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::algorithm::{Hasher, Seed, hasher};

/// One variant: a word type, and for each lane its multipliers, two rotations and an addend.
macro_rules! variant {
    ($name:ident, $word:ty, $lanes:expr, $shifts:expr, $final_factors:expr) => {
        pub fn $name(seed: Seed) -> Box<dyn Hasher> {
            const LANES: &[($word, $word, u32, u32, $word)] = &$lanes;
            const COUNT: usize = LANES.len();
            const WORD: usize = size_of::<$word>();

            #[derive(Clone)]
            struct State {
                sums: [$word; COUNT],
                block: [[u8; WORD]; COUNT],
                len: usize,
            }

            fn absorb(state: &mut State, lane: usize) {
                let (first, second, rotation, ..) = LANES[lane];
                let word = <$word>::from_le_bytes(core::mem::take(&mut state.block[lane]));
                state.sums[lane] ^= word.wrapping_mul(first).rotate_left(rotation).wrapping_mul(second);
            }

            fn update(state: &mut State, mut bytes: &[u8]) {
                while !bytes.is_empty() {
                    let room = &mut state.block.as_flattened_mut()[state.len % (WORD * COUNT)..];
                    let (taken, fills) = (bytes.len().min(room.len()), bytes.len() >= room.len());
                    room[..taken].copy_from_slice(&bytes[..taken]);
                    (state.len, bytes) = (state.len + taken, &bytes[taken..]);
                    for (lane, &(.., rotation, addend)) in LANES.iter().enumerate().filter(|_| fills) {
                        absorb(state, lane);
                        let neighbour = if COUNT > 1 { *state.sums.get(lane + 1).unwrap_or(&state.sums[0]) } else { 0 };
                        let mixed = state.sums[lane].rotate_left(rotation).wrapping_add(neighbour);
                        state.sums[lane] = mixed.wrapping_mul(5).wrapping_add(addend);
                    }
                }
            }

            fn spread(sums: [$word; COUNT]) -> [$word; COUNT] {
                let total = sums.into_iter().fold(0, <$word>::wrapping_add);
                core::array::from_fn(|lane| if lane == 0 { total } else { sums[lane].wrapping_add(total) })
            }

            fn finish(mut state: State) -> Vec<u8> {
                (0..COUNT).for_each(|lane| absorb(&mut state, lane));
                let avalanche = |sum: $word| {
                    let steps = $shifts.into_iter().zip($final_factors);
                    steps.fold(sum, |sum, (shift, factor): (u32, $word)| (sum ^ sum >> shift).wrapping_mul(factor))
                };
                let sums = spread(spread(state.sums.map(|sum| sum ^ state.len as $word)).map(avalanche));
                sums.into_iter().flat_map(<$word>::to_be_bytes).collect()
            }

            let sums = [<$word>::from(seed.number as u32); COUNT];
            hasher(State { sums, block: [[0; WORD]; COUNT], len: 0 }, update, finish)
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
