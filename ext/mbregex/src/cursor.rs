//! The request's one search in progress.

use std::rc::Rc;

use phpr_engine::prelude::*;

use crate::found::find;
use crate::onig::{Regex, Text};
use crate::pattern::{Encoding, Options, compiled};

#[derive(Default)]
struct Cursor {
    regex: Option<Rc<Regex>>,
    subject: Option<Rc<Text>>,
    position: usize,
    groups: Option<Array>,
}

/// Tells whether the pattern, if one is given, compiled.
fn choose_pattern(vm: &mut Vm, pattern: Option<&[u8]>, options: Option<&[u8]>) -> Result<bool> {
    let options = Options::parse(vm, options)?;
    let Some(pattern) = pattern else { return Ok(true) };
    let regex = compiled(vm, pattern, options);
    vm.state::<Cursor>().regex.clone_from(&regex);
    Ok(regex.is_some())
}

#[php_function]
fn mb_ereg_search_init(vm: &mut Vm, string: &Str, pattern: Option<&[u8]>, options: Option<&[u8]>) -> Result<bool> {
    if pattern.is_some_and(<[u8]>::is_empty) {
        return Err(vm.argument_error(2, "must not be empty"));
    }
    if !choose_pattern(vm, pattern, options)? {
        return Ok(false);
    }
    let is_valid = Encoding::current(vm).checker.is_valid(string);
    let cursor = vm.state::<Cursor>();
    (cursor.subject, cursor.groups) = (Text::new(string).map(Rc::new), None);
    cursor.position = if is_valid { 0 } else { string.len() };
    Ok(is_valid)
}

/// Moves past the next match, and gives its offset and length.
#[php_function]
fn mb_ereg_search_pos(vm: &mut Vm, pattern: Option<&[u8]>, options: Option<&[u8]>) -> Result<OrFalse<Array>> {
    vm.state::<Cursor>().groups = None;
    if !choose_pattern(vm, pattern, options)? {
        return Ok(None);
    }
    let Cursor { regex, subject, position, .. } = vm.state::<Cursor>();
    let (regex, subject, position) = (regex.clone(), subject.clone(), *position);
    let regex = regex.ok_or_else(|| vm.error("No pattern was provided"))?;
    let subject = subject.ok_or_else(|| vm.error("No string was provided"))?;
    let found = match find(vm, &regex, &subject, position) {
        Ok(found) => found.map(|found| (found.whole(), found.to_array(|text| text.map_or(Value::FALSE, Value::from)))),
        Err(complaint) => {
            vm.function_warning(format_args!("mbregex search failure in mbregex_search(): {complaint}"));
            return Ok(None);
        }
    };
    let (place, groups) = found.unzip();
    let cursor = vm.state::<Cursor>();
    (cursor.position, cursor.groups) = (place.as_ref().map_or(subject.bytes().len(), |place| place.end), groups);
    Ok(place.map(|place| Array::from_iter([place.start, place.len()])))
}

#[php_function]
fn mb_ereg_search(vm: &mut Vm, pattern: Option<&[u8]>, options: Option<&[u8]>) -> Result<bool> {
    Ok(mb_ereg_search_pos(vm, pattern, options)?.is_some())
}

#[php_function]
fn mb_ereg_search_regs(vm: &mut Vm, pattern: Option<&[u8]>, options: Option<&[u8]>) -> Result<OrFalse<Array>> {
    mb_ereg_search_pos(vm, pattern, options).map(|_| mb_ereg_search_getregs(vm))
}

#[php_function]
fn mb_ereg_search_getregs(vm: &mut Vm) -> OrFalse<Array> {
    vm.state::<Cursor>().groups.clone()
}

#[php_function]
fn mb_ereg_search_getpos(vm: &mut Vm) -> usize {
    vm.state::<Cursor>().position
}

#[php_function]
fn mb_ereg_search_setpos(vm: &mut Vm, offset: i64) -> Result<bool> {
    let len = vm.state::<Cursor>().subject.as_ref().map(|subject| subject.bytes().len() as i64);
    let position = if offset < 0 { offset + len.unwrap_or(0) } else { offset };
    let position = usize::try_from(position).ok().filter(|_| len.is_none_or(|len| position <= len));
    vm.state::<Cursor>().position = position.ok_or_else(|| vm.argument_error(1, "is out of range"))?;
    Ok(true)
}
