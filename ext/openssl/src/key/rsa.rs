//! RSA and its paddings.

use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use rsa::{BoxedUint, Oaep, Pkcs1v15Encrypt, Pkcs1v15Sign, PrivateKey, Pss, PublicKey};

use crate::der;
use crate::digest::Digest;
use crate::random::Entropy;

pub const OPENSSL_PKCS1_PADDING: i64 = 1;
pub const OPENSSL_NO_PADDING: i64 = 3;
pub const OPENSSL_PKCS1_OAEP_PADDING: i64 = 4;
pub const OPENSSL_PKCS1_PSS_PADDING: i64 = 6;

const SIZES: std::ops::RangeInclusive<usize> = 512..=16384;
pub const PART_NAMES: [&str; 8] = ["n", "e", "d", "p", "q", "dmp1", "dmq1", "iqmp"];

/// Evaluates `$body` with `$hash` as the type of a digest, for the paddings that want one.
macro_rules! with_hash {
    ($digest:expr, $hash:ident => $body:expr) => {
        with_hash!($digest, $hash => $body, "sha1" sha1::Sha1, "sha256" sha2::Sha256, "sha384" sha2::Sha384, "sha512" sha2::Sha512)
    };
    ($digest:expr, $hash:ident => $body:expr, $($name:literal $type:ty),*) => {
        match $digest.name {
            $($name => {
                type $hash = $type;
                $body
            })*
            _ => None,
        }
    };
}

fn number(bytes: &[u8]) -> BoxedUint {
    BoxedUint::from_be_slice_vartime(der::trimmed(bytes))
}

fn bytes_of(number: &BoxedUint) -> Vec<u8> {
    der::trimmed(&number.to_be_bytes()).into()
}

#[derive(Clone)]
pub struct Rsa {
    public: PublicKey,
    private: Option<Box<PrivateKey>>,
}

impl Rsa {
    /// Any odd modulus and any exponent will do, because libraries use a public key to raise numbers to a power.
    pub fn public(modulus: &[u8], exponent: &[u8]) -> Option<Rsa> {
        let (modulus, exponent) = (der::trimmed(modulus), der::trimmed(exponent));
        let fits = |number: &[u8], least| (least..=SIZES.end() / 8).contains(&number.len());
        let is_usable = fits(modulus, 2) && fits(exponent, 1) && modulus.last().is_some_and(|last| last % 2 == 1);
        is_usable.then(|| Rsa { public: PublicKey::new_unchecked(number(modulus), number(exponent)), private: None })
    }

    fn of(key: PrivateKey) -> Rsa {
        Rsa { public: key.to_public_key(), private: Some(Box::new(key)) }
    }

    /// The primes are worked out if they are left out.
    pub fn private([modulus, public, private]: [&[u8]; 3], primes: &[&[u8]]) -> Option<Rsa> {
        let fits = |part: &&[u8]| (1..=modulus.len()).contains(&der::trimmed(part).len());
        Rsa::public(modulus, public).filter(|_| primes.iter().chain([&private]).all(fits))?;
        let primes = primes.iter().map(|prime| number(prime)).collect();
        PrivateKey::from_components(number(modulus), number(public), number(private), primes).ok().map(Rsa::of)
    }

    pub fn generate(bits: usize) -> Option<Rsa> {
        SIZES.contains(&bits).then(|| PrivateKey::new_unchecked(&mut Entropy, bits).ok())?.map(Rsa::of)
    }

    pub fn is_private(&self) -> bool {
        self.private.is_some()
    }

    pub fn bits(&self) -> usize {
        let modulus = bytes_of(self.public.n());
        modulus.len() * 8 - modulus[0].leading_zeros() as usize
    }

    /// In the order of [`PART_NAMES`]; a public key has the first two.
    pub fn parts(&self) -> Vec<Vec<u8>> {
        let mut parts = vec![bytes_of(self.public.n()), bytes_of(self.public.e())];
        if let Some(key) = &self.private {
            parts.push(bytes_of(key.d()));
            parts.extend(key.primes().iter().map(|prime| bytes_of(prime)));
            parts.extend([key.dp(), key.dq(), key.crt_coefficient().as_ref()].into_iter().flatten().map(bytes_of));
        }
        parts
    }

