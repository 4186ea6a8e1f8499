//! Preparing calls, making them and returning.

use alloc::boxed::Box;
use core::ptr;

use phpr_bytecode::{CallResult, FunctionDecl, Param, RelativeClass, ReturnCheck, Visibility};
use phpr_value::{Array, KeyRef, Object, Ref, Str, Value, View, ops};

use crate::call::arguments::{self, Described};
use crate::call::{self, write_callable, write_header};
use crate::class::Method;
use crate::code::{Field, Kind};
use crate::frame::{FrameFlags, class_as_this};
use crate::interp::exec::{Exec, Flow};
use crate::interp::store_call_result;
use crate::{Callable, Class, Frame, Func, ObjectExt, Result, Throw, Vm};

impl Vm {
    /// What `new` calls when a class has no constructor.
    pub fn no_constructor(&mut self) -> &'static Func {
        extern "C" fn nothing(_: &mut Vm, _: &Frame) -> Value {
            Value::NULL
        }

        self.interp.no_constructor.get_or_insert_with(|| {
            let decl =
                Box::leak(Box::new(FunctionDecl { params: alloc::vec::Vec::<Param>::new(), ..Default::default() }));
            let func = Func { builtin: Some(nothing), ..Func::new(decl, None) };
            func.entry.set(call::builtin_entry);
            func.leak()
        })
    }
}

impl Exec<'_> {
    fn call_frame(&self, field: Field) -> *mut Frame {
        self.ins.slot(self.fp, field).cast()
    }

    fn begin_call(&mut self, callable: &Callable, flags: FrameFlags) -> Result<Flow> {
        self.vm.check()?;
        if callable.func.is_abstract() {
            return Err(match (callable.func.scope, &callable.magic_name) {
                (Some(class), Some(name)) => {
                    self.vm.error(format_args!("Cannot call abstract method {class}::{name}()"))
                }
                _ => self.vm.error(format_args!("Cannot call abstract method {}()", callable.func)),
            });
        }
        // SAFETY: the base's temporaries are free.
        unsafe { write_callable(self.call_frame(Field::Dst), callable, self.ins.number(Field::C), flags) };
        Ok(Flow::Next)
    }

    fn begin_method(&mut self, method: Method, name: Str, this: Value) -> Result<Flow> {
        let callable = match method {
            Method::Direct(func) => Callable::new(func, this),
            Method::Magic(func) => Callable { magic_name: Some(name), ..Callable::new(func, this) },
        };
        self.begin_call(&callable, FrameFlags::empty())
    }

    /// The list that the call in `a` is collecting.
    fn argument_list(&self) -> (*mut Frame, *mut Array) {
        let call = self.call_frame(Field::A);
        // SAFETY: the one argument of such a call is an array.
        (call, unsafe { (*call).slot(0).cast() })
    }
}

pub(super) fn enter(x: &mut Exec<'_>) -> Result<Flow> {
    // SAFETY: `Enter` is the first instruction.
    unsafe { x.vm.enter(x.fp) }.map(|()| Flow::Next)
}

pub(super) fn init_function(x: &mut Exec<'_>) -> Result<Flow> {
    // SAFETY: this is a function call's first instruction.
    let cached = unsafe { crate::interp::cached_function(x.ins) }.filter(|func| func.is_declared.get());
    let (name, fallback) = (x.name(Field::A), x.name(Field::B));
    let named = cached.or_else(|| x.vm.find_function(&name));
    let found = named.or_else(|| x.vm.find_function(&fallback));
    let func = found.ok_or_else(|| x.vm.undefined_function(name.as_ref()))?;
    let lasts = named.is_some() || x.vm.may_cache_fallback(&name);
    x.ins.cache[0].set(if lasts { ptr::from_ref(func).expose_provenance() } else { 0 });
    x.begin_call(&Callable::new(func, Value::NULL), FrameFlags::empty())
}

fn method_name(vm: &mut Vm, name: Value) -> Result<Str> {
    vm.check()?;
    name.into_str().ok_or_else(|| vm.error("Method name must be a string"))
}

pub(super) fn init_method(x: &mut Exec<'_>) -> Result<Flow> {
    let (name, receiver) = (x.value(Field::B), x.value(Field::A));
    let name = method_name(x.vm, name)?;
    begin_method_of(x, receiver, name)
}

