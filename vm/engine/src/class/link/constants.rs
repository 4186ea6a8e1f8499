//! Inheriting constants.

use alloc::boxed::Box;

use phpr_bytecode::{Modifiers, Visibility};

use super::{Checked, Linker, Obligation, or_weaker};
use crate::class::ClassConstant;

impl Linker<'_> {
    pub(super) fn add_own_constants(&mut self) {
        let class = self.class;
        let constants = class.decl.constants.iter().map(|decl| ClassConstant::new(class, decl));
        let constants: &'static [ClassConstant] = Box::leak(constants.collect());
        self.constants.extend(constants.iter().map(|constant| (constant.decl.name.clone(), constant)));
    }

    /// From a parent or an interface.
    pub(super) fn inherit_constant(&mut self, inherited: &'static ClassConstant) -> Checked {
        let (name, owner, visibility) = (&inherited.decl.name, inherited.class, inherited.decl.visibility);
        if visibility == Visibility::Private {
            return Ok(());
        }
        let present = *self.constants.entry(name.clone()).or_insert(inherited);
        let class = self.class;
        if present.class == owner || self.is_builtin() {
            return Ok(());
        }
        if present.decl.visibility > visibility && present.class == class {
            let (level, ending) = (visibility.keyword(), or_weaker(visibility));
            return self.refuse(format_args!(
                "Access level to {class}::{name} must be {level} (as in {} {owner}){ending}",
                owner.keyword()
            ));
        }
        if inherited.decl.modifiers.contains(Modifiers::FINAL) {
            return self
                .refuse(format_args!("{}::{name} cannot override final constant {owner}::{name}", present.class));
        }
        if present.class != class {
            let (noun, other) = (class.capitalized_keyword(), present.class);
            return self.refuse(format_args!(
                "{noun} {class} inherits both {other}::{name} and {owner}::{name}, which is ambiguous"
            ));
        }
        if inherited.decl.type_decl.is_some() {
            self.require(Obligation::Constant { child: present, parent: inherited })
        } else {
            Ok(())
        }
    }
}
