//! Functions, classes and their members.

use phpr_syntax::ast::{
    Adaptation, Arguments, Attributes, Body, Class, ClassKind, Function, FunctionKind, Group, Member, Modifiers,
    Parameter, Type,
};

use super::Printer;

const KEYWORDS: [(Modifiers, &str); 10] = [
    (Modifiers::PUBLIC, "public "),
    (Modifiers::PROTECTED, "protected "),
    (Modifiers::PRIVATE, "private "),
    (Modifiers::PUBLIC_SET, "public(set) "),
    (Modifiers::PROTECTED_SET, "protected(set) "),
    (Modifiers::PRIVATE_SET, "private(set) "),
    (Modifiers::STATIC, "static "),
    (Modifiers::ABSTRACT, "abstract "),
    (Modifiers::FINAL, "final "),
    (Modifiers::READONLY, "readonly "),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Inline,
    OwnLines,
}

fn public_by_default(modifiers: Modifiers) -> Modifiers {
    if modifiers.intersects(Modifiers::VISIBILITY) { modifiers } else { modifiers | Modifiers::PUBLIC }
}

impl Printer<'_> {
    fn modifiers(&mut self, modifiers: Modifiers) -> &mut Self {
        KEYWORDS
            .into_iter()
            .fold(self, |printer, (modifier, keyword)| printer.put_if(modifiers.contains(modifier), keyword))
    }

    fn attributes(&mut self, groups: Attributes, layout: Layout) -> &mut Self {
        for &group in groups {
            self.put("#[").joined(group, ", ", |printer, attribute| {
                attribute.arguments.into_iter().fold(printer.name(&attribute.name), Self::arguments)
            });
            match layout {
                Layout::Inline => self.put("] "),
                Layout::OwnLines => self.put("]\n").indent(),
            };
        }
        self
    }

    fn declared_type(&mut self, declared: &Type) -> &mut Self {
        match *declared {
            Type::Named(name) => self.name(&name),
            Type::Nullable(name) => self.put("?").name(&name),
            Type::Union(members) => self.joined(members, "|", Self::declared_type),
            Type::Intersection(names) => self.joined(names, "&", Self::name),
        }
    }

    fn leading_type(&mut self, declared: &Option<Type>) -> &mut Self {
        declared.iter().fold(self, |printer, declared| printer.declared_type(declared).put(" "))
    }

    fn trailing_type(&mut self, declared: &Option<Type>) -> &mut Self {
        declared.iter().fold(self, |printer, declared| printer.put(": ").declared_type(declared))
    }

    fn parameter(&mut self, parameter: &Parameter) -> &mut Self {
        self.attributes(parameter.attributes, Layout::Inline).modifiers(parameter.modifiers);
        self.leading_type(&parameter.declared_type)
            .put_if(parameter.by_reference, "&")
            .put_if(parameter.variadic, "...");
        self.put("$").put(parameter.name).prefixed(" = ", parameter.default).hooks(parameter.hooks)
    }

    fn hooks(&mut self, hooks: Option<&[Function]>) -> &mut Self {
        let Some(hooks) = hooks else { return self };
        self.braced(|printer| printer.joined(hooks, "", |printer, hook| printer.indent().function(hook).put("\n")))
    }

    pub(super) fn function(&mut self, function: &Function) -> &mut Self {
        let kind = function.kind;
        let is_closure = matches!(kind, FunctionKind::Closure | FunctionKind::Arrow);
        self.attributes(function.attributes, if is_closure { Layout::Inline } else { Layout::OwnLines });
        self.modifiers(if kind == FunctionKind::Method {
            public_by_default(function.modifiers)
        } else {
            function.modifiers
        });
        self.put(match kind {
            FunctionKind::Hook => "",
            FunctionKind::Arrow => "fn",
            _ => "function ",
        });
        self.put_if(function.returns_reference, "&").put(function.name);
        if let Some(parameters) = function.parameters {
            self.put("(").joined(parameters, ", ", Self::parameter).put(")");
        }
        if !function.captures.is_empty() {
            self.put(" use(").joined(function.captures, ", ", |printer, capture| {
                printer.put_if(capture.by_reference, "&").put("$").put(capture.name)
            });
            self.put(")");
        }
        self.trailing_type(&function.return_type);
        match function.body {
            Body::Absent => self.put(";"),
            Body::Block(statements) => self.block(statements),
            Body::Expression(value) => self.put(" => ").expression(value).put_if(kind == FunctionKind::Hook, ";"),
        }
    }

    pub(super) fn class(&mut self, class: &Class) -> &mut Self {
        self.attributes(class.attributes, Layout::OwnLines).modifiers(class.modifiers).put(match class.kind {
            ClassKind::Class => "class ",
            ClassKind::Interface => "interface ",
            ClassKind::Trait => "trait ",
            ClassKind::Enum => "enum ",
        });
        self.put(class.name.unwrap_or_default()).trailing_type(&class.backing_type).class_body(class)
    }

    pub(super) fn anonymous_class(&mut self, class: &Class, arguments: &Arguments) -> &mut Self {
        self.attributes(class.attributes, Layout::Inline).modifiers(class.modifiers).put("class");
        if !matches!(arguments, Arguments::List([])) {
            self.arguments(arguments);
        }
        self.class_body(class)
    }

    fn class_body(&mut self, class: &Class) -> &mut Self {
        if let Some(parent) = &class.parent {
            self.put(" extends ").name(parent);
        }
        self.put_if(!class.interfaces.is_empty(), " implements ").joined(class.interfaces, ", ", Self::name);
        self.braced(|printer| {
            printer.joined(class.members, "", |printer, member| printer.indent().member(member).put("\n"))
        })
    }

    fn group_heading<Item>(&mut self, group: &Group<Item>) -> &mut Self {
        self.attributes(group.attributes, Layout::OwnLines).modifiers(public_by_default(group.modifiers))
    }

    fn member(&mut self, member: &Member) -> &mut Self {
        match *member {
            Member::Method(method) => self.function(method).put("\n"),
            Member::Constants(group) => self
                .group_heading(group)
                .put("const ")
                .leading_type(&group.declared_type)
                .constants(group.items)
                .put(";"),
            Member::Properties(group) => {
                self.group_heading(group).leading_type(&group.declared_type).joined(
                    group.items,
                    ", ",
                    |printer, property| {
                        printer.put("$").put(property.name).prefixed(" = ", property.default).hooks(property.hooks)
                    },
                );
                self.put_if(group.items[0].hooks.is_none(), ";")
            }
            Member::Case(case) => self
                .attributes(case.attributes, Layout::OwnLines)
                .put("case ")
                .put(case.name)
                .prefixed(" = ", case.value)
                .put(";"),
            Member::TraitUse { traits, adaptations: [] } => self.put("use ").joined(traits, ", ", Self::name).put(";"),
            Member::TraitUse { traits, adaptations } => {
                self.put("use ").joined(traits, ", ", Self::name).braced(|printer| {
                    printer.joined(adaptations, "", |printer, rule| printer.indent().adaptation(rule).put(";\n"))
                })
            }
        }
    }

    fn adaptation(&mut self, rule: &Adaptation) -> &mut Self {
        match *rule {
            Adaptation::Precedence { source, method, instead_of } => {
                self.name(&source).put("::").put(method).put(" insteadof ").joined(instead_of, ", ", Self::name)
            }
            Adaptation::Alias { source, method, modifiers, alias } => {
                source.iter().fold(&mut *self, |printer, source| printer.name(source).put("::"));
                self.put(method).put(" as ").modifiers(modifiers).put(alias.unwrap_or_default());
                if alias.is_none() {
                    self.text.pop();
                }
                self
            }
        }
    }
}
