//! Attributes.

use alloc::vec::Vec;

use phpr_engine::bytecode;
use phpr_engine::class::find_attribute;
use phpr_engine::class::standard_attributes::Attribute;
use phpr_engine::prelude::*;

use crate::describe;
use crate::reflector::{HANDLERS, Subject, fail, refuse_clone};

/// The attributes on one declaration.
#[derive(Clone, Copy)]
pub struct Attributes {
    pub all: &'static [bytecode::Attribute],
    pub scope: Option<&'static Class>,
    /// One of the `TARGET_` constants.
    pub target: i64,
}

impl Attributes {
    /// `getAttributes`.
    pub fn list(self, vm: &mut Vm, name: Option<&Str>, flags: i64) -> Result<Array> {
        if flags & !ReflectionAttribute::IS_INSTANCEOF != 0 {
            return Err(vm.argument_error(2, "must be a valid attribute filter flag"));
        }
        let base = name.filter(|_| flags != 0).map(|name| vm.require_class(name)).transpose()?;
        let mut reflectors = Array::new();
        for attribute in self.all {
            let is_wanted = match (base, name) {
                (Some(base), _) => vm.find_class(&attribute.name)?.is_some_and(|class| class.is_a(base)),
                (None, Some(name)) => attribute.name.eq_ignore_ascii_case(name.strip_prefix(b"\\").unwrap_or(name)),
                (None, None) => true,
            };
            if is_wanted {
                reflectors.push(Applied { attribute, among: self }.reflect_as(vm, ReflectionAttribute::CLASS)?);
            }
        }
        Ok(reflectors)
    }
}

#[derive(Clone)]
struct Applied {
    attribute: &'static bytecode::Attribute,
    among: Attributes,
}

impl NativeData for Applied {}

impl Subject for Applied {
    fn labels(&self) -> [Option<&Str>; 2] {
        [Some(&self.attribute.name), None]
    }
}

impl Applied {
    fn is_repeated(&self) -> bool {
        self.among.all.iter().filter(|other| other.name.eq_ignore_ascii_case(&self.attribute.name)).count() > 1
    }

    fn check_placement(&self, vm: &mut Vm, class: &'static Class) -> Result {
        let name = &self.attribute.name;
        let Some(marker) = find_attribute(&class.decl.attributes, "Attribute") else {
            return Err(vm.error(format_args!("Attempting to use non-attribute class \"{class}\" as attribute")));
        };
        let flags = match marker.arguments.first() {
            Some((_, flags)) => vm.evaluate(flags, Some(class))?,
            None => Attribute::TARGET_ALL.into(),
        };
        let Some(flags) = flags.as_int() else {
            let given = ops::value_name(&flags);
            return Err(vm.error(format_args!(
                "Attribute::__construct(): Argument #1 ($flags) must be of type int, {given} given"
            )));
        };
        if flags & !(Attribute::TARGET_ALL | Attribute::IS_REPEATABLE) != 0 {
            return Err(vm.error("Invalid attribute flags specified"));
        }
        let marked = self.among.scope.filter(|_| self.among.target == Attribute::TARGET_CLASS);
        if let Some(objection) = marked.and_then(|marked| marked.decl.objection_to(self.attribute)) {
            return Err(vm.error(objection));
        }
        if flags & self.among.target == 0 {
            let [target, allowed] = [self.among.target, flags].map(|bits| target_names(bits).join(", "));
            return Err(
                vm.error(format_args!("Attribute \"{name}\" cannot target {target} (allowed targets: {allowed})"))
            );
        }
        if flags & Attribute::IS_REPEATABLE == 0 && self.is_repeated() {
            return Err(vm.error(format_args!("Attribute \"{name}\" must not be repeated")));
        }
        Ok(())
    }
}

fn target_names(bits: i64) -> Vec<&'static str> {
    let names = ["class", "function", "method", "property", "class constant", "parameter", "constant"];
    names.into_iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 != 0).map(|(name, _)| name).collect()
}

pub struct ReflectionAttribute;

#[php_class(implements("Reflector"), handlers = HANDLERS, firm_returns)]
#[property(name = "name", ty = "string")]
impl ReflectionAttribute {
    const IS_INSTANCEOF: i64 = 2;

    fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(Applied::of(vm, this)?.attribute.name.clone())
    }

    fn get_target(vm: &mut Vm, this: &Object) -> Result<i64> {
        Ok(Applied::of(vm, this)?.among.target)
    }

    fn is_repeated(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Applied::of(vm, this)?.is_repeated())
    }

    fn get_arguments(vm: &mut Vm, this: &Object) -> Result<Array> {
        let Applied { attribute, among } = Applied::of(vm, this)?;
        vm.attribute_arguments(attribute, among.scope)
    }

    #[php(returns = "object")]
    fn new_instance(vm: &mut Vm, this: &Object) -> Result<Value> {
        let applied = Applied::of(vm, this)?;
        let name = &applied.attribute.name;
        let class =
            vm.find_class(name)?.ok_or_else(|| vm.error(format_args!("Attribute class \"{name}\" not found")))?;
        applied.check_placement(vm, class)?;
        let arguments = vm.attribute_arguments(applied.attribute, applied.among.scope)?;
        match class.magic.construct {
            None if !arguments.is_empty() => {
                Err(vm
                    .error(format_args!("Attribute class {class} does not have a constructor, cannot pass arguments")))
            }
            _ => vm.construct_attribute(applied.attribute, class, arguments),
        }
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        let attribute = Applied::of(vm, this)?.attribute;
        describe::text(vm, |page| {
            page.attribute(attribute);
            Ok(())
        })
    }

    #[php(private)]
    fn __clone(vm: &mut Vm, this: &Object) -> Result {
        refuse_clone(vm, this)
    }

    #[php(private)]
    fn __construct(vm: &mut Vm, this: &Object) -> Result {
        Err(fail(vm, format_args!("Cannot directly instantiate {}", this.class().ancestors[0])))
    }
}
