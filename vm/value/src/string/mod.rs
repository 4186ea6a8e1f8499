//! Byte strings: one allocation holding the count, the cached hash, the length and the bytes.

mod buffer;
mod permanent;
mod short;

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{Deref, Range};
use core::ptr::{self, NonNull};
use core::{fmt, slice};

pub use buffer::StrBuf;
pub use permanent::{SINGLE_BYTES, StaticStr};
use short::{Chunk, HAS_WIDE_HEADER};
pub use short::{LONGEST_SHORT, short_words};

use crate::heap::{self, counted_handle};

#[repr(C)]
pub struct StrHeader {
    pub count: i32,
    /// Zero until computed.
    pub hash: u32,
    pub len: usize,
}

pub const HEADER: usize = size_of::<StrHeader>();
/// Set in every string's hash, and in no integer key's.
pub const HASH_MARK: u32 = 1 << 31;

#[repr(transparent)]
pub struct Str(NonNull<StrHeader>);
counted_handle!(Str);

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
const SCATTER: u64 = 0xD6E8_FEB8_6659_FD93;

/// The same on every target.
#[inline]
pub const fn hash_bytes(bytes: &[u8]) -> u32 {
    const fn mix(state: u64, word: [u8; 8]) -> u64 {
        let product = (state ^ u64::from_le_bytes(word)).wrapping_mul(GOLDEN);
        product ^ (product >> 29)
    }
    let (Some(last), true) = (bytes.last_chunk::<8>(), bytes.len() > LONGEST_SHORT) else {
        return hash_short(short_words(bytes), bytes.len());
    };
    let (mut state, mut rest) = ((bytes.len() as u64).wrapping_mul(SCATTER), bytes);
    while let Some((word, after)) = rest.split_first_chunk::<8>()
        && !after.is_empty()
    {
        state = mix(state, *word);
        rest = after;
    }
    (mix(state, *last).wrapping_mul(SCATTER) >> 32) as u32 | HASH_MARK
}

/// The words have their text in the high bytes, and a product spreads only upwards.
#[inline(always)]
const fn hash_short([first, last]: [u64; 2], len: usize) -> u32 {
    let both = first.swap_bytes().wrapping_add((len as u64) << 8).wrapping_mul(SCATTER)
        ^ last.swap_bytes().wrapping_mul(GOLDEN);
    ((both ^ both >> 32).wrapping_mul(SCATTER) >> 32) as u32 | HASH_MARK
}

/// `memcpy`, without the call for the short pieces that most strings are made of.
#[inline(always)]
unsafe fn copy(from: &[u8], to: *mut u8) {
    let (source, len) = (from.as_ptr(), from.len());
    if len > 16 {
        ptr::copy_nonoverlapping(source, to, len);
    } else if len >= 8 {
        ptr::copy_nonoverlapping(source, to, 8);
        ptr::copy_nonoverlapping(source.add(len - 8), to.add(len - 8), 8);
    } else if len >= 4 {
        ptr::copy_nonoverlapping(source, to, 4);
        ptr::copy_nonoverlapping(source.add(len - 4), to.add(len - 4), 4);
    } else if len > 0 {
        *to = *source;
        *to.add(len / 2) = *source.add(len / 2);
        *to.add(len - 1) = *source.add(len - 1);
    }
}

impl Str {
    /// A fresh string whose bytes the caller must write.
    #[inline(always)]
    pub(crate) unsafe fn uninitialized(len: usize) -> Str {
        let header = heap::allocate(HEADER + len).cast::<StrHeader>();
        header.write(StrHeader { count: 1, hash: 0, len });
        Str(header)
    }

    #[inline(always)]
    pub(crate) fn data(&self) -> *mut u8 {
        self.0.as_ptr().cast::<u8>().wrapping_add(HEADER)
    }

    #[inline]
    pub fn new(bytes: &[u8]) -> Str {
        match *bytes {
            [] => Str::empty(),
            [byte] => Str::byte(byte),
            // SAFETY: all of the new string is written.
            _ => unsafe {
                let text = Str::uninitialized(bytes.len());
                copy(bytes, text.data());
                text
            },
        }
    }

