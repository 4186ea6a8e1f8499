//! Signing an archive, and checking that it is as it was signed.

use phpr_engine::prelude::*;
use phpr_ext_files::system::as_path;
use phpr_ext_hash::algorithm::{Algorithm, Seed, digest_of};

use crate::archive::Outcome;

pub struct Kind {
    /// The value of `Phar`'s constant, which the file holds too.
    pub code: u32,
    pub name: &'static str,
    digest: &'static str,
}

pub static KINDS: [Kind; 7] = [
    Kind { code: 1, name: "MD5", digest: "md5" },
    Kind { code: 2, name: "SHA-1", digest: "sha1" },
    Kind { code: 3, name: "SHA-256", digest: "sha256" },
    Kind { code: 4, name: "SHA-512", digest: "sha512" },
    Kind { code: 16, name: "OpenSSL", digest: "sha1" },
    Kind { code: 17, name: "OpenSSL_SHA256", digest: "sha256" },
    Kind { code: 18, name: "OpenSSL_SHA512", digest: "sha512" },
];

impl Kind {
    pub fn with_code(code: i64) -> Option<&'static Kind> {
        KINDS.iter().find(|kind| i64::from(kind.code) == code)
    }

    pub fn uses_key(&self) -> bool {
        self.name.starts_with("OpenSSL")
    }

    pub fn digest_of(&self, data: &[u8]) -> Vec<u8> {
        let algorithm = Algorithm::named(self.digest.as_bytes()).expect("the hash extension has every digest");
        digest_of((algorithm.start)(Seed::default()), &[data])
    }
}

pub fn has_openssl(vm: &Vm) -> bool {
    vm.extensions.iter().any(|extension| extension.name == "openssl")
}

#[derive(Clone)]
pub struct Signature {
    pub kind: &'static Kind,
    pub bytes: Vec<u8>,
}

impl Signature {
    /// The public key, if it takes one, is in a file beside the archive. The error is the reason.
    pub fn verify(&self, vm: &mut Vm, data: &[u8], archive: &[u8]) -> std::result::Result<(), &'static str> {
        if !self.kind.uses_key() {
            return if self.kind.digest_of(data) == self.bytes { Ok(()) } else { Err("broken signature") };
        }
        if !has_openssl(vm) {
            return Err("openssl not loaded");
        }
        let key = std::fs::read(as_path(&[archive, b".pubkey"].concat()))
            .map_err(|_| "openssl public key could not be read")?;
        let args = [data.into(), self.bytes[..].into(), key[..].into(), self.kind.digest.into()];
        let verdict = vm.call_on_behalf("openssl_verify", &args).ok().and_then(|verdict| verdict.as_int());
        if verdict == Some(1) { Ok(()) } else { Err("openssl signature could not be verified") }
    }

    /// As the contents of `.phar/signature.bin`.
    pub fn to_file(&self) -> Vec<u8> {
        [&self.kind.code.to_le_bytes()[..], &(self.bytes.len() as u32).to_le_bytes(), &self.bytes].concat()
    }

    pub fn from_file(contents: &[u8]) -> Option<Signature> {
        let kind = Kind::with_code(u32::from_le_bytes(*contents.first_chunk()?).into())?;
        Some(Signature { kind, bytes: contents.get(8..)?.into() })
    }
}

#[derive(Clone)]
pub struct Signer {
    pub kind: &'static Kind,
    pub private_key: Option<Str>,
}

impl Default for Signer {
    fn default() -> Signer {
        Signer { kind: &KINDS[2], private_key: None }
    }
}

impl Signer {
    pub fn sign(&self, vm: &mut Vm, data: &[u8], archive: &Str) -> Outcome<Signature> {
        if !self.kind.uses_key() {
            return Ok(Signature { kind: self.kind, bytes: self.kind.digest_of(data) });
        }
        let made = Ref::new(Value::NULL);
        if let Some(key) = self.private_key.as_ref().filter(|_| has_openssl(vm)) {
            let args = [data.into(), Value::from(&made), key.into(), self.kind.digest.into()];
            // The archive is borrowed, so no error handler may run.
            _ = vm.with_warnings_thrown("PharException", |vm| vm.call_on_behalf("openssl_sign", &args));
        }
        let bytes = made.get().as_str().map(|bytes| bytes.to_vec());
        let failure = || {
            format!(
                "phar error: unable to write signature: unable to write to phar \"{archive}\" with requested hash type"
            )
        };
        Ok(Signature { kind: self.kind, bytes: bytes.ok_or_else(failure)? })
    }
}
