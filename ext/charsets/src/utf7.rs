//! UTF-7, and its variant for the names of IMAP mailboxes.

use alloc::vec::Vec;

use crate::pivot;

#[derive(Clone, Copy, PartialEq)]
pub enum Utf7 {
    Standard,
    Imap,
}

impl Utf7 {
    fn shift(self) -> u8 {
        if self == Self::Imap { b'&' } else { b'+' }
    }

    fn alphabet(self) -> &'static [u8; 64] {
        match self {
            Self::Standard => b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
            Self::Imap => b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+,",
        }
    }

    fn writes_directly(self, character: char) -> bool {
        match self {
            Self::Standard => character.is_ascii_alphanumeric() || "\0/- \t\r\n'(),.:?".contains(character),
            Self::Imap => (' '..='~').contains(&character),
        }
    }

    /// Whether each shift is followed by a digit or a dash, and only what may stand for itself does. Decoding is laxer.
    pub fn has_proper_shifts(self, bytes: &[u8]) -> bool {
        let is_digit = |byte: &u8| self.alphabet().contains(byte);
        let mut rest = bytes.iter().peekable();
        while rest.any(|&byte| byte == self.shift()) {
            if rest.peek().is_some_and(|&byte| !is_digit(byte) && *byte != b'-') {
                return false;
            }
            while rest.next_if(|byte| is_digit(byte)).is_some() {}
        }
        bytes.iter().all(|&byte| self.writes_directly(byte.into()) || (matches!(byte, b'!'..=b'}') && byte != b'\\'))
    }

    pub fn decode(self, mut bytes: &[u8], text: &mut Vec<u8>) {
        while let Some(&byte) = bytes.split_off_first() {
            if byte != self.shift() {
                let is_direct =
                    if self == Self::Standard { byte.is_ascii() } else { self.writes_directly(byte.into()) };
                pivot::push(text, is_direct.then_some(byte.into()));
                continue;
            }
            let (mut units, mut bits, mut count, before) = (Vec::new(), 0u32, 0, bytes.len());
            while let Some(digit) = self.alphabet().iter().position(|digit| Some(digit) == bytes.first()) {
                (bits, count, bytes) = (bits << 6 | digit as u32, count + 6, &bytes[1..]);
                if count >= 16 {
                    count -= 16;
                    units.push((bits >> count) as u16);
                }
            }
            let (is_empty, is_closed) = (bytes.len() == before, bytes.starts_with(b"-"));
            bytes = &bytes[usize::from(is_closed)..];
            units.extend((is_empty && is_closed).then_some(u16::from(byte)));
            let is_allowed = |it: &char| *it == '&' || self == Self::Standard || !self.writes_directly(*it);
            let ends_midway = units.last().is_some_and(|unit| unit & 0xFC00 == 0xD800);
            char::decode_utf16(units).for_each(|character| pivot::push(text, character.ok().filter(is_allowed)));
            let has_spare_bits = !ends_midway && (count >= 6 || bits & ((1 << count) - 1) != 0);
            // In a mailbox's name only a dash may end the digits, and whatever stands in its place is lost.
            let errors = match (self, is_closed) {
                (Self::Imap, false) if bytes.split_off_first().is_some() => usize::from(!ends_midway),
                (Self::Imap, false) => 1,
                _ => usize::from(has_spare_bits),
            };
            (0..errors).for_each(|_| pivot::push(text, None));
        }
    }

    pub fn encode(self, mut text: &[u32]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(text.len());
        while let Some(&first) = text.first() {
            let len = text
                .iter()
                .position(|&code| char::from_u32(code).is_some_and(|it| self.writes_directly(it)))
                .unwrap_or(text.len());
            if len == 0 {
                bytes.push(first as u8);
                bytes.extend((first as u8 == self.shift()).then_some(b'-'));
                text = &text[1..];
                continue;
            }
            bytes.push(self.shift());
            let (mut bits, mut count) = (0u32, 0);
            for unit in crate::units::utf16(&text[..len]) {
                (bits, count) = (bits << 16 | u32::from(unit), count + 16);
                while count >= 6 {
                    count -= 6;
                    bytes.push(self.alphabet()[(bits >> count & 63) as usize]);
                }
            }
            bytes.extend((count > 0).then(|| self.alphabet()[(bits << (6 - count) & 63) as usize]));
            text = &text[len..];
            let ends_by_itself =
                self == Self::Standard && text.first().is_some_and(|&next| b" \t\r\n'(),.:?".contains(&(next as u8)));
            bytes.extend((!ends_by_itself).then_some(b'-'));
        }
        bytes
    }
}
