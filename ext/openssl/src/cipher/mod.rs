//! Symmetric encryption.

mod block;
mod method;
mod sealed;

pub use block::Direction;
use method::Mode;
pub use method::{ALIASES, Method, Padding};
use phpr_engine::prelude::*;
use phpr_ext_strings::transfer::{base64_decode, base64_encode};
use sealed::Job;
use subtle::ConstantTimeEq;

use crate::errors::{self, or_warn};

pub const OPENSSL_RAW_DATA: i64 = 1;
pub const OPENSSL_ZERO_PADDING: i64 = 2;
pub const OPENSSL_DONT_ZERO_PAD_KEY: i64 = 4;

pub fn named_or_warn(vm: &mut Vm, name: &[u8]) -> Option<Method> {
    or_warn(vm, Method::named(name), "Unknown cipher algorithm")
}

fn require(vm: &mut Vm, condition: bool, warning: &str) -> Option<()> {
    or_warn(vm, condition.then_some(()), warning)
}

fn resized(bytes: &[u8], length: usize) -> Vec<u8> {
    bytes.iter().copied().chain(std::iter::repeat(0)).take(length).collect()
}

fn fitted_iv(vm: &mut Vm, method: Method, direction: Direction, iv: &[u8]) -> Option<Vec<u8>> {
    let (given, wanted) = (iv.len(), method.iv_length());
    if method.authenticates() {
        return require(vm, method.takes_nonce(given), "Setting of IV length for AEAD mode failed").map(|()| iv.into());
    }
    match given {
        _ if given == wanted => {}
        0 if direction == Direction::Decrypt => {}
        0 => {
            vm.function_warning("Using an empty Initialization Vector (iv) is potentially insecure and not recommended")
        }
        _ if given < wanted => vm.function_warning(format_args!(
            "IV passed is only {given} bytes long, cipher expects an IV of precisely {wanted} bytes, padding with \\0"
        )),
        _ => vm.function_warning(format_args!(
            "IV passed is {given} bytes long which is longer than the {wanted} expected by selected cipher, truncating"
        )),
    }
    Some(resized(iv, wanted))
}

fn fitted_key(vm: &mut Vm, method: Method, passphrase: &[u8], options: i64) -> Option<Vec<u8>> {
    let fits = passphrase.len() >= method.key_length() || options & OPENSSL_DONT_ZERO_PAD_KEY == 0;
    require(vm, fits, "Key length cannot be set for the cipher algorithm")?;
    Some(resized(passphrase, method.key_length()))
}

fn padding_of(options: i64) -> Padding {
    if options & OPENSSL_ZERO_PADDING != 0 { Padding::None } else { Padding::Pkcs7 }
}

#[php_function]
fn openssl_encrypt(
    vm: &mut Vm,
    #[sensitive] data: &[u8],
    cipher_algo: &[u8],
    #[sensitive] passphrase: &[u8],
    #[default(0)] options: i64,
    #[default("")] iv: &[u8],
    tag: Option<&Ref>,
    #[default("")] aad: &[u8],
    #[default(16)] tag_length: i64,
) -> OrFalse<Str> {
    let (method, direction, tag_length) = (named_or_warn(vm, cipher_algo)?, Direction::Encrypt, tag_length as usize);
    let iv = fitted_iv(vm, method, direction, iv)?;
    require(vm, method.mode != Mode::Ccm || method.takes_tag(tag_length), "Setting tag length for AEAD cipher failed")?;
    let key = fitted_key(vm, method, passphrase, options)?;
    let (encrypted, made_tag) = if method.authenticates() {
        require(vm, tag.is_some(), "A tag should be provided when using AEAD mode")?;
        require(vm, method.takes_tag(tag_length), "Retrieving verification tag failed")?;
        let mut data = data.to_vec();
        let whole =
            method.apply_sealed(&key, &Job { direction, nonce: &iv, associated: aad, tag_length }, &mut data)?;
        (data, whole[..tag_length].into())
    } else {
        let outcome = method.apply(direction, (&key, &iv), padding_of(options), data);
        (outcome.map_err(|error| errors::record(vm, error)).ok()?, Value::NULL)
    };
    tag.map(|tag| vm.assign_reference(tag, made_tag)).transpose().ok()?;
    Some(if options & OPENSSL_RAW_DATA != 0 { encrypted.into() } else { base64_encode(&encrypted) })
}

#[php_function]
fn openssl_decrypt(
    vm: &mut Vm,
    data: &Str,
    cipher_algo: &[u8],
    #[sensitive] passphrase: &[u8],
    #[default(0)] options: i64,
    #[default("")] iv: &[u8],
    tag: Option<&[u8]>,
    #[default("")] aad: &[u8],
) -> Result<OrFalse<Str>> {
    if cipher_algo.is_empty() {
        return Err(vm.argument_error(2, "must not be empty"));
    }
    let (direction, tag) = (Direction::Decrypt, tag.unwrap_or_default());
    let mut decrypt = || {
        let method = named_or_warn(vm, cipher_algo)?;
        let data = if options & OPENSSL_RAW_DATA != 0 { Some(data.clone()) } else { base64_decode(data, false) };
        let data = or_warn(vm, data, "Failed to base64 decode the input")?;
        let iv = fitted_iv(vm, method, direction, iv)?;
        if !method.authenticates() {
            require(vm, tag.is_empty(), "The tag cannot be used because the cipher algorithm does not support AEAD");
            let key = fitted_key(vm, method, passphrase, options)?;
            let outcome = method.apply(direction, (&key, &iv), padding_of(options), &data);
            return outcome.map_err(|error| errors::record(vm, error)).ok();
        }
        require(
            vm,
            method.takes_tag(Some(tag.len()).filter(|&length| length > 0)?),
            "Setting tag for AEAD cipher decryption failed",
        )?;
        let (key, mut data) = (fitted_key(vm, method, passphrase, options)?, data.to_vec());
        let job = Job { direction, nonce: &iv, associated: aad, tag_length: tag.len() };
        let whole = method.apply_sealed(&key, &job, &mut data)?;
        bool::from(whole[..tag.len()].ct_eq(tag)).then_some(data)
    };
    Ok(decrypt().map(Str::from))
}

fn length_of(vm: &mut Vm, name: &[u8], length: fn(Method) -> usize) -> Result<OrFalse<usize>> {
    if name.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    Ok(named_or_warn(vm, name).map(length))
}

#[php_function(pure)]
fn openssl_cipher_iv_length(vm: &mut Vm, cipher_algo: &[u8]) -> Result<OrFalse<usize>> {
    length_of(vm, cipher_algo, Method::iv_length)
}

#[php_function(pure)]
fn openssl_cipher_key_length(vm: &mut Vm, cipher_algo: &[u8]) -> Result<OrFalse<usize>> {
    length_of(vm, cipher_algo, Method::key_length)
}

#[php_function]
fn openssl_get_cipher_methods(#[default(false)] aliases: bool) -> Array {
    let others = ALIASES.iter().filter(|_| aliases).map(|(alias, _)| alias.to_string());
    let mut names: Vec<String> = method::names().chain(others).collect();
    names.sort_unstable();
    names.into_iter().collect()
}
