//! What each class name is bound to. A built-in class is linked when it is first named.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ptr;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashSet};
use phpr_bytecode::{Attribute, ClassDecl, RelativeClass};
use phpr_value::Str;

use super::link::{Backlog, EarlierLink};
use super::{Autoloader, Class, GlobalConstant, RequestStage};
use crate::builtin::{BuiltinClass, ConstantValue, Extension, Index};
use crate::name_cache::{Finding, NameCache};
use crate::runtime::RequestValue;
use crate::{Func, NameTable, Result, Throw, Vm};

#[derive(Default)]
pub struct Registry {
    /// Classes and aliases that scripts declared, by lower-case name.
    pub(super) declared: NameTable<&'static Class>,
    /// Every spelling that has been resolved, in any request. Names are mostly interned, so a hit costs no hashing or case folding.
    by_spelling: HashMap<Str, &'static Class, FixedState>,
    recent: NameCache<&'static Class>,
    builtin: HashMap<*const BuiltinClass, &'static Class, FixedState>,
    /// Declarations that need no linking when execution reaches them: hoisted and anonymous ones.
    pub(super) settled: HashMap<*const ClassDecl, &'static Class, FixedState>,
    /// Declarations that are waiting for their parent, traits or interfaces to load.
    pub(super) waiting: Vec<&'static ClassDecl>,
    /// Those of them that another class's checks have taken on trust, so that they can no longer be given up.
    pub(super) relied_on: Vec<*const ClassDecl>,
    pub(super) backlog: Backlog,
    /// Shared with the searches in progress, so that they notice a change.
    pub autoloaders: Rc<Vec<Autoloader>>,
    /// The lower-case names being autoloaded.
    pub(super) autoloading: Vec<Str>,
    /// Those that scripts defined, with their namespace in lower case.
    pub(super) constants: NameTable<GlobalConstant>,
    pub(super) builtin_constants: NameTable<GlobalConstant>,
    pub(super) recent_constants: NameCache<Finding<()>>,
    pub(super) attribute_sites: HashMap<*const Attribute, &'static Func, FixedState>,
    pub(super) constant_cells: HashMap<Str, &'static RequestValue, FixedState>,
    pub(super) constant_index: Index<(&'static Extension, &'static ConstantValue)>,
    class_index: Index<(&'static Extension, &'static BuiltinClass)>,
    /// What each [`Question`](super::Question) is about.
    pub(super) questions: Vec<&'static Class>,
    /// The keys of `by_spelling` that are aliases, or strings of the request.
    passing_spellings: Vec<Str>,
    /// In a VM that serves many requests: what each lower-case name has been linked as, newest first.
    pub(super) earlier_links: HashMap<Str, Vec<EarlierLink>, FixedState>,
    /// In such a VM: the lower-case names that any request has made aliases.
    aliases: HashSet<Str, FixedState>,
}

impl Registry {
    pub(crate) fn end_request(&mut self) {
        self.passing_spellings.drain(..).for_each(|name| _ = self.by_spelling.remove(&name));
        self.recent.clear();
        self.declared.clear();
        self.settled.clear();
        self.waiting.clear();
        self.relied_on.clear();
        self.backlog = Backlog::default();
        self.autoloaders = Rc::default();
        self.autoloading.clear();
        self.constants.clear();
        self.recent_constants.clear();
        self.builtin_constants.clear();
    }

    pub fn has_been_alias(&self, name: &Str) -> bool {
        !self.aliases.is_empty() && self.aliases.contains(&Str::new(unqualified(name)).to_lowercase())
    }

    /// The newest class that any request has declared under this very name.
    pub fn last_linked(&self, name: &Str) -> Option<&'static Class> {
        Some(self.earlier_links.get(&Str::new(unqualified(name)).to_lowercase())?.first()?.class)
    }

    /// The methods and property hooks of the classes that later requests can use again.
    pub(crate) fn methods_ever_linked(&self) -> impl Iterator<Item = &'static Func> {
        self.earlier_links.values().flatten().flat_map(|link| {
            let hooks = link.class.properties.values().flat_map(|property| [property.get_hook, property.set_hook]);
            link.class.methods.values().copied().chain(hooks.flatten())
        })
    }

    /// The classes that scripts declared, in order, each under its lower-case name or alias.
    pub fn declared(&self) -> impl Iterator<Item = (&Str, &'static Class)> {
        self.declared.iter().map(|(key, &class)| (key, class))
    }
}

pub(super) fn unqualified(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\\").unwrap_or(name)
}

#[inline]
pub fn relative_to(
    relative: RelativeClass,
    scope: Option<&'static Class>,
    called: Option<&'static Class>,
) -> Option<&'static Class> {
    match relative {
        RelativeClass::SelfClass => scope,
        RelativeClass::Parent => scope?.parent,
        RelativeClass::Static => called,
    }
}

