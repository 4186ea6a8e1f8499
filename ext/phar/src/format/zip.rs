//! The zip format, without encryption or 64-bit sizes. Comments hold the metadata.

use phpr_engine::prelude::*;
use phpr_engine::runtime::calendar::{date_from_days, days_from_date};

use super::{Fields, SIGNATURE_FILE, files_of, put_numbers};
use crate::archive::{Archive, Bytes, Compression, Entry, Format, Outcome, normalized};
use crate::signature::Signature;

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const CENTRAL_HEADER: &[u8] = b"PK\x01\x02";
const END: &[u8] = b"PK\x05\x06";
/// The tag of ASi's extra field, where PHP keeps permissions.
const UNIX_FIELD: usize = 0x756E;
const IS_ENCRYPTED: usize = 0x41;
const METHODS: [(usize, Compression); 3] = [(0, Compression::None), (8, Compression::Gzip), (12, Compression::Bzip2)];
const DAY: i64 = 86400;

/// The high half is the date.
fn from_dos_time(packed: usize) -> i64 {
    let field = |shift: u32, bits: u32| (packed >> shift) as i64 & ((1 << bits) - 1);
    days_from_date(1980 + field(25, 7), field(21, 4).clamp(1, 12), field(16, 5)) * DAY
        + field(11, 5) * 3600
        + field(5, 6) * 60
        + field(0, 5) * 2
}

fn to_dos_time(time: i64) -> usize {
    let time = time.clamp(from_dos_time(1 << 16), from_dos_time(127 << 25));
    let ((year, month, day), second) = (date_from_days(time / DAY), time % DAY);
    ((year - 1980) << 25
        | month << 21
        | day << 16
        | (second / 3600) << 11
        | (second / 60 % 60) << 5
        | (second % 60 / 2)) as usize
}

fn permissions_in(mut extra: Fields<'_>) -> Option<u32> {
    loop {
        let (tag, length) = (extra.number(2)?, extra.number(2)?);
        let field = extra.bytes(length)?;
        if tag == UNIX_FIELD {
            return Some(Fields(field.get(4..)?).number(2)? as u32 & 0o777);
        }
    }
}

struct Listed {
    name: Str,
    entry: Entry,
    /// Of its local header.
    offset: usize,
    /// Why it cannot be read, if it cannot.
    obstacle: Option<&'static str>,
}

fn next_listed(directory: &mut Fields<'_>, file: &Bytes) -> Option<Listed> {
    directory.bytes(8)?.strip_prefix(CENTRAL_HEADER)?;
    let fields = [2, 2, 4, 4, 4, 4, 2, 2, 2, 4, 4, 4].map(|length| directory.number(length).unwrap_or(usize::MAX));
    let [flags, method, time, checksum, stored_size, size, name_length, extra_length, comment_length, _, _, offset] =
        fields;
    let (name, extra, comment) =
        (directory.bytes(name_length)?, directory.bytes(extra_length)?, directory.bytes(comment_length)?);
    let mut local = Fields(file.get(offset..)?.strip_prefix(LOCAL_HEADER)?.get(22..)?);
    let start = offset + 30 + local.number(2)? + local.number(2)?;
    let compression = METHODS.iter().find(|&&(known, _)| known == method).map(|&(_, compression)| compression);
    let entry = Entry {
        stored: file.part(start, stored_size)?,
        compression: compression.unwrap_or_default(),
        size,
        checksum: Some(checksum as u32),
        time: from_dos_time(time),
        permissions: permissions_in(Fields(extra)).unwrap_or(0o777),
        metadata: comment.into(),
        is_directory: name.ends_with(b"/"),
        link: None,
    };
    let obstacle = match compression {
        _ if flags & IS_ENCRYPTED != 0 => Some("Cannot process encrypted zip files"),
        None => Some("unsupported compression method (unknown) used in this zip"),
        Some(_) => None,
    };
    Some(Listed { name: normalized(name), entry, offset, obstacle })
}

