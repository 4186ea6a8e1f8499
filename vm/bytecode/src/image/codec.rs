//! How a script becomes bytes.
//!
//! It is the length of its pool, the pool, and its declarations. The pool has each distinct string, constant array and
//! function body once, and they are referred to by offset. Numbers take seven bits to a byte.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;
use phpr_value::Str;

use crate::{Code, OpArray, Script};

pub(super) trait Codec {
    fn write(&self, writer: &mut Writer);
    fn read(reader: &mut Reader) -> Self;
}

#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    pool: Vec<u8>,
    offsets: HashMap<Vec<u8>, usize>,
}

fn push_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

impl Writer {
    pub fn number(&mut self, number: u64) {
        push_number(&mut self.bytes, number);
    }

    pub fn text(&mut self, text: &[u8]) {
        self.number(text.len() as u64);
        self.bytes.extend_from_slice(text);
    }

    /// Sends what `write` writes to the pool, and leaves its offset here.
    pub fn pooled(&mut self, write: impl FnOnce(&mut Writer)) {
        let start = self.bytes.len();
        write(self);
        let item = &self.bytes[start..];
        let offset = self.offsets.get(item).copied().unwrap_or_else(|| {
            let offset = self.pool.len();
            self.offsets.insert(item.to_vec(), offset);
            self.pool.extend_from_slice(item);
            offset
        });
        self.bytes.truncate(start);
        self.number(offset as u64);
    }
}

const RECENT_STRINGS: usize = 61;

/// Once it meets something malformed it reads only zeros, which end every list, so no caller has to check.
pub(super) struct Reader {
    pool: &'static [u8],
    rest: &'static [u8],
    has_failed: bool,
    /// By offset. It saves interning a name, and above all the file's, at each mention.
    recent_strings: [Option<(u32, Str)>; RECENT_STRINGS],
}

impl Reader {
    fn new(pool: &'static [u8], rest: &'static [u8]) -> Reader {
        Reader { pool, rest, has_failed: false, recent_strings: [const { None }; RECENT_STRINGS] }
    }

    #[cold]
    pub fn fail<T: Default>(&mut self) -> T {
        (self.pool, self.rest, self.has_failed) = (&[], &[], true);
        T::default()
    }

    #[inline]
    pub fn number(&mut self) -> u64 {
        match *self.rest {
            [byte @ ..0x80, ref rest @ ..] => {
                self.rest = rest;
                byte.into()
            }
            _ => self.long_number(),
        }
    }

    fn long_number(&mut self) -> u64 {
        let mut number = 0;
        for (index, &byte) in self.rest.iter().take(10).enumerate() {
            number |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                self.rest = &self.rest[index + 1..];
                return number;
            }
        }
        self.fail()
    }

    /// A count of things that follow, each of which takes a byte or more.
    #[inline]
    pub fn count(&mut self) -> usize {
        let count = self.number();
        if count <= self.rest.len() as u64 { count as usize } else { self.fail() }
    }

    pub fn text(&mut self) -> &'static [u8] {
        let length = self.count();
        self.rest.split_off(..length).unwrap_or_default()
    }

    /// Runs `read` at an offset in the pool. An item refers only to what lies before it, so none can hold itself.
    pub fn pooled<T>(&mut self, offset: u32, read: impl FnOnce(&mut Reader) -> T) -> T {
        let resume = (self.pool, self.rest);
        (self.pool, self.rest) = self.pool.split_at_checked(offset as usize).unwrap_or_default();
        let item = read(self);
        if !self.has_failed {
            (self.pool, self.rest) = resume;
        }
        item
    }
}

pub(super) fn encode(script: &Script) -> Vec<u8> {
    let mut writer = Writer::default();
    script.write(&mut writer);
    let mut bytes = Vec::new();
    push_number(&mut bytes, writer.pool.len() as u64);
    [bytes, writer.pool, writer.bytes].concat()
}

