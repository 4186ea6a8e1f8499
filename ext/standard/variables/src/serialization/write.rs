//! `serialize`.

use phpr_engine::Func;
use phpr_engine::access::LazyState;
use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;

use super::incomplete::{NAME_PROPERTY, original_name};
use super::is_serializable;

#[derive(Default)]
struct Numbers {
    count: u32,
    /// By address; `None` for an object that was written as null. The values keep the addresses from being reused.
    known: hashbrown::HashMap<u64, (Option<u32>, Value)>,
}

/// The numbers of the call that is waiting for `Serializable::serialize`.
#[derive(Default)]
struct Lent(Option<Numbers>);

/// Writes values that may point back to each other.
pub struct Writer {
    pub text: StrBuf,
    numbers: Numbers,
    precision: ops::Precision,
    /// The arrays that are being written.
    arrays: Trail,
}

#[php_function]
fn serialize(vm: &mut Vm, value: &Value) -> Result<Str> {
    Writer::run(vm, |vm, writer| writer.value(vm, value))
}

impl Writer {
    /// Gives what `write` wrote.
    pub fn run(vm: &mut Vm, write: impl FnOnce(&mut Vm, &mut Writer) -> Result) -> Result<Str> {
        let lent = vm.state::<Lent>().0.take();
        let (is_nested, precision) = (lent.is_some(), vm.serialize_precision());
        let mut writer =
            Writer { text: StrBuf::new(), numbers: lent.unwrap_or_default(), precision, arrays: Trail::default() };
        let outcome = write(vm, &mut writer);
        vm.state::<Lent>().0 = is_nested.then_some(writer.numbers);
        outcome.map(|()| writer.text.finish())
    }

    pub fn value(&mut self, vm: &mut Vm, value: &Value) -> Result {
        if self.points_back(value) {
            return Ok(());
        }
        match value.copied().view() {
            View::Null => self.text.append("N;"),
            View::Bool(flag) => self.text.append(if flag { "b:1;" } else { "b:0;" }),
            View::Int(number) => self.number("i:", number, ";"),
            View::Float(number) => write!(self.text, "d:{};", ops::FloatText::new(number, self.precision)),
            View::Str(string) => self.quoted("s:", string, "\";"),
            View::Resource(_) => self.text.append("i:0;"),
            View::Array(array) => {
                self.text.append("a:");
                let is_outermost = self.arrays.enter(array.address());
                self.entries(vm, array)?;
                if is_outermost {
                    self.arrays.leave(array.address());
                }
            }
            View::Object(object) => self.object(vm, object)?,
        }
        Ok(())
    }

    /// Numbers the value, or writes a pointer to where it was written before.
    fn points_back(&mut self, value: &Value) -> bool {
        self.numbers.count += 1;
        let is_reference = value.as_reference().is_some_and(|reference| reference.refcount() > 1);
        let identity = match value.target().tag() {
            Tag::Object => value.target(),
            _ if is_reference => value,
            _ => return false,
        };
        let Some(&(number, _)) = self.numbers.known.get(&identity.bits()) else {
            self.numbers.known.insert(identity.bits(), (Some(self.numbers.count), identity.clone()));
            return false;
        };
        match number {
            Some(number) if is_reference => {
                self.numbers.count -= 1;
                self.number("R:", number.into(), ";");
            }
            Some(number) => self.number("r:", number.into(), ";"),
            None => self.text.append("N;"),
        }
        true
    }

    fn number(&mut self, before: &str, number: i64, after: &str) {
        self.text.append(before);
        self.text.append_int(number);
        self.text.append(after);
    }

    fn quoted(&mut self, before: &str, string: &[u8], after: &str) {
        self.number(before, string.len() as i64, ":\"");
        self.text.append(string);
        self.text.append(after);
    }

    fn entries(&mut self, vm: &mut Vm, entries: &Array) -> Result {
        vm.require_native_stack()?;
        self.number("", entries.len() as i64, ":{");
        for (key, value) in entries {
            match key {
                KeyRef::Int(index) => self.number("i:", index, ";"),
                KeyRef::Str(name) => self.quoted("s:", name, "\";"),
            }
            // An array can hold itself through a reference that nothing else shares, which has no number.
            let is_lone_reference = value.as_reference().is_some_and(|reference| reference.refcount() == 1);
            if is_lone_reference && value.target().as_array().is_some_and(|inner| self.arrays.contains(inner.address()))
            {
                self.numbers.count += 1;
                self.text.append("N;");
            } else {
                self.value(vm, value)?;
            }
        }
        self.text.push(b'}');
        Ok(())
    }

