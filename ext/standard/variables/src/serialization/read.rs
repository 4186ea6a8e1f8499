//! `unserialize`.
//!
//! An `R:` turns an earlier value into a reference. Rather than keep addresses inside half-built arrays, the text is
//! searched for them first, and the values that they name are made references from the start. A false match, inside
//! a string, only leaves a reference with one owner.

use alloc::vec::Vec;

use phpr_engine::Func;
use phpr_engine::prelude::*;
use phpr_engine::value::ObjectFlags;

use super::scanner::Scanner;

pub(super) enum Refusal {
    Malformed,
    Thrown,
}

impl From<Throw> for Refusal {
    fn from(_: Throw) -> Self {
        Refusal::Thrown
    }
}

pub(super) type Parsed<T> = core::result::Result<T, Refusal>;

/// What nested calls share.
#[derive(Default)]
pub(super) struct Session {
    /// By number less one: a reference, an object, or absent if nothing can point to it.
    values: Vec<Value>,
    referenced: hashbrown::HashSet<usize>,
    /// Calls of `__wakeup` and `__unserialize`, which wait until everything is read.
    pub delayed: Vec<(Object, &'static Func, Option<Array>)>,
    pub limits: Limits,
}

#[derive(Clone, Default)]
pub(super) struct Limits {
    /// In lower case; `None` allows all.
    pub allowed_classes: Option<Array>,
    /// Zero for none.
    max_depth: i64,
    depth: i64,
}

/// The session of the call that is waiting for `Serializable::unserialize`.
#[derive(Default)]
pub(super) struct Lent(pub Option<Session>);

/// Reads values that may point back to each other.
pub struct Reader<'a> {
    /// After a failure, its position is the one to report.
    pub(super) input: Scanner<'a>,
    pub(super) session: Session,
}

#[php_function]
fn unserialize(vm: &mut Vm, data: &Str, #[default([])] options: &Array) -> Result<Value> {
    Reader::run(vm, data, |vm, reader| {
        reader.session.limits.apply(vm, options)?;
        let (value, at, len) = (reader.next_value(vm)?, reader.offset(), data.len());
        match value {
            None if len == 0 => {}
            None => vm.function_warning(format_args!("Error at offset {at} of {len} bytes")),
            Some(_) if at < len => {
                vm.function_warning(format_args!("Extra data starting at offset {at} of {len} bytes"))
            }
            Some(_) => {}
        }
        Ok(value.unwrap_or(Value::FALSE))
    })
    .map(Value::into_target)
}

impl Limits {
    fn apply(&mut self, vm: &mut Vm, options: &Array) -> Result {
        let wrong_type = |vm: &mut Vm, option: &str, expected: &str, value: &Value| {
            let given = ops::value_name(value);
            vm.type_error(format_args!("unserialize(): Option \"{option}\" must be of type {expected}, {given} given"))
        };
        if let Some(classes) = options.get_named("allowed_classes") {
            self.allowed_classes = match classes.copied().view() {
                View::Bool(all) => (!all).then(Array::new),
                View::Array(names) => Some(allowed_names(vm, names)?),
                _ => return Err(wrong_type(vm, "allowed_classes", "array|bool", classes)),
            };
        }
        if let Some(depth) = options.get_named("max_depth") {
            let depth = depth.target().as_int().ok_or_else(|| wrong_type(vm, "max_depth", "int", depth))?;
            if depth < 0 {
                return Err(vm.value_error("unserialize(): Option \"max_depth\" must be greater than 0"));
            }
            (self.max_depth, self.depth) = (depth, 0);
        }
        Ok(())
    }
}

fn allowed_names(vm: &mut Vm, names: &Array) -> Result<Array> {
    const RULE: &str = "unserialize(): Option \"allowed_classes\" must be an array of class names";
    let mut allowed = Array::new();
    for name in names.values() {
        if !matches!(name.view(), View::Str(_) | View::Object(_)) {
            return Err(vm.type_error(format_args!("{RULE}, {} given", ops::value_name(name))));
        }
        let name = vm.to_str(name)?;
        if !super::read_object::is_class_name(&name) {
            return Err(vm.value_error(format_args!("{RULE}, \"{name}\" given")));
        }
        allowed.set(&name.to_lowercase(), true);
    }
    Ok(allowed)
}

