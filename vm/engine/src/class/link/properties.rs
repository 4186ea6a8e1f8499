//! Inheriting properties and their hooks, and giving them slots.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::UnsafeCell;
use core::mem;

use phpr_bytecode::{FunctionDecl, Modifiers, PropertyDecl, Visibility};
use phpr_value::Value;

use super::obligations::{Typed, Variance};
use super::signature::Signature;
use super::{Checked, Linker, Obligation, or_weaker};
use crate::class::{Property, PropertyStorage, enums};
use crate::{Class, Func, NameTable};

/// A backed property that has no slot yet.
const UNPLACED: PropertyStorage = PropertyStorage::Slot(u32::MAX);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HookKind {
    Get,
    Set,
}

impl Property {
    pub(super) fn new(class: &'static Class, decl: &'static PropertyDecl) -> Self {
        let readonly = decl.modifiers.contains(Modifiers::READONLY);
        let implied_set_visibility = if readonly { Visibility::Protected } else { Visibility::Public };
        let hook =
            |hook: &'static Option<Box<FunctionDecl>>| hook.as_deref().map(|decl| Func::new(decl, Some(class)).leak());
        Self {
            name: decl.name.clone(),
            class,
            root_class: class,
            decl,
            storage: match decl.modifiers.contains(Modifiers::STATIC) {
                true => PropertyStorage::Static,
                false if decl.is_virtual => PropertyStorage::Virtual,
                false => UNPLACED,
            },
            visibility: decl.visibility,
            set_visibility: decl.set_visibility.unwrap_or(implied_set_visibility).max(decl.visibility),
            readonly,
            type_decl: decl.type_decl.as_ref(),
            get_hook: hook(&decl.get_hook),
            set_hook: hook(&decl.set_hook),
            request_value: UnsafeCell::new(Value::UNDEF),
            mangled_name: Default::default(),
            last_accepted: Default::default(),
        }
    }

    pub fn is_static(&self) -> bool {
        self.storage == PropertyStorage::Static
    }

    /// A static property's present value, if it has one.
    pub fn static_value(&self) -> Option<Value> {
        // SAFETY: the value is copied at once.
        Some(unsafe { &*self.request_value.get() }).filter(|value| !value.is_undef()).map(Value::copied)
    }

    pub fn is_virtual(&self) -> bool {
        self.storage == PropertyStorage::Virtual
    }

    /// `private(set)` implies it.
    pub fn is_final(&self) -> bool {
        self.decl.modifiers.contains(Modifiers::FINAL)
            || self.set_visibility == Visibility::Private && self.visibility != Visibility::Private
    }

    pub(super) fn hook(&self, kind: HookKind) -> Option<&'static Func> {
        if kind == HookKind::Get { self.get_hook } else { self.set_hook }
    }

    pub(super) fn supports(&self, kind: HookKind) -> bool {
        self.hook(kind).is_some() || !self.is_virtual() && (kind == HookKind::Get || !self.readonly)
    }

    fn typed(&self) -> Typed {
        Typed { class: self.class, decl: self.decl }
    }
}