    /// The parts joined, in one allocation.
    #[inline]
    pub fn concat(parts: &[&[u8]]) -> Str {
        // SAFETY: the parts add up to the length.
        unsafe {
            let text = Str::uninitialized(parts.iter().map(|part| part.len()).sum());
            let mut end = text.data();
            for part in parts {
                copy(part, end);
                end = end.add(part.len());
            }
            text
        }
    }

    /// `pattern`, over and over. The caller has checked that there is room.
    pub fn repeated(pattern: &[u8], times: usize) -> Str {
        let len = pattern.len().checked_mul(times).expect("the length was checked");
        // SAFETY: the filled part is doubled until it is the whole.
        unsafe {
            let (text, mut filled) = (Str::uninitialized(len), pattern.len().min(len));
            if let [byte] = *pattern {
                text.data().write_bytes(byte, len);
                return text;
            }
            copy(&pattern[..filled], text.data());
            while filled < len {
                let more = filled.min(len - filled);
                copy(slice::from_raw_parts(text.data(), more), text.data().add(filled));
                filled += more;
            }
            text
        }
    }

    /// A string of `len` bytes, zero until `fill` writes them.
    #[inline]
    pub fn build(len: usize, fill: impl FnOnce(&mut [u8])) -> Str {
        // SAFETY: the bytes are zeroed before they are lent out.
        unsafe {
            let text = Str::uninitialized(len);
            text.data().write_bytes(0, len);
            fill(slice::from_raw_parts_mut(text.data(), len));
            text
        }
    }

    /// A string of `len` bytes that `fill`, given their end, writes.
    ///
    /// # Safety
    /// It must write them all, and before them no more than a header's size.
    #[inline(always)]
    pub(crate) unsafe fn build_backwards(len: usize, fill: impl FnOnce(*mut u8)) -> Str {
        let header = heap::allocate(HEADER + len).cast::<StrHeader>();
        fill(header.as_ptr().cast::<u8>().add(HEADER + len));
        header.write(StrHeader { count: 1, hash: 0, len });
        Str(header)
    }

    /// As [`Self::build_backwards`], to add `more` bytes.
    ///
    /// # Safety
    /// The string must also be unshared, and `fill` must not read it.
    #[inline(always)]
    pub(crate) unsafe fn append_backwards(&mut self, more: usize, fill: impl FnOnce(*mut u8)) {
        let (len, old) = (self.len() + more, HEADER + self.len());
        if !heap::surely_has_room(old, old + more) {
            self.0 = heap::resize(self.0.cast(), old, old + more, old).cast();
        }
        let tail = self.0.byte_add(old - HEADER).cast::<[u8; HEADER]>();
        let kept = tail.read();
        fill(self.data().add(len));
        tail.write(kept);
        self.0.write(StrHeader { count: 1, hash: 0, len });
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: `len` bytes follow the header.
        unsafe { slice::from_raw_parts(self.data(), self.0.as_ref().len) }
    }

    /// A part of the string; the whole of it is shared, not copied.
    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Str {
        match self[range.clone()] {
            _ if range.len() == self.len() => self.clone(),
            [] => Str::empty(),
            [byte] => Str::byte(byte),
            // SAFETY: the range has been checked, and fills the new string.
            _ => unsafe { Str::build_backwards(range.len(), |end| self.copy_backwards(range.start, range.end, end)) },
        }
    }

    #[inline(always)]
    pub fn hash(&self) -> u32 {
        // SAFETY: the handle keeps the header alive.
        match unsafe { self.0.as_ref().hash } {
            0 => self.compute_hash(),
            known => known,
        }
    }

    /// The hash, if it is known or the string is short.
    #[inline(always)]
    pub(crate) fn quick_hash(&self) -> Option<u32> {
        // SAFETY: the handle keeps the header alive.
        match unsafe { self.0.as_ref().hash } {
            0 => (self.len() <= LONGEST_SHORT).then(|| self.note_hash(hash_short(self.last_words(), self.len()))),
            known => Some(known),
        }
    }

