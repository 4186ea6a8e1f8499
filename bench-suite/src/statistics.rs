//! Medians, and ratios of medians with bootstrap confidence intervals.
//!
//! Run times are skewed and have outliers, so nothing here assumes a normal distribution.

use serde::Serialize;

const RESAMPLES: usize = 2000;
/// The share of resampled ratios left out at each end of a 95% interval.
const TAIL: f64 = 0.025;
/// With fewer runs than this, one engine wins every run by chance alone more than one time in twenty.
pub const MIN_RUNS_FOR_INTERVAL: usize = 4;

/// `values` must not be empty.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

pub fn geometric_mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp())
}

/// One engine's run times for a script, and for the empty script if start-up is to be subtracted.
#[derive(Clone, Copy)]
pub struct Timings<'a> {
    pub script: &'a [f64],
    pub start_up: Option<&'a [f64]>,
}

impl Timings<'_> {
    fn estimate(self, mut typical: impl FnMut(&[f64]) -> f64) -> f64 {
        typical(self.script) - self.start_up.map_or(0.0, typical)
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// The rival's time over the subject's: above one, the subject is faster.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ratio {
    pub value: f64,
    pub interval: Option<Interval>,
    /// The runs do not show that either engine is the faster.
    pub noise: bool,
}

impl Ratio {
    /// There is no ratio when either time cannot be told from that engine's start-up.
    pub fn of(rival: Timings, subject: Timings) -> Option<Ratio> {
        let value = quotient(rival, subject, |times| median(times.iter().copied()))?;
        if rival.script.len().min(subject.script.len()) < MIN_RUNS_FOR_INTERVAL {
            return Some(Ratio { value, interval: None, noise: true });
        }
        // A fixed seed, so that the same samples always give the same report.
        let mut random = fastrand::Rng::with_seed(0);
        let mut resampled_median = |times: &[f64]| median(times.iter().map(|_| times[random.usize(..times.len())]));
        let mut ratios: Vec<f64> =
            (0..RESAMPLES).filter_map(|_| quotient(rival, subject, &mut resampled_median)).collect();
        let tail = (RESAMPLES as f64 * TAIL) as usize;
        if RESAMPLES - ratios.len() > tail {
            return None;
        }
        ratios.sort_by(f64::total_cmp);
        let interval = Interval { low: ratios[tail], high: ratios[ratios.len() - 1 - tail] };
        Some(Ratio { value, interval: Some(interval), noise: (interval.low..=interval.high).contains(&1.0) })
    }
}

fn quotient(rival: Timings, subject: Timings, mut typical: impl FnMut(&[f64]) -> f64) -> Option<f64> {
    let (rival, subject) = (rival.estimate(&mut typical), subject.estimate(&mut typical));
    (rival > 0.0 && subject > 0.0).then(|| rival / subject)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(script: &[f64]) -> Timings<'_> {
        Timings { script, start_up: None }
    }

    fn net<'a>(script: &'a [f64], start_up: &'a [f64]) -> Timings<'a> {
        Timings { script, start_up: Some(start_up) }
    }

    #[test]
    fn median_of_odd_and_even_counts() {
        assert_eq!(median([9.0, 1.0, 2.0]), 2.0);
        assert_eq!(median([9.0, 1.0, 2.0, 4.0]), 3.0);
    }

    #[test]
    fn geometric_mean_balances_a_win_and_a_loss() {
        assert!((geometric_mean(&[4.0, 0.25]).unwrap() - 1.0).abs() < 1e-12);
        assert_eq!(geometric_mean(&[]), None);
    }

    #[test]
    fn a_clear_lead_is_not_noise() {
        let ratio = Ratio::of(whole(&[2.0, 2.1, 1.9, 2.0, 2.05]), whole(&[1.0, 1.05, 0.95, 1.0, 1.0])).unwrap();
        let interval = ratio.interval.unwrap();
        assert_eq!((ratio.value, ratio.noise), (2.0, false));
        assert!(interval.low > 1.7 && interval.high < 2.3);
    }

    #[test]
    fn equal_engines_seldom_look_different() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut runs = || (0..15).map(|_| 1.0 + random.f64().powi(2)).collect::<Vec<_>>();
        let false_alarms = (0..60).filter(|_| !Ratio::of(whole(&runs()), whole(&runs())).unwrap().noise).count();
        assert!(false_alarms <= 6, "{false_alarms} of 60");
    }

    #[test]
    fn too_few_runs_prove_nothing() {
        let ratio = Ratio::of(whole(&[9.0; 3]), whole(&[1.0; 3])).unwrap();
        assert!(ratio.noise && ratio.interval.is_none());
    }

    #[test]
    fn each_engine_loses_its_own_start_up() {
        assert_eq!(Ratio::of(net(&[5.0; 5], &[3.0; 5]), net(&[5.0; 5], &[1.0; 5])).unwrap().value, 0.5);
        assert!(Ratio::of(net(&[5.0; 5], &[3.0; 5]), net(&[1.0; 5], &[1.0; 5])).is_none());
    }
}