pub(super) fn decode(bytes: &'static [u8]) -> Option<Script> {
    let mut reader = Reader::new(&[], bytes);
    reader.pool = reader.text();
    let script = Script::read(&mut reader);
    (!reader.has_failed && reader.rest.is_empty()).then_some(script)
}

/// An op array that is still in its image.
#[derive(Clone, Copy)]
pub(crate) struct StoredBody {
    pool: &'static [u8],
    offset: u32,
}

impl StoredBody {
    #[inline(never)]
    pub(crate) fn try_decode(self) -> Option<OpArray> {
        let mut reader = Reader::new(self.pool, &[]);
        let code = reader.pooled(self.offset, OpArray::read);
        (!reader.has_failed).then_some(code)
    }

    pub(crate) fn decode(self) -> OpArray {
        self.try_decode().expect("an image that passed its checksum holds what was written")
    }
}

impl Codec for Code {
    fn write(&self, writer: &mut Writer) {
        writer.pooled(|writer| OpArray::write(self, writer));
    }

    fn read(reader: &mut Reader) -> Self {
        Code::stored(StoredBody { offset: u32::read(reader), pool: reader.pool })
    }
}

impl Codec for Str {
    fn write(&self, writer: &mut Writer) {
        writer.pooled(|writer| writer.text(self));
    }

    fn read(reader: &mut Reader) -> Self {
        let offset = u32::read(reader);
        let place = offset as usize % RECENT_STRINGS;
        if let Some((known, text)) = &reader.recent_strings[place]
            && *known == offset
        {
            return text.clone();
        }
        let text = Str::intern(reader.pooled(offset, Reader::text));
        reader.recent_strings[place] = Some((offset, text.clone()));
        text
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Codec for $type {
            fn write(&self, writer: &mut Writer) {
                writer.number((*self).into());
            }

            #[inline]
            fn read(reader: &mut Reader) -> Self {
                reader.number().try_into().unwrap_or_else(|_| reader.fail())
            }
        }
    )*};
}
numbers!(u8, u16, u32);

/// The sign goes in the lowest bit, which keeps small negative numbers short.
impl Codec for i64 {
    fn write(&self, writer: &mut Writer) {
        writer.number(((self << 1) ^ (self >> 63)) as u64);
    }

    fn read(reader: &mut Reader) -> Self {
        let number = reader.number();
        (number >> 1) as i64 ^ -((number & 1) as i64)
    }
}

impl Codec for bool {
    fn write(&self, writer: &mut Writer) {
        writer.number((*self).into());
    }

    #[inline]
    fn read(reader: &mut Reader) -> Self {
        reader.number() != 0
    }
}

impl Codec for String {
    fn write(&self, writer: &mut Writer) {
        writer.text(self.as_bytes());
    }

    fn read(reader: &mut Reader) -> Self {
        str::from_utf8(reader.text()).unwrap_or_else(|_| reader.fail()).into()
    }
}

impl<T: Codec> Codec for Option<T> {
    fn write(&self, writer: &mut Writer) {
        self.is_some().write(writer);
        self.iter().for_each(|item| item.write(writer));
    }

    #[inline]
    fn read(reader: &mut Reader) -> Self {
        bool::read(reader).then(|| T::read(reader))
    }
}

impl<T: Codec> Codec for Vec<T> {
    fn write(&self, writer: &mut Writer) {
        writer.number(self.len() as u64);
        self.iter().for_each(|item| item.write(writer));
    }

    #[inline]
    fn read(reader: &mut Reader) -> Self {
        match reader.count() {
            0 => Vec::new(),
            count => (0..count).map(|_| T::read(reader)).collect(),
        }
    }
}

impl<T: Codec> Codec for Box<T> {
    fn write(&self, writer: &mut Writer) {
        T::write(self, writer);
    }

    fn read(reader: &mut Reader) -> Self {
        Box::new(T::read(reader))
    }
}

impl<A: Codec, B: Codec> Codec for (A, B) {
    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
        self.1.write(writer);
    }

    fn read(reader: &mut Reader) -> Self {
        (A::read(reader), B::read(reader))
    }
}
