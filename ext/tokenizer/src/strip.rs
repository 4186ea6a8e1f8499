//! Source without its comments and layout.

use phpr_engine::prelude::*;
use phpr_syntax::{Lexer, TokenKind};

use crate::highlight::read_source;
use crate::tokens::syntax_options;

#[php_function]
pub fn php_strip_whitespace(vm: &mut Vm, filename: &Str) -> Result<Str> {
    let source = read_source(vm, filename)?.unwrap_or_default();
    let mut tokens = Lexer::new(&source, &syntax_options(vm));
    let (mut stripped, mut after_space) = (StrBuf::new(), false);
    while let Some(token) = tokens.next() {
        match token.kind {
            TokenKind::Comment | TokenKind::DocComment => continue,
            TokenKind::Whitespace if after_space => {}
            TokenKind::Whitespace => stripped.append(b" "),
            TokenKind::HeredocEnd => {
                stripped.append(token.text(&source));
                let follower = tokens.next().filter(|next| next.kind != TokenKind::Whitespace);
                stripped.append(follower.map_or(&[][..], |next| next.text(&source)));
                stripped.append(b"\n");
            }
            _ => stripped.append(token.text(&source)),
        }
        after_space = matches!(token.kind, TokenKind::Whitespace | TokenKind::HeredocEnd);
    }
    Ok(stripped.finish())
}
