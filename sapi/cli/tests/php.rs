//! Runs every `tests/php/**/NAME.php` that has a `NAME.out`, which holds what PHP prints.
//!
//! Scripts run from their own folder, whose path is cut out of the output. `PHPR_TESTS=text` runs only those with that
//! text in their path. A script that rightly prints something else in a worker's second request begins with
//! `<?php // One request only:` and the reason.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::thread;

/// The folders that test the language and the JIT. The others test libraries, whose code is the same in every mode.
const ENGINE_FOLDERS: [&str; 10] =
    ["access", "classes", "closures", "collector", "fibers", "generators", "jit", "objects", "operators", "syntax"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/php").canonicalize().unwrap()
}

fn tests_the_engine(script: &Path) -> bool {
    ENGINE_FOLDERS.iter().any(|folder| script.starts_with(root().join(folder).canonicalize().expect(folder)))
}

fn is_repeatable(script: &Path) -> bool {
    !fs::read(script).unwrap().starts_with(b"<?php // One request only:")
}

fn scripts_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let expand = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => scripts_under(&path),
        Some(extension) if extension == "out" => vec![path.with_extension("php")],
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(expand).collect()
}

/// What is wrong with the script's run, if anything is.
fn fault_of(script: &Path, flags: &[String]) -> Option<String> {
    let folder = script.parent().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_phpr"));
    command.args(flags).args(["-d", "max_execution_time=120"]).arg(script).current_dir(folder).stdin(Stdio::null());
    let run = command.output().unwrap();
    let as_text = |bytes: &[u8]| bytes.escape_ascii().to_string().replace(&format!("{}/", folder.display()), "");
    let requests = flags.iter().find_map(|flag| flag.strip_prefix("--repeat=")?.parse().ok()).unwrap_or(1);
    let expected = as_text(&fs::read(script.with_extension("out")).unwrap().repeat(requests));
    let printed = as_text(&run.stdout);
    let crashed = run.status.code().is_none_or(|status| status == 101);
    (printed != expected || crashed).then(|| {
        let line = printed.split("\\n").zip(expected.split("\\n")).take_while(|(left, right)| left == right).count();
        let [printed, expected] = [&printed, &expected].map(|text| text.split("\\n").nth(line).unwrap_or("(the end)"));
        let (name, errors) = (script.display(), String::from_utf8_lossy(&run.stderr));
        format!("{name}, {}, line {}\n  expected: {expected}\n  printed:  {printed}\n{errors}", run.status, line + 1)
    })
}

/// Runs, on every core, each script that `flags_for` has flags for.
fn run_each(flags_for: impl Fn(&Path) -> Option<Vec<String>>) {
    let wanted = std::env::var("PHPR_TESTS").unwrap_or_default();
    let mut scripts = scripts_under(&root());
    scripts.retain(|script| script.to_string_lossy().contains(&wanted));
    assert!(!scripts.is_empty(), "no tests under {}", root().display());
    let runs: Vec<_> = scripts.iter().filter_map(|script| Some((flags_for(script)?, script))).collect();
    let (waiting, faults) = (Mutex::new(runs.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some((flags, script)) = next() {
                    let fault = fault_of(script, flags);
                    faults.lock().unwrap().extend(fault);
                }
            });
        }
    });
    let mut faults = faults.into_inner().unwrap();
    faults.sort();
    assert!(faults.is_empty(), "{} of {} failed:\n{}", faults.len(), runs.len(), faults.join("\n"));
}

fn flags(list: &[&str]) -> Vec<String> {
    list.iter().map(|&flag| flag.into()).collect()
}

#[test]
fn scripts_print_what_php_prints_when_interpreted() {
    run_each(|_| Some(flags(&["--jit=off"])));
}

#[test]
fn scripts_print_what_php_prints_when_compiled() {
    run_each(|_| Some(flags(&["--jit=eager"])));
}

#[test]
fn scripts_print_what_php_prints_when_profiled() {
    run_each(|script| {
        let name = script.strip_prefix(root()).unwrap().to_string_lossy().replace('/', "-");
        let profile = format!("--profile={}/{name}.folded", env!("CARGO_TARGET_TMPDIR"));
        tests_the_engine(script).then(|| flags(&["--jit=eager", &profile]))
    });
}

#[test]
fn scripts_print_the_same_in_each_request_of_a_worker() {
    run_each(|script| {
        let mode = if tests_the_engine(script) { "--jit=eager" } else { "--jit=off" };
        is_repeatable(script).then(|| flags(&[mode, "--repeat=2"]))
    });
}

#[test]
fn scripts_print_what_php_prints_when_guards_fail() {
    run_each(|script| tests_the_engine(script).then(|| flags(&["--jit=stress"])));
}

#[test]
fn scripts_print_what_php_prints_when_loaded_from_images() {
    run_each(|_| Some(flags(&["-d", "opcache.enable_cli=1", "-d", "opcache.file_update_protection=0"])));
}
