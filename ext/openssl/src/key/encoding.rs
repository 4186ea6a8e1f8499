//! Keys in PKCS #1, PKCS #8, SEC 1 and X.509's encodings.

use phpr_engine::prelude::Str;

use super::AsymmetricKey;
use super::curve::{CURVES, Curve};
use super::rsa::Rsa;
use crate::cipher::{ALIASES, Direction, Method, Padding};
use crate::der::{self, OCTETS, Reader};
use crate::digest::Digest;
use crate::{pem, random};

const RSA: &str = "1.2.840.113549.1.1.1";
const EC: &str = "1.2.840.10045.2.1";
const ED25519: &str = "1.3.101.112";
const PBES2: &str = "1.2.840.113549.1.5.13";
const PBKDF2: &str = "1.2.840.113549.1.5.12";
const HMAC_SHA256: &str = "1.2.840.113549.2.9";
const HMACS: [(&str, &str); 5] = [
    ("1.2.840.113549.2.7", "sha1"),
    ("1.2.840.113549.2.8", "sha224"),
    (HMAC_SHA256, "sha256"),
    ("1.2.840.113549.2.10", "sha384"),
    ("1.2.840.113549.2.11", "sha512"),
];

fn curve_in(mut parameters: Reader<'_>) -> Option<&'static Curve> {
    let oid = parameters.oid()?;
    CURVES.iter().find(|curve| curve.oid == oid)
}

fn rsa_public(encoded: &[u8]) -> Option<AsymmetricKey> {
    let mut parts = Reader(encoded).sequence()?;
    Rsa::public(parts.magnitude()?, parts.magnitude()?).map(AsymmetricKey::Rsa)
}

fn rsa_private(encoded: &[u8]) -> Option<AsymmetricKey> {
    let mut parts = Reader(encoded).sequence()?;
    let mut next = || parts.magnitude();
    next()?;
    Rsa::private([next()?, next()?, next()?], &[next()?, next()?]).map(AsymmetricKey::Rsa)
}

fn ec_private(encoded: &[u8], curve: Option<&'static Curve>) -> Option<AsymmetricKey> {
    let mut parts = Reader(encoded).sequence()?;
    let secret = parts.small().and_then(|_version| parts.read(OCTETS))?;
    AsymmetricKey::on_curve(curve.or_else(|| curve_in(parts.enter(der::tagged(0))?))?, secret)
}

fn pkcs8(encoded: &[u8]) -> Option<AsymmetricKey> {
    let mut parts = Reader(encoded).sequence()?;
    let (_version, mut algorithm, key) = (parts.small()?, parts.sequence()?, parts.read(OCTETS)?);
    match &*algorithm.oid()? {
        RSA => rsa_private(key),
        EC if let Some(curve) = curve_in(algorithm) => ec_private(key, Some(curve)),
        ED25519 => AsymmetricKey::ed25519(Reader(key).read(OCTETS)?),
        _ => Some(AsymmetricKey::Unsupported),
    }
}

/// A `SubjectPublicKeyInfo`.
pub fn public_info(encoded: &[u8]) -> Option<AsymmetricKey> {
    let mut parts = Reader(encoded).sequence()?;
    let (mut algorithm, key) = (parts.sequence()?, parts.bits()?);
    match &*algorithm.oid()? {
        RSA => rsa_public(key),
        EC if let Some(curve) = curve_in(algorithm) => {
            Some(AsymmetricKey::Ec { curve, point: (curve.uncompressed)(key)?, secret: None })
        }
        ED25519 => (key.len() == 32).then(|| AsymmetricKey::Ed25519 { point: key.into(), secret: None }),
        _ => Some(AsymmetricKey::Unsupported),
    }
}

fn decrypt_pkcs8(encoded: &[u8], passphrase: &[u8]) -> Option<Vec<u8>> {
    let mut parts = Reader(encoded).sequence()?;
    let (mut algorithm, data) = (parts.sequence()?, parts.read(OCTETS)?);
    let mut steps = algorithm.oid().filter(|oid| oid == PBES2).and_then(|_| algorithm.sequence())?;
    let (mut derivation, mut encryption) = (steps.sequence()?, steps.sequence()?);
    let mut settings = derivation.oid().filter(|oid| oid == PBKDF2).and_then(|_| derivation.sequence())?;
    let (salt, iterations, _key_length) = (settings.read(OCTETS)?, settings.small()?, settings.small());
    let hmac = settings.sequence().and_then(|mut hmac| hmac.oid()).unwrap_or(HMACS[0].0.into());
    let digest = Digest::named(HMACS.iter().find(|(oid, _)| *oid == hmac)?.1)?;
    let (method, iv) = (Method::named(encryption.oid()?)?, encryption.read(OCTETS)?);
    let key = digest.pbkdf2(passphrase, salt, iterations.into(), method.key_length())?;
    method.apply(Direction::Decrypt, (&key, iv), Padding::Pkcs7, data).ok()
}

fn encrypt_pkcs8(plain: &[u8], cipher: &str, passphrase: &[u8]) -> Option<Vec<u8>> {
    const ITERATIONS: u16 = 2048;
    let (method, cipher_oid) = (Method::named(cipher)?, ALIASES.iter().find(|(_, name)| *name == cipher)?.0);
    let (salt, iv) = (random::bytes(16)?, random::bytes(method.iv_length())?);
    let key = Digest::named("sha256")?.pbkdf2(passphrase, &salt, ITERATIONS.into(), method.key_length())?;
    let data = method.apply(Direction::Encrypt, (&key, &iv), Padding::Pkcs7, plain).ok()?;
    let with = |oid, parameters: &[u8]| der::sequence(&[&der::oid(oid), parameters]);
    let settings =
        der::sequence(&[&der::octets(&salt), &der::integer(&ITERATIONS.to_be_bytes()), &with(HMAC_SHA256, der::NULL)]);
    let steps = der::sequence(&[&with(PBKDF2, &settings), &with(cipher_oid, &der::octets(&iv))]);
    Some(der::sequence(&[&with(PBES2, &steps), &der::octets(&data)]))
}

/// The traditional scheme makes its key by chaining MD5, with the start of the IV for a salt.
fn decrypt_traditional(data: &[u8], (cipher, iv): &(String, String), passphrase: &[u8]) -> Option<Vec<u8>> {
    let byte_at = |index: usize| u8::from_str_radix(iv.get(index..index + 2)?, 16).ok();
    let iv = (0..iv.len()).step_by(2).map(byte_at).collect::<Option<Vec<u8>>>()?;
    let (method, md5, salt) = (Method::named(cipher)?, Digest::named("md5")?, iv.get(..8)?);
    let link = |previous: &[u8]| Some(md5.of(&[previous, passphrase, salt].concat()));
    let key: Vec<u8> =
        std::iter::successors(link(&[]), |previous| link(previous)).flatten().take(method.key_length()).collect();
    method.apply(Direction::Decrypt, (&key, &iv), Padding::Pkcs7, data).ok()
}

pub fn read_private(text: &[u8], passphrase: Option<&[u8]>) -> Option<AsymmetricKey> {
    let block = pem::blocks(text).find(|block| block.label.ends_with("PRIVATE KEY"))?;
    let plain = match &block.encryption {
        Some(encryption) => decrypt_traditional(&block.der, encryption, passphrase?)?,
        None => block.der,
    };
    match &*block.label {
        "PRIVATE KEY" => pkcs8(&plain),
        "ENCRYPTED PRIVATE KEY" => pkcs8(&decrypt_pkcs8(&plain, passphrase?)?),
        "RSA PRIVATE KEY" => rsa_private(&plain),
        "EC PRIVATE KEY" => ec_private(&plain, None),
        _ => None,
    }
}

pub fn read_public(text: &[u8]) -> Option<AsymmetricKey> {
    pem::blocks(text).find_map(|block| match &*block.label {
        "PUBLIC KEY" => public_info(&block.der),
        "RSA PUBLIC KEY" => rsa_public(&block.der),
        _ => None,
    })
}

fn integers<'a>(parts: impl IntoIterator<Item = &'a Vec<u8>>) -> Vec<u8> {
    der::sequence(&[&parts.into_iter().flat_map(|part| der::integer(part)).collect::<Vec<_>>()])
}

