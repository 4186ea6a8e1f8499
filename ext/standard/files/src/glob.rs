//! Shell patterns, against a name or against the file system.

use phpr_engine::prelude::*;

use crate::bundle::{self, Node};
use crate::directory::entries_of;
use crate::protocol::{Protocol, Tree};
use crate::system::{as_path, refuse_nul};

pub const FNM_PATHNAME: i64 = 1;
pub const FNM_NOESCAPE: i64 = 2;
pub const FNM_PERIOD: i64 = 4;
pub const FNM_CASEFOLD: i64 = 16;
pub const GLOB_ERR: i64 = 4;
pub const GLOB_MARK: i64 = 8;
pub const GLOB_NOCHECK: i64 = 16;
pub const GLOB_NOSORT: i64 = 32;
pub const GLOB_BRACE: i64 = 128;
pub const GLOB_NOESCAPE: i64 = 4096;
pub const GLOB_ONLYDIR: i64 = 1 << 30;
pub const GLOB_AVAILABLE_FLAGS: i64 =
    GLOB_ERR | GLOB_MARK | GLOB_NOCHECK | GLOB_NOSORT | GLOB_BRACE | GLOB_NOESCAPE | GLOB_ONLYDIR;

const LONGEST_PATH: usize = 4096;
/// Braces multiply, so a short pattern could otherwise stand for billions.
const MOST_ALTERNATIVES: usize = 1 << 16;

fn is_in_named_class(name: &[u8], byte: u8) -> bool {
    match name {
        b"alnum" => byte.is_ascii_alphanumeric(),
        b"alpha" => byte.is_ascii_alphabetic(),
        b"blank" => byte == b' ' || byte == b'\t',
        b"cntrl" => byte.is_ascii_control(),
        b"digit" => byte.is_ascii_digit(),
        b"graph" => byte.is_ascii_graphic(),
        b"lower" => byte.is_ascii_lowercase(),
        b"print" => byte.is_ascii_graphic() || byte == b' ',
        b"punct" => byte.is_ascii_punctuation(),
        b"space" => ops::is_space(byte),
        b"upper" => byte.is_ascii_uppercase(),
        b"xdigit" => byte.is_ascii_hexdigit(),
        _ => false,
    }
}

/// Takes one byte of a pattern, looking through a backslash.
fn take_literal(pattern: &mut &[u8], flags: i64) -> Option<u8> {
    let byte = match *pattern.split_off_first()? {
        b'\\' if flags & FNM_NOESCAPE == 0 => *pattern.split_off_first()?,
        byte => byte,
    };
    Some(fold(byte, flags))
}

fn fold(byte: u8, flags: i64) -> u8 {
    if flags & FNM_CASEFOLD != 0 { byte.to_ascii_lowercase() } else { byte }
}

/// Given what follows `[`: whether `byte` is in the set, and the pattern after it. `None` if the set is not closed.
fn match_set(mut pattern: &[u8], byte: u8, flags: i64) -> Option<(bool, &[u8])> {
    let is_negated = matches!(pattern.first(), Some(b'!' | b'^'));
    pattern = &pattern[usize::from(is_negated)..];
    let mut is_member = false;
    loop {
        if let Some(end) = pattern.strip_prefix(b"[:").and_then(|rest| memchr::memmem::find(rest, b":]")) {
            is_member |= is_in_named_class(&pattern[2..end + 2], byte);
            pattern = &pattern[end + 4..];
        } else {
            let low = take_literal(&mut pattern, flags)?;
            let is_range = matches!(pattern, [b'-', next, ..] if *next != b']');
            pattern = &pattern[usize::from(is_range)..];
            let high = if is_range { take_literal(&mut pattern, flags)? } else { low };
            is_member |= (low..=high).contains(&fold(byte, flags));
        }
        if let Some(rest) = pattern.strip_prefix(b"]") {
            return Some((is_member != is_negated, rest));
        }
    }
}

/// Only the last `*` is ever retried, so the time is at most the product of the lengths.
fn matches(mut pattern: &[u8], name: &[u8], flags: i64) -> bool {
    let by_component = flags & FNM_PATHNAME != 0;
    let is_open_to_wildcards = |at: usize| match name.get(at) {
        Some(b'/') => !by_component,
        Some(b'.') => flags & FNM_PERIOD == 0 || !(at == 0 || by_component && name[at - 1] == b'/'),
        other => other.is_some(),
    };
    let (mut at, mut retry) = (0, None);
    loop {
        let byte = name.get(at).copied();
        let set = pattern.strip_prefix(b"[").and_then(|set| match_set(set, byte.unwrap_or(0), flags));
        let advanced = match (pattern, set) {
            ([], _) if byte.is_none() => return true,
            ([b'*', rest @ ..], _) if byte != Some(b'.') || is_open_to_wildcards(at) => {
                (pattern, retry) = (rest, Some((rest, at)));
                continue;
            }
            ([] | [b'*', ..], _) => None,
            ([b'?', rest @ ..], _) => is_open_to_wildcards(at).then_some(rest),
            (_, Some((is_member, rest))) => (is_member && is_open_to_wildcards(at)).then_some(rest),
            (mut rest, None) => take_literal(&mut rest, flags)
                .filter(|&wanted| Some(wanted) == byte.map(|byte| fold(byte, flags)))
                .map(|_| rest),
        };
        (pattern, at) = match (advanced, retry) {
            (Some(rest), _) => (rest, at + 1),
            (None, Some((rest, from))) if is_open_to_wildcards(from) => *retry.insert((rest, from + 1)),
            (None, _) => return false,
        };
    }
}