impl Vm {
    /// A class that is already declared or built in, by name in any case.
    pub fn loaded_class(&mut self, name: &[u8]) -> Option<&'static Class> {
        self.loaded_class_named(&Str::new(name))
    }

    /// As [`Self::loaded_class`], and quicker.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn loaded_class_named(&mut self, name: &Str) -> Option<&'static Class> {
        let known = self.classes.recent.get(name);
        known.filter(|class| class.has_reached(RequestStage::Declared)).or_else(|| self.recall_spelling(name))
    }

    #[inline(never)]
    fn recall_spelling(&mut self, name: &Str) -> Option<&'static Class> {
        let known = self.classes.by_spelling.get(name).copied();
        let class = match known {
            Some(class) if class.has_reached(RequestStage::Declared) => class,
            // It was declared in an earlier request, so it is no built-in's name, and its key is at hand.
            Some(earlier) if !self.classes.declared.contains_key(earlier.decl.key()) => return None,
            _ => self.resolve_spelling(name)?,
        };
        self.classes.recent.put(name, class);
        Some(class)
    }

    #[inline(never)]
    fn resolve_spelling(&mut self, name: &Str) -> Option<&'static Class> {
        let key = Str::new(unqualified(name)).to_lowercase();
        let class = match self.classes.declared.get(&key) {
            Some(&class) => class,
            None => {
                let descriptor = self.builtin_descriptor(&key)?.1;
                self.link_builtin_once(descriptor)
            }
        };
        let is_new = self.classes.by_spelling.insert(name.clone(), class).is_none();
        if self.serves_many_requests() && ((is_new && name.refcount() > 0) || !class.is_named(name)) {
            self.classes.passing_spellings.push(name.clone());
        }
        Some(class)
    }

    /// The built-in class with this name, in any case, and its extension.
    pub fn builtin_descriptor(&self, name: &[u8]) -> Option<(&'static Extension, &'static BuiltinClass)> {
        let entries =
            |&table: &&'static Extension| table.classes.iter().map(move |&class| (class.name, (table, class)));
        self.classes.class_index.find(name, <[u8]>::eq_ignore_ascii_case, || self.extensions.iter().flat_map(entries))
    }

    /// Autoloads it if need be.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn find_class(&mut self, name: &Str) -> Result<Option<&'static Class>> {
        match self.loaded_class_named(name) {
            None => self.autoload(name),
            found => Ok(found),
        }
    }

    /// As `find_class`, or PHP's `Class "X" not found`.
    pub fn require_class(&mut self, name: &Str) -> Result<&'static Class> {
        self.find_class(name)?.ok_or_else(|| self.undefined_class("Class", name))
    }

    /// `self`, `parent` or `static`, or PHP's error.
    #[inline]
    pub fn relative_class(
        &mut self,
        relative: RelativeClass,
        scope: Option<&'static Class>,
        called: Option<&'static Class>,
    ) -> Result<&'static Class> {
        relative_to(relative, scope, called).ok_or_else(|| self.relative_class_error("access", relative, scope))
    }

    #[cold]
    pub(crate) fn relative_class_error(&mut self, verb: &str, relative: RelativeClass, scope: Option<&Class>) -> Throw {
        let reason = match scope {
            Some(_) => "when current class scope has no parent",
            None if verb == "use" && !self.in_constant_expression() => "in the global scope",
            None => "when no class scope is active",
        };
        self.error(format_args!("Cannot {verb} \"{}\" {reason}", relative.keyword()))
    }

    /// A built-in class, quickly.
    #[inline]
    pub fn builtin_class(&mut self, descriptor: &'static BuiltinClass) -> &'static Class {
        let known = self.classes.builtin.get(&ptr::from_ref(descriptor)).copied();
        known.unwrap_or_else(|| self.link_builtin_once(descriptor))
    }

    #[inline(never)]
    fn link_builtin_once(&mut self, descriptor: &'static BuiltinClass) -> &'static Class {
        if let Some(&class) = self.classes.builtin.get(&ptr::from_ref(descriptor)) {
            return class;
        }
        let decl = Box::leak(Box::new(descriptor.declaration(self)));
        decl.attributes.extend(super::standard_attributes::marker_of(descriptor.name));
        let class = self.link_builtin(descriptor, decl);
        self.classes.builtin.insert(descriptor, class);
        class
    }

    /// Binds another name to a class. False if the name is taken.
    pub fn alias_class(&mut self, alias: &Str, class: &'static Class) -> bool {
        let free = self.loaded_class_named(alias).is_none();
        if free {
            let key = Str::new(unqualified(alias)).to_lowercase();
            if !self.serves_many_requests() || self.classes.aliases.insert(Str::intern(&key)) {
                self.interp.lookups.0.iter_mut().for_each(|entry| entry.class = 0);
                self.note_waste(key.len() + size_of::<Str>());
                if self.classes.earlier_links.contains_key(&key) {
                    self.with_jit(|jit, vm| jit.drop_trees(vm));
                }
            }
            self.classes.declared.insert(key, class);
        }
        free
    }
}
