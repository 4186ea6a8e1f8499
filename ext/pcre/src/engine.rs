//! Safe handles to PCRE2.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::rc::Rc;

use pcre2_sys::*;
use phpr_engine::value::Str;
use phpr_ext_strings::bytes::{self, ByteSet};

use crate::names::GroupNames;

const JIT_STACK: Range<usize> = 32 << 10..192 << 10;
const UNSET: usize = usize::MAX;

/// The discriminants are PHP's `PREG_*_ERROR` constants.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Error {
    Internal = 1,
    BacktrackLimit,
    RecursionLimit,
    BadUtf8,
    BadUtf8Offset,
    JitStackLimit,
}

impl Error {
    fn from_code(code: c_int) -> Self {
        match code {
            PCRE2_ERROR_MATCHLIMIT => Self::BacktrackLimit,
            PCRE2_ERROR_DEPTHLIMIT => Self::RecursionLimit,
            PCRE2_ERROR_BADUTFOFFSET => Self::BadUtf8Offset,
            PCRE2_ERROR_JIT_STACKLIMIT => Self::JitStackLimit,
            PCRE2_ERROR_UTF8_ERR21..=PCRE2_ERROR_UTF8_ERR1 => Self::BadUtf8,
            _ => Self::Internal,
        }
    }
}

/// The limits and the JIT stack that all patterns share. PCRE2 takes a null in place of either pointer.
pub struct Context {
    raw: *mut pcre2_match_context_8,
    stack: *mut pcre2_jit_stack_8,
}

impl Default for Context {
    fn default() -> Self {
        // SAFETY: plain constructors; assigning to a null context does nothing.
        unsafe {
            let raw = pcre2_match_context_create_8(ptr::null_mut());
            let stack = pcre2_jit_stack_create_8(JIT_STACK.start, JIT_STACK.end, ptr::null_mut());
            pcre2_jit_stack_assign_8(raw, None, stack.cast());
            Self { raw, stack }
        }
    }
}

