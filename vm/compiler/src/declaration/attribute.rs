//! Attributes. Those that PHP itself defines are checked here; the rest when Reflection instantiates them.

use alloc::vec::Vec;

use phpr_bytecode::{Attribute, Initializer};
use phpr_syntax::ast::{self, Arguments, Attributes};
use phpr_value::Str;

use super::Context;
use crate::names::is_word;
use crate::{Compiler, Result};

bitflags::bitflags! {
    /// The values of `Attribute::TARGET_*`.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) struct Target: u8 {
        const CLASS = 1;
        const FUNCTION = 2;
        const METHOD = 4;
        const PROPERTY = 8;
        const CLASS_CONSTANT = 16;
        const PARAMETER = 32;
        const CONSTANT = 64;
    }
}

impl Target {
    fn describe(self) -> alloc::string::String {
        let names = self.iter_names().map(|(name, _)| name.to_ascii_lowercase().replace('_', " "));
        names.collect::<Vec<_>>().join(", ")
    }
}

fn builtin_targets(name: &[u8]) -> Option<Target> {
    let builtins = [
        ("Attribute", Target::CLASS),
        ("ReturnTypeWillChange", Target::METHOD),
        ("AllowDynamicProperties", Target::CLASS),
        ("SensitiveParameter", Target::PARAMETER),
        ("Override", Target::METHOD | Target::PROPERTY),
        ("Deprecated", Target::all() - Target::PROPERTY - Target::PARAMETER),
        ("NoDiscard", Target::FUNCTION | Target::METHOD),
        ("DelayedTargetValidation", Target::all()),
    ];
    builtins.into_iter().find(|(builtin, _)| is_word(name, builtin)).map(|(_, targets)| targets)
}

pub(super) fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| is_word(&attribute.name, name))
}

/// Whether `name` is present and its target is to be checked now.
pub(super) fn has_checked_attribute(attributes: &[Attribute], name: &str) -> bool {
    has_attribute(attributes, name) && !has_attribute(attributes, "DelayedTargetValidation")
}

impl<'a> Compiler<'a> {
    /// A promoted parameter's attributes are compiled for both of its roles. `twin` is the other one, which alone
    /// gets the built-in attributes that only suit it.
    pub(crate) fn attributes(
        &mut self,
        groups: Attributes<'a>,
        target: Target,
        twin: Target,
    ) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        for attribute in groups.iter().copied().flatten() {
            let name = self.resolve_class(&attribute.name)?;
            if !builtin_targets(&name).is_some_and(|allowed| !allowed.contains(target) && allowed.intersects(twin)) {
                let arguments = self.attribute_arguments(attribute)?;
                let (file, strict_types) = (self.file.clone(), self.strict_types);
                attributes.push(Attribute { name, arguments, file, strict_types, line: attribute.name.line });
            }
        }

        for Attribute { name, .. } in &attributes {
            let Some(allowed) = builtin_targets(name) else { continue };
            if !allowed.contains(target) && !has_attribute(&attributes, "DelayedTargetValidation") {
                let (target, allowed) = (target.describe(), allowed.describe());
                fail!(self, "Attribute \"{name}\" cannot target {target} (allowed targets: {allowed})");
            }
            if attributes.iter().filter(|other| other.name.eq_ignore_ascii_case(name)).count() > 1 {
                fail!(self, "Attribute \"{name}\" must not be repeated");
            }
        }
        Ok(attributes)
    }

    fn attribute_arguments(&mut self, attribute: &ast::Attribute<'a>) -> Result<Vec<(Option<Str>, Initializer)>> {
        let written = match attribute.arguments {
            None => &[],
            Some(Arguments::List(written)) => *written,
            Some(Arguments::Placeholder) => fail!(self, "Cannot create Closure as attribute argument"),
        };
        let mut arguments = Vec::with_capacity(written.len());
        for (index, argument) in written.iter().enumerate() {
            let mut earlier_names = written[..index].iter().filter_map(|earlier| earlier.name);
            match argument.name {
                _ if argument.spread => fail!(self, "Cannot use unpacking in attribute argument list"),
                Some(name) if earlier_names.clone().any(|earlier| earlier == name) => {
                    fail!(self, "Duplicate named parameter ${name}")
                }
                None if earlier_names.next().is_some() => {
                    fail!(self, "Cannot use positional argument after named argument")
                }
                _ => {}
            }
            arguments.push((argument.name.map(Str::intern), self.initializer(&argument.value, Context::AllowsNew)?));
        }
        Ok(arguments)
    }

    /// The built-in attributes that suit only some kinds of class.
    pub(super) fn check_class_attributes(&self) -> Result<()> {
        let class = &self.current_class().decl;
        for attribute in
            class.attributes.iter().filter(|_| !has_attribute(&class.attributes, "DelayedTargetValidation"))
        {
            if let Some(objection) = class.objection_to(attribute) {
                fail!(self, "{objection}");
            }
        }
        Ok(())
    }
}
