//! Replacing matches.

use phpr_engine::prelude::*;

use crate::engine::Search;
use crate::matching::groups;
use crate::pattern::{compiled, fail, search};

#[derive(Clone, Copy)]
enum Replacement<'a> {
    /// A template, or an array with one for each pattern.
    Templates(&'a Value),
    Callback {
        callback: &'a Callable,
        flags: i64,
    },
}

/// `\1`, `$1` or `${1}` at the start of `text`: the group and the reference's length.
fn backreference(text: &[u8]) -> Option<(usize, usize)> {
    let is_braced = text.starts_with(b"${");
    let start = 1 + usize::from(is_braced);
    let end = start + text[start..].iter().take(2).take_while(|byte| byte.is_ascii_digit()).count();
    let group = text[start..end].iter().map(|digit| usize::from(digit - b'0')).reduce(|tens, ones| tens * 10 + ones)?;
    (!is_braced || text.get(end) == Some(&b'}')).then_some((group, end + usize::from(is_braced)))
}

#[inline(always)]
fn expand(mut template: &[u8], search: &Search, result: &mut StrBuf) {
    while let Some(start) = template.iter().position(|byte| matches!(byte, b'\\' | b'$')) {
        result.append(&template[..start]);
        template = &template[start..];
        let (text, len) = match (template, backreference(template)) {
            ([b'\\', b'\\' | b'$', ..], _) => (&template[1..2], 2),
            (_, Some((group, len))) => (&search.subject[search.group(group).unwrap_or_default()], len),
            _ => (&template[..1], 1),
        };
        result.append(text);
        template = &template[len..];
    }
    result.append(template);
}

struct Replacer {
    limit: i64,
    count: i64,
    /// Subjects in which nothing matched are left out.
    is_filter: bool,
}

impl Replacer {
    fn new(limit: i64) -> Self {
        Self { limit, count: 0, is_filter: false }
    }

    /// `None` after an error in the pattern or in matching.
    fn one(&mut self, vm: &mut Vm, pattern: &Str, replacement: &Replacement, subject: &Str) -> Result<Option<Str>> {
        let Some(regex) = compiled(vm, pattern) else { return vm.check().map(|()| None) };
        let mut search = search(vm, &regex, subject, 0);
        let (mut result, mut copied) = (None::<StrBuf>, 0);
        for _ in 0..self.limit as u64 {
            match search.advance() {
                Ok(true) => self.count += 1,
                Ok(false) => break,
                Err(error) => return Ok(fail(vm, error)),
            }
            let result = result.get_or_insert_with(|| StrBuf::with_capacity(subject.len() + 16));
            result.append(subject.get(copied..search.whole().start).unwrap_or_default());
            copied = search.whole().end;
            match *replacement {
                Replacement::Templates(template) => {
                    expand(template.as_str().map_or(&[], Str::as_bytes), &search, result)
                }
                Replacement::Callback { callback, flags } => {
                    let returned = vm.call(callback, &[groups(&search, flags).into()])?;
                    result.append(vm.to_str(&returned)?);
                }
            }
            if result.len() > subject.len() * 2 {
                vm.reserve_memory(result.len())?;
            }
        }
        let Some(mut result) = result else { return Ok(Some(subject.clone())) };
        result.append(&subject[copied..]);
        Ok(Some(result.finish()))
    }

    fn each_pattern(
        &mut self,
        vm: &mut Vm,
        patterns: &Value,
        with: Replacement,
        subject: &Value,
    ) -> Result<Option<Str>> {
        let (mut subject, count_before) = (vm.to_str(&subject.copied())?, self.count);
        let mut templates = match with {
            Replacement::Templates(templates) => templates.as_array().map(Array::values),
            Replacement::Callback { .. } => None,
        };
        let only = patterns.as_str().map(|_| patterns);
        for pattern in only.into_iter().chain(patterns.as_array().into_iter().flat_map(Array::values)) {
            let pattern = vm.to_str(&pattern.copied())?;
            let template = templates.as_mut().map(|all| vm.to_str(&all.next().map(Value::copied).unwrap_or_default()));
            let template = template.transpose()?.map(Value::from);
            match self.one(vm, &pattern, &template.as_ref().map_or(with, Replacement::Templates), &subject)? {
                Some(replaced) => subject = replaced,
                None => return Ok(None),
            }
        }
        Ok((!self.is_filter || self.count > count_before).then_some(subject))
    }

