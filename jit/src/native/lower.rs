//! Lowering SSA through Cranelift.
//!
//! The trace is already optimized, so Cranelift only selects instructions and allocates registers. Constants are made
//! anew at each use, which keeps them out of registers. An exit stores the values that its snapshot needs and jumps to
//! one shared tail; tags and constants stay in the exit's table.

use std::collections::HashMap;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{
    self, AbiParam, Block, BlockArg, InstBuilder, JumpTableData, MemFlagsData, SigRef, Signature, Value,
};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use phpr_engine::observe::SiteMark;
use phpr_opt::trace::{Binary, BlockId, Call, Condition, End, Op, SnapshotId, Trace, Type, Unary, ValueId, Width};
use phpr_value::Tag;

use crate::build::Origins;

/// The addresses that exits need.
#[derive(Clone, Copy)]
pub struct Links {
    pub vm: usize,
    pub tree: usize,
    pub detour: Detour,
}

/// A shared routine that calls a function and keeps every register. A rare call that goes through it costs the code
/// around it no spills. It takes the function and then its arguments, and leaves the result in a word of memory.
#[derive(Clone, Copy, Default)]
pub struct Detour {
    /// The first of [`Self::COPIES`] copies, `stride` bytes apart.
    pub code: usize,
    pub stride: usize,
    pub result: usize,
}

impl Detour {
    /// Each function gets its own, so that the call inside always has the same target and is predicted.
    pub const COPIES: usize = 24;
}

pub struct MachineCode {
    pub bytes: Vec<u8>,
    pub listing: Option<String>,
    /// Under a profiler, the offset at which each stretch of one line starts.
    pub sites: Vec<(u32, SiteMark)>,
}

pub struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
    lists_code: bool,
    /// The function that each copy of the detour calls.
    detoured: Vec<i64>,
}

impl Backend {
    /// `None` on a host that Cranelift has no back end for.
    pub fn new(verifies: bool, lists_code: bool) -> Option<Backend> {
        let mut flags = settings::builder();
        flags.set("opt_level", "none").ok()?;
        flags.set("preserve_frame_pointers", "true").ok()?;
        flags.set("enable_pinned_reg", "true").ok()?;
        flags.set("unwind_info", "false").ok()?;
        flags.set("enable_verifier", if verifies { "true" } else { "false" }).ok()?;
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        (isa.pointer_type() == I64).then(|| Backend { isa, context: Context::new(), lists_code, detoured: Vec::new() })
    }

    pub fn compile(&mut self, trace: &Trace, origins: &Origins, links: Links) -> Result<MachineCode, String> {
        self.context.clear();
        self.context.set_disasm(self.lists_code);
        self.context.func.signature = signature(self.isa.default_call_conv(), 2, Returns::PhpValue);
        Lowering::run(trace, origins, links, &mut self.context.func, &mut self.detoured);
        let code = self.finish();
        if trace.nodes.len() > crate::tunables::LARGEST_WITH_ROOM_KEPT {
            self.context = Context::new();
        }
        code
    }

    /// The code of the [`Detour`] that leaves its result at `result`.
    pub fn compile_detour(&mut self, result: usize) -> Result<MachineCode, String> {
        self.context.clear();
        let function = &mut self.context.func;
        function.signature = signature(CallConv::PreserveAll, 6, Returns::Nothing);
        let (block, callee) = (
            function.dfg.make_block(),
            function.import_signature(signature(self.isa.default_call_conv(), 5, Returns::Word)),
        );
        let params = [(); 6].map(|()| function.dfg.append_block_param(block, I64));
        function.layout.append_block(block);
        let mut at = FuncCursor::new(function).at_bottom(block);
        let call = at.ins().call_indirect(callee, params[0], &params[1..]);
        let (value, address) = (at.func.dfg.first_result(call), at.ins().iconst(I64, result as i64));
        at.ins().store(MEMORY, value, address, 0);
        at.ins().return_(&[]);
        self.finish()
    }

