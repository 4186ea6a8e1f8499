//! Checks on a class whose members are all in place.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt::Display;

use phpr_bytecode::{ClassKind, FunctionFlags, Modifiers, Visibility};
use phpr_value::{Str, static_str};

use super::methods::is_constructor;
use super::properties::HookKind;
use super::{Checked, Complaint, Remark};
use crate::class::{Property, find_attribute};
use crate::{Class, Func};

fn refuse(class: &Class, message: impl Display) -> Checked {
    Err(Complaint::about_class(class, message))
}

pub(super) fn verify(class: &'static Class, remarks: &mut Vec<Remark>) -> Checked {
    class.properties.values().filter(|property| property.class == class).try_for_each(|own| verify_property(own))?;
    if !class.is_interface() {
        class.interfaces.iter().try_for_each(|interface| verify_builtin_interface(class, interface, remarks))?;
    }
    if matches!(class.decl.kind, ClassKind::Class | ClassKind::Enum) {
        verify_implemented(class)?;
    }
    if class.is_enum() {
        verify_enum(class)?;
    }
    if class.is_trait() { Ok(()) } else { verify_overrides(class) }
}

fn verify_property(property: &Property) -> Checked {
    let Property { class, ref name, decl, .. } = *property;
    if class.decl.modifiers.contains(Modifiers::READONLY) && !property.readonly {
        let used = class.traits.iter().find(|used| used.properties.contains_key(name)).unwrap_or(&class);
        return refuse(
            class,
            format_args!("Readonly class {class} cannot use trait with a non-readonly property {used}::${name}"),
        );
    }
    if property.is_virtual() && decl.default.is_some() {
        return refuse(
            class,
            format_args!("Cannot specify default value for virtual hooked property {class}::${name}"),
        );
    }
    let returns_reference = property.get_hook.is_some_and(|hook| hook.has(FunctionFlags::RETURNS_REFERENCE));
    if !property.is_virtual() && returns_reference && property.set_hook.is_some() {
        return refuse(
            class,
            format_args!("Get hook of backed property {class}::{name} with set hook may not return by reference"),
        );
    }
    if property.is_virtual()
        && decl.set_visibility.is_some()
        && (property.get_hook.is_none() || property.set_hook.is_none())
    {
        let kind = if property.get_hook.is_some() { "Read" } else { "Write" };
        return refuse(
            class,
            format_args!("{kind}-only virtual property {class}::${name} must not specify asymmetric visibility"),
        );
    }
    Ok(())
}

