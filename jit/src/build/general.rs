//! Calling out: to an instruction's general implementation, and to anything else that can run PHP code.

use std::mem::offset_of;

use phpr_bytecode::{Access, FunctionFlags, Op, Operand, Passing, Update};
use phpr_engine::access::Magic;
use phpr_engine::code::Field;
use phpr_opt::trace::{Binary, Condition, ValueId, Width};
use phpr_value::heap::{Heap, Observers};
use phpr_value::{Tag, TagSet};

use super::Builder;
use super::slots::{ANY_VARIABLE, CLOSURE, HEADER, Slot, THIS, VARIABLES};
use crate::exit::{ExitReason, Resumption};
use crate::steps::{self, Stepped};

/// What a call-out can do besides looking at the stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// Nothing that the trace has to know of.
    Nothing,
    Anything,
}

impl Builder<'_> {
    /// Makes real what a backtrace shows of each frame, and gets ready for what the call-out can do.
    pub(super) fn prepare_call_out(&mut self, reach: Reach) {
        for depth in 0..self.scopes.len() {
            let (func, base) = (self.scopes[depth].func, self.scopes[depth].base);
            // Until `Enter` has run, only the arguments exist; they are flushed as they are.
            (base..base + VARIABLES + func.fixed_params as usize).for_each(|index| self.flush(index));
            for index in func.spare_variables().map(|variable| base + VARIABLES + variable as usize) {
                if !matches!(self.slot(index), Slot::Value(value, _) if value.is(Tag::Undef)) {
                    self.flush(index);
                }
            }
            if Self::has_open_variables(func) && reach == Reach::Anything {
                (0..func.variable_count as usize).for_each(|variable| self.surrender(base + VARIABLES + variable));
            }
        }
        if reach == Reach::Anything {
            self.call_outs += 1;
            self.secure_borrows();
            self.ir.forget_across_call();
        }
    }

    /// Hands a variable to code that may change it.
    pub(super) fn surrender(&mut self, index: usize) {
        self.spill(index);
        self.replace(index, Slot::Memory(ANY_VARIABLE));
    }

    /// A word that is not zero if the trace must attend to something after PHP code has run.
    pub(super) fn attention(&mut self) -> ValueId {
        let observers = self.load_global(Width::Byte, self.vm.heap.wrapping_byte_add(offset_of!(Heap, observers)));
        let changed = self.ir.binary_with(Binary::Xor, observers, self.observers.bits().into());
        if !self.observers.contains(Observers::FINALIZERS) {
            return changed;
        }
        let flag = self.interrupt_flag();
        self.ir.binary(Binary::Or, changed, flag)
    }

    /// Hands to memory any scalar that was left unconsumed where a result goes. Unwinding releases it if the instruction
    /// throws, and otherwise an exit must not write it over the result.
    fn retire_stale_results(&mut self) {
        let instr = self.site.instr;
        let extent = match instr.op {
            _ if instr.starts_call() => VARIABLES,
            Op::IterInit(_) => 2,
            _ => 1,
        };
        for (operand, extent) in [(instr.dst, extent), (instr.b, usize::from(instr.writes_b()))] {
            let first = self.index_of(operand).filter(|_| matches!(operand, Operand::Tmp(_)));
            for index in first.map_or(0..0, |first| first..first + extent) {
                self.flush(index);
                self.replace(index, Slot::Dead);
            }
        }
    }

    /// Whether the general implementation may change the variable in `field`.
    fn may_change(&self, field: Field) -> bool {
        let only_reads = |access| matches!(access, Access::Read | Access::Quiet);
        match (self.site.instr.op, field) {
            (_, Field::Dst) | (Op::IterNext(_), _) | (Op::SpreadArguments, Field::C) => true,
            (_, Field::B | Field::C) => false,
            (Op::FetchDim(access) | Op::FetchProp(access), _) => !only_reads(access),
            (Op::IterInit(passing) | Op::FetchList(passing), _) => passing == Passing::ByReference,
            (op, _) => !matches!(
                op,
                Op::Copy
                    | Op::Binary(_)
                    | Op::Spaceship
                    | Op::Cast(_)
                    | Op::Intrinsic(_)
                    | Op::Test(..)
                    | Op::Echo
                    | Op::InitMethod
                    | Op::InitStatic
                    | Op::InitDynamic
                    | Op::New
                    | Op::Clone
                    | Op::ClassName
            ),
        }
    }

    /// The temporaries that the present instruction owns no longer once it has run.
    fn consumed_temporaries(&self) -> Vec<usize> {
        let Some(first) = self.index_of(self.site.instr.a).filter(|_| matches!(self.site.instr.a, Operand::Tmp(_)))
        else {
            return Vec::new();
        };
        let count = match (self.site.instr.op, self.site.instr.b) {
            _ if self.site.instr.ends_call() => self.slots.len().saturating_sub(first),
            (Op::IterFree, _) => 2,
            (Op::MakeList, count) => count.number() as usize,
            (Op::MakeRecord, Operand::Const(id)) => {
                self.scope().body.code.literal(id).as_array().map_or(0, |keys| keys.len())
            }
            _ => 1,
        };
        (first..first + count).collect()
    }

    /// Puts in memory all that the general implementation looks at, and returns the slots that it consumes.
    fn hand_over_operands(&mut self) -> Vec<usize> {
        let instr = self.site.instr;
        let mut consumed = self.consumed_temporaries();
        for field in [Field::Dst, Field::A, Field::B, Field::C] {
            let is_destination = field == Field::Dst || (field == Field::B && instr.writes_b());
            match (self.site.operand(field), self.index_of(self.site.operand(field))) {
                (Operand::Var(_), Some(index)) if self.may_change(field) => self.surrender(index),
                (Operand::Var(_) | Operand::This, Some(index)) => self.flush(index),
                (Operand::Tmp(_), Some(index)) if !is_destination && field != Field::A => consumed.push(index),
                (Operand::Peek(_), Some(index)) => {
                    let extent = match instr.op {
                        Op::IterNext(_) => 2,
                        Op::SelectArgument | Op::AddArgument | Op::SpreadArguments => VARIABLES + 1,
                        _ => 1,
                    };
                    (index..index + extent).for_each(|index| self.hand_over(index));
                }
                (Operand::Argument { .. }, _) => self.flush(self.pending_call() + HEADER),
                _ => {}
            }
        }
        if instr.op == Op::MakeClosure {
            for capture in &self.scope().func.decl.tables.functions[instr.a.number() as usize].captures {
                let index = self.scope().base + VARIABLES + capture.outer.0 as usize;
                if capture.passing == Passing::ByReference { self.surrender(index) } else { self.flush(index) }
            }
        }
        consumed.iter().for_each(|&index| self.hand_over(index));
        consumed
    }

    /// Leaves a temporary, or a header, in memory alone.
    fn hand_over(&mut self, index: usize) {
        self.spill(index);
        match self.slot(index) {
            Slot::Header(_) => self.replace(index, Slot::Memory(TagSet::ALL)),
            Slot::Memory(tags) if tags != TagSet::ARRAY && tags != TagSet::OBJECT => {
                self.replace(index, Slot::Memory(TagSet::ALL))
            }
            _ => {}
        }
    }

    /// The tags that the general implementation can leave in a temporary.
    fn result_tags(&self) -> TagSet {
        use phpr_value::{BinaryOp, Cast};
        match self.site.instr.op {
            Op::Test(..) => TagSet::BOOL,
            Op::Spaceship | Op::Cast(Cast::Int) => TagSet::INT,
            Op::Binary(BinaryOp::Concat) | Op::Cast(Cast::String) => TagSet::STR,
            Op::NewArray | Op::MakeList | Op::MakeRecord | Op::Cast(Cast::Array) => TagSet::ARRAY,
            Op::MakeClosure | Op::Clone | Op::CallableFromCall => TagSet::OBJECT,
            Op::FetchDim(Access::Read | Access::Quiet) | Op::FetchProp(Access::Read | Access::Quiet) => TagSet::MIXED,
            Op::FetchDim(_)
            | Op::FetchProp(_)
            | Op::FetchStatic(_)
            | Op::FetchNamed(..)
            | Op::IterInit(_)
            | Op::BeginSilence => TagSet::ALL,
            _ => TagSet::MIXED.or(TagSet::REF),
        }
    }

    fn take_over_results(&mut self) {
        let instr = self.site.instr;
        let temporary = |operand| self.index_of(operand).filter(|_| matches!(operand, Operand::Tmp(_)));
        let (result, second) = (temporary(instr.dst), temporary(instr.b).filter(|_| instr.writes_b()));
        if let Some(index) = second {
            self.replace(index, Slot::Memory(if instr.op == Op::New { TagSet::OBJECT } else { TagSet::MIXED }));
        }
        let Some(index) = result else { return };
        self.replace(index, Slot::Memory(self.result_tags()));
        if instr.starts_call() {
            self.replace(index + THIS, Slot::Memory(TagSet::NULL.or(TagSet::OBJECT).or(TagSet::of(Tag::Raw))));
            self.replace(index + HEADER, Slot::Memory(TagSet::ALL));
            (index + HEADER + 1..=index + CLOSURE).for_each(|rest| self.replace(rest, Slot::Dead));
        } else if matches!(instr.op, Op::IterInit(_)) {
            self.replace(index + 1, Slot::Memory(TagSet::ALL));
        }
    }

    /// The way into the general implementation that suits what the instruction has seen.
    fn runner(&mut self) -> steps::Step {
        let (generator, classes) = (self.vm.generator_class(), self.site.seen.classes);
        let has = |magic: Magic| classes.iter().any(|class| magic.in_class(class).is_some());
        let copies = match self.site.instr.op {
            Op::IterNext(Passing::ByValue) if classes.iter().any(|class| class == generator) => steps::GENERATOR,
            Op::FetchDim(Access::Read) if classes.iter().next().is_some() => steps::READ_OFFSET,
            Op::AssignDim(Update::Set) if classes.iter().next().is_some() => return steps::write_offset,
            Op::FetchProp(Access::Read) | Op::AssignProp(Update::Set)
                if classes.iter().any(|class| steps::hook_at((self.scope().func, self.site.ins), class).is_some()) =>
            {
                steps::HOOK
            }
            Op::FetchProp(Access::Read) if has(Magic::Get) && !self.scope().func.has(FunctionFlags::INITIALIZER) => {
                steps::MAGIC_GET
            }
            Op::AssignProp(Update::Set) if has(Magic::Set) => steps::MAGIC_SET,
            op => return steps::general_for(op),
        };
        copies[self.knowledge.turn_of(self.site.ins) % copies.len()]
    }

    /// Traces an instruction through its general implementation.
    pub(super) fn call_runtime(&mut self) {
        let instr = self.site.instr;
        match (instr.op, instr.target()) {
            (Op::Jump, Some(target)) => return self.go_to(target),
            (Op::Loop, Some(header)) => return self.jump_back(header),
            (Op::Throw | Op::Rethrow | Op::MatchError, _) => return self.leave(ExitReason::Throw),
            (Op::StartGenerator | Op::Yield | Op::YieldFrom | Op::Return(_), _) => {
                return self.leave(ExitReason::EndOfFrame);
            }
            (Op::Switch, _) => return self.leave(ExitReason::Switch),
            (Op::Enter, _) => (self.scope().base + VARIABLES..self.slots.len()).for_each(|index| self.spill(index)),
            _ => {}
        }
        let runner = self.runner();
        self.call_step(runner);
    }

    /// Leaves the present instruction to `runner`.
    pub(super) fn call_step(&mut self, runner: steps::Step) {
        let (instr, consumed) = (self.site.instr, self.hand_over_operands());
        consumed.into_iter().for_each(|index| self.replace(index, Slot::Dead));
        self.retire_stale_results();
        self.prepare_call_out(Reach::Anything);
        if instr.op == Op::Enter {
            let (first, count) = (self.scope().base + VARIABLES, self.scope().func.variable_count as usize);
            self.slots.truncate(first);
            (first..first + count).for_each(|index| self.replace(index, Slot::Memory(ANY_VARIABLE)));
        }
        let args = [
            self.vm_pointer(),
            self.frame_pointer(self.scope().base),
            self.pointer(self.site.ins),
            self.ir.int(self.observers.bits().into()),
        ];
        let outcome = self.call_helper(runner as _, &args);
        let has_left = self.ir.compare_with(Condition::Equal, outcome, Stepped::Left as i64);
        let exit = self.snapshot(ExitReason::Unwinding, Resumption::Noted);
        self.ir.guard(has_left, false, exit);
        if let Some(target) = instr.target() {
            let has_jumped = self.ir.compare_with(Condition::Equal, outcome, Stepped::Jumped as i64);
            let jumped = self.ir.branch(has_jumped, false);
            self.wait_at(target, self.diverted(jumped));
        }
        self.take_over_results();
    }
}
