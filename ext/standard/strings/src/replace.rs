//! Replacing substrings.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

use crate::bytes::{self, ByteSet};

type Finder = fn(&[u8], &[u8]) -> Option<usize>;

struct Replacer {
    find: Finder,
    count: usize,
}

impl Replacer {
    fn one(&mut self, vm: &mut Vm, subject: Str, search: &[u8], replacement: &[u8]) -> Result<Str> {
        let mut found = if search.is_empty() { None } else { (self.find)(&subject, search) };
        if found.is_none() {
            return Ok(subject);
        }
        let growth = replacement.len().saturating_sub(search.len());
        let (mut result, mut rest) = (StrBuf::with_capacity(subject.len() + growth), subject.as_bytes());
        while let Some(start) = found {
            if growth > 64 {
                bytes::reserve(vm, growth, 1, result.len())?;
            }
            result.append(&rest[..start]);
            result.append(replacement);
            rest = &rest[start + search.len()..];
            found = (self.find)(rest, search);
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

    fn run(find: Finder, vm: &mut Vm, [search, replace, subject]: [&Value; 3], count: Option<&Ref>) -> Result<Value> {
        if search.tag() == Tag::Str && replace.tag() == Tag::Array {
            return Err(vm.argument_type_error(2, "must be of type string when argument #1 ($search) is a string"));
        }
        let mut replacer = Self { find, count: 0 };
        if let ([Some(search), Some(replace), Some(subject)], None) =
            ([search, replace, subject].map(Value::as_str), count)
        {
            return replacer.one(vm, subject.clone(), search, replace).map(Value::from);
        }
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

#[inline]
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
    Replacer::run(bytes::find, vm, [search, replace, subject], count)
}

#[php_function(pure, returns = "array|string")]
fn str_ireplace(
    vm: &mut Vm,
    #[ty("array|string")] search: &Value,
    #[ty("array|string")] replace: &Value,
    #[ty("array|string")] subject: &Value,
    count: Option<&Ref>,
) -> Result<Value> {
    Replacer::run(bytes::find_ignoring_case, vm, [search, replace, subject], count)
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
    let sources = ByteSet::of(&from[..from.len().min(to.len())]);
    let Some(first) = string.iter().position(|&byte| sources.has(byte)) else { return string.clone() };
    let mut table: [u8; 256] = core::array::from_fn(|byte| byte as u8);
    from.iter().zip(to).for_each(|(&from, &to)| table[usize::from(from)] = to);
    let mut result = string.clone();
    result.make_mut()[first..].iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]);
    result
}

fn translate_pairs(vm: &mut Vm, string: &Str, pairs: &Array) -> Result<Str> {
    if string.is_empty() {
        return Ok(string.clone());
    }
    let (mut first_bytes, mut lengths) = (ByteSet::default(), Vec::new());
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
                first_bytes.insert(first);
                if let Err(place) = lengths.binary_search(&len) {
                    lengths.insert(place, len);
                }
            }
        }
    }
    let lookup = |key: &[u8]| {
        phpr_engine::value::array::integer_key(key).map_or_else(|| pairs.get_named(key), |it| pairs.get(it))
    };
    let (mut result, mut copied, mut position) = (None::<StrBuf>, 0, 0);
    while let Some(skipped) = string[position..].iter().position(|&byte| first_bytes.has(byte)) {
        position += skipped;
        let longest = lengths.iter().rev().find_map(|&len| Some((len, lookup(string[position..].get(..len)?)?)));
        let Some((len, replacement)) = longest else {
            position += 1;
            continue;
        };
        let result = result.get_or_insert_with(|| StrBuf::with_capacity(string.len() + 16));
        let replacement = text_of(vm, replacement)?;
        if replacement.len() > 64 {
            bytes::reserve(vm, replacement.len(), 1, result.len())?;
        }
        result.append(&string[copied..position]);
        result.append(replacement);
        position += len;
        copied = position;
    }
    let Some(mut result) = result else { return Ok(string.clone()) };
    result.append(&string[copied..]);
    Ok(result.finish())
}
