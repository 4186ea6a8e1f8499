//! Paths on the builder's disk.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use phpr_ext_files::system::as_path;

use crate::Result;

/// Where each link that a program's paths go through leads in the end.
pub type Links = BTreeMap<Vec<u8>, Vec<u8>>;

pub fn bytes_of(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

pub fn shown(path: &[u8]) -> std::path::Display<'_> {
    as_path(path).display()
}

pub fn working_directory() -> Result<Vec<u8>> {
    let directory = std::env::current_dir().map_err(|error| format!("the working directory is unknown: {error}"))?;
    Ok(bytes_of(&directory).to_vec())
}

/// The real path of a regular file. The links on the way are noted, so that the path works in the program too.
pub fn real_file(path: &[u8], links: &mut Links) -> Option<Vec<u8>> {
    let path = std::path::absolute(as_path(path)).ok().filter(|path| path.is_file())?;
    let mut real = Path::new("/").to_owned();
    for component in path.components() {
        if component == std::path::Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        if real.is_symlink() {
            let target = real.canonicalize().ok()?;
            links.insert(bytes_of(&real).to_vec(), bytes_of(&target).to_vec());
            real = target;
        }
    }
    Some(bytes_of(&real).to_vec())
}

/// The regular files that an `--include` stands for. A plain directory stands for all that is under it.
pub fn matching(pattern: &str) -> Result<Vec<Vec<u8>>> {
    let expanded = match Path::new(pattern) {
        path if path.is_file() => return Ok(vec![pattern.into()]),
        path if path.is_dir() => format!("{}/**/*", glob::Pattern::escape(pattern)),
        path if path.ends_with("**") => format!("{pattern}/*"),
        _ => pattern.to_owned(),
    };
    let complain = |error: &dyn std::error::Error| format!("--include {pattern}: {error}");
    let found = glob::glob(&expanded).map_err(|error| complain(&error))?;
    let found = found.collect::<std::result::Result<Vec<_>, _>>().map_err(|error| complain(&error))?;
    let files: Vec<_> = found.iter().filter(|path| path.is_file()).map(|path| bytes_of(path).to_vec()).collect();
    if files.is_empty() { Err(format!("--include {pattern} matches no file")) } else { Ok(files) }
}
