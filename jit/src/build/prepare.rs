//! Preparing calls. A header lives in SSA values until something needs it in memory.

use std::mem::offset_of;

use phpr_bytecode::{
    Access, ClassKind, FunctionFlags, Modifiers, Operand, RelativeClass, SELECTED_ARGUMENT, TmpId, Visibility,
};
use phpr_engine::callable::closure_slot;
use phpr_engine::class::{Method, RequestStage};
use phpr_engine::code::Field;
use phpr_engine::frame::{FrameFlags, SLOT};
use phpr_engine::interp::cached_function;
use phpr_engine::interp::record::{DIRECT, Seen};
use phpr_engine::{Class, Frame, Func};
use phpr_opt::trace::{Address, Binary, Condition, Op, Region, ValueId, Width};
use phpr_value::object::SLOTS_OFFSET;
use phpr_value::{Tag, TagSet, Value};

use super::Builder;
use super::arrays::PACKED_LEN;
use super::places::{Need, Place};
use super::slots::{CLOSURE, HEADER, Header, Slot, Stale, THIS, Val, frame_address};
use crate::exit::ExitReason;
use crate::runtime;

impl Builder<'_> {
    fn begin_call(&mut self, func: ValueId, this: Val, closure: Option<Val>) -> Option<()> {
        let base = self.index_of(self.site.instr.dst)?;
        let mut flags = closure.map_or(FrameFlags::empty(), |_| FrameFlags::CLOSURE);
        flags.set(FrameFlags::DYNAMIC, self.site.instr.op == phpr_bytecode::Op::InitDynamic);
        self.consume(Field::A);
        self.replace(base + THIS, Slot::Value(this, Stale::Both));
        self.replace(base + HEADER, Slot::Header(Header::new(func, self.site.instr.c.number(), flags)));
        self.replace(base + HEADER + 1, Slot::Dead);
        self.replace(base + CLOSURE, closure.map_or(Slot::Dead, |closure| Slot::Value(closure, Stale::Both)));
        Some(())
    }

    /// Begins a call that goes to `__call` or `__callStatic` under the constant name in `b`.
    fn begin_magic_call(&mut self, method: &'static Func, this: Val) -> Option<()> {
        let (base, func) = (self.index_of(self.site.instr.dst)?, self.pointer(method));
        let magic_name = Some(self.ir.int(self.name(Field::B)?.address() as i64));
        self.begin_call(func, this, None)?;
        let header = Header { magic_name, ..Header::new(func, self.site.instr.c.number(), FrameFlags::MAGIC) };
        self.replace(base + HEADER, Slot::Header(header));
        Some(())
    }

    pub(super) fn known_func(&self, func: ValueId) -> Option<&'static Func> {
        // SAFETY: the caller has a function's address, and functions are never freed.
        unsafe { self.known(func) }
    }

    pub(super) fn init_function(&mut self) -> Option<()> {
        // SAFETY: this is a function call's first instruction.
        let (func, this) = (unsafe { cached_function(self.site.ins) }?, self.constant(&Value::NULL));
        self.require_function(func);
        let func = self.pointer(func);
        self.begin_call(func, this, None)
    }

    /// `$object->$name()` or `[$object, $name]()`.
    fn init_named_method(&mut self, object: Val, name: Val) -> Option<()> {
        let is_plain = !self.site.saw(Seen::UNUSUAL_CALL) && !self.site.seen.callees.iter().any(Func::is_static);
        let class = (object.is(Tag::Object) && name.is(Tag::Str) && is_plain).then(|| self.class_of(object))?;
        let args = [self.vm_pointer(), self.pointer(self.scope().func), self.pointer(self.site.ins), class, name.bits];
        let method = self.query(runtime::find_named_method as _, &args, Region::Immutable);
        let is_found = self.is_nonzero(method);
        self.guard(is_found, true, ExitReason::Class);
        self.consume(Field::B);
        self.begin_call(method, object, None)
    }

    pub(super) fn init_method(&mut self) -> Option<()> {
        let object = self.read(Field::A, Need::Exact).filter(|object| object.is(Tag::Object))?;
        let (Some(name), func) = (self.name(Field::B), self.scope().func) else {
            return self.read(Field::B, Need::Exact).and_then(|name| self.init_named_method(object, name));
        };
        let class = self.class_of(object);
        if self.site.saw(Seen::UNUSUAL_CALL) {
            let method = self.by_class(class, |class| match class.resolve_method(name, func.scope) {
                Some(Method::Magic(method)) if method.builtin.is_none() => Some(method),
                _ => None,
            })??;
            return self.begin_magic_call(method, object);
        }
        let find = |class: &'static Class| match class.resolve_method(name, func.scope) {
            Some(Method::Direct(method))
                if !method.is_static() && !method.is_abstract() && !name.eq_ignore_ascii_case(b"__invoke") =>
            {
                Some(method)
            }
            _ => None,
        };
        let is_sealed =
            |method: &&Func| method.visibility == Visibility::Private || method.modifiers.contains(Modifiers::FINAL);
        let own_class = func.scope.filter(|_| self.site.instr.a == Operand::This && !func.has(FunctionFlags::CLOSURE));
        let callee = if let Some(method) = own_class.and_then(find).filter(is_sealed) {
            self.pointer(method)
        } else if self.site.seen.classes.overflowed() && self.known_class(class).is_none() {
            let args = [self.vm_pointer(), self.pointer(func), self.pointer(self.site.ins), class];
            let method = self.query(runtime::find_method as _, &args, Region::Immutable);
            let is_found = self.is_nonzero(method);
            self.guard(is_found, true, ExitReason::Class);
            method
        } else if self.site.seen.callees.only().is_some() || self.known_class(class).is_some() {
            let method = self.by_class(class, find)??;
            self.pointer(method)
        } else {
            self.select_method(class, find)?
        };
        self.begin_call(callee, object, None)
    }

    /// Picks among the recorded classes' methods without branching, which is left to the call.
    fn select_method(
        &mut self,
        class: ValueId,
        find: impl Fn(&'static Class) -> Option<&'static Func>,
    ) -> Option<ValueId> {
        let mut callee = self.ir.int(0);
        for recorded in self.site.seen.classes.iter() {
            let (is_this, method) = (self.is_class(class, recorded), self.pointer(find(recorded)?));
            callee = self.ir.select(is_this, method, callee);
        }
        let is_found = self.is_nonzero(callee);
        self.guard(is_found, true, ExitReason::Class);
        Some(callee)
    }

    /// Whether `Class::missing()` is sure not to go to `__call`, as it does if `$this` is an instance.
    fn rule_out_instance_call(&mut self, class: &Class) -> bool {
        let (this, no_object) = (self.peek(self.scope().base + THIS), TagSet::ALL.without(TagSet::OBJECT));
        class.magic.call.is_none()
            || (this.tags.overlaps(no_object) && self.narrow(this.tag, this.tags, no_object, false).within(no_object))
    }

    pub(super) fn init_static(&mut self) -> Option<()> {
        let (name, instr, func) = (self.name(Field::B)?, self.site.instr, self.scope().func);
        let class = self.fixed_class(Field::A).filter(|class| class.decl.kind != ClassKind::Trait)?;
        self.require_class(class, RequestStage::Declared);
        let is_late = instr.a == Operand::Class(RelativeClass::Static);
        let resolved = class.resolve_static_method(name, func.scope, None);
        let method = match resolved {
            Some(Method::Magic(method)) => {
                let is_sure = self.site.seen.callees.only() == Some(method) && self.rule_out_instance_call(class);
                is_sure.then_some(method)?
            }
            Some(Method::Direct(method)) if is_late => method,
            _ if is_late || self.site.saw(Seen::UNUSUAL_CALL) => return None,
            // Another request may have recorded another class's method.
            _ => self.site.seen.callees.iter().find(|&callee| class.method(name) == Some(callee))?,
        };
        let this = if !method.is_static() {
            let this = self.peek(self.scope().base + THIS).borrowed();
            Some(this).filter(|this| {
                this.is(Tag::Object)
                    && !func.has(FunctionFlags::CLOSURE)
                    && func.scope.is_some_and(|scope| scope.is_a(class))
            })?
        } else {
            let called = if matches!(instr.a, Operand::Class(_)) { self.called_class()? } else { self.pointer(class) };
            self.typed(Tag::Raw, called)
        };
        let func = (!method.is_abstract()).then(|| self.pointer(method))?;
        match resolved {
            Some(Method::Magic(_)) => self.begin_magic_call(method, this),
            _ => self.begin_call(func, this, None),
        }
    }

    pub(super) fn closure_slot(&self, closure: ValueId, index: u32) -> Address {
        self.ir.address(closure, SLOTS_OFFSET + index as usize * SLOT, Region::Immutable)
    }

    /// `$name()`, where the name has only been a function's.
    fn init_named_function(&mut self, name: Val) -> Option<()> {
        let callees = self.site.seen.callees;
        let args = callees.iter().all(|callee| callee.scope.is_none()).then(|| [self.vm_pointer(), name.bits])?;
        let func = self.query(runtime::find_function as _, &args, Region::Volatile);
        let (is_found, this) = (self.is_nonzero(func), self.constant(&Value::NULL));
        self.guard(is_found, true, ExitReason::Callee);
        self.begin_call(func, this, None)
    }

    fn init_method_pair(&mut self, pair: Val) -> Option<()> {
        let is_plain = |callee: &Func| !callee.is_static() && !callee.has(FunctionFlags::CLOSURE);
        (self.site.seen.callees.iter().all(is_plain) && !self.site.saw(Seen::HASHED)).then_some(())?;
        let len = self.array_field(pair.bits, PACKED_LEN, Region::ArrayShape);
        let is_pair = self.ir.compare_with(Condition::Equal, len, 2);
        self.decide(is_pair, true, false, ExitReason::Layout).then_some(())?;
        let [object, name] = [(0, TagSet::OBJECT), (1, TagSet::STR)].map(|(index, tags)| {
            let index = self.ir.int(index);
            let element = Place::Heap(self.packed_element(pair.bits, index));
            self.load(element, tags.or(DIRECT), Need::Exact)
        });
        self.init_named_method(object?, name?)
    }

    pub(super) fn init_closure(&mut self) -> Option<()> {
        let callee = self.read(Field::A, Need::Exact).filter(|_| !self.site.saw(Seen::UNUSUAL_CALL))?;
        if callee.is(Tag::Str) {
            return self.init_named_function(callee);
        }
        if callee.is(Tag::Array) {
            return self.init_method_pair(callee);
        }
        let closure = Some(callee).filter(|value| value.is(Tag::Object))?;
        let (class, closure_class) = (self.class_of(closure), self.vm.closure_class());
        if !self.by_class(class, |class| class == closure_class)? {
            let is_plain = |method: &&Func| method.builtin.is_none() && !method.is_static();
            let method = self.by_class(class, |class| class.magic.invoke.filter(is_plain))??;
            let method = self.pointer(method);
            return self.begin_call(method, closure, None);
        }
        let func = self.ir.load(Width::Word, self.closure_slot(closure.bits, closure_slot::FUNC));
        if let Some(only) = self.site.seen.callees.only() {
            let only = self.pointer(only);
            let is_same = self.ir.compare(Condition::Equal, func, only);
            self.decide(is_same, true, false, ExitReason::Callee);
        }
        if !self.known_func(func).is_some_and(|func| func.has(FunctionFlags::CLOSURE)) {
            let state = self.load_tag(self.closure_slot(closure.bits, closure_slot::STATE));
            let is_magic = self.ir.compare_with(Condition::Equal, state, Tag::Str as i64);
            self.guard(is_magic, false, ExitReason::Callee);
        }
        let this = self.contents(Place::Heap(self.closure_slot(closure.bits, closure_slot::THIS)));
        let tags = TagSet::NULL.or(TagSet::OBJECT).or(TagSet::of(Tag::Raw));
        let tags = if self.known_func(func).is_some_and(|func| func.scope.is_none()) { TagSet::NULL } else { tags };
        let tags = self.narrow(this.tag, this.tags, tags, false);
        let this = self.refined(Val { tags, ..this });
        self.begin_call(func, this, Some(closure))
    }

    pub(super) fn new_object(&mut self) -> Option<()> {
        let class = match self.site.instr.a {
            Operand::Number(_) => self.site.seen.classes.only()?,
            _ => self.fixed_class(Field::A)?,
        };
        let was_recorded = self.site.seen.classes.iter().any(|recorded| recorded == class);
        let constructor = class.magic.construct.unwrap_or_else(|| self.vm.no_constructor());
        let result = self.index_of(self.site.instr.b).filter(|_| was_recorded && class.handlers.create.is_none())?;
        self.require_class(class, RequestStage::Instantiable);
        let (class_pointer, defaults) = (self.pointer(class), class.lasting_defaults());
        let allocate = if defaults.is_some() { runtime::new_object as _ } else { runtime::new_default_object as _ };
        let bits = self.call_helper(allocate, &[class_pointer]);
        self.ir.at.facts.remember(Op::Load(Width::Word, self.class_address(bits)), class_pointer);
        for (default, index) in defaults.unwrap_or_default().iter().zip(0..) {
            let value = self.constant(default);
            let value = self.owned(value);
            self.initialize(
                self.ir.address(bits, SLOTS_OFFSET + index as usize * SLOT, Region::Property(index)),
                value,
            );
        }
        let (object, constructor) = (self.fresh(Tag::Object, bits), self.pointer(constructor));
        self.replace(result, Slot::Value(object, Stale::Both));
        self.begin_call(constructor, object.borrowed(), None)
    }

    /// The first slot of the call that the argument operand belongs to.
    pub(super) fn pending_call(&self) -> usize {
        let Operand::Argument { base, .. } = self.site.instr.c else { return 0 };
        self.index_of(Operand::Tmp(TmpId(base.into()))).unwrap_or(0)
    }

    /// Whether the argument operand is taken by reference. An unknown callee is guarded to do as was recorded.
    fn is_by_reference(&mut self) -> Option<bool> {
        let position = match self.site.instr.c {
            Operand::Argument { position, .. } if position != SELECTED_ARGUMENT => position,
            // A header is out of memory here only if its callee takes nothing by reference.
            _ => return matches!(self.slot(self.pending_call() + HEADER), Slot::Header(_)).then_some(false),
        };
        let base = self.pending_call();
        let func = match self.slot(base + HEADER) {
            Slot::Header(header) => header.func,
            _ => self.ir.load(Width::Word, frame_address(base).plus(offset_of!(Frame, func))),
        };
        if let Some(known) = self.known_func(func) {
            return Some(known.takes_by_reference(position.into()));
        }
        let mask = self.ir.load(Width::Word, self.ir.address(func, offset_of!(Func, by_reference), Region::Immutable));
        let bit = self.ir.binary_with(Binary::And, mask, 1 << position.min(63));
        let is_by_value = self.ir.compare_with(Condition::Equal, bit, 0);
        let (saw_value, saw_reference) = (self.site.seen.result.overlaps(DIRECT), self.site.seen.result.has(Tag::Ref));
        // A header in memory is loaded anew each time, so no other case could pick up from this one.
        let may_fork = matches!(self.slot(base + HEADER), Slot::Header(_));
        (may_fork || !(saw_value && saw_reference))
            .then(|| !self.decide(is_by_value, saw_value, saw_reference, ExitReason::Callee))
    }

    pub(super) fn settle(&mut self, access: Access) -> Option<Access> {
        Some(match access {
            Access::Argument if self.is_by_reference()? => Access::Reference,
            Access::ArgumentBase if self.is_by_reference()? => Access::Write,
            Access::Argument | Access::ArgumentBase => Access::Read,
            settled => settled,
        })
    }

    pub(super) fn send_variable(&mut self) -> Option<()> {
        let destination = self.destination(Field::Dst)?;
        let value = if self.is_by_reference()? {
            let place = self.lasting_place(Field::A)?;
            self.reference_to(place)
        } else {
            self.read(Field::A, Need::Presence)?
        };
        self.finish(destination, value)
    }
}
