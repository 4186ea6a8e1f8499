//! What the engine and its JIT tell a profiler.
//!
//! A sampler interrupts the VM's own thread at any instruction, so all that it reads here is atomic or never changes.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU8, AtomicUsize, compiler_fence};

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

/// Stands for a [`NativeSite`]. Before a watched tree calls a routine, it stores that of its present line in the
/// padding after its root frame's `this`, where no callee disturbs it. It clears it when it ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SiteMark(pub u32);

impl SiteMark {
    pub const NONE: SiteMark = SiteMark(0);
    /// From the start of a frame.
    pub const OFFSET: usize = core::mem::offset_of!(Frame, this) + 12;
    /// Padding that no tree has written to is unlikely to be near this.
    const FIRST: u32 = 0x5A30_0000;
    const COUNT: usize = 1 << 20;

    /// # Safety
    /// `frame` must be in a VM stack.
    #[inline(always)]
    pub unsafe fn clear(frame: *mut Frame) {
        frame.byte_add(Self::OFFSET).cast::<u32>().write_volatile(Self::NONE.0);
    }
}

#[derive(Default)]
pub struct Beacon {
    /// It has all its room from the start, so that it never moves under a sampler; none unless one watches.
    sites: Vec<&'static NativeSite>,
    /// The offset in [`Self::native_code`] at which each stretch of one site starts, ascending. Its room is fixed too.
    stretches: Vec<(u32, SiteMark)>,
    native_code: [AtomicUsize; 2],
    chore: AtomicU8,
}

/// Appends, if there is room, so that a sampler never sees an element half written.
fn publish<T>(list: &mut Vec<T>, item: T) -> bool {
    let Some(place) = list.spare_capacity_mut().first_mut() else { return false };
    place.write(item);
    compiler_fence(SeqCst);
    // SAFETY: the next element has just been written.
    unsafe { list.set_len(list.len() + 1) };
    true
}

impl Beacon {
    /// Has the trees that are built from now on keep their [`SiteMark`] and [`Vm::fp`] up to date.
    pub fn watch(&mut self) {
        self.sites.reserve_exact(SiteMark::COUNT);
        self.stretches.reserve_exact(4 * SiteMark::COUNT);
    }

    pub fn is_watched(&self) -> bool {
        self.sites.capacity() > 0
    }

    pub fn add_site(&mut self, site: NativeSite) -> SiteMark {
        match publish(&mut self.sites, Box::leak(Box::new(site))) {
            true => SiteMark(SiteMark::FIRST + self.sites.len() as u32 - 1),
            false => SiteMark::NONE,
        }
    }

    /// Notes where the sites are in a tree, which lies above all the earlier ones. The first site has the prologue too.
    pub fn add_code(&mut self, address: usize, sites: &[(u32, SiteMark)]) {
        let start = (address - self.native_code().start) as u32;
        for (index, &(offset, mark)) in sites.iter().enumerate() {
            publish(&mut self.stretches, (if index == 0 { start } else { start + offset }, mark));
        }
    }

    fn site(&self, mark: SiteMark) -> Option<&'static NativeSite> {
        self.sites.get(mark.0.wrapping_sub(SiteMark::FIRST) as usize).copied()
    }

    /// The site of an instruction of a tree.
    pub fn site_at(&self, address: usize) -> Option<&'static NativeSite> {
        let offset = self.native_code().contains(&address).then(|| address - self.native_code().start)?;
        let later = self.stretches.partition_point(|stretch| stretch.0 as usize <= offset);
        self.site(self.stretches.get(later.checked_sub(1)?)?.1)
    }

    /// # Safety
    /// `frame` must be readable.
    pub unsafe fn site_marked_in(&self, frame: *const Frame) -> Option<&'static NativeSite> {
        self.site(SiteMark(frame.byte_add(SiteMark::OFFSET).cast::<u32>().read_volatile()))
    }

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
