//! Single bytes: their codes, case and order.

use phpr_engine::prelude::*;

use crate::bytes::ByteSet;

#[php_function(pure)]
fn ord(vm: &mut Vm, character: &[u8]) -> i64 {
    match character.len() {
        1 => {}
        0 => vm.deprecated("ord(): Providing an empty string is deprecated"),
        _ => {
            vm.deprecated("ord(): Providing a string that is not one byte long is deprecated. Use ord($str[0]) instead")
        }
    }
    character.first().map_or(0, |&byte| byte.into())
}

#[php_function(pure)]
fn chr(vm: &mut Vm, codepoint: i64) -> Str {
    if !(0..=255).contains(&codepoint) {
        vm.deprecated(
            "chr(): Providing a value not in-between 0 and 255 is deprecated, this is because a byte value must be in \
             the [0, 255] interval. The value used will be constrained using % 256",
        );
    }
    Str::byte(codepoint as u8)
}

#[php_function(pure)]
fn strtolower(vm: &mut Vm, string: &Str) -> Str {
    /// The latest literal, and its result with whatever hash that has been given since. Lookups that ignore case tend to
    /// try one name in several tables.
    #[derive(Default)]
    struct Latest(Str, Str);

    if string.refcount() > 0 || string.len() <= 1 {
        return string.to_lowercase();
    }
    let latest = vm.state::<Latest>();
    if !latest.0.is_same(string) {
        *latest = Latest(string.clone(), string.to_lowercase());
    }
    latest.1.clone()
}

#[php_function(pure)]
fn strtoupper(string: &Str) -> Str {
    string.to_uppercase()
}

fn with_first(string: &Str, change: impl Fn(&u8) -> u8) -> Str {
    match string.split_first() {
        Some((first, rest)) if change(first) != *first => Str::concat(&[&[change(first)], rest]),
        _ => string.clone(),
    }
}

#[php_function(pure)]
fn ucfirst(string: &Str) -> Str {
    with_first(string, u8::to_ascii_uppercase)
}

#[php_function(pure)]
fn lcfirst(string: &Str) -> Str {
    with_first(string, u8::to_ascii_lowercase)
}

#[php_function(pure)]
fn ucwords(
    vm: &mut Vm,
    string: &Str,
    #[default(" \t\r\n\x0C\x0B")]
    #[constant(r#"" \t\r\n\f\v""#)]
    separators: &[u8],
) -> Str {
    if string.is_empty() {
        return Str::empty();
    }
    let (separators, mut result, mut starts_word) = (ByteSet::with_ranges(vm, separators), string.clone(), true);
    for byte in result.make_mut() {
        if starts_word {
            byte.make_ascii_uppercase();
        }
        starts_word = separators.has(*byte);
    }
    result
}

#[php_function(pure)]
fn strrev(string: &Str) -> Str {
    let mut reversed = string.clone();
    reversed.make_mut().reverse();
    reversed
}

#[php_function(pure)]
fn str_rot13(string: &Str) -> Str {
    let mut rotated = string.clone();
    for byte in rotated.make_mut() {
        match byte.to_ascii_lowercase() {
            b'a'..=b'm' => *byte += 13,
            b'n'..=b'z' => *byte -= 13,
            _ => {}
        }
    }
    rotated
}

fn check_alphanumeric(vm: &mut Vm, string: &[u8]) -> Result {
    match string {
        [] => Err(vm.argument_error(1, "must not be empty")),
        _ if string.iter().all(u8::is_ascii_alphanumeric) => Ok(()),
        _ => Err(vm.argument_error(1, "must be composed only of alphanumeric ASCII characters")),
    }
}

#[php_function(pure)]
fn str_increment(vm: &mut Vm, string: &Str) -> Result<Str> {
    check_alphanumeric(vm, string).map(|()| ops::increment_alphanumeric(string))
}

#[php_function(pure)]
fn str_decrement(vm: &mut Vm, string: &Str) -> Result<Str> {
    check_alphanumeric(vm, string)?;
    if string[0] == b'0' || *string == "a" || *string == "A" {
        return Err(vm.argument_error(1, format_args!("\"{string}\" is out of decrement range")));
    }
    let (mut previous, mut borrows) = (string.clone(), true);
    for byte in previous.make_mut().iter_mut().rev() {
        (*byte, borrows) = match *byte {
            _ if !borrows => break,
            b'a' => (b'z', true),
            b'A' => (b'Z', true),
            b'0' => (b'9', true),
            other => (other - 1, false),
        };
    }
    let shrinks = borrows || (previous[0] == b'0' && previous.len() > 1);
    Ok(previous.slice(usize::from(shrinks)..previous.len()))
}

#[php_function(pure, returns = "array|string")]
fn count_chars(vm: &mut Vm, string: &[u8], #[default(0)] mode: i64) -> Result<Value> {
    if !(0..=4).contains(&mode) {
        return Err(vm.argument_error(2, "must be between 0 and 4 (inclusive)"));
    }
    let mut counts = [0usize; 256];
    string.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let selected = (0..=255u8).zip(counts).filter(|&(_, count)| mode == 0 || (count > 0) == (mode % 2 == 1));
    let (mut table, mut list) = (Array::new(), StrBuf::new());
    selected.for_each(|(byte, count)| if mode < 3 { table.set(i64::from(byte), count) } else { list.push(byte) });
    Ok(if mode < 3 { table.into() } else { list.into() })
}

#[php_function(pure, deprecated(since = "8.2", message = "visit the php.net documentation for various alternatives"))]
fn utf8_encode(string: &Str) -> Str {
    crate::bytes::escape(string, |byte| byte > 127, |utf8, byte| utf8.append([0xC0 | byte >> 6, byte & 0xBF]))
}

#[php_function(pure, deprecated(since = "8.2", message = "visit the php.net documentation for various alternatives"))]
fn utf8_decode(string: &[u8]) -> StrBuf {
    let (mut latin, mut rest) = (StrBuf::with_capacity(string.len()), string);
    while !rest.is_empty() {
        let (character, len) = crate::html::charset::next_utf8(rest);
        latin.push(character.and_then(|character| u8::try_from(character).ok()).unwrap_or(b'?'));
        rest = &rest[len..];
    }
    latin
}
