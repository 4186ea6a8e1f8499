//! The `Closure` class.

use alloc::format;
use alloc::string::String;
use core::cmp::Ordering;

use phpr_bytecode::FunctionFlags;

use super::closure::{self, callable_of, func_of, this_of};
use crate::class::{ObjectHandlers, Purpose};
use crate::frame::{called_class_of, class_as_this};
use crate::prelude::*;

pub struct Closure;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    create: Some(|vm, _| Err(vm.error("Instantiation of class Closure is not allowed"))),
    properties: Some(|_, this, purpose| {
        Ok(Some(if purpose == Purpose::Debug { describe(this) } else { Array::new() }))
    }),
    compare: Some(compare),
    duplicate: Some(|vm, this| Ok(vm.copy_closure(this, func_of(this), this_of(this).clone()))),
    serializable: false,
    dynamic_properties: false,
    ..ObjectHandlers::DEFAULT
};

#[php_class(final, handlers = HANDLERS)]
impl Closure {
    #[php(private)]
    fn __construct(vm: &mut Vm) -> Result {
        Err(vm.error("Instantiation of class Closure is not allowed"))
    }

    #[php(returns = "?Closure")]
    fn bind(
        vm: &mut Vm,
        #[ty("Closure")] closure: &Object,
        #[required] new_this: Option<&Object>,
        #[ty("object|string|null")]
        #[default("static")]
        new_scope: &Value,
    ) -> Option<Object> {
        let scope = match new_scope.view() {
            View::Object(object) => Some(object.class()),
            View::Str(name) if name == "static" => func_of(closure).scope,
            View::Str(name) => match vm.find_class(name).ok()? {
                Some(class) => Some(class),
                None => {
                    vm.warning(format_args!("Class \"{name}\" not found"));
                    return None;
                }
            },
            _ => None,
        };
        let rebound = rebind(vm, closure, new_this, scope)?;
        Some(vm.copy_closure(closure, rebound.func, rebound.this))
    }

    #[php(returns = "?Closure")]
    fn bind_to(
        vm: &mut Vm,
        this: &Object,
        #[required] new_this: Option<&Object>,
        #[ty("object|string|null")]
        #[default("static")]
        new_scope: &Value,
    ) -> Option<Object> {
        Self::bind(vm, this, new_this, new_scope)
    }

    fn call(vm: &mut Vm, frame: &Frame, this: &Object, new_this: &Object, args: &[Value]) -> Result<Value> {
        match rebind(vm, this, Some(new_this), Some(new_this.class())) {
            Some(callable) => vm.forward_call(&callable, args, frame),
            None => Ok(Value::NULL),
        }
    }

    #[php(returns = "Closure")]
    fn from_callable(vm: &mut Vm, #[ty("")] callback: &Value) -> Result<Object> {
        if let Some(closure) = callback.as_object().filter(|object| vm.is_closure(object)) {
            return Ok(closure.clone());
        }
        match vm.resolve_callable(callback)? {
            Ok(callable) => Ok(vm.closure_from(callable)),
            Err(reason) => Err(vm.type_error(format_args!("Failed to create closure from callable: {reason}"))),
        }
    }

    #[php(returns = "Closure")]
    fn get_current(vm: &mut Vm) -> Result<Object> {
        let current = vm.activations().nth(1).and_then(|caller| caller.frame.closure().cloned());
        current
            .filter(|closure| func_of(closure).has(FunctionFlags::CLOSURE))
            .ok_or_else(|| vm.error("Current function is not a closure"))
    }

    #[php(returns = "")]
    fn __invoke(vm: &mut Vm, frame: &Frame, this: &Object, #[prefers_reference] args: &[Value]) -> Result<Value> {
        vm.forward_call(&callable_of(this), args, frame)
    }
}

impl Vm {
    /// Calls with a variadic built-in's own arguments: `args`, and the named ones that its frame collected.
    #[inline(always)]
    pub fn forward_call(&mut self, callable: &Callable, args: &[Value], frame: &Frame) -> Result<Value> {
        let Some(named) = frame.extras().map(|extras| &extras.arguments).filter(|named| !named.is_empty()) else {
            return match args {
                [only] => self.call_with(callable, &[only]),
                _ => self.call(callable, args),
            };
        };
        self.forward_named(callable, args, named)
    }

