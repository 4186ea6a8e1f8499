//! Namespaces, imports, and what names resolve to.

use alloc::format;
use alloc::vec::Vec;

use bstr::{BStr, ByteSlice};
use hashbrown::{HashMap, HashSet};
use phpr_bytecode::{ClassKind, FunctionFlags, RelativeClass};
use phpr_syntax::ast::{FunctionKind, Import, Name, NameKind, SymbolKind, Text};
use phpr_value::Str;
use smallvec::SmallVec;

use crate::{Compiler, Result};

const RESERVED_CLASS_NAMES: &[&str] = &[
    "bool", "false", "float", "int", "null", "parent", "self", "static", "string", "true", "void", "never", "iterable",
    "object", "mixed", "array", "callable",
];

const SUPERGLOBALS: &[&str] =
    &["GLOBALS", "_GET", "_POST", "_COOKIE", "_FILES", "_SERVER", "_ENV", "_REQUEST", "_SESSION"];

pub(crate) type NameBuffer = SmallVec<[u8; 64]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NamespaceStyle {
    Bracketed,
    Unbracketed,
}

#[derive(Default)]
pub(crate) struct Namespace<'a> {
    pub name: Option<Text<'a>>,
    /// How the file declares its namespaces, once it has declared one.
    pub style: Option<NamespaceStyle>,
    pub is_open: bool,
    imports: HashMap<(SymbolKind, NameBuffer), Text<'a>>,
    /// What the file has declared so far, which an import may not shadow.
    declared: HashSet<(SymbolKind, NameBuffer)>,
}

impl<'a> Namespace<'a> {
    pub(crate) fn enter(&mut self, name: Option<Text<'a>>) {
        self.name = name;
        self.imports.clear();
        self.declared.clear();
    }

    pub(crate) fn import(&self, kind: SymbolKind, alias: &[u8]) -> Option<Text<'a>> {
        if self.imports.is_empty() { None } else { self.imports.get(&symbol_key(kind, alias)).copied() }
    }

    pub(crate) fn qualify(&self, name: &[u8]) -> NameBuffer {
        self.name.map_or_else(|| name.into(), |namespace| join(namespace, name))
    }
}

/// A function or a constant. Unless imported or qualified, a name in a namespace falls back to the global one.
pub(crate) struct ResolvedName {
    pub name: Str,
    pub fallback: Option<Str>,
}

pub(crate) fn join(namespace: &[u8], name: &[u8]) -> NameBuffer {
    let mut joined = NameBuffer::from_slice(namespace);
    joined.push(b'\\');
    joined.extend_from_slice(name);
    joined
}

pub(crate) fn lowercase(name: &[u8]) -> NameBuffer {
    let mut lower = NameBuffer::from_slice(name);
    lower.make_ascii_lowercase();
    lower
}

/// Only the last part of a constant's name is case-sensitive.
fn symbol_key(kind: SymbolKind, name: &[u8]) -> (SymbolKind, NameBuffer) {
    let mut key = NameBuffer::from_slice(name);
    let exact = if kind == SymbolKind::Constant { last_segment(name).len() } else { 0 };
    key[..name.len() - exact].make_ascii_lowercase();
    (kind, key)
}

pub(crate) fn last_segment(name: &[u8]) -> &[u8] {
    name.iter().rposition(|&byte| byte == b'\\').map_or(name, |separator| &name[separator + 1..])
}

#[inline]
pub(crate) fn is_word(name: &[u8], word: &str) -> bool {
    name.eq_ignore_ascii_case(word.as_bytes())
}

pub(crate) fn is_superglobal(name: &[u8]) -> bool {
    matches!(name, [b'_' | b'G', ..]) && SUPERGLOBALS.iter().any(|known| known.as_bytes() == name)
}

fn is_reserved_class_name(name: &[u8]) -> bool {
    let name = last_segment(name);
    RESERVED_CLASS_NAMES.iter().any(|reserved| is_word(name, reserved))
}

pub(crate) fn relative_class(name: &[u8]) -> Option<RelativeClass> {
    let classes = [RelativeClass::SelfClass, RelativeClass::Parent, RelativeClass::Static];
    classes.into_iter().find(|&class| is_word(name, relative_keyword(class)))
}

pub(crate) fn relative_keyword(class: RelativeClass) -> &'static str {
    match class {
        RelativeClass::SelfClass => "self",
        RelativeClass::Parent => "parent",
        RelativeClass::Static => "static",
    }
}

/// The class that `name` stands for, if it is `self`, `parent` or `static`.
pub(crate) fn relative_name(name: &Name) -> Option<RelativeClass> {
    relative_class(name.text).filter(|_| name.kind != NameKind::FullyQualified)
}

impl<'a> Compiler<'a> {
    /// Applies the class imports to a name's first segment, or else puts it in the current namespace.
    fn resolve_path(&self, name: &Name) -> Str {
        let text: &[u8] = name.text;
        let first = &text[..text.find_byte(b'\\').unwrap_or(text.len())];
        match name.kind {
            NameKind::FullyQualified => Str::intern(text),
            NameKind::Plain if let Some(import) = self.namespace.import(SymbolKind::Class, first) => {
                Str::intern(if first.len() == text.len() {
                    NameBuffer::from_slice(import)
                } else {
                    join(import, &text[first.len() + 1..])
                })
            }
            _ => Str::intern(self.namespace.qualify(text)),
        }
    }

