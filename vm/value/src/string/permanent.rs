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
        if bytes.len() <= 1 { Str::new(bytes) } else { find_or_add(bytes, hash_bytes(bytes)) }
    }

    /// As [`Str::intern`], and quicker if this is that string.
    #[inline]
    pub fn interned(&self) -> Str {
        if self.refcount() == count::INTERNED { Str(self.0) } else { Str::intern_bytes(self) }
    }
}

/// The table takes its control byte from the top bits, where every string hash has its mark.
#[inline(always)]
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(20)
}

#[cfg_attr(not(target_os = "none"), inline(always))]
fn find_or_add(bytes: &[u8], hash: u32) -> Str {
    // SAFETY: nothing else uses the table meanwhile.
    let table = unsafe { &(*heap::heap()).interned };
    let known = table.find(spread(hash), |known| super::bytes_equal(known, bytes));
    known.map_or_else(|| add(bytes, hash), |known| Str(known.0))
}

#[inline(never)]
fn add(bytes: &[u8], hash: u32) -> Str {
    // SAFETY: nothing below uses the request heap, and the new string is fully written.
    unsafe {
        let header = heap::allocate_permanent((HEADER + bytes.len()).next_multiple_of(heap::ALIGN)).cast::<StrHeader>();
        header.write(StrHeader { count: count::INTERNED, hash, len: bytes.len() });
        ptr::copy_nonoverlapping(bytes.as_ptr(), header.as_ptr().cast::<u8>().add(HEADER), bytes.len());
        (*heap::heap()).interned.insert_unique(spread(hash), Str(header), |known| spread(known.hash()));
        Str(header)
    }
}
