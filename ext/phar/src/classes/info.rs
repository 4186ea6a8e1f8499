//! `PharFileInfo`.

use phpr_engine::prelude::*;

use super::handle::{self, BAD_CALL, READ_ONLY, RUNTIME, UNEXPECTED, call_inherited, or_throw, refuse_if};
use crate::archive::{Compression, Entry, Format, Outcome};
use crate::registry::{self, SCHEME, Shared};

fn located(vm: &mut Vm, this: &Object) -> Result<(Shared, Str)> {
    handle::located(vm, this, "getPathname", "PharFileInfo")
}

fn entry_of(vm: &mut Vm, this: &Object) -> Result<Entry> {
    let (archive, name) = located(vm, this)?;
    Ok(archive.borrow().entries.get(&name).cloned().unwrap_or(Entry { is_directory: true, ..Entry::default() }))
}

/// `action` is also given the archive's path and the entry's name.
fn edit(
    vm: &mut Vm,
    this: &Object,
    refusal: [&str; 2],
    action: impl FnOnce(&mut Entry, &Str, &Str) -> Outcome,
) -> Result<bool> {
    let (archive, name) = located(vm, this)?;
    let is_read_only = archive.borrow().is_read_only(vm);
    refuse_if(vm, is_read_only, refusal[0], refusal[1])?;
    handle::edit(vm, &archive, |_, archive| match archive.entries.get_mut(&name) {
        Some(entry) => action(entry, &archive.path, &name),
        None => Err(format!(
            "Phar entry \"{name}\" is a temporary directory (not an actual entry in the archive), cannot change it"
        )),
    })
}

fn set_serialized(vm: &mut Vm, this: &Object, metadata: Str) -> Result<bool> {
    edit(vm, this, [BAD_CALL, READ_ONLY], |entry, _, _| {
        entry.metadata = metadata;
        Ok(())
    })
}

fn recompress(vm: &mut Vm, this: &Object, compression: Compression, refusal: &str) -> Result<bool> {
    let is_directory = entry_of(vm, this)?.is_directory;
    refuse_if(vm, is_directory, BAD_CALL, "Phar entry is a directory, cannot set compression")?;
    edit(vm, this, [BAD_CALL, refusal], |entry, archive, name| entry.recompress(compression, archive, name))
}

pub struct PharFileInfo;

#[php_class(extends = "SplFileInfo")]
impl PharFileInfo {
    fn __construct(vm: &mut Vm, this: &Object, filename: &Str) -> Result {
        let found = filename.starts_with(SCHEME).then(|| registry::find(vm, filename)).flatten();
        let found = found.map(|found| found.map_err(|why| format!("Cannot open phar file '{filename}': {why}")));
        let invalid =
            || Err(format!("'{filename}' is not a valid phar archive URL (must have at least phar://filename.phar)"));
        let (archive, name) = or_throw(vm, RUNTIME, found.unwrap_or_else(invalid))?;
        let (exists, path) =
            (archive.borrow().has(&name) || archive.borrow().mounted(&name).is_some(), archive.borrow().path.clone());
        refuse_if(vm, !exists, RUNTIME, format_args!("Cannot access phar file entry '/{name}' in archive '{path}'"))?;
        call_inherited(vm, this, ["SplFileInfo", "__construct"], &[filename.into()]).map(drop)
    }

    fn chmod(vm: &mut Vm, this: &Object, perms: i64) -> Result {
        let (archive, name) = located(vm, this)?;
        let path = archive.borrow().path.clone();
        let refusal = format!(
            "Cannot modify permissions for file \"{name}\" in phar \"{path}\", write operations are prohibited"
        );
        let changed = edit(vm, this, [handle::PHAR_ERROR, &refusal], |entry, _, _| {
            entry.permissions = perms as u32 & 0o777;
            Ok(())
        });
        changed.and_then(|_| vm.call_on_behalf("clearstatcache", &[])).map(drop)
    }