/// Some built-in interfaces restrict who implements them.
fn verify_builtin_interface(class: &Class, interface: &Class, remarks: &mut Vec<Remark>) -> Checked {
    let Some(name) = interface.descriptor.map(|descriptor| descriptor.name) else { return Ok(()) };
    let is_abstract = class.decl.modifiers.contains(Modifiers::ABSTRACT);
    let has_builtin_root = || class.ancestors[0].descriptor.is_some() && class.ancestors[0].is_a(interface);
    let noun = class.capitalized_keyword();
    match name {
        "Traversable" if !is_abstract && !class.implements("Iterator") && !class.implements("IteratorAggregate") => {
            let message = format!(
                "{noun} {class} must implement interface Traversable as part of either Iterator or IteratorAggregate"
            );
            Err(Complaint { file: static_str!("Unknown"), line: 0, message }.into())
        }
        "Iterator" if class.implements("IteratorAggregate") => refuse(
            class,
            format_args!("{noun} {class} cannot implement both Iterator and IteratorAggregate at the same time"),
        ),
        "Throwable" if class.is_enum() => {
            refuse(class, format_args!("Enum {class} cannot implement interface Throwable"))
        }
        "Throwable" if !has_builtin_root() => refuse(
            class,
            format_args!("{noun} {class} cannot implement interface Throwable, extend Exception or Error instead"),
        ),
        "DateTimeInterface" if !has_builtin_root() => {
            refuse(class, "DateTimeInterface can't be implemented by user classes")
        }
        "UnitEnum" | "BackedEnum" if !class.is_enum() => {
            refuse(class, format_args!("Non-enum class {class} cannot implement interface {name}"))
        }
        "BackedEnum" if class.decl.backing_type.is_none() => {
            refuse(class, format_args!("Non-backed enum {class} cannot implement interface {name}"))
        }
        "Serializable" if !is_abstract => {
            if [static_str!("__serialize"), static_str!("__unserialize")]
                .iter()
                .any(|key| !class.methods.contains_key(key))
            {
                let message = format_args!(
                    "{class} implements the Serializable interface, which is deprecated. Implement __serialize() and \
                     __unserialize() instead (or in addition, if support for old PHP versions is necessary)"
                );
                remarks.push(Remark::deprecation(Complaint::about_class(class, message)));
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn verify_implemented(class: &Class) -> Checked {
    const LISTED: usize = 3;
    let is_abstract = class.decl.modifiers.contains(Modifiers::ABSTRACT);
    let hooks = class.properties.values().flat_map(|property| [property.get_hook, property.set_hook]).flatten();
    // No subclass can implement a private method, so even an abstract class has to.
    let is_owed = |method: &&Func| method.is_abstract() && (!is_abstract || method.visibility == Visibility::Private);
    let owed: Vec<&Func> = class.methods.values().copied().chain(hooks).filter(is_owed).collect();
    if owed.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = owed.iter().take(LISTED).map(ToString::to_string).collect();
    let list = format!("({}{})", names.join(", "), if owed.len() > LISTED { ", ..." } else { "" });
    let (noun, count, s) = (class.capitalized_keyword(), owed.len(), if owed.len() == 1 { "" } else { "s" });
    if is_abstract || class.is_enum() || class.decl.anonymous {
        return refuse(class, format_args!("{noun} {class} must implement {count} abstract method{s} {list}"));
    }
    refuse(
        class,
        format_args!(
            "{noun} {class} contains {count} abstract method{s} and must therefore be declared abstract or implement the remaining method{s} {list}"
        ),
    )
}

fn verify_enum(class: &Class) -> Checked {
    const FORBIDDEN: [&str; 14] = [
        "__construct",
        "__destruct",
        "__clone",
        "__get",
        "__set",
        "__unset",
        "__isset",
        "__toString",
        "__debugInfo",
        "__serialize",
        "__unserialize",
        "__sleep",
        "__wakeup",
        "__set_state",
    ];
    if class.properties.len() > 1 + usize::from(class.decl.backing_type.is_some()) {
        return refuse(class, format_args!("Enum {class} cannot include properties"));
    }
    if let Some(name) = FORBIDDEN.iter().find(|&&name| class.method(&Str::from(name)).is_some()) {
        return refuse(class, format_args!("Enum {class} cannot include magic method {name}"));
    }
    let mut implied =
        crate::class::enums::methods(class).filter_map(|descriptor| class.method(&Str::from(descriptor.name)));
    if let Some(method) = implied.find(|method| method.builtin.is_none()) {
        return refuse(class, format_args!("Cannot redeclare {class}::{}()", method.name.to_lowercase()));
    }
    if class.implements("Serializable") {
        return refuse(class, format_args!("Enum {class} cannot implement the Serializable interface"));
    }
    Ok(())
}

/// `#[Override]`.
fn verify_overrides(class: &'static Class) -> Checked {
    let is_marked =
        |method: &Func| method.scope == Some(class) && find_attribute(&method.decl.attributes, "Override").is_some();
    let unmatched = |method: &Func| {
        let message = format_args!("{method}() has #[\\Override] attribute, but no matching parent method exists");
        Err(Complaint::about_method(method, class, message))
    };
    let bases = || class.parent.iter().chain(&class.interfaces);
    for (key, &method) in class.methods.iter().filter(|(_, method)| is_marked(method)) {
        let binds = |inherited: &&Func| match is_constructor(inherited) {
            true => inherited.prototype.get().unwrap_or(inherited).is_abstract(),
            false => inherited.visibility != Visibility::Private,
        };
        let is_required = |required: &&Func| required.is_abstract() && !core::ptr::eq(required.decl, method.decl);
        if !bases().any(|base| base.methods.get(key).is_some_and(binds))
            && !class.traits.iter().any(|used| used.methods.get(key).is_some_and(is_required))
        {
            return unmatched(method);
        }
    }
    for (name, property) in class.properties.iter().filter(|(_, property)| property.class == class) {
        let inherited = || {
            bases().filter_map(|base| base.properties.get(name)).filter(|other| other.visibility != Visibility::Private)
        };
        if find_attribute(&property.decl.attributes, "Override").is_some() && inherited().next().is_none() {
            return refuse(
                class,
                format_args!("{class}::${name} has #[\\Override] attribute, but no matching parent property exists"),
            );
        }
        for kind in [HookKind::Get, HookKind::Set] {
            if let Some(hook) = property.hook(kind).filter(|hook| is_marked(hook))
                && !inherited().any(|other| other.supports(kind))
            {
                return unmatched(hook);
            }
        }
    }
    Ok(())
}