    fn finish(&mut self) -> Result<MachineCode, String> {
        let compiled = self
            .context
            .compile(&*self.isa, &mut ControlPlane::default())
            .map_err(|error| format!("{:?}", error.inner))?;
        if !compiled.buffer.relocs().is_empty() {
            return Err("the processor lacks an instruction".into());
        }
        let spans = compiled.buffer.get_srclocs_sorted().iter().filter(|span| !span.loc.is_default());
        let mut sites: Vec<_> = spans.map(|span| (span.start, SiteMark(span.loc.bits()))).collect();
        sites.dedup_by_key(|site| site.1);
        Ok(MachineCode { bytes: compiled.code_buffer().to_vec(), listing: compiled.vcode.clone(), sites })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Returns {
    /// A call of the [`Detour`].
    Nothing,
    Word,
    PhpValue,
}

fn signature(convention: CallConv, words: usize, returns: Returns) -> Signature {
    let mut signature = Signature::new(convention);
    signature.params = vec![AbiParam::new(I64); words];
    signature.returns = [I64, I8].map(AbiParam::new)[..returns as usize].to_vec();
    signature
}

fn machine_type(ty: Type) -> ir::Type {
    match ty {
        Type::Float => F64,
        Type::Bool => I8,
        Type::Int | Type::Void => I64,
    }
}

const MEMORY: MemFlagsData = MemFlagsData::trusted();

struct Lowering<'a> {
    trace: &'a Trace,
    origins: &'a Origins,
    /// Under a profiler, the line being lowered.
    site: Option<SiteMark>,
    /// What the present block has last marked the frame with.
    marked: Option<SiteMark>,
    at: FuncCursor<'a>,
    /// What the caller has in the register that holds the frame's address, which so is never spilled.
    pinned_by_caller: Value,
    /// A copy of that register, since the present block's start or its last call.
    frame: Option<Value>,
    /// Each value's results.
    values: Vec<[Option<Value>; 2]>,
    blocks: Vec<Block>,
    exits: Vec<Option<Block>>,
    signatures: HashMap<(usize, Returns), SigRef>,
    is_cold: bool,
    detour: Detour,
    detoured: &'a mut Vec<i64>,
    /// No float register survives a plain call, so in such a tree even freeing a value is worth the detour.
    carries_floats: bool,
}

impl<'a> Lowering<'a> {
    fn run(
        trace: &'a Trace,
        origins: &'a Origins,
        links: Links,
        function: &'a mut ir::Function,
        detoured: &'a mut Vec<i64>,
    ) {
        let blocks: Vec<Block> = trace.blocks.iter().map(|_| function.dfg.make_block()).collect();
        let [_vm, frame] = [(); 2].map(|()| function.dfg.append_block_param(blocks[0], I64));
        let (values, exits) = (vec![[None; 2]; trace.nodes.len()], vec![None; trace.snapshots.len()]);
        let mut this = Lowering {
            trace,
            origins,
            site: None,
            marked: None,
            at: FuncCursor::new(function),
            pinned_by_caller: frame,
            frame: None,
            values,
            blocks,
            exits,
            signatures: HashMap::new(),
            is_cold: false,
            detour: links.detour,
            detoured,
            carries_floats: trace
                .blocks
                .iter()
                .flat_map(|block| &block.params)
                .any(|&param| trace[param].ty == Type::Float),
        };
        trace.reverse_postorder().into_iter().for_each(|id| this.block(id));
        this.lower_exits(links);
    }

    fn start(&mut self, block: Block, is_cold: bool) {
        self.at.func.layout.append_block(block);
        self.at.goto_bottom(block);
        (self.marked, self.frame) = (None, None);
        if is_cold || self.is_cold {
            self.at.func.layout.set_cold(block);
        }
    }

