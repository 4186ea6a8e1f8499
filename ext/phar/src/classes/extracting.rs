//! Taking files out of an archive.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use phpr_engine::prelude::*;
use phpr_ext_files::basedir;
use phpr_ext_files::system::{as_path, refuse_nul};

use super::handle::{PHAR_ERROR, RUNTIME, archive_of, or_throw, refuse_if};
use crate::archive::{Archive, Outcome, below, is_magic, normalized};

const INVALID: &str = "InvalidArgumentException";

/// Names are normalized and links are written as the files that they lead to, so nothing lands outside `directory`.
fn extract(vm: &mut Vm, archive: &Archive, name: &Str, directory: &[u8], overwrite: bool) -> Outcome {
    let (entry, target) = (&archive.entries[name], Str::concat(&[directory, b"/", name]));
    let path = as_path(&target);
    if !basedir::allows(vm, &target) {
        return Err(format!("Cannot extract \"{name}\" to \"{target}\", openbasedir/safe mode restrictions in effect"));
    }
    if !overwrite && path.exists() {
        return Err(format!("Cannot extract \"{name}\" to \"{target}\", path already exists"));
    }
    let folder = if entry.is_directory { path } else { path.parent().unwrap_or(path) };
    fs::create_dir_all(folder)
        .map_err(|_| format!("Cannot extract \"{name}\", could not create directory \"{}\"", folder.display()))?;
    if entry.is_directory {
        return Ok(());
    }
    let contents = archive.contents_of(name).map_err(|why| {
        format!("Cannot extract \"{name}\" to \"{target}\", unable to open internal file pointer: {why}")
    })?;
    fs::write(path, &*contents)
        .map_err(|_| format!("Cannot extract \"{name}\", could not open for writing \"{target}\""))?;
    if entry.link.is_some() {
        // A link's own permissions allow everything.
        return Ok(());
    }
    fs::set_permissions(path, fs::Permissions::from_mode(entry.permissions))
        .map_err(|_| format!("Cannot extract \"{name}\" to \"{target}\", setting file permissions failed"))
}

pub fn extract_to(vm: &mut Vm, this: &Object, directory: &Str, files: &Value, overwrite: bool) -> Result<bool> {
    refuse_nul(vm, 1, directory)?;
    let archive = archive_of(vm, this)?.borrow().clone();
    refuse_if(vm, directory.is_empty(), INVALID, "Invalid argument, extraction path must be non-zero length")?;
    let is_allowed = basedir::allows(vm, directory);
    let is_file = is_allowed && as_path(directory).is_file();
    refuse_if(
        vm,
        is_file,
        RUNTIME,
        format_args!("Unable to use path \"{directory}\" for extraction, it is a file, must be a directory"),
    )?;
    let is_ready = is_allowed && fs::create_dir_all(as_path(directory)).is_ok();
    refuse_if(vm, !is_ready, RUNTIME, format_args!("Unable to create path \"{directory}\" for extraction"))?;
    let wanted: Vec<&Value> = files.as_array().map_or(vec![files], |files| files.values().map(Value::target).collect());
    for choice in &wanted {
        let is_name = choice.as_str().is_some() || files.is_null();
        refuse_if(vm, !is_name, INVALID, "Invalid argument, array of filenames to extract contains non-string value")?;
        let (choice, path) = (choice.as_str().cloned().unwrap_or_default(), &archive.path);
        let (inside, is_tree) = (normalized(&choice), files.is_null() || choice.ends_with(b"/"));
        let is_chosen =
            |name: &&Str| !is_magic(name) && if is_tree { below(&inside, name).is_some() } else { **name == inside };
        let names: Vec<&Str> = archive.entries.keys().filter(is_chosen).collect();
        let missing = format_args!(
            "phar error: attempted to extract non-existent file or directory \"{choice}\" from phar \"{path}\""
        );
        refuse_if(vm, names.is_empty() && !files.is_null(), PHAR_ERROR, missing)?;
        let outcome = names.into_iter().try_for_each(|name| extract(vm, &archive, name, directory, overwrite));
        or_throw(vm, PHAR_ERROR, outcome.map_err(|why| format!("Extraction from phar \"{path}\" failed: {why}")))?;
    }
    Ok(!wanted.is_empty())
}
