//! The queue of autoloaders.

use phpr_value::{Object, Str, Value};

use super::Class;
use super::table::unqualified;
use crate::{Callable, Result, Vm};

#[derive(Clone)]
pub struct Autoloader {
    pub callable: Callable,
    /// The closure or invokable object, if it was registered as one.
    pub object: Option<Object>,
}

impl PartialEq for Autoloader {
    fn eq(&self, other: &Self) -> bool {
        let identity = |Self { callable, object }: &Self| {
            (callable.func, callable.this.bits(), callable.magic_name.clone(), object.as_ref().map(Object::id))
        };
        identity(self) == identity(other)
    }
}

fn is_class_name(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..))
}

impl Vm {
    #[inline(never)]
    pub(super) fn autoload(&mut self, name: &Str) -> Result<Option<&'static Class>> {
        if self.classes.autoloaders.is_empty() || !is_class_name(name) {
            return Ok(None);
        }
        self.check()?;
        let name = name.slice(name.len() - unqualified(name).len()..name.len());
        let key = name.to_lowercase();
        if self.classes.autoloading.contains(&key) || self.waiting_class(&name).is_some() {
            return Ok(None);
        }
        self.classes.autoloading.push(key.clone());
        let found = self.run_autoloaders(&name);
        // Fibers can finish their autoloads in any order.
        self.classes.autoloading.retain(|other| *other != key);
        found
    }

    /// Asks each autoloader in turn until the class exists.
    pub fn run_autoloaders(&mut self, name: &Str) -> Result<Option<&'static Class>> {
        let mut index = 0;
        while let Some(autoloader) = self.classes.autoloaders.get(index).cloned() {
            self.call(&autoloader.callable, &[Value::from(name)])?;
            if let Some(class) = self.loaded_class_named(name) {
                return Ok(Some(class));
            }
            // It may have changed the queue. If it left, its successor is passed over, as in PHP.
            index = self.classes.autoloaders.iter().position(|other| *other == autoloader).unwrap_or(index) + 1;
        }
        Ok(None)
    }
}
