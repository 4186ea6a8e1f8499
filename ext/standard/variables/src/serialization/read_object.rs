//! Unserializing objects and enum cases.

use phpr_engine::access::unmangle;
use phpr_engine::class::{Property, PropertyStorage};
use phpr_engine::prelude::*;
use phpr_engine::value::ObjectFlags;

use super::incomplete::{IncompleteClass, NAME_PROPERTY};
use super::is_serializable;
use super::read::{Lent, Parsed, Reader, Refusal};

pub(super) fn is_class_name(name: &[u8]) -> bool {
    name.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..))
}

fn refuse(vm: &mut Vm, message: core::fmt::Arguments<'_>) -> Refusal {
    vm.warning(message);
    Refusal::Malformed
}

impl Reader<'_> {
    pub(super) fn object(&mut self, vm: &mut Vm, index: usize) -> Parsed<Object> {
        let (start, is_custom) = (self.input.at, self.rest().starts_with(b"C"));
        let name = Str::new(self.counted_bytes()?);
        let name_end = self.input.at;
        if !name.is_empty() {
            self.expect(b"\":")?;
        }
        if matches!(name.first(), None | Some(0 | b'\\')) {
            return Err(self.malformed_at(start + 2));
        }
        if !is_class_name(&name) {
            return Err(self.malformed_at(start));
        }
        let known = self.class_named(vm, &name)?;
        let class = known.unwrap_or_else(|| vm.builtin_class(IncompleteClass::CLASS));
        if !is_serializable(class) {
            return Err(vm.throw_new("Exception", format_args!("Unserialization of '{class}' is not allowed")).into());
        }
        if !is_custom && self.rest().is_empty() {
            self.input.at = name_end;
            return Err(refuse(vm, format_args!("Bad unserialize data")));
        }
        let size = usize::try_from(self.input.signed().unwrap_or(0)).ok();
        if !is_custom && size.is_none_or(|count| count > (self.input.text.len() - name_end) / 2) {
            return Err(Refusal::Malformed);
        }
        self.expect(b":{")?;
        let size = size.unwrap_or(usize::MAX);
        let restore = class.method(&static_str!("__unserialize"));
        if is_custom {
            self.check_payload(vm, size)?;
        } else if restore.is_none() && class.implements("Serializable") {
            return Err(refuse(vm, format_args!("Erroneous data format for unserializing '{class}'")));
        }
        let object = vm.instantiate(class)?;
        self.remember(index, object.clone().into());
        if known.is_none() {
            object.with_dynamic_properties(|table| table.set_named(NAME_PROPERTY, name));
        }
        if is_custom {
            return self.custom(vm, &object, size).map(|()| object);
        }
        let wake = restore.or_else(|| class.method(&static_str!("__wakeup")));
        let data = match restore {
            Some(_) => self.elements(vm, size).map(Some),
            None => self.entries(vm, size, |vm, reader, key| reader.property(vm, &object, key)).map(|()| None),
        };
        if let Some(method) = wake {
            let data = data.inspect_err(|_| object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false))?;
            self.session.delayed.push((object.clone(), method, data));
        } else {
            data?;
        }
        self.expect(b"}").map(|()| object)
    }

    /// `None` if the class is not allowed or cannot be loaded.
    fn class_named(&mut self, vm: &mut Vm, name: &Str) -> Result<Option<&'static Class>> {
        if self.session.limits.allowed_classes.as_ref().is_some_and(|allowed| !allowed.contains(&name.to_lowercase())) {
            return Ok(None);
        }
        if let Some(class) = vm.find_class(name)? {
            return Ok(Some(class));
        }
        let Some(callback) = vm.ini("unserialize_callback_func").filter(|name| !name.is_empty()) else {
            return Ok(None);
        };
        let loader = vm.resolve_callable(&callback.clone().into())?;
        let loader = loader.map_err(|reason| vm.error(format_args!("Invalid callback {callback}, {reason}")))?;
        vm.call(&loader, &[name.into()])?;
        let class = vm.find_class(name)?;
        if class.is_none() {
            vm.function_warning(format_args!("Function {callback}() hasn't defined the class it was called for"));
        }
        Ok(class)
    }

    fn check_payload(&mut self, vm: &mut Vm, len: usize) -> Parsed<()> {
        match self.rest().get(len) {
            Some(b'}') => Ok(()),
            Some(_) => Err(self.malformed_at(self.input.at + len)),
            None => {
                let (len, present) = (len as isize, self.rest().len());
                Err(refuse(vm, format_args!("Insufficient data for unserializing - {len} required, {present} present")))
            }
        }
    }

    fn custom(&mut self, vm: &mut Vm, object: &Object, len: usize) -> Parsed<()> {
        let (class, payload) = (object.class(), self.input.take(len).unwrap_or_default());
        match class.method(&static_str!("unserialize")).filter(|_| class.implements("Serializable")) {
            Some(method) => {
                vm.state::<Lent>().0 = Some(core::mem::take(&mut self.session));
                let outcome = vm.call_method(object, method, &[payload.into()]);
                self.session = vm.state::<Lent>().0.take().ok_or(Refusal::Malformed)?;
                outcome?;
            }
            None => vm.warning(format_args!("Class {class} has no unserializer")),
        }
        self.expect(b"}")
    }

    fn property(&mut self, vm: &mut Vm, object: &Object, key: Key) -> Parsed<()> {
        let key = match key {
            Key::Int(index) => ops::int_to_str(index),
            Key::Str(key) => key,
        };
        let Some(parts) = unmangle(&key) else {
            vm.report_malformed_property_name(&key);
            return Err(Refusal::Malformed);
        };
        let name = if parts.owner.is_some() { Str::new(parts.name) } else { key.clone() };
        let Some(property) = declared_property(object.class(), parts.owner, &name) else {
            if object.dynamic_properties().is_none_or(|table| !table.contains(&key)) {
                vm.announce_dynamic_property(object, &name)?;
            }
            let value = self.value(vm)?;
            object.with_dynamic_properties(|table| table.set(&key, value));
            return Ok(());
        };
        let PropertyStorage::Slot(slot) = property.storage else {
            vm.function_warning(format_args!(
                "Cannot unserialize value for virtual property {}::${name}",
                property.class
            ));
            return Err(Refusal::Malformed);
        };
        let value = self.value(vm)?;
        match value.as_reference() {
            Some(reference) => {
                vm.check_binding(property, reference, true)?;
                object.replace_slot(slot, value.clone());
                property.bind_type(Some(object), reference);
            }
            None => drop(object.replace_slot(slot, vm.checked_for_property(property, value, true)?)),
        }
        Ok(())
    }

    pub(super) fn enum_case(&mut self, vm: &mut Vm) -> Parsed<Value> {
        let start = self.input.at;
        let text = Str::new(self.counted_bytes()?);
        if text.is_empty() {
            return Err(self.malformed_at(start + 2));
        }
        self.expect(b"\";")?;
        let end = core::mem::replace(&mut self.input.at, start);
        let refuse = |vm: &mut Vm, message: core::fmt::Arguments<'_>| {
            vm.function_warning(message);
            Refusal::Malformed
        };
        let colon = memchr::memchr(b':', &text);
        let colon = colon.ok_or_else(|| refuse(vm, format_args!("Invalid enum name '{text}' (missing colon)")))?;
        let (name, case) = (text.slice(0..colon), text.slice(colon + 1..text.len()));
        if !is_class_name(&name) {
            return Err(Refusal::Malformed);
        }
        let class = vm.find_class(&name)?.ok_or_else(|| refuse(vm, format_args!("Class '{name}' not found")))?;
        if !class.is_enum() {
            return Err(refuse(vm, format_args!("Class '{name}' is not an enum")));
        }
        self.input.at = end;
        match class.constants.get(&case) {
            Some(constant) if constant.decl.is_case => Ok(vm.constant_value(constant)?),
            Some(_) => Err(refuse(vm, format_args!("{name}::{case} is not an enum case"))),
            None => Err(refuse(vm, format_args!("Undefined constant {name}::{case}"))),
        }
    }
}

/// The property that a key means. Its visibility may have changed since the data was written.
fn declared_property(class: &'static Class, owner: Option<&[u8]>, name: &Str) -> Option<&'static Property> {
    match owner.filter(|&owner| owner != b"*" && !owner.eq_ignore_ascii_case(class.name())) {
        Some(ancestor) => class.slots.iter().copied().find(|property| {
            property.name == *name
                && **property.class.name() == *ancestor
                && property.visibility == phpr_engine::bytecode::Visibility::Private
        }),
        None => class.properties.get(name).copied().filter(|property| !property.is_static()),
    }
}
