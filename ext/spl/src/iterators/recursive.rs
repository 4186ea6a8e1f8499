//! `RecursiveIteratorIterator`: a depth-first walk, with a step of its own to resume at each level.

use alloc::boxed::Box;
use alloc::vec::Vec;

use phpr_engine::access::ObjectIterator;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use super::interfaces::RecursiveIterator;
use super::{Inner, caught, not_constructed, unwrap_aggregate};
use crate::state::{is_instance, iterates_natively, overridden, with};

const LEAVES_ONLY: i64 = 0;
pub(super) const SELF_FIRST: i64 = 1;
const CHILD_FIRST: i64 = 2;

#[derive(Clone, Copy)]
enum Step {
    Advance,
    Examine,
    /// Stop at an element that has children.
    Visit,
    Descend,
}

#[derive(Default)]
pub(super) struct Walk {
    /// Empty until the constructor has run.
    levels: Vec<(Inner, Step)>,
    mode: i64,
    pub flags: i64,
    max_depth: Option<usize>,
    is_iterating: bool,
    /// A tree iterator's six prefix parts, and its postfix.
    pub decorations: [Str; 7],
}

impl NativeData for Walk {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.levels.iter().for_each(|(inner, _)| visitor(&(&inner.0).into()));
    }
}

pub(super) fn construct(vm: &mut Vm, this: &Object, root: Object, mode: i64, flags: i64) -> Result {
    if !is_instance(vm, &root, RecursiveIterator::CLASS) {
        let message = "An instance of RecursiveIterator or IteratorAggregate creating it is required";
        return Err(vm.throw_new("InvalidArgumentException", message));
    }
    with(this, |walk| *walk = Walk { levels: [(Inner(root), Step::Examine)].into(), mode, flags, ..Walk::default() });
    Ok(())
}

/// Outermost first.
pub(super) fn levels(vm: &mut Vm, this: &Object) -> Result<Vec<Inner>> {
    innermost(vm, this)?;
    Ok(with(this, |walk: &mut Walk| walk.levels.iter().map(|(inner, _)| inner.clone()).collect()))
}

fn top(this: &Object) -> Option<(Inner, Step)> {
    with(this, |walk: &mut Walk| walk.levels.last().cloned())
}

pub(super) fn innermost(vm: &mut Vm, this: &Object) -> Result<Inner> {
    top(this).map(|(inner, _)| inner).ok_or_else(|| not_constructed(vm))
}

fn set_step(this: &Object, step: Step) {
    with(this, |walk: &mut Walk| walk.levels.last_mut().map(|level| level.1 = step));
}

/// Calls one of the methods that only subclasses give a meaning.
fn hook(vm: &mut Vm, this: &Object, name: Str) -> Result<Option<Value>> {
    overridden(this, &name).map(|method| vm.call_method(this, method, &[])).transpose()
}

/// Leaves the innermost level, unless it is the root.
fn ascend(this: &Object) -> bool {
    with(this, |walk: &mut Walk| walk.levels.len() > 1 && walk.levels.pop().is_some())
}

fn descend(vm: &mut Vm, this: &Object, inner: &Inner, mode: i64, flags: i64) -> Result {
    let children = hook(vm, this, static_str!("callgetchildren")).transpose().unwrap_or_else(|| inner.children(vm));
    let Some(children) = caught(vm, flags, children)? else {
        set_step(this, Step::Advance);
        return Ok(());
    };
    let children = children.into_object().filter(|children| is_instance(vm, children, RecursiveIterator::CLASS));
    let children = children.map(Inner).ok_or_else(|| {
        let message = "Objects returned by RecursiveIterator::getChildren() must implement RecursiveIterator";
        vm.throw_new("UnexpectedValueException", message)
    })?;
    set_step(this, if mode == CHILD_FIRST { Step::Visit } else { Step::Advance });
    with(this, |walk: &mut Walk| walk.levels.push((children.clone(), Step::Examine)));
    children.rewind(vm)?;
    let begun = hook(vm, this, static_str!("beginchildren"));
    caught(vm, flags, begun).map(drop)
}

fn go_to_next_element(vm: &mut Vm, this: &Object) -> Result {
    loop {
        let (inner, step) = top(this).ok_or_else(|| not_constructed(vm))?;
        let (mode, flags, may_descend) = with(this, |walk: &mut Walk| {
            (walk.mode, walk.flags, walk.max_depth.is_none_or(|max| walk.levels.len() <= max))
        });
        match step {
            Step::Advance => {
                let moved = inner.next(vm);
                caught(vm, flags, moved)?;
                set_step(this, Step::Examine);
            }
            Step::Examine if !inner.valid(vm)? => {
                if RecursiveIteratorIterator::get_depth(this) == 0 {
                    return Ok(());
                }
                let ended = hook(vm, this, static_str!("endchildren"));
                caught(vm, flags, ended)?;
                ascend(this);
            }
            Step::Examine => {
                set_step(this, Step::Advance);
                let asked = hook(vm, this, static_str!("callhaschildren")).transpose();
                let answer = asked.map_or_else(|| inner.has_children(vm), |answer| Ok(ops::is_truthy(&answer?)));
                match (caught(vm, flags, answer)?.unwrap_or(false), mode) {
                    (true, SELF_FIRST) if may_descend => set_step(this, Step::Visit),
                    (true, LEAVES_ONLY | CHILD_FIRST) if may_descend => set_step(this, Step::Descend),
                    (true, LEAVES_ONLY) => {}
                    _ => {
                        let told = hook(vm, this, static_str!("nextelement"));
                        return caught(vm, flags, told).map(drop);
                    }
                }
            }
            Step::Visit => {
                set_step(this, if mode == SELF_FIRST { Step::Descend } else { Step::Advance });
                return hook(vm, this, static_str!("nextelement")).map(drop);
            }
            Step::Descend => descend(vm, this, &inner, mode, flags)?,
        }
    }
}

