//! Which method a call means.

use alloc::borrow::Cow;
use core::fmt;
use core::hash::{Hash, Hasher};

use phpr_bytecode::Visibility;
use phpr_value::Str;
use phpr_value::string::{bytes_equal, hash_bytes};

use super::{Class, Method, ObjectExt};
use crate::{Func, Throw, Vm};

/// Where a refused call came from, as messages put it.
pub(super) struct ScopeName(pub Option<&'static Class>);

impl fmt::Display for ScopeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(class) => write!(f, "scope {class}"),
            None => f.write_str("global scope"),
        }
    }
}

impl Func {
    /// Whether a call of this method on an object gets that object.
    pub(crate) fn takes_instance(&self) -> bool {
        !self.is_static()
            || self.builtin.is_some() && self.scope.is_some_and(|class| class.handlers.statics_see_instance)
    }

    /// Whether code in `scope` may call this method.
    #[inline]
    pub fn is_visible_from(&self, scope: Option<&Class>) -> bool {
        if self.visibility == Visibility::Public || self.scope == scope {
            return true;
        }
        let root = self.prototype.get().unwrap_or(self).scope;
        self.visibility == Visibility::Protected && root.is_some_and(|root| root.shows(Visibility::Protected, scope))
    }
}

pub(crate) const SHORT_NAME: usize = 48;

/// Allocates only for a long name.
#[inline]
pub(crate) fn lower_case<'a>(name: &[u8], room: &'a mut [u8; SHORT_NAME]) -> Cow<'a, [u8]> {
    let Some(room) = room.get_mut(..name.len()) else { return name.to_ascii_lowercase().into() };
    room.iter_mut().zip(name).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
    Cow::Borrowed(room)
}

/// Finds a method's entry with no string made for its key.
struct MethodKey<'a>(&'a [u8]);

impl Hash for MethodKey<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(hash_bytes(self.0));
    }
}

impl indexmap::Equivalent<Str> for MethodKey<'_> {
    #[inline]
    fn equivalent(&self, key: &Str) -> bool {
        bytes_equal(self.0, key)
    }
}

impl Class {
    /// By name in any case, whatever its visibility.
    pub fn method(&self, name: &Str) -> Option<&'static Func> {
        self.methods.get(&MethodKey(&lower_case(name, &mut [0; SHORT_NAME]))).copied()
    }

    /// What `$instance->name()` calls from `scope`.
    pub fn resolve_method(&'static self, name: &Str, scope: Option<&'static Class>) -> Option<Method> {
        let mut room = [0; SHORT_NAME];
        let lowered = lower_case(name, &mut room);
        let key = MethodKey(&lowered);
        let found = self.methods.get(&key).copied();
        // A class's own private method wins over whatever a subclass calls by that name.
        if let Some(scope) = scope
            && found.is_some_and(|method| method.scope != Some(scope))
            && self.is_a(scope)
            && let Some(&own) = scope.methods.get(&key)
            && own.visibility == Visibility::Private
            && own.scope == Some(scope)
        {
            return Some(Method::Direct(own));
        }
        found.filter(|method| method.is_visible_from(scope)).map(Method::Direct).or(self.magic.call.map(Method::Magic))
    }

    /// What `Class::name()` calls from `scope`, where `$this` is an instance of `this_class`.
    pub fn resolve_static_method(
        &'static self,
        name: &Str,
        scope: Option<&'static Class>,
        this_class: Option<&'static Class>,
    ) -> Option<Method> {
        if let Some(method) = self.method(name).filter(|method| method.is_visible_from(scope)) {
            return Some(Method::Direct(method));
        }
        let instance = this_class.filter(|class| self.magic.call.is_some() && class.is_a(self));
        instance.and_then(|class| class.magic.call).or(self.magic.call_static).map(Method::Magic)
    }
}

impl Vm {
    /// PHP's error for a call of a method that is missing or that `scope` may not call.
    pub fn method_error(&mut self, class: &'static Class, name: &Str, scope: Option<&'static Class>) -> Throw {
        let Some(method) = class.method(name) else {
            return self.error(format_args!("Call to undefined method {class}::{name}()"));
        };
        let (visibility, owner) = (method.visibility.keyword(), method.scope.unwrap_or(class));
        self.error(format_args!("Call to {visibility} method {owner}::{name}() from {}", ScopeName(scope)))
    }
}

impl Vm {
    /// The nearest object inside a wrapper that has a method which the wrapper lacks.
    #[cold]
    pub fn forwarding_target(&mut self, wrapper: &phpr_value::Object, name: &Str) -> Option<phpr_value::Object> {
        let mut passed = alloc::vec![wrapper.clone()];
        loop {
            let outer = passed.last()?;
            let inner = outer.class().handlers.forward_calls?(self, outer)
                .filter(|inner| !passed.iter().any(|known| known.is_same(inner)))?;
            if inner.class().resolve_method(name, None).is_some() {
                return Some(inner);
            }
            passed.push(inner);
        }
    }
}
