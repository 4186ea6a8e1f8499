//! Comma-separated values.

use phpr_engine::prelude::*;

use crate::stream::with_stream;

#[derive(Clone, Copy)]
struct Dialect {
    separator: u8,
    enclosure: u8,
    /// It only keeps the next byte from closing a field, and stays in the text.
    escape: Option<u8>,
}

impl Dialect {
    /// From three arguments in a row, the first at `position`.
    fn new(vm: &mut Vm, position: usize, separator: &[u8], enclosure: &[u8], escape: Option<&[u8]>) -> Result<Dialect> {
        let [separator] = *separator else { return Err(vm.argument_error(position, "must be a single character")) };
        let [enclosure] = *enclosure else { return Err(vm.argument_error(position + 1, "must be a single character")) };
        let escape = escape.unwrap_or_else(|| {
            vm.function_deprecated("the $escape parameter must be provided as its default value will change");
            b"\\"
        });
        if escape.len() > 1 {
            return Err(vm.argument_error(position + 2, "must be empty or a single character"));
        }
        vm.check().map(|()| Dialect { separator, enclosure, escape: escape.first().copied() })
    }
}

fn without_line_ending(line: &[u8]) -> &[u8] {
    match line {
        [bare @ .., b'\r', b'\n'] | [bare @ .., b'\n' | b'\r'] | bare => bare,
    }
}

/// Copies an enclosed field's text from `line[at..]`. Returns where it closes, unless it goes on past the line.
fn copy_enclosed(line: &[u8], mut at: usize, dialect: Dialect, field: &mut StrBuf) -> Option<usize> {
    loop {
        let (kept, used) = match without_line_ending(line)[at..] {
            [] => {
                field.append(&line[at..]);
                return None;
            }
            [first, second, ..] if first == dialect.enclosure && second == first => (1, 2),
            [first, ..] if first == dialect.enclosure => return Some(at + 1),
            [first, _, ..] if Some(first) == dialect.escape => (2, 2),
            _ => (1, 1),
        };
        field.append(&line[at..at + kept]);
        at += used;
    }
}

fn parse_record(mut line: Str, dialect: Dialect, mut next_line: impl FnMut() -> Option<Str>) -> Array {
    if without_line_ending(&line).is_empty() {
        return Array::from_iter([Value::NULL]);
    }
    let (mut fields, mut at) = (Array::new(), 0);
    loop {
        let blanks = line[at..].iter().take_while(|&&byte| byte != dialect.separator && ops::is_space(byte)).count();
        let is_enclosed = without_line_ending(&line).get(at + blanks) == Some(&dialect.enclosure);
        let mut field = StrBuf::new();
        if is_enclosed {
            at += blanks + 1;
            at = loop {
                match copy_enclosed(&line, at, dialect, &mut field) {
                    Some(end) => break end,
                    None => (line, at) = (next_line().unwrap_or_default(), 0),
                }
                if line.is_empty() {
                    break 0;
                }
            };
        }
        let rest = &without_line_ending(&line)[at..];
        let end = memchr::memchr(dialect.separator, rest);
        let text = &rest[..end.unwrap_or(rest.len())];
        field.append(if is_enclosed { text } else { without_line_ending(text) });
        fields.push(field);
        match end {
            Some(end) => at += end + 1,
            None => return fields,
        }
    }
}

fn append_field(line: &mut StrBuf, field: &[u8], dialect: Dialect) {
    let is_special = |&byte: &u8| {
        [dialect.separator, dialect.enclosure, b'\n', b'\r', b'\t', b' '].contains(&byte)
            || Some(byte) == dialect.escape
    };
    if !field.iter().any(is_special) {
        return line.append(field);
    }
    line.push(dialect.enclosure);
    let mut is_escaped = false;
    for &byte in field {
        if byte == dialect.enclosure && !is_escaped && Some(byte) != dialect.escape {
            line.push(byte);
        }
        is_escaped = Some(byte) == dialect.escape;
        line.push(byte);
    }
    line.push(dialect.enclosure);
}

#[php_function]
fn str_getcsv(
    vm: &mut Vm,
    string: &Str,
    #[default(",")] separator: &[u8],
    #[default("\"")] enclosure: &[u8],
    #[optional]
    #[constant(r#""\\""#)]
    escape: Option<&[u8]>,
) -> Result<Array> {
    Dialect::new(vm, 2, separator, enclosure, escape).map(|dialect| parse_record(string.clone(), dialect, || None))
}

#[php_function]
fn fgetcsv(
    vm: &mut Vm,
    stream: &Resource,
    length: Option<i64>,
    #[default(",")] separator: &[u8],
    #[default("\"")] enclosure: &[u8],
    #[optional]
    #[constant(r#""\\""#)]
    escape: Option<&[u8]>,
) -> Result<OrFalse<Array>> {
    with_stream(vm, stream, |vm, stream| {
        let dialect = Dialect::new(vm, 3, separator, enclosure, escape)?;
        let limit = match length {
            None | Some(0) => usize::MAX,
            Some(length) if (1..i64::MAX).contains(&length) => length as usize,
            Some(_) => return Err(vm.argument_error(2, format_args!("must be between 0 and {}", i64::MAX - 1))),
        };
        Ok(stream.read_line(vm, limit).map(|line| parse_record(line, dialect, || stream.read_line(vm, usize::MAX))))
    })?
}

#[php_function]
fn fputcsv(
    vm: &mut Vm,
    stream: &Resource,
    fields: &Array,
    #[default(",")] separator: &[u8],
    #[default("\"")] enclosure: &[u8],
    #[optional]
    #[constant(r#""\\""#)]
    escape: Option<&[u8]>,
    #[default("\n")] eol: &[u8],
) -> Result<OrFalse<usize>> {
    let (dialect, mut line) = (Dialect::new(vm, 3, separator, enclosure, escape)?, StrBuf::new());
    for (index, field) in fields.values().enumerate() {
        if index > 0 {
            line.push(dialect.separator);
        }
        append_field(&mut line, &vm.to_str(field.target())?, dialect);
    }
    line.append(eol);
    with_stream(vm, stream, |vm, stream| stream.write(vm, &line))
}
