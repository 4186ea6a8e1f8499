//! Statements.

mod exit;
mod file;
mod goto;
mod loops;
mod try_catch;

use phpr_bytecode::{Access, Op, Operand};
use phpr_syntax::ast::{Block, Branch, Expr, ExprKind, StaticVariable, Stmt, StmtKind};
use phpr_value::{Str, Value};

pub(crate) use exit::Enclosing;
pub(crate) use goto::LabelSites;

use crate::body::Dest;
use crate::expression::{is_variable_named, plain_variable};
use crate::{Compiler, Result};

impl<'a> Compiler<'a> {
    pub(crate) fn block(&mut self, statements: Block<'a>) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &'a Stmt<'a>) -> Result<()> {
        self.line = statement.line;
        self.check_stack()?;
        match statement.kind {
            StmtKind::Empty | StmtKind::Halt(_) => return Ok(()),
            StmtKind::Block(statements) => return self.block(statements),
            StmtKind::Label(name) => return self.goto_label(name),
            StmtKind::Expression(expr) => self.discard(expr),
            StmtKind::Echo(values) => self.each(values, Self::echo),
            StmtKind::If { branches, otherwise } => self.if_statement(branches, otherwise),
            StmtKind::While { condition, body } => self.while_loop(condition, body),
            StmtKind::DoWhile { body, condition } => self.do_while_loop(body, condition),
            StmtKind::For(for_loop) => self.for_loop(for_loop),
            StmtKind::Foreach(foreach) => self.foreach_loop(foreach),
            StmtKind::Switch { subject, cases } => self.switch(subject, cases),
            StmtKind::Break(depth) => self.break_statement(exit::Keyword::Break, depth),
            StmtKind::Continue(depth) => self.break_statement(exit::Keyword::Continue, depth),
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Goto(label) => self.goto(label),
            StmtKind::Try(statement) => self.try_statement(statement),
            StmtKind::Global(variables) => self.each(variables, Self::global),
            StmtKind::Static(variables) => self.each(variables, Self::static_variable),
            StmtKind::Unset(targets) => self.each(targets, Self::unset),
            StmtKind::Declare { directives, body } => self.declare(statement, directives, body),
            StmtKind::Function(function) => self.conditional_function(function),
            StmtKind::Class(class) => self.class_statement(class).map(drop),
            StmtKind::Constants { attributes, constants } => self.global_constants(attributes, constants),
            StmtKind::Namespace { name, body } => self.namespace(statement, name, body),
            StmtKind::Use(imports) => imports.iter().try_for_each(|import| self.import(import)),
        }?;
        self.tick();
        Ok(())
    }

    /// Statements that end together count once.
    fn tick(&mut self) {
        if self.ticks > 0 && self.body.decl.code.instrs.last().is_none_or(|last| last.op != Op::Tick) {
            self.perform(Op::Tick, [Operand::Number(self.ticks)]);
        }
    }

    /// Each item of a list such as `echo a, b` is a statement of its own.
    fn each<Item>(&mut self, items: &[Item], compile: fn(&mut Self, &Item) -> Result<()>) -> Result<()> {
        items.iter().try_for_each(|item| compile(self, item).map(|()| self.tick()))
    }

    fn echo(&mut self, value: &Expr<'a>) -> Result<()> {
        self.operation(Op::Echo, value, Dest::Nowhere).map(drop)
    }

    fn if_statement(&mut self, branches: &'a [Branch<'a>], otherwise: Option<Block<'a>>) -> Result<()> {
        let end = self.label();
        for (index, branch) in branches.iter().enumerate() {
            let next = self.label();
            self.branch(&branch.condition, false, next)?;
            self.block(branch.body)?;
            if index + 1 < branches.len() || otherwise.is_some() {
                self.jump(end);
            }
            self.bind(next);
        }
        self.block(otherwise.unwrap_or_default())?;
        self.bind(end);
        Ok(())
    }

    fn global(&mut self, variable: &Expr<'a>) -> Result<()> {
        if is_variable_named(variable, "this") {
            fail!(self, "Cannot use $this as global variable");
        }
        let mark = self.mark();
        match variable.kind {
            ExprKind::Variable(_) if let Some(name) = plain_variable(variable) => {
                let operands = [Operand::Var(self.variable(name)), self.string(name)];
                self.perform(Op::BindGlobal, operands);
            }
            ExprKind::VariableVariable(name) => {
                self.body.decl.flags |= phpr_bytecode::FunctionFlags::DYNAMIC_VARIABLES;
                let name = self.push(name)?;
                let fetch = Op::FetchNamed(Access::Write, phpr_bytecode::Scope::Local);
                let local = self.produce(self.mark(), Dest::Operand, fetch, [crate::body::peek(name)]);
                self.perform(Op::BindGlobal, [local, name]);
            }
            // A superglobal is global already.
            ExprKind::Variable(name) => self.superglobals |= phpr_bytecode::Superglobals::named(name),
            _ => {}
        }
        self.release(mark);
        Ok(())
    }

    fn static_variable(&mut self, declaration: &StaticVariable<'a>) -> Result<()> {
        let name = declaration.name;
        self.line = declaration.line;
        if name == "this" {
            fail!(self, "Cannot use $this as static variable");
        }
        let is_captured =
            self.body.function.is_some_and(|function| function.captures.iter().any(|capture| capture.name == name));
        let names = &mut self.body.tables().static_variables;
        if is_captured || names.iter().any(|known| known.as_bytes() == name) {
            fail!(self, "Duplicate declaration of static variable ${name}");
        }
        let number = Operand::Number(names.len() as u32);
        names.push(Str::intern(name));
        let (mark, bound) = (self.mark(), self.label());
        let variable = Operand::Var(self.variable(name));
        self.jump_with(Op::BindStatic, variable, number, bound);
        let initial = match &declaration.initial {
            Some(initial) => self.value(initial)?,
            None => self.literal(Value::NULL),
        };
        self.perform(Op::InitStaticVariable, [variable, number, initial]);
        self.release(mark);
        self.bind(bound);
        Ok(())
    }
}
