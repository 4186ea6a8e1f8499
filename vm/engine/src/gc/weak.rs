//! `WeakReference`, and what happens to it and to weak maps when an object dies.

use alloc::vec::Vec;

use phpr_value::ObjectFlags;

use super::weak_map::Entries;
use crate::class::{ObjectHandlers, Purpose};
use crate::prelude::*;

/// The ids of what holds an object weakly. A holder does not report its own death, so an id may since have gone to
/// another object, and is checked on use.
#[derive(Default)]
pub(super) struct Watchers {
    reference: Option<u32>,
    maps: Vec<u32>,
}

/// The id of a weak reference's object, while that lives.
struct Referent(Option<u32>);

impl NativeData for Referent {}

impl Watchers {
    fn reference_to(&self, object: &Object) -> Option<Object> {
        let refers =
            |holder: &Object| holder.native::<Referent>().is_some_and(|referent| referent.0 == Some(object.id()));
        Object::with_id(self.reference?).filter(refers)
    }
}

impl Vm {
    fn watchers_of(&mut self, object: &Object) -> &mut Watchers {
        object.set_flag(ObjectFlags::WEAKLY_HELD, true);
        self.collector.watchers.entry(object.id()).or_default()
    }

    pub(super) fn watch_key(&mut self, key: &Object, map: &Object) {
        let maps = &mut self.watchers_of(key).maps;
        if maps.len() == maps.capacity() {
            let holds_key = |map: Object| map.native::<Entries>().is_some_and(|entries| entries.get(key).is_some());
            maps.retain(|&id| Object::with_id(id).is_some_and(holds_key));
        }
        if maps.last() != Some(&map.id()) {
            maps.push(map.id());
        }
    }

    /// For an object that is about to be freed.
    pub(super) fn clear_weak_holders(&mut self, object: &Object) {
        if !object.has_flag(ObjectFlags::WEAKLY_HELD) {
            return;
        }
        object.set_flag(ObjectFlags::WEAKLY_HELD, false);
        let Some(watchers) = self.collector.watchers.remove(&object.id()) else { return };
        if let Some(reference) = watchers.reference_to(object) {
            reference.set_native(alloc::boxed::Box::new(Referent(None)));
        }
        for map in watchers.maps.into_iter().filter_map(Object::with_id) {
            let removed = map.native::<Entries>().and_then(|mut entries| entries.remove(object));
            drop(removed);
        }
    }
}

pub struct WeakReference;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(|_, this, purpose| {
        let mut shown = Array::new();
        if purpose == Purpose::Debug {
            shown.set_named("object", WeakReference::get(this));
        }
        Ok(Some(shown))
    }),
    cloneable: false,
    serializable: false,
    dynamic_properties: false,
    ..ObjectHandlers::DEFAULT
};

#[php_class(final, handlers = HANDLERS)]
impl WeakReference {
    fn __construct(vm: &mut Vm) -> Result {
        Err(vm.error("Direct instantiation of WeakReference is not allowed, use WeakReference::create instead"))
    }

    #[php(returns = "WeakReference")]
    fn create(vm: &mut Vm, object: &Object) -> Result<Object> {
        if let Some(existing) = vm.watchers_of(object).reference_to(object) {
            return Ok(existing);
        }
        let class = vm.builtin_class(Self::CLASS);
        let reference = vm.instantiate(class)?;
        reference.set_native(alloc::boxed::Box::new(Referent(Some(object.id()))));
        vm.watchers_of(object).reference = Some(reference.id());
        Ok(reference)
    }

    fn get(this: &Object) -> Option<Object> {
        Object::with_id(this.native::<Referent>()?.0?)
    }
}
