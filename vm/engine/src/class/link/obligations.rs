//! Checks that compare types or values. One that cannot be settled while linking is tried again once the class's name
//! is bound and the classes that it needs have been autoloaded.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;

use phpr_bytecode::{FunctionFlags, Initializer, PropertyDecl, TypeDecl};
use phpr_value::{Str, Value, ops};

use super::signature::Signature;
use super::variance::{Scoped, Subtyping, Verdict};
use super::{Checked, Complaint, Linker, Remark};
use crate::class::{ClassConstant, find_attribute};
use crate::{Class, Result, Vm};

#[derive(Clone, Copy)]
pub(in crate::class) enum Variance {
    Invariant,
    Covariant,
    Contravariant,
}

/// A property, as far as its type goes.
#[derive(Clone, Copy)]
pub(in crate::class) struct Typed {
    pub class: &'static Class,
    pub decl: &'static PropertyDecl,
}

#[derive(Clone)]
pub(in crate::class) enum Obligation {
    Method {
        child: Signature,
        parent: Signature,
    },
    Property {
        child: Typed,
        parent: Typed,
        variance: Variance,
    },
    /// The hook's parameter must take every value of the property's type.
    SetHook(Typed),
    /// A property with no `set` hook must take every value that an abstract one promises to.
    SetType {
        child: Typed,
        hook: Signature,
    },
    Constant {
        child: &'static ClassConstant,
        parent: &'static ClassConstant,
    },
    /// Two definitions of one member, from traits.
    SameValue {
        values: [Option<&'static Initializer>; 2],
        conflict: String,
    },
}

pub(super) enum Outcome {
    Met,
    Deprecated(Box<Complaint>),
    Broken(Box<Complaint>),
    /// With the classes to load.
    Unsettled(Vec<&'static Str>),
}

fn scoped(type_decl: &'static Option<TypeDecl>, scope: &'static Class) -> Option<Scoped> {
    type_decl.as_ref().map(|type_decl| Scoped { type_decl, scope })
}

fn settable(set_hook: Signature) -> Option<Scoped> {
    scoped(&set_hook.func.decl.params.first()?.type_decl, set_hook.scope)
}

impl Obligation {
    /// Also tells whether the outcome depends on what some name is bound to.
    pub(super) fn judge(&self, vm: &mut Vm, class: &'static Class) -> (Outcome, bool) {
        let mut types = Subtyping::new(vm, class);
        (self.outcome(&mut types, class), types.has_used_names)
    }

    fn outcome(&self, types: &mut Subtyping<'_>, class: &'static Class) -> Outcome {
        match self.verdict(types) {
            Verdict::Unknown => Outcome::Unsettled(core::mem::take(&mut types.missing)),
            Verdict::No => Outcome::Broken(self.complaint(class, None)),
            Verdict::Yes => match *self {
                Obligation::Method { child, parent }
                    if parent.func.has(FunctionFlags::TENTATIVE_RETURN_TYPE)
                        && child.returns_as(parent, types) == Verdict::No
                        && find_attribute(&child.func.decl.attributes, "ReturnTypeWillChange").is_none() =>
                {
                    let message = format_args!(
                        "Return type of {child} should either be compatible with {parent}, or the \
                         #[\\ReturnTypeWillChange] attribute should be used to temporarily suppress the notice"
                    );
                    Outcome::Deprecated(Complaint::about_method(child.func, class, message))
                }
                _ => Outcome::Met,
            },
        }
    }

    fn verdict(&self, types: &mut Subtyping<'_>) -> Verdict {
        match *self {
            Obligation::Method { child, parent } => {
                let calls = child.accepts_calls_to(parent, types);
                match child.returns_as(parent, types) {
                    Verdict::No if parent.func.has(FunctionFlags::TENTATIVE_RETURN_TYPE) => calls,
                    returns => calls.min(returns),
                }
            }
            Obligation::Property { child, parent, variance } => {
                match (
                    scoped(&child.decl.type_decl, child.class),
                    scoped(&parent.decl.type_decl, parent.class),
                    variance,
                ) {
                    (Some(child), Some(parent), Variance::Invariant) => types.is_equivalent(child, parent),
                    (Some(child), Some(parent), Variance::Covariant) => types.is_subtype(child, parent),
                    (Some(child), Some(parent), Variance::Contravariant) => types.is_subtype(parent, child),
                    (child, parent, _) => (child.is_none() && parent.is_none()).into(),
                }
            }
            Obligation::SetHook(Typed { class, decl }) => {
                let param = decl.set_hook.as_ref().and_then(|hook| hook.params.first());
                match (scoped(&decl.type_decl, class), param.and_then(|param| scoped(&param.type_decl, class))) {
                    (Some(property), Some(param)) => types.is_subtype(property, param),
                    (property, param) => (property.is_none() && param.is_none()).into(),
                }
            }
            Obligation::SetType { child, hook } => match (settable(hook), scoped(&child.decl.type_decl, child.class)) {
                (Some(promised), Some(own)) => types.is_subtype(promised, own),
                (_, own) => own.is_none().into(),
            },
            Obligation::Constant { child, parent } => {
                match (scoped(&child.decl.type_decl, child.class), scoped(&parent.decl.type_decl, parent.class)) {
                    (Some(child), Some(parent)) => types.is_subtype(child, parent),
                    _ => Verdict::No,
                }
            }
            Obligation::SameValue { .. } => Verdict::Yes,
        }
    }

