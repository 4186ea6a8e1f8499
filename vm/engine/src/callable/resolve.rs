//! What a value means as a callback, and as the callee of `$value(...)`. The two differ in what they accept and in
//! how they word a refusal.

use alloc::format;
use alloc::string::String;

use phpr_bytecode::Visibility;
use phpr_value::{Array, Object, Str, Value, View};

use super::closure;
use crate::class::Method;
use crate::frame::{called_class_of, class_as_this};
use crate::{Callable, Class, ObjectExt, Result, Throw, Vm};

enum Refusal {
    Reason(String),
    Thrown,
}

impl From<Throw> for Refusal {
    fn from(_: Throw) -> Self {
        Refusal::Thrown
    }
}

type Resolved<T> = core::result::Result<T, Refusal>;

fn refuse<T>(reason: impl Into<String>) -> Resolved<T> {
    Err(Refusal::Reason(reason.into()))
}

/// Where a callback's method is looked up, and on what it is called.
struct Receiver {
    class: &'static Class,
    this: Value,
    /// The class was named apart from the object, so overrides in the object's own class do not apply.
    explicit: bool,
}

/// The code that names a callback.
struct Resolver<'vm> {
    vm: &'vm mut Vm,
    scope: Option<&'static Class>,
    this: Value,
    reports_deprecations: bool,
}

fn split_method(name: &Str) -> Option<(Str, Str)> {
    let colon = name.iter().rposition(|&byte| byte == b':').filter(|&at| at > 0 && name[at - 1] == b':')?;
    Some((name.slice(0..colon - 1), name.slice(colon + 1..name.len())))
}

/// The `this` of a call of `method` on an object or a class.
fn this_for(method: Method, receiver: Value) -> Value {
    let (Method::Direct(func) | Method::Magic(func)) = method;
    match receiver.as_object() {
        Some(object) if !func.takes_instance() => class_as_this(object.class()),
        _ => receiver,
    }
}

#[inline]
fn invocation_of(vm: &Vm, object: &Object) -> Option<Callable> {
    if vm.is_closure(object) {
        return Some(closure::callable_of(object));
    }
    let invoke = object.class().magic.invoke?;
    Some(Callable::new(invoke, this_for(Method::Direct(invoke), object.into())))
}

/// A callback as PHP's messages and `is_callable` name it. It need not be valid.
pub fn callable_name(vm: &mut Vm, value: &Value) -> Result<Str> {
    Ok(match value.view() {
        View::Object(object) if vm.is_closure(object) => {
            let callable = closure::callable_of(object);
            let name = callable.magic_name.as_ref().unwrap_or(&callable.func.name);
            match callable.func.scope.filter(|_| callable.closure.is_none()) {
                Some(class) => Str::concat(&[class.name(), b"::", name]),
                None => name.clone(),
            }
        }
        View::Object(object) => Str::concat(&[object.class_name(), b"::__invoke"]),
        View::Array(pair) => match (pair.len(), pair.get(0).map(Value::view), pair.get(1).map(Value::view)) {
            (2, Some(View::Str(class)), Some(View::Str(method))) => Str::concat(&[class, b"::", method]),
            (2, Some(View::Object(this)), Some(View::Str(method))) => Str::concat(&[this.class_name(), b"::", method]),
            _ => "Array".into(),
        },
        _ => vm.to_str(value)?,
    })
}

