//! The recorder.
//!
//! When a function gets warm, its instructions switch to the recording handler, and so do those of the functions
//! that they call. Each logs the types, classes, callees and branches that it sees for a few runs, and then switches
//! back. An instruction that has not run stays armed, so the path taken after a side exit is recorded as it runs.

use alloc::boxed::Box;
use core::cell::Cell;

use bitflags::bitflags;
use phpr_bytecode::{Op, Pc, Test};
use phpr_value::{BinaryOp, KeyRef, Tag, TagSet, Value};

use super::{fast, general_handler, tier};
use crate::access::{PlainUse, Stage, implicit_call, names_property, plain_property_at};
use crate::code::{Field, Ins, Kind};
use crate::frame::FrameFlags;
use crate::{Class, Frame, Func, ObjectExt, Vm};

/// The distinct things seen at a site, up to a few.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Few<T> {
    items: [Option<T>; 4],
    overflowed: bool,
}

impl<T> Default for Few<T> {
    fn default() -> Self {
        Self { items: [const { None }; 4], overflowed: false }
    }
}

impl<T: Copy + PartialEq> Few<T> {
    fn add(&mut self, item: T) {
        match self.items.iter_mut().find(|known| known.is_none_or(|known| known == item)) {
            Some(place) => *place = Some(item),
            None => self.overflowed = true,
        }
    }

    fn count(&self) -> u16 {
        self.iter().count() as u16 + u16::from(self.overflowed)
    }

    pub fn only(&self) -> Option<T> {
        self.items[0].filter(|_| self.items[1].is_none())
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + Clone + use<T> {
        self.items.into_iter().flatten()
    }

    /// Whether there were more than [`Self::iter`] gives.
    pub fn overflowed(&self) -> bool {
        self.overflowed
    }
}

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Seen: u16 {
        const RAN = 1;
        const FELL_THROUGH = 2;
        const JUMPED = 4;
        /// The array operand's layouts.
        const PACKED = 8;
        const HASHED = 16;
        /// The element or property was there; or was not.
        const PRESENT = 32;
        const MISSING = 64;
        /// The array has holes.
        const HOLES = 128;
        /// The array was shared.
        const SHARED = 256;
        /// The missing key was the next one of a packed array.
        const APPENDED = 512;
        /// The call was magic, or had a closure or extras where none is usual.
        const UNUSUAL_CALL = 1024;
    }
}

/// Among recorded tags, says that the value was at some time not behind a reference.
pub const DIRECT: TagSet = TagSet::of(Tag::Indirect);

/// What one instruction has seen.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Observation {
    pub seen: Seen,
    /// By [`Field`]. A reference adds its own tag and its target's; an address, only what it leads to. The entry for
    /// `dst` is its contents before the instruction. A call has its first arguments here instead.
    pub operands: [TagSet; 4],
    /// The element or property before the instruction, in the same way.
    pub element: TagSet,
    pub result: TagSet,
    /// Where in a hashed array the very string that was the key was found; `None` for any other outcome. For a call
    /// with an argument list, how long that was.
    pub positions: Few<Option<u16>>,
    /// The classes of the first operand: an object's, or what `static` meant.
    pub classes: Few<&'static Class>,
    /// What a call instruction prepared, or the closure that was made.
    pub callees: Few<&'static Func>,
}

#[derive(Default)]
struct Site {
    observation: Cell<Observation>,
    runs_left: Cell<u8>,
    has_filled_quota: Cell<bool>,
    is_warm: Cell<bool>,
}

impl Site {
    /// # Safety
    /// `change` must run no PHP code, so that nothing else looks at the site meanwhile.
    #[inline(always)]
    unsafe fn update(&self, change: impl FnOnce(&mut Observation)) {
        change(&mut *self.observation.as_ptr());
    }
}

pub struct Recording {
    sites: Box<[Site]>,
    /// The argument counts that `Enter` has seen, as bits; the last stands for any more.
    pub argument_counts: Cell<u32>,
    argument_tags: Box<[Cell<TagSet>]>,
}

