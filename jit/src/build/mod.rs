//! From recorded traces to SSA.
//!
//! The builder walks the instructions that the recorder saw run, from an anchor onwards and through calls, keeping
//! the frames' slots in SSA values. What was never seen becomes an exit. A hot exit gets its path recorded, and the
//! next build grafts that side trace onto the tree. Paths are merged where they rejoin, so a tree grows with the code
//! that it covers and not with the number of paths through it.
//!
//! Translating an instruction follows one rule: first every guard, and only then any change to the slots or the
//! heap. So a failing guard resumes at the same instruction, a polymorphic instruction can be translated again for
//! each case, and a translation can give up at any `?` and leave the instruction to its runtime function.

mod arguments;
mod arithmetic;
mod arrays;
mod beacon;
mod builtins;
mod calls;
mod classes;
mod concat;
mod conditions;
mod coverage;
mod dynamic;
mod frames;
mod general;
mod generators;
mod implicit;
mod iteration;
mod literals;
mod loops;
mod merge;
mod objects;
mod places;
mod prepare;
mod references;
mod request;
mod resume;
mod silence;
mod slots;
mod snapshot;
mod strings;

use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use phpr_bytecode::{FunctionFlags, Instr, Op, Operand, Passing, Pc};
use phpr_engine::code::{Body, Field, Ins};
use phpr_engine::interp::record::{Observation, Seen};
use phpr_engine::{Func, Vm};
use phpr_opt::trace::{Call, Cursor, Emitter, Op as IrOp, Range, Region, SnapshotId, Trace, Type, ValueId};
use phpr_value::heap::Observers;

pub use self::beacon::Origins;
use self::coverage::Form;
use self::slots::{Slot, Val};
use crate::exit::{Awaited, Exit, ExitReason, Resumption};
use crate::flow::{Flow, Knowledge};
use crate::tunables;

/// One path through the code being built.
#[derive(Clone)]
struct State {
    cursor: Cursor,
    slots: Vec<Slot>,
    poll_after: Option<*const Ins>,
}

/// The root frame, or an inlined one.
struct Scope {
    func: &'static Func,
    body: &'static Body,
    flow: Rc<Flow>,
    /// The frame's first slot, counted from the root frame's.
    base: usize,
    /// The paths that wait at each instruction.
    pending: BTreeMap<Pc, Vec<State>>,
    /// Paths that have jumped back, by loop header.
    back_edges: Vec<(Pc, State)>,
    /// Paths that have returned, with the result in the frame's first slot.
    returns: Vec<State>,
    /// Set if the frame's caller is not a call instruction.
    awaited: Option<Awaited>,
}

/// The instruction being translated.
#[derive(Clone, Copy)]
struct Site {
    pc: Pc,
    instr: Instr,
    ins: &'static Ins,
    seen: Observation,
}

pub struct Builder<'a> {
    vm: &'a mut Vm,
    knowledge: &'a mut Knowledge,
    /// What can run PHP code unasked. The tree is dropped when this changes.
    observers: Observers,
    ir: Emitter,
    slots: Vec<Slot>,
    /// The instruction that may have queued a destructor since the last poll.
    poll_after: Option<*const Ins>,
    scopes: Vec<Scope>,
    site: Site,
    /// Other cases of the present instruction, to translate it again for.
    forks: Vec<State>,
    /// Shares to give up at the end of the present instruction.
    garbage: Vec<Val>,
    exits: Vec<Exit>,
    /// Exits to the start of the present instruction that are still accurate.
    open_exits: Vec<(ExitReason, SnapshotId)>,
    /// How an exit finishes the present instruction, once that has run PHP code and so cannot be tried again.
    midway: Option<Resumption>,
    /// How many calls that may run PHP code have been emitted.
    call_outs: usize,
    loops: loops::Loops,
    origin_log: beacon::OriginLog,
}

/// A tree in SSA form, with the table for each snapshot.
pub struct Built {
    pub trace: Trace,
    pub exits: Vec<Exit>,
    pub origins: Origins,
}

