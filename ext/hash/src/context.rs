//! Hashing in pieces.

use alloc::boxed::Box;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

use crate::algorithm::{Algorithm, Hasher, Seed};
use crate::oneshot::{present, start};
use crate::snapshot::{self, Fault, Snapshot};

pub const HASH_HMAC: i64 = 1;

pub struct HashContext {
    algo: Str,
    flags: i64,
    /// `None` once finalized.
    hasher: Option<Box<dyn Hasher>>,
}

impl NativeData for HashContext {
    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(Self {
            algo: self.algo.clone(),
            flags: self.flags,
            hasher: self.hasher.as_ref().map(|hasher| hasher.duplicate()),
        }))
    }
}

const KEYED: &str = "HashContext with HASH_HMAC option cannot be serialized";
const ILL_FORMED: &str = "Incomplete or ill-formed serialization data";

static HANDLERS: ObjectHandlers = ObjectHandlers {
    duplicate: Some(|vm, this| match this.native::<HashContext>().is_some_and(|context| context.hasher.is_some()) {
        true => Ok(phpr_engine::class::copy_of(this)),
        false => Err(vm.value_error("Cannot clone a finalized HashContext")),
    }),
    ..ObjectHandlers::DEFAULT
};

#[php_class(final, handlers = HANDLERS)]
impl HashContext {
    #[php(private)]
    fn __construct(vm: &mut Vm, _this: &Object) -> Result {
        Err(vm.throw_new("Exception", "Illegal call to private/final constructor"))
    }

    fn __serialize(vm: &mut Vm, this: &Object) -> Result<Array> {
        let parts = this.native::<Self>().map(|context| {
            (context.algo.clone(), context.flags, context.hasher.as_ref().and_then(|hasher| hasher.snapshot()))
        });
        let (algo, flags, state) = parts.unwrap_or_default();
        if flags & HASH_HMAC != 0 {
            return Err(vm.throw_new("Exception", KEYED));
        }
        let Some((algorithm, state)) = Algorithm::named(&algo).zip(state) else {
            return Err(
                vm.throw_new("Exception", format_args!("HashContext for algorithm \"{algo}\" cannot be serialized"))
            );
        };
        let (fields, version) = (state.to_fields(algorithm.layout), snapshot::version(algorithm.layout));
        Ok(Array::from_iter([
            Value::from(algo),
            flags.into(),
            fields.into(),
            version.into(),
            Vm::stored_properties(this).into(),
        ]))
    }

    fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
        if this.native::<Self>().is_some() {
            return Err(vm.throw_new("Exception", "HashContext::__unserialize called on initialized object"));
        }
        let [algo, flags, fields, version, properties] =
            [0, 1, 2, 3, 4].map(|index| data.get(index).map(Value::target));
        let (Some(algo), Some(flags), Some(fields), Some(version), Some(properties)) = (
            algo.and_then(Value::as_str),
            flags.and_then(Value::as_int),
            fields,
            version.and_then(Value::as_int),
            properties.and_then(Value::as_array),
        ) else {
            return Err(vm.throw_new("Exception", ILL_FORMED));
        };
        if flags & HASH_HMAC != 0 {
            return Err(vm.throw_new("Exception", KEYED));
        }
        let algorithm = Algorithm::named(algo).ok_or_else(|| vm.throw_new("Exception", "Unknown hash algorithm"))?;
        let (name, mut hasher) = (algorithm.name, (algorithm.start)(Seed::default()));
        Snapshot::from_fields(algorithm.layout, fields, version)
            .and_then(|state| hasher.restore(&state).ok_or(Fault::Impossible))
            .map_err(|fault| {
                vm.throw_new("Exception", format_args!("{ILL_FORMED} (\"{name}\" code {})", fault.code()))
            })?;
        this.set_native(Box::new(Self { algo: name.into(), flags, hasher: Some(hasher) }));
        properties.iter().try_for_each(|(key, value)| {
            vm.to_str(&key.to_value()).and_then(|key| vm.write_property(this, &key, value.copied()))
        })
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
    let algo = if algo.eq_ignore_ascii_case(b"snefru256") { static_str!("snefru") } else { algo.to_lowercase() };
    context.set_native(Box::new(HashContext { algo, flags, hasher: Some(hasher) }));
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