    /// A block as a number, if it has the key's size and is less than the modulus.
    fn block(&self, bytes: &[u8]) -> Option<BoxedUint> {
        let block = BoxedUint::from_be_slice(bytes, self.public.n_bits_precision()).ok()?;
        (bytes.len() == self.public.size() && block < *self.public.n().as_ref()).then_some(block)
    }

    fn apply_public(&self, block: &[u8]) -> Option<Vec<u8>> {
        der::padded(&rsa::hazmat::rsa_encrypt(&self.public, &self.block(block)?).ok()?.to_be_bytes(), block.len())
    }

    fn apply_private(&self, block: &[u8]) -> Option<Vec<u8>> {
        let result =
            rsa::hazmat::rsa_decrypt_and_check(self.private.as_deref()?, Some(&mut Entropy), &self.block(block)?);
        let bytes = result.ok()?.to_be_bytes();
        Some(bytes.get(bytes.len().checked_sub(block.len())?..)?.into())
    }

    pub fn encrypt(&self, data: &[u8], padding: i64, digest: &Digest) -> Option<Vec<u8>> {
        match padding {
            OPENSSL_PKCS1_PADDING => self.public.encrypt(&mut Entropy, Pkcs1v15Encrypt, data).ok(),
            OPENSSL_PKCS1_OAEP_PADDING => {
                with_hash!(digest, Hash => self.public.encrypt(&mut Entropy, Oaep::<Hash>::new(), data).ok())
            }
            OPENSSL_NO_PADDING => self.apply_public(data),
            _ => None,
        }
    }

    pub fn decrypt(&self, data: &[u8], padding: i64, digest: &Digest) -> Option<Vec<u8>> {
        let (key, data) = (self.private.as_deref()?, &der::padded(data, self.public.size())?);
        match padding {
            OPENSSL_PKCS1_PADDING => key.decrypt_blinded(&mut Entropy, Pkcs1v15Encrypt, data).ok(),
            OPENSSL_PKCS1_OAEP_PADDING => {
                with_hash!(digest, Hash => key.decrypt_blinded(&mut Entropy, Oaep::<Hash>::new(), data).ok())
            }
            OPENSSL_NO_PADDING => self.apply_private(data),
            _ => None,
        }
    }

    /// Signs `data` itself, not a digest of it.
    pub fn sign_raw(&self, data: &[u8], padding: i64) -> Option<Vec<u8>> {
        match padding {
            OPENSSL_PKCS1_PADDING => {
                self.private.as_ref()?.sign_with_rng(&mut Entropy, Pkcs1v15Sign::new_unprefixed(), data).ok()
            }
            OPENSSL_NO_PADDING => self.apply_private(data),
            _ => None,
        }
    }

    /// What [`sign_raw`](Self::sign_raw) was given.
    pub fn recover(&self, signature: &[u8], padding: i64) -> Option<Vec<u8>> {
        const LEAST_FILLING: usize = 8;
        let block = self.apply_public(&der::padded(signature, self.public.size())?)?;
        match (padding, &block[..]) {
            (OPENSSL_NO_PADDING, _) => Some(block),
            (OPENSSL_PKCS1_PADDING, [0, 1, rest @ ..]) => {
                let filling = rest.iter().take_while(|&&byte| byte == 0xFF).count();
                rest[filling..].strip_prefix(&[0]).filter(|_| filling >= LEAST_FILLING).map(Vec::from)
            }
            _ => None,
        }
    }

    pub fn sign(&self, data: &[u8], padding: i64, digest: &Digest) -> Option<Vec<u8>> {
        let key = self.private.as_ref()?;
        match padding {
            OPENSSL_PKCS1_PSS_PADDING => {
                with_hash!(digest, Hash => key.sign_with_rng(&mut Entropy, Pss::<Hash>::new_blinded(), &digest.of(data)).ok())
            }
            _ => self.sign_raw(&digest.info_of(data), OPENSSL_PKCS1_PADDING),
        }
    }

    pub fn verify(&self, data: &[u8], signature: &[u8], padding: i64, digest: &Digest) -> Option<()> {
        self.block(signature)?;
        match padding {
            OPENSSL_PKCS1_PSS_PADDING => with_hash!(digest, Hash => {
                let mut any_salt = Pss::<Hash>::new();
                any_salt.salt_len = None;
                self.public.verify(any_salt, &digest.of(data), signature).ok()
            }),
            _ => self.public.verify(Pkcs1v15Sign::new_unprefixed(), &digest.info_of(data), signature).ok(),
        }
    }
}