    #[php(returns = "true")]
    fn compress(vm: &mut Vm, this: &Object, compression: i64) -> Result<bool> {
        let is_tar = located(vm, this)?.0.borrow().format == Format::Tar;
        refuse_if(
            vm,
            is_tar,
            BAD_CALL,
            "Cannot compress with Gzip compression, not possible with tar-based phar archives",
        )?;
        let unusable = match Compression::from_constant(compression) {
            Some(Compression::Gzip) => {
                return recompress(vm, this, Compression::Gzip, "Phar is readonly, cannot change compression");
            }
            Some(Compression::Bzip2) => "Cannot compress with Bzip2 compression, bz2 extension is not enabled",
            _ => "Unknown compression type specified",
        };
        Err(vm.throw_new(BAD_CALL, unusable))
    }

    #[php(returns = "true")]
    fn decompress(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(entry_of(vm, this)?.compression == Compression::None
            || recompress(vm, this, Compression::None, "Phar is readonly, cannot decompress")?)
    }

    #[php(returns = "true")]
    fn del_metadata(vm: &mut Vm, this: &Object) -> Result<bool> {
        set_serialized(vm, this, Str::empty())
    }

    fn get_compressed_size(vm: &mut Vm, this: &Object) -> Result<usize> {
        entry_of(vm, this).map(|entry| entry.stored.len())
    }

    #[php(name = "getCRC32")]
    fn get_checksum(vm: &mut Vm, this: &Object) -> Result<i64> {
        let entry = entry_of(vm, this)?;
        refuse_if(vm, entry.is_directory, BAD_CALL, "Phar entry is a directory, does not have a CRC")?;
        Ok(entry.checksum.unwrap_or(0).into())
    }

    fn get_content(vm: &mut Vm, this: &Object) -> Result<Str> {
        let (archive, name) = located(vm, this)?;
        let (path, is_directory) = (archive.borrow().path.clone(), archive.borrow().has_directory(&name));
        let failure = format!("phar error: Cannot retrieve contents, \"{name}\" in phar \"{path}\"");
        refuse_if(vm, is_directory, BAD_CALL, format_args!("{failure} is a directory"))?;
        let contents = archive.borrow().contents_of(&name).map_err(|why| format!("{failure}: {why}"));
        let contents = or_throw(vm, UNEXPECTED, contents)?;
        vm.reserve_memory(contents.len()).map(|()| Str::new(&contents))
    }

    fn get_metadata(vm: &mut Vm, this: &Object, #[default([])] unserialize_options: &Array) -> Result<Value> {
        entry_of(vm, this).and_then(|entry| handle::unserialized(vm, entry.metadata, unserialize_options))
    }

    /// The format defines no flags but the permissions and the compression, which are left out.
    fn get_phar_flags(vm: &mut Vm, this: &Object) -> Result<i64> {
        entry_of(vm, this).map(|_| 0)
    }

    fn has_metadata(vm: &mut Vm, this: &Object) -> Result<bool> {
        entry_of(vm, this).map(|entry| !entry.metadata.is_empty())
    }

    #[php(name = "isCRCChecked")]
    fn is_checked(vm: &mut Vm, this: &Object) -> Result<bool> {
        located(vm, this).map(|(archive, name)| archive.borrow().contents_of(&name).is_ok())
    }

    fn is_compressed(vm: &mut Vm, this: &Object, compression: Option<i64>) -> Result<bool> {
        let own = entry_of(vm, this)?.compression;
        match compression.map(Compression::from_constant) {
            None => Ok(own != Compression::None),
            Some(None | Some(Compression::None)) => Err(vm.throw_new(BAD_CALL, "Unknown compression type specified")),
            Some(asked) => Ok(asked == Some(own)),
        }
    }

    fn set_metadata(vm: &mut Vm, this: &Object, metadata: &Value) -> Result {
        handle::serialized(vm, metadata).and_then(|metadata| set_serialized(vm, this, metadata)).map(drop)
    }
}