impl Resolver<'_> {
    fn resolve(&mut self, value: &Value) -> Resolved<Callable> {
        match value.view() {
            View::Str(name) => self.named(name),
            View::Array(pair) => self.pair(&pair.clone()),
            _ => refuse("no array or string given"),
        }
    }

    fn named(&mut self, name: &Str) -> Resolved<Callable> {
        if let Some(func) = self.vm.function_named(name) {
            return Ok(Callable::new(func, Value::NULL));
        }
        match split_method(name) {
            Some((class, _)) if class.is_empty() => refuse("invalid function name"),
            Some((class, method)) => {
                let receiver = self.receiver(&class, self.scope, None)?;
                self.method(receiver, &method)
            }
            None => refuse(format!("function \"{name}\" not found or invalid function name")),
        }
    }

    fn pair(&mut self, pair: &Array) -> Resolved<Callable> {
        if pair.len() != 2 {
            return refuse("array callback must have exactly two members");
        }
        let (Some(target), Some(name)) = (pair.get(0).map(Value::copied), pair.get(1).map(Value::copied)) else {
            return refuse("array callback has to contain indices 0 and 1");
        };
        let (receiver, name) = match (target.view(), name.view()) {
            (View::Object(object), View::Str(name)) => {
                (Receiver { class: object.class(), this: object.into(), explicit: false }, name)
            }
            (View::Str(class), View::Str(name)) => (self.receiver(class, self.scope, None)?, name),
            (View::Object(_) | View::Str(_), _) => return refuse("second array member is not a valid method"),
            _ => return refuse("first array member is not a valid class name or object"),
        };
        let Some((ancestor, method)) = split_method(name) else { return self.method(receiver, name) };
        if ancestor.is_empty() {
            return refuse("invalid function name");
        }
        let reports = core::mem::replace(&mut self.reports_deprecations, false);
        let narrowed = self.receiver(&ancestor, Some(receiver.class), receiver.this.as_object())?;
        if !receiver.class.is_a(narrowed.class) {
            return refuse(format!("class {} is not a subclass of {}", receiver.class, narrowed.class));
        }
        if reports {
            let class = receiver.class;
            self.vm.deprecated(format_args!("Callables of the form [\"{class}\", \"{name}\"] are deprecated"));
        }
        self.method(narrowed, &method)
    }

    fn receiver(&mut self, name: &Str, scope: Option<&'static Class>, object: Option<&Object>) -> Resolved<Receiver> {
        let called = called_class_of(&self.this);
        let Some(word) =
            ["self", "parent", "static"].into_iter().find(|word| name.eq_ignore_ascii_case(word.as_bytes()))
        else {
            let Some(class) = self.vm.find_class(name)? else { return refuse(format!("class \"{name}\" not found")) };
            let inside = self.scope.is_some_and(|scope| scope.is_a(class));
            let this = object.or(self.this.as_object().filter(|_| inside));
            return Ok(Receiver { class, this: this.map_or(class_as_this(class), Value::from), explicit: true });
        };
        let class = match (word, if word == "static" { called } else { scope }) {
            (_, None) => return refuse(format!("cannot access \"{word}\" when no class scope is active")),
            ("parent", Some(class)) => match class.parent {
                Some(parent) => parent,
                None => return refuse("cannot access \"parent\" when current class scope has no parent"),
            },
            (_, Some(class)) => class,
        };
        if self.reports_deprecations {
            self.vm.deprecated(format_args!("Use of \"{word}\" in callables is deprecated"));
        }
        let this = match object.or(self.this.as_object()) {
            Some(object) => object.into(),
            None => class_as_this(called.filter(|called| called.is_a(class)).unwrap_or(class)),
        };
        Ok(Receiver { class, this, explicit: word != "self" })
    }

    fn method(&mut self, Receiver { class, this, explicit }: Receiver, name: &Str) -> Resolved<Callable> {
        let object = this.as_object();
        if let Some(object) = object.filter(|object| self.vm.is_closure(object))
            && name.eq_ignore_ascii_case(b"__invoke")
        {
            return Ok(closure::callable_of(object));
        }
        let method = match object {
            Some(_) if !explicit => self.vm.method_named(class, name, self.scope),
            _ => class.resolve_static_method(name, self.scope, object.map(ObjectExt::class)),
        };
        if let Some(inner) =
            object.filter(|_| method.is_none() && !explicit).and_then(|outer| self.vm.forwarding_target(outer, name))
        {
            return self.method(Receiver { class: inner.class(), this: inner.into(), explicit }, name);
        }
        let declared = match method {
            Some(Method::Direct(func)) => Some(func),
            Some(Method::Magic(_)) => None,
            None => class.method(name),
        };
        match (declared, method) {
            (Some(func), _) if func.is_abstract() => {
                refuse(format!("cannot call abstract method {class}::{}()", func.name))
            }
            (Some(func), _) if object.is_none() && !func.is_static() => {
                refuse(format!("non-static method {class}::{}() cannot be called statically", func.name))
            }
            (_, Some(method)) => Ok(Callable::for_method(method, name, this_for(method, this))),
            (Some(func), None) if func.visibility != Visibility::Public => {
                refuse(format!("cannot access {} method {class}::{name}()", func.visibility.keyword()))
            }
            _ => refuse(format!("class {class} does not have a method \"{name}\"")),
        }
    }
}

impl Vm {
    /// Resolves a callback as the running scope sees it. The inner error is PHP's reason why it is not one.
    #[inline]
    pub fn resolve_callable(&mut self, value: &Value) -> Result<core::result::Result<Callable, String>> {
        match value.target().as_object().and_then(|object| invocation_of(self, object)) {
            Some(callable) => Ok(Ok(callable)),
            None => self.resolve_by_name(value, true),
        }
    }