impl Recording {
    #[inline]
    pub fn at(&self, pc: Pc) -> Observation {
        self.sites[pc.index()].observation.get()
    }

    #[inline]
    pub fn has_run(&self, pc: Pc) -> bool {
        // SAFETY: only the recorder writes to it, and calls nothing that reads it meanwhile.
        unsafe { (*self.sites[pc.index()].observation.as_ptr()).seen.contains(Seen::RAN) }
    }

    /// Whether the instruction has used up the runs that it was asked to record, and so is not a rare one.
    pub fn is_frequent(&self, pc: Pc) -> bool {
        self.sites[pc.index()].has_filled_quota.get()
    }

    /// The tags that `Enter` has seen a parameter be given.
    pub fn argument_tags(&self, position: usize) -> TagSet {
        self.argument_tags[position].get()
    }

    unsafe fn note_entry(&self, frame: &Frame) {
        self.argument_counts.set(self.argument_counts.get() | 1 << frame.argc.min(31));
        let rest = self.argument_tags.get(frame.func.fixed_params as usize).into_iter().cycle();
        for (tags, index) in self.argument_tags.iter().chain(rest).zip(0..frame.argc) {
            tags.set(tags.get().or(tags_of(&*frame.slot(index))));
        }
    }

    pub(super) fn is_warm(&self, pc: Pc) -> bool {
        self.sites[pc.index()].is_warm.get()
    }

    /// Marks an anchor as warm, and tells whether that is news.
    pub(super) fn note_warm(&self, pc: Pc) -> bool {
        !self.sites[pc.index()].is_warm.replace(true)
    }
}

