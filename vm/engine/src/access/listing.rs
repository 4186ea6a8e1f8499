//! An object's properties as a table.

use alloc::vec::Vec;

use phpr_bytecode::Visibility;
use phpr_value::{Array, KeyRef, Object, ObjectFlags, Str, Value, View, static_str};

use super::convert::with_normalized_keys;
use super::{ClassScope, LazyState, Lookup, find_property};
use crate::class::{Property, PropertyStorage, Purpose};
use crate::{Callable, Class, ObjectExt, Result, Vm};

/// The key of a property in an array cast: `\0Class\0name` if it is private, `\0*\0name` if it is protected.
pub fn mangled_name(property: &Property) -> Str {
    let mangle = || match property.visibility {
        Visibility::Public => property.name.clone(),
        Visibility::Protected => Str::intern([b"\0*\0", property.name.as_bytes()].concat()),
        Visibility::Private => Str::intern([b"\0", property.class.name().as_bytes(), b"\0", &property.name].concat()),
    };
    property.mangled_name.get_or_init(mangle).clone()
}

pub struct UnmangledName<'a> {
    /// `*` or a class's name, which for an anonymous class has a zero byte in it; `None` for a public property.
    pub owner: Option<&'a [u8]>,
    pub name: &'a [u8],
}

/// Undoes [`mangled_name`]; `None` if the key starts with a zero byte but is not of that form.
pub fn unmangle(key: &[u8]) -> Option<UnmangledName<'_>> {
    let Some(rest) = key.strip_prefix(b"\0") else { return Some(UnmangledName { owner: None, name: key }) };
    let zero_from = |start: usize| Some(start + rest[start..].iter().position(|&byte| byte == 0)?);
    let first = zero_from(0).filter(|&end| end > 0 && end + 1 < rest.len())?;
    let end = zero_from(first + 1).unwrap_or(first);
    Some(UnmangledName { owner: Some(&rest[..end]), name: &rest[end + 1..] })
}

impl Class {
    pub fn has_hooked_properties(&self) -> bool {
        self.properties.values().chain(&self.slots).any(|property| property.has_hooks())
    }

    /// The instance properties, virtual ones too, in the order in which iteration meets them.
    pub fn ordered_properties(&self) -> &[&'static Property] {
        let with_hooks = || self.has_hooked_properties().then(|| self.properties_by_ancestor().into());
        self.order_with_hooks.get_or_init(with_hooks).as_deref().unwrap_or(&self.slots)
    }

    fn properties_by_ancestor(&self) -> Vec<&'static Property> {
        let mut ordered: Vec<&'static Property> = Vec::new();
        for &ancestor in &self.ancestors {
            let own = |property: &&&Property| property.class == ancestor && property.storage != PropertyStorage::Static;
            for &property in ancestor.properties.values().filter(own) {
                let overridden =
                    |known: &&mut &Property| known.name == property.name && known.visibility != Visibility::Private;
                match ordered.iter_mut().find(overridden) {
                    Some(known) => *known = property,
                    None => ordered.push(property),
                }
            }
        }
        ordered
    }
}

/// Whether its name means this property in `scope`.
pub(super) fn is_visible(class: &'static Class, property: &'static Property, scope: ClassScope) -> bool {
    // Only an ancestor's private property could be meant in place of a public one.
    (property.visibility == Visibility::Public && scope.is_none_or(|scope| scope == class || scope == property.class))
        || matches!(find_property(class, &property.name, scope), Lookup::Declared(found) if core::ptr::eq(found, property))
}

/// Whether a dynamic property's name means a private one in `scope`.
pub(super) fn is_shadowed(class: &'static Class, name: &Str, scope: ClassScope) -> bool {
    matches!(find_property(class, name, scope), Lookup::Declared(property) if !property.is_static())
}

fn add_dynamic_properties(table: &mut Array, object: &Object) {
    for (name, value) in object.dynamic_properties().into_iter().flatten() {
        table.set(name, value.copied_element());
    }
}

impl Vm {
    /// All the properties, under their mangled names. Keys are strings, even numeric ones, unless a handler or
    /// `__debugInfo` chose them.
    pub fn properties_of(&mut self, object: &Object, purpose: Purpose) -> Result<Array> {
        let class = object.class();
        if let (Purpose::Debug, Some(method)) = (purpose, class.magic.debug_info) {
            return match self.call_method(object, method, &[])?.view() {
                View::Array(table) => Ok(table.clone()),
                View::Null => {
                    self.deprecated(format_args!(
                        "Returning null from {class}::__debugInfo() is deprecated, return an empty array instead"
                    ));
                    Ok(Array::new())
                }
                _ => Err(self.fatal("__debuginfo() must return an array")),
            };
        }
        if let Some(handler) = class.handlers.properties
            && let Some(table) = handler(self, object, purpose)?
        {
            return Ok(table);
        }
        if matches!(purpose, Purpose::Export | Purpose::Json) && class.has_hooked_properties() {
            return self.properties_through_hooks(object, purpose);
        }
        if !object.has_flag(ObjectFlags::LAZY) {
            return Ok(Self::stored_properties(object));
        }
        let skips = || object.native::<LazyState>().is_some_and(|state| !state.initializes_on_serialize);
        match (purpose, LazyState::instance_behind(object)) {
            (Purpose::Debug, Some(instance)) => {
                let mut table = Array::new();
                table.set(&static_str!("instance"), instance);
                Ok(table)
            }
            (_, Some(instance)) => self.properties_of(&instance, purpose),
            (Purpose::Debug | Purpose::ArrayCast | Purpose::ObjectVars, None) => Ok(Self::stored_properties(object)),
            (Purpose::Serialize, None) if skips() => Ok(Self::stored_properties(object)),
            (_, None) => Ok(Self::stored_properties(&self.initialized(object)?)),
        }
    }

