//! Opening an archive as an object, or for the stub that is running.

use phpr_engine::prelude::*;
use phpr_ext_files::basedir;
use phpr_ext_files::system::refuse_nul;

use super::handle::{BAD_CALL, PHAR_ERROR, UNEXPECTED, call_inherited, or_throw, refuse_if};
use crate::archive::{Format, Outcome, is_magic, normalized};
use crate::intercept;
use crate::registry::{self, SCHEME, Shared};

fn with_alias(vm: &mut Vm, archive: Shared, alias: Option<&Str>) -> Outcome<Shared> {
    if let Some(alias) = alias.filter(|alias| !alias.is_empty()) {
        let path = archive.borrow().path.clone();
        if let Some(own) = archive.borrow().alias.as_ref().filter(|own| *own != alias) {
            return Err(format!(
                "cannot load phar \"{path}\" with implicit alias \"{own}\" under different alias \"{alias}\""
            ));
        }
        registry::add_alias(vm, alias, &path)?;
    }
    Ok(archive)
}

pub struct Wanted<'a> {
    pub filename: &'a Str,
    pub flags: i64,
    pub alias: Option<&'a Str>,
    /// For `PharData`, the format of a new archive; zero leaves it to the name.
    pub data_format: Option<i64>,
}

pub fn construct(vm: &mut Vm, this: &Object, Wanted { filename, flags, alias, data_format }: Wanted<'_>) -> Result {
    refuse_nul(vm, 1, filename)?;
    let is_constructed =
        call_inherited(vm, this, ["SplFileInfo", "getPath"], &[])?.as_str().is_some_and(|path| !path.is_empty());
    refuse_if(vm, is_constructed, BAD_CALL, "Cannot call constructor twice")?;
    let is_data = data_format.is_some();
    let inside = filename.starts_with(SCHEME).then(|| registry::find(vm, filename)).flatten();
    let path = filename.strip_prefix(SCHEME).unwrap_or(filename);
    let found =
        inside.unwrap_or_else(|| registry::open_or_create(vm, path, is_data).map(|archive| (archive, Str::empty())));
    let found = found.and_then(|(archive, directory)| Ok((with_alias(vm, archive, alias)?, directory)));
    let (shared, directory) = or_throw(vm, UNEXPECTED, found)?;
    let (url, is_misused) = {
        let archive = &mut *shared.borrow_mut();
        if !phpr_ext_files::system::as_path(&archive.path).exists() && archive.entries.is_empty() {
            archive.alias = alias.filter(|alias| !alias.is_empty() && !is_data).cloned().or(archive.alias.take());
            archive.format = if data_format == Some(Format::Zip as i64) { Format::Zip } else { archive.format };
        }
        let is_misused = if is_data {
            archive.format == Format::Phar
        } else {
            archive.is_data && !registry::is_valid_name(&archive.path, false)
        };
        (archive.url_of(&directory), is_misused)
    };
    let misuse = match is_data {
        true => "PharData class can only be used for non-executable tar and zip archives",
        false => "Phar class can only be used for executable tar and zip archives",
    };
    refuse_if(vm, is_misused, UNEXPECTED, misuse)?;
    call_inherited(vm, this, ["RecursiveDirectoryIterator", "__construct"], &[url.into(), flags.into()])?;
    // This makes the first rewind read the directory again, so that it shows what has been added since.
    call_inherited(vm, this, ["FilesystemIterator", "setFlags"], &[flags.into()])?;
    call_inherited(vm, this, ["SplFileInfo", "setInfoClass"], &["PharFileInfo".into()]).map(drop)
}

pub fn load(vm: &mut Vm, path: &[u8], alias: Option<&Str>) -> Result<bool> {
    refuse_nul(vm, 1, path)?;
    if !basedir::allows(vm, path) {
        return Ok(false);
    }
    let loaded = registry::open(vm, path).and_then(|archive| with_alias(vm, archive, alias));
    or_throw(vm, PHAR_ERROR, loaded).map(|_| true)
}

pub fn map(vm: &mut Vm, alias: Option<&Str>) -> Result<bool> {
    let file = intercept::running(vm).map(|archive| archive.borrow().path.clone());
    let file = file.or_else(|| vm.location().map(|(file, _)| file.clone())).unwrap_or_default();
    load(vm, &file, alias)
}

pub fn mount(vm: &mut Vm, inside: &Str, outside: &Str) -> Result {
    let of_stub = |vm: &mut Vm| registry::find_open(vm, vm.location()?.0).map(|(archive, _)| archive);
    let found = match inside.starts_with(SCHEME) {
        true => registry::find(vm, inside).and_then(|found| found.ok()),
        false => of_stub(vm).map(|archive| (archive, normalized(inside))),
    };
    let complaint = format_args!("Mounting of {inside} to {outside} failed");
    let (archive, name) = found.ok_or_else(|| vm.throw_new(PHAR_ERROR, complaint))?;
    let target = if outside.starts_with(SCHEME) {
        Some(outside.clone())
    } else {
        vm.real_path(outside).filter(|real| basedir::allows(vm, real))
    };
    let (path, is_free) =
        (archive.borrow().path.clone(), !is_magic(&name) && !archive.borrow().entries.contains_key(&name));
    let target =
        target.filter(|target| is_free && !name.is_empty() && !target.starts_with(&archive.borrow().url_of(b"")));
    let shown = if inside.starts_with(SCHEME) { Str::concat(&[b"/", &name]) } else { inside.clone() };
    let complaint = format_args!("Mounting of {shown} to {outside} within phar {path} failed");
    let target = target.ok_or_else(|| vm.throw_new(PHAR_ERROR, complaint))?;
    archive.borrow_mut().mounts.push((name, target));
    Ok(())
}

pub fn unlink(vm: &mut Vm, filename: &Str) -> Result<bool> {
    refuse_nul(vm, 1, filename)?;
    let archive = registry::open(vm, filename).map_err(|why| format!("Unknown phar archive \"{filename}\": {why}"));
    let path = or_throw(vm, PHAR_ERROR, archive)?.borrow().path.clone();
    let is_running = intercept::running(vm).is_some_and(|running| running.borrow().path == path);
    refuse_if(
        vm,
        is_running,
        PHAR_ERROR,
        format_args!("phar archive \"{filename}\" cannot be unlinked from within itself"),
    )?;
    registry::forget(vm, &path);
    vm.call_on_behalf("unlink", &[path.into()]).map(|_| true)
}