fn begin_method_of(x: &mut Exec<'_>, receiver: Value, name: Str) -> Result<Flow> {
    let Some(object) = receiver.as_object() else {
        return Err(x.vm.error(format_args!("Call to a member function {name}() on {}", ops::value_name(&receiver))));
    };
    let (class, scope) = (object.class(), x.frame().func.scope);
    if class == x.vm.closure_class() && name.eq_ignore_ascii_case(b"__invoke") {
        let callable = x.vm.resolve_dynamic_call(&receiver)?;
        return x.begin_call(&callable, FrameFlags::empty());
    }
    let method = x.vm.method_named(class, &name, scope);
    if let Some(inner) = method.is_none().then(|| x.vm.forwarding_target(object, &name)).flatten() {
        return begin_method_of(x, inner.into(), name);
    }
    let method = method.ok_or_else(|| match class.handlers.missing_method {
        Some(refuse) => refuse(x.vm, object),
        None => x.vm.method_error(class, &name, scope),
    })?;
    let (Method::Direct(func) | Method::Magic(func)) = method;
    x.begin_method(method, name, if func.takes_instance() { receiver } else { class_as_this(class) })
}

pub(super) fn init_static(x: &mut Exec<'_>) -> Result<Flow> {
    let name = x.take(Field::B);
    let class = x.class(Field::A)?;
    if name.is_undef() {
        x.warn_if_variable(Field::B);
    }
    let name = name.into_target();
    let (name, scope) = (method_name(x.vm, name)?, x.frame().func.scope);
    let this = x.frame().this_object().cloned();
    let method = if x.ins.kind(Field::B) == Kind::Const && name.eq_ignore_ascii_case(b"__construct") {
        Method::Direct(constructor_called_by_name(x.vm, class, this.as_ref())?)
    } else {
        let method = class.resolve_static_method(&name, scope, this.as_ref().map(Object::class));
        method.ok_or_else(|| x.vm.method_error(class, &name, scope))?
    };
    let (Method::Direct(func) | Method::Magic(func)) = method;
    if class.decl.kind == phpr_bytecode::ClassKind::Trait && func.is_static() && !func.is_abstract() {
        let advice = "it should only be called on a class using the trait";
        x.vm.deprecated(format_args!("Calling static trait method {class}::{name} is deprecated, {advice}"));
    }
    let this = if func.is_static() || func.is_abstract() {
        let forwards = matches!(x.ins.relative_class(Field::A), Some(RelativeClass::SelfClass | RelativeClass::Parent));
        class_as_this(x.frame().called_class().filter(|_| forwards).unwrap_or(class))
    } else {
        let this = this.filter(|this| this.class().is_a(class));
        this.ok_or_else(|| x.vm.error(format_args!("Non-static method {func}() cannot be called statically")))?.into()
    };
    x.begin_method(method, name, this)
}

