//! Sizes such as `128M`, as settings write them.

use alloc::format;
use alloc::string::String;

use phpr_value::ops::is_space;

fn shown(bytes: &[u8]) -> impl core::fmt::Display + '_ {
    String::from_utf8_lossy(bytes).replace('\0', "\\x00")
}

/// The number that `setting` stands for, and PHP's complaint if it had to guess.
pub fn parse_quantity(setting: &[u8]) -> (i64, Option<String>) {
    let start = setting.iter().position(|&byte| !is_space(byte)).unwrap_or(setting.len());
    let end = setting.iter().rposition(|&byte| !is_space(byte)).map_or(start, |last| last + 1);
    let text = &setting[start..end];
    let guess = |problem: &str, reading: &str| {
        Some(format!("Invalid quantity \"{}\"{problem}, {reading} for backwards compatibility", shown(setting)))
    };
    let as_zero = "interpreting as \"0\"";
    let (negative, unsigned) = match text {
        [] => return (0, None),
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    };
    let (radix, digits) = match unsigned {
        [b'0', b'x' | b'X', rest @ ..] => (16, rest),
        [b'0', b'o' | b'O', rest @ ..] => (8, rest),
        [b'0', b'b' | b'B', rest @ ..] => (2, rest),
        [b'0', b'0'..=b'9', ..] => (8, unsigned),
        [b'0', other, ..] if !b"kKmMgG".contains(other) && !is_space(*other) => {
            return (0, Some(format!("Invalid prefix \"0{}\", {as_zero} for backwards compatibility", *other as char)));
        }
        [b'0'..=b'9', ..] => (10, unsigned),
        _ => return (0, guess(": no valid leading digits", as_zero)),
    };
    let length = digits.iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count();
    if length == 0 {
        let has_digit = digits.first().is_some_and(u8::is_ascii_alphanumeric);
        return (
            0,
            guess(if has_digit { ": no valid leading digits" } else { ": no digits after base prefix" }, as_zero),
        );
    }
    let values = digits[..length].iter().filter_map(|&byte| char::from(byte).to_digit(radix));
    let magnitude = values.fold(0u64, |sum, digit| sum.saturating_mul(radix.into()).saturating_add(digit.into()));
    let number = if negative { -i128::from(magnitude) } else { i128::from(magnitude) };
    let suffix = digits[length..].trim_ascii_start();
    let read = shown(&setting[..end - suffix.len()]);
    let shift = match suffix.last() {
        None => 0,
        Some(b'k' | b'K') => 10,
        Some(b'm' | b'M') => 20,
        Some(b'g' | b'G') => 30,
        Some(&other) => {
            let problem = format!(": unknown multiplier \"{}\"", shown(&[other]));
            return (number as i64, guess(&problem, &format!("interpreting as \"{read}\"")));
        }
    };
    let scaled = number << shift;
    let complaint = match suffix {
        [_, .., unit] => guess("", &format!("interpreting as \"{read}{}\"", *unit as char)),
        _ if i64::try_from(scaled).is_err() => guess(": value is out of range", "using overflow result"),
        _ => None,
    };
    (scaled as i64, complaint)
}
