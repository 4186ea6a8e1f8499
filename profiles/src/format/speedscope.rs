//! The file format of the speedscope viewer.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::profile::{Function, Profile};

pub fn write(profile: &Profile, out: &mut impl Write) -> io::Result<()> {
    let frame = |function: &Function| match &*function.file {
        "" => json!({ "name": function.name }),
        file => json!({ "name": function.name, "file": file, "line": function.line }),
    };
    let (samples, weights): (Vec<Value>, Vec<u64>) = profile
        .stacks()
        .into_iter()
        .map(|(stack, time)| (stack.iter().map(|id| id.0).collect::<Value>(), time))
        .unzip();
    let document = json!({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "exporter": concat!("phpr ", env!("CARGO_PKG_VERSION")),
        "name": profile.script,
        "shared": { "frames": profile.functions.iter().map(frame).collect::<Value>() },
        "profiles": [{
            "type": "sampled",
            "name": profile.script,
            "unit": "microseconds",
            "startValue": 0,
            "endValue": weights.iter().sum::<u64>(),
            "samples": samples,
            "weights": weights,
        }],
    });
    Ok(serde_json::to_writer(out, &document)?)
}
