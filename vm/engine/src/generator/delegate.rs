//! `yield from`.
//!
//! Only the innermost generator of a chain runs, so a step costs the same at any depth. The generator that is being
//! consumed remembers its chain. Several may share a delegate, but a link can move only after the one inside it has
//! finished, so a remembered chain is right again once its finished links are dropped.

use alloc::boxed::Box;
use alloc::vec::Vec;

use phpr_value::{Array, NativeData, Object, Position, Tag, Value, View};

use super::{Gen, Status, saved_frame, slot};
use crate::access::ObjectIterator;
use crate::{Frame, Func, ObjectExt, Result, Vm};

/// The `Traversable` that a generator yields from. It is taken out while its methods run.
struct DelegateIterator {
    iterator: Option<Box<dyn ObjectIterator>>,
    started: bool,
}

impl NativeData for DelegateIterator {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.iterator.iter().for_each(|iterator| iterator.visit(visitor));
    }
}

impl<'a> Gen<'a> {
    fn delegate_generator(self) -> Option<Gen<'a>> {
        self.get(slot::DELEGATE).as_object().map(Gen::new)
    }

    /// The generator whose frame runs next when this one is resumed.
    #[inline(always)]
    pub(super) fn innermost(self) -> Object {
        if self.delegate_generator().is_none() {
            return self.0.clone();
        }
        match self.get(slot::PROGRESS).as_array().and_then(|chain| chain.as_list()?.last()?.as_object()).map(Gen::new) {
            Some(last) if !last.is(Status::Finished) && last.delegate_generator().is_none() => last.0.clone(),
            _ => self.follow_chain(),
        }
    }

    fn follow_chain(self) -> Object {
        let mut chain = self.0.replace_slot(slot::PROGRESS, Value::UNDEF).into_array().unwrap_or_default();
        fn last(chain: &Array) -> Option<Gen<'_>> {
            chain.as_list()?.last()?.as_object().map(Gen::new)
        }
        while last(&chain).is_some_and(|link| link.is(Status::Finished)) {
            chain.pop();
        }
        let innermost = loop {
            let link = last(&chain).unwrap_or(self);
            match link.delegate_generator().filter(|inner| !inner.is(Status::Finished)) {
                Some(inner) => chain.push(inner.0.clone()),
                None => break link.0.clone(),
            }
        };
        self.set(slot::PROGRESS, chain.into());
        innermost
    }

    #[inline]
    pub(super) fn drop_delegate(self) {
        if self.get(slot::DELEGATE).tag() == Tag::True {
            drop(self.0.native::<DelegateIterator>().and_then(|mut native| native.iterator.take()));
        }
        self.set(slot::PROGRESS, Value::UNDEF);
        self.set(slot::DELEGATE, Value::UNDEF);
    }

    fn show_value_of(self, inner: Gen<'_>) {
        if !self.0.is_same(inner.0) {
            self.set(slot::VALUE, inner.get(slot::VALUE).clone());
            self.set(slot::KEY, inner.get(slot::KEY).clone());
        }
    }

    /// Catches up with a delegate that another consumer has advanced.
    #[inline(always)]
    pub(super) fn refresh(self, vm: &mut Vm) -> Result {
        if self.delegate_generator().is_none() { Ok(()) } else { self.catch_up(vm) }
    }

    fn catch_up(self, vm: &mut Vm) -> Result {
        let innermost = self.innermost();
        let innermost = Gen::new(&innermost);
        match innermost.delegate_generator() {
            Some(aborted) if aborted.get(slot::RETURNED).is_undef() => return self.resume(vm, Value::NULL),
            Some(returned) => self.show_value_of(returned),
            None => self.show_value_of(innermost),
        }
        Ok(())
    }

    /// Sets up `yield from source` in the running generator.
    pub(crate) fn delegate_to(self, vm: &mut Vm, source: &Value) -> Result {
        if self.delegate_plainly(vm, source) {
            return Ok(());
        }
        match source.as_object() {
            Some(object) if vm.is_generator(object) => Err(vm.error(match Gen::new(object).is(Status::Finished) {
                true => "Generator passed to yield from was aborted without proper return and is unable to continue",
                false => "Impossible to yield from the Generator being currently run",
            })),
            Some(object) if object.class().is_traversable() => {
                let mut iterator = vm.iterator_of(object)?;
                iterator.rewind(vm)?;
                self.0.set_native(Box::new(DelegateIterator { iterator: Some(iterator), started: false }));
                self.set(slot::DELEGATE, Value::TRUE);
                Ok(())
            }
            _ => Err(vm.error("Can use \"yield from\" only with arrays and Traversables")),
        }
    }

    /// The same for an array or another unfinished generator, which runs no PHP code. Tells whether it was one.
    #[inline(always)]
    fn delegate_plainly(self, vm: &Vm, source: &Value) -> bool {
        match source.view() {
            View::Array(_) => self.set(slot::PROGRESS, Value::int(0)),
            View::Object(object) if vm.is_generator(object) => {
                let inner = Gen::new(object);
                if !inner.is(Status::Created) && (inner.is(Status::Finished) || inner.innermost().is_same(self.0)) {
                    return false;
                }
            }
            _ => return false,
        }
        self.set(slot::DELEGATE, source.clone());
        true
    }

    /// Takes the next value of a delegate array or iterator, and tells whether there was one.
    fn pull(self, vm: &mut Vm) -> Result<bool> {
        if let Some(array) = self.get(slot::DELEGATE).as_array() {
            let position = array.next_from(Position(self.get(slot::PROGRESS).bits() as u32));
            let Some((position, (key, value))) = position.and_then(|at| Some((at, array.at(at)?))) else {
                return Ok(false);
            };
            self.set(slot::VALUE, value.clone());
            self.set(slot::KEY, key.to_value());
            self.set(slot::PROGRESS, position.next().0.into());
            return Ok(true);
        }
        let taken = self
            .0
            .native::<DelegateIterator>()
            .and_then(|mut native| Some((native.iterator.take()?, core::mem::replace(&mut native.started, true))));
        let Some((mut iterator, started)) = taken else { return Ok(false) };
        if started {
            iterator.next(vm)?;
        }
        let Some(value) = iterator.current(vm)? else { return Ok(false) };
        self.set(slot::VALUE, value);
        self.set(slot::KEY, iterator.key(vm)?);
        if let Some(mut native) = self.0.native::<DelegateIterator>() {
            native.iterator = Some(iterator);
        }
        Ok(true)
    }

    /// Moves this generator on by one step, given that it has no unfinished generator to delegate to.
    fn step(self, vm: &mut Vm, mut sent: Value) -> Result {
        if let Some(finished) = self.delegate_generator() {
            sent = finished.get(slot::RETURNED).clone();
            if sent.is_undef() && vm.unwinding.is_none() {
                vm.throw_new("ClosedGeneratorException", "Generator yielded from aborted, no return value available");
            }
        } else if !self.get(slot::DELEGATE).is_undef() {
            sent = Value::NULL;
            self.set_status(Status::Running);
            let pulled = vm.unwinding.is_none() && self.pull(vm).unwrap_or(false);
            self.set_status(Status::Suspended);
            if pulled {
                self.overwrite(slot::AT_FIRST_YIELD, Value::FALSE);
                return Ok(());
            }
        }
        self.drop_delegate();
        self.run(vm, sent, Status::Running)
    }

    /// Whether it has just begun to delegate to something whose first value has yet to be fetched.
    fn awaits_first_value(self) -> bool {
        match self.get(slot::DELEGATE).tag() {
            Tag::Array => self.get(slot::PROGRESS).as_int() == Some(0),
            Tag::True => self.0.native::<DelegateIterator>().is_some_and(|native| !native.started),
            Tag::Object => true,
            _ => self.is(Status::Created),
        }
    }

    /// After its own frame has stopped at a `yield from`: finds the first value.
    #[inline(never)]
    pub(super) fn enter_delegate(self, vm: &mut Vm) -> Result {
        self.drive(vm, None)
    }

    #[inline(never)]
    pub(super) fn resume_through_delegates(self, vm: &mut Vm, sent: Value) -> Result {
        self.drive(vm, Some(sent))
    }

    /// Steps the innermost generator, first with `sent` if that is given, until there is a value or nothing is left.
    fn drive(self, vm: &mut Vm, mut sent: Option<Value>) -> Result {
        while !self.is(Status::Finished) {
            let innermost = self.innermost();
            let innermost = Gen::new(&innermost);
            if sent.is_none() && vm.unwinding.is_none() && !innermost.awaits_first_value() {
                self.show_value_of(innermost);
                break;
            }
            if innermost.is_running() {
                return Err(vm.error("Cannot resume an already running generator"));
            }
            let frame = vm.stack_top().addr();
            vm.generators.consumers.push((frame, self.0.clone()));
            // A failure stays pending, and is thrown into the generator that delegated.
            _ = innermost.step(vm, sent.take().unwrap_or_default());
            let consumers = &mut vm.generators.consumers;
            if consumers.pop_if(|(running, _)| *running == frame).is_none()
                && let Some(own) = consumers.iter().rposition(|&(running, _)| running == frame)
            {
                consumers.remove(own);
            }
        }
        vm.check()
    }
}

