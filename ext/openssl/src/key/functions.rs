//! Making, reading and exporting keys.

use phpr_engine::prelude::*;
use phpr_ext_files::system::refuse_nul;

use super::AsymmetricKey;
use super::curve::{CURVES, Curve};
use super::rsa::{PART_NAMES, Rsa};
use crate::errors::or_warn;
use crate::{der, pem, random};

pub const OPENSSL_KEYTYPE_RSA: i64 = 0;
pub const OPENSSL_KEYTYPE_EC: i64 = 3;
pub const OPENSSL_KEYTYPE_ED25519: i64 = 5;
pub const OPENSSL_CIPHER_3DES: i64 = 4;
pub const OPENSSL_CIPHER_AES_128_CBC: i64 = 5;
pub const OPENSSL_CIPHER_AES_192_CBC: i64 = 6;
pub const OPENSSL_CIPHER_AES_256_CBC: i64 = 7;

fn text<'a>(options: &'a Array, name: &str) -> Option<&'a [u8]> {
    options.get_named(name)?.target().as_str().map(|text| &text[..])
}

fn integer(options: &Array, name: &str) -> Option<i64> {
    options.get_named(name)?.target().as_int()
}

fn curve_in(vm: &mut Vm, options: &Array, if_missing: &str) -> Option<&'static Curve> {
    let name = or_warn(vm, text(options, "curve_name"), if_missing)?;
    let curve = CURVES.iter().find(|curve| curve.name.as_bytes() == name);
    or_warn(vm, curve, &format!("Unknown elliptic curve (short) name {}", Str::new(name)))
}

fn rsa_from(parts: &Array) -> Option<AsymmetricKey> {
    let primes = text(parts, "p").zip(text(parts, "q")).map_or(Vec::new(), |(p, q)| vec![p, q]);
    Rsa::private([text(parts, "n")?, text(parts, "e")?, text(parts, "d")?], &primes).map(AsymmetricKey::Rsa)
}

fn ec_from(vm: &mut Vm, parts: &Array) -> Option<AsymmetricKey> {
    let curve = curve_in(vm, parts, "Missing params: curve_name")?;
    match (text(parts, "d"), text(parts, "x").zip(text(parts, "y"))) {
        (Some(secret), _) => AsymmetricKey::on_curve(curve, secret),
        (None, Some((x, y))) => {
            let point = [vec![4], der::padded(x, curve.size())?, der::padded(y, curve.size())?].concat();
            Some(AsymmetricKey::Ec { curve, point: (curve.uncompressed)(&point)?, secret: None })
        }
        (None, None) => AsymmetricKey::on_curve(curve, &curve.random_secret()?),
    }
}

fn ed25519_from(parts: &Array) -> Option<AsymmetricKey> {
    match (text(parts, "priv_key"), text(parts, "pub_key")) {
        (Some(seed), _) => AsymmetricKey::ed25519(seed),
        (None, Some(point)) => {
            (point.len() == 32).then(|| AsymmetricKey::Ed25519 { point: point.into(), secret: None })
        }
        (None, None) => AsymmetricKey::ed25519(&random::bytes(32)?),
    }
}

fn make(vm: &mut Vm, options: &Array) -> Option<AsymmetricKey> {
    const LEAST_BITS: i64 = 384;
    let parts = |name| options.get_named(name).and_then(|parts| parts.target().as_array());
    let is_of_another_kind = ["dsa", "dh", "x25519", "x448", "ed448"].into_iter().any(|name| parts(name).is_some());
    let bits = integer(options, "private_key_bits").unwrap_or(2048);
    match integer(options, "private_key_type").unwrap_or(OPENSSL_KEYTYPE_RSA) {
        _ if let Some(parts) = parts("rsa") => rsa_from(parts),
        _ if let Some(parts) = parts("ec") => ec_from(vm, parts),
        _ if let Some(parts) = parts("ed25519") => ed25519_from(parts),
        OPENSSL_KEYTYPE_RSA if bits < LEAST_BITS => {
            or_warn(vm, None, &format!("Private key length must be at least {LEAST_BITS} bits, configured to {bits}"))
        }
        OPENSSL_KEYTYPE_RSA if !is_of_another_kind => Rsa::generate(bits as usize).map(AsymmetricKey::Rsa),
        OPENSSL_KEYTYPE_EC => {
            let curve = curve_in(vm, options, "Missing configuration value: \"curve_name\" not set")?;
            AsymmetricKey::on_curve(curve, &curve.random_secret()?)
        }
        OPENSSL_KEYTYPE_ED25519 => ed25519_from(&Array::new()),
        _ => or_warn(vm, None, "Unsupported private key type"),
    }
}

fn object_or_false(vm: &mut Vm, key: Option<AsymmetricKey>) -> Result<Value> {
    if matches!(key, Some(AsymmetricKey::Unsupported)) {
        crate::errors::record(vm, crate::errors::UNSUPPORTED_KEY);
        return Ok(Value::FALSE);
    }
    vm.check().map(|()| key.map_or(Value::FALSE, |key| key.into_object(vm).into()))
}

