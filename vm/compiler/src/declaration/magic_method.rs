//! The signatures that PHP requires of magic methods.

use alloc::format;

use phpr_bytecode::{FunctionDecl, Modifiers, PseudoTypes, TypeDecl, Visibility};
use phpr_value::TagSet;

use super::attribute::has_attribute;
use crate::names::lowercase;
use crate::{Compiler, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Returns {
    Undeclarable,
    Anything,
    Void,
    Within(TagSet),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Called {
    /// By the engine, under the usual visibility rules.
    WithVisibility,
    OnObject,
    OnClass,
}

/// The type that each parameter must accept, if their number is fixed.
type Parameters = Option<&'static [TagSet]>;

fn rule(lowercase_name: &[u8]) -> Option<(Parameters, Called, Returns)> {
    use {Called::*, Returns::*};
    const NAME: TagSet = TagSet::STR;
    const ARRAY: TagSet = TagSet::ARRAY;
    Some(match lowercase_name {
        b"__construct" => (None, WithVisibility, Undeclarable),
        b"__destruct" => (Some(&[]), WithVisibility, Undeclarable),
        b"__clone" => (Some(&[]), WithVisibility, Void),
        b"__get" => (Some(&[NAME]), OnObject, Anything),
        b"__set" => (Some(&[NAME, TagSet::MIXED]), OnObject, Void),
        b"__unset" => (Some(&[NAME]), OnObject, Void),
        b"__isset" => (Some(&[NAME]), OnObject, Within(TagSet::BOOL)),
        b"__call" => (Some(&[NAME, ARRAY]), OnObject, Anything),
        b"__callstatic" => (Some(&[NAME, ARRAY]), OnClass, Anything),
        b"__tostring" => (Some(&[]), OnObject, Within(TagSet::STR)),
        b"__debuginfo" => (Some(&[]), OnObject, Within(ARRAY.or(TagSet::NULL))),
        b"__serialize" | b"__sleep" => (Some(&[]), OnObject, Within(ARRAY)),
        b"__unserialize" => (Some(&[ARRAY]), OnObject, Void),
        b"__set_state" => (Some(&[ARRAY]), OnClass, Within(TagSet::OBJECT)),
        b"__invoke" => (None, OnObject, Anything),
        b"__wakeup" => (Some(&[]), OnObject, Void),
        _ => return None,
    })
}

impl Compiler<'_> {
    pub(super) fn check_magic_method(&mut self, method: &FunctionDecl) -> Result<()> {
        let rule = method.name.starts_with(b"__").then(|| rule(&lowercase(&method.name))).flatten();
        let Some((parameters, called, returns)) = rule else { return Ok(()) };
        let title = format!("{}::{}", self.current_class().decl.name, method.name);
        let fixed = || method.params.iter().filter(|param| !param.variadic);
        match parameters.map(<[_]>::len) {
            Some(0) if fixed().count() != 0 => fail!(self, "Method {title}() cannot take arguments"),
            Some(count) if fixed().count() != count => {
                fail!(self, "Method {title}() must take exactly {count} argument{}", if count == 1 { "" } else { "s" })
            }
            Some(_) if fixed().any(|param| param.by_reference) => {
                fail!(self, "Method {title}() cannot take arguments by reference")
            }
            _ => {}
        }
        match (called == Called::OnClass, method.modifiers.contains(Modifiers::STATIC)) {
            (true, false) => fail!(self, "Method {title}() must be static"),
            (false, true) => fail!(self, "Method {title}() cannot be static"),
            _ => {}
        }
        if called != Called::WithVisibility && method.visibility != Visibility::Public {
            self.warn(format!("The magic method {title}() must have public visibility"));
        }
        for (index, (param, &needed)) in fixed().zip(parameters.unwrap_or_default()).enumerate() {
            if needed != TagSet::MIXED
                && param.type_decl.as_ref().is_some_and(|declared| !declared.tags.overlaps(needed))
            {
                let (number, name, needed) = (index + 1, &param.name, TypeDecl::of(needed));
                fail!(self, "{title}(): Parameter #{number} (${name}) must be of type {needed} when declared");
            }
        }
        self.check_magic_return(method, &title, returns)
    }

    fn check_magic_return(&self, method: &FunctionDecl, title: &str, returns: Returns) -> Result<()> {
        if matches!(returns, Returns::Undeclarable | Returns::Void) && has_attribute(&method.attributes, "NoDiscard") {
            fail!(self, "Method {title} cannot be #[\\NoDiscard]");
        }
        let Some(declared) = &method.return_type else { return Ok(()) };
        match returns {
            Returns::Undeclarable => fail!(self, "Method {title}() cannot declare a return type"),
            _ if declared.pseudo == PseudoTypes::NEVER => Ok(()),
            Returns::Void if declared.pseudo != PseudoTypes::VOID => {
                fail!(self, "{title}(): Return type must be void when declared")
            }
            Returns::Within(tags) if declared.pseudo == PseudoTypes::VOID || !declared.possible_tags().within(tags) => {
                fail!(self, "{title}(): Return type must be {} when declared", TypeDecl::of(tags))
            }
            _ => Ok(()),
        }
    }
}