impl Linker<'_> {
    pub(super) fn add_own_properties(&mut self) -> Checked {
        let class = self.class;
        let implied = if class.is_enum() { enums::properties(class) } else { &[] };
        for decl in implied.iter().chain(&class.decl.properties) {
            self.own_properties.insert(decl.name.clone(), Property::new(class, decl));
            if decl.set_hook.is_some() {
                self.require(Obligation::SetHook(Typed { class, decl }))?;
            }
        }
        Ok(())
    }

    /// From a parent or an interface.
    pub(super) fn inherit_property(&mut self, inherited: &'static Property) -> Checked {
        let name = &inherited.name;
        if let Some(own) = self.own_properties.get(name) {
            let merged = self.redeclare(own.duplicate(), inherited)?;
            self.own_properties[name] = merged;
            return Ok(());
        }
        let present = *self.inherited_properties.entry(name.clone()).or_insert(inherited);
        if !core::ptr::eq(present, inherited) {
            // An ancestor's property has to satisfy an interface; hooks that it lacks stay abstract.
            let merged = self.redeclare(present.duplicate(), inherited)?;
            if merged.get_hook != present.get_hook || merged.set_hook != present.set_hook {
                self.inherited_properties[name] = Box::leak(Box::new(merged));
            }
        }
        Ok(())
    }

    fn redeclare(&mut self, mut child: Property, parent: &'static Property) -> Checked<Property> {
        if parent.is_final() {
            return self.refuse(format_args!("Cannot override final property {}::${}", parent.class, parent.name));
        }
        if parent.visibility == Visibility::Private {
            return Ok(child);
        }
        if !self.is_builtin() {
            self.check_modifiers(&child, parent)?;
        }
        if !parent.class.is_interface() {
            child.root_class = parent.root_class;
        }
        if let PropertyStorage::Slot(_) = parent.storage {
            child.storage = parent.storage;
        }
        child.get_hook = self.inherit_hook(&child, parent, HookKind::Get)?;
        child.set_hook = self.inherit_hook(&child, parent, HookKind::Set)?;
        let variance = match (parent.is_virtual(), parent.get_hook, parent.set_hook) {
            (true, Some(_), None) => Variance::Covariant,
            (true, None, Some(_)) => Variance::Contravariant,
            _ => Variance::Invariant,
        };
        if !self.is_builtin() {
            self.require(Obligation::Property { child: child.typed(), parent: parent.typed(), variance })?;
            if let (None, Some(hook)) = (child.set_hook, parent.set_hook) {
                self.require(Obligation::SetType {
                    child: child.typed(),
                    hook: Signature { func: hook, scope: parent.class },
                })?;
            }
        }
        Ok(child)
    }

    fn check_modifiers(&self, child: &Property, parent: &Property) -> Checked {
        let (class, owner, name) = (self.class, parent.class, &parent.name);
        if child.is_static() != parent.is_static() {
            let (was, is) = if parent.is_static() { ("static", "non static") } else { ("non static", "static") };
            return self.refuse(format_args!("Cannot redeclare {was} {owner}::${name} as {is} {class}::${name}"));
        }
        if child.readonly != parent.readonly && !parent.decl.modifiers.contains(Modifiers::ABSTRACT) {
            let (was, is) = if parent.readonly { ("readonly", "non-readonly") } else { ("non-readonly", "readonly") };
            return self
                .refuse(format_args!("Cannot redeclare {was} property {owner}::${name} as {is} {class}::${name}"));
        }
        let is_writable = !parent.is_virtual() || parent.set_hook.is_some();
        if is_writable && child.set_visibility > child.visibility.max(parent.set_visibility) {
            let explicit = parent.set_visibility > parent.visibility;
            let (level, ending) = if explicit { ("protected(set)", " or weaker") } else { ("omitted", "") };
            return self.refuse(format_args!(
                "Set access level of {class}::${name} must be {level} (as in class {owner}){ending}"
            ));
        }
        if child.visibility > parent.visibility {
            let (level, ending) = (parent.visibility.keyword(), or_weaker(parent.visibility));
            return self.refuse(format_args!(
                "Access level to {class}::${name} must be {level} (as in class {owner}){ending}"
            ));
        }
        Ok(())
    }

    fn inherit_hook(&mut self, child: &Property, parent: &Property, kind: HookKind) -> Checked<Option<&'static Func>> {
        let Some(inherited) = parent.hook(kind) else { return Ok(child.hook(kind)) };
        let Some(own) = child.hook(kind) else {
            return Ok(Some(inherited).filter(|hook| !hook.is_abstract() || !child.supports(kind)));
        };
        if own.scope == Some(self.class) {
            own.prototype.set(inherited.prototype.get().or(Some(inherited)));
        }
        if inherited.modifiers.contains(Modifiers::FINAL) {
            return self.refuse(format_args!("Cannot override final property hook {inherited}()"));
        }
        if own != inherited {
            let (child, parent) =
                (Signature { func: own, scope: child.class }, Signature { func: inherited, scope: parent.class });
            self.require(Obligation::Method { child, parent })?;
        }
        Ok(Some(own))
    }

    /// The table of properties, own ones first, and the slots, inherited ones first.
    pub(super) fn lay_out_properties(&mut self) -> (NameTable<&'static Property>, Vec<&'static Property>) {
        let mut slots = self.class.parent.map(|parent| parent.slots.clone()).unwrap_or_default();
        let own = Box::leak(mem::take(&mut self.own_properties).into_values().collect::<Box<[Property]>>());
        let mut table = NameTable::default();
        table.reserve(own.len() + self.inherited_properties.len());
        for property in own {
            if property.storage == UNPLACED {
                property.storage = PropertyStorage::Slot(slots.len() as u32);
            }
            let property: &'static Property = property;
            match property.storage {
                PropertyStorage::Slot(index) if index as usize == slots.len() => slots.push(property),
                PropertyStorage::Slot(index) => slots[index as usize] = property,
                _ => {}
            }
            table.insert(property.name.clone(), property);
        }
        table.extend(mem::take(&mut self.inherited_properties));
        (table, slots)
    }
}

impl Property {
    fn duplicate(&self) -> Self {
        Self {
            name: self.name.clone(),
            request_value: UnsafeCell::new(Value::UNDEF),
            mangled_name: Default::default(),
            last_accepted: Default::default(),
            ..*self
        }
    }
}
