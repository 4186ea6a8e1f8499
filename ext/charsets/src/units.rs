//! UTF-16, UTF-32, UCS-2 and UCS-4.

use alloc::vec::Vec;

use crate::pivot;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Big-endian, unless the text starts with a mark that says otherwise.
    Marked,
    Big,
    Little,
}

#[derive(Clone, Copy)]
pub struct Units {
    pub size: usize,
    pub order: Order,
    pub has_pairs: bool,
    /// UCS-2 and UCS-4 take any number for a character.
    pub is_checked: bool,
}

const MARK: u32 = 0xFEFF;

fn read(unit: &[u8], order: Order) -> u32 {
    let shift_in = |code: u32, &byte: &u8| code << 8 | u32::from(byte);
    if order == Order::Little { unit.iter().rfold(0, shift_in) } else { unit.iter().fold(0, shift_in) }
}

/// A surrogate passes as it is.
pub fn utf16(codes: &[u32]) -> impl Iterator<Item = u16> {
    codes
        .iter()
        .flat_map(|&code| match code.checked_sub(0x1_0000) {
            Some(bits) => [Some(0xD800 | (bits >> 10) as u16), Some(0xDC00 | (bits & 0x3FF) as u16)],
            None => [Some(code as u16), None],
        })
        .flatten()
}

impl Units {
    pub fn decode(self, bytes: &[u8], text: &mut Vec<u8>) {
        let first = bytes.get(..self.size).filter(|_| self.order == Order::Marked);
        let marked =
            [Order::Big, Order::Little].into_iter().find(|&order| first.is_some_and(|it| read(it, order) == MARK));
        let units = bytes.chunks_exact(self.size).skip(marked.map_or(0, |_| 1));
        let codes = units.map(|unit| read(unit, marked.unwrap_or(self.order)));
        if self.has_pairs {
            char::decode_utf16(codes.map(|code| code as u16)).for_each(|character| pivot::push(text, character.ok()));
        } else {
            codes.for_each(|code| {
                pivot::push_code(text, Some(code).filter(|_| !self.is_checked || char::from_u32(code).is_some()))
            });
        }
        if !bytes.len().is_multiple_of(self.size) {
            pivot::push(text, None);
        }
    }

    pub fn has(self, code: u32) -> bool {
        code < if self.is_checked {
            0x11_0000
        } else if self.size == 2 {
            0x1_0000
        } else {
            u32::MAX
        }
    }

    pub fn encode(self, codes: &[u32]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(codes.len() * self.size);
        let mut write = |code: u32| match self.order {
            Order::Little => bytes.extend_from_slice(&code.to_le_bytes()[..self.size]),
            _ => bytes.extend_from_slice(&code.to_be_bytes()[4 - self.size..]),
        };
        if self.size == 2 {
            utf16(codes).for_each(|unit| write(unit.into()))
        } else {
            codes.iter().copied().for_each(write)
        }
        bytes
    }
}
