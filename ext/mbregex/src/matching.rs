//! Matching, splitting and replacing.

use phpr_engine::prelude::*;

use crate::found::{Found, find, unless_empty};
use crate::onig::Anchor;
use crate::pattern::{Encoding, Options, checked, compiled, limits};

fn test(
    vm: &mut Vm,
    pattern: &[u8],
    string: &[u8],
    matches: Option<&Ref>,
    adjust: fn(Options) -> Options,
) -> Result<bool> {
    if pattern.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    let options = adjust(Options::parse(vm, None)?);
    let found = checked(vm, string).and_then(|subject| {
        let regex = compiled(vm, pattern, options)?;
        find(vm, &regex, &subject, 0).ok()?.map(|found| found.to_array(unless_empty))
    });
    matches.map_or(Ok(()), |matches| vm.assign_reference(matches, found.clone().unwrap_or_default().into()))?;
    Ok(found.is_some())
}

#[php_function]
fn mb_ereg(vm: &mut Vm, pattern: &[u8], string: &[u8], matches: Option<&Ref>) -> Result<bool> {
    test(vm, pattern, string, matches, |options| options)
}

#[php_function]
fn mb_eregi(vm: &mut Vm, pattern: &[u8], string: &[u8], matches: Option<&Ref>) -> Result<bool> {
    test(vm, pattern, string, matches, Options::ignoring_case)
}

#[php_function]
fn mb_ereg_match(vm: &mut Vm, pattern: &[u8], string: &[u8], options: Option<&[u8]>) -> Result<bool> {
    let options = Options::parse(vm, options)?;
    let Some((subject, regex)) = checked(vm, string).and_then(|it| Some((it, compiled(vm, pattern, options)?))) else {
        return Ok(false);
    };
    Ok(matches!(regex.find(&subject, 0, Anchor::AtPosition, limits(vm)), Ok(Some(_))))
}

#[php_function]
fn mb_split(vm: &mut Vm, pattern: &[u8], string: &[u8], #[default(-1)] limit: i64) -> Result<OrFalse<Array>> {
    let options = Options::parse(vm, None)?;
    let Some((subject, regex)) = checked(vm, string).and_then(|it| Some((it, compiled(vm, pattern, options)?))) else {
        return Ok(None);
    };
    let (mut pieces, mut start, mut position) = (Array::new(), 0, 0);
    while (limit < 0 || pieces.len() as i64 + 1 < limit) && position < string.len() {
        let complaint = match find(vm, &regex, &subject, position).map(|found| found.map(|found| found.whole())) {
            Ok(None) => break,
            Ok(Some(separator)) if separator.end <= position => {
                position += 1;
                continue;
            }
            Ok(Some(separator)) if (start..string.len()).contains(&separator.start) => {
                pieces.push(&string[start..separator.start]);
                (start, position) = (separator.end, separator.end);
                continue;
            }
            Ok(_) => "no support in this configuration".into(),
            Err(complaint) => complaint,
        };
        vm.function_warning(format_args!("mbregex search failure in mbsplit(): {complaint}"));
        return Ok(None);
    }
    pieces.push(&string[start..]);
    Ok(Some(pieces))
}

fn replace(
    vm: &mut Vm,
    pattern: &[u8],
    string: &[u8],
    options: Options,
    mut with: impl FnMut(&mut Vm, &Found) -> Result<Str>,
) -> Result<Value> {
    let Some(subject) = checked(vm, string) else { return Ok(Value::NULL) };
    let Some(regex) = compiled(vm, pattern, options) else { return Ok(Value::FALSE) };
    let (mut result, mut copied, mut position) = (StrBuf::new(), 0, 0);
    loop {
        let found = match find(vm, &regex, &subject, position) {
            Ok(Some(found)) => found,
            Ok(None) => break,
            Err(complaint) => {
                vm.function_warning(format_args!("mbregex search failure in php_mbereg_replace_exec(): {complaint}"));
                return Ok(Value::FALSE);
            }
        };
        let place = found.whole();
        result.append(&string[copied..place.start.max(copied)]);
        result.append(with(vm, &found)?);
        vm.reserve_memory(result.len())?;
        // As in PHP, the step past an empty match is one byte, even inside a character.
        (copied, position) = (place.end.max(copied), place.end.max(position + 1));
    }
    result.append(&string[copied..]);
    Ok(result.into())
}

fn replace_by_template(vm: &mut Vm, pattern: &[u8], template: &[u8], string: &[u8], options: Options) -> Result<Value> {
    let encoding = Encoding::current(vm).checker;
    replace(vm, pattern, string, options, |_, found| Ok(found.expand(template, encoding)))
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
    let options = Options::parse(vm, options)?.ignoring_case();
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
    replace(vm, pattern, string, options, |vm, found| {
        let groups = found.to_array(|text| text.unwrap_or_default().into());
        vm.call(callback, &[groups.into()]).and_then(|replacement| vm.to_str(&replacement))
    })
}
