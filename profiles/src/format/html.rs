//! The report: one page that holds its data, its style and its script.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::profile::{Call, Exit, Function, FunctionId, Profile, Trace};
use crate::{Tier, Times};

const DATA_VERSION: u32 = 1;
const HOT_LINES: usize = 50;
const LONGEST_SOURCE_LINE: usize = 200;
const PAGE: &str = include_str!("../../assets/report.html");
const STYLE: &str = include_str!("../../assets/report.css");
const SCRIPT: &str = concat!(include_str!("../../assets/flame-graph.js"), include_str!("../../assets/tables.js"));

/// Source files as they are now. Code that came from `eval` or a stream has none.
#[derive(Default)]
struct Sources<'a>(HashMap<&'a Path, Vec<u8>>);

impl<'a> Sources<'a> {
    fn line(&mut self, function: &'a Function, line: u32) -> String {
        let path = &*function.path;
        let read = || (path.is_absolute() && path.is_file()).then(|| fs::read(path).ok()).flatten().unwrap_or_default();
        let mut lines = self.0.entry(path).or_insert_with(read).split(|&byte| byte == b'\n');
        let text = (line as usize).checked_sub(1).and_then(|index| lines.nth(index)).unwrap_or_default();
        String::from_utf8_lossy(text).trim().chars().take(LONGEST_SOURCE_LINE).collect()
    }
}

/// The lines with most time, counting that of the built-ins and chores that they start.
fn hot_lines(profile: &Profile) -> Vec<((FunctionId, u32), Times)> {
    let mut times = HashMap::<_, Times>::new();
    for call in &profile.calls {
        let is_php = |call: &&Call| !profile.functions[call.function.0].file.is_empty();
        let mut outwards = std::iter::successors(Some(call), |call| call.caller.map(|id| &profile.calls[id.0]));
        if let Some(place) = outwards.find(is_php).filter(|place| place.line > 0 && call.own.total() > 0) {
            times.entry((place.function, place.line)).or_default().add(&call.own);
        }
    }
    let mut lines: Vec<_> = times.into_iter().collect();
    lines.sort_by_key(|&(place, time)| (Reverse(time.total()), place));
    lines.truncate(HOT_LINES);
    lines
}

fn data(profile: &Profile) -> Value {
    let mut sources = Sources::default();
    let mut source = |function: FunctionId, line| sources.line(&profile.functions[function.0], line);
    let lines: Value = (hot_lines(profile).into_iter())
        .map(|((id, line), time)| json!({ "function": id.0, "line": line, "time": time.0, "source": source(id, line) }))
        .collect();
    let mut exit = |Exit { function, line, count, explanation }: &Exit| {
        let source = source(*function, *line);
        json!({ "function": function.0, "line": line, "count": count, "explanation": explanation, "source": source })
    };
    let trace = |Trace { function, loop_lines, fate, exits }: &Trace| {
        let (lines, exits) =
            (loop_lines.as_ref().map(|lines| [lines.start(), lines.end()]), exits.iter().map(&mut exit));
        json!({ "function": function.0, "lines": lines, "fate": fate, "exits": exits.collect::<Value>() })
    };
    let function = |function: &Function| {
        let Function { name, file, line, own, total, .. } = function;
        let tier = function.tier().map(|tier| tier as usize);
        json!({ "name": name, "file": file, "line": line, "own": own.0, "total": total, "tier": tier })
    };
    // Calls are most of the page, so they go without names.
    let call = |call: &Call| json!([call.caller.map(|caller| caller.0), call.function.0, call.line, call.own.0]);
    json!({
        "version": DATA_VERSION,
        "script": profile.script,
        "extent": format!("{}, at {} a second", profile.extent(), profile.rate.0),
        "tiers": Tier::ALL.map(|tier| json!({ "name": tier.name(), "colour": tier.colour() })),
        "time": profile.time.0,
        "functions": profile.functions.iter().map(function).collect::<Value>(),
        "calls": profile.calls.iter().map(call).collect::<Value>(),
        "lines": lines,
        "traces": profile.traces.iter().map(trace).collect::<Value>(),
    })
}

pub fn write(profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    // Only `<` can end a script element or start a comment in one, and JSON has it only inside strings.
    let data = data(profile).to_string().replace('<', "\\u003c");
    writeln!(out, "{PAGE}<style>\n{STYLE}</style>")?;
    writeln!(out, "<script type=\"application/json\" id=\"data\">{data}</script>\n<script>\n{SCRIPT}</script>")
}
