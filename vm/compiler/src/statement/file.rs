//! The top level of a file: namespaces, `declare`, `const`, and the declarations that are hoisted.

use alloc::format;

use phpr_bytecode::{FunctionDecl, FunctionFlags, Initializer, Op, Operand, ReturnCheck};
use phpr_syntax::Start;
use phpr_syntax::ast::{Attributes, Block, Constant, Expr, ExprKind, Stmt, StmtKind, SymbolKind, Text};
use phpr_value::{Cast, Value};

use crate::declaration::{Context, Target};
use crate::expression::keyword_constant;
use crate::names::{NameBuffer, NamespaceStyle, is_word, join, lowercase};
use crate::{Compiler, ErrorKind, Result, fold};

impl<'a> Compiler<'a> {
    pub(crate) fn main(&mut self, last_line: u32) -> Result<FunctionDecl> {
        let flags = FunctionFlags::TOP_LEVEL;
        let outer =
            self.begin_body(FunctionDecl { flags, start_line: 1, end_line: last_line, ..FunctionDecl::default() });
        self.body.statements = self.file_statements;
        self.find_functions(self.file_statements, None);
        self.perform(Op::Enter, []);
        self.top_block(self.file_statements)?;
        self.line = last_line;
        let result = self.literal(if self.options.syntax.start == Start::Code { Value::NULL } else { Value::int(1) });
        self.perform(Op::Return(ReturnCheck::Unchecked), [result]);
        Ok(self.finish_body(outer))
    }

    /// Notes the signatures of the functions that exist before any of the file runs.
    fn find_functions(&mut self, statements: Block<'a>, mut namespace: Option<Text<'a>>) {
        for statement in statements {
            match statement.kind {
                StmtKind::Block(inner) => self.find_functions(inner, namespace),
                StmtKind::Namespace { name, body: Some(inner) } => self.find_functions(inner, name),
                StmtKind::Namespace { name, body: None } => namespace = name,
                StmtKind::Function(function) => {
                    let name = namespace
                        .map_or_else(|| NameBuffer::from_slice(function.name), |prefix| join(prefix, function.name));
                    self.known_functions.insert(lowercase(&name).to_vec(), function.parameters.unwrap_or_default());
                }
                _ => {}
            }
        }
    }

    fn top_block(&mut self, statements: Block<'a>) -> Result<()> {
        for statement in statements {
            self.line = statement.line;
            match statement.kind {
                StmtKind::Empty | StmtKind::Halt(_) if !self.namespace.is_open => continue,
                StmtKind::Halt(_) if self.namespace.style == Some(NamespaceStyle::Bracketed) => {
                    fail!(self, "__HALT_COMPILER() can only be used from the outermost scope")
                }
                StmtKind::Block(inner) => self.top_block(inner)?,
                StmtKind::Function(function) => {
                    let function = self.named_function_declaration(function)?;
                    self.functions.push(function);
                }
                StmtKind::Class(class) => {
                    let number = self.class_statement(class)?;
                    self.hoisted_classes.push(number);
                }
                _ => self.statement(statement)?,
            }
            let is_outside = self.namespace.style == Some(NamespaceStyle::Bracketed) && !self.namespace.is_open;
            if is_outside && !matches!(statement.kind, StmtKind::Namespace { .. }) {
                fail!(self, "No code may exist outside of namespace {{}}");
            }
        }
        Ok(())
    }

    /// Whether only `declare` statements, and what `also` accepts, come before `statement` in the file.
    fn is_first(&self, statement: &Stmt<'a>, also: fn(&StmtKind) -> bool) -> bool {
        let is_skipped = |other: &&Stmt| {
            !core::ptr::eq(*other, statement) && (matches!(other.kind, StmtKind::Declare { .. }) || also(&other.kind))
        };
        self.file_statements
            .iter()
            .find(|other| !is_skipped(other))
            .is_some_and(|first| core::ptr::eq(first, statement))
    }