    fn object(&mut self, vm: &mut Vm, object: &Object) -> Result {
        let class = object.class();
        if !is_serializable(class) {
            return Err(vm.throw_new("Exception", format_args!("Serialization of '{class}' is not allowed")));
        }
        if let Some(case) = object.slots().first().and_then(Value::as_str).filter(|_| class.is_enum()) {
            self.quoted("E:", &Str::concat(&[class.name(), b":", case]), "\";");
            return Ok(());
        }
        let mut properties = if let Some(method) = class.method(&static_str!("__serialize")) {
            let data = vm.call_method(object, method, &[])?.into_array();
            data.ok_or_else(|| vm.type_error(format_args!("{class}::__serialize() must return an array")))?
        } else if let Some(method) =
            class.method(&static_str!("serialize")).filter(|_| class.implements("Serializable"))
        {
            return self.custom(vm, object, method);
        } else if let Some(method) = class.method(&static_str!("__sleep")) {
            let Some(chosen) = chosen_by_sleep(vm, object, method)? else {
                self.text.append("N;");
                return Ok(());
            };
            chosen
        } else {
            vm.properties_of(object, Purpose::Serialize)?
        };
        let original = original_name(object).inspect(|_| drop(properties.remove(&Str::from(NAME_PROPERTY))));
        self.quoted("O:", original.as_ref().unwrap_or(class.name()), "\":");
        self.entries(vm, &properties)
    }

    fn custom(&mut self, vm: &mut Vm, object: &Object, method: &'static Func) -> Result {
        vm.state::<Lent>().0 = Some(core::mem::take(&mut self.numbers));
        let data = vm.call_method(object, method, &[]);
        self.numbers = vm.state::<Lent>().0.take().unwrap_or_default();
        match data?.view() {
            View::Str(data) => {
                self.quoted("C:", object.class_name(), "\":");
                self.number("", data.len() as i64, ":{");
                self.text.append(data);
                self.text.push(b'}');
            }
            View::Null => {
                self.numbers.known.insert(object.address() as u64, (None, object.into()));
                self.text.append("N;");
            }
            _ => {
                let message = format_args!("{}::serialize() must return a string or NULL", object.class());
                return Err(vm.throw_new("Exception", message));
            }
        }
        Ok(())
    }
}

/// The properties that `__sleep` names; `None` if it gives no list.
fn chosen_by_sleep(vm: &mut Vm, object: &Object, sleep: &'static Func) -> Result<Option<Array>> {
    let class = object.class();
    let complain = |vm: &mut Vm| {
        vm.function_warning(format_args!(
            "{class}::__sleep() should return an array only containing the names of instance-variables to serialize"
        ));
    };
    let Some(names) = vm.call_method(object, sleep, &[])?.into_array() else {
        complain(vm);
        return Ok(None);
    };
    let (all, mut chosen) = (vm.properties_of(object, Purpose::Serialize)?, Array::new());
    for name in names.values() {
        if name.target().tag() != Tag::Str {
            complain(vm);
        }
        let name = vm.to_str(name)?;
        let keys = [name.clone(), Str::concat(&[b"\0", class.name(), b"\0", &name]), Str::concat(&[b"\0*\0", &name])];
        let is_uninitialized = || {
            class.slots.iter().any(|property| {
                property.name == name && (property.type_decl.is_some() || LazyState::is_pending(object))
            })
        };
        match keys.iter().find_map(|key| Some((key, all.get(key)?))) {
            Some((key, _)) if chosen.contains(key) => {
                vm.function_warning(format_args!("\"{name}\" is returned from __sleep() multiple times"));
            }
            Some((key, value)) => chosen.set(key, value.copied_element()),
            None if is_uninitialized() => {}
            None => vm.function_warning(format_args!(
                "\"{name}\" returned as member variable from __sleep() but does not exist"
            )),
        }
        vm.check()?;
    }
    Ok(Some(chosen))
}
