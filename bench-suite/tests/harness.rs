//! The harness from arguments to report. `cat` stands in for an engine: it "runs" a script by printing it.

use std::ffi::OsString;
use std::fs;

use phpr_bench::{Engine, benchmark};
use serde_json::Value;

struct Outcome {
    error: Option<String>,
    text: String,
    json: Value,
}

/// Benchmarks a folder that holds `good.php`, `nested/odd.php` and a file that is no script.
fn bench_folder(options: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("nested")).unwrap();
    for (name, source) in [("good.php", "same\n"), ("nested/odd.php", "same\nodd\n"), ("notes.txt", "")] {
        fs::write(folder.path().join(name), source).unwrap();
    }
    let json = folder.path().join("result.json");
    let mut arguments: Vec<OsString> = vec![folder.path().into(), "--json".into(), json.clone().into()];
    arguments.extend(options.iter().map(OsString::from));

    let mut text = Vec::new();
    let result = benchmark(Engine::parse("cat").unwrap(), &arguments, &mut text);
    Outcome {
        error: result.err().map(|error| error.to_string()),
        text: String::from_utf8(text).unwrap(),
        json: serde_json::from_slice(&fs::read(json).unwrap_or_default()).unwrap_or_default(),
    }
}

#[test]
fn a_folder_is_measured_against_each_rival() {
    let Outcome { error, text, json } = bench_folder(&["--runs", "4", "--vs", "cat -u", "--vs=sed ''"]);
    assert_eq!(error, None);
    assert!(text.contains("Geometric mean against rival 2") && text.contains("95% confidence"), "{text}");
    assert_eq!(json["format_version"], 1);
    assert_eq!(json["scripts"].as_array().unwrap().len(), 2);
    let last = &json["scripts"][1];
    assert!(last["script"].as_str().unwrap().ends_with("odd.php"));
    assert_eq!(last["measurements"][2]["seconds"].as_array().unwrap().len(), 4);
    assert!(last["measurements"][2]["peak_memory_bytes"].as_u64().unwrap() > 0);
    assert!(last["comparisons"][1]["whole"]["value"].as_f64().unwrap() > 0.0);
}

#[test]
fn different_output_is_refused_and_the_other_scripts_still_run() {
    let Outcome { error, text, json } = bench_folder(&["--runs", "1", "--vs", "sed s/odd/even/"]);
    assert_eq!(error.unwrap(), "no result for 1 of 2 scripts");
    assert!(text.contains("differs from that of `cat`, at line 2"), "{text}");
    assert_eq!(json["scripts"].as_array().unwrap().len(), 1);
}

#[test]
fn a_failed_run_is_refused() {
    let Outcome { error, text, .. } = bench_folder(&["--runs", "1", "--vs", r#"sh -c 'cat "$0"; ! grep -q odd "$0"'"#]);
    assert_eq!(error.unwrap(), "no result for 1 of 2 scripts");
    assert!(text.contains("failed (exit status: 1): odd"), "{text}");
}

#[test]
fn a_rival_without_the_jit_it_was_asked_for_gets_a_warning() {
    let rival = |answer: &str| {
        format!(r#"sh -c 'if grep -q opcache "$1"; then echo {answer}; else cat "$1"; fi' -dopcache.jit=tracing"#)
    };
    let text = |answer| bench_folder(&["--runs", "1", "--vs", &rival(answer)]).text;
    assert!(text("off").contains("was asked for its JIT but has it off"));
    assert!(text("86400").contains("add -d opcache.file_update_protection=0"));
    assert!(!text("0").contains("Warning"));
}

#[test]
fn wrong_arguments_are_explained() {
    for (options, message) in [
        (&["--runs", "0"][..], "--runs takes a number"),
        (&["--runs"], "--runs needs a value"),
        (&["--vs", " "], "--vs needs a command"),
        (&["--vs", "php 'open"], "unclosed quote"),
        (&["--jit=off"], "unknown option --jit"),
        (&["absent.php"], "absent.php: No such file"),
        (&["--vs", "./absent-engine"], "./absent-engine: No such file"),
    ] {
        let error = bench_folder(options).error.unwrap();
        assert!(error.contains(message), "{error}");
    }
}
