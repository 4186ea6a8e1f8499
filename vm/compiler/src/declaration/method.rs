//! Methods.

use phpr_bytecode::{ClassKind, Modifiers, TypeDecl, Visibility};
use phpr_syntax::ast::{Body, Function};
use phpr_value::{Str, TagSet};

use super::class::capitalized_kind_name;
use super::function::heading;
use crate::names::{is_word, lowercase};
use crate::{Compiler, Result};

impl<'a> Compiler<'a> {
    pub(super) fn method(&mut self, method: &'a Function<'a>) -> Result<()> {
        self.line = method.start_line;
        let mut decl = heading(method, Str::intern(method.name));
        if decl.visibility == Visibility::Private
            && decl.modifiers.contains(Modifiers::FINAL)
            && !is_word(method.name, "__construct")
        {
            self.compile_warning("Private methods cannot be final as they are never overridden by other classes");
        }
        self.check_method_modifiers(method, decl.visibility, decl.modifiers)?;
        let class = self.current_class_mut();
        if class.decl.kind == ClassKind::Interface {
            decl.modifiers |= Modifiers::ABSTRACT;
        }
        if !class.method_names.insert(lowercase(method.name)) {
            fail!(self, "Cannot redeclare {}::{}()", self.current_class().decl.name, method.name);
        }
        if is_word(method.name, "__toString") {
            decl.return_type = Some(TypeDecl::of(TagSet::STR));
        }
        let (decl, _) = self.function(method, decl)?;
        self.line = method.start_line;
        self.check_magic_method(&decl)?;
        self.current_class_mut().decl.methods.push(decl);
        Ok(())
    }

    fn check_method_modifiers(&self, method: &Function, visibility: Visibility, modifiers: Modifiers) -> Result<()> {
        let class = &self.current_class().decl;
        let (class_name, name) = (&class.name, method.name);
        let is_abstract = modifiers.contains(Modifiers::ABSTRACT);
        match class.kind {
            ClassKind::Interface if visibility != Visibility::Public => {
                fail!(self, "Access type for interface method {class_name}::{name}() must be public")
            }
            ClassKind::Interface if modifiers.contains(Modifiers::FINAL) => {
                fail!(self, "Interface method {class_name}::{name}() must not be final")
            }
            ClassKind::Interface | ClassKind::Enum if is_abstract => {
                fail!(self, "{} method {class_name}::{name}() must not be abstract", capitalized_kind_name(class.kind))
            }
            ClassKind::Class if is_abstract && class.anonymous => {
                fail!(self, "Anonymous class method {name}() must not be abstract")
            }
            ClassKind::Class if is_abstract && !class.modifiers.contains(Modifiers::ABSTRACT) => {
                fail!(
                    self,
                    "Class {class_name} declares abstract method {name}() and must therefore be declared abstract"
                )
            }
            _ => {}
        }
        let has_body = !matches!(method.body, Body::Absent);
        let why_abstract = match class.kind {
            ClassKind::Interface => "Interface",
            _ if is_abstract => "Abstract",
            _ if has_body => return Ok(()),
            _ => fail!(self, "Non-abstract method {class_name}::{name}() must contain body"),
        };
        if visibility == Visibility::Private && class.kind != ClassKind::Trait {
            fail!(self, "{why_abstract} function {class_name}::{name}() cannot be declared private");
        }
        if has_body {
            fail!(self, "{why_abstract} function {class_name}::{name}() cannot contain body");
        }
        Ok(())
    }
}
