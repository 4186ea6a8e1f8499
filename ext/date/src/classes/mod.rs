//! The classes. Each keeps its state natively, and shows it as properties when asked.

pub mod date_time;
pub mod errors;
pub mod interval;
pub mod period;
pub mod time_zone;

use phpr_engine::access::unmangle;
use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;

/// What an instance holds once its constructor has run.
pub trait State: Clone + 'static {
    /// The names of the properties that stand for it.
    const PROPERTIES: &[&str];

    fn describe(&self, vm: &mut Vm, properties: &mut Array) -> Result;
    fn restore(vm: &mut Vm, properties: &Array) -> Option<Self>;
}

struct Native<T>(T);

impl<T: State> NativeData for Native<T> {
    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(Native(self.0.clone())))
    }
}

pub fn peek<T: State>(object: &Object) -> Option<T> {
    object.native::<Native<T>>().map(|native| native.0.clone())
}

fn built_in_ancestor(object: &Object) -> &'static Class {
    object.class().ancestors[0]
}

pub fn state_of<T: State>(vm: &mut Vm, object: &Object) -> Result<T> {
    peek(object).ok_or_else(|| {
        let (class, root) = (object.class(), built_in_ancestor(object));
        let lineage = if class == root { String::new() } else { format!(" (inheriting {root})") };
        uninitialized(vm, &format!("{class}{lineage}"))
    })
}

fn uninitialized(vm: &mut Vm, class: &str) -> Throw {
    let fault = "has not been correctly initialized by calling parent::__construct() in its constructor";
    vm.throw_new("DateObjectError", format_args!("Object of type {class} {fault}"))
}

pub fn store<T: State>(object: &Object, state: T) {
    match object.native::<Native<T>>() {
        Some(mut native) => native.0 = state,
        None => object.set_native(Box::new(Native(state))),
    }
}

/// An instance whose constructor is not run.
pub fn create<T: State>(vm: &mut Vm, class: &'static Class, state: T) -> Result<Object> {
    vm.instantiate(class).inspect(|object| store(object, state))
}

/// The class that a static method was called on.
fn called_class(vm: &mut Vm, frame: &Frame) -> Result<&'static Class> {
    frame.called_class().ok_or_else(|| vm.error("Cannot access \"static\" when no class scope is active"))
}

/// The handler for an object's properties.
fn properties<T: State>(vm: &mut Vm, object: &Object, _purpose: Purpose) -> Result<Option<Array>> {
    let Some(state) = peek::<T>(object) else { return Ok(None) };
    let mut properties = Vm::stored_properties(object);
    state.describe(vm, &mut properties).map(|()| Some(properties))
}

/// As [`properties`], for state that `get_object_vars` does not see.
fn hidden_properties<T: State>(vm: &mut Vm, object: &Object, purpose: Purpose) -> Result<Option<Array>> {
    if purpose == Purpose::ObjectVars { Ok(None) } else { properties::<T>(vm, object, purpose) }
}

fn serialize<T: State>(vm: &mut Vm, object: &Object) -> Result<Array> {
    let mut data = Array::new();
    state_of::<T>(vm, object)?.describe(vm, &mut data)?;
    for (name, value) in &Vm::stored_properties(object) {
        if !data.contains(name) {
            data.set(name, value.clone());
        }
    }
    Ok(data)
}

fn restore<T: State>(vm: &mut Vm, object: &Object, data: &Array) -> Result {
    let state = T::restore(vm, data);
    vm.check()?;
    let root = built_in_ancestor(object);
    state
        .map(|state| store(object, state))
        .ok_or_else(|| vm.error(format_args!("Invalid serialization data for {root} object")))
}

fn unserialize<T: State>(vm: &mut Vm, object: &Object, data: &Array) -> Result {
    restore::<T>(vm, object, data)?;
    for (key, value) in data {
        let KeyRef::Str(key) = key else { continue };
        let Some(unmangled) = unmangle(key).filter(|_| !T::PROPERTIES.iter().any(|name| key == name)) else { continue };
        let owner =
            unmangled.owner.filter(|&name| name != b"*").map_or(Some(object.class()), |name| vm.loaded_class(name));
        if owner.is_some() {
            vm.write_property_in(object, &unmangled.name.into(), value.copied(), owner)?;
        }
    }
    Ok(())
}

fn wake_up<T: State>(vm: &mut Vm, object: &Object) -> Result {
    restore::<T>(vm, object, &Vm::stored_properties(object))
}

fn from_exported<T: State>(vm: &mut Vm, frame: &Frame, data: &Array) -> Result<Object> {
    let class = called_class(vm, frame)?;
    let object = vm.instantiate(class)?;
    restore::<T>(vm, &object, data).map(|()| object)
}
