//! `opcache.file_cache`: images on disk, which outlive the pool. One that cannot be read is made again.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;

use phpr_engine::bytecode::image::{Image, ImageWriter, Kind};

use crate::origin::{Origin, as_path};

const ORIGIN_NOTE: &[u8] = b"origin";

pub struct FileCache {
    /// Its last part names the engine and the settings that the images were compiled with.
    pub folder: PathBuf,
    pub is_read_only: bool,
}

impl FileCache {
    fn file_for(&self, script: &[u8]) -> PathBuf {
        let mut name = OsString::from(&self.folder);
        name.push(as_path(script));
        name.push(".bin");
        name.into()
    }

    pub fn read(&self, script: &[u8]) -> Option<(Origin, Vec<u8>)> {
        let bytes = fs::read(self.file_for(script)).ok()?;
        let image = Image::open(&bytes).ok().filter(|image| image.get(Kind::Script, script).is_some())?;
        let words: [[u8; 8]; 3] = image.get(Kind::Note, ORIGIN_NOTE)?.as_chunks().0.try_into().ok()?;
        Some((Origin::from_words(words.map(u64::from_le_bytes)), bytes))
    }

    /// A failure only means compiling again next time.
    pub fn write(&self, script: &[u8], origin: Origin, image: Image<'_>) {
        let Some(compiled) = image.get(Kind::Script, script).filter(|_| !self.is_read_only) else { return };
        let mut writer = ImageWriter::default();
        writer.add(Kind::Script, script, compiled);
        writer.add(Kind::Note, ORIGIN_NOTE, origin.to_words().map(u64::to_le_bytes).concat());
        let file = self.file_for(script);
        let draft = file.with_extension(format!("{}.draft", std::process::id()));
        let replace = || {
            DirBuilder::new().recursive(true).mode(0o700).create(file.parent().unwrap_or(&self.folder))?;
            let bytes = writer.finish().map_err(io::Error::other)?;
            File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?.write_all(&bytes)?;
            fs::rename(&draft, &file)
        };
        if replace().is_err() {
            _ = fs::remove_file(&draft);
        }
    }

    pub fn remove(&self, script: &[u8]) {
        if !self.is_read_only {
            _ = fs::remove_file(self.file_for(script));
        }
    }
}
