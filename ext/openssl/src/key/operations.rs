//! Signing, encrypting and agreeing with keys.

use phpr_engine::prelude::*;

use super::AsymmetricKey;
use super::rsa::{OPENSSL_PKCS1_PADDING, OPENSSL_PKCS1_PSS_PADDING, Rsa};
use crate::cipher::{self, Direction, Padding};
use crate::digest::{Digest, OPENSSL_ALGO_SHA1};
use crate::errors::{self, or_record, or_warn};
use crate::random;

/// Sets an output parameter, if there is anything to set it to.
pub fn deliver(vm: &mut Vm, output: &Ref, result: Option<impl Into<Str>>) -> Result<bool> {
    vm.check()?;
    result.map(|result| vm.assign_reference(output, result.into().into())).transpose().map(|done| done.is_some())
}

fn private_key(vm: &mut Vm, argument: &Value, warning: &str) -> Option<AsymmetricKey> {
    let key = AsymmetricKey::private_from(vm, argument, Some(b""));
    or_warn(vm, key, warning)
}

fn public_key(vm: &mut Vm, argument: &Value, warning: &str) -> Option<AsymmetricKey> {
    let key = AsymmetricKey::public_from(vm, argument);
    or_warn(vm, key, warning)
}

/// The inner `None` leaves the choice to the key.
fn signing_digest(vm: &mut Vm, algorithm: &Value, padding: i64) -> Option<Option<&'static Digest>> {
    let digest = if algorithm.as_int() == Some(0) { Some(None) } else { Digest::chosen(algorithm).map(Some) };
    let digest = or_warn(vm, digest, "Unknown digest algorithm")?;
    let is_known = matches!(padding, 0 | OPENSSL_PKCS1_PADDING | OPENSSL_PKCS1_PSS_PADDING);
    or_warn(vm, is_known.then_some(digest), "Unknown padding type")
}

#[php_function]
fn openssl_sign(
    vm: &mut Vm,
    data: &[u8],
    signature: &Ref,
    #[sensitive]
    #[ty("")]
    private_key: &Value,
    #[ty("string|int")]
    #[default(OPENSSL_ALGO_SHA1)]
    #[constant("OPENSSL_ALGO_SHA1")]
    algorithm: &Value,
    #[default(0)] padding: i64,
) -> Result<bool> {
    let key = self::private_key(vm, private_key, "Supplied key param cannot be coerced into a private key");
    let made = key.and_then(|key| {
        let digest = signing_digest(vm, algorithm, padding)?;
        or_record(vm, key.sign(data, digest, padding), errors::WRONG_KEY_TYPE)
    });
    deliver(vm, signature, made)
}

#[php_function]
fn openssl_verify(
    vm: &mut Vm,
    data: &[u8],
    signature: &[u8],
    #[ty("")] public_key: &Value,
    #[ty("string|int")]
    #[default(OPENSSL_ALGO_SHA1)]
    #[constant("OPENSSL_ALGO_SHA1")]
    algorithm: &Value,
    #[default(0)] padding: i64,
) -> Result<OrFalse<i64>> {
    let verdict = signing_digest(vm, algorithm, padding).and_then(|digest| {
        let key = self::public_key(vm, public_key, "Supplied key param cannot be coerced into a public key")?;
        let verdict = key.verify(data, signature, digest, padding);
        if verdict == Some(false) && matches!(key, AsymmetricKey::Rsa(_)) {
            errors::record(vm, errors::BAD_SIGNATURE);
        }
        Some(verdict.map_or(-1, i64::from))
    });
    vm.check().map(|()| verdict)
}

/// `digest` is the one for OAEP.
fn with_rsa(
    vm: &mut Vm,
    key: Option<AsymmetricKey>,
    digest: Option<&[u8]>,
    operation: impl FnOnce(&Rsa, &Digest) -> Option<Vec<u8>>,
) -> Option<Vec<u8>> {
    let AsymmetricKey::Rsa(key) = key? else { return or_record(vm, None, errors::WRONG_KEY_TYPE) };
    let name = Str::new(digest.unwrap_or(b"sha1"));
    let digest = or_warn(vm, Digest::named(&name[..]), &format!("Unknown digest algorithm: {name}"))?;
    or_record(vm, operation(&key, digest), errors::RSA_FAILURE)
}

const NOT_PUBLIC: &str = "key parameter is not a valid public key";

#[php_function]
fn openssl_public_encrypt(
    vm: &mut Vm,
    #[sensitive] data: &[u8],
    encrypted_data: &Ref,
    #[ty("")] public_key: &Value,
    #[default(OPENSSL_PKCS1_PADDING)]
    #[constant("OPENSSL_PKCS1_PADDING")]
    padding: i64,
    digest_algo: Option<&[u8]>,
) -> Result<bool> {
    let key = self::public_key(vm, public_key, NOT_PUBLIC);
    let result = with_rsa(vm, key, digest_algo, |key, digest| key.encrypt(data, padding, digest));
    deliver(vm, encrypted_data, result)
}

#[php_function]
fn openssl_private_decrypt(
    vm: &mut Vm,
    data: &[u8],
    #[sensitive] decrypted_data: &Ref,
    #[sensitive]
    #[ty("")]
    private_key: &Value,
    #[default(OPENSSL_PKCS1_PADDING)]
    #[constant("OPENSSL_PKCS1_PADDING")]
    padding: i64,
    digest_algo: Option<&[u8]>,
) -> Result<bool> {
    let key = self::private_key(vm, private_key, "key parameter is not a valid private key");
    let result = with_rsa(vm, key, digest_algo, |key, digest| key.decrypt(data, padding, digest));
    deliver(vm, decrypted_data, result)
}

