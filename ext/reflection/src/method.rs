//! Methods.

use phpr_engine::callable::closure;
use phpr_engine::frame::class_as_this;
use phpr_engine::prelude::*;

use crate::class::reflect_optional_class;
use crate::function::Function;
use crate::reflector::{Subject, fail, named_class};
use crate::{describe, modifiers};

impl Function {
    /// A method of `class`. A closure's `__invoke` takes its signature from `object`.
    pub fn find_method(vm: &mut Vm, class: &'static Class, object: Option<&Object>, name: &Str) -> Result<Self> {
        let method =
            class.method(name).ok_or_else(|| fail(vm, format_args!("Method {class}::{name}() does not exist")))?;
        Ok(Self::method(method, class).on(vm, object))
    }

    pub fn on(self, vm: &Vm, object: Option<&Object>) -> Self {
        match object.filter(|object| self.name == "__invoke" && vm.is_closure(object)) {
            Some(object) => Self { func: closure::func_of(object), closure: Some(object.clone()), ..self },
            None => self,
        }
    }

    /// The topmost method that it overrides, or that it implements for the class through which it was reached.
    pub fn prototype(&self) -> Option<&'static phpr_engine::Func> {
        let added = self.reached_through.into_iter().flat_map(|class| &class.interfaces);
        let mut added = added.filter(|interface| self.owner.is_some_and(|owner| !owner.is_a(interface)));
        added.find_map(|interface| interface.method(&self.name)).or(self.func.prototype.get())
    }

    fn from_qualified_name(vm: &mut Vm, name: &Str) -> Result<Self> {
        let Some(colons) = name.windows(2).position(|pair| pair == b"::") else {
            return Err(vm.argument_exception("ReflectionException", 1, "must be a valid method name"));
        };
        let class = named_class(vm, &name.slice(0..colons).into(), 0)?;
        Self::find_method(vm, class, None, &name.slice(colons + 2..name.len()))
    }

    /// A call of exactly this method; an object matters only if it is not static.
    fn bound_to(&self, vm: &mut Vm, object: Option<&Object>) -> Result<Option<Callable>> {
        if self.func.is_static() && !self.is_invoker() {
            return Ok(Some(Callable::new(self.func, self.reached_through.map_or(Value::NULL, class_as_this))));
        }
        let Some(object) = object else { return Ok(None) };
        if self.owner.is_some_and(|owner| !object.class().is_a(owner)) {
            return Err(fail(vm, "Given object is not an instance of the class this method was declared in"));
        }
        Ok(Some(if self.is_invoker() { closure::callable_of(object) } else { Callable::new(self.func, object.into()) }))
    }
}

fn invocation(vm: &mut Vm, this: &Object, object: Option<&Object>) -> Result<Callable> {
    let method = Function::of(vm, this)?;
    let func = method.func;
    if func.is_abstract() {
        return Err(fail(vm, format_args!("Trying to invoke abstract method {func}()")));
    }
    method
        .bound_to(vm, object)?
        .ok_or_else(|| fail(vm, format_args!("Trying to invoke non static method {func}() without an object")))
}

fn bits(vm: &mut Vm, this: &Object) -> Result<i64> {
    Ok(modifiers::of_method(Function::of(vm, this)?.func))
}

