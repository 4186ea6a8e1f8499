//! Global constants. A built-in one is looked up in its extension's table when it is first named.

use alloc::boxed::Box;

use phpr_bytecode::Attribute;
use phpr_value::{Str, Value};

use super::table::unqualified;
use super::{Registry, find_attribute};
use crate::builtin::{ConstantValue, Extension};
use crate::name_cache::Finding;
use crate::runtime::{Origin, RequestValue};
use crate::{Result, Vm};

pub struct GlobalConstant {
    pub name: Str,
    pub value: Value,
    /// Empty for a built-in.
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

fn keyword_constant(name: &[u8]) -> Option<ConstantValue> {
    let keywords =
        [("true", ConstantValue::Bool(true)), ("false", ConstantValue::Bool(false)), ("null", ConstantValue::Null)];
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
        self.global_constant(name).map(|constant| constant.value.clone())
    }

    /// What [`Self::has_constant`] has said of the name, if that still holds.
    #[inline(always)]
    pub fn recalls_constant(&self, name: &Str) -> Option<bool> {
        match self.classes.recent_constants.get(name)? {
            Finding::Found(()) => Some(true),
            Finding::MissingAmong(count) => (count == self.classes.constants.len()).then_some(false),
        }
    }

    pub fn has_constant(&mut self, name: &Str) -> bool {
        let exists = self.global_constant(&name.slice(name.len() - unqualified(name).len()..name.len())).is_some();
        let finding = if exists { Finding::Found(()) } else { Finding::MissingAmong(self.classes.constants.len()) };
        self.classes.recent_constants.put(name, finding);
        exists
    }

    pub fn global_constant(&mut self, name: &Str) -> Option<&mut GlobalConstant> {
        if let Some(index) = self.classes.builtin_constants.get_index_of(name) {
            return Some(&mut self.classes.builtin_constants[index]);
        }
        if let Some(index) = self.classes.constants.get_index_of(&key_of(name)) {
            return Some(&mut self.classes.constants[index]);
        }
        let builtin = keyword_constant(name).or_else(|| Some(self.builtin_constant(name)?.1))?;
        let (value, attributes) = (builtin.get(self), builtin.attributes().leak());
        let constant = GlobalConstant { name: name.clone(), value, file: Str::empty(), attributes, reporting: false };
        Some(self.classes.builtin_constants.entry(name.clone()).or_insert(constant))
    }

    pub fn builtin_constant(&self, name: &[u8]) -> Option<(&'static Extension, ConstantValue)> {
        let all = || {
            let entries =
                |&table: &&'static Extension| table.constants.iter().map(move |entry| (entry.0, (table, &entry.1)));
            self.extensions.iter().flat_map(entries)
        };
        self.classes.constant_index.find(name, <[u8]>::eq, all).map(|(extension, &value)| (extension, value))
    }

    /// Keeps what fetching a constant by this name has given, in a cell that all such fetches share.
    pub(crate) fn remember_constant(&mut self, name: &Str, value: Value) -> &'static RequestValue {
        let key = key_of(name);
        let cell = self.classes.constant_cells.get(&key).copied().unwrap_or_else(|| {
            *self.classes.constant_cells.entry(Str::intern(key)).or_insert(Box::leak(Box::default()))
        });
        self.settle(cell, value, Origin::Computed);
        cell
    }

    /// Whether fetching the constant reports something, so that its value must not be cached.
    pub fn constant_is_deprecated(&mut self, name: &Str) -> bool {
        self.global_constant(name).is_some_and(|constant| find_attribute(constant.attributes, "Deprecated").is_some())
    }

    /// As [`Self::find_constant`], for a script's use of it: a deprecated one is reported.
    pub fn use_constant(&mut self, name: &Str) -> Result<Option<Value>> {
        let name = &name.slice(name.len() - unqualified(name).len()..name.len());
        let Some(constant) = self.global_constant(name) else { return Ok(None) };
        let value = constant.value.clone();
        if let Some(attribute) = find_attribute(constant.attributes, "Deprecated")
            && !core::mem::replace(&mut constant.reporting, true)
        {
            let declared = constant.name.clone();
            let reported = self.report_deprecated_use(format_args!("Constant {declared}"), attribute, None);
            self.global_constant(name).into_iter().for_each(|constant| constant.reporting = false);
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
        // Fetches that have fallen back on a global constant keep it, as in PHP. Those to come get this one.
        if self.classes.constant_cells.get(&key).is_some_and(|cell| cell.get().is_some()) {
            self.classes.constant_cells.remove(&key);
            self.note_waste(size_of::<RequestValue>());
        }
        self.classes.constants.insert(key, constant);
        true
    }
}