fn constructor_called_by_name(vm: &mut Vm, class: &'static Class, this: Option<&Object>) -> Result<&'static Func> {
    let constructor = class.magic.construct.ok_or_else(|| vm.error("Cannot call constructor"))?;
    if constructor.visibility == Visibility::Private && this.is_some_and(|this| Some(this.class()) != constructor.scope)
    {
        return Err(vm.error(format_args!("Cannot call private {class}::__construct()")));
    }
    Ok(constructor)
}

pub(super) fn init_parent_hook(x: &mut Exec<'_>) -> Result<Flow> {
    let (name, is_set) = (x.name(Field::A), x.ins.number(Field::B) == 1);
    let parent = x.frame().func.scope.and_then(|scope| scope.parent);
    let parent = parent.ok_or_else(|| x.vm.error("Cannot use \"parent\" when current class scope has no parent"))?;
    let property = parent.properties.get(&name);
    let property = property.ok_or_else(|| x.vm.error(format_args!("Undefined property {parent}::${name}")))?;
    if property.visibility == Visibility::Private {
        return Err(x.vm.error(format_args!("Cannot access private property {parent}::${name}")));
    }
    let hook = if is_set { property.set_hook } else { property.get_hook };
    let func = hook.filter(|hook| !hook.is_abstract()).unwrap_or_else(|| implicit_hook(x.vm, &name, is_set));
    let this = x.frame().this.clone();
    x.begin_call(&Callable::new(func, this), FrameFlags::empty())
}

/// The hook that a property without one has: plain access, which is what the calling hook's frame gets. The
/// function's name carries the property's.
fn implicit_hook(vm: &mut Vm, property: &Str, is_set: bool) -> &'static Func {
    #[derive(Default)]
    struct ImplicitHooks(hashbrown::HashMap<(Str, bool), &'static Func>);

    extern "C" fn entry(vm: &mut Vm, frame: &Frame) -> Value {
        crate::builtin::run_as_builtin(vm, frame, access)
    }

    fn access(vm: &mut Vm, frame: &Frame, args: &[Value]) -> Result<Value> {
        let (this, name) = (frame.this_object().ok_or(Throw)?.clone(), &frame.func.name);
        let name = &name.slice(1..name.len() - "::get".len());
        let expected = frame.func.decl.required_params as usize;
        if args.len() != expected {
            let (kind, plural) = if expected == 1 { ("set", "") } else { ("get", "s") };
            let (class, given) = (this.class().parent.unwrap_or(this.class()), args.len());
            let message =
                format_args!("{class}::${name}::{kind}() expects exactly {expected} argument{plural}, {given} given");
            return Err(vm.throw_new("ArgumentCountError", message));
        }
        match args.first() {
            Some(value) => vm.write_property(&this, name, value.clone()).map(|()| value.clone()),
            None => vm.read_property(&this, name),
        }
    }

    vm.worker_state::<ImplicitHooks>().0.entry((Str::intern(property), is_set)).or_insert_with(|| {
        let name = Str::intern(Str::concat(&[b"$", property, if is_set { b"::set" } else { b"::get" }]));
        let params = is_set.then(|| Param { name: Str::intern("value"), ..Param::default() }).into_iter().collect();
        let decl = FunctionDecl { name, params, required_params: is_set.into(), ..Default::default() };
        let func = Func { builtin: Some(entry), ..Func::new(Box::leak(Box::new(decl)), None) };
        func.entry.set(call::builtin_entry);
        func.leak()
    })
}

pub(super) fn init_dynamic(x: &mut Exec<'_>) -> Result<Flow> {
    let callee = x.value(Field::A);
    x.vm.check()?;
    let callable = x.vm.resolve_dynamic_call(&callee)?;
    x.begin_call(&callable, FrameFlags::DYNAMIC)
}

pub(super) fn new(x: &mut Exec<'_>) -> Result<Flow> {
    let class = match x.ins.kind(Field::A) {
        Kind::Number => x.vm.declare_class(&x.frame().func.decl.tables.classes[x.ins.number(Field::A) as usize])?,
        // SAFETY: the cache is empty or holds a class, below.
        Kind::Const
            if let Some(known) = unsafe { ptr::with_exposed_provenance::<Class>(x.ins.cache[0].get()).as_ref() }
                && known.request_defaults().is_some() =>
        {
            known
        }
        _ => x.class(Field::A)?,
    };
    let object = x.vm.instantiate(class)?;
    let constructor = x.vm.constructor_of(class).and_then(|found| x.vm.check().map(|()| found));
    let constructor = constructor.inspect_err(|_| object.set_flag(phpr_value::ObjectFlags::NEEDS_DESTRUCTOR, false))?;
    let func = constructor.unwrap_or_else(|| x.vm.no_constructor());
    // SAFETY: the operand is a constant where it is read as one.
    if matches!(x.ins.kind(Field::A), Kind::Const | Kind::Class | Kind::Number)
        && x.ins.cache[0].get() != ptr::from_ref(class).addr()
        && unsafe { x.vm.may_cache_class(x.ins, class) }
    {
        x.ins.cache[0].set(ptr::from_ref(class).expose_provenance());
        x.ins.cache[1].set(ptr::from_ref(func).expose_provenance());
    }
    // SAFETY: the base's temporaries and the result's are free.
    unsafe {
        write_header(x.call_frame(Field::Dst), func, (&object).into(), x.ins.number(Field::C), FrameFlags::empty());
        x.ins.slot(x.fp, Field::B).write(object.into());
    }
    Ok(Flow::Next)
}

pub(super) fn send_variable(x: &mut Exec<'_>) -> Result<Flow> {
    // SAFETY: the instruction has an argument operand, and a variable is always valid.
    let value = unsafe {
        match x.ins.argument_is_by_reference(x.fp) {
            true if x.ins.kind(Field::A) == Kind::Var => (*x.ins.slot(x.fp, Field::A)).make_reference().into(),
            true => Ref::new(x.value(Field::A)).into(),
            false => x.value(Field::A),
        }
    };
    x.store(value)
}

/// Makes a reference of a plain value for a by-reference parameter, with PHP's complaint.
fn force_reference(vm: &mut Vm, func: &'static Func, position: u32, value: &mut Value, is_result: bool) -> Result {
    if value.as_reference().is_some() || !func.takes_by_reference(position) {
        return Ok(());
    }
    if !arguments::prefers_reference(func, position) {
        if !is_result {
            return Err(vm.error(format_args!("{} could not be passed by reference", Described(func, position))));
        }
        vm.notice("Only variables should be passed by reference");
    }
    value.make_reference();
    vm.check()
}

/// Links and starts the call in `a`, whose arguments are final.
unsafe fn start(x: &mut Exec<'_>, callee: *mut Frame) -> Result<Flow> {
    ((*callee).caller, (*callee).return_ip) = (x.fp, x.ins);
    if (*callee).func.builtin.is_none() {
        return Ok(Flow::Call(callee));
    }
    let result = call::builtin_entry(x.vm, callee);
    if result.is_undef() {
        return Err(Throw);
    }
    store_call_result(x.fp, x.ins, result);
    Ok(Flow::Next)
}

pub(super) fn call(x: &mut Exec<'_>, _result: CallResult) -> Result<Flow> {
    let callee = x.call_frame(Field::A);
    // SAFETY: the header and the arguments are in place, within the running frame.
    unsafe {
        let (func, argc) = ((*callee).func, (*callee).argc);
        if func.needs_general_call {
            let results = x.ins.number(Field::B);
            let mut prepare = || {
                for position in 0..argc {
                    let is_result = results.checked_shr(position).is_some_and(|bits| bits & 1 != 0);
                    force_reference(x.vm, func, position, &mut *(*callee).slot(position), is_result)?;
                }
                x.vm.give_call_notices(func, x.is_used(Field::Dst))
            };
            prepare().inspect_err(|_| arguments::abandon(callee))?;
        }
        if (*callee).flags.contains(FrameFlags::MAGIC) {
            x.vm.bind_list(callee, (0..argc).map(|index| (*callee).slot(index).read()).collect())?;
        }
        start(x, callee)
    }
}

pub(super) fn select_argument(x: &mut Exec<'_>) -> Result<Flow> {
    let (name, (call, list)) = (x.take(Field::B).into_str(), x.argument_list());
    // SAFETY: the call is being prepared.
    unsafe {
        let position = match &name {
            Some(name) => arguments::position_of_named((*call).func, name),
            None => (*list).len() as u32,
        };
        let by_reference = (*call).func.takes_by_reference(position);
        (*call).flags.set(FrameFlags::SELECTED_BY_REFERENCE, by_reference);
    }
    Ok(Flow::Next)
}

pub(super) fn add_argument(x: &mut Exec<'_>) -> Result<Flow> {
    let (mut value, name, (call, list)) =
        (x.value_or_reference(Field::C), x.take(Field::B).into_str(), x.argument_list());
    let is_result = x.ins.kind(Field::B) == Kind::Number && x.ins.number(Field::B) == 1;
    // SAFETY: the call is being prepared, and only this frame can reach its list.
    let (func, list) = unsafe { ((*call).func, &mut *list) };
    force_reference(x.vm, func, arguments::position_of(func, name.as_ref(), list), &mut value, is_result)?;
    x.vm.add_argument(list, name.as_ref(), value).map(|()| Flow::Next)
}

pub(super) fn spread_arguments(x: &mut Exec<'_>) -> Result<Flow> {
    let (call, list) = x.argument_list();
    // SAFETY: as in `add_argument`.
    let (func, list) = unsafe { ((*call).func, &mut *list) };
    if func.by_reference != 0 && x.ins.kind(Field::C) == Kind::Var {
        // SAFETY: a variable is always valid.
        bind_spread_elements(func, list.len() as u32, unsafe { &mut *x.ins.slot(x.fp, Field::C) });
    }
    let source = x.value(Field::C);
    if let Some(array) = source.as_array().filter(|array| array.is_plain_list())
        && func.by_reference == 0
        && list.storage().is_packed()
    {
        if list.is_empty() {
            list.clone_from(array)
        } else {
            list.append_list(array)
        }
        return Ok(Flow::Next);
    }
    let mut has_named = false;
    let mut add = |vm: &mut Vm, key: KeyRef<'_>, value: &Value, is_traversed: bool| {
        let name = if let KeyRef::Str(name) = key { Some(name) } else { None };
        if name.is_none() && has_named {
            return Err(vm.error("Cannot use positional argument after named argument during unpacking"));
        }
        has_named |= name.is_some();
        let position = arguments::position_of(func, name, list);
        let mut value = if func.takes_by_reference(position) && !is_traversed { value.clone() } else { value.copied() };
        if func.takes_by_reference(position) {
            if is_traversed && !arguments::prefers_reference(func, position) {
                let (number, how) = (position + 1, "by unpacking a Traversable, passing by-value instead");
                vm.warning(format_args!("Cannot pass by-reference argument {number} of {func}() {how}"));
            }
            value.make_reference();
        }
        vm.add_argument(list, name, value)
    };
    match source.view() {
        View::Array(array) => array.iter().try_for_each(|(key, value)| add(x.vm, key, value, false))?,
        View::Object(object) if object.class().is_traversable() => {
            let mut iterator = x.vm.iterator_of(object)?;
            iterator.rewind(x.vm)?;
            while let Some(value) = iterator.current(x.vm)? {
                let key = iterator.key(x.vm)?;
                let key = key.as_int().map(KeyRef::Int).or(key.as_str().map(KeyRef::normalized));
                let key = key.ok_or_else(|| x.vm.error("Keys must be of type int|string during argument unpacking"))?;
                add(x.vm, key, &value, true)?;
                iterator.next(x.vm)?;
            }
        }
        _ => {
            let given = ops::value_name(&source);
            return Err(x.vm.type_error(format_args!("Only arrays and Traversables can be unpacked, {given} given")));
        }
    }
    Ok(Flow::Next)
}