impl AsymmetricKey {
    fn algorithm(&self) -> Option<Vec<u8>> {
        Some(match self {
            Self::Rsa(_) => der::sequence(&[&der::oid(RSA), der::NULL]),
            Self::Ec { curve, .. } => der::sequence(&[&der::oid(EC), &der::oid(curve.oid)]),
            Self::Ed25519 { .. } => der::sequence(&[&der::oid(ED25519)]),
            Self::Unsupported => return None,
        })
    }

    pub fn to_public_info(&self) -> Option<Vec<u8>> {
        let key = match self {
            Self::Rsa(key) => integers(&key.parts()[..2]),
            Self::Ec { point, .. } | Self::Ed25519 { point, .. } => point.clone(),
            Self::Unsupported => return None,
        };
        Some(der::sequence(&[&self.algorithm()?, &der::bits(&key)]))
    }

    pub fn is_paired_with(&self, other: &AsymmetricKey) -> bool {
        self.to_public_info().is_some_and(|info| Some(info) == other.to_public_info())
    }

    pub fn to_pkcs8(&self) -> Option<Vec<u8>> {
        let key = match self {
            Self::Rsa(key) => key.is_private().then(|| integers([&vec![0]].into_iter().chain(&key.parts())))?,
            Self::Ec { point, secret, .. } => {
                let public = der::element(der::tagged(1), &[&der::bits(point)]);
                der::sequence(&[&der::integer(&[1]), &der::octets(secret.as_ref()?), &public])
            }
            Self::Ed25519 { secret, .. } => der::octets(secret.as_ref()?),
            Self::Unsupported => return None,
        };
        Some(der::sequence(&[&der::integer(&[0]), &self.algorithm()?, &der::octets(&key)]))
    }

    /// Protected, if it is given a cipher's name and a passphrase.
    pub fn to_private_pem(&self, protection: Option<(&str, &[u8])>) -> Option<Str> {
        let plain = self.to_pkcs8()?;
        Some(match protection {
            Some((cipher, passphrase)) => {
                pem::write("ENCRYPTED PRIVATE KEY", &encrypt_pkcs8(&plain, cipher, passphrase)?)
            }
            None => pem::write("PRIVATE KEY", &plain),
        })
    }
}
