//! What a tree may take for granted about classes, functions and constants.
//!
//! In a VM that serves one request, whatever has been declared or evaluated is so for good, and nothing is emitted
//! here. In one that serves many, a tree checks that the present request has got that far too. That cannot be undone
//! while the tree runs, so each check is made once on a path.

use phpr_engine::class::RequestStage;
use phpr_engine::runtime::RequestValue;
use phpr_engine::{Class, Func};
use phpr_opt::trace::{Address, Condition, Region, Width};
use phpr_value::{Str, Tag, Value};

use super::Builder;
use super::slots::{BARE, Val};
use crate::exit::ExitReason;
use crate::runtime;

impl Builder<'_> {
    fn settled_at<T>(&mut self, address: *const T) -> Address {
        let base = self.pointer(address);
        self.ir.address(base, 0, Region::Immutable)
    }

    /// The class that a name means in the requests that have that class.
    pub(super) fn class_named(&mut self, name: &Str) -> Option<&'static Class> {
        let loaded = self.vm.loaded_class_named(name);
        match self.vm.serves_many_requests() {
            true if self.vm.classes.has_been_alias(name) => None,
            true => loaded.or_else(|| self.vm.classes.last_linked(name)),
            false => loaded,
        }
    }

    pub(super) fn require_class(&mut self, class: &'static Class, stage: RequestStage) {
        let is_evident = class.descriptor.is_some() || self.scope().func.scope.is_some_and(|scope| scope.is_a(class));
        if !self.vm.serves_many_requests() || (stage == RequestStage::Declared && is_evident) {
            return;
        }
        let address = self.settled_at(class.request_stage.as_ptr());
        let reached = self.ir.load(Width::Byte, address);
        let is_short = self.ir.compare_with(Condition::Less, reached, stage as i64);
        self.guard(is_short, false, ExitReason::FirstUse);
    }

    pub(super) fn require_function(&mut self, func: &'static Func) {
        if self.vm.serves_many_requests() && func.builtin.is_none() && func != self.scope().func {
            let address = self.settled_at(func.is_declared.as_ptr());
            let is_declared = self.ir.load(Width::Byte, address);
            let is_missing = self.ir.compare_with(Condition::Equal, is_declared, 0);
            self.guard(is_missing, false, ExitReason::FirstUse);
        }
    }

    /// The cell's value, borrowed, if any request has given it one.
    pub(super) fn request_value(&mut self, cell: &'static RequestValue) -> Option<Val> {
        if let Some(value) = cell.lasting() {
            return Some(self.constant(value));
        }
        let (expected, address) = (cell.last_tag()?, self.settled_at(cell.address()));
        let tag = self.ir.load(Width::Byte, address.plus(Value::TAG_OFFSET));
        let is_expected = self.ir.compare_with(Condition::Equal, tag, expected as i64);
        self.guard(is_expected, true, ExitReason::FirstUse);
        let bits = match expected {
            _ if BARE.has(expected) => self.ir.int(0),
            Tag::Float => self.ir.load(Width::Float, address),
            _ => self.ir.load(Width::Word, address),
        };
        Some(self.typed(expected, bits))
    }

    /// The reference that is a static variable of a function that is no closure, borrowed.
    pub(super) fn static_variable(&mut self, func: &'static Func, number: i64) -> Option<Val> {
        if !self.vm.serves_many_requests() {
            let reference = func.static_variables.borrow().get(number)?.clone();
            return (reference.tag() == Tag::Ref).then(|| self.constant(&reference));
        }
        let args = [self.pointer(func), self.ir.int(number)];
        let bits = self.query(runtime::static_variable as _, &args, Region::Static);
        let exists = self.is_nonzero(bits);
        self.guard(exists, true, ExitReason::FirstUse);
        Some(self.typed(Tag::Ref, bits))
    }
}
