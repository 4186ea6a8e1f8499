//! `open_basedir`: the directories outside which a script may not touch files.

use std::path::{Component, Path, PathBuf};

use phpr_engine::prelude::*;

use crate::system::as_path;

/// As many as the system follows in one path.
const MOST_LINKS: u32 = 40;
const LONGEST_PATH: usize = 4096;

/// Where a path leads, although its end may not exist yet. A link is followed even if its target is missing.
fn follow(mut place: PathBuf, path: &Path, links: &mut u32) -> Option<PathBuf> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = place.pop(),
            _ => {
                place.push(component);
                if let Ok(target) = place.read_link() {
                    *links = links.checked_sub(1)?;
                    place.pop();
                    place = follow(place, &target, links)?;
                }
            }
        }
    }
    Some(place)
}

fn destination(path: &[u8]) -> Option<PathBuf> {
    let start = if path.starts_with(b"/") { PathBuf::new() } else { std::env::current_dir().ok()? };
    follow(start, as_path(path), &mut { MOST_LINKS })
}

/// PHP opens `missing/../file`, which the system refuses. This is the path without the detour.
pub fn past_missing_directory(path: &[u8]) -> Option<PathBuf> {
    (has_dotted(path, b"/../") && !as_path(path).exists()).then(|| destination(path))?
}

/// Whether a path holds `part`, which has a dot. Paths have few dots, and a general search takes longer to set up.
pub fn has_dotted(path: &[u8], part: &[u8]) -> bool {
    let before = part.iter().take_while(|&&byte| byte != b'.').count();
    memchr::memchr_iter(b'.', path).any(|dot| dot >= before && path[dot - before..].starts_with(part))
}

fn entries_of(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|&byte| byte == b':').filter(|entry| !entry.is_empty())
}

fn restriction(vm: &mut Vm) -> Option<Str> {
    vm.ini("open_basedir").filter(|list| !list.is_empty())
}

pub fn is_in_effect(vm: &mut Vm) -> bool {
    restriction(vm).is_some()
}

pub fn allows_quietly(vm: &mut Vm, path: &[u8]) -> bool {
    restriction(vm).is_none_or(|list| {
        destination(path)
            .is_some_and(|place| entries_of(&list).filter_map(destination).any(|base| place.starts_with(base)))
    })
}

/// To be asked before a path is given to the system. A refusal comes with a warning.
pub fn allows(vm: &mut Vm, path: &[u8]) -> bool {
    let Some(list) = restriction(vm) else { return true };
    if path.len() < LONGEST_PATH && allows_quietly(vm, path) {
        return true;
    }
    let path = Str::new(path);
    vm.function_warning(match path.len() {
        ..LONGEST_PATH => {
            format!("open_basedir restriction in effect. File({path}) is not within the allowed path(s): ({list})")
        }
        _ => format!(
            "File name is longer than the maximum allowed path length on this platform ({LONGEST_PATH}): {path}"
        ),
    });
    false
}

/// As [`allows`], but the warning names the place that the path leads to.
pub fn allows_in_full(vm: &mut Vm, path: &[u8]) -> bool {
    !is_in_effect(vm) || allows(vm, &destination(path).map_or(path.into(), crate::system::text_of))
}

/// A running script may only narrow it.
pub fn accepts_restriction(vm: &mut Vm, list: &Str) -> bool {
    let climbs = |entry: &[u8]| as_path(entry).components().any(|component| component == Component::ParentDir);
    vm.runtime.settings.is_starting
        || !is_in_effect(vm)
        || (!list.is_empty() && entries_of(list).all(|entry| !climbs(entry) && allows_quietly(vm, entry)))
}

pub fn accepts_log(vm: &mut Vm, path: &Str) -> bool {
    vm.runtime.settings.is_starting || path.is_empty() || *path == "syslog" || allows(vm, path)
}