    /// For a key that [`unmangle`] refuses.
    #[cold]
    pub fn report_malformed_property_name(&mut self, key: &[u8]) {
        self.notice(if key.len() < 3 || key[1] == 0 {
            "Illegal member variable name"
        } else {
            "Corrupt member variable name"
        });
    }

    /// What the slots and the dynamic table hold, under mangled names. Runs no PHP code.
    pub fn stored_properties(object: &Object) -> Array {
        let class = object.class();
        if class.slots.is_empty() {
            return object.dynamic_properties().cloned().unwrap_or_default();
        }
        let mut table = Array::with_hash_capacity(class.slots.len());
        for (property, value) in class.slots.iter().zip(object.slots()).filter(|(_, value)| !value.is_undef()) {
            table.set(&mangled_name(property), value.copied_element());
        }
        add_dynamic_properties(&mut table, object);
        table
    }

    /// As [`Self::stored_properties`], with each turned into a reference, whatever its visibility.
    pub fn property_references(&mut self, object: &Object) -> Result<Array> {
        let (object, mut table) = (self.initialized(object)?, Array::new());
        for (&property, slot) in object.class().slots.iter().zip(0..) {
            let value = &object.slots()[slot as usize];
            if value.is_undef() {
                continue;
            }
            if value.as_reference().is_none() {
                if property.readonly {
                    let (class, name) = (property.class, &property.name);
                    return Err(
                        self.error(format_args!("Cannot acquire reference to readonly property {class}::${name}"))
                    );
                }
                let reference = phpr_value::Ref::new(value.clone());
                property.bind_type(Some(&object), &reference);
                object.replace_slot(slot, reference.into());
            }
            table.set(&mangled_name(property), object.slots()[slot as usize].clone());
        }
        object.with_dynamic_properties(|dynamic| {
            dynamic.values_mut().for_each(|value| _ = value.make_reference());
            dynamic.iter().for_each(|(name, value)| table.set(name, value.clone()));
        });
        Ok(table)
    }

    fn properties_through_hooks(&mut self, object: &Object, purpose: Purpose) -> Result<Array> {
        let (object, mut table) = (self.initialized(object)?, Array::new());

        for &property in object.class().ordered_properties() {
            if (purpose == Purpose::Export || is_visible(object.class(), property, None))
                && let Some(value) = self.listed_value(&object, property)?
            {
                table.set(&mangled_name(property), value);
            }
        }
        add_dynamic_properties(&mut table, &object);
        Ok(table)
    }

    /// What a `get` hook gives, or else the slot; `None` if there is neither.
    pub(super) fn listed_value(&mut self, object: &Object, property: &'static Property) -> Result<Option<Value>> {
        Ok(match (property.get_hook, property.storage) {
            (Some(hook), _) => Some(self.call(&Callable::new(hook, object.into()), &[])?),
            (None, PropertyStorage::Slot(slot)) => {
                Some(object.slots()[slot as usize].copied_element()).filter(|value| !value.is_undef())
            }
            _ => None,
        })
    }

    /// The public properties that a built-in class keeps in its own state, and shows as if they were stored.
    pub fn native_properties(&mut self, object: &Object) -> Result<Array> {
        let (handlers, mut table) = (object.class().handlers, Array::new());
        let (Some(overload), Some(list)) = (handlers.overload, handlers.properties) else { return Ok(table) };
        let stored = Self::stored_properties(object);
        for (name, value) in &list(self, object, Purpose::ObjectVars)?.unwrap_or_default() {
            if matches!(name, KeyRef::Str(text) if (overload.claims)(object, text) || !stored.contains(name)) {
                table.set(name, value.clone());
            }
        }
        Ok(table)
    }

    /// `get_object_vars`: the properties that `scope` can see, under their plain names.
    pub fn visible_properties(&mut self, object: &Object, scope: ClassScope) -> Result<Array> {
        let object = self.initialized(object)?;
        let class = object.class();
        let mut table =
            if class.slots.is_empty() { Array::new() } else { Array::with_hash_capacity(class.slots.len()) };
        for &property in class.ordered_properties() {
            if is_visible(class, property, scope)
                && let Some(value) = self.listed_value(&object, property)?
            {
                table.set(&property.name, value);
            }
        }
        for (name, value) in object.dynamic_properties().into_iter().flatten() {
            if !matches!(name, KeyRef::Str(name) if is_shadowed(class, name, scope)) {
                table.set(name, value.copied_element());
            }
        }
        for (name, value) in &self.native_properties(&object)? {
            table.set(name, value.copied_element());
        }
        Ok(with_normalized_keys(table))
    }
}