    #[inline(always)]
    fn each_subject(&mut self, vm: &mut Vm, patterns: &Value, with: Replacement, subject: &Value) -> Result<Value> {
        if matches!(with, Replacement::Templates(all) if all.tag() == Tag::Array) && patterns.tag() != Tag::Array {
            let message = "must be of type array when argument #2 ($replacement) is an array, string given";
            return Err(vm.argument_type_error(1, message));
        }
        if let (Some(pattern), Some(subject), false) = (patterns.as_str(), subject.as_str(), self.is_filter) {
            return self.one(vm, pattern, &with, subject).map(Value::from);
        }
        self.each_of_many(vm, patterns, with, subject)
    }

    #[inline(never)]
    fn each_of_many(&mut self, vm: &mut Vm, patterns: &Value, with: Replacement, subject: &Value) -> Result<Value> {
        let Some(subjects) = subject.as_array() else {
            return self.each_pattern(vm, patterns, with, subject).map(Value::from);
        };
        let mut results = Array::new();
        for (key, subject) in subjects {
            self.each_pattern(vm, patterns, with, subject)?.into_iter().for_each(|result| results.set(key, result));
        }
        Ok(results.into())
    }

    #[inline(always)]
    fn run(
        mut self,
        vm: &mut Vm,
        patterns: &Value,
        with: Replacement,
        subject: &Value,
        count: Option<&Ref>,
    ) -> Result<Value> {
        let result = self.each_subject(vm, patterns, with, subject)?;
        self.report(vm, count).map(|()| result)
    }

    fn report(&self, vm: &mut Vm, count: Option<&Ref>) -> Result {
        count.map_or(Ok(()), |count| vm.assign_reference(count, self.count.into()))
    }
}

#[php_function(pure, returns = "array|string|null")]
fn preg_replace(
    vm: &mut Vm,
    #[ty("array|string")] pattern: &Value,
    #[ty("array|string")] replacement: &Value,
    #[ty("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    count: Option<&Ref>,
) -> Result<Value> {
    Replacer::new(limit).run(vm, pattern, Replacement::Templates(replacement), subject, count)
}

#[php_function(returns = "array|string|null")]
fn preg_filter(
    vm: &mut Vm,
    #[ty("array|string")] pattern: &Value,
    #[ty("array|string")] replacement: &Value,
    #[ty("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    count: Option<&Ref>,
) -> Result<Value> {
    Replacer { is_filter: true, ..Replacer::new(limit) }.run(
        vm,
        pattern,
        Replacement::Templates(replacement),
        subject,
        count,
    )
}

#[php_function(returns = "array|string|null")]
fn preg_replace_callback(
    vm: &mut Vm,
    #[ty("array|string")] pattern: &Value,
    callback: &Callable,
    #[ty("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    count: Option<&Ref>,
    #[default(0)] flags: i64,
) -> Result<Value> {
    Replacer::new(limit).run(vm, pattern, Replacement::Callback { callback, flags }, subject, count)
}

#[php_function(returns = "array|string|null")]
fn preg_replace_callback_array(
    vm: &mut Vm,
    pattern: &Array,
    #[ty("array|string")] subject: &Value,
    #[default(-1)] limit: i64,
    count: Option<&Ref>,
    #[default(0)] flags: i64,
) -> Result<Value> {
    let (mut replacer, mut subject) = (Replacer::new(limit), subject.clone());
    for (pattern, callback) in pattern {
        if matches!(pattern, KeyRef::Int(_)) {
            return Err(vm.argument_type_error(1, "must contain only string patterns as keys"));
        }
        let callback = vm.resolve_callable(&callback.copied())?;
        let callback = &callback.map_err(|_| vm.argument_type_error(1, "must contain only valid callbacks"))?;
        subject =
            replacer.each_subject(vm, &pattern.to_value(), Replacement::Callback { callback, flags }, &subject)?;
        if subject.is_null() {
            return Ok(subject);
        }
    }
    replacer.report(vm, count).map(|()| subject)
}
