//! From Oniguruma's patterns and options to PCRE2's.

use std::rc::Rc;

use phpr_charsets::Encoding;
use phpr_engine::prelude::*;
use phpr_ext_mbstring::settings::{EncodingRef, internal};
use phpr_ext_pcre::engine::Regex;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub ignores_case: bool,
    is_extended: bool,
    dot_takes_newline: bool,
    anchors_take_whole: bool,
    refuses_empty: bool,
}

impl Options {
    /// The given letters, or the request's default.
    pub fn parse(vm: &mut Vm, letters: Option<&[u8]>) -> Result<Self> {
        let Some(letters) = letters else {
            let usual = Self { dot_takes_newline: true, anchors_take_whole: true, ..Self::default() };
            return Ok(vm.state::<Defaults>().options.unwrap_or(usual));
        };
        // Of Oniguruma's syntaxes, only Ruby's and Perl's are near enough to PCRE2's.
        if let Some(&other) = letters.iter().find(|letter| !b"ixmspnrz".contains(letter)) {
            return Err(vm.value_error(format_args!("Option \"{}\" is not supported", Str::byte(other))));
        }
        let has = |any: &[u8]| letters.iter().any(|letter| any.contains(letter));
        Ok(Self {
            ignores_case: has(b"i"),
            is_extended: has(b"x"),
            dot_takes_newline: has(b"mp"),
            anchors_take_whole: has(b"sp"),
            refuses_empty: has(b"n"),
        })
    }
}

fn letters(choices: &[(bool, &str)]) -> String {
    choices.iter().filter(|(is_on, _)| *is_on).map(|(_, letters)| *letters).collect()
}

#[derive(Default)]
struct Defaults {
    options: Option<Options>,
    encoding: Option<EncodingRef>,
}

pub fn encoding(vm: &mut Vm) -> EncodingRef {
    let chosen = vm.state::<Defaults>().encoding;
    chosen.unwrap_or_else(|| internal(vm))
}

/// The string as UTF-8, if it is valid in the encoding for patterns.
pub fn as_utf8(vm: &mut Vm, string: &[u8]) -> Option<Str> {
    Some(Str::new(&encoding(vm).decode(string))).filter(|text| !text.contains(&phpr_charsets::MALFORMED))
}

/// The compiled pattern; or `None`, after a warning.
pub fn compiled(vm: &mut Vm, pattern: &[u8], options: Options) -> Option<Rc<Regex>> {
    let Some(pattern) = as_utf8(vm, pattern) else {
        let name = encoding(vm).name;
        vm.function_warning(format_args!("Pattern is not valid under {name} encoding"));
        return None;
    };
    let (mut text, mut rest, mut has_names) = (StrBuf::new(), pattern.as_bytes(), false);
    text.append(if options.refuses_empty { "\x01(*NOTEMPTY)" } else { "\x01" });
    while let Some(first) = rest.get(..1) {
        has_names |= matches!(rest, [b'(', b'?', b'<' | b'\'', next, ..] if !b"=!".contains(next));
        let (translation, len): (&[u8], _) = match rest {
            [b'\\', b'h', ..] => (b"\\p{ASCII_Hex_Digit}", 2),
            [b'\\', b'H', ..] => (b"\\P{ASCII_Hex_Digit}", 2),
            [b'\\', _, ..] => (&rest[..2], 2),
            [b'(', b'?', b'm', b')' | b':', ..] => (b"(?s", 3),
            [1, ..] => (b"\\x01", 1),
            _ => (first, 1),
        };
        text.append(translation);
        rest = &rest[len..];
    }
    // Beside named groups, the others capture nothing.
    text.append(letters(&[
        (true, "\x01uJ"),
        (options.ignores_case, "i"),
        (options.is_extended, "x"),
        (options.dot_takes_newline, "s"),
        (!options.anchors_take_whole, "m"),
        (has_names, "n"),
    ]));
    phpr_ext_pcre::pattern::compiled(vm, &text.finish())
}

#[php_function]
fn mb_regex_set_options(vm: &mut Vm, options: Option<&[u8]>) -> Result<String> {
    let old = Options::parse(vm, None)?;
    vm.state::<Defaults>().options = Some(Options::parse(vm, options)?);
    let has_both = old.dot_takes_newline && old.anchors_take_whole;
    Ok(letters(&[
        (old.ignores_case, "i"),
        (old.is_extended, "x"),
        (has_both, "p"),
        (old.dot_takes_newline && !has_both, "m"),
        (old.anchors_take_whole && !has_both, "s"),
        (old.refuses_empty, "n"),
        (true, "r"),
    ]))
}

#[php_function(returns = "string|bool")]
fn mb_regex_encoding(vm: &mut Vm, encoding: Option<&Str>) -> Result<Value> {
    let Some(name) = encoding else { return Ok(self::encoding(vm).name.into()) };
    let chosen = Encoding::named(name).filter(|encoding| !encoding.has_shifts());
    let chosen =
        chosen.ok_or_else(|| vm.argument_error(1, format_args!("must be a valid encoding, \"{name}\" given")))?;
    vm.state::<Defaults>().encoding = Some(chosen);
    Ok(Value::TRUE)
}
