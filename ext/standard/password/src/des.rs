//! The two DES schemes of `crypt`, in which the salt swaps bits inside the cipher, so no ordinary DES will do.
//!
//! The tables are those of FIPS 46-3, which numbers bits from 1 at the high end.

use alloc::vec::Vec;

use crate::crypt::ALPHABET;

#[rustfmt::skip]
const KEY_CHOICE: [u8; 56] = [
    57, 49, 41, 33, 25, 17, 9, 1, 58, 50, 42, 34, 26, 18, 10, 2, 59, 51, 43, 35, 27, 19, 11, 3, 60, 52, 44, 36,
    63, 55, 47, 39, 31, 23, 15, 7, 62, 54, 46, 38, 30, 22, 14, 6, 61, 53, 45, 37, 29, 21, 13, 5, 28, 20, 12, 4,
];
#[rustfmt::skip]
const ROUND_KEY_CHOICE: [u8; 48] = [
    14, 17, 11, 24, 1, 5, 3, 28, 15, 6, 21, 10, 23, 19, 12, 4, 26, 8, 16, 7, 27, 20, 13, 2,
    41, 52, 31, 37, 47, 55, 30, 40, 51, 45, 33, 48, 44, 49, 39, 56, 34, 53, 46, 42, 50, 36, 29, 32,
];
#[rustfmt::skip]
const MIX: [u8; 32] = [
    16, 7, 20, 21, 29, 12, 28, 17, 1, 15, 23, 26, 5, 18, 31, 10, 2, 8, 24, 14, 32, 27, 3, 9, 19, 13, 30, 6, 22, 11, 4, 25,
];
/// Four rows each, a hexadecimal digit for each column.
const BOXES: [[u64; 4]; 8] = [
    [0xE4D12FB83A6C5907, 0x0F74E2D1A6CB9538, 0x41E8D62BFC973A50, 0xFC8249175B3EA06D],
    [0xF18E6B34972DC05A, 0x3D47F28EC01A69B5, 0x0E7BA4D158C6932F, 0xD8A13F42B67C05E9],
    [0xA09E63F51DC7B428, 0xD709346A285ECBF1, 0xD6498F30B12C5AE7, 0x1AD069874FE3B52C],
    [0x7DE3069A1285BC4F, 0xD8B56F03472C1AE9, 0xA690CB7DF13E5284, 0x3F06A1D8945BC72E],
    [0x2C417AB6853FD0E9, 0xEB2C47D150FA3986, 0x421BAD78F9C5630E, 0xB8C71E2D6F09A453],
    [0xC1AF92680D34E75B, 0xAF427C9561DE0B38, 0x9EF528C3704A1DB6, 0x432C95FABE17608D],
    [0x4B2EF08D3C975A61, 0xD0B7491AE35C2F86, 0x14BDC37EAF680592, 0x6BD814A7950FE23C],
    [0xD2846FB1A93E50C7, 0x1FD8A374C56B0E92, 0x7B419CE206ADF358, 0x21E74A8DFC90356B],
];

/// Picks bits out of a number that is `width` bits wide.
fn select(bits: u64, width: u8, places: impl IntoIterator<Item = u8>) -> u64 {
    places.into_iter().fold(0, |chosen, place| chosen << 1 | bits >> (width - place) & 1)
}

fn round_keys(key: u64) -> [u64; 16] {
    let chosen = select(key, 64, KEY_CHOICE);
    let mut halves = [chosen >> 28, chosen & 0xFFF_FFFF];
    core::array::from_fn(|round| {
        let turn = if matches!(round, 0 | 1 | 8 | 15) { 1 } else { 2 };
        halves = halves.map(|half| (half << turn | half >> (28 - turn)) & 0xFFF_FFFF);
        select(halves[0] << 28 | halves[1], 56, ROUND_KEY_CHOICE)
    })
}

fn scramble(half: u32, key: u64, salt: u64) -> u32 {
    let wide = (0..8).fold(0, |wide, group| wide << 6 | u64::from(half.rotate_left(4 * group + 5) & 63));
    let swapped = (wide >> 24 ^ wide) & salt;
    let wide = wide ^ (swapped << 24 | swapped) ^ key;
    let substituted = BOXES.iter().enumerate().fold(0, |result, (group, rows)| {
        let six = wide >> (42 - 6 * group) & 63;
        result << 4 | rows[(six >> 4 & 2 | six & 1) as usize] >> (60 - 4 * (six >> 1 & 15)) & 15
    });
    select(substituted, 32, MIX) as u32
}

fn encrypt(key: u64, block: u64, salt: u32, times: u32) -> u64 {
    let (keys, salt) = (round_keys(key), u64::from(salt.reverse_bits() >> 8));
    let initial =
        || [58, 60, 62, 64, 57, 59, 61, 63].into_iter().flat_map(|top: u8| (0..8).map(move |row| top - 8 * row));
    let block = select(block, 64, initial());
    let (mut left, mut right) = ((block >> 32) as u32, block as u32);
    for _ in 0..times {
        for key in keys {
            (left, right) = (right, left ^ scramble(right, key, salt));
        }
        (left, right) = (right, left);
    }
    let block = u64::from(left) << 32 | u64::from(right);
    initial().enumerate().fold(0, |result, (index, place)| result | (block >> (63 - index) & 1) << (64 - place))
}

/// Six bits a letter, the lowest first.
fn number_of(letters: &[u8]) -> Option<u32> {
    letters
        .iter()
        .rev()
        .try_fold(0, |number, letter| Some(number << 6 | ALPHABET.iter().position(|known| known == letter)? as u32))
}

fn key_of(bytes: &[u8]) -> u64 {
    u64::from_be_bytes(core::array::from_fn(|index| bytes.get(index).map_or(0, |byte| byte << 1)))
}

pub fn hash(password: &[u8], setting: &[u8]) -> Option<Vec<u8>> {
    let (kept, digest) = if setting.starts_with(b"_") {
        let (times, salt) = (number_of(setting.get(1..5)?).filter(|&times| times > 0)?, number_of(setting.get(5..9)?)?);
        let key = password.chunks(8).skip(1).fold(key_of(password), |key, more| encrypt(key, key, 0, 1) ^ key_of(more));
        (9, encrypt(key, 0, salt, times))
    } else {
        (2, encrypt(key_of(password), 0, number_of(setting.get(..2)?)?, 25))
    };
    let letters = (0..11).map(|index| ALPHABET[(u128::from(digest) << 2 >> (60 - 6 * index)) as usize & 63]);
    Some(setting[..kept].iter().copied().chain(letters).collect())
}
