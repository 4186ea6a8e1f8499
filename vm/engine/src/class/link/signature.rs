//! Comparing and printing the signatures of methods.

use core::fmt;

use phpr_bytecode::{FunctionFlags, Initializer, Param, TypeDecl};
use phpr_value::ops::{self, Diagnostics};
use phpr_value::{Str, View};

use super::variance::{Scoped, Subtyping, Verdict};
use crate::{Class, Func};

#[derive(Clone, Copy)]
pub(in crate::class) struct Signature {
    pub func: &'static Func,
    /// What its types are relative to: for a trait's method, the class that uses it.
    pub scope: &'static Class,
}

impl Signature {
    fn scoped(self, type_decl: &'static Option<TypeDecl>) -> Option<Scoped> {
        type_decl.as_ref().map(|type_decl| Scoped { type_decl, scope: self.scope })
    }

    /// The parameter that takes the argument at `position`.
    fn param(self, position: usize) -> Option<&'static Param> {
        let params = &self.func.decl.params;
        params.get(position).or(params.last().filter(|param| param.variadic))
    }

    /// Whether every call that suits `parent` suits this.
    pub(super) fn accepts_calls_to(self, parent: Signature, types: &mut Subtyping<'_>) -> Verdict {
        let (own, inherited) = (self.func, parent.func);
        if own.decl.required_params > inherited.decl.required_params
            || inherited.has(FunctionFlags::RETURNS_REFERENCE) && !own.has(FunctionFlags::RETURNS_REFERENCE)
            || inherited.is_variadic() && !own.is_variadic()
        {
            return Verdict::No;
        }
        let accepts = |position| match (self.param(position), parent.param(position)) {
            (_, None) => Verdict::Yes,
            (Some(own), Some(inherited)) if own.by_reference == inherited.by_reference => {
                match (self.scoped(&own.type_decl).filter(|own| !own.is_mixed()), parent.scoped(&inherited.type_decl)) {
                    (None, _) => Verdict::Yes,
                    (Some(_), None) => Verdict::No,
                    (Some(own), Some(inherited)) => types.is_subtype(inherited, own),
                }
            }
            _ => Verdict::No,
        };
        (0..own.decl.params.len().max(inherited.decl.params.len())).map(accepts).min().unwrap_or(Verdict::Yes)
    }

    pub(super) fn returns_as(self, parent: Signature, types: &mut Subtyping<'_>) -> Verdict {
        match (self.scoped(&self.func.decl.return_type), parent.scoped(&parent.func.decl.return_type)) {
            (_, None) => Verdict::Yes,
            (None, Some(_)) => Verdict::No,
            (Some(own), Some(inherited)) => types.is_subtype(own, inherited),
        }
    }
}

impl fmt::Display for Scoped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |name| Str::new(self.resolve(name).split(|&byte| byte == 0).next().unwrap_or_default());
        let classes = self.type_decl.classes.iter().map(|names| names.iter().map(shown).collect()).collect();
        TypeDecl { classes, ..*self.type_decl }.fmt(f)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decl = self.func.decl;
        write!(f, "{}{}(", if self.func.has(FunctionFlags::RETURNS_REFERENCE) { "& " } else { "" }, self.func)?;
        for (position, param) in (0..).zip(&decl.params) {
            f.write_str(if position > 0 { ", " } else { "" })?;
            if let Some(type_decl) = self.scoped(&param.type_decl) {
                write!(f, "{type_decl} ")?;
            }
            let (reference, spread) =
                (if param.by_reference { "&" } else { "" }, if param.variadic { "..." } else { "" });
            write!(f, "{reference}{spread}${}", param.name)?;
            if position >= decl.required_params && !param.variadic {
                f.write_str(" = ")?;
                match self.func.default_name(position as usize) {
                    Some(name) => f.write_str(name)?,
                    None => write_default(f, param.default.as_ref(), self.func)?,
                }
            }
        }
        f.write_str(")")?;
        self.scoped(&decl.return_type).map_or(Ok(()), |type_decl| write!(f, ": {type_decl}"))
    }
}

fn write_default(f: &mut fmt::Formatter<'_>, default: Option<&Initializer>, func: &Func) -> fmt::Result {
    const SHOWN_BYTES: usize = 10;
    match default {
        None => f.write_str("<default>"),
        Some(Initializer::Code(code)) => write!(f, "{}", code.source),
        Some(Initializer::Value(value)) => match value.view() {
            View::Null => f.write_str("null"),
            View::Bool(value) => write!(f, "{value}"),
            View::Str(text) if func.builtin.is_some() => write!(f, "\"{text}\""),
            View::Str(text) if text.len() > SHOWN_BYTES => write!(f, "'{}...'", text.slice(0..SHOWN_BYTES)),
            View::Str(text) => write!(f, "'{text}'"),
            View::Array(array) => f.write_str(if array.is_empty() { "[]" } else { "[...]" }),
            _ => write!(f, "{}", ops::to_str(value, &mut Diagnostics::new())),
        },
    }
}
