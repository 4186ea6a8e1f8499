//! What holds for the whole program, and what its author should hear about.

use std::fmt;

use hashbrown::{HashMap, HashSet};
use phpr_engine::Vm;
use phpr_engine::bytecode::{ClassDecl, FunctionDecl, FunctionFlags};
use phpr_engine::value::Str;
use phpr_ext_files::system::as_path;

use crate::discover::{Sources, Unit};
use crate::expression::Name;
use crate::paths::shown;

/// Declarations by lower-case name.
pub struct Declared<'a, T>(HashMap<Str, Vec<&'a T>>);

impl<'a, T> Declared<'a, T> {
    fn add(&mut self, name: &Str, declaration: &'a T) {
        self.0.entry(name.to_lowercase()).or_default().push(declaration);
    }

    pub fn has(&self, name: &Str) -> bool {
        self.0.contains_key(&name.to_lowercase())
    }

    pub fn only(&self, name: &Str) -> Option<&'a T> {
        self.0.get(&name.to_lowercase()).and_then(|all| if let [only] = all[..] { Some(only) } else { None })
    }
}

pub struct Linked<'a> {
    pub functions: Declared<'a, FunctionDecl>,
    pub classes: Declared<'a, ClassDecl>,
    /// In lower case, since a namespace's case does not matter.
    constants: HashSet<Str>,
    builtin_functions: HashSet<&'static [u8]>,
    vouched_for: HashSet<Str>,
    may_define_any_constant: bool,
    /// The first place at which code from outside the program may come in. With none, a name that is declared once
    /// means that declaration, and one that is not declared never will be.
    opening: Option<String>,
}

/// Each inclusion whose file is not surely in the program: its line, and what to say of it, if anything.
fn loose_inclusions(vm: &mut Vm, sources: &Sources, path: &[u8], unit: &Unit) -> Vec<(u32, Option<String>)> {
    let mut loose = Vec::new();
    for inclusion in unit.survey.inclusions.iter().filter(|_| !sources.is_composers(path)) {
        let (line, paths) = (inclusion.site.line, sources.constants.evaluate(vm, &inclusion.path));
        let exists = |written: &Vec<u8>| {
            sources.inclusion_candidates(written, path).iter().any(|candidate| as_path(candidate).is_file())
        };
        if paths.may_be_other {
            loose.push((
                line,
                Some("note: this path is made at run time; --include adds the files that it names".into()),
            ));
        } else if let Some(missing) = paths.known.iter().find(|written| !exists(written)) {
            let is_fatal = inclusion.is_required && inclusion.site.is_unconditional && paths.known.len() == 1;
            loose.push((
                line,
                is_fatal.then(|| format!("warning: the required file {} exists nowhere", shown(missing))),
            ));
        } else if paths.known.is_empty() || !inclusion.is_certain {
            loose.push((line, None));
        }
    }
    loose
}

impl<'a> Linked<'a> {
    pub fn new(vm: &mut Vm, sources: &'a Sources) -> Linked<'a> {
        let surveys = || sources.units.values().map(|unit| &unit.survey);
        let mut linked = Linked {
            functions: Declared(HashMap::new()),
            classes: Declared(HashMap::new()),
            constants: sources.constants.0.keys().map(Str::to_lowercase).collect(),
            builtin_functions: vm.builtin_functions().map(|function| function.name.as_bytes()).collect(),
            vouched_for: surveys().flat_map(|survey| &survey.vouched_for).cloned().collect(),
            may_define_any_constant: surveys().any(|survey| survey.may_define_any_constant),
            opening: None,
        };
        for (path, unit) in &sources.units {
            unit.script.visit_functions(&mut |class, function| {
                let is_nameless = FunctionFlags::CLOSURE | FunctionFlags::TOP_LEVEL | FunctionFlags::INITIALIZER;
                if class.is_none() && !function.flags.intersects(is_nameless) {
                    linked.functions.add(&function.name, function);
                }
                function.tables.classes.iter().for_each(|class| linked.classes.add(&class.name, class));
            });
            if linked.opening.is_none() {
                let inclusion = loose_inclusions(vm, sources, path, unit).first().map(|&(line, _)| line);
                let evaluation = unit.survey.has_eval.then(|| format!("eval in {}", shown(path)));
                linked.opening = inclusion.map(|line| format!("{}:{line}", shown(path))).or(evaluation);
            }
        }
        linked
    }

    pub fn is_closed(&self) -> bool {
        self.opening.is_none()
    }

    pub fn is_builtin_function(&self, name: &Str) -> bool {
        self.builtin_functions.contains(&name.to_lowercase()[..])
    }

    pub fn may_define_constant(&self, name: &Str) -> bool {
        !self.is_closed() || self.may_define_any_constant || self.constants.contains(&name.to_lowercase())
    }

    /// The one declaration that a class's name can mean. An alias could take the name first.
    pub fn certain_class(&self, vm: &Vm, name: &Str) -> Option<&'a ClassDecl> {
        let is_contested = self.vouched_for.contains(&name.to_lowercase()) || vm.builtin_descriptor(name).is_some();
        self.classes.only(name).filter(|_| self.is_closed() && !is_contested)
    }

    fn has_function(&self, name: &Name) -> bool {
        let exists = |name: &Str| {
            self.functions.has(name)
                || self.is_builtin_function(name)
                || self.vouched_for.contains(&name.to_lowercase())
        };
        exists(&name.first) || exists(name.last())
    }

    fn has_class(&self, vm: &Vm, name: &Str) -> bool {
        self.classes.has(name)
            || self.vouched_for.contains(&name.to_lowercase())
            || vm.builtin_descriptor(name).is_some()
    }

    /// In order of file and line.
    pub fn remarks(&self, vm: &mut Vm, sources: &Sources) -> Vec<String> {
        let unparsed = |failure| format!("{failure} (the file is only mentioned, and is bundled as it is)");
        let mut remarks: Vec<_> = sources.failures.values().map(unparsed).collect();
        for (path, unit) in &sources.units {
            let loose = loose_inclusions(vm, sources, path, unit);
            let mut found: Vec<_> = loose.into_iter().filter_map(|(line, remark)| Some((line, remark?))).collect();
            for (name, site) in
                unit.survey.calls.iter().filter(|(name, site)| site.is_unconditional && !self.has_function(name))
            {
                found
                    .push((site.line, format!("warning: the function {}() exists nowhere in the program", name.first)));
            }
            for (class, site) in &unit.survey.class_uses {
                match class.text() {
                    Some(name) if site.is_unconditional && !self.has_class(vm, name) => {
                        found.push((site.line, format!("warning: the class {name} exists nowhere in the program")));
                    }
                    None if sources.constants.evaluate(vm, class).may_be_other => {
                        let remark = "note: this class is named at run time; --include adds any that no code mentions";
                        found.push((site.line, remark.into()));
                    }
                    _ => {}
                }
            }
            found.sort();
            found.dedup();
            remarks.extend(found.iter().map(|(line, remark)| format!("{}:{line}: {remark}", shown(path))));
        }
        remarks
    }
}

impl fmt::Display for Linked<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} functions, {} classes; ", self.functions.0.len(), self.classes.0.len())?;
        match &self.opening {
            Some(place) => write!(f, "open to other code at {place}"),
            None => f.write_str("closed"),
        }
    }
}
