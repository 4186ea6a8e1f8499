//! The phar format: a stub, a manifest, the files, and a signature.

use phpr_engine::prelude::*;

use super::{Fields, put_numbers};
use crate::archive::{Archive, Bytes, Compression, Entry, Format, Outcome, normalized};
use crate::signature::{Kind, Signature};
use crate::stub::HALT;

const IS_SIGNED: usize = 0x10000;
const PERMISSIONS: usize = 0o777;
const COMPRESSION: usize = 0xF000;
const TRAILER: &[u8] = b"GBMB";

fn stub_length(file: &[u8]) -> Option<usize> {
    let end = memchr::memmem::find(file, HALT)? + HALT.len();
    Some(
        end + match file[end..] {
            [b' ' | b'\n', b'?', b'>', b'\r', b'\n', ..] => 5,
            [b' ' | b'\n', b'?', b'>', b'\n', ..] => 4,
            [b' ' | b'\n', b'?', b'>', ..] => 3,
            _ => 0,
        },
    )
}

fn verified_signature(vm: &mut Vm, path: &Str, file: &[u8]) -> Outcome<Signature> {
    let last_number = |bytes: &'_ [u8]| bytes.last_chunk().map(|&number| u32::from_le_bytes(number));
    let broken = || format!("phar \"{path}\" has a broken signature");
    let rest = file.strip_suffix(TRAILER).ok_or_else(broken)?;
    let kind = Kind::with_code(last_number(rest).ok_or_else(broken)?.into());
    let kind = kind.ok_or_else(|| format!("phar \"{path}\" has a broken or unsupported signature"))?;
    let rest = &rest[..rest.len() - 4];
    let (length, rest) = match kind.uses_key() {
        true => (last_number(rest).ok_or_else(broken)? as usize, &rest[..rest.len() - 4]),
        false => (kind.digest_of(b"").len(), rest),
    };
    let (signed, bytes) = rest.split_at(rest.len().checked_sub(length).ok_or_else(broken)?);
    let (signature, name) = (
        Signature { kind, bytes: bytes.into() },
        if kind.uses_key() { "openssl".into() } else { kind.name.replace('-', "") },
    );
    signature
        .verify(vm, signed, path)
        .map_err(|why| format!("phar \"{path}\" {name} signature could not be verified: {why}"))?;
    Ok(signature)
}

fn entry_in(manifest: &mut Fields<'_>, file: &Bytes, offset: usize) -> Option<(Str, Entry)> {
    let name = manifest.counted().filter(|name| !name.is_empty())?;
    let mut number = || manifest.number(4);
    let [size, time, stored_size, checksum, flags] = [number()?, number()?, number()?, number()?, number()?];
    let entry = Entry {
        stored: file.part(offset, stored_size)?,
        compression: Compression::from_constant((flags & COMPRESSION) as i64)?,
        size,
        checksum: Some(checksum as u32),
        time: time as i64,
        permissions: (flags & PERMISSIONS) as u32,
        metadata: manifest.counted()?.into(),
        is_directory: name.ends_with(b"/"),
        link: None,
    };
    Some((normalized(name), entry))
}

pub fn read(vm: &mut Vm, path: &Str, file: &Bytes) -> Outcome<Archive> {
    let corruption = |what: &str| format!("internal corruption of phar \"{path}\" ({what})");
    let missing = if file.len() < HALT.len() { "truncated entry" } else { "__HALT_COMPILER(); not found" };
    let start = stub_length(file).ok_or_else(|| corruption(missing))?;
    let mut rest = Fields(&file[start..]);
    let length = rest.number(4).ok_or_else(|| corruption("truncated manifest at manifest length"))?;
    let mut manifest = Fields(rest.bytes(length).ok_or_else(|| corruption("truncated manifest header"))?);
    let mut header = || {
        Some((manifest.number(4)?, manifest.bytes(2)?, manifest.number(4)?, manifest.counted()?, manifest.counted()?))
    };
    let (count, version, flags, alias, metadata) = header().ok_or_else(|| corruption("truncated manifest header"))?;
    if version[0] < 0x10 {
        let (major, minor, patch) = (version[0] >> 4, version[0] & 15, version[1] >> 4);
        return Err(format!("phar \"{path}\" is API version {major}.{minor}.{patch}, and cannot be processed"));
    }
    let mut archive = Archive::new(path.clone(), Format::Phar);
    archive.signature = (flags & IS_SIGNED != 0).then(|| verified_signature(vm, path, file)).transpose()?;
    (archive.stub, archive.metadata) = (file.part(0, start).unwrap_or_default(), metadata.into());
    archive.alias = (!alias.is_empty()).then(|| alias.into());
    let mut offset = start + 4 + length;
    for _ in 0..count {
        let (name, entry) =
            entry_in(&mut manifest, file, offset).ok_or_else(|| corruption("truncated manifest entry"))?;
        offset += entry.stored.len();
        archive.entries.entry(name).or_insert(entry);
    }
    Ok(archive)
}

pub fn write(vm: &mut Vm, archive: &Archive) -> Outcome<(Vec<u8>, Option<Signature>)> {
    let put_counted =
        |into: &mut Vec<u8>, bytes: &[u8]| put_numbers(into, &[(4, bytes.len())]).map(|()| into.extend(bytes));
    let (entries, mut manifest) = (archive.entries.values(), Vec::new());
    let flags = entries.clone().fold(IS_SIGNED, |flags, entry| flags | entry.compression as usize);
    // Version 1.1.1 brought directories. The field is big-endian.
    let version = if entries.clone().any(|entry| entry.is_directory) { 0x1011 } else { 0x0011 };
    put_numbers(&mut manifest, &[(4, entries.len()), (2, version), (4, flags)])?;
    put_counted(&mut manifest, archive.alias.as_deref().unwrap_or_default())?;
    put_counted(&mut manifest, &archive.metadata)?;
    for (name, entry) in &archive.entries {
        put_counted(&mut manifest, &[name, &b"/"[..usize::from(entry.is_directory)]].concat())?;
        let checksum = entry.checksum.unwrap_or_else(|| crc32fast::hash(&entry.stored)) as usize;
        let flags = entry.permissions as usize | entry.compression as usize;
        put_numbers(
            &mut manifest,
            &[entry.size, entry.time as u32 as usize, entry.stored.len(), checksum, flags].map(|value| (4, value)),
        )?;
        put_counted(&mut manifest, &entry.metadata)?;
    }
    let mut file = archive.stub.to_vec();
    put_counted(&mut file, &manifest)?;
    entries.for_each(|entry| file.extend(&*entry.stored));
    let signature = archive.signer.clone().unwrap_or_default().sign(vm, &file, &archive.path)?;
    file.extend(&signature.bytes);
    if signature.kind.uses_key() {
        put_numbers(&mut file, &[(4, signature.bytes.len())])?;
    }
    put_numbers(&mut file, &[(4, signature.kind.code as usize)])?;
    file.extend(TRAILER);
    Ok((file, Some(signature)))
}
