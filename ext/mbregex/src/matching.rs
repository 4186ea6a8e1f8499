//! Matching, splitting and replacing. All of it happens in UTF-8.

use std::ops::Range;

use phpr_charsets::pivot;
use phpr_engine::prelude::*;
use phpr_ext_mbstring::settings::encoded;
use phpr_ext_pcre::engine::{Regex, Search};

use crate::pattern::{Options, as_utf8, compiled, encoding};

pub fn find<'a>(vm: &mut Vm, regex: &'a Regex, subject: &'a Str, position: usize) -> Option<Search<'a>> {
    let mut search = phpr_ext_pcre::pattern::search(vm, regex, subject, position);
    (search.advance() == Ok(true)).then_some(search)
}

/// Text back in the script's encoding.
pub fn restored(vm: &mut Vm, text: &[u8]) -> Str {
    let encoding = encoding(vm);
    encoded(vm, encoding, text)
}

fn named_group(search: &Search, name: &[u8]) -> Option<Option<Range<usize>>> {
    let numbers = (0..search.regex.names.len()).filter(|&index| search.regex.names[index].as_deref() == Some(name));
    numbers.map(|number| search.group(number)).reduce(|earlier, later| later.or(earlier))
}

/// The groups by number and then by name. `absent` stands for a numbered one that `is_shown` refuses.
pub fn groups(vm: &mut Vm, search: &Search, is_shown: fn(&Range<usize>) -> bool, absent: Value) -> Array {
    let mut text = |group: Range<usize>| Value::from(restored(vm, &search.subject[group]));
    let numbered = (0..search.regex.group_count)
        .map(|index| search.group(index).filter(is_shown).map_or(absent.clone(), &mut text));
    let mut groups: Array = numbered.collect();
    for name in search.regex.names.iter().flatten() {
        let group = named_group(search, name).flatten().filter(|group| !group.is_empty());
        groups.set(name, group.map_or(Value::FALSE, &mut text));
    }
    groups
}

fn test(vm: &mut Vm, pattern: &[u8], string: &[u8], matches: Option<&Ref>, adjust: fn(&mut Options)) -> Result<bool> {
    if pattern.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    let mut options = Options::parse(vm, None)?;
    adjust(&mut options);
    let found = as_utf8(vm, string).and_then(|subject| {
        let regex = compiled(vm, pattern, options)?;
        find(vm, &regex, &subject, 0).map(|search| groups(vm, &search, |group| !group.is_empty(), Value::FALSE))
    });
    matches.map_or(Ok(()), |matches| vm.assign_reference(matches, found.clone().unwrap_or_default().into()))?;
    Ok(found.is_some())
}

#[php_function]
fn mb_ereg(vm: &mut Vm, pattern: &[u8], string: &[u8], matches: Option<&Ref>) -> Result<bool> {
    test(vm, pattern, string, matches, |_| {})
}

#[php_function]
fn mb_eregi(vm: &mut Vm, pattern: &[u8], string: &[u8], matches: Option<&Ref>) -> Result<bool> {
    test(vm, pattern, string, matches, |options| options.ignores_case = true)
}

#[php_function]
fn mb_ereg_match(vm: &mut Vm, pattern: &[u8], string: &[u8], options: Option<&[u8]>) -> Result<bool> {
    let options = Options::parse(vm, options)?;
    let Some((subject, regex)) = as_utf8(vm, string).and_then(|it| Some((it, compiled(vm, pattern, options)?))) else {
        return Ok(false);
    };
    Ok(find(vm, &regex, &subject, 0).is_some_and(|search| search.whole().start == 0))
}

/// The position after the character at `position`, or past the end.
fn step(subject: &[u8], position: usize) -> usize {
    position + pivot::offset_of(&subject[position..], 1).unwrap_or(1)
}

#[php_function]
fn mb_split(vm: &mut Vm, pattern: &[u8], string: &[u8], #[default(-1)] limit: i64) -> Result<OrFalse<Array>> {
    let options = Options::parse(vm, None)?;
    let Some((subject, regex)) = as_utf8(vm, string).and_then(|it| Some((it, compiled(vm, pattern, options)?))) else {
        return Ok(None);
    };
    let (mut pieces, mut start, mut position) = (Array::new(), 0, 0);
    while (limit < 0 || pieces.len() as i64 + 1 < limit) && position < subject.len() {
        let Some(separator) = find(vm, &regex, &subject, position).map(|search| search.whole()) else { break };
        if separator.start == subject.len() {
            vm.function_warning("mbregex search failure in mbsplit(): no support in this configuration");
            return Ok(None);
        } else if separator.end > position {
            pieces.push(restored(vm, &subject[start..separator.start.max(start)]));
            (start, position) = (separator.end, separator.end);
        } else {
            position = step(&subject, position);
        }
    }
    pieces.push(restored(vm, &subject[start..]));
    Ok(Some(pieces))
}

