//! A worker that serves many requests must answer each as a new process would.

use std::fs;
use std::path::Path;
use std::process::Command;

const REQUESTS: usize = 26;

fn output_of(runs: usize, flags: &[&str]) -> String {
    let counter = Path::new(env!("CARGO_TARGET_TMPDIR")).join("request-counter");
    fs::write(&counter, "0").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_phpr"));
    command.args(flags).arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/requests/names.php"));
    command.env("REQUEST_COUNTER", counter);
    (0..runs).map(|_| String::from_utf8(command.output().unwrap().stdout).unwrap()).collect()
}

#[test]
fn names_mean_what_the_present_request_makes_them() {
    let expected = output_of(REQUESTS, &["--jit=off"]);
    assert!(expected.contains("\n25: 3 even other 5 25 5 25h early ba 8 1 0 High Low"), "{expected}");
    for mode in ["--jit=off", "--jit=eager", "--jit=stress"] {
        assert_eq!(output_of(1, &[mode, &format!("--repeat={REQUESTS}")]), expected, "{mode}");
    }
}
