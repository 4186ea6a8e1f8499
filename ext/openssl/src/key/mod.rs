//! Public and private keys.

mod curve;
pub mod encoding;
pub mod functions;
pub mod operations;
pub mod rsa;

use curve::Curve;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};

use self::rsa::Rsa;
use crate::digest::Digest;
use crate::x509::Certificate;
use crate::{der, errors, pem};

#[derive(Clone)]
pub enum AsymmetricKey {
    Rsa(Rsa),
    Ec {
        curve: &'static Curve,
        point: Vec<u8>,
        secret: Option<Vec<u8>>,
    },
    Ed25519 {
        point: Vec<u8>,
        secret: Option<Vec<u8>>,
    },
    /// Well formed, but of an algorithm or a curve that is not built in. Using it is an error, which libraries tell
    /// from a bad argument and answer by doing the work themselves. It never becomes an object.
    Unsupported,
}

impl NativeData for AsymmetricKey {}

static HANDLERS: ObjectHandlers = crate::opaque(|vm, _| {
    Err(vm.error("Cannot directly construct OpenSSLAsymmetricKey, use openssl_pkey_new() instead"))
});

pub struct OpenSSLAsymmetricKey;

#[php_class(final, handlers = HANDLERS)]
impl OpenSSLAsymmetricKey {}

impl AsymmetricKey {
    pub fn on_curve(curve: &'static Curve, secret: &[u8]) -> Option<Self> {
        let secret = der::padded(secret, curve.size())?;
        Some(Self::Ec { curve, point: (curve.public_point)(&secret)?, secret: Some(secret) })
    }

    pub fn ed25519(seed: &[u8]) -> Option<Self> {
        let point = Ed25519KeyPair::from_seed_unchecked(seed).ok()?.public_key().as_ref().into();
        Some(Self::Ed25519 { point, secret: Some(seed.into()) })
    }

    pub fn is_private(&self) -> bool {
        match self {
            Self::Rsa(key) => key.is_private(),
            Self::Ec { secret, .. } | Self::Ed25519 { secret, .. } => secret.is_some(),
            Self::Unsupported => false,
        }
    }

    pub fn into_object(self, vm: &mut Vm) -> Object {
        let object = vm.builtin_class(OpenSSLAsymmetricKey::CLASS).allocate(&[]);
        object.set_native(Box::new(self));
        object
    }

    /// With no digest, the key's own: SHA-256, or none at all for Ed25519.
    pub fn sign(&self, data: &[u8], digest: Option<&Digest>, padding: i64) -> Option<Vec<u8>> {
        let chosen = digest.or(Digest::named("sha256"))?;
        match self {
            Self::Rsa(key) => key.sign(data, padding, chosen),
            Self::Ec { curve, secret, .. } => {
                let pair = (curve.sign)(secret.as_ref()?, &chosen.of(data))?;
                let (r, s) = pair.split_at(curve.size());
                Some(der::sequence(&[&der::integer(r), &der::integer(s)]))
            }
            Self::Ed25519 { secret, .. } => {
                let pair = Ed25519KeyPair::from_seed_unchecked(secret.as_ref().filter(|_| digest.is_none())?).ok()?;
                Some(pair.sign(data).as_ref().into())
            }
            Self::Unsupported => None,
        }
    }

    /// `None` if the signature is malformed, or the digest does not suit the key.
    pub fn verify(&self, data: &[u8], signature: &[u8], digest: Option<&Digest>, padding: i64) -> Option<bool> {
        let chosen = digest.or(Digest::named("sha256"))?;
        match self {
            Self::Rsa(key) => Some(key.verify(data, signature, padding, chosen).is_some()),
            Self::Ec { curve, point, .. } => {
                let mut pair = der::Reader(signature).sequence()?;
                let (r, s) = (pair.magnitude()?, pair.magnitude()?);
                // One signature has one encoding.
                (der::sequence(&[&der::integer(r), &der::integer(s)]) == signature).then_some(())?;
                let pair = der::padded(r, curve.size()).zip(der::padded(s, curve.size()));
                Some(pair.is_some_and(|(r, s)| (curve.verify)(point, &chosen.of(data), &[r, s].concat()).is_some()))
            }
            Self::Ed25519 { point, .. } => {
                digest.is_none().then(|| UnparsedPublicKey::new(&ED25519, point).verify(data, signature).is_ok())
            }
            Self::Unsupported => None,
        }
    }

    pub fn of_object(value: &Value) -> Option<Self> {
        Some(value.as_object()?.native::<Self>()?.clone())
    }

    /// A key, its text or its file, or one of those and a passphrase in an array.
    pub fn private_from(vm: &mut Vm, argument: &Value, passphrase: Option<&[u8]>) -> Option<Self> {
        let (argument, own_passphrase) = unpack(vm, argument)?;
        if let Some(key) = Self::of_object(argument) {
            return errors::or_warn(vm, Some(key).filter(Self::is_private), "Supplied key param is a public key");
        }
        Certificate::of_object(argument).is_none().then_some(())?;
        let key = encoding::read_private(&pem::text_of(vm, argument)?, own_passphrase.as_deref().or(passphrase));
        errors::or_record(vm, key, errors::UNSUPPORTED_KEY)
    }

    /// As [`private_from`](Self::private_from), or a certificate.
    pub fn public_from(vm: &mut Vm, argument: &Value) -> Option<Self> {
        let (argument, _) = unpack(vm, argument)?;
        if let Some(key) = Self::of_object(argument) {
            let public = Some(key).filter(|key| !key.is_private());
            return errors::or_warn(vm, public, "Don't know how to get public key from this private key");
        }
        if let Some(certificate) = Certificate::of_object(argument) {
            return certificate.public_key();
        }
        let text = pem::text_of(vm, argument)?;
        let key =
            Certificate::all_in(&text).next().map_or_else(|| encoding::read_public(&text), |first| first.public_key());
        errors::or_record(vm, key, errors::NO_START_LINE)
    }
}

fn unpack<'a>(vm: &mut Vm, argument: &'a Value) -> Option<(&'a Value, Option<Str>)> {
    match argument.as_array().map(|pair| (pair.get(0), pair.get(1))) {
        None => Some((argument, None)),
        Some((Some(key), Some(passphrase))) => Some((key.target(), Some(vm.to_str(passphrase.target()).ok()?))),
        Some(_) => {
            vm.value_error("Key array must be of the form array(0 => key, 1 => phrase)");
            None
        }
    }
}
