//! Properties, constants and static variables.

use phpr_bytecode::{Access, FunctionFlags, Op, Operand, Update};
use phpr_engine::access::{PlainUse, plain_property_at, plain_static_property};
use phpr_engine::callable::closure_slot;
use phpr_engine::class::{Property, PropertyStorage, RequestStage};
use phpr_engine::code::Field;
use phpr_engine::frame::SLOT;
use phpr_engine::interp::lookup::PlainSlot;
use phpr_engine::interp::record::{DIRECT, Seen};
use phpr_engine::interp::{cached_constant, cached_static};
use phpr_opt::trace::{Address, Binary, Condition, Region, Regions, ValueId, Width};
use phpr_value::heap::Observers;
use phpr_value::object::SLOTS_OFFSET;
use phpr_value::{Absence, Array, Tag, TagSet, Value};

use super::Builder;
use super::arrays::{DATA, PACKED_LEN};
use super::places::{Need, Place};
use super::slots::{ANY_VARIABLE, CLOSURE, THIS, Val};
use crate::exit::ExitReason;
use crate::runtime;

impl Builder<'_> {
    /// The declared property that the instruction uses plainly, and where it is in `object`.
    fn property(&mut self, object: Val, usage: PlainUse) -> Option<(&'static Property, Address)> {
        let (name, func) = (self.name(Field::B).filter(|_| object.is(Tag::Object))?, self.scope().func);
        let site = (func, self.site.ins);
        let find = |class| plain_property_at(site, class, name, usage).map(std::ptr::from_ref);
        // A subclass keeps its parent's slots and types, and can only take their plainness away by adding a hook.
        let is_own = self.site.instr.a == Operand::This
            && !func.has(FunctionFlags::CLOSURE)
            && !self.observers.contains(Observers::HOOKS);
        let found = match func.scope.filter(|_| is_own).and_then(find) {
            Some(property) => property,
            None => {
                let class = self.class_of(object);
                self.by_class(class, find)??
            }
        };
        // SAFETY: properties are never freed.
        let property: &'static Property = unsafe { &*found };
        let PropertyStorage::Slot(index) = property.storage else { return None };
        Some((property, self.ir.address(object.bits, SLOTS_OFFSET + index as usize * SLOT, Region::Property(index))))
    }

    /// The value at an address that is looked up anew each time, so that no other case could pick up from this one.
    pub(super) fn load_once(&mut self, slot: ValueId, seen: TagSet) -> Val {
        let address = self.ir.address(slot, 0, Region::Volatile);
        let (tag, bits) = (self.load_tag(address), self.ir.load(Width::Word, address));
        let seen = Some(seen.and(TagSet::MIXED)).filter(|seen| seen.single().is_some());
        let tags = self.narrow(tag, ANY_VARIABLE, seen.unwrap_or(TagSet::MIXED), false);
        self.refined(Val { tags, tag, bits, owned: false })
    }

    fn saw_only_declared(&self) -> bool {
        self.site.saw(Seen::PRESENT) && !self.site.saw(Seen::MISSING | Seen::HASHED)
    }

    /// A property's value, borrowed, if it has one.
    fn read_property(&mut self, need: Need) -> Option<Val> {
        let object = self.read_quietly(Field::A, Need::Exact).filter(|object| object.is(Tag::Object))?;
        if self.name(Field::B).is_none() {
            let is_there = self.saw_only_declared() && need == Need::Presence;
            let name = is_there.then(|| self.read(Field::B, Need::Exact))?.filter(|name| name.is(Tag::Str))?;
            let (func, ins) = (self.pointer(self.scope().func), self.pointer(self.site.ins));
            let args = [self.vm_pointer(), func, ins, object.bits, name.bits];
            let slot = self.query(runtime::find_named_property as _, &args, Region::Volatile);
            return Some(self.load_through_once(slot, self.site.seen.element));
        }
        if let Some(property) = self.dynamic_property(object) {
            let is_quiet = matches!(self.site.instr.op, Op::FetchProp(Access::Quiet) | Op::Test(..));
            let value = self.read_dynamic(object, property, need)?;
            return if value.is(Tag::Undef) { is_quiet.then(|| self.constant(&Value::NULL)) } else { Some(value) };
        }
        let is_megamorphic = self.site.seen.classes.overflowed()
            && self.site.saw(Seen::PRESENT)
            && !self.site.saw(Seen::HASHED)
            && self.name(Field::B).is_some();
        let address = match self.property(object, PlainUse::Read) {
            Some((_, address)) => address,
            None if is_megamorphic => {
                let args =
                    [self.vm_pointer(), self.pointer(self.scope().func), self.pointer(self.site.ins), object.bits];
                let slot = self.query(runtime::find_property as _, &args, Region::Volatile);
                return Some(self.load_once(slot, self.site.seen.element));
            }
            None => return None,
        };
        self.load(Place::Heap(address), self.site.seen.element, need).filter(|value| !value.tags.has(Tag::Undef))
    }

    pub(super) fn isset_property(&mut self, asks_empty: bool) -> Option<ValueId> {
        let value = self.read_property(if asks_empty { Need::Exact } else { Need::Presence })?;
        self.presence(value, asks_empty)
    }

    /// An address for a write fetch, if what is there can be written into as it is.
    fn fetch_to_write(&mut self, address: Address, seen: TagSet) -> Option<Val> {
        let value = self.load(Place::Heap(address), seen, Need::Exact)?;
        value.tags.within(TagSet::ARRAY.or(TagSet::OBJECT).or(TagSet::STR)).then(|| self.address_value(address))
    }

    pub(super) fn fetch_property(&mut self, access: Access) -> Option<()> {
        let (access, destination) = (self.settle(access)?, self.destination(Field::Dst)?);
        let result = match access {
            Access::Read | Access::Quiet => self.read_property(Need::Presence)?,
            Access::Write | Access::ReadWrite | Access::Unset | Access::Reference => {
                let object = self.read(Field::A, Need::Exact)?;
                // The address must not outlive the object.
                let is_held = !matches!(self.site.instr.a, Operand::Tmp(_))
                    || !self.peek(self.index_of(self.site.instr.a)?).owned;
                let is_there = is_held && access != Access::Reference && !self.site.saw(Seen::MISSING | Seen::SHARED);
                if let Some(property) = is_there.then(|| self.dynamic_property(object)).flatten() {
                    let address = self.dynamic_slot(object, property, false);
                    let place = self.fetch_to_write(address, self.site.seen.element)?;
                    return self.finish(destination, place);
                }
                let (property, address) = self.property(object, PlainUse::Modify).filter(|_| is_held)?;
                if access == Access::Reference {
                    // A typed property has to tell a new reference of its type.
                    let target = self.locate(Place::Heap(address), self.site.seen.element, Need::Presence)?;
                    let is_ready = target != Place::Heap(address)
                        || (property.type_decl.is_none() && !self.contents(target).is(Tag::Undef));
                    is_ready.then(|| self.reference_to(Place::Heap(address)))?
                } else {
                    self.fetch_to_write(address, self.site.seen.element)?
                }
            }
            _ => return None,
        };
        self.finish(destination, result)
    }

    /// `$object->$name = $value`, for a declared property that has a value and takes this one as it is.
    fn assign_named_property(&mut self, object: Val) -> Option<()> {
        let is_there = object.is(Tag::Object) && self.saw_only_declared();
        let name = is_there.then(|| self.read(Field::B, Need::Exact))?.filter(|name| name.is(Tag::Str))?;
        let (destination, value) = (self.destination(Field::Dst)?, self.read(Field::C, Need::Presence)?);
        let (func, ins) = (self.pointer(self.scope().func), self.pointer(self.site.ins));
        let args = [self.vm_pointer(), func, ins, self.class_of(object), name.bits];
        let plain = self.query(runtime::named_slot as _, &args, Region::Volatile);
        let accepted = self.ir.binary(Binary::ShiftRightUnsigned, plain, value.tag);
        let accepted = self.ir.binary_with(Binary::And, accepted, 1 << PlainSlot::ACCEPTED_SHIFT);
        let is_accepted = self.is_nonzero(accepted);
        self.guard(is_accepted, true, ExitReason::Type);
        let index = self.ir.binary_with(Binary::ShiftRightUnsigned, plain, PlainSlot::INDEX_SHIFT.into());
        let slots = self.ir.binary_with(Binary::Add, object.bits, SLOTS_OFFSET as i64);
        let offset = self.ir.binary_with(Binary::Mul, index, SLOT as i64);
        let slot = self.ir.binary(Binary::Add, slots, offset);
        let (old, value) = (self.load_once(slot, TagSet::EMPTY), self.consume_into(Field::C, value));
        let value = self.owned(value);
        self.overwrite(self.ir.address(slot, 0, Region::Volatile), old, value);
        self.ir.at.facts.forget(Regions::PROPERTIES);
        self.discard(Val { owned: true, ..old });
        self.finish(destination, value.borrowed())
    }

    pub(super) fn assign_property(&mut self, update: Update) -> Option<()> {
        let object = self.read(Field::A, Need::Exact)?;
        if update == Update::Set && self.name(Field::B).is_none() {
            return self.assign_named_property(object);
        }
        if let Some(dynamic) = self.dynamic_property(object).filter(|_| update != Update::Bind) {
            return self.assign_dynamic(object, dynamic, update);
        }
        let is_first = update == Update::Set && self.site.saw(Seen::MISSING) && !self.site.saw(Seen::PRESENT);
        let (property, address) =
            self.property(object, if is_first { PlainUse::Initialize } else { PlainUse::Modify })?;
        let (tag, seen) = (self.load_tag(address), self.site.seen.element);
        let possible = self.possible_tags(tag, ANY_VARIABLE);
        let may_be_absent = is_first || possible == TagSet::UNDEF || seen.has(Tag::Undef);
        if may_be_absent && self.narrow(tag, possible, TagSet::UNDEF, !is_first) == TagSet::UNDEF {
            let absence = (update == Update::Set).then(|| self.ir.load(Width::Word, address))?;
            let is_new = self.ir.compare_with(Condition::Equal, absence, Absence::Uninitialized as i64);
            self.guard(is_new, true, ExitReason::Type);
        } else {
            self.locate(Place::Heap(address), seen.without(TagSet::UNDEF).or(DIRECT), Need::Presence)?;
        }
        self.update(
            Place::Heap(address),
            seen,
            update,
            property.type_decl.map(|declared| (declared, Some(property.class))),
        )
    }

    fn static_property(&mut self) -> Option<(&'static Property, Address)> {
        // A full cache shows that the instruction has run without complaint.
        // SAFETY: this is a static property's instruction.
        unsafe { cached_static(self.site.ins) }?;
        let is_read =
            !matches!(self.site.instr.op, Op::FetchStatic(Access::Write | Access::ReadWrite) | Op::AssignStatic(_));
        let (class, usage) = (self.fixed_class(Field::A)?, if is_read { PlainUse::Read } else { PlainUse::Modify });
        let property = plain_static_property(class, self.name(Field::B)?, self.scope().func.scope, usage)?;
        (self.vm.serves_many_requests() || class.has_reached(RequestStage::Initialized)).then_some(())?;
        self.require_class(class, RequestStage::Initialized);
        let slot = self.pointer(property.request_value.get());
        Some((property, self.ir.address(slot, 0, Region::Static)))
    }

    /// The recorder does not look at static properties, whose present tag is as good a guess.
    fn seen_static(&self, property: &Property) -> TagSet {
        // SAFETY: no PHP code is running.
        let value = unsafe { &*property.request_value.get() };
        let direct = if value.tag() == Tag::Ref { TagSet::REF } else { DIRECT };
        let is_telling = property.class.has_reached(RequestStage::Initialized);
        self.site.seen.result.or(if is_telling { TagSet::of(value.target().tag()) } else { TagSet::EMPTY }).or(direct)
    }

    pub(super) fn fetch_static(&mut self, access: Access) -> Option<()> {
        let (access, destination, (property, address)) =
            (self.settle(access)?, self.destination(Field::Dst)?, self.static_property()?);
        let seen = self.seen_static(property);
        let result = match (access, self.site.instr.op) {
            (Access::Read | Access::Quiet, _) => {
                self.load(Place::Heap(address), seen, Need::Presence).filter(|value| !value.is(Tag::Undef))?
            }
            (_, Op::FetchStatic(Access::Write | Access::ReadWrite)) => self.fetch_to_write(address, seen)?,
            _ => return None,
        };
        self.finish(destination, result)
    }

    pub(super) fn assign_static(&mut self, update: Update) -> Option<()> {
        let (property, address) = self.static_property()?;
        let constraint = property.type_decl.map(|declared| (declared, Some(property.class)));
        self.update(Place::Heap(address), self.seen_static(property), update, constraint)
    }

    pub(super) fn fetch_constant(&mut self) -> Option<()> {
        let destination = self.destination(Field::Dst)?;
        let cell = match self.site.instr.op {
            // SAFETY: this is a constant's fetch.
            Op::FetchConstant => unsafe { cached_constant(self.site.ins) }?,
            _ => {
                let class = self.fixed_class(Field::A)?;
                self.require_class(class, RequestStage::Declared);
                class.plain_constant(self.name(Field::B)?, self.scope().func.scope)?
            }
        };
        let value = self.request_value(cell)?;
        self.finish(destination, value)
    }

    pub(super) fn fetch_this(&mut self) -> Option<()> {
        let (destination, this) = (self.destination(Field::Dst)?, self.peek(self.scope().base + THIS));
        let tags = this.tags.has(Tag::Object).then(|| self.narrow(this.tag, this.tags, TagSet::OBJECT, false))?;
        let this = self.refined(Val { tags, ..this.borrowed() });
        self.finish(destination, this)
    }

    /// Each closure has its own, so the first call of any may come here.
    fn static_of_closure(&mut self, number: i64) -> Option<Val> {
        let closure = Some(self.peek(self.scope().base + CLOSURE)).filter(|closure| closure.is(Tag::Object))?;
        let state = Address { region: Region::Static, ..self.closure_slot(closure.bits, closure_slot::STATE) };
        let (tag, bits, none) =
            (self.load_tag(state), self.ir.load(Width::Word, state), self.constant(&Array::new().into()));
        let has_any = self.ir.compare_with(Condition::Equal, tag, Tag::Array as i64);
        let variables = self.ir.select(has_any, bits, none.bits);
        let [count, data] = [PACKED_LEN, DATA].map(|field| self.array_field(variables, field, Region::Static));
        let (index, absent) = (self.ir.int(number), self.pointer(runtime::or_absent(None)));
        let is_inside = self.ir.compare(Condition::Less, index, count);
        let slot = self.ir.binary_with(Binary::Add, data, number * SLOT as i64);
        let slot = self.ir.select(is_inside, slot, absent);
        let address = self.ir.address(slot, 0, Region::Static);
        let (tag, bits) = (self.load_tag(address), self.ir.load(Width::Word, address));
        let exists = self.ir.compare_with(Condition::Equal, tag, Tag::Ref as i64);
        self.decide(exists, true, true, ExitReason::FirstUse).then(|| self.typed(Tag::Ref, bits))
    }

    pub(super) fn bind_static(&mut self) -> Option<()> {
        let (func, number) = (self.scope().func, self.site.instr.b.number().into());
        let reference = match func.has(FunctionFlags::CLOSURE) {
            true => self.static_of_closure(number)?,
            false => self.static_variable(func, number)?,
        };
        self.put(Place::Frame(self.index_of(self.site.instr.a)?), reference);
        self.collect_garbage();
        self.go_to(self.site.instr.target()?);
        Some(())
    }
}
