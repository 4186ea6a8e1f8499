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
}

const MARK: u32 = 0xFEFF;

fn read(unit: &[u8], order: Order) -> u32 {
    let shift_in = |code: u32, &byte: &u8| code << 8 | u32::from(byte);
    if order == Order::Little { unit.iter().rfold(0, shift_in) } else { unit.iter().fold(0, shift_in) }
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
            codes.for_each(|code| pivot::push(text, char::from_u32(code)));
        }
        if !bytes.len().is_multiple_of(self.size) {
            pivot::push(text, None);
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(text.len() * self.size);
        let mut write = |code: u32| match self.order {
            Order::Little => bytes.extend_from_slice(&code.to_le_bytes()[..self.size]),
            _ => bytes.extend_from_slice(&code.to_be_bytes()[4 - self.size..]),
        };
        if self.size == 2 {
            text.encode_utf16().for_each(|unit| write(unit.into()))
        } else {
            text.chars().for_each(|it| write(it.into()))
        }
        bytes
    }
}
