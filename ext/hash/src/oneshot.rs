//! Hashing a whole string or file, and deriving keys.

use alloc::boxed::Box;
use alloc::vec::Vec;

use digest::Digest;
use phpr_engine::prelude::*;
use subtle::ConstantTimeEq;
use xxhash_rust::xxh3;

use crate::algorithm::{ALGORITHMS, Algorithm, Hasher, Seed, digest_of, hasher};

pub fn present(digest: &[u8], binary: bool) -> Str {
    if binary { digest.into() } else { phpr_ext_strings::transfer::bin2hex(digest) }
}

pub fn start(vm: &mut Vm, algo: &[u8], options: &Array) -> Result<Box<dyn Hasher>> {
    let algorithm = Algorithm::named(algo).ok_or_else(|| vm.argument_error(1, "must be a valid hashing algorithm"))?;
    let (is_xxh, mut seed) = (algorithm.name.starts_with("xxh"), Seed::default());
    match options.get_named("seed").map(Value::view) {
        Some(View::Int(number)) => seed.number = number as u64,
        Some(_) if is_xxh || algorithm.name.starts_with("murmur") => {
            let effect = if matches!(algorithm.name, "xxh3" | "xxh128") {
                "is ignored"
            } else {
                "is the same as setting the seed to 0"
            };
            vm.function_deprecated(format_args!(
                "Passing a seed of a type other than int is deprecated because it {effect}"
            ));
        }
        _ => {}
    }
    if let Some(secret) = options.get_named("secret").filter(|_| matches!(algorithm.name, "xxh3" | "xxh128")) {
        if options.get_named("seed").is_some() {
            return Err(vm.error(format_args!(
                "{}: Only one of seed or secret is to be passed for initialization",
                algorithm.name
            )));
        }
        return start_with_secret(vm, algorithm.name, &secret.copied());
    }
    Ok((algorithm.start)(seed))
}

fn start_with_secret(vm: &mut Vm, name: &str, secret: &Value) -> Result<Box<dyn Hasher>> {
    const SHORTEST: usize = 136;
    const LONGEST: usize = 256;
    if secret.tag() != Tag::Str {
        vm.function_deprecated(
            "Passing a secret of a type other than string is deprecated because it implicitly converts to a string, \
             potentially hiding bugs",
        );
    }
    let mut secret = vm.to_str(secret)?.to_vec();
    if secret.len() < SHORTEST {
        return Err(
            vm.error(format_args!("{name}: Secret length must be >= {SHORTEST} bytes, {} bytes passed", secret.len()))
        );
    }
    if secret.len() > LONGEST {
        vm.function_warning(format_args!("{name}: Secret content exceeding {LONGEST} bytes discarded"));
        secret.truncate(LONGEST);
    }
    // The crate streams only with secrets of one length, so the input is kept until the end.
    let finish = |(input, secret, is_wide): (Vec<u8>, Vec<u8>, bool)| match is_wide {
        true => xxh3::xxh3_128_with_secret(&input, &secret).to_be_bytes().into(),
        false => xxh3::xxh3_64_with_secret(&input, &secret).to_be_bytes().into(),
    };
    Ok(hasher((Vec::new(), secret, name == "xxh128"), |state, bytes| state.0.extend_from_slice(bytes), finish))
}

pub fn start_hmac(vm: &mut Vm, algo: &[u8], key: &[u8]) -> Result<Box<dyn Hasher>> {
    let hasher = Algorithm::named(algo).and_then(|algorithm| algorithm.start_hmac(key));
    hasher.ok_or_else(|| vm.argument_error(1, "must be a valid cryptographic hashing algorithm"))
}

#[php_function(pure)]
fn md5(string: &[u8], #[default(false)] binary: bool) -> Str {
    present(&md5::Md5::digest(string), binary)
}

#[php_function(pure)]
fn sha1(string: &[u8], #[default(false)] binary: bool) -> Str {
    present(&sha1::Sha1::digest(string), binary)
}

