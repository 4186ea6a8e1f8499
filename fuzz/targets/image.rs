//! The checksum would turn nearly every input away, so each is given a right one.

#![no_main]

use phpr_bytecode::image::{Image, ImageWriter, Kind};
use phpr_compiler::{Options, Start};

const LENGTH_AT: usize = 12;
const CHECKED_FROM: usize = 24;

fn read_everything(mut bytes: Vec<u8>) {
    _ = Image::open(&bytes);
    if bytes.len() >= CHECKED_FROM {
        let (length, checksum) = (bytes.len() as u32, xxhash_rust::xxh3::xxh3_64(&bytes[CHECKED_FROM..]));
        bytes[LENGTH_AT..CHECKED_FROM].copy_from_slice(&[&length.to_le_bytes()[..], &checksum.to_le_bytes()].concat());
    }
    let Ok(image) = Image::open(bytes.leak()) else { return };
    image.names(Kind::File, b"").for_each(|name| _ = image.get(Kind::File, name));
    for script in image.names(Kind::Script, b"").filter_map(|name| image.script(name).ok()?) {
        script.visit_functions(&mut |_, function| _ = function.code.is_intact());
    }
}

/// Stands in for seeds, which would go stale with the format: a script, and after a NUL, edits of its image.
fn damaged_image(input: &[u8]) -> Option<Vec<u8>> {
    let (source, edits) = input.split_at(input.iter().position(|&byte| byte == 0).unwrap_or(input.len()));
    let mut writer = ImageWriter::default();
    writer.add_script(&phpr_compiler::compile(source, &Options::new(b"/a.php", Start::Shebang)).ok()?);
    writer.add(Kind::File, b"/a.txt", "text");
    let mut bytes = writer.finish().ok()?;
    for &[low, high, byte] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % bytes.len();
        bytes[at] = byte;
    }
    Some(bytes)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let bytes = if input.starts_with(b"<?php") { damaged_image(input) } else { Some(input.to_vec()) };
    bytes.into_iter().for_each(read_everything);
});