impl Context {
    pub fn set_limits(&self, backtracks: u32, depth: u32) {
        if !self.raw.is_null() {
            // SAFETY: the context is live, and no match is running.
            unsafe {
                pcre2_set_match_limit_8(self.raw, backtracks);
                pcre2_set_depth_limit_8(self.raw, depth);
            }
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: both are ours.
        unsafe {
            pcre2_match_context_free_8(self.raw);
            pcre2_jit_stack_free_8(self.stack);
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub compile: u32,
    pub extra: u32,
    pub jit: bool,
}

pub struct CompileError {
    pub message: String,
    pub offset: usize,
}

struct MatchData {
    raw: NonNull<pcre2_match_data_8>,
    offsets: *const [usize; 2],
}

impl MatchData {
    #[cold]
    fn new(program: &Program) -> Option<Self> {
        // SAFETY: the code is live, and the offsets live as long as their match data.
        unsafe {
            let raw = NonNull::new(pcre2_match_data_create_from_pattern_8(program.code.as_ptr(), ptr::null_mut()))?;
            Some(Self { raw, offsets: pcre2_get_ovector_pointer_8(raw.as_ptr()).cast() })
        }
    }
}

impl Drop for MatchData {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { pcre2_match_data_free_8(self.raw.as_ptr()) };
    }
}

/// A compiled pattern. It holds nothing of a request's heap.
pub struct Program {
    code: NonNull<pcre2_code_8>,
    /// Kept between searches; a search that starts inside another's callback makes its own.
    spare: Cell<Option<MatchData>>,
    has_jit: bool,
    is_utf: bool,
    /// It may have `(*MARK)` or another verb.
    has_verbs: bool,
    start: Option<Start>,
    /// With the whole match as group zero.
    pub group_count: usize,
    /// By group, or empty if none has a name.
    pub names: Vec<Option<Box<[u8]>>>,
}

/// The bytes that a match can start with. Most searches fail, and these tell so for less than entering PCRE2 costs.
struct Start {
    bytes: ByteSet,
    is_anchored: bool,
}

impl Start {
    /// PCRE2's own scan is quicker through more than this.
    const LONGEST_SCAN: usize = 16;

    /// # Safety
    /// The code must be live.
    unsafe fn of(code: NonNull<pcre2_code_8>) -> Option<Self> {
        let mut bytes = ByteSet::default();
        if info::<u32>(code, PCRE2_INFO_FIRSTCODETYPE) == 1 {
            // PCRE2 does not tell whether the unit ignores case, and a letter's other case need not be ASCII.
            let unit = u8::try_from(info::<u32>(code, PCRE2_INFO_FIRSTCODEUNIT)).ok().filter(u8::is_ascii)?;
            let cases = [unit.to_ascii_lowercase(), unit.to_ascii_uppercase()];
            (0x80..=0xFF).chain(cases).for_each(|byte| bytes.insert(byte));
        } else {
            let bitmap = info::<*const [u8; 32]>(code, PCRE2_INFO_FIRSTBITMAP).as_ref()?;
            let listed = (0..=u8::MAX).filter(|byte| bitmap[usize::from(byte / 8)] >> (byte % 8) & 1 != 0);
            listed.for_each(|byte: u8| bytes.insert(byte));
        }
        Some(Self { bytes, is_anchored: info::<u32>(code, PCRE2_INFO_ALLOPTIONS) & PCRE2_ANCHORED != 0 })
    }

    #[inline(always)]
    fn rules_out(&self, rest: &[u8]) -> bool {
        if self.is_anchored {
            return !rest.first().is_some_and(|&byte| self.bytes.has(byte));
        }
        rest.len() <= Self::LONGEST_SCAN && !rest.iter().any(|&byte| self.bytes.has(byte))
    }
}

/// A program as one request uses it.
pub struct Regex {
    pub program: Rc<Program>,
    context: Rc<Context>,
    pub names: GroupNames,
}

impl Regex {
    pub fn new(program: Rc<Program>, context: Rc<Context>) -> Self {
        Self { names: GroupNames::new(&program.names), program, context }
    }
}

impl Program {
    pub fn compile(pattern: &[u8], options: Options) -> Result<Self, CompileError> {
        let (mut status, mut offset) = (0, 0);
        // SAFETY: the pointers are live for each call, and each answer is stored in the type that PCRE2 documents.
        unsafe {
            let settings = pcre2_compile_context_create_8(ptr::null_mut());
            if !settings.is_null() {
                pcre2_set_compile_extra_options_8(settings, options.extra);
            }
            let code =
                pcre2_compile_8(pattern.as_ptr(), pattern.len(), options.compile, &mut status, &mut offset, settings);
            pcre2_compile_context_free_8(settings);
            let Some(code) = NonNull::new(code) else {
                let mut text = [0; 256];
                let len = pcre2_get_error_message_8(status, text.as_mut_ptr(), text.len()).max(0) as usize;
                return Err(CompileError { message: String::from_utf8_lossy(&text[..len]).into(), offset });
            };
            let has_jit = options.jit
                && pcre2_jit_compile_8(code.as_ptr(), PCRE2_JIT_COMPLETE) == 0
                && info::<usize>(code, PCRE2_INFO_JITSIZE) > 0;
            let group_count = info::<u32>(code, PCRE2_INFO_CAPTURECOUNT) as usize + 1;
            let is_utf = info::<u32>(code, PCRE2_INFO_ALLOPTIONS) & PCRE2_UTF != 0;
            let mut names = Vec::new();
            for index in 0..info::<u32>(code, PCRE2_INFO_NAMECOUNT) {
                let size = info::<u32>(code, PCRE2_INFO_NAMEENTRYSIZE);
                let entry = info::<*const u8>(code, PCRE2_INFO_NAMETABLE).add((index * size) as usize);
                names.resize(group_count, None);
                let name = CStr::from_ptr(entry.add(2).cast::<c_char>()).to_bytes();
                names[usize::from(u16::from_be_bytes(*entry.cast()))] = Some(name.into());
            }
            let has_verbs = bytes::find(pattern, b"(*").is_some();
            let start = if has_verbs { None } else { Start::of(code) };
            Ok(Self { code, spare: Cell::new(None), has_jit, is_utf, has_verbs, start, group_count, names })
        }
    }
}

/// # Safety
/// `T` must be the type of the answer, and valid when zeroed.
unsafe fn info<T>(code: NonNull<pcre2_code_8>, question: u32) -> T {
    let mut answer = std::mem::zeroed::<T>();
    pcre2_pattern_info_8(code.as_ptr(), question, (&raw mut answer).cast());
    answer
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { pcre2_code_free_8(self.code.as_ptr()) };
    }
}

/// Remembers the last long subject that was found to be UTF-8, so that a lexer does not check it for every token.
/// Holding a share of the string keeps it from changing.
#[derive(Default)]
pub struct Utf8Memo(Option<Str>);

impl Utf8Memo {
    const WORTH_KEEPING: usize = 128;

    #[inline]
    fn is_valid(&mut self, subject: &Str) -> bool {
        if self.0.as_ref().is_some_and(|known| known.is_same(subject)) {
            return true;
        }
        let is_valid = subject.is_ascii() || std::str::from_utf8(subject).is_ok();
        if is_valid && subject.len() >= Self::WORTH_KEEPING {
            self.0 = Some(subject.clone());
        }
        is_valid
    }
}

/// The successive matches of a pattern in a subject.
pub struct Search<'a> {
    pub regex: &'a Regex,
    program: &'a Program,
    pub subject: &'a Str,
    data: Option<MatchData>,
    position: usize,
    /// The subject is known to be valid from `position` on, or need not be.
    is_checked: bool,
    was_empty: bool,
    /// One more than the last group that took part in the present match.
    pub matched_groups: usize,
}

