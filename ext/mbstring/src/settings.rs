//! The request's choice of encodings, and what is written in place of a character that an encoding lacks.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use phpr_charsets::{ASCII, Encoding, UTF_8, pivot};
use phpr_engine::prelude::*;

pub type EncodingRef = &'static Encoding;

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
}

/// What functions have chosen. Each overrides the settings.
#[derive(Default)]
struct Choices {
    internal: Option<EncodingRef>,
    /// The internal encoding that the settings gave, and their generation then.
    configured: Option<(u64, EncodingRef)>,
    substitute: Option<Substitute>,
    substitutions: usize,
    detect_order: Option<Vec<EncodingRef>>,
}

/// The encoding in the first of these settings that has a value, or else in `default_charset`.
pub fn configured(vm: &mut Vm, settings: [&str; 2]) -> EncodingRef {
    let name =
        settings.into_iter().chain(["default_charset"]).find_map(|name| vm.ini(name).filter(|value| !value.is_empty()));
    name.and_then(|name| Encoding::named(&name)).unwrap_or(&UTF_8)
}

pub fn deprecate(vm: &mut Vm, setting: &str) -> bool {
    vm.function_deprecated(format_args!("Use of {setting} is deprecated"));
    true
}

pub fn accept_internal_encoding(vm: &mut Vm, name: &Str) -> bool {
    deprecate(vm, "mbstring.internal_encoding");
    if !name.is_empty() && Encoding::named(name).is_none() {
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
        let encoding = configured(vm, ["mbstring.internal_encoding", "internal_encoding"]);
        vm.state::<Choices>().configured = Some((generation, encoding));
        encoding
    })
}

/// The encoding that argument `position` names, or the internal one.
#[inline]
pub fn encoding_at(vm: &mut Vm, position: usize, name: Option<&[u8]>) -> Result<EncodingRef> {
    let Some(name) = name else { return Ok(internal(vm)) };
    Encoding::named(name).ok_or_else(|| {
        vm.argument_error(position, format_args!("must be a valid encoding, \"{}\" given", Str::new(name)))
    })
}

fn substitute(vm: &mut Vm) -> Substitute {
    let configured = |setting: Str| {
        let (digits, radix) = setting.strip_prefix(b"0x").map_or((&setting[..], 10), |digits| (digits, 16));
        let code = u32::from_str_radix(core::str::from_utf8(digits).ok()?, radix).ok();
        Substitute::named(&setting).or(code.and_then(char::from_u32).map(Substitute::Character))
    };
    let chosen = vm.state::<Choices>().substitute;
    chosen.or_else(|| configured(vm.ini("mbstring.substitute_character")?)).unwrap_or(Substitute::Character('?'))
}

/// Pivot text in an encoding.
#[inline]
pub fn encoded(vm: &mut Vm, encoding: EncodingRef, text: &[u8]) -> Str {
    if encoding.is_utf8() && !text.contains(&phpr_charsets::MALFORMED) {
        return Str::new(text);
    }
    let (substitute, mut fitting) = (substitute(vm), String::with_capacity(text.len()));
    for character in pivot::characters(text) {
        if !character.is_some_and(|character| encoding.has(character)) {
            vm.state::<Choices>().substitutions += 1;
        }
        // Writing to a string cannot fail.
        let _ = match (character, substitute) {
            (Some(character), _) | (_, Substitute::Character(character)) if encoding.has(character) => {
                fitting.write_char(character)
            }
            (_, Substitute::None) => Ok(()),
            (Some(character), Substitute::Long) => write!(fitting, "U+{:X}", u32::from(character)),
            (Some(character), Substitute::Entity) => write!(fitting, "&#x{:X};", u32::from(character)),
            _ => fitting.write_char('?'),
        };
    }
    Str::new(&encoding.encode(&fitting))
}

/// The encodings that argument `position` lists, in an array or between commas.
pub fn encoding_list(vm: &mut Vm, position: usize, list: &Value) -> Result<Vec<EncodingRef>> {
    let names: Vec<Str> = match list.view() {
        View::Array(names) => names.values().map(|name| vm.to_str(name)).collect::<Result<_>>()?,
        View::Str(text) if !text.is_empty() => {
            text.split(|&byte| byte == b',').map(|name| name.trim_ascii().into()).collect()
        }
        _ => Vec::new(),
    };
    let mut encodings = Vec::new();
    for name in names {
        match Encoding::named(&name) {
            Some(encoding) => encodings.push(encoding),
            None if name.eq_ignore_ascii_case(b"auto") => encodings.extend(language_order(vm)),
            None => return Err(vm.argument_error(position, format_args!("contains invalid encoding \"{name}\""))),
        }
    }
    if encodings.is_empty() {
        Err(vm.argument_error(position, "must specify at least one encoding"))
    } else {
        Ok(encodings)
    }
}