/// Makes references of the elements of a spread variable that go to by-reference parameters.
fn bind_spread_elements(func: &Func, first: u32, variable: &mut Value) {
    let Some(array) = variable.target_mut().as_array_mut() else { return };
    let position = |(key, index): (KeyRef<'_>, u32)| match key {
        KeyRef::Str(name) => arguments::position_of_named(func, name),
        KeyRef::Int(_) => index,
    };
    let wanted: alloc::vec::Vec<bool> =
        array.keys().zip(first..).map(|at| func.takes_by_reference(position(at))).collect();
    if wanted.contains(&true) {
        for (element, _) in array.values_mut().zip(wanted).filter(|&(_, wanted)| wanted) {
            element.make_reference();
        }
    }
}

unsafe fn start_with_list(x: &mut Exec<'_>, callee: *mut Frame, list: Array) -> Result<Flow> {
    x.vm.give_call_notices((*callee).func, x.is_used(Field::Dst)).inspect_err(|_| Frame::release_header(callee))?;
    x.vm.bind_list(callee, list)?;
    start(x, callee)
}

pub(super) fn call_with_list(x: &mut Exec<'_>, _result: CallResult) -> Result<Flow> {
    let (callee, list) = x.argument_list();
    // SAFETY: the call is complete, and it is the topmost.
    unsafe { start_with_list(x, callee, list.read()) }
}

