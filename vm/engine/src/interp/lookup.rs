//! Inline caches, and the shared table behind them for sites that see many classes.

use alloc::boxed::Box;
use core::ptr;

use phpr_bytecode::{Access, Op, TypeDecl, Update};
use phpr_value::{Object, Str, TagSet};

use crate::access::{PlainUse, plain_property_at};
use crate::class::{Method, PropertyStorage};
use crate::code::{Field, Ins, Kind};
use crate::{Class, Func, ObjectExt, Vm};

pub const TABLE_SIZE: usize = if cfg!(target_os = "none") { 64 } else { 8192 };

/// An answer about a class at a site. Classes and sites last as long as the worker, so only a new alias makes one stale.
#[repr(C)]
pub struct Entry {
    pub class: usize,
    pub site: usize,
    pub answer: usize,
}

pub struct Lookups(pub Box<[Entry; TABLE_SIZE]>);

impl Default for Lookups {
    fn default() -> Self {
        // SAFETY: an entry is plain numbers.
        Self(unsafe { Box::new_zeroed().assume_init() })
    }
}

#[inline(always)]
fn address<T>(pointer: &T) -> usize {
    ptr::from_ref(pointer).expose_provenance()
}

impl Lookups {
    /// The first of the two neighbouring entries where an answer can be.
    #[inline(always)]
    fn index(class: usize, site: usize) -> usize {
        let mixed = ((class as u64) << 20 ^ site as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((mixed >> 44) as usize % TABLE_SIZE) & !1
    }

    #[inline(always)]
    fn get(&self, class: &Class, site: usize) -> Option<usize> {
        let index = Self::index(address(class), site);
        let is_it = |entry: &&Entry| entry.class == address(class) && entry.site == site;
        [&self.0[index], &self.0[index | 1]].into_iter().find(is_it).map(|entry| entry.answer)
    }

    fn put(&mut self, class: &Class, site: usize, answer: usize) -> usize {
        let index = Self::index(address(class), site);
        self.0.swap(index, index | 1);
        self.0[index] = Entry { class: address(class), site, answer };
        answer
    }
}

/// A property's slot and the tags that it takes without coercion, in one word that is never zero.
#[derive(Clone, Copy)]
pub struct PlainSlot(pub usize);

impl PlainSlot {
    pub const INDEX_SHIFT: u32 = 16;
    pub const ACCEPTED_SHIFT: u32 = 1;

    #[inline(always)]
    pub fn index(self) -> u32 {
        (self.0 >> Self::INDEX_SHIFT) as u32
    }

    #[inline(always)]
    pub fn accepted(self) -> TagSet {
        TagSet(self.0 as u16 >> Self::ACCEPTED_SHIFT)
    }
}

/// The address of the last class that a declared type accepted.
#[derive(Default)]
pub struct LastClass(core::cell::Cell<usize>);

/// How an instruction with a constant property name uses the slot, when the slot has a value.
pub fn property_use(op: Op) -> PlainUse {
    match op {
        Op::FetchProp(Access::Read | Access::Quiet | Access::Argument | Access::ArgumentBase) | Op::Test(..) => {
            PlainUse::Read
        }
        _ => PlainUse::Modify,
    }
}

/// The word of a [`PlainSlot`].
fn slot_of(site: (&Func, &Ins), class: &'static Class, name: &Str, usage: PlainUse) -> Option<usize> {
    let property = plain_property_at(site, class, name, usage)?;
    let PropertyStorage::Slot(index @ ..0x1_0000) = property.storage else { return None };
    let accepted = property.type_decl.map_or(TagSet::MIXED, |declared| declared.tags);
    Some((index as usize) << PlainSlot::INDEX_SHIFT | usize::from(accepted.0) << PlainSlot::ACCEPTED_SHIFT | 1)
}

impl Vm {
    #[inline(always)]
    fn cached(&self, ins: &Ins, class: &Class) -> Option<usize> {
        if ins.cache[0].get() == address(class) {
            return Some(ins.cache[1].get());
        }
        self.interp.lookups.get(class, address(ins))
    }

    fn cache(&mut self, ins: &Ins, class: &Class, answer: usize) -> usize {
        if ins.cache[0].get() == 0 {
            ins.cache[0].set(address(class));
            ins.cache[1].set(answer);
        }
        self.interp.lookups.put(class, address(ins), answer)
    }

    /// The slot for the property named by the constant `b`, if the instruction needs nothing but the slot.
    ///
    /// # Safety
    /// `ins` must be a property instruction of `func`, with a constant name.
    #[inline(always)]
    pub unsafe fn plain_slot(&mut self, func: &Func, ins: &Ins, class: &'static Class) -> Option<PlainSlot> {
        let answer = self.cached(ins, class).unwrap_or_else(|| self.resolve_slot(func, ins, class));
        (answer & 1 != 0).then_some(PlainSlot(answer))
    }