/// Each language's name, its short name, and the encodings that it adds to ASCII and UTF-8 for detection.
const LANGUAGES: [(&str, &str, &[&str]); 11] = [
    ("neutral", "neutral", &[]),
    ("uni", "universal", &[]),
    ("English", "en", &[]),
    ("German", "de", &[]),
    ("Japanese", "ja", &["JIS", "EUC-JP", "SJIS"]),
    ("Korean", "ko", &["EUC-KR", "UHC"]),
    ("Simplified Chinese", "zh-cn", &["EUC-CN", "CP936"]),
    ("Traditional Chinese", "zh-tw", &["BIG-5"]),
    ("Russian", "ru", &["KOI8-R", "Windows-1251", "CP866"]),
    ("Turkish", "tr", &["ISO-8859-9", "Windows-1254"]),
    ("Ukrainian", "ua", &["KOI8-U"]),
];

fn language_named(name: &[u8]) -> Option<(&'static str, &'static [&'static str])> {
    let is_it = |known: &str| known.as_bytes().eq_ignore_ascii_case(name);
    LANGUAGES.into_iter().find(|(long, short, _)| is_it(long) || is_it(short)).map(|(name, _, order)| (name, order))
}

pub fn language(vm: &mut Vm) -> (&'static str, &'static [&'static str]) {
    vm.ini("mbstring.language").and_then(|name| language_named(&name)).unwrap_or(("neutral", &[]))
}

fn language_order(vm: &mut Vm) -> Vec<EncodingRef> {
    let mut order: Vec<_> = language(vm).1.iter().filter_map(|name| Encoding::named(name.as_bytes())).collect();
    order.insert(order.iter().take_while(|encoding| encoding.has_shifts()).count(), &UTF_8);
    order.insert(0, &ASCII);
    order
}

pub fn detect_order(vm: &mut Vm) -> Vec<EncodingRef> {
    let configured =
        |list: Str| list.split(|&byte| byte == b',').map(|name| Encoding::named(name.trim_ascii())).collect();
    let chosen = vm.state::<Choices>().detect_order.clone();
    chosen.or_else(|| configured(vm.ini("mbstring.detect_order")?)).unwrap_or_else(|| language_order(vm))
}

#[php_function(returns = "string|bool")]
fn mb_language(vm: &mut Vm, language: Option<&Str>) -> Result<Value> {
    match language {
        None => Ok(self::language(vm).0.into()),
        Some(name) if language_named(name).is_some() => {
            Ok(vm.set_ini(b"mbstring.language", Some(name.clone()), phpr_engine::runtime::Stage::Running).into())
        }
        Some(name) => {
            vm.set_ini(b"mbstring.language", None, phpr_engine::runtime::Stage::Running);
            Err(vm.argument_error(1, format_args!("must be a valid language, \"{name}\" given")))
        }
    }
}

#[php_function(returns = "string|bool")]
fn mb_internal_encoding(vm: &mut Vm, encoding: Option<&[u8]>) -> Result<Value> {
    if encoding.is_none() {
        return Ok(internal(vm).name.into());
    }
    vm.state::<Choices>().internal = Some(encoding_at(vm, 1, encoding)?);
    Ok(Value::TRUE)
}

#[php_function(returns = "array|true")]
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
    vm.state::<Choices>().substitute = Some(chosen.map_err(|why| vm.argument_error(1, why))?);
    Ok(Value::TRUE)
}

#[php_function]
fn mb_list_encodings() -> Array {
    Encoding::all().map(|encoding| encoding.name).collect()
}

#[php_function]
fn mb_encoding_aliases(vm: &mut Vm, encoding: &[u8]) -> Result<Array> {
    Ok(encoding_at(vm, 1, Some(encoding))?.aliases.iter().copied().collect())
}

#[php_function]
fn mb_preferred_mime_name(vm: &mut Vm, encoding: &Str) -> Result<OrFalse<&'static str>> {
    let name = encoding_at(vm, 1, Some(encoding))?.mime_name;
    if name.is_none() {
        vm.function_warning(format_args!("No MIME preferred name corresponding to \"{encoding}\""));
    }
    Ok(name)
}
