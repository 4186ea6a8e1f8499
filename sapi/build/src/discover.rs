//! Finds and compiles what the main files reach, a wave at a time.

use std::collections::BTreeMap;
use std::time::Duration;

use hashbrown::{HashMap, HashSet};
use phpr_engine::Vm;
use phpr_engine::bytecode::Script;
use phpr_engine::bytecode::image::Image;
use phpr_engine::value::Str;
use phpr_engine::value::ops::directory_of;
use phpr_ext_files::system::{as_path, reason};

use crate::autoload::{RULES_CLASS_PREFIX, Rules};
use crate::cache::Cache;
use crate::expression::Constants;
use crate::paths::{self, Links, bytes_of, shown};
use crate::progress::Progress;
use crate::survey::Survey;
use crate::{Plan, Result, image_of};

const CODE_SUFFIXES: [&[u8]; 3] = [b".php", b".inc", b".phtml"];

pub struct Unit {
    image: Image<'static>,
    pub script: Script,
    pub survey: Survey,
}

fn decode(image: Image<'static>, path: &[u8]) -> Result<Script> {
    image.script(path).ok().flatten().ok_or_else(|| format!("{} could not be stored", shown(path)))
}

impl Unit {
    /// A copy of the script, to change.
    pub fn decode(&self) -> Result<Script> {
        decode(self.image, &self.script.main.file)
    }
}

/// Why a file is wanted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Data,
    /// Its class is only mentioned, so an error in it does not stop the build.
    Possible,
    Code,
}

/// Everything is by real path, and in its order.
#[derive(Default)]
pub struct Sources {
    pub main: Vec<u8>,
    pub files: BTreeMap<Vec<u8>, Vec<u8>>,
    pub units: BTreeMap<Vec<u8>, Unit>,
    pub links: Links,
    pub constants: Constants,
    /// Why a file did not compile, with its place.
    pub failures: BTreeMap<Vec<u8>, String>,
    /// Where Composer keeps its loaders, whose paths and names its rules account for.
    composer_directories: Vec<Vec<u8>>,
    rules: Vec<Rules>,
    search_path: Vec<Vec<u8>>,
    needs: HashMap<Vec<u8>, Need>,
    /// Wanted as code, and not yet compiled.
    waiting: Vec<Vec<u8>>,
    classes_sought: HashSet<(Vec<u8>, bool)>,
    real_paths: HashMap<Vec<u8>, Option<Vec<u8>>>,
}

impl Sources {
    pub fn is_composers(&self, path: &[u8]) -> bool {
        self.composer_directories.iter().any(|directory| directory == directory_of(path))
    }

    fn real_file(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        self.real_paths.entry_ref(path).or_insert_with(|| paths::real_file(path, &mut self.links)).clone()
    }

    fn want(&mut self, real_path: Vec<u8>, need: Need) {
        let known = self.needs.entry(real_path.clone()).or_insert(Need::Data);
        if *known == Need::Data && need > Need::Data {
            self.waiting.push(real_path);
        }
        *known = need.max(*known);
    }

    /// Where `include` looks for `path` when the file `from` asks for it.
    pub fn inclusion_candidates(&self, path: &[u8], from: &[u8]) -> Vec<Vec<u8>> {
        let path = path.strip_prefix(b"file://").unwrap_or(path);
        if [&b"/"[..], b"./", b"../"].iter().any(|start| path.starts_with(start)) {
            return vec![path.to_vec()];
        }
        let directories = self.search_path.iter().map(Vec::as_slice).chain([directory_of(from)]);
        directories.map(|directory| [directory, b"/", path].concat()).collect()
    }

    fn want_first_of(&mut self, candidates: &[Vec<u8>], need: Need) {
        if let Some(found) = candidates.iter().find_map(|candidate| self.real_file(candidate)) {
            self.want(found, need);
        }
    }

    fn want_class(&mut self, vm: &Vm, name: &[u8], need: Need) {
        let name = name.strip_prefix(b"\\").unwrap_or(name);
        if self.rules.is_empty() || !self.classes_sought.insert((name.to_vec(), need == Need::Code)) {
            return;
        }
        let candidates: Vec<_> = self.rules.iter().map(|rules| rules.candidates(name)).collect();
        if candidates.iter().any(|paths| !paths.is_empty()) && vm.builtin_descriptor(name).is_none() {
            candidates.iter().for_each(|paths| self.want_first_of(paths, need));
        }
    }

    fn extend_search_path(&mut self, include_path: &[u8]) {
        for directory in include_path.split(|&byte| byte == b':').filter(|directory| !directory.is_empty()) {
            if !self.search_path.iter().any(|known| known == directory) {
                self.search_path.push(directory.to_vec());
            }
        }
    }

    /// Takes in what a new script tells of how others are found.
    fn learn_from(&mut self, path: &[u8], unit: &Unit) {
        for (name, value) in &unit.survey.constants {
            self.constants.0.entry(name.clone()).or_default().push(value.clone());
        }
        for class in unit.script.main.tables.classes.iter().filter(|class| class.name.starts_with(RULES_CLASS_PREFIX)) {
            let rules = Rules::of(class);
            rules.files.iter().for_each(|file| self.want_first_of(std::slice::from_ref(file), Need::Code));
            self.rules.push(rules);
            self.composer_directories.push(directory_of(path).to_vec());
            self.classes_sought.clear();
        }
    }

