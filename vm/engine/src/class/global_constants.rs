//! Global constants. A built-in one is looked up in its extension's table when it is first named.

use phpr_bytecode::Attribute;
use phpr_value::{Str, Value};

use super::table::unqualified;
use super::{Registry, find_attribute};
use crate::builtin::{ConstantValue, Extension};
use crate::{Result, Vm};

/// A constant that a script defined.
pub struct GlobalConstant {
    pub name: Str,
    pub value: Value,
    pub file: Str,
    pub attributes: &'static [Attribute],
    /// Its deprecation message is being worked out, and may name the constant itself.
    reporting: bool,
}

/// Namespaces ignore case; the last part of a name does not.
fn key_of(name: &Str) -> Str {
    let Some(last) = name.iter().rposition(|&byte| byte == b'\\') else { return name.clone() };
    let mut key = name.clone();
    key.make_mut()[..last].make_ascii_lowercase();
    key
}

fn keyword_constant(name: &[u8]) -> Option<Value> {
    let keywords = [("true", Value::TRUE), ("false", Value::FALSE), ("null", Value::NULL)];
    keywords.into_iter().find_map(|(word, value)| name.eq_ignore_ascii_case(word.as_bytes()).then_some(value))
}

impl Registry {
    pub fn defined_constants(&self) -> impl Iterator<Item = &GlobalConstant> {
        self.constants.values()
    }

    pub fn defined_constant(&self, name: &Str) -> Option<&GlobalConstant> {
        self.constants.get(&key_of(name))
    }
}

impl Vm {
    /// A global constant, if it is defined. Its value never changes afterwards.
    pub fn find_constant(&mut self, name: &Str) -> Option<Value> {
        if let Some(value) = self.classes.builtin_constants.get(name) {
            return Some(value.clone());
        }
        if let Some(constant) = self.classes.defined_constant(name) {
            return Some(constant.value.clone());
        }
        let value = keyword_constant(name).or_else(|| Some(self.builtin_constant(name)?.1.get(self)))?;
        self.classes.builtin_constants.insert(name.clone(), value.clone());
        Some(value)
    }

    pub fn builtin_constant(&self, name: &[u8]) -> Option<(&'static Extension, ConstantValue)> {
        self.extensions.iter().find_map(|&extension| {
            extension.constants.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, value)| (extension, value))
        })
    }

    /// Whether fetching the constant reports something, so that its value must not be cached.
    pub fn constant_is_deprecated(&self, name: &Str) -> bool {
        self.constant_deprecation(name).is_some()
    }

    fn constant_deprecation(&self, name: &Str) -> Option<&'static Attribute> {
        find_attribute(self.classes.defined_constant(name)?.attributes, "Deprecated")
    }

    /// As [`Self::find_constant`], for a script's use of it: a deprecated one is reported.
    pub fn use_constant(&mut self, name: &Str) -> Result<Option<Value>> {
        let name = &name.slice(name.len() - unqualified(name).len()..name.len());
        let Some(value) = self.find_constant(name) else { return Ok(None) };
        if let Some(attribute) = self.constant_deprecation(name)
            && let Some((index, _, constant)) = self.classes.constants.get_full_mut(&key_of(name))
            && !core::mem::replace(&mut constant.reporting, true)
        {
            let name = constant.name.clone();
            let reported = self.report_deprecated_use(format_args!("Constant {name}"), attribute, None);
            self.classes.constants[index].reporting = false;
            reported?;
        }
        Ok(Some(value))
    }

    /// False, with PHP's warning, if the name is taken.
    pub fn define_constant(&mut self, name: &Str, value: Value, attributes: &'static [Attribute]) -> bool {
        let key = key_of(name);
        if *name == "__COMPILER_HALT_OFFSET__" || self.find_constant(name).is_some() {
            self.warning(format_args!("Constant {key} already defined, this will be an error in PHP 9"));
            return false;
        }
        let file = self.user_frame().map(|frame| frame.func.decl.file.clone()).unwrap_or_default();
        let constant = GlobalConstant { name: name.clone(), value, file, attributes, reporting: false };
        self.classes.constants.insert(key, constant);
        true
    }
}
