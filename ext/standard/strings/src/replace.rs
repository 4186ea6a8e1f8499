//! Replacing substrings.

use alloc::vec::Vec;

use phpr_engine::prelude::*;
use phpr_engine::value::string::bytes_equal;

use crate::bytes::{self, ByteSet};

struct Replacer<const IGNORES_CASE: bool> {
    count: usize,
}

impl<const IGNORES_CASE: bool> Replacer<IGNORES_CASE> {
    #[inline(always)]
    fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
        if IGNORES_CASE { bytes::find_ignoring_case(haystack, needle) } else { bytes::find(haystack, needle) }
    }

    #[inline(always)]
    fn one(&mut self, vm: &mut Vm, subject: Str, search: &[u8], replacement: &[u8]) -> Result<Str> {
        match Self::find(&subject, search).filter(|_| !search.is_empty()) {
            Some(first) => self.replace_from(vm, first, subject, search, replacement),
            None => Ok(subject),
        }
    }

    #[inline(never)]
    fn replace_from(
        &mut self,
        vm: &mut Vm,
        first: usize,
        subject: Str,
        search: &[u8],
        replacement: &[u8],
    ) -> Result<Str> {
        if let (&[from], &[to], false) = (search, replacement, IGNORES_CASE) {
            self.count += bytes::count_byte(&subject[first..], from);
            return Ok(exchange_byte(subject, first, from, to));
        }
        let (mut found, growth) = (Some(first), replacement.len().saturating_sub(search.len()));
        let (mut result, mut rest) = (StrBuf::with_capacity(subject.len() + growth), subject.as_bytes());
        while let Some(start) = found {
            if growth > 64 {
                bytes::reserve(vm, growth, 1, result.len())?;
            }
            result.append(&rest[..start]);
            result.append(replacement);
            rest = &rest[start + search.len()..];
            found = Self::find(rest, search);
            self.count += 1;
        }
        result.append(rest);
        Ok(result.finish())
    }

    fn each(&mut self, vm: &mut Vm, mut subject: Str, search: &Value, replace: &Value) -> Result<Str> {
        let searches = match (search.view(), replace.view()) {
            (View::Str(search), View::Str(replacement)) => return self.one(vm, subject, search, replacement),
            (View::Array(searches), _) => searches,
            _ => return Ok(subject),
        };
        let mut replacements = replace.as_array().map(Array::values);
        for search in searches.values() {
            if subject.is_empty() {
                break;
            }
            let search = text_of(vm, search)?;
            let replacement = replacements.as_mut().map_or(Some(replace), Iterator::next);
            let replacement = replacement.map_or(Ok(Str::empty()), |replacement| text_of(vm, replacement))?;
            subject = self.one(vm, subject, &search, &replacement)?;
        }
        Ok(subject)
    }

    #[inline(always)]
    fn run(vm: &mut Vm, search: &Value, replace: &Value, subject: &Value, count: Option<&Ref>) -> Result<Value> {
        match (search.as_str(), replace.as_str(), subject.as_str(), count) {
            (Some(search), Some(replace), Some(subject), None) => {
                Self { count: 0 }.one(vm, subject.clone(), search, replace).map(Value::from)
            }
            _ => Self::run_on_any(vm, search, replace, subject, count),
        }
    }

    #[inline(never)]
    fn run_on_any(vm: &mut Vm, search: &Value, replace: &Value, subject: &Value, count: Option<&Ref>) -> Result<Value> {
        if search.tag() == Tag::Str && replace.tag() == Tag::Array {
            return Err(vm.argument_type_error(2, "must be of type string when argument #1 ($search) is a string"));
        }
        let mut replacer = Self { count: 0 };
        let mut replace_in = |subject: &Value| {
            let subject = text_of(vm, subject)?;
            replacer.each(vm, subject, search, replace).map(Value::from)
        };
        let result = match subject.as_array() {
            None => replace_in(subject)?,
            Some(subjects) => {
                let mut results = Array::new();
                for (key, subject) in subjects {
                    results.set(key, replace_in(subject)?);
                }
                results.into()
            }
        };
        if let Some(count) = count {
            vm.assign_reference(count, replacer.count.into())?;
        }
        Ok(result)
    }
}

/// Replaces one byte with another, from `start` on.
fn exchange_byte(mut text: Str, start: usize, from: u8, to: u8) -> Str {
    text.make_mut()[start..].iter_mut().for_each(|byte| *byte = if *byte == from { to } else { *byte });
    text
}

#[inline(always)]
fn text_of(vm: &mut Vm, value: &Value) -> Result<Str> {
    value.as_str().map_or_else(|| vm.to_str(&value.copied()), |text| Ok(text.clone()))
}

#[php_function(pure, returns = "array|string")]
fn str_replace(
    vm: &mut Vm,
    #[ty("array|string")] search: &Value,
    #[ty("array|string")] replace: &Value,
    #[ty("array|string")] subject: &Value,
    count: Option<&Ref>,
) -> Result<Value> {
    Replacer::<false>::run(vm, search, replace, subject, count)
}

#[php_function(pure, returns = "array|string")]
fn str_ireplace(
    vm: &mut Vm,
    #[ty("array|string")] search: &Value,
    #[ty("array|string")] replace: &Value,
    #[ty("array|string")] subject: &Value,
    count: Option<&Ref>,
) -> Result<Value> {
    Replacer::<true>::run(vm, search, replace, subject, count)
}

