//! The request's options and encoding for patterns, and the patterns that it has compiled.

use std::collections::HashMap;
use std::rc::Rc;

use onig_sys::{
    ONIG_OPTION_EXTEND, ONIG_OPTION_FIND_LONGEST, ONIG_OPTION_FIND_NOT_EMPTY, ONIG_OPTION_IGNORECASE,
    ONIG_OPTION_MULTILINE, ONIG_OPTION_SINGLELINE,
};
use phpr_charsets::UTF_8;
use phpr_engine::prelude::*;
use phpr_ext_mbstring::settings::{EncodingRef, configured_internal, named};

use crate::onig::{Charset, Limits, Regex, Syntax, Text};

const MOST_CACHED: usize = 4096;
const BOTH_LINE_MODES: u32 = ONIG_OPTION_MULTILINE | ONIG_OPTION_SINGLELINE;
/// In the order in which they are reported.
const LETTERS: [(u8, u32); 7] = [
    (b'i', ONIG_OPTION_IGNORECASE),
    (b'x', ONIG_OPTION_EXTEND),
    (b'p', BOTH_LINE_MODES),
    (b'm', ONIG_OPTION_MULTILINE),
    (b's', ONIG_OPTION_SINGLELINE),
    (b'l', ONIG_OPTION_FIND_LONGEST),
    (b'n', ONIG_OPTION_FIND_NOT_EMPTY),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Options {
    bits: u32,
    syntax: u8,
}

impl Options {
    /// The given letters, or the request's default.
    pub fn parse(vm: &mut Vm, letters: Option<&[u8]>) -> Result<Self> {
        let Some(letters) = letters else {
            return Ok(vm.state::<Patterns>().options.unwrap_or(Self { bits: BOTH_LINE_MODES, syntax: b'r' }));
        };
        letters.iter().try_fold(Self { bits: 0, syntax: b'r' }, |options, &letter| {
            match LETTERS.into_iter().find(|&(known, _)| known == letter) {
                Some((_, bits)) => Ok(Self { bits: options.bits | bits, ..options }),
                None if Syntax::of_letter(letter).is_some() => Ok(Self { syntax: letter, ..options }),
                None => Err(vm.value_error(format_args!("Option \"{}\" is not supported", Str::byte(letter)))),
            }
        })
    }

    pub fn ignoring_case(self) -> Self {
        Self { bits: self.bits | ONIG_OPTION_IGNORECASE, ..self }
    }

    fn letters(mut self) -> Vec<u8> {
        let syntax = self.syntax;
        let mut take = |bits: u32| {
            let has_all = self.bits & bits == bits;
            self.bits &= if has_all { !bits } else { !0 };
            has_all
        };
        LETTERS.into_iter().filter(|&(_, bits)| take(bits)).map(|(letter, _)| letter).chain([syntax]).collect()
    }
}

/// One encoding, as each library knows it.
#[derive(Clone, Copy)]
pub struct Encoding {
    name: &'static str,
    charset: Charset,
    pub checker: EncodingRef,
}

impl Encoding {
    fn named(name: &[u8]) -> Option<Self> {
        let (names, charset) =
            Charset::all().find(|(names, _)| names.split(' ').any(|it| it.as_bytes().eq_ignore_ascii_case(name)))?;
        Some(Self { name: names.split(' ').next()?, charset, checker: named(name)? })
    }

    pub fn current(vm: &mut Vm) -> Self {
        let chosen = vm.state::<Patterns>().encoding.or_else(|| Self::named(&configured_internal(vm)));
        chosen.unwrap_or(Self { name: UTF_8.name, charset: Charset::utf8(), checker: &UTF_8 })
    }
}

#[derive(Default)]
struct Patterns {
    options: Option<Options>,
    encoding: Option<Encoding>,
    compiled: HashMap<(Vec<u8>, Options, Charset), Rc<Regex>>,
}

/// `None` if the string is not valid in the encoding for patterns.
pub fn checked(vm: &mut Vm, string: &[u8]) -> Option<Text> {
    Encoding::current(vm).checker.is_valid(string).then(|| Text::new(string)).flatten()
}

/// The compiled pattern; or `None`, after a warning.
pub fn compiled(vm: &mut Vm, pattern: &[u8], options: Options) -> Option<Rc<Regex>> {
    let Encoding { name, charset, .. } = Encoding::current(vm);
    let Some(text) = checked(vm, pattern) else {
        vm.function_warning(format_args!("Pattern is not valid under {name} encoding"));
        return None;
    };
    let key = (pattern.to_vec(), options, charset);
    if let Some(regex) = vm.state::<Patterns>().compiled.get(&key) {
        return Some(regex.clone());
    }
    let regex = Regex::new(&text, options.bits, charset, Syntax::of_letter(options.syntax)?);
    let regex = Rc::new(regex.map_err(|why| vm.function_warning(format_args!("mbregex compile err: {why}"))).ok()?);
    let cache = &mut vm.state::<Patterns>().compiled;
    if cache.len() >= MOST_CACHED {
        cache.clear();
    }
    cache.insert(key, regex.clone());
    Some(regex)
}

pub fn limits(vm: &mut Vm) -> Limits {
    let [stack, retries] = ["mbstring.regex_stack_limit", "mbstring.regex_retry_limit"]
        .map(|name| vm.ini_int(name).try_into().unwrap_or(0));
    Limits { stack, retries }
}

#[php_function]
fn mb_regex_set_options(vm: &mut Vm, options: Option<&[u8]>) -> Result<Str> {
    let old = Options::parse(vm, None)?;
    vm.state::<Patterns>().options = Some(Options::parse(vm, options)?);
    Ok(old.letters().into())
}

#[php_function(returns = "string|bool")]
fn mb_regex_encoding(vm: &mut Vm, encoding: Option<&Str>) -> Result<Value> {
    let Some(name) = encoding else { return Ok(Encoding::current(vm).name.into()) };
    let chosen = Encoding::named(name)
        .ok_or_else(|| vm.argument_error(1, format_args!("must be a valid encoding, \"{name}\" given")))?;
    vm.state::<Patterns>().encoding = Some(chosen);
    Ok(Value::TRUE)
}
