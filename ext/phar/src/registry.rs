//! The archives that a request has opened, by path and by alias.

use std::cell::RefCell;
use std::os::unix::fs::MetadataExt;
use std::rc::Rc;

use phpr_engine::NameTable;
use phpr_engine::prelude::*;
use phpr_ext_files::basedir;
use phpr_ext_files::system::{as_path, text_of};

use crate::archive::{Archive, Compression, Format, Outcome, normalized};
use crate::{format, stub};

pub const SCHEME: &[u8] = b"phar://";

/// No borrow is held while a script's code may run, except that saving lends the archive to built-in functions.
pub type Shared = Rc<RefCell<Archive>>;

/// Enough of a file's status to tell that it has been replaced.
#[derive(PartialEq)]
struct Stamp(Option<[i64; 4]>);

impl Stamp {
    fn of(path: &[u8]) -> Stamp {
        Stamp(
            as_path(path)
                .metadata()
                .ok()
                .map(|file| [file.ino() as i64, file.size() as i64, file.mtime(), file.mtime_nsec()]),
        )
    }
}

#[derive(Default)]
struct Registry {
    by_path: NameTable<(Shared, Stamp)>,
    /// To paths.
    aliases: NameTable<Str>,
}

fn known(vm: &mut Vm, name: &[u8]) -> Option<Shared> {
    let (registry, name) = (vm.state::<Registry>(), Str::new(name));
    registry.by_path.get(registry.aliases.get(&name).unwrap_or(&name)).map(|(archive, _)| archive.clone())
}

pub fn note_saved(vm: &mut Vm, path: &Str) {
    if let Some((_, stamp)) = vm.state::<Registry>().by_path.get_mut(path) {
        *stamp = Stamp::of(path);
    }
}

pub fn forget(vm: &mut Vm, path: &Str) {
    let registry = vm.state::<Registry>();
    registry.by_path.shift_remove(path);
    registry.aliases.retain(|_, target| target != path);
}

pub fn alias_of(vm: &mut Vm, path: &Str) -> Option<Str> {
    vm.state::<Registry>().aliases.iter().rev().find(|(_, target)| *target == path).map(|(alias, _)| alias.clone())
}

pub fn add_alias(vm: &mut Vm, alias: &Str, path: &Str) -> Outcome {
    if alias.iter().any(|byte| b"/\\:;\r\n".contains(byte)) {
        return Err(format!("Invalid alias \"{alias}\" specified for phar \"{path}\""));
    }
    match vm.state::<Registry>().aliases.entry(alias.clone()).or_insert_with(|| path.clone()) {
        owner if owner != path => Err(format!(
            "alias \"{alias}\" is already used for archive \"{owner}\" cannot be overloaded with \"{path}\""
        )),
        _ => Ok(()),
    }
}

pub fn add(vm: &mut Vm, archive: Archive) -> Shared {
    let (path, alias) = (archive.path.clone(), archive.alias.clone());
    forget(vm, &path);
    if let Some(alias) = alias {
        // A copy of an archive can still be read by its path.
        _ = add_alias(vm, &alias, &path);
    }
    crate::intercept::install(vm);
    let (shared, stamp) = (Rc::new(RefCell::new(archive)), Stamp::of(&path));
    vm.state::<Registry>().by_path.insert(path, (shared.clone(), stamp));
    shared
}

/// For a file that may not exist yet, in a directory that does.
fn real_path(path: &[u8]) -> Option<Str> {
    let path = std::path::absolute(as_path(path)).ok()?;
    path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))).map(text_of)
}

/// Reads the file, unless what was read before is still what it holds.
pub fn open(vm: &mut Vm, path: &[u8]) -> Outcome<Shared> {
    let unreadable = || format!("unable to open phar for reading \"{}\"", Str::new(path));
    let real = real_path(path).filter(|_| basedir::allows(vm, path)).ok_or_else(unreadable)?;
    if let Some((archive, _)) =
        vm.state::<Registry>().by_path.get(&real).filter(|(_, stamp)| *stamp == Stamp::of(&real))
    {
        return Ok(archive.clone());
    }
    let file = as_path(&real).is_file().then(|| std::fs::read(as_path(&real)).ok()).flatten().ok_or_else(unreadable)?;
    format::load(vm, &real, file).map(|archive| add(vm, archive))
}