#[php_function(pure)]
fn strtr(
    vm: &mut Vm,
    frame: &Frame,
    string: &Str,
    #[ty("array|string")] from: &Value,
    to: Option<&[u8]>,
) -> Result<Str> {
    match (from.view(), to) {
        (View::Str(from), Some(to)) => Ok(translate_bytes(string, from, to)),
        (View::Array(pairs), None) => translate_pairs(vm, string, pairs),
        (_, Some(_)) => Err(vm.argument_type_error(2, "must be of type string, array given")),
        (_, None) => {
            let given = ops::value_name(&frame.args()[1]);
            Err(vm.argument_type_error(2, format_args!("must be of type array, {given} given")))
        }
    }
}

fn translate_bytes(string: &Str, from: &[u8], to: &[u8]) -> Str {
    if let (&[from], &[to, ..]) = (from, to) {
        let first = bytes::find(string, &[from]);
        return first.map_or_else(|| string.clone(), |first| exchange_byte(string.clone(), first, from, to));
    }
    let sources = ByteSet::of(&from[..from.len().min(to.len())]);
    let Some(first) = string.iter().position(|&byte| sources.has(byte)) else { return string.clone() };
    let mut table: [u8; 256] = core::array::from_fn(|byte| byte as u8);
    from.iter().zip(to).for_each(|(&from, &to)| table[usize::from(from)] = to);
    let mut result = string.clone();
    result.make_mut()[first..].iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]);
    result
}

/// Up to this many keys are compared with the text, and more are looked up by hash.
const FEW_PAIRS: usize = u8::BITS as usize;

fn translate_pairs(vm: &mut Vm, string: &Str, pairs: &Array) -> Result<Str> {
    if string.is_empty() {
        return Ok(string.clone());
    }
    if pairs.len() > FEW_PAIRS {
        return translate_by_lookup(vm, string, pairs);
    }
    // Bit `i` of a byte's entry tells that key `i` starts with it.
    let (mut starting_with, mut few) = ([0u8; 256], [None; FEW_PAIRS]);
    for (index, (key, replacement)) in pairs.iter().enumerate() {
        match key {
            KeyRef::Str(key) if let Some(&first) = key.first() => {
                starting_with[usize::from(first)] |= 1 << index;
                few[index] = Some((key, replacement));
            }
            _ => return translate_by_lookup(vm, string, pairs),
        }
    }
    let longest = |rest: &[u8]| {
        let (mut likely, mut longest) = (starting_with[usize::from(rest[0])], None);
        while likely != 0 {
            if let Some((key, replacement)) = few[likely.trailing_zeros() as usize]
                && longest.is_none_or(|(len, _)| len < key.len())
                && rest.get(..key.len()).is_some_and(|start| bytes_equal(start, key))
            {
                longest = Some((key.len(), replacement));
            }
            likely &= likely - 1;
        }
        longest
    };
    translate(vm, string, |byte| starting_with[usize::from(byte)] != 0, longest)
}

fn translate_by_lookup(vm: &mut Vm, string: &Str, pairs: &Array) -> Result<Str> {
    // Bit `i` tells that a key has `i` bytes; the lengths that have no bit are listed in order.
    let (mut is_first, mut short_lengths, mut long_lengths) = ([false; 256], 0u64, Vec::new());
    for key in pairs.keys() {
        let (first, len) = match key {
            KeyRef::Str(text) => (text.first().copied(), text.len()),
            KeyRef::Int(number) => {
                let text = ops::IntText::new(number);
                (Some(text[0]), text.len())
            }
        };
        match first {
            None => vm.function_warning("Ignoring replacement of empty string"),
            Some(first) => {
                is_first[usize::from(first)] = true;
                if len < u64::BITS as usize {
                    short_lengths |= 1 << len;
                } else if let Err(place) = long_lengths.binary_search(&len) {
                    long_lengths.insert(place, len);
                }
            }
        }
    }
    let lookup = |key: &[u8]| {
        phpr_engine::value::array::integer_key(key).map_or_else(|| pairs.get_named(key), |it| pairs.get(it))
    };
    let longest = |rest: &[u8]| {
        let mut untried = short_lengths;
        let short = core::iter::from_fn(|| untried.checked_ilog2().inspect(|len| untried ^= 1 << len));
        let mut lengths = long_lengths.iter().rev().copied().chain(short.map(|len| len as usize));
        lengths.find_map(|len| Some((len, lookup(rest.get(..len)?)?)))
    };
    translate(vm, string, |byte| is_first[usize::from(byte)], longest)
}

/// `longest` gives the length and the replacement of the longest key at the start of a text.
#[inline(always)]
fn translate<'a>(
    vm: &mut Vm,
    string: &Str,
    starts_a_key: impl Fn(u8) -> bool,
    longest: impl Fn(&[u8]) -> Option<(usize, &'a Value)>,
) -> Result<Str> {
    let (text, mut result, mut copied, mut position) = (string.as_bytes(), None::<StrBuf>, 0, 0);
    while let Some(skipped) = text[position..].iter().position(|&byte| starts_a_key(byte)) {
        position += skipped;
        let Some((len, replacement)) = longest(&text[position..]) else {
            position += 1;
            continue;
        };
        let result = result.get_or_insert_with(|| StrBuf::with_capacity(string.len() + 16));
        let replacement = text_of(vm, replacement)?;
        if replacement.len() > 64 {
            bytes::reserve(vm, replacement.len(), 1, result.len())?;
        }
        result.append(&text[copied..position]);
        result.append(replacement);
        position += len;
        copied = position;
    }
    let Some(mut result) = result else { return Ok(string.clone()) };
    result.append(&string[copied..]);
    Ok(result.finish())
}
