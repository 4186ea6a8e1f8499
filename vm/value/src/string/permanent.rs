//! Strings that are never freed: static ones, and the interned names and literals of scripts.

use core::ptr::{self, NonNull};

use super::{HEADER, Str, StrHeader, hash_bytes};
use crate::heap::{self, count};

/// A string laid out at compile time; see [`static_str!`](crate::static_str).
#[repr(C, align(16))]
pub struct StaticStr<const LEN: usize> {
    header: StrHeader,
    bytes: [u8; LEN],
}

impl<const LEN: usize> StaticStr<LEN> {
    pub const fn new(text: &[u8]) -> Self {
        let mut bytes = [0; LEN];
        bytes.copy_from_slice(text);
        Self { header: StrHeader { count: count::PERMANENT, hash: hash_bytes(text), len: LEN }, bytes }
    }

    #[inline(always)]
    pub fn get(&'static self) -> Str {
        Str(NonNull::from(self).cast())
    }
}

/// A [`Str`] for a literal, with no allocation and its hash already known.
#[macro_export]
macro_rules! static_str {
    ($text:expr) => {{
        static TEXT: $crate::string::StaticStr<{ $text.len() }> = $crate::string::StaticStr::new($text.as_bytes());
        TEXT.get()
    }};
}

static EMPTY: StaticStr<0> = StaticStr::new(&[]);

pub static SINGLE_BYTES: [StaticStr<1>; 256] = {
    let mut all = [const { StaticStr::new(&[0]) }; 256];
    let mut byte = 0;
    while byte < 256 {
        all[byte] = StaticStr::new(&[byte as u8]);
        byte += 1;
    }
    all
};

impl Str {
    #[inline(always)]
    pub fn empty() -> Str {
        EMPTY.get()
    }

    #[inline(always)]
    pub fn byte(byte: u8) -> Str {
        SINGLE_BYTES[byte as usize].get()
    }

    /// The one permanent string with these bytes. For names and literals only: it is never freed.
    #[inline]
    pub fn intern(bytes: impl AsRef<[u8]>) -> Str {
        Self::intern_bytes(bytes.as_ref())
    }

    fn intern_bytes(bytes: &[u8]) -> Str {
        // The table takes its control byte from the top bits, where every string hash has its mark.
        let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(20);
        if bytes.len() <= 1 {
            return Str::new(bytes);
        }
        let hash = hash_bytes(bytes);
        // SAFETY: nothing below uses the request heap, and the new string is fully written.
        unsafe {
            let table = &mut (*heap::heap()).interned;
            let entry =
                table.entry(spread(hash), |known| super::bytes_equal(known, bytes), |known| spread(known.hash()));
            let make = || {
                let header = heap::allocate_permanent(HEADER + bytes.len()).cast::<StrHeader>();
                header.write(StrHeader { count: count::PERMANENT, hash, len: bytes.len() });
                ptr::copy_nonoverlapping(bytes.as_ptr(), header.as_ptr().cast::<u8>().add(HEADER), bytes.len());
                Str(header)
            };
            entry.or_insert_with(make).get().clone()
        }
    }
}
