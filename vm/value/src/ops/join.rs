//! Concatenating many values in one allocation.
//!
//! The parts are written from the last to the first, in whole words that may spill over what comes before them.

use alloc::vec::Vec;
use core::borrow::Borrow;

use super::int_text::{decimal_len, write_backwards};
use super::to_str;
use crate::{Str, Tag, Value, heap};

/// `None` if some part is neither a string nor an integer.
#[inline(always)]
fn total_len(parts: &[impl Borrow<Value>]) -> Option<usize> {
    let mut total = 0usize;
    for part in parts.iter().map(Borrow::borrow) {
        total = total.saturating_add(match part.as_str() {
            Some(text) => text.len(),
            None => decimal_len(part.as_int()?),
        });
    }
    Some(total)
}

#[inline(always)]
unsafe fn write_before(parts: &[impl Borrow<Value>], mut end: *mut u8) -> *mut u8 {
    for part in parts.iter().rev().map(Borrow::borrow) {
        end = match part.as_str() {
            Some(text) => {
                text.copy_backwards(0, text.len(), end);
                end.sub(text.len())
            }
            None => write_backwards(part.bits() as i64, end),
        };
    }
    end
}

#[cold]
#[inline(never)]
fn join_converted(parts: &mut dyn Iterator<Item = &Value>) -> Str {
    join(&parts.map(|part| to_str(part, &mut Vec::new()).into()).collect::<Vec<Value>>())
}

/// The parts' texts, one after the other. Each must be null or a scalar other than NaN.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn join(parts: &[impl Borrow<Value>]) -> Str {
    match total_len(parts) {
        // SAFETY: the parts add up to the length.
        Some(len) => unsafe { Str::build_backwards(len, |end| _ = write_before(parts, end)) },
        None => join_converted(&mut parts.iter().map(Borrow::borrow)),
    }
}

/// Two or more strings and integers with a separator between them. `None` for any other list, or past the memory limit.
#[inline]
pub fn join_with(separator: &Str, parts: &[Value]) -> Option<Str> {
    let (first, rest) = parts.split_first().filter(|(_, rest)| !rest.is_empty())?;
    let len = separator
        .len()
        .checked_mul(rest.len())?
        .checked_add(total_len(parts)?)
        .filter(|&len| heap::has_room_for(len))?;
    // SAFETY: the parts and the separators add up to the length.
    Some(unsafe {
        Str::build_backwards(len, |mut end| {
            for part in rest.iter().rev() {
                end = write_before(&[part], end);
                separator.copy_backwards(0, separator.len(), end);
                end = end.sub(separator.len());
            }
            write_before(&[first], end);
        })
    })
}

/// Appends what [`join`] gives. A part may be `text` itself, borrowed.
#[inline]
pub fn append_all(text: &mut Str, parts: &[Value]) {
    let is_itself = |part: &Value| part.tag() == Tag::Str && part.bits() == text.address() as u64;
    match total_len(parts).filter(|_| text.refcount() == 1 && !parts.iter().any(is_itself)) {
        // SAFETY: the string is unshared, and the parts add up to the length.
        Some(len) => unsafe { text.append_backwards(len, |end| _ = write_before(parts, end)) },
        None => text.append(&join(parts)),
    }
}

#[cfg(test)]
mod tests {
    use alloc::string::{String, ToString};

    use super::*;

    #[test]
    fn parts_of_every_length_arrive_whole() {
        let letters = "abcdefghijklmnopqrstuvwxyz0123456789";
        let numbers = (0..19).map(|power| 10i64.pow(power)).flat_map(|step| [step - 1, step, -step, 1 - step]);
        for (number, len) in numbers.chain([i64::MIN, i64::MAX]).zip((0..letters.len()).cycle()) {
            let (head, tail) = (&letters[..len], &letters[len..]);
            let parts = [head.into(), Value::int(number), tail.into(), Value::int(number)];
            let expected = [head, &number.to_string(), tail, &number.to_string()].concat();
            assert_eq!(join(&parts), *expected);
            let separated = [head, &number.to_string(), tail, &number.to_string()].join(tail);
            assert_eq!(join_with(&tail.into(), &parts).unwrap(), *separated);

            let mut text = Str::concat(&[head.as_bytes()]);
            text.hash();
            append_all(&mut text, &parts);
            append_all(&mut text, &[Value::NULL, Value::TRUE, Value::float(1.5)]);
            let expected: String = [head, &expected, "11.5"].concat();
            assert_eq!((&*text, text.hash()), (expected.as_bytes(), Str::from(&*expected).hash()));
        }
    }
}