    pub(crate) fn resolve_class(&self, name: &Name) -> Result<Str> {
        match (relative_class(name.text), name.kind) {
            (None, _) => Ok(self.resolve_path(name)),
            (Some(_), NameKind::Plain) => Ok(Str::intern(name.text)),
            (Some(_), NameKind::FullyQualified) => fail!(self, "'\\{}' is an invalid class name", name.text),
            (Some(_), NameKind::Relative) => fail!(self, "'namespace\\{}' is an invalid class name", name.text),
        }
    }

    /// Resolves a name where `self` and its kin make no sense. `role` is for the error.
    pub(crate) fn resolve_absolute_class(&self, name: &Name, role: &str) -> Result<Str> {
        if relative_name(name).is_some() {
            fail!(self, "Cannot use \"{}\" as {role}, as it is reserved", name.text);
        }
        self.resolve_class(name)
    }

    pub(crate) fn resolve_symbol(&self, kind: SymbolKind, name: &Name) -> ResolvedName {
        if name.kind != NameKind::Plain || name.text.contains(&b'\\') {
            return ResolvedName { name: self.resolve_path(name), fallback: None };
        }
        match self.namespace.import(kind, name.text) {
            Some(import) => ResolvedName { name: Str::intern(import), fallback: None },
            None => ResolvedName {
                name: Str::intern(self.namespace.qualify(name.text)),
                fallback: self.namespace.name.map(|_| Str::intern(name.text)),
            },
        }
    }

    /// Whether `self` is the same class, or none, every time this code runs.
    pub(crate) fn is_scope_known(&self) -> bool {
        let kind = self.body.function.map(|function| function.kind);
        !matches!(kind, Some(FunctionKind::Closure | FunctionKind::Arrow))
            && !self.body.has(FunctionFlags::CLOSURE)
            && self.class.as_ref().map_or(kind.is_some(), |class| class.decl.kind != ClassKind::Trait)
    }

    pub(crate) fn check_relative_class(&self, relative: RelativeClass) -> Result<()> {
        match &self.class {
            _ if !self.is_scope_known() => Ok(()),
            None => fail!(self, "Cannot use \"{}\" when no class scope is active", relative_keyword(relative)),
            Some(class) if relative == RelativeClass::Parent && class.decl.parent.is_none() => {
                fail!(self, "Cannot use \"parent\" when current class scope has no parent")
            }
            Some(_) => Ok(()),
        }
    }

    /// The name of the class that `relative` means, if that is fixed.
    pub(crate) fn known_class_name(&self, relative: RelativeClass) -> Option<Str> {
        let class = &self.class.as_ref().filter(|_| self.is_scope_known())?.decl;
        match relative {
            RelativeClass::SelfClass => Some(class.name.clone()),
            RelativeClass::Parent => class.parent.clone(),
            RelativeClass::Static => None,
        }
    }

    pub(crate) fn check_class_name(&mut self, name: &[u8], role: &str) -> Result<()> {
        if is_reserved_class_name(name) {
            fail!(self, "Cannot use \"{}\" as {role} as it is reserved", BStr::new(name));
        }
        if name == b"_" {
            self.deprecate(format!("Using \"_\" as {role} is deprecated since 8.4"));
        }
        Ok(())
    }

    /// The full name of something that the file declares.
    pub(crate) fn declare_symbol(&mut self, kind: SymbolKind, short_name: Text) -> Result<Str> {
        let name = Str::intern(self.namespace.qualify(short_name));
        let key = symbol_key(kind, &name);
        if self.namespace.import(kind, short_name).is_some_and(|import| symbol_key(kind, import) != key) {
            match kind {
                SymbolKind::Class => fail!(self, "Cannot redeclare class {name} (previously declared as local import)"),
                SymbolKind::Function => {
                    fail!(self, "Cannot redeclare function {name}() (previously declared as local import)")
                }
                SymbolKind::Constant => fail!(self, "Cannot declare const {name} because the name is already in use"),
            }
        }
        self.namespace.declared.insert(key);
        Ok(name)
    }

    pub(crate) fn import(&mut self, import: &Import<'a>) -> Result<()> {
        let Import { kind, name, alias } = *import;
        let short_name = BStr::new(last_segment(name));
        if alias.is_none() && short_name == name && self.namespace.name.is_none() {
            self.warn(format!("The use statement with non-compound name '{name}' has no effect"));
        }
        let alias = alias.unwrap_or(short_name);
        if kind == SymbolKind::Class && is_reserved_class_name(alias) {
            fail!(self, "Cannot use {name} as {alias} because '{alias}' is a special class name");
        }
        let shadowed = self.namespace.qualify(alias);
        let shadows =
            self.namespace.declared.contains(&symbol_key(kind, &shadowed)) && !name.eq_ignore_ascii_case(&shadowed);
        if shadows || self.namespace.imports.insert(symbol_key(kind, alias), name).is_some() {
            let what = match kind {
                SymbolKind::Class => "",
                SymbolKind::Function => " function",
                SymbolKind::Constant => " const",
            };
            fail!(self, "Cannot use{what} {name} as {alias} because the name is already in use");
        }
        Ok(())
    }

    pub(crate) fn resolve_absolute_classes(&self, names: &[Name], role: &str) -> Result<Vec<Str>> {
        names.iter().map(|name| self.resolve_absolute_class(name, role)).collect()
    }
}