    fn new_block(&mut self) -> Block {
        self.at.func.dfg.make_block()
    }

    fn value(&mut self, id: ValueId) -> Value {
        match (self.trace[id].op, self.trace[id].ty) {
            (Op::Frame, _) => self.frame(),
            (Op::Const(bits), Type::Float) => self.at.ins().f64const(f64::from_bits(bits as u64)),
            (Op::Const(bits), ty) => self.at.ins().iconst(machine_type(ty), bits),
            // A frame's address is cheaper to compute again than to keep.
            (Op::Binary(Binary::Add, base, offset), _) if self.trace[base].op == Op::Frame => {
                let (frame, offset) = (self.frame(), self.value(offset));
                self.at.ins().iadd(frame, offset)
            }
            // A value that was never defined fails Cranelift's checks, and with them the job.
            _ => self.values[id.0 as usize][0].unwrap_or(self.pinned_by_caller),
        }
    }

    fn frame(&mut self) -> Value {
        *self.frame.get_or_insert_with(|| self.at.ins().get_pinned_reg(I64))
    }

    fn word(&mut self, bits: i64) -> Value {
        self.at.ins().iconst(I64, bits)
    }

    fn exit(&mut self, id: SnapshotId) -> Block {
        let block = self.exits[id.0 as usize].unwrap_or_else(|| self.new_block());
        *self.exits[id.0 as usize].insert(block)
    }

    fn lower_exits(&mut self, links: Links) {
        let tail = self.new_block();
        let number = self.at.func.dfg.append_block_param(tail, I64);
        for index in 0..self.exits.len() {
            let Some(block) = self.exits[index] else { continue };
            self.start(block, true);
            for &(width, offset, value) in &self.trace.snapshots[index].stores {
                let frame = self.frame();
                self.store(width, frame, offset, value);
            }
            let index = self.word(index as i64);
            self.at.ins().jump(tail, &[index.into()]);
        }
        self.start(tail, true);
        let [take_exit, vm, tree] = [crate::exit::take_exit as *const () as usize, links.vm, links.tree]
            .map(|address| self.word(address as i64));
        let frame = self.frame();
        let result = self.call_with(take_exit, &[vm, frame, tree, number], Returns::PhpValue);
        self.return_value(result[0].unwrap_or(number), result[1].unwrap_or(number));
    }

    fn return_value(&mut self, bits: Value, tag: Value) {
        let tag = self.at.ins().ireduce(I8, tag);
        self.at.ins().set_pinned_reg(self.pinned_by_caller);
        self.at.ins().return_(&[bits, tag]);
    }

    /// Branches, taking `&&`, `||` and `!` apart so that each comparison feeds a jump.
    fn branch(&mut self, condition: ValueId, if_true: Block, if_false: Block) {
        match self.trace[condition].op {
            Op::Unary(Unary::Not, inner) => self.branch(inner, if_false, if_true),
            Op::Binary(op @ (Binary::And | Binary::Or), left, right) => {
                let rest = self.new_block();
                if op == Binary::And {
                    self.branch(left, rest, if_false)
                } else {
                    self.branch(left, if_true, rest)
                }
                self.start(rest, false);
                self.branch(right, if_true, if_false);
            }
            _ => {
                let condition = self.value(condition);
                self.at.ins().brif(condition, if_true, &[], if_false, &[]);
            }
        }
    }

