//! The order of the runs, and the check that the engines did the same work.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use crate::process::{self, Sample};
use crate::report::{Measurement, Refusal, Report, ScriptResult};
use crate::{Engine, Error};

/// Untimed rounds that bring the executables and the script into the page cache.
const WARM_UP_ROUNDS: usize = 1;

/// The first of `engines` is the subject and the rest are its rivals.
pub fn suite(engines: &[Engine], scripts: &[PathBuf], runs: usize, warnings: Vec<String>) -> Result<Report, Error> {
    let runs_per_script = ((WARM_UP_ROUNDS + runs) * engines.len()) as u64;
    let progress = ProgressBar::new(runs_per_script * (scripts.len() as u64 + 1));
    if let Ok(style) = ProgressStyle::with_template("{bar:30} {pos}/{len} runs, {eta} left  {wide_msg}") {
        progress.set_style(style);
    }

    progress.set_message("start-up");
    let empty_script = process::temporary_script("<?php\n")?;
    let start_up = interleave(engines, empty_script.path(), runs, &progress)?;

    let (mut results, mut refused) = (Vec::new(), Vec::new());
    for (index, path) in scripts.iter().enumerate() {
        let script = path.display().to_string();
        progress.set_position(runs_per_script * (index as u64 + 1));
        progress.set_message(script.clone());
        match interleave(engines, path, runs, &progress) {
            Ok(measurements) => results.push(ScriptResult::new(script, measurements, &start_up)),
            Err(error) => refused.push(Refusal { script, reason: error.to_string() }),
        }
    }
    progress.finish_and_clear();
    Ok(Report::new(engines, runs, start_up, results, refused, warnings))
}

/// Each round runs every engine once, and starts one engine later than the last, so none always follows another.
fn interleave(engines: &[Engine], script: &Path, runs: usize, bar: &ProgressBar) -> Result<Vec<Measurement>, Error> {
    let mut samples: Vec<Vec<Sample>> = vec![Vec::new(); engines.len()];
    let mut first_output: Option<Vec<u8>> = None;
    for round in 0..WARM_UP_ROUNDS + runs {
        for turn in 0..engines.len() {
            let index = (round + turn) % engines.len();
            let run = process::run(&engines[index], script)?;
            match &first_output {
                None => first_output = Some(run.output),
                // On its own an engine is compared with nothing, so its script may print the time of day.
                Some(expected) if engines.len() > 1 && *expected != run.output => {
                    return Err(Error::OutputDiffers {
                        engine: engines[index].name.clone(),
                        reference: engines[0].name.clone(),
                        line: first_different_line(expected, &run.output),
                    });
                }
                Some(_) => {}
            }
            if round >= WARM_UP_ROUNDS {
                samples[index].push(run.sample);
            }
            bar.inc(1);
        }
    }
    Ok(samples.iter().map(|samples| Measurement::new(samples)).collect())
}

fn first_different_line(left: &[u8], right: &[u8]) -> usize {
    1 + left.iter().zip(right).take_while(|(left, right)| left == right).filter(|(byte, _)| **byte == b'\n').count()
}