    #[inline(never)]
    fn compute_hash(&self) -> u32 {
        self.quick_hash().unwrap_or_else(|| self.note_hash(hash_bytes(self)))
    }

    #[inline(always)]
    fn note_hash(&self, hash: u32) -> u32 {
        // SAFETY: permanent strings are made with their hash, so this one is writable.
        unsafe { (*self.0.as_ptr()).hash = hash };
        hash
    }

    /// Whether two strings are equal, unless that takes a call.
    #[inline(always)]
    pub(crate) fn quick_eq(&self, other: &Str) -> Option<bool> {
        match self.len() {
            _ if self.0 == other.0 => Some(true),
            len if len != other.len() => Some(false),
            ..=LONGEST_SHORT if HAS_WIDE_HEADER => {
                let (ours, theirs) = (self.last_words(), other.last_words());
                Some((ours[0] ^ theirs[0]) | (ours[1] ^ theirs[1]) == 0)
            }
            _ => None,
        }
    }

    /// Appends in place when nothing shares the string.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn append(&mut self, bytes: &[u8]) {
        let old = HEADER + self.len();
        if self.refcount() == 1 && heap::surely_has_room(old, old + bytes.len()) {
            // SAFETY: it is unshared, and has the room.
            unsafe { self.append_in_block(bytes) }
        } else {
            self.append_with_growth(bytes);
        }
    }

    /// As [`Self::append`], for another string. A short one is copied whole where the block has room to spare.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn append_str(&mut self, more: &Str) {
        let old = HEADER + self.len();
        let is_short = HAS_WIDE_HEADER && (1..=LONGEST_SHORT).contains(&more.len());
        if !(is_short && self.refcount() == 1 && heap::surely_has_room(old, old + LONGEST_SHORT)) {
            return self.append(more);
        }
        // SAFETY: the string is unshared and has the room, and blocks come in whole chunks.
        unsafe {
            self.data().add(self.len()).cast::<Chunk>().write(more.data().cast::<Chunk>().read());
            let header = self.0.as_mut();
            (header.len, header.hash) = (header.len + more.len(), 0);
        }
    }

    #[inline(never)]
    fn append_with_growth(&mut self, bytes: &[u8]) {
        if self.refcount() != 1 {
            *self = Str::concat(&[self, bytes]);
            return;
        }
        let old = HEADER + self.len();
        // SAFETY: the string is unshared, and its block is made large enough.
        unsafe {
            self.0 = heap::resize(self.0.cast(), old, old + bytes.len(), old).cast();
            self.append_in_block(bytes);
        }
    }

    /// # Safety
    /// The string must be unshared, so that `bytes` lies elsewhere, and its block must have the room.
    #[inline(always)]
    unsafe fn append_in_block(&mut self, bytes: &[u8]) {
        let (end, header) = (self.data().add(self.len()), self.0.as_mut());
        (header.len, header.hash) = (header.len + bytes.len(), 0);
        copy(bytes, end);
    }

    /// The bytes to change, copied first if they are shared.
    #[inline]
    pub fn make_mut(&mut self) -> &mut [u8] {
        if self.refcount() != 1 {
            *self = Str::concat(&[self]);
        }
        // SAFETY: the string is unshared.
        unsafe {
            self.0.as_mut().hash = 0;
            slice::from_raw_parts_mut(self.data(), self.len())
        }
    }

    /// ASCII lower case, shared if it already is.
    #[inline]
    pub fn to_lowercase(&self) -> Str {
        self.with_other_case::<b'A'>()
    }

    /// ASCII upper case, shared if it already is.
    #[inline]
    pub fn to_uppercase(&self) -> Str {
        self.with_other_case::<b'a'>()
    }

    /// Changes the case of the 26 letters from `FIRST` on.
    fn with_other_case<const FIRST: u8>(&self) -> Str {
        let change = |byte: u8| byte ^ u8::from(byte.wrapping_sub(FIRST) < 26) << 5;
        let Some(&last) = self.last_chunk::<8>() else {
            return match **self {
                [byte] => Str::byte(change(byte)),
                _ if self.iter().all(|&byte| change(byte) == byte) => self.clone(),
                _ => Str::build(self.len(), |text| {
                    text.iter_mut().zip(&**self).for_each(|(to, &from)| *to = change(from))
                }),
            };
        };
        let changed_bits = |word: u64| {
            let each = |byte: u8| u64::from_ne_bytes([byte; 8]);
            let low = word & each(0x7F);
            ((low + each(0x80 - FIRST)) & !(low + each(0x80 - 26 - FIRST)) & !word & each(0x80)) >> 2
        };
        let (words, last) = (self.as_chunks::<8>().0, u64::from_ne_bytes(last));
        if changed_bits(last) == 0 && words.iter().all(|&word| changed_bits(u64::from_ne_bytes(word)) == 0) {
            return self.clone();
        }
        // SAFETY: the whole words and the last eight bytes cover the new string.
        unsafe {
            let text = Str::uninitialized(self.len());
            if self.len() > 64 {
                let target = slice::from_raw_parts_mut(text.data().cast::<core::mem::MaybeUninit<u8>>(), self.len());
                target.iter_mut().zip(&**self).for_each(|(to, &from)| _ = to.write(change(from)));
                return text;
            }
            for (index, word) in words.iter().map(|&word| u64::from_ne_bytes(word)).enumerate() {
                text.data().cast::<u64>().add(index).write_unaligned(word ^ changed_bits(word));
            }
            text.data().add(self.len() - 8).cast::<u64>().write_unaligned(last ^ changed_bits(last));
            text
        }
    }

    #[inline(always)]
    pub(crate) unsafe fn destroy(header: NonNull<StrHeader>) {
        heap::free(header.cast(), HEADER + header.as_ref().len);
    }
}