impl Session {
    fn finish(mut self, vm: &mut Vm) -> Result {
        self.values.clear();
        for (object, method, data) in self.delayed {
            let arguments = data.map(Value::from);
            if vm.check().and_then(|()| vm.call_method(&object, method, arguments.as_slice())).is_err() {
                object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false);
            }
        }
        vm.check()
    }
}

impl<'a> Reader<'a> {
    /// Lends `read` a reader of `text`, and then wakes the objects that it made.
    pub fn run<T>(vm: &mut Vm, text: &'a [u8], read: impl FnOnce(&mut Vm, &mut Reader<'a>) -> Result<T>) -> Result<T> {
        let lent = vm.state::<Lent>().0.take();
        let outer_limits = lent.as_ref().map(|session| session.limits.clone());
        let mut session = lent.unwrap_or_else(|| {
            let limits = Limits { max_depth: vm.ini_int("unserialize_max_depth"), ..Limits::default() };
            Session { limits, ..Session::default() }
        });
        let pointers = memchr::memmem::find_iter(text, b"R:");
        session.referenced.extend(pointers.filter_map(|at| Scanner { text, at: at + 2 }.size(b";")));
        let mut reader = Reader { input: Scanner { text, at: 0 }, session };
        let result = read(vm, &mut reader);
        match outer_limits {
            Some(limits) => vm.state::<Lent>().0 = Some(Session { limits, ..reader.session }),
            None => reader.session.finish(vm)?,
        }
        result
    }

    pub fn offset(&self) -> usize {
        self.input.at
    }

    pub fn rest(&self) -> &'a [u8] {
        self.input.rest()
    }

    /// Skips these bytes if they come next.
    pub fn skip(&mut self, bytes: &[u8]) -> bool {
        self.rest().starts_with(bytes) && self.input.take(bytes.len()).is_some()
    }

    /// The next value, which may be a reference; `None` if the text is malformed.
    pub fn next_value(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        let first = self.session.values.len();
        match self.value(vm) {
            Ok(value) => Ok(Some(value)),
            Err(refusal) => {
                self.session.values[first..].fill(Value::UNDEF);
                if matches!(refusal, Refusal::Thrown) { Err(Throw) } else { Ok(None) }
            }
        }
    }

    /// Reads the fixed part of a value, after its letter and colon. If that is malformed, nothing is consumed.
    pub(super) fn header<T>(&mut self, read: impl FnOnce(&mut Scanner<'a>) -> Option<T>) -> Parsed<T> {
        let mut ahead = Scanner { at: self.input.at + 1, ..self.input };
        let header = ahead.expect(b":").and_then(|()| read(&mut ahead)).ok_or(Refusal::Malformed)?;
        self.input = ahead;
        Ok(header)
    }

    pub(super) fn expect(&mut self, bytes: &[u8]) -> Parsed<()> {
        self.input.expect(bytes).ok_or(Refusal::Malformed)
    }

    /// `:length:"bytes`, up to the closing quote.
    pub(super) fn counted_bytes(&mut self) -> Parsed<&'a [u8]> {
        let start = self.input.at;
        let len = self.header(|input| input.size(b":\""))?;
        self.input.take(len).ok_or_else(|| self.malformed_at(start + 2))
    }

    pub(super) fn malformed_at(&mut self, at: usize) -> Refusal {
        self.input.at = at;
        Refusal::Malformed
    }

    pub(super) fn value(&mut self, vm: &mut Vm) -> Parsed<Value> {
        if self.rest().starts_with(b"R") {
            return Some(self.earlier_value()?).filter(|value| value.tag() == Tag::Ref).ok_or(Refusal::Malformed);
        }
        let index = self.session.values.len();
        let is_referenced = self.session.referenced.contains(&(index + 1));
        self.session.values.push(if is_referenced { Ref::new(Value::NULL).into() } else { Value::UNDEF });
        let value = match self.rest().first() {
            Some(b'a') => self.array(vm, index)?.into(),
            Some(b'O' | b'C') => self.object(vm, index)?.into(),
            Some(b'E') => self.enum_case(vm)?,
            Some(b'r') => Some(self.earlier_value()?.into_target())
                .filter(|value| value.tag() == Tag::Object)
                .ok_or(Refusal::Malformed)?,
            _ => self.scalar(vm)?,
        };
        if let Some(reference) = self.session.values[index].as_reference().cloned() {
            vm.assign_reference(&reference, value)?;
            return Ok(reference.into());
        }
        if value.tag() == Tag::Object {
            self.remember(index, value.clone());
        }
        Ok(value)
    }

    /// Lets later values point to this one, even from inside it.
    pub(super) fn remember(&mut self, index: usize, value: Value) {
        self.session.values[index].target_mut().set(value);
    }

    fn earlier_value(&mut self) -> Parsed<Value> {
        let number = self.header(|input| input.size(b";"))?;
        self.session.values.get(number.wrapping_sub(1)).cloned().ok_or(Refusal::Malformed)
    }

    fn scalar(&mut self, vm: &mut Vm) -> Parsed<Value> {
        Ok(match self.rest() {
            [b'N', b';', ..] => self.expect(b"N;").map(|()| Value::NULL)?,
            [b'b', b':', flag @ (b'0' | b'1'), b';', ..] => self.input.take(4).map(|_| *flag == b'1').into(),
            [b'i', ..] => {
                let number = self.header(|input| input.signed().filter(|_| input.expect(b";").is_some()))?;
                Value::int(i64::try_from(number).unwrap_or_else(|_| {
                    vm.function_warning("Numerical result out of range");
                    if number < 0 { i64::MIN } else { i64::MAX }
                }))
            }
            [b'd', ..] => self.header(|input| input.float().filter(|_| input.expect(b";").is_some()))?.into(),
            [b's', ..] => {
                let bytes = self.counted_bytes()?;
                self.expect(b"\";").map(|()| bytes.into())?
            }
            [b'S', ..] => {
                let start = self.input.at;
                let len = self.header(|input| input.size(b":\""))?;
                if len > self.rest().len() {
                    return Err(self.malformed_at(start + 2));
                }
                let bytes = self.input.escaped(len).ok_or_else(|| self.malformed_at(start))?;
                self.expect(b"\";")?;
                vm.function_deprecated("Unserializing the 'S' format is deprecated");
                Str::from(bytes).into()
            }
            [b'}', ..] => {
                vm.function_warning("Unexpected end of serialized data");
                return Err(Refusal::Malformed);
            }
            _ => return Err(Refusal::Malformed),
        })
    }

    fn array(&mut self, vm: &mut Vm, index: usize) -> Parsed<Array> {
        let count = self.header(|input| input.size(b":{"))?;
        if count > self.rest().len() / 2 {
            return Err(Refusal::Malformed);
        }
        if self.session.values[index].tag() == Tag::Ref {
            self.remember(index, Array::new().into());
        }
        let array = self.elements(vm, count)?;
        self.expect(b"}").map(|()| array)
    }

    pub(super) fn elements(&mut self, vm: &mut Vm, count: usize) -> Parsed<Array> {
        let mut array = Array::new();
        self.entries(vm, count, |vm, reader, key| {
            let key = if let Key::Str(name) = key { Key::normalized(name) } else { key };
            array.set(&key, reader.value(vm)?);
            Ok(())
        })?;
        Ok(array)
    }

    /// Reads `count` keys, leaving each one's value to `entry`.
    pub(super) fn entries(
        &mut self,
        vm: &mut Vm,
        count: usize,
        mut entry: impl FnMut(&mut Vm, &mut Self, Key) -> Parsed<()>,
    ) -> Parsed<()> {
        let Limits { max_depth, depth, .. } = self.session.limits;
        if count > 0 && max_depth > 0 && depth >= max_depth {
            vm.function_warning(format_args!(
                "Maximum depth of {max_depth} exceeded. The depth limit can be changed using the max_depth \
                 unserialize() option or the unserialize_max_depth ini setting"
            ));
            return Err(Refusal::Malformed);
        }
        vm.require_native_stack()?;
        self.session.limits.depth = depth + 1;
        for _ in 0..count {
            let key = self.key(vm)?;
            entry(vm, self, key)?;
        }
        self.session.limits.depth = depth;
        Ok(())
    }

    fn key(&mut self, vm: &mut Vm) -> Parsed<Key> {
        match self.rest().first() {
            Some(b'a') => _ = self.header(|input| input.size(b":{"))?,
            Some(b'r' | b'R') => drop(self.earlier_value()?),
            _ => match self.scalar(vm)?.view() {
                View::Int(index) => return Ok(Key::Int(index)),
                View::Str(name) => return Ok(Key::Str(name.clone())),
                _ => {}
            },
        }
        Err(Refusal::Malformed)
    }
}
