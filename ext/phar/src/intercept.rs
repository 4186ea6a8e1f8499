//! Paths that lead into an archive without saying so.

use std::io::Read;

use phpr_engine::prelude::*;
use phpr_ext_files::protocol::{Claim, Container};
use phpr_ext_files::system::as_path;

use crate::archive::normalized;
use crate::registry::{self, SCHEME, Shared};

pub static CONTAINER: Container = Container { script_in: stub_of };

/// What to run in place of a file that is a tar, zip or compressed phar.
pub fn stub_of(vm: &mut Vm, path: &[u8]) -> Option<Vec<u8>> {
    phpr_ext_files::basedir::has_dotted(path, b".phar").then_some(())?;
    let mut start = Vec::new();
    std::fs::File::open(as_path(path)).ok()?.take(512).read_to_end(&mut start).ok()?;
    crate::format::hides_stub(&start).then_some(())?;
    match registry::open(vm, path) {
        Ok(archive) => Some(archive.borrow()).filter(|archive| !archive.is_data).map(|archive| archive.stub.to_vec()),
        Err(why) => {
            vm.warning(why);
            Some(Vec::new())
        }
    }
}

#[derive(Default)]
pub struct Interception {
    /// Whether the functions that read files look in the running archive, as `include` always does.
    pub covers_functions: bool,
    /// Inside an archive: the directory of the first script that was included from one.
    pub directory: Option<Str>,
}

#[rustfmt::skip]
const READERS: [&str; 21] = [
    "fopen", "file_get_contents", "readfile", "opendir", "stat", "lstat", "file_exists", "is_file", "is_dir", "is_link",
    "is_readable", "is_writable", "is_executable", "filesize", "filetype", "fileperms", "fileinode", "fileowner",
    "filegroup", "filemtime", "filectime",
];

pub fn install(vm: &mut Vm) {
    static CLAIM: Claim = Claim { protocol: &crate::wrapper::PHAR, applies: |vm, path| resolve(vm, path).is_some() };
    phpr_ext_files::wrapper::claim_relative_paths(vm, &CLAIM);
}

/// The archive that the running script is in.
pub fn running(vm: &mut Vm) -> Option<Shared> {
    let (file, _) = vm.location().filter(|(file, _)| file.starts_with(SCHEME))?;
    registry::find_open(vm, file).map(|(archive, _)| archive)
}

/// The entry of the running archive that a relative path means, if it has one.
pub fn resolve(vm: &mut Vm, path: &[u8]) -> Option<(Shared, Str)> {
    let (archive, function) = (running(vm)?, vm.running_function());
    // Only an inclusion opens a file with no built-in running.
    let is_inclusion = vm.activations().next().is_some_and(|active| active.frame.func.builtin.is_none());
    let interception = vm.state::<Interception>();
    (is_inclusion || interception.covers_functions && READERS.iter().any(|name| function == *name)).then_some(())?;
    let directory = interception.directory.as_deref().filter(|_| is_inclusion || path.starts_with(b"./"));
    let mut candidates =
        directory.into_iter().chain([&b""[..]]).map(|directory| normalized(&[directory, b"/", path].concat()));
    let name = candidates.find(|name| archive.borrow().has(name))?;
    Some((archive, name))
}
