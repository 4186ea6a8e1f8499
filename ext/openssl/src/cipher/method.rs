//! Ciphers by name.

use subtle::{Choice, ConstantTimeEq, ConstantTimeGreater};

use super::block::{self, Direction, Keyed, keyed};
use super::sealed::{self, Job, Tag};
use crate::errors::{BAD_DECRYPT, WRONG_FINAL_BLOCK};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Cbc,
    Ccm,
    Cfb,
    Cfb8,
    Ctr,
    Ecb,
    Gcm,
    Ofb,
    ChaCha20,
    ChaCha20Poly1305,
}

struct Family {
    name: &'static str,
    key_length: usize,
    block_size: usize,
    keyed: fn(&[u8]) -> Option<Box<dyn Keyed>>,
    modes: &'static [(&'static str, Mode)],
}

const AES_MODES: &[(&str, Mode)] = &[
    ("-cbc", Mode::Cbc),
    ("-ccm", Mode::Ccm),
    ("-cfb", Mode::Cfb),
    ("-cfb8", Mode::Cfb8),
    ("-ctr", Mode::Ctr),
    ("-ecb", Mode::Ecb),
    ("-gcm", Mode::Gcm),
    ("-ofb", Mode::Ofb),
];
const EDE2_MODES: &[(&str, Mode)] =
    &[("-cbc", Mode::Cbc), ("-cfb", Mode::Cfb), ("-ecb", Mode::Ecb), ("-ofb", Mode::Ofb)];
const EDE3_MODES: &[(&str, Mode)] =
    &[("-cbc", Mode::Cbc), ("-cfb", Mode::Cfb), ("-cfb8", Mode::Cfb8), ("-ecb", Mode::Ecb), ("-ofb", Mode::Ofb)];
const CHACHA_MODES: &[(&str, Mode)] = &[("", Mode::ChaCha20), ("-poly1305", Mode::ChaCha20Poly1305)];

static FAMILIES: [Family; 6] = [
    Family { name: "aes-128", key_length: 16, block_size: 16, keyed: keyed::<aes::Aes128>, modes: AES_MODES },
    Family { name: "aes-192", key_length: 24, block_size: 16, keyed: keyed::<aes::Aes192>, modes: AES_MODES },
    Family { name: "aes-256", key_length: 32, block_size: 16, keyed: keyed::<aes::Aes256>, modes: AES_MODES },
    Family { name: "chacha20", key_length: 32, block_size: 16, keyed: |_| None, modes: CHACHA_MODES },
    Family { name: "des-ede", key_length: 16, block_size: 8, keyed: keyed::<des::TdesEde2>, modes: EDE2_MODES },
    Family { name: "des-ede3", key_length: 24, block_size: 8, keyed: keyed::<des::TdesEde3>, modes: EDE3_MODES },
];

pub static ALIASES: [(&str, &str); 16] = [
    ("2.16.840.1.101.3.4.1.2", "aes-128-cbc"),
    ("2.16.840.1.101.3.4.1.22", "aes-192-cbc"),
    ("2.16.840.1.101.3.4.1.42", "aes-256-cbc"),
    ("1.2.840.113549.3.7", "des-ede3-cbc"),
    ("aes128", "aes-128-cbc"),
    ("aes192", "aes-192-cbc"),
    ("aes256", "aes-256-cbc"),
    ("des-ede", "des-ede-ecb"),
    ("des-ede3", "des-ede3-ecb"),
    ("des3", "des-ede3-cbc"),
    ("id-aes128-ccm", "aes-128-ccm"),
    ("id-aes128-gcm", "aes-128-gcm"),
    ("id-aes192-ccm", "aes-192-ccm"),
    ("id-aes192-gcm", "aes-192-gcm"),
    ("id-aes256-ccm", "aes-256-ccm"),
    ("id-aes256-gcm", "aes-256-gcm"),
];

