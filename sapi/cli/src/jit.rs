//! Connects the JIT, as the command line asks.

use phpr_engine::Vm;

use crate::options::{JitMode, Options};
use crate::stdout;

/// Runs `task` with the JIT attached, unless it is off, and then prints its report if that was asked for.
pub fn run_with<T>(vm: &mut Vm, options: &Options, task: impl FnOnce(&mut Vm) -> T) -> T {
    let is_wanted =
        options.jit.map_or_else(|| phpr_opcache::jit_buffer_size(vm).is_some(), |mode| mode != JitMode::Off);
    let report = is_wanted.then(|| attach(vm, options)).flatten();
    if report.is_none() && options.jit.is_some_and(|mode| mode != JitMode::Off) {
        stdout::write_error("phpr: the JIT cannot run on this host or in this build; interpreting\n");
    }
    let result = task(vm);
    if options.jit_stats {
        stdout::write_error(report.map_or("the JIT is off\n".into(), |report| report()));
    }
    result
}

#[cfg(feature = "jit")]
fn attach(vm: &mut Vm, options: &Options) -> Option<Box<dyn FnOnce() -> String>> {
    use crate::options::Dump;

    // Probing takes time, so a script that did not ask for the JIT finds out only once it is hot.
    if options.jit.is_some() && !phpr_jit::is_supported() {
        return None;
    }
    let dump = |stage| options.dumps.contains(&stage).then_some((|text| stdout::write_error(text)) as fn(&str));
    let buffer_size = phpr_opcache::jit_buffer_size(vm).unwrap_or(phpr_jit::DEFAULT_BUFFER_SIZE);
    let settings = phpr_jit::Options {
        mode: match options.jit {
            Some(JitMode::Eager | JitMode::Stress) => phpr_jit::Mode::Eager,
            _ => phpr_jit::Mode::Tracing,
        },
        fails_guards: options.jit == Some(JitMode::Stress),
        samples_time: options.jit_stats,
        buffer_size: Some(buffer_size),
        dump_trace: dump(Dump::Trace),
        dump_asm: dump(Dump::Asm),
        dump_forms: dump(Dump::Forms),
        name_code: (options.jit_perf_map && crate::perf_map::create()).then_some(crate::perf_map::add),
    };
    let stats = phpr_jit::attach(vm, settings);
    let watched = stats.clone();
    phpr_opcache::watch_jit(Box::new(move || (buffer_size, watched.borrow().code_size)));
    Some(Box::new(move || stats.borrow().to_string()))
}

#[cfg(not(feature = "jit"))]
fn attach(_: &mut Vm, _: &Options) -> Option<Box<dyn FnOnce() -> String>> {
    None
}
