//! Unwinding: finding an exception's handler, and releasing what lies in between.

use core::ptr;

use phpr_bytecode::ownership::{Held, consumes};
use phpr_bytecode::{FunctionFlags, Handler, HandlerKind, Op, Operand, Pc, TmpId};
use phpr_value::heap::{self, Interrupt};
use phpr_value::{ObjectFlags, Value};

use crate::code::{Body, Ins};
use crate::frame::FrameFlags;
use crate::{Frame, Unwind, Vm};

/// Whether the temporary holds an object whose constructor has not returned at `pc`.
fn is_under_construction(body: &Body, pc: Pc, tmp: TmpId) -> bool {
    let before = &body.code.instrs[..pc.index()];
    before
        .iter()
        .rposition(|instr| instr.op == Op::New && instr.b == Operand::Tmp(tmp))
        .is_some_and(|new| !before[new..].iter().any(|instr| instr.ends_call() && instr.a == before[new].dst))
}

impl Vm {
    /// Releases the frame of a function that is ending.
    pub(super) unsafe fn leave(&mut self, fp: *mut Frame) {
        if (*fp).func.has(FunctionFlags::TOP_LEVEL) {
            self.detach_variables(fp);
        }
        Frame::release(fp);
    }

    fn handles(&self, handler: &Handler) -> bool {
        matches!(
            (&self.unwinding, handler.kind),
            (Some(Unwind::Exception(_)), _) | (Some(Unwind::Close), HandlerKind::Finally) | (_, HandlerKind::Silence)
        )
    }

    fn finalize_while_unwinding(&mut self) {
        if !matches!(self.unwinding, Some(Unwind::Fatal)) && heap::take_interrupt(Interrupt::Finalize) {
            // Whatever a destructor throws joins the unwinding that is under way.
            let _ = self.run_finalizers();
        }
    }

    /// Unwinds from the instruction `at`, which failed, or which is complete if `next` is given. Returns where a
    /// handler goes on, or null once an entry frame has been released.
    ///
    /// # Safety
    /// The running frame must be at that point.
    #[cold]
    pub unsafe fn unwind(&mut self, mut at: *const Ins, mut next: Option<*const Ins>) -> *const Ins {
        loop {
            let fp = self.fp;
            let body = self.body_of((*fp).func);
            self.ip = at;
            if let Some(target) = self.unwind_frame(fp, body, body.pc_of(at), next.take().map(|ip| body.pc_of(ip))) {
                return body.at(target);
            }
            self.leave(fp);
            (self.fp, at) = ((*fp).caller, (*fp).return_ip);
            self.ip = at;
            if (*fp).flags.contains(FrameFlags::ENTRY) {
                self.interp.result = Value::UNDEF;
                return ptr::null();
            }
            self.finalize_while_unwinding();
        }
    }

    unsafe fn unwind_frame(&mut self, fp: *mut Frame, body: &'static Body, pc: Pc, next: Option<Pc>) -> Option<Pc> {
        let slot = |tmp: TmpId| fp.byte_add(body.offset_of(tmp)).cast::<Value>();
        let release = |&(tmp, held): &(TmpId, Held)| match held {
            Held::Call => Frame::release_header(slot(tmp).cast()),
            Held::Value => {
                if let Some(object) = (*slot(tmp)).as_object()
                    && object.has_flag(ObjectFlags::NEEDS_DESTRUCTOR)
                    && is_under_construction(body, pc, tmp)
                {
                    object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false);
                }
                drop(slot(tmp).read());
            }
        };
        let ownership = body.ownership();
        if body.code.handlers.is_empty() && ownership.before(next.unwrap_or(pc)).is_empty() {
            return None;
        }
        let is_consumed = |tmp| next.is_none() && consumes(&body.code, &body.code.instrs[pc.index()], tmp);
        let (mut held, mut is_first) = (ownership.before(next.unwrap_or(pc)), true);
        let owned = |held: &'static [(TmpId, Held)], is_first: bool| {
            held.iter().filter(move |entry| !(is_first && is_consumed(entry.0)))
        };
        for handler in body.code.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&pc)) {
            if !self.handles(handler) {
                continue;
            }
            if handler.kind == HandlerKind::Silence {
                self.end_silence(&*slot(handler.slot));
                continue;
            }
            let kept = ownership.before(handler.start);
            owned(held, is_first).filter(|entry| !kept.contains(entry)).for_each(release);
            // A `return` or `break` on its way out may already have freed an outer loop's iterator.
            kept.iter()
                .filter(|entry| !owned(held, is_first).any(|owned| owned == *entry))
                .for_each(|&(tmp, _)| slot(tmp).write(Value::UNDEF));
            (held, is_first) = (kept, false);
            self.finalize_while_unwinding();
            if self.handles(handler) {
                slot(handler.slot).write(match self.unwinding.take() {
                    Some(Unwind::Exception(exception)) => exception.into(),
                    _ => Value::NULL,
                });
                return Some(handler.target);
            }
        }
        owned(held, is_first).for_each(release);
        None
    }
}
