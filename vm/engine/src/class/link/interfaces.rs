//! Implementing interfaces.

use alloc::vec::Vec;

use phpr_value::static_str;

use super::{Bases, Checked, Linker};
use crate::Class;

/// In the order that PHP lists them, which differs between built-in classes and those of scripts.
pub(super) fn all_interfaces(bases: &Bases, builtin: bool) -> Vec<&'static Class> {
    let mut all = bases.parent.map(|parent| parent.interfaces.clone()).unwrap_or_default();
    if builtin || bases.interfaces.is_empty() {
        all.reverse();
    }
    // A built-in class has `Stringable` from its methods, which it gets before its parent.
    if let Some(&first) = bases.interfaces.first().filter(|first| builtin && *first.name() == "Stringable") {
        all.retain(|&inherited| inherited != first);
        all.insert(0, first);
    }
    let mut add = |interface: &'static Class| {
        if !all.contains(&interface) {
            all.push(interface);
        }
    };
    if !builtin {
        bases.interfaces.iter().copied().for_each(&mut add);
    }
    for &interface in &bases.interfaces {
        add(interface);
        interface.interfaces.iter().rev().copied().for_each(&mut add);
    }
    all
}

impl Linker<'_> {
    pub(super) fn implement_interfaces(&mut self, bases: &Bases) -> Checked {
        let class = self.class;
        let is_inherited = |interface| bases.parent.is_some_and(|parent| parent.interfaces.contains(&interface));
        for (index, &interface) in bases.interfaces.iter().enumerate() {
            if !interface.is_interface() {
                return self.refuse(format_args!("{class} cannot implement {interface} - it is not an interface"));
            }
            if bases.interfaces[..index].contains(&interface) && !is_inherited(interface) && !self.is_builtin() {
                let noun = class.capitalized_keyword();
                return self.refuse(format_args!(
                    "{noun} {class} cannot implement previously implemented interface {interface}"
                ));
            }
        }
        for &interface in &bases.interfaces {
            interface.constants.values().try_for_each(|constant| self.inherit_constant(constant))?;
            if !is_inherited(interface) {
                interface.methods.iter().try_for_each(|(key, method)| self.inherit_method(key, method))?;
                interface.properties.values().try_for_each(|property| self.inherit_property(property))?;
            }
        }
        Ok(())
    }

    /// `Stringable`, if a trait brought `__toString`.
    pub(super) fn interface_implied_by_traits(&mut self) -> Option<&'static Class> {
        let class = self.class;
        let implied = !class.traits.is_empty()
            && !class.is_trait()
            && self.methods.contains_key(&static_str!("__tostring"))
            && !class.implements("Stringable");
        if implied { self.vm.loaded_class_named(&static_str!("Stringable")) } else { None }
    }
}
