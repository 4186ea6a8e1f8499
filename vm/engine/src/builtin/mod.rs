//! Built-ins: the static descriptors that the declaration macros emit.
//!
//! Start-up builds nothing for them. A function's or a class's declaration is derived from its descriptor when a
//! script first names it.

mod arguments;
mod declaration;
#[doc(hidden)]
pub mod extract;
mod index;
mod internal_iterator;

use core::any::Any;

pub(crate) use self::index::Index;
pub use arguments::coerce_and_run;
pub use declaration::parse_type;
pub use internal_iterator::InternalIterator;
use phpr_bytecode::{ClassKind, Modifiers, Visibility};
use phpr_value::{Array, TagSet, Value};

use crate::class::ObjectHandlers;
use crate::{Frame, Result, Vm};

/// The frame is linked and holds the arguments, which the caller owns and releases. The function checks their number.
/// An absent result means that it threw. Traces call it directly; make one with [`run_as_builtin`].
pub type BuiltinFn = extern "C" fn(&mut Vm, &Frame) -> Value;

/// Runs `body` with `frame` as the running one.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn run_as_builtin(vm: &mut Vm, frame: &Frame, body: fn(&mut Vm, &Frame, &[Value]) -> Result<Value>) -> Value {
    vm.fp = core::ptr::with_exposed_provenance_mut(core::ptr::from_ref(frame).addr());
    // SAFETY: a built-in's arguments stay in their slots until it returns.
    let result = body(vm, frame, unsafe { core::slice::from_raw_parts(frame.slot(0), frame.argc as usize) });
    vm.fp = frame.caller;
    match result {
        Ok(value) if vm.unwinding.is_none() => value,
        thrown => failure(vm, thrown.unwrap_or(Value::UNDEF)),
    }
}

#[cold]
#[inline(never)]
fn failure(vm: &mut Vm, _unwanted: Value) -> Value {
    vm.interp.resume = core::ptr::null();
    Value::UNDEF
}

pub struct Extension {
    pub name: &'static str,
    pub functions: &'static [&'static BuiltinFunction],
    pub classes: &'static [&'static BuiltinClass],
    pub constants: &'static [(&'static str, ConstantValue)],
    /// Names and defaults.
    pub ini: &'static [(&'static str, Option<&'static str>)],
    /// For those of its settings that a running script cannot change: PHP's mask of where they can be.
    pub ini_access: &'static [(&'static str, u8)],
    /// For those of its settings that refuse some values, or that warn.
    pub ini_validators: &'static [(&'static str, crate::runtime::Validator)],
    /// Runs just before the main script, once the superglobals are filled.
    pub on_request_start: Option<fn(&mut Vm) -> Result>,
    pub on_request_end: Option<fn(&mut Vm)>,
    /// What it adds to other extensions, such as stream wrappers. They find it by its type, with [`Vm::provided`].
    pub provides: &'static [&'static (dyn Any + Sync)],
    /// What it says of itself to `ReflectionExtension::info`, if more than that it is enabled.
    pub info: Option<fn(&mut Vm) -> InfoRows>,
}