/// Whether `Iterator`'s methods are those of this very class, and not a script's or a tree iterator's.
fn walks_plainly(this: &Object) -> bool {
    let declarer = this.class().magic.iterator.and_then(|methods| methods.current.scope?.descriptor);
    iterates_natively(this) && declarer.is_some_and(|class| core::ptr::eq(class, RecursiveIteratorIterator::CLASS))
}

/// `foreach` that calls no methods of the walk but its hooks.
struct Pass(Object);

impl NativeData for Pass {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&(&self.0).into());
    }
}

impl ObjectIterator for Pass {
    fn rewind(&mut self, vm: &mut Vm) -> Result {
        RecursiveIteratorIterator::rewind(vm, &self.0)
    }

    fn current(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        let is_valid = RecursiveIteratorIterator::valid(vm, &self.0)?;
        is_valid.then(|| RecursiveIteratorIterator::current(vm, &self.0)).transpose()
    }

    fn key(&mut self, vm: &mut Vm) -> Result<Value> {
        RecursiveIteratorIterator::key(vm, &self.0)
    }

    fn next(&mut self, vm: &mut Vm) -> Result {
        go_to_next_element(vm, &self.0)
    }
}

pub struct RecursiveIteratorIterator;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    forward_calls: Some(|_, this| top(this).map(|(inner, _)| inner.0)),
    iterate: Some(|vm, this, by_reference| match top(this) {
        _ if by_reference => Err(vm.error("An iterator cannot be used with foreach by reference")),
        None if iterates_natively(this) => Err(vm.error("Object is not initialized")),
        _ => Ok(walks_plainly(this).then(|| Box::new(Pass(this.clone())) as Box<dyn ObjectIterator>)),
    }),
    cloneable: false,
    ..ObjectHandlers::DEFAULT
};

#[php_class(implements("OuterIterator"), handlers = HANDLERS)]
impl RecursiveIteratorIterator {
    const LEAVES_ONLY: i64 = LEAVES_ONLY;
    const SELF_FIRST: i64 = SELF_FIRST;
    const CHILD_FIRST: i64 = CHILD_FIRST;
    const CATCH_GET_CHILD: i64 = super::CATCH_GET_CHILD;

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("Traversable")] iterator: &Object,
        #[default(LEAVES_ONLY)]
        #[constant("RecursiveIteratorIterator::LEAVES_ONLY")]
        mode: i64,
        #[default(0)] flags: i64,
    ) -> Result {
        unwrap_aggregate(vm, iterator).and_then(|root| construct(vm, this, root, mode, flags))
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        while ascend(this) {
            hook(vm, this, static_str!("endchildren"))?;
        }
        set_step(this, Step::Examine);
        innermost(vm, this)?.rewind(vm)?;
        if !with(this, |walk: &mut Walk| core::mem::replace(&mut walk.is_iterating, true)) {
            hook(vm, this, static_str!("beginiteration"))?;
        }
        go_to_next_element(vm, this)
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        for inner in levels(vm, this)?.iter().rev() {
            if inner.valid(vm)? {
                return Ok(true);
            }
        }
        if with(this, |walk: &mut Walk| core::mem::take(&mut walk.is_iterating)) {
            hook(vm, this, static_str!("enditeration"))?;
        }
        Ok(false)
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Value> {
        innermost(vm, this)?.key(vm)
    }

    fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
        innermost(vm, this)?.current(vm)
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        go_to_next_element(vm, this)
    }

    fn get_depth(this: &Object) -> usize {
        with(this, |walk: &mut Walk| walk.levels.len().saturating_sub(1))
    }

    #[php(returns = "?RecursiveIterator")]
    fn get_sub_iterator(vm: &mut Vm, this: &Object, level: Option<i64>) -> Result<Option<Object>> {
        let levels = levels(vm, this)?;
        let chosen = level.map_or(levels.last(), |level| levels.get(usize::try_from(level).ok()?));
        Ok(chosen.map(|inner| inner.0.clone()))
    }

    #[php(returns = "RecursiveIterator")]
    fn get_inner_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
        innermost(vm, this).map(|inner| inner.0)
    }

    fn begin_iteration(_this: &Object) {}

    fn end_iteration(_this: &Object) {}

    fn call_has_children(vm: &mut Vm, this: &Object) -> Result<bool> {
        top(this).map_or(Ok(false), |(inner, _)| inner.has_children(vm))
    }

    #[php(returns = "?RecursiveIterator")]
    fn call_get_children(vm: &mut Vm, this: &Object) -> Result<Value> {
        innermost(vm, this)?.children(vm)
    }

    fn begin_children(_this: &Object) {}

    fn end_children(_this: &Object) {}

    fn next_element(_this: &Object) {}

    fn set_max_depth(vm: &mut Vm, this: &Object, #[default(-1)] max_depth: i64) -> Result {
        if max_depth < -1 {
            return Err(vm.argument_error(1, "must be greater than or equal to -1"));
        }
        with(this, |walk: &mut Walk| walk.max_depth = usize::try_from(max_depth.min(i32::MAX.into())).ok());
        Ok(())
    }

    fn get_max_depth(this: &Object) -> OrFalse<usize> {
        with(this, |walk: &mut Walk| walk.max_depth)
    }
}
