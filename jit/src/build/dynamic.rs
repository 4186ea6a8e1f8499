//! Dynamic properties, which are elements of a table that their object holds.

use std::mem::offset_of;

use phpr_bytecode::Update;
use phpr_engine::Class;
use phpr_engine::code::Field;
use phpr_engine::interp::record::{DIRECT, Seen};
use phpr_opt::trace::{Address, Binary, Condition, Region, Regions, ValueId, Width};
use phpr_value::object::{Extras, ObjectHeader};
use phpr_value::{Array, ObjectFlags, Tag, TagSet};

use super::Builder;
use super::places::{Need, Place};
use super::slots::{ANY_VARIABLE, Val};
use crate::exit::ExitReason;
use crate::runtime;

/// An ordinary dynamic property of an object's class.
#[derive(Clone, Copy)]
pub(super) struct Dynamic {
    name: ValueId,
    hash: u32,
    /// Adding it gives no diagnostic.
    may_add: bool,
}

impl Builder<'_> {
    pub(super) fn dynamic_property(&mut self, object: Val) -> Option<Dynamic> {
        let name = self.name(Field::B).filter(|name| object.is(Tag::Object) && !name.starts_with(b"\0"))?;
        let scope = self.scope().func.scope;
        let is_dynamic = |class: &Class| {
            let is_plain = class.ancestors.iter().all(|class| class.descriptor.is_none() || class.name() == "stdClass");
            is_plain
                && class.magic.get.is_none()
                && class.magic.set.is_none()
                && class.magic.isset.is_none()
                && !class.properties.contains_key(name)
                && !scope.is_some_and(|scope| class.is_a(scope) && scope.properties.contains_key(name))
        };
        let class = self.site.seen.classes.iter().any(is_dynamic).then(|| self.class_of(object))?;
        let may_add = self.by_class(class, |class| is_dynamic(class).then(|| class.name() == "stdClass"))??;
        Some(Dynamic { name: self.ir.int(name.address() as i64), hash: name.hash(), may_add })
    }

    /// The table, and where the property is in it; it may be absent.
    fn find_dynamic(&mut self, object: Val, property: Dynamic) -> (ValueId, Address) {
        let field = |offset| self.ir.address(object.bits, offset, Region::ArrayShape);
        let (flags, extras) = (field(offset_of!(ObjectHeader, flags)), field(offset_of!(ObjectHeader, extras)));
        let (flags, extras) = (self.ir.load(Width::Half, flags), self.ir.load(Width::Word, extras));
        let lazy = self.ir.binary_with(Binary::And, flags, ObjectFlags::LAZY.0.into());
        let is_real = self.ir.compare_with(Condition::Equal, lazy, 0);
        self.guard(is_real, true, ExitReason::Class);
        // With no extras, any word will do to load.
        let (has_extras, none) = (self.is_nonzero(extras), self.constant(&Array::new().into()).bits);
        let handle = self.ir.binary_with(Binary::Add, extras, offset_of!(Extras, dynamic) as i64);
        let handle = self.ir.select(has_extras, handle, none);
        let table = self.ir.load(Width::Word, self.ir.address(handle, 0, Region::ArrayShape));
        let table = self.ir.select(has_extras, table, none);
        (table, self.search_name(table, property.name, property.hash))
    }

    /// The property's value, borrowed; it may be absent.
    pub(super) fn read_dynamic(&mut self, object: Val, property: Dynamic, need: Need) -> Option<Val> {
        let (_, address) = self.find_dynamic(object, property);
        self.load(Place::Heap(address), self.seen_element(), need)
    }

    /// The slot of a property that is about to change. One that has always been there is guarded to be.
    pub(super) fn dynamic_slot(&mut self, object: Val, property: Dynamic, adds: bool) -> Address {
        // The table may be shared with an array that the object was cast to.
        self.count_borrows(Tag::Array);
        let address = if self.site.saw(Seen::MISSING | Seen::SHARED) {
            let args = [object.bits, property.name, self.ir.int((property.may_add && adds).into())];
            let slot = self.call_helper(runtime::dynamic_property_slot as _, &args);
            self.forget_arrays();
            self.ir.at.facts.forget(Regions::of(Region::Uniqueness));
            self.ir.address(slot, 0, Region::Element)
        } else {
            let (table, address) = self.find_dynamic(object, property);
            let count = self.ir.load(Width::Half, self.ir.address(table, 0, Region::Volatile));
            let is_unique = self.ir.compare_with(Condition::Equal, count, 1);
            self.guard(is_unique, true, ExitReason::SharedArray);
            address
        };
        let tag = self.load_tag(address);
        self.narrow(tag, ANY_VARIABLE, TagSet::MIXED, false);
        address
    }

    pub(super) fn assign_dynamic(&mut self, object: Val, property: Dynamic, update: Update) -> Option<()> {
        // The operands' cases come first, since the slot may be looked up anew for each.
        self.destination(Field::Dst)?;
        let operand = match update {
            Update::Step(_) => TagSet::INT,
            _ => self.read(Field::C, if update == Update::Set { Need::Presence } else { Need::Exact })?.tags,
        };
        let address = self.dynamic_slot(object, property, update == Update::Set);
        let seen = self.site.seen.element.and(TagSet::MIXED);
        let likely = match update {
            Update::Set => TagSet::MIXED,
            _ if seen.single().is_some() => seen,
            Update::Binary(phpr_value::BinaryOp::Concat) => TagSet::STR,
            _ => operand,
        };
        self.update(Place::Heap(address), likely.or(DIRECT), update, None)
    }
}
