//! How a file object reads its next line or record.

use phpr_engine::prelude::*;

use super::file::{Stream, call_on_stream, with_stream};
use super::{pathname, with_entry};
use crate::state::overridden;

pub const DROP_NEW_LINE: i64 = 1;
pub const READ_AHEAD: i64 = 2;
pub const SKIP_EMPTY: i64 = 4;
pub const READ_CSV: i64 = 8;

pub fn has_flag(this: &Object, flag: i64) -> bool {
    with_entry(this, |entry| entry.flags & flag != 0)
}

pub fn is_at_end(vm: &mut Vm, this: &Object) -> Result<bool> {
    call_on_stream(vm, this, "feof", &[]).map(|answer| ops::is_truthy(&answer))
}

pub fn past_the_end(vm: &mut Vm, this: &Object) -> Throw {
    pathname(vm, this)
        .map_or(Throw, |path| vm.throw_new("RuntimeException", format_args!("Cannot read from file {path}")))
}

/// Counts a line, if one was there to be replaced.
fn replace_current(vm: &mut Vm, this: &Object, next: Option<Value>) -> Result<Option<Value>> {
    with_stream(vm, this, |stream: &mut Stream| {
        stream.line_number += i64::from(stream.current.is_some() && next.is_some());
        stream.current.clone_from(&next);
        next
    })
}

/// `None` at the end of the file.
pub fn raw_line(vm: &mut Vm, this: &Object) -> Result<Option<Str>> {
    if is_at_end(vm, this)? {
        return Ok(None);
    }
    let limit =
        with_stream(vm, this, |stream| (stream.max_line_len > 0).then(|| stream.max_line_len.saturating_add(1)))?;
    let line = call_on_stream(vm, this, "fgets", &[limit.into()])?.into_str().unwrap_or_default();
    let bare = line.strip_suffix(b"\n").map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    Ok(Some(bare.filter(|_| has_flag(this, DROP_NEW_LINE)).map_or(line.clone(), Str::from)))
}

pub fn plain_line(vm: &mut Vm, this: &Object) -> Result<Option<Value>> {
    let line = raw_line(vm, this)?;
    replace_current(vm, this, line.map(Value::from))
}

pub fn record(vm: &mut Vm, this: &Object, control: [Str; 3]) -> Result<Option<Value>> {
    let [separator, enclosure, escape] = control.map(Value::from);
    let arguments = [Value::NULL, separator, enclosure, escape];
    while !is_at_end(vm, this)? {
        let record = call_on_stream(vm, this, "fgetcsv", &arguments)?.into_array();
        let is_blank = record.as_ref().is_some_and(|fields| fields.len() == 1 && fields.values().all(Value::is_null));
        let is_empty = record.is_none() || is_blank && has_flag(this, DROP_NEW_LINE);
        let current = replace_current(vm, this, Some(record.unwrap_or_else(|| Array::from_iter([()])).into()))?;
        if !(is_empty && has_flag(this, SKIP_EMPTY)) {
            return Ok(current);
        }
    }
    replace_current(vm, this, None)
}

/// The next element of iteration, which becomes the current one.
pub fn element(vm: &mut Vm, this: &Object) -> Result<Option<Value>> {
    loop {
        let element = match overridden(this, &static_str!("getcurrentline")) {
            _ if has_flag(this, READ_CSV) => {
                with_stream(vm, this, |stream| stream.csv.clone()).and_then(|csv| record(vm, this, csv))?
            }
            Some(method) => {
                replace_current(vm, this, None)?;
                let line = if is_at_end(vm, this)? { None } else { Some(vm.call_method(this, method, &[])?) };
                if let Some(other) = line.as_ref().filter(|line| line.as_str().is_none()) {
                    let (class, given) = (this.class(), ops::value_name(other));
                    let message = format_args!(
                        "{class}::getCurrentLine(): Return value must be of type string, {given} returned"
                    );
                    return Err(vm.type_error(message));
                }
                replace_current(vm, this, line)?
            }
            None => plain_line(vm, this)?,
        };
        if !(has_flag(this, SKIP_EMPTY) && element.as_ref().and_then(Value::as_str).is_some_and(|line| line.is_empty()))
        {
            return Ok(element);
        }
        replace_current(vm, this, None)?;
    }
}
