//! Images that are text: XBM and SVG.

use memchr::memmem;
use phpr_engine::prelude::*;

use crate::image::Size;
use crate::source::Source;

/// How far into a file its size is looked for.
const REACH: usize = 1 << 20;

pub fn xbm(source: &mut Source<'_>) -> Option<Size> {
    let mut size = Size::default();
    for line in source.at_most(0, REACH).split(|&byte| byte == b'\n').filter_map(|line| line.strip_prefix(b"#define")) {
        let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let (Some(name), Some(number)) = (words.next(), words.next()) else { continue };
        match name.rsplit(|&byte| byte == b'_').next() {
            Some(b"width") => size.width = ops::str_to_int(number) as u32 as usize,
            Some(b"height") => size.height = ops::str_to_int(number) as u32 as usize,
            _ => {}
        }
        if size.width > 0 && size.height > 0 {
            return Some(size);
        }
    }
    None
}

/// What follows the `<` of a document's first element.
fn root_of(text: &[u8]) -> Option<&[u8]> {
    let mut rest = text.strip_prefix(b"<")?;
    loop {
        let end: &[u8] = match rest {
            [b'?', ..] => b"?>",
            [b'!', b'-', b'-', ..] => b"-->",
            [b'!', ..] if rest[memchr::memchr2(b'[', b'>', rest)?] == b'[' => b"]>",
            [b'!', ..] => b">",
            _ => return Some(rest),
        };
        rest = rest[memmem::find(rest, end)? + end.len()..].trim_ascii_start().strip_prefix(b"<")?;
    }
}

/// A whole number, and the letters after it.
fn length_of(text: &[u8]) -> Option<(usize, Option<Str>)> {
    let (digits, unit) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let number = str::from_utf8(digits).ok()?.parse().ok().filter(|_| unit.iter().all(u8::is_ascii_alphabetic))?;
    Some((number, (!unit.is_empty()).then(|| unit.into())))
}

pub fn svg(source: &mut Source<'_>) -> Option<Size> {
    let root = root_of(source.at_most(0, REACH))?;
    let (name, mut rest) = root.split_at(root.iter().position(u8::is_ascii_whitespace)?);
    name.rsplit(|&byte| byte == b':').next().filter(|local| local.eq_ignore_ascii_case(b"svg"))?;
    let (mut width, mut height) = (None, None);
    while rest[memchr::memchr2(b'=', b'>', rest)?] == b'=' {
        let (name, value) = rest.split_at(memchr::memchr(b'=', rest)?);
        let (&quote, value) =
            value[1..].trim_ascii_start().split_first().filter(|(quote, _)| b"\"'".contains(quote))?;
        let end = memchr::memchr(quote, value)?;
        match name.trim_ascii() {
            b"width" => width = length_of(&value[..end]),
            b"height" => height = length_of(&value[..end]),
            _ => {}
        }
        rest = &value[end + 1..];
    }
    let ((width, across), (height, down)) = (width?, height?);
    Some(Size { units: [across, down], ..Size::new(width, height) })
}
