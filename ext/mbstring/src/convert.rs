//! Converting, checking and detecting encodings.

use alloc::vec::Vec;

use phpr_charsets::{Encoding, UTF_8, pivot};
use phpr_engine::prelude::*;
use phpr_ext_strings::{html, transfer};

use crate::settings::{EncodingRef, detect_order, encoded, encoding_at, encoding_list, internal};

/// How unlikely a character is in real text.
fn demerits(character: char) -> u64 {
    match character {
        '!'..='/' => 6,
        '\t' | '\n' | '\r' | '0'..='~' | ' ' | '¡'..='ž' | 'Ά'..='ё' | 'א'..='ي' | '\u{3000}'..='ヾ' => 1,
        '\u{4E00}'..='\u{9FA5}' | '\u{AC00}'..='\u{D7A3}' | '！'..='～' => 1,
        '\u{10000}'.. => 40,
        '\u{FFFE}' => 1000,
        _ => 30,
    }
}

/// The likeliest encoding; earlier candidates win what is close.
pub fn detect(strings: &[&[u8]], candidates: &[EncodingRef], is_strict: bool) -> Option<EncodingRef> {
    let scores = candidates.iter().zip(0..).filter_map(|(&encoding, rank)| {
        let cost = |character: Option<char>| character.map(demerits).or((!is_strict).then_some(1000));
        let score = |string: &&[u8]| {
            let text = encoding.decode(string);
            let improper = (encoding.has_shifts() && !encoding.is_valid(string)).then_some(None);
            pivot::characters(text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text))
                .chain(improper)
                .map(cost)
                .sum::<Option<u64>>()
        };
        let total: u64 = strings.iter().map(score).sum::<Option<_>>()?;
        Some((total * (10 * candidates.len() as u64 + 3 * rank), encoding))
    });
    scores.min_by_key(|&(score, _)| score).map(|(_, encoding)| encoding)
}

#[php_function]
fn mb_detect_encoding(
    vm: &mut Vm,
    string: &[u8],
    #[ty("array|string")] encodings: Option<&Value>,
    #[optional] strict: Option<bool>,
) -> Result<OrFalse<&'static str>> {
    let candidates = match encodings {
        Some(list) => encoding_list(vm, 2, list)?,
        None => detect_order(vm),
    };
    let is_strict = strict.unwrap_or_else(|| vm.ini_bool("mbstring.strict_detection")) || candidates.len() == 1;
    Ok(detect(&[string], &candidates, is_strict).map(|encoding| encoding.name))
}

/// Not character encodings, but `mb_convert_encoding` still takes them.
#[derive(Clone, Copy)]
enum Wrapping {
    Base64,
    QuotedPrintable,
    HtmlEntities,
}

impl Wrapping {
    fn named(name: &[u8]) -> Option<Self> {
        let names = [
            ("BASE64", Self::Base64),
            ("Quoted-Printable", Self::QuotedPrintable),
            ("qprint", Self::QuotedPrintable),
            ("HTML-ENTITIES", Self::HtmlEntities),
            ("HTML", Self::HtmlEntities),
        ];
        names.into_iter().find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name)).map(|(_, wrapping)| wrapping)
    }

    fn wrap(self, vm: &mut Vm, string: &Str, from: EncodingRef) -> Str {
        let mut wrapped = StrBuf::new();
        match self {
            Self::Base64 => {
                vm.function_deprecated(
                    "Handling Base64 via mbstring is deprecated; use base64_encode/base64_decode instead",
                );
                wrapped.append(transfer::base64_encode(string).chunks(76).collect::<Vec<_>>().join(&b"\r\n"[..]));
            }
            Self::QuotedPrintable => {
                vm.function_deprecated(
                    "Handling QPrint via mbstring is deprecated; use quoted_printable_encode/quoted_printable_decode instead",
                );
                wrapped = transfer::quoted_printable_encode(string);
            }
            Self::HtmlEntities => {
                vm.function_deprecated(
                    "Handling HTML entities via mbstring is deprecated; use htmlspecialchars, htmlentities, or \
                     mb_encode_numericentity/mb_decode_numericentity instead",
                );
                for character in pivot::characters(&from.decode(string)).map(|it| it.unwrap_or('?')) {
                    let text = Str::from(&*character.encode_utf8(&mut [0; 4]));
                    match html::htmlentities(vm, &text, html::ENT_NOQUOTES, Some(b"UTF-8"), true) {
                        _ if character.is_ascii() => wrapped.append(text),
                        entity if entity != text => wrapped.append(entity),
                        _ => write!(wrapped, "&#{};", u32::from(character)),
                    }
                }
            }
        }
        wrapped.finish()
    }

    fn unwrap(self, vm: &mut Vm, string: &Str, to: EncodingRef) -> Str {
        match self {
            Self::Base64 => transfer::base64_decode(string, false).unwrap_or_default(),
            Self::QuotedPrintable => transfer::quoted_printable_decode(string),
            Self::HtmlEntities => {
                let latin = Encoding::named(b"8bit").unwrap_or(&UTF_8).decode(string);
                let text = html::html_entity_decode(vm, &Str::new(&latin), html::ENT_QUOTES, Some(b"UTF-8"));
                encoded(vm, to, &text)
            }
        }
    }
}

