//! What is known about a value.

use phpr_value::{Tag, TagSet, Value};

/// No tags at all means that no execution has been found to produce the value yet.
#[derive(Clone, Debug, Default)]
pub struct Fact {
    /// For a variable, `REF` means that it may be a reference, whose value can change at any time.
    pub tags: TagSet,
    /// Of script lifetime.
    pub constant: Option<Value>,
}

impl Fact {
    pub const MIXED: Fact = Fact::of(TagSet::MIXED);
    pub const ANYTHING: Fact = Fact::of(TagSet::MIXED.or(TagSet::UNDEF).or(TagSet::REF));

    pub const fn of(tags: TagSet) -> Fact {
        Fact { tags, constant: None }
    }

    pub fn exactly(value: Value) -> Fact {
        Fact { tags: TagSet::of(value.tag()), constant: Some(value) }
    }

    pub fn may_be_reference(&self) -> bool {
        self.tags.overlaps(TagSet::REF)
    }

    /// Reading it gives no warning, and what is read stays there until this function writes it.
    pub fn is_stable(&self) -> bool {
        !self.tags.overlaps(TagSet::UNDEF.or(TagSet::REF))
    }

    /// Releasing it runs no destructor and gives back no memory, so when that happens makes no difference.
    pub fn is_inert(&self) -> bool {
        self.constant.is_some() || !self.tags.overlaps(TagSet::COUNTED)
    }

    /// The tags of the value that reading it gives.
    pub fn read_tags(&self) -> TagSet {
        let tags = self.tags.and(TagSet::MIXED);
        if self.tags.overlaps(TagSet::UNDEF) { tags.or(TagSet::NULL) } else { tags }
    }

    /// Widens this to cover `other` too, and tells whether that changed it.
    pub fn join(&mut self, other: &Fact) -> bool {
        if other.tags.is_empty() {
            return false;
        }
        if self.tags.is_empty() {
            *self = other.clone();
            return true;
        }
        let agree =
            matches!((&self.constant, &other.constant), (Some(ours), Some(theirs)) if same_literal(ours, theirs));
        let lost_constant = !agree && self.constant.take().is_some();
        let gained_tags = !other.tags.within(self.tags);
        self.tags = self.tags.or(other.tags);
        lost_constant || gained_tags
    }
}

/// By representation, which tells `0.0` from `-0.0`. Literal strings are interned.
pub fn same_literal(left: &Value, right: &Value) -> bool {
    left.tag() == right.tag()
        && (matches!(left.tag(), Tag::Null | Tag::False | Tag::True) || left.bits() == right.bits())
}
