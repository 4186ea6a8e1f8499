//! Base64, uuencode, quoted-printable and HTML entities. They are not character encodings, but mbstring still takes
//! them for such, with its own idea of each.

use alloc::format;
use alloc::vec::Vec;

use phpr_charsets::{Codec, Encoding, pivot};
use phpr_ext_strings::bytes::{self, hex_byte};
use phpr_ext_strings::html::entities::Entities;
use phpr_ext_strings::transfer::base64_encode;

use crate::settings::EncodingRef;

pub static BASE64: Encoding =
    Encoding::foreign("BASE64", "BASE64", &[], &Codec { decode: read_base64, encode: write_base64 });
pub static UUENCODE: Encoding =
    Encoding::foreign("UUENCODE", "x-uuencode", &[], &Codec { decode: read_uu, encode: write_uu });
pub static HTML: Encoding = Encoding::foreign(
    "HTML-ENTITIES",
    "HTML-ENTITIES",
    &["HTML", "html"],
    &Codec { decode: read_html, encode: write_html },
);
pub static QUOTED: Encoding = Encoding::foreign(
    "Quoted-Printable",
    "Quoted-Printable",
    &["qprint"],
    &Codec { decode: read_quoted, encode: write_quoted },
);
pub static ALL: [EncodingRef; 4] = [&BASE64, &UUENCODE, &HTML, &QUOTED];

pub fn deprecation(wrapping: &Encoding) -> &'static str {
    match wrapping.name {
        "BASE64" => "Handling Base64 via mbstring is deprecated; use base64_encode/base64_decode instead",
        "UUENCODE" => "Handling Uuencode via mbstring is deprecated; use convert_uuencode/convert_uudecode instead",
        "HTML-ENTITIES" => {
            "Handling HTML entities via mbstring is deprecated; use htmlspecialchars, htmlentities, or \
             mb_encode_numericentity/mb_decode_numericentity instead"
        }
        _ => "Handling QPrint via mbstring is deprecated; use quoted_printable_encode/quoted_printable_decode instead",
    }
}

fn low_bytes(codes: &[u32]) -> Vec<u8> {
    codes.iter().map(|&code| code as u8).collect()
}

fn push_byte(text: &mut Vec<u8>, byte: u8) {
    pivot::push(text, Some(byte.into()));
}

/// The whole bytes in up to four groups of six bits.
fn unpacked(sextets: &[u8]) -> impl Iterator<Item = u8> + use<> {
    let bits = sextets.iter().fold(0, |bits, &sextet| bits << 6 | u32::from(sextet)) << (6 * (4 - sextets.len()));
    bits.to_be_bytes().into_iter().skip(1).take(sextets.len() * 6 / 8)
}

fn read_base64(bytes: &[u8], text: &mut Vec<u8>) {
    let mut group = Vec::new();
    for &byte in bytes {
        match byte {
            b'A'..=b'Z' => group.push(byte - b'A'),
            b'a'..=b'z' => group.push(byte - b'a' + 26),
            b'0'..=b'9' => group.push(byte - b'0' + 52),
            b'+' | b'/' => group.push(if byte == b'+' { 62 } else { 63 }),
            b'\r' | b'\n' | b' ' | b'\t' | b'=' => {}
            _ => pivot::push(text, None),
        }
        if group.len() == 4 {
            unpacked(&group).for_each(|byte| push_byte(text, byte));
            group.clear();
        }
    }
    unpacked(&group).for_each(|byte| push_byte(text, byte));
}

fn write_base64(codes: &[u32]) -> Vec<u8> {
    base64_encode(&low_bytes(codes)).chunks(76).collect::<Vec<_>>().join(&b"\r\n"[..])
}

fn read_uu(bytes: &[u8], text: &mut Vec<u8>) {
    let body = bytes::find(bytes, b"begin ").map_or(&[][..], |start| &bytes[start..]);
    for line in body.split(|&byte| byte == b'\n').skip(1) {
        let sextets: Vec<u8> = line.iter().map(|byte| byte.wrapping_sub(b' ') & 0x3F).collect();
        let Some((&count, groups)) = sextets.split_first() else { continue };
        groups.chunks_exact(4).flat_map(unpacked).take(count.into()).for_each(|byte| push_byte(text, byte));
    }
}

