//! Classes.

use alloc::format;

use phpr_engine::access::{LazyKind, LazyState};
use phpr_engine::bytecode::{ClassDecl, Modifiers, Visibility};
use phpr_engine::class::ClassConstant;
use phpr_engine::class::standard_attributes::Attribute;
use phpr_engine::prelude::*;

use crate::attribute::Attributes;
use crate::class_constant::{Constant, ReflectionClassConstant};
use crate::enums::ReflectionEnum;
use crate::extension::{extension_of_class, reflect_extension};
use crate::function::Function;
use crate::members::declared_properties;
use crate::modifiers::{self, passes};
use crate::property::Member;
use crate::reflector::{HANDLERS, Subject, fail, if_in_file, named_class, refuse_clone, split_name};
use crate::{describe, lazy};

#[derive(Clone)]
pub struct Reflected {
    pub class: &'static Class,
    /// The instance, for a `ReflectionObject`.
    pub object: Option<Object>,
}

impl NativeData for Reflected {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.object.iter().for_each(|object| visitor(&object.into()));
    }
}

impl Subject for Reflected {
    fn labels(&self) -> [Option<&Str>; 2] {
        [Some(self.class.name()), None]
    }
}

pub fn reflect_class(vm: &mut Vm, class: &'static Class) -> Result<Object> {
    Reflected { class, object: None }
        .reflect_as(vm, if class.is_enum() { ReflectionEnum::CLASS } else { ReflectionClass::CLASS })
}

pub fn reflect_optional_class(vm: &mut Vm, class: Option<&'static Class>) -> Result<Option<Object>> {
    class.map(|class| reflect_class(vm, class)).transpose()
}

pub fn reflect_by_name(vm: &mut Vm, classes: &[&'static Class]) -> Result<Array> {
    let mut reflectors = Array::new();
    for class in classes {
        reflectors.set(class.name(), reflect_class(vm, class)?);
    }
    Ok(reflectors)
}

pub fn class_of(vm: &mut Vm, this: &Object) -> Result<&'static Class> {
    Ok(Reflected::of(vm, this)?.class)
}

pub fn has_abstract_members(class: &Class) -> bool {
    let hooks = class.properties.values().flat_map(|property| [property.get_hook, property.set_hook]).flatten();
    class.methods.values().copied().chain(hooks).any(|method| method.is_abstract())
}

fn declaration(vm: &mut Vm, this: &Object) -> Result<&'static ClassDecl> {
    Ok(class_of(vm, this)?.decl)
}

fn constants_by_name(
    vm: &mut Vm,
    this: &Object,
    filter: Option<i64>,
) -> Result<impl Iterator<Item = (&'static Str, &'static ClassConstant)> + use<>> {
    let constants = class_of(vm, this)?.constants.iter().map(|(name, &constant)| (name, constant));
    Ok(constants.filter(move |(_, constant)| passes(modifiers::of_constant(constant), filter)))
}

/// The class that a `ReflectionClass|string` argument means.
fn other_class(vm: &mut Vm, other: &Value, noun: &str, code: i64) -> Result<&'static Class> {
    if let Some(reflector) = other.as_object() {
        let class = reflector.native::<Reflected>().map(|reflected| reflected.class);
        return class.ok_or_else(|| vm.error("Internal error: Failed to retrieve the argument's reflection object"));
    }
    let name = vm.to_str(other)?;
    vm.find_class(&name)?
        .ok_or_else(|| vm.throw_with("ReflectionException", format!("{noun} \"{name}\" does not exist").into(), code))
}

fn construct(vm: &mut Vm, this: &Object, arguments: &Array) -> Result<Object> {
    let class = class_of(vm, this)?;
    match class.magic.construct {
        Some(constructor) if constructor.visibility != Visibility::Public => {
            vm.instantiate(class)?.set_flag(phpr_engine::value::ObjectFlags::NEEDS_DESTRUCTOR, false);
            Err(fail(vm, format_args!("Access to non-public constructor of class {class}")))
        }
        None if !arguments.is_empty() && class.is_concrete() => Err(fail(
            vm,
            format_args!("Class {class} does not have a constructor, so you cannot pass any constructor arguments"),
        )),
        _ => vm.construct_with_list(class, arguments),
    }
}