impl<'a> Search<'a> {
    #[inline(always)]
    pub fn new(regex: &'a Regex, subject: &'a Str, position: usize, memo: &mut Utf8Memo) -> Self {
        let program = &*regex.program;
        let data = program.spare.take().or_else(|| MatchData::new(program));
        let is_checked = !program.is_utf || (!is_inside_character(subject, position) && memo.is_valid(subject));
        Self { regex, program, subject, data, position, is_checked, was_empty: false, matched_groups: 0 }
    }

    #[inline(always)]
    fn attempt(&mut self, options: u32) -> Result<bool, Error> {
        let (Some(data), Some(rest)) = (&self.data, self.subject.get(self.position..)) else {
            return Err(Error::Internal);
        };
        let (code, context, data) = (self.program.code.as_ptr(), self.regex.context.raw, data.raw.as_ptr());
        let (text, len) = (self.subject.as_ptr(), self.subject.len());
        // SAFETY: all are live, the position is within the subject, and only a checked subject skips the check.
        let status = unsafe {
            if !self.is_checked {
                pcre2_match_8(code, text, len, self.position, options, data, context)
            } else if self.program.start.as_ref().is_some_and(|start| start.rules_out(rest)) {
                PCRE2_ERROR_NOMATCH
            } else if self.program.has_jit && options == 0 {
                pcre2_jit_match_8(code, text, len, self.position, PCRE2_NO_UTF_CHECK, data, context)
            } else {
                pcre2_match_8(code, text, len, self.position, options | PCRE2_NO_UTF_CHECK, data, context)
            }
        };
        self.matched_groups = status.max(0) as usize;
        match status {
            1.. => Ok(true),
            PCRE2_ERROR_NOMATCH => Ok(false),
            _ => Err(Error::from_code(status)),
        }
    }

    /// Another match may start at the same place only if it is not empty.
    #[inline(never)]
    fn attempt_after_empty_match(&mut self) -> Result<bool, Error> {
        if self.attempt(PCRE2_NOTEMPTY_ATSTART | PCRE2_ANCHORED)? {
            return Ok(true);
        }
        if self.position == self.subject.len() {
            return Ok(false);
        }
        self.position += 1;
        while self.program.is_utf && is_inside_character(self.subject, self.position) {
            self.position += 1;
        }
        self.attempt(0)
    }

    /// Moves to the next match, and tells whether there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool, Error> {
        if !(if self.was_empty { self.attempt_after_empty_match()? } else { self.attempt(0)? }) {
            return Ok(false);
        }
        // `\K` in an assertion can make a match end before it starts.
        let whole = self.group(0).ok_or(Error::Internal)?;
        (self.position, self.was_empty) = (whole.end, whole.is_empty());
        // A position inside a character goes back to PCRE2 to be reported.
        self.is_checked &= !self.program.is_utf || !is_inside_character(self.subject, self.position);
        Ok(true)
    }

    /// Where a group of the present match is, if it took part.
    #[inline]
    pub fn group(&self, index: usize) -> Option<Range<usize>> {
        // SAFETY: PCRE2 wrote this many pairs.
        let [start, end] = unsafe { *self.data.as_ref().filter(|_| index < self.matched_groups)?.offsets.add(index) };
        (start != UNSET && start <= end).then_some(start..end)
    }

    #[inline]
    pub fn whole(&self) -> Range<usize> {
        self.group(0).unwrap_or_default()
    }

    /// The name of the last `(*MARK)` that the present match passed.
    #[inline]
    pub fn mark(&self) -> Option<Str> {
        self.program.has_verbs.then_some(())?;
        // SAFETY: a mark is a terminated string inside the compiled pattern.
        unsafe {
            let mark = pcre2_get_mark_8(self.data.as_ref()?.raw.as_ptr());
            (!mark.is_null()).then(|| Str::new(CStr::from_ptr(mark.cast()).to_bytes()))
        }
    }
}

impl Drop for Search<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.program.spare.set(self.data.take());
    }
}

fn is_inside_character(subject: &[u8], position: usize) -> bool {
    subject.get(position).is_some_and(|byte| byte & 0xC0 == 0x80)
}

pub fn version() -> Str {
    let mut text = [0u8; 64];
    // SAFETY: PCRE2 documents that its version needs 24 bytes.
    let len = unsafe { pcre2_config_8(PCRE2_CONFIG_VERSION, text.as_mut_ptr().cast()) };
    Str::new(&text[..len.max(1) as usize - 1])
}

/// The major or the minor number. The bindings' own are wrong for a library of the system's.
pub fn version_number(place: usize) -> i64 {
    let text = version().to_string();
    text.split(|letter: char| !letter.is_ascii_digit()).nth(place).and_then(|digits| digits.parse().ok()).unwrap_or(0)
}

pub fn has_jit() -> bool {
    let mut answer = 0u32;
    // SAFETY: the answer is a `u32`.
    unsafe { pcre2_config_8(PCRE2_CONFIG_JIT, (&raw mut answer).cast()) };
    answer != 0
}