pub(super) fn call_with_names(x: &mut Exec<'_>) -> Result<Flow> {
    let (callee, names) = (x.call_frame(Field::A), x.take(Field::B).into_array().unwrap_or_default());
    // SAFETY: the call is complete, with an argument for each name, and it is the topmost.
    unsafe {
        let func = (*callee).func;
        for ((key, is_result), index) in names.iter().zip(0..).filter(|_| func.by_reference != 0) {
            let position = if let KeyRef::Str(name) = key { arguments::position_of_named(func, name) } else { index };
            force_reference(x.vm, func, position, &mut *(*callee).slot(index), ops::is_truthy(is_result))
                .inspect_err(|_| arguments::abandon(callee))?;
        }
        let mut list = names.clone();
        list.values_mut().zip(0..).for_each(|(value, index)| value.set((*callee).slot(index).read()));
        start_with_list(x, callee, list)
    }
}

pub(super) fn return_value(x: &mut Exec<'_>, check: ReturnCheck) -> Result<Flow> {
    let value = match check {
        ReturnCheck::Checked => checked_result(x)?,
        ReturnCheck::Unchecked => x.value_or_reference(Field::A),
    };
    x.vm.check().map(|()| Flow::Return(value))
}

fn checked_result(x: &mut Exec<'_>) -> Result<Value> {
    let value = if x.is_used(Field::A) { x.value_or_reference(Field::A) } else { Value::UNDEF };
    x.vm.check()?;
    // SAFETY: it is the running frame.
    x.vm.check_return(unsafe { &*x.fp }, value)
}

pub(super) fn check_return(x: &mut Exec<'_>) -> Result<Flow> {
    let value = checked_result(x)?;
    x.store(value)
}
