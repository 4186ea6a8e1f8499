//! Variables by name.
//!
//! A variable lives in a frame's slot if the frame's code names it. Top-level code shares the variables of whoever
//! runs it, so it moves the values that it names into its own slots on entry, and back on leaving. The rest are in a
//! table: a function's in its frame's extras, the global ones in [`Variables`](super::Variables). A function's frame
//! can move, so its names are searched for; frames in the global scope stay put, so that table records their slots.

use alloc::vec::Vec;

use phpr_bytecode::{FunctionFlags, Scope};
use phpr_value::{Array, KeyRef, Str, Tag, Value};

use super::{Place, convert::with_normalized_keys};
use crate::{Frame, Result, Vm};

/// The nearest frame of PHP code, from `frame` outwards.
unsafe fn user_frame_from(mut frame: *mut Frame) -> Option<*mut Frame> {
    while frame.as_ref()?.func.builtin.is_some() {
        frame = (*frame).caller;
    }
    Some(frame)
}

/// The frames that share variables with the one at or outside `frame`, innermost first.
unsafe fn sharing_frames(frame: *mut Frame) -> impl Iterator<Item = *mut Frame> {
    core::iter::successors(user_frame_from(frame), |&inner| {
        user_frame_from((*inner).caller).filter(|_| (*inner).func.has(FunctionFlags::TOP_LEVEL))
    })
}

/// The function whose variables the code at or outside `frame` has; `None` in the global scope.
unsafe fn owning_function(frame: *mut Frame) -> Option<*mut Frame> {
    sharing_frames(frame).find(|&frame| !(*frame).func.has(FunctionFlags::TOP_LEVEL))
}

unsafe fn names_of(frame: *mut Frame) -> &'static [Str] {
    &(*frame).func.decl.tables.variables
}

unsafe fn find_slot(frame: *mut Frame, name: &Str) -> Option<*mut Value> {
    sharing_frames(frame).find_map(|frame| {
        names_of(frame).iter().position(|known| known == name).map(|index| (*frame).slot(index as u32))
    })
}

fn followed(entry: &mut Value) -> *mut Value {
    if entry.tag() == Tag::Indirect { entry.pointer() } else { entry }
}

/// Where a name is kept.
enum Home<'a> {
    Slot(*mut Value),
    Table(&'a mut Array),
}

pub(super) type DeferredGlobal = (Str, fn(&mut Vm) -> Array);

impl Vm {
    /// Has a superglobal built when it is first used.
    pub fn defer_global(&mut self, name: Str, build: fn(&mut Vm) -> Array) {
        self.variables.deferred.push((name, build));
    }

    #[cold]
    fn build_if_deferred(&mut self, name: &Str) {
        if let Some(index) = self.variables.deferred.iter().position(|(known, _)| known == name) {
            let contents = self.variables.deferred.swap_remove(index).1(self);
            self.variables.globals.set(name, contents);
        }
    }

