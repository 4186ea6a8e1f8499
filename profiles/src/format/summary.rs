//! The short table that goes to stderr.

use std::cmp::Reverse;
use std::fmt::Write;
use std::path::Path;

use super::printable;
use crate::Tier;
use crate::profile::Profile;

const ROWS: usize = 10;

pub fn text(profile: &Profile, path: &Path) -> String {
    let mut text = format!("profile: {}, written to {}\n", profile.extent(), printable(&path.display().to_string()));
    if profile.time.total() == 0 {
        return text;
    }
    let percent = |time: u64| time as f64 * 100.0 / profile.time.total() as f64;
    let tiers = Tier::ALL.map(|tier| format!("{:.1}% {}", percent(profile.time.of(tier)), tier.name()));
    _ = writeln!(text, "{}\n   self   total  mostly       function", tiers.join(", "));
    let mut hottest: Vec<_> = profile.functions.iter().filter(|function| function.own.total() > 0).collect();
    hottest.sort_by_key(|function| Reverse(function.own.total()));
    for function in hottest.iter().take(ROWS) {
        let (own, total, tier) = (percent(function.own.total()), percent(function.total), function.tier());
        _ = writeln!(
            text,
            "{own:6.1}% {total:6.1}%  {:11}  {}",
            tier.map_or("", Tier::name),
            printable(&function.name)
        );
    }
    text
}
