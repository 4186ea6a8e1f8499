//! A hasher's state, in the form in which PHP serializes it, so that either engine reads what the other wrote.
//!
//! PHP lists the members of its own structures: strings, and 32-bit words as signed integers. The form's version is
//! stored beside them.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

#[derive(Default)]
pub struct Snapshot {
    /// The chaining words, little-endian.
    pub(crate) state: Vec<u8>,
    /// Of the message so far, in bytes.
    pub(crate) length: u128,
    /// Starts with the bytes that do not yet fill a block.
    pub(crate) buffer: Vec<u8>,
    /// How many those are, if the length is not to tell.
    pub(crate) waiting: Option<usize>,
}

/// A member of one of PHP's structures.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "rare-digests"), allow(dead_code))]
pub enum Field {
    /// The next part of the state, as so many words.
    Words(usize),
    /// The next part of the state, as a string.
    Bytes(usize),
    /// The length in bytes, in so many words.
    Length(usize),
    /// The low 29 bits of the length, and the rest.
    SplitLength,
    /// The length in bits, in so many words.
    Bits(usize),
    BitsHighFirst,
    /// The length in bits, as a big-endian string.
    BitsAsText,
    /// The length in bits, less what is waiting.
    AbsorbedBits,
    /// Whether there has been a whole block.
    HasBlock,
    Buffer(usize),
    BufferWords(usize),
    /// The buffer as `lanes` words of `size` bytes. A part word is at the top of its lane, and the last lane's low byte
    /// counts the bytes.
    Carry {
        lanes: usize,
        size: usize,
    },
    Waiting,
    WaitingBits,
    Zeros(usize),
}

pub enum Fault {
    /// The version is unknown, or the fields are not in an array.
    Unreadable,
    /// The member at this offset is missing or of the wrong type.
    Member(usize),
    Impossible,
}

impl Fault {
    pub fn code(&self) -> i64 {
        match self {
            Self::Unreadable => -1,
            Self::Member(offset) => -1000 - *offset as i64,
            Self::Impossible => -2000,
        }
    }
}

/// From at most 16 little-endian bytes.
pub fn number(bytes: &[u8]) -> u128 {
    bytes.iter().rfold(0, |sum, &byte| sum << 8 | u128::from(byte))
}

fn padded(bytes: &[u8], len: usize) -> Vec<u8> {
    bytes.iter().copied().chain(core::iter::repeat(0)).take(len).collect()
}

pub fn version(layout: &[Field]) -> i64 {
    const PLAIN: i64 = 2;
    const KECCAK: i64 = 100;
    if layout.first() == Some(&Field::Bytes(KECCAK_BYTES)) { KECCAK } else { PLAIN }
}

impl Field {
    fn is_text(self) -> bool {
        matches!(self, Self::Bytes(_) | Self::Buffer(_) | Self::BitsAsText)
    }

    /// In bytes.
    fn size(self) -> usize {
        match self {
            Self::Words(count)
            | Self::Length(count)
            | Self::Bits(count)
            | Self::BufferWords(count)
            | Self::Zeros(count) => count * 4,
            Self::Bytes(len) | Self::Buffer(len) => len,
            Self::Carry { lanes, size } => lanes * size,
            Self::BitsAsText => 32,
            Self::SplitLength | Self::BitsHighFirst | Self::AbsorbedBits => 8,
            Self::HasBlock | Self::Waiting | Self::WaitingBits => 4,
        }
    }
}

impl Snapshot {
    /// `None` if they would be a whole block or more.
    pub(crate) fn waiting_bytes(&self, block: usize) -> Option<&[u8]> {
        self.buffer.get(..self.waiting.unwrap_or((self.length % block as u128) as usize)).filter(|it| it.len() < block)
    }

    pub(crate) fn to_fields(&self, layout: &[Field]) -> Array {
        let (mut fields, mut state) = (Array::new(), &self.state[..]);
        let (waiting, bits) = (self.waiting.unwrap_or(0), self.length.wrapping_mul(8));
        for &field in layout {
            let of_number = |number: u128| padded(&number.to_le_bytes(), field.size());
            let bytes = match field {
                Field::Words(_) | Field::Bytes(_) => state.split_off(..field.size()).unwrap_or_default().into(),
                Field::Length(_) => of_number(self.length),
                Field::SplitLength => of_number(self.length & 0x1FFF_FFFF | self.length >> 29 << 32),
                Field::Bits(_) => of_number(bits),
                Field::BitsHighFirst => of_number((bits as u64).rotate_left(32).into()),
                Field::BitsAsText => of_number(bits).into_iter().rev().collect(),
                Field::AbsorbedBits => of_number(bits.wrapping_sub(waiting as u128 * 8)),
                Field::HasBlock => of_number((self.length > waiting as u128).into()),
                Field::Buffer(_) | Field::BufferWords(_) => padded(&self.buffer, field.size()),
                Field::Carry { size, .. } => {
                    let mut carry = padded(&self.buffer, field.size());
                    carry[waiting / size * size..][..size].rotate_left(waiting % size);
                    carry[field.size() - size] = waiting as u8;
                    carry
                }
                Field::Waiting => of_number(waiting as u128),
                Field::WaitingBits => of_number(waiting as u128 * 8),
                Field::Zeros(_) => of_number(0),
            };
            match field.is_text() {
                true => fields.push(Str::new(&bytes)),
                false => fields.extend(bytes.as_chunks().0.iter().map(|&word| i64::from(i32::from_le_bytes(word)))),
            }
        }
        fields
    }

