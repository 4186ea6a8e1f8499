//! Making and cloning objects, and the first values of properties.

use alloc::boxed::Box;

use phpr_bytecode::{ClassKind, Initializer};
use phpr_value::{Array, Object, ObjectFlags, Value, ops};

use super::methods::ScopeName;
use super::{Class, ObjectExt, Property, PropertyStorage, RequestStage, TypeContext};
use crate::access::{LazyKind, LazyState};
use crate::runtime::reuse::{Origin, is_permanent};
use crate::{Callable, Func, Result, Vm};

impl Class {
    /// The slots of a new instance, once the request has made one.
    #[inline(always)]
    pub fn request_defaults(&self) -> Option<&[Value]> {
        // SAFETY: they do not change while the class is instantiable.
        self.has_reached(RequestStage::Instantiable).then(|| unsafe { &**self.defaults.get() })
    }

    /// The slots of a new instance, if they are known and no later request can have others.
    pub fn lasting_defaults(&self) -> Option<&[Value]> {
        // SAFETY: they never change again.
        self.has_lasting_defaults.get().then(|| unsafe { &**self.defaults.get() })
    }

    fn own_statics(&'static self) -> impl Iterator<Item = &'static Property> {
        let is_own = move |property: &&Property| property.storage == PropertyStorage::Static && property.class == self;
        self.properties.values().copied().filter(is_own)
    }

    /// # Safety
    /// The request must have ended, and its heap must be about to go.
    pub(crate) unsafe fn end_request(&'static self) {
        self.request_stage.set(if self.descriptor.is_some() {
            RequestStage::Declared
        } else {
            RequestStage::Undeclared
        });
        if self.has_statics.take() {
            self.own_statics().for_each(|property| property.request_value.get().write(Value::UNDEF));
        }
        if !self.has_lasting_defaults.get() {
            *self.defaults.get() = Box::default();
        }
    }
}

impl Vm {
    pub(super) fn advance(&mut self, class: &'static Class, stage: RequestStage) {
        let before = class.request_stage.replace(class.request_stage.get().max(stage));
        let at_start = if class.descriptor.is_some() { RequestStage::Declared } else { RequestStage::Undeclared };
        if before == at_start && self.serves_many_requests() {
            self.reuse.classes.push(class);
        }
    }

    /// A new instance, with its `create` handler run and no constructor; or PHP's error for an abstract class.
    #[inline]
    pub fn instantiate(&mut self, class: &'static Class) -> Result<Object> {
        let defaults = match class.request_defaults() {
            Some(defaults) => defaults,
            None => self.prepare_instances(class)?,
        };
        let object = class.allocate(defaults);
        if let Some(create) = class.handlers.create {
            create(self, &object).inspect_err(|_| object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false))?;
        }
        Ok(object)
    }

