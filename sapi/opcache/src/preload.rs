//! `opcache.preload`: one request runs before all others, and what it declares is there in each of them.

use std::ffi::CString;

use hashbrown::HashMap;
use phpr_engine::Func;
use phpr_engine::bytecode::image::Image;
use phpr_engine::bytecode::{ClassDecl, IncludeKind, Instr, Op, Script};
use phpr_engine::class::Autoloader;
use phpr_engine::prelude::*;
use phpr_engine::runtime::ErrorLevel;

use crate::cache::Opcache;
use crate::status::record;

type Noted = (&'static Script, Image<'static>);

/// Every string here is interned.
#[derive(Default)]
pub enum Preloading {
    #[default]
    Unused,
    Running(Vec<Noted>),
    Done {
        /// Each without the declarations that were kept, so that it can be included again. They never change.
        scripts: HashMap<Str, &'static Script>,
        paths: Vec<Str>,
        functions: Vec<Str>,
        classes: Vec<Str>,
        memory: usize,
    },
}

impl Preloading {
    pub fn is_running(&self) -> bool {
        matches!(self, Preloading::Running(_))
    }

    pub fn note(&mut self, script: &'static Script, image: Image<'static>) {
        if let Preloading::Running(noted) = self {
            noted.retain(|(other, _)| other.main.file != script.main.file);
            noted.push((script, image));
        }
    }

    #[inline]
    pub fn script(&self, path: &Str) -> Option<&'static Script> {
        if let Preloading::Done { scripts, .. } = self { scripts.get(path).copied() } else { None }
    }

    pub fn statistics(&self) -> Option<Array> {
        let Preloading::Done { paths, functions, classes, memory, .. } = self else { return None };
        let mut statistics = record! { "memory_consumption" => *memory };
        for (key, names) in [("functions", functions), ("classes", classes), ("scripts", paths)] {
            if !names.is_empty() {
                statistics.set_named(key, names.iter().collect::<Array>());
            }
        }
        Some(statistics)
    }
}

