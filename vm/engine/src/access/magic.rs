//! `__get` and its kin, and property hooks. While one runs for a property of an object, it is not called again for it.

use phpr_value::{Object, ObjectFlags, Str, Value};

use super::{ClassScope, Lookup, find_property};
use crate::class::Property;
use crate::{Callable, Class, Func, ObjectExt, Result, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Magic {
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
    count: usize,
    few: alloc::vec::Vec<Guard>,
    rest: hashbrown::HashSet<Guard>,
}

impl Running {
    const FEW: usize = 8;

    #[inline(always)]
    fn contains(&self, id: u32, magic: Magic, name: &Str) -> bool {
        self.few.iter().any(|known| (known.0, known.1) == (id, magic) && known.2 == *name)
            || (!self.rest.is_empty() && self.rest.contains(&(id, magic, name.clone())))
    }

    #[inline(always)]
    fn add(&mut self, guard: Guard) {
        self.count += 1;
        if self.few.len() < Self::FEW { self.few.push(guard) } else { _ = self.rest.insert(guard) }
    }

    /// It is the latest, unless fibers have taken turns.
    #[inline(always)]
    fn remove(&mut self, id: u32, magic: Magic, name: &Str) {
        self.count -= 1;
        if self.few.pop_if(|last| (last.0, last.1) == (id, magic) && last.2.is_same(name)).is_none() {
            self.remove_anywhere(&(id, magic, name.clone()));
        }
    }

    #[cold]
    fn remove_anywhere(&mut self, guard: &Guard) {
        match self.few.iter().rposition(|known| known == guard) {
            Some(index) => _ = self.few.swap_remove(index),
            None => _ = self.rest.remove(guard),
        }
    }
}

impl Magic {
    #[inline]
    pub(super) fn of(self, object: &Object) -> Option<&'static Func> {
        self.in_class(object.class())
    }

    #[inline]
    pub fn in_class(self, class: &Class) -> Option<&'static Func> {
        let methods = &class.magic;
        match self {
            Magic::Get => methods.get,
            Magic::Set => methods.set,
            Magic::Isset => methods.isset,
            Magic::Unset => methods.unset,
        }
    }
}

impl Func {
    #[inline]
    pub(super) fn is_hook_of(&self, property: &Str) -> bool {
        matches!(
            self.name.strip_prefix(b"$").and_then(|rest| rest.strip_prefix(&**property)),
            Some(b"::get" | b"::set")
        )
    }
}

impl Vm {
    /// Where traces read how many magic methods are running.
    pub fn running_magic_count(&self) -> *const usize {
        &raw const self.variables.running_magic.count
    }

    /// Whether the object has the method and is not inside it for this name.
    #[inline]
    pub(super) fn can_call_magic(&self, object: &Object, magic: Magic, name: &Str) -> bool {
        let running = &self.variables.running_magic;
        magic.of(object).is_some() && !running.contains(object.id(), magic, name)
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
        if self.variables.running_magic.contains(object.id(), magic, name) {
            return Ok(None);
        }
        self.inside_magic(object, magic, name, action).map(Some)
    }

    /// Runs `action` as if inside the method, which must not be running already.
    #[inline(always)]
    pub fn inside_magic<T>(
        &mut self,
        object: &Object,
        magic: Magic,
        name: &Str,
        action: impl FnOnce(&mut Vm) -> T,
    ) -> T {
        self.variables.running_magic.add((object.id(), magic, name.clone()));
        let result = action(self);
        self.variables.running_magic.remove(object.id(), magic, name);
        result
    }

    /// The magic method, if reading or assigning the property comes to a call of that and nothing else.
    #[inline(always)]
    pub fn sole_magic(&self, object: &Object, magic: Magic, name: &Str, scope: ClassScope) -> Option<&'static Func> {
        let class = object.class();
        let is_sole = class.handlers.overload.is_none()
            && object.extras().is_none()
            && !object.has_flag(ObjectFlags::LAZY)
            && !self.variables.running_magic.contains(object.id(), magic, name)
            && matches!(find_property(class, name, scope), Lookup::Dynamic | Lookup::Hidden(_));
        magic.of(object).filter(|_| is_sole)
    }

    /// Whether the running function is a hook of this very property, and so means its backing slot.
    pub(super) fn is_inside_hook(&self, object: &Object, property: &Property) -> bool {
        self.activations().next().is_some_and(|active| {
            active.frame.func.is_hook_of(&property.name)
                && active
                    .frame
                    .this_object()
                    .is_some_and(|this| this.is_same(object) || super::lazy::stands_for(this, object))
        })
    }
}
