//! The file from which Linux `perf` takes the names of compiled code.

use std::fs::{self, File};
use std::io::Write;
use std::sync::OnceLock;

use crate::stdout;

static MAP: OnceLock<File> = OnceLock::new();

/// `false` after a complaint.
pub fn create() -> bool {
    // `perf` looks nowhere else. Anyone can write to that folder, so what is already there is never opened.
    let path = format!("/tmp/perf-{}.map", std::process::id());
    _ = fs::remove_file(&path);
    let created = File::create_new(&path).map(|file| MAP.get_or_init(|| file));
    created.map_err(|error| stdout::write_error(format!("phpr: cannot write {path}: {error}\n"))).is_ok()
}

pub fn add(address: usize, size: usize, name: &str) {
    let line = format!("{address:x} {size:x} {}\n", name.replace(char::is_control, "\u{FFFD}"));
    if let Some(Err(error)) = MAP.get().map(|mut map| map.write_all(line.as_bytes())) {
        stdout::write_error(format!("phpr: cannot add to the perf map: {error}\n"));
    }
}
