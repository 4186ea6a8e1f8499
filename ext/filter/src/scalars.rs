//! Validating numbers and booleans.

use phpr_engine::prelude::*;

use crate::Filter;
use crate::names::*;

fn trimmed(text: &[u8]) -> Option<&str> {
    Some(std::str::from_utf8(text).ok()?.trim_matches([' ', '\t', '\r', '\x0B', '\n']))
}

pub fn boolean(text: &[u8]) -> Option<bool> {
    match &*trimmed(text)?.to_ascii_lowercase() {
        "1" | "on" | "yes" | "true" => Some(true),
        "" | "0" | "no" | "off" | "false" => Some(false),
        _ => None,
    }
}

pub fn integer(vm: &mut Vm, filter: &Filter, text: &[u8]) -> Option<i64> {
    let text = trimmed(text)?;
    let unsigned = |digits: &str, radix| u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
    let number = match text.as_bytes() {
        b"0" | b"+0" | b"-0" => 0,
        [b'0', b'x' | b'X', ..] if filter.has(FILTER_FLAG_ALLOW_HEX) => unsigned(&text[2..], 16)? as i64,
        [b'0', b'o' | b'O', ..] if filter.has(FILTER_FLAG_ALLOW_OCTAL) => unsigned(&text[2..], 8)? as i64,
        [b'0', ..] if filter.has(FILTER_FLAG_ALLOW_OCTAL) => unsigned(text, 8)? as i64,
        [b'0', ..] | [b'+' | b'-', b'0', ..] => return None,
        _ => text.parse().ok()?,
    };
    let [min, max] = ["min_range", "max_range"].map(|name| filter.option(name).map(|bound| vm.to_int(bound)));
    (min.is_none_or(|min| number >= min) && max.is_none_or(|max| number <= max)).then_some(number)
}

pub fn float(vm: &mut Vm, filter: &Filter, text: &[u8]) -> Result<Option<f64>> {
    let point = filter.character_option(vm, "decimal")?.unwrap_or(b'.');
    let separators = filter.text_option("thousand").map_or(&b"',."[..], Str::as_bytes);
    if separators.is_empty() {
        return Err(crate::option_error(vm, "\"thousand\" option must not be empty"));
    }
    let number = trimmed(text).and_then(|text| {
        let text = text.as_bytes();
        let (whole, rest) = text
            .split_at(text.iter().position(|&byte| matches!(byte, b'e' | b'E') || byte == point).unwrap_or(text.len()));
        let (sign, whole) = whole.split_at(usize::from(matches!(whole, [b'+' | b'-', ..])));
        let groups: Vec<_> =
            whole.split(|byte| filter.has(FILTER_FLAG_ALLOW_THOUSAND) && separators.contains(byte)).collect();
        let is_grouped = groups.len() == 1
            || ((1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3));
        let (dot, rest) = rest.strip_prefix(&[point]).map_or((&b""[..], rest), |fraction| (b".", fraction));
        let plain = [sign, &groups.concat(), dot, rest].concat();
        let has_only_digits =
            groups.concat().iter().all(u8::is_ascii_digit) && !plain.iter().copied().any(ops::is_space);
        let number = ops::parse_number(&plain).filter(|_| is_grouped && has_only_digits)?.to_float();
        let mut mantissa = plain.iter().take_while(|byte| !matches!(byte, b'e' | b'E'));
        (number.is_finite() && (number != 0.0 || !mantissa.any(|digit| (b'1'..=b'9').contains(digit))))
            .then_some(number)
    });
    let [min, max] = ["min_range", "max_range"].map(|name| filter.option(name).map(|bound| vm.to_float(bound)));
    Ok(number.filter(|&number| min.is_none_or(|min| number >= min) && max.is_none_or(|max| number <= max)))
}