fn is_too_long(vm: &mut Vm, what: &str, text: &[u8]) -> bool {
    if text.len() >= LONGEST_PATH {
        vm.function_warning(format_args!("{what} exceeds the maximum allowed length of {LONGEST_PATH} characters"));
    }
    text.len() >= LONGEST_PATH
}

#[php_function]
fn fnmatch(vm: &mut Vm, pattern: &[u8], filename: &[u8], #[default(0)] flags: i64) -> Result<bool> {
    refuse_nul(vm, 1, pattern).and_then(|()| refuse_nul(vm, 2, filename))?;
    Ok(!is_too_long(vm, "Filename", filename)
        && !is_too_long(vm, "Pattern", pattern)
        && matches(pattern, filename, flags))
}

/// The patterns that the first `{a,b}` stands for, if there is one.
fn split_braces(pattern: &[u8]) -> Option<Vec<Vec<u8>>> {
    let open = memchr::memchr(b'{', pattern)?;
    let (mut depth, mut cuts) = (0, vec![open]);
    for (index, byte) in pattern.iter().enumerate().skip(open + 1) {
        match (byte, depth) {
            (b',', 0) => cuts.push(index),
            (b'}', 0) => {
                cuts.push(index);
                let choose =
                    |cut: &[usize]| [&pattern[..open], &pattern[cut[0] + 1..cut[1]], &pattern[index + 1..]].concat();
                return Some(cuts.windows(2).map(choose).collect());
            }
            (b'{', _) => depth += 1,
            (b'}', _) => depth -= 1,
            _ => {}
        }
    }
    None
}

fn is_directory(path: &[u8]) -> bool {
    bundle::node(path).map_or_else(|| as_path(path).is_dir(), |node| matches!(node, Node::Directory))
}

/// The paths that match, in order; `None` for a directory that cannot be read, under `GLOB_ERR`.
fn expand(pattern: &[u8], flags: i64) -> Option<Vec<Vec<u8>>> {
    let name_flags = FNM_PERIOD | if flags & GLOB_NOESCAPE != 0 { FNM_NOESCAPE } else { 0 };
    let mut paths = vec![Vec::new()];
    for part in pattern.split_inclusive(|&byte| byte == b'/') {
        let (mut component, slash) = part.split_at(part.len() - usize::from(part.ends_with(b"/")));
        if !component.iter().any(|byte| b"*?[".contains(byte)) {
            let literal: Vec<u8> = std::iter::from_fn(|| take_literal(&mut component, name_flags)).collect();
            paths.iter_mut().for_each(|path| path.extend([&literal, slash].concat()));
            continue;
        }
        for parent in std::mem::take(&mut paths) {
            let names = match entries_of(if parent.is_empty() { b"." } else { &parent }) {
                Err(error) if flags & GLOB_ERR != 0 && error.kind() == std::io::ErrorKind::PermissionDenied => {
                    return None;
                }
                names => names.unwrap_or_default(),
            };
            let matching = names.iter().filter(|name| matches(component, name, name_flags));
            paths.extend(matching.map(|name| [&parent[..], name, slash].concat()));
        }
    }
    paths.retain(|path| as_path(path).symlink_metadata().is_ok() || bundle::node(path).is_some());
    for path in paths.iter_mut().filter(|path| flags & GLOB_MARK != 0 && !path.ends_with(b"/") && is_directory(path)) {
        path.push(b'/');
    }
    if flags & GLOB_NOSORT == 0 {
        paths.sort();
    }
    Some(paths)
}

#[php_function]
fn glob(vm: &mut Vm, pattern: &[u8], #[default(0)] flags: i64) -> Result<OrFalse<Array>> {
    refuse_nul(vm, 1, pattern)?;
    if is_too_long(vm, "Pattern", pattern) {
        return Ok(None);
    }
    if flags & !GLOB_AVAILABLE_FLAGS != 0 {
        vm.function_warning("At least one of the passed flags is invalid or not supported on this platform");
        return Ok(None);
    }
    let (mut waiting, mut found) = (vec![pattern.to_vec()], Vec::new());
    for _ in 0..MOST_ALTERNATIVES {
        let Some(next) = waiting.pop() else { break };
        match (flags & GLOB_BRACE != 0).then(|| split_braces(&next)).flatten() {
            Some(alternatives) => waiting.extend(alternatives.into_iter().rev()),
            None => match expand(&next, flags) {
                Some(paths) if paths.is_empty() && flags & GLOB_NOCHECK != 0 => found.push(next),
                Some(paths) => found.extend(paths),
                None => return Ok(None),
            },
        }
    }
    let matched = found.len();
    found.retain(|path| crate::basedir::allows_quietly(vm, path));
    if found.is_empty() && matched > 0 {
        return Ok(None);
    }
    let kept = found.into_iter().filter(|path| flags & GLOB_ONLYDIR == 0 || is_directory(path));
    Ok(waiting.is_empty().then(|| kept.map(Str::from).collect()))
}

/// `glob://`: a directory whose entries are the last components of the paths that match.
pub static PROTOCOL: Protocol = Protocol {
    scheme: "glob",
    label: "glob",
    is_remote: false,
    open: |_, _| Err("wrapper does not support stream open".into()),
    tree: Some(&Tree {
        stat: |_, _| None,
        list: |vm, url| {
            let mut paths = expand(&url["glob://".len()..], 0).unwrap_or_default();
            paths.retain(|path| crate::basedir::allows_quietly(vm, path));
            Ok(paths.iter().filter_map(|path| path.rsplit(|&byte| byte == b'/').next()).map(Str::new).collect())
        },
        change: |_, _, _, _| None,
    }),
};
