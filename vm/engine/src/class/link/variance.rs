//! Whether one type is a subtype of another, when some of the classes that they name may not be loaded.

use alloc::vec::Vec;

use phpr_bytecode::{ClassDecl, PseudoTypes, TypeDecl};
use phpr_value::{Str, TagSet};

use crate::{Class, Vm};

/// Ordered so that the minimum is "and", and the maximum "or".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Verdict {
    No,
    /// It depends on a class that is not loaded.
    Unknown,
    Yes,
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Self {
        if holds { Verdict::Yes } else { Verdict::No }
    }
}

/// A type, and the class that its `self` and `parent` are relative to.
#[derive(Clone, Copy)]
pub(super) struct Scoped {
    pub type_decl: &'static TypeDecl,
    pub scope: &'static Class,
}

impl Scoped {
    pub fn resolve(self, name: &'static Str) -> &'static Str {
        match self.scope.parent {
            _ if name.eq_ignore_ascii_case(b"self") => self.scope.name(),
            Some(parent) if name.eq_ignore_ascii_case(b"parent") => parent.name(),
            _ => name,
        }
    }

    pub fn is_mixed(self) -> bool {
        TagSet::MIXED.within(self.type_decl.tags)
    }

    fn has(self, pseudo: PseudoTypes) -> bool {
        self.type_decl.pseudo.contains(pseudo)
    }

    /// `void` is not null, here.
    fn tags(self) -> TagSet {
        if self.has(PseudoTypes::VOID) { TagSet::EMPTY } else { self.type_decl.tags }
    }
}

#[derive(Clone, Copy)]
enum Known {
    Linked(&'static Class),
    /// Its ancestors are being loaded, so it is known by their names only.
    Waiting(&'static ClassDecl),
}

pub(super) struct Subtyping<'vm> {
    vm: &'vm mut Vm,
    /// The class being linked, whose name may not be bound yet.
    class: &'static Class,
    /// The classes that would have settled an unknown verdict.
    pub missing: Vec<&'static Str>,
    pub has_used_names: bool,
}

impl<'vm> Subtyping<'vm> {
    pub fn new(vm: &'vm mut Vm, class: &'static Class) -> Self {
        Self { vm, class, missing: Vec::new(), has_used_names: false }
    }

    pub fn is_equivalent(&mut self, left: Scoped, right: Scoped) -> Verdict {
        if left.type_decl == right.type_decl && left.type_decl.classes.len() <= 1 {
            return Verdict::Yes;
        }
        self.is_subtype(left, right).min(self.is_subtype(right, left))
    }

    pub fn is_subtype(&mut self, sub: Scoped, sup: Scoped) -> Verdict {
        if sub.has(PseudoTypes::NEVER) || sup.is_mixed() && !sub.has(PseudoTypes::VOID) {
            return Verdict::Yes;
        }
        let adds = |pseudo| sub.has(pseudo) && !sup.has(pseudo);
        if !sub.tags().within(sup.tags())
            || adds(PseudoTypes::CALLABLE)
            || adds(PseudoTypes::VOID)
            || adds(PseudoTypes::STATIC) && !self.admits_class(sup, sub.scope)
        {
            return Verdict::No;
        }
        let members = sub.type_decl.classes.iter();
        let verdict = members.map(|names| self.admits_intersection(sup, sub, names)).min().unwrap_or(Verdict::Yes);
        if verdict == Verdict::Unknown {
            self.note_missing(sub);
            self.note_missing(sup);
        }
        verdict
    }

    fn admits_class(&mut self, sup: Scoped, class: &'static Class) -> bool {
        let mut is_a = |name| self.is_subclass(class.name(), sup.resolve(name)) == Verdict::Yes;
        sup.tags().overlaps(TagSet::OBJECT) || sup.type_decl.classes.iter().any(|names| names.iter().all(&mut is_a))
    }

    fn admits_intersection(&mut self, sup: Scoped, sub: Scoped, names: &'static [Str]) -> Verdict {
        let names = names.iter().map(|name| sub.resolve(name));
        let mut verdict = Verdict::No;
        for name in names.clone() {
            let stands_for_static = sup.has(PseudoTypes::STATIC) && sub.scope.is_final();
            if sup.tags().overlaps(TagSet::OBJECT) {
                verdict = verdict.max(if self.find(name).is_some() { Verdict::Yes } else { Verdict::Unknown });
            }
            if stands_for_static {
                verdict = verdict.max(self.is_subclass(name, sub.scope.name()));
            }
            if sup.has(PseudoTypes::CALLABLE) && name.eq_ignore_ascii_case(b"Closure") {
                verdict = Verdict::Yes;
            }
        }
        for required in &sup.type_decl.classes {
            let met = |target| names.clone().map(|name| self.is_subclass(name, sup.resolve(target))).max();
            verdict = verdict.max(required.iter().filter_map(met).min().unwrap_or(Verdict::No));
        }
        verdict
    }

    fn is_subclass(&mut self, sub: &Str, sup: &Str) -> Verdict {
        if sub.eq_ignore_ascii_case(sup) {
            return Verdict::Yes;
        }
        match (self.find(sub), self.find(sup)) {
            (Some(sub), Some(sup)) => self.descends(sub, sup, self.vm.classes.waiting.len()).into(),
            _ => Verdict::Unknown,
        }
    }

    /// Waiting declarations may name each other in a circle, so `depth` bounds the walk through them.
    fn descends(&mut self, sub: Known, sup: Known, depth: usize) -> bool {
        match (sub, sup) {
            (Known::Linked(sub), Known::Linked(sup)) => sub.is_a(sup),
            (Known::Linked(_), Known::Waiting(_)) => false,
            (Known::Waiting(sub), Known::Waiting(sup)) if core::ptr::eq(sub, sup) => true,
            (Known::Waiting(sub), _) => {
                let mut bases = sub.parent.iter().chain(&sub.interfaces);
                depth > 0 && bases.any(|name| self.find(name).is_some_and(|base| self.descends(base, sup, depth - 1)))
            }
        }
    }

    fn find(&mut self, name: &Str) -> Option<Known> {
        if name.eq_ignore_ascii_case(self.class.name()) {
            return Some(Known::Linked(self.class));
        }
        self.has_used_names = true;
        self.vm.loaded_class_named(name).map(Known::Linked).or_else(|| {
            let waiting = self.vm.waiting_class(name)?;
            self.vm.classes.relied_on.push(waiting);
            Some(Known::Waiting(waiting))
        })
    }

    fn note_missing(&mut self, scoped: Scoped) {
        for name in scoped.type_decl.classes.iter().flatten().map(|name| scoped.resolve(name)) {
            if self.find(name).is_none() && !self.missing.contains(&name) {
                self.missing.push(name);
            }
        }
    }
}