impl Deref for Str {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl AsRef<[u8]> for Str {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Default for Str {
    fn default() -> Self {
        Str::empty()
    }
}

/// `memcmp`, without the call for short strings.
#[inline(always)]
pub fn bytes_equal(left: &[u8], right: &[u8]) -> bool {
    let len = left.len();
    if len != right.len() {
        false
    } else if len > 16 {
        left == right
    } else if len >= 8 {
        left.first_chunk::<8>() == right.first_chunk() && left.last_chunk::<8>() == right.last_chunk()
    } else if len >= 4 {
        left.first_chunk::<4>() == right.first_chunk() && left.last_chunk::<4>() == right.last_chunk()
    } else {
        len == 0 || (left[0] == right[0] && left[len / 2] == right[len / 2] && left[len - 1] == right[len - 1])
    }
}

impl PartialEq for Str {
    #[inline(always)]
    fn eq(&self, other: &Str) -> bool {
        self.quick_eq(other).unwrap_or_else(|| self.as_bytes() == other.as_bytes())
    }
}

impl Eq for Str {}

impl PartialEq<str> for Str {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl PartialEq<&str> for Str {
    fn eq(&self, other: &&str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl core::hash::Hash for Str {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        state.write_u32(Str::hash(self));
    }
}

impl From<&[u8]> for Str {
    fn from(bytes: &[u8]) -> Str {
        Str::new(bytes)
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Str {
        Str::new(text.as_bytes())
    }
}

impl From<String> for Str {
    fn from(text: String) -> Str {
        Str::new(text.as_bytes())
    }
}

impl From<Vec<u8>> for Str {
    fn from(bytes: Vec<u8>) -> Str {
        Str::new(&bytes)
    }
}

impl From<&Str> for Str {
    fn from(text: &Str) -> Str {
        text.clone()
    }
}

/// Lossy: bytes that are not UTF-8 become U+FFFD.
impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(self).fmt(f)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.escape_ascii())
    }
}
