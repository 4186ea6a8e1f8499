//! From reset to a running engine, and what happens when that cannot go on.

use alloc::format;
use core::fmt;
use core::ops::Range;
use core::ptr::{self, NonNull};
use core::time::Duration;

use phpr_embed::extension::Extension;
use phpr_embed::{Builder, Engine, recovery};

use crate::board::{CardIfEnabled, NetworkIfEnabled};
use crate::machine::{self, Machine, log, with_board};
use crate::project::Project;
use crate::single::Global;
use crate::{Board, extensions, memory, script};

/// For a project that cannot be started.
pub const FAILURE: u8 = 1;
const FATAL_ERROR: u8 = 255;
const CRASH: u8 = 101;
/// One part of the heap in this many is for PHP's frames.
const FRAMES_SHARE: usize = 8;
/// What the firmware's own calls may take of the stack, between `boot` and a call into PHP.
const OWN_STACK: usize = 2 << 10;
/// Fills the stack at the start, so that its deepest use shows.
const UNTOUCHED: u8 = 0xa5;

/// Where things are in a board's address space.
pub struct Layout {
    pub heap: Range<usize>,
    /// The native stack, on which `boot` is called. 64 KB is enough.
    pub stack: Range<usize>,
    /// Begins with the project's image.
    pub project: &'static [u8],
}

#[derive(Clone, Copy)]
pub struct Program {
    pub project: Project,
    extensions: &'static [&'static Extension],
    stack: (usize, usize),
}

static PROGRAM: Global<Option<Program>> = Global::new(None);

pub fn program() -> Program {
    PROGRAM.get().expect("a board has booted")
}

#[inline(always)]
fn stack_pointer() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

/// Runs the project, and halts the board if that ends.
///
/// # Safety
/// The layout must be true, and nothing else may use its heap. Call it once.
pub unsafe fn boot<B: Board + CardIfEnabled + NetworkIfEnabled + 'static>(
    mut board: B,
    layout: Layout,
    extensions: &'static [&'static Extension],
) -> ! {
    // This frame lasts for ever.
    let board = NonNull::from(&mut board);
    machine::install(board);
    prepare(layout, extensions);
    #[cfg(feature = "card")]
    if (*board.as_ptr()).open_card().is_some_and(|card| !crate::files::card::mount(card)) {
        log(format_args!("phpr: the card's first partition is not FAT16 or FAT32"));
    }
    #[cfg(feature = "network")]
    if program().project.note("serve").is_some() {
        crate::web::listen((*board.as_ptr()).open_network().unwrap_or_else(|| give_up("the network does not answer")));
        // Below this frame, with room for whatever of it lies under the marker.
        RESTART_STACK.set((stack_pointer() - 1024) & !15);
        restart();
    }
    memory::start_engine_heap();
    stop(script::run(program()))
}

#[cfg(feature = "network")]
static RESTART_STACK: Global<usize> = Global::new(0);

/// Gives up the engine with all its memory and the native stack's frames, and serves with a new one.
#[cfg(feature = "network")]
pub fn restart() -> ! {
    unsafe extern "C" fn serve() -> ! {
        recovery::forget_engine();
        memory::start_engine_heap();
        stop(crate::web::serve(program()))
    }
    // SAFETY: no frame above the saved address is ever returned to, so nothing of the old engine is used again.
    #[cfg(target_arch = "riscv32")]
    unsafe {
        core::arch::asm!("mv sp, {}", "tail {}", in(reg) RESTART_STACK.get(), sym serve, options(noreturn))
    }
    #[cfg(not(target_arch = "riscv32"))]
    give_up("a web server needs a RISC-V board")
}

/// In a web server, a script's death costs only its request.
fn restart_if_serving() {
    #[cfg(feature = "network")]
    if crate::web::is_in_script() {
        restart();
    }
}

#[inline(never)]
unsafe fn prepare(Layout { heap, stack, project }: Layout, extensions: &'static [&'static Extension]) {
    // The margin is for the frame of the routine that fills.
    let unused = stack_pointer() - 512 - stack.start;
    ptr::with_exposed_provenance_mut::<u8>(stack.start).write_bytes(UNTOUCHED, unused);
    let project =
        Project::open(project).unwrap_or_else(|fault| give_up(format_args!("cannot run the project: {fault}")));
    PROGRAM.set(Some(Program { project, extensions, stack: (stack.start, stack.end) }));
    let size = project.number("heap").map_or(heap.len(), |size| size.min(heap.len() as u64) as usize);
    memory::init(heap.start..heap.start + size);
    machine::set_boot_time(Duration::from_micros(project.number("time").unwrap_or(0)));
}

pub fn give_up(reason: impl fmt::Display) -> ! {
    log(format_args!("phpr: {reason}"));
    machine::halt(FAILURE)
}

impl Program {
    /// An engine for this board and project, with the defaults of an execution model.
    #[inline(never)]
    pub fn start_engine(self, defaults: impl FnOnce(Builder) -> Builder) -> Engine {
        let mut builder = Engine::builder()
            .system(Machine)
            .output(|bytes| with_board(|board| board.write_output(bytes)))
            .log(|bytes| with_board(|board| board.write_log(bytes)))
            .native_stack(stack_pointer() - self.stack.0 - OWN_STACK)
            .frame_stack(memory::size() / FRAMES_SHARE)
            .ini("memory_limit", &format!("{}K", memory::size() / 8 * 5 / 1024));
        builder = defaults(builder);
        for extension in extensions::TABLES.iter().chain(self.extensions) {
            builder = builder.extension(extension);
        }
        for (name, value) in self.project.pairs("environment") {
            builder = builder.env(name, value);
        }
        for (name, value) in self.project.pairs("settings") {
            builder = builder.ini(str::from_utf8(name).unwrap_or_default(), str::from_utf8(value).unwrap_or_default());
        }
        let mut engine = builder.start().unwrap_or_else(|error| give_up(error));
        engine.use_image(self.project.image);
        engine
    }
}

pub fn stop(status: u8) -> ! {
    let Program { project, stack: (bottom, top), .. } = program();
    if project.note("stats").is_some() {
        // SAFETY: the bytes are in the stack, and the search ends below the part that is in use.
        let is_touched = |&address: &usize| unsafe { ptr::with_exposed_provenance::<u8>(address).read() != UNTOUCHED };
        let deepest = (bottom..top).find(is_touched).unwrap_or(bottom);
        let (peak, size, frames) = (memory::peak(), memory::size(), memory::size() / FRAMES_SHARE);
        log(format_args!("phpr: heap: {peak} of {size} bytes at most, with {frames} set aside for frames"));
        log(format_args!("phpr: stack: {} of {} bytes at most", top - deepest, top - bottom));
    }
    machine::halt(status)
}

#[cold]
pub(crate) fn out_of_memory(bytes: usize) -> ! {
    // SAFETY: this never returns, and the engine is not used again.
    let status = unsafe { recovery::end_request(bytes) }.unwrap_or_else(|| {
        log(format_args!("PHP Fatal error:  Out of memory (tried to allocate {bytes} bytes)"));
        FATAL_ERROR
    });
    restart_if_serving();
    stop(status)
}

/// For a fault of the processor or of the firmware itself: logs it, and halts.
pub fn crash(report: fmt::Arguments<'_>) -> ! {
    if machine::is_installed() {
        log(format_args!("phpr: crashed: {report}"));
        restart_if_serving();
        machine::halt(CRASH)
    }
    loop {
        core::hint::spin_loop();
    }
}

#[panic_handler]
fn panic(panic: &core::panic::PanicInfo<'_>) -> ! {
    crash(format_args!("{}", panic.message()))
}