/// Builds the tree that starts at an anchor of a recorded function.
pub fn build(vm: &mut Vm, knowledge: &mut Knowledge, func: &'static Func, anchor: Pc) -> Built {
    let body = vm.body_of(func);
    let site = Site::new(body, anchor);
    let mut builder = Builder {
        vm,
        knowledge,
        observers: phpr_value::heap::observers(),
        ir: Emitter::default(),
        slots: Vec::new(),
        poll_after: None,
        scopes: Vec::new(),
        site,
        forks: Vec::new(),
        garbage: Vec::new(),
        exits: Vec::new(),
        open_exits: Vec::new(),
        midway: None,
        call_outs: 0,
        loops: loops::Loops::default(),
        origin_log: beacon::OriginLog::default(),
    };
    let start = site.instr.target().unwrap_or(anchor);
    builder.open_scope(func, 0);
    if site.instr.op == Op::Loop {
        let flow = &builder.scope().flow;
        builder.loops.last = flow.loops_around(start).into_iter().map(|(_, end)| end).chain(flow.loop_end(start)).max();
    }
    builder.assume_root_frame(start);
    if site.instr.op == Op::Resume {
        builder.restore_frame();
    }
    builder.go_to(start);
    builder.run_scope(start);
    phpr_opt::trace::eliminate_dead_code(&mut builder.ir.trace);
    phpr_opt::trace::select_instead_of_branching(&mut builder.ir.trace);
    builder.light_beacon();
    Built { trace: builder.ir.trace, exits: builder.exits, origins: builder.origin_log.origins }
}

impl Site {
    fn new(body: &'static Body, pc: Pc) -> Site {
        let seen = body.recording.get().map(|recording| recording.at(pc)).unwrap_or_default();
        Site { pc, instr: body.code.instrs[pc.index()], ins: &body.instructions()[pc.index()], seen }
    }

    fn operand(&self, field: Field) -> Operand {
        [self.instr.dst, self.instr.a, self.instr.b, self.instr.c][field as usize]
    }

    fn saw(&self, what: Seen) -> bool {
        self.seen.seen.intersects(what)
    }
}

