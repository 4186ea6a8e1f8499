//! Connects the profiler, as the command line asks.

use std::path::{Path, PathBuf};

use phpr_engine::Vm;
use phpr_engine::value::Str;
use phpr_profiles::Settings;

use crate::options::Options;
use crate::stdout;

fn succeeded(outcome: Result<(), String>) -> bool {
    outcome.map_err(|complaint| stdout::write_error(format!("phpr: {complaint}\n"))).is_ok()
}

/// Starts a profile if one was asked for; `false` after a complaint. It is written as the process ends.
pub fn start(vm: &mut Vm, options: &Options, script: &Str) -> bool {
    start_at(vm, options, options.profile.clone(), &script.to_string())
}

pub fn start_at(vm: &mut Vm, options: &Options, path: Option<PathBuf>, title: &str) -> bool {
    let Some(path) = path else { return true };
    let (clock, rate) = (options.profile_clock.unwrap_or_default(), options.profile_rate.unwrap_or_default());
    // SAFETY: the process has one VM, which is leaked.
    succeeded(unsafe { phpr_profiles::start(vm, title.into(), Settings { path, clock, rate }) })
}

/// `--profile-diff`. Returns the exit status.
pub fn draw_difference(options: &Options) -> u8 {
    let outcome = match &options.arguments[..] {
        [before, after, graph] => phpr_profiles::draw_difference(Path::new(before), Path::new(after), Path::new(graph)),
        _ => Err("--profile-diff takes three files: before.folded after.folded graph.svg".into()),
    };
    u8::from(!succeeded(outcome))
}
