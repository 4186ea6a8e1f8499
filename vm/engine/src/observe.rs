//! What the engine and its JIT tell a profiler.
//!
//! A sampler interrupts the VM's own thread at any instruction, so all that it reads here is atomic or never changes.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};
use core::ptr;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicPtr, AtomicU8, AtomicUsize, compiler_fence};

use crate::code::Ins;
use crate::{Frame, Func, Vm};

/// Work that the engine does on a script's behalf, with no frame of its own.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Chore {
    CompilingSource = 1,
    CompilingTraces,
    Collecting,
}

/// A line of native code. It is never freed.
pub struct NativeSite {
    /// The tree's own function and then those inlined into it, each with the instruction that it is at.
    pub frames: Box<[(&'static Func, *const Ins)]>,
    /// From the root frame to the innermost, in bytes.
    pub innermost_offset: usize,
}

#[derive(Default)]
pub struct Beacon {
    /// Whether trees keep `site`, `root` and [`Vm::fp`] up to date. Set it before any is built.
    pub is_watched: bool,
    /// Null once the tree has ended. It is out of date while [`Vm::fp`] is none of the site's frames.
    pub site: AtomicPtr<NativeSite>,
    /// The first frame of the tree that `site` is in.
    pub root: AtomicPtr<Frame>,
    native_code: [AtomicUsize; 2],
    chore: AtomicU8,
}

impl Beacon {
    pub fn chore(&self) -> Option<Chore> {
        let now = self.chore.load(Relaxed);
        [Chore::CompilingSource, Chore::CompilingTraces, Chore::Collecting].into_iter().find(|&one| one as u8 == now)
    }

    /// The addresses at which trees run.
    pub fn native_code(&self) -> Range<usize> {
        self.native_code[0].load(Relaxed)..self.native_code[1].load(Relaxed)
    }

    pub fn set_native_code(&self, start: usize, size: usize) {
        self.native_code[0].store(start, Relaxed);
        self.native_code[1].store(start + size, Relaxed);
    }

    #[inline(always)]
    pub fn leave_native_code(&self) {
        self.site.store(ptr::null_mut(), Relaxed);
    }
}

impl Vm {
    /// Does `work`, which runs no PHP code, so that a profiler charges its time to `chore`.
    #[inline]
    pub fn do_chore<T>(&mut self, chore: Chore, work: impl FnOnce(&mut Vm) -> T) -> T {
        let outer = self.interp.beacon.chore.load(Relaxed);
        self.interp.beacon.chore.store(chore as u8, Relaxed);
        compiler_fence(SeqCst);
        let result = work(self);
        compiler_fence(SeqCst);
        self.interp.beacon.chore.store(outer, Relaxed);
        result
    }
}

/// What became of one build of a tree, in a PHP programmer's words.
pub struct TreeAccount {
    pub func: &'static Func,
    /// The lines of the loop at which it starts; `None` if it starts where the function is entered or resumed.
    pub loop_lines: Option<RangeInclusive<u32>>,
    pub fate: String,
    /// Only those that were taken.
    pub exits: Vec<ExitAccount>,
}

pub struct ExitAccount {
    pub func: &'static Func,
    pub line: u32,
    pub count: u64,
    pub explanation: String,
}
