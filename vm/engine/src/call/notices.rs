//! What `#[Deprecated]` and `#[NoDiscard]` say when a function is called.

use alloc::format;

use phpr_bytecode::Attribute;
use phpr_value::{Str, Value};

use crate::runtime::ErrorLevel;
use crate::{Func, Result, Vm};

impl Vm {
    /// An attribute's argument, by name or by position, unless it is missing or empty.
    fn attribute_text(
        &mut self,
        func: &Func,
        attribute: &'static Attribute,
        name: &str,
        position: usize,
    ) -> Result<Option<Str>> {
        let mut arguments = attribute.arguments.iter().enumerate();
        let found =
            arguments.find(|(index, (given, _))| given.as_ref().map_or(*index == position, |given| given == name));
        let value = found.map_or(Ok(Value::NULL), |(_, (_, initializer))| self.evaluate(initializer, func.scope))?;
        Ok(Some(self.to_str(&value)?).filter(|text| !text.is_empty()))
    }

    pub fn give_call_notices(&mut self, func: &'static Func, result_is_used: bool) -> Result {
        for attribute in &func.decl.attributes {
            let is_method = func.scope.is_some() && !func.has(phpr_bytecode::FunctionFlags::CLOSURE);
            let (level, mut message) = if attribute.name.eq_ignore_ascii_case(b"Deprecated") {
                let mut message = format!("{} {func}() is deprecated", if is_method { "Method" } else { "Function" });
                if let Some(since) = self.attribute_text(func, attribute, "since", 1)? {
                    message += &format!(" since {since}");
                }
                (ErrorLevel::USER_DEPRECATED, message)
            } else if !result_is_used && attribute.name.eq_ignore_ascii_case(b"NoDiscard") {
                let kind = if is_method { "method" } else { "function" };
                let advice = "should either be used or intentionally ignored by casting it as (void)";
                (ErrorLevel::USER_WARNING, format!("The return value of {kind} {func}() {advice}"))
            } else {
                continue;
            };
            if let Some(reason) = self.attribute_text(func, attribute, "message", 0)? {
                message += &format!(", {reason}");
            }
            self.raise(level, message.into());
        }
        self.check()
    }
}
