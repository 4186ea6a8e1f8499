//! String functions that count in grapheme clusters.

use phpr_engine::prelude::*;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

pub const GRAPHEME_EXTR_COUNT: i64 = 0;
pub const GRAPHEME_EXTR_MAXBYTES: i64 = 1;
pub const GRAPHEME_EXTR_MAXCHARS: i64 = 2;

const OUTSIDE: &str = "must be contained in argument #1 ($haystack)";

/// `None` if it is not UTF-8.
fn clusters(text: &[u8]) -> Option<Vec<&str>> {
    Some(str::from_utf8(text).ok()?.graphemes(true).collect())
}

#[php_function(pure, returns = "int|false|null")]
fn grapheme_strlen(string: &[u8]) -> Option<usize> {
    Some(str::from_utf8(string).ok()?.graphemes(true).count())
}

#[php_function(pure)]
fn grapheme_substr(string: &[u8], offset: i64, length: Option<i64>) -> OrFalse<String> {
    let index = |count: usize, given: i64| {
        if given < 0 { given.saturating_add(count as i64) } else { given }.clamp(0, count as i64) as usize
    };
    let all = clusters(string)?;
    let rest = &all[index(all.len(), offset)..];
    Some(rest[..index(rest.len(), length.unwrap_or(i64::MAX))].concat())
}

#[php_function(pure)]
fn grapheme_str_split(vm: &mut Vm, string: &[u8], #[default(1)] length: i64) -> Result<OrFalse<Array>> {
    const LONGEST: i64 = u32::MAX as i64 / 4;
    if !(1..=LONGEST).contains(&length) {
        return Err(vm.argument_error(2, format_args!("must be greater than 0 and less than or equal to {LONGEST}")));
    }
    Ok(clusters(string).map(|all| all.chunks(length as usize).map(<[&str]>::concat).collect()))
}

#[php_function]
fn grapheme_extract(
    vm: &mut Vm,
    haystack: &[u8],
    size: i64,
    #[default(GRAPHEME_EXTR_COUNT)]
    #[constant("GRAPHEME_EXTR_COUNT")]
    r#type: i64,
    #[default(0)] offset: i64,
    next: Option<&Ref>,
) -> Result<OrFalse<Str>> {
    let offset = if offset < 0 { offset + haystack.len() as i64 } else { offset };
    let set_next =
        |vm: &mut Vm, offset: i64| next.map_or(Ok(()), |next| vm.assign_reference(next, offset.into()).map(drop));
    set_next(vm, offset)?;
    let weight: fn(&str) -> usize = match r#type {
        GRAPHEME_EXTR_COUNT => |_| 1,
        GRAPHEME_EXTR_MAXBYTES => str::len,
        GRAPHEME_EXTR_MAXCHARS => |cluster| cluster.chars().count(),
        _ => {
            return Err(vm.argument_error(
                3,
                "must be one of GRAPHEME_EXTR_COUNT, GRAPHEME_EXTR_MAXBYTES, or GRAPHEME_EXTR_MAXCHARS",
            ));
        }
    };
    let starts_character = |&index: &usize| haystack[index] & 0xC0 != 0x80;
    let Some(start) = (offset as usize..haystack.len()).find(starts_character) else { return Ok(None) };
    let mut room = usize::try_from(size).map_err(|_| vm.argument_error(2, "must be greater than or equal to 0"))?;
    let text = haystack[start..].utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let fits = |cluster: &&str| room.checked_sub(weight(cluster)).map(|left| room = left).is_some();
    let end = start + text.graphemes(true).take_while(fits).map(str::len).sum::<usize>();
    set_next(vm, end as i64).map(|()| Some(haystack[start..end].into()))
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Kept,
    Ignored,
}

#[derive(Clone, Copy, PartialEq)]
enum Match {
    First,
    Last,
}

/// Clusters are equal if they are canonically equivalent.
fn find(vm: &mut Vm, [haystack, needle]: [&[u8]; 2], offset: i64, case: Case, wanted: Match) -> Result<Option<usize>> {
    let key = |cluster: &str| -> String {
        if case == Case::Ignored { cluster.to_lowercase().nfd().collect() } else { cluster.nfd().collect() }
    };
    let keys = |text| clusters(text).map(|all| all.into_iter().map(key).collect::<Vec<_>>());
    let whole = haystack;
    let Some((haystack, needle)) = keys(haystack).zip(keys(needle)) else { return Ok(None) };
    let distance = Some(offset.unsigned_abs() as usize).filter(|&distance| distance <= haystack.len());
    let distance = distance.ok_or_else(|| vm.argument_error(3, OUTSIDE))?;
    if needle.is_empty() && wanted == Match::Last && offset >= 0 {
        // Here PHP counts in UTF-16's units.
        return Ok(Some(String::from_utf8_lossy(whole).encode_utf16().count()));
    }
    let starts = match (offset < 0, wanted) {
        (true, Match::Last) => 0..=haystack.len() - distance,
        (true, Match::First) => haystack.len() - distance..=haystack.len(),
        (false, _) => distance..=haystack.len(),
    };
    let mut found = starts.filter(|&start| haystack[start..].starts_with(&needle));
    Ok(if wanted == Match::First { found.next() } else { found.next_back() })
}

#[php_function(pure)]
fn grapheme_strpos(vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    find(vm, [haystack, needle], offset, Case::Kept, Match::First)
}

#[php_function(pure)]
fn grapheme_stripos(vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    find(vm, [haystack, needle], offset, Case::Ignored, Match::First)
}

#[php_function(pure)]
fn grapheme_strrpos(vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    find(vm, [haystack, needle], offset, Case::Kept, Match::Last)
}

#[php_function(pure)]
fn grapheme_strripos(vm: &mut Vm, haystack: &[u8], needle: &[u8], #[default(0)] offset: i64) -> Result<OrFalse<usize>> {
    find(vm, [haystack, needle], offset, Case::Ignored, Match::Last)
}

fn part(vm: &mut Vm, [haystack, needle]: [&[u8]; 2], before_needle: bool, case: Case) -> Result<Option<String>> {
    let found = find(vm, [haystack, needle], 0, case, Match::First)?;
    Ok(found.and_then(|start| {
        // PHP counts the way to the match in UTF-16's units, and then walks it in characters.
        let (text, steps) =
            (str::from_utf8(haystack).ok()?, grapheme_substr(haystack, 0, Some(start as i64))?.encode_utf16().count());
        let (before, after) = text.split_at(text.char_indices().nth(steps).map_or(text.len(), |(index, _)| index));
        Some(if before_needle { before } else { after }.into())
    }))
}

#[php_function(pure)]
fn grapheme_strstr(
    vm: &mut Vm,
    haystack: &[u8],
    needle: &[u8],
    #[name("beforeNeedle")]
    #[default(false)]
    before_needle: bool,
) -> Result<OrFalse<String>> {
    part(vm, [haystack, needle], before_needle, Case::Kept)
}

#[php_function(pure)]
fn grapheme_stristr(
    vm: &mut Vm,
    haystack: &[u8],
    needle: &[u8],
    #[name("beforeNeedle")]
    #[default(false)]
    before_needle: bool,
) -> Result<OrFalse<String>> {
    part(vm, [haystack, needle], before_needle, Case::Ignored)
}
