//! Copying the members of traits into a class.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ptr;

use phpr_bytecode::{Initializer, Modifiers, TraitRule, TypeDecl, Visibility};
use phpr_value::Str;

use super::methods::{Precedent, key_of};
use super::variance::{Scoped, Subtyping, Verdict};
use super::{Checked, Complaint, Linker, Obligation, Remark};
use crate::class::{ClassConstant, Property};
use crate::runtime::ErrorLevel;
use crate::{Class, Func, NameTable};

/// One of a trait's methods, as the class takes it.
pub(super) struct Import {
    key: Str,
    name: Str,
    original: &'static Func,
    visibility: Visibility,
    modifiers: Modifiers,
}

impl Import {
    fn instance(&self, class: &'static Class) -> &'static Func {
        let Import { visibility, modifiers, .. } = *self;
        Func { name: self.name.clone(), visibility, modifiers, ..Func::new(self.original.decl, Some(class)) }.leak()
    }

    fn is_pointlessly_final(&self) -> bool {
        let made_final = (self.modifiers - self.original.modifiers).contains(Modifiers::FINAL);
        made_final && self.visibility == Visibility::Private && self.key != "__construct"
    }

    fn apply(&mut self, visibility: Option<Visibility>, is_final: bool) {
        self.visibility = visibility.unwrap_or(self.visibility);
        if is_final {
            self.modifiers |= Modifiers::FINAL;
        }
    }
}

impl Linker<'_> {
    /// Applies `insteadof` and `as`.
    pub(super) fn resolve_trait_rules(&mut self) -> Checked<Vec<Import>> {
        let class = self.class;
        let excluded = self.excluded_methods()?;
        let mut aliases = Vec::new();
        for rule in &class.decl.trait_rules {
            if let TraitRule::Alias { trait_name, method, alias, visibility, is_final } = rule {
                aliases.push((
                    self.aliased_method(trait_name.as_ref(), method, alias.as_ref())?,
                    alias,
                    *visibility,
                    *is_final,
                ));
            }
        }
        let mut imports = Vec::new();
        for (key, &original) in class.traits.iter().flat_map(|used| &used.methods) {
            let import = |key: Str, name: &Str| Import {
                key,
                name: name.clone(),
                original,
                visibility: original.visibility,
                modifiers: original.modifiers,
            };
            let mut unaliased = import(key.clone(), &original.name);
            for &(_, alias, visibility, is_final) in aliases.iter().filter(|(method, ..)| *method == original) {
                match alias {
                    Some(alias) => imports.push_mut(import(key_of(alias), alias)).apply(visibility, is_final),
                    None => unaliased.apply(visibility, is_final),
                }
            }
            if !excluded.contains(&(original.scope, key.clone())) {
                imports.push(unaliased);
            }
        }
        Ok(imports)
    }

    fn excluded_methods(&mut self) -> Checked<Vec<(Option<&'static Class>, Str)>> {
        let mut all = Vec::new();
        for rule in &self.class.decl.trait_rules {
            let TraitRule::InsteadOf { trait_name, method, excluded } = rule else { continue };
            let chosen = self.used_trait(trait_name)?;
            if chosen.method(method).is_none() {
                return self.refuse(format_args!(
                    "A precedence rule was defined for {chosen}::{method} but this method does not exist"
                ));
            }
            for name in excluded {
                let loser = self.used_trait(name)?;
                let exclusion = (Some(loser), key_of(method));
                if all.contains(&exclusion) {
                    return self.refuse(format_args!(
                        "Failed to evaluate a trait precedence ({method}). Method of trait {loser} was defined to be excluded multiple times"
                    ));
                }
                if loser == chosen {
                    return self.refuse(format_args!(
                        "Inconsistent insteadof definition. The method {method} is to be used from {chosen}, but {chosen} is also on the exclude list"
                    ));
                }
                all.push(exclusion);
            }
        }
        Ok(all)
    }

