//! Statements, each on its own lines.

use phpr_syntax::ast::{Block, Branch, Case, Constant, Expr, ForeachTarget, Stmt, StmtKind, Try};

use super::Printer;

impl Printer<'_> {
    pub(super) fn block(&mut self, statements: Block) -> &mut Self {
        self.braced(|printer| printer.statements(statements))
    }

    fn statements(&mut self, statements: Block) -> &mut Self {
        statements.iter().fold(self, Self::statement)
    }

    /// PHP splits a statement with a list into one for each item.
    fn each<T>(&mut self, items: &[T], mut print: impl for<'p> FnMut(&'p mut Self, &T) -> &'p mut Self) -> &mut Self {
        items.iter().fold(self, |printer, item| print(printer.indent(), item).put(";\n"))
    }

    fn statement(&mut self, statement: &Stmt) -> &mut Self {
        match statement.kind {
            StmtKind::Empty => self,
            StmtKind::Block(statements) => self.statements(statements),
            StmtKind::Echo(values) => self.each(values, |printer, value| printer.prefixed("echo ", Some(value))),
            StmtKind::Global(names) => self.each(names, |printer, name| printer.prefixed("global ", Some(name))),
            StmtKind::Unset(targets) => self.each(targets, |printer, target| printer.construct("unset", target)),
            StmtKind::Static(variables) => self.each(variables, |printer, variable| {
                printer.put("static $").put(variable.name).prefixed(" = ", variable.initial.as_ref())
            }),
            _ => self.indent().single_statement(statement).put("\n"),
        }
    }

    fn single_statement(&mut self, statement: &Stmt) -> &mut Self {
        match statement.kind {
            StmtKind::Expression(expr) => self.expression(expr).put(";"),
            StmtKind::Return(value) => self.put("return").prefixed(" ", value).put(";"),
            StmtKind::Break(levels) => self.put("break").prefixed(" ", levels).put(";"),
            StmtKind::Continue(levels) => self.put("continue").prefixed(" ", levels).put(";"),
            StmtKind::Goto(label) => self.put("goto ").put(label).put(";"),
            StmtKind::Label(label) => self.put(label).put(":"),
            StmtKind::If { branches, otherwise } => self.if_statement(branches, otherwise),
            StmtKind::While { condition, body } => self.construct("while ", condition).block(body),
            StmtKind::DoWhile { body, condition } => {
                self.put("do").block(body).construct(" while ", condition).put(";")
            }
            StmtKind::For(header) => {
                self.put("for (").expressions(header.initializers);
                self.for_clause(header.conditions).for_clause(header.steps).put(")").block(header.body)
            }
            StmtKind::Foreach(header) => {
                self.put("foreach (").expression(&header.subject).put(" as ");
                self.joined(header.key.iter().chain([&header.value]), " => ", Self::foreach_target);
                self.put(")").block(header.body)
            }
            StmtKind::Switch { subject, cases } => {
                self.construct("switch ", subject).braced(|printer| printer.joined(cases, "", Self::case))
            }
            StmtKind::Try(statement) => self.try_statement(statement),
            StmtKind::Declare { directives, body } => {
                self.put("declare(").constants(directives).put(")");
                match body {
                    Some(body) => self.block(body),
                    None => self.put(";"),
                }
            }
            StmtKind::Function(function) => self.function(function).put("\n"),
            StmtKind::Class(class) => self.class(class).put("\n"),
            _ => unreachable!("the rest are split, or cannot stand inside an expression"),
        }
    }

    pub(super) fn constants(&mut self, constants: &[Constant]) -> &mut Self {
        self.joined(constants, ", ", |printer, constant| {
            printer.put(constant.name).prefixed(" = ", Some(&constant.value))
        })
    }

    fn for_clause(&mut self, expressions: &[Expr]) -> &mut Self {
        self.put(";").put_if(!expressions.is_empty(), " ").expressions(expressions)
    }

    fn foreach_target(&mut self, target: &ForeachTarget) -> &mut Self {
        self.put_if(target.by_reference, "&").expression(&target.variable)
    }

    fn if_statement(&mut self, branches: &[Branch], otherwise: Option<Block>) -> &mut Self {
        self.joined(branches, " else", |printer, branch| {
            printer.construct("if ", &branch.condition).block(branch.body)
        });
        match otherwise {
            None => self,
            Some([nested @ Stmt { kind: StmtKind::If { .. }, .. }]) => self.put(" else ").single_statement(nested),
            Some(body) => self.put(" else").block(body),
        }
    }

    fn case(&mut self, case: &Case) -> &mut Self {
        self.indent().put_if(case.value.is_none(), "default").prefixed("case ", case.value.as_ref()).put(":\n");
        self.depth += 1;
        self.statements(case.body).depth -= 1;
        self
    }

    fn try_statement(&mut self, statement: &Try) -> &mut Self {
        self.put("try").block(statement.body);
        for catch in statement.catches {
            self.put(" catch (").joined(catch.classes, "|", Self::name);
            if let Some(variable) = catch.variable {
                self.put(" $").put(variable);
            }
            self.put(")").block(catch.body);
        }
        match statement.finally {
            Some(body) => self.put(" finally").block(body),
            None => self,
        }
    }
}
