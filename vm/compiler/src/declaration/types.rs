//! Type declarations, and the redundancies that PHP rejects in them.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use phpr_bytecode::{Initializer, PseudoTypes, RelativeClass, TypeDecl};
use phpr_syntax::ast::{Name, NameKind, SymbolKind, Type};
use phpr_value::{Str, TagSet, Value};

use crate::names::{is_word, lowercase, relative_name};
use crate::{Compiler, Result};

fn builtin_type(name: &[u8]) -> Option<TypeDecl> {
    const PLAIN: [(&str, TagSet, PseudoTypes); 14] = [
        ("string", TagSet::STR, PseudoTypes::empty()),
        ("int", TagSet::INT, PseudoTypes::empty()),
        ("array", TagSet::ARRAY, PseudoTypes::empty()),
        ("bool", TagSet::BOOL, PseudoTypes::empty()),
        ("void", TagSet::NULL, PseudoTypes::VOID),
        ("float", TagSet::FLOAT, PseudoTypes::empty()),
        ("mixed", TagSet::MIXED, PseudoTypes::empty()),
        ("null", TagSet::NULL, PseudoTypes::empty()),
        ("false", TagSet::FALSE, PseudoTypes::empty()),
        ("true", TagSet::TRUE, PseudoTypes::empty()),
        ("object", TagSet::OBJECT, PseudoTypes::empty()),
        ("never", TagSet::EMPTY, PseudoTypes::NEVER),
        ("callable", TagSet::EMPTY, PseudoTypes::CALLABLE),
        ("static", TagSet::EMPTY, PseudoTypes::STATIC),
    ];
    match PLAIN.iter().find(|(word, ..)| is_word(name, word)) {
        Some(&(_, tags, pseudo)) => Some(TypeDecl { tags, pseudo, classes: Vec::new() }),
        None => is_word(name, "iterable").then(|| TypeDecl {
            tags: TagSet::ARRAY,
            pseudo: PseudoTypes::ITERABLE,
            classes: vec![vec![Str::intern("Traversable")]],
        }),
    }
}

fn is_mixed(declared: &TypeDecl) -> bool {
    declared.tags == TagSet::MIXED
}

fn is_subset(small: &[Str], large: &[Str]) -> bool {
    small.iter().all(|name| large.iter().any(|other| other.eq_ignore_ascii_case(name)))
}

fn spell_intersection(names: &[Str]) -> String {
    format!("{}", TypeDecl { classes: vec![names.to_vec()], ..TypeDecl::default() })
}

pub(super) fn is_intersection(declared: &TypeDecl) -> bool {
    declared.tags.is_empty() && matches!(&declared.classes[..], [names] if names.len() > 1)
}

pub(super) fn is_only_for_functions(declared: &TypeDecl) -> bool {
    declared.pseudo.intersects(PseudoTypes::VOID | PseudoTypes::NEVER | PseudoTypes::CALLABLE)
}

/// Converts a literal default for its type, or else returns the value that does not fit.
pub(super) fn misfit<'i>(declared: &TypeDecl, default: &'i mut Initializer) -> Option<&'i Value> {
    let Initializer::Value(value) = default else { return None };
    match value.as_int() {
        _ if declared.tags.has(value.tag()) => None,
        Some(number) if declared.tags.overlaps(TagSet::FLOAT) => {
            *value = Value::float(number as f64);
            None
        }
        _ => Some(value),
    }
}