/// Sets up `yield from source` if that needs no PHP code and gives no error, and tells whether it has.
///
/// # Safety
/// The running frame must be a generator's.
#[inline(always)]
pub unsafe fn try_delegate(vm: &Vm, source: &Value) -> bool {
    Gen::new(&vm.running_generator()).delegate_plainly(vm, source)
}

/// A generator that waits at a `yield from`, as a backtrace shows it.
pub struct Delegator {
    pub func: &'static Func,
    pub line: u32,
    pub this: Option<Object>,
    pub arguments: Array,
}

impl Vm {
    /// The generators through which a running generator's frame was resumed, innermost first.
    pub fn delegators_of(&self, frame: &Frame) -> Vec<Delegator> {
        let address = core::ptr::from_ref(frame).addr();
        let consumer = self.generators.consumers.iter().rfind(|&&(running, _)| running == address);
        let inner = |outer: &Gen<'_>| outer.delegate_generator().map(|inner| inner.0.clone());
        let chain =
            core::iter::successors(consumer.map(|(_, outermost)| outermost.clone()), |outer| inner(&Gen::new(outer)));
        let describe = |object: Object| {
            let (generator, this) = (Gen::new(&object), super::this_of(&object).into_object());
            let (func, line) = (generator.func(), super::line_of(&object));
            Delegator { func, line, this, arguments: saved_frame::arguments(generator) }
        };
        let mut waiting: Vec<_> = chain.take_while(|link| !Gen::new(link).is_running()).map(describe).collect();
        waiting.reverse();
        waiting
    }
}
