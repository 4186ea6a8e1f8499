//! Message digests under OpenSSL's names.

use phpr_engine::prelude::*;
use phpr_ext_hash::algorithm::{Algorithm, Seed, digest_of};
use phpr_ext_strings::transfer::bin2hex;

use crate::der;
use crate::errors::or_warn;

pub const OPENSSL_ALGO_SHA1: i64 = 1;
pub const OPENSSL_ALGO_MD5: i64 = 2;
pub const OPENSSL_ALGO_MD4: i64 = 3;
pub const OPENSSL_ALGO_SHA224: i64 = 6;
pub const OPENSSL_ALGO_SHA256: i64 = 7;
pub const OPENSSL_ALGO_SHA384: i64 = 8;
pub const OPENSSL_ALGO_SHA512: i64 = 9;
pub const OPENSSL_ALGO_RMD160: i64 = 10;

pub struct Digest {
    pub name: &'static str,
    aliases: &'static [&'static str],
    oid: &'static str,
}

const fn digest(name: &'static str, oid: &'static str, aliases: &'static [&'static str]) -> Digest {
    Digest { name, aliases, oid }
}

static DIGESTS: [Digest; 14] = [
    digest("md4", "1.2.840.113549.2.4", &["RSA-MD4", "md4WithRSAEncryption"]),
    digest("md5", "1.2.840.113549.2.5", &["RSA-MD5", "md5WithRSAEncryption", "ssl3-md5"]),
    digest("ripemd160", "1.3.36.3.2.1", &["RSA-RIPEMD160", "ripemd", "ripemd160WithRSA", "rmd160"]),
    digest("sha1", "1.3.14.3.2.26", &["RSA-SHA1", "RSA-SHA1-2", "sha1WithRSAEncryption", "ssl3-sha1"]),
    digest("sha224", "2.16.840.1.101.3.4.2.4", &["RSA-SHA224", "sha224WithRSAEncryption"]),
    digest("sha256", "2.16.840.1.101.3.4.2.1", &["RSA-SHA256", "sha256WithRSAEncryption"]),
    digest("sha3-224", "2.16.840.1.101.3.4.2.7", &["RSA-SHA3-224", "id-rsassa-pkcs1-v1_5-with-sha3-224"]),
    digest("sha3-256", "2.16.840.1.101.3.4.2.8", &["RSA-SHA3-256", "id-rsassa-pkcs1-v1_5-with-sha3-256"]),
    digest("sha3-384", "2.16.840.1.101.3.4.2.9", &["RSA-SHA3-384", "id-rsassa-pkcs1-v1_5-with-sha3-384"]),
    digest("sha3-512", "2.16.840.1.101.3.4.2.10", &["RSA-SHA3-512", "id-rsassa-pkcs1-v1_5-with-sha3-512"]),
    digest("sha384", "2.16.840.1.101.3.4.2.2", &["RSA-SHA384", "sha384WithRSAEncryption"]),
    digest("sha512", "2.16.840.1.101.3.4.2.3", &["RSA-SHA512", "sha512WithRSAEncryption"]),
    digest("sha512-224", "2.16.840.1.101.3.4.2.5", &["RSA-SHA512/224", "sha512-224WithRSAEncryption"]),
    digest("sha512-256", "2.16.840.1.101.3.4.2.6", &["RSA-SHA512/256", "sha512-256WithRSAEncryption"]),
];

impl Digest {
    pub fn named(name: impl AsRef<[u8]>) -> Option<&'static Digest> {
        // `SHA-256` and `SHA2-256` are `sha256`.
        let name = String::from_utf8_lossy(name.as_ref()).to_lowercase().replace("sha2-", "sha").replace("sha-", "sha");
        let matches = |known: &&str| known.eq_ignore_ascii_case(&name);
        DIGESTS.iter().find(|digest| matches(&digest.name) || digest.aliases.iter().any(matches))
    }

    /// By name, or by one of the `OPENSSL_ALGO_` constants.
    pub fn chosen(choice: &Value) -> Option<&'static Digest> {
        match choice.as_int() {
            None => Digest::named(&choice.as_str()?[..]),
            Some(OPENSSL_ALGO_SHA1) => Digest::named("sha1"),
            Some(OPENSSL_ALGO_MD5) => Digest::named("md5"),
            Some(OPENSSL_ALGO_MD4) => Digest::named("md4"),
            Some(OPENSSL_ALGO_SHA224) => Digest::named("sha224"),
            Some(OPENSSL_ALGO_SHA256) => Digest::named("sha256"),
            Some(OPENSSL_ALGO_SHA384) => Digest::named("sha384"),
            Some(OPENSSL_ALGO_SHA512) => Digest::named("sha512"),
            Some(OPENSSL_ALGO_RMD160) => Digest::named("ripemd160"),
            Some(_) => None,
        }
    }

    fn algorithm(&self) -> &'static Algorithm {
        Algorithm::named(self.name.replace("512-", "512/").as_bytes()).expect("the hash extension has every digest")
    }

    pub fn of(&self, data: &[u8]) -> Vec<u8> {
        digest_of((self.algorithm().start)(Seed::default()), &[data])
    }

    /// What an RSA signature holds.
    pub fn info_of(&self, data: &[u8]) -> Vec<u8> {
        der::sequence(&[&der::sequence(&[&der::oid(self.oid), der::NULL]), &der::octets(&self.of(data))])
    }

    pub fn pbkdf2(&self, password: &[u8], salt: &[u8], iterations: u64, length: usize) -> Option<Vec<u8>> {
        let keyed = self.algorithm().start_hmac(password).filter(|_| iterations > 0)?;
        Some(phpr_ext_hash::algorithm::pbkdf2(&*keyed, salt, iterations).flatten().take(length).collect())
    }
}

pub fn named_or_warn(vm: &mut Vm, name: &[u8]) -> Option<&'static Digest> {
    or_warn(vm, Digest::named(name), "Unknown digest algorithm")
}

pub fn present(digest: Vec<u8>, binary: bool) -> Str {
    if binary { digest.into() } else { bin2hex(&digest) }
}

#[php_function(pure)]
fn openssl_digest(vm: &mut Vm, data: &[u8], digest_algo: &[u8], #[default(false)] binary: bool) -> OrFalse<Str> {
    named_or_warn(vm, digest_algo).map(|digest| present(digest.of(data), binary))
}

#[php_function]
fn openssl_get_md_methods(#[default(false)] aliases: bool) -> Array {
    let others = DIGESTS.iter().flat_map(|digest| digest.aliases).copied().filter(|_| aliases);
    let mut names: Vec<&str> = DIGESTS.iter().map(|digest| digest.name).chain(others).collect();
    names.sort_unstable();
    names.into_iter().collect()
}

#[php_function]
fn openssl_pbkdf2(
    vm: &mut Vm,
    #[sensitive] password: &[u8],
    salt: &[u8],
    key_length: i64,
    iterations: i64,
    #[default("sha1")] digest_algo: &[u8],
) -> Result<OrFalse<Str>> {
    for (position, name, number) in [(3, "key", key_length), (4, "iterations", iterations)] {
        i32::try_from(number).map_err(|_| vm.argument_error(position, format_args!("{name} is too long")))?;
    }
    if key_length <= 0 {
        return Err(vm.argument_error(3, "must be greater than 0"));
    }
    vm.reserve_memory(key_length as usize)?;
    let digest = named_or_warn(vm, if digest_algo.is_empty() { b"sha1" } else { digest_algo });
    Ok(digest
        .and_then(|digest| digest.pbkdf2(password, salt, iterations.max(0) as u64, key_length as usize))
        .map(Str::from))
}
