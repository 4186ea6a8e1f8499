//! The syntax of `php.ini`, which `-d` and `parse_ini_string` share.

mod parser;
mod scanner;

use alloc::string::String;
use core::fmt;

use parser::Parser;
use phpr_engine::prelude::*;

pub const INI_SCANNER_NORMAL: i64 = 0;
pub const INI_SCANNER_RAW: i64 = 1;
pub const INI_SCANNER_TYPED: i64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Normal,
    /// Values are taken as written.
    Raw,
    /// Keywords and numbers keep their types.
    Typed,
}

impl Mode {
    /// `None`, with a warning, for a number that is no mode.
    pub fn from_argument(vm: &mut Vm, mode: i64) -> Option<Mode> {
        match mode {
            INI_SCANNER_NORMAL => Some(Mode::Normal),
            INI_SCANNER_RAW => Some(Mode::Raw),
            INI_SCANNER_TYPED => Some(Mode::Typed),
            _ => {
                vm.warning("Invalid scanner mode");
                None
            }
        }
    }
}

pub enum Statement {
    Section(Str),
    /// `name = value`, or `name[offset] = value`.
    Entry {
        name: Str,
        offset: Option<Str>,
        value: Value,
    },
}

pub struct SyntaxError {
    found: String,
    file: Str,
    line: u32,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "syntax error, unexpected {} in {} on line {}", self.found, self.file, self.line)
    }
}

/// Shows `visit` each statement as it is read, up to the first error.
pub fn read(
    vm: &mut Vm,
    text: &[u8],
    file: &Str,
    mode: Mode,
    mut visit: impl FnMut(&mut Vm, Statement),
) -> core::result::Result<(), SyntaxError> {
    if let Some(encoding) = phpr_engine::runtime::wide_encoding(text) {
        let found = alloc::format!("{encoding} text (save the file as UTF-8)");
        return Err(SyntaxError { found, file: file.clone(), line: 1 });
    }
    let mut parser = Parser::new(vm, text.split(|&byte| byte == 0).next().unwrap_or_default(), mode);
    loop {
        match parser.statement() {
            Ok(Some(statement)) => visit(parser.vm, statement),
            Ok(None) => return Ok(()),
            Err(found) => return Err(SyntaxError { found, file: file.clone(), line: parser.scanner.line }),
        }
    }
}

pub fn add_entry(table: &mut Array, name: &Str, offset: Option<Str>, value: Value) {
    let slot = table.entry(KeyRef::normalized(name));
    let Some(offset) = offset else { return slot.set(value) };
    let mut list = slot.take().into_array().unwrap_or_default();
    if offset.is_empty() {
        list.try_push(value);
    } else {
        list.set(KeyRef::normalized(&offset), value);
    }
    slot.set(list.into());
}

/// The entries; or `None`, after a warning that names `file`.
pub fn parse(vm: &mut Vm, text: &[u8], file: &Str, mode: Mode, with_sections: bool) -> Option<Array> {
    let (mut all, mut section) = (Array::new(), None::<Str>);
    let outcome = read(vm, text, file, mode, |_, statement| match statement {
        Statement::Section(title) if with_sections => all.set(KeyRef::normalized(section.insert(title)), Array::new()),
        Statement::Section(_) => {}
        Statement::Entry { name, offset, value } => {
            match section.as_ref().and_then(|title| all.get_mut(KeyRef::normalized(title))?.as_array_mut()) {
                Some(table) => add_entry(table, &name, offset, value),
                None => add_entry(&mut all, &name, offset, value),
            }
        }
    });
    outcome.map_err(|error| vm.warning(error)).ok().map(|()| all)
}
