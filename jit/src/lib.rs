//! The tracing JIT: it decides what to compile, builds it, and installs the result at its anchor.

mod build;
mod exit;
mod explain;
mod flow;
mod native;
mod runtime;
mod sampler;
mod stats;
mod steps;
mod tunables;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ptr;
use std::rc::Rc;
use std::time::Instant;

use phpr_bytecode::ownership::Held;
use phpr_bytecode::{FunctionFlags, Op, Pc};
use phpr_engine::code::Body;
use phpr_engine::func::NativeEntry;
use phpr_engine::interp::tier;
use phpr_engine::{Func, Vm};
use phpr_value::heap::{self, Observers};
pub use stats::Stats;

pub use self::build::Origins;
use self::exit::Tree;
use self::native::arena::Arena;
pub use self::native::lower::{Backend, Detour, Links};
use self::native::worker::{Finished, Job, Worker};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Mode {
    /// Compiles what is hot, on another thread.
    #[default]
    Tracing,
    /// Compiles at the first chance, in the foreground.
    Eager,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub mode: Mode,
    /// Makes guards fail now and then for no reason, so that their snapshots get used.
    pub fails_guards: bool,
    /// Measures the share of time in native code, with a signal.
    pub samples_time: bool,
    /// The most memory for code, in place of the default.
    pub buffer_size: Option<usize>,
    /// Receives each tree's SSA.
    pub dump_trace: Option<fn(&str)>,
    /// Receives each tree's machine code.
    pub dump_asm: Option<fn(&str)>,
    /// Receives each translation of an instruction, when native code first runs it.
    pub dump_forms: Option<fn(&str)>,
    /// Receives each tree's address, size and name, for a profiler of machine code.
    pub name_code: Option<fn(usize, usize, &str)>,
}

pub const DEFAULT_BUFFER_SIZE: usize = tunables::ARENA_SIZE;

/// Whether this host can run native code.
pub fn is_supported() -> bool {
    Backend::new(false, false).is_some() && Arena::new(1 << 16).is_some()
}

/// Gives a VM its JIT, before it runs any code. Nothing else is set up until an anchor is hot.
pub fn attach(vm: &mut Vm, options: Options) -> Rc<RefCell<Stats>> {
    if options.samples_time {
        sampler::start();
    }
    let stats = Rc::<RefCell<Stats>>::default();
    vm.interp.thresholds = Some(if options.mode == Mode::Eager { tunables::EAGER } else { tunables::TRACING });
    vm.interp.jit = Some(Box::new(Jit {
        options,
        stats: stats.clone(),
        knowledge: flow::Knowledge::new(options),
        anchors: HashMap::new(),
        waiting: HashMap::new(),
        observers: heap::observers(),
        machine: None,
    }));
    stats
}

enum Compiler {
    Foreground(Box<Backend>),
    Background(Worker),
}

struct Machine {
    compiler: Compiler,
    arena: Arena,
    detour: Detour,
}

#[derive(Default)]
struct Anchor {
    tree: Option<&'static Tree>,
    builds: u32,
    is_waiting: bool,
}

struct Jit {
    options: Options,
    stats: Rc<RefCell<Stats>>,
    knowledge: flow::Knowledge,
    anchors: HashMap<(*const Func, Pc), Anchor>,
    /// Trees that are being compiled, by job. One that is no longer here is not wanted.
    waiting: HashMap<usize, &'static Tree>,
    /// What all the trees were built for.
    observers: Observers,
    machine: Option<Machine>,
}

/// As a wait: never ask again.
const NEVER: usize = usize::MAX / 2;

/// The anchors that can share code with the one at `pc`: for a loop, every jump back to its top.
fn aliases(body: &Body, pc: Pc) -> impl Iterator<Item = Pc> {
    let header = body.code.instrs[pc.index()].target();
    let is_alias = move |other: &Pc| {
        let instr = &body.code.instrs[other.index()];
        *other == pc || (instr.op == Op::Loop && instr.target() == header)
    };
    header.map_or(pc.0..pc.0 + 1, |header| header.0..body.code.instrs.len() as u32).map(Pc).filter(is_alias)
}

fn set_code(vm: &mut Vm, tree: &Tree, code: Option<NativeEntry>, runs: usize) {
    let body = vm.body_of(tree.func);
    aliases(body, tree.anchor).for_each(|pc| tier::install(tree.func, &body.instructions()[pc.index()], code, runs));
}

