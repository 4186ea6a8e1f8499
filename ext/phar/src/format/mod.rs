//! Archives as files.

mod native;
mod tar;
mod zip;

use std::fs;

use phpr_engine::prelude::*;
use phpr_ext_files::system::as_path;
use phpr_ext_zlib::codec::Format as Wrapping;

use crate::archive::{self, Archive, Bytes, Compression, Entry, Format, Outcome};
use crate::signature::Signer;

const STUB_FILE: &str = ".phar/stub.php";
const ALIAS_FILE: &str = ".phar/alias.txt";
const SIGNATURE_FILE: &str = ".phar/signature.bin";
/// The most that a compressed archive may expand to, which is what the offsets in one can reach.
const LARGEST: usize = u32::MAX as usize;

/// Little-endian fields, one after another.
#[derive(Clone, Copy)]
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn bytes(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn number(&mut self, length: usize) -> Option<usize> {
        Some(self.bytes(length)?.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
    }

    /// Preceded by its length.
    fn counted(&mut self) -> Option<&'a [u8]> {
        self.number(4).and_then(|length| self.bytes(length))
    }
}

/// Appends little-endian fields, each given as its length and its value.
fn put_numbers(into: &mut Vec<u8>, fields: &[(usize, usize)]) -> Outcome {
    for &(length, value) in fields {
        if (value as u64) >> (8 * length) != 0 {
            return Err("phar error: the archive is too large for its format".into());
        }
        into.extend(&(value as u64).to_le_bytes()[..length]);
    }
    Ok(())
}

/// Whether a file that starts so must be unpacked before its stub can run.
pub fn hides_stub(start: &[u8]) -> bool {
    start.starts_with(b"\x1F\x8B\x08") || start.starts_with(b"PK\x03\x04") || tar::is_tar(start)
}

pub fn load(vm: &mut Vm, path: &Str, mut file: Vec<u8>) -> Outcome<Archive> {
    let is_compressed = file.starts_with(b"\x1F\x8B\x08");
    if is_compressed {
        file = archive::inflate(&file, Wrapping::Gzip, LARGEST)
            .ok_or_else(|| format!("unable to decompress gzipped phar archive \"{path}\" to temporary file"))?;
    } else if file.starts_with(b"BZh") {
        return Err(format!(
            "unable to decompress bzipped phar archive \"{path}\" to temporary file, enable bz2 extension in php.ini"
        ));
    }
    let file = Bytes::from(file);
    let mut archive = match file.first_chunk() {
        Some(b"PK\x03\x04" | b"PK\x05\x06") => zip::read(vm, path, &file),
        _ if tar::is_tar(&file) => tar::read(vm, path, &file),
        _ => native::read(vm, path, &file),
    }?;
    if archive.format != Format::Phar {
        let mut take = |name: &str| {
            let name = Str::from(name);
            archive.entries.shift_remove(&name).map(|entry| entry.contents(path, &name)).transpose()
        };
        let (stub, alias) = (take(STUB_FILE)?, take(ALIAS_FILE)?);
        (archive.is_data, archive.stub) = (stub.is_none(), stub.unwrap_or_default());
        archive.alias = alias.map(|alias| Str::new(&alias));
    }
    if archive.signature.is_none() && !archive.is_data && vm.ini_bool("phar.require_hash") {
        let kind = ["", "tar-based ", "zip-based "][archive.format as usize - 1];
        return Err(format!("{kind}phar \"{path}\" does not have a signature"));
    }
    archive.compression = if is_compressed { Compression::Gzip } else { Compression::None };
    archive.signer = archive.signature.as_ref().map(|signature| Signer { kind: signature.kind, private_key: None });
    Ok(archive)
}

/// For tar and zip: the entries, with the stub and the alias as files among them.
fn files_of(vm: &mut Vm, archive: &Archive) -> Vec<(Str, Entry)> {
    let own = [(STUB_FILE, Some(&archive.stub[..])), (ALIAS_FILE, archive.alias.as_deref())];
    let own = own
        .into_iter()
        .filter(|_| !archive.is_data)
        .filter_map(|(name, text)| Some((name.into(), Entry::file(vm, text?.into()))));
    own.chain(archive.entries.iter().map(|(name, entry)| (name.clone(), entry.clone()))).collect()
}

/// With those that tar and zip keep a phar's own data in, but for the signature.
pub fn file_count(archive: &Archive) -> usize {
    let metadata = archive.entries.values().map(|entry| &entry.metadata).chain([&archive.metadata]);
    let of_metadata = metadata.filter(|metadata| archive.format == Format::Tar && !metadata.is_empty()).count();
    let has_own_files = archive.format != Format::Phar && !archive.is_data;
    archive.entries.len() + of_metadata + if has_own_files { 1 + usize::from(archive.alias.is_some()) } else { 0 }
}

/// A failure part of the way leaves the old file whole.
fn replace(path: &[u8], contents: &[u8]) -> std::io::Result<()> {
    let draft = [path, format!(".{}.tmp", std::process::id()).as_bytes()].concat();
    let (draft, path) = (as_path(&draft), as_path(path));
    let mut file = fs::File::create_new(draft)?;
    let keep_permissions =
        |file: &fs::File| path.metadata().map_or(Ok(()), |old| file.set_permissions(old.permissions()));
    let written = keep_permissions(&file).and_then(|()| std::io::Write::write_all(&mut file, contents));
    written.and_then(|()| fs::rename(draft, path)).inspect_err(|_| _ = fs::remove_file(draft))
}

pub fn save(vm: &mut Vm, archive: &mut Archive) -> Outcome {
    if !archive.is_data {
        archive.signer.get_or_insert_default();
    }
    let (mut file, signature) = match archive.format {
        Format::Phar => native::write(vm, archive),
        Format::Tar => tar::write(vm, archive),
        Format::Zip => zip::write(vm, archive),
    }?;
    if archive.compression == Compression::Gzip {
        file = archive::deflate(&file, Wrapping::Gzip)?;
    }
    replace(&archive.path, &file).map_err(|_| format!("unable to open new phar for writing \"{}\"", archive.path))?;
    (archive.signature, archive.is_modified) = (signature, false);
    crate::registry::note_saved(vm, &archive.path);
    Ok(())
}
