//! Modifier keywords, and which declarations take which.

use alloc::format;

use super::{Parser, Result};
use crate::TokenKind as T;
use crate::ast::Modifiers;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Modified {
    Class,
    AnonymousClass,
    Method,
    Property,
    Constant,
    Parameter,
    Hook,
}

impl Modified {
    fn allowed(self) -> Modifiers {
        use Modifiers as M;
        match self {
            Modified::Class => M::ABSTRACT | M::FINAL | M::READONLY,
            Modified::AnonymousClass => M::READONLY,
            Modified::Method => M::VISIBILITY | M::ABSTRACT | M::FINAL | M::STATIC,
            Modified::Property => M::all(),
            Modified::Constant => M::VISIBILITY | M::FINAL,
            Modified::Parameter => M::VISIBILITY | M::SET_VISIBILITY | M::READONLY | M::FINAL,
            Modified::Hook => M::FINAL,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Modified::Class => "a class",
            Modified::AnonymousClass => "an anonymous class",
            Modified::Method => "a method",
            Modified::Property => "a property",
            Modified::Constant => "a class constant",
            Modified::Parameter => "a parameter",
            Modified::Hook => "a property hook",
        }
    }
}

pub(super) fn modifier(kind: T) -> Option<Modifiers> {
    Some(match kind {
        T::Public => Modifiers::PUBLIC,
        T::Protected => Modifiers::PROTECTED,
        T::Private => Modifiers::PRIVATE,
        T::PublicSet => Modifiers::PUBLIC_SET,
        T::ProtectedSet => Modifiers::PROTECTED_SET,
        T::PrivateSet => Modifiers::PRIVATE_SET,
        T::Static => Modifiers::STATIC,
        T::Abstract => Modifiers::ABSTRACT,
        T::Final => Modifiers::FINAL,
        T::Readonly => Modifiers::READONLY,
        _ => return None,
    })
}

impl Parser<'_> {
    /// The first token, from the current one on, that is not a modifier.
    pub(super) fn after_modifiers(&self) -> T {
        let mut kinds = self.tokens[self.position..].iter().map(|token| token.kind);
        kinds.find(|&kind| modifier(kind).is_none()).unwrap_or(T::End)
    }

    pub(super) fn modifiers(&mut self, target: Modified) -> Result<Modifiers> {
        let is_class = matches!(target, Modified::Class | Modified::AnonymousClass);
        let mut modifiers = Modifiers::empty();
        while modifier(self.token.kind).is_some_and(|next| !is_class || Modified::Class.allowed().contains(next)) {
            modifiers = self.add_modifier(modifiers, target)?;
        }
        Ok(modifiers)
    }

    /// Consumes the current token, which is a modifier.
    pub(super) fn add_modifier(&mut self, earlier: Modifiers, target: Modified) -> Result<Modifiers> {
        let word = self.token.kind.description();
        let added = modifier(self.token.kind).unwrap_or_default();
        let repeats = |group: Modifiers| earlier.intersects(group) && added.intersects(group);
        let message = if !target.allowed().contains(added) {
            format!("Cannot use the {word} modifier on {}", target.description())
        } else if repeats(Modifiers::VISIBILITY) || repeats(Modifiers::SET_VISIBILITY) {
            "Multiple access type modifiers are not allowed".into()
        } else if repeats(added) {
            format!("Multiple {word} modifiers are not allowed")
        } else if (earlier | added).contains(Modifiers::ABSTRACT | Modifiers::FINAL) {
            format!("Cannot use the final modifier on an abstract {}", &target.description()["a ".len()..])
        } else {
            self.advance();
            return Ok(earlier | added);
        };
        Err(self.compile_error(message))
    }
}
