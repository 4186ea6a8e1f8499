//! `Throwable`, and the exception classes of the language itself.

use super::ErrorLevel;
use super::exception::{Field, record_origin};
use crate::class::{ObjectHandlers, Purpose};
use crate::prelude::*;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    create: Some(record_origin),
    properties: Some(reveal_trace),
    compare: Some(compare),
    cloneable: false,
    ..ObjectHandlers::DEFAULT
};

fn reveal_trace(vm: &mut Vm, exception: &Object, _purpose: Purpose) -> Result<Option<Array>> {
    vm.exception_trace(exception);
    Ok(None)
}

fn compare(vm: &mut Vm, left: &Value, right: &Value) -> Result<Option<core::cmp::Ordering>> {
    for exception in [left, right].into_iter().filter_map(Value::as_object) {
        vm.exception_trace(exception);
    }
    vm.compare_ordinarily(left, right).map(Some)
}

/// What was left out keeps the default that a subclass may have declared.
#[inline]
fn initialize(exception: &Object, frame: &Frame, message: &Str, code: i64, previous: Option<&Object>) {
    if frame.argc > 0 {
        Field::Message.set(exception, message);
    }
    if code != 0 {
        Field::Code.set(exception, code);
    }
    if let Some(previous) = previous {
        Field::Previous.set(exception, previous);
    }
}

pub struct Throwable;

#[php_class(interface, implements("Stringable"), firm_returns)]
impl Throwable {
    fn get_message(this: &Object) -> Str;
    #[php(returns = "")]
    fn get_code(this: &Object) -> Value;
    fn get_file(this: &Object) -> Str;
    fn get_line(this: &Object) -> i64;
    fn get_trace(this: &Object) -> Array;
    #[php(returns = "?Throwable")]
    fn get_previous(this: &Object) -> Value;
    fn get_trace_as_string(this: &Object) -> Str;
}

/// `Exception` and `Error` are unrelated classes with the same members, in the order of [`Field`].
macro_rules! root_class {
    ($name:ident) => {
        pub struct $name;

        #[php_class(implements("Throwable"), handlers = HANDLERS)]
        #[property(name = "message", protected, default = "")]
        #[property(name = "string", ty = "string", private, default = "")]
        #[property(name = "code", protected, default = 0)]
        #[property(name = "file", ty = "string", protected, default = "")]
        #[property(name = "line", ty = "int", protected, default = 0)]
        #[property(name = "trace", ty = "array", private, default = [])]
        #[property(name = "previous", ty = "?Throwable", private, default = null)]
        impl $name {
            #[php(private, firm_return)]
            fn __clone(vm: &mut Vm, this: &Object) -> Result {
                Err(vm.error(format_args!("Trying to clone an uncloneable object of class {}", this.class())))
            }

            fn __construct(
                this: &Object,
                frame: &Frame,
                #[default("")] message: &Str,
                #[default(0)] code: i64,
                #[ty("?Throwable")] previous: Option<&Object>,
            ) {
                initialize(this, frame, message, code, previous);
            }

            #[php(returns = "")]
            fn __wakeup(this: &Object) {
                for (field, tag) in [(Field::Message, Tag::Str), (Field::Code, Tag::Int)] {
                    if ![tag, Tag::Null].contains(&field.get(this).tag()) {
                        field.set(this, Value::UNDEF);
                    }
                }
            }

            #[php(final)]
            fn get_message(vm: &mut Vm, this: &Object) -> Result<Str> {
                vm.to_str(&Field::Message.get(this))
            }

            #[php(final, returns = "")]
            fn get_code(this: &Object) -> Value {
                Field::Code.get(this)
            }

            #[php(final)]
            fn get_file(vm: &mut Vm, this: &Object) -> Result<Str> {
                vm.to_str(&Field::File.get(this))
            }

            #[php(final)]
            fn get_line(vm: &mut Vm, this: &Object) -> i64 {
                vm.to_int(&Field::Line.get(this))
            }

            #[php(final)]
            fn get_trace(vm: &mut Vm, this: &Object) -> Array {
                vm.exception_trace(this)
            }

            #[php(final, returns = "?Throwable")]
            fn get_previous(this: &Object) -> Value {
                Field::Previous.get(this)
            }

            #[php(final)]
            fn get_trace_as_string(vm: &mut Vm, this: &Object) -> Str {
                vm.trace_as_string(this)
            }

            fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
                vm.describe_exception(this).inspect(|text| Field::Text.set(this, text))
            }
        }
    };
}

root_class!(Exception);
root_class!(Error);

pub struct ErrorException;

#[php_class(extends = "Exception")]
#[property(name = "severity", ty = "int", protected, default = ErrorLevel::ERROR.bits())]
impl ErrorException {
    #[allow(clippy::too_many_arguments)]
    fn __construct(
        this: &Object,
        frame: &Frame,
        #[default("")] message: &Str,
        #[default(0)] code: i64,
        #[default(ErrorLevel::ERROR.bits())]
        #[constant("E_ERROR")]
        severity: i64,
        filename: Option<&Str>,
        line: Option<i64>,
        #[ty("?Throwable")] previous: Option<&Object>,
    ) {
        initialize(this, frame, message, code, previous);
        Field::Severity.set(this, severity);
        if let Some(filename) = filename {
            Field::File.set(this, filename);
        }
        if let Some(line) = line.or(filename.map(|_| 0)) {
            Field::Line.set(this, line);
        }
    }

    #[php(final)]
    fn get_severity(vm: &mut Vm, this: &Object) -> i64 {
        vm.to_int(&Field::Severity.get(this))
    }
}

/// Declares classes that add nothing to their parents but their names.
#[macro_export]
macro_rules! subclasses {
    ($($name:ident extends $parent:tt,)*) => {$(
        pub struct $name;

        #[php_class(extends = $parent)]
        impl $name {}
    )*};
}

subclasses! {
    CompileError extends "Error",
    ParseError extends "CompileError",
    TypeError extends "Error",
    ArgumentCountError extends "TypeError",
    ValueError extends "Error",
    ArithmeticError extends "Error",
    DivisionByZeroError extends "ArithmeticError",
    UnhandledMatchError extends "Error",
    RequestParseBodyException extends "Exception",
}
