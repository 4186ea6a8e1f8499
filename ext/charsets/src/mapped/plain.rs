//! Framings in which a code's first bytes tell its length. A bad code is one error, however many bytes it took.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use super::table::{Key, Table};
use crate::pivot;

pub type Bytes = &'static [RangeInclusive<u8>];

/// What there is beyond codes of one and two bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Longer {
    Nothing,
    /// After 0x8F come two bytes of set 1.
    EucJp,
    /// As `EucJp`, but an error ends at the first wrong byte.
    EucJp2004,
    /// After 0x8E come a set and two bytes.
    EucTw,
    /// Four-byte codes are counted through: the first 65,536 are set 1, and from `FIRST_ASTRAL` on they follow Unicode.
    Gb18030,
    /// Between `ESC $ letter` and SI, each byte is an emoji.
    SoftBank,
}

pub struct Plain {
    /// The bytes that start a longer code.
    pub leads: Bytes,
    /// The bytes that PHP takes to start a pair when it cuts text without decoding it.
    pub cutting_leads: Bytes,
    pub longer: Longer,
}

const FIRST_ASTRAL: u32 = 189_000;
/// The lowest value of each byte of a four-byte GB 18030 code, and how many values it has.
const GB_DIGITS: [(u8, u32); 4] = [(0x81, 126), (0x30, 10), (0x81, 126), (0x30, 10)];

fn is_among(byte: u8, ranges: Bytes) -> bool {
    ranges.iter().any(|range| range.contains(&byte))
}

fn next(bytes: &mut &[u8]) -> Option<u8> {
    bytes.split_off_first().copied()
}

/// The rest of a pair whose first byte must start a row of the table.
fn checked_pair(table: &Table, set: u8, bytes: &mut &[u8]) -> Option<Key> {
    let row = next(bytes).filter(|&row| table.has_row(set, row))?;
    Some(Key::new(set, &[row, next(bytes)?]))
}

/// The place among all four-byte codes of the one that `first` starts.
fn gb_index(first: u8, bytes: &mut &[u8]) -> Option<u32> {
    GB_DIGITS[1..].iter().try_fold(u32::from(first - 0x81), |index, &(lowest, count)| {
        Some(index * count + Some(u32::from(next(bytes)?.wrapping_sub(lowest))).filter(|&digit| digit < count)?)
    })
}

fn read_emoji(table: &Table, bytes: &mut &[u8], text: &mut Vec<u8>) {
    let letter = next(bytes).filter(|&byte| byte == b'$').and_then(|_| next(bytes));
    let Some(page) = b"EFGOPQ".iter().position(|&known| Some(known) == letter) else { return pivot::push(text, None) };
    while next(bytes).is_some_and(|byte| byte != 0x0F && table.read(Some(Key::new(page as u8 + 1, &[byte])), text)) {}
}

impl Plain {
    pub fn length_by_first_byte(&self, first: u8) -> Option<usize> {
        match first {
            _ if self.longer == Longer::Gb18030 => None,
            0x8F if is_among(0x8E, self.cutting_leads) && !is_among(0x8F, self.cutting_leads) => Some(3),
            _ => Some(1 + usize::from(is_among(first, self.cutting_leads))),
        }
    }

    pub fn decode(&self, table: &Table, mut bytes: &[u8], text: &mut Vec<u8>) {
        let bytes = &mut bytes;
        while let Some(first) = next(bytes) {
            let key = match (self.longer, first) {
                (Longer::SoftBank, 0x1B) => {
                    read_emoji(table, bytes, text);
                    continue;
                }
                (Longer::EucJp, 0x8F) => next(bytes).zip(next(bytes)).map(|(row, cell)| Key::new(1, &[row, cell])),
                (Longer::EucJp2004, 0x8F) => checked_pair(table, 1, bytes),
                (Longer::EucTw, 0x8E) => next(bytes)
                    .filter(|set| matches!(set, 0xA1 | 0xA2 | 0xAE))
                    .and_then(|set| checked_pair(table, set - 0xA0, bytes)),
                (Longer::Gb18030, 0x81..=0x84 | 0x90..=0xE3) if bytes.first().is_some_and(u8::is_ascii_digit) => {
                    match gb_index(first, bytes) {
                        Some(index @ FIRST_ASTRAL..) => {
                            pivot::push(text, char::from_u32(index - FIRST_ASTRAL + 0x1_0000));
                            continue;
                        }
                        index => index.map(|index| Key::new(1, &(index as u16).to_be_bytes())),
                    }
                }
                _ if is_among(first, self.leads) => next(bytes).map(|second| Key::new(0, &[first, second])),
                _ => Some(Key::new(0, &[first])),
            };
            table.read(key, text);
        }
    }

    /// `Err` has a character that the table lacks.
    pub fn write(&self, key: Result<Key, u32>, bytes: &mut Vec<u8>) {
        let mut index = match (self.longer, key) {
            (Longer::Gb18030, Err(character @ 0x1_0000..)) => character - 0x1_0000 + FIRST_ASTRAL,
            (Longer::Gb18030, Ok(key)) if key.set() > 0 => key.code().into(),
            (_, Err(_)) => return,
            (longer, Ok(key)) => {
                match longer {
                    _ if key.set() == 0 => {}
                    Longer::EucTw => bytes.extend([0x8E, 0xA0 + key.set()]),
                    _ => bytes.push(0x8F),
                }
                return key.write_code(bytes);
            }
        };
        let mut code = [0; 4];
        for (byte, (lowest, count)) in code.iter_mut().zip(GB_DIGITS).rev() {
            (*byte, index) = (lowest + (index % count) as u8, index / count);
        }
        bytes.extend(code);
    }
}
