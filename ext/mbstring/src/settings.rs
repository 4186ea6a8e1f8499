//! The request's choice of encodings, and what is written in place of a character that an encoding lacks.

use alloc::format;
use alloc::vec::Vec;

use phpr_charsets::{Encoding, UTF_8};
use phpr_engine::prelude::*;

use crate::language::Language;
use crate::wrappings;

pub type EncodingRef = &'static Encoding;

/// In place of an encoding of input or output: do not convert it.
pub const PASS: &str = "pass";

pub fn all() -> impl Iterator<Item = EncodingRef> {
    wrappings::ALL.into_iter().chain(Encoding::all())
}

/// As in C, the name ends at a NUL.
#[inline]
pub fn named(name: &[u8]) -> Option<EncodingRef> {
    Encoding::named(name).or_else(|| {
        let name = name.split(|&byte| byte == 0).next()?;
        let is_it = |known: &&str| known.as_bytes().eq_ignore_ascii_case(name);
        let has_name = |it: &EncodingRef| [it.name].iter().chain(&it.mime_name).chain(it.aliases).any(is_it);
        Encoding::named(name).or_else(|| wrappings::ALL.into_iter().find(has_name))
    })
}

#[derive(Clone, Copy)]
enum Substitute {
    Character(char),
    None,
    Long,
    Entity,
}

impl Substitute {
    fn named(name: &[u8]) -> Option<Self> {
        let modes = [("none", Self::None), ("long", Self::Long), ("entity", Self::Entity)];
        modes.into_iter().find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name)).map(|(_, mode)| mode)
    }

    /// A name, or a number as C writes one.
    fn of_setting(text: &[u8]) -> Option<Self> {
        let (digits, radix) = match text {
            [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
            [b'0', ..] => (text, 8),
            _ => (text, 10),
        };
        let code = || char::from_u32(u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?);
        Self::named(text).or_else(|| code().map(Self::Character))
    }
}

/// What functions have chosen. Each overrides the settings.
#[derive(Default)]
struct Choices {
    internal: Option<EncodingRef>,
    /// The internal encoding that the settings gave, and their generation then.
    configured: Option<(u64, EncodingRef)>,
    substitute: Option<Substitute>,
    /// The last character that was chosen, which stands for malformed input even when others are spelled out.
    last_character: Option<char>,
    substitutions: usize,
    detect_order: Option<Vec<EncodingRef>>,
    /// What the last argument that named an encoding named. A deprecated one is not reported twice running.
    last_named: &'static str,
    /// What `mb_http_output` chose; an inner `None` is to pass output as it is.
    output: Option<Option<EncodingRef>>,
}

/// The first of these settings that has a value, or else `default_charset`.
pub fn configured(vm: &mut Vm, settings: [&str; 2]) -> Str {
    let mut names = settings.into_iter().chain(["default_charset"]);
    names.find_map(|name| vm.ini(name).filter(|value| !value.is_empty())).unwrap_or(UTF_8.name.into())
}

/// What the settings give for the internal encoding.
pub fn configured_internal(vm: &mut Vm) -> Str {
    configured(vm, ["mbstring.internal_encoding", "internal_encoding"])
}

/// `None` is to pass output as it is.
pub fn output(vm: &mut Vm) -> Option<EncodingRef> {
    vm.state::<Choices>().output.unwrap_or_else(|| {
        let name = configured(vm, ["mbstring.http_output", "output_encoding"]);
        (name != PASS).then(|| named(&name).unwrap_or(&UTF_8))
    })
}

pub fn choose_output(vm: &mut Vm, encoding: Option<EncodingRef>) {
    vm.state::<Choices>().output = Some(encoding);
}

fn deprecate(vm: &mut Vm, setting: &str) {
    vm.function_deprecated(format_args!("Use of {setting} is deprecated"));
}

pub fn accept_list(vm: &mut Vm, list: &Str) -> bool {
    let unknown = resolved(names_in(list), Language::current(vm)).err();
    unknown
        .inspect(|name| vm.function_warning(format_args!("INI setting contains invalid encoding \"{name}\"")))
        .is_none()
}

pub fn accept_http_input(vm: &mut Vm, list: &Str) -> bool {
    deprecate(vm, "mbstring.http_input");
    *list == PASS || accept_list(vm, list)
}

pub fn accept_http_output(vm: &mut Vm, name: &Str) -> bool {
    deprecate(vm, "mbstring.http_output");
    let is_known = name.is_empty() || *name == PASS || named(name).is_some();
    vm.state::<Choices>().output.take_if(|_| is_known);
    is_known
}

