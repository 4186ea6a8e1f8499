//! Functions and closures, and what methods share with them.

use phpr_engine::Func;
use phpr_engine::bytecode::{FunctionDecl, FunctionFlags, Param};
use phpr_engine::callable::closure;
use phpr_engine::class::find_attribute;
use phpr_engine::class::standard_attributes::Attribute;
use phpr_engine::frame::called_class_of;
use phpr_engine::prelude::*;

use crate::attribute::Attributes;
use crate::class::reflect_optional_class;
use crate::describe;
use crate::extension::{extension_of_function, reflect_extension};
use crate::method::ReflectionMethod;
use crate::parameter::{Parameter, ReflectionParameter};
use crate::reflector::{HANDLERS, Subject, fail, if_in_file, refuse_clone, split_name};
use crate::types::reflect_optional_type;

#[derive(Clone)]
pub struct Function {
    pub func: &'static Func,
    pub name: Str,
    /// For a method: the class that declares it, and the one through which it was reached.
    pub owner: Option<&'static Class>,
    pub reached_through: Option<&'static Class>,
    /// With an owner, this stands for the closure's `__invoke`.
    pub closure: Option<Object>,
}

impl NativeData for Function {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.closure.iter().for_each(|closure| visitor(&closure.into()));
    }
}

impl Subject for Function {
    fn labels(&self) -> [Option<&Str>; 2] {
        [Some(&self.name), self.owner.map(Class::name)]
    }
}

impl Function {
    pub fn plain(func: &'static Func) -> Self {
        Self { func, name: func.name.clone(), owner: None, reached_through: None, closure: None }
    }

    pub fn method(func: &'static Func, class: &'static Class) -> Self {
        Self { owner: func.scope, reached_through: Some(class), ..Self::plain(func) }
    }

    pub fn of_closure(object: &Object) -> Self {
        let Callable { func, magic_name, .. } = closure::callable_of(object);
        Self {
            name: magic_name.unwrap_or_else(|| func.name.clone()),
            closure: Some(object.clone()),
            ..Self::plain(func)
        }
    }

    pub fn named(vm: &mut Vm, name: &Str) -> Result<Self> {
        let func = vm.find_function(name.strip_prefix(b"\\").unwrap_or(name));
        func.map(Self::plain).ok_or_else(|| fail(vm, format_args!("Function {name}() does not exist")))
    }

    pub fn reflect(self, vm: &mut Vm) -> Result<Object> {
        let descriptor = if self.owner.is_some() { ReflectionMethod::CLASS } else { ReflectionFunction::CLASS };
        self.reflect_as(vm, descriptor)
    }

    pub fn is_invoker(&self) -> bool {
        self.owner.is_some() && self.closure.is_some()
    }

    pub fn is_internal(&self) -> bool {
        self.func.builtin.is_some() || self.is_invoker()
    }

    pub fn is_deprecated(&self) -> bool {
        find_attribute(&self.func.decl.attributes, "Deprecated").is_some()
    }

    pub fn params(&self) -> &'static [Param] {
        &self.func.decl.params
    }

    fn callable(&self) -> Callable {
        self.closure.as_ref().map_or_else(|| Callable::new(self.func, Value::NULL), closure::callable_of)
    }

    /// The static variables, after a closure's captured ones. One that has not been reached shows its constant value.
    pub fn variables(&self) -> Array {
        let decl = self.func.decl;
        let mut variables = self.closure.as_ref().map(closure::variables_of).unwrap_or_default();
        let state = self.closure.as_ref().filter(|_| self.func.has(FunctionFlags::CLOSURE)).map(closure::state_of);
        let statics = state.map_or_else(
            || self.func.static_variables.borrow().clone(),
            |state| state.as_array().cloned().unwrap_or_default(),
        );
        for (name, number) in decl.tables.static_variables.iter().zip(0..) {
            let value = statics.get(i64::from(number)).map(Value::copied_element);
            variables.set(name, value.or_else(|| decl.code.static_variable_start(number).cloned()));
        }
        variables
    }
}

fn declaration(vm: &mut Vm, this: &Object) -> Result<&'static FunctionDecl> {
    Ok(Function::of(vm, this)?.func.decl)
}

