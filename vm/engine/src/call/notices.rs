//! What `#[Deprecated]` and `#[NoDiscard]` say when a function is called.

use alloc::format;

use phpr_bytecode::FunctionFlags;

use crate::class::find_attribute;
use crate::runtime::ErrorLevel;
use crate::{Func, Result, Vm};

impl Vm {
    #[inline]
    pub fn give_call_notices(&mut self, func: &'static Func, result_is_used: bool) -> Result {
        if func.has_call_notices { self.report_attributes(func, result_is_used) } else { self.check() }
    }

    fn report_attributes(&mut self, func: &'static Func, result_is_used: bool) -> Result {
        let is_method = func.scope.is_some() && !func.has(FunctionFlags::CLOSURE);
        if let Some(attribute) = find_attribute(&func.decl.attributes, "Deprecated") {
            let kind = if is_method { "Method" } else { "Function" };
            self.report_deprecated_use(format_args!("{kind} {func}()"), attribute, func.scope)?;
        }
        if let Some(attribute) = find_attribute(&func.decl.attributes, "NoDiscard").filter(|_| !result_is_used) {
            let (kind, remark) =
                (if is_method { "method" } else { "function" }, self.attribute_remark(attribute, func.scope)?);
            let advice = "should either be used or intentionally ignored by casting it as (void)";
            let level = if func.builtin.is_some() { ErrorLevel::WARNING } else { ErrorLevel::USER_WARNING };
            self.raise(level, format!("The return value of {kind} {func}() {advice}{remark}").into());
        }
        self.check()
    }
}
