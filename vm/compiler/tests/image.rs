//! Scripts come out of an image as they went in, and a bad image is refused.

use std::fs;
use std::path::{Path, PathBuf};

use phpr_bytecode::image::{FORMAT, Image, ImageError, ImageWriter, Kind};
use phpr_bytecode::{Script, Superglobals};
use phpr_compiler::{Options, Start, compile};

fn script(name: &str, source: &[u8]) -> Option<Script> {
    compile(source, &Options { is_reproducible: true, ..Options::new(name.as_bytes(), Start::Text) }).ok()
}

fn image_of(script: &Script) -> &'static [u8] {
    let mut writer = ImageWriter::default();
    writer.add_script(script);
    writer.finish().unwrap().leak()
}

fn sample() -> &'static [u8] {
    let source = b"<?php function f($x = [1.5, 'k' => -3]) { return new class { const A = B; }; } echo $_ENV['a'];";
    image_of(&script("/sample.php", source).unwrap())
}

fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
}

#[test]
fn the_test_scripts_survive_a_round_trip() {
    let areas = paths_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/php"));
    let paths = areas.flat_map(|area| paths_in(&area)).filter(|path| path.extension() == Some("php".as_ref()));
    let mut count = 0;
    for path in paths {
        let Some(original) = script("/a.php", &fs::read(&path).unwrap()) else { continue };
        let bytes = image_of(&original);
        let loaded = Image::open(bytes).unwrap().script(b"/a.php").unwrap().unwrap();
        assert!(format!("{loaded:?}") == format!("{original:?}"), "{} changed", path.display());
        assert!(image_of(&loaded) == bytes, "{} was written differently", path.display());
        count += 1;
    }
    assert!(count > 50, "only {count} scripts");
}

#[test]
fn a_body_is_decoded_at_its_first_use() {
    let loaded = Image::open(sample()).unwrap().script(b"/sample.php").unwrap().unwrap();
    assert_eq!(loaded.superglobals, Superglobals::ENV);
    assert!(loaded.main.code.is_still_in_image());
    assert!(!loaded.main.code.instrs.is_empty());
    assert!(!loaded.main.code.is_still_in_image() && loaded.functions[0].code.is_still_in_image());
}

#[test]
fn the_same_source_gives_the_same_bytes() {
    assert_eq!(sample(), sample());
}

#[test]
fn every_flipped_bit_and_every_cut_is_refused() {
    let bytes = sample();
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.to_vec();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(Image::open(&damaged).is_err(), "bit {bit}");
    }
    for length in 8..bytes.len() {
        assert_eq!(Image::open(&bytes[..length]).err(), Some(ImageError::Truncated));
    }
    assert_eq!(Image::open(b"<?php echo 'a script, and long enough';").err(), Some(ImageError::NotAnImage));
    let newer = [&bytes[..8], &(FORMAT + 1).to_le_bytes(), &bytes[12..]].concat();
    assert_eq!(Image::open(&newer).err(), Some(ImageError::OtherFormat(FORMAT + 1)));
}

#[test]
fn an_entry_that_is_no_script_is_refused() {
    let data = Image::open(sample()).unwrap().get(Kind::Script, b"/sample.php").unwrap();
    for length in 0..data.len() {
        let mut writer = ImageWriter::default();
        writer.add(Kind::Script, b"/cut.php", &data[..length]);
        let image = Image::open(writer.finish().unwrap().leak()).unwrap();
        assert_eq!(image.script(b"/cut.php").err(), Some(ImageError::Damaged));
    }
}

#[test]
fn entries_are_found_by_kind_and_name_in_a_padded_image() {
    let mut writer = ImageWriter::default();
    for name in ["/b/2", "/a", "/b/1", "/c"] {
        writer.add(Kind::File, name.as_bytes(), name.to_uppercase());
    }
    writer.add(Kind::Note, b"/b/3", "note");
    let bytes = [writer.finish().unwrap(), vec![0xff; 100]].concat();
    let image = Image::open(&bytes).unwrap();
    assert_eq!(image.get(Kind::File, b"/b/1"), Some(&b"/B/1"[..]));
    assert_eq!((image.get(Kind::File, b"/b"), image.get(Kind::File, b"/b/3")), (None, None));
    assert_eq!(image.names(Kind::File, b"/b/").collect::<Vec<_>>(), [b"/b/1", b"/b/2"]);
}