#[php_function(returns = "OpenSSLAsymmetricKey|false")]
fn openssl_pkey_new(vm: &mut Vm, options: Option<&Array>) -> Result<Value> {
    let key = make(vm, options.unwrap_or(&Array::new()));
    object_or_false(vm, key)
}

#[php_function(returns = "OpenSSLAsymmetricKey|false")]
fn openssl_pkey_get_private(
    vm: &mut Vm,
    #[sensitive]
    #[ty("")]
    private_key: &Value,
    #[sensitive] passphrase: Option<&[u8]>,
) -> Result<Value> {
    let key = AsymmetricKey::private_from(vm, private_key, Some(passphrase.unwrap_or_default()));
    object_or_false(vm, key)
}

#[php_function(returns = "OpenSSLAsymmetricKey|false")]
fn openssl_pkey_get_public(vm: &mut Vm, #[ty("")] public_key: &Value) -> Result<Value> {
    let key = AsymmetricKey::public_from(vm, public_key);
    object_or_false(vm, key)
}

#[php_function(deprecated(since = "8.0", message = "as OpenSSLAsymmetricKey objects are freed automatically"))]
fn openssl_pkey_free(#[ty("OpenSSLAsymmetricKey")] _key: &Object) {}

#[php_function]
fn openssl_pkey_get_details(#[ty("OpenSSLAsymmetricKey")] key: &Object) -> OrFalse<Array> {
    let (key, mut parts) = (key.native::<AsymmetricKey>()?, Array::new());
    let mut set = |name, bytes: &[u8]| parts.set_named(name, bytes);
    let (bits, name, kind) = match &*key {
        AsymmetricKey::Rsa(key) => {
            PART_NAMES.into_iter().zip(key.parts()).for_each(|(name, part)| set(name, &part));
            (key.bits(), "rsa", OPENSSL_KEYTYPE_RSA)
        }
        AsymmetricKey::Ec { curve, point, secret } => {
            set("curve_name", curve.name.as_bytes());
            set("curve_oid", curve.oid.as_bytes());
            let numbers = point[1..].chunks(curve.size()).chain(secret.as_deref());
            ["x", "y", "d"].into_iter().zip(numbers).for_each(|(name, number)| set(name, der::trimmed(number)));
            (curve.bits, "ec", OPENSSL_KEYTYPE_EC)
        }
        AsymmetricKey::Ed25519 { point, secret } => {
            secret.iter().for_each(|secret| set("priv_key", secret));
            set("pub_key", point);
            (256, "ed25519", OPENSSL_KEYTYPE_ED25519)
        }
        AsymmetricKey::Unsupported => return None,
    };
    let mut details = Array::new();
    details.set_named("bits", bits);
    details.set_named("key", pem::write("PUBLIC KEY", &key.to_public_info()?));
    details.set_named(name, parts);
    details.set_named("type", kind);
    Some(details)
}

fn export(vm: &mut Vm, key: &Value, passphrase: Option<&[u8]>, options: Option<&Array>) -> Option<Str> {
    let key = AsymmetricKey::private_from(vm, key, passphrase);
    let key = or_warn(vm, key, "Cannot get key from parameter 1")?;
    let cipher = match options.and_then(|options| integer(options, "encrypt_key_cipher")) {
        None | Some(OPENSSL_CIPHER_3DES) => "des-ede3-cbc",
        Some(OPENSSL_CIPHER_AES_128_CBC) => "aes-128-cbc",
        Some(OPENSSL_CIPHER_AES_192_CBC) => "aes-192-cbc",
        Some(OPENSSL_CIPHER_AES_256_CBC) => "aes-256-cbc",
        Some(_) => or_warn(vm, None, "Unknown cipher algorithm for private key")?,
    };
    let encrypts =
        options.and_then(|options| options.get_named("encrypt_key")).is_none_or(|on| on.as_bool() == Some(true));
    key.to_private_pem(passphrase.filter(|_| encrypts).map(|passphrase| (cipher, passphrase)))
}

#[php_function]
fn openssl_pkey_export(
    vm: &mut Vm,
    #[sensitive]
    #[ty("")]
    key: &Value,
    output: &Ref,
    #[sensitive] passphrase: Option<&[u8]>,
    options: Option<&Array>,
) -> Result<bool> {
    let text = export(vm, key, passphrase, options);
    super::operations::deliver(vm, output, text)
}

#[php_function]
fn openssl_pkey_export_to_file(
    vm: &mut Vm,
    #[sensitive]
    #[ty("")]
    key: &Value,
    output_filename: &[u8],
    #[sensitive] passphrase: Option<&[u8]>,
    options: Option<&Array>,
) -> Result<bool> {
    refuse_nul(vm, 2, output_filename)?;
    let text = export(vm, key, passphrase, options).filter(|_| pem::may_use(vm, output_filename));
    vm.check().map(|()| text.is_some_and(|text| pem::write_file(output_filename, &text)))
}

#[php_function]
fn openssl_get_curve_names() -> OrFalse<Array> {
    Some(CURVES.iter().map(|curve| curve.name).collect())
}
