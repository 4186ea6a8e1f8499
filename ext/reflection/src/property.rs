//! Properties.

use phpr_engine::Func;
use phpr_engine::access::{LazyState, mangled_name};
use phpr_engine::bytecode::{PseudoTypes, TypeDecl};
use phpr_engine::class::standard_attributes::Attribute;
use phpr_engine::class::{Property, PropertyStorage};
use phpr_engine::prelude::*;
use phpr_engine::value::{Absence, ObjectFlags};

use crate::attribute::Attributes;
use crate::class::{Reflected, reflect_class};
use crate::function::Function;
use crate::reflector::{HANDLERS, Subject, fail, named_class, refuse_clone};
use crate::types::reflect_optional_type;
use crate::{describe, lazy, modifiers};

#[derive(Clone)]
pub struct Member {
    /// The class through which it was reached, whose scope accesses it.
    pub class: &'static Class,
    pub name: Str,
    /// `None` for a dynamic property.
    pub declared: Option<&'static Property>,
}

impl NativeData for Member {}

impl Subject for Member {
    fn labels(&self) -> [Option<&Str>; 2] {
        [Some(&self.name), Some(self.owner().name())]
    }
}

impl Member {
    pub fn declared(class: &'static Class, property: &'static Property) -> Self {
        Self { class, name: property.name.clone(), declared: Some(property) }
    }

    pub fn reflect(self, vm: &mut Vm) -> Result<Object> {
        self.reflect_as(vm, ReflectionProperty::CLASS)
    }

    fn owner(&self) -> &'static Class {
        self.declared.map_or(self.class, |property| property.class)
    }

    pub fn modifiers(&self) -> i64 {
        self.declared.map_or(modifiers::PUBLIC, modifiers::of_property)
    }

    pub fn has_default(&self) -> bool {
        self.declared.is_some_and(|property| {
            property.decl.default.is_some()
                || property.type_decl.is_none() && !property.decl.promoted && !property.is_virtual()
        })
    }

    fn as_static(&self, vm: &mut Vm) -> Result<Option<&'static Property>> {
        let property = self.declared.filter(|property| property.is_static());
        property.map(|property| vm.initialize_statics(self.class).map(|()| property)).transpose()
    }

    fn instance<'a>(&self, vm: &mut Vm, object: Option<&'a Object>) -> Result<&'a Object> {
        let object = object.ok_or_else(|| vm.argument_type_error(1, "must be provided for instance properties"))?;
        if !object.class().is_a(self.owner()) {
            return Err(fail(vm, "Given object is not an instance of the class this property was declared in"));
        }
        if self.name == "trace" {
            // An exception builds this property only on demand.
            vm.exception_trace(object);
        }
        Ok(object)
    }

    /// What the name means for this object, whose class may have redeclared it.
    fn in_object(&self, object: &Object) -> Option<&'static Property> {
        let private =
            self.declared.filter(|_| self.modifiers() & modifiers::PRIVATE != 0 && object.class().is_a(self.owner()));
        private.or_else(|| object.class().properties.get(&self.name).copied())
    }

    /// The slot behind a hooked property, once the object is initialised; `None` if there are no hooks to avoid.
    fn behind_hooks(
        &self,
        vm: &mut Vm,
        object: &Object,
        verb: &str,
    ) -> Result<Option<(Object, &'static Property, u32)>> {
        if self.in_object(object).is_some_and(Property::is_static) {
            let method = vm.activations().next().map(|active| active.frame.func.name.clone()).unwrap_or_default();
            return Err(fail(vm, format_args!("May not use {method} on static properties")));
        }
        let Some(property) = self.in_object(object).filter(|property| property.has_hooks()) else { return Ok(None) };
        let PropertyStorage::Slot(slot) = property.storage else {
            return Err(vm.error(format_args!("Must not {verb} virtual property {}::${}", object.class(), self.name)));
        };
        let is_lazy = object.slots()[slot as usize].absence() == Some(Absence::Lazy);
        Ok(Some((if is_lazy { vm.initialized(object)? } else { object.clone() }, property, slot)))
    }

    fn write_raw(&self, vm: &mut Vm, object: &Object, value: &Value) -> Result {
        match self.behind_hooks(vm, object, "write to")? {
            Some((object, property, slot)) => vm.write_slot(&object, property, slot, value.clone()).map(drop),
            None => vm.write_property_in(object, &self.name, value.clone(), Some(self.class)).map(drop),
        }
    }

    /// The object that really holds the property, and its slot, for the methods that bypass lazy initialisation.
    fn lazy_slot(&self, vm: &mut Vm, object: &Object, method: &str) -> Result<(Object, &'static Property, u32)> {
        lazy::require_instance(vm, self.class, object)?;
        let object = real_instance(object);
        let kind = match self.in_object(&object).map(|property| (property, property.storage)) {
            Some(_) if lazy::builtin_ancestor(object.class()).is_some() => {
                return Err(fail(vm, format_args!("Can not use {method} on internal class {}", object.class())));
            }
            Some((property, PropertyStorage::Slot(slot))) => return Ok((object, property, slot)),
            Some((_, PropertyStorage::Static)) => "static",
            Some((_, PropertyStorage::Virtual)) => "virtual",
            None => "dynamic",
        };
        Err(fail(
            vm,
            format_args!(
                "Can not use {method} on {kind} property {}::${}",
                self.in_object(&object).map_or(self.class, |property| property.class),
                self.name
            ),
        ))
    }
}

