//! Checking values against type declarations.

use phpr_bytecode::{PseudoTypes, TypeDecl};
use phpr_value::ops::{self, Typing};
use phpr_value::{Str, TagSet, Value};

use super::{Class, ObjectExt, TypeContext};
use crate::{Result, Vm};

impl TypeContext {
    /// For the constant expressions of a class, which are never coerced weakly.
    pub(super) fn strict_in(class: &'static Class) -> Self {
        Self { scope: Some(class), called_class: Some(class), strict: true }
    }
}

impl Vm {
    /// Whether `value`, which is no reference, has the type, after coercing it in place if the mode allows.
    #[inline]
    pub fn coerce(&mut self, value: &mut Value, type_decl: &TypeDecl, context: TypeContext) -> Result<bool> {
        if type_decl.tags.has(value.tag()) { Ok(true) } else { self.coerce_other_tag(value, type_decl, context) }
    }

    #[inline(never)]
    fn coerce_other_tag(&mut self, value: &mut Value, type_decl: &TypeDecl, context: TypeContext) -> Result<bool> {
        let class = value.as_object().map(ObjectExt::class);
        if let Some(class) = class {
            let called = context.called_class.filter(|_| type_decl.pseudo.contains(PseudoTypes::STATIC));
            if self.class_has_type(class, type_decl, context.scope) || called.is_some_and(|called| class.is_a(called)) {
                return Ok(true);
            }
        }
        if type_decl.pseudo.contains(PseudoTypes::CALLABLE) && self.has_callable_type(value)? {
            return Ok(true);
        }
        if let Some(class) = class {
            let converts = !context.strict && type_decl.tags.overlaps(TagSet::STR) && class.magic.to_string.is_some();
            if converts {
                let text = self.to_str(value)?;
                value.set(text.into());
            }
            return Ok(converts);
        }
        let typing = if context.strict { Typing::Strict } else { Typing::Weak };
        let coerced = self.diagnosed(|diagnostics| ops::coerce_scalar(value, type_decl.tags, typing, diagnostics));
        let Some(coerced) = coerced else { return Ok(false) };
        self.check()?;
        value.set(coerced);
        Ok(true)
    }

    /// Whether every instance of `class` has the type, whatever the called class. Runs no PHP code.
    pub fn class_has_type(
        &mut self,
        class: &'static Class,
        type_decl: &TypeDecl,
        scope: Option<&'static Class>,
    ) -> bool {
        let mut is_a =
            |name: &Str| class.name() == name || self.class_in_type(name, scope).is_some_and(|named| class.is_a(named));
        type_decl.tags.overlaps(TagSet::OBJECT)
            || type_decl.classes.iter().any(|intersection| intersection.iter().all(&mut is_a))
            || type_decl.pseudo.contains(PseudoTypes::CALLABLE) && class.magic.invoke.is_some()
    }

    /// The loaded class that a name in a type stands for.
    pub fn class_in_type(&mut self, name: &Str, scope: Option<&'static Class>) -> Option<&'static Class> {
        if name.eq_ignore_ascii_case(b"self") {
            scope
        } else if name.eq_ignore_ascii_case(b"parent") {
            scope?.parent
        } else {
            self.loaded_class_named(name)
        }
    }
}
