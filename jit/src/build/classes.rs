//! Classes: guarding them, `instanceof`, and declared types.

use std::cell::Cell;
use std::mem::offset_of;

use phpr_bytecode::{Modifiers, Operand, PseudoTypes, RelativeClass, TypeDecl};
use phpr_engine::class::Answer;
use phpr_engine::code::Field;
use phpr_engine::{Class, ObjectExt};
use phpr_opt::trace::{Address, Binary, Condition, Op, Region, ValueId, Width};
use phpr_value::object::{ClassHeader, ObjectHeader};
use phpr_value::{Str, Tag, TagSet};

use super::Builder;
use super::arithmetic::Constraint;
use super::places::Need;
use super::slots::{THIS, Val};
use crate::exit::ExitReason;
use crate::runtime;

impl Builder<'_> {
    pub(super) fn class_address(&self, object: ValueId) -> Address {
        self.ir.address(object, offset_of!(ObjectHeader, class), Region::Immutable)
    }

    pub(super) fn class_of(&mut self, object: Val) -> ValueId {
        match self.known_value(object).and_then(|known| known.as_object().map(ObjectExt::class)) {
            Some(class) => self.pointer(class),
            None => self.ir.load(Width::Word, self.class_address(object.bits)),
        }
    }

    pub(super) fn known_class(&self, class: ValueId) -> Option<&'static Class> {
        // SAFETY: the caller has a class's address, and classes are never freed.
        unsafe { self.known(class) }
    }

    pub(super) fn is_class(&mut self, class: ValueId, expected: &'static Class) -> ValueId {
        let expected = self.pointer(expected);
        self.ir.compare(Condition::Equal, class, expected)
    }

    /// Settles a question about a class, by guarding that it is one of those recorded. Classes with the same answer
    /// share a case. `None` if there were too many.
    pub(super) fn by_class<T: PartialEq>(&mut self, class: ValueId, answer: impl Fn(&'static Class) -> T) -> Option<T> {
        if let Some(known) = self.known_class(class) {
            return Some(answer(known));
        }
        let recorded = self.site.seen.classes;
        let mut left: Vec<_> = recorded.iter().filter(|_| !recorded.overflowed()).collect();
        while let Some(first) = left.first().map(|&class| answer(class)) {
            let mut is_among = self.ir.bool(false);
            for alike in left.extract_if(.., |class| answer(class) == first).collect::<Vec<_>>() {
                let is_this = self.is_class(class, alike);
                is_among = self.ir.binary(Binary::Or, is_among, is_this);
            }
            if self.decide(is_among, true, !left.is_empty(), ExitReason::Class) {
                return Some(first);
            }
        }
        None
    }

    /// The class that `static` means.
    pub(super) fn called_class(&mut self) -> Option<ValueId> {
        let this = self.peek(self.scope().base + THIS);
        match this.tags.single()? {
            Tag::Raw => Some(this.bits),
            Tag::Object => Some(self.class_of(this)),
            _ => None,
        }
    }

    pub(super) fn name(&self, field: Field) -> Option<&'static Str> {
        let Operand::Const(id) = self.site.operand(field) else { return None };
        self.scope().body.code.literal(id).as_str()
    }

    /// The class that an operand names, if it is the same whenever the instruction runs in a request that has it.
    pub(super) fn fixed_class(&mut self, field: Field) -> Option<&'static Class> {
        match self.site.operand(field) {
            Operand::Class(RelativeClass::SelfClass) => self.scope().func.scope,
            Operand::Class(RelativeClass::Parent) => self.scope().func.scope?.parent,
            Operand::Class(RelativeClass::Static) => {
                let class = self.called_class()?;
                self.by_class(class, |class| class)
            }
            _ => self.name(field).and_then(|name| self.class_named(name)),
        }
    }

    /// `$object::class` or `static::class`.
    pub(super) fn class_name(&mut self) -> Option<()> {
        let destination = self.destination(Field::Dst)?;
        let class = match self.site.instr.a {
            Operand::Class(RelativeClass::Static) => self.called_class()?,
            Operand::Class(_) => self.fixed_class(Field::A).map(|class| self.pointer(class))?,
            _ => self
                .read(Field::A, Need::Exact)
                .filter(|value| value.is(Tag::Object))
                .map(|value| self.class_of(value))?,
        };
        let name = self.name_of_class(class);
        self.finish(destination, name)
    }

    pub(super) fn name_of_class(&mut self, class: ValueId) -> Val {
        let name = self.ir.load(Width::Word, self.ir.address(class, offset_of!(ClassHeader, name), Region::Immutable));
        self.typed(Tag::Str, name)
    }

    /// Whether a class is, or descends from, one with the name of `wanted`. In another request the name may mean
    /// another class, which an instance's own ancestors then show.
    fn descends_from(&mut self, class: ValueId, wanted: &'static Class) -> Option<ValueId> {
        if let Some(known) = self.known_class(class) {
            return Some(self.ir.bool(known.descends_from_named(wanted.name())));
        }
        let may_move = self.vm.serves_many_requests() && wanted.descriptor.is_none();
        if wanted.decl.modifiers.contains(Modifiers::FINAL) && !wanted.is_interface() && !may_move {
            return Some(self.is_class(class, wanted));
        }
        let question = self.vm.classes.question_about(wanted)?;
        let address = self.ir.address(class, offset_of!(Class, answers) + question.0, Region::Immutable);
        let asked = Op::Load(Width::Byte, address);
        let answer = self.ir.at.facts.find(&asked).unwrap_or_else(|| {
            let known = self.ir.load(Width::Byte, Address { region: Region::Volatile, ..address });
            let is_unknown = self.ir.compare_with(Condition::Equal, known, Answer::Unknown as i64);
            let args = [class, self.ir.int(question.0 as i64), self.pointer(wanted)];
            self.call_if(is_unknown, runtime::answer as _, &args, Some(known))
        });
        self.ir.at.facts.remember(asked, answer);
        Some(self.ir.compare_with(Condition::Equal, answer, Answer::Yes as i64))
    }

    pub(super) fn instance_of(&mut self) -> Option<ValueId> {
        let value = self.read(Field::A, Need::Presence)?;
        let is_late = self.site.instr.b == Operand::Class(RelativeClass::Static);
        let wanted = match self.site.instr.b {
            Operand::Class(RelativeClass::Static) => self.called_class().map(|_| None)?,
            Operand::Class(_) => Some(self.fixed_class(Field::B)?),
            _ => self.name(Field::B).map(|_| self.fixed_class(Field::B))?,
        };
        let also_seen = !self.seen(Field::A).and(TagSet::MIXED).within(TagSet::OBJECT);
        if !value.tags.has(Tag::Object)
            || self.narrow(value.tag, value.tags, TagSet::OBJECT, also_seen) != TagSet::OBJECT
        {
            return Some(self.ir.bool(false));
        }
        let value = self.refined(value);
        let class = self.class_of(value);
        if let Some(answer) = wanted.and_then(|wanted| self.descends_from(class, wanted)) {
            return Some(answer);
        }
        let answer = if self.name(Field::B).is_some() {
            let args = [self.vm_pointer(), self.pointer(self.site.ins), class];
            self.query(runtime::is_instance_of_named as _, &args, Region::Volatile)
        } else {
            let wanted = if is_late { self.called_class()? } else { self.pointer(wanted?) };
            let (is_same, yes) = (self.ir.compare(Condition::Equal, class, wanted), self.ir.int(1));
            let (is_other, args) = (self.not(is_same), [self.vm_pointer(), class, wanted]);
            self.call_if(is_other, runtime::is_instance as _, &args, Some(yes))
        };
        Some(self.is_nonzero(answer))
    }

    /// Whether a class has a type that is a union of a few classes, all known.
    fn is_among(&mut self, class: ValueId, declared: &TypeDecl, scope: Option<&'static Class>) -> Option<ValueId> {
        if declared.classes.len() > 2 || declared.pseudo.contains(PseudoTypes::CALLABLE) {
            return None;
        }
        let mut is_among = None;
        for intersection in &declared.classes {
            let [name] = &intersection[..] else { return None };
            let is_relative = RelativeClass::from_name(name).is_some();
            let wanted = if is_relative { self.vm.class_in_type(name, scope) } else { self.class_named(name) };
            let is_this = self.descends_from(class, wanted?)?;
            is_among = Some(is_among.map_or(is_this, |earlier| self.ir.binary(Binary::Or, earlier, is_this)));
        }
        is_among
    }

    /// Guards that a value has a declared type, and returns it as the type makes it. Only an integer that becomes a
    /// float is coerced here.
    pub(super) fn check_type(&mut self, value: Val, (declared, scope): Constraint, seen: TagSet) -> Option<Val> {
        let value = self.refined(value);
        if value.tags.within(declared.tags) {
            return Some(value);
        }
        let likely = Some(value.tags.and(seen)).filter(|likely| !likely.is_empty()).unwrap_or(value.tags);
        let takes_objects = !declared.classes.is_empty() || declared.pseudo.contains(PseudoTypes::CALLABLE);
        let widens = declared.tags.has(Tag::Float) && likely.has(Tag::Int);
        let wanted = match likely.and(declared.tags) {
            plain if plain.single().is_some() && plain == likely => plain,
            plain if !plain.is_empty() => declared.tags,
            _ if likely.has(Tag::Object) && (takes_objects || declared.pseudo.contains(PseudoTypes::STATIC)) => {
                TagSet::OBJECT
            }
            _ => widens.then_some(TagSet::INT)?,
        };
        let tags = self.narrow(value.tag, value.tags, wanted, !likely.within(wanted));
        let value = self.refined(Val { tags, ..value });
        if !tags.within(wanted) {
            return self.check_type(value, (declared, scope), seen);
        }
        match tags.single() {
            _ if tags.within(declared.tags) => Some(value),
            Some(Tag::Int) => self.as_float(value).map(|bits| self.typed(Tag::Float, bits)),
            _ => self.check_class(value, (declared, scope)).map(|()| value),
        }
    }

    fn check_class(&mut self, object: Val, (declared, scope): Constraint) -> Option<()> {
        let class = self.class_of(object);
        let passes = if declared.pseudo.contains(PseudoTypes::STATIC) {
            self.called_class().map(|called| self.ir.compare(Condition::Equal, class, called))?
        } else if let Some(known) = self.known_class(class) {
            return self.vm.class_is_accepted(known, declared, scope).then_some(());
        } else if let Some(is_among) = self.is_among(class, declared, scope) {
            is_among
        } else {
            // The site remembers the last class that passed.
            let check = self.knowledge.class_check(self.site.ins, declared, scope);
            let last = self.load_global(Width::Word, Cell::as_ptr(&check.last_passed));
            let (is_same, args) =
                (self.ir.compare(Condition::Equal, class, last), [self.vm_pointer(), self.pointer(check), class]);
            let (is_other, yes) = (self.not(is_same), self.ir.int(1));
            let passes = self.call_if(is_other, runtime::check_class as _, &args, Some(yes));
            self.is_nonzero(passes)
        };
        self.guard(passes, true, ExitReason::Class);
        Some(())
    }
}
