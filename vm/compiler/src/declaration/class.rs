//! Classes, interfaces, traits and enums, with their constants, cases and trait rules.

use alloc::format;
use core::sync::atomic::{AtomicU32, Ordering};

use hashbrown::{HashMap, HashSet};
use phpr_bytecode::{ClassDecl, ClassKind, ConstantDecl, Modifiers, Op, Operand, TraitRule, TypeDecl, Visibility};
use phpr_syntax::ast::{self, Adaptation, Class, Constant, EnumCase, Group, Member, Name, SymbolKind, Text};
use phpr_value::{Str, TagSet};

use super::types::{is_only_for_functions, misfit};
use super::{Context, Target};
use crate::names::{NameBuffer, is_word};
use crate::{Compiler, Result};

/// The class being compiled.
#[derive(Default)]
pub(crate) struct ClassContext<'a> {
    pub decl: ClassDecl,
    pub members: &'a [Member<'a>],
    pub constant_numbers: HashMap<Text<'a>, usize>,
    /// The property whose default or hooks are being compiled.
    pub property: Option<Text<'a>>,
    pub(super) property_type: Option<TypeDecl>,
    pub(super) property_is_backed: bool,
    pub(super) property_names: HashSet<Text<'a>>,
    pub(super) method_names: HashSet<NameBuffer>,
}

pub(super) fn capitalized_kind_name(kind: ClassKind) -> alloc::string::String {
    let (first, rest) = kind.keyword().split_at(1);
    first.to_ascii_uppercase() + rest
}

/// Declarations are large and last as long as their script, so their lists get no spare room.
fn reserve_members(decl: &mut ClassDecl, members: &[Member]) {
    let (mut methods, mut properties, mut constants) = (0, 0, 0);
    for member in members {
        match member {
            Member::Method(_) => methods += 1,
            Member::Properties(group) => properties += group.items.len(),
            Member::Constants(group) => constants += group.items.len(),
            Member::Case(_) => constants += 1,
            Member::TraitUse { .. } => {}
        }
    }
    decl.methods.reserve_exact(methods);
    decl.properties.reserve_exact(properties);
    decl.constants.reserve_exact(constants);
}

