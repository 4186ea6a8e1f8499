//! The tar format, with GNU's and POSIX's long names.

use std::ops::Range;

use phpr_engine::prelude::*;

use super::{SIGNATURE_FILE, files_of};
use crate::archive::{Archive, Bytes, Entry, Format, Link, Outcome, normalized};
use crate::signature::Signature;

const BLOCK: usize = 512;
const NAME: Range<usize> = 0..100;
const MODE: Range<usize> = 100..108;
const SIZE: Range<usize> = 124..136;
const TIME: Range<usize> = 136..148;
const CHECKSUM: Range<usize> = 148..156;
const KIND: usize = 156;
const TARGET: Range<usize> = 157..257;
const MAGIC: Range<usize> = 257..265;
const PREFIX: Range<usize> = 345..500;
const POSIX_MAGIC: &[u8] = b"ustar\x0000";

const OWN_METADATA_FILE: &[u8] = b".phar/.metadata.bin";
/// What comes before and after an entry's name in that of the file with its metadata.
const METADATA_AFFIXES: [&[u8]; 2] = [b".phar/.metadata/", b"/.metadata.bin"];

fn text_in(field: &[u8]) -> &[u8] {
    &field[..memchr::memchr(0, field).unwrap_or(field.len())]
}

fn number_in(field: &[u8]) -> usize {
    let digits = field.trim_ascii_start().iter().take_while(|digit| matches!(digit, b'0'..=b'7'));
    digits.fold(0, |sum, digit| sum << 3 | usize::from(digit - b'0'))
}

fn checksum_of(header: &[u8]) -> usize {
    header
        .iter()
        .enumerate()
        .map(|(index, &byte)| usize::from(if CHECKSUM.contains(&index) { b' ' } else { byte }))
        .sum()
}

pub fn is_tar(file: &[u8]) -> bool {
    let is_header = |header: &[u8]| number_in(&header[CHECKSUM]) == checksum_of(header) || header == [0; BLOCK];
    !file.starts_with(b"<?php") && file.get(..BLOCK).is_some_and(is_header)
}

/// Of records such as `12 path=a/b\n`.
fn extended_field<'a>(records: &'a [u8], key: &[u8]) -> Option<&'a [u8]> {
    let mut values =
        records.split(|&byte| byte == b'\n').filter_map(|record| Some(&record[memchr::memchr(b' ', record)? + 1..]));
    values.find_map(|record| record.strip_prefix(key)?.strip_prefix(b"="))
}

fn attach_metadata(archive: &mut Archive) {
    for (name, file) in archive.entries.clone() {
        let owner = name.strip_prefix(METADATA_AFFIXES[0]).and_then(|rest| rest.strip_suffix(METADATA_AFFIXES[1]));
        match owner.and_then(|owner| archive.entries.get_mut(&Str::new(owner))) {
            Some(entry) => entry.metadata = Str::new(&file.stored),
            None if name[..] == *OWN_METADATA_FILE => archive.metadata = Str::new(&file.stored),
            None => continue,
        }
        archive.entries.shift_remove(&name);
    }
}

pub fn read(vm: &mut Vm, path: &Str, file: &Bytes) -> Outcome<Archive> {
    let corruption = |what: &str| format!("phar error: \"{path}\" is a corrupted tar file ({what})");
    let (mut archive, mut next) = (Archive::new(path.clone(), Format::Tar), 0);
    let (mut long_name, mut long_target): (Option<Str>, Option<Str>) = (None, None);
    while next != file.len() {
        let (offset, header) = (next, file.part(next, BLOCK).ok_or_else(|| corruption("truncated"))?);
        if *header == [0; BLOCK] {
            break;
        }
        if archive.signature.is_some() {
            return Err(format!("phar error: \"{path}\" has entries after signature, invalid phar"));
        }
        let prefix = if header[MAGIC] == *POSIX_MAGIC { text_in(&header[PREFIX]) } else { &[] };
        let short_name = [prefix, b"/", text_in(&header[NAME])].concat();
        if number_in(&header[CHECKSUM]) != checksum_of(&header) {
            return Err(corruption(&format!("checksum mismatch of file \"{}\"", normalized(&short_name))));
        }
        let size = if matches!(header[KIND], b'1' | b'2' | b'5') { 0 } else { number_in(&header[SIZE]) };
        let stored = file.part(offset + BLOCK, size).ok_or_else(|| corruption("truncated"))?;
        next = offset + BLOCK + size.next_multiple_of(BLOCK);
        match header[KIND] {
            b'L' => long_name = Some(text_in(&stored).into()),
            b'K' => long_target = Some(text_in(&stored).into()),
            b'x' => {
                [long_name, long_target] =
                    [&b"path"[..], b"linkpath"].map(|key| extended_field(&stored, key).map(Str::new))
            }
            b'g' => {}
            kind => {
                let (name, target) = (long_name.take().unwrap_or(short_name.into()), long_target.take());
                let (is_directory, name) = (kind == b'5' || name.ends_with(b"/"), normalized(&name));
                if name == SIGNATURE_FILE {
                    let signature = Signature::from_file(&stored).ok_or("broken or unsupported signature");
                    let verified =
                        signature.and_then(|signature| signature.verify(vm, &file[..offset], path).map(|()| signature));
                    let complaint =
                        |why| format!("phar error: tar-based phar \"{path}\" signature cannot be verified: {why}");
                    archive.signature = Some(verified.map_err(complaint)?);
                } else if !name.is_empty() {
                    let target = target.unwrap_or(text_in(&header[TARGET]).into());
                    let link = matches!(kind, b'1' | b'2').then_some(Link { target, is_symbolic: kind == b'2' });
                    let (time, permissions) =
                        (number_in(&header[TIME]) as i64, number_in(&header[MODE]) as u32 & 0o777);
                    archive.entries.insert(
                        name,
                        Entry { stored, size, time, permissions, is_directory, link, ..Entry::default() },
                    );
                }
            }
        }
    }
    attach_metadata(&mut archive);
    Ok(archive)
}