fn title(tree: &Tree) -> String {
    let line = tree.func.body.get().map_or(0, |body| body.code.instrs[tree.anchor.index()].line);
    format!("trace {}() at {}:{line}", tree.func, tree.func.decl.file)
}

impl Jit {
    fn start_machine(&self, vm: &Vm) -> Option<Machine> {
        let is_eager = self.options.mode == Mode::Eager;
        let size = self.options.buffer_size.unwrap_or(tunables::ARENA_SIZE);
        let map = if self.options.name_code.is_some() { Arena::anonymous } else { Arena::new };
        let (mut backend, mut arena) = (
            Backend::new(cfg!(debug_assertions) && self.options.fails_guards, self.options.dump_asm.is_some())?,
            map(size)?,
        );
        let result = Box::into_raw(Box::new(0u64)).expose_provenance();
        let mut routine = backend.compile_detour(result).ok()?.bytes;
        routine.resize(routine.len().next_multiple_of(16), 0);
        // SAFETY: only trees call it, and with its own signature.
        let code = unsafe { arena.install(&routine.repeat(Detour::COPIES)) }?;
        let detour = Detour { code: code as usize, stride: routine.len(), result };
        let compiler = match is_eager {
            true => Compiler::Foreground(Box::new(backend)),
            // SAFETY: the heap's cell is never dropped, and the flag is atomic.
            false => Compiler::Background(Worker::spawn(backend, unsafe { &(*vm.heap).interrupt })?),
        };
        sampler::set_code_range(arena.start(), size);
        vm.interp.beacon.set_native_code(arena.start(), size);
        Some(Machine { compiler, arena, detour })
    }

    fn abort(&self, reason: &str) {
        *self.stats.borrow_mut().aborts.entry(reason.into()).or_default() += 1;
    }

    fn abort_tree(&self, job: usize, reason: &str) {
        self.stats.borrow_mut().aborted_trees.insert(job, reason.into());
        self.abort(reason);
    }

    fn build(&mut self, vm: &mut Vm, func: &'static Func, pc: Pc) -> Job {
        let start = Instant::now();
        let anchor = self.anchors.entry((ptr::from_ref(func), pc)).or_default();
        if let Some(old) = anchor.tree {
            let guilty = || old.exits.iter().filter(|exit| exit.is_to_blame());
            let total: u64 = guilty().map(|exit| exit.count.get()).sum();
            guilty()
                .filter(|exit| exit.count.get() * 8 > total && exit.count.get() > 1)
                .for_each(|exit| self.knowledge.blame(exit));
        }
        let built = build::build(vm, &mut self.knowledge, func, pc);
        let patience = match self.options.mode {
            _ if anchor.builds >= tunables::MOST_REBUILDS => 0,
            Mode::Eager => 2 << anchor.builds,
            Mode::Tracing => (tunables::EXITS_TO_REBUILD + built.trace.nodes.len() as u64 / 4) << anchor.builds,
        };
        (anchor.builds, anchor.is_waiting) = (anchor.builds + 1, true);
        let tree = &*Box::leak(Box::new(Tree {
            func,
            anchor: pc,
            is_call: vm.body_of(func).code.instrs[pc.index()].target().is_none(),
            exits: built.exits.into(),
            patience: Cell::new(patience),
        }));
        if let Some(dump) = self.options.dump_trace {
            dump(&format!("{}\n{}\n", title(tree), built.trace));
        }
        let mut stats = self.stats.borrow_mut();
        stats.trees.push(tree);
        stats.build_time += start.elapsed();
        self.waiting.insert(stats.trees.len(), tree);
        let links = Links {
            vm: ptr::from_mut(vm).expose_provenance(),
            tree: ptr::from_ref(tree).expose_provenance(),
            detour: self.machine.as_ref().map(|machine| machine.detour).unwrap_or_default(),
        };
        Job { number: stats.trees.len(), trace: built.trace, origins: built.origins, links }
    }

