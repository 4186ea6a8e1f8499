//! `CachingIterator`, which stays one element behind its inner iterator.

use phpr_engine::prelude::*;

use super::wrapper::{Extra, Wrapper};
use super::{Inner, caught};

const CALL_TOSTRING: i64 = 1;
const TOSTRING_USE_KEY: i64 = 2;
const TOSTRING_USE_CURRENT: i64 = 4;
const TOSTRING_USE_INNER: i64 = 8;
const STRING_SOURCES: i64 = CALL_TOSTRING | TOSTRING_USE_KEY | TOSTRING_USE_CURRENT | TOSTRING_USE_INNER;
const FULL_CACHE: i64 = 256;
const PUBLIC_FLAGS: i64 = 0xFFFF;

fn check_flags(vm: &mut Vm, position: usize, flags: i64) -> Result<i64> {
    if (flags & STRING_SOURCES).count_ones() > 1 {
        let message = "must contain only one of CachingIterator::CALL_TOSTRING, CachingIterator::TOSTRING_USE_KEY, \
                       CachingIterator::TOSTRING_USE_CURRENT, or CachingIterator::TOSTRING_USE_INNER";
        return Err(vm.argument_error(position, message));
    }
    Ok(flags & PUBLIC_FLAGS)
}

fn construct(vm: &mut Vm, this: &Object, iterator: &Object, flags: i64, is_recursive: bool) -> Result {
    let flags = check_flags(vm, 2, flags)?;
    let cache = Extra::Cache { all: Array::new().into(), is_valid: false, is_recursive };
    Wrapper::construct(vm, this, Some(iterator), flags, cache)
}

impl Wrapper<'_> {
    pub(super) fn flags(self) -> i64 {
        self.with(|state| state.flags)
    }

    fn with_cache<T: Default>(self, action: impl FnOnce(&mut Array) -> T) -> T {
        self.with(|state| match &mut state.extra {
            Extra::Cache { all, .. } => all.as_array_mut().map(action).unwrap_or_default(),
            _ => T::default(),
        })
    }

    /// Takes the inner iterator's element, and moves that iterator on.
    fn cache_next(self, vm: &mut Vm) -> Result {
        let (fetched, flags) = (self.fetch(vm), self.flags());
        let is_recursive = self.with(|state| match &mut state.extra {
            Extra::Cache { is_valid, is_recursive, .. } => {
                *is_valid = fetched.unwrap_or(false);
                *is_recursive
            }
            _ => false,
        });
        let Some(mut element) = fetched.map(|_| self.element())? else { return Ok(()) };
        if flags & FULL_CACHE != 0 {
            let key = vm.array_key(&element.key)?;
            self.with_cache(|all| all.set(&key, element.value.clone()));
        }
        if is_recursive {
            let children = self.cached_children(vm);
            element.children = caught(vm, flags, children)?.flatten().into();
        }
        if flags & TOSTRING_USE_INNER != 0 {
            element.text = Some(vm.to_str(&self.inner().map(|inner| inner.0).into())?);
        } else if flags & CALL_TOSTRING != 0 {
            element.text = Some(vm.to_str(&element.value)?);
        }
        self.with(|state| state.element = Some(element));
        self.advance(vm)
    }

    fn cached_children(self, vm: &mut Vm) -> Result<Option<Object>> {
        if !self.ask(vm, Inner::has_children)? {
            return Ok(None);
        }
        let arguments = [self.ask(vm, Inner::children)?, self.flags().into()];
        let class = vm.builtin_class(RecursiveCachingIterator::CLASS);
        vm.construct(class, &arguments).map(Some)
    }
}

fn fully_cached<'a>(vm: &mut Vm, this: &'a Object) -> Result<Wrapper<'a>> {
    let wrapper = Wrapper::of(vm, this)?;
    if wrapper.flags() & FULL_CACHE == 0 {
        let message = format_args!("{} does not use a full cache (see CachingIterator::__construct)", this.class());
        return Err(vm.throw_new("BadMethodCallException", message));
    }
    Ok(wrapper)
}

/// The parameter is declared with no type, but is read as a string.
fn cache_key(vm: &mut Vm, key: &Value) -> Result<Key> {
    let is_stringable =
        key.as_object().map_or(key.tag() != Tag::Array, |object| object.class().magic.to_string.is_some());
    if !is_stringable {
        return Err(vm.argument_type_error(1, format_args!("must be of type string, {} given", ops::value_name(key))));
    }
    if key.is_null() {
        vm.function_deprecated("Passing null to parameter #1 ($key) of type string is deprecated");
    }
    vm.to_str(key).map(Key::normalized)
}

pub struct CachingIterator;