pub fn accept_substitute(vm: &mut Vm, text: &Str) -> bool {
    let usual = text.is_empty().then_some(Substitute::Character('?'));
    vm.state::<Choices>().substitute = Some(usual.or(Substitute::of_setting(text)).unwrap_or_else(|| substitute(vm)));
    true
}

pub fn accept_internal_encoding(vm: &mut Vm, name: &Str) -> bool {
    deprecate(vm, "mbstring.internal_encoding");
    if !name.is_empty() && named(name).is_none() {
        vm.function_warning(format_args!("Unknown encoding \"{name}\" in ini setting"));
    }
    vm.state::<Choices>().internal = None;
    true
}

/// How many characters have been substituted.
pub fn substitutions(vm: &mut Vm) -> usize {
    vm.state::<Choices>().substitutions
}

#[inline]
pub fn internal(vm: &mut Vm) -> EncodingRef {
    let generation = vm.runtime.settings.generation;
    let choices = vm.state::<Choices>();
    let known = choices.internal.or(choices.configured.filter(|&(then, _)| then == generation).map(|(_, it)| it));
    known.unwrap_or_else(|| {
        let encoding = named(&configured_internal(vm)).unwrap_or(&UTF_8);
        vm.state::<Choices>().configured = Some((generation, encoding));
        encoding
    })
}

/// The encoding that argument `position` names, or the internal one.
#[inline]
pub fn encoding_at(vm: &mut Vm, position: usize, name: Option<&[u8]>) -> Result<EncodingRef> {
    let Some(name) = name else { return Ok(internal(vm)) };
    let encoding = required(vm, position, name)?;
    if core::mem::replace(&mut vm.state::<Choices>().last_named, encoding.name) != encoding.name
        && encoding.is_foreign()
    {
        vm.function_deprecated(wrappings::deprecation(encoding));
    }
    Ok(encoding)
}

/// As [`encoding_at`], with no word of deprecation.
#[inline]
pub fn required(vm: &mut Vm, position: usize, name: &[u8]) -> Result<EncodingRef> {
    named(name).ok_or_else(|| {
        vm.argument_error(position, format_args!("must be a valid encoding, \"{}\" given", Str::new(name)))
    })
}

fn substitute(vm: &mut Vm) -> Substitute {
    let chosen = vm.state::<Choices>().substitute;
    chosen
        .or_else(|| Substitute::of_setting(&vm.ini("mbstring.substitute_character")?))
        .unwrap_or(Substitute::Character('?'))
}

/// Pivot text, which may be lenient, in an encoding.
#[inline]
pub fn encoded(vm: &mut Vm, encoding: EncodingRef, text: &[u8]) -> Str {
    encoded_with_count(vm, encoding, text).0
}

/// As [`encoded`], for the conversions whose substitutions `mb_get_info` counts.
pub fn encoded_and_counted(vm: &mut Vm, encoding: EncodingRef, text: &[u8]) -> Str {
    let (bytes, count) = encoded_with_count(vm, encoding, text);
    vm.state::<Choices>().substitutions += count;
    bytes
}

#[inline]
fn encoded_with_count(vm: &mut Vm, encoding: EncodingRef, text: &[u8]) -> (Str, usize) {
    if encoding.is_utf8() && text.iter().fold(0, |highest, &byte| byte.max(highest)) < 0xFE {
        return (Str::new(text), 0);
    }
    let mut count = 0;
    let bytes = encoding.encode_replacing(text, |lacking, others| {
        count += 1;
        match (lacking, substitute(vm)) {
            (_, Substitute::None) => {}
            (_, Substitute::Character(character)) => {
                others.push(if encoding.has(character) { character } else { '?' }.into())
            }
            (Some(code), Substitute::Long) => others.extend(format!("U+{code:X}").bytes().map(u32::from)),
            (Some(code), Substitute::Entity) => others.extend(format!("&#x{code:X};").bytes().map(u32::from)),
            (None, _) => others.extend(
                Some(vm.state::<Choices>().last_character.unwrap_or('?').into()).filter(|&it: &u32| encoding.has(it)),
            ),
        }
    });
    (Str::new(&bytes), count)
}

/// The names between commas, in a list that may be in quotes. Any start of `auto`, even an empty one, means that.
pub fn names_in(list: &[u8]) -> Vec<Str> {
    let unabridged =
        |name: &[u8]| Str::new(if b"auto".starts_with(&name.to_ascii_lowercase()) { b"auto" } else { name });
    let list =
        list.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).filter(|it| !it.is_empty()).unwrap_or(list);
    list.split(|&byte| byte == b',').filter(|_| !list.is_empty()).map(|name| unabridged(name.trim_ascii())).collect()
}

