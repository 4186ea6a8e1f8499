//! The classes in `Random\Engine`.

use alloc::boxed::Box;
use alloc::vec::Vec;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_ext_strings::bytes::hex_byte;
use phpr_ext_strings::transfer::bin2hex;

use crate::generators::{MersenneTwister, Pcg, Twist, Xoshiro};
use crate::global::{LEGACY_DEPRECATION, MT_RAND_MT19937, MT_RAND_PHP};
use crate::source::{Entropy, Source};

#[derive(Clone)]
pub enum Generator {
    Twister(Box<MersenneTwister>),
    Pcg(Pcg),
    Xoshiro(Xoshiro),
}

impl NativeData for Generator {
    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(self.clone()))
    }
}

/// Any object that implements `Random\Engine`.
pub struct EngineObject(pub Object);

impl Source for EngineObject {
    fn draw(&mut self, vm: &mut Vm) -> Result<(u64, usize)> {
        match self.0.native::<Generator>().as_deref_mut() {
            Some(Generator::Twister(twister)) => return Ok((twister.next_word().into(), 4)),
            Some(Generator::Pcg(pcg)) => return Ok((pcg.next_word(), 8)),
            Some(Generator::Xoshiro(xoshiro)) => return Ok((xoshiro.next_word(), 8)),
            None => {}
        }
        // A seeded engine that has no state would call this again.
        let method = self.0.class().method(&static_str!("generate"));
        let method = method.filter(|method| method.builtin.is_none() || *self.0.class_name() == *Secure::CLASS.name);
        let method = method.ok_or_else(|| vm.error("The random engine is not initialized"))?;
        let bytes = vm.call_method(&self.0, method, &[])?.into_target().into_str().unwrap_or_default();
        if bytes.is_empty() {
            return Err(
                vm.throw_new("Random\\BrokenRandomEngineError", "A random engine must return a non-empty string")
            );
        }
        let bytes = &bytes[..bytes.len().min(8)];
        Ok((bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)), bytes.len()))
    }
}

fn generate(vm: &mut Vm, this: &Object) -> Result<Str> {
    EngineObject(this.clone()).draw(vm).map(|(bits, size)| Str::new(&bits.to_le_bytes()[..size]))
}

fn states(this: &Object) -> Array {
    let hex = |word: u64| bin2hex(&word.to_le_bytes());
    match this.native::<Generator>().as_deref() {
        Some(Generator::Twister(twister)) => {
            let words = twister.words.iter().map(|word| Value::from(bin2hex(&word.to_le_bytes())));
            words.chain([twister.used.into(), (twister.twist as i64).into()]).collect()
        }
        Some(Generator::Pcg(Pcg(state))) => [(state >> 64) as u64, *state as u64].map(hex).into_iter().collect(),
        Some(Generator::Xoshiro(Xoshiro(words))) => words.map(hex).into_iter().collect(),
        None => Array::new(),
    }
}

fn words<const COUNT: usize>(states: &[&Value], size: usize) -> Option<[u64; COUNT]> {
    let word = |state: &&Value| {
        let pairs = state.as_str().filter(|hex| hex.len() == 2 * size)?.chunks(2);
        pairs.rev().try_fold(0, |word, pair| Some(word << 8 | u64::from(hex_byte(pair)?)))
    };
    states.iter().map(word).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn unserialize(vm: &mut Vm, this: &Object, data: &Array, read: fn(&[&Value]) -> Option<Generator>) -> Result {
    let part = |index: i64| data.get(index).and_then(Value::as_array).filter(|_| data.len() == 2);
    let states = part(0).filter(|members| members.is_empty()).and(part(1)).filter(|states| states.is_list());
    let generator = states.and_then(|states| read(&states.values().collect::<Vec<_>>()));
    generator.map(|generator| this.set_native(Box::new(generator))).ok_or_else(|| invalid_data(vm, this))
}

pub fn invalid_data(vm: &mut Vm, this: &Object) -> Throw {
    vm.throw_new("Exception", format_args!("Invalid serialization data for {} object", this.class()))
}

/// A seed of `LEN` bytes, given or drawn.
fn seed_bytes<const LEN: usize>(vm: &mut Vm, seed: Option<&Value>) -> Result<[u8; LEN]> {
    let mut bytes = [0; LEN];
    match seed.and_then(Value::as_str) {
        None => Entropy::fill(vm, &mut bytes).map(|()| bytes),
        Some(seed) => seed[..]
            .try_into()
            .map_err(|_| vm.argument_error(1, format_args!("must be a {LEN} byte ({} bit) string", LEN * 8))),
    }
}

static SEEDED: ObjectHandlers = ObjectHandlers { dynamic_properties: false, ..ObjectHandlers::DEFAULT };
static UNSEEDED: ObjectHandlers =
    ObjectHandlers { dynamic_properties: false, cloneable: false, serializable: false, ..ObjectHandlers::DEFAULT };

macro_rules! seeded_engine {
    ($class:ident, $name:literal, $read:expr, { $($methods:tt)* }) => {
        pub struct $class;

        #[php_class(name = $name, final, implements("Random\\Engine"), handlers = SEEDED)]
        impl $class {
            $($methods)*

            fn generate(vm: &mut Vm, this: &Object) -> Result<Str> {
                generate(vm, this)
            }

            fn __serialize(this: &Object) -> Array {
                Array::from_iter([Array::new(), states(this)])
            }

            fn __unserialize(vm: &mut Vm, this: &Object, data: &Array) -> Result {
                unserialize(vm, this, data, $read)
            }

            fn __debug_info(this: &Object) -> Array {
                let mut shown = Array::new();
                shown.set_named("__states", states(this));
                shown
            }
        }
    };
}

fn read_twister(states: &[&Value]) -> Option<Generator> {
    let (words, [used, twist]) = states.split_last_chunk().map(|(rest, last)| (words(rest, 4), last))?;
    let used = usize::try_from(used.as_int()?).ok().filter(|&used| used <= states.len() - 2)?;
    let twist = [Twist::Correct, Twist::Legacy].into_iter().find(|&known| twist.as_int() == Some(known as i64))?;
    Some(Generator::Twister(Box::new(MersenneTwister { words: words?.map(|word| word as u32), used, twist })))
}

seeded_engine!(Mt19937, "Random\\Engine\\Mt19937", read_twister, {
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        seed: Option<i64>,
        #[default(MT_RAND_MT19937)]
        #[constant("MT_RAND_MT19937")]
        mode: i64,
    ) -> Result {
        let twist = match mode {
            MT_RAND_MT19937 => Twist::Correct,
            MT_RAND_PHP => Twist::Legacy,
            _ => return Err(vm.argument_error(2, "must be either MT_RAND_MT19937 or MT_RAND_PHP")),
        };
        if twist == Twist::Legacy {
            vm.deprecated(LEGACY_DEPRECATION);
        }
        let seed = seed.map_or_else(|| Entropy.bytes(vm, 4), |seed| Ok(seed as u64))?;
        this.set_native(Box::new(Generator::Twister(Box::new(MersenneTwister::new(seed as u32, twist)))));
        Ok(())
    }
});

