//! Parts of strings, by position.

use alloc::vec::Vec;
use core::ops::Range;

use phpr_engine::prelude::*;

use crate::bytes::{self, ByteSet};

/// The part that an offset and a length select. Negative ones count from the end, and both are clamped.
#[inline(always)]
pub fn window(len: usize, offset: i64, length: Option<i64>) -> Range<usize> {
    let len = len as i64;
    let start = if offset < 0 { (len + offset).max(0) } else { offset.min(len) };
    let end = match length {
        None => len,
        Some(length @ ..0) => (len + length).max(start),
        Some(length) => start + length.min(len - start),
    };
    start as usize..end as usize
}

#[php_function(pure)]
fn substr(string: &Str, offset: i64, length: Option<i64>) -> Str {
    string.slice(window(string.len(), offset, length))
}

fn splice(string: &[u8], replacement: &[u8], offset: i64, length: Option<i64>) -> Str {
    let cut = window(string.len(), offset, length);
    Str::concat(&[&string[..cut.start], replacement, &string[cut.end..]])
}

/// An argument that applies to every string, or is a list with an element for each.
fn nth_of(argument: &Value) -> impl FnMut() -> Option<Value> + '_ {
    let mut elements = argument.as_array().map(Array::values);
    move || elements.as_mut().map_or(Some(argument), Iterator::next).map(Value::copied)
}

#[php_function(pure, returns = "array|string")]
fn substr_replace(
    vm: &mut Vm,
    #[ty("array|string")] string: &Value,
    #[ty("array|string")] replace: &Value,
    #[ty("array|int")] offset: &Value,
    #[ty("array|int")] length: Option<&Value>,
) -> Result<Value> {
    let (mut replacements, mut offsets, mut lengths) = (nth_of(replace), nth_of(offset), length.map(nth_of));
    let mut replace_in = |vm: &mut Vm, string: &Value| -> Result<Str> {
        let string = vm.to_str(string)?;
        let offset = offsets().map_or(0, |offset| vm.to_int(&offset));
        let length = lengths.as_mut().and_then(|next| next()).map(|length| vm.to_int(&length));
        Ok(splice(&string, &vm.to_str(&replacements().unwrap_or_default())?, offset, length))
    };
    let Some(strings) = string.as_array() else {
        let list = [Some(offset), length].iter().position(|it| it.is_some_and(|it| it.tag() == Tag::Array));
        return match list {
            Some(index) => Err(vm.argument_type_error(3 + index, "cannot be an array when working on a single string")),
            None => replace_in(vm, string).map(Value::from),
        };
    };
    let mut results = Array::new();
    for (key, string) in strings {
        results.set(key, replace_in(vm, string)?);
    }
    Ok(results.into())
}

const BLANKS: &[u8; 6] = b" \n\r\t\x0B\0";

#[inline(always)]
fn is_blank(byte: u8) -> bool {
    byte <= b' ' && const { ByteSet::of(BLANKS) }.has(byte)
}

/// Indentation and padding repeat one byte, so such runs are passed a word at a time.
#[inline(always)]
fn start_without(text: &[u8], is_trimmed: impl Fn(u8) -> bool) -> usize {
    let mut rest = text;
    while let [byte, after @ ..] = rest
        && is_trimmed(*byte)
    {
        rest = after;
        while let Some((word, after)) = rest.split_first_chunk()
            && *word == [*byte; 8]
        {
            rest = after;
        }
    }
    text.len() - rest.len()
}

#[inline(always)]
fn end_without(mut text: &[u8], is_trimmed: impl Fn(u8) -> bool) -> usize {
    while let [before @ .., byte] = text
        && is_trimmed(*byte)
    {
        text = before;
        while let Some((before, word)) = text.split_last_chunk()
            && *word == [*byte; 8]
        {
            text = before;
        }
    }
    text.len()
}

#[inline(always)]
fn trim_ends<const LEFT: bool, const RIGHT: bool>(vm: &mut Vm, string: &Str, characters: &[u8]) -> Str {
    #[inline(always)]
    fn kept<const LEFT: bool, const RIGHT: bool>(text: &[u8], is_trimmed: impl Fn(u8) -> bool) -> Range<usize> {
        let end = end_without(text, |byte| RIGHT && is_trimmed(byte));
        start_without(&text[..end], |byte| LEFT && is_trimmed(byte))..end
    }
    string.slice(match *characters {
        _ if characters == BLANKS => kept::<LEFT, RIGHT>(string, is_blank),
        [only] => kept::<LEFT, RIGHT>(string, |byte| byte == only),
        [one, other] if one != b'.' => kept::<LEFT, RIGHT>(string, |byte| byte == one || byte == other),
        _ => {
            let set = ByteSet::with_ranges(vm, characters);
            kept::<LEFT, RIGHT>(string, |byte| set.has(byte))
        }
    })
}

#[php_function(pure)]
fn trim(
    vm: &mut Vm,
    string: &Str,
    #[default(" \n\r\t\x0B\0")]
    #[constant(r#"" \n\r\t\v\x00""#)]
    characters: &[u8],
) -> Str {
    trim_ends::<true, true>(vm, string, characters)
}

#[php_function(pure)]
fn ltrim(
    vm: &mut Vm,
    string: &Str,
    #[default(" \n\r\t\x0B\0")]
    #[constant(r#"" \n\r\t\v\x00""#)]
    characters: &[u8],
) -> Str {
    trim_ends::<true, false>(vm, string, characters)
}

#[php_function(pure)]
fn rtrim(
    vm: &mut Vm,
    string: &Str,
    #[default(" \n\r\t\x0B\0")]
    #[constant(r#"" \n\r\t\v\x00""#)]
    characters: &[u8],
) -> Str {
    trim_ends::<false, true>(vm, string, characters)
}

