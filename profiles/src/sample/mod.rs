//! Taking samples.
//!
//! A sample is taken in a signal handler, between any two machine instructions. So nothing here allocates or locks, and
//! no word of a frame is trusted: a link is followed only down the VM's stack, and a function only if the engine made it.

pub mod call_tree;
mod known_funcs;
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "unsupported.rs"
)]
pub mod signals;

use std::io;
use std::ptr;
use std::time::Duration;

use phpr_engine::code::Ins;
use phpr_engine::frame::HEADER;
use phpr_engine::observe::{Chore, NativeSite};
use phpr_engine::{Frame, Func, Vm};

use self::call_tree::{CallTree, Step};
use self::known_funcs::KnownFuncs;
use crate::{Clock, Rate, Tier};

/// A deeper stack loses its outermost frames.
const DEEPEST: usize = 256;
/// At least as many frames as a tree inlines.
const DEEPEST_INLINING: usize = 8;
/// A waiting thread that used less of a period than one part in this many has only been woken to be sampled.
const IDLE_PARTS: u32 = 10;

/// The state of the processor when the signal came.
pub struct Interruption<'a> {
    address: usize,
    /// The one in which handlers are given their instruction is first.
    registers: &'a [usize],
    /// If the thread was in a system call, how many times it has blocked.
    waits: Option<u64>,
}

pub struct Sampler {
    vm: *const Vm,
    pub clock: Clock,
    pub rate: Rate,
    pub tree: CallTree,
    pub samples: u64,
    known: KnownFuncs,
    /// The sample being taken, innermost first. It never outgrows its capacity.
    stack: Vec<Step>,
    last_reading: Duration,
    last_waits: u64,
    /// Processor time that was spent just before a wait, and is not the wait's.
    carried: Duration,
}

impl Sampler {
    pub fn new(vm: *const Vm, clock: Clock, rate: Rate) -> io::Result<Sampler> {
        Ok(Sampler {
            vm,
            clock,
            rate,
            tree: CallTree::new(DEEPEST + 1)?,
            samples: 0,
            known: KnownFuncs::new(),
            stack: Vec::with_capacity(DEEPEST + 1),
            last_reading: Duration::ZERO,
            last_waits: 0,
            carried: Duration::ZERO,
        })
    }

    /// Charges the time since the last sample to the running stack.
    ///
    /// # Safety
    /// The VM's thread must be the interrupted one.
    unsafe fn sample(&mut self, now: Duration, interruption: &Interruption<'_>) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.last_reading, now));
        let has_waited =
            interruption.waits.is_some_and(|waits| std::mem::replace(&mut self.last_waits, waits) != waits);
        if self.clock == Clock::Cpu && has_waited {
            if elapsed > self.rate.period().min(Duration::from_millis(1)) / IDLE_PARTS {
                self.carried += elapsed;
            }
            return;
        }
        self.known.catch_up();
        self.stack.clear();
        let tier = self.capture(interruption).unwrap_or_else(|| {
            self.stack.clear();
            self.stack.push(Step::Unknown);
            Tier::Interpreted
        });
        self.samples += 1;
        self.tree.charge(self.stack.iter().rev().copied(), tier, elapsed + std::mem::take(&mut self.carried));
    }

