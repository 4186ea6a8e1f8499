//! Closures and function declarations.

use phpr_bytecode::{FunctionDecl, Passing};
use phpr_value::Value;

use crate::callable::closure_slot;
use crate::code::Field;
use crate::frame::class_as_this;
use crate::interp::exec::{Exec, Flow};
use crate::{Callable, Frame, Func, Result};

fn nested_function(x: &Exec<'_>) -> &'static FunctionDecl {
    &x.frame().func.decl.tables.functions[x.ins.number(Field::A) as usize]
}

/// `cache[0]` is the function instance: a body belongs to one scope, so it never changes.
pub(super) fn make_closure(x: &mut Exec<'_>) -> Result<Flow> {
    if x.ins.cache[0].get() == 0 {
        let func = x.vm.instance_of(nested_function(x), x.frame().func.scope);
        x.ins.cache[0].set(core::ptr::from_ref(func).expose_provenance());
    }
    // SAFETY: the cache was filled above, and function instances are never freed.
    let func: &'static Func = unsafe { &*core::ptr::with_exposed_provenance(x.ins.cache[0].get()) };
    let this = match func.is_static() {
        true => x.frame().called_class().map_or(Value::NULL, class_as_this),
        false => x.frame().this.clone(),
    };
    let closure = x.vm.new_closure(func, this);
    for (capture, index) in func.decl.captures.iter().zip(closure_slot::CAPTURES..) {
        // SAFETY: it is a variable of the running frame, and is not borrowed while the warning is reported.
        let variable = unsafe { &mut *x.frame().slot(capture.outer.0) };
        let value = match capture.passing {
            Passing::ByReference => variable.make_reference().into(),
            Passing::ByValue if variable.is_undef() && !capture.implicit => {
                let name = &x.frame().func.decl.tables.variables[capture.outer.0 as usize];
                x.vm.warning(format_args!("Undefined variable ${name}"));
                Value::NULL
            }
            Passing::ByValue => variable.copied(),
        };
        closure.replace_slot(index, value);
    }
    x.store(closure)
}

pub(super) fn callable_from_call(x: &mut Exec<'_>) -> Result<Flow> {
    let header = x.ins.slot(x.fp, Field::A).cast::<Frame>();
    // SAFETY: the operand is a prepared call with no arguments, which this instruction consumes.
    let callable = unsafe {
        let call = &*header;
        let magic_name = call.magic_name().cloned();
        let callable =
            Callable { func: call.func, this: call.this.clone(), closure: call.closure().cloned(), magic_name };
        Frame::release_header(header);
        callable
    };
    if callable.magic_name.is_some() && x.vm.in_constant_expression() {
        return Err(x.vm.error(
            "Creating a callable for the magic __callStatic() method is not supported in constant expressions",
        ));
    }
    let closure = x.vm.closure_from(callable);
    x.store(closure)
}

pub(super) fn declare_function(x: &mut Exec<'_>) -> Result<Flow> {
    x.vm.declare_function(nested_function(x)).map(|()| Flow::Next)
}