fn piece_length(vm: &mut Vm, length: i64) -> Result<usize> {
    if length < 1 {
        return Err(vm.argument_error(2, "must be greater than 0"));
    }
    Ok(usize::try_from(length).unwrap_or(usize::MAX))
}

#[php_function(pure)]
fn str_split(vm: &mut Vm, string: &[u8], #[default(1)] length: i64) -> Result<Array> {
    let pieces = string.chunks(piece_length(vm, length)?);
    bytes::reserve(vm, size_of::<Value>(), pieces.len() as i64, 0)?;
    Ok(if length == 1 { string.iter().map(|&byte| Str::byte(byte)).collect() } else { pieces.collect() })
}

#[php_function(pure)]
fn chunk_split(
    vm: &mut Vm,
    string: &[u8],
    #[default(76)] length: i64,
    #[default("\r\n")] separator: &Str,
) -> Result<Str> {
    let pieces = string.chunks(piece_length(vm, length)?);
    if string.is_empty() {
        return Ok(separator.clone());
    }
    let mut result = StrBuf::with_capacity(bytes::reserve(vm, separator.len(), pieces.len() as i64, string.len())?);
    for piece in pieces {
        result.append(piece);
        result.append(separator);
    }
    Ok(result.finish())
}

#[php_function(pure)]
fn explode(
    vm: &mut Vm,
    separator: &[u8],
    string: &Str,
    #[default(i64::MAX)]
    #[constant("PHP_INT_MAX")]
    limit: i64,
) -> Result<Array> {
    if separator.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    let cuts = usize::try_from(limit.max(1) - 1).ok().filter(|_| limit >= 0).unwrap_or(usize::MAX);
    let (mut pieces, mut start) = (Array::with_capacity(4), 0);
    let text = string.as_bytes();
    while pieces.len() < cuts
        && let Some(len) = bytes::find(&text[start..], separator)
    {
        pieces.push(Str::new(&text[start..start + len]));
        start += len + separator.len();
    }
    pieces.push(string.slice(start..string.len()));
    for _ in 0..limit.min(0).unsigned_abs().min(pieces.len() as u64) {
        pieces.pop();
    }
    Ok(pieces)
}

#[php_function(pure)]
fn implode(vm: &mut Vm, #[ty("array|string")] separator: &Value, array: Option<&Array>) -> Result<Str> {
    match (separator.view(), array) {
        (View::Str(separator), Some(pieces)) => join(vm, separator, pieces),
        (View::Array(pieces), None) => join(vm, &Str::empty(), pieces),
        (_, Some(_)) => Err(vm.argument_type_error(1, "must be of type string, array given")),
        (_, None) => {
            let func = vm.activations().next().map(|active| active.frame.func.name.clone()).unwrap_or_default();
            Err(vm.type_error(format_args!(
                "{func}(): If argument #1 ($separator) is of type string, argument #2 ($array) must be of type array, null given"
            )))
        }
    }
}

fn join(vm: &mut Vm, separator: &Str, pieces: &Array) -> Result<Str> {
    match pieces.as_list() {
        Some(list) if let Some(joined) = ops::join_with(separator, list) => Ok(joined),
        Some(list) => join_values(vm, separator, list.iter()),
        None => join_values(vm, separator, pieces.values()),
    }
}

#[inline(always)]
fn join_values<'a>(
    vm: &mut Vm,
    separator: &[u8],
    mut pieces: impl ExactSizeIterator<Item = &'a Value> + Clone,
) -> Result<Str> {
    let estimate =
        pieces.clone().map(|piece| piece.as_str().map_or(4, |text| text.len())).fold(0, usize::saturating_add);
    let Some(mut piece) = pieces.next() else { return Ok(Str::empty()) };
    if pieces.len() == 0 {
        return vm.to_str(piece);
    }
    let mut joined = StrBuf::with_capacity(bytes::reserve(vm, separator.len(), pieces.len() as i64, estimate)?);
    loop {
        match piece.as_str() {
            Some(text) => joined.append(text.as_bytes()),
            None => append_converted(vm, &mut joined, piece)?,
        }
        let Some(next) = pieces.next() else { return Ok(joined.finish()) };
        joined.append(separator);
        piece = next;
    }
}

#[inline(never)]
fn append_converted(vm: &mut Vm, joined: &mut StrBuf, piece: &Value) -> Result {
    match piece.view() {
        View::Int(number) => joined.append_int(number),
        View::Float(number) if !number.is_nan() => ops::append_value(joined, piece, &mut Vec::new()),
        _ => joined.append(vm.to_str(&piece.copied())?),
    }
    Ok(())
}

/// What `strtok` has left to split.
#[derive(Default)]
struct Tokenizer {
    text: Option<Str>,
    position: usize,
}

#[php_function(pure)]
fn strtok(vm: &mut Vm, string: &Str, token: Option<&Str>) -> OrFalse<Str> {
    let state = vm.state::<Tokenizer>();
    if token.is_some() {
        *state = Tokenizer { text: Some(string.clone()), position: 0 };
    }
    let Some(text) = state.text.clone() else {
        vm.function_warning("Both arguments must be provided when starting tokenization");
        return None;
    };
    let set = ByteSet::of(token.unwrap_or(string));
    let start = state.position
        + start_without(text.get(state.position..).filter(|rest| !rest.is_empty())?, |byte| set.has(byte));
    if start == text.len() {
        state.text = None;
        return None;
    }
    let end = text[start..].iter().position(|&byte| set.has(byte)).map_or(text.len(), |len| start + len);
    state.position = end + 1;
    Some(text.slice(start..end))
}