fn write_uu(codes: &[u32]) -> Vec<u8> {
    let digit = |bits: u32| if bits & 0x3F == 0 { b'`' } else { b' ' + (bits & 0x3F) as u8 };
    let mut bytes = Vec::from(if codes.is_empty() { "" } else { "begin 0644 filename\n" });
    for line in low_bytes(codes).chunks(45) {
        bytes.push(digit(line.len() as u32));
        for group in line.chunks(3) {
            let bits = group.iter().fold(0, |bits, &byte| bits << 8 | u32::from(byte)) << (8 * (3 - group.len()));
            bytes.extend([18, 12, 6, 0].map(|shift| digit(bits >> shift)));
        }
        bytes.push(b'\n');
    }
    bytes
}

fn read_quoted(mut bytes: &[u8], text: &mut Vec<u8>) {
    while !bytes.is_empty() {
        let (kept, len): (&[u8], _) = match bytes {
            [b'=', rest @ ..] if let Some(byte) = hex_byte(rest) => (&[byte], 3),
            [b'=', b'\r', b'\n', ..] => (&[], 3),
            [b'=', b'\r' | b'\n', ..] => (&[], 2),
            [b'=', digit, _, ..] if digit.is_ascii_hexdigit() => (&bytes[..3], 3),
            [b'=', _, ..] => (&bytes[..2], 2),
            _ => (&bytes[..1], 1),
        };
        kept.iter().for_each(|&byte| push_byte(text, byte));
        bytes = &bytes[len..];
    }
}

fn write_quoted(codes: &[u32]) -> Vec<u8> {
    let (mut bytes, mut line_start) = (Vec::new(), 0);
    for byte in low_bytes(codes).into_iter().filter(|&byte| byte != b'\r') {
        if !matches!(byte, 0 | b'\n') && bytes.len() - line_start >= 72 {
            bytes.extend(b"=\r\n");
            line_start = bytes.len();
        }
        match byte {
            b'\n' => bytes.extend(b"\r\n"),
            b'=' | 0x80.. => bytes.extend(format!("={byte:02X}").bytes()),
            _ => bytes.push(byte),
        }
        if matches!(byte, 0 | b'\n') {
            line_start = bytes.len();
        }
    }
    bytes
}

fn read_html(mut bytes: &[u8], text: &mut Vec<u8>) {
    let mut entities = None;
    let mut code_of = |name: &[u8]| {
        let (digits, radix) = match name {
            [b'#', b'x' | b'X', digits @ ..] => (digits, 16),
            [b'#', digits @ ..] => (digits, 10),
            _ => return Some(entities.get_or_insert_with(Entities::html4).characters(name)?.0.into()),
        };
        u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok().filter(|&code| code < 0x11_0000)
    };
    while let Some(&byte) = bytes.split_off_first() {
        let is_in_name = |next: &&u8| byte == b'&' && (next.is_ascii_alphanumeric() || **next == b'#');
        let len = bytes.iter().take_while(is_in_name).count();
        match (len > 0 && bytes.get(len) == Some(&b';')).then(|| code_of(&bytes[..len])).flatten() {
            Some(code) => {
                pivot::push_code(text, Some(code));
                bytes = &bytes[len + 1..];
            }
            None => push_byte(text, byte),
        }
    }
}

fn write_html(codes: &[u32]) -> Vec<u8> {
    let (mut bytes, mut entities) = (Vec::with_capacity(codes.len()), None);
    for &code in codes {
        let mut name = || entities.get_or_insert_with(Entities::html4).name((char::from_u32(code)?, None));
        match code {
            ..0x80 => bytes.push(code as u8),
            _ => bytes.extend(name().map_or_else(|| format!("&#{code};"), |name| format!("&{name};")).bytes()),
        }
    }
    bytes
}