    /// The function of a frame, if that is a header on the VM's stack.
    unsafe fn func_of(&self, frame: *const Frame) -> Option<&'static Func> {
        let stack = &(*self.vm).stack;
        let is_readable =
            frame.is_aligned() && stack.contains(frame) && stack.contains(frame.wrapping_byte_add(HEADER));
        is_readable.then(|| self.known.get((&raw const (*frame).func).cast::<usize>().read_volatile()))?
    }

    /// The site and the root frame of the tree whose own code is running.
    unsafe fn site_in_tree(&self, interruption: &Interruption<'_>) -> Option<(&'static NativeSite, *const Frame)> {
        let site = (*self.vm).interp.beacon.site_at(interruption.address)?;
        let (running, func) = ((*self.vm).fp.cast_const(), site.frames.first()?.0);
        // A tree that has just started, or just had a call return, has yet to publish its root.
        let held = interruption.registers.iter().map(|&word| ptr::with_exposed_provenance(word));
        let callers = std::iter::successors(Some(running), |&frame| {
            self.func_of(frame).map(|_| (*frame).caller.cast_const()).filter(|&caller| caller < frame)
        });
        let mut likely = [running].into_iter().chain(held).chain(callers.take(DEEPEST_INLINING + 2));
        Some((site, likely.find(|&frame| self.func_of(frame) == Some(func))?))
    }

    /// The same for the tree that has called the running routine, unless another frame has taken over from it.
    unsafe fn site_of_routine(&self) -> Option<(&'static NativeSite, *const Frame)> {
        let running = (*self.vm).fp.cast_const();
        // A routine that works for an inlined function has made that function's frame the running one.
        let mut root = running;
        for _ in 0..=DEEPEST_INLINING {
            let func = self.func_of(root).filter(|func| func.builtin.is_none())?;
            let site = (*self.vm).interp.beacon.site_marked_in(root);
            if let Some(site) = site.filter(|site| site.frames.first().is_some_and(|first| first.0 == func)) {
                let is_innermost = running == root.wrapping_byte_add(site.innermost_offset)
                    && site.frames.last().map(|last| last.0) == self.func_of(running);
                return (running == root || is_innermost).then_some((site, root));
            }
            root = Some((*root).caller.cast_const()).filter(|&caller| caller < root)?;
        }
        None
    }

    fn push(&mut self, step: Step) {
        if self.stack.len() < DEEPEST {
            self.stack.push(step);
        }
    }

    /// Fills `stack`. Fails if the frames were caught half written.
    unsafe fn capture(&mut self, interruption: &Interruption<'_>) -> Option<Tier> {
        let (beacon, running) = (&(*self.vm).interp.beacon, (*self.vm).fp.cast_const());
        let chore = beacon.chore();
        chore.into_iter().for_each(|chore| self.push(Step::Chore(chore)));
        let tier = if running.is_null() {
            self.push(Step::Engine);
            Tier::BuiltIn
        } else if let Some((site, root)) = self.site_in_tree(interruption).or_else(|| self.site_of_routine()) {
            site.frames.iter().rev().for_each(|&(func, ip)| self.push(Step::Call(func, ip)));
            self.capture_callers(root)?;
            Tier::Native
        } else {
            let (func, published) = (self.func_of(running)?, (*self.vm).ip);
            // A chore may be writing the function's body.
            let found = if chore.is_some() { published } else { instruction_in(func, interruption, published) };
            self.push(Step::Call(func, if func.builtin.is_some() { ptr::null() } else { found }));
            self.capture_callers(running)?;
            match func.builtin {
                Some(_) => Tier::BuiltIn,
                None if beacon.native_code().contains(&interruption.address) => Tier::Native,
                None => Tier::Interpreted,
            }
        };
        Some(match chore {
            Some(Chore::Collecting) => Tier::Collecting,
            Some(Chore::CompilingSource | Chore::CompilingTraces) => Tier::Compiling,
            None => tier,
        })
    }

    /// `frame` has passed [`Self::func_of`]. The walk ends at the bottom of the stack, which a fiber has for itself.
    unsafe fn capture_callers(&mut self, mut frame: *const Frame) -> Option<()> {
        while frame.addr() != (*self.vm).stack.base.addr() {
            if self.stack.len() >= DEEPEST {
                self.stack.push(Step::Truncated);
                break;
            }
            let (caller, call) = ((*frame).caller.cast_const(), (*frame).return_ip);
            let func = self.func_of(caller).filter(|_| caller < frame)?;
            self.push(Step::Call(func, if func.builtin.is_some() { ptr::null() } else { call }));
            frame = caller;
        }
        Some(())
    }
}

/// A fast handler has its instruction only in a register, and a slow path has `published` it. Null if neither is so.
fn instruction_in(func: &Func, interruption: &Interruption<'_>, published: *const Ins) -> *const Ins {
    let Some(body) = func.body.get().filter(|_| !func.first_instruction.get().is_null()) else { return ptr::null() };
    let instructions = body.instructions();
    let at = |address: usize| {
        let offset = address.wrapping_sub(instructions.as_ptr().addr());
        instructions.get(offset / size_of::<Ins>()).filter(|_| offset.is_multiple_of(size_of::<Ins>()))
    };
    interruption.registers.iter().copied().chain([published.addr()]).find_map(at).map_or(ptr::null(), ptr::from_ref)
}
