//! Statements.

use super::expression::starts_expression;
use super::{Parser, Result};
use crate::TokenKind as T;
use crate::ast::{
    Attributes, Block, Branch, Case, Catch, Constant, Expr, ExprKind, For, Foreach, ForeachTarget, FunctionKind,
    Modifiers, StaticVariable, Stmt, StmtKind, Try,
};

/// Where a statement stands, from the most to the least restricted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    /// The body of a control structure without braces: no declarations.
    Single,
    /// In a block: functions and classes too.
    Inner,
    /// In the file or a namespace: also `use`, `const` and `namespace`.
    Top,
}

#[rustfmt::skip]
fn starts_statement(kind: T, level: Level) -> bool {
    use T::*;
    starts_expression(kind)
        || matches!(
            kind,
            OpenBrace | Semicolon | If | While | Do | For | Foreach | Switch | Break | Continue | Return | Global | Echo
                | InlineHtml | Unset | Declare | Try | Goto | VoidCast | HaltCompiler | Class | Interface | Trait
                | Enum | Abstract | Final
        )
        || (level == Level::Top && matches!(kind, Namespace | Use | Const))
}

impl<'a> Parser<'a> {
    pub(super) fn file(&mut self) -> Result<Block<'a>> {
        if u32::try_from(self.source.len()).is_err() {
            return Err(self.compile_error("Source files of 4 GiB or more are not supported"));
        }
        let statements = self.statements(Level::Top)?;
        if !self.at(T::End) || self.unterminated_comment_line.is_some() {
            return Err(self.unexpected(&[T::End]));
        }
        Ok(statements)
    }

    fn statements(&mut self, level: Level) -> Result<Block<'a>> {
        let mut statements = self.list_with_room(4);
        while starts_statement(self.token.kind, level) {
            statements.push(self.statement(level)?);
        }
        Ok(statements.into_bump_slice())
    }

    pub(super) fn block(&mut self) -> Result<Block<'a>> {
        self.braced_statements(Level::Inner)
    }

    fn braced_statements(&mut self, level: Level) -> Result<Block<'a>> {
        self.expect(T::OpenBrace)?;
        let statements = self.statements(level)?;
        self.expect_closing(T::CloseBrace)?;
        Ok(statements)
    }

    fn single_statement(&mut self) -> Result<Block<'a>> {
        let statement = self.statement(Level::Single)?;
        Ok(match statement.kind {
            StmtKind::Block(statements) => statements,
            _ => core::slice::from_ref(self.boxed(statement)),
        })
    }

    /// One statement, or the form with a colon that `end` closes.
    fn control_body(&mut self, end: T) -> Result<Block<'a>> {
        if !self.eat(T::Colon) {
            return self.single_statement();
        }
        let statements = self.statements(Level::Inner)?;
        self.expect_closing(end)?;
        self.expect(T::Semicolon)?;
        Ok(statements)
    }

    fn statement(&mut self, level: Level) -> Result<Stmt<'a>> {
        let first_line = self.token.line;
        let kind = self.nested(|parser| parser.statement_kind(level))?;
        let line = match kind {
            StmtKind::Expression(first)
            | StmtKind::Return(Some(first))
            | StmtKind::Echo([first, ..])
            | StmtKind::While { condition: first, .. }
            | StmtKind::Switch { subject: first, .. }
            | StmtKind::Foreach(Foreach { subject: first, .. })
            | StmtKind::If { branches: [Branch { condition: first, .. }, ..], .. } => first.line,
            StmtKind::Function(function) => function.start_line,
            StmtKind::Class(class) => class.start_line,
            StmtKind::Constants { constants, .. } => constants[0].line,
            _ => first_line,
        };
        Ok(Stmt { kind, line })
    }

    fn statement_kind(&mut self, level: Level) -> Result<StmtKind<'a>> {
        let parse: fn(&mut Self) -> Result<StmtKind<'a>> = match self.token.kind {
            T::Variable => return self.expression_statement(),
            T::OpenBrace => return Ok(StmtKind::Block(self.block()?)),
            T::Identifier if self.peek(1) == T::Colon => return self.label(),
            T::InlineHtml => return Ok(self.inline_html()),
            T::Semicolon => |_| Ok(StmtKind::Empty),
            T::If => Self::if_statement,
            T::While => Self::while_loop,
            T::Do => Self::do_while_loop,
            T::For => Self::for_loop,
            T::Foreach => Self::foreach_loop,
            T::Switch => Self::switch,
            T::Try => Self::try_statement,
            T::Return => |parser| parser.optional_operand().map(StmtKind::Return),
            T::Break => |parser| parser.optional_operand().map(StmtKind::Break),
            T::Continue => |parser| parser.optional_operand().map(StmtKind::Continue),
            T::Echo => |parser| parser.statement_list(Self::expression).map(StmtKind::Echo),
            T::Global => |parser| parser.statement_list(Self::simple_variable).map(StmtKind::Global),
            T::Static if self.peek(1) == T::Variable => {
                |parser| parser.statement_list(Self::static_variable).map(StmtKind::Static)
            }
            T::Unset => Self::unset,
            T::Declare => Self::declare,
            T::Goto => Self::goto,
            T::Namespace if level == Level::Top => Self::namespace,
            T::Use if level == Level::Top => |parser| parser.imports().map(StmtKind::Use),
            T::HaltCompiler if level > Level::Single => return self.halt(level),
            _ if level > Level::Single => return self.declaration_or_expression(level),
            _ => return self.expression_statement(),
        };
        self.advance();
        parse(self)
    }

    fn expression_statement(&mut self) -> Result<StmtKind<'a>> {
        let expression = match self.at(T::VoidCast) {
            true => self.unused_expression().map(|unused| self.boxed(unused))?,
            false => self.boxed_expression()?,
        };
        self.expect_closing(T::Semicolon)?;
        Ok(StmtKind::Expression(expression))
    }

    /// The token after any attributes at the current position, found without parsing them.
    fn position_after_attributes(&self) -> usize {
        let mut depth = 0usize;
        let skipped = self.tokens[self.position..].iter().take_while(|token| {
            match token.kind {
                T::Attribute => depth += 1,
                _ if depth == 0 => return false,
                T::OpenBracket => depth += 1,
                T::CloseBracket => depth -= 1,
                _ => {}
            }
            true
        });
        self.position + skipped.count()
    }

    #[inline(never)]
    fn declaration_or_expression(&mut self, level: Level) -> Result<StmtKind<'a>> {
        let start = self.position;
        self.jump_to(self.position_after_attributes());
        let is_closure = matches!(self.token.kind, T::Function | T::Fn | T::Static) && !self.at_named_function();
        self.jump_to(start);
        let attributes = if is_closure { &[] } else { self.attributes()? };
        if self.at_named_function() {
            Ok(StmtKind::Function(self.named_function(FunctionKind::Function, attributes, Modifiers::empty())?))
        } else if self.at_class_declaration() {
            Ok(StmtKind::Class(self.class_declaration(attributes)?))
        } else if level == Level::Top && self.eat(T::Const) {
            self.constants(attributes)
        } else if attributes.is_empty() {
            self.expression_statement()
        } else {
            Err(self.unexpected(&[]))
        }
    }

    fn statement_list<Item>(&mut self, item: fn(&mut Self) -> Result<Item>) -> Result<&'a [Item]> {
        let items = self.separated(T::Comma, item)?;
        self.expect_end_of_list()?;
        Ok(items)
    }

    fn optional_operand(&mut self) -> Result<Option<&'a Expr<'a>>> {
        let operand = self.optional_expression()?;
        self.expect(T::Semicolon)?;
        Ok(operand)
    }

    fn inline_html(&mut self) -> StmtKind<'a> {
        let token = self.advance();
        StmtKind::Echo(core::slice::from_ref(self.boxed(self.string_literal(self.text(token), token.line))))
    }

    fn label(&mut self) -> Result<StmtKind<'a>> {
        let name = self.plain_identifier()?;
        self.advance();
        Ok(StmtKind::Label(name))
    }

    fn goto(&mut self) -> Result<StmtKind<'a>> {
        let label = self.plain_identifier()?;
        self.expect(T::Semicolon)?;
        Ok(StmtKind::Goto(label))
    }

    fn if_statement(&mut self) -> Result<StmtKind<'a>> {
        let mut branches = self.list_with_room(1);
        let mut condition = self.parenthesized_expression()?;
        let uses_colons = self.at(T::Colon);
        let body = |parser: &mut Self| {
            if !uses_colons {
                return parser.single_statement();
            }
            parser.expect(T::Colon)?;
            parser.statements(Level::Inner)
        };
        loop {
            branches.push(Branch { condition, body: body(self)? });
            if !self.eat(T::Elseif) {
                break;
            }
            condition = self.parenthesized_expression()?;
        }
        let otherwise = self.eat(T::Else).then(|| body(self)).transpose()?;
        if uses_colons {
            self.expect_listing(T::Endif, if otherwise.is_none() { &[T::Elseif, T::Else, T::Endif] } else { &[] })?;
            self.expect(T::Semicolon)?;
        }
        Ok(StmtKind::If { branches: branches.into_bump_slice(), otherwise })
    }

    fn while_loop(&mut self) -> Result<StmtKind<'a>> {
        let condition = self.parenthesized_expression()?;
        Ok(StmtKind::While { condition: self.boxed(condition), body: self.control_body(T::Endwhile)? })
    }

    fn do_while_loop(&mut self) -> Result<StmtKind<'a>> {
        let body = self.single_statement()?;
        self.expect(T::While)?;
        let condition = self.parenthesized_expression()?;
        self.expect(T::Semicolon)?;
        Ok(StmtKind::DoWhile { body, condition: self.boxed(condition) })
    }

    fn for_expressions(&mut self) -> Result<&'a [Expr<'a>]> {
        let is_present = starts_expression(self.token.kind) || self.at(T::VoidCast);
        if is_present { self.separated(T::Comma, Self::unused_expression) } else { Ok(&[]) }
    }

    fn for_loop(&mut self) -> Result<StmtKind<'a>> {
        self.expect(T::OpenParen)?;
        let initializers = self.for_expressions()?;
        self.expect(T::Semicolon)?;
        let conditions = self.for_expressions()?;
        if let Some(Expr { kind: ExprKind::Discard(_), .. }) = conditions.last() {
            return Err(self.unexpected(&[T::Comma]));
        }
        self.expect(T::Semicolon)?;
        let steps = self.for_expressions()?;
        self.expect(T::CloseParen)?;
        let body = self.control_body(T::Endfor)?;
        Ok(StmtKind::For(self.boxed(For { initializers, conditions, steps, body })))
    }

    fn foreach_target(&mut self) -> Result<ForeachTarget<'a>> {
        let by_reference = self.eat_ampersand();
        Ok(ForeachTarget { variable: self.variable_or_pattern(!by_reference)?, by_reference })
    }

    fn foreach_loop(&mut self) -> Result<StmtKind<'a>> {
        self.expect(T::OpenParen)?;
        let subject = self.expression()?;
        self.expect_closing(T::As)?;
        let first = self.foreach_target()?;
        let (key, value) = if self.eat(T::DoubleArrow) { (Some(first), self.foreach_target()?) } else { (None, first) };
        self.expect_after_variable(T::CloseParen)?;
        let body = self.control_body(T::Endforeach)?;
        Ok(StmtKind::Foreach(self.boxed(Foreach { subject, key, value, body })))
    }

    fn switch(&mut self) -> Result<StmtKind<'a>> {
        let subject = self.parenthesized_expression()?;
        let uses_colon = self.eat(T::Colon);
        if !uses_colon {
            self.expect_listing(T::OpenBrace, &[T::Colon, T::OpenBrace])?;
        }
        self.eat(T::Semicolon);
        let mut cases = self.list();
        while matches!(self.token.kind, T::Case | T::Default) {
            let keyword = self.advance();
            let value = (keyword.kind == T::Case).then(|| self.expression()).transpose()?;
            let ends_in_semicolon = self.eat(T::Semicolon);
            if !ends_in_semicolon {
                self.expect_listing(T::Colon, if value.is_none() { &[T::Colon, T::Semicolon] } else { &[] })?;
            }
            let line = value.map_or(keyword.line, |value| value.line);
            cases.push(Case { value, body: self.statements(Level::Inner)?, ends_in_semicolon, line });
        }
        if uses_colon {
            self.expect_listing(T::Endswitch, &[T::Endswitch, T::Case, T::Default])?;
            self.expect(T::Semicolon)?;
        } else {
            self.expect_listing(T::CloseBrace, &[T::Case, T::Default, T::CloseBrace])?;
        }
        Ok(StmtKind::Switch { subject: self.boxed(subject), cases: cases.into_bump_slice() })
    }

    fn try_statement(&mut self) -> Result<StmtKind<'a>> {
        let body = self.block()?;
        let mut catches = self.list();
        while self.eat(T::Catch) {
            self.expect(T::OpenParen)?;
            let classes = self.separated(T::Bar, Self::class_name)?;
            let variable = self.at(T::Variable).then(|| self.variable_name()).transpose()?;
            self.expect(T::CloseParen)?;
            catches.push(Catch { classes, variable, body: self.block()? });
        }
        let finally = self.eat(T::Finally).then(|| self.block()).transpose()?;
        Ok(StmtKind::Try(self.boxed(Try { body, catches: catches.into_bump_slice(), finally })))
    }

    fn static_variable(&mut self) -> Result<StaticVariable<'a>> {
        Ok(StaticVariable { line: self.token.line, name: self.variable_name()?, initial: self.initializer()?.copied() })
    }

    fn unset(&mut self) -> Result<StmtKind<'a>> {
        self.expect(T::OpenParen)?;
        let variables = self.comma_list(starts_expression, Self::variable)?;
        let after_comma = self.tokens[self.position - 1].kind == T::Comma;
        if after_comma { self.expect(T::CloseParen).map(drop) } else { self.expect_after_variable(T::CloseParen) }?;
        self.expect(T::Semicolon)?;
        Ok(StmtKind::Unset(variables))
    }

    fn named_constant(&mut self) -> Result<Constant<'a>> {
        let name = self.plain_identifier()?;
        self.constant(name)
    }

    fn constants(&mut self, attributes: Attributes<'a>) -> Result<StmtKind<'a>> {
        Ok(StmtKind::Constants { attributes, constants: self.statement_list(Self::named_constant)? })
    }

    fn declare(&mut self) -> Result<StmtKind<'a>> {
        self.expect(T::OpenParen)?;
        let directives = self.separated(T::Comma, Self::named_constant)?;
        self.expect_listing(T::CloseParen, &[T::Comma, T::CloseParen])?;
        let body = (!self.eat(T::Semicolon)).then(|| self.control_body(T::Enddeclare)).transpose()?;
        Ok(StmtKind::Declare { directives, body })
    }

    fn namespace(&mut self) -> Result<StmtKind<'a>> {
        let name = match self.token.kind {
            T::QualifiedName => Some(self.take_name().text),
            _ => self.at_identifier().then(|| self.identifier()).transpose()?,
        };
        self.take_doc_comment();
        let is_braced = name.is_none() || !self.eat(T::Semicolon);
        Ok(StmtKind::Namespace { name, body: is_braced.then(|| self.braced_statements(Level::Top)).transpose()? })
    }

    fn halt(&mut self, level: Level) -> Result<StmtKind<'a>> {
        self.advance();
        self.expect(T::OpenParen)?;
        self.expect(T::CloseParen)?;
        let semicolon = self.expect(T::Semicolon)?;
        if level != Level::Top {
            let mut error = self.compile_error("__HALT_COMPILER() can only be used from the outermost scope");
            error.line = semicolon.line;
            return Err(error);
        }
        self.jump_to(usize::MAX);
        Ok(StmtKind::Halt(semicolon.end))
    }
}
