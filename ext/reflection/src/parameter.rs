//! Parameters.

use phpr_engine::bytecode::{Initializer, Op, Param, PseudoTypes, RelativeClass};
use phpr_engine::class::relative_to;
use phpr_engine::class::standard_attributes::Attribute;
use phpr_engine::prelude::*;
use phpr_engine::value::TagSet;

use crate::attribute::Attributes;
use crate::class::reflect_optional_class;
use crate::describe;
use crate::function::Function;
use crate::reflector::{HANDLERS, Subject, fail, named_class, refuse_clone};
use crate::types::reflect_optional_type;

#[derive(Clone)]
pub struct Parameter {
    pub function: Function,
    pub position: usize,
}

impl NativeData for Parameter {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.function.visit(visitor);
    }
}

impl Subject for Parameter {
    fn labels(&self) -> [Option<&Str>; 2] {
        [Some(&self.decl().name), None]
    }
}

impl Parameter {
    pub fn decl(&self) -> &'static Param {
        &self.function.params()[self.position]
    }

    pub fn is_optional(&self) -> bool {
        self.position >= self.function.func.decl.required_params as usize
    }

    pub fn default(&self) -> Option<&'static Initializer> {
        self.decl().default.as_ref().filter(|_| self.is_optional() && !self.function.is_invoker())
    }

    /// How a built-in spells a default that is not a literal.
    fn default_source(&self) -> Option<&'static str> {
        self.function.func.default_name(self.position)
    }
}

fn declaration(vm: &mut Vm, this: &Object) -> Result<&'static Param> {
    Ok(Parameter::of(vm, this)?.decl())
}

fn required_default(vm: &mut Vm, this: &Object) -> Result<&'static Initializer> {
    Parameter::of(vm, this)?.default().ok_or_else(|| fail(vm, "Internal error: Failed to retrieve the default value"))
}

/// The constant's name, if the default is nothing else.
fn constant_name(vm: &mut Vm, this: &Object) -> Result<Option<Str>> {
    if let Some(source) = Parameter::of(vm, this)?.default_source() {
        let is_name = source.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:\\".contains(&byte));
        let is_literal = matches!(source, "true" | "false")
            || source.ends_with("::class")
            || source.starts_with(|first: char| first.is_ascii_digit());
        return Ok((is_name && !is_literal).then(|| source.into()));
    }
    let Initializer::Code(code) = required_default(vm, this)? else { return Ok(None) };
    let mut steps =
        code.function.code.instrs.iter().filter(|instr| !matches!(instr.op, Op::Enter | Op::Return(_) | Op::Nop));
    let is_fetch = steps.next().is_some_and(|instr| matches!(instr.op, Op::FetchConstant | Op::FetchClassConstant));
    Ok((is_fetch && steps.next().is_none()).then(|| code.source.clone()))
}

fn named_function(vm: &mut Vm, function: &Value) -> Result<Function> {
    match function.view() {
        View::Str(name) => Function::named(vm, name),
        View::Object(closure) if vm.is_closure(closure) => Ok(Function::of_closure(closure)),
        View::Object(object) => Function::find_method(vm, object.class(), None, &static_str!("__invoke")),
        View::Array(pair) => {
            let (Some(holder), Some(method)) = (pair.get(0), pair.get(1)) else {
                return Err(fail(vm, "Expected array($object, $method) or array($classname, $method)"));
            };
            let (class, method) = (named_class(vm, holder, 0)?, vm.to_str(method)?);
            Function::find_method(vm, class, holder.target().as_object(), &method)
        }
        _ => {
            let given = ops::value_name(function);
            let message =
                format_args!("must be a string, an array(class, method), or a callable object, {given} given");
            Err(vm.argument_exception("ReflectionException", 1, message))
        }
    }
}

pub struct ReflectionParameter;

