//! Elliptic curves. Scalars have exactly a curve's size, and points are in SEC 1's encoding.

use p256::ecdsa::signature::hazmat::{PrehashSigner, PrehashVerifier};
use p256::elliptic_curve::sec1::ToSec1Point;

type Verify = fn(point: &[u8], digest: &[u8], signature: &[u8]) -> Option<()>;

pub struct Curve {
    pub name: &'static str,
    pub oid: &'static str,
    pub bits: usize,
    /// `None` if it is not on the curve.
    pub uncompressed: fn(point: &[u8]) -> Option<Vec<u8>>,
    pub public_point: fn(secret: &[u8]) -> Option<Vec<u8>>,
    /// A signature is `r` and then `s`.
    pub sign: fn(secret: &[u8], digest: &[u8]) -> Option<Vec<u8>>,
    pub verify: Verify,
    pub multiply: fn(secret: &[u8], point: &[u8]) -> Option<Vec<u8>>,
}

macro_rules! curve {
    ($krate:ident, $name:literal, $oid:literal, $bits:literal) => {
        Curve {
            name: $name,
            oid: $oid,
            bits: $bits,
            uncompressed: |point| {
                Some($krate::PublicKey::from_sec1_bytes(point).ok()?.to_sec1_point(false).as_bytes().into())
            },
            public_point: |secret| {
                Some($krate::SecretKey::from_slice(secret).ok()?.public_key().to_sec1_point(false).as_bytes().into())
            },
            sign: |secret, digest| {
                let key = $krate::ecdsa::SigningKey::from_slice(secret).ok()?;
                let signature: $krate::ecdsa::Signature = key.sign_prehash(digest).ok()?;
                Some(signature.to_bytes().to_vec())
            },
            verify: |point, digest, signature| {
                let key = $krate::ecdsa::VerifyingKey::from_sec1_bytes(point).ok()?;
                key.verify_prehash(digest, &$krate::ecdsa::Signature::from_slice(signature).ok()?).ok()
            },
            multiply: |secret, point| {
                let scalar = *$krate::SecretKey::from_slice(secret).ok()?.to_nonzero_scalar();
                let product = $krate::PublicKey::from_sec1_bytes(point).ok()?.to_projective() * scalar;
                Some(product.to_affine().to_sec1_point(false).as_bytes().into())
            },
        }
    };
}

pub static CURVES: [Curve; 3] = [
    curve!(p384, "secp384r1", "1.3.132.0.34", 384),
    curve!(p521, "secp521r1", "1.3.132.0.35", 521),
    curve!(p256, "prime256v1", "1.2.840.10045.3.1.7", 256),
];

impl Curve {
    pub fn size(&self) -> usize {
        self.bits.div_ceil(8)
    }

    pub fn random_secret(&self) -> Option<Vec<u8>> {
        loop {
            let mut secret = crate::random::bytes(self.size())?;
            secret[0] >>= self.size() * 8 - self.bits;
            if (self.public_point)(&secret).is_some() {
                return Some(secret);
            }
        }
    }
}
