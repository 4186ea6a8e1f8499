//! Reporting faults, as warnings or on a list that scripts read.

use std::fmt::Display;

use phpr_engine::prelude::*;

pub use crate::error_codes::Code;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum Level {
    Warning = 1,
    Error = 2,
    Fatal = 3,
}

#[derive(Clone, Copy, Default)]
pub struct Position {
    pub line: u32,
    pub column: u32,
    pub offset: usize,
}

#[derive(Clone)]
pub struct Fault {
    pub level: Level,
    pub code: Code,
    pub message: String,
    pub position: Position,
    pub file: Option<Str>,
}

/// How a fault is worded as a warning.
#[derive(Clone, Copy)]
pub enum Style<'a> {
    Silent,
    Bare,
    /// `... in file, line: 1`.
    Located,
    /// Three warnings, which point at the place in this source.
    Excerpt(&'a [u8]),
}

#[derive(Default)]
struct Errors {
    /// Set while a script collects errors in place of warnings.
    collected: Option<Vec<Fault>>,
    last: Option<Fault>,
}

impl Fault {
    pub fn new(level: Level, code: Code, message: impl Display) -> Self {
        Self { level, code, message: message.to_string(), position: Position::default(), file: None }
    }

    /// An error about a node of a tree.
    pub fn about(node: &crate::Node, code: Code, message: impl Display) -> Self {
        let position = Position { line: node.line.get(), ..Position::default() };
        Self { position, file: node.info(|info| info.uri.clone()), ..Self::new(Level::Error, code, message) }
    }

    pub fn report(self, vm: &mut Vm, style: Style<'_>) {
        let errors = vm.state::<Errors>();
        errors.last = Some(self.clone());
        if let Some(collected) = &mut errors.collected {
            return collected.push(self);
        }
        let Self { message, position: Position { line, .. }, .. } = &self;
        match style {
            Style::Silent => {}
            Style::Bare if self.is_of_input() => vm.function_warning(self.with_stage("I/O")),
            Style::Bare => vm.function_warning(message),
            Style::Located => {
                let text =
                    format!("{message} in {}, line: {line}", self.file.clone().unwrap_or_else(|| "Entity".into()));
                if self.level == Level::Warning { vm.function_notice(text) } else { vm.function_warning(text) }
            }
            Style::Excerpt(source) => self.warn_with_excerpt(vm, source),
        }
    }

    fn is_of_input(&self) -> bool {
        matches!(self.code, Code::FileNotLoaded | Code::NetworkRefused)
    }

    fn with_stage(&self, stage: &str) -> String {
        format!("{stage} {} : {}", if self.level == Level::Warning { "warning" } else { "error" }, self.message)
    }

    fn warn_with_excerpt(&self, vm: &mut Vm, source: &[u8]) {
        const EXCERPT_BYTES: usize = 80;
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let mut at = self.position.offset.min(source.len());
        while at > 0 && source.get(at).is_some_and(is_break) {
            at -= 1;
        }
        let start = at - source[..at].iter().rev().take(EXCERPT_BYTES).take_while(|byte| !is_break(byte)).count();
        let excerpt: Vec<u8> =
            source[start..].iter().take_while(|byte| !is_break(byte)).take(EXCERPT_BYTES).copied().collect();
        let stage = match self.code as i32 {
            100 | 200..=205 => "namespace",
            _ if self.is_of_input() => "I/O",
            _ => "parser",
        };
        let line = self.position.line;
        let place = match &self.file {
            Some(file) => format!("{file}:{line}: "),
            None if stage != "parser" => String::new(),
            None => format!("Entity: line {line}: "),
        };
        let width = (self.position.offset - start).min(excerpt.len()).min(EXCERPT_BYTES - 1);
        vm.function_warning(format_args!("{place}{}", self.with_stage(stage)));
        vm.function_warning(Str::from(excerpt));
        vm.function_warning(format_args!("{:width$}^", ""));
    }

    fn into_object(self, vm: &mut Vm) -> Object {
        let slots = [
            (self.level as i64).into(),
            (self.code as i64).into(),
            i64::from(self.position.column).into(),
            (self.message + "\n").into(),
            self.file.unwrap_or_default().into(),
            i64::from(self.position.line).into(),
        ];
        vm.builtin_class(LibXmlError::CLASS).allocate(&slots)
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
    vm.state::<Errors>().last.clone().map(|fault| fault.into_object(vm))
}

#[php_function]
fn libxml_get_errors(vm: &mut Vm) -> Array {
    vm.state::<Errors>().collected.clone().into_iter().flatten().map(|fault| fault.into_object(vm)).collect()
}

#[php_function]
fn libxml_clear_errors(vm: &mut Vm) {
    let errors = vm.state::<Errors>();
    errors.last = None;
    errors.collected.iter_mut().for_each(Vec::clear);
}
