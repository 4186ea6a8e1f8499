//! The built-in simple types.

use crate::syntax::{Cursor, is_local_name, is_name, is_qualified_name};

const PRIMITIVES: &str = "anyType anySimpleType string boolean decimal float double duration dateTime time date gYearMonth \
    gYear gMonthDay gDay gMonth hexBinary base64Binary anyURI QName NOTATION NMTOKENS IDREFS ENTITIES";

pub fn base_of(name: &[u8]) -> Option<&'static str> {
    Some(match name {
        b"normalizedString" => "string",
        b"token" => "normalizedString",
        b"language" | b"Name" | b"NMTOKEN" => "token",
        b"NCName" => "Name",
        b"ID" | b"IDREF" | b"ENTITY" => "NCName",
        b"integer" => "decimal",
        b"nonPositiveInteger" | b"nonNegativeInteger" | b"long" => "integer",
        b"negativeInteger" => "nonPositiveInteger",
        b"positiveInteger" | b"unsignedLong" => "nonNegativeInteger",
        b"int" => "long",
        b"short" => "int",
        b"byte" => "short",
        b"unsignedInt" => "unsignedLong",
        b"unsignedShort" => "unsignedInt",
        b"unsignedByte" => "unsignedShort",
        _ => return None,
    })
}

pub fn exists(name: &[u8]) -> bool {
    base_of(name).is_some() || PRIMITIVES.split(' ').any(|primitive| primitive.as_bytes() == name)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits before and after the point.
pub fn decimal_parts(text: &str) -> Option<(&str, &str)> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    (is_digits(whole) && is_digits(fraction) && whole.len() + fraction.len() > 0).then_some((whole, fraction))
}

fn is_integer_in(text: &str, least: i128, most: i128) -> bool {
    let huge = if text.starts_with('-') { i128::MIN } else { i128::MAX };
    decimal_parts(text).is_some() && !text.contains('.') && (least..=most).contains(&text.parse().unwrap_or(huge))
}

/// Seconds from an arbitrary start, for a value laid out as `layout` says.
pub fn moment(name: &[u8], text: &str) -> Option<f64> {
    let layout = match name {
        b"dateTime" => "Y-M-DTh:m:s",
        b"date" => "Y-M-D",
        b"time" => "h:m:s",
        b"gYearMonth" => "Y-M",
        b"gYear" => "Y",
        b"gMonthDay" => "--M-D",
        b"gMonth" => "--M",
        b"gDay" => "---D",
        _ => return None,
    };
    let digits = |cursor: &mut Cursor<'_>, counts: std::ops::RangeInclusive<usize>| {
        Some(cursor.take_while(|digit| digit.is_ascii_digit()))
            .filter(|digits| counts.contains(&digits.len()))?
            .parse::<i64>()
            .ok()
    };
    let (mut cursor, mut year, mut month, mut day, mut seconds) = (Cursor { text, at: 0 }, 2000, 1, 1, 0.0);
    for field in layout.split_inclusive(|_| true) {
        match field {
            "Y" => year = if cursor.eat("-") { -1 } else { 1 } * digits(&mut cursor, 4..=12)?,
            "M" => month = digits(&mut cursor, 2..=2)?,
            "D" => day = digits(&mut cursor, 2..=2)?,
            "h" | "m" | "s" => {
                seconds = seconds * 60.0 + digits(&mut cursor, 2..=2).filter(|&count| count < 60)? as f64
            }
            _ => cursor.eat(field).then_some(())?,
        }
    }
    if layout.ends_with('s') && cursor.eat(".") {
        seconds += format!(".{}", cursor.take_while(|digit| digit.is_ascii_digit())).parse::<f64>().ok()?;
    }
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let lengths = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let earlier_months = lengths.get(..usize::try_from(month - 1).ok()?)?;
    (year != 0 && seconds <= 86400.0 && (1..=*lengths.get(earlier_months.len())?).contains(&day)).then_some(())?;
    if let Some((_, sign)) = [("+", -60), ("-", 60)].into_iter().find(|(mark, _)| cursor.eat(mark)) {
        let hours = digits(&mut cursor, 2..=2).filter(|&hours| hours <= 14 && cursor.eat(":"))?;
        seconds += (sign * (hours * 60 + digits(&mut cursor, 2..=2).filter(|&minutes| minutes < 60)?)) as f64;
    } else {
        cursor.eat("Z");
    }
    let days =
        year * 365 + (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400 + earlier_months.iter().sum::<i64>() + day;
    cursor.rest().is_empty().then_some(days as f64 * 86400.0 + seconds)
}

