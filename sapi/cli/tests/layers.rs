//! Dependencies point the way that `docs/architecture.md` says.

use std::process::Command;

use serde_json::Value;

/// Highest first. A crate may depend on its own layer and on those below it.
const LAYERS: [&[&str]; 6] = [
    &["sapi"],
    &["jit", "ext", "profiles", "bench-suite", "difftest"],
    &["vm/engine", "opt", "vm/compiler"],
    &["vm/syntax", "vm/bytecode"],
    &["vm/value"],
    &["vm/macros"],
];
/// Within a layer, only these have crates that depend on each other.
const FAMILIES: [&str; 2] = ["sapi", "ext"];

#[test]
fn no_crate_depends_on_one_above_or_beside_it() {
    let run = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&run.stdout).unwrap();
    let place_of = |path: &Value| {
        let path = std::path::Path::new(path.as_str()?).strip_prefix(metadata["workspace_root"].as_str()?).ok()?;
        let mut folders = LAYERS.iter().enumerate().flat_map(|(depth, layer)| layer.iter().map(move |&at| (depth, at)));
        Some(folders.find(|(_, folder)| path.starts_with(folder)).unwrap_or_else(|| panic!("{path:?} is in no layer")))
    };
    let mut edges = 0;
    for package in metadata["packages"].as_array().unwrap() {
        let user = place_of(&package["manifest_path"]).unwrap();
        for dependency in package["dependencies"].as_array().unwrap().iter().filter(|it| it["kind"] != "dev") {
            let Some(used) = place_of(&dependency["path"]) else { continue };
            let is_allowed = used.0 > user.0 || used == user && FAMILIES.contains(&user.1);
            assert!(is_allowed, "{} depends on {}", package["name"], dependency["name"]);
            edges += 1;
        }
    }
    assert!(edges > 100, "only {edges} dependencies were seen");
}
