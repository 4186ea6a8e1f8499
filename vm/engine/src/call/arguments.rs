//! Argument lists: matching named and spread arguments to parameters, and the calls that go to `__call`.

use core::fmt;

use phpr_value::{Array, KeyRef, Str, Value};

use crate::frame::{FrameFlags, HEADER, SLOT};
use crate::{Frame, Func, Result, Throw, Vm};

/// `f(): Argument #2 ($name)`, as messages begin.
pub struct Described(pub &'static Func, pub u32);

impl fmt::Display for Described {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(func, position) = *self;
        write!(f, "{func}(): Argument #{}", position + 1)?;
        match func.decl.params.get(position as usize).filter(|param| !param.variadic) {
            Some(param) => write!(f, " (${})", param.name),
            None => Ok(()),
        }
    }
}

fn named_position(func: &Func, name: &Str) -> Option<u32> {
    let fixed = &func.decl.params[..func.fixed_params as usize];
    fixed.iter().position(|param| param.name == *name).map(|position| position as u32)
}

/// The parameter that a named argument goes to. A name that matches none goes to the variadic one.
pub fn position_of_named(func: &Func, name: &Str) -> u32 {
    named_position(func, name).unwrap_or(func.fixed_params)
}

/// The parameter that the next argument of `list` goes to.
pub fn position_of(func: &Func, name: Option<&Str>, list: &Array) -> u32 {
    name.map_or(list.len() as u32, |name| position_of_named(func, name))
}

/// Where the arguments of a `CallWithNames` go, when each has a fixed parameter of its own and nothing is to be reported.
pub struct Arrangement {
    sources: [Option<u8>; Self::MOST],
    len: usize,
}

impl Arrangement {
    pub const MOST: usize = 24;

    #[inline]
    pub fn of(func: &Func, names: &Array) -> Option<Self> {
        let mut order = (!func.needs_general_call).then_some(Self { sources: [None; Self::MOST], len: 0 })?;
        for (key, index) in names.keys().zip(0..) {
            let position =
                if let KeyRef::Str(name) = key { named_position(func, name)? as usize } else { index.into() };
            order.sources.get_mut(position)?.replace(index).is_none().then_some(())?;
            order.len = order.len.max(position + 1);
        }
        let skips_a_required = order.gaps().any(|gap| gap < func.decl.required_params as usize);
        (!skips_a_required).then_some(order)
    }

    /// For each parameter up to the last that is given, which argument it takes.
    #[inline]
    pub fn sources(&self) -> &[Option<u8>] {
        &self.sources[..self.len]
    }

    /// The parameters that are skipped.
    #[inline]
    pub fn gaps(&self) -> impl Iterator<Item = usize> {
        (0..self.len).filter(|&position| self.sources[position].is_none())
    }
}

/// Whether a by-reference parameter takes a plain value without complaint.
pub fn prefers_reference(func: &Func, position: u32) -> bool {
    let params = func.descriptor.map_or(&[][..], |descriptor| descriptor.params);
    params.get(position as usize).or(params.last()).is_some_and(|param| param.prefers_reference)
}

/// Releases a frame that was prepared but will not be called.
///
/// # Safety
/// Its header and `argc` arguments must be in place.
pub unsafe fn abandon(frame: *mut Frame) {
    (0..(*frame).argc).for_each(|index| drop((*frame).slot(index).read()));
    Frame::release_header(frame);
}

impl Vm {
    pub fn add_argument(&mut self, list: &mut Array, name: Option<&Str>, value: Value) -> Result {
        match name {
            Some(name) if list.contains(name) => return Err(self.overwritten_argument(name)),
            Some(name) => list.set(name, value),
            None => list.push(value),
        }
        Ok(())
    }

    fn overwritten_argument(&mut self, name: &Str) -> Throw {
        self.error(format_args!("Named parameter ${name} overwrites previous argument"))
    }

    /// Puts a list's arguments in the slots of a frame that has none yet. Releases the frame if that fails.
    ///
    /// # Safety
    /// The frame must be the topmost, with its header written.
    pub unsafe fn bind_list(&mut self, frame: *mut Frame, list: Array) -> Result {
        let func = (*frame).func;
        (*frame).argc = 0;
        let most = list.len().max(func.fixed_params as usize) + 2;
        self.ensure_stack(frame.cast::<u8>().wrapping_add(HEADER + most * SLOT)).inspect_err(|_| abandon(frame))?;
        if let Some(name) = (*frame).take_magic_name() {
            (*frame).slot(0).write(name.into());
            (*frame).slot(1).write(list.into());
            (*frame).argc = 2;
            return Ok(());
        }
        if let Some(values) = list.as_list() {
            values.iter().zip(0..).for_each(|(value, index)| (*frame).slot(index).write(value.clone()));
            (*frame).argc = values.len() as u32;
            return Ok(());
        }
        for (key, value) in &list {
            let position = match key {
                KeyRef::Int(_) => (*frame).argc,
                KeyRef::Str(name) => match named_position(func, name) {
                    Some(taken) if taken < (*frame).argc && !(*(*frame).slot(taken)).is_undef() => {
                        abandon(frame);
                        return Err(self.overwritten_argument(name));
                    }
                    Some(position) => position,
                    None if func.is_variadic() => {
                        (*frame).extras_mut().arguments.set(name, value.clone());
                        continue;
                    }
                    None => {
                        abandon(frame);
                        return Err(self.error(format_args!("Unknown named parameter ${name}")));
                    }
                },
            };
            for skipped in (*frame).argc..position {
                (*frame).slot(skipped).write(Value::UNDEF);
                (*frame).flags |= FrameFlags::GAPS;
            }
            (*frame).slot(position).write(value.clone());
            (*frame).argc = (*frame).argc.max(position + 1);
        }
        Ok(())
    }
}
