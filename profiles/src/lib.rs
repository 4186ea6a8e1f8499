//! The sampling profiler. [`start`] it before the script, and [`finish`] it just before the process ends.

mod format;
mod profile;
mod sample;
mod session;

use std::path::PathBuf;

pub use format::flame_graph::draw_difference;
pub use session::{finish, start};

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Clock {
    /// The processor time of the script's thread.
    #[default]
    Cpu,
    Wall,
}

/// Samples a second.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Rate(u32);

impl Rate {
    /// Any faster, and taking a sample would be much of what is sampled.
    pub const HIGHEST: u32 = 10_000;

    pub fn new(per_second: u32) -> Option<Rate> {
        (1..=Self::HIGHEST).contains(&per_second).then_some(Rate(per_second))
    }

    fn period(self) -> std::time::Duration {
        std::time::Duration::from_secs(1) / self.0
    }
}

impl Default for Rate {
    fn default() -> Self {
        Rate(1000)
    }
}

#[derive(Debug)]
pub struct Settings {
    /// Its extension picks the format.
    pub path: PathBuf,
    pub clock: Clock,
    pub rate: Rate,
}

/// What was running when a sample was taken.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Tier {
    Native,
    Interpreted,
    BuiltIn,
    Compiling,
    Collecting,
}

impl Tier {
    const ALL: [Tier; 5] = [Tier::Native, Tier::Interpreted, Tier::BuiltIn, Tier::Compiling, Tier::Collecting];

    fn name(self) -> &'static str {
        ["native", "interpreted", "built-in", "compiling", "collecting"][self as usize]
    }

    /// Red, green and blue.
    fn colour(self) -> [u8; 3] {
        [[110, 200, 140], [244, 164, 96], [130, 177, 235], [200, 160, 225], [235, 215, 100]][self as usize]
    }
}

/// Nanoseconds, by [`Tier`].
#[derive(Clone, Copy, Default, Debug)]
struct Times([u64; Tier::ALL.len()]);

impl Times {
    fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    fn of(&self, tier: Tier) -> u64 {
        self.0[tier as usize]
    }

    fn add(&mut self, more: &Times) {
        self.0.iter_mut().zip(more.0).for_each(|(time, more)| *time += more);
    }

    fn main_tier(&self) -> Option<Tier> {
        Tier::ALL.into_iter().filter(|&tier| self.of(tier) > 0).max_by_key(|&tier| self.of(tier))
    }
}
