//! Arrays: finding, writing and appending elements.

use std::mem::offset_of;

use phpr_bytecode::{Access, Operand, Passing, Update};
use phpr_engine::Class;
use phpr_engine::code::Field;
use phpr_engine::frame::SLOT;
use phpr_engine::interp::record::{DIRECT, Seen};
use phpr_opt::trace::{Address, Binary, Condition, Op, Region, Regions, ValueId, Width};
use phpr_value::array::integer_key;
use phpr_value::array::storage::{Bucket, Storage};
use phpr_value::{Array, Tag, TagSet, Value};

use super::Builder;
use super::places::{Need, Place};
use super::slots::Val;
use crate::exit::ExitReason;
use crate::runtime;

pub(super) const LEN: (Width, usize) = (Width::Half, offset_of!(Storage, len));
pub(super) const PACKED_LEN: (Width, usize) = (Width::Half, offset_of!(Storage, packed_len));
pub(super) const HASH_LEN: (Width, usize) = (Width::Half, offset_of!(Storage, hash_len));
pub(super) const DATA: (Width, usize) = (Width::Word, offset_of!(Storage, data));
const NEXT_KEY: (Width, usize) = (Width::Word, offset_of!(Storage, next_key));
const PACKED_CAPACITY: (Width, usize) = (Width::Half, offset_of!(Storage, packed_capacity));
const HASH_CAPACITY: (Width, usize) = (Width::Half, offset_of!(Storage, hash_capacity));

const WITHOUT_ELEMENTS: TagSet = TagSet::UNDEF.or(TagSet::NULL).or(TagSet::BOOL).or(TagSet::NUMBER);

