//! `list()` and `[...]` on the left of an assignment.

use alloc::vec::Vec;

use phpr_bytecode::{Op, Operand, Passing, ReferenceUse, Update};
use phpr_syntax::ast::{ArrayItem, ArraySyntax, Expr, ExprKind, ItemMode};
use phpr_value::Value;

use super::{is_call, is_short_circuited, is_variable, plain_variable};
use crate::body::{Dest, peek};
use crate::{Compiler, Result};

fn takes_reference(item: &ArrayItem) -> bool {
    item.mode == ItemMode::Reference || pattern_has_references(&item.value)
}

pub(crate) fn pattern_has_references(pattern: &Expr) -> bool {
    matches!(pattern.kind, ExprKind::Array(items, _) if items.iter().flatten().any(takes_reference))
}

fn can_write_to(mut target: &Expr) -> bool {
    if is_short_circuited(target) {
        return false;
    }
    while let ExprKind::Index { base, .. } | ExprKind::Property { object: base, .. } = target.kind {
        target = base;
    }
    is_variable(target) || is_call(target)
}

/// The items of `array` if it is a list of plain values with no gaps.
fn plain_items<'e, 'a>(array: &'e Expr<'a>) -> Option<Vec<&'e Expr<'a>>> {
    let ExprKind::Array(items, _) = array.kind else { return None };
    let plain = |item: &'e Option<ArrayItem<'a>>| {
        item.as_ref().filter(|item| item.key.is_none() && item.mode == ItemMode::Value).map(|item| &item.value)
    };
    items.iter().map(plain).collect()
}

impl<'a> Compiler<'a> {
    pub(super) fn assign_to_pattern(&mut self, pattern: &Expr<'a>, value: &Expr<'a>, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        if dest == Dest::Nowhere && self.assign_in_parallel(pattern, value)? {
            self.release(mark);
            return Ok(Operand::Unused);
        }
        if !pattern_has_references(pattern) {
            let source = self.push(value)?;
            self.destructure(pattern, source)?;
            return Ok(source);
        }
        if !is_variable(value) && !is_call(value) {
            fail!(self, "Cannot assign reference to non referenceable value");
        }
        let source = self.reference(value, ReferenceUse::Other)?;
        self.destructure(pattern, source)?;
        if dest == Dest::Nowhere {
            return Ok(source);
        }
        // Only a place may hold a reference, and a peek reads through it.
        let result = self.produce(self.mark(), Dest::Operand, Op::Copy, [peek(source)]);
        self.free(source);
        Ok(self.deliver(mark, dest, result))
    }

    /// Compiles `[$a, $b] = [$b, $a]` without the array, if the assignment has that shape.
    fn assign_in_parallel(&mut self, pattern: &Expr<'a>, value: &Expr<'a>) -> Result<bool> {
        let Some((values, targets)) = plain_items(value).and_then(|values| Some((values, plain_items(pattern)?)))
        else {
            return Ok(false);
        };
        if targets.is_empty() || targets.len() != values.len() || !targets.iter().all(|target| can_write_to(target)) {
            return Ok(false);
        }
        let values = values.into_iter().map(|value| self.push(value)).collect::<Result<Vec<_>>>()?;
        for (target, value) in targets.into_iter().zip(values) {
            self.assign_operand(target, Update::Set, value)?;
        }
        Ok(true)
    }

    /// Assigns the parts of `source`, which is left unconsumed.
    pub(super) fn destructure(&mut self, pattern: &Expr<'a>, source: Operand) -> Result<()> {
        let ExprKind::Array(items, syntax) = pattern.kind else { unreachable!("a pattern is an array") };
        let Some(first) = items.iter().flatten().next() else { fail!(self, "Cannot use empty list") };
        let is_keyed = first.key.is_some();
        for (position, item) in items.iter().enumerate() {
            let Some(item) = item else {
                if is_keyed {
                    fail!(self, "Cannot use empty array entries in keyed array assignment");
                }
                continue;
            };
            self.check_pattern_item(item, is_keyed, syntax)?;
            let mark = self.mark();
            let key = match item.key {
                Some(key) => self.value(key)?,
                None => self.literal(Value::int(position as i64)),
            };
            let passing = if takes_reference(item) { Passing::ByReference } else { Passing::ByValue };
            let dest = match (plain_variable(&item.value), passing) {
                (Some(name), Passing::ByValue) => Dest::Variable(self.variable(name)),
                _ => Dest::Operand,
            };
            let part = self.produce(mark, dest, Op::FetchList(passing), [peek(source), key]);
            if dest == Dest::Operand {
                let update = if item.mode == ItemMode::Reference { Update::Bind } else { Update::Set };
                self.assign_operand(&item.value, update, part)?;
            }
            self.line = item.value.line;
            self.release(mark);
        }
        Ok(())
    }

    fn check_pattern_item(&self, item: &ArrayItem, is_keyed: bool, syntax: ArraySyntax) -> Result<()> {
        match item.value.kind {
            _ if item.mode == ItemMode::Spread => fail!(self, "Spread operator is not supported in assignments"),
            _ if item.key.is_some() != is_keyed => {
                fail!(self, "Cannot mix keyed and unkeyed array entries in assignments")
            }
            ExprKind::Array(_, ArraySyntax::Long) => fail!(self, "Cannot assign to array(), use [] instead"),
            ExprKind::Array(_, inner) if inner != syntax => fail!(self, "Cannot mix [] and list()"),
            ExprKind::Array(..) => Ok(()),
            _ if can_write_to(&item.value) => Ok(()),
            _ => fail!(self, "Assignments can only happen to writable values"),
        }
    }
}