fn has(vm: &mut Vm, this: &Object, flag: FunctionFlags) -> Result<bool> {
    Ok(Function::of(vm, this)?.func.has(flag))
}

/// The namespace and the short name. A closure's name may mention a namespace, but is in none.
fn name_parts(vm: &mut Vm, this: &Object) -> Result<(Str, Str)> {
    let Function { func, name, .. } = Function::of(vm, this)?;
    Ok(if func.has(FunctionFlags::CLOSURE) { (Str::empty(), name) } else { split_name(&name) })
}

fn return_type(
    vm: &mut Vm,
    this: &Object,
    tentative: bool,
) -> Result<Option<&'static phpr_engine::bytecode::TypeDecl>> {
    let decl = declaration(vm, this)?;
    Ok(decl.return_type.as_ref().filter(|_| decl.flags.contains(FunctionFlags::TENTATIVE_RETURN_TYPE) == tentative))
}

pub struct ReflectionFunctionAbstract;

#[php_class(abstract, implements("Reflector"), handlers = HANDLERS)]
#[property(name = "name", ty = "string")]
impl ReflectionFunctionAbstract {
    #[php(private, firm_return)]
    fn __clone(vm: &mut Vm, this: &Object) -> Result {
        refuse_clone(vm, this)
    }

    fn in_namespace(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(!name_parts(vm, this)?.0.is_empty())
    }

    fn is_closure(vm: &mut Vm, this: &Object) -> Result<bool> {
        let function = Function::of(vm, this)?;
        Ok(function.closure.is_some() && !function.is_invoker()
            || function.func.has(FunctionFlags::CLOSURE) && function.owner.is_none())
    }

    fn is_deprecated(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Function::of(vm, this)?.is_deprecated())
    }

    fn is_internal(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Function::of(vm, this)?.is_internal())
    }

    fn is_user_defined(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(!Function::of(vm, this)?.is_internal())
    }

    fn is_generator(vm: &mut Vm, this: &Object) -> Result<bool> {
        has(vm, this, FunctionFlags::GENERATOR)
    }

    fn is_variadic(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Function::of(vm, this)?.func.is_variadic())
    }

    fn is_static(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Function::of(vm, this)?.func.is_static())
    }

    fn get_closure_this(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        Ok(Function::of(vm, this)?.callable().this.into_object())
    }

    #[php(returns = "?ReflectionClass")]
    fn get_closure_scope_class(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        let function = Function::of(vm, this)?;
        reflect_optional_class(vm, function.closure.and(function.func.scope))
    }

    #[php(returns = "?ReflectionClass")]
    fn get_closure_called_class(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        let called = called_class_of(&Function::of(vm, this)?.callable().this);
        reflect_optional_class(vm, called)
    }

    #[php(firm_return)]
    fn get_closure_used_variables(vm: &mut Vm, this: &Object) -> Result<Array> {
        let function = Function::of(vm, this)?;
        let mut variables = function.closure.as_ref().map(closure::variables_of).unwrap_or_default();
        function.func.decl.tables.static_variables.iter().for_each(|name| drop(variables.remove(name)));
        Ok(variables)
    }

    fn get_doc_comment(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
        Ok(declaration(vm, this)?.doc_comment.clone())
    }

    fn get_end_line(vm: &mut Vm, this: &Object) -> Result<OrFalse<i64>> {
        declaration(vm, this).map(|decl| if_in_file(&decl.file, decl.end_line.into()))
    }

    #[php(returns = "?ReflectionExtension")]
    fn get_extension(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        let func = Function::of(vm, this)?.func;
        reflect_extension(vm, extension_of_function(vm, func))
    }

    fn get_extension_name(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
        let func = Function::of(vm, this)?.func;
        Ok(extension_of_function(vm, func).map(Str::from))
    }

    fn get_file_name(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
        declaration(vm, this).map(|decl| if_in_file(&decl.file, decl.file.clone()))
    }

    fn get_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(Function::of(vm, this)?.name)
    }

    fn get_namespace_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(name_parts(vm, this)?.0)
    }

    fn get_number_of_parameters(vm: &mut Vm, this: &Object) -> Result<usize> {
        Ok(Function::of(vm, this)?.params().len())
    }

    fn get_number_of_required_parameters(vm: &mut Vm, this: &Object) -> Result<i64> {
        Ok(declaration(vm, this)?.required_params.into())
    }

    fn get_parameters(vm: &mut Vm, this: &Object) -> Result<Array> {
        let function = Function::of(vm, this)?;
        let parameter = |position| Parameter { function: function.clone(), position };
        (0..function.params().len())
            .map(|position| parameter(position).reflect_as(vm, ReflectionParameter::CLASS))
            .collect()
    }

    fn get_short_name(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(name_parts(vm, this)?.1)
    }

    fn get_start_line(vm: &mut Vm, this: &Object) -> Result<OrFalse<i64>> {
        declaration(vm, this).map(|decl| if_in_file(&decl.file, decl.start_line.into()))
    }

    fn get_static_variables(vm: &mut Vm, this: &Object) -> Result<Array> {
        Ok(Function::of(vm, this)?.variables())
    }

    fn returns_reference(vm: &mut Vm, this: &Object) -> Result<bool> {
        has(vm, this, FunctionFlags::RETURNS_REFERENCE)
    }

    fn has_return_type(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(return_type(vm, this, false)?.is_some())
    }

    #[php(returns = "?ReflectionType")]
    fn get_return_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        return_type(vm, this, false).and_then(|declared| reflect_optional_type(vm, declared))
    }

    #[php(firm_return)]
    fn has_tentative_return_type(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(return_type(vm, this, true)?.is_some())
    }

    #[php(firm_return, returns = "?ReflectionType")]
    fn get_tentative_return_type(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        return_type(vm, this, true).and_then(|declared| reflect_optional_type(vm, declared))
    }

    #[php(firm_return)]
    fn get_attributes(vm: &mut Vm, this: &Object, name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
        let func = Function::of(vm, this)?.func;
        let is_method = func.scope.is_some() && !func.has(FunctionFlags::CLOSURE);
        let target = if is_method { Attribute::TARGET_METHOD } else { Attribute::TARGET_FUNCTION };
        Attributes { all: &func.decl.attributes, scope: func.scope, target }.list(vm, name, flags)
    }
}

