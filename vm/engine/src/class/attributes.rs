//! The attributes that the engine itself acts on.

use alloc::format;
use alloc::string::String;
use core::fmt::{Display, Write};

use phpr_bytecode::Attribute;
use phpr_value::{Array, Value};

use super::Class;
use crate::runtime::ErrorLevel;
use crate::{Result, Vm};

pub fn find_attribute<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attributes.iter().find(|attribute| attribute.name.eq_ignore_ascii_case(name.as_bytes()))
}

impl Vm {
    /// Named arguments come under their names.
    pub fn attribute_arguments(
        &mut self,
        attribute: &'static Attribute,
        scope: Option<&'static Class>,
    ) -> Result<Array> {
        let mut arguments = Array::new();
        for (name, initializer) in &attribute.arguments {
            let value = self.evaluate(initializer, scope)?;
            match name {
                Some(name) => arguments.set(name, value),
                None => arguments.push(value),
            }
        }
        Ok(arguments)
    }

    /// What a `Deprecated` or `NoDiscard` attribute adds to its diagnostic: ` since 1.2, message`.
    pub fn attribute_remark(&mut self, attribute: &'static Attribute, scope: Option<&'static Class>) -> Result<String> {
        let mut remark = String::new();
        if attribute.arguments.is_empty() {
            return Ok(remark);
        }
        let arguments = self.attribute_arguments(attribute, scope)?;
        let class = self.require_class(&attribute.name)?;
        let instance = self.construct_with_list(class, &arguments)?;
        // Both classes keep the message in their first slot; only `Deprecated` has a second.
        for (slot, prefix) in [(1, " since "), (0, ", ")] {
            if let Some(text) = instance.slots().get(slot).and_then(Value::as_str).filter(|text| !text.is_empty()) {
                let _ = write!(remark, "{prefix}{text}");
            }
        }
        Ok(remark)
    }

    /// Reports the use of something that a script marked `#[Deprecated]`.
    pub fn report_deprecated_use(
        &mut self,
        subject: impl Display,
        attribute: &'static Attribute,
        scope: Option<&'static Class>,
    ) -> Result {
        let remark = self.attribute_remark(attribute, scope)?;
        self.raise(ErrorLevel::USER_DEPRECATED, format!("{subject} is deprecated{remark}").into());
        self.check()
    }
}
