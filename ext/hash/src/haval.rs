//! HAVAL, with three to five passes and a result of four to eight words.

use alloc::boxed::Box;

use crate::algorithm::{Hasher, Seed};
use crate::blocks::Blocks;

/// The fraction of π: the first state, and then a constant for each step of each pass but the first.
static PI: [u32; 136] = [
    0x243F_6A88,
    0x85A3_08D3,
    0x1319_8A2E,
    0x0370_7344,
    0xA409_3822,
    0x299F_31D0,
    0x082E_FA98,
    0xEC4E_6C89,
    0x4528_21E6,
    0x38D0_1377,
    0xBE54_66CF,
    0x34E9_0C6C,
    0xC0AC_29B7,
    0xC97C_50DD,
    0x3F84_D5B5,
    0xB547_0917,
    0x9216_D5D9,
    0x8979_FB1B,
    0xD131_0BA6,
    0x98DF_B5AC,
    0x2FFD_72DB,
    0xD01A_DFB7,
    0xB8E1_AFED,
    0x6A26_7E96,
    0xBA7C_9045,
    0xF12C_7F99,
    0x24A1_9947,
    0xB391_6CF7,
    0x0801_F2E2,
    0x858E_FC16,
    0x6369_20D8,
    0x7157_4E69,
    0xA458_FEA3,
    0xF493_3D7E,
    0x0D95_748F,
    0x728E_B658,
    0x718B_CD58,
    0x8215_4AEE,
    0x7B54_A41D,
    0xC25A_59B5,
    0x9C30_D539,
    0x2AF2_6013,
    0xC5D1_B023,
    0x2860_85F0,
    0xCA41_7918,
    0xB8DB_38EF,
    0x8E79_DCB0,
    0x603A_180E,
    0x6C9E_0E8B,
    0xB01E_8A3E,
    0xD715_77C1,
    0xBD31_4B27,
    0x78AF_2FDA,
    0x5560_5C60,
    0xE655_25F3,
    0xAA55_AB94,
    0x5748_9862,
    0x63E8_1440,
    0x55CA_396A,
    0x2AAB_10B6,
    0xB4CC_5C34,
    0x1141_E8CE,
    0xA154_86AF,
    0x7C72_E993,
    0xB3EE_1411,
    0x636F_BC2A,
    0x2BA9_C55D,
    0x7418_31F6,
    0xCE5C_3E16,
    0x9B87_931E,
    0xAFD6_BA33,
    0x6C24_CF5C,
    0x7A32_5381,
    0x2895_8677,
    0x3B8F_4898,
    0x6B4B_B9AF,
    0xC4BF_E81B,
    0x6628_2193,
    0x61D8_09CC,
    0xFB21_A991,
    0x487C_AC60,
    0x5DEC_8032,
    0xEF84_5D5D,
    0xE985_75B1,
    0xDC26_2302,
    0xEB65_1B88,
    0x2389_3E81,
    0xD396_ACC5,
    0x0F6D_6FF3,
    0x83F4_4239,
    0x2E0B_4482,
    0xA484_2004,
    0x69C8_F04A,
    0x9E1F_9B5E,
    0x21C6_6842,
    0xF6E9_6C9A,
    0x670C_9C61,
    0xABD3_88F0,
    0x6A51_A0D2,
    0xD854_2F68,
    0x960F_A728,
    0xAB51_33A3,
    0x6EEF_0B6C,
    0x137A_3BE4,
    0xBA3B_F050,
    0x7EFB_2A98,
    0xA1F1_651D,
    0x39AF_0176,
    0x66CA_593E,
    0x8243_0E88,
    0x8CEE_8619,
    0x456F_9FB4,
    0x7D84_A5C3,
    0x3B8B_5EBE,
    0xE06F_75D8,
    0x85C1_2073,
    0x401A_449F,
    0x56C1_6AA6,
    0x4ED3_AA62,
    0x363F_7706,
    0x1BFE_DF72,
    0x429B_023D,
    0x37D0_D724,
    0xD00A_1248,
    0xDB0F_EAD3,
    0x49F1_C09B,
    0x0753_72C9,
    0x8099_1B7B,
    0x25D4_79D8,
    0xF6E8_DEF7,
    0xE3FE_501A,
    0xB679_4C3B,
    0x976C_E0BD,
    0x04C0_06BA,
    0xC1A9_4FB6,
    0x409F_60C4,
];