    fn forward_named(&mut self, callable: &Callable, args: &[Value], named: &Array) -> Result<Value> {
        let mut all: Array = args.iter().cloned().collect();
        named.iter().for_each(|(name, value)| all.set(name, value.clone()));
        self.call_with_list(callable, &all)
    }
}

/// The closure's call with another `$this` and scope; or `None`, with PHP's warning.
fn rebind(vm: &mut Vm, closure: &Object, this: Option<&Object>, scope: Option<&'static Class>) -> Option<Callable> {
    if let Some(reason) = binding_fault(closure, this, scope) {
        vm.warning(format_args!("{reason}, this will be an error in PHP 9"));
        return None;
    }
    let mut callable = callable_of(closure);
    callable.this = this.map(Value::from).or(scope.map(class_as_this)).unwrap_or_default();
    if callable.closure.is_some() {
        // `$this` needs some scope.
        let scope = scope.or_else(|| this.map(|_| closure.class()));
        callable.func = vm.instance_of(callable.func.decl, scope);
    }
    Some(callable)
}

fn binding_fault(closure: &Object, this: Option<&Object>, scope: Option<&'static Class>) -> Option<String> {
    let func = func_of(closure);
    let method_class = func.scope.filter(|_| !func.has(FunctionFlags::CLOSURE));
    match (this, method_class) {
        (Some(_), _) if func.is_static() => return Some("Cannot bind an instance to a static closure".into()),
        (Some(this), Some(class)) if !this.class().is_a(class) => {
            return Some(format!("Cannot bind method {func}() to object of class {}", this.class()));
        }
        (None, Some(_)) if !func.is_static() => return Some("Cannot unbind $this of method".into()),
        (None, None) if this_of(closure).as_object().is_some() && func.has(FunctionFlags::USES_THIS) => {
            return Some("Cannot unbind $this of closure using $this".into());
        }
        _ => {}
    }
    match scope {
        _ if scope == func.scope => None,
        Some(class) if class.descriptor.is_some() => {
            Some(format!("Cannot bind closure to scope of internal class {class}"))
        }
        _ if func.has(FunctionFlags::CLOSURE) => None,
        _ if method_class.is_some() => Some("Cannot rebind scope of closure created from method".into()),
        _ => Some("Cannot rebind scope of closure created from function".into()),
    }
}

/// Two closures are equal only if they were made from the same function or method, on the same thing.
fn compare(vm: &mut Vm, left: &Value, right: &Value) -> Result<Option<Ordering>> {
    let of = |value: &Value| value.as_object().filter(|object| vm.is_closure(object)).map(callable_of);
    let (Some(left), Some(right)) = (of(left), of(right)) else { return Ok(None) };
    let is_same = left.closure.is_none()
        && left.func == right.func
        && left.magic_name == right.magic_name
        && left.this.as_object().map(Object::id) == right.this.as_object().map(Object::id)
        && called_class_of(&left.this) == called_class_of(&right.this);
    Ok(is_same.then_some(Ordering::Equal))
}

fn describe(closure: &Object) -> Array {
    let Callable { func, this, magic_name, .. } = callable_of(closure);
    let mut shown = Array::new();
    if func.has(FunctionFlags::CLOSURE) {
        shown.set_named("name", &func.name);
        shown.set_named("file", &func.decl.file);
        shown.set_named("line", func.decl.start_line);
    } else {
        let name = magic_name.as_ref().unwrap_or(&func.name);
        shown.set_named("function", func.scope.map_or(name.clone(), |class| Str::concat(&[class.name(), b"::", name])));
    }
    let variables = closure::variables_of(closure);
    if !variables.is_empty() {
        shown.set_named("static", variables);
    }
    if this.as_object().is_some() {
        shown.set_named("this", this);
    }
    let mut parameters = Array::new();
    if magic_name.is_some() {
        parameters.set_named("$arguments", "<optional>");
    } else {
        for (param, position) in func.decl.params.iter().zip(0..) {
            let name = Str::concat(&[if param.by_reference { b"&$" } else { b"$" }, &param.name]);
            parameters.set(&name, if position < func.decl.required_params { "<required>" } else { "<optional>" });
        }
    }
    if !parameters.is_empty() {
        shown.set_named("parameter", parameters);
    }
    shown
}
