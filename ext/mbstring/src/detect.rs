//! Guessing an encoding: the one in which the text has the fewest unlikely characters wins.

use alloc::vec::Vec;

use phpr_charsets::pivot;
use phpr_engine::prelude::*;

use crate::settings::{self, EncodingRef, detect_order, encoding_list};

/// A bit for each code point below U+10000.
static COMMON: &[u8; 8192] = include_bytes!("../data/common-characters.bin");

const PER_ERROR: u64 = 1000;
const FOR_IMPROPER_SHIFTS: u64 = 500;

fn demerits(code: u32) -> u64 {
    match code {
        0x21..=0x2F => 6,
        0x1_0000.. => 40,
        _ if COMMON[code as usize / 8] >> (code % 8) & 1 != 0 => 1,
        _ => 30,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    /// The least bad encoding will do.
    Closest,
    ValidOnly,
}

impl Strictness {
    pub fn of(is_strict: bool) -> Self {
        if is_strict { Self::ValidOnly } else { Self::Closest }
    }

    pub fn configured(vm: &mut Vm) -> Self {
        Self::of(vm.ini_bool("mbstring.strict_detection"))
    }
}

fn score(strings: &[&[u8]], encoding: EncodingRef, weight: f32, strictness: Strictness) -> Option<u64> {
    let fault = |cost| (strictness == Strictness::Closest).then_some(cost);
    let is_improper = |string: &&&[u8]| encoding.has_proper_shifts(string).is_some() && !encoding.is_valid(string);
    let start: u64 = strings.iter().filter(is_improper).map(|_| fault(FOR_IMPROPER_SHIFTS)).sum::<Option<_>>()?;
    strings.iter().rev().try_fold(start, |total, string| {
        let text = encoding.decode_leniently(string);
        let may_be_marked = matches!(encoding.name, "UTF-8" | "UTF-16BE" | "UTF-16LE");
        let text = text.strip_prefix("\u{FEFF}".as_bytes()).filter(|_| may_be_marked).unwrap_or(&text);
        let own: u64 = pivot::codes(text).map(|code| code.map(demerits).or(fault(PER_ERROR))).sum::<Option<_>>()?;
        Some((total.saturating_add(own) as f64 * f64::from(weight)) as u64)
    })
}

/// Earlier candidates win what is close, unless they are simply all that there are.
pub fn detect(strings: &[&[u8]], candidates: &[EncodingRef], strictness: Strictness) -> Option<EncodingRef> {
    if let [only] = candidates {
        return (strictness == Strictness::Closest || strings.iter().all(|string| only.is_valid(string)))
            .then_some(only);
    }
    let is_everything =
        candidates.iter().map(|it| it.name).eq(settings::all().filter(|it| is_for_text(it)).map(|it| it.name));
    let weight =
        |rank: usize| if is_everything { 1.0 } else { (1.0 + 0.3 * rank as f64 / candidates.len() as f64) as f32 };
    let scores = candidates
        .iter()
        .enumerate()
        .filter_map(|(rank, &it)| Some((score(strings, it, weight(rank), strictness)?, it)));
    scores.min_by_key(|&(score, _)| score).map(|(_, encoding)| encoding)
}

pub fn is_for_text(encoding: EncodingRef) -> bool {
    !encoding.is_foreign() && !matches!(encoding.name, "7bit" | "8bit")
}

#[php_function]
fn mb_detect_encoding(
    vm: &mut Vm,
    string: &[u8],
    #[ty("array|string")] encodings: Option<&Value>,
    #[optional]
    #[constant("false")]
    strict: Option<bool>,
) -> Result<OrFalse<&'static str>> {
    let mut candidates: Vec<_> = match encodings {
        Some(list) => encoding_list(vm, 2, list)?,
        None => detect_order(vm),
    };
    candidates.retain(|encoding| is_for_text(encoding));
    let strictness = strict.map_or_else(|| Strictness::configured(vm), Strictness::of);
    Ok(detect(&[string], &candidates, strictness).map(|encoding| encoding.name))
}
