//! Two execution models in one request: a script that runs once, and then its `setup` and `loop` if it has them.

use alloc::vec::Vec;

use phpr_embed::{Error, Request, Value};

use crate::machine::log;
use crate::start::{Program, give_up};

const TICKS_PER_COLLECTION: i64 = 256;

/// Gives the exit status.
pub fn run(program: Program) -> u8 {
    let mut engine = program.start_engine(|builder| builder);
    let words: Vec<&[u8]> = program.project.list("arguments").collect();
    let mut request = engine.command(&words);
    match request.run_file(program.project.note("script").unwrap_or_default()) {
        Err(Error::Misuse(reason)) => give_up(reason),
        Ok(()) if request.has_function("loop") => {
            let ticks = program.project.number("ticks").and_then(|ticks| ticks.try_into().ok());
            _ = run_loop(&mut request, ticks.unwrap_or(i64::MAX));
        }
        _ => {}
    }
    request.finish()
}

/// Fails only when the script has ended.
fn survive<T>(outcome: Result<T, Error>) -> Result<(), Error> {
    match outcome {
        Err(error @ Error::Exception(_)) => log(format_args!("PHP Warning:  {error}")),
        outcome => drop(outcome?),
    }
    Ok(())
}

fn run_loop(request: &mut Request<'_>, ticks: i64) -> Result<(), Error> {
    if request.has_function("setup") {
        survive(request.call("setup", &[]))?;
    }
    for tick in 0..ticks {
        survive(request.call("loop", &[Value::Int(tick)]))?;
        if (tick + 1) % TICKS_PER_COLLECTION == 0 {
            survive(request.collect_cycles())?;
        }
    }
    Ok(())
}
