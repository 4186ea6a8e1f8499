//! PHP's password hashing.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod crypt;
mod des;

use alloc::format;
use alloc::vec::Vec;

use argon2::{Algorithm, Argon2, Params, Version};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use phpr_engine::prelude::*;
use subtle::ConstantTimeEq;

const PASSWORD_BCRYPT_DEFAULT_COST: i64 = 12;
const PASSWORD_ARGON2_DEFAULT_MEMORY_COST: i64 = 65536;
const PASSWORD_ARGON2_DEFAULT_TIME_COST: i64 = 4;
const PASSWORD_ARGON2_DEFAULT_THREADS: i64 = 1;

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        crypt::crypt,
        password_hash,
        password_verify,
        password_get_info,
        password_needs_rehash,
        password_algos
    ],
    constants: constants![
        CRYPT_SALT_LENGTH = 123,
        CRYPT_STD_DES = 1,
        CRYPT_EXT_DES = 1,
        CRYPT_MD5 = 1,
        CRYPT_BLOWFISH = 1,
        CRYPT_SHA256 = 1,
        CRYPT_SHA512 = 1,
        PASSWORD_DEFAULT = "2y",
        PASSWORD_BCRYPT = "2y",
        PASSWORD_ARGON2I = "argon2i",
        PASSWORD_ARGON2ID = "argon2id",
        PASSWORD_ARGON2_PROVIDER = "standard",
        PASSWORD_BCRYPT_DEFAULT_COST,
        PASSWORD_ARGON2_DEFAULT_MEMORY_COST,
        PASSWORD_ARGON2_DEFAULT_TIME_COST,
        PASSWORD_ARGON2_DEFAULT_THREADS,
    ],
    ..Extension::EMPTY
};

/// An algorithm and its costs.
#[derive(Clone, Copy, PartialEq)]
enum Recipe {
    Bcrypt { cost: i64 },
    Argon { variant: Algorithm, memory: i64, time: i64, threads: i64 },
}

impl Recipe {
    fn asked(vm: &mut Vm, algo: Option<&Value>, options: &Array) -> Option<Self> {
        let mut option = |name, default| options.get_named(name).map_or(default, |value| vm.to_int(value));
        let variant = match algo.map_or(View::Int(0), Value::view) {
            View::Int(0 | 1) => None,
            View::Str(name) if *name == "2y" => None,
            View::Int(2) => Some(Algorithm::Argon2i),
            View::Int(3) => Some(Algorithm::Argon2id),
            View::Str(name) => Some(argon_named(name)?),
            _ => return None,
        };
        let Some(variant) = variant else {
            return Some(Self::Bcrypt { cost: option("cost", PASSWORD_BCRYPT_DEFAULT_COST) });
        };
        Some(Self::Argon {
            variant,
            memory: option("memory_cost", PASSWORD_ARGON2_DEFAULT_MEMORY_COST),
            time: option("time_cost", PASSWORD_ARGON2_DEFAULT_TIME_COST),
            threads: option("threads", PASSWORD_ARGON2_DEFAULT_THREADS),
        })
    }

    fn of(hash: &[u8]) -> Option<Self> {
        match fields(hash)[..] {
            [b"", b"2y", cost, ..] if hash.len() == 60 => Some(Self::Bcrypt { cost: ops::str_to_int(cost) }),
            [b"", name, [b'v', b'=', ..], costs, ..] | [b"", name, costs, ..] => {
                let mut costs = costs.split(|&byte| byte == b',');
                let mut cost = |label: &[u8]| costs.next()?.strip_prefix(label).map(ops::str_to_int);
                Some(Self::Argon {
                    variant: argon_named(name)?,
                    memory: cost(b"m=")?,
                    time: cost(b"t=")?,
                    threads: cost(b"p=")?,
                })
            }
            _ => None,
        }
    }

    /// Fills `digest`, if this is a valid recipe for Argon2.
    fn argon(self, version: Version, password: &[u8], salt: &[u8], digest: &mut [u8]) -> Option<()> {
        let Self::Argon { variant, memory, time, threads } = self else { return None };
        let [memory, time, threads] = [memory, time, threads].map(|cost| u32::try_from(cost).ok());
        let params =
            Params::new(memory?, time?, threads.filter(|&threads| threads <= Params::MAX_P_COST)?, None).ok()?;
        // As in PHP, its memory does not count against the limit.
        let argon = Argon2::new(variant, version, params);
        phpr_engine::value::heap::unmetered(|| argon.hash_password_into(password, salt, digest)).ok()
    }
}

fn argon_named(name: &[u8]) -> Option<Algorithm> {
    [Algorithm::Argon2i, Algorithm::Argon2id].into_iter().find(|variant| variant.as_str().as_bytes() == name)
}

