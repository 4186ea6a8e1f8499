//! `__get` and its kin, and property hooks. While one runs for a property of an object, it is not called again for it.

use phpr_value::{Object, Str, Value};

use crate::class::Property;
use crate::{Callable, Func, ObjectExt, Result, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Magic {
    Get,
    Set,
    Isset,
    Unset,
}

/// By object id; the call keeps the object alive.
type Guard = (u32, Magic, Str);

/// There are seldom more than a few, which are quicker to search than to hash.
#[derive(Default)]
pub(super) struct Running {
    few: alloc::vec::Vec<Guard>,
    rest: hashbrown::HashSet<Guard>,
}

impl Running {
    const FEW: usize = 8;

    fn contains(&self, guard: &Guard) -> bool {
        self.few.contains(guard) || (!self.rest.is_empty() && self.rest.contains(guard))
    }

    fn add(&mut self, guard: Guard) {
        if self.few.len() < Self::FEW { self.few.push(guard) } else { _ = self.rest.insert(guard) }
    }

    fn remove(&mut self, guard: &Guard) {
        match self.few.iter().rposition(|known| known == guard) {
            Some(index) => _ = self.few.swap_remove(index),
            None => _ = self.rest.remove(guard),
        }
    }
}

impl Magic {
    #[inline]
    pub(super) fn of(self, object: &Object) -> Option<&'static Func> {
        let methods = &object.class().magic;
        match self {
            Magic::Get => methods.get,
            Magic::Set => methods.set,
            Magic::Isset => methods.isset,
            Magic::Unset => methods.unset,
        }
    }
}

impl Vm {
    /// Whether the object has the method and is not inside it for this name.
    #[inline]
    pub(super) fn can_call_magic(&self, object: &Object, magic: Magic, name: &Str) -> bool {
        let running = &self.variables.running_magic;
        magic.of(object).is_some() && !running.contains(&(object.id(), magic, name.clone()))
    }

    /// Calls the method, if [`Self::can_call_magic`]. The result may be a reference.
    pub(super) fn call_magic(
        &mut self,
        object: &Object,
        magic: Magic,
        name: &Str,
        value: Option<&Value>,
    ) -> Result<Option<Value>> {
        let Some(method) = magic.of(object) else { return Ok(None) };
        self.guarded(object, magic, name, |vm| {
            let arguments = [name.into(), value.cloned().into()];
            vm.call_for_reference(&Callable::new(method, object.into()), &arguments[..1 + usize::from(value.is_some())])
        })
    }

    /// Runs `action` as if inside the method; `None` if that is running already.
    pub(super) fn guarded<T>(
        &mut self,
        object: &Object,
        magic: Magic,
        name: &Str,
        action: impl FnOnce(&mut Vm) -> Result<T>,
    ) -> Result<Option<T>> {
        let guard = (object.id(), magic, name.clone());
        if self.variables.running_magic.contains(&guard) {
            return Ok(None);
        }
        self.variables.running_magic.add(guard.clone());
        let result = action(self);
        self.variables.running_magic.remove(&guard);
        result.map(Some)
    }

    /// Whether the running function is a hook of this very property, and so means its backing slot.
    pub(super) fn is_inside_hook(&self, object: &Object, property: &Property) -> bool {
        self.activations().next().is_some_and(|active| {
            let hooked = active.frame.func.name.strip_prefix(b"$").and_then(|rest| rest.strip_prefix(&*property.name));
            matches!(hooked, Some(b"::get" | b"::set"))
                && active
                    .frame
                    .this_object()
                    .is_some_and(|this| this.is_same(object) || super::lazy::stands_for(this, object))
        })
    }
}