/// Tells apart anonymous classes on one line, also across `eval`s, which share a file name and a line.
fn next_anonymous_number() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    #[cfg(target_has_atomic = "32")]
    return NEXT.fetch_add(1, Ordering::Relaxed);
    #[cfg(not(target_has_atomic = "32"))]
    {
        let number = NEXT.load(Ordering::Relaxed);
        NEXT.store(number.wrapping_add(1), Ordering::Relaxed);
        number
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn current_class(&self) -> &ClassContext<'a> {
        self.class.as_ref().expect("members are compiled inside their class")
    }

    pub(super) fn current_class_mut(&mut self) -> &mut ClassContext<'a> {
        self.class.as_mut().expect("members are compiled inside their class")
    }

    pub(crate) fn class_statement(&mut self, class: &'a Class<'a>) -> Result<u32> {
        let number = self.class_declaration(class)?;
        self.perform(Op::DeclareClass, [Operand::Number(number)]);
        Ok(number)
    }

    /// Adds the class to the current body's table, and returns its number there.
    pub(crate) fn class_declaration(&mut self, class: &'a Class<'a>) -> Result<u32> {
        self.line = class.start_line;
        let mut decl = self.class_heading(class)?;
        self.options.allocate_for_script(|| reserve_members(&mut decl, class.members));
        let outer_class = self.class.replace(ClassContext { decl, members: class.members, ..ClassContext::default() });
        // Constant expressions in the class are not inside the function that declares it.
        let outer_function = (self.body.function.take(), core::mem::take(&mut self.body.function_name));
        let outer_flags = core::mem::take(&mut self.body.decl.flags);

        self.current_class_mut().decl.attributes = self.attributes(class.attributes, Target::CLASS, Target::empty())?;
        self.check_class_attributes()?;
        self.current_class_mut().decl.backing_type = self.backing_type(class)?;
        class.members.iter().try_for_each(|member| self.member(member))?;

        self.body.decl.flags = outer_flags;
        (self.body.function, self.body.function_name) = outer_function;
        let context = core::mem::replace(&mut self.class, outer_class);
        self.line = class.start_line;
        let classes = &mut self.body.tables().classes;
        classes.extend(context.map(|context| context.decl));
        Ok(classes.len() as u32 - 1)
    }

    fn class_heading(&mut self, class: &Class<'a>) -> Result<ClassDecl> {
        let (kind, role) = match class.kind {
            ast::ClassKind::Class => (ClassKind::Class, "a class name"),
            ast::ClassKind::Interface => (ClassKind::Interface, "an interface name"),
            ast::ClassKind::Trait => (ClassKind::Trait, "a trait name"),
            ast::ClassKind::Enum => (ClassKind::Enum, "an enum name"),
        };
        let mut name = None;
        if let Some(short_name) = class.name {
            if self.class.is_some() {
                fail!(self, "Class declarations may not be nested");
            }
            self.check_class_name(short_name, role)?;
            name = Some(self.declare_symbol(SymbolKind::Class, short_name)?);
        }
        let parent = class.parent.map(|parent| self.resolve_absolute_class(&parent, "class name")).transpose()?;
        let interfaces = self.resolve_absolute_classes(class.interfaces, "interface name")?;
        let name = name.unwrap_or_else(|| {
            let base = parent.as_ref().or(interfaces.first()).map_or(&b"class"[..], |base| base);
            let number = self.next_anonymous_number.unwrap_or_else(next_anonymous_number);
            self.next_anonymous_number = self.next_anonymous_number.and(Some(number.wrapping_add(1)));
            let position = format!(":{}${number:x}", class.start_line);
            Str::intern([base, b"@anonymous\0", &self.file, position.as_bytes()].concat())
        });
        Ok(ClassDecl {
            name,
            kind,
            modifiers: if kind == ClassKind::Enum { Modifiers::FINAL } else { super::modifiers(class.modifiers) },
            anonymous: class.name.is_none(),
            parent,
            interfaces,
            file: self.file.clone(),
            start_line: class.start_line,
            end_line: class.end_line,
            doc_comment: super::doc_comment(class.doc_comment),
            ..ClassDecl::default()
        })
    }

    fn backing_type(&mut self, class: &Class) -> Result<Option<TypeDecl>> {
        match self.optional_type(class.backing_type.as_ref())? {
            Some(declared) if declared != TypeDecl::of(TagSet::INT) && declared != TypeDecl::of(TagSet::STR) => {
                fail!(self, "Enum backing type must be int or string, {declared} given")
            }
            declared => Ok(declared),
        }
    }

    fn member(&mut self, member: &'a Member<'a>) -> Result<()> {
        match *member {
            Member::Method(method) => self.method(method),
            Member::Properties(group) => self.properties(group),
            Member::Constants(group) => {
                group.items.iter().try_for_each(|constant| self.declare_constant(group, constant))
            }
            Member::Case(case) => self.enum_case(case),
            Member::TraitUse { traits, adaptations } => self.trait_use(traits, adaptations),
        }
    }

    fn declare_constant(&mut self, group: &Group<'a, Constant<'a>>, constant: &Constant<'a>) -> Result<()> {
        self.line = group.line;
        let type_decl = self.optional_type(group.declared_type.as_ref())?;
        let (class, name) = (self.current_class().decl.name.clone(), constant.name);
        if let Some(declared) = type_decl.as_ref().filter(|declared| is_only_for_functions(declared)) {
            fail!(self, "Class constant {class}::{name} cannot have type {declared}");
        }
        if group.modifiers.contains(ast::Modifiers::PRIVATE | ast::Modifiers::FINAL) {
            fail!(self, "Private constant {class}::{name} cannot be final as it is not visible to other classes");
        }
        let mut value = self.initializer(&constant.value, Context::Member)?;
        if let Some(declared) = &type_decl
            && let Some(value) = misfit(declared, &mut value)
        {
            fail!(
                self,
                "Cannot use {} as value for class constant {class}::{name} of type {declared}",
                phpr_value::ops::type_name(value)
            );
        }
        let decl = ConstantDecl {
            visibility: super::visibility(group.modifiers),
            modifiers: super::modifiers(group.modifiers),
            type_decl,
            value: Some(value),
            line: constant.line,
            doc_comment: super::doc_comment(constant.doc_comment),
            ..ConstantDecl::default()
        };
        self.add_constant(name, group.attributes, decl)
    }

    fn enum_case(&mut self, case: &EnumCase<'a>) -> Result<()> {
        self.line = case.line;
        let (class, name) = (&self.current_class().decl, case.name);
        match (&class.backing_type, case.value) {
            _ if class.kind != ClassKind::Enum => fail!(self, "Case can only be used in enums"),
            (Some(_), None) => fail!(self, "Case {name} of backed enum {} must have a value", class.name),
            (None, Some(_)) => fail!(self, "Case {name} of non-backed enum {} must not have a value", class.name),
            _ => {}
        }
        let value = case.value.map(|value| self.initializer(value, Context::Member)).transpose()?;
        let doc_comment = super::doc_comment(case.doc_comment);
        let decl = ConstantDecl { value, is_case: true, line: case.line, doc_comment, ..ConstantDecl::default() };
        self.add_constant(name, case.attributes, decl)
    }

    fn add_constant(&mut self, name: Text<'a>, attributes: ast::Attributes<'a>, decl: ConstantDecl) -> Result<()> {
        let class = self.current_class();
        if class.decl.kind == ClassKind::Interface && decl.visibility != Visibility::Public {
            fail!(self, "Access type for interface constant {}::{name} must be public", class.decl.name);
        }
        if is_word(name, "class") {
            fail!(self, "A class constant must not be called 'class'; it is reserved for class name fetching");
        }
        if class.constant_numbers.contains_key(name) {
            fail!(self, "Cannot redefine class constant {}::{name}", class.decl.name);
        }
        let attributes = self.attributes(attributes, Target::CLASS_CONSTANT, Target::empty())?;
        let class = self.current_class_mut();
        class.constant_numbers.insert(name, class.decl.constants.len());
        class.decl.constants.push(ConstantDecl { name: Str::intern(name), attributes, ..decl });
        Ok(())
    }

    fn trait_use(&mut self, traits: &[Name], adaptations: &[Adaptation]) -> Result<()> {
        self.line = traits[0].line;
        let class = &self.current_class().decl;
        if class.kind == ClassKind::Interface {
            fail!(self, "Cannot use traits inside of interfaces. {} is used in {}", traits[0].text, class.name);
        }
        let traits = self.resolve_absolute_classes(traits, "trait name")?;
        self.current_class_mut().decl.traits.extend(traits);
        for adaptation in adaptations {
            let rule = self.trait_rule(adaptation)?;
            self.current_class_mut().decl.trait_rules.push(rule);
        }
        Ok(())
    }

    fn trait_rule(&self, adaptation: &Adaptation) -> Result<TraitRule> {
        Ok(match *adaptation {
            Adaptation::Precedence { source, method, instead_of } => TraitRule::InsteadOf {
                trait_name: self.resolve_absolute_class(&source, "trait name")?,
                method: Str::intern(method),
                excluded: self.resolve_absolute_classes(instead_of, "trait name")?,
            },
            Adaptation::Alias { modifiers: ast::Modifiers::STATIC, .. } => {
                fail!(self, "Cannot use \"static\" as method modifier in trait alias")
            }
            Adaptation::Alias { modifiers: ast::Modifiers::ABSTRACT, .. } => {
                fail!(self, "Cannot use \"abstract\" as method modifier in trait alias")
            }
            Adaptation::Alias { source, method, modifiers, alias } => TraitRule::Alias {
                trait_name: source.map(|source| self.resolve_absolute_class(&source, "trait name")).transpose()?,
                method: Str::intern(method),
                alias: alias.map(Str::intern),
                visibility: super::written_visibility(modifiers),
                is_final: modifiers.contains(ast::Modifiers::FINAL),
            },
        })
    }
}