pub fn names() -> impl Iterator<Item = String> {
    FAMILIES.iter().flat_map(|family| family.modes.iter().map(|(suffix, _)| [family.name, suffix].concat()))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Padding {
    Pkcs7,
    None,
}

#[derive(Clone, Copy)]
pub struct Method {
    family: &'static Family,
    pub mode: Mode,
}

impl Method {
    pub fn named(name: impl AsRef<[u8]>) -> Option<Method> {
        let name = str::from_utf8(name.as_ref()).ok()?.to_ascii_lowercase();
        let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(&*name, |(_, meant)| meant);
        FAMILIES.iter().find_map(|family| {
            let suffix = name.strip_prefix(family.name)?;
            family.modes.iter().find(|(known, _)| *known == suffix).map(|&(_, mode)| Method { family, mode })
        })
    }

    pub fn key_length(self) -> usize {
        self.family.key_length
    }

    pub fn iv_length(self) -> usize {
        match self.mode {
            Mode::Ecb => 0,
            _ if self.authenticates() => 12,
            _ => self.family.block_size,
        }
    }

    pub fn authenticates(self) -> bool {
        matches!(self.mode, Mode::Gcm | Mode::Ccm | Mode::ChaCha20Poly1305)
    }

    pub fn takes_nonce(self, length: usize) -> bool {
        match self.mode {
            Mode::Gcm => (1..=128).contains(&length),
            Mode::Ccm => (7..=13).contains(&length),
            _ => length == self.iv_length(),
        }
    }

    pub fn takes_tag(self, length: usize) -> bool {
        (1..=16).contains(&length) && (self.mode != Mode::Ccm || length >= 4 && length.is_multiple_of(2))
    }

    /// For a mode that authenticates, with lengths that it takes.
    pub fn apply_sealed(self, key: &[u8], job: &Job<'_>, data: &mut [u8]) -> Option<Tag> {
        match self.mode {
            Mode::Gcm => sealed::gcm(&*(self.family.keyed)(key)?, job, data),
            Mode::Ccm => sealed::ccm(&*(self.family.keyed)(key)?, job, data),
            _ => sealed::chacha20_poly1305(key, job, data),
        }
    }

    fn transform(self, direction: Direction, key: &[u8], iv: &[u8], data: &mut [u8]) -> Option<()> {
        if self.mode == Mode::ChaCha20 {
            return sealed::chacha20(key, iv, data);
        }
        let cipher = &*(self.family.keyed)(key).filter(|_| iv.len() == self.iv_length())?;
        match (self.mode, direction) {
            (Mode::Ecb, Direction::Encrypt) => cipher.encrypt(data),
            (Mode::Ecb, Direction::Decrypt) => cipher.decrypt(data),
            (Mode::Cbc, _) => block::cbc(cipher, direction, iv, data),
            (Mode::Cfb, _) => block::cfb(cipher, direction, iv, cipher.block_size(), data),
            (Mode::Cfb8, _) => block::cfb(cipher, direction, iv, 1, data),
            (Mode::Ofb, _) => block::ofb(cipher, iv, data),
            (Mode::Ctr, _) => block::ctr(cipher, u128::from_be_bytes(iv.try_into().ok()?), u128::MAX, data),
            _ => return None,
        }
        Some(())
    }

    /// For a mode that does not authenticate. The error is one for `openssl_error_string`.
    pub fn apply(
        self,
        direction: Direction,
        (key, iv): (&[u8], &[u8]),
        padding: Padding,
        data: &[u8],
    ) -> Result<Vec<u8>, &'static str> {
        let (size, is_blockwise) = (self.family.block_size, matches!(self.mode, Mode::Cbc | Mode::Ecb));
        let padded = (is_blockwise && padding == Padding::Pkcs7).then_some(direction);
        let missing = if padded == Some(Direction::Encrypt) { size - data.len() % size } else { 0 };
        let mut data = [data, &[missing as u8; 16][..missing]].concat();
        if is_blockwise && !data.len().is_multiple_of(size) || padded.is_some() && data.is_empty() {
            return Err(WRONG_FINAL_BLOCK);
        }
        self.transform(direction, key, iv, &mut data).ok_or(BAD_DECRYPT)?;
        if padded == Some(Direction::Decrypt) {
            let length = data.len() - padding_length(&data[data.len() - size..]).ok_or(BAD_DECRYPT)?;
            data.truncate(length);
        }
        Ok(data)
    }
}

/// It takes the same time wherever the padding is wrong.
fn padding_length(last_block: &[u8]) -> Option<usize> {
    let length = *last_block.last()?;
    let mut is_valid: Choice = length.ct_gt(&0) & !length.ct_gt(&(last_block.len() as u8));
    for (index, byte) in (0u8..).zip(last_block.iter().rev()) {
        is_valid &= !length.ct_gt(&index) | byte.ct_eq(&length);
    }
    bool::from(is_valid).then_some(length.into())
}