#[php_function(pure)]
fn crc32(string: &[u8]) -> u32 {
    crc32fast::hash(string)
}

#[php_function(pure)]
fn hash(
    vm: &mut Vm,
    algo: &[u8],
    data: &[u8],
    #[default(false)] binary: bool,
    #[default([])] options: &Array,
) -> Result<Str> {
    Ok(present(&digest_of(start(vm, algo, options)?, &[data]), binary))
}

#[php_function(pure)]
fn hash_hmac(
    vm: &mut Vm,
    algo: &[u8],
    data: &[u8],
    #[sensitive] key: &[u8],
    #[default(false)] binary: bool,
) -> Result<Str> {
    Ok(present(&digest_of(start_hmac(vm, algo, key)?, &[data]), binary))
}

#[php_function]
fn hash_algos() -> Array {
    ALGORITHMS.iter().map(|algorithm| algorithm.name).collect()
}

#[php_function]
fn hash_hmac_algos() -> Array {
    ALGORITHMS.iter().filter(|algorithm| algorithm.block_size.is_some()).map(|algorithm| algorithm.name).collect()
}

#[php_function(pure)]
fn hash_equals(
    vm: &mut Vm,
    #[sensitive]
    #[ty("string")]
    #[unchecked]
    known_string: &Value,
    #[sensitive]
    #[ty("string")]
    #[unchecked]
    user_string: &Value,
) -> Result<bool> {
    let mut text = |position, value: &Value| {
        let refuse = || {
            vm.argument_type_error(position, format_args!("must be of type string, {} given", ops::value_name(value)))
        };
        value.as_str().cloned().ok_or_else(refuse)
    };
    Ok(text(1, known_string)?.ct_eq(&text(2, user_string)?).into())
}

#[php_function]
fn hash_pbkdf2(
    vm: &mut Vm,
    algo: &[u8],
    #[sensitive] password: &[u8],
    salt: &[u8],
    iterations: i64,
    #[default(0)] length: i64,
    #[default(false)] binary: bool,
    // No cryptographic algorithm has options.
    #[default([])] _options: &Array,
) -> Result<Str> {
    let keyed = start_hmac(vm, algo, password)?;
    if iterations < 1 {
        return Err(vm.argument_error(4, "must be greater than 0"));
    }
    let length = usize::try_from(length).map_err(|_| vm.argument_error(5, "must be greater than or equal to 0"))?;
    vm.reserve_memory(length)?;
    let mut key = StrBuf::new();
    for block in crate::algorithm::pbkdf2(&*keyed, salt, iterations as u64) {
        key.append(present(&block, binary));
        if key.len() >= length {
            break;
        }
    }
    key.truncate(if length == 0 { key.len() } else { length });
    Ok(key.finish())
}

#[php_function(pure)]
fn hash_hkdf(
    vm: &mut Vm,
    algo: &[u8],
    #[sensitive] key: &[u8],
    #[default(0)] length: i64,
    #[default("")] info: &[u8],
    #[default("")] salt: &[u8],
) -> Result<Str> {
    let extracted = digest_of(start_hmac(vm, algo, salt)?, &[key]);
    let most = extracted.len() as i64 * 255;
    let length = match length {
        _ if key.is_empty() => return Err(vm.argument_error(2, "must not be empty")),
        ..0 => return Err(vm.argument_error(3, "must be greater than or equal to 0")),
        _ if length > most => return Err(vm.argument_error(3, format_args!("must be less than or equal to {most}"))),
        0 => extracted.len(),
        _ => length as usize,
    };
    let (keyed, mut block, mut derived) = (start_hmac(vm, algo, &extracted)?, Vec::new(), StrBuf::new());
    for number in 1..=length.div_ceil(extracted.len()) as u8 {
        block = digest_of(keyed.duplicate(), &[&block, info, &[number]]);
        derived.append(&block);
    }
    derived.truncate(length);
    Ok(derived.finish())
}