modifiers::member_reflector! {
    #[php_class(extends = "ReflectionFunctionAbstract")]
    #[property(name = "class", ty = "string")]
    impl ReflectionMethod {
        const IS_STATIC: i64 = modifiers::STATIC;
        const IS_PUBLIC: i64 = modifiers::PUBLIC;
        const IS_PROTECTED: i64 = modifiers::PROTECTED;
        const IS_PRIVATE: i64 = modifiers::PRIVATE;
        const IS_ABSTRACT: i64 = modifiers::ABSTRACT;
        const IS_FINAL: i64 = modifiers::FINAL;

        fn __construct(
            vm: &mut Vm,
            frame: &Frame,
            this: &Object,
            #[ty("object|string")] object_or_method: &Value,
            method: Option<&Str>,
        ) -> Result {
            if frame.args().len() == 1 {
                vm.deprecated("Calling ReflectionMethod::__construct() with 1 argument is deprecated, use ReflectionMethod::createFromMethodName() instead");
            }
            let method = match (object_or_method.as_str(), method) {
                (_, Some(method)) => {
                    let class = named_class(vm, object_or_method, 0)?;
                    Function::find_method(vm, class, object_or_method.as_object(), method)?
                }
                (Some(qualified), None) => Function::from_qualified_name(vm, qualified)?,
                (None, None) => {
                    return Err(vm.argument_error(2, "cannot be null when argument #1 ($objectOrMethod) is an object"));
                }
            };
            method.attach(this);
            Ok(())
        }

        #[php(firm_return, returns = "static")]
        fn create_from_method_name(vm: &mut Vm, frame: &Frame, method: &Str) -> Result<Object> {
            let method = Function::from_qualified_name(vm, method)?;
            let class = frame.called_class().unwrap_or_else(|| vm.builtin_class(Self::CLASS));
            vm.instantiate(class).inspect(|reflector| method.attach(reflector))
        }

        fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
            let method = Function::of(vm, this)?;
            describe::text(vm, |page| page.function(&method))
        }

        fn is_constructor(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(Function::of(vm, this)?.name.eq_ignore_ascii_case(b"__construct"))
        }

        fn is_destructor(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(Function::of(vm, this)?.name.eq_ignore_ascii_case(b"__destruct"))
        }

        #[php(returns = "Closure")]
        fn get_closure(vm: &mut Vm, this: &Object, object: Option<&Object>) -> Result<Object> {
            let method = Function::of(vm, this)?;
            let method = Function { reached_through: method.owner, ..method };
            let callable = method
                .bound_to(vm, object)?
                .ok_or_else(|| vm.argument_error(1, "cannot be null for non-static methods"))?;
            match object.filter(|object| method.name == "__invoke" && vm.is_closure(object)) {
                Some(closure) => Ok(closure.clone()),
                None => Ok(vm.closure_from(callable)),
            }
        }

        fn invoke(
            vm: &mut Vm,
            frame: &Frame,
            this: &Object,
            #[required] object: Option<&Object>,
            args: &[Value],
        ) -> Result<Value> {
            let callable = invocation(vm, this, object)?;
            vm.forward_call(&callable, args, frame)
        }

        fn invoke_args(vm: &mut Vm, this: &Object, object: Option<&Object>, args: &Array) -> Result<Value> {
            let callable = invocation(vm, this, object)?;
            vm.call_with_list(&callable, args)
        }

        #[php(returns = "ReflectionClass")]
        fn get_declaring_class(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
            let owner = Function::of(vm, this)?.owner;
            reflect_optional_class(vm, owner)
        }

        #[php(returns = "ReflectionMethod")]
        fn get_prototype(vm: &mut Vm, this: &Object) -> Result<Object> {
            let method = Function::of(vm, this)?;
            match method.prototype().and_then(|prototype| Some(Function::method(prototype, prototype.scope?))) {
                Some(prototype) => prototype.reflect(vm),
                None => {
                    let class = method.reached_through.map(Class::name).cloned().unwrap_or_default();
                    Err(fail(vm, format_args!("Method {class}::{} does not have a prototype", method.name)))
                }
            }
        }

        #[php(firm_return)]
        fn has_prototype(vm: &mut Vm, this: &Object) -> Result<bool> {
            Ok(Function::of(vm, this)?.prototype().is_some())
        }

        #[php(deprecated(since = "8.5", message = "as it has no effect since PHP 8.1"))]
        fn set_accessible(vm: &mut Vm, this: &Object, _accessible: bool) -> Result {
            Function::of(vm, this).map(drop)
        }
    }

    modifiers = bits;
    is_abstract = ABSTRACT;
    is_final = FINAL;
}