/// The error is a name that is unknown.
pub fn resolved(names: Vec<Str>, language: Language) -> core::result::Result<Vec<EncodingRef>, Str> {
    let (mut encodings, mut automatic) = (Vec::new(), language.likely_encodings);
    for name in names {
        match name.eq_ignore_ascii_case(b"auto") {
            true => encodings.extend(core::mem::take(&mut automatic).split(',').filter_map(|it| named(it.as_bytes()))),
            false => encodings.push(named(&name).ok_or(name)?),
        }
    }
    Ok(encodings)
}

/// The encodings that argument `position` lists, in an array or between commas.
pub fn encoding_list(vm: &mut Vm, position: usize, list: &Value) -> Result<Vec<EncodingRef>> {
    let names = match list.view() {
        View::Array(names) => names.values().map(|name| vm.to_str(name)).collect::<Result<_>>()?,
        View::Str(name) if let Some(only) = Encoding::named(name) => return Ok([only].into()),
        _ => names_in(&vm.to_str(list)?),
    };
    match resolved(names, Language::current(vm)) {
        Err(name) => Err(vm.argument_error(position, format_args!("contains invalid encoding \"{name}\""))),
        Ok(none) if none.is_empty() => Err(vm.argument_error(position, "must specify at least one encoding")),
        Ok(encodings) => Ok(encodings),
    }
}

/// The settings count as they were when the request began.
pub fn detect_order(vm: &mut Vm) -> Vec<EncodingRef> {
    vm.state::<Choices>().detect_order.clone().unwrap_or_else(|| {
        let [list, language] =
            ["mbstring.detect_order", "mbstring.language"].map(|name| vm.setting(name.as_bytes())?.initial);
        let list = list.filter(|list| !list.is_empty()).unwrap_or(static_str!("auto"));
        resolved(names_in(&list), Language::of_setting(language)).unwrap_or_default()
    })
}

#[php_function(returns = "string|bool")]
fn mb_internal_encoding(vm: &mut Vm, encoding: Option<&[u8]>) -> Result<Value> {
    let Some(name) = encoding else { return Ok(internal(vm).name.into()) };
    vm.state::<Choices>().internal = Some(required(vm, 1, name)?);
    Ok(Value::TRUE)
}

#[php_function(returns = "array|bool")]
fn mb_detect_order(vm: &mut Vm, #[ty("array|string")] encoding: Option<&Value>) -> Result<Value> {
    let Some(list) = encoding else { return Ok(detect_order(vm).iter().map(|it| it.name).collect::<Array>().into()) };
    vm.state::<Choices>().detect_order = Some(encoding_list(vm, 1, list)?);
    Ok(Value::TRUE)
}

#[php_function(returns = "string|int|bool")]
pub fn mb_substitute_character(vm: &mut Vm, #[ty("string|int")] substitute_character: Option<&Value>) -> Result<Value> {
    let chosen = match substitute_character.map(Value::view) {
        Some(View::Str(name)) => {
            Substitute::named(name).ok_or("must be \"none\", \"long\", \"entity\" or a valid codepoint")
        }
        Some(View::Int(code)) => u32::try_from(code)
            .ok()
            .and_then(char::from_u32)
            .map(Substitute::Character)
            .ok_or("is not a valid codepoint"),
        _ => {
            return Ok(match substitute(vm) {
                Substitute::Character(character) => u32::from(character).into(),
                Substitute::None => "none".into(),
                Substitute::Long => "long".into(),
                Substitute::Entity => "entity".into(),
            });
        }
    };
    let chosen = chosen.map_err(|why| vm.argument_error(1, why))?;
    let choices = vm.state::<Choices>();
    if let Substitute::Character(character) = *choices.substitute.insert(chosen) {
        choices.last_character = Some(character);
    }
    Ok(Value::TRUE)
}

#[php_function]
fn mb_list_encodings() -> Array {
    all().map(|encoding| encoding.name).collect()
}

#[php_function]
fn mb_encoding_aliases(vm: &mut Vm, encoding: &[u8]) -> Result<Array> {
    Ok(encoding_at(vm, 1, Some(encoding))?.aliases.iter().copied().collect())
}

#[php_function]
fn mb_preferred_mime_name(vm: &mut Vm, encoding: &Str) -> Result<OrFalse<&'static str>> {
    let name = required(vm, 1, encoding)?.mime_name;
    if name.is_none() {
        vm.function_warning(format_args!("No MIME preferred name corresponding to \"{encoding}\""));
    }
    Ok(name)
}
