//! Oniguruma, behind safe types.

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

use onig_sys::*;

/// One of the library's encodings, which are static.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Charset(OnigEncoding);

/// One of the library's syntaxes, which are static.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Syntax(*mut OnigSyntaxType);

impl Syntax {
    pub fn of_letter(letter: u8) -> Option<Self> {
        Some(Self(match letter {
            b'j' => &raw mut OnigSyntaxJava,
            b'u' => &raw mut OnigSyntaxGnuRegex,
            b'g' => &raw mut OnigSyntaxGrep,
            b'c' => &raw mut OnigSyntaxEmacs,
            b'r' => &raw mut OnigSyntaxRuby,
            b'z' => &raw mut OnigSyntaxPerl_NG,
            b'b' => &raw mut OnigSyntaxPosixBasic,
            b'd' => &raw mut OnigSyntaxPosixExtended,
            _ => return None,
        }))
    }
}

impl Charset {
    /// Each with its names between spaces; the first is the one that is reported.
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        macro_rules! listed {
            ($($encoding:ident: $names:expr,)* ; $($latin:ident: $number:literal),*) => {[
                $(($names, Self(&raw mut $encoding)),)*
                $((concat!("ISO-8859-", $number, " ISO8859-", $number), Self(&raw mut $latin)),)*
            ]};
        }
        listed! {
            OnigEncodingUTF8: "UTF-8 UTF8",
            OnigEncodingASCII: "ASCII US-ASCII",
            OnigEncodingUTF16_BE: "UTF-16 UTF-16BE",
            OnigEncodingUTF16_LE: "UTF-16LE",
            OnigEncodingUTF32_BE: "UCS-4 UTF-32 UTF-32BE",
            OnigEncodingUTF32_LE: "UCS-4LE UTF-32LE",
            OnigEncodingEUC_JP: "EUC-JP eucJP X-EUC-JP eucJP-win",
            OnigEncodingSJIS: "SJIS CP932 MS932 SHIFT_JIS SJIS-WIN WINDOWS-31J",
            OnigEncodingBIG5: "BIG5 BIG-5 BIGFIVE CN-BIG5 BIG-FIVE",
            OnigEncodingEUC_CN: "EUC-CN EUC_CN eucCN GB2312",
            OnigEncodingEUC_TW: "EUC-TW EUC_TW eucTW",
            OnigEncodingEUC_KR: "EUC-KR EUC_KR eucKR",
            OnigEncodingKOI8_R: "KOI8R KOI8-R",
            ;
            OnigEncodingISO_8859_1: 1, OnigEncodingISO_8859_2: 2, OnigEncodingISO_8859_3: 3, OnigEncodingISO_8859_4: 4,
            OnigEncodingISO_8859_5: 5, OnigEncodingISO_8859_6: 6, OnigEncodingISO_8859_7: 7, OnigEncodingISO_8859_8: 8,
            OnigEncodingISO_8859_9: 9, OnigEncodingISO_8859_10: 10, OnigEncodingISO_8859_13: 13,
            OnigEncodingISO_8859_14: 14, OnigEncodingISO_8859_15: 15, OnigEncodingISO_8859_16: 16
        }
        .into_iter()
    }

    pub fn utf8() -> Self {
        Self(&raw mut OnigEncodingUTF8)
    }
}

pub fn version() -> &'static [u8] {
    // SAFETY: the library gives a static C string.
    unsafe { CStr::from_ptr(onig_version()) }.to_bytes()
}

/// Text with zeros after it: the library may read the whole of a character that the end cuts short.
pub struct Text(Vec<u8>);

impl Text {
    const PADDING: usize = 8;

    /// `None` if it is longer than the library's offsets can tell.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        c_int::try_from(bytes.len()).ok().map(|_| Self([bytes, &[0; Self::PADDING]].concat()))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0[..self.0.len() - Self::PADDING]
    }

    fn at(&self, offset: usize) -> *const u8 {
        self.0[offset..].as_ptr()
    }

    fn end(&self) -> *const u8 {
        self.at(self.bytes().len())
    }
}

/// `place` must be what the failing call filled in, and its pattern must still live.
unsafe fn message(code: c_int, place: &OnigErrorInfo) -> String {
    let mut buffer = [0; ONIG_MAX_ERROR_MESSAGE_LEN as usize];
    let len = onig_error_code_to_str(buffer.as_mut_ptr(), code, std::ptr::from_ref(place));
    String::from_utf8_lossy(&buffer[..len as usize]).into()
}