    fn install(&mut self, vm: &mut Vm, finished: Finished) {
        self.stats.borrow_mut().compile_time += finished.time;
        let Some(tree) = self.waiting.remove(&finished.number) else {
            return self.abort_tree(
                finished.number,
                "a file changed, or the first destructor, error handler or property hook appeared, meanwhile",
            );
        };
        let code = match finished.code {
            Ok(code) => code,
            Err(reason) => return self.abort_tree(finished.number, &format!("Cranelift refused it: {reason}")),
        };
        // SAFETY: that is the signature that the backend gives a tree.
        let Some(entry) = self.machine.as_mut().and_then(|machine| unsafe { machine.arena.install(&code.bytes) })
        else {
            return self.abort_tree(finished.number, "the code arena is full");
        };
        vm.interp.beacon.add_code(entry as usize, &code.sites);
        if let Some(name_code) = self.options.name_code {
            name_code(entry as usize, code.bytes.len(), &title(tree));
        }
        if let Some((dump, listing)) = self.options.dump_asm.zip(code.listing) {
            dump(&format!("{} at {:#x}\n{listing}\n", title(tree), entry as usize));
        }
        let anchor = self.anchors.entry((ptr::from_ref(tree.func), tree.anchor)).or_default();
        let mut stats = self.stats.borrow_mut();
        stats.compiled += 1;
        stats.rebuilt += usize::from(anchor.tree.replace(tree).is_some());
        stats.code_size += code.bytes.len();
        anchor.is_waiting = false;
        set_code(vm, tree, Some(entry), NEVER);
    }

    /// Drops every tree if something has appeared that they were not built to expect. Those that are running leave at
    /// their next return from PHP code.
    fn check_observers(&mut self, vm: &mut Vm) {
        if std::mem::replace(&mut self.observers, heap::observers()) != self.observers {
            tier::Jit::drop_trees(self, vm);
        }
    }
}

impl tier::Jit for Jit {
    fn drop_trees(&mut self, vm: &mut Vm) {
        let installed = self.anchors.drain().filter_map(|(_, anchor)| anchor.tree);
        let retry = if self.options.mode == Mode::Eager { 1 } else { tunables::RETRY_AFTER };
        for tree in installed.chain(self.waiting.drain().map(|(_, tree)| tree)) {
            tree.patience.set(0);
            set_code(vm, tree, None, retry);
        }
    }

    fn anchor_is_hot(&mut self, vm: &mut Vm, func: &'static Func, pc: Pc) -> usize {
        self.poll(vm);
        if self.machine.is_none() {
            self.machine = self.start_machine(vm);
        }
        if self.machine.is_none() {
            self.abort("this host cannot run native code");
            return NEVER;
        }
        let body = vm.body_of(func);
        let pc = aliases(body, pc).last().unwrap_or(pc);
        let known = |pc| self.anchors.get(&(ptr::from_ref(func), pc));
        let resumes_a_call = body.code.instrs[pc.index()].op == Op::Resume
            && body.ownership().before(pc).iter().any(|&(_, held)| held == Held::Call);
        if known(pc).is_some_and(|anchor| anchor.is_waiting) || resumes_a_call {
            return NEVER;
        }
        if self.waiting.len() >= tunables::LONGEST_QUEUE || self.waiting.values().any(|tree| tree.func == func) {
            return tunables::RETRY_AFTER;
        }
        // The loops of a small function that is called often are best compiled with it.
        let is_called_often = body.recording.get().is_some_and(|recording| recording.is_frequent(Pc(0)))
            && flow::recorded_size(body, Pc(0)..Pc(body.code.instrs.len() as u32))
                <= tunables::LARGEST_COMPILED_FOR_LOOP;
        let is_new = pc != Pc(0) && known(pc).is_none() && known(Pc(0)).is_none();
        let (pc, wait) = match self.options.mode == Mode::Tracing && is_new && is_called_often {
            // A generator's entry only makes the generator.
            true if !func.has(FunctionFlags::TOP_LEVEL | FunctionFlags::GENERATOR) => {
                (Pc(0), tunables::RETRY_LOOP_AFTER)
            }
            _ => (pc, NEVER),
        };
        let job = self.build(vm, func, pc);
        match self.machine.as_mut().map(|machine| &mut machine.compiler) {
            Some(Compiler::Foreground(backend)) => {
                let finished = job.run(backend);
                self.install(vm, finished);
            }
            Some(Compiler::Background(worker)) if worker.jobs.send(job).is_ok() => {}
            _ => self.abort("the compiling thread has ended"),
        }
        wait
    }

    fn explain(&self) -> Vec<phpr_engine::observe::TreeAccount> {
        self.accounts()
    }

    fn poll(&mut self, vm: &mut Vm) {
        self.check_observers(vm);
        while let Some(Machine { compiler: Compiler::Background(worker), .. }) = &self.machine
            && let Ok(finished) = worker.finished.try_recv()
        {
            self.install(vm, finished);
        }
    }
}
