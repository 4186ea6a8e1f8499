//! PHP's settings from the pool, from the web server, and from `.user.ini` files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use phpr_engine::prelude::*;
use phpr_engine::runtime::Stage;
use phpr_ext_runtime::ini_syntax::{self, Mode, Statement, SyntaxError};
use phpr_request::Pairs;

use super::{Post, as_path};
use crate::clock;
use crate::config::Pool;

/// The engine's own defaults are those of a command line.
const SERVER_DEFAULTS: [(&str, &str); 3] =
    [("html_errors", "1"), ("implicit_flush", "0"), ("max_execution_time", "30")];
const CHANGEABLE_BY_DIRECTORY: u8 = 1 | 2;
const MOST_DIRECTORIES: usize = 1024;

/// What the `.user.ini` files say for each directory that a script has run in, and until when.
#[derive(Default)]
pub struct DirectorySettings(HashMap<PathBuf, (Duration, Rc<Pairs>)>);

fn parse(vm: &mut Vm, text: &[u8], file: &Str, entries: &mut Pairs) -> std::result::Result<(), SyntaxError> {
    ini_syntax::read(vm, text, file, Mode::Normal, |_, statement| {
        if let Statement::Entry { name, offset: None, value } = statement {
            entries.push(name, value.as_str().cloned().unwrap_or_default());
        }
    })
}

fn set(vm: &mut Vm, entries: &Pairs, is_locked: bool) {
    for (name, value) in entries.iter() {
        // A pool can only add to what php.ini has disabled.
        let earlier = (name == b"disable_functions").then(|| vm.ini("disable_functions")).flatten();
        let value =
            earlier.filter(|list| !list.is_empty()).map_or(value.into(), |list| Str::concat(&[&list, b",", value]));
        if vm.set_ini(name, Some(value), Stage::Startup) && is_locked {
            vm.lock_setting(name);
        }
    }
}

pub fn apply_pool(vm: &mut Vm, pool: &Pool) -> std::result::Result<(), String> {
    for (name, value) in SERVER_DEFAULTS {
        if !vm.runtime.settings.configured.contains_key(&Str::from(name)) {
            vm.set_ini(name.as_bytes(), Some(value.into()), Stage::Startup);
        }
    }
    for is_locked in [false, true] {
        for setting in pool.settings.iter().filter(|setting| setting.is_locked == is_locked) {
            let (line, mut entries) = (format!("{}={}\n", setting.name, setting.expression), Pairs::default());
            parse(vm, line.as_bytes(), &Str::empty(), &mut entries)
                .map_err(|_| format!("{}: {}: the value needs quotes", setting.place, setting.name))?;
            set(vm, &entries, is_locked);
        }
    }
    Ok(())
}

fn parse_or_log(vm: &mut Vm, text: &[u8], file: &Str, entries: &mut Pairs) {
    if let Err(error) = parse(vm, text, file, entries) {
        vm.log(format!("PHP:  {error}").trim_end().as_bytes());
    }
}

/// From the document root down, or in the script's directory alone if that is outside the root.
fn read_directory_files(vm: &mut Vm, name: &Path, directory: &Path, root: Option<&Path>) -> Pairs {
    let is_inside = |outer: &&Path| *outer == directory || root.is_some_and(|root| outer.starts_with(root));
    let mut entries = Pairs::default();
    for file in Vec::from_iter(directory.ancestors().take_while(is_inside)).iter().rev().map(|outer| outer.join(name)) {
        if let Ok(text) = std::fs::read(&file) {
            parse_or_log(vm, &text, &Str::new(file.as_os_str().as_encoded_bytes()), &mut entries);
        }
    }
    entries
}

fn directory_entries(vm: &mut Vm, post: &Post, variables: &Pairs, script: &[u8]) -> Option<Rc<Pairs>> {
    let (name, directory) = (vm.ini("user_ini.filename").filter(|name| !name.is_empty())?, as_path(script).parent()?);
    let (now, known) = (clock::monotonic(), &mut post.directory_settings.borrow_mut().0);
    if let Some((_, entries)) = known.get(directory).filter(|(expires, _)| now < *expires) {
        return Some(entries.clone());
    }
    if known.len() == MOST_DIRECTORIES {
        known.clear();
    }
    let root = variables.get("DOCUMENT_ROOT").filter(|root| !root.is_empty()).map(as_path);
    let entries = Rc::new(read_directory_files(vm, as_path(&name), directory, root));
    let lifetime = Duration::from_secs(vm.ini_int("user_ini.cache_ttl").clamp(0, i32::MAX.into()) as u64);
    known.insert(directory.into(), (now + lifetime, entries.clone()));
    Some(entries)
}

/// These last for one request.
pub(super) fn apply_request(vm: &mut Vm, post: &Post, variables: &Pairs, script: &[u8]) {
    for (variable, is_locked) in [("PHP_VALUE", false), ("PHP_ADMIN_VALUE", true)] {
        if let Some(text) = variables.get(variable) {
            let mut entries = Pairs::default();
            parse_or_log(vm, text, &variable.into(), &mut entries);
            set(vm, &entries, is_locked);
        }
    }
    for (name, value) in directory_entries(vm, post, variables, script).iter().flat_map(|entries| entries.iter()) {
        if vm.setting(name).is_some_and(|setting| setting.access & CHANGEABLE_BY_DIRECTORY != 0) {
            vm.set_ini(name, Some(value.into()), Stage::Startup);
        }
    }
}
