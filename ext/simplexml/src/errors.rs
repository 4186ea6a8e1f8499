//! Reporting parse errors, as warnings or on a list that scripts read.

use alloc::string::String;
use alloc::vec::Vec;

use phpr_engine::prelude::*;

pub const LIBXML_ERR_NONE: i64 = 0;
pub const LIBXML_ERR_WARNING: i64 = 1;
pub const LIBXML_ERR_ERROR: i64 = 2;
pub const LIBXML_ERR_FATAL: i64 = 3;

/// The discriminants are the codes that scripts see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Code {
    Malformed = 1,
    NoRoot = 4,
    ExtraContent = 5,
    BadCharacter = 9,
    UndefinedEntity = 26,
    RepeatedAttribute = 42,
    MismatchedTag = 76,
    UnfinishedTag = 77,
    BadEncoding = 81,
    TooLarge = 114,
    /// The only one that parsing survives.
    UndefinedPrefix = 201,
}

#[derive(Clone)]
pub struct Fault {
    pub code: Code,
    pub message: String,
    pub offset: usize,
}

#[derive(Clone)]
struct Located {
    fault: Fault,
    file: Str,
    line: usize,
    column: usize,
}

#[derive(Default)]
struct Errors {
    /// Set while a script collects errors in place of warnings.
    collected: Option<Vec<Located>>,
    last: Option<Located>,
}

/// `file` is empty for a string.
pub fn report(vm: &mut Vm, fault: Fault, source: &[u8], file: &Str, silently: bool) {
    const CONTEXT_BYTES: usize = 80;
    let (before, after) = source.split_at(fault.offset.min(source.len()));
    let line_start = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
    let located = Located { fault, file: file.clone(), line, column: line_start.len() + 1 };
    let errors = vm.state::<Errors>();
    errors.last = Some(located.clone());
    match &mut errors.collected {
        Some(collected) => collected.push(located),
        None if silently => {}
        None => {
            let Fault { code, message, .. } = located.fault;
            let stage = if code == Code::UndefinedPrefix { "namespace" } else { "parser" };
            let place =
                if file.is_empty() { alloc::format!("Entity: line {line}") } else { alloc::format!("{file}:{line}") };
            let shown = &line_start[line_start.len().saturating_sub(CONTEXT_BYTES)..];
            let context: Vec<u8> = shown
                .iter()
                .chain(after.iter().take_while(|&&byte| byte != b'\n'))
                .copied()
                .take(CONTEXT_BYTES)
                .collect();
            vm.function_warning(format_args!("{place}: {stage} error : {message}"));
            vm.function_warning(Str::from(context));
            vm.function_warning(format_args!("{:width$}^", "", width = shown.len()));
        }
    }
}

pub struct LibXmlError;

#[php_class(name = "LibXMLError")]
#[property(name = "level", ty = "int")]
#[property(name = "code", ty = "int")]
#[property(name = "column", ty = "int")]
#[property(name = "message", ty = "string")]
#[property(name = "file", ty = "string")]
#[property(name = "line", ty = "int")]
impl LibXmlError {}

fn to_object(vm: &mut Vm, Located { fault, file, line, column }: Located) -> Object {
    let level = if fault.code == Code::UndefinedPrefix { LIBXML_ERR_ERROR } else { LIBXML_ERR_FATAL };
    let slots = [
        level.into(),
        (fault.code as i64).into(),
        column.into(),
        (fault.message + "\n").into(),
        file.into(),
        line.into(),
    ];
    vm.builtin_class(LibXmlError::CLASS).allocate(&slots)
}

#[php_function]
fn libxml_use_internal_errors(vm: &mut Vm, use_errors: Option<bool>) -> bool {
    let collected = &mut vm.state::<Errors>().collected;
    let was_collecting = collected.is_some();
    if let Some(collect) = use_errors {
        *collected = collect.then(|| collected.take().unwrap_or_default());
    }
    was_collecting
}

#[php_function(returns = "LibXMLError|false")]
fn libxml_get_last_error(vm: &mut Vm) -> OrFalse<Object> {
    vm.state::<Errors>().last.clone().map(|error| to_object(vm, error))
}

#[php_function]
fn libxml_get_errors(vm: &mut Vm) -> Array {
    vm.state::<Errors>().collected.clone().into_iter().flatten().map(|error| to_object(vm, error)).collect()
}

#[php_function]
fn libxml_clear_errors(vm: &mut Vm) {
    let errors = vm.state::<Errors>();
    errors.last = None;
    errors.collected.iter_mut().for_each(Vec::clear);
}
