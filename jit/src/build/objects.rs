//! Classes, properties, constants and declared types.

use std::cell::Cell;
use std::mem::offset_of;

use phpr_bytecode::{Access, ClassKind, FunctionFlags, Modifiers, Op, Operand, PseudoTypes, RelativeClass, Update};
use phpr_engine::access::{PlainUse, plain_property, plain_static_property};
use phpr_engine::class::{Property, PropertyStorage, RequestStage};
use phpr_engine::code::Field;
use phpr_engine::frame::SLOT;
use phpr_engine::interp::record::{DIRECT, Seen};
use phpr_engine::interp::{cached_constant, cached_static};
use phpr_engine::{Class, ObjectExt};
use phpr_opt::trace::{Address, Binary, Condition, Region, ValueId, Width};
use phpr_value::heap::Observers;
use phpr_value::object::{ObjectHeader, SLOTS_OFFSET};
use phpr_value::{Absence, Str, Tag, TagSet};

use super::Builder;
use super::arithmetic::Constraint;
use super::places::{Need, Place};
use super::slots::{ANY_VARIABLE, THIS, Val};
use crate::exit::ExitReason;
use crate::runtime;

impl Builder<'_> {
    pub(super) fn class_address(&self, object: ValueId) -> Address {
        self.ir.address(object, offset_of!(ObjectHeader, class), Region::Immutable)
    }

    pub(super) fn class_of(&mut self, object: Val) -> ValueId {
        match self.known_value(object).and_then(|known| known.as_object().map(ObjectExt::class)) {
            Some(class) => self.pointer(class),
            None => self.ir.load(Width::Word, self.class_address(object.bits)),
        }
    }

    pub(super) fn known_class(&self, class: ValueId) -> Option<&'static Class> {
        // SAFETY: the caller has a class's address, and classes are never freed.
        unsafe { self.known(class) }
    }

    pub(super) fn is_class(&mut self, class: ValueId, expected: &'static Class) -> ValueId {
        let expected = self.pointer(expected);
        self.ir.compare(Condition::Equal, class, expected)
    }

    /// Settles a question about a class, by guarding that it is one of those recorded. Classes with the same answer
    /// share a case. `None` if there were too many.
    pub(super) fn by_class<T: PartialEq>(&mut self, class: ValueId, answer: impl Fn(&'static Class) -> T) -> Option<T> {
        if let Some(known) = self.known_class(class) {
            return Some(answer(known));
        }
        let recorded = self.site.seen.classes;
        let mut left: Vec<_> = recorded.iter().filter(|_| !recorded.overflowed()).collect();
        while let Some(first) = left.first().map(|&class| answer(class)) {
            let mut is_among = self.ir.bool(false);
            for alike in left.extract_if(.., |class| answer(class) == first).collect::<Vec<_>>() {
                let is_this = self.is_class(class, alike);
                is_among = self.ir.binary(Binary::Or, is_among, is_this);
            }
            if self.decide(is_among, true, !left.is_empty(), ExitReason::Class) {
                return Some(first);
            }
        }
        None
    }

    /// The class that `static` means.
    pub(super) fn called_class(&mut self) -> Option<ValueId> {
        let this = self.peek(self.scope().base + THIS);
        match this.tags.single()? {
            Tag::Raw => Some(this.bits),
            Tag::Object => Some(self.class_of(this)),
            _ => None,
        }
    }

    pub(super) fn name(&self, field: Field) -> Option<&'static Str> {
        let Operand::Const(id) = self.site.operand(field) else { return None };
        self.scope().body.code.literal(id).as_str()
    }

    /// The class that an operand names, if it is the same whenever the instruction runs in a request that has it.
    pub(super) fn fixed_class(&mut self, field: Field) -> Option<&'static Class> {
        match self.site.operand(field) {
            Operand::Class(RelativeClass::SelfClass) => self.scope().func.scope,
            Operand::Class(RelativeClass::Parent) => self.scope().func.scope?.parent,
            Operand::Class(RelativeClass::Static) => {
                let class = self.called_class()?;
                self.by_class(class, |class| class)
            }
            _ => self.name(field).and_then(|name| self.class_named(name)),
        }
    }

    pub(super) fn instance_of(&mut self) -> Option<ValueId> {
        let value = self.read(Field::A, Need::Presence)?;
        let is_named = matches!(self.site.instr.b, Operand::Const(_) | Operand::Class(RelativeClass::SelfClass));
        let wanted = is_named.then(|| self.fixed_class(Field::B))?;
        let also_seen = !self.seen(Field::A).and(TagSet::MIXED).within(TagSet::OBJECT);
        if !value.tags.has(Tag::Object)
            || self.narrow(value.tag, value.tags, TagSet::OBJECT, also_seen) != TagSet::OBJECT
        {
            return Some(self.ir.bool(false));
        }
        let value = self.refined(value);
        let class = self.class_of(value);
        let Some(wanted) = wanted else {
            let args = [self.vm_pointer(), self.name(Field::B).map(|_| self.pointer(self.site.ins))?, class];
            let answer = self.query(runtime::is_instance_of_named as _, &args, Region::Volatile);
            return Some(self.is_nonzero(answer));
        };
        // Another request may give the name to another class, which an instance's own ancestors then show.
        let may_move = self.vm.serves_many_requests() && wanted.descriptor.is_none() && self.name(Field::B).is_some();
        let is_wanted = |class: &Class| match may_move {
            true => class.ancestors.iter().chain(&class.interfaces).any(|base| base.is_named(wanted.name())),
            false => class.is_a(wanted),
        };
        if let Some(known) = self.known_class(class) {
            return Some(self.ir.bool(is_wanted(known)));
        }
        if wanted.decl.modifiers.contains(Modifiers::FINAL) && wanted.decl.kind != ClassKind::Interface && !may_move {
            return Some(self.is_class(class, wanted));
        }
        if self.site.seen.classes.only().is_some() && self.site.instr.a == Operand::This {
            return self.by_class(class, is_wanted).map(|answer| self.ir.bool(answer));
        }
        let (test, args) = match may_move {
            true => (runtime::is_instance_of_named as _, [self.vm_pointer(), self.pointer(self.site.ins), class]),
            false => (runtime::is_instance as _, [self.vm_pointer(), class, self.pointer(wanted)]),
        };
        let answer = match self.site.seen.classes.only() {
            Some(usual) => {
                let (is_usual, answer) = (self.is_class(class, usual), self.ir.int(is_wanted(usual).into()));
                let is_other = self.not(is_usual);
                self.call_if(is_other, test, &args, Some(answer))
            }
            None => self.query(test, &args, Region::Immutable),
        };
        Some(self.is_nonzero(answer))
    }

    /// Guards that a value has a declared type, and returns it as the type makes it. Only an integer that becomes a
    /// float is coerced here.
    pub(super) fn check_type(&mut self, value: Val, (declared, scope): Constraint, seen: TagSet) -> Option<Val> {
        let value = self.refined(value);
        if value.tags.within(declared.tags) {
            return Some(value);
        }
        let likely = Some(value.tags.and(seen)).filter(|likely| !likely.is_empty()).unwrap_or(value.tags);
        let takes_objects = !declared.classes.is_empty() || declared.pseudo.contains(PseudoTypes::CALLABLE);
        let widens = declared.tags.has(Tag::Float) && likely.has(Tag::Int);
        let wanted = match likely.and(declared.tags) {
            plain if plain.single().is_some() && plain == likely => plain,
            plain if !plain.is_empty() => declared.tags,
            _ if likely.has(Tag::Object) && (takes_objects || declared.pseudo.contains(PseudoTypes::STATIC)) => {
                TagSet::OBJECT
            }
            _ => widens.then_some(TagSet::INT)?,
        };
        let tags = self.narrow(value.tag, value.tags, wanted, !likely.within(wanted));
        let value = self.refined(Val { tags, ..value });
        if !tags.within(wanted) {
            return self.check_type(value, (declared, scope), seen);
        }
        match tags.single() {
            _ if tags.within(declared.tags) => Some(value),
            Some(Tag::Int) => self.as_float(value).map(|bits| self.typed(Tag::Float, bits)),
            _ => self.check_class(value, (declared, scope)).map(|()| value),
        }
    }

    fn check_class(&mut self, object: Val, (declared, scope): Constraint) -> Option<()> {
        let class = self.class_of(object);
        let passes = if declared.pseudo.contains(PseudoTypes::STATIC) {
            self.called_class().map(|called| self.ir.compare(Condition::Equal, class, called))?
        } else if let Some(known) = self.known_class(class) {
            return self.vm.class_is_accepted(known, declared, scope).then_some(());
        } else {
            // The site remembers the last class that passed.
            let check = self.knowledge.class_check(self.site.ins, declared, scope);
            let last = self.load_global(Width::Word, Cell::as_ptr(&check.last_passed));
            let (is_same, args) =
                (self.ir.compare(Condition::Equal, class, last), [self.vm_pointer(), self.pointer(check), class]);
            let (is_other, yes) = (self.not(is_same), self.ir.int(1));
            let passes = self.call_if(is_other, runtime::check_class as _, &args, Some(yes));
            self.is_nonzero(passes)
        };
        self.guard(passes, true, ExitReason::Class);
        Some(())
    }

    /// The declared property that the instruction uses plainly, and where it is in `object`.
    fn property(&mut self, object: Val, usage: PlainUse) -> Option<(&'static Property, Address)> {
        let (name, func) = (self.name(Field::B).filter(|_| object.is(Tag::Object))?, self.scope().func);
        let find = |class| plain_property(class, name, func.scope, usage).map(std::ptr::from_ref);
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

    /// If the property is an ordinary dynamic one of the object's class: its name, and whether it may be added freely.
    fn dynamic_property(&mut self, object: Val) -> Option<(ValueId, bool)> {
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
        Some((self.ir.int(name.address() as i64), may_add))
    }

    /// The value at an address that is looked up anew each time, so that no other case could pick up from this one.
    fn load_once(&mut self, slot: ValueId, seen: TagSet) -> Val {
        let address = self.ir.address(slot, 0, Region::Volatile);
        let (tag, bits) = (self.load_tag(address), self.ir.load(Width::Word, address));
        let seen = Some(seen.and(TagSet::MIXED)).filter(|seen| seen.single().is_some());
        let tags = self.narrow(tag, ANY_VARIABLE, seen.unwrap_or(TagSet::MIXED), false);
        self.refined(Val { tags, tag, bits, owned: false })
    }

    /// The slot of a dynamic property that is about to change.
    fn dynamic_slot(&mut self, object: Val, (name, may_add): (ValueId, bool), adds: bool) -> Address {
        // The table may be shared with an array that the object was cast to.
        self.count_borrows(Tag::Array);
        let args = [object.bits, name, self.ir.int((may_add && adds).into())];
        let slot = self.call_helper(runtime::dynamic_property_slot as _, &args);
        self.forget_arrays();
        self.ir.at.facts.forget(phpr_opt::trace::Regions::of(Region::Uniqueness));
        let address = self.ir.address(slot, 0, Region::Element);
        let tag = self.load_tag(address);
        self.narrow(tag, ANY_VARIABLE, TagSet::MIXED, false);
        address
    }

    /// A property's value, borrowed, if it has one.
    fn read_property(&mut self, need: Need) -> Option<Val> {
        let object = self.read_quietly(Field::A, Need::Exact).filter(|object| object.is(Tag::Object))?;
        if let Some((name, _)) = self.dynamic_property(object).filter(|_| {
            self.site.instr.op != Op::FetchProp(Access::Quiet) && !matches!(self.site.instr.op, Op::Test(..))
        }) {
            let slot = self.query(runtime::find_dynamic_property as _, &[object.bits, name], Region::Volatile);
            return Some(self.load_once(slot, self.site.seen.result));
        }
        let is_megamorphic =
            self.site.seen.classes.overflowed() && self.site.saw(Seen::PRESENT) && self.name(Field::B).is_some();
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
            Access::Write | Access::ReadWrite | Access::Reference => {
                let object = self.read(Field::A, Need::Exact)?;
                // The address must not outlive the object.
                let is_held = !matches!(self.site.instr.a, Operand::Tmp(_))
                    || !self.peek(self.index_of(self.site.instr.a)?).owned;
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

    pub(super) fn assign_property(&mut self, update: Update) -> Option<()> {
        let object = self.read(Field::A, Need::Exact)?;
        if let Some(dynamic) = self.dynamic_property(object).filter(|_| update != Update::Bind) {
            // The operands' cases come first, since the slot is looked up anew for each.
            self.destination(Field::Dst)?;
            let operand = match update {
                Update::Step(_) => TagSet::INT,
                _ => self.read(Field::C, if update == Update::Set { Need::Presence } else { Need::Exact })?.tags,
            };
            let address = self.dynamic_slot(object, dynamic, update == Update::Set);
            let likely = match update {
                Update::Set => TagSet::MIXED,
                Update::Binary(phpr_value::BinaryOp::Concat) => TagSet::STR,
                _ => operand,
            };
            return self.update(Place::Heap(address), likely.or(DIRECT), update, None);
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

    pub(super) fn bind_static(&mut self) -> Option<()> {
        let func = Some(self.scope().func).filter(|func| !func.has(FunctionFlags::CLOSURE))?;
        let reference = self.static_variable(func, self.site.instr.b.number().into())?;
        self.put(Place::Frame(self.index_of(self.site.instr.a)?), reference);
        self.collect_garbage();
        self.go_to(self.site.instr.target()?);
        Some(())
    }
}