#[php_class(implements("Reflector"), handlers = HANDLERS)]
#[property(name = "name", ty = "string")]
impl ReflectionParameter {
    #[php(private, firm_return)]
    fn __clone(vm: &mut Vm, this: &Object) -> Result {
        refuse_clone(vm, this)
    }

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("")] function: &Value,
        #[ty("string|int")] param: &Value,
    ) -> Result {
        let function = named_function(vm, function)?;
        let position = match param.as_int().map(usize::try_from) {
            Some(Err(_)) => return Err(vm.argument_error(2, "must be greater than or equal to 0")),
            Some(Ok(position)) => Some(position).filter(|&position| position < function.params().len()).ok_or("offset"),
            None => function.params().iter().position(|known| Some(&known.name) == param.as_str()).ok_or("name"),
        };
        let position = position
            .map_err(|means| fail(vm, format_args!("The parameter specified by its {means} could not be found")))?;
        Parameter { function, position }.attach(this);
        Ok(())
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        let parameter = Parameter::of(vm, this)?;
        describe::text(vm, |page| {
            page.parameter(&parameter);
            Ok(())
        })
    }

    fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(declaration(vm, this)?.name.clone())
    }

    fn is_passed_by_reference(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(declaration(vm, this)?.by_reference)
    }

    fn can_be_passed_by_value(vm: &mut Vm, this: &Object) -> Result<bool> {
        let parameter = Parameter::of(vm, this)?;
        let descriptor = parameter.function.func.descriptor;
        Ok(!parameter.decl().by_reference
            || descriptor.is_some_and(|builtin| builtin.params[parameter.position].prefers_reference))
    }

    #[php(returns = "ReflectionFunctionAbstract")]
    fn get_declaring_function(vm: &mut Vm, this: &Object) -> Result<Object> {
        let function = Parameter::of(vm, this)?.function;
        match function.func.scope.filter(|_| function.owner.is_none()) {
            Some(class) => Function::method(function.func, class).reflect(vm),
            None => function.reflect(vm),
        }
    }

    #[php(returns = "?ReflectionClass")]
    fn get_declaring_class(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        let function = Parameter::of(vm, this)?.function;
        reflect_optional_class(vm, function.owner.or(function.func.scope))
    }

    #[php(
        returns = "?ReflectionClass",
        deprecated(since = "8.0", message = "use ReflectionParameter::getType() instead")
    )]
    fn get_class(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        let parameter = Parameter::of(vm, this)?;
        let Some(name) = parameter.decl().type_decl.iter().flat_map(|declared| &declared.classes).flatten().next()
        else {
            return Ok(None);
        };
        let scope = parameter.function.func.scope;
        let class = match RelativeClass::from_name(name) {
            Some(relative) => relative_to(relative, scope, scope).ok_or_else(|| {
                let reason = if scope.is_some() {
                    "although class does not have a parent"
                } else {
                    "but function is not a class member"
                };
                fail(vm, format_args!("Parameter uses \"{}\" as type {reason}", relative.keyword()))
            })?,
            None => named_class(vm, &name.into(), 0)?,
        };
        reflect_optional_class(vm, Some(class))
    }

    fn has_type(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(declaration(vm, this)?.type_decl.is_some())
    }

    #[php(returns = "?ReflectionType")]
    fn get_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        declaration(vm, this).and_then(|param| reflect_optional_type(vm, param.type_decl.as_ref()))
    }

    #[php(deprecated(since = "8.0", message = "use ReflectionParameter::getType() instead"))]
    fn is_array(vm: &mut Vm, this: &Object) -> Result<bool> {
        let declared = declaration(vm, this)?.type_decl.as_ref();
        Ok(declared
            .is_some_and(|declared| declared.pseudo.is_empty() && declared.tags.without(TagSet::NULL) == TagSet::ARRAY))
    }

    #[php(deprecated(since = "8.0", message = "use ReflectionParameter::getType() instead"))]
    fn is_callable(vm: &mut Vm, this: &Object) -> Result<bool> {
        let declared = declaration(vm, this)?.type_decl.as_ref();
        Ok(declared
            .is_some_and(|declared| declared.pseudo == PseudoTypes::CALLABLE && declared.tags.within(TagSet::NULL)))
    }

    fn allows_null(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(declaration(vm, this)?.type_decl.as_ref().is_none_or(|declared| declared.tags.overlaps(TagSet::NULL)))
    }

    fn get_position(vm: &mut Vm, this: &Object) -> Result<usize> {
        Ok(Parameter::of(vm, this)?.position)
    }

    fn is_optional(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Parameter::of(vm, this)?.is_optional())
    }

    fn is_default_value_available(vm: &mut Vm, this: &Object) -> Result<bool> {
        Parameter::of(vm, this).map(|parameter| parameter.default().is_some() || parameter.default_source().is_some())
    }

    fn get_default_value(vm: &mut Vm, this: &Object) -> Result<Value> {
        let parameter = Parameter::of(vm, this)?;
        match parameter.default_source() {
            // Evaluating reports a constant that is deprecated.
            Some(source) if parameter.default().is_none() || vm.constant_is_deprecated(&source.into()) => {
                vm.eval(alloc::format!("return {source};").as_bytes())
            }
            _ => required_default(vm, this).and_then(|default| vm.evaluate(default, parameter.function.func.scope)),
        }
    }

    fn is_default_value_constant(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(constant_name(vm, this)?.is_some())
    }

    fn get_default_value_constant_name(vm: &mut Vm, this: &Object) -> Result<Option<Str>> {
        constant_name(vm, this)
    }

    fn is_variadic(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(declaration(vm, this)?.variadic)
    }

    #[php(firm_return)]
    fn is_promoted(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(declaration(vm, this)?.promoted)
    }

    #[php(firm_return)]
    fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
        let parameter = Parameter::of(vm, this)?;
        let (all, scope) = (&parameter.decl().attributes, parameter.function.func.scope);
        Attributes { all, scope, target: Attribute::TARGET_PARAMETER }.list(vm, name, flags)
    }
}
