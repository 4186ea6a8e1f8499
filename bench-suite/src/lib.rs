//! The harness behind `phpr --bench`.
//!
//! It times whole processes, so that nothing an engine does (start-up, compiling, teardown) escapes the clock, and it
//! interleaves the engines, so that a machine whose speed drifts is equally unfair to each.

mod counters;
mod engine;
mod error;
mod jit_probe;
mod measure;
mod options;
mod process;
mod report;
mod statistics;
mod table;

use std::ffi::OsString;
use std::io::Write;

pub use engine::Engine;
pub use error::Error;
use options::Options;

/// Runs `phpr ENGINE_FLAGS --bench ARGUMENTS`, and returns the process's exit code.
pub fn run(engine_flags: &[OsString], arguments: &[OsString]) -> u8 {
    let outcome =
        Engine::this_program(engine_flags).and_then(|subject| benchmark(subject, arguments, &mut std::io::stdout()));
    match outcome {
        Ok(()) => 0,
        Err(error) => {
            eprintln!("phpr --bench: {error}");
            1
        }
    }
}

/// Measures `subject` as `arguments` ask, and prints the tables to `output`.
///
/// A script that cannot be compared does not stop the others, but makes the whole an error.
pub fn benchmark(subject: Engine, arguments: &[OsString], output: &mut dyn Write) -> Result<(), Error> {
    let options = Options::parse(arguments)?;
    let scripts = options.scripts()?;
    // Opened first, so that a wrong path is reported before minutes of measuring rather than after.
    let json_file = match &options.json {
        Some(path) => Some((path, std::fs::File::create(path).map_err(Error::on(path))?)),
        None => None,
    };

    let engines: Vec<Engine> = std::iter::once(subject).chain(options.rivals.iter().cloned()).collect();
    let warnings = options.rivals.iter().filter_map(|rival| jit_probe::warning(rival, &scripts)).collect();
    let report = measure::suite(&engines, &scripts, options.runs, warnings)?;

    if let Some((path, mut file)) = json_file {
        let text = serde_json::to_string_pretty(&report).map_err(|error| Error::on(path)(error.into()))?;
        writeln!(file, "{text}").map_err(Error::on(path))?;
    }
    write!(output, "{report}").map_err(Error::on("standard output"))?;
    match report.refused.len() {
        0 => Ok(()),
        refused => Err(Error::Refused { refused, scripts: scripts.len() }),
    }
}
