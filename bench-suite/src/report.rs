//! The result of a benchmark. These types are also the JSON format, so changing one changes `FORMAT_VERSION`.

use serde::Serialize;

use crate::Engine;
use crate::counters::Counts;
use crate::process::Sample;
use crate::statistics::{Ratio, Timings, geometric_mean, median};

const FORMAT_VERSION: u32 = 1;

/// Lists of measurements follow the order of `engines`; comparisons and summaries skip its first, the subject.
#[derive(Serialize)]
pub struct Report {
    format_version: u32,
    pub engines: Vec<String>,
    pub runs: usize,
    pub start_up: Vec<Measurement>,
    pub scripts: Vec<ScriptResult>,
    pub summaries: Vec<Summary>,
    pub refused: Vec<Refusal>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Measurement {
    seconds: Vec<f64>,
    pub median_seconds: f64,
    pub min_seconds: f64,
    pub max_seconds: f64,
    /// The range as a share of the median.
    pub spread: f64,
    pub peak_memory_bytes: u64,
    pub instructions: Option<u64>,
    pub cycles: Option<u64>,
}

#[derive(Serialize)]
pub struct ScriptResult {
    pub script: String,
    pub measurements: Vec<Measurement>,
    pub comparisons: Vec<Comparison>,
}

#[derive(Serialize)]
pub struct Comparison {
    pub whole: Option<Ratio>,
    pub net: Option<Ratio>,
}

/// One rival over all the scripts.
#[derive(Serialize)]
pub struct Summary {
    pub whole: Option<Aggregate>,
    pub net: Option<Aggregate>,
}

#[derive(Serialize)]
pub struct Aggregate {
    pub geometric_mean: f64,
    pub scripts: usize,
    pub lowest: f64,
    pub lowest_script: String,
}

#[derive(Serialize)]
pub struct Refusal {
    pub script: String,
    pub reason: String,
}

impl Report {
    pub fn new(
        engines: &[Engine],
        runs: usize,
        start_up: Vec<Measurement>,
        scripts: Vec<ScriptResult>,
        refused: Vec<Refusal>,
        warnings: Vec<String>,
    ) -> Report {
        let summaries = (0..engines.len() - 1)
            .map(|rival| Summary {
                whole: Aggregate::new(&scripts, |result| result.comparisons[rival].whole),
                net: Aggregate::new(&scripts, |result| result.comparisons[rival].net),
            })
            .collect();
        let engines = engines.iter().map(|engine| engine.name.clone()).collect();
        Report { format_version: FORMAT_VERSION, engines, runs, start_up, scripts, summaries, refused, warnings }
    }
}

impl Measurement {
    pub fn new(samples: &[Sample]) -> Measurement {
        let seconds: Vec<f64> = samples.iter().map(|sample| sample.seconds).collect();
        let median_seconds = median(seconds.iter().copied());
        let min_seconds = seconds.iter().copied().fold(f64::INFINITY, f64::min);
        let max_seconds = seconds.iter().copied().fold(0.0, f64::max);
        let counts: Option<Vec<Counts>> = samples.iter().map(|sample| sample.counts).collect();
        let median_count = |count: fn(&Counts) -> u64| {
            counts.as_ref().map(|counts| median(counts.iter().map(|counts| count(counts) as f64)) as u64)
        };
        Measurement {
            seconds,
            median_seconds,
            min_seconds,
            max_seconds,
            spread: (max_seconds - min_seconds) / median_seconds,
            peak_memory_bytes: samples.iter().map(|sample| sample.peak_memory_bytes).max().unwrap_or(0),
            instructions: median_count(|counts| counts.instructions),
            cycles: median_count(|counts| counts.cycles),
        }
    }
}

impl ScriptResult {
    pub fn new(script: String, measurements: Vec<Measurement>, start_up: &[Measurement]) -> ScriptResult {
        let whole = |engine: usize| Timings { script: &measurements[engine].seconds, start_up: None };
        let net = |engine: usize| Timings { start_up: Some(&start_up[engine].seconds), ..whole(engine) };
        let comparisons = (1..measurements.len())
            .map(|rival| Comparison { whole: Ratio::of(whole(rival), whole(0)), net: Ratio::of(net(rival), net(0)) })
            .collect();
        ScriptResult { script, measurements, comparisons }
    }
}

impl Aggregate {
    fn new(results: &[ScriptResult], ratio: impl Fn(&ScriptResult) -> Option<Ratio>) -> Option<Aggregate> {
        let (names, ratios): (Vec<&String>, Vec<f64>) =
            results.iter().filter_map(|result| Some((&result.script, ratio(result)?.value))).unzip();
        let (name, &lowest) = names.into_iter().zip(&ratios).min_by(|left, right| left.1.total_cmp(right.1))?;
        Some(Aggregate {
            geometric_mean: geometric_mean(&ratios)?,
            scripts: ratios.len(),
            lowest,
            lowest_script: name.clone(),
        })
    }
}
