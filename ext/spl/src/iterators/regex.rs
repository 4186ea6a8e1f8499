//! `RegexIterator`. It goes through the `preg_*` functions, so it works wherever they are built in.

use phpr_engine::prelude::*;

use super::filter::wrap_children;
use super::wrapper::{Extra, Wrapper};
use super::{Inner, not_constructed};

#[derive(Clone)]
pub(super) struct Pattern {
    regex: Str,
    mode: i64,
    preg_flags: i64,
}

fn pattern_of(vm: &mut Vm, this: &Object) -> Result<Pattern> {
    let Extra::Pattern(pattern) = Wrapper::of(vm, this)?.extra() else { return Err(not_constructed(vm)) };
    Ok(pattern)
}

fn set_pattern(this: &Object, pattern: Pattern) {
    Wrapper(this).with(|state| state.extra = Extra::Pattern(pattern));
}

fn check_mode(vm: &mut Vm, position: usize, mode: i64) -> Result<i64> {
    let message = "must be RegexIterator::MATCH, RegexIterator::GET_MATCH, RegexIterator::ALL_MATCHES, \
                   RegexIterator::SPLIT, or RegexIterator::REPLACE";
    let modes = RegexIterator::MATCH..=RegexIterator::REPLACE;
    if modes.contains(&mode) { Ok(mode) } else { Err(vm.argument_error(position, message)) }
}

/// Whether the subject passes, and what takes its place.
fn apply(vm: &mut Vm, this: &Object, pattern: &Pattern, subject: Value) -> Result<(bool, Option<Value>)> {
    let (regex, flags, output) = (Value::from(&pattern.regex), pattern.preg_flags.into(), Ref::new(Value::NULL));
    let is_positive = |count: &Value| count.as_int().is_some_and(|count| count > 0);
    Ok(match pattern.mode {
        RegexIterator::GET_MATCH => {
            let count = vm.call_on_behalf("preg_match", &[regex, subject, (&output).into(), flags])?;
            (is_positive(&count), Some(output.get().clone()))
        }
        RegexIterator::ALL_MATCHES => {
            let count = vm.call_on_behalf("preg_match_all", &[regex, subject, (&output).into(), flags])?;
            (is_positive(&count), Some(output.get().clone()))
        }
        RegexIterator::SPLIT => {
            let pieces = vm.call_on_behalf("preg_split", &[regex, subject, Value::int(-1), flags])?;
            (pieces.as_array().is_some_and(|pieces| pieces.len() > 1), Some(pieces))
        }
        RegexIterator::REPLACE => {
            let replacement =
                vm.read_property(this, &static_str!("replacement")).and_then(|value| vm.to_str(&value))?;
            let replaced = vm.call_on_behalf(
                "preg_replace",
                &[regex, replacement.into(), subject, Value::int(-1), (&output).into()],
            )?;
            (is_positive(output.get()), Some(replaced))
        }
        _ => (is_positive(&vm.call_on_behalf("preg_match", &[regex, subject])?), None),
    })
}

pub struct RegexIterator;

#[php_class(extends = "FilterIterator")]
#[property(name = "replacement", ty = "?string", default = null)]
impl RegexIterator {
    const USE_KEY: i64 = 1;
    const INVERT_MATCH: i64 = 2;
    const MATCH: i64 = 0;
    const GET_MATCH: i64 = 1;
    const ALL_MATCHES: i64 = 2;
    const SPLIT: i64 = 3;
    const REPLACE: i64 = 4;

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("Iterator")] iterator: &Object,
        pattern: &Str,
        #[default(0)]
        #[constant("RegexIterator::MATCH")]
        mode: i64,
        #[default(0)] flags: i64,
        #[default(0)] preg_flags: i64,
    ) -> Result {
        let mode = check_mode(vm, 3, mode)?;
        vm.with_warnings_thrown("InvalidArgumentException", |vm| {
            vm.call_on_behalf("preg_match", &[pattern.into(), "".into()])
        })?;
        let pattern = Pattern { regex: pattern.clone(), mode, preg_flags };
        Wrapper::construct(vm, this, Some(iterator), flags, Extra::Pattern(pattern))
    }

    fn accept(vm: &mut Vm, this: &Object) -> Result<bool> {
        let (pattern, wrapper) = (pattern_of(vm, this)?, Wrapper(this));
        let uses_key = wrapper.flags() & Self::USE_KEY != 0;
        let Some(mut element) = wrapper.element().filter(|element| uses_key || element.value.tag() != Tag::Array)
        else {
            return Ok(false);
        };
        let subject = vm.to_str(if uses_key { &element.key } else { &element.value })?;
        let (passes, replacement) = apply(vm, this, &pattern, subject.into())?;
        if let Some(replacement) = replacement {
            *(if uses_key && pattern.mode == Self::REPLACE { &mut element.key } else { &mut element.value }) =
                replacement;
            wrapper.with(|state| state.element = Some(element));
        }
        Ok(passes != (wrapper.flags() & Self::INVERT_MATCH != 0))
    }

    fn get_mode(vm: &mut Vm, this: &Object) -> Result<i64> {
        Ok(pattern_of(vm, this)?.mode)
    }

    fn set_mode(vm: &mut Vm, this: &Object, mode: i64) -> Result {
        let mode = check_mode(vm, 1, mode)?;
        pattern_of(vm, this).map(|pattern| set_pattern(this, Pattern { mode, ..pattern }))
    }

    fn get_flags(vm: &mut Vm, this: &Object) -> Result<i64> {
        Wrapper::of(vm, this).map(Wrapper::flags)
    }

    fn set_flags(vm: &mut Vm, this: &Object, flags: i64) -> Result {
        Wrapper::of(vm, this).map(|wrapper| wrapper.with(|state| state.flags = flags))
    }

    fn get_preg_flags(vm: &mut Vm, this: &Object) -> Result<i64> {
        Ok(pattern_of(vm, this)?.preg_flags)
    }

    fn set_preg_flags(vm: &mut Vm, this: &Object, preg_flags: i64) -> Result {
        pattern_of(vm, this).map(|pattern| set_pattern(this, Pattern { preg_flags, ..pattern }))
    }

    fn get_regex(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(pattern_of(vm, this)?.regex)
    }
}

pub struct RecursiveRegexIterator;

#[php_class(extends = "RegexIterator", implements("RecursiveIterator"))]
impl RecursiveRegexIterator {
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("RecursiveIterator")] iterator: &Object,
        pattern: &Str,
        #[default(0)]
        #[constant("RecursiveRegexIterator::MATCH")]
        mode: i64,
        #[default(0)] flags: i64,
        #[default(0)] preg_flags: i64,
    ) -> Result {
        RegexIterator::__construct(vm, this, iterator, pattern, mode, flags, preg_flags)
    }

    fn accept(vm: &mut Vm, this: &Object) -> Result<bool> {
        match Wrapper::of(vm, this)?.element().and_then(|element| element.value.into_array()) {
            Some(children) => Ok(!children.is_empty()),
            None => RegexIterator::accept(vm, this),
        }
    }

    fn has_children(vm: &mut Vm, this: &Object) -> Result<bool> {
        Wrapper::of(vm, this)?.ask(vm, Inner::has_children)
    }

    #[php(returns = "RecursiveRegexIterator")]
    fn get_children(vm: &mut Vm, this: &Object) -> Result<Object> {
        let (Pattern { regex, mode, preg_flags }, wrapper) = (pattern_of(vm, this)?, Wrapper(this));
        wrap_children(vm, wrapper, &[regex.into(), mode.into(), wrapper.flags().into(), preg_flags.into()])
    }
}
