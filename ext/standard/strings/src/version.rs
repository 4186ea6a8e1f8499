//! Comparing version numbers.

use core::cmp::Ordering;

use phpr_engine::prelude::*;

/// Where a number stands among the words.
const NUMBER_RANK: i32 = 4;

fn rank(part: &[u8]) -> i32 {
    match part {
        [b'0'..=b'9' | b'#', ..] => NUMBER_RANK,
        [b'd', b'e', b'v', ..] => 0,
        [b'a', ..] => 1,
        [b'b', ..] => 2,
        [b'R', b'C', ..] | [b'r', b'c', ..] => 3,
        [b'p', ..] => 5,
        _ => -1,
    }
}

/// Puts one dot in place of punctuation, and between digits and other characters.
fn canonical(version: &[u8]) -> StrBuf {
    let mut dotted = StrBuf::with_capacity(version.len() * 2);
    dotted.push(version[0]);
    for pair in version.windows(2) {
        let (before, byte) = (pair[0], pair[1]);
        let is_separator = matches!(byte, b'-' | b'_' | b'+');
        let is_boundary = before != b'.' && byte != b'.' && before.is_ascii_digit() != byte.is_ascii_digit();
        if (is_boundary || !byte.is_ascii_alphanumeric()) && !dotted.ends_with(b".") {
            dotted.push(b'.');
        }
        if !is_separator && (is_boundary || byte.is_ascii_alphanumeric()) {
            dotted.push(byte);
        }
    }
    dotted
}

pub fn version_order(left: &[u8], right: &[u8]) -> Ordering {
    if left.is_empty() || right.is_empty() {
        return left.len().cmp(&right.len());
    }
    let (left, right) = (canonical(left), canonical(right));
    let [mut left, mut right] =
        [&left, &right].map(|version| version.strip_suffix(b".").unwrap_or(version).split(|&byte| byte == b'.'));
    let is_number = |part: &[u8]| part.first().is_some_and(u8::is_ascii_digit);
    let surplus = |part: &[u8]| if is_number(part) { Ordering::Greater } else { rank(part).cmp(&NUMBER_RANK) };
    loop {
        let order = match (left.next(), right.next()) {
            (None, None) => return Ordering::Equal,
            (Some(left), None) => surplus(left),
            (None, Some(right)) => surplus(right).reverse(),
            (Some(left), Some(right)) if is_number(left) && is_number(right) => {
                ops::str_to_int(left).cmp(&ops::str_to_int(right))
            }
            (Some(left), Some(right)) => rank(left).cmp(&rank(right)),
        };
        if order.is_ne() {
            return order;
        }
    }
}

#[php_function(pure, returns = "int|bool")]
fn version_compare(vm: &mut Vm, version1: &[u8], version2: &[u8], operator: Option<&[u8]>) -> Result<Value> {
    let order = version_order(version1, version2);
    Ok(Value::bool(match operator {
        None => return Ok(Value::int(order as i64)),
        Some(b"<" | b"lt") => order.is_lt(),
        Some(b"<=" | b"le") => order.is_le(),
        Some(b">" | b"gt") => order.is_gt(),
        Some(b">=" | b"ge") => order.is_ge(),
        Some(b"==" | b"=" | b"eq") => order.is_eq(),
        Some(b"!=" | b"<>" | b"ne") => order.is_ne(),
        Some(_) => return Err(vm.argument_error(3, "must be a valid comparison operator")),
    }))
}