    #[cold]
    unsafe fn resolve_slot(&mut self, func: &Func, ins: &Ins, class: &'static Class) -> usize {
        let find = |usage| slot_of((func, ins), class, ins.literal(Field::B).as_str()?, usage);
        // A readonly property's first assignment is plain too; the handler asks for it when the slot is empty.
        let first_only = || find(PlainUse::Initialize).filter(|_| ins.op == Op::AssignProp(Update::Set));
        let answer = find(property_use(ins.op)).or_else(|| first_only().map(|answer| answer & !1)).unwrap_or(0);
        self.cache(ins, class, answer)
    }

    /// As [`Self::plain_slot`], for an assignment that may be a readonly property's first. Tells whether the slot
    /// must still be uninitialised.
    ///
    /// # Safety
    /// As for [`Self::plain_slot`].
    #[inline(always)]
    pub unsafe fn assignable_slot(
        &mut self,
        func: &Func,
        ins: &Ins,
        class: &'static Class,
    ) -> Option<(PlainSlot, bool)> {
        let answer = self.cached(ins, class).unwrap_or_else(|| self.resolve_slot(func, ins, class));
        (answer != 0).then_some((PlainSlot(answer), answer & 1 == 0))
    }

    /// The instance method named by the constant `b`, unless the call is magic, static or an error.
    ///
    /// # Safety
    /// `ins` must be an `InitMethod` of `func`, with a constant name.
    #[inline(always)]
    pub unsafe fn plain_method(&mut self, func: &Func, ins: &Ins, class: &'static Class) -> Option<&'static Func> {
        let answer = self.cached(ins, class).unwrap_or_else(|| self.resolve_plain_method(func, ins, class));
        ptr::with_exposed_provenance::<Func>(answer).as_ref()
    }

    #[cold]
    unsafe fn resolve_plain_method(&mut self, func: &Func, ins: &Ins, class: &'static Class) -> usize {
        let answer = match ins.literal(Field::B).as_str().and_then(|name| class.resolve_method(name, func.scope)) {
            // A closure's `__invoke` is a call of the closure itself.
            Some(Method::Direct(method)) if class == self.closure_class() && method.name == "__invoke" => 0,
            Some(Method::Direct(method)) if !method.is_static() && !method.is_abstract() => address(method),
            _ => 0,
        };
        self.cache(ins, class, answer)
    }

    /// The table's answer about a class and a name that an instruction has computed. Only a permanent name is kept.
    #[inline(always)]
    fn by_name(&mut self, ins: &Ins, class: &Class, name: &Str, resolve: impl FnOnce() -> usize) -> usize {
        if name.refcount() > 0 {
            return resolve();
        }
        let site = address(ins) ^ name.address().rotate_left(usize::BITS / 2);
        self.interp.lookups.get(class, site).unwrap_or_else(|| self.interp.lookups.put(class, site, resolve()))
    }

    /// As [`Class::resolve_method`], through the table if the name is permanent.
    #[inline]
    pub fn method_named(&mut self, class: &'static Class, name: &Str, scope: Option<&'static Class>) -> Option<Method> {
        if name.refcount() > 0 {
            return class.resolve_method(name, scope);
        }
        let site = name.address() ^ scope.map_or(0, |class| address(class).rotate_left(usize::BITS / 2 - 8));
        let answer = self.interp.lookups.get(class, site).unwrap_or_else(|| {
            self.interp.lookups.put(
                class,
                site,
                match class.resolve_method(name, scope) {
                    Some(Method::Direct(method)) => address(method),
                    _ => 0,
                },
            )
        });
        // SAFETY: the answer is a function's address or zero.
        unsafe { ptr::with_exposed_provenance::<Func>(answer).as_ref() }
            .map(Method::Direct)
            .or(class.magic.call.map(Method::Magic))
    }

    /// As [`Self::plain_slot`], for `$object->$name`.
    #[inline]
    pub fn named_slot(&mut self, func: &Func, ins: &Ins, class: &'static Class, name: &Str) -> Option<PlainSlot> {
        let answer =
            self.by_name(ins, class, name, || slot_of((func, ins), class, name, property_use(ins.op)).unwrap_or(0));
        (answer != 0).then_some(PlainSlot(answer))
    }

    /// As [`Self::plain_method`], for `$object->$name()`.
    #[inline]
    pub fn named_method(&mut self, func: &Func, ins: &Ins, class: &'static Class, name: &Str) -> Option<&'static Func> {
        let is_closure = class == self.closure_class();
        let answer = self.by_name(ins, class, name, || match class.resolve_method(name, func.scope) {
            Some(Method::Direct(method)) if !is_closure && !method.is_static() && !method.is_abstract() => {
                address(method)
            }
            _ => 0,
        });
        // SAFETY: the answer is a function's address or zero.
        unsafe { ptr::with_exposed_provenance::<Func>(answer).as_ref() }
    }

    /// Whether the object's class is known to satisfy a type that was declared in `scope`. A `false` proves nothing.
    #[inline(always)]
    pub fn object_has_type(&mut self, object: &Object, declared: &TypeDecl, scope: Option<&'static Class>) -> bool {
        self.class_is_accepted(object.class(), declared, scope)
    }

    /// As [`Self::object_has_type`], for a declaration that keeps the last answer, where it is more likely to be cached.
    #[inline(always)]
    pub fn object_has_type_as(
        &mut self,
        last: &LastClass,
        object: &Object,
        declared: Option<&TypeDecl>,
        scope: Option<&'static Class>,
    ) -> bool {
        let class = address(object.class());
        last.0.get() == class || {
            let has_type = declared.is_some_and(|declared| self.object_has_type(object, declared, scope));
            last.0.set(if has_type { class } else { 0 });
            has_type
        }
    }

    /// The key under which the table holds the classes that a type accepts. One declaration in a trait serves
    /// several scopes, and `self` differs between them.
    #[inline(always)]
    pub fn type_site(declared: &TypeDecl, scope: Option<&'static Class>) -> usize {
        address(declared) ^ scope.map_or(0, |class| address(class).rotate_left(usize::BITS / 2 - 8))
    }

    #[inline(always)]
    pub fn class_is_accepted(
        &mut self,
        class: &'static Class,
        declared: &TypeDecl,
        scope: Option<&'static Class>,
    ) -> bool {
        self.interp.lookups.get(class, Self::type_site(declared, scope)).is_some()
            || self.resolve_type(class, declared, scope)
    }

    #[cold]
    fn resolve_type(&mut self, class: &'static Class, declared: &TypeDecl, scope: Option<&'static Class>) -> bool {
        self.class_has_type(class, declared, scope)
            && self.interp.lookups.put(class, Self::type_site(declared, scope), 1) != 0
    }

    /// `instanceof`, through the table when the answer takes a search.
    #[inline(always)]
    pub fn is_instance(&mut self, class: &'static Class, of: &'static Class) -> bool {
        class == of
            || self.interp.lookups.get(class, address(of)).unwrap_or_else(|| self.resolve_instance(class, of)) != 0
    }

    /// `instanceof` with the constant name in `b`, which need not be that of any class yet. A class that is declared
    /// later cannot be an ancestor of one that has instances; only an alias can change the answer.
    ///
    /// # Safety
    /// `b` must be a constant.
    #[inline]
    pub unsafe fn is_instance_of_named(&mut self, ins: &Ins, class: &'static Class) -> bool {
        let answer = self.interp.lookups.get(class, address(ins)).unwrap_or_else(|| {
            let Some(name) = ins.literal(Field::B).as_str() else { return 0 };
            let named = self.loaded_class_named(name);
            let answer = named.is_some_and(|named| class.is_a(named)).into();
            // In the next request the name may mean another class, but not for an instance of this one.
            if !self.serves_many_requests() {
                ins.cache[0].set(named.map_or(0, address));
            } else if self.classes.has_been_alias(name) {
                return answer;
            }
            self.interp.lookups.put(class, address(ins), answer)
        });
        answer != 0
    }

    /// Whether the operand `a` means `class` in every request that has declared that class, as an alias need not.
    ///
    /// # Safety
    /// `ins` must have a class operand in `a`.
    pub unsafe fn may_cache_class(&self, ins: &Ins, class: &Class) -> bool {
        !self.serves_many_requests()
            || ins.kind(Field::A) != Kind::Const
            || ins.literal(Field::A).as_str().is_some_and(|name| class.is_named(name))
    }

    /// The slot of the global with the constant name in `field`; it may be absent. The cache is its place in the table.
    ///
    /// # Safety
    /// That operand must be a constant.
    #[inline]
    pub unsafe fn global_slot(&self, ins: &Ins, field: Field) -> Option<&phpr_value::Value> {
        let (globals, name) = (&self.variables.globals, ins.literal(field).as_str()?);
        let entry = match globals.at(phpr_value::Position(ins.cache[0].get() as u32)) {
            Some((phpr_value::KeyRef::Str(key), entry)) if key == name => entry,
            _ => {
                ins.cache[0].set(globals.position_of(name)?.0 as usize);
                globals.get(name)?
            }
        };
        Some(if entry.tag() == phpr_value::Tag::Indirect { &*entry.pointer() } else { entry })
    }

    #[cold]
    fn resolve_instance(&mut self, class: &'static Class, of: &'static Class) -> usize {
        self.interp.lookups.put(class, address(of), class.is_a(of).into())
    }
}
