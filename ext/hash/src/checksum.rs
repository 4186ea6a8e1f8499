//! Checksums that take a byte at a time.

use alloc::boxed::Box;

use crate::algorithm::{Hasher, Seed};
use crate::blocks::Blocks;

macro_rules! bytewise {
    ($($name:ident: $word:ty = $start:expr, |$state:ident, $byte:ident| $step:expr, $result:expr;)*) => {$(
        pub fn $name(_: Seed) -> Box<dyn Hasher> {
            let absorb = |[sum]: &mut [$word; 1], bytes: &[u8]| {
                *sum = bytes.iter().map(|&byte| <$word>::from(byte)).fold(*sum, |$state, $byte| $step);
            };
            Blocks::<$word, 1, 1>::start([$start], absorb, |Blocks { state: [$state], .. }| $result.into())
        }
    )*};
}

const ADLER_MODULUS: u32 = 65521;
const FNV_PRIME_32: u32 = 0x0100_0193;
const FNV_PRIME_64: u64 = 0x0100_0000_01B3;

/// The remainders of each byte, with the most significant bit first and last.
static CRC_TABLES: [[u32; 256]; 2] = {
    let (mut tables, mut byte) = ([[0; 256]; 2], 0);
    while byte < 256 {
        let (mut bzip2, mut castagnoli, mut bit) = ((byte as u32) << 24, byte as u32, 0);
        while bit < 8 {
            bzip2 = bzip2 << 1 ^ ((bzip2 >> 31) * 0x04C1_1DB7);
            castagnoli = castagnoli >> 1 ^ ((castagnoli & 1) * 0x82F6_3B78);
            bit += 1;
        }
        (tables[0][byte], tables[1][byte]) = (bzip2, castagnoli);
        byte += 1;
    }
    tables
};

bytewise! {
    adler32: u32 = 1, |sums, byte| {
        let low = ((sums & 0xFFFF) + byte) % ADLER_MODULUS;
        (((sums >> 16) + low) % ADLER_MODULUS) << 16 | low
    }, sums.to_be_bytes();
    crc32_bzip2: u32 = !0, |crc, byte| crc << 8 ^ CRC_TABLES[0][(crc >> 24 ^ byte) as usize], (!crc).to_le_bytes();
    crc32_castagnoli: u32 = !0, |crc, byte| crc >> 8 ^ CRC_TABLES[1][(crc & 0xFF ^ byte) as usize], (!crc).to_be_bytes();
    fnv1_32: u32 = 0x811C_9DC5, |sum, byte| sum.wrapping_mul(FNV_PRIME_32) ^ byte, sum.to_be_bytes();
    fnv1a_32: u32 = 0x811C_9DC5, |sum, byte| (sum ^ byte).wrapping_mul(FNV_PRIME_32), sum.to_be_bytes();
    fnv1_64: u64 = 0xCBF2_9CE4_8422_2325, |sum, byte| sum.wrapping_mul(FNV_PRIME_64) ^ byte, sum.to_be_bytes();
    fnv1a_64: u64 = 0xCBF2_9CE4_8422_2325, |sum, byte| (sum ^ byte).wrapping_mul(FNV_PRIME_64), sum.to_be_bytes();
    one_at_a_time: u32 = 0, |sum, byte| {
        let mixed = sum.wrapping_add(byte).wrapping_mul(1 + (1 << 10));
        mixed ^ mixed >> 6
    }, {
        let mixed = sum.wrapping_mul(1 + (1 << 3));
        (mixed ^ mixed >> 11).wrapping_mul(1 + (1 << 15)).to_be_bytes()
    };
}

pub fn crc32_ieee(_: Seed) -> Box<dyn Hasher> {
    let absorb = |[crc]: &mut [u32; 1], bytes: &[u8]| {
        let mut hasher = crc32fast::Hasher::new_with_initial(!*crc);
        hasher.update(bytes);
        *crc = !hasher.finalize();
    };
    Blocks::<u32, 1, 1>::start([!0], absorb, |hasher| (!hasher.state[0]).to_be_bytes().into())
}
