//! PHP's delimited patterns, and the caches of them.

use std::collections::HashMap;
use std::rc::Rc;

use pcre2_sys::*;
use phpr_engine::NameTable;
use phpr_engine::prelude::*;

use crate::engine::{Context, Error, Options, Program, Regex, Search, Utf8Memo};

const CACHE_SIZE: usize = 4096;
const RECENT: usize = 256;

pub struct State {
    cache: NameTable<Rc<Regex>>,
    /// Some of the cache's entries, placed by their hashes.
    recent: [Option<(Str, Rc<Regex>)>; RECENT],
    /// The generation of the settings that the context's limits come from.
    settings_generation: Option<u64>,
    memo: Utf8Memo,
    pub last_error: Option<Error>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            cache: NameTable::default(),
            recent: [const { None }; RECENT],
            settings_generation: None,
            memo: Utf8Memo::default(),
            last_error: None,
        }
    }
}

/// What outlives a request.
#[derive(Default)]
struct Worker {
    context: Rc<Context>,
    /// By pattern, and by whether the JIT was asked for.
    programs: HashMap<(Box<[u8]>, bool), Rc<Program>>,
}

/// The compiled pattern; or `None`, after a warning.
#[inline(always)]
pub fn compiled(vm: &mut Vm, pattern: &Str) -> Option<Rc<Regex>> {
    let settings_generation = Some(vm.runtime.settings.generation);
    let state = vm.state::<State>();
    match &state.recent[pattern.hash() as usize % RECENT] {
        Some((known, regex)) if known == pattern && state.settings_generation == settings_generation => {
            Some(regex.clone())
        }
        _ => prepare(vm, pattern),
    }
}

#[inline(never)]
fn prepare(vm: &mut Vm, pattern: &Str) -> Option<Rc<Regex>> {
    let settings_generation = Some(vm.runtime.settings.generation);
    if std::mem::replace(&mut vm.state::<State>().settings_generation, settings_generation) != settings_generation {
        let (backtracks, depth) = (vm.ini_int("pcre.backtrack_limit"), vm.ini_int("pcre.recursion_limit"));
        vm.worker_state::<Worker>().context.set_limits(backtracks as u32, depth as u32);
    }
    let regex = vm.state::<State>().cache.get(pattern).cloned().or_else(|| add_to_cache(vm, pattern))?;
    vm.state::<State>().recent[pattern.hash() as usize % RECENT] = Some((pattern.clone(), regex.clone()));
    Some(regex)
}

fn add_to_cache(vm: &mut Vm, pattern: &Str) -> Option<Rc<Regex>> {
    let regex = match program(vm, pattern) {
        Ok(program) => Rc::new(Regex::new(program, vm.worker_state::<Worker>().context.clone())),
        Err(message) => {
            vm.function_warning(message);
            return fail(vm, Error::Internal);
        }
    };
    let cache = &mut vm.state::<State>().cache;
    if cache.len() >= CACHE_SIZE {
        cache.drain(..CACHE_SIZE / 8);
    }
    cache.insert(pattern.clone(), regex.clone());
    Some(regex)
}

fn program(vm: &mut Vm, pattern: &[u8]) -> core::result::Result<Rc<Program>, String> {
    let jit = vm.ini_bool("pcre.jit");
    let compile = || {
        let (body, options) = parse(pattern)?;
        Program::compile(body, Options { jit, ..options })
            .map(Rc::new)
            .map_err(|error| format!("Compilation failed: {} at offset {}", error.message, error.offset))
    };
    if !vm.serves_many_requests() {
        return compile();
    }
    let (programs, key) = (&mut vm.worker_state::<Worker>().programs, (pattern.into(), jit));
    if let Some(program) = programs.get(&key) {
        return Ok(program.clone());
    }
    if programs.len() >= CACHE_SIZE {
        programs.extract_if(|_, _| true).take(CACHE_SIZE / 8).for_each(drop);
    }
    let program = compile()?;
    programs.insert(key, program.clone());
    Ok(program)
}

/// Starts a search, which clears the last error.
#[inline(always)]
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