/// The group that `\1`, `\k<name>` or `\k'name'` at the start of `text` means, and the reference's length.
fn reference(text: &[u8], search: &Search) -> Option<(Option<Range<usize>>, usize)> {
    let numbered = |number: usize| (number < search.regex.group_count).then(|| search.group(number));
    match text {
        [b'\\', digit @ b'0'..=b'9', ..] if *digit == b'0' || search.regex.names.is_empty() => {
            Some((numbered(usize::from(digit - b'0'))?, 2))
        }
        [b'\\', b'k', opening @ (b'<' | b'\''), rest @ ..] => {
            let name = &rest[..rest.iter().position(|&byte| byte == if *opening == b'<' { b'>' } else { b'\'' })?];
            let number =
                str::from_utf8(name).ok()?.parse().ok().filter(|&number| number == 0 || search.regex.names.is_empty());
            Some((number.map_or_else(|| named_group(search, name), numbered)?, name.len() + 4))
        }
        _ => None,
    }
}

fn expand(mut template: &[u8], search: &Search) -> Str {
    let mut result = StrBuf::new();
    while !template.is_empty() {
        let (text, len) = reference(template, search)
            .map_or((&template[..1], 1), |(group, len)| (&search.subject[group.unwrap_or_default()], len));
        result.append(text);
        template = &template[len..];
    }
    result.finish()
}

fn replace(
    vm: &mut Vm,
    pattern: &[u8],
    string: &[u8],
    options: Options,
    mut with: impl FnMut(&mut Vm, &Search) -> Result<Str>,
) -> Result<Value> {
    let Some(subject) = as_utf8(vm, string) else { return Ok(Value::NULL) };
    let Some(regex) = compiled(vm, pattern, options) else { return Ok(Value::FALSE) };
    let (mut result, mut copied, mut position) = (StrBuf::new(), 0, 0);
    while let Some(search) = (position <= subject.len()).then(|| find(vm, &regex, &subject, position)).flatten() {
        let found = search.whole();
        result.append(restored(vm, &subject[copied..found.start.max(copied)]));
        result.append(with(vm, &search)?);
        vm.reserve_memory(result.len())?;
        (copied, position) = (found.end, if found.end > position { found.end } else { step(&subject, position) });
    }
    result.append(restored(vm, &subject[copied..]));
    Ok(result.into())
}

fn replace_by_template(vm: &mut Vm, pattern: &[u8], template: &[u8], string: &[u8], options: Options) -> Result<Value> {
    let template = encoding(vm).decode(template);
    replace(vm, pattern, string, options, |vm, search| Ok(restored(vm, &expand(&template, search))))
}

#[php_function(returns = "string|false|null")]
fn mb_ereg_replace(
    vm: &mut Vm,
    pattern: &[u8],
    replacement: &[u8],
    string: &[u8],
    options: Option<&[u8]>,
) -> Result<Value> {
    let options = Options::parse(vm, options)?;
    replace_by_template(vm, pattern, replacement, string, options)
}

#[php_function(returns = "string|false|null")]
fn mb_eregi_replace(
    vm: &mut Vm,
    pattern: &[u8],
    replacement: &[u8],
    string: &[u8],
    options: Option<&[u8]>,
) -> Result<Value> {
    let mut options = Options::parse(vm, options)?;
    options.ignores_case = true;
    replace_by_template(vm, pattern, replacement, string, options)
}

#[php_function(returns = "string|false|null")]
fn mb_ereg_replace_callback(
    vm: &mut Vm,
    pattern: &[u8],
    callback: &Callable,
    string: &[u8],
    options: Option<&[u8]>,
) -> Result<Value> {
    let options = Options::parse(vm, options)?;
    replace(vm, pattern, string, options, |vm, search| {
        let groups = groups(vm, search, |_| true, Str::empty().into());
        vm.call(callback, &[groups.into()]).and_then(|replacement| vm.to_str(&replacement))
    })
}
