//! The 16-byte value.

use core::fmt;
use core::mem::{self, ManuallyDrop};

use crate::heap::count;
use crate::{Array, Object, Ref, Resource, Str};

/// Tags from [`Tag::Str`] up have a counted payload.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[repr(u8)]
pub enum Tag {
    /// No value: an unset variable, a hole, an uninitialised property. The payload is an [`Absence`].
    Undef,
    Null,
    False,
    True,
    Int,
    Float,
    /// An engine pointer or number that scripts never see.
    Raw,
    /// The address of another value, which it does not own.
    Indirect,
    Str,
    Array,
    Object,
    Resource,
    Ref,
}

impl Tag {
    pub const ALL: [Tag; 13] = {
        use Tag::*;
        [Undef, Null, False, True, Int, Float, Raw, Indirect, Str, Array, Object, Resource, Ref]
    };

    #[inline(always)]
    pub const fn is_counted(self) -> bool {
        self as u8 >= Tag::Str as u8
    }
}

/// A set of tags: a type declaration's scalar part, or what analysis knows about a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
#[repr(transparent)]
pub struct TagSet(pub u16);

impl TagSet {
    pub const EMPTY: Self = Self(0);
    pub const UNDEF: Self = Self::of(Tag::Undef);
    pub const NULL: Self = Self::of(Tag::Null);
    pub const FALSE: Self = Self::of(Tag::False);
    pub const TRUE: Self = Self::of(Tag::True);
    pub const BOOL: Self = Self::FALSE.or(Self::TRUE);
    pub const INT: Self = Self::of(Tag::Int);
    pub const FLOAT: Self = Self::of(Tag::Float);
    pub const NUMBER: Self = Self::INT.or(Self::FLOAT);
    pub const STR: Self = Self::of(Tag::Str);
    pub const ARRAY: Self = Self::of(Tag::Array);
    pub const OBJECT: Self = Self::of(Tag::Object);
    pub const RESOURCE: Self = Self::of(Tag::Resource);
    pub const REF: Self = Self::of(Tag::Ref);
    pub const SCALAR: Self = Self::BOOL.or(Self::NUMBER).or(Self::STR);
    pub const COUNTED: Self = Self::STR.or(Self::ARRAY).or(Self::OBJECT).or(Self::RESOURCE).or(Self::REF);
    /// Every value that an expression can have.
    pub const MIXED: Self = Self::NULL.or(Self::SCALAR).or(Self::ARRAY).or(Self::OBJECT).or(Self::RESOURCE);
    pub const ALL: Self = Self((1 << Tag::ALL.len()) - 1);

    #[inline(always)]
    pub const fn of(tag: Tag) -> Self {
        Self(1 << tag as u8)
    }

    #[inline(always)]
    pub const fn has(self, tag: Tag) -> bool {
        (self.0 as u32 >> tag as u8) & 1 != 0
    }

    #[inline]
    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    #[inline]
    pub const fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The only member, if there is exactly one.
    #[inline]
    pub fn single(self) -> Option<Tag> {
        self.0.is_power_of_two().then(|| Tag::ALL[self.0.trailing_zeros() as usize])
    }

    pub fn iter(self) -> impl Iterator<Item = Tag> {
        Tag::ALL.into_iter().filter(move |&tag| self.has(tag))
    }
}

impl fmt::Debug for TagSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// Why a property slot has no value. Only an `Unset` one is handed to `__get` and its kin.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Absence {
    Uninitialized,
    Unset,
    Lazy,
}

/// An owned PHP value. Two scalar fields, so it travels in two registers.
#[repr(C, align(8))]
pub struct Value {
    bits: u64,
    tag: Tag,
    not_send: core::marker::PhantomData<*const ()>,
}

const _: () = assert!(size_of::<Value>() == 16 && size_of::<Option<Value>>() == 16);
const _: () = assert!(cfg!(target_endian = "little"), "handles are read from the low half of the payload");

