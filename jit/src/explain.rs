//! Trees and their exits, in words that a PHP programmer can act on.

use std::collections::BTreeMap;
use std::ptr;

use phpr_bytecode::{Instr, Op, Operand};
use phpr_engine::Func;
use phpr_engine::code::Field;
use phpr_engine::observe::{ExitAccount, TreeAccount};
use phpr_value::TagSet;

use crate::Jit;
use crate::exit::{Exit, ExitReason, Tree};

const TYPE_NAMES: [(TagSet, &str); 8] = [
    (TagSet::NULL, "null"),
    (TagSet::BOOL, "bool"),
    (TagSet::INT, "int"),
    (TagSet::FLOAT, "float"),
    (TagSet::STR, "string"),
    (TagSet::ARRAY, "array"),
    (TagSet::OBJECT, "object"),
    (TagSet::RESOURCE, "resource"),
];

fn type_names(tags: TagSet) -> Vec<&'static str> {
    TYPE_NAMES.iter().filter(|(members, _)| members.overlaps(tags)).map(|&(_, name)| name).collect()
}

fn variable(func: &Func, operand: Operand) -> Option<String> {
    let Operand::Var(id) = operand else { return None };
    func.decl.tables.variables.get(id.0 as usize).map(|name| format!("`${name}`"))
}

/// Compares what the recorder had seen before the exit was first taken with what it has seen since.
fn type_change(exit: &Exit, instr: &Instr) -> Option<String> {
    let (before, now) = (exit.first_seen.get()?, exit.observation());
    let subject = |field: Field, operand| match instr.op {
        Op::Enter => exit.func.decl.params.get(field as usize).map(|param| format!("`${}`", param.name)),
        _ if instr.ends_call() => Some(format!("argument {}", field as usize + 1)),
        _ => variable(exit.func, operand),
    };
    let operands = [(Field::A, instr.a), (Field::B, instr.b), (Field::C, instr.c), (Field::Dst, instr.dst)].map(
        |(field, operand)| (subject(field, operand), before.operands[field as usize], now.operands[field as usize]),
    );
    let receiver = variable(exit.func, instr.dst).unwrap_or("the element or property".into());
    let element = (Some(receiver), before.element, now.element);
    let mut changes: Vec<_> = (operands.into_iter().chain(Some(element).filter(|_| instr.op != Op::Enter)))
        .map(|(subject, before, now)| {
            let (old, mut new) = (type_names(before), type_names(now));
            new.retain(|name| !old.contains(name));
            (subject, old, new)
        })
        .filter(|(_, old, new)| !old.is_empty() && !new.is_empty())
        .collect();
    changes.sort_by_key(|(subject, ..)| subject.is_none());
    let (subject, old, new) = changes.into_iter().next()?;
    let subject = subject.unwrap_or("an operand".into());
    Some(format!("{subject} changes from {} to {} here; keep it to one type", old.join(" or "), new.join(" or ")))
}

fn explain(exit: &Exit, instr: &Instr) -> String {
    let named = |operand, otherwise: &str| variable(exit.func, operand).unwrap_or(otherwise.into());
    let seen = exit.observation();
    let list = |names: Vec<String>| if names.len() > 1 { format!(" ({})", names.join(", ")) } else { String::new() };
    match exit.reason {
        ExitReason::Type => type_change(exit, instr)
            .unwrap_or("a value has a type here that it did not have at first; keep it to one type".into()),
        ExitReason::Overflow if seen.result.overlaps(TagSet::FLOAT) && matches!(instr.op, Op::Binary(_)) => {
            format!("{} changes from int to float here; start with a float if it may", named(instr.dst, "the result"))
        }
        ExitReason::Class => format!(
            "{} changes class here{}; code that meets fewer classes runs faster",
            named(instr.a, "an object"),
            list(seen.classes.iter().map(ToString::to_string).collect())
        ),
        ExitReason::Callee => format!(
            "this call reaches several functions{}; one with few targets can be inlined",
            list(seen.callees.iter().map(ToString::to_string).collect())
        ),
        ExitReason::Bounds => format!("{} lacks an offset that is used here", named(instr.a, "an array or string")),
        ExitReason::Layout => format!(
            "{} changes shape here, as between a list and a map; fill lists in order, from 0",
            named(instr.a, "an array")
        ),
        ExitReason::SharedArray => {
            format!("{} is shared, so writing to it here copies it first", named(instr.a, "an array"))
        }
        ExitReason::Unrecorded => "this had not run when the trace was built; it is added once it is hot".into(),
        ExitReason::Arguments => "the number or the naming of the arguments varies from call to call".into(),
        ExitReason::Throw => {
            "an exception is thrown here, which the interpreter handles; keep throws off hot paths".into()
        }
        ExitReason::TooLarge => "the trace reached its size limit here; split the function".into(),
        reason => reason.describe().into(),
    }
}

fn exits_of(tree: &Tree) -> Vec<ExitAccount> {
    let mut merged = BTreeMap::new();
    for exit in tree.exits.iter().filter(|exit| exit.count.get() > 0) {
        let Some(instr) = exit.func.body.get().and_then(|body| body.code.instrs.get(exit.pc.index())) else { continue };
        let account = ExitAccount { func: exit.func, line: instr.line, count: 0, explanation: explain(exit, instr) };
        let key = (ptr::from_ref(exit.func), instr.line, account.explanation.clone());
        merged.entry(key).or_insert(account).count += exit.count.get();
    }
    let mut exits: Vec<_> = merged.into_values().collect();
    exits.sort_by_key(|exit| std::cmp::Reverse(exit.count));
    exits
}

fn loop_lines(tree: &Tree) -> Option<std::ops::RangeInclusive<u32>> {
    let instrs = &tree.func.body.get()?.code.instrs;
    let inside = instrs.get(instrs[tree.anchor.index()].target()?.index()..=tree.anchor.index())?;
    let lines = inside.iter().map(|instr| instr.line).filter(|&line| line > 0);
    Some(lines.clone().min()?..=lines.max()?)
}

impl Jit {
    pub(crate) fn accounts(&self) -> Vec<TreeAccount> {
        let stats = self.stats.borrow();
        let account = |(&tree, number): (&&'static Tree, usize)| {
            let installed = self.anchors.get(&(ptr::from_ref(tree.func), tree.anchor)).and_then(|anchor| anchor.tree);
            let fate = match stats.aborted_trees.get(&number) {
                Some(reason) => format!("aborted: {reason}"),
                None if installed.is_some_and(|installed| ptr::eq(installed, tree)) => "in use at the end".into(),
                None if self.waiting.contains_key(&number) => "still being compiled at the end".into(),
                None if installed.is_some() => "replaced by a later trace".into(),
                None => "dropped when the first destructor, error handler or property hook appeared".into(),
            };
            TreeAccount { func: tree.func, loop_lines: loop_lines(tree), fate, exits: exits_of(tree) }
        };
        stats.trees.iter().zip(1..).map(account).collect()
    }
}
