//! Lazy objects. One is flagged [`ObjectFlags::LAZY`] and keeps a [`LazyState`] as its native data, which is free
//! because only classes without built-in state can be lazy. Its slots are absent, so no fast path sees them. A ghost
//! stops being lazy when it is initialised; a proxy never does, and forwards to its instance.

use alloc::boxed::Box;

use phpr_value::{Absence, NativeData, Object, ObjectFlags, Value, ops};

use super::iterator::visit_object;
use crate::{Callable, ObjectExt, Result, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum LazyKind {
    Ghost,
    Proxy,
}

pub struct LazyState {
    pub kind: LazyKind,
    /// The callback, until it has succeeded.
    pub initializer: Option<(Value, Callable)>,
    /// What an initialised proxy forwards to.
    pub instance: Option<Object>,
    pub initializes_on_serialize: bool,
}

impl NativeData for LazyState {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.instance.iter().for_each(|instance| visit_object(instance, visitor));
        if let Some((value, callable)) = &self.initializer {
            callable.closure.iter().for_each(|closure| visit_object(closure, visitor));
            visitor(value);
            visitor(&callable.this);
        }
    }
}

impl LazyState {
    /// What the object forwards to, if it is an initialised proxy.
    pub fn instance_behind(object: &Object) -> Option<Object> {
        object.has_flag(ObjectFlags::LAZY).then(|| object.native::<LazyState>()?.instance.clone())?
    }

    /// Whether the object is lazy and has yet to be initialised.
    pub fn is_pending(object: &Object) -> bool {
        object.has_flag(ObjectFlags::LAZY) && Self::instance_behind(object).is_none()
    }
}

pub(super) fn stands_for(proxy: &Object, object: &Object) -> bool {
    LazyState::instance_behind(proxy).is_some_and(|instance| instance.is_same(object) || stands_for(&instance, object))
}

impl Vm {
    /// The object that holds this one's properties, after any initialiser has run.
    #[inline]
    pub fn initialized(&mut self, object: &Object) -> Result<Object> {
        let mut object = object.clone();
        while object.has_flag(ObjectFlags::LAZY) {
            object = self.initialize_lazy(&object)?;
        }
        Ok(object)
    }

    /// Where an access to a missing property goes instead, if the object is lazy. `slot` is a declared property's.
    #[inline]
    pub(super) fn lazy_target(&mut self, object: &Object, slot: Option<u32>) -> Result<Option<Object>> {
        let waits = |slot: u32| object.slots()[slot as usize].absence() == Some(Absence::Lazy);
        if object.has_flag(ObjectFlags::LAZY) && slot.is_none_or(waits) {
            return self.initialize_lazy(object).map(Some);
        }
        Ok(None)
    }

    #[cold]
    fn initialize_lazy(&mut self, object: &Object) -> Result<Object> {
        let state =
            object.native::<LazyState>().map(|state| (state.kind, state.initializer.clone(), state.instance.clone()));
        let (kind, initializer) = match state {
            Some((_, _, Some(instance))) => return Ok(instance),
            Some((kind, Some((_, initializer)), _)) => (kind, initializer),
            _ => {
                object.set_flag(ObjectFlags::LAZY, false);
                return Ok(object.clone());
            }
        };
        let was_shared = object.refcount() > 1;
        object.set_flag(ObjectFlags::LAZY, false);
        let result = match kind {
            LazyKind::Ghost => self.reverting_on_failure(object, |vm| vm.run_ghost_initializer(object, &initializer)),
            LazyKind::Proxy => self.run_proxy_factory(object, &initializer),
        };
        if result.is_err() {
            object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false);
            object.set_flag(ObjectFlags::LAZY, true);
        }
        let result_is_self = result.as_ref().is_ok_and(|result| result.is_same(object));
        if was_shared && object.refcount() == 1 + i32::from(result_is_self) {
            return Err(self.error("Lazy object was released during initialization"));
        }
        result
    }

    fn reverting_on_failure(
        &mut self,
        object: &Object,
        change: impl FnOnce(&mut Vm) -> Result<Object>,
    ) -> Result<Object> {
        let slots = object.slots().to_vec();
        let dynamic = object.dynamic_properties().cloned().unwrap_or_default();
        change(self).inspect_err(|_| {
            (0..).zip(slots).for_each(|(slot, value)| drop(object.replace_slot(slot, value)));
            object.with_dynamic_properties(|table| core::mem::replace(table, dynamic));
        })
    }

    /// Ends an object's laziness without its initialiser: the properties that waited get their defaults.
    pub fn realize_lazy(&mut self, object: &Object) -> Result {
        self.fill_lazy_slots(object)?;
        object.set_flag(ObjectFlags::LAZY, false);
        object.native::<LazyState>().and_then(|mut state| state.initializer.take());
        Ok(())
    }

    fn fill_lazy_slots(&mut self, object: &Object) -> Result {
        let class = object.class();
        for (slot, property) in (0..).zip(&class.slots) {
            if object.slots()[slot as usize].absence() == Some(Absence::Lazy) {
                object.replace_slot(slot, self.property_default(property)?);
            }
        }
        object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, class.magic.destruct.is_some());
        Ok(())
    }

    fn run_ghost_initializer(&mut self, object: &Object, initializer: &Callable) -> Result<Object> {
        self.fill_lazy_slots(object)?;
        if !self.call(initializer, &[object.into()])?.is_null() {
            return Err(self.type_error("Lazy object initializer must return NULL or no value"));
        }
        if !object.has_flag(ObjectFlags::LAZY) {
            object.native::<LazyState>().and_then(|mut state| state.initializer.take());
        }
        Ok(object.clone())
    }

    fn run_proxy_factory(&mut self, proxy: &Object, factory: &Callable) -> Result<Object> {
        let (made, class) = (self.call(factory, &[proxy.into()])?, proxy.class());
        let Some(instance) = made.as_object() else {
            return Err(self.type_error(format_args!(
                "Lazy proxy factory must return an instance of a class compatible with {class}, {} returned",
                ops::value_name(&made)
            )));
        };
        let real = instance.class();
        let same_shape = class.slots.len() == real.slots.len()
            && class.magic.destruct == real.magic.destruct
            && class.magic.clone == real.magic.clone;
        if !class.is_a(real) || !same_shape {
            return Err(self.type_error(format_args!(
                "The real instance class {real} is not compatible with the proxy class {class}. The proxy must be a \
                 instance of the same class as the real instance, or a sub-class with no additional properties, and \
                 no overrides of the __destructor or __clone methods."
            )));
        }
        if instance.is_same(proxy) || instance.has_flag(ObjectFlags::LAZY) {
            return Err(self.error("Lazy proxy factory must return a non-lazy object"));
        }
        let initializes_on_serialize = proxy.native::<LazyState>().is_none_or(|state| state.initializes_on_serialize);
        let instance = instance.clone();
        let state = LazyState {
            kind: LazyKind::Proxy,
            initializer: None,
            instance: Some(instance.clone()),
            initializes_on_serialize,
        };
        Self::make_lazy(proxy, state, class.slots.len());
        Ok(instance)
    }

    /// Flags the object, and empties its dynamic properties and its first `slots` slots.
    pub fn make_lazy(object: &Object, state: LazyState, slots: usize) {
        object.set_native(Box::new(state));
        object.set_flag(ObjectFlags::LAZY, true);
        object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false);
        object.with_dynamic_properties(core::mem::take);
        (0..slots as u32).for_each(|slot| drop(object.replace_slot(slot, Value::absent(Absence::Lazy))));
    }
}
