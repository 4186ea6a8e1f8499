//! Finding and listing the members of a reflected class.

use alloc::vec::Vec;

use phpr_engine::bytecode::{TraitRule, Visibility};
use phpr_engine::class::Property;
use phpr_engine::prelude::*;

use crate::class::Reflected;
use crate::function::Function;
use crate::property::Member;
use crate::reflector::{fail, named_class};

/// An ancestor's private property is none of the class's.
pub fn declared_properties(class: &'static Class) -> impl Iterator<Item = &'static Property> + Clone {
    class
        .properties
        .values()
        .copied()
        .filter(move |property| property.visibility != Visibility::Private || property.class == class)
}

impl Reflected {
    pub fn methods(&self, vm: &Vm) -> Vec<Function> {
        let class = self.class;
        let is_listed =
            |method: &&&phpr_engine::Func| method.visibility != Visibility::Private || method.scope == Some(class);
        class
            .methods
            .values()
            .filter(is_listed)
            .map(|method| Function::method(method, class).on(vm, self.object.as_ref()))
            .collect()
    }

    pub fn dynamic_properties(&self) -> Vec<Member> {
        let names = self.object.as_ref().and_then(Object::dynamic_properties).into_iter().flat_map(Array::keys);
        let names = names
            .filter_map(|key| key.to_value().into_str())
            .filter(|name| name.first() != Some(&0) && !self.class.properties.contains_key(name));
        names.map(|name| Member { class: self.class, name, declared: None }).collect()
    }

    pub fn find_property(&self, name: &Str) -> Option<Member> {
        let class = self.class;
        match class.properties.get(name) {
            Some(property) if property.visibility != Visibility::Private || property.class == class => {
                Some(Member::declared(class, property))
            }
            _ => {
                let dynamic =
                    self.object.as_ref().and_then(Object::dynamic_properties).is_some_and(|table| table.contains(name));
                dynamic.then(|| Member { class, name: name.clone(), declared: None })
            }
        }
    }

    /// As `find_property`, but the name may be `Ancestor::name`; or PHP's exception.
    pub fn require_property(&self, vm: &mut Vm, name: &Str) -> Result<Member> {
        let class = self.class;
        if let Some(member) = self.find_property(name) {
            return Ok(member);
        }
        let Some(colons) = name.windows(2).position(|pair| pair == b"::") else {
            return Err(fail(vm, format_args!("Property {class}::${name} does not exist")));
        };
        let base = named_class(vm, &name.slice(0..colons).to_lowercase().into(), -1)?;
        let name = name.slice(colons + 2..name.len());
        if !class.is_a(base) {
            let message = alloc::format!(
                "Fully qualified property name {base}::${name} does not specify a base class of {class}"
            );
            return Err(vm.throw_with("ReflectionException", message.into(), -1));
        }
        Reflected { class: base, object: None }.require_property(vm, &name)
    }

    pub fn static_property(&self, vm: &mut Vm, name: &Str) -> Result<Option<&'static Property>> {
        vm.initialize_statics(self.class)?;
        Ok(self.find_property(name).and_then(|member| member.declared).filter(|property| property.is_static()))
    }

    /// Each new name, and the `Trait::method` that it stands for.
    pub fn trait_aliases(&self) -> Array {
        let mut aliases = Array::new();
        for rule in &self.class.decl.trait_rules {
            let TraitRule::Alias { trait_name, method, alias: Some(alias), .. } = rule else { continue };
            let source = || self.class.traits.iter().find(|used| used.method(method).is_some()).map(|used| used.name());
            if let Some(source) = trait_name.as_ref().or_else(source) {
                aliases.set(alias, Str::concat(&[source, b"::", method]));
            }
        }
        aliases
    }
}
