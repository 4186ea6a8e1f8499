//! The function table. A built-in gets its instance when a script first names it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use hashbrown::HashMap;
use phpr_bytecode::FunctionDecl;

use crate::builtin::BuiltinFunction;
use crate::{Class, Func, Result, Vm};

#[derive(Default)]
pub struct Registry {
    /// By lower-case name.
    by_name: HashMap<Box<[u8]>, &'static Func>,
    declared: Vec<&'static Func>,
    pub(crate) disabled: Vec<Vec<u8>>,
    instances: HashMap<(*const FunctionDecl, Option<*const Class>), &'static Func>,
    pub(super) closure_class: Option<&'static Class>,
}

impl Vm {
    /// By name in any case.
    pub fn find_function(&mut self, name: &[u8]) -> Option<&'static Func> {
        let name = name.strip_prefix(b"\\").unwrap_or(name);
        if let Some(&func) = self.functions.by_name.get(name) {
            return Some(func);
        }
        let lowercase = name.to_ascii_lowercase();
        if let Some(&func) = self.functions.by_name.get(lowercase.as_slice()) {
            return Some(func);
        }
        let descriptor = self.builtin_functions().find(|function| function.name.as_bytes() == lowercase)?;
        let decl = Box::leak(Box::new(descriptor.declaration(self)));
        let func = Func::new_builtin(descriptor, decl, None).leak();
        self.functions.by_name.insert(lowercase.into(), func);
        Some(func)
    }

    /// Their names are in lower case.
    pub fn builtin_functions(&self) -> impl Iterator<Item = &'static BuiltinFunction> {
        let is_enabled =
            |function: &&BuiltinFunction| !self.functions.disabled.iter().any(|name| name == function.name.as_bytes());
        self.extensions.iter().flat_map(|extension| extension.functions).copied().filter(is_enabled)
    }

    /// Applies the `disable_functions` setting, before any script runs.
    pub(crate) fn disable_functions(&mut self) {
        let list = self.ini("disable_functions").unwrap_or_default();
        for name in list.split(|byte| matches!(byte, b' ' | b',')).filter(|name| !name.is_empty()) {
            match name {
                b"exit" | b"die" => self.warning(format_args!("Cannot disable function {}()", name.escape_ascii())),
                _ => self.functions.disabled.push(name.to_vec()),
            }
        }
    }

    /// The functions that scripts have declared, in order.
    pub fn declared_functions(&self) -> &[&'static Func] {
        &self.functions.declared
    }

    pub fn declare_function(&mut self, decl: &'static FunctionDecl) -> Result {
        if let Some(earlier) = self.find_function(&decl.name) {
            let place = match earlier.builtin {
                Some(_) => alloc::string::String::new(),
                None => alloc::format!(" (previously declared in {}:{})", earlier.decl.file, earlier.decl.start_line),
            };
            let message = format_args!("Cannot redeclare function {}(){place}", decl.name);
            return Err(self.fatal_at(&decl.file, decl.start_line, message));
        }
        let func = Func::new(decl, None).leak();
        self.functions.by_name.insert(decl.name.to_ascii_lowercase().into(), func);
        self.functions.declared.push(func);
        Ok(())
    }

    /// The one instance of a closure's, an initializer's or top-level code's declaration in a scope.
    pub fn instance_of(&mut self, decl: &'static FunctionDecl, scope: Option<&'static Class>) -> &'static Func {
        let key = (core::ptr::from_ref(decl), scope.map(core::ptr::from_ref));
        self.functions.instances.entry(key).or_insert_with(|| Func::new(decl, scope).leak())
    }
}