/// Starts recording a function, unless it already is.
pub fn start(vm: &mut Vm, func: &'static Func) -> &'static Recording {
    let body = vm.body_of(func);
    let is_new = body.recording.get().is_none();
    let recording = body.recording.get_or_init(|| Recording {
        sites: body.instructions().iter().map(|_| Site::default()).collect(),
        argument_counts: Cell::new(0),
        argument_tags: body.params.iter().map(|_| Cell::default()).collect(),
    });
    if is_new {
        record_again(vm, func, Pc(0)..Pc(body.instructions().len() as u32));
    }
    recording
}

/// Has some of a recorded function's instructions log their next few runs.
pub fn record_again(vm: &mut Vm, func: &'static Func, range: core::ops::Range<Pc>) {
    let body = vm.body_of(func);
    let (Some(recording), Some(thresholds)) = (body.recording.get(), vm.interp.thresholds) else { return };
    let sites = body.instructions().iter().zip(&recording.sites).take(range.end.index()).skip(range.start.index());
    for (ins, site) in sites.filter(|(ins, _)| !tier::is_native(ins)) {
        site.runs_left.set(thresholds.observations);
        ins.handler.set(recording_handler);
    }
}

fn tags_of(value: &Value) -> TagSet {
    TagSet::of(value.target().tag()).or(if value.tag() == Tag::Ref { TagSet::REF } else { DIRECT })
}

unsafe fn operand<'a>(ins: &Ins, fp: *mut Frame, field: Field) -> Option<&'a Value> {
    let is_destination = field == Field::Dst || (field == Field::B && matches!(ins.op, Op::IterNext(_) | Op::New));
    let value = match ins.kind(field) {
        Kind::Const => ins.literal(field),
        Kind::Var => &*ins.slot(fp, field),
        Kind::Tmp | Kind::Peek if !is_destination => &*ins.slot(fp, field),
        _ => return None,
    };
    Some(if value.tag() == Tag::Indirect { &*value.pointer() } else { value })
}

impl Observation {
    /// A number that rises with anything new that is seen.
    pub fn breadth(&self) -> u16 {
        let sets =
            self.operands.iter().chain([&self.element, &self.result]).map(|tags| tags.0).chain([self.seen.bits()]);
        let few = self.positions.count() + self.classes.count() + self.callees.count();
        sets.map(|set| set.count_ones() as u16).sum::<u16>() + few
    }

    fn note_element(&mut self, element: Option<&Value>) {
        self.seen |= if element.is_some_and(|value| !value.is_undef()) { Seen::PRESENT } else { Seen::MISSING };
        self.element = self.element.or(element.map_or(TagSet::EMPTY, tags_of));
    }

    fn note_array(&mut self, array: &phpr_value::Array, key: Option<&Value>) {
        let storage = array.storage();
        self.seen |= if storage.is_packed() { Seen::PACKED } else { Seen::HASHED };
        if storage.len != storage.end() {
            self.seen |= Seen::HOLES;
        }
        if array.refcount() != 1 {
            self.seen |= Seen::SHARED;
        }
        let key = key
            .map(Value::target)
            .and_then(|key| key.as_int().map(KeyRef::Int).or(key.as_str().map(KeyRef::normalized)));
        if key == Some(KeyRef::Int(storage.packed_len.into())) && storage.is_packed() {
            self.seen |= Seen::APPENDED;
        }
        if let Some(key) = key {
            self.note_element(array.get(key));
            let is_same = |&position: &phpr_value::Position| matches!((key, array.at(position)), (KeyRef::Str(ours), Some((KeyRef::Str(theirs), _))) if ours.is_same(theirs));
            self.positions.add(array.position_of(key).filter(is_same).and_then(|position| position.0.try_into().ok()));
        }
    }

    fn note_operand(&mut self, field: Field, value: Option<&Value>) {
        self.operands[field as usize] = self.operands[field as usize].or(value.map_or(TagSet::EMPTY, tags_of));
    }

    unsafe fn note_operands(&mut self, vm: &mut Vm, ins: &Ins, fp: *mut Frame) {
        let fields = [Field::Dst, Field::A, Field::B, Field::C];
        let values = fields.map(|field| operand(ins, fp, field));
        fields.into_iter().zip(values).for_each(|(field, value)| self.note_operand(field, value));
        let [_, a, b, _] = values.map(|value| value.map(Value::target));
        let (container, key) = if matches!(ins.op, Op::Test(Test::KeyExists, _)) { (b, a) } else { (a, b) };
        if let Some(array) = container.and_then(Value::as_array) {
            self.note_array(array, key.filter(|_| !matches!(ins.op, Op::IterNext(_))));
            if matches!(ins.op, Op::IterNext(_)) {
                let position = phpr_value::Position((*ins.slot(fp, Field::A).add(1)).bits() as u32);
                self.note_element(array.next_from(position).and_then(|next| array.at(next)).map(|(_, value)| value));
            }
        }
        if ins.relative_class(Field::A) == Some(phpr_bytecode::RelativeClass::Static) {
            (*fp).called_class().into_iter().for_each(|class| self.classes.add(class));
        }
        let other_text = b.filter(|_| ins.op == Op::Binary(BinaryOp::Concat));
        let Some(object) = a.and_then(Value::as_object).or(other_text.and_then(Value::as_object)) else { return };
        self.classes.add(object.class());
        for &stage in Stage::all_of(ins) {
            if let Some(call) = implicit_call(((*fp).func, ins), object.class(), b.and_then(Value::as_str), stage) {
                start(vm, call.func);
            }
        }
        if names_property(ins.op)
            && let Some(name) = b.and_then(Value::as_str)
        {
            if !object.class().properties.contains_key(name) {
                return match object.dynamic_properties() {
                    Some(table) => self.note_array(table, b),
                    None => self.note_element(None),
                };
            }
            let storage = plain_property_at(((*fp).func, ins), object.class(), name, PlainUse::Read);
            self.note_element(match storage.map(|property| property.storage) {
                Some(crate::class::PropertyStorage::Slot(index)) => object.slots().get(index as usize),
                _ => None,
            });
        }
    }

    unsafe fn note_call(&mut self, vm: &mut Vm, call: &Frame) {
        self.callees.add(call.func);
        if call.flags.intersects(FrameFlags::MAGIC | FrameFlags::EXTRAS) {
            self.seen |= Seen::UNUSUAL_CALL;
        }
        if call.func.builtin.is_none() && !call.func.is_abstract() {
            start(vm, call.func);
        }
    }
}

unsafe extern "C" fn recording_handler(ip: *const Ins, fp: *mut Frame, vm: *mut Vm) -> *const Ins {
    let (ins, func) = (&*ip, (*fp).func);
    if tier::is_anchor(ins.op) && tier::count(ins) {
        return tier::anchor_ran_out(ip, fp, vm);
    }
    let body = (*vm).body_of(func);
    let Site { runs_left, has_filled_quota, .. } = &start(&mut *vm, func).sites[body.pc_of(ip).index()];
    if runs_left.replace(runs_left.get().saturating_sub(1)) <= 1 {
        has_filled_quota.set(true);
        ins.handler.set(fast::select(func, ins));
    }
    run_recording(ip, fp, vm)
}

/// Runs one instruction the general way, logs what it sees, and returns the next.
///
/// # Safety
/// As for any handler.
pub unsafe fn run_recording(ip: *const Ins, fp: *mut Frame, vm: *mut Vm) -> *const Ins {
    let (ins, func) = (&*ip, (*fp).func);
    let (body, recording) = ((*vm).body_of(func), start(&mut *vm, func));
    let (site, instr) = (&recording.sites[body.pc_of(ip).index()], &body.code.instrs[body.pc_of(ip).index()]);
    site.update(|observation| {
        observation.seen |= Seen::RAN;
        match ins.op {
            Op::Enter => {
                recording.note_entry(&*fp);
                let tags = recording.argument_tags.iter().map(Cell::get);
                observation.operands.iter_mut().zip(tags).for_each(|(known, tags)| *known = tags);
                observation.element = TagSet(recording.argument_counts.get() as u16);
            }
            Op::SelectArgument => {}
            Op::AddArgument | Op::SpreadArguments => observation.note_operand(Field::C, operand(ins, fp, Field::C)),
            _ if instr.ends_call() => {
                let call = &*ins.slot(fp, Field::A).cast::<Frame>();
                observation.note_call(&mut *vm, call);
                let arguments = match ins.op {
                    Op::Call(_) => core::slice::from_raw_parts(call.slot(0), call.argc as usize),
                    Op::CallWithList(_) => {
                        let list = (*call.slot(0)).as_array().and_then(phpr_value::Array::as_list);
                        observation.positions.add(list.and_then(|list| list.len().try_into().ok()));
                        list.unwrap_or_default()
                    }
                    _ => &[],
                };
                for (tags, value) in observation.operands.iter_mut().zip(arguments) {
                    *tags = tags.or(tags_of(value));
                }
            }
            _ => observation.note_operands(&mut *vm, ins, fp),
        }
    });
    let next = fast::cache_filler(ins).unwrap_or(general_handler)(ip, fp, vm);
    let is_here = (*vm).fp == fp && !next.is_null();
    site.update(|observation| {
        if is_here && next == ip.add(1) {
            observation.seen |= Seen::FELL_THROUGH;
            if instr.starts_call() {
                let call = &*ins.slot(fp, Field::Dst).cast::<Frame>();
                observation.note_call(&mut *vm, call);
                if ins.op != Op::InitMethod && ins.op != Op::InitDynamic {
                    call.called_class().into_iter().for_each(|class| observation.classes.add(class));
                }
            } else if ins.kind(Field::Dst) != Kind::Unused {
                let result = &*ins.slot(fp, Field::Dst);
                let result = if result.tag() == Tag::Indirect { &*result.pointer() } else { result };
                let result = if ins.kind(Field::Dst) == Kind::Var { result.target() } else { result };
                observation.result = observation.result.or(tags_of(result));
            }
        } else if is_here && (ins.op == Op::Switch || (ins.kind(Field::C) == Kind::Label && next == ins.target())) {
            observation.seen |= Seen::JUMPED;
        }
    });
    next
}