fn convert_string(vm: &mut Vm, string: &[u8], to: EncodingRef, from: &[EncodingRef]) -> Option<Str> {
    let from =
        if let [only] = from { Some(*only) } else { detect(&[string], from, vm.ini_bool("mbstring.strict_detection")) };
    if from.is_none() {
        vm.function_warning("Unable to detect character encoding");
    }
    Some(encoded(vm, to, &from?.decode(string)))
}

/// `open` holds the arrays that this one is inside.
pub fn convert_array(
    vm: &mut Vm,
    array: &Array,
    to: EncodingRef,
    from: &[EncodingRef],
    open: &mut Vec<usize>,
) -> Array {
    let mut result = Array::new();
    if open.contains(&array.address()) || vm.native_stack_is_low() {
        vm.function_warning("Cannot convert recursively referenced values");
        return result;
    }
    open.push(array.address());
    for (key, value) in array {
        let key = match key {
            KeyRef::Str(text) => convert_string(vm, text, to, from).map(Key::Str),
            KeyRef::Int(index) => Some(Key::Int(index)),
        };
        let value = match value.view() {
            View::Str(text) => convert_string(vm, text, to, from).map(Value::from),
            View::Array(inner) => Some(convert_array(vm, &inner.clone(), to, from, open).into()),
            View::Object(_) | View::Resource(_) => {
                vm.function_warning("Object is not supported");
                None
            }
            _ => Some(value.copied()),
        };
        key.zip(value).into_iter().for_each(|(key, value)| result.set(&key, value));
    }
    open.pop();
    result
}

#[php_function(returns = "array|string|false")]
fn mb_convert_encoding(
    vm: &mut Vm,
    #[ty("array|string")] string: &Value,
    to_encoding: &[u8],
    #[ty("array|string")] from_encoding: Option<&Value>,
) -> Result<OrFalse<Value>> {
    let sources = |vm: &mut Vm| match from_encoding {
        Some(list) => encoding_list(vm, 3, list),
        None => Ok(alloc::vec![internal(vm)]),
    };
    if let Some((text, wrapping)) = string.as_str().zip(Wrapping::named(to_encoding)) {
        let from = sources(vm)?[0];
        return Ok(Some(wrapping.wrap(vm, text, from).into()));
    }
    let to = encoding_at(vm, 2, Some(to_encoding))?;
    Ok(match (string.view(), from_encoding.and_then(|name| Wrapping::named(name.as_str()?))) {
        (View::Str(text), Some(wrapping)) => Some(wrapping.unwrap(vm, text, to).into()),
        (View::Array(array), _) => {
            sources(vm).map(|from| Some(convert_array(vm, array, to, &from, &mut Vec::new()).into()))?
        }
        _ => sources(vm).map(|from| convert_string(vm, string.as_str()?, to, &from).map(Value::from))?,
    })
}

fn is_valid(vm: &mut Vm, value: &Value, encoding: EncodingRef, open: &mut Vec<usize>) -> bool {
    match value.view() {
        View::Str(text) => encoding.is_valid(text),
        View::Array(array) if open.contains(&array.address()) || vm.native_stack_is_low() => {
            vm.function_warning("Cannot not check circular references");
            false
        }
        View::Array(array) => {
            open.push(array.address());
            let all = array
                .clone()
                .iter()
                .all(|(key, value)| [&key.to_value(), value].iter().all(|it| is_valid(vm, it, encoding, open)));
            open.pop();
            all
        }
        View::Object(_) | View::Resource(_) => false,
        _ => true,
    }
}

#[php_function]
fn mb_check_encoding(
    vm: &mut Vm,
    #[ty("array|string")] value: Option<&Value>,
    encoding: Option<&[u8]>,
) -> Result<bool> {
    let encoding = encoding_at(vm, 2, encoding)?;
    if value.is_none() {
        // It then asks about the request's input, which is never translated.
        vm.function_deprecated("Calling mb_check_encoding() without argument is deprecated");
    }
    Ok(value.is_none_or(|value| is_valid(vm, value, encoding, &mut Vec::new())))
}

#[php_function]
fn mb_scrub(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<Str> {
    let encoding = encoding_at(vm, 2, encoding)?;
    Ok(encoded(vm, encoding, &encoding.decode(string)))
}

fn without_shifts(vm: &mut Vm, function: &str, encoding: Option<&[u8]>) -> Result<EncodingRef> {
    match encoding_at(vm, 2, encoding)? {
        shifting if shifting.has_shifts() => {
            Err(vm.value_error(format_args!("{function}() does not support the \"{}\" encoding", shifting.name)))
        }
        encoding => Ok(encoding),
    }
}

#[php_function]
fn mb_ord(vm: &mut Vm, string: &[u8], encoding: Option<&[u8]>) -> Result<OrFalse<u32>> {
    if string.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    let text = without_shifts(vm, "mb_ord", encoding)?.decode(&string[..string.len().min(8)]);
    Ok(pivot::characters(&text).next().flatten().map(u32::from))
}

#[php_function]
fn mb_chr(vm: &mut Vm, codepoint: i64, encoding: Option<&[u8]>) -> Result<OrFalse<Str>> {
    let encoding = without_shifts(vm, "mb_chr", encoding)?;
    let character = u32::try_from(codepoint).ok().and_then(char::from_u32).filter(|&character| encoding.has(character));
    Ok(character.map(|character| Str::new(&encoding.encode(character.encode_utf8(&mut [0; 4])))))
}
