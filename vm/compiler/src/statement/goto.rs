//! `goto` and its labels.
//!
//! A label may lie ahead, so the statements that a `goto` leaves are found by searching the tree.

use phpr_syntax::ast::{Block, StmtKind, Text};

use super::exit::Exit;
use crate::body::Label;
use crate::{Compiler, Result};

/// What lies between a block and a label inside it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Barrier {
    None,
    Finally,
    Loop,
}

fn find_in_any<'a>(blocks: impl IntoIterator<Item = Block<'a>>, label: Text) -> Option<Barrier> {
    blocks.into_iter().find_map(|block| find(block, label))
}

fn find(block: Block, label: Text) -> Option<Barrier> {
    let in_loop = |body| find(body, label).map(|_| Barrier::Loop);
    block.iter().find_map(|statement| match statement.kind {
        StmtKind::Label(name) => (name == label).then_some(Barrier::None),
        StmtKind::Block(body)
        | StmtKind::Declare { body: Some(body), .. }
        | StmtKind::Namespace { body: Some(body), .. } => find(body, label),
        StmtKind::If { branches, otherwise } => {
            find_in_any(branches.iter().map(|branch| branch.body).chain(otherwise), label)
        }
        StmtKind::While { body, .. } | StmtKind::DoWhile { body, .. } => in_loop(body),
        StmtKind::For(for_loop) => in_loop(for_loop.body),
        StmtKind::Foreach(foreach) => in_loop(foreach.body),
        StmtKind::Switch { cases, .. } => cases.iter().find_map(|case| in_loop(case.body)),
        StmtKind::Try(statement) => {
            find_in_any(statement.catches.iter().map(|catch| catch.body).chain([statement.body]), label)
                .or_else(|| Some(find(statement.finally?, label)?.max(Barrier::Finally)))
        }
        _ => None,
    })
}

impl<'a> Compiler<'a> {
    fn label_named(&mut self, name: Text<'a>) -> Label {
        let label = self.body.goto_labels.get(name).copied().unwrap_or_else(|| self.label());
        self.body.goto_labels.insert(name, label);
        label
    }

    pub(super) fn goto_label(&mut self, name: Text<'a>) -> Result<()> {
        let label = self.label_named(name);
        if self.is_bound(label) {
            fail!(self, "Label '{name}' already defined");
        }
        // A later `goto` may come back here.
        self.use_label(label);
        self.bind(label);
        Ok(())
    }

    pub(super) fn goto(&mut self, name: Text<'a>) -> Result<()> {
        let mut enclosing = self.body.enclosing.iter().enumerate().rev();
        let found = enclosing
            .find_map(|(level, enclosing)| Some((level + 1, find_in_any(enclosing.blocks.iter().copied(), name)?)))
            .or_else(|| Some((0, find(self.body.statements, name)?)));
        let depth = match found {
            None => fail!(self, "'goto' to undefined label '{name}'"),
            Some((_, Barrier::Loop)) => fail!(self, "'goto' into loop or switch statement is disallowed"),
            Some((_, Barrier::Finally)) => fail!(self, "jump into a finally block is disallowed"),
            Some((depth, Barrier::None)) => depth,
        };
        self.check_not_leaving_finally(depth)?;
        let target = self.label_named(name);
        self.leave(Exit::Jump { target, depth });
        Ok(())
    }
}