    fn home_of(&mut self, name: &Str, scope: Scope) -> Home<'_> {
        if !self.variables.deferred.is_empty() && name.starts_with(b"_") {
            self.build_if_deferred(name);
        }
        // SAFETY: linked frames are valid.
        unsafe {
            match (scope == Scope::Local).then(|| owning_function(self.fp)).flatten() {
                Some(function) => match find_slot(self.fp, name) {
                    Some(slot) => Home::Slot(slot),
                    None => Home::Table(&mut (*function).extras_mut().variables),
                },
                None => Home::Table(&mut self.variables.globals),
            }
        }
    }

    /// A variable that has a value. The local scope is that of the innermost PHP code.
    pub(crate) fn find_variable(&mut self, name: &Str, scope: Scope) -> Option<Place> {
        let slot = match self.home_of(name, scope) {
            Home::Slot(slot) => slot,
            Home::Table(table) => followed(table.get_mut(name)?),
        };
        // SAFETY: the address was just found.
        unsafe { (!(*slot).is_undef()).then(|| Place::at(slot)) }
    }

    /// A variable, made null if it has no value.
    pub(crate) fn make_variable(&mut self, name: &Str, scope: Scope) -> Place {
        let slot = match self.home_of(name, scope) {
            Home::Slot(slot) => slot,
            Home::Table(table) => followed(table.entry(name)),
        };
        // SAFETY: the address was just found.
        let mut place = unsafe { Place::at(slot) };
        if place.contents().is_undef() {
            *place.contents() = Value::NULL;
        }
        place
    }

    pub fn variable(&mut self, name: &Str, scope: Scope) -> Option<Value> {
        self.find_variable(name, scope).map(|mut place| place.contents().copied())
    }

    /// Assigns to a variable; a reference is bound to it instead.
    pub fn set_variable(&mut self, name: &Str, scope: Scope, value: Value) -> Result {
        let mut place = self.make_variable(name, scope);
        self.update_place(&mut place, phpr_bytecode::Update::Bind, value).map(drop)
    }

    pub fn unset_variable(&mut self, name: &Str, scope: Scope) {
        let slot = match self.home_of(name, scope) {
            Home::Slot(slot) => slot,
            Home::Table(table) => match table.get(name) {
                Some(entry) if entry.tag() == Tag::Indirect => entry.pointer(),
                _ => return drop(table.remove(name)),
            },
        };
        // SAFETY: it is a slot of a linked frame.
        unsafe { (*slot).set(Value::UNDEF) };
    }

    pub fn global(&mut self, name: &Str) -> Option<Value> {
        self.variable(name, Scope::Global)
    }

    /// Replaces the variable; a reference that it held is unbound, not written through.
    pub fn set_global(&mut self, name: &Str, value: Value) {
        self.make_variable(name, Scope::Global).contents().set(value);
    }

    /// The names that the scope may have, in PHP's order; some may have no value.
    pub fn variable_names(&self, scope: Scope) -> Vec<Str> {
        let names_in = |table: &Array| {
            table
                .keys()
                .filter_map(|key| if let KeyRef::Str(name) = key { Some(name.clone()) } else { None })
                .collect::<Vec<_>>()
        };
        // SAFETY: linked frames are valid.
        unsafe {
            let Some(function) = owning_function(self.fp).filter(|_| scope == Scope::Local) else {
                return names_in(&self.variables.globals);
            };
            let mut names = names_of(function).to_vec();
            names.extend((*function).extras().into_iter().flat_map(|extras| names_in(&extras.variables)));
            let included: Vec<_> = sharing_frames(self.fp).filter(|&frame| frame != function).collect();
            names.extend(included.into_iter().rev().flat_map(|frame| names_of(frame).iter().cloned()));
            names
        }
    }

    /// A copy of the scope: `$GLOBALS` or `get_defined_vars()`.
    pub fn all_variables(&mut self, scope: Scope) -> Array {
        if scope == Scope::Global {
            self.build_if_deferred(&phpr_value::static_str!("_SERVER"));
        }
        let mut all = Array::new();
        for name in self.variable_names(scope) {
            if let Some(mut place) = self.find_variable(&name, scope) {
                all.set(&name, place.contents().copied_element());
            }
        }
        with_normalized_keys(all)
    }

    /// Called on entering top-level code, with its variables absent: moves in those of the scope that it shares,
    /// which is the calling frame's, or the global one if no PHP code included it.
    ///
    /// # Safety
    /// `frame` must be the running frame.
    pub unsafe fn attach_variables(&mut self, frame: *mut Frame) {
        let function = owning_function(frame);
        for (index, name) in (0..).zip(names_of(frame)) {
            let slot = (*frame).slot(index);
            slot.write(match function {
                Some(function) => match find_slot((*frame).caller, name) {
                    Some(outer) => (*outer).take(),
                    None => (*function).extras_mut().variables.remove(name).unwrap_or(Value::UNDEF),
                },
                None => self.lend_global(name, slot),
            });
        }
    }

    /// Records that the global now lives in `slot`, and gives its value.
    unsafe fn lend_global(&mut self, name: &Str, slot: *mut Value) -> Value {
        let globals = &mut self.variables.globals;
        let existed = globals.contains(name);
        let old = core::mem::replace(globals.entry(name), Value::indirect(slot));
        let outer = if old.tag() == Tag::Indirect { old.pointer::<Value>() } else { core::ptr::null_mut() };
        self.variables.shadowed_slots.push(outer);
        outer.as_mut().map_or(if existed { old } else { Value::UNDEF }, Value::take)
    }

    /// Called on leaving top-level code: moves its variables back, and leaves its slots absent.
    ///
    /// # Safety
    /// `frame` must be the running frame.
    pub unsafe fn detach_variables(&mut self, frame: *mut Frame) {
        let (function, names) = (owning_function(frame), names_of(frame));
        let first_shadowed = self.variables.shadowed_slots.len().saturating_sub(names.len());
        for (index, name) in names.iter().enumerate() {
            let value = (*(*frame).slot(index as u32)).take();
            let (outer, table) = match function {
                Some(function) => (find_slot((*frame).caller, name), &mut (*function).extras_mut().variables),
                None => {
                    let outer = self.variables.shadowed_slots.get(first_shadowed + index).copied();
                    (outer.filter(|outer| !outer.is_null()), &mut self.variables.globals)
                }
            };
            match outer {
                Some(outer) => {
                    (*outer).set(value);
                    if function.is_none() {
                        table.set(name, Value::indirect(outer));
                    }
                }
                None if value.is_undef() => drop(table.remove(name)),
                None => table.set(name, value),
            }
        }
        if function.is_none() {
            self.variables.shadowed_slots.truncate(first_shadowed);
        }
    }
}