/// In seconds, taking years and months at their mean length.
fn duration(text: &str) -> Option<f64> {
    let mut cursor = Cursor { text, at: 0 };
    let sign = if cursor.eat("-") { -1.0 } else { 1.0 };
    let mut seconds = 0.0;
    for (mark, units) in [
        ("P", [("Y", 31_556_952.0), ("M", 2_629_746.0), ("D", 86400.0)]),
        ("T", [("H", 3600.0), ("M", 60.0), ("S", 1.0)]),
    ] {
        for (letter, size) in units.into_iter().take(if cursor.eat(mark) { units.len() } else { 0 }) {
            let (start, count) =
                (cursor.at, cursor.take_while(|digit| digit.is_ascii_digit() || digit == '.' && letter == "S"));
            match count.parse::<f64>() {
                Ok(count) if cursor.eat(letter) => seconds += count * size,
                _ => cursor.at = start,
            }
        }
    }
    (cursor.rest().is_empty() && text.contains('P') && !text.ends_with(['P', 'T'])).then_some(sign * seconds)
}

/// Where a value lies, for the types that are ordered.
pub fn magnitude(primitive: &[u8], text: &str) -> Option<f64> {
    match primitive {
        b"decimal" | b"float" | b"double" => text.parse().ok(),
        b"duration" => duration(text),
        _ => moment(primitive, text),
    }
}

/// `text` has had its white space dealt with.
pub fn accepts(name: &[u8], text: &str) -> bool {
    let signed = |bits: u32| is_integer_in(text, -(1 << (bits - 1)), (1 << (bits - 1)) - 1);
    let unsigned = |bits: u32| is_integer_in(text, 0, (1 << bits) - 1);
    match name {
        b"anyType" | b"anySimpleType" | b"string" | b"normalizedString" | b"token" | b"anyURI" => true,
        b"boolean" => matches!(text, "true" | "false" | "1" | "0"),
        b"decimal" => decimal_parts(text).is_some(),
        b"float" | b"double" => {
            matches!(text, "INF" | "-INF" | "NaN")
                || text.parse::<f64>().is_ok() && text.contains(|digit: char| digit.is_ascii_digit())
        }
        b"integer" => is_integer_in(text, i128::MIN, i128::MAX),
        b"nonPositiveInteger" => is_integer_in(text, i128::MIN, 0),
        b"negativeInteger" => is_integer_in(text, i128::MIN, -1),
        b"nonNegativeInteger" => is_integer_in(text, 0, i128::MAX),
        b"positiveInteger" => is_integer_in(text, 1, i128::MAX),
        b"long" => signed(64),
        b"int" => signed(32),
        b"short" => signed(16),
        b"byte" => signed(8),
        b"unsignedLong" => unsigned(64),
        b"unsignedInt" => unsigned(32),
        b"unsignedShort" => unsigned(16),
        b"unsignedByte" => unsigned(8),
        b"language" => text.split('-').enumerate().all(|(index, tag)| {
            (1..=8).contains(&tag.len())
                && tag.bytes().all(|byte| byte.is_ascii_alphabetic() || index > 0 && byte.is_ascii_digit())
        }),
        b"Name" => is_name(text.as_bytes()),
        b"NCName" | b"ID" | b"IDREF" | b"ENTITY" => is_local_name(text.as_bytes()),
        b"QName" | b"NOTATION" => is_qualified_name(text.as_bytes()),
        b"NMTOKEN" => !text.is_empty() && text.chars().all(crate::syntax::continues_name),
        b"NMTOKENS" => text.split(' ').all(|word| accepts(b"NMTOKEN", word)),
        b"IDREFS" | b"ENTITIES" => text.split(' ').all(|word| accepts(b"NCName", word)),
        b"hexBinary" => text.len().is_multiple_of(2) && text.bytes().all(|byte| byte.is_ascii_hexdigit()),
        b"base64Binary" => {
            let padded = text.replace(' ', "");
            let digits = padded.trim_end_matches('=');
            padded.len().is_multiple_of(4)
                && padded.len() - digits.len() <= 2
                && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/')
        }
        _ => magnitude(name, text).is_some(),
    }
}
