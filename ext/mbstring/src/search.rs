//! Finding one string in another, by character position.

use alloc::borrow::Cow;

use phpr_charsets::pivot;
use phpr_engine::prelude::*;
use phpr_ext_strings::bytes;

use crate::case::{MB_CASE_FOLD_SIMPLE, converted};
use crate::settings::{EncodingRef, encoded, encoding_at};

#[derive(Clone, Copy)]
enum Direction {
    First,
    Last,
}

#[derive(Clone, Copy)]
enum Case {
    Exact,
    Folded,
}

impl Case {
    /// Simple folding keeps each character in its position.
    fn prepare(self, encoding: EncodingRef, string: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Exact if encoding.is_utf8() => string.into(),
            Self::Exact => encoding.decode(string),
            Self::Folded => converted(&encoding.decode(string), MB_CASE_FOLD_SIMPLE, encoding).into(),
        }
    }
}

fn position(
    vm: &mut Vm,
    texts: [&[u8]; 2],
    offset: i64,
    encoding: EncodingRef,
    way: (Direction, Case),
) -> Result<Option<usize>> {
    let [haystack, needle] = texts.map(|text| way.1.prepare(encoding, text));
    let limit = pivot::offset_of(&haystack, offset);
    let limit = limit.ok_or_else(|| vm.argument_error(3, "must be contained in argument #1 ($haystack)"))?;
    let found = match way.0 {
        Direction::First => bytes::find(&haystack[limit..], &needle).map(|index| limit + index),
        Direction::Last if offset < 0 => {
            bytes::find_last(&haystack[..haystack.len().min(limit + needle.len())], &needle)
        }
        Direction::Last => bytes::find_last(&haystack[limit..], &needle).map(|index| limit + index),
    };
    Ok(found.map(|index| pivot::count(&haystack[..index])))
}

fn side(
    vm: &mut Vm,
    texts: [&[u8]; 2],
    before_needle: bool,
    encoding: EncodingRef,
    way: (Direction, Case),
) -> Result<Option<Str>> {
    let text = encoding.decode(texts[0]);
    let split = position(vm, texts, 0, encoding, way)?.and_then(|position| pivot::offset_of(&text, position as i64));
    Ok(split.map(|split| encoded(vm, encoding, if before_needle { &text[..split] } else { &text[split..] })))
}

macro_rules! searches {
    ($($position:ident, $side:ident: $way:expr;)*) => {$(
        #[php_function]
        fn $position(
            vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64, encoding: Option<&[u8]>,
        ) -> Result<OrFalse<usize>> {
            let encoding = encoding_at(vm, 4, encoding)?;
            position(vm, [haystack, needle], offset, encoding, $way)
        }

        #[php_function]
        fn $side(
            vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(false)] before_needle: bool, encoding: Option<&[u8]>,
        ) -> Result<OrFalse<Str>> {
            let encoding = encoding_at(vm, 4, encoding)?;
            side(vm, [haystack, needle], before_needle, encoding, $way)
        }
    )*};
}

searches! {
    mb_strpos, mb_strstr: (Direction::First, Case::Exact);
    mb_stripos, mb_stristr: (Direction::First, Case::Folded);
    mb_strrpos, mb_strrchr: (Direction::Last, Case::Exact);
    mb_strripos, mb_strrichr: (Direction::Last, Case::Folded);
}

#[php_function]
fn mb_substr_count(vm: &mut Vm, haystack: &[u8], needle: &[u8], encoding: Option<&[u8]>) -> Result<usize> {
    let encoding = encoding_at(vm, 3, encoding)?;
    match &*encoding.decode(needle) {
        [] => Err(vm.argument_error(2, "must not be empty")),
        needle => Ok(bytes::matches(&encoding.decode(haystack), needle).count()),
    }
}
