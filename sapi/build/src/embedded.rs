//! A built program, as it runs.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use phpr_engine::Vm;
use phpr_engine::bytecode::Script;
use phpr_engine::bytecode::image::{Image, ImageWriter, Kind};
use phpr_engine::runtime::ScriptCache;
use phpr_engine::value::Str;
use phpr_ext_files::bundle;
use phpr_ext_files::system::as_path;

use crate::{Plan, Result, executable, paths};

const MAIN_NOTE: &[u8] = b"main";
const SERVER_NOTE: &[u8] = b"server";
const DIRECTORY_NOTE: &[u8] = b"directory";
const SETTING_NOTE: &[u8] = b"setting:";

/// Records what [`Program`] reads.
pub(crate) fn describe(vm: &Vm, plan: &Plan, main: &[u8], writer: &mut ImageWriter) -> Result {
    writer.add(Kind::Note, MAIN_NOTE, main);
    writer.add(Kind::Note, DIRECTORY_NOTE, paths::working_directory()?);
    if plan.is_server {
        writer.add(Kind::Note, SERVER_NOTE, []);
    }
    // A program's scripts are compiled already, so it has nothing to preload.
    let is_kept = |name: &Str| *name != "cfg_file_path" && *name != "opcache.preload";
    for (name, value) in vm.runtime.settings.configured.iter().filter(|(name, _)| is_kept(name)) {
        writer.add(Kind::Note, &[SETTING_NOTE, name].concat(), &value[..]);
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Program(Image<'static>);

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.main().escape_ascii().fmt(f)
    }
}

impl Program {
    /// The program in the running executable, whose files can be read from now on. `None` in a plain `phpr`.
    pub fn embedded() -> Option<Result<Program>> {
        let appended = executable::appended()?.map_err(|error| error.to_string());
        Some(appended.and_then(|appended| {
            let image = Image::open(appended.bytes).map_err(|error| error.to_string())?;
            bundle::mount(image, appended.modified);
            Ok(Program(image))
        }))
    }

    fn note(&self, name: &[u8]) -> &'static [u8] {
        self.0.get(Kind::Note, name).unwrap_or_default()
    }

    /// The real path of the script that runs.
    pub fn main(&self) -> &'static [u8] {
        self.note(MAIN_NOTE)
    }

    /// Of the image, in bytes.
    pub fn size(&self) -> usize {
        self.0.as_bytes().len()
    }

    /// What a path meant in the directory of the build, if that was bundled; otherwise the path as it is.
    pub fn locate(&self, path: &Path) -> PathBuf {
        let as_built = as_path(self.note(DIRECTORY_NOTE)).join(path);
        if bundle::node(paths::bytes_of(&as_built)).is_some() { as_built } else { path.to_owned() }
    }

    pub fn is_server(&self) -> bool {
        self.0.get(Kind::Note, SERVER_NOTE).is_some()
    }

    /// The names and values of the settings that the program was built with.
    pub fn settings(&self) -> impl Iterator<Item = (&'static [u8], &'static [u8])> {
        self.0.names(Kind::Note, SETTING_NOTE).map(|name| (&name[SETTING_NOTE.len()..], self.note(name)))
    }

    /// Puts the program's scripts before whatever cache the VM has.
    pub fn provide_scripts(self, vm: &mut Vm) {
        let scripts = Scripts { program: self, loaded: RefCell::default(), others: vm.runtime.scripts.cache };
        vm.runtime.scripts.cache = Some(Box::leak(Box::new(scripts)));
    }
}

struct Scripts {
    program: Program,
    loaded: RefCell<HashMap<&'static [u8], &'static Script>>,
    others: Option<&'static dyn ScriptCache>,
}

fn bundled_file(path: &[u8]) -> Option<Vec<u8>> {
    // A directory is given an empty path, and left to the host.
    bundle::real_path(path, || Some(Vec::new())).filter(|real| !real.is_empty())
}

impl ScriptCache for Scripts {
    fn real_path(&self, vm: &mut Vm, path: &[u8]) -> Option<Str> {
        // A relative path meant something in the directory of the build, wherever the program is started.
        let bundled = match path.starts_with(b"/") {
            true => bundled_file(path),
            false => bundled_file(&[self.program.note(DIRECTORY_NOTE), b"/", path].concat()),
        };
        bundled.map(Str::from).or_else(|| match self.others {
            Some(others) => others.real_path(vm, path),
            None => vm.real_path(path),
        })
    }

    fn script(&self, vm: &mut Vm, real_path: &Str) -> Option<&'static Script> {
        if let Some(&script) = self.loaded.borrow().get(&real_path[..]) {
            return Some(script);
        }
        let Ok(Some(script)) = self.program.0.script(real_path) else {
            return self.others.filter(|_| bundle::contents(real_path).is_none())?.script(vm, real_path);
        };
        let script = &*Box::leak(Box::new(script));
        self.loaded.borrow_mut().insert(&script.main.file, script);
        Some(script)
    }
}
