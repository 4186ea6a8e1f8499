//! From a built-in's descriptor to the declaration that linking and Reflection read.

use alloc::vec;
use alloc::vec::Vec;

use phpr_bytecode::{
    Attribute, ClassDecl, ClassKind, ConstantDecl, FunctionDecl, FunctionFlags, Initializer, Param, PropertyDecl,
    PseudoTypes, TypeDecl,
};
use phpr_value::{Str, TagSet};

use super::{BuiltinClass, BuiltinFunction, BuiltinParam, BuiltinProperty, ConstantValue, Deprecation};
use crate::Vm;

/// A type in PHP's syntax. `None` for the empty string and for types with `resource`, which PHP cannot declare.
pub fn parse_type(text: &str) -> Option<TypeDecl> {
    let mut declared = TypeDecl::of(if text.starts_with('?') { TagSet::NULL } else { TagSet::EMPTY });
    for member in text.trim_start_matches('?').split('|') {
        let (tags, pseudo) = match member {
            "" | "resource" => return None,
            "mixed" => (TagSet::MIXED, PseudoTypes::empty()),
            "null" => (TagSet::NULL, PseudoTypes::empty()),
            "false" => (TagSet::FALSE, PseudoTypes::empty()),
            "true" => (TagSet::TRUE, PseudoTypes::empty()),
            "bool" => (TagSet::BOOL, PseudoTypes::empty()),
            "int" => (TagSet::INT, PseudoTypes::empty()),
            "float" => (TagSet::FLOAT, PseudoTypes::empty()),
            "string" => (TagSet::STR, PseudoTypes::empty()),
            "array" => (TagSet::ARRAY, PseudoTypes::empty()),
            "object" => (TagSet::OBJECT, PseudoTypes::empty()),
            "callable" => (TagSet::EMPTY, PseudoTypes::CALLABLE),
            "void" => (TagSet::NULL, PseudoTypes::VOID),
            "never" => (TagSet::EMPTY, PseudoTypes::NEVER),
            "static" => (TagSet::EMPTY, PseudoTypes::STATIC),
            "iterable" => {
                declared.classes.push(vec![Str::intern("Traversable")]);
                (TagSet::ARRAY, PseudoTypes::ITERABLE)
            }
            classes => {
                declared.classes.push(classes.split('&').map(Str::intern).collect());
                continue;
            }
        };
        declared.tags = declared.tags.or(tags);
        declared.pseudo |= pseudo;
    }
    Some(declared)
}

impl ConstantValue {
    pub fn attributes(self) -> Vec<Attribute> {
        match self {
            Self::Deprecated(_, deprecation) => vec![deprecation.attribute()],
            Self::DeprecatedStr(constant) => vec![constant.1.attribute()],
            _ => Vec::new(),
        }
    }

    fn initializer(self, vm: &mut Vm) -> Initializer {
        let value = self.get(vm);
        Initializer::Value(value.to_permanent().unwrap_or(value))
    }
}

fn attribute(name: &str, arguments: Vec<(Option<Str>, Initializer)>) -> Attribute {
    Attribute { name: Str::intern(name), arguments, ..Default::default() }
}

impl Deprecation {
    fn attribute(self) -> Attribute {
        let argument = |(name, text): (&str, Option<&str>)| {
            Some((Some(Str::intern(name)), Initializer::Value(Str::intern(text?).into())))
        };
        let arguments = [("since", self.since), ("message", self.message)].into_iter().filter_map(argument).collect();
        attribute("Deprecated", arguments)
    }
}

impl BuiltinParam {
    fn declaration(&self, vm: &mut Vm) -> Param {
        Param {
            name: Str::intern(self.name),
            type_decl: parse_type(self.type_name),
            default: self.default.map(|default| default.initializer(vm)),
            by_reference: self.by_reference,
            variadic: self.variadic,
            attributes: Vec::from_iter(self.sensitive.then(|| attribute("SensitiveParameter", Vec::new()))),
            ..Param::default()
        }
    }
}

impl BuiltinFunction {
    pub fn takes_only_values(&self) -> bool {
        !self.params.iter().any(|param| param.by_reference || param.prefers_reference)
    }

    pub fn declaration(&self, vm: &mut Vm) -> FunctionDecl {
        let return_type = parse_type(self.return_type);
        let mut flags = FunctionFlags::empty();
        flags.set(FunctionFlags::TENTATIVE_RETURN_TYPE, self.tentative_return && return_type.is_some());
        let no_discard = self.no_discard.map(|message| {
            attribute(
                "NoDiscard",
                vec![(Some(Str::intern("message")), Initializer::Value(Str::intern(message).into()))],
            )
        });
        FunctionDecl {
            name: Str::intern(self.name),
            flags,
            visibility: self.visibility,
            modifiers: self.modifiers,
            params: self.params.iter().map(|param| param.declaration(vm)).collect(),
            required_params: self.params.iter().filter(|param| !param.optional).count() as u32,
            return_type,
            attributes: self.deprecation.map(Deprecation::attribute).into_iter().chain(no_discard).collect(),
            ..FunctionDecl::default()
        }
    }
}

impl BuiltinProperty {
    fn declaration(&self, vm: &mut Vm) -> PropertyDecl {
        PropertyDecl {
            name: Str::intern(self.name),
            visibility: self.visibility,
            modifiers: self.modifiers,
            type_decl: parse_type(self.type_name),
            default: self.default.map(|default| default.initializer(vm)),
            is_virtual: self.is_virtual,
            ..PropertyDecl::default()
        }
    }
}

impl BuiltinClass {
    /// Method `i` of the declaration is `methods[i]`.
    pub fn declaration(&self, vm: &mut Vm) -> ClassDecl {
        let is_case = self.kind == ClassKind::Enum;
        let type_of = |value| match value {
            ConstantValue::Int(_) | ConstantValue::Deprecated(..) => Some(TypeDecl::of(TagSet::INT)),
            ConstantValue::Str(_) | ConstantValue::DeprecatedStr(_) => Some(TypeDecl::of(TagSet::STR)),
            _ => None,
        };
        let constant = |&(name, value): &(&str, ConstantValue)| ConstantDecl {
            name: Str::intern(name),
            type_decl: type_of(value).filter(|_| !is_case),
            value: (!(is_case && matches!(value, ConstantValue::Null))).then(|| value.initializer(vm)),
            is_case,
            attributes: value.attributes(),
            ..ConstantDecl::default()
        };
        let constants: Vec<_> = self.constants.iter().map(constant).collect();
        ClassDecl {
            name: Str::intern(self.name),
            kind: self.kind,
            modifiers: self.modifiers,
            parent: self.parent.map(Str::intern),
            interfaces: self.interfaces.iter().map(Str::intern).collect(),
            constants,
            properties: self.properties.iter().map(|property| property.declaration(vm)).collect(),
            methods: self.methods.iter().map(|method| method.declaration(vm)).collect(),
            backing_type: self.constants.first().filter(|_| is_case).and_then(|&(_, value)| type_of(value)),
            ..ClassDecl::default()
        }
    }
}
