//! `use` statements.

use bstr::BStr;

use super::{Parser, Result};
use crate::TokenKind as T;
use crate::ast::{Import, SymbolKind, Text};

impl<'a> Parser<'a> {
    fn symbol_kind(&mut self) -> Option<SymbolKind> {
        if self.eat(T::Function) {
            Some(SymbolKind::Function)
        } else {
            self.eat(T::Const).then_some(SymbolKind::Constant)
        }
    }

    fn alias(&mut self) -> Result<Option<Text<'a>>> {
        self.eat(T::As).then(|| self.plain_identifier()).transpose()
    }

    fn imported_name(&mut self) -> Result<Text<'a>> {
        const NAMES: &[T] = &[T::Identifier, T::FullyQualifiedName, T::QualifiedName];
        if NAMES.contains(&self.token.kind) { Ok(self.take_name().text) } else { Err(self.unexpected(NAMES)) }
    }

    /// What follows `use`, with the semicolon.
    pub(super) fn imports(&mut self) -> Result<&'a [Import<'a>]> {
        let stated_kind = self.symbol_kind();
        if stated_kind.is_none() && !self.token.kind.is_name() {
            return Err(self.unexpected(&[]));
        }
        if self.peek(1) == T::Backslash {
            return self.import_group(stated_kind);
        }
        let kind = stated_kind.unwrap_or(SymbolKind::Class);
        let imports = self
            .separated(T::Comma, |parser| Ok(Import { kind, name: parser.imported_name()?, alias: parser.alias()? }))?;
        self.expect_end_of_list()?;
        Ok(imports)
    }

    fn import_group(&mut self, group_kind: Option<SymbolKind>) -> Result<&'a [Import<'a>]> {
        const NAMES: &[T] = &[T::Identifier, T::QualifiedName];
        const NAMES_AND_KINDS: &[T] = &[T::Identifier, T::QualifiedName, T::Function, T::Const];
        let prefix = self.imported_name()?;
        self.advance();
        self.expect(T::OpenBrace)?;
        let starts = if group_kind.is_some() { NAMES } else { NAMES_AND_KINDS };
        let imports = self.comma_list(
            |kind| starts.contains(&kind),
            |parser| {
                let kind = group_kind.or_else(|| parser.symbol_kind());
                if !NAMES.contains(&parser.token.kind) {
                    return Err(parser.unexpected(if kind.is_some() { NAMES } else { starts }));
                }
                let name = parser.arena.alloc_slice_copy(&[prefix, &b"\\"[..], parser.take_name().text].concat());
                Ok(Import { kind: kind.unwrap_or(SymbolKind::Class), name: BStr::new(name), alias: parser.alias()? })
            },
        )?;
        self.expect(T::CloseBrace)?;
        self.expect(T::Semicolon)?;
        Ok(imports)
    }
}
