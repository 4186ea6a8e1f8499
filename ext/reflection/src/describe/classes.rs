//! Describing classes and their properties and constants.

use alloc::string::ToString;
use alloc::vec::Vec;

use phpr_engine::bytecode::{ClassKind, Modifiers};
use phpr_engine::class::ClassConstant;
use phpr_engine::prelude::*;

use super::Page;
use crate::class::Reflected;
use crate::enums::backing_value;
use crate::extension::extension_of_class;
use crate::members::declared_properties;
use crate::modifiers;
use crate::property::Member;

impl Page<'_> {
    pub fn class(&mut self, reflected: &Reflected) -> Result {
        let class = reflected.class;
        self.class_heading(reflected);
        let (cases, constants): (Vec<_>, Vec<_>) =
            class.constants.values().copied().partition(|constant| constant.decl.is_case);
        let members = declared_properties(class).map(|property| Member::declared(class, property));
        let (static_properties, properties): (Vec<_>, Vec<_>) =
            members.partition(|member| member.modifiers() & modifiers::STATIC != 0);
        let (static_methods, methods): (Vec<_>, Vec<_>) =
            reflected.methods(self.vm).into_iter().partition(|method| method.func.is_static());
        if !cases.is_empty() {
            self.counted_section("Enum cases", &cases, "", |page, case| page.case(case))?;
        }
        self.counted_section("Constants", &constants, "", |page, constant| page.class_constant(constant))?;
        self.counted_section("Static properties", &static_properties, "", Self::property)?;
        self.counted_section("Static methods", &static_methods, "\n", Self::function)?;
        self.counted_section("Properties", &properties, "", Self::property)?;
        if reflected.object.is_some() {
            self.counted_section("Dynamic properties", &reflected.dynamic_properties(), "", Self::property)?;
        }
        self.counted_section("Methods", &methods, "\n", Self::function)?;
        self.line("}");
        Ok(())
    }

    fn class_heading(&mut self, reflected: &Reflected) {
        let (class, decl) = (reflected.class, reflected.class.decl);
        self.doc_comment(&decl.doc_comment);
        self.start_line(if reflected.object.is_some() { "Object of class" } else { class.capitalized_keyword() });
        self.out.append(" [ ");
        self.origin(class.descriptor.is_some(), false, extension_of_class(self.vm, class));
        self.out.append("> ");
        if !class.is_interface() && (class.implements("Traversable") || class.has_hooked_properties()) {
            self.out.append("<iterateable> ");
        }
        if decl.kind == ClassKind::Class {
            modifiers::keywords(modifiers::of_class(class)).for_each(|keyword| write!(self.out, "{keyword} "));
        }
        write!(self.out, "{} {class}", class.keyword());
        class.parent.iter().for_each(|parent| write!(self.out, " extends {parent}"));
        decl.backing_type.iter().for_each(|backing| write!(self.out, ": {backing}"));
        if !class.interfaces.is_empty() {
            let names: Vec<_> = class.interfaces.iter().map(ToString::to_string).collect();
            write!(self.out, " {} {}", if class.is_interface() { "extends" } else { "implements" }, names.join(", "));
        }
        self.out.append(" ] {\n");
        if class.descriptor.is_none() {
            self.line(format_args!("  @@ {} {}-{}", decl.file, decl.start_line, decl.end_line));
        }
    }

    fn case(&mut self, case: &'static ClassConstant) -> Result {
        self.doc_comment(&case.decl.doc_comment);
        self.start_line(format_args!("Case {}", case.decl.name));
        if let Some(value) = backing_value(self.vm, case)? {
            self.out.append(" = ");
            self.out.append(self.vm.to_str(&value)?);
        }
        self.out.push(b'\n');
        Ok(())
    }

    pub fn class_constant(&mut self, constant: &'static ClassConstant) -> Result {
        let value = self.vm.constant_value(constant)?;
        self.doc_comment(&constant.decl.doc_comment);
        self.start_line("Constant [ ");
        modifiers::keywords(modifiers::of_constant(constant)).for_each(|keyword| write!(self.out, "{keyword} "));
        match (&constant.decl.type_decl, value.as_object()) {
            (Some(declared), _) => write!(self.out, "{declared}"),
            (None, Some(object)) => write!(self.out, "{}", object.class()),
            (None, None) => self.out.append(ops::type_name(&value)),
        }
        write!(self.out, " {}", constant.decl.name);
        self.constant_value(&value)
    }

    pub fn property(&mut self, member: &Member) -> Result {
        let Some(property) = member.declared else {
            self.line(format_args!("Property [ <dynamic> public ${} ]", member.name));
            return Ok(());
        };
        self.doc_comment(&property.decl.doc_comment);
        self.start_line("Property [ ");
        modifiers::keywords(member.modifiers()).for_each(|keyword| write!(self.out, "{keyword} "));
        property.type_decl.iter().for_each(|declared| write!(self.out, "{declared} "));
        write!(self.out, "${}", member.name);
        if member.has_default() {
            self.out.append(" = ");
            match &property.decl.default {
                Some(default) => self.initializer(default),
                None => self.literal(&Value::NULL),
            }
        }
        if property.has_hooks() {
            self.out.append(" {");
            for (hook, name) in [(property.get_hook, "get"), (property.set_hook, "set")] {
                hook.iter().for_each(|hook| {
                    write!(
                        self.out,
                        " {}{name};",
                        if hook.modifiers.contains(Modifiers::FINAL) { "final " } else { "" }
                    )
                });
            }
            self.out.append(" }");
        }
        self.out.append(" ]\n");
        Ok(())
    }
}