pub fn read(vm: &mut Vm, path: &Str, file: &Bytes) -> Outcome<Archive> {
    let failure = |what: &str| format!("phar error: {what} in zip-based phar \"{path}\"");
    let end = memchr::memmem::rfind_iter(file, END).find_map(|start| {
        let mut end = Fields(file.get(start + 10..)?);
        let (count, _length, offset, comment_length) = (end.number(2)?, end.number(4)?, end.number(4)?, end.number(2)?);
        (end.0.len() == comment_length).then_some((count, offset, end.0))
    });
    let (count, start, comment) = end.ok_or_else(|| failure("end of central directory not found"))?;
    let (mut archive, mut directory) =
        (Archive::new(path.clone(), Format::Zip), Fields(file.get(start..).unwrap_or_default()));
    archive.metadata = comment.into();
    for _ in 0..count {
        let listed_so_far = file.get(start..file.len() - directory.0.len()).unwrap_or_default();
        let listed = next_listed(&mut directory, file)
            .ok_or_else(|| failure("corrupted central directory entry, no magic signature"))?;
        let after_signature = archive.signature.as_ref().map(|_| "entries exist after signature, invalid phar");
        if let Some(obstacle) = listed.obstacle.or(after_signature) {
            return Err(failure(obstacle));
        }
        if listed.name == SIGNATURE_FILE {
            let signature = Signature::from_file(&listed.entry.contents(path, &listed.name)?)
                .ok_or("broken or unsupported signature");
            let signed = [&file[..listed.offset], listed_so_far, comment].concat();
            let verified = signature.and_then(|signature| signature.verify(vm, &signed, path).map(|()| signature));
            archive.signature = Some(verified.map_err(|why| failure(&format!("signature cannot be verified: {why}")))?);
        } else if !listed.name.is_empty() {
            archive.entries.insert(listed.name, listed.entry);
        }
    }
    Ok(archive)
}

#[derive(Default)]
struct Writer {
    files: Vec<u8>,
    directory: Vec<u8>,
    count: usize,
}

impl Writer {
    fn append(&mut self, name: &[u8], entry: &Entry) -> Outcome {
        const VERSION: (usize, usize) = (2, 20);
        let name = [name, &b"/"[..usize::from(entry.is_directory)]].concat();
        let method = METHODS.iter().find(|&&(_, known)| known == entry.compression).map_or(0, |&(method, _)| method);
        let checksum = entry.checksum.unwrap_or_else(|| crc32fast::hash(&entry.stored)) as usize;
        let (mode, mut extra) = (entry.permissions as u16, Vec::new());
        let mode_checksum = crc32fast::hash(&mode.to_le_bytes()) as usize;
        put_numbers(&mut extra, &[(2, UNIX_FIELD), (2, 14), (4, mode_checksum), (2, mode.into()), (4, 0), (4, 0)])?;
        let (time, sizes) =
            (to_dos_time(entry.time), [(4, entry.stored.len()), (4, entry.size), (2, name.len()), (2, extra.len())]);
        let shared = [[VERSION, (2, 0), (2, method), (4, time), (4, checksum)].as_slice(), &sizes].concat();
        self.directory.extend(CENTRAL_HEADER);
        let listing = [(2, entry.metadata.len()), (4, 0), (4, 0), (4, self.files.len())];
        put_numbers(&mut self.directory, &[[VERSION].as_slice(), &shared, &listing].concat())?;
        self.directory.extend([&name[..], &extra, &entry.metadata].concat());
        self.files.extend(LOCAL_HEADER);
        put_numbers(&mut self.files, &shared)?;
        self.files.extend([&name[..], &extra, &entry.stored].concat());
        self.count += 1;
        Ok(())
    }
}

pub fn write(vm: &mut Vm, archive: &Archive) -> Outcome<(Vec<u8>, Option<Signature>)> {
    let mut writer = Writer::default();
    files_of(vm, archive).iter().try_for_each(|(name, entry)| writer.append(name, entry))?;
    let signed = || [&writer.files[..], &writer.directory, &archive.metadata].concat();
    let signature = archive.signer.as_ref().map(|signer| signer.sign(vm, &signed(), &archive.path)).transpose()?;
    if let Some(signature) = &signature {
        writer.append(SIGNATURE_FILE.as_bytes(), &Entry::file(vm, signature.to_file()))?;
    }
    let Writer { files, directory, count } = writer;
    let mut file = [&files[..], &directory, END].concat();
    put_numbers(
        &mut file,
        &[(4, 0), (2, count), (2, count), (4, directory.len()), (4, files.len()), (2, archive.metadata.len())],
    )?;
    file.extend(&*archive.metadata);
    Ok((file, signature))
}
