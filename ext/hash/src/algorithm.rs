//! The table of algorithms.

use alloc::boxed::Box;
use alloc::vec::Vec;

use digest::Digest;
use xxhash_rust::{xxh3, xxh32, xxh64};

use crate::checksum;

pub trait Hasher {
    fn update(&mut self, bytes: &[u8]);
    fn finish(self: Box<Self>) -> Vec<u8>;
    fn duplicate(&self) -> Box<dyn Hasher>;
}

/// A hasher made of a state and two functions.
#[derive(Clone)]
struct Steps<S> {
    state: S,
    update: fn(&mut S, &[u8]),
    finish: fn(S) -> Vec<u8>,
}

impl<S: Clone + 'static> Hasher for Steps<S> {
    fn update(&mut self, bytes: &[u8]) {
        (self.update)(&mut self.state, bytes);
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        (self.finish)(self.state)
    }

    fn duplicate(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }
}

pub fn hasher<S: Clone + 'static>(state: S, update: fn(&mut S, &[u8]), finish: fn(S) -> Vec<u8>) -> Box<dyn Hasher> {
    Box::new(Steps { state, update, finish })
}

/// The first `LEN` bytes of a digest.
fn truncated<D: Digest + Clone + 'static, const LEN: usize>(_: Seed) -> Box<dyn Hasher> {
    hasher(D::new(), |state, bytes| state.update(bytes), |state| state.finalize().iter().copied().take(LEN).collect())
}

/// What `hash`'s options choose, for the algorithms that take any.
#[derive(Clone, Copy, Default)]
pub struct Seed {
    pub number: u64,
}

pub struct Algorithm {
    pub name: &'static str,
    /// For HMAC; `None` if the algorithm is not cryptographic.
    pub block_size: Option<usize>,
    pub start: fn(Seed) -> Box<dyn Hasher>,
}

const fn secure<D: Digest + Clone + 'static>(name: &'static str, block_size: usize) -> Algorithm {
    Algorithm { name, block_size: Some(block_size), start: truncated::<D, { usize::MAX }> }
}

const fn quick(name: &'static str, start: fn(Seed) -> Box<dyn Hasher>) -> Algorithm {
    Algorithm { name, block_size: None, start }
}

pub static ALGORITHMS: &[Algorithm] = &[
    secure::<md2::Md2>("md2", 16),
    secure::<md4::Md4>("md4", 64),
    secure::<md5::Md5>("md5", 64),
    secure::<sha1::Sha1>("sha1", 64),
    secure::<sha2::Sha224>("sha224", 64),
    secure::<sha2::Sha256>("sha256", 64),
    secure::<sha2::Sha384>("sha384", 128),
    secure::<sha2::Sha512_224>("sha512/224", 128),
    secure::<sha2::Sha512_256>("sha512/256", 128),
    secure::<sha2::Sha512>("sha512", 128),
    secure::<sha3::Sha3_224>("sha3-224", 144),
    secure::<sha3::Sha3_256>("sha3-256", 136),
    secure::<sha3::Sha3_384>("sha3-384", 104),
    secure::<sha3::Sha3_512>("sha3-512", 72),
    secure::<ripemd::Ripemd128>("ripemd128", 64),
    secure::<ripemd::Ripemd160>("ripemd160", 64),
    secure::<ripemd::Ripemd256>("ripemd256", 64),
    secure::<ripemd::Ripemd320>("ripemd320", 64),
    secure::<whirlpool::Whirlpool>("whirlpool", 64),
    Algorithm { name: "tiger128,3", block_size: Some(64), start: truncated::<tiger::Tiger, 16> },
    Algorithm { name: "tiger160,3", block_size: Some(64), start: truncated::<tiger::Tiger, 20> },
    secure::<tiger::Tiger>("tiger192,3", 64),
    secure::<gost94::Gost94Test>("gost", 32),
    secure::<gost94::Gost94CryptoPro>("gost-crypto", 32),
    quick("adler32", checksum::adler32),
    quick("crc32", checksum::crc32_bzip2),
    quick("crc32b", |_| {
        hasher(crc32fast::Hasher::new(), crc32fast::Hasher::update, |it| it.finalize().to_be_bytes().into())
    }),
    quick("crc32c", checksum::crc32_castagnoli),
    quick("fnv132", checksum::fnv1_32),
    quick("fnv1a32", checksum::fnv1a_32),
    quick("fnv164", checksum::fnv1_64),
    quick("fnv1a64", checksum::fnv1a_64),
    quick("joaat", checksum::one_at_a_time),
    quick("murmur3a", crate::murmur::x86_32),
    quick("murmur3c", crate::murmur::x86_128),
    quick("murmur3f", crate::murmur::x64_128),
    quick("xxh32", |seed| {
        hasher(xxh32::Xxh32::new(seed.number as u32), xxh32::Xxh32::update, |it| it.digest().to_be_bytes().into())
    }),
    quick("xxh64", |seed| {
        hasher(xxh64::Xxh64::new(seed.number), xxh64::Xxh64::update, |it| it.digest().to_be_bytes().into())
    }),
    quick("xxh3", |seed| {
        hasher(xxh3::Xxh3::with_seed(seed.number), xxh3::Xxh3::update, |it| it.digest().to_be_bytes().into())
    }),
    quick("xxh128", |seed| {
        hasher(xxh3::Xxh3::with_seed(seed.number), xxh3::Xxh3::update, |it| it.digest128().to_be_bytes().into())
    }),
];

impl Algorithm {
    pub fn named(name: &[u8]) -> Option<&'static Self> {
        ALGORITHMS.iter().find(|algorithm| algorithm.name.as_bytes().eq_ignore_ascii_case(name))
    }

    /// `None` if the algorithm is not cryptographic.
    pub fn start_hmac(&self, key: &[u8]) -> Option<Box<dyn Hasher>> {
        let (block_size, start) = (self.block_size?, || (self.start)(Seed::default()));
        let mut key = if key.len() > block_size { digest_of(start(), &[key]) } else { key.into() };
        key.resize(block_size, 0);
        let [inner, outer] = [0x36, 0x5C].map(|pad| {
            let mut hasher = start();
            hasher.update(&key.iter().map(|byte| byte ^ pad).collect::<Vec<_>>());
            hasher
        });
        Some(Box::new(Hmac { inner, outer }))
    }
}

pub fn digest_of(mut hasher: Box<dyn Hasher>, parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().for_each(|part| hasher.update(part));
    hasher.finish()
}

struct Hmac {
    inner: Box<dyn Hasher>,
    outer: Box<dyn Hasher>,
}

impl Hasher for Hmac {
    fn update(&mut self, bytes: &[u8]) {
        self.inner.update(bytes);
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        digest_of(self.outer, &[&self.inner.finish()])
    }

    fn duplicate(&self) -> Box<dyn Hasher> {
        Box::new(Self { inner: self.inner.duplicate(), outer: self.outer.duplicate() })
    }
}
