//! What `--jit-stats` reports.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::exit::Tree;

#[derive(Default)]
pub struct Stats {
    /// Every tree that was built, whatever became of it.
    pub(crate) trees: Vec<&'static Tree>,
    pub compiled: usize,
    /// Of those, how many replaced a tree to take in its side traces.
    pub rebuilt: usize,
    pub(crate) aborts: BTreeMap<String, usize>,
    /// Why, by job.
    pub(crate) aborted_trees: BTreeMap<usize, String>,
    pub(crate) build_time: Duration,
    pub(crate) compile_time: Duration,
    pub code_size: usize,
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
        writeln!(f, "traces compiled: {} ({} to take in side traces)", self.compiled, self.rebuilt)?;
        let (build, compile) = (milliseconds(self.build_time), milliseconds(self.compile_time));
        writeln!(f, "compile time: {build:.1} ms building SSA, {compile:.1} ms in Cranelift")?;
        writeln!(f, "code size: {} bytes", self.code_size)?;
        match crate::sampler::counts() {
            (_, 0) => writeln!(f, "time in native code: no samples"),
            (native, all) => {
                writeln!(f, "time in native code: {}% of {all} samples, not counting what it calls", native * 100 / all)
            }
        }?;
        writeln!(f, "aborts: {}", self.aborts.values().sum::<usize>())?;
        for (reason, count) in &self.aborts {
            writeln!(f, "{count:>12}  {reason}")?;
        }
        let exits = self.trees.iter().flat_map(|tree| &tree.exits).filter(|exit| exit.count.get() > 0);
        let (mut by_reason, mut by_place) = (BTreeMap::<_, u64>::new(), BTreeMap::<_, u64>::new());
        for exit in exits {
            let line = exit.func.body.get().map_or(0, |body| body.code.instrs[exit.pc.index()].line);
            *by_reason.entry(exit.reason).or_default() += exit.count.get();
            *by_place.entry((exit.func.decl.file.to_string(), line, exit.reason)).or_default() += exit.count.get();
        }
        writeln!(f, "exits: {}", by_reason.values().sum::<u64>())?;
        for (reason, count) in by_reason {
            writeln!(f, "{count:>12}  {}", reason.describe())?;
        }
        let mut places: Vec<_> = by_place.into_iter().collect();
        places.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        writeln!(f, "busiest exits:")?;
        places.iter().take(5).try_for_each(|((file, line, reason), count)| {
            writeln!(f, "{count:>12}  {file}:{line}: {}", reason.describe())
        })
    }
}
