//! Which classes exist, and how they are related.

use phpr_engine::bytecode::ClassKind;
use phpr_engine::class::redeclaration;
use phpr_engine::prelude::*;
use phpr_engine::runtime::ErrorLevel;

#[inline(always)]
fn look_up(vm: &mut Vm, name: &Str, autoload: bool) -> Result<Option<&'static Class>> {
    if autoload { vm.find_class(name) } else { Ok(vm.loaded_class_named(name)) }
}

/// An object's class, or the class that a string names.
pub fn class_of(vm: &mut Vm, object_or_class: &Value) -> Result<Option<&'static Class>> {
    match object_or_class.view() {
        View::Object(object) => Ok(Some(object.class())),
        View::Str(name) => vm.find_class(name),
        _ => Ok(None),
    }
}

/// As [`class_of`], for a first argument that has to be one or the other.
pub fn required_class_of(vm: &mut Vm, object_or_class: &Value) -> Result<&'static Class> {
    class_of(vm, object_or_class)?.ok_or_else(|| {
        let given = ops::value_name(object_or_class);
        vm.argument_type_error(1, format_args!("must be an object or a valid class name, {given} given"))
    })
}

#[php_function]
fn class_exists(vm: &mut Vm, class: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    Ok(look_up(vm, class, autoload)?.is_some_and(Class::counts_as_class))
}

#[php_function]
fn interface_exists(vm: &mut Vm, interface: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    Ok(look_up(vm, interface, autoload)?.is_some_and(Class::is_interface))
}

#[php_function]
fn trait_exists(vm: &mut Vm, r#trait: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    Ok(look_up(vm, r#trait, autoload)?.is_some_and(Class::is_trait))
}

#[php_function]
fn enum_exists(vm: &mut Vm, r#enum: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    Ok(look_up(vm, r#enum, autoload)?.is_some_and(Class::is_enum))
}

#[php_function]
fn class_alias(vm: &mut Vm, class: &Str, alias: &Str, #[default(true)] autoload: bool) -> Result<bool> {
    const RESERVED: &str =
        "bool false float int null parent self static string true void never iterable object mixed array callable";
    let Some(original) = look_up(vm, class, autoload)? else {
        vm.warning(format_args!("Class \"{class}\" not found"));
        return Ok(false);
    };
    let last_part = alias.rsplit(|&byte| byte == b'\\').next().unwrap_or_default();
    if RESERVED.split(' ').any(|word| last_part.eq_ignore_ascii_case(word.as_bytes())) {
        return Err(
            vm.fatal(format_args!("Cannot use \"{}\" as a class alias as it is reserved", alias.to_lowercase()))
        );
    }
    if *alias == "_" {
        vm.deprecated("Using \"_\" as a class alias is deprecated since 8.4");
    }
    let bound = vm.alias_class(alias, original);
    if !bound {
        vm.raise(ErrorLevel::WARNING, redeclaration(original.decl, alias).into());
    }
    Ok(bound)
}

#[php_function]
fn get_called_class(vm: &mut Vm) -> Result<Str> {
    let called = vm.user_frame().and_then(Frame::called_class);
    called
        .map(|class| class.name().clone())
        .ok_or_else(|| vm.error("get_called_class() must be called from within a class"))
}

#[php_function]
fn get_parent_class(
    vm: &mut Vm,
    #[optional]
    #[ty("object|string")]
    #[unchecked]
    object_or_class: Option<&Value>,
) -> Result<OrFalse<Str>> {
    let class = match object_or_class {
        Some(given) => Some(required_class_of(vm, given)?),
        None => {
            vm.deprecated("Calling get_parent_class() without arguments is deprecated");
            vm.scope()
        }
    };
    Ok(class.and_then(|class| class.parent).map(|parent| parent.name().clone()))
}

fn both_classes(vm: &mut Vm, subject: &Value, class: &Str, allow_string: bool) -> Result<Option<[&'static Class; 2]>> {
    if subject.as_str().is_some() && !allow_string {
        return Ok(None);
    }
    Ok(class_of(vm, subject)?.and_then(|subject| Some([subject, vm.loaded_class_named(class)?])))
}

#[php_function]
fn is_a(vm: &mut Vm, object_or_class: &Value, class: &Str, #[default(false)] allow_string: bool) -> Result<bool> {
    Ok(both_classes(vm, object_or_class, class, allow_string)?.is_some_and(|[subject, class]| subject.is_a(class)))
}

#[php_function]
fn is_subclass_of(
    vm: &mut Vm,
    object_or_class: &Value,
    class: &Str,
    #[default(true)] allow_string: bool,
) -> Result<bool> {
    let classes = both_classes(vm, object_or_class, class, allow_string)?;
    Ok(classes.is_some_and(|[subject, class]| subject != class && subject.is_a(class)))
}

fn declared(vm: &Vm, kinds: &[ClassKind]) -> Array {
    let builtin =
        vm.extensions.iter().flat_map(|extension| extension.classes).filter(|class| kinds.contains(&class.kind));
    let own = vm.classes.declared().filter(|(_, class)| kinds.contains(&class.decl.kind));
    // An alias is listed as it is keyed.
    let own = own.map(|(key, class)| if key.eq_ignore_ascii_case(class.name()) { class.name() } else { key });
    builtin.map(|class| Str::from(class.name)).chain(own.cloned()).collect()
}

#[php_function]
fn get_declared_classes(vm: &mut Vm) -> Array {
    declared(vm, &[ClassKind::Class, ClassKind::Enum])
}

#[php_function]
fn get_declared_interfaces(vm: &mut Vm) -> Array {
    declared(vm, &[ClassKind::Interface])
}

#[php_function]
fn get_declared_traits(vm: &mut Vm) -> Array {
    declared(vm, &[ClassKind::Trait])
}

/// The names of some of a class's relatives, keyed by themselves.
fn relatives<I: Iterator<Item = &'static &'static Class>>(
    vm: &mut Vm,
    object_or_class: &Value,
    autoload: bool,
    select: fn(&'static Class) -> I,
) -> Result<OrFalse<Array>> {
    let class = match object_or_class.view() {
        View::Object(object) => object.class(),
        View::Str(name) => match look_up(vm, name, autoload)? {
            Some(class) => class,
            None => {
                let tried = if autoload { " and could not be loaded" } else { "" };
                vm.function_warning(format_args!("Class {name} does not exist{tried}"));
                return Ok(None);
            }
        },
        _ => {
            let given = ops::value_name(object_or_class);
            return Err(vm.argument_type_error(1, format_args!("must be of type object|string, {given} given")));
        }
    };
    let mut names = Array::new();
    select(class).for_each(|relative| names.set(relative.name(), relative.name()));
    Ok(Some(names))
}

#[php_function]
fn class_implements(
    vm: &mut Vm,
    #[ty("")] object_or_class: &Value,
    #[default(true)] autoload: bool,
) -> Result<OrFalse<Array>> {
    relatives(vm, object_or_class, autoload, |class| class.interfaces.iter())
}

#[php_function]
fn class_parents(
    vm: &mut Vm,
    #[ty("")] object_or_class: &Value,
    #[default(true)] autoload: bool,
) -> Result<OrFalse<Array>> {
    relatives(vm, object_or_class, autoload, |class| class.ancestors.iter().rev().skip(1))
}

#[php_function]
fn class_uses(
    vm: &mut Vm,
    #[ty("")] object_or_class: &Value,
    #[default(true)] autoload: bool,
) -> Result<OrFalse<Array>> {
    relatives(vm, object_or_class, autoload, |class| class.traits.iter())
}