#[php_class(extends = "IteratorIterator", implements("ArrayAccess", "Countable", "Stringable"))]
impl CachingIterator {
    const CALL_TOSTRING: i64 = CALL_TOSTRING;
    const CATCH_GET_CHILD: i64 = super::CATCH_GET_CHILD;
    const TOSTRING_USE_KEY: i64 = TOSTRING_USE_KEY;
    const TOSTRING_USE_CURRENT: i64 = TOSTRING_USE_CURRENT;
    const TOSTRING_USE_INNER: i64 = TOSTRING_USE_INNER;
    const FULL_CACHE: i64 = FULL_CACHE;

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("Iterator")] iterator: &Object,
        #[default(CALL_TOSTRING)]
        #[constant("CachingIterator::CALL_TOSTRING")]
        flags: i64,
    ) -> Result {
        construct(vm, this, iterator, flags, false)
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        let wrapper = Wrapper::of(vm, this)?;
        wrapper.rewind(vm)?;
        wrapper.with_cache(core::mem::take);
        wrapper.cache_next(vm)
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Wrapper::of(vm, this)?.with(|state| matches!(state.extra, Extra::Cache { is_valid: true, .. })))
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        Wrapper::of(vm, this)?.cache_next(vm)
    }

    fn has_next(vm: &mut Vm, this: &Object) -> Result<bool> {
        Wrapper::of(vm, this)?.ask(vm, Inner::valid)
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        let wrapper = Wrapper::of(vm, this)?;
        let element = wrapper.element().unwrap_or_default();
        match wrapper.flags() & STRING_SOURCES {
            0 => {
                let message =
                    format_args!("{} does not fetch string value (see CachingIterator::__construct)", this.class());
                Err(vm.throw_new("BadMethodCallException", message))
            }
            TOSTRING_USE_KEY => vm.to_str(&element.key),
            TOSTRING_USE_CURRENT => vm.to_str(&element.value),
            _ => Ok(element.text.unwrap_or_default()),
        }
    }

    fn get_flags(vm: &mut Vm, this: &Object) -> Result<i64> {
        /// PHP lets this bit of its own show.
        const HAS_CURRENT: i64 = 0x1_0000;
        Ok(Wrapper::of(vm, this)?.flags() | if Self::valid(vm, this)? { HAS_CURRENT } else { 0 })
    }

    fn set_flags(vm: &mut Vm, this: &Object, flags: i64) -> Result {
        let (wrapper, flags) = (Wrapper::of(vm, this)?, check_flags(vm, 1, flags)?);
        for (flag, name) in [(CALL_TOSTRING, "CALL_TO_STRING"), (TOSTRING_USE_INNER, "TOSTRING_USE_INNER")] {
            if wrapper.flags() & !flags & flag != 0 {
                return Err(
                    vm.throw_new("InvalidArgumentException", format_args!("Unsetting flag {name} is not possible"))
                );
            }
        }
        if flags & !wrapper.flags() & FULL_CACHE != 0 {
            wrapper.with_cache(core::mem::take);
        }
        wrapper.with(|state| state.flags = flags);
        Ok(())
    }

    fn get_cache(vm: &mut Vm, this: &Object) -> Result<Array> {
        Ok(fully_cached(vm, this)?.with_cache(|all| all.clone()))
    }

    fn offset_get(vm: &mut Vm, this: &Object, #[ty("")] key: &Value) -> Result<Value> {
        let (name, wrapper) = (cache_key(vm, key)?, fully_cached(vm, this)?);
        let found = wrapper.with_cache(|all| all.get(&name).map(Value::copied));
        if found.is_none() {
            let shown = vm.to_str(&name.into())?;
            vm.warn_undefined_key((&shown).into());
        }
        Ok(found.into())
    }

    fn offset_set(vm: &mut Vm, this: &Object, #[ty("")] key: &Value, value: &Value) -> Result {
        let key = cache_key(vm, key)?;
        fully_cached(vm, this).map(|wrapper| wrapper.with_cache(|all| all.set(&key, value.clone())))
    }

    fn offset_unset(vm: &mut Vm, this: &Object, #[ty("")] key: &Value) -> Result {
        let key = cache_key(vm, key)?;
        fully_cached(vm, this).map(|wrapper| wrapper.with_cache(|all| drop(all.remove(&key))))
    }

    fn offset_exists(vm: &mut Vm, this: &Object, #[ty("")] key: &Value) -> Result<bool> {
        let key = cache_key(vm, key)?;
        Ok(fully_cached(vm, this)?.with_cache(|all| all.get(&key).is_some_and(|value| !value.is_null())))
    }

    fn count(vm: &mut Vm, this: &Object) -> Result<usize> {
        Ok(fully_cached(vm, this)?.with_cache(|all| all.len()))
    }
}

pub struct RecursiveCachingIterator;

#[php_class(extends = "CachingIterator", implements("RecursiveIterator"))]
impl RecursiveCachingIterator {
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("Iterator")] iterator: &Object,
        #[default(CALL_TOSTRING)]
        #[constant("RecursiveCachingIterator::CALL_TOSTRING")]
        flags: i64,
    ) -> Result {
        // PHP declares less than it demands.
        if !crate::state::is_instance(vm, iterator, super::interfaces::RecursiveIterator::CLASS) {
            let given = iterator.class();
            return Err(vm.argument_type_error(1, format_args!("must be of type RecursiveIterator, {given} given")));
        }
        construct(vm, this, iterator, flags, true)
    }

    fn has_children(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(!Self::get_children(vm, this)?.is_null())
    }

    #[php(returns = "?RecursiveCachingIterator")]
    fn get_children(vm: &mut Vm, this: &Object) -> Result<Value> {
        Ok(Wrapper::of(vm, this)?.element().unwrap_or_default().children)
    }
}
