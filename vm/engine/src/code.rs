//! The form in which the interpreter runs an op array.
//!
//! At a function instance's first call, each instruction is paired with its handler and its inline cache, and its
//! operands become byte offsets. Instruction `n` here is instruction `n` of the op array.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use core::cell::{Cell, OnceCell};

use phpr_bytecode::ownership::Ownership;
use phpr_bytecode::{Op, OpArray, Operand, Param, Pc, RelativeClass, SELECTED_ARGUMENT, TmpId, TypeDecl};
use phpr_value::{TagSet, Value};

use crate::frame::{FrameFlags, HEADER, SLOT};
use crate::interp::lookup::LastClass;
use crate::interp::record::Recording;
use crate::interp::{self, Handler};
use crate::runtime::RequestValue;
use crate::{Frame, Func, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Field {
    Dst,
    A,
    B,
    C,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Kind {
    Unused,
    /// An offset from the instruction.
    Const,
    /// This and the next two are offsets from the frame.
    Var,
    Tmp,
    /// Also `$this`.
    Peek,
    Class,
    /// An offset from the instruction.
    Label,
    Number,
    /// The base's offset from the frame, in slots, above eight bits of position.
    Argument,
}

#[repr(C, align(16))]
pub struct Ins {
    pub handler: Cell<Handler>,
    pub op: Op,
    pub kinds: [Kind; 4],
    pub operands: [i32; 4],
    /// Zero at first; each instruction gives the words its own meaning.
    pub cache: [Cell<usize>; 2],
}

impl Ins {
    pub const INLINE_PARAMS: u32 = 8;

    /// For an `Enter`: the tags that one of the first [`Self::INLINE_PARAMS`] parameters takes as they are.
    #[inline(always)]
    pub fn param_tags(&self, index: u32) -> TagSet {
        TagSet((self.operands[index as usize / 2 % 4] >> (16 * (index % 2))) as u16)
    }

    /// For a `Return`: the tags that the return type takes as they are.
    #[inline(always)]
    pub fn return_tags(&self) -> TagSet {
        TagSet(self.cache[0].get() as u16)
    }

    #[inline(always)]
    pub fn kind(&self, field: Field) -> Kind {
        self.kinds[field as usize]
    }

    #[inline]
    pub fn is_this(&self, field: Field) -> bool {
        self.kind(field) == Kind::Peek && self.number(field) as usize == core::mem::offset_of!(Frame, this)
    }

    #[inline(always)]
    pub fn number(&self, field: Field) -> u32 {
        self.operands[field as usize] as u32
    }

    #[inline(always)]
    fn relative<T>(&self, field: Field) -> *const T {
        let offset = self.operands[field as usize] as isize;
        core::ptr::with_exposed_provenance(core::ptr::from_ref(self).addr().wrapping_add_signed(offset))
    }

    /// # Safety
    /// The operand must be a constant.
    #[inline(always)]
    pub unsafe fn literal(&self, field: Field) -> &'static Value {
        &*self.relative(field)
    }

    /// The address of a variable or temporary operand.
    #[inline(always)]
    pub fn slot(&self, fp: *mut Frame, field: Field) -> *mut Value {
        fp.wrapping_byte_add(self.number(field) as usize).cast()
    }

    #[inline(always)]
    pub fn target(&self) -> *const Ins {
        self.relative(Field::C)
    }

    #[inline(always)]
    pub fn relative_class(&self, field: Field) -> Option<RelativeClass> {
        let all = [RelativeClass::SelfClass, RelativeClass::Parent, RelativeClass::Static];
        (self.kind(field) == Kind::Class).then(|| all[(self.number(field) as usize).min(2)])
    }

    /// The call that the argument operand in `c` belongs to.
    #[inline(always)]
    pub fn pending_call(&self, fp: *mut Frame) -> *mut Frame {
        fp.wrapping_byte_add((self.number(Field::C) >> 8) as usize * SLOT)
    }

    /// Whether the argument operand in `c` is taken by reference.
    ///
    /// # Safety
    /// `fp` must be running this instruction, and `c` must be an argument.
    #[inline(always)]
    pub unsafe fn argument_is_by_reference(&self, fp: *mut Frame) -> bool {
        let call = &*self.pending_call(fp);
        if call.func.by_reference == 0 {
            return false;
        }
        core::hint::cold_path();
        match self.number(Field::C) as u8 {
            SELECTED_ARGUMENT => call.flags.contains(FrameFlags::SELECTED_BY_REFERENCE),
            position => call.func.takes_by_reference(position.into()),
        }
    }
}

pub struct Body {
    pub code: Cow<'static, OpArray>,
    /// The instructions, and after them a copy of the literals.
    first: *const Ins,
    variable_count: u32,
    ownership: OnceCell<Ownership>,
    pub params: Box<[ParamCheck]>,
    /// The tags that the return type accepts as they are.
    pub return_tags: TagSet,
    pub last_returned: LastClass,
    pub recording: OnceCell<Recording>,
}

/// What entering a function needs to know about a parameter.
pub struct ParamCheck {
    /// The tags that pass as they are.
    pub tags: TagSet,
    pub type_decl: Option<&'static TypeDecl>,
    /// What the default evaluated to, once it has passed the type check, where it cannot change.
    pub default: RequestValue,
    pub last_given: LastClass,
}

impl Body {
    fn new(func: &'static Func, code: Cow<'static, OpArray>) -> Body {
        let (count, stride) = (code.instrs.len(), size_of::<Ins>());
        let literal_room = (code.literals.len() * SLOT).div_ceil(stride);
        let first = Box::leak(Box::<[Ins]>::new_uninit_slice(count + literal_room)).as_mut_ptr().cast::<Ins>();
        first.expose_provenance();
        let tags =
            |declared: &Option<TypeDecl>| declared.as_ref().map_or(TagSet::ALL.without(TagSet::UNDEF), |t| t.tags);
        let check = |param: &'static Param| ParamCheck {
            tags: tags(&param.type_decl),
            type_decl: param.type_decl.as_ref(),
            default: RequestValue::default(),
            last_given: LastClass::default(),
        };
        let body = Body {
            code,
            first,
            variable_count: func.variable_count,
            ownership: OnceCell::new(),
            params: func.decl.params.iter().map(check).collect(),
            return_tags: tags(&func.decl.return_type),
            last_returned: LastClass::default(),
            recording: OnceCell::new(),
        };
        // SAFETY: the allocation has room for both runs, and literals are permanent.
        unsafe {
            for (index, literal) in body.code.literals.iter().enumerate() {
                first.add(count).cast::<Value>().add(index).write(literal.clone());
            }
            for (pc, instr) in body.code.instrs.iter().enumerate() {
                let packed = [instr.dst, instr.a, instr.b, instr.c].map(|operand| body.pack(operand, pc));
                first.add(pc).write(Ins {
                    handler: Cell::new(interp::general_handler),
                    op: instr.op,
                    kinds: packed.map(|(kind, _)| kind),
                    operands: packed.map(|(_, operand)| operand as i32),
                    cache: Default::default(),
                });
                body.add_type_tags(&mut *first.add(pc));
            }
        }
        body
    }

    /// Copies what entering and returning check into those instructions, which are in the processor's cache anyway.
    fn add_type_tags(&self, ins: &mut Ins) {
        match ins.op {
            Op::Enter => {
                for (check, index) in self.params.iter().zip(0..Ins::INLINE_PARAMS as usize) {
                    ins.operands[index / 2] |= i32::from(check.tags.0) << (16 * (index % 2));
                }
            }
            Op::Return(_) => ins.cache[0].set(self.return_tags.0.into()),
            _ => {}
        }
    }

    fn pack(&self, operand: Operand, pc: usize) -> (Kind, usize) {
        let from_here = |target: usize| target.wrapping_sub(pc).wrapping_mul(size_of::<Ins>());
        match operand {
            Operand::Unused => (Kind::Unused, 0),
            Operand::Const(id) => (Kind::Const, from_here(self.code.instrs.len()) + id.0 as usize * SLOT),
            Operand::Var(id) => (Kind::Var, HEADER + id.0 as usize * SLOT),
            Operand::Tmp(id) => (Kind::Tmp, self.offset_of(id)),
            Operand::Peek(id) => (Kind::Peek, self.offset_of(id)),
            Operand::This => (Kind::Peek, core::mem::offset_of!(Frame, this)),
            Operand::Class(class) => (Kind::Class, class as usize),
            Operand::Label(target) => (Kind::Label, from_here(target.index())),
            Operand::Number(number) => (Kind::Number, number as usize),
            Operand::Argument { base, position } => {
                (Kind::Argument, (self.offset_of(TmpId(base.into())) / SLOT) << 8 | usize::from(position))
            }
        }
    }

    /// A temporary's offset from its frame, in bytes.
    pub fn offset_of(&self, tmp: TmpId) -> usize {
        HEADER + (self.variable_count + tmp.0) as usize * SLOT
    }

    #[inline(always)]
    pub fn at(&self, pc: Pc) -> *const Ins {
        self.first.wrapping_add(pc.index())
    }

    pub fn instructions(&self) -> &[Ins] {
        // SAFETY: `new` wrote them all.
        unsafe { core::slice::from_raw_parts(self.first, self.code.instrs.len()) }
    }

    #[inline]
    pub fn pc_of(&self, ip: *const Ins) -> Pc {
        Pc((ip.addr().wrapping_sub(self.first.addr()) / size_of::<Ins>()) as u32)
    }

    pub fn line_of(&self, ip: *const Ins) -> u32 {
        self.code.instrs.get(self.pc_of(ip).index()).map_or(0, |instr| instr.line)
    }

    pub fn ownership(&self) -> &Ownership {
        self.ownership.get_or_init(|| Ownership::analyze(&self.code))
    }
}

impl Vm {
    /// The runnable form of a PHP function.
    #[inline]
    pub fn body_of(&mut self, func: &'static Func) -> &'static Body {
        func.body.get().unwrap_or_else(|| self.prepare(func))
    }

    #[inline(never)]
    fn prepare(&mut self, func: &'static Func) -> &'static Body {
        self.do_chore(crate::observe::Chore::CompilingSource, |vm| vm.make_body(func))
    }

    fn make_body(&mut self, func: &'static Func) -> &'static Body {
        let optimized = self.runtime.settings.optimizes.then(|| self.loader.optimize(func.decl)).flatten();
        let code = optimized.map_or(Cow::Borrowed(&*func.decl.code), Cow::Owned);
        let body = func.body.get_or_init(|| phpr_value::heap::lastingly(|| Body::new(func, code)));
        func.frame_size.set(body.offset_of(TmpId(body.code.temporaries)) as u32);
        func.first_instruction.set(body.first);
        self.prepare_for_traces(func);
        interp::specialize(self, func, body);
        body
    }
}