/// Labels and their values.
pub type InfoRows = alloc::vec::Vec<(&'static str, phpr_value::Str)>;

/// Provided by an extension that raises [`Interrupt::Signal`](phpr_value::heap::Interrupt), to serve it.
pub struct SignalDispatcher(pub fn(&mut Vm) -> Result);

#[derive(Clone, Copy)]
pub enum ConstantValue {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'static str),
    EmptyArray,
    Computed(fn(&mut Vm) -> Value),
    /// An integer whose every use is reported.
    Deprecated(i64, &'static Deprecation),
    DeprecatedStr(&'static DeprecatedStr),
}

/// A string constant whose every use is reported.
pub struct DeprecatedStr(pub &'static str, pub Deprecation);

pub struct BuiltinFunction {
    pub name: &'static str,
    pub handler: BuiltinFn,
    pub params: &'static [BuiltinParam],
    /// In PHP's syntax; empty for none.
    pub return_type: &'static str,
    /// An override may lack the return type, with a deprecation.
    pub tentative_return: bool,
    pub deprecation: Option<Deprecation>,
    /// The message of its `NoDiscard` attribute.
    pub no_discard: Option<&'static &'static str>,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    /// Given arguments of which none is or holds an object or a reference, it runs no PHP code except through
    /// diagnostics, and changes no value. It may use its extension's state, so calls cannot be folded or merged.
    pub pure: bool,
}

/// Becomes a `Deprecated` attribute of the declaration.
#[derive(Clone, Copy)]
pub struct Deprecation {
    pub since: Option<&'static str>,
    pub message: Option<&'static str>,
}

pub struct BuiltinParam {
    pub name: &'static str,
    /// In PHP's syntax, or `resource`, which is checked but not declared.
    pub type_name: &'static str,
    /// The tags that pass with no coercion or further check.
    pub tags: TagSet,
    /// Some optional parameters have no default that PHP could spell.
    pub default: Option<ConstantValue>,
    /// The PHP constant that the default is, for signatures and Reflection.
    pub default_name: Option<&'static str>,
    pub optional: bool,
    /// Backtraces hide its argument.
    pub sensitive: bool,
    pub by_reference: bool,
    /// By reference if it can be, with no complaint if not.
    pub prefers_reference: bool,
    pub variadic: bool,
}

pub struct BuiltinProperty {
    pub name: &'static str,
    pub type_name: &'static str,
    pub visibility: Visibility,
    pub modifiers: Modifiers,
    pub default: Option<ConstantValue>,
    /// It has no slot: the class's `overload` answers for it.
    pub is_virtual: bool,
}

pub struct BuiltinClass {
    pub name: &'static str,
    pub kind: ClassKind,
    pub modifiers: Modifiers,
    pub parent: Option<&'static str>,
    pub interfaces: &'static [&'static str],
    /// For an enum, its cases, with null for no backing value.
    pub constants: &'static [(&'static str, ConstantValue)],
    pub properties: &'static [BuiltinProperty],
    pub methods: &'static [&'static BuiltinFunction],
    /// `None` inherits the parent's.
    pub handlers: Option<&'static ObjectHandlers>,
}

impl Extension {
    /// To fill in what a table leaves out.
    pub const EMPTY: Self = Self {
        name: "",
        functions: &[],
        classes: &[],
        constants: &[],
        ini: &[],
        ini_access: &[],
        ini_validators: &[],
        on_request_start: None,
        on_request_end: None,
        provides: &[],
        info: None,
    };
}

impl Vm {
    /// Everything of one type that the extensions provide.
    pub fn provided<T: Any>(&self) -> impl Iterator<Item = &'static T> + use<T> {
        let all = self.provided.clone();
        let items = (0..all.len()).map(move |index| all[index]);
        items.filter(|&(kind, _)| kind == core::any::TypeId::of::<T>()).filter_map(|(_, item)| item.downcast_ref())
    }
}

impl ConstantValue {
    pub fn get(self, vm: &mut Vm) -> Value {
        match self {
            Self::Computed(compute) => compute(vm),
            _ => self.plain(),
        }
    }

    /// The value, or null if it must be computed.
    #[inline(always)]
    pub fn plain(self) -> Value {
        match self {
            Self::Null | Self::Computed(_) => Value::NULL,
            Self::Bool(value) => value.into(),
            Self::Int(value) | Self::Deprecated(value, _) => value.into(),
            Self::Float(value) => value.into(),
            Self::Str(text) | Self::DeprecatedStr(&DeprecatedStr(text, _)) => phpr_value::Str::intern(text).into(),
            Self::EmptyArray => Array::new().into(),
        }
    }

    /// The value, if a compiler may put it in the place of the constant's name.
    pub fn fixed(self) -> Option<Value> {
        (!matches!(self, Self::Computed(_) | Self::Deprecated(..) | Self::DeprecatedStr(_))).then(|| self.plain())
    }
}

/// Makes a [`ConstantValue`] of a Rust constant, which a trait cannot do at compile time.
pub struct Constant<T>(pub T);

macro_rules! constant_types {
    ($($rust:ty => $variant:ident),*) => {$(
        impl Constant<$rust> {
            #[inline(always)]
            pub const fn value(self) -> ConstantValue {
                ConstantValue::$variant(self.0)
            }
        }
    )*};
}

constant_types!(bool => Bool, i64 => Int, f64 => Float, &'static str => Str, &'static DeprecatedStr => DeprecatedStr);

impl Constant<ConstantValue> {
    pub const fn value(self) -> ConstantValue {
        self.0
    }
}

/// As a built-in's return type, `T|false`.
pub type OrFalse<T> = Option<T>;

#[inline(always)]
pub fn or_false(value: OrFalse<impl Into<Value>>) -> Value {
    value.map_or(Value::FALSE, Into::into)
}

/// The handler of a method that has no body.
pub extern "C" fn abstract_method(vm: &mut Vm, frame: &Frame) -> Value {
    run_as_builtin(
        vm,
        frame,
        |vm, frame, _| Err(vm.error(format_args!("Cannot call abstract method {}()", frame.func))),
    )
}