    /// Jumps by a table where the sorted cases are many and dense, and otherwise by halving, which predicts better.
    fn switch(&mut self, selector: Value, cases: &[(i64, BlockId)], default: Block) {
        let (Some(&(low, first)), Some(&(high, _))) = (cases.first(), cases.last()) else {
            self.at.ins().jump(default, &[]);
            return;
        };
        let (rest, other) = (self.new_block(), self.new_block());
        if cases.len() <= 2 {
            let low = self.word(low);
            let is_first = self.at.ins().icmp(IntCC::Equal, selector, low);
            self.at.ins().brif(is_first, self.blocks[first.0 as usize], &[], rest, &[]);
            self.start(rest, false);
            self.switch(selector, &cases[1..], default);
        } else if cases.len() > crate::tunables::MOST_CASES_BY_HALVING && high.abs_diff(low) < 8 * cases.len() as u64 {
            let (base, span) = (self.word(low), self.word(high - low));
            let index = self.at.ins().isub(selector, base);
            let is_inside = self.at.ins().icmp(IntCC::UnsignedLessThanOrEqual, index, span);
            self.at.ins().brif(is_inside, rest, &[], default, &[]);
            self.start(rest, false);
            let mut targets = vec![default; (high - low) as usize + 1];
            cases.iter().for_each(|&(case, block)| targets[(case - low) as usize] = self.blocks[block.0 as usize]);
            let dfg = &mut self.at.func.dfg;
            let targets: Vec<_> = targets.into_iter().map(|block| dfg.block_call(block, &[])).collect();
            let table = JumpTableData::new(dfg.block_call(default, &[]), &targets);
            let (table, index) = (dfg.jump_tables.push(table), self.at.ins().ireduce(I32, index));
            self.at.ins().br_table(index, table);
        } else {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let middle = self.word(upper[0].0);
            let is_lower = self.at.ins().icmp(IntCC::SignedLessThan, selector, middle);
            self.at.ins().brif(is_lower, rest, &[], other, &[]);
            for (block, half) in [(rest, lower), (other, upper)] {
                self.start(block, false);
                self.switch(selector, half, default);
            }
        }
    }

    fn block(&mut self, id: BlockId) {
        let (source, block) = (&self.trace.blocks[id.0 as usize], self.blocks[id.0 as usize]);
        self.is_cold = id.0 > 0 && source.body.is_empty() && matches!(source.end, End::Exit(_));
        self.start(block, false);
        if id == BlockId(0) {
            let frame = std::mem::replace(&mut self.pinned_by_caller, self.at.ins().get_pinned_reg(I64));
            self.at.ins().set_pinned_reg(frame);
        }
        for &param in &source.params {
            self.values[param.0 as usize][0] =
                Some(self.at.func.dfg.append_block_param(block, machine_type(self.trace[param].ty)));
        }
        for &value in &source.body {
            if let Some(site) = self.origins.of(value) {
                self.site = Some(site);
                self.at.set_srcloc(ir::SourceLoc::new(site.0));
            }
            self.values[value.0 as usize] = self.operation(value);
        }
        match &source.end {
            End::Jump(target, args) => {
                let args: Vec<BlockArg> = args.iter().map(|&arg| self.value(arg).into()).collect();
                self.at.ins().jump(self.blocks[target.0 as usize], &args);
            }
            End::Branch(condition, yes, no) => {
                self.branch(*condition, self.blocks[yes.0 as usize], self.blocks[no.0 as usize])
            }
            End::Switch(selector, cases, default) => {
                let selector = self.value(*selector);
                self.switch(selector, cases, self.blocks[default.0 as usize]);
            }
            End::Exit(snapshot) => {
                let exit = self.exit(*snapshot);
                self.at.ins().jump(exit, &[]);
            }
            End::Return { tag, bits } => {
                self.mark_frame(self.site.and(Some(SiteMark::NONE)));
                let (tag, bits) = (self.value(*tag), self.value(*bits));
                self.return_value(bits, tag);
            }
            // Leaving the block unfinished fails the job.
            End::Open => {}
        }
    }

    fn store(&mut self, width: Width, base: Value, offset: i32, value: ValueId) {
        let narrow = match width {
            Width::Byte => I8,
            Width::Half => I32,
            Width::Word | Width::Float => machine_type(self.trace[value].ty),
        };
        let value = match self.trace.constant(value) {
            Some(bits) => self.at.ins().iconst(if narrow == F64 { I64 } else { narrow }, bits),
            None if narrow.bits() < 64 => {
                let wide = self.value(value);
                self.at.ins().ireduce(narrow, wide)
            }
            None => self.value(value),
        };
        self.at.ins().store(MEMORY, value, base, offset);
    }

