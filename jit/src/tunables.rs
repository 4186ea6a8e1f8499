//! Every threshold of the JIT. Sizes of PHP code count recorded instructions; sizes of trees count SSA values.

use phpr_engine::interp::tier::Thresholds;

/// Building a tree costs the VM's thread about two thousand interpreted runs of the same code.
pub const TRACING: Thresholds = Thresholds {
    calls_to_record: 1200,
    calls_to_compile: 400,
    iterations_to_record: 1200,
    iterations_to_compile: 600,
    runs_per_request: 10,
    observations: 20,
};

pub const EAGER: Thresholds = Thresholds {
    calls_to_record: 1,
    calls_to_compile: 1,
    iterations_to_record: 1,
    iterations_to_compile: 1,
    runs_per_request: 0,
    observations: 1,
};

/// With this many jobs waiting, anchors are told to ask again later; the hottest ask soonest.
pub const LONGEST_QUEUE: usize = 2;
pub const RETRY_AFTER: usize = 500;
/// A function up to this size that is called often is compiled whole when one of its loops is hot.
pub const LARGEST_COMPILED_FOR_LOOP: usize = 120;
/// How long a loop waits after its whole function was compiled in its place.
pub const RETRY_LOOP_AFTER: usize = 5000;

/// Side exits that a tree takes before it is rebuilt, doubled for each time that it already was.
pub const EXITS_TO_REBUILD: u64 = 150;
pub const MOST_REBUILDS: u32 = 16;
/// Instructions that are recorded again from a failing guard on.
pub const RECORDED_AFTER_EXIT: u32 = 16;
/// An instruction is left to its runtime function once this much blame for rebuilds has fallen on it.
pub const MOST_BLAME: u8 = 6;
pub const BLAME_WITH_NEWS: u8 = 1;
pub const BLAME_WITHOUT_NEWS: u8 = 3;

pub const LARGEST_TREE: usize = 12_000;
/// Past this size, a tree inlines only the smallest functions.
pub const LARGEST_INLINING_TREE: usize = 2000;
/// Cases of one polymorphic instruction.
pub const MOST_CASES: usize = 8;
pub const MOST_CASES_BY_HALVING: usize = 64;
pub const LARGEST_PEELED_LOOP: usize = 100;
/// How many calls deep a loop is searched for ones that cannot be inlined.
pub const DEEPEST_FORESIGHT: usize = 3;
/// Builds of a loop after which it stops narrowing types and bounds.
pub const PATIENT_ATTEMPTS: usize = 4;
/// Outside small loops, a variable is stored once its value is this many SSA values old.
pub const LONGEST_UNSTORED: usize = 40;

/// A resumed generator with more variables and temporaries than this puts them straight in its frame.
pub const MOST_RESUMED_IN_REGISTERS: usize = 5;

pub const ALWAYS_INLINED: usize = 8;
pub const LARGEST_INLINED: usize = 22;
pub const LARGEST_INLINED_IN_LOOP: usize = 70;
pub const LARGEST_INLINED_RECURSIVELY: usize = 24;
pub const DEEPEST_INLINING: usize = 5;
/// Inlined frames start within this many slots, which the VM stack's slack covers.
pub const MOST_SLOTS: usize = 400;

/// Cranelift keeps its working memory for the next tree, unless this one was larger than this.
pub const LARGEST_WITH_ROOM_KEPT: usize = 1000;
pub const ARENA_SIZE: usize = 128 << 20;

/// Under `--jit=stress`, one guard in this many fails: few enough that those late in a tree are reached.
pub const GUARDS_PER_STRESS: u64 = 40;
/// A call with more arguments than this past the fixed parameters is entered the general way.
pub const MOST_SURPLUS: u32 = 6;
/// A longer argument list is bound the general way.
pub const MOST_SPREAD: u16 = 8;
/// Parts of a concatenation that go into one allocation.
pub const MOST_JOINED: usize = 12;
