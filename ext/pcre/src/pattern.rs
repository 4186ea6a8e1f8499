//! PHP's delimited patterns, and the request's cache of them.

use std::rc::Rc;

use pcre2_sys::*;
use phpr_engine::NameTable;
use phpr_engine::prelude::*;

use crate::engine::{Context, Error, Options, Regex, Search, Utf8Memo};

const CACHE_SIZE: usize = 4096;

#[derive(Default)]
pub struct State {
    cache: NameTable<Rc<Regex>>,
    context: Rc<Context>,
    /// The generation of the settings that the context's limits come from.
    settings_generation: Option<u64>,
    memo: Utf8Memo,
    pub last_error: Option<Error>,
}

/// The compiled pattern; or `None`, after a warning.
#[inline]
pub fn compiled(vm: &mut Vm, pattern: &Str) -> Option<Rc<Regex>> {
    let settings_generation = Some(vm.runtime.settings.generation);
    let state = vm.state::<State>();
    match state.cache.get(pattern) {
        Some(regex) if state.settings_generation == settings_generation => Some(regex.clone()),
        _ => prepare(vm, pattern),
    }
}

fn prepare(vm: &mut Vm, pattern: &Str) -> Option<Rc<Regex>> {
    let (backtracks, depth) = (vm.ini_int("pcre.backtrack_limit"), vm.ini_int("pcre.recursion_limit"));
    let (jit, settings_generation) = (vm.ini_bool("pcre.jit"), vm.runtime.settings.generation);
    let state = vm.state::<State>();
    state.context.set_limits(backtracks as u32, depth as u32);
    state.settings_generation = Some(settings_generation);
    if let Some(regex) = state.cache.get(pattern) {
        return Some(regex.clone());
    }
    let compile = |(body, options)| {
        Regex::compile(body, Options { jit, ..options }, state.context.clone())
            .map_err(|error| format!("Compilation failed: {} at offset {}", error.message, error.offset))
    };
    match parse(pattern).and_then(compile).map(Rc::new) {
        Ok(regex) => {
            if state.cache.len() >= CACHE_SIZE {
                state.cache.drain(..CACHE_SIZE / 8);
            }
            state.cache.insert(pattern.clone(), regex.clone());
            Some(regex)
        }
        Err(message) => {
            vm.function_warning(message);
            fail(vm, Error::Internal)
        }
    }
}

/// Starts a search, which clears the last error.
#[inline]
pub fn search<'a>(vm: &mut Vm, regex: &'a Regex, subject: &'a Str, position: usize) -> Search<'a> {
    let state = vm.state::<State>();
    state.last_error = None;
    Search::new(regex, subject, position, &mut state.memo)
}

#[cold]
pub fn fail<T>(vm: &mut Vm, error: Error) -> Option<T> {
    vm.state::<State>().last_error = Some(error);
    None
}

fn parse(pattern: &[u8]) -> core::result::Result<(&[u8], Options), String> {
    let start = pattern.iter().position(|&byte| !ops::is_space(byte)).ok_or("Empty regular expression")?;
    let (opening, rest) = (pattern[start], &pattern[start + 1..]);
    let closing = match opening {
        b'(' => b')',
        b'[' | b'{' | b'<' => opening + 2,
        _ if opening.is_ascii_alphanumeric() || opening == b'\\' || opening == 0 => {
            return Err("Delimiter must not be alphanumeric, backslash, or NUL byte".into());
        }
        _ => opening,
    };
    let (mut end, mut depth) = (0, 0);
    loop {
        match rest.get(end) {
            None if closing == opening => return Err(format!("No ending delimiter '{}' found", Str::byte(closing))),
            None => return Err(format!("No ending matching delimiter '{}' found", Str::byte(closing))),
            Some(b'\\') => end += 1,
            Some(&byte) if byte == closing && depth == 0 => return Ok((&rest[..end], modifiers(&rest[end + 1..])?)),
            Some(&byte) => depth += i64::from(byte == opening) - i64::from(byte == closing),
        }
        end += 1;
    }
}

fn modifiers(letters: &[u8]) -> core::result::Result<Options, String> {
    let mut options = Options::default();
    for &letter in letters {
        options.compile |= match letter {
            b'i' => PCRE2_CASELESS,
            b'm' => PCRE2_MULTILINE,
            b'n' => PCRE2_NO_AUTO_CAPTURE,
            b's' => PCRE2_DOTALL,
            b'x' => PCRE2_EXTENDED,
            b'A' => PCRE2_ANCHORED,
            b'D' => PCRE2_DOLLAR_ENDONLY,
            b'J' => PCRE2_DUPNAMES,
            b'U' => PCRE2_UNGREEDY,
            b'u' => PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C,
            b'r' => {
                options.extra |= PCRE2_EXTRA_CASELESS_RESTRICT;
                0
            }
            b'S' | b'X' | b' ' | b'\n' | b'\r' => 0,
            0 => return Err("NUL byte is not a valid modifier".into()),
            _ => return Err(format!("Unknown modifier '{}'", Str::byte(letter))),
        };
    }
    Ok(options)
}

#[php_function]
fn preg_last_error(vm: &mut Vm) -> i64 {
    vm.state::<State>().last_error.map_or(0, |error| error as i64)
}

#[php_function]
fn preg_last_error_msg(vm: &mut Vm) -> &'static str {
    match vm.state::<State>().last_error {
        None => "No error",
        Some(Error::Internal) => "Internal error",
        Some(Error::BacktrackLimit) => "Backtrack limit exhausted",
        Some(Error::RecursionLimit) => "Recursion limit exhausted",
        Some(Error::BadUtf8) => "Malformed UTF-8 characters, possibly incorrectly encoded",
        Some(Error::BadUtf8Offset) => "The offset did not correspond to the beginning of a valid UTF-8 code point",
        Some(Error::JitStackLimit) => "JIT stack limit exhausted",
    }
}

#[php_function(pure)]
fn preg_quote(str: &Str, delimiter: Option<&[u8]>) -> Str {
    use phpr_ext_strings::bytes::{ByteSet, escape};
    let mut special = const { ByteSet::of(b".\\+*?[^$(){}=!><|:-#]\0") };
    special.insert(delimiter.and_then(<[u8]>::first).copied().unwrap_or(0));
    escape(
        str,
        |byte| special.has(byte),
        |quoted, byte| if byte == 0 { quoted.append("\\000") } else { quoted.append([b'\\', byte]) },
    )
}