    pub(crate) fn from_fields(layout: &[Field], fields: &Value, its_version: i64) -> core::result::Result<Self, Fault> {
        let fields = fields
            .as_array()
            .filter(|_| its_version == version(layout) && !layout.is_empty())
            .ok_or(Fault::Unreadable)?;
        let mut members = (0..).map(|index: i64| fields.get(index).map(Value::target));
        let (mut snapshot, mut offset) = (Self::default(), 0);
        for &field in layout {
            let mut bytes = Vec::new();
            while bytes.len() < field.size() {
                match members.next().flatten().map(Value::view) {
                    Some(View::Str(text)) if field.is_text() && text.len() == field.size() => {
                        bytes.extend_from_slice(text)
                    }
                    Some(View::Int(word)) if !field.is_text() => bytes.extend((word as u32).to_le_bytes()),
                    _ => return Err(Fault::Member(offset + bytes.len())),
                }
            }
            offset += bytes.len();
            snapshot.take(field, bytes);
        }
        Ok(snapshot)
    }

    fn take(&mut self, field: Field, mut bytes: Vec<u8>) {
        match field {
            Field::Words(_) | Field::Bytes(_) => self.state.extend(bytes),
            Field::Length(_) => self.length = number(&bytes),
            Field::SplitLength => self.length = number(&bytes[..4]) | number(&bytes[4..]) << 29,
            Field::Bits(_) | Field::AbsorbedBits => self.length = number(&bytes) / 8,
            Field::BitsHighFirst => self.length = ((number(&bytes) as u64).rotate_left(32) / 8).into(),
            Field::BitsAsText => self.length = number(&bytes[16..]).swap_bytes() / 8,
            // The length has only 32 bits, and may have wrapped.
            Field::HasBlock => self.length |= u128::from(number(&bytes) != 0 && self.length < 16) << 32,
            Field::Buffer(_) | Field::BufferWords(_) => self.buffer = bytes,
            Field::Carry { size, .. } => {
                let waiting = usize::from(bytes[field.size() - size]) % field.size();
                bytes[waiting / size * size..][..size].rotate_right(waiting % size);
                (self.buffer, self.waiting) = (bytes, Some(waiting));
            }
            Field::Waiting => self.waiting = Some(number(&bytes) as usize),
            Field::WaitingBits | Field::Zeros(_) => {}
        }
    }
}

const KECCAK_BYTES: usize = 200;

/// How one of RustCrypto's hashers writes its state. All but the sponges end with a block's worth of bytes: a count of
/// those that wait, and then those.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "rare-digests"), allow(dead_code))]
pub enum Packing {
    /// The state, and then a count of blocks that is an eighth of a block long.
    Counted { block: usize },
    /// As `Counted`, but the bytes of each word are in the other order.
    Whirlpool,
    /// MD2 keeps no length.
    Uncounted,
    /// The state, a count of bits and the checksum, each a block long.
    Gost,
    /// The lanes, and a position in them.
    Sponge,
}

/// PHP's Keccak keeps six of its lanes inverted.
fn invert_lanes(mut state: Vec<u8>) -> Vec<u8> {
    for lane in [1, 2, 8, 12, 17, 20] {
        state[lane * 8..][..8].iter_mut().for_each(|byte| *byte = !*byte);
    }
    state
}

fn swap_word_bytes(mut state: Vec<u8>) -> Vec<u8> {
    state.chunks_mut(8).for_each(<[u8]>::reverse);
    state
}

impl Packing {
    fn block(self) -> usize {
        match self {
            Self::Counted { block } => block,
            Self::Whirlpool => 64,
            Self::Uncounted => 16,
            Self::Gost => 32,
            Self::Sponge => 1,
        }
    }

    pub fn unpack(self, packed: &[u8]) -> Option<Snapshot> {
        let block = self.block();
        let (core, tail) = packed.split_at(packed.len() - block);
        let (&waiting, buffer) = tail.split_first()?;
        let (words, blocks) = core.split_at(core.len() - block / 8);
        let absorbed = number(blocks).wrapping_mul(block as u128);
        let (state, absorbed) = match self {
            Self::Counted { .. } => (words.into(), absorbed),
            Self::Whirlpool => (swap_word_bytes(words.into()), absorbed),
            Self::Uncounted => (core.into(), 0),
            Self::Gost => ([&core[..32], &core[64..]].concat(), number(&core[32..48]) / 8),
            Self::Sponge => (invert_lanes(core.into()), 0),
        };
        Some(Snapshot {
            state,
            length: absorbed + u128::from(waiting),
            buffer: buffer.into(),
            waiting: Some(waiting.into()),
        })
    }

    pub fn pack(self, snapshot: &Snapshot) -> Option<Vec<u8>> {
        let (block, state) = (self.block(), snapshot.state.clone());
        let blocks = snapshot.length / block as u128;
        let count = padded(&blocks.to_le_bytes(), block / 8);
        let core = match self {
            Self::Counted { .. } => [state, count].concat(),
            Self::Whirlpool => [swap_word_bytes(state), count].concat(),
            Self::Uncounted => state,
            Self::Gost => [&state[..32], &padded(&(blocks * 256).to_le_bytes(), 32), &state[32..]].concat(),
            Self::Sponge => return Some([invert_lanes(state), [snapshot.waiting?.try_into().ok()?].into()].concat()),
        };
        let waiting = snapshot.waiting_bytes(block)?;
        Some([&core[..], &[waiting.len() as u8], &padded(waiting, block - 1)].concat())
    }
}
