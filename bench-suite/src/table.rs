//! A report as text.

use std::fmt::{Display, Formatter, Result};

use crate::report::{Aggregate, Measurement, Report};
use crate::statistics::{MIN_RUNS_FOR_INTERVAL, Ratio};

/// Rivals' commands are long, so rows carry a label that a legend explains.
fn label(engine: usize) -> String {
    if engine == 0 { "phpr".into() } else { format!("rival {engine}") }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for (engine, name) in self.engines.iter().enumerate() {
            writeln!(f, "{:<8} = {name}", label(engine))?;
        }
        writeln!(f, "Timed runs of each: {}.", self.runs)?;
        if self.engines.len() > 1 {
            writeln!(f, "A ratio is the rival's time over phpr's: above 1, phpr is faster.")?;
        }
        if self.start_up.iter().all(|measurement| measurement.instructions.is_none()) {
            writeln!(f, "This machine offers no instruction or cycle counters.")?;
        }

        write_measurements(f, "start-up (an empty script)", &self.start_up)?;
        for result in &self.scripts {
            write_measurements(f, &result.script, &result.measurements)?;
            for (rival, comparison) in (1..).zip(&result.comparisons) {
                writeln!(f, "  against {}, whole:           {}", label(rival), ratio(comparison.whole))?;
                writeln!(f, "  against {}, net of start-up: {}", label(rival), ratio(comparison.net))?;
            }
        }
        if self.scripts.len() > 1 {
            for (rival, summary) in (1..).zip(&self.summaries) {
                writeln!(f, "\nGeometric mean against {}", label(rival))?;
                writeln!(f, "  whole:           {}", aggregate(summary.whole.as_ref()))?;
                writeln!(f, "  net of start-up: {}", aggregate(summary.net.as_ref()))?;
            }
        }
        for refusal in &self.refused {
            writeln!(f, "\nRefused {}: {}", refusal.script, refusal.reason)?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "\nWarning: {warning}"))
    }
}

fn write_measurements(f: &mut Formatter<'_>, title: &str, measurements: &[Measurement]) -> Result {
    write!(
        f,
        "\n{title}\n  {:<8} {:>11} {:>11} {:>11} {:>7} {:>12}",
        "", "median", "min", "max", "spread", "peak memory"
    )?;
    if measurements.iter().any(|measurement| measurement.instructions.is_some()) {
        write!(f, " {:>13} {:>13}", "instructions", "cycles")?;
    }
    writeln!(f)?;
    for (engine, measurement) in measurements.iter().enumerate() {
        write!(f, "  {:<8}", label(engine))?;
        for seconds in [measurement.median_seconds, measurement.min_seconds, measurement.max_seconds] {
            write!(f, " {:>8.1} ms", seconds * 1e3)?;
        }
        let mebibytes = measurement.peak_memory_bytes as f64 / (1024.0 * 1024.0);
        write!(f, " {:>6.1}% {mebibytes:>8.1} MiB", measurement.spread * 100.0)?;
        for count in [measurement.instructions, measurement.cycles].into_iter().flatten() {
            write!(f, " {:>11.1} M", count as f64 / 1e6)?;
        }
        writeln!(f)?;
    }
    Ok(())
}

const LOST_IN_START_UP: &str = "too short to tell from start-up";

fn ratio(ratio: Option<Ratio>) -> String {
    let Some(Ratio { value, interval, noise }) = ratio else { return LOST_IN_START_UP.into() };
    let Some(interval) = interval else {
        return format!("{value:.2}x, which may be noise: an interval needs {MIN_RUNS_FOR_INTERVAL} runs");
    };
    let verdict = match (noise, value > 1.0) {
        (true, _) => "the difference is noise",
        (false, true) => "phpr is faster",
        (false, false) => "phpr is slower",
    };
    format!("{value:.2}x (95% confidence interval {:.2} to {:.2}), {verdict}", interval.low, interval.high)
}

fn aggregate(aggregate: Option<&Aggregate>) -> String {
    let Some(Aggregate { geometric_mean, scripts, lowest, lowest_script }) = aggregate else {
        return LOST_IN_START_UP.into();
    };
    format!("{geometric_mean:.2}x over {scripts} scripts; lowest {lowest:.2}x, {lowest_script}")
}