/// A value as scripts see it: references are looked through, and an absent value is null.
#[derive(Clone, Copy, Debug)]
pub enum View<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'a Str),
    Array(&'a Array),
    Object(&'a Object),
    Resource(&'a Resource),
}

impl Value {
    pub const TAG_OFFSET: usize = mem::offset_of!(Value, tag);
    pub const UNDEF: Self = Self::new(Tag::Undef, 0);
    pub const NULL: Self = Self::new(Tag::Null, 0);
    pub const FALSE: Self = Self::new(Tag::False, 0);
    pub const TRUE: Self = Self::new(Tag::True, 0);

    #[inline(always)]
    const fn new(tag: Tag, bits: u64) -> Self {
        Self { bits, tag, not_send: core::marker::PhantomData }
    }

    /// # Safety
    /// A counted tag needs a live payload of its type, and the value takes over one share of it.
    #[inline(always)]
    pub const unsafe fn from_parts(tag: Tag, bits: u64) -> Self {
        Self::new(tag, bits)
    }

    #[inline(always)]
    pub const fn int(value: i64) -> Self {
        Self::new(Tag::Int, value as u64)
    }

    #[inline(always)]
    pub const fn float(value: f64) -> Self {
        Self::new(Tag::Float, value.to_bits())
    }

    #[inline(always)]
    pub const fn bool(value: bool) -> Self {
        Self::new(if value { Tag::True } else { Tag::False }, 0)
    }

    #[inline(always)]
    pub const fn raw(bits: u64) -> Self {
        Self::new(Tag::Raw, bits)
    }

    #[inline(always)]
    pub fn indirect(target: *mut Value) -> Self {
        Self::new(Tag::Indirect, target.expose_provenance() as u64)
    }

    pub const fn absent(why: Absence) -> Self {
        Self::new(Tag::Undef, why as u64)
    }

    #[inline]
    pub fn absence(&self) -> Option<Absence> {
        // The tag comes first, since traces leave the payload of null and booleans unwritten.
        match (self.tag, self.bits) {
            (Tag::Undef, 1) => Some(Absence::Unset),
            (Tag::Undef, 2) => Some(Absence::Lazy),
            (Tag::Undef, _) => Some(Absence::Uninitialized),
            _ => None,
        }
    }

    #[inline(always)]
    pub const fn tag(&self) -> Tag {
        self.tag
    }

    /// The payload. It is unspecified for null and booleans.
    #[inline(always)]
    pub const fn bits(&self) -> u64 {
        self.bits
    }

    /// The payload of a [`Tag::Raw`] or [`Tag::Indirect`] value, as an address.
    #[inline(always)]
    pub fn pointer<T>(&self) -> *mut T {
        core::ptr::with_exposed_provenance_mut(self.bits as usize)
    }

    #[inline(always)]
    pub const fn is_undef(&self) -> bool {
        matches!(self.tag, Tag::Undef)
    }

    /// Null or absent. Like the other `is_` and `as_` methods, it does not look through a reference.
    #[inline(always)]
    pub const fn is_null(&self) -> bool {
        self.tag as u8 <= Tag::Null as u8
    }

    #[inline(always)]
    pub fn as_bool(&self) -> Option<bool> {
        TagSet::BOOL.has(self.tag).then_some(self.tag == Tag::True)
    }

    #[inline(always)]
    pub fn as_int(&self) -> Option<i64> {
        (self.tag == Tag::Int).then_some(self.bits as i64)
    }

    #[inline(always)]
    pub fn as_float(&self) -> Option<f64> {
        (self.tag == Tag::Float).then_some(f64::from_bits(self.bits))
    }

    /// # Safety
    /// `T` must be the handle type that the tag names.
    #[inline(always)]
    pub unsafe fn payload<T>(&self) -> &T {
        &*(&raw const self.bits).cast()
    }

    /// The value behind a reference, or this one.
    #[inline(always)]
    pub fn target(&self) -> &Value {
        if self.tag != Tag::Ref {
            return self;
        }
        core::hint::cold_path();
        // SAFETY: the tag is `Ref`.
        unsafe { self.payload::<Ref>() }.get()
    }

    /// As [`Self::target`], to write to. The caller checks the types of a typed reference.
    #[inline(always)]
    pub fn target_mut(&mut self) -> &mut Value {
        // SAFETY: the tag is `Ref`, and see `Ref::slot`.
        if self.tag == Tag::Ref { unsafe { &mut *self.payload::<Ref>().slot() } } else { self }
    }

    /// A by-value copy of what this holds or refers to.
    #[inline(always)]
    pub fn copied(&self) -> Value {
        self.target().clone()
    }

    /// What an array copy holds for this element: a reference stays one only while something else shares it.
    #[inline(always)]
    pub fn copied_element(&self) -> Value {
        if self.tag == Tag::Ref {
            core::hint::cold_path();
            if self.refcount() == Some(1) {
                return self.copied();
            }
        }
        self.clone()
    }

    #[inline(always)]
    pub fn into_target(self) -> Value {
        if self.tag == Tag::Ref { self.copied() } else { self }
    }

    /// Turns this slot into a reference, if it is not one, and returns it. An absent value becomes null.
    #[inline]
    pub fn make_reference(&mut self) -> &Ref {
        if self.tag != Tag::Ref {
            let value = self.take();
            *self = Ref::new(if value.is_undef() { Value::NULL } else { value }).into();
        }
        // SAFETY: the tag is `Ref`.
        unsafe { self.payload() }
    }

    /// Moves the value out and leaves [`Value::UNDEF`].
    #[inline(always)]
    pub fn take(&mut self) -> Value {
        mem::replace(self, Value::UNDEF)
    }

    /// Stores first and releases afterwards, so that the slot is valid while the old value is freed.
    #[inline(always)]
    pub fn set(&mut self, value: Value) {
        drop(mem::replace(self, value));
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let value = self.target();
        // SAFETY: each arm reads the payload that its tag names.
        unsafe {
            match value.tag {
                Tag::False => View::Bool(false),
                Tag::True => View::Bool(true),
                Tag::Int => View::Int(value.bits as i64),
                Tag::Float => View::Float(f64::from_bits(value.bits)),
                Tag::Str => View::Str(value.payload()),
                Tag::Array => View::Array(value.payload()),
                Tag::Object => View::Object(value.payload()),
                Tag::Resource => View::Resource(value.payload()),
                _ => View::Null,
            }
        }
    }

    /// Gives up this value's share unless it is the last one, and tells whether it did.
    ///
    /// # Safety
    /// The tag must be counted, and after `true` the value must be forgotten.
    #[inline(always)]
    pub unsafe fn release_if_shared(&self) -> bool {
        !count::release_is_last(self.pointer())
    }

    /// The count of a counted value.
    pub fn refcount(&self) -> Option<i32> {
        // SAFETY: a counted payload starts with its count.
        self.tag.is_counted().then(|| unsafe { *self.pointer::<i32>() })
    }

    /// A copy of script lifetime, for a literal. `None` if it holds an object, a resource or a reference.
    pub fn to_permanent(&self) -> Option<Value> {
        match self.view() {
            _ if self.tag == Tag::Ref => None,
            View::Str(text) => Some(text.interned().into()),
            View::Array(array) => array.to_permanent().map(Value::from),
            View::Object(_) | View::Resource(_) => None,
            _ => Some(self.clone()),
        }
    }

    /// Frees a counted value.
    ///
    /// # Safety
    /// The parts must be those of a value whose last share the caller owns.
    #[inline(never)]
    pub unsafe extern "C" fn destroy(bits: u64, tag: Tag) {
        let address = core::ptr::NonNull::<u8>::new_unchecked(core::ptr::with_exposed_provenance_mut(bits as usize));
        match tag {
            Tag::Str => Str::destroy(address.cast()),
            Tag::Array => Array::destroy(address.cast()),
            Tag::Object => Object::destroy(address.cast()),
            Tag::Ref => Ref::destroy(address.cast()),
            _ => Resource::destroy(address.cast()),
        }
    }
}

macro_rules! handles {
    ($($handle:ident: $borrow:ident, $borrow_mut:ident, $unwrap:ident;)*) => {$(
        impl Value {
            #[inline(always)]
            pub fn $borrow(&self) -> Option<&$handle> {
                // SAFETY: the tag names the payload.
                (self.tag == Tag::$handle).then(|| unsafe { self.payload() })
            }

            #[inline(always)]
            pub fn $borrow_mut(&mut self) -> Option<&mut $handle> {
                // SAFETY: the tag names the payload.
                (self.tag == Tag::$handle).then(|| unsafe { &mut *(&raw mut self.bits).cast() })
            }

            #[inline(always)]
            pub fn $unwrap(self) -> Option<$handle> {
                // SAFETY: the tag names the payload, and the share moves to the handle.
                (self.tag == Tag::$handle)
                    .then(|| unsafe { $handle::from_address(ManuallyDrop::new(self).bits as usize) })
            }
        }

        impl From<$handle> for Value {
            #[inline(always)]
            fn from(handle: $handle) -> Self {
                Self::new(Tag::$handle, handle.into_address() as u64)
            }
        }

        impl From<&$handle> for Value {
            #[inline(always)]
            fn from(handle: &$handle) -> Self {
                handle.clone().into()
            }
        }
    )*};
}

handles! {
    Str: as_str, as_str_mut, into_str;
    Array: as_array, as_array_mut, into_array;
    Object: as_object, as_object_mut, into_object;
    Resource: as_resource, as_resource_mut, into_resource;
    Ref: as_reference, as_reference_mut, into_reference;
}

macro_rules! conversions {
    ($($from:ty => |$value:ident| $body:expr;)*) => {$(
        impl From<$from> for Value {
            #[inline(always)]
            fn from($value: $from) -> Self {
                $body
            }
        }
    )*};
}

conversions! {
    () => |_unit| Value::NULL;
    bool => |value| Value::bool(value);
    i64 => |value| Value::int(value);
    i32 => |value| Value::int(value.into());
    u32 => |value| Value::int(value.into());
    usize => |value| Value::int(value as i64);
    f64 => |value| Value::float(value);
    &str => |value| Str::from(value).into();
    &[u8] => |value| Str::from(value).into();
    alloc::string::String => |value| Str::from(value).into();
    crate::StrBuf => |value| value.finish().into();
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Value::NULL, Into::into)
    }
}

impl Default for Value {
    fn default() -> Self {
        Value::NULL
    }
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Self {
        if self.tag.is_counted() {
            // SAFETY: a counted payload starts with its count.
            unsafe { count::retain(self.pointer()) };
        }
        Self::new(self.tag, self.bits)
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the value owns one share of a counted payload.
        unsafe {
            if self.tag.is_counted() && !self.release_if_shared() {
                Self::destroy(self.bits, self.tag);
            }
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.tag, self.view()) {
            (Tag::Undef | Tag::Raw | Tag::Indirect | Tag::Ref, _) => self.tag.fmt(f),
            (_, View::Null) => f.write_str("null"),
            (_, View::Bool(value)) => value.fmt(f),
            (_, View::Int(value)) => value.fmt(f),
            (_, View::Float(value)) => value.fmt(f),
            (_, View::Str(value)) => value.fmt(f),
            (_, View::Array(value)) => value.fmt(f),
            (_, View::Object(value)) => value.fmt(f),
            (_, View::Resource(value)) => value.fmt(f),
        }
    }
}