    #[inline(never)]
    fn prepare_instances(&mut self, class: &'static Class) -> Result<&'static [Value]> {
        if !class.is_concrete() {
            let noun = if class.decl.kind == ClassKind::Class { "abstract class" } else { class.keyword() };
            return Err(self.error(format_args!("Cannot instantiate {noun} {class}")));
        }
        self.initialize_statics(class)?;
        if !class.has_lasting_defaults.get() {
            let defaults = self.evaluate_defaults(class)?;
            if let Some(first) = class.request_defaults() {
                return Ok(first);
            }
            let is_literal =
                |slot: &&Property| slot.decl.default.iter().all(|code| Origin::of(code) == Origin::Literal);
            let are_literals = class.slots.iter().all(is_literal) && defaults.iter().all(is_permanent);
            class.has_lasting_defaults.set(are_literals || !self.serves_many_requests());
            // SAFETY: nothing borrows them before the class is instantiable.
            unsafe { *class.defaults.get() = defaults };
        }
        self.advance(class, RequestStage::Instantiable);
        Ok(class.request_defaults().unwrap_or_default())
    }

    fn evaluate_defaults(&mut self, class: &'static Class) -> Result<Box<[Value]>> {
        class.slots.iter().map(|&property| self.property_default(property)).collect()
    }

    /// Absent if the property starts uninitialised.
    pub fn property_default(&mut self, property: &'static Property) -> Result<Value> {
        let Some(initializer) = &property.decl.default else {
            let starts_null = property.type_decl.is_none() && property.storage != PropertyStorage::Virtual;
            return Ok(if starts_null { Value::NULL } else { Value::UNDEF });
        };
        let Property { class, ref name, .. } = *property;
        let mut value = self.evaluate(initializer, Some(class))?;
        if let Some(type_decl) = property.type_decl
            && class.descriptor.is_none()
            && !self.coerce(&mut value, type_decl, TypeContext::strict_in(class))?
        {
            let given = ops::value_name(&value);
            let message = format_args!("Cannot assign {given} to property {class}::${name} of type {type_decl}");
            return Err(self.type_error(message));
        }
        Ok(value)
    }

    /// Evaluates the constants and static properties of a class and its ancestors, once.
    #[inline]
    pub fn initialize_statics(&mut self, class: &'static Class) -> Result {
        if class.has_reached(RequestStage::Initialized) { Ok(()) } else { self.initialize_lineage(class) }
    }

    #[inline(never)]
    fn initialize_lineage(&mut self, class: &'static Class) -> Result {
        for &class in class.ancestors.iter().filter(|class| !class.has_reached(RequestStage::Initialized)) {
            // Whatever is evaluated has to be dropped with the request, even if the rest fails.
            self.advance(class, RequestStage::Declared);
            if class.needs_no_initializing.get() {
                self.advance(class, RequestStage::Initialized);
                continue;
            }
            let mut has_work = class.decl.backing_type.is_some();
            for &constant in class.constants.values() {
                if constant.decl.is_case || matches!(constant.decl.value, Some(Initializer::Code(_))) {
                    has_work = true;
                    self.constant_value(constant)?;
                }
            }
            for property in class.own_statics() {
                class.has_statics.set(true);
                let value = self.property_default(property)?;
                // SAFETY: nothing borrows the cell. It has a value only if evaluating led back here, and that one stays.
                let cell = unsafe { &mut *property.request_value.get() };
                if cell.is_undef() {
                    cell.set(value);
                }
            }
            if class.decl.backing_type.is_some() {
                self.index_enum_cases(class)?;
            }
            class.needs_no_initializing.set(!has_work && !class.has_statics.get());
            self.advance(class, RequestStage::Initialized);
        }
        Ok(())
    }

    /// The constructor, if the running scope may call it, or PHP's error.
    pub fn constructor_of(&mut self, class: &'static Class) -> Result<Option<&'static Func>> {
        let scope = self.scope();
        match class.magic.construct {
            Some(constructor) if !constructor.is_visible_from(scope) => {
                let (visibility, scope) = (constructor.visibility.keyword(), ScopeName(scope));
                Err(self.error(format_args!("Call to {visibility} {constructor}() from {scope}")))
            }
            constructor => Ok(constructor),
        }
    }

    /// `new`, from Rust.
    pub fn construct(&mut self, class: &'static Class, args: &[Value]) -> Result<Object> {
        self.construct_by(class, |vm, constructor| vm.call(constructor, args))
    }

    /// As [`Self::construct`]; string keys name their parameters.
    pub fn construct_with_list(&mut self, class: &'static Class, args: &Array) -> Result<Object> {
        self.construct_by(class, |vm, constructor| vm.call_with_list(constructor, args))
    }

    fn construct_by(
        &mut self,
        class: &'static Class,
        call: impl FnOnce(&mut Vm, &Callable) -> Result<Value>,
    ) -> Result<Object> {
        let object = self.instantiate(class)?;
        if let Some(constructor) = class.magic.construct {
            call(self, &Callable::new(constructor, Value::from(&object)))
                .inspect_err(|_| object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false))?;
        }
        Ok(object)
    }

    pub fn clone_object(&mut self, object: &Object) -> Result<Object> {
        let class = object.class();
        if !class.handlers.cloneable {
            return Err(self.error(format_args!("Trying to clone an uncloneable object of class {class}")));
        }
        let Some(hook) = class.magic.clone else { return self.duplicate(object) };
        let scope = self.scope();
        if !hook.is_visible_from(scope) {
            let (visibility, scope) = (hook.visibility.keyword(), ScopeName(scope));
            return Err(self.error(format_args!("Call to {visibility} method {hook}() from {scope}")));
        }
        let copy = self.duplicate(object)?;
        if copy.has_flag(ObjectFlags::LAZY) {
            // The hook has run on the proxy's instance.
            return Ok(copy);
        }
        let outcome = self.while_cloning(&copy, |vm| vm.call_method(&copy, hook, &[]));
        outcome.map(|_| copy)
    }

    #[inline]
    fn duplicate(&mut self, object: &Object) -> Result<Object> {
        match object.class().handlers.duplicate {
            Some(duplicate) => duplicate(self, object),
            None if object.has_flag(ObjectFlags::LAZY) => self.duplicate_lazy(object),
            None => Ok(copy_of(object)),
        }
    }

    /// The copy of a proxy is a proxy for a clone of its instance.
    #[cold]
    fn duplicate_lazy(&mut self, object: &Object) -> Result<Object> {
        self.initialized(object)?;
        let Some(instance) = LazyState::instance_behind(object) else { return Ok(copy_of(object)) };
        let instance = Some(self.clone_object(&instance)?);
        let proxy = object.class().allocate(object.slots());
        let state = LazyState { kind: LazyKind::Proxy, initializer: None, instance, initializes_on_serialize: true };
        Self::make_lazy(&proxy, state, object.class().slots.len());
        Ok(proxy)
    }
}

pub fn copy_of(object: &Object) -> Object {
    let class = object.class();
    let copy = class.allocate(object.slots());
    for (value, index) in object.slots().iter().zip(0..) {
        let Some(reference) = value.as_reference() else { continue };
        // The copy holds the second share.
        if value.refcount() == Some(2) {
            copy.replace_slot(index, value.copied());
        } else if let Some(property) = class.slots.get(index as usize) {
            property.bind_type(Some(&copy), reference);
        }
    }
    if let Some(dynamic) = object.dynamic_properties() {
        copy.with_dynamic_properties(|table| {
            dynamic.iter().for_each(|(key, value)| table.set(key, value.copied_element()))
        });
    }
    let native = object.extras().and_then(|extras| extras.native.try_borrow().ok()?.as_ref()?.duplicate());
    if let Some(native) = native {
        copy.set_native(native);
    }
    copy
}