    /// Whether a value has the type `callable`. Deprecated forms pass without a word.
    #[inline]
    pub fn has_callable_type(&mut self, value: &Value) -> Result<bool> {
        match value.target().as_object() {
            Some(object) => Ok(self.is_closure(object) || object.class().magic.invoke.is_some()),
            None => {
                // A built-in goes on to resolve the value, and reports then.
                let in_php_code = self.activations().next().is_some_and(|active| active.frame.func.builtin.is_none());
                Ok(self.resolve_by_name(value, in_php_code)?.is_ok())
            }
        }
    }

    fn resolve_by_name(
        &mut self,
        value: &Value,
        reports_deprecations: bool,
    ) -> Result<core::result::Result<Callable, String>> {
        let (scope, this) =
            self.user_frame().map_or((None, Value::NULL), |frame| (frame.func.scope, frame.this.clone()));
        match (Resolver { vm: self, scope, this, reports_deprecations }).resolve(value) {
            Ok(callable) => self.check().map(|()| Ok(callable)),
            Err(Refusal::Reason(reason)) => Ok(Err(reason)),
            Err(Refusal::Thrown) => Err(Throw),
        }
    }

    /// Resolves `$value(...)`, with the errors of that syntax.
    #[inline]
    pub fn resolve_dynamic_call(&mut self, value: &Value) -> Result<Callable> {
        match value.target().as_object().and_then(|object| invocation_of(self, object)) {
            Some(callable) => Ok(callable),
            None => self.resolve_dynamic_name(value),
        }
    }

    fn resolve_dynamic_name(&mut self, value: &Value) -> Result<Callable> {
        match value.view() {
            View::Str(name) if let Some(func) = self.function_named(name) => Ok(Callable::new(func, Value::NULL)),
            View::Str(name) => match split_method(name) {
                Some((class, method)) => self.resolve_dynamic_static(&class, &method),
                None => Err(self.undefined_function(name)),
            },
            View::Array(pair) if pair.len() != 2 => Err(self.error("Array callback must have exactly two elements")),
            View::Array(pair) => match (pair.get(0).map(Value::view), pair.get(1).map(Value::view)) {
                (Some(View::Str(class)), Some(View::Str(name))) => {
                    self.resolve_dynamic_static(&class.clone(), &name.clone())
                }
                (Some(View::Object(object)), Some(View::Str(name))) => self.resolve_dynamic_method(object, name),
                (None, _) | (_, None) => Err(self.error("Array callback has to contain indices 0 and 1")),
                (Some(View::Str(_) | View::Object(_)), _) => {
                    Err(self.error("Second array member is not a valid method"))
                }
                _ => Err(self.error("First array member is not a valid class name or object")),
            },
            View::Object(object) => Err(self.error(format_args!("Object of type {} is not callable", object.class()))),
            _ => Err(self.error(format_args!("Value of type {} is not callable", phpr_value::ops::type_name(value)))),
        }
    }

    fn resolve_dynamic_method(&mut self, object: &Object, name: &Str) -> Result<Callable> {
        if self.is_closure(object) && name.eq_ignore_ascii_case(b"__invoke") {
            return Ok(closure::callable_of(object));
        }
        let (class, scope) = (object.class(), self.scope());
        let method = self.method_named(class, name, scope);
        if let Some(inner) = method.is_none().then(|| self.forwarding_target(object, name)).flatten() {
            return self.resolve_dynamic_method(&inner, name);
        }
        let method = method.ok_or_else(|| self.method_error(class, name, scope))?;
        Ok(Callable::for_method(method, name, this_for(method, object.into())))
    }

    fn resolve_dynamic_static(&mut self, class: &Str, name: &Str) -> Result<Callable> {
        let (class, scope) = (self.require_class(class)?, self.scope());
        match class.resolve_static_method(name, scope, None) {
            None => Err(self.method_error(class, name, scope)),
            Some(Method::Direct(func)) if func.is_abstract() => {
                Err(self.error(format_args!("Cannot call abstract method {func}()")))
            }
            Some(Method::Direct(func)) if !func.is_static() => {
                Err(self.error(format_args!("Non-static method {func}() cannot be called statically")))
            }
            Some(method) => Ok(Callable::for_method(method, name, class_as_this(class))),
        }
    }
}
