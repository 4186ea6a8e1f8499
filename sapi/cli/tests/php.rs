//! Runs every `tests/php/**/NAME.php` that has a `NAME.out`, which holds what PHP prints.
//!
//! Scripts run from their own folder, whose path is cut out of the output. `PHPR_TESTS=text` runs only those with that
//! text in their path.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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
fn fault_of(script: &Path, flags: &[&str]) -> Option<String> {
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

fn run_all(flags: &[&str]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/php").canonicalize().unwrap();
    let wanted = std::env::var("PHPR_TESTS").unwrap_or_default();
    let mut scripts = scripts_under(&root);
    scripts.retain(|script| script.to_string_lossy().contains(&wanted));
    assert!(!scripts.is_empty(), "no tests under {}", root.display());
    let faults: Vec<String> = scripts.iter().filter_map(|script| fault_of(script, flags)).collect();
    assert!(faults.is_empty(), "{} of {} failed:\n{}", faults.len(), scripts.len(), faults.join("\n"));
}

#[test]
fn scripts_print_what_php_prints_when_interpreted() {
    run_all(&["--jit=off"]);
}

#[test]
fn scripts_print_what_php_prints_when_compiled() {
    run_all(&["--jit=eager"]);
}

#[test]
fn scripts_print_what_php_prints_when_profiled() {
    run_all(&["--jit=eager", concat!("--profile=", env!("CARGO_TARGET_TMPDIR"), "/scripts.folded")]);
}

#[test]
fn scripts_print_the_same_in_each_request_of_a_worker() {
    run_all(&["--jit=eager", "--repeat=2"]);
}

#[test]
fn scripts_print_what_php_prints_when_guards_fail() {
    run_all(&["--jit=stress"]);
}

#[test]
fn scripts_print_what_php_prints_when_loaded_from_images() {
    run_all(&["-d", "opcache.enable_cli=1", "-d", "opcache.file_update_protection=0"]);
}