    fn aliased_method(
        &mut self,
        trait_name: Option<&Str>,
        method: &Str,
        alias: Option<&Str>,
    ) -> Checked<&'static Func> {
        if let Some(name) = trait_name {
            let used = self.used_trait(name)?;
            let missing = || {
                self.refuse(format_args!("An alias was defined for {used}::{method} but this method does not exist"))
            };
            return used.method(method).map_or_else(missing, Ok);
        }
        let mut candidates = self.class.traits.iter().filter_map(|&used| Some((used, used.method(method)?)));
        match (candidates.next(), candidates.next()) {
            (Some((_, only)), None) => Ok(only),
            (Some((first, _)), Some((second, _))) => self.refuse(format_args!(
                "An alias was defined for method {method}(), which exists in both {first} and {second}. \
                 Use {first}::{method} or {second}::{method} to resolve the ambiguity"
            )),
            (None, _) => match alias {
                Some(alias) => self.refuse(format_args!(
                    "An alias ({alias}) was defined for method {method}(), but this method does not exist"
                )),
                None => self.refuse(format_args!(
                    "The modifiers of the trait method {method}() are changed, but this method does not exist. Error"
                )),
            },
        }
    }

    fn used_trait(&mut self, name: &Str) -> Checked<&'static Class> {
        match self.vm.loaded_class_named(name) {
            None => self.refuse(format_args!("Could not find trait {name}")),
            Some(other) if !other.is_trait() => self.refuse(format_args!(
                "Class {other} is not a trait, Only traits may be used in 'as' and 'insteadof' statements"
            )),
            Some(used) if self.class.traits.contains(&used) => Ok(used),
            Some(unused) => self.refuse(format_args!("Required Trait {unused} wasn't added to {}", self.class)),
        }
    }

    /// All but the abstract methods, which a parent may yet implement.
    pub(super) fn use_traits(&mut self, imports: &[Import]) -> Checked {
        let class = self.class;
        let mut taken = NameTable::<&Import>::default();
        for import in imports.iter().filter(|import| !import.original.is_abstract()) {
            if let Some(earlier) = taken.get(&import.key) {
                if ptr::eq(earlier.original.decl, import.original.decl) && earlier.visibility == import.visibility {
                    continue;
                }
                let rival = earlier.original.scope.unwrap_or(class);
                return self.refuse(format_args!(
                    "Trait method {} has not been applied as {class}::{}, because of collision with {rival}::{}",
                    import.original, import.name, earlier.name
                ));
            }
            if !self.methods.contains_key(&import.key) {
                if import.is_pointlessly_final() {
                    let message = "Private methods cannot be final as they are never overridden by other classes";
                    self.remarks.push(Remark {
                        is_by_name: false,
                        level: ErrorLevel::COMPILE_WARNING,
                        complaint: Complaint::about_class(class, message),
                    });
                }
                self.methods.insert(import.key.clone(), import.instance(class));
                taken.insert(import.key.clone(), import);
            }
        }
        class
            .traits
            .iter()
            .flat_map(|used| used.constants.values())
            .try_for_each(|constant| self.use_constant(constant))?;
        class
            .traits
            .iter()
            .flat_map(|used| used.properties.values())
            .try_for_each(|property| self.use_property(property))
    }

    pub(super) fn require_abstract_trait_methods(&mut self, imports: &[Import]) -> Checked {
        for import in imports.iter().filter(|import| import.original.is_abstract()) {
            match self.methods.get(&import.key) {
                Some(&present) => self.check_override(present, import.original, Precedent::Trait)?,
                None => drop(self.methods.insert(import.key.clone(), import.instance(self.class))),
            }
        }
        Ok(())
    }

    fn use_constant(&mut self, constant: &'static ClassConstant) -> Checked {
        let (class, decl, name) = (self.class, constant.decl, &constant.decl.name);
        let Some(present) = self.constants.get(name).map(|present| present.decl) else {
            self.constants.insert(name.clone(), Box::leak(Box::new(ClassConstant::new(class, decl))));
            return Ok(());
        };
        let is_own = class.decl.constants.iter().any(|own| own.name == *name);
        let first = class.traits.iter().find(|used| !is_own && used.constants.contains_key(name)).unwrap_or(&class);
        let conflict = self.conflict(first, constant.class, &format!("constant ({name})"));
        if (present.visibility, present.modifiers) != (decl.visibility, decl.modifiers)
            || !self.is_same_type(present.type_decl.as_ref(), decl.type_decl.as_ref())
        {
            return self.refuse(conflict);
        }
        self.require_same_value([present.value.as_ref(), decl.value.as_ref()], decl.type_decl.is_some(), conflict)
    }

    fn use_property(&mut self, property: &'static Property) -> Checked {
        let (class, decl, name) = (self.class, property.decl, &property.name);
        let Some(present) = self.own_properties.get(name).map(|present| present.decl) else {
            self.own_properties.insert(name.clone(), Property::new(class, decl));
            return Ok(());
        };
        let is_own = class.decl.properties.iter().any(|own| own.name == *name);
        let first = class.traits.iter().find(|used| !is_own && used.properties.contains_key(name)).unwrap_or(&class);
        if [present, decl].iter().any(|decl| decl.get_hook.is_some() || decl.set_hook.is_some()) {
            return self.refuse(format_args!(
                "{first} and {} define the same hooked property (${name}) in the composition of {class}. \
                 Conflict resolution between hooked properties is currently not supported. Class was composed",
                property.class
            ));
        }
        let conflict = self.conflict(first, property.class, &format!("property (${name})"));
        if (present.visibility, present.set_visibility, present.modifiers)
            != (decl.visibility, decl.set_visibility, decl.modifiers)
            || !self.is_same_type(present.type_decl.as_ref(), decl.type_decl.as_ref())
        {
            return self.refuse(conflict);
        }
        self.require_same_value([present.default.as_ref(), decl.default.as_ref()], decl.type_decl.is_some(), conflict)
    }

    fn conflict(&self, first: &Class, second: &Class, member: &str) -> String {
        format!(
            "{first} and {second} define the same {member} in the composition of {}. \
             However, the definition differs and is considered incompatible. Class was composed",
            self.class
        )
    }

    fn is_same_type(&mut self, left: Option<&'static TypeDecl>, right: Option<&'static TypeDecl>) -> bool {
        let (Some(left), Some(right)) = (left, right) else { return left == right };
        let [left, right] = [left, right].map(|type_decl| Scoped { type_decl, scope: self.class });
        Subtyping::new(self.vm, self.class).is_equivalent(left, right) == Verdict::Yes
    }

    fn require_same_value(
        &mut self,
        values: [Option<&'static Initializer>; 2],
        typed: bool,
        conflict: String,
    ) -> Checked {
        match values {
            [None, None] => {}
            [Some(left), Some(right)] if ptr::eq(left, right) => {}
            [None, _] | [_, None] if typed => return self.refuse(conflict),
            _ => {
                let check = Obligation::SameValue { values, conflict };
                self.checks_by_name.push(check.clone());
                self.postponed.push(check);
            }
        }
        Ok(())
    }
}
