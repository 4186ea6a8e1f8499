//! Declaring a class: loading what it builds on, linking it, and binding its name.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ptr;

use phpr_bytecode::{ClassDecl, ClassKind, Script};
use phpr_value::{Str, static_str};

use super::link::{Bases, Complaint, Linked, Remark, link};
use super::{Class, RequestStage, find_attribute};
use crate::builtin::BuiltinClass;
use crate::{Result, Throw, Vm};

/// The interfaces that a class has without naming them.
fn implied_interfaces(decl: &ClassDecl) -> impl DoubleEndedIterator<Item = Str> {
    let named = || decl.interfaces.iter().chain([&decl.name]).any(|name| name.eq_ignore_ascii_case(b"Stringable"));
    [
        (decl.kind == ClassKind::Enum).then(|| static_str!("UnitEnum")),
        decl.backing_type.is_some().then(|| static_str!("BackedEnum")),
        (decl.declares_to_string() && !named()).then(|| static_str!("Stringable")),
    ]
    .into_iter()
    .flatten()
}

/// PHP declares a class early only if nothing but its parent is involved.
fn can_hoist(decl: &ClassDecl) -> bool {
    decl.interfaces.is_empty() && decl.traits.is_empty() && implied_interfaces(decl).next().is_none()
}

impl Vm {
    /// Declares those of a script's top-level classes that can be declared before it runs.
    pub fn hoist_classes(&mut self, script: &'static Script) -> Result {
        for &number in &script.hoisted_classes {
            let decl = &script.main.tables.classes[number as usize];
            self.classes.settled.remove(&ptr::from_ref(decl));
            if !can_hoist(decl) {
                continue;
            }
            let parent = decl.parent.as_ref().and_then(|name| self.loaded_class_named(name));
            if parent.is_none() && (decl.parent.is_some() || self.loaded_class_named(&decl.name).is_some()) {
                continue;
            }
            self.require_free_name(decl)?;
            let key = decl.key().clone();
            let linked = self.link_declared(decl, &key, Bases { parent, ..Bases::default() });
            if linked.refusal.is_some() || linked.postponed.is_empty() {
                let class = self.bind(key, linked)?;
                self.classes.settled.insert(decl, class);
            }
        }
        Ok(())
    }

    /// Links a declaration, once: an anonymous class, or one that was hoisted, is found again.
    pub fn declare_class(&mut self, decl: &'static ClassDecl) -> Result<&'static Class> {
        if let Some(&class) = self.classes.settled.get(&ptr::from_ref(decl)) {
            return Ok(class);
        }
        self.require_free_name(decl)?;
        self.classes.waiting.push(decl);
        let bases = self.load_bases(decl);
        self.classes.waiting.retain(|&other| !ptr::eq(other, decl));
        let was_relied_on = self.classes.relied_on.extract_if(.., |other| ptr::eq(*other, decl)).count() > 0;
        if was_relied_on && bases.is_err() {
            return Err(self.abandon_declaration(
                decl,
                format_args!("During inheritance of {} with variance dependencies", decl.name),
            ));
        }
        let key = decl.key().clone();
        let linked = self.link_declared(decl, &key, bases?);
        let class = self.bind(key, linked)?;
        if decl.anonymous {
            self.classes.settled.insert(decl, class);
        }
        Ok(class)
    }

    pub(super) fn waiting_class(&self, name: &[u8]) -> Option<&'static ClassDecl> {
        self.classes.waiting.iter().copied().find(|decl| decl.name.eq_ignore_ascii_case(name))
    }

    fn require_free_name(&mut self, decl: &'static ClassDecl) -> Result {
        if decl.anonymous {
            return Ok(());
        }
        let previous = self.loaded_class_named(&decl.name).map(|class| class.decl);
        match previous.or_else(|| self.waiting_class(&decl.name)) {
            Some(previous) => Err(self.fatal_at(&decl.file, decl.start_line, redeclaration(previous, &previous.name))),
            None => Ok(()),
        }
    }