pub struct ReflectionFunction;

#[php_class(extends = "ReflectionFunctionAbstract")]
impl ReflectionFunction {
    const IS_DEPRECATED: i64 = 2048;

    fn __construct(vm: &mut Vm, this: &Object, #[ty("Closure|string")] function: &Value) -> Result {
        let function = match function.as_object() {
            Some(closure) => Function::of_closure(closure),
            None => vm.to_str(function).and_then(|name| Function::named(vm, &name))?,
        };
        function.attach(this);
        Ok(())
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        let function = Function::of(vm, this)?;
        describe::text(vm, |page| page.function(&function))
    }

    #[php(firm_return)]
    fn is_anonymous(vm: &mut Vm, this: &Object) -> Result<bool> {
        has(vm, this, FunctionFlags::CLOSURE)
    }

    #[php(deprecated(
        since = "8.0",
        message = "as ReflectionFunction can no longer be constructed for disabled functions"
    ))]
    fn is_disabled(vm: &mut Vm, this: &Object) -> Result<bool> {
        Function::of(vm, this).map(|_| false)
    }

    fn invoke(vm: &mut Vm, frame: &Frame, this: &Object, args: &[Value]) -> Result<Value> {
        let callable = Function::of(vm, this)?.callable();
        vm.forward_call(&callable, args, frame)
    }

    fn invoke_args(vm: &mut Vm, this: &Object, args: &Array) -> Result<Value> {
        let callable = Function::of(vm, this)?.callable();
        vm.call_with_list(&callable, args)
    }

    #[php(returns = "Closure")]
    fn get_closure(vm: &mut Vm, this: &Object) -> Result<Object> {
        let function = Function::of(vm, this)?;
        Ok(function.closure.clone().unwrap_or_else(|| vm.closure_from(function.callable())))
    }
}