const NOWHERE: OnigErrorInfo = OnigErrorInfo { enc: null_mut(), par: null_mut(), par_end: null_mut() };

pub struct Regex {
    compiled: OnigRegex,
    /// With the numbers of the groups that have each.
    pub names: Vec<(Vec<u8>, Vec<usize>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    AtPosition,
    Anywhere,
}

/// Zero is no limit.
#[derive(Clone, Copy)]
pub struct Limits {
    pub stack: u32,
    pub retries: u32,
}

/// Where each group matched; the first is the whole match.
pub type Groups = Vec<Option<Range<usize>>>;

unsafe extern "C" fn note_name(
    name: *const u8,
    end: *const u8,
    count: c_int,
    numbers: *mut c_int,
    _: OnigRegex,
    names: *mut c_void,
) -> c_int {
    let name = std::slice::from_raw_parts(name, end.offset_from_unsigned(name));
    let numbers = std::slice::from_raw_parts(numbers, count as usize).iter().map(|&number| number as usize);
    (*names.cast::<Vec<(Vec<u8>, Vec<usize>)>>()).push((name.into(), numbers.collect()));
    0
}

impl Regex {
    pub fn new(pattern: &Text, options: u32, charset: Charset, syntax: Syntax) -> Result<Self, String> {
        /// Compiling fills in tables that all threads share.
        static COMPILER: Mutex<()> = Mutex::new(());
        let _turn = COMPILER.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut compiled, mut place, mut names) = (null_mut(), NOWHERE, Vec::<(Vec<u8>, Vec<usize>)>::new());
        // SAFETY: the pattern's ends lie in one allocation, the charset and the syntax are the library's own, and
        // `note_name` is given the list that it expects.
        unsafe {
            onig_initialize(null_mut(), 0);
            onig_initialize_encoding(charset.0);
            let code = onig_new(&mut compiled, pattern.at(0), pattern.end(), options, charset.0, syntax.0, &mut place);
            if code != 0 {
                return Err(message(code, &place));
            }
            onig_foreach_name(compiled, Some(note_name), (&raw mut names).cast());
        }
        Ok(Self { compiled, names })
    }

    /// Beside named groups, the others usually capture nothing, and numbers then refer to none.
    pub fn numbers_its_groups(&self) -> bool {
        // SAFETY: the expression is compiled.
        unsafe { onig_noname_group_capture_is_active(self.compiled) != 0 }
    }

    pub fn find(
        &self,
        subject: &Text,
        position: usize,
        anchor: Anchor,
        limits: Limits,
    ) -> Result<Option<Groups>, String> {
        if position > subject.bytes().len() {
            return Ok(None);
        }
        let (start, from, end) = (subject.at(0), subject.at(position), subject.end());
        // SAFETY: the three places lie in order in the subject. The region and the parameters are freed once, after
        // their last use, and a match fills in `num_regs` pairs of offsets.
        unsafe {
            let (region, parameters) = (onig_region_new(), onig_new_match_param());
            assert!(!region.is_null() && !parameters.is_null(), "out of memory");
            onig_set_match_stack_limit_size_of_match_param(parameters, limits.stack);
            onig_set_retry_limit_in_match_of_match_param(parameters, limits.retries.into());
            let code = match anchor {
                Anchor::AtPosition => onig_match_with_param(self.compiled, start, end, from, region, 0, parameters),
                Anchor::Anywhere => onig_search_with_param(self.compiled, start, end, from, end, region, 0, parameters),
            };
            let group = |index: usize| {
                let (first, last) = (
                    usize::try_from(*(*region).beg.add(index)).ok()?,
                    usize::try_from(*(*region).end.add(index)).ok()?,
                );
                (first <= last && last <= subject.bytes().len()).then_some(first..last)
            };
            let result = match code {
                0.. => Ok(Some((0..(*region).num_regs as usize).map(group).collect())),
                ONIG_MISMATCH => Ok(None),
                _ => Err(message(code, &NOWHERE)),
            };
            onig_region_free(region, 1);
            onig_free_match_param(parameters);
            result
        }
    }
}

impl Drop for Regex {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the compiled expression.
        unsafe { onig_free(self.compiled) }
    }
}
