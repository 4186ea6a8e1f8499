//! Finding matches and reporting their groups.

use std::ops::Range;

use phpr_engine::prelude::*;

use crate::engine::{Error, Search};
use crate::pattern::{compiled, fail, search};

pub const PREG_PATTERN_ORDER: i64 = 1;
pub const PREG_SET_ORDER: i64 = 2;
pub const PREG_OFFSET_CAPTURE: i64 = 256;
pub const PREG_UNMATCHED_AS_NULL: i64 = 512;
pub const PREG_SPLIT_NO_EMPTY: i64 = 1;
pub const PREG_SPLIT_DELIM_CAPTURE: i64 = 2;
pub const PREG_SPLIT_OFFSET_CAPTURE: i64 = 4;
pub const PREG_GREP_INVERT: i64 = 1;
const ORDER_MASK: i64 = 0xFF;

#[inline(always)]
fn capture(subject: &Str, group: Option<Range<usize>>, flags: i64) -> Value {
    let offset = group.as_ref().map_or(-1, |group| group.start as i64);
    let text = match group {
        Some(group) => subject.slice(group).into(),
        None if flags & PREG_UNMATCHED_AS_NULL != 0 => Value::NULL,
        None => Str::empty().into(),
    };
    if flags & PREG_OFFSET_CAPTURE == 0 { text } else { with_offset(text, offset).into() }
}

#[inline(never)]
fn with_offset(text: Value, offset: i64) -> Array {
    let mut pair = Array::with_capacity(2);
    pair.push(text);
    pair.push(offset);
    pair
}

#[inline(always)]
fn by_group(search: &Search, values: impl ExactSizeIterator<Item = Value>) -> Array {
    if !search.regex.names.is_empty() {
        return search.regex.names.arrange(values, |number| search.group(number).is_some());
    }
    let mut groups = Array::with_capacity(values.len());
    for value in values {
        groups.push(value);
    }
    groups
}

/// The present match, as `preg_match` reports it.
pub fn groups(search: &Search, flags: i64) -> Array {
    let count =
        if flags & PREG_UNMATCHED_AS_NULL != 0 { search.regex.program.group_count } else { search.matched_groups };
    let mut groups = by_group(search, (0..count).map(|index| capture(search.subject, search.group(index), flags)));
    if let Some(mark) = search.mark() {
        groups.set(&static_str!("MARK"), mark);
    }
    groups
}

#[inline(always)]
fn start_of(vm: &mut Vm, subject: &Str, offset: i64) -> Result<usize> {
    match offset {
        i64::MIN => Err(vm.argument_error(5, format_args!("must be greater than {}", i64::MIN))),
        _ if offset < 0 => Ok((subject.len() as i64 + offset).max(0) as usize),
        _ => Ok(usize::try_from(offset).unwrap_or(usize::MAX)),
    }
}

fn bad_flags(vm: &mut Vm) -> Throw {
    vm.argument_error(4, "must be a PREG_* constant")
}

#[php_function(pure)]
pub fn preg_match(
    vm: &mut Vm,
    pattern: &Str,
    subject: &Str,
    matches: Option<&Ref>,
    #[default(0)] flags: i64,
    #[default(0)] offset: i64,
) -> Result<OrFalse<i64>> {
    let Some(regex) = compiled(vm, pattern) else { return Ok(None) };
    let start = start_of(vm, subject, offset)?;
    if flags & ORDER_MASK != 0 {
        return Err(bad_flags(vm));
    }
    let mut search = search(vm, &regex, subject, start);
    let outcome = search.advance();
    if let Some(matches) = matches {
        vm.assign_reference(matches, if outcome == Ok(true) { groups(&search, flags) } else { Array::new() }.into())?;
    }
    Ok(outcome.map_or_else(|error| fail(vm, error), |found| Some(found.into())))
}

