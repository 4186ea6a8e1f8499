//! Changing an archive's format or compression.

use phpr_engine::prelude::*;
use phpr_ext_files::system::as_path;

use super::handle::{BAD_CALL, UNEXPECTED, archive_of, edit, or_throw, refuse_if, writable};
use super::{Phar, PharData};
use crate::archive::{Archive, Compression, Entry, Format, Outcome};
use crate::{registry, stub};

/// What may stand for "as it is" in place of null.
const UNCHANGED: i64 = 9021976;

pub fn compression_from(vm: &mut Vm, constant: i64, subject: &str) -> Result<Compression> {
    let outcome = match Compression::from_constant(constant) {
        Some(Compression::Bzip2) => Err(format!("Cannot compress {subject} with bz2, enable ext/bz2 in php.ini")),
        known => known.ok_or_else(|| "Unknown compression specified, please pass one of Phar::GZ or Phar::BZ2".into()),
    };
    or_throw(vm, BAD_CALL, outcome)
}

fn renamed(source: &Archive, target: &Archive, extension: Option<&Str>) -> Str {
    const KNOWN: [&str; 10] = [
        ".phar.tar.bz2",
        ".phar.tar.gz",
        ".phar.php",
        ".phar.bz2",
        ".phar.zip",
        ".phar.tar",
        ".phar.gz",
        ".tar.bz2",
        ".tar.gz",
        ".phar",
    ];
    let own = registry::extension_of(&source.path);
    let last = &own[memchr::memrchr(b'.', own).unwrap_or(0)..];
    let old = KNOWN.iter().map(|known| known.as_bytes()).find(|known| own.ends_with(known)).unwrap_or(last);
    let parts = [
        (!target.is_data, "phar"),
        (target.format == Format::Tar, "tar"),
        (target.format == Format::Zip, "zip"),
        (target.compression == Compression::Gzip, "gz"),
    ];
    let usual = Vec::from_iter(parts.into_iter().filter(|&(applies, _)| applies).map(|(_, part)| part)).join(".");
    let new = extension.map_or(usual.as_bytes(), |extension| extension.strip_prefix(b".").unwrap_or(extension));
    Str::concat(&[&source.path[..source.path.len() - old.len()], b".", new])
}

fn converted(vm: &mut Vm, source: &Archive, mut target: Archive, extension: Option<&Str>) -> Outcome<Str> {
    target.path = renamed(source, &target, extension);
    let path = target.path.clone();
    if extension.is_some_and(|extension| extension.iter().any(|byte| b"/\0".contains(byte)))
        || !registry::is_valid_name(&path, target.is_data)
    {
        let kind = if target.is_data { "data phar" } else { "phar" };
        return Err(format!("{kind} \"{path}\" has invalid extension {}", extension.cloned().unwrap_or_default()));
    }
    if !phpr_ext_files::basedir::allows(vm, &path) {
        return Err(format!("unable to open new phar \"{path}\" for writing"));
    }
    if registry::find_open(vm, &path).is_some() && as_path(&path).exists() {
        return Err(format!(
            "Unable to add newly converted phar \"{path}\" to the list of phars, a phar with that name already exists"
        ));
    }
    if as_path(&path).exists() {
        return Err(format!("phar \"{path}\" exists and must be unlinked prior to conversion"));
    }
    for (name, entry) in &mut target.entries {
        if target.format == Format::Tar {
            entry.recompress(Compression::None, &source.path, name)?;
        } else if entry.link.is_some() {
            *entry = Entry { time: entry.time, ..Entry::file(vm, source.contents_of(name)?.to_vec()) };
        }
    }
    target.stub = match stub::closed(&source.stub) {
        _ if target.is_data => Default::default(),
        own => own.unwrap_or_else(|| stub::by_default(target.format)),
    };
    (target.alias, target.is_buffering) = (target.alias.filter(|_| !target.is_data), false);
    target.signer.take_if(|signer| target.is_data || signer.kind.uses_key() && signer.private_key.is_none());
    target.commit(vm)?;
    registry::add(vm, target);
    Ok(path)
}

/// What is `None` stays as it is.
pub struct Conversion<'a> {
    pub is_data: Option<bool>,
    pub format: Option<i64>,
    pub compression: Option<i64>,
    pub extension: Option<&'a Str>,
}

pub fn convert(vm: &mut Vm, this: &Object, wanted: Conversion<'_>) -> Result<Object> {
    let source = archive_of(vm, this)?.borrow().clone();
    let is_data = wanted.is_data.unwrap_or(source.is_data);
    let is_read_only = !is_data && vm.ini_bool("phar.readonly");
    let refusal = match wanted.is_data {
        Some(_) => "Cannot write out executable phar archive, phar is read-only",
        None => "Cannot compress phar archive, phar is read-only",
    };
    refuse_if(vm, is_read_only, UNEXPECTED, refusal)?;
    let format = match wanted.format.filter(|&format| format != UNCHANGED && format != 0) {
        None => Some(source.format),
        Some(given) => [Format::Phar, Format::Tar, Format::Zip].into_iter().find(|&known| known as i64 == given),
    };
    let choices = if is_data { "Phar::TAR or Phar::ZIP" } else { "Phar::PHAR, Phar::TAR or Phar::ZIP" };
    let format = or_throw(
        vm,
        BAD_CALL,
        format.ok_or_else(|| format!("Unknown file format specified, please pass one of {choices}")),
    )?;
    let class = if wanted.format.is_some() { BAD_CALL } else { UNEXPECTED };
    refuse_if(
        vm,
        is_data && format == Format::Phar,
        class,
        "Cannot write out data phar archive, use Phar::TAR or Phar::ZIP",
    )?;
    let compression = match wanted.compression.filter(|&compression| compression != UNCHANGED) {
        Some(given) => compression_from(vm, given, "entire archive")?,
        None if format == Format::Zip => Compression::None,
        None => source.compression,
    };
    let is_zip = format == Format::Zip;
    refuse_if(
        vm,
        is_zip && wanted.is_data.is_none(),
        UNEXPECTED,
        "Cannot compress zip-based archives with whole archive compression",
    )?;
    let refusal = "Cannot compress entire archive with gzip, zip archives do not support whole archive compression";
    refuse_if(vm, is_zip && compression != Compression::None, BAD_CALL, refusal)?;
    let path = converted(vm, &source, Archive { is_data, format, compression, ..source.clone() }, wanted.extension);
    let (path, class) =
        (or_throw(vm, BAD_CALL, path)?, vm.builtin_class(if is_data { PharData::CLASS } else { Phar::CLASS }));
    vm.construct(class, &[path.into()])
}

pub fn compress_files(vm: &mut Vm, this: &Object, constant: i64) -> Result<bool> {
    let archive = writable(vm, this, [BAD_CALL, "Phar is readonly, cannot change compression"])?;
    let compression = compression_from(vm, constant, "files within archive")?;
    edit(vm, &archive, |_, archive| {
        if archive.format == Format::Tar && compression != Compression::None {
            return Err("Cannot compress with Gzip compression, tar archives cannot compress individual files, use \
                        compress() to compress the whole archive"
                .into());
        }
        archive.entries.iter_mut().try_for_each(|(name, entry)| entry.recompress(compression, &archive.path, name))
    })
}