fn top_level_classes(script: &'static Script) -> impl Iterator<Item = &'static ClassDecl> {
    script.hoisted_classes.iter().map(|&number| &script.main.tables.classes[number as usize])
}

/// The classes of the preloaded scripts that have yet to be linked, by lower-case name.
#[derive(Default)]
struct Unlinked(HashMap<Str, &'static ClassDecl>);

/// The autoloader for the end of preloading. Scripts cannot name it.
#[php_function]
fn link_preloaded_class(vm: &mut Vm, name: &Str) -> Result {
    let decl = vm.state::<Unlinked>().0.get(&name.to_lowercase()).copied();
    decl.map_or(Ok(()), |decl| vm.declare_class(decl).map(drop))
}

/// Gives a class up, with a warning, if one of its bases is neither declared nor to come. Tells whether it did.
fn abandon_if_orphaned(vm: &mut Vm, decl: &'static ClassDecl) -> bool {
    let roles = [("parent", decl.parent.as_slice()), ("interface", &decl.interfaces), ("trait", &decl.traits)];
    let mut bases = roles.into_iter().flat_map(|(role, names)| names.iter().map(move |name| (role, name)));
    let is_missing = |(_, name): &(_, &Str)| {
        vm.loaded_class_named(name).is_none() && !vm.state::<Unlinked>().0.contains_key(&name.to_lowercase())
    };
    let Some((role, base)) = bases.find(is_missing) else { return false };
    let message = format_args!("Can't preload unlinked class {}: Unknown {role} {base}", decl.name);
    vm.raise_at(ErrorLevel::WARNING, &decl.file, decl.start_line, message);
    vm.state::<Unlinked>().0.remove(&decl.name.to_lowercase());
    true
}

fn link_classes(vm: &mut Vm, noted: &[Noted]) -> Result {
    let descriptors: &[&'static _] = functions![self::{link_preloaded_class}];
    let func = Func::new_builtin(descriptors[0], Box::leak(Box::new(descriptors[0].declaration(vm))), None).leak();
    vm.classes.autoloaders = vec![Autoloader { callable: Callable::new(func, Value::NULL), object: None }].into();
    let mut unlinked = Vec::new();
    for decl in noted.iter().flat_map(|(script, _)| top_level_classes(script)) {
        let key = decl.name.to_lowercase();
        let holder = vm.loaded_class_named(&key).map(|class| class.decl);
        match holder.or_else(|| vm.state::<Unlinked>().0.get(&key).copied()) {
            Some(holder) if std::ptr::eq(holder, decl) => {}
            Some(_) => {
                let message = format_args!("Can't preload already declared class {}", decl.name);
                vm.raise_at(ErrorLevel::WARNING, &decl.file, decl.start_line, message);
            }
            None => {
                vm.state::<Unlinked>().0.insert(key, decl);
                unlinked.push(decl);
            }
        }
    }
    while unlinked.extract_if(.., |decl| abandon_if_orphaned(vm, decl)).count() > 0 {}
    unlinked.iter().try_for_each(|decl| vm.find_class(&decl.name).map(drop))
}

fn without_declarations(vm: &mut Vm, (original, image): Noted) -> Option<&'static Script> {
    let mut script = image.script(&original.main.file).ok()??;
    let mut is_kept =
        |decl: &ClassDecl| vm.loaded_class_named(&decl.name).is_some_and(|class| std::ptr::eq(class.decl, decl));
    let classes = &original.main.tables.classes;
    let kept: Vec<u32> =
        script.hoisted_classes.extract_if(.., |&mut number| is_kept(&classes[number as usize])).collect();
    for instr in &mut script.main.code.instrs {
        if instr.op == Op::DeclareClass && kept.contains(&instr.a.number()) {
            *instr = Instr::new(Op::Nop, instr.line);
        }
    }
    script.functions.clear();
    Some(Box::leak(Box::new(script)))
}

/// Tells whether all went well.
fn run(vm: &mut Vm, cache: &Opcache, path: &Str) -> bool {
    cache.preloading.replace(Preloading::Running(Vec::new()));
    vm.start_command(path, std::slice::from_ref(path));
    if vm.include(path, IncludeKind::Require).is_err() {
        vm.finish_unwinding();
    }
    let status = vm.finish_request();
    let Preloading::Running(noted) = cache.preloading.take() else { return false };
    vm.runtime.errors.handler = None;
    if status != 0 || link_classes(vm, &noted).is_err() {
        vm.finish_unwinding();
        return false;
    }
    vm.keep_declarations();
    let paths: Vec<_> = noted.iter().map(|(script, _)| script.main.file.clone()).collect();
    let stripped = |&noted: &Noted| Some((noted.0.main.file.clone(), without_declarations(vm, noted)?));
    let scripts = noted.iter().filter_map(stripped).collect();
    let classes = vm.classes.declared().filter(|(key, class)| !class.decl.anonymous && class.is_named(key));
    cache.preloading.replace(Preloading::Done {
        scripts,
        paths,
        functions: vm.declared_functions().iter().map(|func| func.decl.name.clone()).collect(),
        classes: classes.map(|(_, class)| class.decl.name.clone()).collect(),
        memory: noted.iter().map(|(_, image)| image.as_bytes().len()).sum(),
    });
    true
}

/// Runs `task` with the effective user and group of `user`, if one is named and this process is root's.
fn as_user<T>(user: Vec<u8>, task: impl FnOnce() -> T) -> std::result::Result<T, String> {
    // SAFETY: these calls take numbers and a C string, and the account is read before any other look-up.
    unsafe {
        if user.is_empty() || libc::geteuid() != 0 {
            return Ok(task());
        }
        let account = CString::new(user).ok().and_then(|name| libc::getpwnam(name.as_ptr()).as_ref());
        let (account, group) = (account.ok_or("opcache.preload_user names no user")?, libc::getegid());
        if libc::setegid(account.pw_gid) != 0 || libc::seteuid(account.pw_uid) != 0 {
            return Err("cannot become opcache.preload_user".into());
        }
        let result = task();
        let is_restored = libc::seteuid(0) == 0 && libc::setegid(group) == 0;
        if is_restored { Ok(result) } else { Err("cannot become root again after preloading".into()) }
    }
}

/// Runs the preload script, if the cache has been started and the settings name one.
///
/// # Safety
/// As for [`Vm::next_request`].
pub unsafe fn preload(vm: &mut Vm) -> std::result::Result<(), String> {
    let path = vm.ini("opcache.preload").filter(|path| !path.is_empty()).map(Str::intern);
    let Some((cache, path)) = crate::running().zip(path) else { return Ok(()) };
    let user = vm.ini("opcache.preload_user").unwrap_or_default().to_vec();
    vm.expect_many_requests();
    if !as_user(user, || run(vm, cache, &path))? {
        return Err(format!("preloading {path} has failed"));
    }
    vm.next_request();
    Ok(())
}