pub struct ReflectionClass;

#[php_class(implements("Reflector"), handlers = HANDLERS)]
#[property(name = "name", ty = "string")]
impl ReflectionClass {
    const IS_IMPLICIT_ABSTRACT: i64 = 16;
    const IS_EXPLICIT_ABSTRACT: i64 = modifiers::ABSTRACT;
    const IS_FINAL: i64 = modifiers::FINAL;
    const IS_READONLY: i64 = modifiers::READONLY_CLASS;
    const SKIP_INITIALIZATION_ON_SERIALIZE: i64 = lazy::SKIP_INITIALIZATION_ON_SERIALIZE;
    const SKIP_DESTRUCTOR: i64 = lazy::SKIP_DESTRUCTOR;

    #[php(private, firm_return)]
    fn __clone(vm: &mut Vm, this: &Object) -> Result {
        refuse_clone(vm, this)
    }

    fn __construct(vm: &mut Vm, this: &Object, #[ty("object|string")] object_or_class: &Value) -> Result {
        named_class(vm, object_or_class, -1).map(|class| Reflected { class, object: None }.attach(this))
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        let reflected = Reflected::of(vm, this)?;
        describe::text(vm, |page| page.class(&reflected))
    }

    fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(class_of(vm, this)?.name().clone())
    }

    fn is_internal(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(class_of(vm, this)?.descriptor.is_some())
    }

    fn is_user_defined(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(class_of(vm, this)?.descriptor.is_none())
    }

    fn is_anonymous(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(declaration(vm, this)?.anonymous)
    }

    fn is_instantiable(vm: &mut Vm, this: &Object) -> Result<bool> {
        let class = class_of(vm, this)?;
        Ok(class.is_concrete() && class.magic.construct.is_none_or(|method| method.visibility == Visibility::Public))
    }

    fn is_cloneable(vm: &mut Vm, this: &Object) -> Result<bool> {
        let class = class_of(vm, this)?;
        Ok(class.is_concrete()
            && class.magic.clone.map_or(class.handlers.cloneable, |method| method.visibility == Visibility::Public))
    }

    fn get_file_name(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
        declaration(vm, this).map(|decl| if_in_file(&decl.file, decl.file.clone()))
    }

    fn get_start_line(vm: &mut Vm, this: &Object) -> Result<OrFalse<i64>> {
        declaration(vm, this).map(|decl| if_in_file(&decl.file, decl.start_line.into()))
    }

    fn get_end_line(vm: &mut Vm, this: &Object) -> Result<OrFalse<i64>> {
        declaration(vm, this).map(|decl| if_in_file(&decl.file, decl.end_line.into()))
    }

    fn get_doc_comment(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
        Ok(declaration(vm, this)?.doc_comment.clone())
    }

    #[php(returns = "?ReflectionMethod")]
    fn get_constructor(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        let class = class_of(vm, this)?;
        class.magic.construct.map(|constructor| Function::method(constructor, class).reflect(vm)).transpose()
    }

    fn has_method(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
        Ok(class_of(vm, this)?.method(name).is_some())
    }

    #[php(returns = "ReflectionMethod")]
    fn get_method(vm: &mut Vm, this: &Object, name: &Str) -> Result<Object> {
        let Reflected { class, object } = Reflected::of(vm, this)?;
        Function::find_method(vm, class, object.as_ref(), name)?.reflect(vm)
    }

    fn get_methods(vm: &mut Vm, this: &Object, filter: Option<i64>) -> Result<Array> {
        let methods = Reflected::of(vm, this)?.methods(vm).into_iter();
        methods
            .filter(|method| passes(modifiers::of_method(method.func), filter))
            .map(|method| method.reflect(vm))
            .collect()
    }

    fn has_property(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
        Ok(Reflected::of(vm, this)?.find_property(name).is_some())
    }

    #[php(returns = "ReflectionProperty")]
    fn get_property(vm: &mut Vm, this: &Object, name: &Str) -> Result<Object> {
        Reflected::of(vm, this)?.require_property(vm, name)?.reflect(vm)
    }

    fn get_properties(vm: &mut Vm, this: &Object, filter: Option<i64>) -> Result<Array> {
        let reflected = Reflected::of(vm, this)?;
        let declared = declared_properties(reflected.class).map(|property| Member::declared(property.class, property));
        let members = declared.chain(reflected.dynamic_properties());
        members.filter(|member| passes(member.modifiers(), filter)).map(|member| member.reflect(vm)).collect()
    }

    fn has_constant(vm: &mut Vm, this: &Object, name: &Str) -> Result<bool> {
        Ok(class_of(vm, this)?.constants.contains_key(name))
    }

    fn get_constants(vm: &mut Vm, this: &Object, filter: Option<i64>) -> Result<Array> {
        let mut values = Array::new();
        for (name, constant) in constants_by_name(vm, this, filter)? {
            values.set(name, vm.constant_value(constant)?);
        }
        Ok(values)
    }

    fn get_reflection_constants(vm: &mut Vm, this: &Object, filter: Option<i64>) -> Result<Array> {
        constants_by_name(vm, this, filter)?
            .map(|(_, constant)| Constant(constant).reflect_as(vm, ReflectionClassConstant::CLASS))
            .collect()
    }

    fn get_constant(vm: &mut Vm, this: &Object, name: &Str) -> Result<Value> {
        let value = Self::get_constants(vm, this, None)?.get(name).cloned();
        Ok(value.unwrap_or_else(|| {
            vm.deprecated("ReflectionClass::getConstant() for a non-existent constant is deprecated, use ReflectionClass::hasConstant() to check if the constant exists");
            Value::FALSE
        }))
    }

    #[php(returns = "ReflectionClassConstant|false")]
    fn get_reflection_constant(vm: &mut Vm, this: &Object, name: &Str) -> Result<OrFalse<Object>> {
        let constant = class_of(vm, this)?.constants.get(name);
        constant.map(|constant| Constant(constant).reflect_as(vm, ReflectionClassConstant::CLASS)).transpose()
    }

    fn get_interfaces(vm: &mut Vm, this: &Object) -> Result<Array> {
        class_of(vm, this).and_then(|class| reflect_by_name(vm, &class.interfaces))
    }

    fn get_interface_names(vm: &mut Vm, this: &Object) -> Result<Array> {
        Ok(class_of(vm, this)?.interfaces.iter().map(|interface| interface.name()).collect())
    }

    fn is_interface(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(class_of(vm, this)?.is_interface())
    }

    fn get_traits(vm: &mut Vm, this: &Object) -> Result<Array> {
        class_of(vm, this).and_then(|class| reflect_by_name(vm, &class.traits))
    }

    fn get_trait_names(vm: &mut Vm, this: &Object) -> Result<Array> {
        Ok(declaration(vm, this)?.traits.iter().collect())
    }

    fn get_trait_aliases(vm: &mut Vm, this: &Object) -> Result<Array> {
        Ok(Reflected::of(vm, this)?.trait_aliases())
    }

    fn is_trait(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(class_of(vm, this)?.is_trait())
    }

    #[php(firm_return)]
    fn is_enum(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(class_of(vm, this)?.is_enum())
    }

    fn is_abstract(vm: &mut Vm, this: &Object) -> Result<bool> {
        class_of(vm, this)
            .map(|class| class.decl.modifiers.contains(Modifiers::ABSTRACT) || has_abstract_members(class))
    }

    fn is_final(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(class_of(vm, this)?.is_final())
    }

    #[php(firm_return)]
    fn is_read_only(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(declaration(vm, this)?.modifiers.contains(Modifiers::READONLY))
    }

    fn get_modifiers(vm: &mut Vm, this: &Object) -> Result<i64> {
        class_of(vm, this).map(modifiers::of_class)
    }

    fn is_instance(vm: &mut Vm, this: &Object, object: &Object) -> Result<bool> {
        Ok(object.class().is_a(class_of(vm, this)?))
    }

    fn new_instance(vm: &mut Vm, frame: &Frame, this: &Object, _args: &[Value]) -> Result<Object> {
        construct(vm, this, &frame.passed_arguments())
    }

    fn new_instance_without_constructor(vm: &mut Vm, this: &Object) -> Result<Object> {
        let class = class_of(vm, this)?;
        if class.descriptor.is_some_and(|builtin| builtin.handlers.is_some()) && class.is_final() {
            let problem =
                "is an internal class marked as final that cannot be instantiated without invoking its constructor";
            return Err(fail(vm, format_args!("Class {class} {problem}")));
        }
        vm.instantiate(class)
    }

    #[php(returns = "?object")]
    fn new_instance_args(vm: &mut Vm, this: &Object, #[default([])] args: &Array) -> Result<Object> {
        construct(vm, this, args)
    }

    #[php(firm_return)]
    fn new_lazy_ghost(
        vm: &mut Vm,
        frame: &Frame,
        this: &Object,
        initializer: Callable,
        #[default(0)] options: i64,
    ) -> Result<Object> {
        let class = class_of(vm, this)?;
        lazy::create(vm, class, LazyKind::Ghost, (frame.args()[0].clone(), initializer), options)
    }

    #[php(firm_return)]
    fn new_lazy_proxy(
        vm: &mut Vm,
        frame: &Frame,
        this: &Object,
        factory: Callable,
        #[default(0)] options: i64,
    ) -> Result<Object> {
        let class = class_of(vm, this)?;
        lazy::create(vm, class, LazyKind::Proxy, (frame.args()[0].clone(), factory), options)
    }

    #[php(firm_return)]
    fn reset_as_lazy_ghost(
        vm: &mut Vm,
        frame: &Frame,
        this: &Object,
        object: &Object,
        initializer: Callable,
        #[default(0)] options: i64,
    ) -> Result {
        let class = lazy::class_with_instance(vm, this, object)?;
        lazy::reset(vm, class, object, LazyKind::Ghost, (frame.args()[1].clone(), initializer), options)
    }

    #[php(firm_return)]
    fn reset_as_lazy_proxy(
        vm: &mut Vm,
        frame: &Frame,
        this: &Object,
        object: &Object,
        factory: Callable,
        #[default(0)] options: i64,
    ) -> Result {
        let class = lazy::class_with_instance(vm, this, object)?;
        lazy::reset(vm, class, object, LazyKind::Proxy, (frame.args()[1].clone(), factory), options)
    }

    #[php(firm_return)]
    fn initialize_lazy_object(vm: &mut Vm, this: &Object, object: &Object) -> Result<Object> {
        lazy::class_with_instance(vm, this, object)?;
        vm.initialized(object)
    }

    #[php(firm_return)]
    fn is_uninitialized_lazy_object(vm: &mut Vm, this: &Object, object: &Object) -> Result<bool> {
        lazy::class_with_instance(vm, this, object).map(|_| LazyState::is_pending(object))
    }

    #[php(firm_return)]
    fn mark_lazy_object_as_initialized(vm: &mut Vm, this: &Object, object: &Object) -> Result<Object> {
        if Self::is_uninitialized_lazy_object(vm, this, object)? {
            vm.realize_lazy(object)?;
        }
        Ok(LazyState::instance_behind(object).unwrap_or_else(|| object.clone()))
    }

    #[php(firm_return, returns = "?callable")]
    fn get_lazy_initializer(vm: &mut Vm, this: &Object, object: &Object) -> Result<Value> {
        let pending = Self::is_uninitialized_lazy_object(vm, this, object)?;
        let state = object.native::<LazyState>().filter(|_| pending);
        Ok(state.and_then(|state| Some(state.initializer.as_ref()?.0.clone())).into())
    }

    #[php(returns = "ReflectionClass|false")]
    fn get_parent_class(vm: &mut Vm, this: &Object) -> Result<OrFalse<Object>> {
        class_of(vm, this).and_then(|class| reflect_optional_class(vm, class.parent))
    }

    fn is_subclass_of(vm: &mut Vm, this: &Object, #[ty("ReflectionClass|string")] class: &Value) -> Result<bool> {
        let (other, own) = (other_class(vm, class, "Class", -1)?, class_of(vm, this)?);
        Ok(own != other && own.is_a(other))
    }

    fn get_static_properties(vm: &mut Vm, this: &Object) -> Result<Array> {
        let class = class_of(vm, this)?;
        vm.initialize_statics(class)?;
        let mut values = Array::new();
        for property in declared_properties(class).filter(|property| property.is_static()) {
            if let Some(value) = property.static_value() {
                values.set(&property.name, value);
            }
        }
        Ok(values)
    }

    fn get_static_property_value(
        vm: &mut Vm,
        this: &Object,
        name: &Str,
        #[optional] default: Option<&Value>,
    ) -> Result<Value> {
        let reflected = Reflected::of(vm, this)?;
        let property = reflected.static_property(vm, name)?;
        property.and_then(|property| property.static_value()).or_else(|| default.cloned()).ok_or_else(|| match property
        {
            Some(property) => vm.error(format_args!(
                "Typed property {}::${name} must not be accessed before initialization",
                property.class
            )),
            None => fail(vm, format_args!("Property {}::${name} does not exist", reflected.class)),
        })
    }

    fn set_static_property_value(vm: &mut Vm, this: &Object, name: &Str, value: &Value) -> Result {
        let reflected = Reflected::of(vm, this)?;
        match reflected.static_property(vm, name)? {
            Some(property) => vm.write_static(property, value.clone()).map(drop),
            None => Err(fail(vm, format_args!("Class {} does not have a property named {name}", reflected.class))),
        }
    }

    fn get_default_properties(vm: &mut Vm, this: &Object) -> Result<Array> {
        let class = class_of(vm, this)?;
        vm.initialize_statics(class)?;
        let mut defaults = Array::new();
        for statics in [true, false] {
            for property in declared_properties(class).filter(|property| property.is_static() == statics) {
                if Member::declared(class, property).has_default() {
                    defaults.set(&property.name, vm.property_default(property)?);
                }
            }
        }
        Ok(defaults)
    }

    fn is_iterable(vm: &mut Vm, this: &Object) -> Result<bool> {
        class_of(vm, this).map(|class| (class.is_concrete() || class.is_enum()) && class.implements("Traversable"))
    }

    fn is_iterateable(vm: &mut Vm, this: &Object) -> Result<bool> {
        Self::is_iterable(vm, this)
    }

    fn implements_interface(
        vm: &mut Vm,
        this: &Object,
        #[ty("ReflectionClass|string")] interface: &Value,
    ) -> Result<bool> {
        let interface = other_class(vm, interface, "Interface", 0)?;
        if !interface.is_interface() {
            return Err(fail(vm, format_args!("{interface} is not an interface")));
        }
        Ok(class_of(vm, this)?.is_a(interface))
    }

    #[php(returns = "?ReflectionExtension")]
    fn get_extension(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        class_of(vm, this).and_then(|class| reflect_extension(vm, extension_of_class(vm, class)))
    }

    fn get_extension_name(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
        class_of(vm, this).map(|class| extension_of_class(vm, class).map(Str::from))
    }

    fn in_namespace(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(!Self::get_namespace_name(vm, this)?.is_empty())
    }

    fn get_namespace_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(split_name(class_of(vm, this)?.name()).0)
    }

    fn get_short_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(split_name(class_of(vm, this)?.name()).1)
    }

    #[php(firm_return)]
    fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
        let class = class_of(vm, this)?;
        Attributes { all: &class.decl.attributes, scope: Some(class), target: Attribute::TARGET_CLASS }
            .list(vm, name, flags)
    }
}

pub struct ReflectionObject;

#[php_class(extends = "ReflectionClass")]
impl ReflectionObject {
    fn __construct(this: &Object, object: &Object) {
        Reflected { class: object.class(), object: Some(object.clone()) }.attach(this);
    }
}