    pub(super) fn namespace(
        &mut self,
        statement: &Stmt<'a>,
        name: Option<Text<'a>>,
        body: Option<Block<'a>>,
    ) -> Result<()> {
        let style = if body.is_some() { NamespaceStyle::Bracketed } else { NamespaceStyle::Unbracketed };
        match self.namespace.style {
            Some(earlier) if earlier != style => {
                fail!(self, "Cannot mix bracketed namespace declarations with unbracketed namespace declarations")
            }
            Some(NamespaceStyle::Bracketed) if self.namespace.is_open => {
                fail!(self, "Namespace declarations cannot be nested")
            }
            None if !self.is_first(statement, |kind| matches!(kind, StmtKind::Empty)) => fail!(
                self,
                "Namespace declaration statement has to be the very first statement or after any declare call in the script"
            ),
            _ => {}
        }
        if let Some(name) = name.filter(|name| is_word(name, "namespace")) {
            fail!(self, "Cannot use '{name}' as namespace name");
        }
        self.namespace.enter(name);
        (self.namespace.style, self.namespace.is_open) = (Some(style), true);
        if let Some(body) = body {
            self.top_block(body)?;
            self.namespace.enter(None);
            self.namespace.is_open = false;
        }
        Ok(())
    }

    pub(super) fn declare(
        &mut self,
        statement: &Stmt<'a>,
        directives: &[Constant<'a>],
        body: Option<Block<'a>>,
    ) -> Result<()> {
        let outer_ticks = self.ticks;
        for &Constant { name, value, .. } in directives {
            if !matches!(value.kind, ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::String(_)) {
                if is_word(name, "encoding") {
                    let mut error = self.error("Encoding must be a literal".into());
                    error.kind = ErrorKind::Compile;
                    return Err(error);
                }
                fail!(self, "declare({name}) value must be a literal");
            }
            if is_word(name, "ticks") {
                let ticks = self.simple_constant(&value).and_then(|ticks| fold::cast(Cast::Int, &ticks));
                self.ticks = ticks.and_then(|ticks| u32::try_from(ticks.as_int()?).ok()).unwrap_or(0);
            } else if is_word(name, "encoding") {
                self.check_encoding(&value);
                if !self.is_first(statement, |_| false) {
                    fail!(self, "Encoding declaration pragma must be the very first statement in the script");
                }
            } else if is_word(name, "strict_types") {
                match value.kind {
                    _ if !self.is_first(statement, |kind| matches!(kind, StmtKind::Empty)) => {
                        fail!(self, "strict_types declaration must be the very first statement in the script")
                    }
                    _ if body.is_some() => fail!(self, "strict_types declaration must not use block mode"),
                    ExprKind::Int(0) => {}
                    ExprKind::Int(1) => {
                        self.strict_types = true;
                        self.body.decl.flags |= FunctionFlags::STRICT_TYPES;
                    }
                    _ => fail!(self, "strict_types declaration must have 0 or 1 as its value"),
                }
            } else {
                self.compile_warning(format!("Unsupported declare '{name}'"));
            }
        }
        if let Some(body) = body {
            self.block(body)?;
            self.ticks = outer_ticks;
        }
        Ok(())
    }

    fn check_encoding(&mut self, value: &Expr) {
        let name = self
            .simple_constant(value)
            .and_then(|name| phpr_value::ops::cast(Cast::String, &name, &mut Default::default())?.into_str())
            .unwrap_or_default();
        match self.options.multibyte {
            None => self.compile_warning(
                "declare(encoding=...) ignored because Zend multibyte feature is turned off by settings",
            ),
            Some(multibyte) if (multibyte.is_encoding)(&name) => {}
            Some(_) => self.compile_warning(format!("Unsupported encoding [{name}]")),
        }
    }

    pub(super) fn global_constants(&mut self, attributes: Attributes<'a>, constants: &[Constant<'a>]) -> Result<()> {
        if !attributes.is_empty() && constants.len() > 1 {
            fail!(self, "Cannot apply attributes to multiple constants at once");
        }
        for constant in constants {
            let value = match self.initializer(&constant.value, Context::AllowsNew)? {
                Initializer::Value(value) => self.literal(value),
                Initializer::Code(code) => self.add_function(code.function),
            };
            if keyword_constant(constant.name).is_some() {
                fail!(self, "Cannot redeclare constant '{}'", constant.name);
            }
            let name = self.declare_symbol(SymbolKind::Constant, constant.name)?;
            let name = self.literal(name);
            self.line = constant.line;
            let mut number = Operand::Unused;
            if !attributes.is_empty() {
                let attributes = self.attributes(attributes, Target::CONSTANT, Target::empty())?;
                let table = &mut self.body.tables().constant_attributes;
                number = Operand::Number(table.len() as u32);
                table.push(attributes);
            }
            self.perform(Op::DeclareConstant, [name, value, number]);
        }
        Ok(())
    }
}