#[php_function]
fn openssl_private_encrypt(
    vm: &mut Vm,
    #[sensitive] data: &[u8],
    encrypted_data: &Ref,
    #[sensitive]
    #[ty("")]
    private_key: &Value,
    #[default(OPENSSL_PKCS1_PADDING)]
    #[constant("OPENSSL_PKCS1_PADDING")]
    padding: i64,
) -> Result<bool> {
    let key = self::private_key(vm, private_key, "key param is not a valid private key");
    let result = with_rsa(vm, key, None, |key, _| key.sign_raw(data, padding));
    deliver(vm, encrypted_data, result)
}

#[php_function]
fn openssl_public_decrypt(
    vm: &mut Vm,
    data: &[u8],
    #[sensitive] decrypted_data: &Ref,
    #[ty("")] public_key: &Value,
    #[default(OPENSSL_PKCS1_PADDING)]
    #[constant("OPENSSL_PKCS1_PADDING")]
    padding: i64,
) -> Result<bool> {
    let key = self::public_key(vm, public_key, NOT_PUBLIC);
    let result = with_rsa(vm, key, None, |key, _| key.recover(data, padding));
    deliver(vm, decrypted_data, result)
}

const NEEDS_IV: &str = "cannot be null for the chosen cipher algorithm";

#[php_function]
fn openssl_seal(
    vm: &mut Vm,
    #[sensitive] data: &[u8],
    sealed_data: &Ref,
    encrypted_keys: &Ref,
    public_key: &Array,
    cipher_algo: &[u8],
    iv: Option<&Ref>,
) -> Result<OrFalse<usize>> {
    if public_key.is_empty() {
        return Err(vm.argument_error(4, "must not be empty"));
    }
    let Some(method) = cipher::named_or_warn(vm, cipher_algo) else { return Ok(None) };
    if iv.is_none() && method.iv_length() > 0 {
        return Err(vm.argument_error(6, NEEDS_IV));
    }
    let mut seal = || {
        let (secret, made_iv) = (random::bytes(method.key_length())?, random::bytes(method.iv_length())?);
        let envelopes = public_key.values().enumerate().map(|(index, key)| {
            let key =
                self::public_key(vm, key.target(), &format!("Not a public key ({}th member of pubkeys)", index + 1));
            with_rsa(vm, key, None, |key, digest| key.encrypt(&secret, OPENSSL_PKCS1_PADDING, digest)).map(Str::from)
        });
        let envelopes = envelopes.collect::<Option<Array>>()?;
        Some((method.apply(Direction::Encrypt, (&secret, &made_iv), Padding::Pkcs7, data).ok()?, envelopes, made_iv))
    };
    let Some((sealed, envelopes, made_iv)) = seal() else { return vm.check().map(|()| None) };
    let length = sealed.len();
    deliver(vm, sealed_data, Some(sealed))?;
    vm.assign_reference(encrypted_keys, envelopes.into())?;
    iv.map(|iv| deliver(vm, iv, Some(made_iv))).transpose().map(|_| Some(length))
}

#[php_function]
fn openssl_open(
    vm: &mut Vm,
    data: &[u8],
    #[sensitive] output: &Ref,
    encrypted_key: &[u8],
    #[sensitive]
    #[ty("")]
    private_key: &Value,
    cipher_algo: &[u8],
    iv: Option<&[u8]>,
) -> Result<bool> {
    let key = self::private_key(vm, private_key, "Unable to coerce parameter 4 into a private key");
    let Some(method) = key.as_ref().and_then(|_| cipher::named_or_warn(vm, cipher_algo)) else {
        return vm.check().map(|()| false);
    };
    let iv = if method.iv_length() > 0 { iv.ok_or_else(|| vm.argument_error(6, NEEDS_IV))? } else { &[] };
    let opened = or_warn(vm, key.filter(|_| iv.len() == method.iv_length()), "IV length is invalid");
    let secret = with_rsa(vm, opened, None, |key, digest| key.decrypt(encrypted_key, OPENSSL_PKCS1_PADDING, digest));
    deliver(
        vm,
        output,
        secret.and_then(|secret| method.apply(Direction::Decrypt, (&secret, iv), Padding::Pkcs7, data).ok()),
    )
}

#[php_function]
fn openssl_pkey_derive(
    vm: &mut Vm,
    #[ty("")] public_key: &Value,
    #[sensitive]
    #[ty("")]
    private_key: &Value,
    #[optional] key_length: Option<i64>,
) -> Result<OrFalse<Str>> {
    if key_length.is_some() {
        vm.function_deprecated("the $key_length parameter is deprecated as it is either ignored or truncates the key");
    }
    let limit = usize::try_from(key_length.unwrap_or(0))
        .map_err(|_| vm.argument_error(3, "must be greater than or equal to 0"))?;
    let keys = AsymmetricKey::private_from(vm, private_key, Some(b""))
        .and_then(|own| Some((own, AsymmetricKey::public_from(vm, public_key)?)));
    vm.check()?;
    Ok(match keys {
        Some((AsymmetricKey::Ec { curve, secret: Some(secret), .. }, AsymmetricKey::Ec { point, .. })) => {
            let length = if limit == 0 { curve.size() } else { limit.min(curve.size()) };
            (curve.multiply)(&secret, &point).and_then(|product| product.get(1..=length).map(Str::new))
        }
        _ => None,
    })
}