    fn follow(&mut self, vm: &mut Vm, path: &[u8], survey: &Survey) {
        for expr in &survey.search_paths {
            self.constants.evaluate(vm, expr).known.iter().for_each(|paths| self.extend_search_path(paths));
        }
        for inclusion in &survey.inclusions {
            for written in self.constants.evaluate(vm, &inclusion.path).known {
                self.want_first_of(&self.inclusion_candidates(&written, path), Need::Code);
            }
        }
        for (class, _) in &survey.class_uses {
            let need = if class.text().is_some() { Need::Code } else { Need::Possible };
            self.constants.evaluate(vm, class).known.iter().for_each(|name| self.want_class(vm, name, need));
        }
        if !self.is_composers(path) {
            survey.mentions.iter().for_each(|name| self.want_class(vm, name, Need::Possible));
        }
    }

    fn follow_all(&mut self, vm: &mut Vm, paths: &[Vec<u8>]) {
        let units = std::mem::take(&mut self.units);
        for (path, unit) in paths.iter().filter_map(|path| units.get_key_value(path)) {
            self.follow(vm, path, &unit.survey);
        }
        self.units = units;
    }

    fn read(&mut self, path: &[u8]) -> Result {
        if !self.files.contains_key(path) {
            let contents =
                std::fs::read(as_path(path)).map_err(|error| format!("{}: {}", shown(path), reason(&error)))?;
            self.files.insert(path.to_vec(), contents);
        }
        Ok(())
    }

    /// Returns an image for each script that compiles and a message for each that does not, and how many were new.
    fn compile(
        &mut self,
        vm: &mut Vm,
        plan: &Plan,
        cache: &mut Cache,
        wave: &[Vec<u8>],
    ) -> Result<(Vec<&'static [u8]>, usize)> {
        wave.iter().try_for_each(|path| self.read(path))?;
        let mut work: Vec<_> = wave.iter().map(|path| (cache.key(&[path, &self.files[path]]), path)).collect();
        cache.complete(&mut work, plan.jobs, |path| match vm.compile_for_image(&self.files[*path], &Str::new(path)) {
            Ok(script) => image_of(&script),
            Err(failure) => format!("{}:{}: {}", shown(path), failure.line, failure.message).into(),
        })
    }

    fn start_from(&mut self, vm: &mut Vm, plan: &Plan) -> Result {
        self.extend_search_path(&vm.ini("include_path").unwrap_or_default());
        for main in plan.mains.iter().rev() {
            let real = self.real_file(bytes_of(main));
            self.main = real.ok_or_else(|| format!("Could not open input file: {}", main.display()))?;
            self.want(self.main.clone(), Need::Code);
        }
        for setting in ["auto_prepend_file", "auto_append_file"] {
            let candidates = vm.ini(setting).map(|path| self.inclusion_candidates(&path, &self.main));
            self.want_first_of(&candidates.unwrap_or_default(), Need::Code);
        }
        let output = plan.output.canonicalize().unwrap_or_default();
        for pattern in &plan.includes {
            for path in paths::matching(pattern)? {
                let is_code = CODE_SUFFIXES.iter().any(|suffix| path.ends_with(suffix));
                // The last build's executable is not data.
                if let Some(real) = self.real_file(&path).filter(|real| is_code || real != bytes_of(&output)) {
                    self.read(&real)?;
                    self.want(real, if is_code { Need::Code } else { Need::Data });
                }
            }
        }
        Ok(())
    }
}

pub fn sources(vm: &mut Vm, plan: &Plan, cache: &mut Cache, progress: &mut Progress) -> Result<Sources> {
    let mut sources = Sources::default();
    sources.start_from(vm, plan)?;
    let (mut following, mut compiling, mut compiled, mut waves) = (Duration::ZERO, Duration::ZERO, 0, 0);
    while !sources.waiting.is_empty() {
        let wave = std::mem::take(&mut sources.waiting);
        following += progress.lap();
        let (results, made) = sources.compile(vm, plan, cache, &wave)?;
        (compiling, compiled, waves) = (compiling + progress.lap(), compiled + made, waves + 1);
        for (path, result) in wave.iter().zip(results) {
            let Ok(image) = Image::open(result) else {
                sources.failures.insert(path.clone(), String::from_utf8_lossy(result).into());
                continue;
            };
            let script = decode(image, path)?;
            let unit = Unit { image, survey: Survey::of(&script), script };
            sources.learn_from(path, &unit);
            sources.units.insert(path.clone(), unit);
        }
        sources.follow_all(vm, &wave);
        // A rule, a constant or a search path that came late may give an earlier script more to reach.
        let mut searched = None;
        while sources.waiting.is_empty()
            && searched.replace(sources.search_path.len()) != Some(sources.search_path.len())
        {
            let all: Vec<_> = sources.units.keys().cloned().collect();
            sources.follow_all(vm, &all);
        }
    }
    let reused = sources.units.len() + sources.failures.len() - compiled;
    progress.report(
        vm,
        "compile",
        compiling,
        format_args!("{compiled} compiled, {reused} reused, on {} cores", plan.jobs),
    );
    following += progress.lap();
    progress.report(vm, "follow", following, format_args!("{} files reached in {waves} waves", sources.files.len()));
    let fatal = sources.failures.iter().filter(|(path, _)| sources.needs[*path] == Need::Code);
    let fatal: Vec<&str> = fatal.map(|(_, failure)| failure.as_str()).collect();
    if fatal.is_empty() { Ok(sources) } else { Err(format!("the build has stopped\n{}", fatal.join("\n"))) }
}
