//! The table of algorithms.

use alloc::boxed::Box;
use alloc::vec::Vec;

use digest::Digest;
use digest::common::hazmat::SerializableState;
use xxhash_rust::xxh3::Xxh3;

use crate::snapshot::Field::{self, *};
use crate::snapshot::Packing::{self, *};
pub use crate::snapshot::Snapshot;
use crate::{checksum, murmur, xxhash};

pub trait Hasher {
    fn update(&mut self, bytes: &[u8]);
    fn finish(self: Box<Self>) -> Vec<u8>;
    fn duplicate(&self) -> Box<dyn Hasher>;

    /// `None` if its state cannot be had.
    fn snapshot(&self) -> Option<Snapshot> {
        None
    }

    /// `None` if it could never have been in that state.
    fn restore(&mut self, _snapshot: &Snapshot) -> Option<()> {
        None
    }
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

/// One of RustCrypto's hashers.
#[derive(Clone)]
struct Standard<D>(D, Packing);

impl<D: Digest + SerializableState + Clone + 'static> Hasher for Standard<D> {
    fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        self.0.finalize().to_vec()
    }

    fn duplicate(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }

    fn snapshot(&self) -> Option<Snapshot> {
        self.1.unpack(&self.0.serialize())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Option<()> {
        self.0 = D::deserialize(&self.1.pack(snapshot)?[..].try_into().ok()?).ok()?;
        Some(())
    }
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
    /// How PHP serializes its state; empty if it does not.
    pub(crate) layout: &'static [Field],
}

type Start = fn(Seed) -> Box<dyn Hasher>;

const fn secure(name: &'static str, block_size: usize, start: Start, layout: &'static [Field]) -> Algorithm {
    Algorithm { name, block_size: Some(block_size), start, layout }
}

const fn quick(name: &'static str, start: Start, layout: &'static [Field]) -> Algorithm {
    Algorithm { name, block_size: None, start, layout }
}

macro_rules! standard {
    ($name:literal, $digest:ty, $block:literal, $packing:expr, $layout:expr) => {
        secure($name, $block, |_| Box::new(Standard(<$digest>::new(), $packing)), $layout)
    };
    ($name:literal, $digest:ty, $block:literal, words = $words:literal) => {
        standard!(
            $name,
            $digest,
            $block,
            Counted { block: $block },
            &[Words($words), Bits($block / 32), Buffer($block)]
        )
    };
    ($name:literal, $digest:ty, rate = $rate:literal) => {
        standard!($name, $digest, $rate, Sponge, &[Bytes(200), Waiting])
    };
}

#[cfg(feature = "rare-digests")]
mod rare {
    use super::*;

    pub const fn tiger<const BYTES: usize, const PASSES: usize>(name: &'static str) -> Algorithm {
        secure(name, 64, crate::tiger::start::<BYTES, PASSES>, &[Words(6), AbsorbedBits, Buffer(64), Waiting])
    }

    pub const fn snefru(name: &'static str) -> Algorithm {
        secure(name, 32, crate::snefru::start, &[Words(8), Zeros(8), BitsHighFirst, Waiting, Buffer(32)])
    }

    pub const fn haval<const WORDS: usize, const PASSES: usize>(name: &'static str) -> Algorithm {
        secure(name, 128, crate::haval::start::<WORDS, PASSES>, &[Words(8), Bits(2), Buffer(128)])
    }

    pub const GOST: &[Field] = &[Words(16), Bits(2), Waiting, Buffer(32)];
    pub const WHIRLPOOL: &[Field] = &[Words(16), BitsAsText, Waiting, WaitingBits, Buffer(64)];
}