    fn mark_frame(&mut self, mark: Option<SiteMark>) {
        if let Some(mark) = mark.filter(|&mark| self.marked != Some(mark)) {
            self.marked = Some(mark);
            let (mark, frame) = (self.at.ins().iconst(I32, i64::from(mark.0)), self.frame());
            self.at.ins().store(MEMORY, mark, frame, SiteMark::OFFSET as i32);
        }
    }

    fn call_with(&mut self, target: Value, args: &[Value], returns: Returns) -> [Option<Value>; 2] {
        // What returns a value runs in a frame of its own.
        self.mark_frame(self.site.filter(|_| returns != Returns::PhpValue));
        let function = &mut *self.at.func;
        let convention = if returns == Returns::Nothing { CallConv::PreserveAll } else { function.signature.call_conv };
        let make = || function.import_signature(signature(convention, args.len(), returns));
        let signature = *self.signatures.entry((args.len(), returns)).or_insert_with(make);
        let call = self.at.ins().call_indirect(signature, target, args);
        self.frame = None;
        let results = self.at.func.dfg.inst_results(call);
        let (bits, tag) = (results.first().copied(), results.get(1).copied());
        [bits, tag.map(|tag| self.at.ins().uextend(I64, tag))]
    }

    fn call(&mut self, call: Call, returns: Returns) -> [Option<Value>; 2] {
        let args: Vec<Value> = call.args().iter().map(|&arg| self.value(arg)).collect();
        let target = self.value(call.target);
        self.call_with(target, &args, returns)
    }

    fn call_by_detour(&mut self, target: i64, args: &[Value]) {
        let copy = self.detoured.iter().position(|&known| known == target).unwrap_or_else(|| {
            self.detoured.push(target);
            self.detoured.len() - 1
        });
        let detour = self.word((self.detour.code + copy % Detour::COPIES * self.detour.stride) as i64);
        let operands = [&[self.word(target)], args].concat();
        self.call_with(detour, &operands, Returns::Nothing);
    }

    fn call_if(&mut self, condition: ValueId, call: Call, otherwise: Option<ValueId>) -> Option<Value> {
        let (rare, usual, join) = (self.new_block(), self.new_block(), self.new_block());
        self.branch(condition, rare, usual);
        self.start(rare, true);
        let args: Vec<Value> = call.args().iter().map(|&arg| self.value(arg)).collect();
        self.call_by_detour(self.trace.constant(call.target).expect("a rare call has a fixed target"), &args);
        let result = otherwise.map(|_| {
            let address = self.word(self.detour.result as i64);
            self.at.ins().load(I64, MEMORY, address, 0)
        });
        self.at.ins().jump(join, result.map(BlockArg::from).as_slice());
        self.start(usual, false);
        let otherwise = otherwise.map(|value| self.value(value));
        self.at.ins().jump(join, otherwise.map(BlockArg::from).as_slice());
        self.start(join, false);
        otherwise.map(|_| self.at.func.dfg.append_block_param(join, I64))
    }

    /// Goes on if `value` exceeds `bound`, and otherwise to `other`.
    fn continue_if_above(&mut self, value: Value, bound: i64, other: Block) {
        let ty = self.at.func.dfg.value_type(value);
        let (bound, rest) = (self.at.ins().iconst(ty, bound), self.new_block());
        let is_above = self.at.ins().icmp(IntCC::SignedGreaterThan, value, bound);
        self.at.ins().brif(is_above, rest, &[], other, &[]);
        self.start(rest, false);
    }