fn append(file: &mut Vec<u8>, path: &Str, name: &Str, entry: &Entry) -> Outcome {
    let failure = |what: String| format!("tar-based phar \"{path}\" cannot be created, {what} for tar file format");
    let (prefix, short_name) = match name.len().checked_sub(NAME.len() + 1) {
        None => (&[][..], &name[..]),
        Some(earliest) => {
            let slash = memchr::memchr(b'/', &name[earliest..])
                .map(|found| earliest + found)
                .filter(|&slash| slash <= PREFIX.len());
            let slash = slash.ok_or_else(|| failure(format!("filename \"{name}\" is too long")))?;
            (&name[..slash], &name[slash + 1..])
        }
    };
    let (contents, mut header) = (entry.contents(path, name)?, [0; BLOCK]);
    header[KIND] = match &entry.link {
        Some(link) => b'1' + u8::from(link.is_symbolic),
        None => {
            if entry.is_directory {
                b'5'
            } else {
                b'0'
            }
        }
    };
    let octal =
        |field: Range<usize>, number: usize| (field.clone(), format!("{number:00$o}", field.len() - 1).into_bytes());
    let fields = [
        (NAME, short_name.to_vec()),
        (PREFIX, prefix.to_vec()),
        (MAGIC, POSIX_MAGIC.to_vec()),
        (TARGET, entry.link.as_ref().map(|link| link.target.to_vec()).unwrap_or_default()),
        octal(MODE, entry.permissions as usize),
        octal(SIZE, contents.len()),
        octal(TIME, entry.time.max(0) as usize),
    ];
    for (field, bytes) in fields {
        header[field]
            .get_mut(..bytes.len())
            .ok_or_else(|| failure(format!("a field of \"{name}\" is too long")))?
            .copy_from_slice(&bytes);
    }
    let (_, checksum) = octal(CHECKSUM, checksum_of(&header));
    header[CHECKSUM][..checksum.len()].copy_from_slice(&checksum);
    file.extend(header);
    file.extend(&*contents);
    file.resize(file.len().next_multiple_of(BLOCK), 0);
    Ok(())
}

pub fn write(vm: &mut Vm, archive: &Archive) -> Outcome<(Vec<u8>, Option<Signature>)> {
    let (mut files, mut file, path) = (files_of(vm, archive), Vec::new(), &archive.path);
    let of_entries = archive.entries.iter().map(|(name, entry)| (name[..].to_vec(), &entry.metadata));
    let of_entries = of_entries.map(|(name, metadata)| (Str::from(METADATA_AFFIXES.join(&name[..])), metadata));
    for (name, metadata) in of_entries.chain([(OWN_METADATA_FILE.into(), &archive.metadata)]) {
        if !metadata.is_empty() {
            files.push((name, Entry::file(vm, metadata.to_vec())));
        }
    }
    files.iter().try_for_each(|(name, entry)| append(&mut file, path, name, entry))?;
    let signature = archive.signer.as_ref().map(|signer| signer.sign(vm, &file, path)).transpose()?;
    if let Some(signature) = &signature {
        append(&mut file, path, &SIGNATURE_FILE.into(), &Entry::file(vm, signature.to_file()))?;
    }
    file.extend([0; 2 * BLOCK]);
    Ok((file, signature))
}
