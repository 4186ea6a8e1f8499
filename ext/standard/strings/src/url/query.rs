//! Query strings, to and from arrays.

use alloc::vec::Vec;

use phpr_engine::bytecode::ClassKind;
use phpr_engine::prelude::*;

use super::{rawurlencode, split_once, urldecode, urlencode};

pub const PHP_QUERY_RFC1738: i64 = 1;
pub const PHP_QUERY_RFC3986: i64 = 2;

/// The keys that a name such as `a[b][]` leads through; `None` appends. It stops once it is too deep.
fn path_of(name: &[u8], deepest: i64) -> Vec<Option<Key>> {
    let plain = |name: &[u8]| {
        let replaced = name.iter().map(|&byte| if b" .[".contains(&byte) { b'_' } else { byte });
        Some(Key::normalized(replaced.collect::<Vec<_>>().into()))
    };
    let name = split_once(name, 0).0;
    let name = &name[name.iter().take_while(|&&byte| byte == b' ').count()..];
    let (base, mut rest) = split_once(name, b'[');
    if base.is_empty() {
        return Vec::new();
    }
    let mut path = alloc::vec![plain(if rest.is_some_and(|rest| rest.contains(&b']')) { base } else { name })];
    while let Some((index, Some(after))) = rest.map(|rest| split_once(rest, b']'))
        && path.len() as i64 - 1 <= deepest
    {
        let appends = index.len() <= 1 && index.iter().copied().all(ops::is_space);
        path.push((!appends).then(|| Key::normalized(index.into())));
        rest = after.strip_prefix(b"[");
    }
    path
}

fn store(mut array: &mut Array, path: &[Option<Key>], value: Value) -> Option<()> {
    for (depth, key) in path.iter().enumerate() {
        let slot = match key {
            Some(key) => array.entry(key),
            None => array.try_push(Value::NULL)?,
        };
        if depth + 1 == path.len() {
            slot.set(value);
            break;
        }
        if slot.tag() != Tag::Array {
            slot.set(Array::new().into());
        }
        array = slot.as_array_mut()?;
    }
    Some(())
}

/// What becomes of a plain name that comes again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    Replace,
    Ignore,
}

pub struct TooDeep;

/// Browsers guard cookies whose names start so, and no other name may be turned into such a one.
fn forges_a_prefix(name: &[u8], base: &Key) -> bool {
    let Key::Str(base) = base else { return false };
    [&b"__Host-"[..], b"__Secure-"].iter().any(|prefix| base.starts_with(prefix) && !name.starts_with(prefix))
}

/// Stores a value under a name such as `a[b][]`. One that nests too deeply takes all of `a` with it.
pub fn add_variable(
    variables: &mut Array,
    name: &[u8],
    value: Value,
    deepest: i64,
    repeats: Repeats,
) -> core::result::Result<(), TooDeep> {
    let (plain, nested);
    let path: &[Option<Key>] = if name.is_empty() || name.iter().any(|byte| matches!(byte, b' ' | b'.' | b'[' | 0)) {
        nested = path_of(name, deepest);
        &nested
    } else {
        plain = [Some(Key::normalized(name.into()))];
        &plain
    };
    match path {
        [Some(base), ..] if forges_a_prefix(name, base) => {}
        [Some(base)] if repeats == Repeats::Ignore && variables.contains(base) => {}
        [Some(base), inner @ ..] if inner.len() as i64 > deepest => {
            variables.remove(base);
            return Err(TooDeep);
        }
        path => _ = store(variables, path, value),
    }
    Ok(())
}

/// The variables in a query string, as `$_GET` would hold them.
pub fn parse_query(vm: &mut Vm, query: &[u8]) -> Array {
    let separators = vm.ini("arg_separator.input").unwrap_or_default();
    let (most, deepest) = (vm.ini_int("max_input_vars"), vm.ini_int("max_input_nesting_level"));
    let mut variables = Array::new();
    let pairs = split_once(query, 0).0.split(|byte| separators.contains(byte)).filter(|pair| !pair.is_empty());
    for (pair, count) in pairs.zip(1..) {
        if count > most {
            vm.warning(format_args!(
                "Input variables exceeded {most}. To increase the limit change max_input_vars in php.ini."
            ));
            break;
        }
        let (name, value) = split_once(pair, b'=');
        let value = urldecode(&value.unwrap_or_default().into()).into();
        _ = add_variable(&mut variables, &urldecode(&name.into()), value, deepest, Repeats::Replace);
    }
    variables
}

