//! `crypt`'s Blowfish, MD5 and SHA-2 schemes.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};
use blowfish::Blowfish;
use md5::{Digest, Md5};
use phpr_engine::prelude::*;

pub const BCRYPT_BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::BCRYPT, general_purpose::NO_PAD.with_decode_allow_trailing_bits(true));
pub const ALPHABET: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
pub const BCRYPT_COSTS: core::ops::RangeInclusive<i64> = 4..=31;

/// Variant `x` repeats an old mistake, which read bytes past ASCII as negative. `a` does not, and also makes sure that
/// it differs from `x` for the passwords on which that mistake happened to change nothing.
fn stretch(variant: u8, cost: u8, salt: &[u8], password: &[u8]) -> Vec<u8> {
    let right: Vec<u8> = password.iter().copied().chain([0]).cycle().take(72).collect();
    let signed = |word: &[u8]| word.iter().fold(0, |bits: i32, &byte| bits << 8 | i32::from(byte as i8)).to_be_bytes();
    let mistaken: Vec<u8> = right.chunks(4).flat_map(signed).collect();
    let collides = mistaken == right && right.chunks(4).any(|word| !word[1..].is_ascii());
    let key = if variant == b'x' { mistaken } else { right };
    let (mut state, mut first_key) = (Blowfish::bc_init_state(), key.clone());
    first_key[1] ^= u8::from(variant == b'a' && collides);
    state.salted_expand_key(salt, &first_key);
    for _ in 0..1_u32 << cost {
        state.bc_expand_key(&key);
        state.bc_expand_key(salt);
    }
    let encrypt = |block: &[u8; 8]| {
        let block = u64::from_be_bytes(*block);
        (0..64).fold([(block >> 32) as u32, block as u32], |halves, _| state.bc_encrypt(halves))
    };
    b"OrpheanBeholderScryDoubt".as_chunks().0.iter().flat_map(encrypt).flat_map(u32::to_be_bytes).collect()
}

fn blowfish(password: &[u8], setting: &[u8]) -> Option<String> {
    let &[b'$', b'2', variant, b'$', tens @ b'0'..=b'3', ones @ b'0'..=b'9', b'$', ..] = setting else { return None };
    if !b"abxy".contains(&variant) {
        return None;
    }
    let cost = Some((tens - b'0') * 10 + (ones - b'0')).filter(|&cost| BCRYPT_COSTS.contains(&cost.into()))?;
    let salt: [u8; 16] = BCRYPT_BASE64.decode(setting.get(7..29)?).ok()?.try_into().ok()?;
    let digest = stretch(variant, cost, &salt, password);
    Some(format!(
        "$2{}${cost:02}${}{}",
        char::from(variant),
        BCRYPT_BASE64.encode(salt),
        BCRYPT_BASE64.encode(&digest[..23])
    ))
}

/// The digest's bytes in the given order, three at a time, each group with its last six bits first.
fn spelled(digest: &[u8], order: impl Iterator<Item = usize>) -> Vec<u8> {
    let bytes: Vec<u8> = order.map(|index| digest[index]).collect();
    let spell = |group: &[u8]| {
        let bits = group.iter().fold(0, |bits, &byte| bits << 8 | usize::from(byte));
        (0..=group.len()).map(move |place| ALPHABET[bits >> (6 * place) & 63])
    };
    bytes.chunks(3).flat_map(spell).collect()
}

fn salt_in(text: &[u8], most: usize) -> &[u8] {
    &text[..text.iter().take(most).take_while(|&&byte| byte != b'$').count()]
}

fn md5(password: &[u8], setting: &[u8]) -> Str {
    let salt = salt_in(&setting[3..], 8);
    let of = |parts: &[&[u8]]| Md5::digest(parts.concat());
    let filler: Vec<u8> = of(&[password, salt, password]).into_iter().cycle().take(password.len()).collect();
    let length_bits = core::iter::successors(Some(password.len()), |len| Some(len >> 1)).take_while(|&len| len > 0);
    let marks: Vec<u8> = length_bits.map(|len| if len % 2 == 1 { 0 } else { password[0] }).collect();
    let digest = (0..1000).fold(of(&[password, b"$1$", salt, &filler, &marks]), |digest, round| {
        let (first, last) = if round % 2 == 1 { (password, &digest[..]) } else { (&digest[..], password) };
        of(&[first, if round % 3 > 0 { salt } else { b"" }, if round % 7 > 0 { password } else { b"" }, last])
    });
    Str::concat(&[
        b"$1$",
        salt,
        b"$",
        &spelled(&digest, [0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11].into_iter()),
    ])
}

fn sha2(password: &[u8], setting: &[u8]) -> Option<Str> {
    let given_rounds = setting[3..].strip_prefix(b"rounds=").map(|rest| salt_in(rest, rest.len()));
    let given_rounds =
        given_rounds.filter(|digits| digits.iter().all(u8::is_ascii_digit) && setting.len() > digits.len() + 10);
    let rounds = given_rounds.map_or(5000, ops::str_to_int);
    let params = sha_crypt::Params::new(rounds.try_into().ok()?).ok()?;
    let salt = salt_in(&setting[given_rounds.map_or(3, |digits| digits.len() + 11)..], 16);
    // Each group takes one byte from each third of the digest, starting from another third each time.
    let thirds = |third: usize, turn: usize| {
        (0..third * 3).map(move |index| index / 3 + (index / 3 * turn + index % 3) % 3 * third)
    };
    let digest = match setting[1] {
        b'5' => spelled(&sha_crypt::sha256_crypt(password, salt, params), thirds(10, 2).chain([31, 30])),
        _ => spelled(&sha_crypt::sha512_crypt(password, salt, params), thirds(21, 1).chain([63])),
    };
    let rounds = given_rounds.map_or(String::new(), |_| format!("rounds={rounds}$"));
    Some(Str::concat(&[&setting[..3], rounds.as_bytes(), salt, b"$", &digest]))
}

pub fn hash(password: &[u8], setting: &[u8]) -> Option<Str> {
    let (password, setting) = (password.split(|&byte| byte == 0).next()?, setting.split(|&byte| byte == 0).next()?);
    match setting {
        [b'$', b'1', b'$', ..] => Some(md5(password, setting)),
        [b'$', b'5' | b'6', b'$', ..] => sha2(password, setting),
        [b'$', ..] => blowfish(password, setting).map(Str::from),
        _ => crate::des::hash(password, setting).map(Str::from),
    }
}

#[php_function]
fn crypt(#[sensitive] string: &[u8], salt: &[u8]) -> Str {
    // A failure never equals its salt, so that comparing the two cannot succeed.
    hash(string, salt).unwrap_or_else(|| if salt.starts_with(b"*0") { "*1" } else { "*0" }.into())
}
