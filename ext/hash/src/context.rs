//! Hashing in pieces.

use alloc::boxed::Box;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use crate::algorithm::{Algorithm, Hasher};
use crate::oneshot::{present, start};

pub const HASH_HMAC: i64 = 1;

pub struct HashContext {
    algo: Str,
    /// `None` once finalized.
    hasher: Option<Box<dyn Hasher>>,
}

impl NativeData for HashContext {
    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(Self { algo: self.algo.clone(), hasher: self.hasher.as_ref().map(|hasher| hasher.duplicate()) }))
    }
}

/// PHP's serialized form is the memory of its own implementations.
static HANDLERS: ObjectHandlers = ObjectHandlers { serializable: false, ..ObjectHandlers::DEFAULT };

#[php_class(final, handlers = HANDLERS)]
impl HashContext {
    #[php(private)]
    fn __construct(vm: &mut Vm, _this: &Object) -> Result {
        Err(vm.throw_new("Exception", "Illegal call to private/final constructor"))
    }

    fn __debug_info(this: &Object) -> Array {
        let mut shown = Array::new();
        shown.set_named("algo", this.native::<Self>().map(|context| context.algo.clone()));
        shown
    }
}

fn with_hasher<T>(
    vm: &mut Vm,
    context: &Object,
    action: impl FnOnce(&mut Option<Box<dyn Hasher>>) -> Option<T>,
) -> Result<T> {
    let result = context.native::<HashContext>().and_then(|mut context| action(&mut context.hasher));
    result.ok_or_else(|| vm.argument_type_error(1, "must be a valid, non-finalized HashContext"))
}

#[php_function(returns = "HashContext")]
fn hash_init(
    vm: &mut Vm,
    algo: &Str,
    #[default(0)] flags: i64,
    #[sensitive]
    #[default("")]
    key: &[u8],
    #[default([])] options: &Array,
) -> Result<Object> {
    let mut hasher = start(vm, algo, options)?;
    if flags & HASH_HMAC != 0 {
        let keyed = Algorithm::named(algo).and_then(|algorithm| algorithm.start_hmac(key));
        hasher = keyed
            .ok_or_else(|| vm.argument_error(1, "must be a cryptographic hashing algorithm if HMAC is requested"))?;
        if key.is_empty() {
            return Err(vm.argument_error(3, "must not be empty when HMAC is requested"));
        }
    }
    let class = vm.builtin_class(HashContext::CLASS);
    let context = vm.instantiate(class)?;
    context.set_native(Box::new(HashContext { algo: algo.to_lowercase(), hasher: Some(hasher) }));
    Ok(context)
}

#[php_function(returns = "true")]
pub fn hash_update(vm: &mut Vm, #[ty("HashContext")] context: &Object, data: &[u8]) -> Result<bool> {
    with_hasher(vm, context, |hasher| hasher.as_mut().map(|hasher| hasher.update(data))).map(|()| true)
}

#[php_function]
fn hash_final(vm: &mut Vm, #[ty("HashContext")] context: &Object, #[default(false)] binary: bool) -> Result<Str> {
    Ok(present(&with_hasher(vm, context, Option::take)?.finish(), binary))
}

#[php_function(returns = "HashContext")]
fn hash_copy(vm: &mut Vm, #[ty("HashContext")] context: &Object) -> Result<Object> {
    hash_update(vm, context, b"")?;
    vm.clone_object(context)
}