impl Compiler<'_> {
    pub(super) fn optional_type(&mut self, written: Option<&Type>) -> Result<Option<TypeDecl>> {
        written.map(|written| self.type_declaration(written)).transpose()
    }

    pub(super) fn type_declaration(&mut self, written: &Type) -> Result<TypeDecl> {
        let declared = match written {
            Type::Named(name) => return self.named_type(name),
            Type::Intersection(names) => return self.intersection_type(names),
            Type::Union(members) => self.union_type(members)?,
            Type::Nullable(name) => {
                let declared = self.named_type(name)?;
                if is_mixed(&declared) {
                    fail!(self, "Type mixed cannot be marked as nullable since mixed already includes null");
                }
                if declared == TypeDecl::of(TagSet::NULL) {
                    fail!(self, "null cannot be marked as nullable");
                }
                TypeDecl { tags: declared.tags.or(TagSet::NULL), ..declared }
            }
        };
        if declared.pseudo.contains(PseudoTypes::VOID) {
            fail!(self, "Void can only be used as a standalone type");
        }
        if declared.pseudo.contains(PseudoTypes::NEVER) {
            fail!(self, "never can only be used as a standalone type");
        }
        Ok(declared)
    }

    fn named_type(&mut self, name: &Name) -> Result<TypeDecl> {
        let is_keyword = || ["array", "callable", "static"].iter().any(|word| is_word(name.text, word));
        if let Some(builtin) = builtin_type(name.text).filter(|_| name.kind == NameKind::Plain || !is_keyword()) {
            if name.kind != NameKind::Plain {
                fail!(self, "Type declaration '{}' must be unqualified", bstr::BStr::new(&lowercase(name.text)));
            }
            if builtin.pseudo == PseudoTypes::STATIC && self.class.is_none() {
                self.check_relative_class(RelativeClass::Static)?;
            }
            return Ok(builtin);
        }
        let mut class = self.resolve_class(name)?;
        if let Some(relative) = relative_name(name) {
            self.check_relative_class(relative)?;
            let is_anonymous =
                relative == RelativeClass::SelfClass && self.class.as_ref().is_some_and(|class| class.decl.anonymous);
            class = self.known_class_name(relative).filter(|_| !is_anonymous).unwrap_or(class);
        } else {
            self.check_class_name(&class, "a type name")?;
            self.warn_of_confusable_type(name, &class);
        }
        Ok(TypeDecl { classes: vec![vec![class]], ..TypeDecl::default() })
    }

    fn warn_of_confusable_type(&mut self, name: &Name, class: &Str) {
        let meant = match &**name.text {
            b"boolean" => Some("bool"),
            b"integer" => Some("int"),
            b"double" => Some("float"),
            b"resource" => None,
            _ => return,
        };
        if name.kind != NameKind::Plain || self.namespace.import(SymbolKind::Class, name.text).is_some() {
            return;
        }
        let problem = match meant {
            Some(meant) => format!("will be interpreted as a class name. Did you mean \"{meant}\"?"),
            None => "is not a supported builtin type and will be interpreted as a class name.".into(),
        };
        let import = if self.namespace.name.is_some() { " or import the class with \"use\"" } else { "" };
        self.compile_warning(format!(
            "\"{}\" {problem} Write \"\\{class}\"{import} to suppress this warning",
            name.text
        ));
    }

    fn intersection_type(&mut self, written: &[Name]) -> Result<TypeDecl> {
        let mut names: Vec<Str> = Vec::with_capacity(written.len());
        for name in written {
            let member = self.named_type(name)?;
            let class = match &member.classes[..] {
                [class] if member.tags.is_empty() && crate::names::relative_class(&class[0]).is_none() => &class[0],
                _ => fail!(self, "Type {member} cannot be part of an intersection type"),
            };
            if names.iter().any(|earlier| earlier.eq_ignore_ascii_case(class)) {
                fail!(self, "Duplicate type {class} is redundant");
            }
            names.push(class.clone());
        }
        Ok(TypeDecl { classes: vec![names], ..TypeDecl::default() })
    }

    fn union_type(&mut self, members: &[Type]) -> Result<TypeDecl> {
        let mut union = TypeDecl::default();
        let mut names_a_class = false;
        for member in members {
            let member = self.type_declaration(member)?;
            if is_mixed(&member) {
                fail!(self, "Type mixed can only be used as a standalone type");
            }
            let has_void = (union.pseudo | member.pseudo).contains(PseudoTypes::VOID);
            let pseudo = (union.pseudo & member.pseudo) - PseudoTypes::ITERABLE;
            let repeated = TypeDecl { tags: union.tags.and(member.tags), pseudo, classes: Vec::new() };
            if repeated != TypeDecl::default() && !(has_void && pseudo.is_empty()) {
                fail!(self, "Duplicate type {repeated} is redundant");
            }
            if [union.tags.and(TagSet::BOOL), member.tags]
                .iter()
                .all(|tags| tags.within(TagSet::BOOL) && !tags.is_empty())
            {
                fail!(self, "Type contains both true and false, bool must be used instead");
            }
            for names in &member.classes {
                union.classes.iter().try_for_each(|earlier| self.check_not_redundant(earlier, names))?;
            }
            names_a_class |=
                !member.classes.is_empty() && member.pseudo.is_empty() || member.pseudo == PseudoTypes::STATIC;
            union.tags = union.tags.or(member.tags);
            union.pseudo |= member.pseudo;
            union.classes.extend(member.classes);
        }
        if names_a_class && union.tags.overlaps(TagSet::OBJECT) {
            fail!(self, "Type {union} contains both object and a class type, which is redundant");
        }
        Ok(union)
    }

    fn check_not_redundant(&self, earlier: &[Str], later: &[Str]) -> Result<()> {
        let (small, large) = if later.len() < earlier.len() { (later, earlier) } else { (earlier, later) };
        if !is_subset(small, large) {
            return Ok(());
        }
        let (small_text, large_text) = (spell_intersection(small), spell_intersection(large));
        match large.len() {
            1 => fail!(self, "Duplicate type {large_text} is redundant"),
            length if length == small.len() => fail!(self, "Type {large_text} is redundant with type {small_text}"),
            _ => fail!(self, "Type {large_text} is redundant as it is more restrictive than type {small_text}"),
        }
    }
}