fn fields(hash: &[u8]) -> Vec<&[u8]> {
    hash.split(|&byte| byte == b'$').collect()
}

#[php_function]
fn password_hash(
    vm: &mut Vm,
    #[sensitive] password: &[u8],
    #[required]
    #[ty("string|int")]
    algo: Option<&Value>,
    #[default([])] options: &Array,
) -> Result<Str> {
    let recipe = Recipe::asked(vm, algo, options)
        .ok_or_else(|| vm.argument_error(2, "must be a valid password hashing algorithm"))?;
    if options.get_named("salt").is_some() {
        vm.function_warning(
            "The \"salt\" option has been ignored, since providing a custom salt is no longer supported",
        );
    }
    let (mut salt, mut digest) = ([0; 16], [0; 32]);
    if !vm.host.fill_random(&mut salt) {
        return Err(vm.value_error("Unable to generate salt"));
    }
    match recipe {
        Recipe::Bcrypt { .. } if password.contains(&0) => {
            Err(vm.value_error("Bcrypt password must not contain null character"))
        }
        Recipe::Bcrypt { cost } => Some(format!("$2y${cost:02}${}", crypt::BCRYPT_BASE64.encode(salt)))
            .and_then(|setting| crypt::hash(password, setting.as_bytes()))
            .ok_or_else(|| vm.value_error(format_args!("Invalid bcrypt cost parameter specified: {cost}"))),
        Recipe::Argon { time: ..1, .. } => Err(vm.value_error("Time cost is outside of allowed time range")),
        Recipe::Argon { threads: ..1, .. } => Err(vm.value_error("Invalid number of threads")),
        Recipe::Argon { variant, memory, time, threads } => {
            let outcome = recipe.argon(Version::V0x13, password, &salt, &mut digest);
            outcome.ok_or_else(|| vm.value_error("Memory cost is outside of allowed memory range"))?;
            let (name, salt, digest) = (variant.as_str(), STANDARD_NO_PAD.encode(salt), STANDARD_NO_PAD.encode(digest));
            Ok(format!("${name}$v=19$m={memory},t={time},p={threads}${salt}${digest}").into())
        }
    }
}

fn verify_argon(password: &[u8], hash: &[u8]) -> Option<bool> {
    let (version, salt, expected) = match fields(hash)[..] {
        [_, _, b"v=19", _, salt, digest] => (Version::V0x13, salt, digest),
        [_, _, b"v=16", _, salt, digest] | [_, _, _, salt, digest] => (Version::V0x10, salt, digest),
        _ => return None,
    };
    let (salt, expected) = (STANDARD_NO_PAD.decode(salt).ok()?, STANDARD_NO_PAD.decode(expected).ok()?);
    let mut digest = alloc::vec![0; expected.len()];
    Recipe::of(hash)?.argon(version, password, &salt, &mut digest).map(|()| digest.ct_eq(&expected).into())
}

#[php_function]
fn password_verify(#[sensitive] password: &[u8], hash: &[u8]) -> bool {
    verify_argon(password, hash).or_else(|| Some(crypt::hash(password, hash)?.ct_eq(hash).into())).unwrap_or(false)
}

#[php_function]
fn password_get_info(hash: &[u8]) -> Array {
    let (algo, name, costs) = match Recipe::of(hash) {
        None => (None, "unknown", &[][..]),
        Some(Recipe::Bcrypt { cost }) => (Some("2y"), "bcrypt", &[("cost", cost)][..]),
        Some(Recipe::Argon { variant, memory, time, threads }) => (
            Some(variant.as_str()),
            variant.as_str(),
            &[("memory_cost", memory), ("time_cost", time), ("threads", threads)][..],
        ),
    };
    let (mut info, mut options) = (Array::new(), Array::new());
    costs.iter().for_each(|&(name, cost)| options.set_named(name, cost));
    info.set_named("algo", algo);
    info.set_named("algoName", name);
    info.set_named("options", options);
    info
}

#[php_function]
fn password_needs_rehash(
    vm: &mut Vm,
    hash: &[u8],
    #[required]
    #[ty("string|int")]
    algo: Option<&Value>,
    #[default([])] options: &Array,
) -> bool {
    let asked = Recipe::asked(vm, algo, options);
    if asked.is_none() {
        let name = algo.map(|algo| ops::to_str(algo, &mut Vec::new())).unwrap_or_default();
        vm.function_warning(format_args!("Unknown password hashing algorithm: {name}"));
    }
    asked.is_some() && asked != Recipe::of(hash)
}

#[php_function]
fn password_algos() -> Array {
    Array::from_iter(["2y", "argon2i", "argon2id"])
}
