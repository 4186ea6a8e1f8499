//! Text forms of the tokens and the tree, for `--dump`.

use alloc::format;
use alloc::string::String;
use core::fmt::Write;

use bstr::BStr;

use crate::{Arena, Lexer, Options, SyntaxError, parse};

/// One line for each token: its line, kind and text.
pub fn dump_tokens(source: &[u8], options: &Options) -> String {
    let mut dump = String::new();
    for token in Lexer::new(source, options) {
        let kind = token.kind.constant_name().unwrap_or("");
        let _ = writeln!(dump, "{:>4}  {kind:<28} {:?}", token.line, BStr::new(token.text(source)));
    }
    dump
}

/// The syntax tree, indented.
pub fn dump_ast(source: &[u8], options: &Options) -> Result<String, SyntaxError> {
    let arena = Arena::new();
    let statements = parse(source, options, &arena).statements?;
    Ok(format!("{statements:#?}\n"))
}
