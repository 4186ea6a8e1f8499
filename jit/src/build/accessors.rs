//! Inlining the calls that no call instruction makes: those of property hooks and of `ArrayAccess` methods.
//!
//! The callee's frame lies past its caller's, as when Rust calls it, but is linked to the instruction as to a call. So
//! if the tree leaves inside it, the interpreter returns to the next instruction.

use phpr_bytecode::{Access, FunctionFlags, Op, Operand};
use phpr_engine::access::accessor_at;
use phpr_engine::code::Field;
use phpr_engine::frame::FrameFlags;
use phpr_value::{Tag, Value};

use super::Builder;
use super::places::Need;
use super::slots::{Header, Slot, Stale, THIS, VARIABLES};

impl Builder<'_> {
    pub(super) fn inline_accessor(&mut self) -> Option<()> {
        let (instr, site) = (self.site.instr, (self.scope().func, self.site.ins));
        self.site.seen.callees.iter().next()?;
        // A return can write only to a temporary, and an assignment's result is not what its accessor returns.
        let arguments: &[Field] = match (instr.op, instr.dst) {
            (Op::FetchProp(access) | Op::FetchDim(access), Operand::Tmp(_)) if self.settle(access)? != Access::Read => {
                return None;
            }
            (Op::FetchProp(_), Operand::Tmp(_)) => &[],
            (Op::FetchDim(_), Operand::Tmp(_)) if instr.b != Operand::Unused => &[Field::B],
            (Op::AssignProp(_), Operand::Unused) => &[Field::C],
            (Op::AssignDim(_), Operand::Unused) => &[Field::B, Field::C],
            _ => return None,
        };
        let object = self.read(Field::A, Need::Exact).filter(|object| object.is(Tag::Object))?;
        let (class, base, argc) = (self.class_of(object), self.past_frame(), arguments.len() as u32);
        let func = self.by_class(class, |class| accessor_at(site, class))??;
        let is_plain = !func.needs_general_call && !func.has(FunctionFlags::RETURNS_REFERENCE);
        (is_plain && self.is_worth_inlining(base, func, argc)).then_some(())?;
        let values = arguments.iter().map(|&field| self.optional_operand(field, &Value::NULL));
        let values = values.collect::<Option<Vec<_>>>()?;
        [Field::A, Field::B, Field::C].into_iter().for_each(|field| self.consume(field));
        self.forget_stale_result();
        self.slots.truncate(base);
        for (index, value) in [(base + THIS, object)].into_iter().chain((base + VARIABLES..).zip(values)) {
            self.replace(index, Slot::Value(value, Stale::Both));
        }
        self.release_emptied();
        let header = Header::new(self.pointer(func), argc, FrameFlags::empty());
        self.inline(base, header, func)
    }
}