    /// Takes or gives up a share. A count below one is that of a permanent value.
    fn count(&mut self, tag_id: ValueId, bits: ValueId, change: i32) {
        let (done, known) = (self.new_block(), self.trace.constant(tag_id));
        if known.is_none() {
            let tag = self.value(tag_id);
            self.continue_if_above(tag, Tag::Str as i64 - 1, done);
        }
        let may_be_permanent = known.is_none_or(|tag| tag <= Tag::Array as i64);
        let (payload, last) = (self.value(bits), self.new_block());
        let count = self.at.ins().load(I32, MEMORY, payload, 0);
        if change < 0 {
            self.continue_if_above(count, 1, last);
        } else if may_be_permanent {
            self.continue_if_above(count, 0, done);
        }
        let step = self.at.ins().iconst(I32, i64::from(change as u32));
        let changed = self.at.ins().iadd(count, step);
        self.at.ins().store(MEMORY, changed, payload, 0);
        self.at.ins().jump(done, &[]);
        if change < 0 {
            let was_cold = std::mem::replace(&mut self.is_cold, true);
            self.start(last, true);
            if may_be_permanent {
                self.continue_if_above(count, 0, done);
            }
            self.is_cold = was_cold;
            let release = match known {
                Some(tag) if tag == Tag::Str as i64 => crate::runtime::free_string as *const (),
                _ => phpr_value::Value::destroy as _,
            };
            let tag = self.value(tag_id);
            if self.carries_floats {
                self.call_by_detour(release as i64, &[payload, tag]);
            } else {
                let release = self.word(release as i64);
                self.call_with(release, &[payload, tag], Returns::Word);
            }
            self.at.ins().jump(done, &[]);
        }
        self.start(done, false);
    }

    fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        let build = self.at.ins();
        match op {
            Binary::Add => build.iadd(left, right),
            Binary::Sub => build.isub(left, right),
            Binary::Mul => build.imul(left, right),
            Binary::Div => build.sdiv(left, right),
            Binary::Rem => build.srem(left, right),
            Binary::MulHigh => build.smulhi(left, right),
            Binary::And => build.band(left, right),
            Binary::Or => build.bor(left, right),
            Binary::Xor => build.bxor(left, right),
            Binary::ShiftLeft => build.ishl(left, right),
            Binary::ShiftRight => build.sshr(left, right),
            Binary::ShiftRightUnsigned => build.ushr(left, right),
            Binary::FloatAdd => build.fadd(left, right),
            Binary::FloatSub => build.fsub(left, right),
            Binary::FloatMul => build.fmul(left, right),
            Binary::FloatDiv => build.fdiv(left, right),
        }
    }

    /// Cranelift reads the overflow flag into a register and tests that. Where one operand's sign is known, comparing
    /// the result with the other is cheaper.
    fn checked(&mut self, op: Binary, left_id: ValueId, right_id: ValueId) -> (Value, Value) {
        let (left, right) = (self.value(left_id), self.value(right_id));
        let (other, wrapped) = match (op, self.trace[left_id].range.low >= 0, self.trace[right_id].range.low >= 0) {
            (Binary::Add, _, true) => (left, IntCC::SignedLessThan),
            (Binary::Add, true, _) => (right, IntCC::SignedLessThan),
            (Binary::Sub, _, true) => (left, IntCC::SignedGreaterThan),
            (Binary::Add, ..) => return self.at.ins().sadd_overflow(left, right),
            (Binary::Sub, ..) => return self.at.ins().ssub_overflow(left, right),
            _ => return self.at.ins().smul_overflow(left, right),
        };
        let result = self.binary(op, left, right);
        (result, self.at.ins().icmp(wrapped, result, other))
    }

