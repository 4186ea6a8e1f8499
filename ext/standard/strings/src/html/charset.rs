//! The character sets that the HTML functions know.

use phpr_charsets::single_byte::{self, SingleByte};
use phpr_engine::prelude::*;

#[derive(Clone, Copy)]
pub enum Charset {
    Utf8,
    SingleByte(&'static SingleByte),
    /// Only the extent of these characters is known, not their meaning.
    Big5,
    Gb2312,
    ShiftJis,
    EucJp,
}

/// The first character of a string that is not empty, and the bytes that it or its malformed remains take.
#[inline]
pub fn next_utf8(text: &[u8]) -> (Option<char>, usize) {
    let wanted = match text[0] {
        0..=0x7F => return (Some(text[0].into()), 1),
        0xC2..0xE0 => 2,
        0xE0..0xF0 => 3,
        0xF0..0xF5 => 4,
        _ => return (None, 1),
    };
    let starts_character = |byte: &u8| matches!(byte, 0..=0x7F | 0xC2..0xF5);
    let len = 1 + text[1..].iter().take(wanted - 1).take_while(|byte| !starts_character(byte)).count();
    (core::str::from_utf8(&text[..len]).ok().and_then(|text| text.chars().next()), len)
}

/// One step through a string.
pub enum Unit {
    Known(char),
    /// Well formed, with no known code point.
    Opaque,
    Malformed,
}

impl Charset {
    pub fn named(vm: &mut Vm, name: Option<&[u8]>) -> Self {
        let setting = if name.is_none_or(<[u8]>::is_empty) {
            vm.ini("internal_encoding").filter(|name| !name.is_empty()).or_else(|| vm.ini("default_charset"))
        } else {
            None
        };
        let name = setting.as_deref().or(name).unwrap_or_default();
        if name.is_empty() || name.eq_ignore_ascii_case(b"utf-8") {
            return Self::Utf8;
        }
        match &name.to_ascii_lowercase()[..] {
            b"iso-8859-1" | b"iso8859-1" => Self::SingleByte(&single_byte::ISO_8859_1),
            b"iso-8859-15" | b"iso8859-15" => Self::SingleByte(&single_byte::ISO_8859_15),
            b"iso-8859-5" | b"iso8859-5" => Self::SingleByte(&single_byte::ISO_8859_5),
            b"cp1252" | b"windows-1252" | b"1252" => Self::SingleByte(&single_byte::WINDOWS_1252),
            b"cp1251" | b"windows-1251" | b"win-1251" => Self::SingleByte(&single_byte::WINDOWS_1251),
            b"cp866" | b"866" | b"ibm866" => Self::SingleByte(&single_byte::CP866),
            b"koi8-r" | b"koi8-ru" | b"koi8r" => Self::SingleByte(&single_byte::KOI8_R),
            b"macroman" => Self::SingleByte(&single_byte::MACROMAN),
            b"big5" | b"950" | b"big5-hkscs" => Self::Big5,
            b"gb2312" | b"936" => Self::Gb2312,
            b"shift_jis" | b"sjis" | b"932" | b"sjis-win" | b"cp932" => Self::ShiftJis,
            b"eucjp" | b"euc-jp" | b"eucjp-win" => Self::EucJp,
            _ => {
                vm.function_warning(format_args!("Charset \"{}\" is not supported, assuming UTF-8", Str::new(name)));
                Self::Utf8
            }
        }
    }

    pub fn knows_code_points(self) -> bool {
        matches!(self, Self::Utf8 | Self::SingleByte(_))
    }

    /// The first unit of a string that is not empty, and its length.
    #[inline]
    pub fn next(self, text: &[u8]) -> (Unit, usize) {
        match (self, text) {
            (_, [byte @ 0..=0x7F, ..]) => (Unit::Known((*byte).into()), 1),
            (Self::Utf8, _) => {
                let (character, len) = next_utf8(text);
                (character.map_or(Unit::Malformed, Unit::Known), len)
            }
            (Self::SingleByte(table), _) => (table.decode(text[0]).map_or(Unit::Opaque, Unit::Known), 1),
            (Self::EucJp, [0x8F, 0xA1..=0xFE, 0xA1..=0xFE, ..]) => (Unit::Opaque, 3),
            (Self::Big5, [0x81..=0xFE, 0x40..=0x7E | 0xA1..=0xFE, ..])
            | (Self::Gb2312, [0xA1..=0xFE, 0xA1..=0xFE, ..])
            | (Self::ShiftJis, [0x81..=0x9F | 0xE0..=0xFC, 0x40..=0x7E | 0x80..=0xFC, ..])
            | (Self::EucJp, [0x8E | 0xA1..=0xFE, 0xA1..=0xFE, ..]) => (Unit::Opaque, 2),
            (Self::Big5, [0x80 | 0xFF, ..])
            | (Self::Gb2312 | Self::EucJp, [0x80..=0x8D | 0x90..=0x9F, ..])
            | (Self::ShiftJis, [0xA1..=0xDF, ..]) => (Unit::Opaque, 1),
            // A byte that could not start a character goes with the one that it spoils.
            (Self::EucJp, [0x8E | 0x8F | 0xA1..=0xFE, 0xA0 | 0xFF, ..])
            | (Self::Gb2312, [0xA1..=0xFE, 0x8E | 0x8F | 0xA0 | 0xFF, ..]) => (Unit::Malformed, 2),
            _ => (Unit::Malformed, 1),
        }
    }

    /// Writes nothing and gives `None` if the set lacks one of the characters.
    pub fn write(self, (first, second): (char, Option<char>), output: &mut StrBuf) -> Option<()> {
        match self {
            Self::Utf8 => [first].into_iter().chain(second).for_each(|it| output.append(it.encode_utf8(&mut [0; 4]))),
            Self::SingleByte(table) if let Some(second) = second => {
                output.append([table.encode(first)?, table.encode(second)?])
            }
            _ if second.is_some() => return None,
            Self::SingleByte(table) => output.push(table.encode(first)?),
            Self::ShiftJis | Self::EucJp if first == '\\' => return None,
            _ => output.push(u8::try_from(first).ok().filter(|byte| (0x20..0x7E).contains(byte))?),
        }
        Some(())
    }
}
