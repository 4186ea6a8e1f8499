//! Using a class again in a later request.
//!
//! A class is a function of its declaration and its bases, but for the checks that looked other classes up by name or compared values.
//! Those are made again, since the names may be unbound or mean something else by now.

use alloc::vec::Vec;
use core::ptr;

use phpr_bytecode::ClassDecl;
use phpr_value::Str;

use super::obligations::{Obligation, Outcome};
use super::{Bases, Linked, Remark, link};
use crate::{Class, Vm};

/// Links that are kept for one name, as for several applications or versions of one.
const LINKS_PER_NAME: usize = 6;
/// About what a class and its methods' instances take.
const CLASS_BYTES: usize = 8 << 10;

pub(in crate::class) struct EarlierLink {
    pub class: &'static Class,
    bases: Bases,
    /// Those that no other class has a part in.
    remarks: Vec<Remark>,
    checks_by_name: Vec<Obligation>,
}

impl Vm {
    /// Links a script's class, or finds that an earlier request has. `key` is its name in lower case.
    pub(in crate::class) fn link_declared(&mut self, decl: &'static ClassDecl, key: &Str, bases: Bases) -> Linked {
        if !self.serves_many_requests() {
            return link(self, decl, None, bases);
        }
        if let Some(linked) = self.link_again(decl, key, &bases) {
            return linked;
        }
        let mut linked = link(self, decl, None, bases.clone());
        let links = self.classes.earlier_links.entry(Str::intern(key)).or_default();
        let is_wasteful = linked.refusal.is_some() || links.len() == LINKS_PER_NAME;
        if linked.refusal.is_none() {
            // A name that has a new class in every request must not keep the JIT from settling.
            self.reuse.has_stale_traces |= (1..LINKS_PER_NAME).contains(&links.len());
            links.truncate(LINKS_PER_NAME - 1);
            let remarks = linked.remarks.iter().filter(|remark| !remark.is_by_name).cloned().collect();
            let checks_by_name = core::mem::take(&mut linked.checks_by_name);
            links.insert(0, EarlierLink { class: linked.class, bases, remarks, checks_by_name });
        }
        self.note_waste(if is_wasteful { CLASS_BYTES } else { 0 });
        linked
    }

    fn link_again(&mut self, decl: &'static ClassDecl, key: &Str, bases: &Bases) -> Option<Linked> {
        let links = self.classes.earlier_links.get(key)?;
        let earlier = links.iter().find(|link| ptr::eq(link.class.decl, decl) && link.bases == *bases)?;
        let (class, remarks, checks) = (earlier.class, earlier.remarks.clone(), earlier.checks_by_name.clone());
        let mut linked = Linked { class, remarks, postponed: Vec::new(), checks_by_name: Vec::new(), refusal: None };
        for check in checks {
            match check.judge(self, class).0 {
                Outcome::Met if !matches!(check, Obligation::SameValue { .. }) => {}
                Outcome::Deprecated(complaint) => linked.remarks.push(Remark::deprecation(complaint)),
                Outcome::Met | Outcome::Unsettled(_) => linked.postponed.push(check),
                Outcome::Broken(complaint) => return Some(Linked { refusal: Some(complaint), ..linked }),
            }
        }
        Some(linked)
    }
}