    fn unary(&mut self, op: Unary, value: Value) -> Value {
        match op {
            Unary::Copy if self.at.func.dfg.value_type(value) == F64 => self.at.ins().bor(value, value),
            Unary::Copy => {
                let zero = self.word(0);
                self.at.ins().iadd(value, zero)
            }
            Unary::Not => {
                let one = self.at.ins().iconst(I8, 1);
                self.at.ins().bxor(value, one)
            }
            Unary::BoolToInt => self.at.ins().uextend(I64, value),
            Unary::BoolToTag => {
                let (truth, base) = (self.at.ins().uextend(I64, value), self.word(Tag::False as i64));
                self.at.ins().iadd(truth, base)
            }
            Unary::IntToFloat => self.at.ins().fcvt_from_sint(F64, value),
            Unary::FloatToInt => self.at.ins().fcvt_to_sint_sat(I64, value),
            Unary::FloatToBits => self.at.ins().bitcast(I64, MemFlagsData::new(), value),
            Unary::BitsToFloat => self.at.ins().bitcast(F64, MemFlagsData::new(), value),
            Unary::Sqrt => self.at.ins().sqrt(value),
            Unary::Abs => self.at.ins().fabs(value),
            Unary::Floor => self.at.ins().floor(value),
            Unary::Ceil => self.at.ins().ceil(value),
        }
    }

    fn compare(&mut self, condition: Condition, left: ValueId, right: ValueId) -> Value {
        let (for_ints, for_floats) = match condition {
            Condition::Equal => (IntCC::Equal, FloatCC::Equal),
            Condition::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Condition::LessOrEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Condition::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
        };
        let (is_float, left, right) = (self.trace[left].ty == Type::Float, self.value(left), self.value(right));
        if is_float { self.at.ins().fcmp(for_floats, left, right) } else { self.at.ins().icmp(for_ints, left, right) }
    }

    fn operation(&mut self, id: ValueId) -> [Option<Value>; 2] {
        let result = match self.trace[id].op {
            Op::Const(_) | Op::Frame | Op::Param => None,
            Op::StackPointer => Some(self.at.ins().get_frame_pointer(I64)),
            Op::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                Some(self.binary(op, left, right))
            }
            Op::Checked(op, left, right) => return <[Value; 2]>::from(self.checked(op, left, right)).map(Some),
            Op::Unary(op, value) => Some(self.value(value)).map(|value| self.unary(op, value)),
            Op::Compare(condition, left, right) => Some(self.compare(condition, left, right)),
            Op::Select(condition, yes, no) => {
                let [condition, yes, no] = [condition, yes, no].map(|operand| self.value(operand));
                Some(self.at.ins().select(condition, yes, no))
            }
            Op::Second(first) => self.values[first.0 as usize][1],
            Op::Load(width, address) => {
                let (base, build) = (self.value(address.base), self.at.ins());
                Some(match width {
                    Width::Byte => build.uload8(I64, MEMORY, base, address.offset),
                    Width::Half => build.uload32(MEMORY, base, address.offset),
                    Width::Word => build.load(I64, MEMORY, base, address.offset),
                    Width::Float => build.load(F64, MEMORY, base, address.offset),
                })
            }
            Op::Query(call, _) | Op::Call(call) => return self.call(call, Returns::Word),
            Op::CallForValue(call) => return self.call(call, Returns::PhpValue),
            Op::CallIf { condition, call, otherwise } => self.call_if(condition, call, otherwise),
            effect => {
                self.effect(effect);
                None
            }
        };
        [result, None]
    }

    fn effect(&mut self, op: Op) {
        match op {
            Op::Store(width, address, value) => {
                let base = self.value(address.base);
                self.store(width, base, address.offset, value);
            }
            Op::Guard(condition, expected, snapshot) => {
                let (rest, exit) = (self.new_block(), self.exit(snapshot));
                if expected {
                    self.branch(condition, rest, exit)
                } else {
                    self.branch(condition, exit, rest)
                }
                self.start(rest, false);
            }
            Op::Retain { tag, bits } => self.count(tag, bits, 1),
            Op::Release { tag, bits } => self.count(tag, bits, -1),
            _ => {}
        }
    }
}