/// From the first dot of the file's own name.
pub fn extension_of(path: &[u8]) -> &[u8] {
    let name = &path[memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)..];
    name.iter().skip(1).position(|&byte| byte == b'.').map_or(&[], |dot| &name[dot + 1..])
}

pub fn has_extension(path: &[u8], wanted: &str) -> bool {
    extension_of(path).split(|&byte| byte == b'.').any(|part| part == wanted.as_bytes())
}

pub fn is_valid_name(path: &[u8], is_data: bool) -> bool {
    extension_of(path).len() > 1 && has_extension(path, "phar") != is_data
}

/// A new archive has no file until its first change.
pub fn open_or_create(vm: &mut Vm, path: &[u8], is_data: bool) -> Outcome<Shared> {
    let exists = as_path(path).metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    let real = basedir::allows(vm, path).then(|| real_path(path)).flatten().filter(|real| {
        is_valid_name(path, is_data) && !as_path(real).is_dir()
            || exists && !extension_of(path).is_empty() && !(is_data && extension_of(path) == b".phar")
    });
    let real = real.ok_or_else(|| {
        format!(
            "Cannot create phar '{}', file extension (or combination) not recognised or the directory does not exist",
            Str::new(path)
        )
    })?;
    if exists || vm.state::<Registry>().by_path.get(&real).is_some_and(|(_, stamp)| *stamp == Stamp::of(&real)) {
        return open(vm, path);
    }
    if !is_data && vm.ini_bool("phar.readonly") {
        return Err(format!("creating archive \"{}\" disabled by the php.ini setting phar.readonly", Str::new(path)));
    }
    let format = match (has_extension(path, "zip"), has_extension(path, "tar") || is_data) {
        (true, _) => Format::Zip,
        (_, true) => Format::Tar,
        _ => Format::Phar,
    };
    let stub = if is_data { Default::default() } else { stub::by_default(format) };
    Ok(add(vm, Archive { is_data, stub, compression: Compression::None, ..Archive::new(real, format) }))
}

/// Each way to cut a path in two at a slash, shortest archive first.
fn cuts(path: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    memchr::memchr_iter(b'/', path).chain([path.len()]).filter(|&end| end > 0).map(|end| path.split_at(end))
}

fn without_scheme(url: &[u8]) -> &[u8] {
    url.split_at_checked(SCHEME.len())
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case(SCHEME))
        .map_or(url, |(_, rest)| rest)
}

/// The archive and the entry that a URL names, if the archive is open.
pub fn find_open(vm: &mut Vm, url: &[u8]) -> Option<(Shared, Str)> {
    cuts(without_scheme(url)).find_map(|(start, rest)| Some((known(vm, start)?, normalized(rest))))
}

/// `None` if no part of it names an archive.
pub fn find(vm: &mut Vm, url: &[u8]) -> Option<Outcome<(Shared, Str)>> {
    find_open(vm, url).map(Ok).or_else(|| {
        let (path, rest) =
            cuts(without_scheme(url)).find(|(start, _)| !extension_of(start).is_empty() && as_path(start).is_file())?;
        basedir::allows(vm, path).then(|| open(vm, path).map(|archive| (archive, normalized(rest))))
    })
}

/// As [`find`], but an executable archive is made if there is none.
pub fn find_for_writing(vm: &mut Vm, url: &[u8]) -> Option<Outcome<(Shared, Str)>> {
    find(vm, url).or_else(|| {
        let (path, rest) =
            cuts(without_scheme(url)).find(|(start, _)| is_valid_name(start, false) && !as_path(start).is_dir())?;
        Some(open_or_create(vm, path, false).map(|archive| (archive, normalized(rest))))
    })
}