fn read_pcg(states: &[&Value]) -> Option<Generator> {
    words(states, 8).map(|[high, low]| Generator::Pcg(Pcg(u128::from(high) << 64 | u128::from(low))))
}

seeded_engine!(PcgOneseq128XslRr64, "Random\\Engine\\PcgOneseq128XslRr64", read_pcg, {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("string|int")] seed: Option<&Value>) -> Result {
        let seed = match seed.and_then(Value::as_int) {
            Some(number) => (number as u64).into(),
            None => u128::from_le_bytes(seed_bytes(vm, seed)?).rotate_left(64),
        };
        this.set_native(Box::new(Generator::Pcg(Pcg::new(seed))));
        Ok(())
    }

    fn jump(vm: &mut Vm, this: &Object, advance: i64) -> Result {
        let advance = u64::try_from(advance).map_err(|_| vm.argument_error(1, "must be greater than or equal to 0"))?;
        if let Some(Generator::Pcg(pcg)) = this.native().as_deref_mut() {
            pcg.jump(advance);
        }
        Ok(())
    }
});

fn read_xoshiro(states: &[&Value]) -> Option<Generator> {
    words(states, 8).filter(|words| *words != [0; 4]).map(|words| Generator::Xoshiro(Xoshiro(words)))
}

fn jump_xoshiro(this: &Object, polynomial: [u64; 4]) {
    if let Some(Generator::Xoshiro(xoshiro)) = this.native().as_deref_mut() {
        xoshiro.jump(polynomial);
    }
}

seeded_engine!(Xoshiro256StarStar, "Random\\Engine\\Xoshiro256StarStar", read_xoshiro, {
    fn __construct(vm: &mut Vm, this: &Object, #[ty("string|int")] seed: Option<&Value>) -> Result {
        let xoshiro = match seed.and_then(Value::as_int) {
            Some(number) => Xoshiro::new(number as u64),
            None => {
                let bytes = seed_bytes::<32>(vm, seed)?;
                Xoshiro(core::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index])))
            }
        };
        if xoshiro.0 == [0; 4] {
            return Err(vm.argument_error(1, "must not consist entirely of NUL bytes"));
        }
        this.set_native(Box::new(Generator::Xoshiro(xoshiro)));
        Ok(())
    }

    fn jump(this: &Object) {
        jump_xoshiro(this, Xoshiro::JUMP);
    }

    fn jump_long(this: &Object) {
        jump_xoshiro(this, Xoshiro::LONG_JUMP);
    }
});

pub struct Secure;

#[php_class(name = "Random\\Engine\\Secure", final, implements("Random\\CryptoSafeEngine"), handlers = UNSEEDED)]
impl Secure {
    fn generate(vm: &mut Vm, _this: &Object) -> Result<Str> {
        Ok(Str::new(&Entropy.bytes(vm, 8)?.to_le_bytes()))
    }
}

pub struct Engine;

#[php_class(name = "Random\\Engine", interface, firm_returns)]
impl Engine {
    fn generate(this: &Object) -> Str;
}

pub struct CryptoSafeEngine;

#[php_class(name = "Random\\CryptoSafeEngine", interface, implements("Random\\Engine"))]
impl CryptoSafeEngine {}

pub struct RandomError;

#[php_class(name = "Random\\RandomError", extends = "Error")]
impl RandomError {}

pub struct BrokenRandomEngineError;

#[php_class(name = "Random\\BrokenRandomEngineError", extends = "Random\\RandomError", final)]
impl BrokenRandomEngineError {}

pub struct RandomException;

#[php_class(name = "Random\\RandomException", extends = "Exception")]
impl RandomException {}