impl Builder<'_> {
    pub(super) fn array_field(&mut self, array: ValueId, (width, offset): (Width, usize), region: Region) -> ValueId {
        if let Some(address) = self.ir.trace.constant(array) {
            // SAFETY: a constant array is alive, and never changes while anything shares it.
            let word =
                unsafe { std::ptr::with_exposed_provenance::<u8>(address as usize + offset).cast::<u32>().read() };
            if width == Width::Half {
                return self.ir.int(word.into());
            }
            return self.ir.load(width, self.ir.address(array, offset, Region::Immutable));
        }
        self.ir.load(width, self.ir.address(array, offset, region))
    }

    pub(super) fn array_length(&mut self, array: Val) -> ValueId {
        self.array_field(array.bits, LEN, Region::ArrayShape)
    }

    pub(super) fn nth(&mut self, data: ValueId, position: ValueId, stride: usize) -> Address {
        let offset = self.ir.binary_with(Binary::Mul, position, stride as i64);
        let base = self.ir.binary(Binary::Add, data, offset);
        self.ir.address(base, 0, Region::Element)
    }

    pub(super) fn packed_element(&mut self, array: ValueId, index: ValueId) -> Address {
        let data = self.array_field(array, DATA, Region::ArrayShape);
        self.nth(data, index, SLOT)
    }

    /// An integer or a string; a constant string is normalised.
    pub(super) fn key(&mut self, key: Val) -> Option<Val> {
        if key.tags.within(TagSet::BOOL) {
            return self.convert(phpr_value::Cast::Int, key);
        }
        let number = self.known_value(key).and_then(|known| integer_key(known.as_str()?));
        number
            .map(|number| self.constant(&Value::int(number)))
            .or((key.is(Tag::Int) || key.is(Tag::Str)).then_some(key))
    }

    /// The element's address, or that of an absent value. It is never a hole's.
    fn search(&mut self, array: ValueId, key: Val) -> Address {
        if let Some(hash) = self.known_value(key).and_then(|known| known.as_str().map(phpr_value::Str::hash)) {
            return self.search_name(array, key.bits, hash);
        }
        let function = if key.is(Tag::Int) { runtime::find_int as *const () } else { runtime::find_str as _ };
        let found = self.query(function, &[array, key.bits], Region::ArrayShape);
        self.ir.address(found, 0, Region::Element)
    }

    /// The same for a constant string, which is taken as it is.
    pub(super) fn search_name(&mut self, array: ValueId, name: ValueId, hash: u32) -> Address {
        let found = match self.site.seen.positions.only().flatten() {
            Some(position) => self.search_record(array, name, hash, position.into()),
            None => self.query(runtime::find_name as _, &[array, name], Region::ArrayShape),
        };
        self.ir.address(found, 0, Region::Element)
    }

    /// Looks for a constant key where it has always been, as in an array that is used as a record.
    fn search_record(&mut self, array: ValueId, key: ValueId, hash: u32, position: usize) -> ValueId {
        let search = Op::Query(self.helper(runtime::find_name as _, &[array, key]), Region::ArrayShape);
        if let Some(found) = self.ir.at.facts.find(&search) {
            return found;
        }
        let [buckets, data] = [HASH_LEN, DATA].map(|field| self.array_field(array, field, Region::ArrayShape));
        let (index, bucket) = (
            self.ir.int(position as i64),
            self.ir.binary_with(Binary::Add, data, (position * size_of::<Bucket>()) as i64),
        );
        // An array's header is as large as a bucket, and has no hash's mark where a bucket has it.
        const { assert!(offset_of!(Bucket, hash) == offset_of!(Storage, hash_len)) };
        let is_inside = self.ir.compare(Condition::Less, index, buckets);
        let readable = self.ir.select(is_inside, bucket, array);
        let found_key = self.ir.load(Width::Word, self.ir.address(readable, offset_of!(Bucket, key), Region::Volatile));
        let found_hash =
            self.ir.load(Width::Half, self.ir.address(readable, offset_of!(Bucket, hash), Region::Volatile));
        let matches = (
            self.ir.compare(Condition::Equal, found_key, key),
            self.ir.compare_with(Condition::Equal, found_hash, hash.into()),
        );
        let is_there = self.ir.binary(Binary::And, matches.0, matches.1);
        let is_elsewhere = self.not(is_there);
        let found = self.call_if(is_elsewhere, runtime::find_name as _, &[array, key], Some(bucket));
        self.ir.at.facts.remember(search, found);
        found
    }

    /// Settles whether an integer key is within a packed array's run.
    fn is_in_run(&mut self, array: ValueId, key: Val, may_miss: bool) -> bool {
        let is_packed_constant = self.ir.trace.constant(array).is_some();
        if !key.is(Tag::Int) || !(self.site.saw(Seen::PACKED) || is_packed_constant) {
            return false;
        }
        let len = self.array_field(array, PACKED_LEN, Region::ArrayShape);
        let is_inside = if self.ir.constant(len) == Some(0) {
            self.ir.bool(false)
        } else {
            self.ir.compare(Condition::Below, key.bits, len)
        };
        self.decide(is_inside, true, may_miss || self.site.saw(Seen::HASHED), ExitReason::Bounds)
    }

    /// Where an element is; it may be absent. `None` inside means that it is missing.
    fn find(&mut self, array: Val, key: Val) -> Option<Option<Address>> {
        let key = self.key(key).filter(|_| array.is(Tag::Array))?;
        if self.is_in_run(array.bits, key, self.site.saw(Seen::MISSING)) {
            return Some(Some(self.packed_element(array.bits, key.bits)));
        }
        if key.is(Tag::Int) && self.site.saw(Seen::PACKED) && !self.site.saw(Seen::HASHED) {
            let buckets = self.array_field(array.bits, HASH_LEN, Region::ArrayShape);
            let is_packed = self.ir.compare_with(Condition::Equal, buckets, 0);
            if self.decide(is_packed, true, false, ExitReason::Layout) {
                return Some(None);
            }
        }
        Some(Some(self.search(array.bits, key)))
    }

    pub(super) fn seen_element(&self) -> TagSet {
        let missing = if self.site.saw(Seen::MISSING) { TagSet::UNDEF.or(DIRECT) } else { TagSet::EMPTY };
        self.site.seen.element.or(missing)
    }

    /// An element's value, borrowed, or an absent one.
    fn element(&mut self, array: Val, key: Val, need: Need) -> Option<Val> {
        if let (Some(array), Some(key)) = (self.known_value(array), self.key(key).and_then(|key| self.known_value(key)))
            && let Some(array) = array.as_array()
        {
            let found = key.as_int().map_or_else(|| array.get(key.as_str()?), |index| array.get(index));
            return Some(self.constant(found.map_or(&Value::UNDEF, Value::target)));
        }
        match self.find(array, key)? {
            Some(address) => self.load(Place::Heap(address), self.seen_element(), need),
            None => Some(self.constant(&Value::UNDEF)),
        }
    }

    pub(super) fn key_exists(&mut self, array: Val, key: Val) -> Option<ValueId> {
        let key = self.key(key).filter(|_| array.is(Tag::Array))?;
        let address = self.search(array.bits, key);
        let tag = self.load_tag(address);
        Some(self.is_nonzero(tag))
    }

    /// Whether an offset is within a string. A negative one leaves the trace.
    fn is_in_string(&mut self, text: Val, offset: Val) -> Option<ValueId> {
        let is_negative = offset.is(Tag::Int).then(|| self.ir.compare_with(Condition::Less, offset.bits, 0))?;
        let len = self.string_length(text);
        (!self.decide(is_negative, false, true, ExitReason::Bounds))
            .then(|| self.ir.compare(Condition::Less, offset.bits, len))
    }

    pub(super) fn isset_element(&mut self, asks_empty: bool) -> Option<ValueId> {
        let (container, key) = (self.read_quietly(Field::A, Need::Exact)?, self.read(Field::B, Need::Exact)?);
        if container.tags.within(WITHOUT_ELEMENTS) {
            return Some(self.ir.bool(asks_empty));
        }
        if container.is(Tag::Str) && !asks_empty {
            return self.is_in_string(container, key);
        }
        if asks_empty {
            return self.element(container, key, Need::Exact).and_then(|value| self.presence(value, true));
        }
        // Only a reference needs a guard here.
        let seen = self.site.seen.element.or(TagSet::UNDEF).or(TagSet::STR).or(DIRECT);
        let value = match self.find(container, key)? {
            Some(address) => self.load(Place::Heap(address), seen, Need::Disposal)?,
            None => self.constant(&Value::UNDEF),
        };
        self.presence(value, false)
    }

    /// The address of an element of a built-in container that can tell it. It is looked up anew each time.
    fn locate_in_object(&mut self, object: Val, key: Val, to_write: bool) -> Option<ValueId> {
        let locator = |class: &'static Class| {
            let methods = class.magic.array_access.as_ref()?;
            Some(class.element_handlers(if to_write { methods.set } else { methods.get })?.locate? as *const ())
        };
        let class = (key.is(Tag::Int) && self.site.seen.classes.iter().any(|class| locator(class).is_some()))
            .then(|| self.class_of(object))?;
        let (locate, args) = (self.by_class(class, locator)??, [object.bits, key.bits, self.ir.int(to_write.into())]);
        let slot = if to_write {
            // The container may share its elements with an array.
            self.count_borrows(Tag::Array);
            let slot = self.call_helper(locate, &args);
            self.forget_arrays();
            self.ir.at.facts.forget(Regions::of(Region::Uniqueness));
            slot
        } else {
            self.query(locate, &args, Region::Volatile)
        };
        let is_found = self.is_nonzero(slot);
        self.guard(is_found, true, ExitReason::Bounds);
        Some(slot)
    }

    fn assign_in_object(&mut self, object: Val) -> Option<()> {
        // The operands' cases come first, since the slot is looked up anew for each.
        let (_, key, _) =
            (self.destination(Field::Dst)?, self.read(Field::B, Need::Exact)?, self.read(Field::C, Need::Presence)?);
        let slot = self.locate_in_object(object, key, true)?;
        let address = self.ir.address(slot, 0, Region::Element);
        let tag = self.load_tag(address);
        self.narrow(tag, super::slots::ANY_VARIABLE, TagSet::MIXED, false);
        self.update(Place::Heap(address), TagSet::MIXED.or(DIRECT), Update::Set, None)
    }

    fn read_element(&mut self, is_quiet: bool, reads_strings: bool) -> Option<(Option<Place>, Val)> {
        let destination = self.destination(Field::Dst)?;
        let (container, key) = (self.read_quietly(Field::A, Need::Exact)?, self.read(Field::B, Need::Exact)?);
        let value = if container.is(Tag::Str) && key.is(Tag::Int) && reads_strings {
            let len = self.string_length(container);
            let is_negative = self.ir.range(key.bits).high < 0;
            let offset = if is_negative { self.ir.binary(Binary::Add, len, key.bits) } else { key.bits };
            let is_inside = self.ir.compare(Condition::Below, offset, len);
            if self.decide(is_inside, true, is_quiet && self.site.seen.result.has(Tag::Null), ExitReason::Bounds) {
                let byte = self.byte_at(container, offset);
                self.byte_string(byte)
            } else {
                self.is_in_string(container, key).map(|_| self.constant(&Value::UNDEF))?
            }
        } else if container.is(Tag::Object) && !is_quiet {
            let slot = self.locate_in_object(container, key, false)?;
            self.load_once(slot, self.site.seen.result)
        } else if is_quiet && container.tags.within(WITHOUT_ELEMENTS) {
            self.constant(&Value::UNDEF)
        } else {
            self.element(container, key, Need::Presence)?
        };
        Some((destination, if value.is(Tag::Undef) { is_quiet.then(|| self.constant(&Value::NULL))? } else { value }))
    }

    pub(super) fn fetch_list(&mut self, passing: Passing) -> Option<()> {
        let (destination, value) = (passing == Passing::ByValue).then(|| self.read_element(false, false))??;
        self.consume(Field::B);
        match destination {
            Some(place) => self.put(place, value),
            None => self.discard(value),
        }
        Some(())
    }

    pub(super) fn fetch_element(&mut self, access: Access) -> Option<()> {
        let (destination, result) = match self.settle(access)? {
            access @ (Access::Read | Access::Quiet) => self.read_element(access == Access::Quiet, true)?,
            access @ (Access::Write | Access::ReadWrite | Access::Unset | Access::Reference) => {
                let may_add = matches!(access, Access::Write | Access::Reference);
                let (destination, place) = (self.destination(Field::Dst)?, self.lasting_place(Field::A)?);
                let key = self.read(Field::B, Need::Exact).and_then(|key| self.key(key))?;
                let (place, is_empty) = self.container(place, may_add)?;
                let array = self.unshare(place)?;
                let address = match (!is_empty).then(|| self.existing(array, key)).flatten() {
                    Some(address) => address,
                    None => may_add.then(|| self.insert(array, key))?,
                };
                (
                    destination,
                    if access == Access::Reference {
                        self.reference_to(Place::Heap(address))
                    } else {
                        self.address_value(address)
                    },
                )
            }
            _ => return None,
        };
        self.finish(destination, result)
    }

    /// The array that a write goes into, made where there is null or nothing. Tells whether it is known to be empty.
    fn container(&mut self, outer: Place, may_create: bool) -> Option<(Place, bool)> {
        let place = self.locate(outer, self.seen(Field::A), Need::Exact)?;
        if may_create && place == outer && self.contents(place).tags.within(TagSet::UNDEF.or(TagSet::NULL)) {
            let empty = self.constant(&Array::new().into());
            self.put(place, empty);
        }
        let contents = self.contents(place);
        Some((place, self.known_value(contents).is_some_and(|known| known.as_array().is_some_and(Array::is_empty))))
    }

    /// Makes the array at a place the only handle to its elements, and returns it.
    pub(super) fn unshare(&mut self, place: Place) -> Option<ValueId> {
        self.contents(place).is(Tag::Array).then(|| self.count_borrows(Tag::Array))?;
        if let Place::Frame(index) = place {
            self.own(index);
        }
        let old = self.contents(place);
        let count_of = |array| Address { base: array, offset: 0, region: Region::Uniqueness };
        let is_constant = self.ir.trace.constant(old.bits).is_some();
        let count = if is_constant { self.ir.int(0) } else { self.ir.load(Width::Half, count_of(old.bits)) };
        let is_unique = self.ir.compare_with(Condition::Equal, count, 1);
        if self.ir.constant(is_unique) == Some(1) || !(is_constant || self.site.saw(Seen::SHARED)) {
            self.guard(is_unique, true, ExitReason::SharedArray);
            return Some(old.bits);
        }
        let is_shared = self.not(is_unique);
        let bits = self.call_if(is_shared, runtime::separate as _, &[old.bits], Some(old.bits));
        // The copy takes a share of each array inside.
        self.ir.at.facts.forget(Regions::of(Region::Uniqueness));
        let (array, one) = (self.fresh(Tag::Array, bits), self.ir.int(1));
        match place {
            Place::Frame(index) => self.set(index, array),
            Place::Heap(address) => self.overwrite(address, old, array),
        }
        self.ir.at.facts.remember(Op::Load(Width::Half, count_of(bits)), one);
        Some(bits)
    }

    /// Settles whether an element is there, and gives its address if it is.
    fn existing(&mut self, array: ValueId, key: Val) -> Option<Address> {
        let (saw_present, saw_missing) = (self.site.saw(Seen::PRESENT), self.site.saw(Seen::MISSING));
        let address = match saw_present || !saw_missing {
            true if self.is_in_run(array, key, saw_missing) => self.packed_element(array, key.bits),
            true if self.site.saw(Seen::HASHED) || !saw_missing || !key.is(Tag::Int) => self.search(array, key),
            _ => return None,
        };
        let tag = self.load_tag(address);
        // Where the element's tag is about to be guarded anyway, that guard does for both.
        let seen = self.site.seen.element.without(DIRECT);
        let may_be_hole = saw_missing && self.site.saw(Seen::HASHED | Seen::HOLES);
        let wanted = if seen.single().is_some() && !seen.overlaps(TagSet::BOOL) && !may_be_hole {
            seen
        } else {
            TagSet::ALL.without(TagSet::UNDEF)
        };
        let possible = self.possible_tags(tag, super::slots::ANY_VARIABLE);
        let wanted = if possible.overlaps(wanted) { wanted } else { TagSet::ALL.without(TagSet::UNDEF) };
        (possible != TagSet::UNDEF && !self.narrow(tag, possible, wanted, may_be_hole).has(Tag::Undef))
            .then_some(address)
    }

    /// The element under a key, added as null if it is missing.
    pub(super) fn insert(&mut self, array: ValueId, key: Val) -> Address {
        let slot = self.call_helper(runtime::entry as _, &[array, key.bits, key.tag]);
        self.forget_arrays();
        self.ir.address(slot, 0, Region::Element)
    }

    pub(super) fn forget_arrays(&mut self) {
        let elements = Regions::of(Region::Element).or(Regions::of(Region::ElementHandle));
        self.ir.at.facts.forget(elements.or(Regions::of(Region::ArrayShape)));
    }

    /// Makes room at the end of an array that is known to be packed.
    pub(super) fn extend_packed(&mut self, array: ValueId) -> Address {
        let [used, capacity, len] =
            [PACKED_LEN, PACKED_CAPACITY, LEN].map(|field| self.array_field(array, field, Region::ArrayShape));
        let is_full = self.ir.compare(Condition::Equal, used, capacity);
        self.call_if(is_full, runtime::grow as _, &[array], None);
        for ((width, offset), old) in [(PACKED_LEN, used), (LEN, len)] {
            if offset == PACKED_LEN.1 {
                self.ir.at.facts.forget(Regions::of(Region::ArrayShape));
            }
            let new = self.ir.binary_with(Binary::Add, old, 1);
            self.ir.initialize(width, self.ir.address(array, offset, Region::ArrayShape), new);
        }
        self.packed_element(array, used)
    }

    pub(super) fn is_packed(&mut self, array: ValueId) -> bool {
        let capacity = self.array_field(array, HASH_CAPACITY, Region::ArrayShape);
        let is_packed = self.ir.compare_with(Condition::Equal, capacity, 0);
        self.decide(is_packed, self.site.saw(Seen::PACKED), self.site.saw(Seen::HASHED), ExitReason::Layout)
    }

    /// Whether a missing key is the one that appending to a packed array would use.
    fn is_next_key(&mut self, array: ValueId, key: Val) -> bool {
        key.is(Tag::Int) && self.site.saw(Seen::APPENDED) && self.is_packed(array) && {
            let len = self.array_field(array, PACKED_LEN, Region::ArrayShape);
            let is_next = self.ir.compare(Condition::Equal, key.bits, len);
            self.decide(is_next, true, true, ExitReason::Bounds)
        }
    }

    pub(super) fn assign_element(&mut self, update: Update) -> Option<()> {
        let (instr, outer) = (self.site.instr, self.lasting_place(Field::A)?);
        let (place, is_empty) =
            self.container(outer, update == Update::Set && instr.a != instr.c && instr.a != instr.b)?;
        if self.contents(place).is(Tag::Str) && update == Update::Set {
            return self.assign_byte(place);
        }
        if self.contents(place).is(Tag::Object) && update == Update::Set {
            let object = self.contents(place);
            return self.assign_in_object(object);
        }
        let key = match instr.b {
            Operand::Unused => None,
            _ => Some(self.read(Field::B, Need::Exact).and_then(|key| self.key(key))?),
        };
        let (destination, value) = (self.destination(Field::Dst)?, self.read(Field::C, Need::Presence)?);
        // An array that is assigned into itself has to be copied first.
        let may_be_container = instr.a == instr.c || (place != outer && self.seen(Field::C).has(Tag::Ref));
        if update == Update::Bind || (value.tags.has(Tag::Array) && may_be_container) {
            return None;
        }
        let array = self.unshare(place)?;
        if let Some(address) = key.filter(|_| !is_empty).and_then(|key| self.existing(array, key)) {
            return self.update(Place::Heap(address), self.site.seen.element, update, None);
        }
        let address = match key {
            _ if update != Update::Set => return None,
            Some(key) if !self.is_next_key(array, key) => {
                // It may exist after all, and so the general update follows.
                let address = self.insert(array, key);
                return self.update(
                    Place::Heap(address),
                    self.site.seen.element.or(TagSet::NULL).or(DIRECT),
                    update,
                    None,
                );
            }
            None if !self.is_packed(array) => {
                let next_key = self.array_field(array, NEXT_KEY, Region::ArrayShape);
                let may_be_full = self.ir.compare_with(Condition::Equal, next_key, i64::MAX);
                self.guard(may_be_full, false, ExitReason::Overflow);
                let slot = self.call_helper(runtime::push_hashed as _, &[array]);
                self.forget_arrays();
                self.ir.address(slot, 0, Region::Element)
            }
            _ => self.extend_packed(array),
        };
        let value = self.consume_into(Field::C, value);
        let value = self.owned(value);
        self.initialize(address, value);
        self.finish(destination, value.borrowed())
    }

    pub(super) fn unset_element(&mut self) -> Option<()> {
        let (place, key) = (self.lasting_place(Field::A)?, self.read(Field::B, Need::Exact)?);
        let (place, key) = (self.locate(place, self.seen(Field::A), Need::Exact)?, self.key(key)?);
        let array = self.unshare(place)?;
        // A borrowed key may be the very one that goes.
        self.secure_borrows();
        let removed =
            self.call_for_value(runtime::remove as _, &[array, key.bits, key.tag], super::slots::ANY_VARIABLE);
        self.forget_arrays();
        self.finish(None, removed)
    }
}
