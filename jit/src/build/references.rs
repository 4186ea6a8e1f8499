//! Making and binding references, and the closures that capture variables.

use std::mem::offset_of;

use phpr_bytecode::{Access, Operand, Passing};
use phpr_engine::callable::closure_slot;
use phpr_engine::code::Field;
use phpr_opt::trace::{Binary, Condition, Op, Region, Regions, ValueId, Width};
use phpr_value::reference::RefBox;
use phpr_value::{Tag, TagSet};

use super::Builder;
use super::places::{Need, Place};
use super::slots::{ANY_VARIABLE, THIS, VARIABLES, Val};
use crate::exit::ExitReason;
use crate::runtime;

impl Builder<'_> {
    /// The reference at a place, borrowed, made if there was none. It has no guards.
    pub(super) fn reference_to(&mut self, place: Place) -> Val {
        let old = self.contents(place);
        if old.is(Tag::Ref) {
            return old;
        }
        if let Place::Frame(index) = place {
            self.own(index);
        }
        let (is_plain, bits) = (self.tag_test(old.tag, old.tags, TagSet::ALL.without(TagSet::REF)), self.word(old));
        let bits = self.call_if(is_plain, runtime::new_reference as _, &[bits, old.tag], Some(bits));
        let reference = self.fresh(Tag::Ref, bits);
        match place {
            Place::Frame(index) => self.set(index, reference),
            Place::Heap(address) => self.overwrite(address, old, reference),
        }
        reference.borrowed()
    }

    pub(super) fn make_reference(&mut self) -> Option<()> {
        let (destination, place) = (self.destination(Field::Dst)?, self.lasting_place(Field::A)?);
        let reference = self.reference_to(place);
        self.finish(destination, reference)
    }

    fn bind(&mut self, reference: Val) -> Option<()> {
        let variable = self.index_of(self.site.instr.a).filter(|_| matches!(self.site.instr.a, Operand::Var(_)))?;
        let reference = self.consume_into(Field::C, reference);
        self.put(Place::Frame(variable), reference);
        Some(())
    }

    pub(super) fn bind_variable(&mut self) -> Option<()> {
        let source = self.index_of(self.site.instr.c).filter(|_| self.site.instr.dst == Operand::Unused)?;
        let (value, seen) = (self.peek(source), self.seen(Field::C));
        (value.tags.has(Tag::Ref) && seen.has(Tag::Ref))
            .then(|| self.narrow(value.tag, value.tags, TagSet::REF, false))?;
        let reference = Some(self.peek(source)).filter(|value| value.is(Tag::Ref))?;
        self.bind(reference)
    }

    /// `global $name`, once the global is a reference.
    pub(super) fn bind_global(&mut self) -> Option<()> {
        let name = self.name(Field::B).filter(|_| matches!(self.site.instr.a, Operand::Var(_)))?;
        let root = self.scopes[0].func;
        if let Some(own) =
            root.decl.tables.variables.iter().position(|known| known == name).filter(|_| Self::has_open_variables(root))
        {
            self.flush(VARIABLES + own);
        }
        let args = [self.vm_pointer(), self.pointer(self.site.ins)];
        let bits = self.query(runtime::global_reference as _, &args, Region::Volatile);
        let is_bound = self.is_nonzero(bits);
        self.guard(is_bound, true, ExitReason::Type);
        let reference = self.typed(Tag::Ref, bits);
        self.bind(reference)
    }

    /// `$GLOBALS['name']` or a superglobal, to read it or to write into the array that it holds.
    pub(super) fn fetch_global(&mut self, access: Access) -> Option<()> {
        let (access, name, root) = (self.settle(access)?, self.name(Field::A)?, self.scopes[0].func);
        let destination = self.destination(Field::Dst)?;
        let own = root.decl.tables.variables.iter().position(|known| known == name);
        if let Some(own) = own.filter(|_| Self::has_open_variables(root)) {
            // The root's own code could load the variable again while the address is held.
            (self.scopes.len() > 1).then(|| self.surrender(VARIABLES + own))?;
        }
        let args = [self.vm_pointer(), self.pointer(self.site.ins)];
        let slot = self.query(runtime::global_slot as _, &args, Region::Volatile);
        let result = match access {
            Access::Read | Access::Quiet => self.load_through_once(slot, self.site.seen.result),
            Access::Write | Access::ReadWrite if self.site.seen.result.has(Tag::Array) => {
                let address = self.ir.address(slot, 0, Region::Static);
                let (tag, holder) = (
                    self.load_tag(address),
                    if self.site.seen.result.has(Tag::Ref) { TagSet::REF } else { TagSet::ARRAY },
                );
                self.narrow(tag, ANY_VARIABLE, holder, false);
                self.address_value(address)
            }
            _ => return None,
        };
        self.finish(destination, result)
    }

    /// The value in a slot that is looked up anew each time, or in the reference there.
    pub(super) fn load_through_once(&mut self, slot: ValueId, seen: TagSet) -> Val {
        let address = self.ir.address(slot, 0, Region::Volatile);
        let (tag, bits) = (self.load_tag(address), self.ir.load(Width::Word, address));
        let is_reference = self.ir.compare_with(Condition::Equal, tag, Tag::Ref as i64);
        let target = self.ir.binary_with(Binary::Add, bits, offset_of!(RefBox, value) as i64);
        let slot = self.ir.select(is_reference, target, slot);
        self.load_once(slot, seen)
    }

    pub(super) fn make_closure(&mut self) -> Option<()> {
        let (destination, func) = (self.destination(Field::Dst)?, self.ir.int(self.site.ins.cache[0].get() as i64));
        let (known, base) = (self.known_func(func)?, self.scope().base);
        let place = |capture: &phpr_bytecode::Capture| Place::Frame(base + VARIABLES + capture.outer.0 as usize);
        let binds = |capture: &&phpr_bytecode::Capture| capture.passing == Passing::ByReference;
        // The destination was found before the variable became a reference.
        if known.decl.captures.iter().filter(binds).any(|capture| Operand::Var(capture.outer) == self.site.instr.dst) {
            return None;
        }
        let this = match self.peek(base + THIS) {
            this if !known.is_static() || this.is(Tag::Null) => this.borrowed(),
            _ => self.called_class().map(|class| self.typed(Tag::Raw, class))?,
        };
        let mut values = Vec::new();
        for capture in &known.decl.captures {
            let value = match capture.passing {
                Passing::ByReference => None,
                Passing::ByValue => Some(self.load(place(capture), TagSet::EMPTY, Need::Presence)?),
            };
            values.push(
                Some(value).filter(|value| capture.implicit || !value.is_some_and(|value| value.is(Tag::Undef)))?,
            );
        }
        let this = self.owned(this);
        let args = [self.vm_pointer(), func, this.bits, this.tag];
        let bits = self.call_helper(runtime::new_closure as _, &args);
        let class = self.vm.closure_class();
        let class = self.pointer(class);
        self.ir.at.facts.remember(Op::Load(Width::Word, self.class_address(bits)), class);
        self.ir.at.facts.remember(Op::Load(Width::Word, self.closure_slot(bits, closure_slot::FUNC)), func);
        for ((capture, value), index) in known.decl.captures.iter().zip(values).zip(closure_slot::CAPTURES..) {
            let value = value.unwrap_or_else(|| self.reference_to(place(capture)));
            let value = self.owned(value);
            self.initialize(self.closure_slot(bits, index), value);
        }
        let closure = self.fresh(Tag::Object, bits);
        self.finish(destination, closure)
    }

    /// `array_pop` on a reference to an array.
    pub(super) fn pop(&mut self, argument: usize) -> Option<Val> {
        let place = self.locate(Place::Frame(argument), self.site.seen.operands[0], Need::Exact)?;
        let array = self.unshare(place)?;
        // The result may be all that kept a borrowed value alive, by way of a reference.
        self.secure_borrows();
        let result = self.call_for_value(runtime::pop as _, &[array], TagSet::MIXED);
        self.ir.at.facts.forget(Regions::of(Region::ArrayShape).or(Regions::of(Region::Element)));
        Some(result)
    }
}
