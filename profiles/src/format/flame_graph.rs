//! Folded stacks, and the flame graphs that inferno draws from them.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use inferno::differential;
use inferno::flamegraph::color::{BackgroundColor, Color, PaletteMap};
use inferno::flamegraph::{self, Options, TextTruncateDirection};

use super::printable;
use crate::Tier;
use crate::profile::Profile;

const WITHOUT_TIER: [u8; 3] = [205, 205, 205];
/// Inferno refuses to draw nothing.
const EMPTY_GRAPH: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="600" height="40"><text x="10" y="25">The script ended before the first sample.</text></svg>"#;

/// The format has no escapes, so a name's semicolons become full-width ones.
fn folded_name(name: &str) -> String {
    printable(name).replace(';', "\u{FF1B}")
}

/// A line for each stack, with its microseconds.
pub fn folded(profile: &Profile) -> String {
    let names: Vec<String> = profile.functions.iter().map(|function| folded_name(&function.name)).collect();
    let mut lines: Vec<String> = (profile.stacks().iter())
        .map(|(stack, time)| format!("{} {time}\n", stack.iter().map(|id| &*names[id.0]).collect::<Vec<_>>().join(";")))
        .collect();
    lines.sort_unstable();
    lines.concat()
}

fn options<'a>(title: String, subtitle: String) -> Options<'a> {
    let mut options = Options::default();
    (options.title, options.subtitle, options.count_name) = (printable(&title), Some(subtitle), "µs".into());
    options.bgcolors = Some(BackgroundColor::Flat(Color::new(255, 255, 255)));
    // A method's name says more than the start of its namespace.
    options.text_truncate_direction = TextTruncateDirection::Left;
    options
}

pub fn write_svg(profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    if profile.time.total() == 0 {
        return out.write_all(EMPTY_GRAPH.as_bytes());
    }
    let mut palette = PaletteMap::default();
    palette.insert("", WITHOUT_TIER.into());
    for function in &profile.functions {
        palette.insert(folded_name(&function.name), function.tier().map_or(WITHOUT_TIER, Tier::colour).into());
    }
    let key = "green: native, orange: interpreted, blue: built-in, purple: compiling, yellow: collecting";
    let mut options = options(format!("{}: {}", profile.script, profile.extent()), key.into());
    options.palette_map = Some(&mut palette);
    flamegraph::from_lines(&mut options, folded(profile).lines(), out)
}

fn read_folded(path: &Path) -> Result<String, String> {
    let text = fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let count = |line: &str| line.rsplit_once(' ').filter(|parts| !parts.0.trim().is_empty())?.1.parse::<u64>().ok();
    // Inferno adds the counts up as signed words.
    let total = text.lines().try_fold(0i64, |total, line| total.checked_add_unsigned(count(line)?));
    match total {
        Some(1..) => Ok(text.lines().map(|line| printable(line) + "\n").collect()),
        Some(_) => Err(format!("{} has no samples", path.display())),
        None => Err(format!("{} is not a folded profile", path.display())),
    }
}

/// Draws the folded profile `after`, coloured by how each stack has changed since `before`. The error is for the user.
pub fn draw_difference(before: &Path, after: &Path, graph: &Path) -> Result<(), String> {
    if graph.extension().is_none_or(|extension| extension != "svg") {
        return Err(format!("a differential flame graph's name must end in .svg, unlike {}", graph.display()));
    }
    let (old, new) = (read_folded(before)?, read_folded(after)?);
    let title = format!("From {} to {}", before.display(), after.display());
    let mut options = options(title, "red: more time of its own, blue: less".into());
    let (mut both, mut svg) = (Vec::new(), Vec::new());
    differential::from_readers(differential::Options::default(), old.as_bytes(), new.as_bytes(), &mut both)
        .and_then(|()| flamegraph::from_reader(&mut options, &*both, &mut svg))
        .and_then(|()| fs::write(graph, svg))
        .map_err(|error| format!("cannot write {}: {error}", graph.display()))
}
