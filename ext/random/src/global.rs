//! The functions that share one generator, and those that need none.

use phpr_engine::prelude::*;

use crate::generators::{MersenneTwister, Twist};
use crate::source::{Entropy, Source};

pub const MT_RAND_MT19937: i64 = 0;
pub const MT_RAND_PHP: i64 = 1;
pub const LEGACY_DEPRECATION: &str = "The MT_RAND_PHP variant of Mt19937 is deprecated";

#[derive(Default)]
struct Global(Option<MersenneTwister>);

fn fresh_seed(vm: &mut Vm) -> u32 {
    // Without a source of entropy, the clock has to do.
    let mut seed = vm.host.now().subsec_nanos().to_le_bytes();
    vm.host.fill_random(&mut seed);
    u32::from_le_bytes(seed)
}

#[inline]
fn with_twister<T>(vm: &mut Vm, action: impl FnOnce(&mut MersenneTwister) -> T) -> T {
    if let Some(twister) = &mut vm.state::<Global>().0 {
        return action(twister);
    }
    action(seed_by_itself(vm))
}

#[cold]
fn seed_by_itself(vm: &mut Vm) -> &mut MersenneTwister {
    let seed = fresh_seed(vm);
    vm.state::<Global>().0.insert(MersenneTwister::new(seed, Twist::Correct))
}

struct Shared;

impl Source for Shared {
    #[inline]
    fn draw(&mut self, vm: &mut Vm) -> Result<(u64, usize)> {
        Ok((with_twister(vm, MersenneTwister::next_word).into(), 4))
    }
}

#[php_function]
fn mt_srand(
    vm: &mut Vm,
    seed: Option<i64>,
    #[default(MT_RAND_MT19937)]
    #[constant("MT_RAND_MT19937")]
    mode: i64,
) {
    if mode == MT_RAND_PHP {
        vm.deprecated(LEGACY_DEPRECATION);
    }
    let seed = seed.map_or_else(|| fresh_seed(vm), |seed| seed as u32);
    vm.state::<Global>().0 =
        Some(MersenneTwister::new(seed, if mode == MT_RAND_PHP { Twist::Legacy } else { Twist::Correct }));
}

#[inline]
fn in_range(vm: &mut Vm, min: i64, max: i64) -> Result<i64> {
    let legacy = with_twister(vm, |twister| (twister.twist == Twist::Legacy).then(|| twister.scaled(min, max)));
    legacy.map_or_else(|| Shared.between(vm, min, max), Ok)
}

fn without_range(vm: &mut Vm, frame: &Frame) -> Result<i64> {
    if frame.args().is_empty() {
        return Ok((with_twister(vm, MersenneTwister::next_word) >> 1).into());
    }
    Err(vm.throw_new("ArgumentCountError", format_args!("{}() expects exactly 2 arguments, 1 given", frame.func)))
}

#[php_function(pure)]
fn mt_rand(vm: &mut Vm, frame: &Frame, #[optional] min: Option<i64>, #[optional] max: Option<i64>) -> Result<i64> {
    match min.zip(max) {
        Some((min, max)) if max < min => {
            Err(vm.argument_error(2, "must be greater than or equal to argument #1 ($min)"))
        }
        Some((min, max)) => in_range(vm, min, max),
        None => without_range(vm, frame),
    }
}

#[php_function(pure)]
fn rand(vm: &mut Vm, frame: &Frame, #[optional] min: Option<i64>, #[optional] max: Option<i64>) -> Result<i64> {
    match min.zip(max) {
        Some((first, second)) => in_range(vm, first.min(second), first.max(second)),
        None => without_range(vm, frame),
    }
}

#[php_function(pure)]
fn mt_getrandmax() -> i32 {
    i32::MAX
}

#[php_function(deprecated(since = "8.4", message = "use \\Random\\Randomizer::getFloat() instead"))]
fn lcg_value(vm: &mut Vm) -> f64 {
    (f64::from(fresh_seed(vm)) + 0.5) / 4_294_967_296.0
}

#[php_function]
fn random_bytes(vm: &mut Vm, length: i64) -> Result<Str> {
    if length < 1 {
        return Err(vm.argument_error(1, "must be greater than 0"));
    }
    let mut bytes = Str::build(phpr_ext_strings::bytes::reserve(vm, 1, length, 0)?, |_| {});
    Entropy::fill(vm, bytes.make_mut()).map(|()| bytes)
}

#[php_function]
fn random_int(vm: &mut Vm, min: i64, max: i64) -> Result<i64> {
    if min > max {
        return Err(vm.argument_error(1, "must be less than or equal to argument #2 ($max)"));
    }
    Entropy.between(vm, min, max)
}

#[php_function(returns = "true")]
fn shuffle(vm: &mut Vm, #[ty("array")] array: &Ref) -> Result<bool> {
    let shuffled = Shared.shuffled_array(vm, &array.get().as_array().cloned().unwrap_or_default())?;
    array.replace(shuffled.into());
    Ok(true)
}

#[php_function]
fn str_shuffle(vm: &mut Vm, string: &Str) -> Result<Str> {
    Shared.shuffled_bytes(vm, string)
}

#[php_function(returns = "array|string|int")]
fn array_rand(vm: &mut Vm, array: &Array, #[default(1)] num: i64) -> Result<Value> {
    let mut keys = Shared.pick_keys(vm, array, num)?;
    Ok(if num == 1 { keys.pop().into() } else { keys.into() })
}
