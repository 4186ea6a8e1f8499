//! The op-array optimizer.
//!
//! SSA form is an analysis laid over the instructions, which keep their variables and temporaries throughout. A pass
//! only overwrites an instruction in place, so there is no translation back, and `jumps` closes the gaps at the end.
//!
//! Nothing a script can see may change: not a warning or its line, not the moment a destructor runs, not the
//! arguments in a backtrace.

mod cfg;
mod dead_code;
mod evaluate;
mod fact;
mod jumps;
mod propagate;
mod rewrite;
mod roles;
mod ssa;
mod temporaries;
mod verify;
mod worth;

use phpr_bytecode::{FunctionDecl, FunctionFlags, OpArray, Script};

use cfg::Cfg;
use propagate::Facts;
use ssa::Ssa;
pub use verify::{Violation, verify};
pub use worth::is_worth_optimizing;

/// A removed branch joins blocks, which can give another round more to do; a third seldom finds anything.
const MAX_ROUNDS: usize = 2;
/// Building SSA costs blocks times variables. A function beyond this only has its jumps tidied.
const MAX_SSA_CELLS: usize = 1 << 21;

/// Code that behaves as `function`'s does, with the same variables and tables. `function` must have a body.
pub fn optimize(function: &FunctionDecl) -> OpArray {
    let mut code = function.code.clone();
    jumps::tidy(&mut code);
    for _ in 0..MAX_ROUNDS {
        let cfg = Cfg::new(&code);
        if cfg.len().saturating_mul(function.tables.variables.len()) > MAX_SSA_CELLS {
            break;
        }
        let mut ssa = Ssa::new(function, &code, &cfg);
        let facts = Facts::infer(function, &code, &cfg, &ssa);
        let decided_a_branch = rewrite::apply(function, &mut code, &cfg, &mut ssa, &facts);
        dead_code::eliminate(function, &mut code, &cfg, &ssa, &facts);
        jumps::tidy(&mut code);
        if !decided_a_branch {
            break;
        }
    }
    temporaries::renumber(&mut code);
    if cfg!(debug_assertions) && verify(function, &function.code).is_ok() {
        assert_eq!(verify(function, &code), Ok(()), "after optimizing {}", function.name);
    }
    code
}

/// Optimizes a script's functions in place, for an image.
pub fn optimize_script(script: &mut Script) {
    script.edit_functions(&mut |function| {
        // Reflection reads these as they were compiled.
        let is_inspected =
            function.flags.contains(FunctionFlags::INITIALIZER) || !function.tables.static_variables.is_empty();
        if !is_inspected && !function.code.instrs.is_empty() {
            function.code = optimize(function).into();
            function.flags |= FunctionFlags::OPTIMIZED;
        }
    });
}