    #[cold]
    fn complaint(&self, class: &'static Class, missing: Option<&Str>) -> Box<Complaint> {
        let about_class = |message: core::fmt::Arguments<'_>| Complaint::about_class(class, message);
        match *self {
            Obligation::Method { child, parent } => {
                let about_method =
                    |message: core::fmt::Arguments<'_>| Complaint::about_method(child.func, class, message);
                match missing {
                    Some(missing) => about_method(format_args!(
                        "Could not check compatibility between {child} and {parent}, because class {missing} is not available"
                    )),
                    None => about_method(format_args!("Declaration of {child} must be compatible with {parent}")),
                }
            }
            Obligation::Property { child: Typed { class, decl }, parent, variance } => {
                let (name, owner) = (&decl.name, parent.class);
                let relation = match variance {
                    Variance::Invariant => "",
                    Variance::Covariant => "a subtype of ",
                    Variance::Contravariant => "a supertype of ",
                };
                match scoped(&parent.decl.type_decl, owner) {
                    Some(required) => about_class(format_args!(
                        "Type of {class}::${name} must be {relation}{required} (as in class {owner})"
                    )),
                    None => about_class(format_args!(
                        "Type of {class}::${name} must be omitted to match the parent definition in class {owner}"
                    )),
                }
            }
            Obligation::SetHook(Typed { class, decl }) => {
                let param = decl.set_hook.iter().flat_map(|hook| &hook.params).next().map(|param| param.name.clone());
                let (param, name) = (param.unwrap_or_default(), &decl.name);
                about_class(format_args!(
                    "Type of parameter ${param} of hook {class}::${name}::set must be compatible with property type"
                ))
            }
            Obligation::Constant { child, parent } => {
                let (name, required) = (&child.decl.name, parent.decl.type_decl.clone().unwrap_or_default());
                let (class, owner) = (child.class, parent.class);
                about_class(format_args!(
                    "Type of {class}::{name} must be compatible with {owner}::{name} of type {required}"
                ))
            }
            Obligation::SetType { child: Typed { class, decl }, hook } => {
                let promised = settable(hook).map(|promised| promised.type_decl.clone()).unwrap_or_default();
                let (name, owner) = (&decl.name, hook.scope);
                about_class(format_args!(
                    "Set type of {class}::${name} must be supertype of {promised} (as in {} {owner})",
                    owner.keyword()
                ))
            }
            Obligation::SameValue { ref conflict, .. } => about_class(format_args!("{conflict}")),
        }
    }
}

impl Linker<'_> {
    pub(super) fn require(&mut self, obligation: Obligation) -> Checked {
        let (outcome, is_by_name) = obligation.judge(self.vm, self.class);
        if is_by_name && self.vm.serves_many_requests() {
            self.checks_by_name.push(obligation.clone());
        }
        match outcome {
            Outcome::Met => {}
            Outcome::Deprecated(complaint) => {
                self.remarks.push(Remark { is_by_name, ..Remark::deprecation(complaint) })
            }
            Outcome::Broken(complaint) => return Err(complaint),
            Outcome::Unsettled(_) => self.postponed.push(obligation),
        }
        Ok(())
    }
}

/// What is left to check of classes whose names are already bound.
#[derive(Default)]
pub(in crate::class) struct Backlog {
    /// Classes to autoload, and for whose sake. A subclass that is declared meanwhile takes over the rest.
    wanted: VecDeque<(&'static Class, &'static Str)>,
    unchecked: Vec<(&'static Class, Vec<Obligation>)>,
}

impl Vm {
    /// Makes the postponed checks of a class, and any that its ancestors still have.
    pub(in crate::class) fn discharge(&mut self, class: &'static Class, postponed: Vec<Obligation>) -> Result {
        for obligation in &postponed {
            if let Outcome::Unsettled(missing) = obligation.judge(self, class).0 {
                let wanted = &mut self.classes.backlog.wanted;
                for name in missing {
                    wanted.extend(Some((class, name)).filter(|entry| !wanted.contains(entry)));
                }
            }
        }
        let unchecked = &mut self.classes.backlog.unchecked;
        unchecked.extend((!postponed.is_empty()).then_some((class, postponed)));
        if !unchecked.iter().any(|(other, _)| class.is_a(other)) {
            return Ok(());
        }
        while let Some((needy, name)) = self.classes.backlog.wanted.pop_front() {
            if self.find_class(name).is_err() {
                return Err(self.abandon_declaration(
                    needy.decl,
                    format_args!("During inheritance of {needy}, while autoloading {name}"),
                ));
            }
        }
        while let Some(index) = self.classes.backlog.unchecked.iter().position(|(other, _)| class.is_a(other)) {
            let (class, postponed) = self.classes.backlog.unchecked.remove(index);
            self.settle_all(class, &postponed)?;
        }
        Ok(())
    }

    fn settle_all(&mut self, class: &'static Class, postponed: &[Obligation]) -> Result {
        for obligation in postponed {
            match obligation.judge(self, class).0 {
                Outcome::Met if self.values_agree(obligation, class)? => {}
                Outcome::Met => return Err(self.refuse(&obligation.complaint(class, None))),
                Outcome::Deprecated(complaint) => self.report_remark(&Remark::deprecation(complaint))?,
                Outcome::Broken(complaint) => return Err(self.refuse(&complaint)),
                Outcome::Unsettled(missing) => {
                    return Err(self.refuse(&obligation.complaint(class, missing.first().copied())));
                }
            }
        }
        Ok(())
    }

    fn values_agree(&mut self, obligation: &Obligation, class: &'static Class) -> Result<bool> {
        let Obligation::SameValue { values: [left, right], .. } = *obligation else { return Ok(true) };
        let mut evaluate = |value: Option<_>| value.map_or(Ok(Value::NULL), |value| self.evaluate(value, Some(class)));
        Ok(ops::identical(&evaluate(left)?, &evaluate(right)?))
    }
}
