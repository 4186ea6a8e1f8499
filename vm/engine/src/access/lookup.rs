//! Which property a name means, and who may use it.

use phpr_bytecode::{ClassKind, Modifiers, Visibility};
use phpr_value::{Object, Str};

use super::ClassScope;
use super::typed::Named;
use crate::class::{Property, PropertyStorage};
use crate::code::{Field, Ins};
use crate::{Class, Func, ObjectExt, Result, Throw, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PlainUse {
    /// Reading a slot that has a value.
    Read,
    /// Replacing or changing the value in a slot that has one.
    Modify,
    /// Giving an uninitialised (not unset, not lazy) slot its first value; readonly properties allow this one.
    Initialize,
}

#[derive(Clone, Copy)]
pub enum Lookup {
    /// It may be static.
    Declared(&'static Property),
    Dynamic,
    /// The scope may not see it.
    Hidden(&'static Property),
    /// The name starts with a zero byte, as only mangled names do.
    Reserved,
}

impl Property {
    fn grants(&self, visibility: Visibility, scope: ClassScope) -> bool {
        match (visibility, scope) {
            (Visibility::Public, _) => true,
            (_, None) => false,
            (Visibility::Private, Some(scope)) => scope == self.class,
            (Visibility::Protected, Some(scope)) => scope.is_a(self.root_class) || self.root_class.is_a(scope),
        }
    }

    #[inline]
    pub fn is_readable_from(&self, scope: ClassScope) -> bool {
        self.grants(self.visibility, scope)
    }

    /// By visibility alone.
    #[inline]
    pub fn is_writable_from(&self, scope: ClassScope) -> bool {
        self.set_visibility <= self.visibility || self.grants(self.set_visibility, scope)
    }

    #[inline]
    pub fn has_hooks(&self) -> bool {
        self.get_hook.is_some() || self.set_hook.is_some()
    }

    fn is_plain_for(&self, scope: ClassScope, usage: PlainUse) -> bool {
        match usage {
            PlainUse::Read => self.get_hook.is_none(),
            PlainUse::Modify => !self.has_hooks() && !self.readonly && self.is_writable_from(scope),
            PlainUse::Initialize => !self.has_hooks() && self.is_writable_from(scope),
        }
    }
}

/// What `$instance->name` means in `scope`.
#[inline]
pub fn find_property(class: &'static Class, name: &Str, scope: ClassScope) -> Lookup {
    let Some(&property) = class.properties.get(name) else {
        return if name.first() == Some(&0) { Lookup::Reserved } else { Lookup::Dynamic };
    };
    if let Some(scope) = scope
        && scope != property.class
        && scope != class
        && class.is_a(scope)
        && let Some(&own) = scope.properties.get(name)
        && own.visibility == Visibility::Private
        && own.class == scope
        && (own.storage != PropertyStorage::Static || property.storage == PropertyStorage::Static)
    {
        return Lookup::Declared(own);
    }
    if property.is_readable_from(scope) {
        Lookup::Declared(property)
    } else if property.visibility == Visibility::Private && property.class != class {
        Lookup::Dynamic
    } else {
        Lookup::Hidden(property)
    }
}

/// The declared property that `$instance->name` means in `scope`, if that use of it involves nothing but its slot
/// and its type: no hook, magic method or error.
pub(super) fn plain_property(
    class: &'static Class,
    name: &Str,
    scope: Option<&'static Class>,
    usage: PlainUse,
) -> Option<&'static Property> {
    stored_property(class, name, scope).filter(|property| property.is_plain_for(scope, usage))
}

fn stored_property(class: &'static Class, name: &Str, scope: ClassScope) -> Option<&'static Property> {
    let Lookup::Declared(property) = find_property(class, name, scope) else { return None };
    matches!(property.storage, PropertyStorage::Slot(_)).then_some(property)
}

/// As [`plain_property`], for an instruction of `func`. In a property's own hook, `$this->name` is plain. Inline
/// caches and traces rest on this.
pub fn plain_property_at(
    (func, ins): (&Func, &Ins),
    class: &'static Class,
    name: &Str,
    usage: PlainUse,
) -> Option<&'static Property> {
    if !(func.is_hook_of(name) && ins.is_this(Field::A)) {
        return plain_property(class, name, func.scope, usage);
    }
    stored_property(class, name, func.scope)
        .filter(|property| usage == PlainUse::Read || property.is_writable_from(func.scope))
}

/// As [`plain_property`], for `Class::$name`.
pub fn plain_static_property(
    class: &'static Class,
    name: &Str,
    scope: Option<&'static Class>,
    usage: PlainUse,
) -> Option<&'static Property> {
    let property = *class.properties.get(name)?;
    let is_static = property.storage == PropertyStorage::Static && class.decl.kind != ClassKind::Trait;
    (is_static && property.is_readable_from(scope) && property.is_plain_for(scope, usage)).then_some(property)
}

impl Class {
    pub fn forbids_dynamic_properties(&self) -> bool {
        !self.handlers.dynamic_properties
            || self.decl.kind == ClassKind::Enum
            || self.decl.modifiers.contains(Modifiers::READONLY)
    }
}

impl Vm {
    /// As [`find_property`], but never a static one. Unless `quiet`, complains of a name that cannot be used.
    #[inline]
    pub(super) fn resolve_property(
        &mut self,
        class: &'static Class,
        name: &Str,
        scope: ClassScope,
        quiet: bool,
    ) -> Result<Lookup> {
        match find_property(class, name, scope) {
            Lookup::Declared(property) if property.storage == PropertyStorage::Static => {
                if !quiet {
                    self.notice(format_args!("Accessing static property {class}::${name} as non static"));
                }
                self.check().map(|()| Lookup::Dynamic)
            }
            found if quiet => Ok(found),
            found => self.require_visible(class, found).map(|()| found),
        }
    }

    #[inline]
    pub(super) fn require_visible(&mut self, class: &'static Class, found: Lookup) -> Result {
        match found {
            Lookup::Hidden(property) => Err(self.hidden_property(class, property)),
            Lookup::Reserved => Err(self.error("Cannot access property starting with \"\\0\"")),
            _ => Ok(()),
        }
    }

    #[cold]
    pub(super) fn hidden_property(&mut self, class: &'static Class, property: &Property) -> Throw {
        let visibility = property.visibility.keyword();
        self.error(format_args!("Cannot access {visibility} property {class}::${}", property.name))
    }

    /// Fails unless `scope` may write to the property; `action` is the verb for the message.
    #[inline]
    pub(super) fn require_writable(&mut self, property: &'static Property, scope: ClassScope, action: &str) -> Result {
        if property.is_writable_from(scope) {
            return Ok(());
        }
        let visibility = match property.set_visibility {
            Visibility::Private => "private(set)",
            _ if property.readonly => "protected(set) readonly",
            _ => "protected(set)",
        };
        let start = format_args!("Cannot {action} {visibility} property {} from", Named(property));
        Err(match scope {
            Some(scope) => self.error(format_args!("{start} scope {scope}")),
            None => self.error(format_args!("{start} global scope")),
        })
    }

    /// Complains, as the class asks, of a dynamic property that is about to be made.
    pub fn announce_dynamic_property(&mut self, object: &Object, name: &Str) -> Result {
        let class = object.class();
        if class.forbids_dynamic_properties() {
            return Err(self.error(format_args!("Cannot create dynamic property {class}::${name}")));
        }
        if !class.allows_dynamic_properties {
            let was_shared = object.refcount() > 1;
            self.deprecated(format_args!("Creation of dynamic property {class}::${name} is deprecated"));
            if was_shared && object.refcount() == 1 && self.unwinding.is_none() {
                // The error handler let go of the object.
                return Err(self.error(format_args!("Cannot create dynamic property {class}::${name}")));
            }
        }
        self.check()
    }
}
