//! Framings in which escapes choose the set that the bytes after them belong to: ISO 2022 and HZ.

use alloc::vec::Vec;

use super::table::{Key, Table};
use crate::pivot;

pub const ASCII: u8 = 0;
pub const ROMAN: u8 = 1;
pub const KANA: u8 = 2;
/// This set and those after it have two bytes to a code.
pub const MAIN: u8 = 3;
pub const SECOND: u8 = 4;
pub const THIRD: u8 = 5;

const ESCAPE: u8 = 0x1B;
const SHIFT_OUT: &[u8] = b"\x0E";
const SHIFT_IN: &[u8] = b"\x0F";
const KOREAN_HEADER: &[u8] = b"\x1B$)C";

pub type Escapes = &'static [(&'static [u8], u8)];

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Checked for ending in ASCII and for pairing its shifts.
    Jis,
    /// Checked for using only ASCII, Roman and JIS X 0208.
    Iso2022Jp,
    /// Writes kana between SO and SI.
    Cp50222,
    Cp5022x,
    Other,
    Korean,
    Hz,
}

pub struct Shifted {
    /// What chooses each set. The first for a set is the one that is written.
    pub escapes: Escapes,
    /// The highest byte that starts a pair.
    pub last_row: u8,
    pub dialect: Dialect,
}

impl Shifted {
    fn escape_at(&self, bytes: &[u8]) -> Option<(&'static [u8], u8)> {
        self.escapes.iter().copied().find(|(escape, _)| bytes.starts_with(escape))
    }

    /// Reads an escape that is cut short or unknown, and tells how many bytes it took.
    fn read_bad_escape(&self, bytes: &[u8], text: &mut Vec<u8>) -> usize {
        let agreeing =
            |(escape, _): &(&[u8], u8)| escape.iter().zip(bytes).take_while(|(one, other)| one == other).count();
        let known = self.escapes.iter().map(agreeing).max().unwrap_or(1).max(1);
        pivot::push(text, None);
        match self.dialect {
            _ if bytes.len() == known => known,
            Dialect::Other | Dialect::Korean | Dialect::Hz => known + 1,
            _ => {
                text.extend_from_slice(&bytes[1..known]);
                known
            }
        }
    }

    pub fn decode(&self, table: &Table, mut bytes: &[u8], text: &mut Vec<u8>) {
        let (introducer, mut set) = (if self.dialect == Dialect::Hz { b'~' } else { ESCAPE }, ASCII);
        while let Some(&first) = bytes.first() {
            let mut len = 1;
            match bytes {
                [b'~', ..] if self.dialect == Dialect::Hz => {
                    len = bytes.len().min(2);
                    match (bytes.get(1), set) {
                        (Some(b'{'), ASCII) => set = MAIN,
                        (Some(b'}'), MAIN) => set = ASCII,
                        (Some(b'~'), ASCII) => text.push(b'~'),
                        (Some(b'\n') | None, _) => {}
                        _ => pivot::push(text, None),
                    }
                }
                [..0x20, ..] if let Some((escape, chosen)) = self.escape_at(bytes) => {
                    (len, set) = (escape.len(), chosen)
                }
                _ if first == introducer => len = self.read_bad_escape(bytes, text),
                _ if set >= MAIN && (0x21..=self.last_row).contains(&first) => {
                    len = bytes.len().min(2);
                    table.read(bytes.get(..2).map(|pair| Key::new(set, pair)), text);
                }
                _ => _ = table.read(Some(Key::new(set, &[first])), text),
            }
            bytes = &bytes[len..];
        }
    }

    /// `None` if the dialect has no rules beyond what decoding checks.
    pub fn is_proper(&self, bytes: &[u8]) -> Option<bool> {
        if !matches!(self.dialect, Dialect::Jis | Dialect::Iso2022Jp) {
            return None;
        }
        let (mut set, mut is_shifted_out) = (ASCII, false);
        for (escape, chosen) in (0..bytes.len()).filter_map(|start| self.escape_at(&bytes[start..])) {
            let is_allowed = match escape {
                _ if self.dialect == Dialect::Iso2022Jp => {
                    matches!(escape, b"\x1B(B" | b"\x1B(J" | b"\x1B$@" | b"\x1B$B")
                }
                SHIFT_OUT => set == ASCII,
                _ => is_shifted_out == (escape == SHIFT_IN),
            };
            if !is_allowed {
                return Some(false);
            }
            (set, is_shifted_out) = (chosen, escape == SHIFT_OUT);
        }
        Some(set == ASCII && (self.dialect == Dialect::Jis || bytes.is_ascii()))
    }

    fn shift(&self, from: u8, to: u8, bytes: &mut Vec<u8>) {
        let escape = self.escapes.iter().find(|&&(_, set)| set == to).map_or(&[][..], |(escape, _)| escape);
        match (self.dialect, from, to) {
            _ if from == to => {}
            (Dialect::Cp50222, _, KANA) => bytes.extend(SHIFT_OUT),
            (Dialect::Cp50222, KANA, ASCII) => bytes.extend(SHIFT_IN),
            (Dialect::Cp50222, KANA, _) => bytes.extend(SHIFT_IN.iter().chain(escape)),
            _ => bytes.extend(escape),
        }
    }

    pub fn write_all(&self, keys: impl Iterator<Item = Key>, bytes: &mut Vec<u8>) {
        let mut set = ASCII;
        for key in keys {
            if self.dialect == Dialect::Korean && bytes.is_empty() {
                bytes.extend(KOREAN_HEADER);
            }
            self.shift(set, key.set(), bytes);
            set = key.set();
            key.write_code(bytes);
            bytes.extend((self.dialect == Dialect::Hz && key == Key::new(ASCII, b"~")).then_some(b'~'));
        }
        self.shift(set, ASCII, bytes);
    }
}