impl Builder<'_> {
    fn scope(&self) -> &Scope {
        &self.scopes[self.scopes.len() - 1]
    }

    fn scope_mut(&mut self) -> &mut Scope {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    fn open_scope(&mut self, func: &'static Func, base: usize) {
        let body = self.vm.body_of(func);
        let flow = self.knowledge.flow_of(func, body);
        self.scopes.push(Scope {
            func,
            body,
            flow,
            base,
            pending: BTreeMap::new(),
            back_edges: Vec::new(),
            returns: Vec::new(),
            awaited: None,
        });
    }

    /// Whether PHP code that this frame calls can reach its variables.
    fn has_open_variables(func: &Func) -> bool {
        func.has(FunctionFlags::TOP_LEVEL | FunctionFlags::DYNAMIC_VARIABLES)
    }

    fn suspend(&mut self) -> State {
        let cursor = mem::take(&mut self.ir.at);
        State { cursor, slots: mem::take(&mut self.slots), poll_after: self.poll_after }
    }

    fn resume(&mut self, state: State) {
        (self.ir.at, self.slots, self.poll_after) = (state.cursor, state.slots, state.poll_after);
        self.open_exits.clear();
    }

    /// The present path, had it gone the way of `cursor`.
    fn diverted(&self, cursor: Cursor) -> State {
        State { cursor, slots: self.slots.clone(), poll_after: self.poll_after }
    }

    fn wait_at(&mut self, pc: Pc, state: State) {
        if !state.cursor.is_dead {
            self.scope_mut().pending.entry(pc).or_default().push(state);
        }
    }

    fn go_to(&mut self, pc: Pc) {
        let state = self.suspend();
        self.wait_at(pc, state);
    }

    /// Translates every waiting path from `first` to `last`, in order, so that all ways to an instruction are known
    /// before it is reached.
    fn run(&mut self, first: Pc, last: Pc) {
        while first <= last
            && let Some(&pc) = self.scope().pending.range(first..=last).next().map(|entry| entry.0)
        {
            let states = self.scope_mut().pending.remove(&pc).unwrap_or_default();
            self.site = Site::new(self.scope().body, pc);
            self.note_origin();
            self.merge(states);
            match self.scope().flow.loop_end(pc) {
                Some(end) if self.site.saw(Seen::RAN) => self.build_loop(pc, end),
                _ => self.translate(pc),
            }
        }
    }

    /// Translates one instruction, for the present path and each case that it splits into.
    fn translate(&mut self, pc: Pc) {
        self.site = Site::new(self.scope().body, pc);
        self.note_origin();
        self.before_instruction();
        if !self.site.saw(Seen::RAN) && self.needs_recording() {
            return self.leave(ExitReason::Unrecorded);
        }
        if self.ir.trace.nodes.len() > tunables::LARGEST_TREE {
            return self.leave(ExitReason::TooLarge);
        }
        let (site, outer_forks) = (self.site, mem::take(&mut self.forks));
        for case in 0.. {
            // These have no general form but an exit, which is no better than a guard that fails.
            let has_no_other = matches!(site.instr.op, Op::Return(_) | Op::Yield | Op::YieldFrom | Op::Switch);
            let specialises =
                case < tunables::MOST_CASES && (has_no_other || !self.knowledge.keeps_failing(self.scope().func, pc));
            let probe = self.start_probe();
            if !self.ir.at.is_dead && specialises && self.specialise().is_some() {
                self.finish_probe(probe, Form::Specialised);
            } else if !self.ir.at.is_dead {
                self.finish_probe(probe, Form::General);
                self.call_runtime();
            }
            (self.site, self.midway) = (site, None);
            self.collect_garbage();
            self.go_to(pc.next());
            let Some(fork) = self.forks.pop() else { break };
            self.resume(fork);
        }
        self.forks = outer_forks;
    }

    /// Whether the instruction is worth an exit until it has been seen to run.
    fn needs_recording(&self) -> bool {
        !matches!(self.site.instr.op, Op::Nop | Op::Jump | Op::Loop | Op::IterFree | Op::Free)
    }

    /// Emits the instruction's specialised form, if it has one for what was recorded.
    fn specialise(&mut self) -> Option<()> {
        if self.inline_implicit_calls().is_some() {
            return Some(());
        }
        match self.site.instr.op {
            Op::Nop => Some(()),
            Op::Copy => self.copy(),
            Op::Free => self.free(),
            Op::Unset => self.unset(),
            Op::Binary(op) => self.binary(op),
            Op::Spaceship => self.spaceship(),
            Op::BitNot => self.bit_not(),
            Op::Cast(cast) => self.cast(cast),
            Op::Intrinsic(which) => self.intrinsic(which),
            Op::Test(test, outcome) => self.test(test, outcome),
            Op::Switch => self.switch(),
            Op::Assign(phpr_bytecode::Update::Bind) => self.bind_variable(),
            Op::MakeReference(_) => self.make_reference(),
            Op::BindGlobal => self.bind_global(),
            Op::FetchNamed(access, phpr_bytecode::Scope::Global) => self.fetch_global(access),
            Op::MakeClosure => self.make_closure(),
            Op::StartGenerator => self.start_generator(),
            Op::Yield => self.yield_value(),
            Op::YieldFrom => self.yield_from(),
            Op::Resume => self.resume_generator(),
            Op::NewArray => self.new_array(),
            Op::AddElement => self.add_element(),
            Op::SpreadElements => self.spread_elements(),
            Op::UnsetDim => self.unset_element(),
            Op::Assign(update) => self.assign(update),
            Op::AssignDim(update) => self.assign_element(update),
            Op::AssignProp(update) => self.assign_property(update),
            Op::AssignStatic(update) => self.assign_static(update),
            Op::FetchDim(access) => self.fetch_element(access),
            Op::FetchList(passing) => self.fetch_list(passing),
            // Only the general implementation knows what a constant expression may not do with a property.
            Op::FetchProp(_) if self.scope().func.has(FunctionFlags::INITIALIZER) => None,
            Op::FetchProp(access) => self.fetch_property(access),
            Op::FetchStatic(access) => self.fetch_static(access),
            Op::FetchThis(_) => self.fetch_this(),
            Op::FetchConstant | Op::FetchClassConstant => self.fetch_constant(),
            Op::BindStatic => self.bind_static(),
            Op::MakeList | Op::MakeRecord => self.make_array(),
            Op::IterInit(passing) => self.start_iterating(passing),
            Op::IterNext(Passing::ByValue) => self.iterate_generator().or_else(|| self.iterate()),
            Op::IterNext(Passing::ByReference) => self.iterate_by_reference(),
            Op::IterFree => self.stop_iterating(),
            Op::InitFunction => self.init_function(),
            Op::InitMethod => self.init_method(),
            Op::InitStatic => self.init_static(),
            Op::InitDynamic => self.init_closure(),
            Op::New => self.new_object(),
            Op::SendVariable => self.send_variable(),
            Op::Call(_) => self.call(),
            Op::SelectArgument => self.select_argument(),
            Op::CallWithNames(_) => self.call_with_names(),
            Op::AddArgument => self.add_argument(),
            Op::SpreadArguments => self.spread_arguments(),
            Op::CallWithList(_) => self.call_with_list(),
            Op::Echo => self.echo(),
            Op::BeginSilence => self.begin_silence(),
            Op::EndSilence => self.end_silence(),
            Op::ClassName => self.class_name(),
            Op::SkipAssertion => self.skip_assertion(),
            Op::CheckReturn => self.check_return(),
            Op::Enter => self.enter(),
            Op::Return(check) => self.return_value(check),
            _ => None,
        }
    }

    fn pointer<T>(&mut self, pointer: *const T) -> ValueId {
        self.ir.int(pointer.expose_provenance() as i64)
    }

    fn vm_pointer(&mut self) -> ValueId {
        let vm = &raw const *self.vm;
        self.pointer(vm)
    }

    /// What a constant address leads to.
    ///
    /// # Safety
    /// If `value` is constant, it must be the address of a `T` that is never freed.
    unsafe fn known<T>(&self, value: ValueId) -> Option<&'static T> {
        std::ptr::with_exposed_provenance::<T>(self.ir.constant(value)? as usize).as_ref()
    }

    fn helper(&mut self, function: *const (), args: &[ValueId]) -> Call {
        Call::new(self.pointer(function), args)
    }

    /// Calls a helper that runs no PHP code.
    fn call_helper(&mut self, function: *const (), args: &[ValueId]) -> ValueId {
        let call = self.helper(function, args);
        self.ir.push(IrOp::Call(call), Type::Int, Range::FULL)
    }

    /// Calls a helper that only reads, and only `region`.
    fn query(&mut self, function: *const (), args: &[ValueId], region: Region) -> ValueId {
        let call = self.helper(function, args);
        self.ir.share(IrOp::Query(call, region), Type::Int, Range::FULL)
    }

    /// `condition ? helper(args) : otherwise`, where the call is rare.
    fn call_if(
        &mut self,
        condition: ValueId,
        function: *const (),
        args: &[ValueId],
        otherwise: Option<ValueId>,
    ) -> ValueId {
        let call = self.helper(function, args);
        match (self.ir.constant(condition), otherwise) {
            (Some(0), _) => otherwise.unwrap_or(condition),
            (Some(_), _) => self.ir.push(IrOp::Call(call), Type::Int, Range::FULL),
            (None, _) => {
                let ty = otherwise.map_or(Type::Void, |_| Type::Int);
                self.ir.push(IrOp::CallIf { condition, call, otherwise }, ty, Range::FULL)
            }
        }
    }
}