/// Visits each match, and counts them.
fn each_match(search: &mut Search, mut visit: impl FnMut(&Search, i64)) -> core::result::Result<i64, Error> {
    let mut count = 0;
    while search.advance()? {
        visit(search, count);
        count += 1;
    }
    Ok(count)
}

#[php_function(pure)]
fn preg_match_all(
    vm: &mut Vm,
    pattern: &Str,
    subject: &Str,
    matches: Option<&Ref>,
    #[default(0)] flags: i64,
    #[default(0)] offset: i64,
) -> Result<OrFalse<i64>> {
    let Some(regex) = compiled(vm, pattern) else { return Ok(None) };
    let start = start_of(vm, subject, offset)?;
    let mut search = search(vm, &regex, subject, start);
    let mut found = Array::new();
    let outcome = match flags & ORDER_MASK {
        3.. => return Err(bad_flags(vm)),
        _ if matches.is_none() || start > subject.len() => each_match(&mut search, |_, _| {}),
        PREG_SET_ORDER => each_match(&mut search, |search, _| found.push(groups(search, flags))),
        _ => {
            let (mut columns, mut marks) = (vec![Array::new(); regex.program.group_count], Array::new());
            let outcome = each_match(&mut search, |search, number| {
                for (index, column) in columns.iter_mut().enumerate() {
                    column.push(capture(subject, search.group(index), flags));
                }
                if let Some(mark) = search.mark() {
                    marks.set(number, mark);
                }
            });
            found = by_group(&search, columns.into_iter().map(Value::from));
            if !marks.is_empty() {
                found.set(&static_str!("MARK"), marks);
            }
            outcome
        }
    };
    if let Some(matches) = matches {
        vm.assign_reference(matches, found.into())?;
    }
    Ok(outcome.map_or_else(|error| fail(vm, error), Some))
}

#[php_function(pure)]
fn preg_split(
    vm: &mut Vm,
    pattern: &Str,
    subject: &Str,
    #[default(-1)] limit: i64,
    #[default(0)] flags: i64,
) -> OrFalse<Array> {
    let regex = compiled(vm, pattern)?;
    let mut search = search(vm, &regex, subject, 0);
    let (mut pieces, mut start) = (Array::new(), 0);
    let capture_flags = if flags & PREG_SPLIT_OFFSET_CAPTURE != 0 { PREG_OFFSET_CAPTURE } else { 0 };
    let mut add = |piece: Option<Range<usize>>| {
        let is_kept = flags & PREG_SPLIT_NO_EMPTY == 0 || piece.as_ref().is_some_and(|piece| !piece.is_empty());
        if is_kept {
            pieces.push(capture(subject, piece, capture_flags));
        }
        is_kept
    };
    let mut left = if matches!(limit, -1 | 0) { i64::MAX } else { limit };
    while left > 1 && search.advance().map_or_else(|error| fail(vm, error), Some)? {
        left -= i64::from(add(Some(start..search.whole().start.max(start))));
        if flags & PREG_SPLIT_DELIM_CAPTURE != 0 {
            (1..search.matched_groups).for_each(|index| _ = add(search.group(index)));
        }
        start = search.whole().end;
    }
    add(Some(start..subject.len()));
    Some(pieces)
}

#[php_function]
fn preg_grep(vm: &mut Vm, pattern: &Str, array: &Array, #[default(0)] flags: i64) -> Result<OrFalse<Array>> {
    let Some(regex) = compiled(vm, pattern) else { return Ok(None) };
    let mut kept = Array::new();
    for (key, value) in array {
        let subject = vm.to_str(&value.copied())?;
        match search(vm, &regex, &subject, 0).advance() {
            Ok(found) if found == (flags & PREG_GREP_INVERT == 0) => kept.set(key, value.clone()),
            Ok(_) => {}
            Err(error) => return Ok(fail(vm, error).or(Some(kept))),
        }
    }
    Ok(Some(kept))
}
