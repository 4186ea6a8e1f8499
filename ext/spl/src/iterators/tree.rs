//! `RecursiveTreeIterator`, which draws the branches of a walk.

use phpr_engine::prelude::*;

use super::caching::RecursiveCachingIterator;
use super::recursive::{SELF_FIRST, Walk, construct, innermost, levels};
use super::{CATCH_GET_CHILD, unwrap_aggregate};
use crate::state::{call, with};

const POSTFIX: i64 = 6;

fn decoration(this: &Object, part: i64) -> Str {
    with(this, |walk: &mut Walk| walk.decorations[part as usize].clone())
}

fn text_of(vm: &mut Vm, value: &Value) -> Result<Str> {
    if value.tag() == Tag::Array { Ok(static_str!("Array")) } else { vm.to_str(value) }
}

fn decorated(vm: &mut Vm, this: &Object, bypass: i64, value: Value) -> Result<Value> {
    if with(this, |walk: &mut Walk| walk.flags & bypass != 0) {
        return Ok(value);
    }
    let text = text_of(vm, &value)?;
    Ok(Str::concat(&[&RecursiveTreeIterator::get_prefix(vm, this)?, &text, &decoration(this, POSTFIX)]).into())
}

pub struct RecursiveTreeIterator;

#[php_class(extends = "RecursiveIteratorIterator")]
impl RecursiveTreeIterator {
    const BYPASS_CURRENT: i64 = 4;
    const BYPASS_KEY: i64 = 8;
    const PREFIX_LEFT: i64 = 0;
    const PREFIX_MID_HAS_NEXT: i64 = 1;
    const PREFIX_MID_LAST: i64 = 2;
    const PREFIX_END_HAS_NEXT: i64 = 3;
    const PREFIX_END_LAST: i64 = 4;
    const PREFIX_RIGHT: i64 = 5;

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("RecursiveIterator|IteratorAggregate")] iterator: &Object,
        #[default(8)]
        #[constant("RecursiveTreeIterator::BYPASS_KEY")]
        flags: i64,
        #[default(CATCH_GET_CHILD)]
        #[constant("CachingIterator::CATCH_GET_CHILD")]
        caching_iterator_flags: i64,
        #[default(SELF_FIRST)]
        #[constant("RecursiveTreeIterator::SELF_FIRST")]
        mode: i64,
    ) -> Result {
        let arguments = [unwrap_aggregate(vm, iterator)?.into(), caching_iterator_flags.into()];
        let class = vm.builtin_class(RecursiveCachingIterator::CLASS);
        let root = vm.construct(class, &arguments)?;
        construct(vm, this, root, mode, flags)?;
        with(this, |walk: &mut Walk| walk.decorations = ["", "| ", "  ", "|-", "\\-", "", ""].map(Str::from));
        Ok(())
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<Value> {
        let key = innermost(vm, this)?.key(vm)?;
        decorated(vm, this, Self::BYPASS_KEY, key)
    }

    fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
        let value = innermost(vm, this)?.current(vm)?;
        decorated(vm, this, Self::BYPASS_CURRENT, value)
    }

    fn get_prefix(vm: &mut Vm, this: &Object) -> Result<Str> {
        let (levels, mut prefix) = (levels(vm, this)?, StrBuf::new());
        prefix.append(decoration(this, Self::PREFIX_LEFT));
        for (inner, depth) in levels.iter().zip(1..) {
            let has_next = ops::is_truthy(&call(vm, &inner.0, &static_str!("hasnext"), &[])?);
            let part = match (depth == levels.len(), has_next) {
                (false, true) => Self::PREFIX_MID_HAS_NEXT,
                (false, false) => Self::PREFIX_MID_LAST,
                (true, true) => Self::PREFIX_END_HAS_NEXT,
                (true, false) => Self::PREFIX_END_LAST,
            };
            prefix.append(decoration(this, part));
        }
        prefix.append(decoration(this, Self::PREFIX_RIGHT));
        Ok(prefix.finish())
    }

    fn set_postfix(this: &Object, postfix: &Str) {
        with(this, |walk: &mut Walk| walk.decorations[POSTFIX as usize] = postfix.clone());
    }

    fn set_prefix_part(vm: &mut Vm, this: &Object, part: i64, value: &Str) -> Result {
        if !(Self::PREFIX_LEFT..=Self::PREFIX_RIGHT).contains(&part) {
            return Err(vm.argument_error(1, "must be a RecursiveTreeIterator::PREFIX_* constant"));
        }
        with(this, |walk: &mut Walk| walk.decorations[part as usize] = value.clone());
        Ok(())
    }

    fn get_entry(vm: &mut Vm, this: &Object) -> Result<Str> {
        let value = innermost(vm, this)?.current(vm)?;
        text_of(vm, &value)
    }

    fn get_postfix(vm: &mut Vm, this: &Object) -> Result<Str> {
        innermost(vm, this).map(|_| decoration(this, POSTFIX))
    }
}
