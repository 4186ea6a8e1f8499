//! The benchmark workloads, run small, print what PHP prints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The scale at which `bench-suite/expected/` was made.
const SCALE: &str = "0.01";

fn suite() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../bench-suite")
}

fn printed(mode: &str, script: &Path, scale: &str) -> String {
    let run = Command::new(env!("CARGO_BIN_EXE_phpr")).arg(mode).arg(script).arg(scale).output().unwrap();
    let text = String::from_utf8(run.stdout).unwrap();
    assert!(run.status.success(), "{} {mode}: {text}{}", script.display(), String::from_utf8_lossy(&run.stderr));
    text
}

#[test]
fn every_workload_prints_its_expected_output_in_every_mode() {
    for entry in fs::read_dir(suite().join("workloads")).unwrap() {
        let entry = entry.unwrap();
        let expected =
            fs::read_to_string(suite().join("expected").join(entry.file_name()).with_extension("out")).unwrap();
        for mode in ["--jit=off", "--jit=tracing", "--jit=eager"] {
            assert_eq!(printed(mode, &entry.path(), SCALE), expected, "{} {mode}", entry.path().display());
        }
    }
}

#[test]
fn the_tour_prints_the_results_of_its_workloads() {
    // The tour runs each workload at a fifth of its own scale.
    let tour = printed("--jit=tracing", &suite().join("bench.php"), "0.05");
    assert_eq!(tour.lines().count(), 10);
    for line in tour.lines() {
        let (name, result) = line.split_once(' ').unwrap();
        let expected = fs::read_to_string(suite().join("expected").join(name).with_extension("out")).unwrap();
        assert_eq!(result.trim(), expected.trim(), "{name}");
    }
}
