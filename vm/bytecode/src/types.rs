//! Type declarations.

use alloc::vec::Vec;
use core::fmt;

use bitflags::bitflags;
use phpr_value::{Str, TagSet};

bitflags! {
    /// The parts of a type that no tag describes.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct PseudoTypes: u8 {
        const CALLABLE = 1;
        /// Written as `iterable`; the type has the array tag and the class `Traversable`.
        const ITERABLE = 2;
        /// The type has the null tag.
        const VOID = 4;
        const NEVER = 8;
        const STATIC = 16;
    }
}

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct TypeDecl {
    /// Tags that pass with no further check. `object` is the object tag, and `mixed` is [`TagSet::MIXED`].
    pub tags: TagSet,
    pub pseudo: PseudoTypes,
    /// A union of intersections of resolved class names. `self` and `parent` appear as those words where the class
    /// is not known at compile time.
    pub classes: Vec<Vec<Str>>,
}

impl TypeDecl {
    pub fn of(tags: TagSet) -> Self {
        Self { tags, ..Self::default() }
    }

    /// Every tag that a value of this type can have.
    pub fn possible_tags(&self) -> TagSet {
        let mut tags = self.tags;
        if !self.classes.is_empty() || self.pseudo.intersects(PseudoTypes::CALLABLE | PseudoTypes::STATIC) {
            tags = tags.or(TagSet::OBJECT);
        }
        if self.pseudo.contains(PseudoTypes::CALLABLE) { tags.or(TagSet::STR).or(TagSet::ARRAY) } else { tags }
    }
}

/// As PHP's messages spell it.
impl fmt::Display for TypeDecl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if TagSet::MIXED.within(self.tags) {
            return f.write_str("mixed");
        }
        let boolean = self.tags.and(TagSet::BOOL);
        let words = [
            (self.pseudo.contains(PseudoTypes::STATIC), "static"),
            (self.pseudo.contains(PseudoTypes::CALLABLE), "callable"),
            (self.tags.overlaps(TagSet::OBJECT), "object"),
            (self.tags.overlaps(TagSet::ARRAY), "array"),
            (self.tags.overlaps(TagSet::STR), "string"),
            (self.tags.overlaps(TagSet::INT), "int"),
            (self.tags.overlaps(TagSet::FLOAT), "float"),
            (boolean == TagSet::BOOL, "bool"),
            (boolean == TagSet::FALSE, "false"),
            (boolean == TagSet::TRUE, "true"),
            (self.pseudo.contains(PseudoTypes::VOID), "void"),
            (self.pseudo.contains(PseudoTypes::NEVER), "never"),
        ];
        let words = words.iter().filter_map(|&(present, word)| present.then_some(word));
        let nullable = self.tags.overlaps(TagSet::NULL) && !self.pseudo.contains(PseudoTypes::VOID);
        let members = self.classes.len() + words.clone().count();
        let short = nullable && members == 1 && self.classes.iter().all(|names| names.len() == 1);
        let mut separator = if short { "?" } else { "" };
        for names in &self.classes {
            let bracketed = names.len() > 1 && (members > 1 || nullable);
            write!(f, "{separator}{}", if bracketed { "(" } else { "" })?;
            for (index, name) in names.iter().enumerate() {
                write!(f, "{}{name}", if index > 0 { "&" } else { "" })?;
            }
            f.write_str(if bracketed { ")" } else { "" })?;
            separator = "|";
        }
        for word in words.chain((nullable && !short).then_some("null")) {
            write!(f, "{separator}{word}")?;
            separator = "|";
        }
        Ok(())
    }
}
