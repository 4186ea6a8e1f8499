//! Inheriting methods.

use alloc::boxed::Box;
use core::fmt::Display;

use phpr_bytecode::{Modifiers, Visibility};
use phpr_value::{Str, static_str};

use super::signature::Signature;
use super::{Checked, Complaint, Linker, Obligation, or_weaker};
use crate::builtin::BuiltinFunction;
use crate::class::{ArrayAccessMethods, IteratorMethods, MagicMethods, enums};
use crate::{Class, Func};

pub(super) fn key_of(name: &Str) -> Str {
    if name.iter().any(u8::is_ascii_uppercase) { Str::intern(name.to_lowercase()) } else { name.clone() }
}

pub(super) fn is_constructor(method: &Func) -> bool {
    method.name.eq_ignore_ascii_case(b"__construct")
}

/// What a method must agree with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precedent {
    /// A parent's or an interface's method.
    Inherited,
    /// An abstract method of a trait, which binds the signature but not the visibility.
    Trait,
}

impl Linker<'_> {
    pub(super) fn add_own_methods(&mut self) {
        let class = self.class;
        let instance = |(index, decl)| match class.descriptor {
            Some(descriptor) => Func::new_builtin(descriptor.methods[index], decl, Some(class)),
            None => Func::new(decl, Some(class)),
        };
        let methods = class.decl.methods.iter().enumerate().map(instance).map(Func::leak);
        self.methods.extend(methods.map(|method| (key_of(&method.name), method)));
        if class.is_enum() {
            for descriptor in enums::methods(class) {
                let method = self.adopt(descriptor);
                self.methods.entry(key_of(&method.name)).or_insert(method);
            }
        }
    }

    pub(super) fn offset_methods(&mut self) -> Option<ArrayAccessMethods> {
        let descriptors = self.class.handlers.offset_methods?().methods;
        let mut method = |name| Some(self.adopt(descriptors.iter().find(|descriptor| descriptor.name == name)?));
        let (get, set) = (method("offsetGet")?, method("offsetSet")?);
        Some(ArrayAccessMethods { get, set, exists: method("offsetExists")?, unset: method("offsetUnset")? })
    }

    /// A built-in method that the class has without declaring it.
    fn adopt(&mut self, descriptor: &'static BuiltinFunction) -> &'static Func {
        Func::new_builtin(descriptor, Box::leak(Box::new(descriptor.declaration(self.vm))), Some(self.class)).leak()
    }

    pub(super) fn inherit_method(&mut self, key: &Str, inherited: &'static Func) -> Checked {
        let present = *self.methods.entry(key.clone()).or_insert(inherited);
        if present == inherited { Ok(()) } else { self.check_override(present, inherited, Precedent::Inherited) }
    }

    pub(super) fn check_override(
        &mut self,
        child: &'static Func,
        mut parent: &'static Func,
        precedent: Precedent,
    ) -> Checked {
        let class = self.class;
        let constructor = is_constructor(parent);
        if parent.visibility == Visibility::Private && !parent.is_abstract() && !constructor {
            return Ok(());
        }
        let (owner, child_owner) = (parent.scope.unwrap_or(class), child.scope.unwrap_or(class));
        let refuse = |message: &dyn Display| Err(Complaint::about_method(child, class, message));
        if !self.is_builtin() {
            if parent.modifiers.contains(Modifiers::FINAL) {
                return refuse(&format_args!("Cannot override final method {parent}()"));
            }
            let name = &child.name;
            if child.is_static() != parent.is_static() {
                let (was, is) = if child.is_static() { ("non static", "static") } else { ("static", "non static") };
                return refuse(&format_args!("Cannot make {was} method {owner}::{name}() {is} in class {child_owner}"));
            }
            if child.is_abstract() && !parent.is_abstract() {
                return refuse(&format_args!(
                    "Cannot make non abstract method {owner}::{name}() abstract in class {child_owner}"
                ));
            }
        }
        let prototype = parent.prototype.get().unwrap_or(parent);
        if constructor {
            // Only an abstract constructor binds its successors.
            if !prototype.is_abstract() {
                return Ok(());
            }
            parent = prototype;
        }
        if precedent == Precedent::Inherited && child_owner == class {
            child.prototype.set(Some(prototype));
        }
        if self.is_builtin() {
            return Ok(());
        }
        if precedent == Precedent::Inherited && child.visibility > parent.visibility {
            let (level, ending, owner) =
                (parent.visibility.keyword(), or_weaker(parent.visibility), parent.scope.unwrap_or(class));
            return refuse(&format_args!("Access level to {child}() must be {level} (as in class {owner}){ending}"));
        }
        let parent_scope = if precedent == Precedent::Trait { class } else { parent.scope.unwrap_or(class) };
        self.require(Obligation::Method {
            child: Signature { func: child, scope: child_owner },
            parent: Signature { func: parent, scope: parent_scope },
        })
    }
}

pub(super) fn magic_methods(class: &Class) -> MagicMethods {
    macro_rules! method {
        ($key:literal) => {
            class.methods.get(&static_str!($key)).copied()
        };
    }
    let array_access = || {
        let (get, set) = (method!("offsetget")?, method!("offsetset")?);
        Some(ArrayAccessMethods { get, set, exists: method!("offsetexists")?, unset: method!("offsetunset")? })
    };
    let iterator = || {
        let (rewind, valid, current) = (method!("rewind")?, method!("valid")?, method!("current")?);
        Some(IteratorMethods { rewind, valid, current, key: method!("key")?, next: method!("next")? })
    };
    MagicMethods {
        construct: method!("__construct"),
        destruct: method!("__destruct"),
        clone: method!("__clone"),
        get: method!("__get"),
        set: method!("__set"),
        isset: method!("__isset"),
        unset: method!("__unset"),
        call: method!("__call"),
        call_static: method!("__callstatic"),
        to_string: method!("__tostring"),
        invoke: method!("__invoke"),
        debug_info: method!("__debuginfo"),
        array_access: class.implements("ArrayAccess").then(array_access).flatten(),
        iterator: class.implements("Iterator").then(iterator).flatten(),
        get_iterator: class.implements("IteratorAggregate").then(|| method!("getiterator")).flatten(),
        count: class.implements("Countable").then(|| method!("count")).flatten(),
    }
}