pub static ALGORITHMS: &[Algorithm] = &[
    #[cfg(feature = "rare-digests")]
    standard!("md2", md2::Md2, 16, Uncounted, &[Bytes(48), Bytes(16), Buffer(16), Waiting]),
    standard!("md4", md4::Md4, 64, words = 4),
    standard!("md5", md5::Md5, 64, Counted { block: 64 }, &[SplitLength, Words(4), Buffer(64), Zeros(16)]),
    standard!("sha1", sha1::Sha1, 64, words = 5),
    standard!("sha224", sha2::Sha224, 64, words = 8),
    standard!("sha256", sha2::Sha256, 64, words = 8),
    standard!("sha384", sha2::Sha384, 128, words = 16),
    standard!("sha512/224", sha2::Sha512_224, 128, words = 16),
    standard!("sha512/256", sha2::Sha512_256, 128, words = 16),
    standard!("sha512", sha2::Sha512, 128, words = 16),
    standard!("sha3-224", sha3::Sha3_224, rate = 144),
    standard!("sha3-256", sha3::Sha3_256, rate = 136),
    standard!("sha3-384", sha3::Sha3_384, rate = 104),
    standard!("sha3-512", sha3::Sha3_512, rate = 72),
    standard!("ripemd128", ripemd::Ripemd128, 64, words = 4),
    standard!("ripemd160", ripemd::Ripemd160, 64, words = 5),
    standard!("ripemd256", ripemd::Ripemd256, 64, words = 8),
    standard!("ripemd320", ripemd::Ripemd320, 64, words = 10),
    #[cfg(feature = "rare-digests")]
    standard!("whirlpool", whirlpool::Whirlpool, 64, Whirlpool, rare::WHIRLPOOL),
    #[cfg(feature = "rare-digests")]
    rare::tiger::<16, 3>("tiger128,3"),
    #[cfg(feature = "rare-digests")]
    rare::tiger::<20, 3>("tiger160,3"),
    #[cfg(feature = "rare-digests")]
    rare::tiger::<24, 3>("tiger192,3"),
    #[cfg(feature = "rare-digests")]
    rare::tiger::<16, 4>("tiger128,4"),
    #[cfg(feature = "rare-digests")]
    rare::tiger::<20, 4>("tiger160,4"),
    #[cfg(feature = "rare-digests")]
    rare::tiger::<24, 4>("tiger192,4"),
    #[cfg(feature = "rare-digests")]
    rare::snefru("snefru"),
    #[cfg(feature = "rare-digests")]
    rare::snefru("snefru256"),
    #[cfg(feature = "rare-digests")]
    standard!("gost", gost94::Gost94Test, 32, Gost, rare::GOST),
    #[cfg(feature = "rare-digests")]
    standard!("gost-crypto", gost94::Gost94CryptoPro, 32, Gost, rare::GOST),
    quick("adler32", checksum::adler32, &[Words(1)]),
    quick("crc32", checksum::crc32_bzip2, &[Words(1)]),
    quick("crc32b", checksum::crc32_ieee, &[Words(1)]),
    quick("crc32c", checksum::crc32_castagnoli, &[Words(1)]),
    quick("fnv132", checksum::fnv1_32, &[Words(1)]),
    quick("fnv1a32", checksum::fnv1a_32, &[Words(1)]),
    quick("fnv164", checksum::fnv1_64, &[Words(2)]),
    quick("fnv1a64", checksum::fnv1a_64, &[Words(2)]),
    quick("joaat", checksum::one_at_a_time, &[Words(1)]),
    quick("murmur3a", murmur::x86_32, &[Words(1), Carry { lanes: 1, size: 4 }, Length(1)]),
    quick("murmur3c", murmur::x86_128, &[Words(4), Carry { lanes: 4, size: 4 }, Length(1)]),
    quick("murmur3f", murmur::x64_128, &[Words(4), Carry { lanes: 2, size: 8 }, Length(1)]),
    quick("xxh32", xxhash::narrow, &[Length(1), HasBlock, Words(4), BufferWords(4), Waiting, Zeros(1)]),
    quick("xxh64", xxhash::wide, &[Length(2), Words(8), BufferWords(8), Waiting, Zeros(3)]),
    quick(
        "xxh3",
        |seed| hasher(Xxh3::with_seed(seed.number), Xxh3::update, |it| it.digest().to_be_bytes().into()),
        &[],
    ),
    quick(
        "xxh128",
        |seed| hasher(Xxh3::with_seed(seed.number), Xxh3::update, |it| it.digest128().to_be_bytes().into()),
        &[],
    ),
    #[cfg(feature = "rare-digests")]
    rare::haval::<4, 3>("haval128,3"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<5, 3>("haval160,3"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<6, 3>("haval192,3"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<7, 3>("haval224,3"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<8, 3>("haval256,3"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<4, 4>("haval128,4"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<5, 4>("haval160,4"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<6, 4>("haval192,4"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<7, 4>("haval224,4"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<8, 4>("haval256,4"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<4, 5>("haval128,5"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<5, 5>("haval160,5"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<6, 5>("haval192,5"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<7, 5>("haval224,5"),
    #[cfg(feature = "rare-digests")]
    rare::haval::<8, 5>("haval256,5"),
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

/// The blocks of a key derived with an HMAC that has taken the password.
pub fn pbkdf2(keyed: &dyn Hasher, salt: &[u8], iterations: u64) -> impl Iterator<Item = Vec<u8>> {
    (1..=u32::MAX).map(move |number| {
        let mut link = digest_of(keyed.duplicate(), &[salt, &number.to_be_bytes()]);
        let mut block = link.clone();
        for _ in 1..iterations {
            link = digest_of(keyed.duplicate(), &[&link]);
            block.iter_mut().zip(&link).for_each(|(sum, byte)| *sum ^= byte);
        }
        block
    })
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
