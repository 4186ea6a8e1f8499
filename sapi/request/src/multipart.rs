//! `multipart/form-data`, read as leniently as PHP reads it.

use alloc::format;
use alloc::vec::Vec;

use memchr::{memchr, memmem, memrchr2};
use phpr_engine::prelude::*;
use phpr_ext_runtime::input::{Input, UploadError, UploadStore};
use phpr_ext_strings::url::query::Repeats;

use crate::body::{BodyLimits, Form};
use crate::reader::{Kind, Reader, split_pair};

const LONGEST_BOUNDARY: usize = 5115;

/// The error is the start of PHP's message.
fn boundary_of(content_type: &[u8]) -> core::result::Result<&[u8], &'static str> {
    let start = memmem::find(&content_type.to_ascii_lowercase(), b"boundary");
    let equals = start.and_then(|start| Some(start + memchr(b'=', &content_type[start..])?));
    let boundary = match &content_type[equals.ok_or("Missing boundary")? + 1..] {
        [b'"', quoted @ ..] => &quoted[..memchr(b'"', quoted).ok_or("Invalid boundary")?],
        bare => bare.split(|byte| b",;".contains(byte)).next().unwrap_or_default(),
    };
    if boundary.len() > LONGEST_BOUNDARY { Err("Boundary too large") } else { Ok(boundary) }
}

#[derive(Default)]
struct Part<'a> {
    disposition: Option<Vec<u8>>,
    content_type: Option<Vec<u8>>,
    contents: &'a [u8],
    is_cut_off: bool,
}

struct Parts<'a> {
    rest: &'a [u8],
    /// Finds a newline, two dashes and the boundary.
    delimiter: memmem::Finder<'a>,
}

impl<'a> Parts<'a> {
    fn line(&mut self) -> Option<&'a [u8]> {
        let (line, rest) = self.rest.split_at(memchr(b'\n', self.rest)?);
        self.rest = &rest[1..];
        Some(line.strip_suffix(b"\r").unwrap_or(line))
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Part<'a>;

    fn next(&mut self) -> Option<Part<'a>> {
        while self.line()? != &self.delimiter.needle()[1..] {}
        let mut part = Part::default();
        let mut continued: Option<&mut Vec<u8>> = None;
        while let Some(line) = self.line().filter(|line| !line.is_empty()) {
            let Some(colon) = memchr(b':', line).filter(|_| !line[0].is_ascii_whitespace()) else {
                continued.iter_mut().for_each(|value| value.extend_from_slice(line));
                continue;
            };
            let slot = match &line[..colon] {
                name if name.eq_ignore_ascii_case(b"Content-Disposition") => Some(&mut part.disposition),
                name if name.eq_ignore_ascii_case(b"Content-Type") => Some(&mut part.content_type),
                _ => None,
            };
            let first = slot.filter(|slot| slot.is_none());
            continued = first.map(|slot| slot.insert(line[colon + 1..].trim_ascii_start().to_vec()));
        }
        let end = self.delimiter.find(self.rest);
        (part.contents, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        part.is_cut_off = end.is_none();
        if !part.is_cut_off {
            part.contents = part.contents.strip_suffix(b"\r").unwrap_or(part.contents);
        }
        Some(part)
    }
}

/// Takes the text up to a semicolon that is not in quotes.
fn next_parameter<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let (mut end, mut quote) = (0, None);
    while let Some(&byte) = rest.get(end).filter(|&&byte| byte != b';' || quote.is_some()) {
        match quote {
            Some(open) if byte == b'\\' && rest.get(end + 1) == Some(&open) => end += 1,
            Some(open) if byte == open => quote = None,
            None if b"\"'".contains(&byte) => quote = Some(byte),
            _ => {}
        }
        end += 1;
    }
    let parameter = &rest[..end];
    *rest = rest.get(end + 1..).unwrap_or_default();
    parameter.trim_ascii_start()
}

fn unquoted(value: &[u8]) -> Vec<u8> {
    let (quote, mut rest) = match value.trim_ascii_start() {
        [quote @ (b'"' | b'\''), rest @ ..] => (Some(*quote), rest),
        bare => (None, bare.split(u8::is_ascii_whitespace).next().unwrap_or_default()),
    };
    let mut text = Vec::new();
    while let Some(&byte) = rest.split_off_first().filter(|&&byte| Some(byte) != quote) {
        let escapes = byte == b'\\' && rest.first().is_some_and(|&next| next == b'\\' || Some(next) == quote);
        text.push(if escapes { *rest.split_off_first().unwrap_or(&byte) } else { byte });
    }
    text
}

/// The field's name and the file's.
fn names_in(disposition: &[u8]) -> [Option<Vec<u8>>; 2] {
    let mut rest = disposition.split(|&byte| byte == 0).next().unwrap_or_default();
    let mut names = [None, None];
    while !rest.is_empty() {
        let parameter = next_parameter(&mut rest);
        let (key, value) = split_pair(parameter);
        let index = [&b"name"[..], b"filename"].iter().position(|known| key.eq_ignore_ascii_case(known));
        if let Some(index) = index.filter(|_| key.len() < parameter.len()) {
            names[index] = Some(unquoted(value));
        }
    }
    names
}

