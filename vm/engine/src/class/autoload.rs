//! The queue of autoloaders.

use alloc::rc::Rc;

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
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.callable, &other.callable);
        ours.func == theirs.func
            && ours.this.bits() == theirs.this.bits()
            && ours.magic_name == theirs.magic_name
            && self.object.as_ref().map(Object::id) == other.object.as_ref().map(Object::id)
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
        let (mut index, mut declared, argument) = (0, None, Value::from(name));
        let mut queue = self.classes.autoloaders.clone();
        while let Some(autoloader) = queue.get(index) {
            self.call_with(&autoloader.callable, &[&argument])?;
            // A long queue mostly declares nothing.
            let has_news = declared.replace(self.classes.declared.len()) != Some(self.classes.declared.len());
            if has_news && let Some(class) = self.loaded_class_named(name) {
                return Ok(Some(class));
            }
            // It may have changed the queue. If it left, its successor is passed over, as in PHP.
            if !Rc::ptr_eq(&queue, &self.classes.autoloaders) {
                index = self.classes.autoloaders.iter().position(|other| other == autoloader).unwrap_or(index);
                queue = self.classes.autoloaders.clone();
            }
            index += 1;
        }
        Ok(None)
    }
}
