//! String literals and interpolation.

use alloc::vec::Vec;

use bstr::BStr;

use super::{Parser, Result};
use crate::TokenKind as T;
use crate::ast::{Expr, ExprKind};
use crate::literal::{self, HeredocPiece, Indentation};

/// Text stays raw until the closing token is seen, since a heredoc's indentation is not known before.
enum Part<'a> {
    Raw(&'a [u8], u32),
    Embedded(Expr<'a>),
}

fn string(text: &[u8], line: u32) -> Expr<'_> {
    Expr::new(ExprKind::String(BStr::new(text)), line)
}

impl<'a> Parser<'a> {
    pub(super) fn string_literal(&self, text: &'a [u8], line: u32) -> Expr<'a> {
        string(self.literal_filter.map_or(text, |filter| self.arena.alloc_slice_copy(&filter(text))), line)
    }

    fn unescape(&mut self, raw: &'a [u8], quote: Option<u8>, line: u32) -> Result<&'a [u8]> {
        Ok(literal::unescape(raw, quote, line, self.arena, &mut self.warnings)?)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn quoted_string(&mut self) -> Result<Expr<'a>> {
        let token = self.advance();
        let text = match token.text(self.source) {
            [b'\'', raw @ .., _] | [_, b'\'', raw @ .., b'\''] => literal::unescape_single_quoted(raw, self.arena),
            [b'"', raw @ .., _] | [_, _, raw @ .., _] => self.unescape(raw, Some(b'"'), token.line)?,
            _ => unreachable!("the token has both quotes"),
        };
        Ok(self.string_literal(text, token.line))
    }

    pub(super) fn double_quoted_string(&mut self) -> Result<Expr<'a>> {
        let line = self.advance().line;
        let parts = self.parts()?;
        let expected: &[T] = match parts[..] {
            [] => &[T::Variable, T::StringContent, T::DollarOpenBrace, T::InterpolationBrace],
            [Part::Raw(..)] => &[T::Variable, T::DollarOpenBrace, T::InterpolationBrace],
            _ => &[],
        };
        self.expect_listing(T::DoubleQuote, expected)?;
        self.join(parts, line, |parser, piece| parser.unescape(piece.text, Some(b'"'), piece.line))
    }

    pub(super) fn shell_command(&mut self) -> Result<Expr<'a>> {
        let line = self.advance().line;
        let parts = self.parts()?;
        self.expect(T::Backtick)?;
        let command = self.join(parts, line, |parser, piece| parser.unescape(piece.text, Some(b'`'), piece.line))?;
        Ok(Expr::new(ExprKind::ShellExec(self.boxed(command)), command.line))
    }