/// A name with stray brackets could reach into another file's entry.
fn has_sound_brackets(name: &[u8]) -> bool {
    let depth = name.iter().enumerate().try_fold(0usize, |depth, (index, byte)| match byte {
        b'[' => Some(depth + 1),
        b']' => depth.checked_sub(1).filter(|_| name.get(index + 1).is_none_or(|&next| next == b'[')),
        _ => Some(depth),
    });
    depth == Some(0)
}

struct FormBuilder<'a> {
    reader: &'a mut Reader,
    limits: &'a BodyLimits,
    form: Form,
    fields: i64,
    files_left: i64,
    unnamed_files: i64,
    /// What the form's own `MAX_FILE_SIZE` field allows.
    form_file_size: i64,
    skips_files: bool,
}

impl FormBuilder<'_> {
    fn field(&mut self, name: &[u8], value: &[u8]) {
        self.fields += 1;
        if self.fields <= self.reader.most_variables {
            self.reader.add(&mut self.form.fields, name, Str::new(value).into(), Repeats::Replace);
        } else if self.fields - 1 == self.reader.most_variables {
            self.reader.complain_of_count();
        }
        if name.eq_ignore_ascii_case(b"MAX_FILE_SIZE") {
            self.form_file_size = ops::str_to_int(value);
        }
    }

    fn store(&mut self, vm: &mut Vm, part: &Part<'_>) -> core::result::Result<Str, UploadError> {
        let size = part.contents.len() as i64;
        let crossed = [
            (self.limits.file_size > 0).then_some((self.limits.file_size, UploadError::OverSetting)),
            (self.form_file_size != 0).then_some((self.form_file_size, UploadError::OverFormLimit)),
        ];
        self.files_left -= 1;
        match crossed.into_iter().flatten().filter(|&(most, _)| size > most.max(0)).min_by_key(|&(most, _)| most) {
            Some((_, error)) => Err(error),
            None if part.is_cut_off => Err(UploadError::Partial),
            None => vm.provided::<UploadStore>().next().ok_or(UploadError::NoDirectory)?.0(vm, part.contents),
        }
    }

    fn file(&mut self, vm: &mut Vm, name: Option<Vec<u8>>, path: &[u8], part: &Part<'_>) {
        if !self.skips_files && self.files_left <= 0 {
            self.skips_files = true;
            self.reader.complain(Kind::TooLarge, "Maximum number of allowable file uploads has been exceeded");
        }
        let name = name.unwrap_or_else(|| {
            self.unnamed_files += 1;
            ops::int_to_str(self.unnamed_files - 1).to_vec()
        });
        self.skips_files |= !has_sound_brackets(&name);
        if self.skips_files {
            return;
        }
        let stored = if path.is_empty() { Err(UploadError::NoFile) } else { self.store(vm, part) };
        let media = part.content_type.as_deref().filter(|_| stored.is_ok()).unwrap_or_default();
        let entries: [(&[u8], Value); 6] = [
            (b"[name]", Str::new(&path[memrchr2(b'/', b'\\', path).map_or(0, |slash| slash + 1)..]).into()),
            (b"[full_path]", Str::new(path).into()),
            (b"[type]", Str::new(media.split(|&byte| byte == b';').next().unwrap_or_default()).into()),
            (b"[tmp_name]", stored.clone().unwrap_or_default().into()),
            (b"[error]", stored.as_ref().map_or_else(|&error| error as i64, |_| 0).into()),
            (b"[size]", stored.map_or(0, |_| part.contents.len()).into()),
        ];
        let (base, indices) = name.split_at(memchr(b'[', &name).unwrap_or(name.len()));
        for (key, value) in entries {
            self.reader.add(&mut self.form.files, &[base, key, indices].concat(), value, Repeats::Replace);
        }
    }
}

pub fn parse(vm: &mut Vm, reader: &mut Reader, content_type: &[u8], body: &[u8], limits: &BodyLimits) -> Form {
    let delimiter = match boundary_of(content_type) {
        Ok(boundary) => [b"\n--", boundary].concat(),
        Err(fault) => {
            reader.complain(Kind::Malformed, format!("{fault} in multipart/form-data POST data"));
            return Form::default();
        }
    };
    // PHP does not keep a body that it has read this way.
    vm.state::<Input>().body = None;
    let most_parts = if limits.parts < 0 { reader.most_variables.saturating_add(limits.files) } else { limits.parts };
    let mut builder = FormBuilder {
        reader,
        limits,
        form: Form::default(),
        fields: 0,
        files_left: limits.files,
        unnamed_files: 0,
        form_file_size: 0,
        skips_files: !vm.ini_bool("file_uploads"),
    };
    let parts = Parts { rest: body, delimiter: memmem::Finder::new(&delimiter) };
    for (part, count) in parts.filter(|part| part.disposition.is_some()).zip(1..) {
        if count > most_parts {
            let advice = "To increase the limit change max_multipart_body_parts in php.ini.";
            builder
                .reader
                .complain(Kind::TooLarge, format!("Multipart body parts limit exceeded {most_parts}. {advice}"));
            break;
        }
        match names_in(part.disposition.as_deref().unwrap_or_default()) {
            [name, Some(path)] => builder.file(vm, name, &path, &part),
            [Some(name), None] => builder.field(&name, part.contents),
            [None, None] => {
                builder.reader.complain(Kind::Malformed, "File Upload Mime headers garbled");
                break;
            }
        }
    }
    builder.form
}
