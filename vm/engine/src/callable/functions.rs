//! The function table. A built-in gets its instance when a script first names it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use hashbrown::HashMap;
use phpr_bytecode::{FunctionDecl, Op};

use crate::builtin::{BuiltinFunction, Index};
use crate::class::{SHORT_NAME, lower_case};
use phpr_value::Str;

use crate::name_cache::{Finding, NameCache};
use crate::{Class, Func, Result, Vm};

#[derive(Default)]
pub struct Registry {
    /// By lower-case name; those of earlier requests too.
    by_name: HashMap<Box<[u8]>, &'static Func>,
    declared: Vec<&'static Func>,
    recent: NameCache<Finding<&'static Func>>,
    pub(crate) disabled: Vec<Vec<u8>>,
    /// Disabled built-ins that others have used.
    withheld: HashMap<&'static str, &'static Func>,
    instances: HashMap<(*const FunctionDecl, Option<*const Class>), &'static Func>,
    pub(super) closure_class: Option<&'static Class>,
    builtins: Index<&'static BuiltinFunction>,
    /// In a VM that serves many requests: the lower-case names in namespaces that calls have passed over.
    fallbacks: HashMap<Box<[u8]>, Fallback>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fallback {
    /// No request has declared the name.
    Always,
    Sometimes,
}

impl Registry {
    pub(crate) fn end_request(&mut self) {
        self.recent.clear();
        self.declared.drain(..).for_each(|func| func.is_declared.set(false));
    }

    /// For functions whose names no other has taken since they were declared.
    pub(crate) fn declare_again(&mut self, functions: &[&'static Func]) {
        functions.iter().for_each(|func| func.is_declared.set(true));
        self.declared.extend(functions);
    }
}

impl Vm {
    /// As [`Self::find_function`], and quicker for a name that is asked about again.
    #[inline(always)]
    pub fn function_named(&mut self, name: &Str) -> Option<&'static Func> {
        match self.functions.recent.get(name) {
            Some(Finding::Found(func)) => Some(func),
            Some(Finding::MissingAmong(count)) if count == self.functions.declared.len() => None,
            _ => self.find_and_remember_function(name),
        }
    }

    #[inline(never)]
    fn find_and_remember_function(&mut self, name: &Str) -> Option<&'static Func> {
        let found = self.find_function(name);
        let finding = found.map_or(Finding::MissingAmong(self.functions.declared.len()), Finding::Found);
        self.functions.recent.put(name, finding);
        found
    }

    /// By name in any case.
    pub fn find_function(&mut self, name: &[u8]) -> Option<&'static Func> {
        let name = name.strip_prefix(b"\\").unwrap_or(name);
        if let Some(&func) = self.functions.by_name.get(name) {
            return func.is_declared.get().then_some(func);
        }
        let mut room = [0; SHORT_NAME];
        let lowercase = lower_case(name, &mut room);
        if let Some(&func) = self.functions.by_name.get(&*lowercase) {
            return func.is_declared.get().then_some(func);
        }
        let all = || self.extensions.iter().flat_map(|table| table.functions).map(|&found| (found.name, found));
        let descriptor = self.functions.builtins.find(&lowercase, <[u8]>::eq_ignore_ascii_case, all);
        let descriptor = descriptor.filter(|_| !self.functions.disabled.iter().any(|name| **name == *lowercase))?;
        let func = self.instantiate_builtin(descriptor);
        self.functions.by_name.insert(lowercase.into(), func);
        Some(func)
    }

    fn instantiate_builtin(&mut self, descriptor: &'static BuiltinFunction) -> &'static Func {
        let decl = Box::leak(Box::new(descriptor.declaration(self)));
        Func::new_builtin(descriptor, decl, None).leak()
    }

    /// A built-in for another one's use, even if scripts may not call it or have declared their own in its place.
    pub(crate) fn find_builtin(&mut self, name: &str) -> Option<&'static Func> {
        if !self.functions.disabled.iter().any(|disabled| disabled == name.as_bytes()) {
            return self.find_function(name.as_bytes());
        }
        if let Some(&func) = self.functions.withheld.get(name) {
            return Some(func);
        }
        let mut all = self.extensions.iter().flat_map(|extension| extension.functions);
        let descriptor = all.find(|function| function.name == name)?;
        let func = self.instantiate_builtin(descriptor);
        self.functions.withheld.insert(descriptor.name, func);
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
        let list = self.ini("disable_functions").filter(|_| self.functions.disabled.is_empty()).unwrap_or_default();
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
        let (func, key) = (self.instance_of(decl, None), decl.name.to_ascii_lowercase());
        if let Some(fallback @ Fallback::Always) = self.functions.fallbacks.get_mut(key.as_slice()) {
            *fallback = Fallback::Sometimes;
            self.forget_called_functions();
        }
        func.is_declared.set(true);
        self.functions.by_name.insert(key.into(), func);
        self.functions.declared.push(func);
        Ok(())
    }

    /// Whether a call that found nothing under `name` in its namespace may remember the global function for good.
    pub(crate) fn may_cache_fallback(&mut self, name: &[u8]) -> bool {
        if !self.serves_many_requests() {
            return true;
        }
        let key = name.to_ascii_lowercase().into_boxed_slice();
        let first = if self.functions.by_name.contains_key(&key) { Fallback::Sometimes } else { Fallback::Always };
        *self.functions.fallbacks.entry(key).or_insert(first) == Fallback::Always
    }

    #[cold]
    fn forget_called_functions(&mut self) {
        let bodies = self.functions.instances.values().copied().chain(self.classes.methods_ever_linked());
        let calls = bodies.filter_map(|func| func.body.get()).flat_map(|body| body.instructions());
        calls.filter(|ins| ins.op == Op::InitFunction).for_each(|ins| ins.cache[0].set(0));
        self.with_jit(|jit, vm| jit.drop_trees(vm));
    }

    /// The one instance of a closure's, an initializer's or top-level code's declaration in a scope.
    pub fn instance_of(&mut self, decl: &'static FunctionDecl, scope: Option<&'static Class>) -> &'static Func {
        let key = (core::ptr::from_ref(decl), scope.map(core::ptr::from_ref));
        self.functions.instances.entry(key).or_insert_with(|| Func::new(decl, scope).leak())
    }
}
