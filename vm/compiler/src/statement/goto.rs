//! `goto` and its labels.
//!
//! A label may lie ahead, so the statements that a `goto` leaves are found by searching the tree. Each statement that
//! encloses a `goto` is searched once, for all its labels.

use hashbrown::HashMap;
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

/// The labels inside some blocks, once a `goto` has asked.
#[derive(Default)]
pub(crate) struct LabelSites<'a>(Option<HashMap<Text<'a>, Barrier>>);

impl<'a> LabelSites<'a> {
    fn find(&mut self, blocks: &[Block<'a>], label: Text<'a>) -> Option<Barrier> {
        let sites = self.0.get_or_insert_with(|| {
            let mut sites = HashMap::new();
            blocks.iter().for_each(|block| gather(block, Barrier::None, &mut sites));
            sites
        });
        sites.get(label).copied()
    }

    pub(crate) fn clear(&mut self) {
        self.0 = None;
    }
}

fn gather<'a>(block: Block<'a>, barrier: Barrier, sites: &mut HashMap<Text<'a>, Barrier>) {
    for statement in block {
        let mut inside = |body, own: Barrier| gather(body, barrier.max(own), sites);
        match statement.kind {
            StmtKind::Label(name) => _ = sites.entry(name).or_insert(barrier),
            StmtKind::Block(body)
            | StmtKind::Declare { body: Some(body), .. }
            | StmtKind::Namespace { body: Some(body), .. } => inside(body, Barrier::None),
            StmtKind::If { branches, otherwise } => {
                branches.iter().map(|branch| branch.body).chain(otherwise).for_each(|body| inside(body, Barrier::None))
            }
            StmtKind::While { body, .. } | StmtKind::DoWhile { body, .. } => inside(body, Barrier::Loop),
            StmtKind::For(for_loop) => inside(for_loop.body, Barrier::Loop),
            StmtKind::Foreach(foreach) => inside(foreach.body, Barrier::Loop),
            StmtKind::Switch { cases, .. } => cases.iter().for_each(|case| inside(case.body, Barrier::Loop)),
            StmtKind::Try(statement) => {
                let bodies = statement.catches.iter().map(|catch| catch.body).chain([statement.body]);
                bodies.for_each(|body| inside(body, Barrier::None));
                statement.finally.into_iter().for_each(|body| inside(body, Barrier::Finally));
            }
            _ => {}
        }
    }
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
        let body = &mut *self.body;
        let mut enclosing = body.enclosing.iter_mut().enumerate().rev();
        let found = enclosing
            .find_map(|(level, enclosing)| Some((level + 1, enclosing.label_sites.find(&enclosing.blocks, name)?)))
            .or_else(|| Some((0, body.label_sites.find(&[body.statements], name)?)));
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