    fn load_bases(&mut self, decl: &'static ClassDecl) -> Result<Bases> {
        let parent = decl.parent.as_ref().map(|name| self.require_class(name)).transpose()?;
        let mut bases = Bases { parent, ..Bases::default() };
        for name in &decl.traits {
            let used = self.find_class(name)?.ok_or_else(|| self.undefined_class("Trait", name))?;
            if !used.is_trait() {
                return Err(self.error(format_args!("{} cannot use {used} - it is not a trait", shown(&decl.name))));
            }
            if let Some(attribute) = find_attribute(&used.decl.attributes, "Deprecated") {
                let subject = format_args!("Trait {used} used by {}", shown(&decl.name));
                self.report_deprecated_use(subject, attribute, Some(used))?;
            }
            if !bases.traits.contains(&used) {
                bases.traits.push(used);
            }
        }
        for name in decl.interfaces.iter().cloned().chain(implied_interfaces(decl)) {
            let found = self.find_class(&name)?;
            bases.interfaces.push(found.ok_or_else(|| self.undefined_class("Interface", &name))?);
        }
        Ok(bases)
    }

    pub(crate) fn bind_class_name(&mut self, key: Str, class: &'static Class) {
        self.classes.declared.insert(key, class);
        self.advance(class, RequestStage::Declared);
    }

    /// Binds the name first, since the classes that the postponed checks load may well extend this one.
    fn bind(&mut self, key: Str, linked: Linked) -> Result<&'static Class> {
        let Linked { class, remarks, postponed, refusal, .. } = linked;
        if refusal.is_none() {
            self.bind_class_name(key, class);
        }
        for remark in remarks {
            self.report_remark(&remark)?;
        }
        if let Some(complaint) = refusal {
            return Err(self.refuse(&complaint));
        }
        self.discharge(class, postponed)?;
        Ok(class)
    }

    pub(super) fn refuse(&mut self, complaint: &Complaint) -> Throw {
        self.fatal_at(&complaint.file, complaint.line, &complaint.message)
    }

    pub(super) fn report_remark(&mut self, Remark { level, complaint, .. }: &Remark) -> Result {
        self.raise_at(*level, &complaint.file, complaint.line, &complaint.message);
        self.check()
    }

    /// A class cannot be unbound, so an exception in the middle of its checks is fatal.
    pub(super) fn abandon_declaration(&mut self, decl: &'static ClassDecl, context: impl core::fmt::Display) -> Throw {
        let exception = match self.unwinding.take() {
            Some(crate::Unwind::Exception(exception)) => exception,
            other => {
                self.unwinding = other;
                return Throw;
            }
        };
        let Ok(text) = self.to_str(&exception.into()) else { return Throw };
        self.fatal_at(&decl.file, decl.start_line, format_args!("{context}: Uncaught {text}"))
    }

    pub(super) fn link_builtin(
        &mut self,
        descriptor: &'static BuiltinClass,
        decl: &'static ClassDecl,
    ) -> &'static Class {
        let parent = decl.parent.as_ref().and_then(|name| self.loaded_class_named(name));
        let names: Vec<Str> = implied_interfaces(decl).rev().chain(decl.interfaces.iter().cloned()).collect();
        let interfaces = names.iter().filter_map(|name| self.loaded_class_named(name)).collect();
        let linked = link(self, decl, Some(descriptor), Bases { parent, interfaces, traits: Vec::new() });
        debug_assert!(linked.refusal.is_none(), "{:?}", linked.refusal);
        linked.class
    }
}

/// An anonymous class's name stops at its NUL byte.
fn shown(name: &Str) -> Str {
    Str::new(name.split(|&byte| byte == 0).next().unwrap_or_default())
}

/// PHP's message for a second declaration of `name`.
pub fn redeclaration(previous: &ClassDecl, name: &Str) -> String {
    let keyword = previous.kind.keyword();
    if previous.file.is_empty() {
        return format!("Cannot redeclare {keyword} {name}");
    }
    format!("Cannot redeclare {keyword} {name} (previously declared in {}:{})", previous.file, previous.start_line)
}