/// The order in which each pass but the first takes the block's words.
#[rustfmt::skip]
static ORDERS: [[u8; 32]; 4] = [
    [5, 14, 26, 18, 11, 28, 7, 16, 0, 23, 20, 22, 1, 10, 4, 8, 30, 3, 21, 9, 17, 24, 29, 6, 19, 12, 15, 13, 2, 25, 31, 27],
    [19, 9, 4, 20, 28, 17, 8, 22, 29, 14, 25, 12, 24, 30, 16, 26, 31, 15, 7, 3, 1, 0, 18, 27, 13, 6, 21, 10, 23, 11, 5, 2],
    [24, 4, 0, 14, 2, 7, 28, 23, 26, 6, 30, 20, 18, 25, 19, 3, 22, 11, 31, 21, 8, 27, 12, 9, 1, 29, 5, 15, 17, 10, 16, 13],
    [27, 3, 21, 26, 17, 11, 20, 29, 19, 0, 12, 7, 13, 8, 31, 10, 5, 9, 14, 30, 18, 6, 28, 24, 2, 23, 16, 22, 4, 1, 25, 15],
];

/// For three, four and five passes: which registers each pass gives to its function.
const ARGUMENTS: [&[[usize; 7]]; 3] = [
    &[[1, 0, 3, 5, 6, 2, 4], [4, 2, 1, 0, 5, 3, 6], [6, 1, 2, 3, 4, 5, 0]],
    &[[2, 6, 1, 4, 5, 3, 0], [3, 5, 2, 0, 1, 6, 4], [1, 4, 3, 6, 0, 2, 5], [6, 4, 0, 5, 2, 1, 3]],
    &[
        [3, 4, 1, 0, 5, 2, 6],
        [6, 2, 1, 0, 3, 4, 5],
        [2, 6, 0, 4, 3, 1, 5],
        [1, 5, 3, 2, 0, 4, 6],
        [2, 5, 0, 6, 4, 3, 1],
    ],
];

#[inline(always)]
fn mix(pass: usize, [x6, x5, x4, x3, x2, x1, x0]: [u32; 7]) -> u32 {
    x0 ^ match pass {
        0 => x1 & (x0 ^ x4) ^ x2 & x5 ^ x3 & x6,
        1 => x2 & (x1 & !x3 ^ x4 & x5 ^ x6 ^ x0) ^ x4 & (x1 ^ x5) ^ x3 & x5,
        2 => x3 & (x1 & x2 ^ x6 ^ x0) ^ x1 & x4 ^ x2 & x5,
        3 => x4 & (x5 & !x2 ^ x3 & !x6 ^ x1 ^ x6 ^ x0) ^ x3 & (x1 & x2 ^ x5 ^ x6) ^ x2 & x6,
        _ => x0 & (x1 & x2 & x3 ^ x5) ^ x1 & x4 ^ x2 & x5 ^ x3 & x6,
    }
}

fn absorb<const PASSES: usize>(state: &mut [u32; 8], blocks: &[u8]) {
    for block in blocks.as_chunks::<4>().0.as_chunks::<32>().0 {
        let mut registers = *state;
        for (pass, arguments) in ARGUMENTS[PASSES - 3].iter().enumerate() {
            for step in 0..32 {
                let (word, constant) = match pass.checked_sub(1) {
                    None => (step, 0),
                    Some(later) => (ORDERS[later][step].into(), PI[8 + 32 * later + step]),
                };
                let mixed = mix(pass, arguments.map(|register| registers[register])).rotate_right(7);
                let input = u32::from_le_bytes(block[word]).wrapping_add(constant);
                let [r0, r1, r2, r3, r4, r5, r6, r7] = registers;
                registers = [mixed.wrapping_add(r7.rotate_right(11)).wrapping_add(input), r0, r1, r2, r3, r4, r5, r6];
            }
        }
        state.iter_mut().zip(registers).for_each(|(word, register)| *word = word.wrapping_add(register));
    }
}

/// What the words that a shorter result drops add to word `index`.
fn folded(state: &[u32; 8], kept: usize, index: usize) -> u32 {
    // Each dropped word is cut into a field for each kept one, at these bits.
    let edges: &[u32] = match kept {
        4 => &[0, 8, 16, 24, 32],
        5 => &[0, 6, 12, 19, 25, 32],
        6 => &[0, 5, 10, 16, 21, 26, 32],
        7 => &[0, 4, 9, 13, 18, 22, 27, 32],
        _ => return 0,
    };
    let first = if kept == 7 { 6 - index } else { index };
    let field = |dropped: usize| (first + kept - dropped) % kept;
    let mask = |field: usize| ((1u64 << edges[field + 1]) - (1 << edges[field])) as u32;
    let gathered = (0..8 - kept).fold(0, |bits, dropped| bits | state[7 - dropped] & mask(field(dropped)));
    gathered.rotate_right(edges[field(7 - kept)])
}

pub fn start<const WORDS: usize, const PASSES: usize>(_: Seed) -> Box<dyn Hasher> {
    const VERSION: usize = 1;
    Blocks::<u32, 8, 128>::start(core::array::from_fn(|index| PI[index]), absorb::<PASSES>, |mut hasher| {
        hasher.pad(&(((WORDS * 32) << 6 | PASSES << 3 | VERSION) as u16).to_le_bytes());
        let state = hasher.state;
        (0..WORDS).flat_map(|index| state[index].wrapping_add(folded(&state, WORDS, index)).to_le_bytes()).collect()
    })
}