#[php_function]
fn parse_str(vm: &mut Vm, string: &[u8], result: &Ref) -> Result {
    let variables = parse_query(vm, string);
    vm.assign_reference(result, variables.into())
}

struct QueryBuilder<'a> {
    encoding_type: i64,
    numeric_prefix: &'a [u8],
    separator: Str,
    /// The addresses of the arrays and objects that are being written, which are skipped if they recur.
    open: Trail,
    query: StrBuf,
}

impl QueryBuilder<'_> {
    fn encode(&self, text: &Str) -> Str {
        if self.encoding_type == PHP_QUERY_RFC3986 { rawurlencode(text) } else { urlencode(text) }
    }

    fn container(&mut self, vm: &mut Vm, name: Option<&[u8]>, container: &Value) -> Result {
        if !self.open.enter(container.bits() as usize) {
            return Ok(());
        }
        if vm.native_stack_is_low() {
            return Err(vm.error("Maximum call stack size reached."));
        }
        let members = match container.as_object() {
            Some(object) => vm.visible_properties(object, vm.scope())?,
            None => vm.to_array(container)?,
        };
        vm.poll_limits()?;
        for (key, value) in &members {
            let key = match key {
                KeyRef::Str(text) => self.encode(text),
                KeyRef::Int(index) if name.is_none() => Str::concat(&[self.numeric_prefix, &ops::IntText::new(index)]),
                KeyRef::Int(index) => ops::int_to_str(index),
            };
            let name = name.map_or_else(|| key.clone(), |name| Str::concat(&[name, b"%5B", &key, b"%5D"]));
            self.member(vm, &name, &value.copied())?;
        }
        self.open.leave(container.bits() as usize);
        Ok(())
    }

    fn member(&mut self, vm: &mut Vm, name: &[u8], value: &Value) -> Result {
        let text = match value.view() {
            View::Null | View::Resource(_) => return Ok(()),
            View::Object(case) if case.class().decl.kind == ClassKind::Enum => match case.slots().get(1) {
                Some(backing) => vm.to_str(backing)?,
                None => {
                    return Err(
                        vm.value_error(format_args!("Unbacked enum {} cannot be converted to a string", case.class()))
                    );
                }
            },
            View::Array(_) | View::Object(_) => return self.container(vm, Some(name), value),
            View::Bool(false) => Str::byte(b'0'),
            View::Float(number) => ops::float_to_str(number),
            _ => vm.to_str(value)?,
        };
        if !self.query.is_empty() {
            self.query.append(&self.separator);
        }
        [name, b"=", &self.encode(&text)].into_iter().for_each(|part| self.query.append(part));
        Ok(())
    }
}

#[php_function]
fn http_build_query(
    vm: &mut Vm,
    #[ty("object|array")] data: &Value,
    #[default("")] numeric_prefix: &[u8],
    arg_separator: Option<&Str>,
    #[default(PHP_QUERY_RFC1738)]
    #[constant("PHP_QUERY_RFC1738")]
    encoding_type: i64,
) -> Result<Str> {
    if let Some(case) = data.as_object().filter(|object| object.class().decl.kind == ClassKind::Enum) {
        return Err(vm.argument_type_error(1, format_args!("must not be an enum, {} given", case.class())));
    }
    let separator = arg_separator.cloned().or_else(|| vm.ini("arg_separator.output")).unwrap_or(Str::byte(b'&'));
    let mut builder =
        QueryBuilder { encoding_type, numeric_prefix, separator, open: Trail::default(), query: StrBuf::new() };
    builder.container(vm, None, data).map(|()| builder.query.finish())
}