fn real_instance(object: &Object) -> Object {
    core::iter::successors(Some(object.clone()), LazyState::instance_behind).last().unwrap_or_else(|| object.clone())
}

fn declared(vm: &mut Vm, this: &Object) -> Result<Option<&'static Property>> {
    Ok(Member::of(vm, this)?.declared)
}

fn bits(vm: &mut Vm, this: &Object) -> Result<i64> {
    Ok(Member::of(vm, this)?.modifiers())
}

fn hook(vm: &mut Vm, this: &Object, kind: &Object) -> Result<Option<&'static Func>> {
    let is_get = kind.slots().first().and_then(Value::as_str).is_some_and(|name| name == "Get");
    Ok(declared(vm, this)?.and_then(|property| if is_get { property.get_hook } else { property.set_hook }))
}

fn reflect_hook(vm: &mut Vm, hook: Option<&'static Func>) -> Result<Option<Object>> {
    hook.and_then(|hook| Some(Function::method(hook, hook.scope?).reflect(vm))).transpose()
}

pub struct PropertyHookType;

#[php_class(cases(Get = "get", Set = "set"))]
impl PropertyHookType {}

modifiers::member_reflector! {
    #[php_class(implements("Reflector"), handlers = HANDLERS)]
    #[property(name = "name", ty = "string")]
    #[property(name = "class", ty = "string")]
    impl ReflectionProperty {
        const IS_STATIC: i64 = modifiers::STATIC;
        const IS_READONLY: i64 = modifiers::READONLY;
        const IS_PUBLIC: i64 = modifiers::PUBLIC;
        const IS_PROTECTED: i64 = modifiers::PROTECTED;
        const IS_PRIVATE: i64 = modifiers::PRIVATE;
        const IS_ABSTRACT: i64 = modifiers::ABSTRACT;
        const IS_PROTECTED_SET: i64 = modifiers::PROTECTED_SET;
        const IS_PRIVATE_SET: i64 = modifiers::PRIVATE_SET;
        const IS_VIRTUAL: i64 = modifiers::VIRTUAL;
        const IS_FINAL: i64 = modifiers::FINAL;

        #[php(private, firm_return)]
        fn __clone(vm: &mut Vm, this: &Object) -> Result {
            refuse_clone(vm, this)
        }

        fn __construct(vm: &mut Vm, this: &Object, #[ty("object|string")] class: &Value, property: &Str) -> Result {
            let reflected = Reflected { class: named_class(vm, class, 0)?, object: class.as_object().cloned() };
            let member = reflected.find_property(property);
            let member =
                member.ok_or_else(|| fail(vm, format_args!("Property {}::${property} does not exist", reflected.class)))?;
            Member { class: member.owner(), ..member }.attach(this);
            Ok(())
        }

        fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
            let member = Member::of(vm, this)?;
            describe::text(vm, |page| page.property(&member))
        }

        fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
            Ok(Member::of(vm, this)?.name)
        }

        #[php(firm_return)]
        fn get_mangled_name(vm: &mut Vm, this: &Object) -> Result<Str> {
            Member::of(vm, this).map(|member| member.declared.map_or(member.name, mangled_name))
        }

        fn get_value(vm: &mut Vm, this: &Object, object: Option<&Object>) -> Result<Value> {
            let member = Member::of(vm, this)?;
            if let Some(property) = member.as_static(vm)? {
                return vm.read_static(property);
            }
            let object = member.instance(vm, object)?;
            vm.read_property_in(object, &member.name, Some(member.class))
        }

        fn set_value(vm: &mut Vm, this: &Object, object_or_value: &Value, #[optional] value: Option<&Value>) -> Result {
            let member = Member::of(vm, this)?;
            let property = member.as_static(vm)?;
            match (property, object_or_value, value) {
                (Some(property), value, None) => {
                    vm.deprecated("Calling ReflectionProperty::setValue() with a single argument is deprecated");
                    vm.check().and_then(|()| vm.write_static(property, value.clone())).map(drop)
                }
                (Some(property), holder, Some(value)) => {
                    if !holder.is_null() && holder.as_object().is_none() {
                        vm.deprecated("Calling ReflectionProperty::setValue() with a 1st argument which is not null or an object is deprecated");
                    }
                    vm.check().and_then(|()| vm.write_static(property, value.clone())).map(drop)
                }
                (None, holder, Some(value)) => match holder.as_object() {
                    Some(object) => vm.write_property_in(object, &member.name, value.clone(), Some(member.class)).map(drop),
                    None => Err(vm
                        .argument_type_error(1, format_args!("must be of type object, {} given", ops::value_name(holder)))),
                },
                (None, _, None) => Err(vm.throw_new(
                    "ArgumentCountError",
                    "ReflectionProperty::setValue() expects exactly 2 arguments, 1 given",
                )),
            }
        }

        #[php(firm_return)]
        fn get_raw_value(vm: &mut Vm, this: &Object, object: &Object) -> Result<Value> {
            let member = Member::of(vm, this)?;
            member.instance(vm, Some(object))?;
            let Some((object, property, slot)) = member.behind_hooks(vm, object, "read from")? else {
                return vm.read_property_in(object, &member.name, Some(member.class));
            };
            let value = Some(&object.slots()[slot as usize]).filter(|value| !value.is_undef()).map(Value::copied);
            value.ok_or_else(|| {
                vm.error(format_args!(
                    "Typed property {}::${} must not be accessed before initialization",
                    property.class, property.name
                ))
            })
        }

        #[php(firm_return)]
        fn set_raw_value(vm: &mut Vm, this: &Object, object: &Object, value: &Value) -> Result {
            let member = Member::of(vm, this)?;
            member.write_raw(vm, object, value)
        }

        #[php(firm_return)]
        fn set_raw_value_without_lazy_initialization(vm: &mut Vm, this: &Object, object: &Object, value: &Value) -> Result {
            let member = Member::of(vm, this)?;
            let (object, _, slot) = member.lazy_slot(vm, object, "setRawValueWithoutLazyInitialization")?;
            let was_lazy = object.slots()[slot as usize].absence() == Some(Absence::Lazy);
            if was_lazy {
                object.replace_slot(slot, Value::absent(Absence::Uninitialized));
            }
            let written = member.write_raw(vm, &object, value);
            if was_lazy && object.has_flag(ObjectFlags::LAZY) && object.slots()[slot as usize].is_undef() {
                object.replace_slot(slot, Value::absent(Absence::Lazy));
            }
            written.and_then(|()| lazy::settle(vm, &object))
        }

        #[php(firm_return)]
        fn skip_lazy_initialization(vm: &mut Vm, this: &Object, object: &Object) -> Result {
            let (object, property, slot) = Member::of(vm, this)?.lazy_slot(vm, object, "skipLazyInitialization")?;
            if object.slots()[slot as usize].absence() == Some(Absence::Lazy) {
                object.replace_slot(slot, vm.property_default(property)?);
            }
            lazy::settle(vm, &object)
        }

        #[php(firm_return)]
        fn is_lazy(vm: &mut Vm, this: &Object, object: &Object) -> Result<bool> {
            let member = Member::of(vm, this)?;
            lazy::require_instance(vm, member.class, object)?;
            let Some(PropertyStorage::Slot(slot)) = member.declared.map(|property| property.storage) else {
                return Ok(false);
            };
            Ok(real_instance(object).slots().get(slot as usize).and_then(Value::absence) == Some(Absence::Lazy))
        }

        fn is_initialized(vm: &mut Vm, this: &Object, object: Option<&Object>) -> Result<bool> {
            let member = Member::of(vm, this)?;
            if let Some(property) = member.as_static(vm)? {
                return Ok(property.static_value().is_some());
            }
            let object = member.instance(vm, object)?;
            match member.in_object(object).map(|property| property.storage) {
                Some(PropertyStorage::Slot(slot)) => {
                    let is_lazy = object.slots()[slot as usize].absence() == Some(Absence::Lazy);
                    let holder = if is_lazy { vm.initialized(object)? } else { object.clone() };
                    Ok(!holder.slots()[slot as usize].is_undef())
                }
                Some(PropertyStorage::Virtual) => Ok(true),
                _ => Ok(vm.initialized(object)?.dynamic_properties().is_some_and(|table| table.contains(&member.name))),
            }
        }

        fn is_default(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(declared(vm, this)?.is_some())
        }

        #[php(firm_return)]
        fn is_dynamic(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(declared(vm, this)?.is_none())
        }

        #[php(firm_return)]
        fn is_promoted(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(declared(vm, this)?.is_some_and(|property| property.decl.promoted))
        }

        #[php(returns = "ReflectionClass")]
        fn get_declaring_class(vm: &mut Vm, this: &Object) -> Result<Object> {
            Member::of(vm, this).and_then(|member| reflect_class(vm, member.owner()))
        }

        fn get_doc_comment(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
            Ok(declared(vm, this)?.and_then(|property| property.decl.doc_comment.clone()))
        }

        #[php(deprecated(since = "8.5", message = "as it has no effect since PHP 8.1"))]
        fn set_accessible(vm: &mut Vm, this: &Object, _accessible: bool) -> Result {
            Member::of(vm, this).map(drop)
        }

        #[php(returns = "?ReflectionType")]
        fn get_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
            declared(vm, this)
                .and_then(|property| reflect_optional_type(vm, property.and_then(|property| property.type_decl)))
        }

        #[php(firm_return, returns = "?ReflectionType")]
        fn get_settable_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
            let Some(property) = declared(vm, this)? else { return Ok(None) };
            let never = TypeDecl { pseudo: PseudoTypes::NEVER, ..TypeDecl::default() };
            let settable = match property.set_hook {
                Some(hook) => hook.decl.params.first().and_then(|param| param.type_decl.as_ref()),
                None if property.is_virtual() => Some(&never),
                None => property.type_decl,
            };
            reflect_optional_type(vm, settable)
        }

        fn has_type(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(declared(vm, this)?.is_some_and(|property| property.type_decl.is_some()))
        }

        #[php(firm_return)]
        fn has_default_value(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(Member::of(vm, this)?.has_default())
        }

        fn get_default_value(vm: &mut Vm, this: &Object) -> Result<Value> {
            let member = Member::of(vm, this)?;
            if let Some(property) = member.declared.filter(|_| member.has_default()) {
                return vm.property_default(property);
            }
            vm.deprecated(
                "ReflectionProperty::getDefaultValue() for a property without a default value is deprecated, use \
                 ReflectionProperty::hasDefaultValue() to check if the default value exists",
            );
            Ok(Value::NULL)
        }

        #[php(firm_return)]
        fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
            let member = Member::of(vm, this)?;
            let all = member.declared.map_or(&[][..], |property| &property.decl.attributes);
            Attributes { all, scope: Some(member.owner()), target: Attribute::TARGET_PROPERTY }.list(vm, name, flags)
        }

        #[php(firm_return)]
        fn has_hooks(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(declared(vm, this)?.is_some_and(Property::has_hooks))
        }

        #[php(firm_return)]
        fn get_hooks(vm: &mut Vm, this: &Object) -> Result<Array> {
            let mut hooks = Array::new();
            for (name, hook) in declared(vm, this)?
                .into_iter()
                .flat_map(|property| [("get", property.get_hook), ("set", property.set_hook)])
            {
                reflect_hook(vm, hook)?.into_iter().for_each(|reflector| hooks.set_named(name, reflector));
            }
            Ok(hooks)
        }

        #[php(firm_return)]
        fn has_hook(vm: &mut Vm, this: &Object, #[ty("PropertyHookType")] r#type: &Object) -> Result<bool> {
            Ok(hook(vm, this, r#type)?.is_some())
        }

        #[php(firm_return, returns = "?ReflectionMethod")]
        fn get_hook(vm: &mut Vm, this: &Object, #[ty("PropertyHookType")] r#type: &Object) -> Result<Option<Object>> {
            hook(vm, this, r#type).and_then(|hook| reflect_hook(vm, hook))
        }
    }

    modifiers = bits;
    #[php(firm_return)] is_private_set = PRIVATE_SET;
    #[php(firm_return)] is_protected_set = PROTECTED_SET;
    is_static = STATIC;
    #[php(firm_return)] is_read_only = READONLY;
    #[php(firm_return)] is_abstract = ABSTRACT;
    #[php(firm_return)] is_virtual = VIRTUAL;
    #[php(firm_return)] is_final = FINAL;
}
