//! `token_get_all`, `token_name` and the `T_*` constants.

use alloc::vec::Vec;

use phpr_engine::builtin::ConstantValue;
use phpr_engine::prelude::*;
use phpr_syntax::{Arena, ErrorClass, Lexer, Options, Token, TokenKind};

const TOKEN_PARSE: i64 = 1;

pub(crate) static CONSTANTS: [(&str, ConstantValue); TokenKind::NAMED.len() + 2] = {
    let mut constants = [("TOKEN_PARSE", ConstantValue::Int(TOKEN_PARSE)); TokenKind::NAMED.len() + 2];
    let mut index = 0;
    while index < TokenKind::NAMED.len() {
        let kind = TokenKind::NAMED[index];
        constants[index] = (kind.constant_name().expect("the kind is named"), ConstantValue::Int(kind.id() as i64));
        index += 1;
    }
    constants[index] = ("T_PAAMAYIM_NEKUDOTAYIM", ConstantValue::Int(TokenKind::DoubleColon.id() as i64));
    constants
};

pub(crate) fn named_kind(id: i64) -> Option<TokenKind> {
    let index = id.checked_sub(TokenKind::NAMED[0].id().into())?;
    TokenKind::NAMED.get(usize::try_from(index).ok()?).copied()
}

pub(crate) fn syntax_options(vm: &mut Vm) -> Options {
    Options { short_open_tag: vm.ini_bool("short_open_tag"), ..Options::default() }
}

/// Throws unless `code` parses, and gives the offsets of the keywords that it uses as identifiers.
fn keywords_as_identifiers(vm: &mut Vm, code: &[u8], options: &Options) -> Result<Vec<u32>> {
    let arena = Arena::new();
    let parsed = phpr_syntax::parse(code, options, &arena);
    let Err(error) = parsed.statements else { return Ok(parsed.keywords_as_identifiers) };
    let class = if error.class == ErrorClass::ParseError { "ParseError" } else { "CompileError" };
    Err(vm.throw_at(class, &Str::empty(), error.line, error.message))
}

pub(crate) fn tokens<'c>(vm: &mut Vm, code: &'c [u8], flags: i64) -> Result<impl Iterator<Item = Token> + use<'c>> {
    let options = syntax_options(vm);
    let identifiers = if flags & TOKEN_PARSE != 0 { keywords_as_identifiers(vm, code, &options)? } else { Vec::new() };
    Ok(Lexer::new(code, &options).map(move |token| match identifiers.binary_search(&token.start) {
        Ok(_) => Token { kind: TokenKind::Identifier, ..token },
        Err(_) => token,
    }))
}

#[php_function]
pub fn token_get_all(vm: &mut Vm, code: &[u8], #[default(0)] flags: i64) -> Result<Array> {
    let mut list = Array::new();
    for token in tokens(vm, code, flags)? {
        let text = Str::new(token.text(code));
        if token.kind < TokenKind::NAMED[0] {
            list.push(text);
            continue;
        }
        let parts = [Value::int(token.kind.id().into()), text.into(), Value::int(token.line.into())];
        list.push(Array::from_iter(parts));
    }
    Ok(list)
}

#[php_function(pure)]
pub fn token_name(id: i64) -> Str {
    named_kind(id).and_then(TokenKind::constant_name).unwrap_or("UNKNOWN").into()
}