    pub(super) fn heredoc(&mut self) -> Result<Expr<'a>> {
        let opening = self.advance();
        let is_nowdoc = self.text(opening).contains(&b'\'');
        let line = opening.line + 1;
        let parts = self.parts()?;
        let expected: &[T] = match parts[..] {
            [Part::Raw(..)] => &[T::Variable, T::HeredocEnd, T::DollarOpenBrace, T::InterpolationBrace],
            _ => &[],
        };
        let last_piece_line = self.previous_line().max(line);
        let closing = self.expect_listing(T::HeredocEnd, expected)?;
        let indentation = Indentation::of_closing_label(closing.text(self.source), last_piece_line)?;
        if matches!(parts.first(), Some(Part::Embedded(_))) && !indentation.is_empty() {
            return Err(indentation.missing_on(line).into());
        }
        self.join(parts, line, |parser, piece| {
            let text = indentation.strip(&piece, parser.arena)?;
            if is_nowdoc { Ok(text) } else { parser.unescape(text, None, piece.line) }
        })
    }

    fn join(
        &mut self,
        parts: Vec<Part<'a>>,
        line: u32,
        decode: impl Fn(&mut Self, HeredocPiece<'a>) -> Result<&'a [u8]>,
    ) -> Result<Expr<'a>> {
        let count = parts.len();
        let mut expressions = self.list();
        expressions.reserve_exact(count);
        for (index, part) in parts.into_iter().enumerate() {
            expressions.push(match part {
                Part::Embedded(expression) => expression,
                Part::Raw(text, line) => {
                    let piece = HeredocPiece { text, line, is_first: index == 0, is_last: index + 1 == count };
                    let text = decode(self, piece)?;
                    self.string_literal(text, line)
                }
            });
        }
        Ok(match *expressions.into_bump_slice() {
            [] => string(b"", line),
            [only @ Expr { kind: ExprKind::String(_), .. }] => only,
            ref expressions => Expr::new(ExprKind::Interpolated(expressions), expressions[0].line),
        })
    }

    fn parts(&mut self) -> Result<Vec<Part<'a>>> {
        let mut parts = Vec::new();
        loop {
            parts.push(match self.token.kind {
                T::StringContent => {
                    let token = self.advance();
                    Part::Raw(token.text(self.source), token.line)
                }
                T::Variable => Part::Embedded(self.embedded_variable()?),
                T::DollarOpenBrace => Part::Embedded(self.dollar_braces()?),
                T::InterpolationBrace => {
                    self.advance();
                    let variable = self.variable()?;
                    self.expect_after_variable(T::CloseBrace)?;
                    Part::Embedded(variable)
                }
                _ => return Ok(parts),
            });
        }
    }

    /// `$name`, `$name[key]` or `$name->property`.
    fn embedded_variable(&mut self) -> Result<Expr<'a>> {
        let variable = self.simple_variable()?;
        let kind = match self.token.kind {
            T::OpenBracket => {
                self.advance();
                let index = self.embedded_offset()?;
                self.expect(T::CloseBracket)?;
                ExprKind::Index { base: self.boxed(variable), index: Some(self.boxed(index)) }
            }
            T::Arrow | T::NullsafeArrow => {
                let (name, nullsafe) = self.property_name()?;
                ExprKind::Property { object: self.boxed(variable), name, nullsafe }
            }
            _ => return Ok(variable),
        };
        Ok(Expr::new(kind, variable.line))
    }

    fn embedded_offset(&mut self) -> Result<Expr<'a>> {
        let first = self.token;
        let last = match first.kind {
            T::Variable => return self.simple_variable(),
            T::Identifier | T::OffsetNumber => self.advance(),
            T::Minus => {
                self.advance();
                self.expect(T::OffsetNumber)?
            }
            _ => return Err(self.unexpected(&[T::Minus, T::Identifier, T::Variable, T::OffsetNumber])),
        };
        // Only a number in its plain decimal spelling is an integer.
        let text = &self.source[first.start as usize..last.end as usize];
        let integer = match text {
            [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => {
                core::str::from_utf8(text).ok().and_then(|text| text.parse().ok()).filter(|&value| value != i64::MIN)
            }
            _ => None,
        };
        Ok(integer.map_or(string(text, first.line), |value| Expr::new(ExprKind::Int(value), first.line)))
    }

    fn dollar_braces(&mut self) -> Result<Expr<'a>> {
        self.advance();
        let line = self.token.line;
        let variable = if self.at(T::VariableName) {
            let name = self.advance();
            let variable = Expr::new(ExprKind::Variable(self.text(name)), line);
            if self.eat(T::OpenBracket) {
                let index = Some(self.boxed_expression()?);
                self.expect_closing(T::CloseBracket)?;
                Expr::new(ExprKind::Index { base: self.boxed(variable), index }, line)
            } else {
                variable
            }
        } else {
            Expr::new(ExprKind::VariableVariable(self.boxed_expression()?), line)
        };
        self.expect_closing(T::CloseBrace)?;
        Ok(Expr::new(ExprKind::DollarBraces(self.boxed(variable)), line))
    }
}
