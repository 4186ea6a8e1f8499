//! What the JIT makes of PHP code, as its dumps and statistics show it.

#![cfg(feature = "jit")]

use std::process::Command;

fn report(arguments: &[&str]) -> String {
    let run = Command::new(env!("CARGO_BIN_EXE_phpr")).args(arguments).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stdout));
    String::from_utf8(run.stderr).unwrap()
}

/// The operations in the last tree of `f` from its loop's header on, which leaves out the peeled iteration.
fn loop_body(function: &str, call: &str) -> Vec<String> {
    let dump = report(&["--jit=eager", "--dump=trace", "-r", &format!("{function} {call};")]);
    let tree = dump.split("\n\n").filter(|tree| tree.starts_with("trace f()")).last().unwrap();
    let header = tree.rfind("(v").and_then(|jump| tree[..jump].rsplit(' ').next()).unwrap();
    let body = tree.split_once(&format!("\n{header}(")).unwrap().1.lines().skip(1).filter(|line| line.starts_with(' '));
    let name = |line: &str| line.split(" = ").last().unwrap().split_whitespace().next().unwrap().to_owned();
    body.map(name).collect()
}

fn count(operations: &[String], prefix: &str) -> usize {
    operations.iter().filter(|name| name.starts_with(prefix)).count()
}

#[test]
fn a_counted_loop_checks_only_its_sum_and_its_elements() {
    let sum = "function f($a, $n) { $s = 0; for ($i = 0; $i < $n; $i++) $s += $a[$i]; return $s; }";
    let body = loop_body(sum, "f(range(1, 50), 50)");
    assert_eq!((count(&body, "Checked"), count(&body, "LoadByte"), count(&body, "Call")), (1, 1, 0), "{body:?}");
}

#[test]
fn an_inlined_getter_leaves_no_call_and_no_counting() {
    let code = "class C { private $v = 2; function v() { return $this->v; } }
        function f($c, $n) { $s = 0; for ($i = 0; $i < $n; $i++) $s ^= $c->v() + $i % 10; return $s; }";
    let body = loop_body(code, "f(new C, 50)");
    assert_eq!(["Call", "Retain", "Release", "Store", "Rem"].map(|kind| count(&body, kind)), [0; 5], "{body:?}");
    assert_eq!(count(&body, "Xor"), 1, "{body:?}");
}

#[test]
fn an_instruction_with_no_specialised_form_is_traced_through_its_definition() {
    let code = "function f($n) { for ($i = 0; $i < $n; $i++) $o = (object) $i; } f(500);";
    let report = report(&["--jit=eager", "--dump=trace", "--jit-stats", "-r", code]);
    let exits: u32 = report.lines().find_map(|line| line.strip_prefix("exits: ")).unwrap().parse().unwrap();
    assert!(report.contains(" = Call ") && (1..10).contains(&exits), "{report}");
}

#[test]
fn deep_calls_run_in_native_code_and_leave_it_frame_by_frame() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/php/jit/deep_calls.php");
    let stats = report(&["--jit=eager", "--jit-stats", script]);
    let thrown = stats.lines().find(|line| line.ends_with("  a call threw, or left something due")).unwrap();
    // One level of the recursion is inlined.
    assert!(thrown.split_whitespace().next().unwrap().parse::<u32>().unwrap() >= 50_000, "{stats}");
}

#[test]
fn hot_code_is_compiled_in_the_background() {
    // The pauses give the other thread its turn, however busy the machine is.
    let code = "for ($i = 0; $i < 40000; $i++) if ($i % 200 == 0) usleep(10000);";
    let stats = report(&["--jit=tracing", "--jit-stats", "--dump=asm", "-r", code]);
    assert!(
        stats.contains("block0:") && !stats.contains("traces compiled: 0") && stats.contains("aborts: 0"),
        "{stats}"
    );
    assert_eq!(report(&["--jit=off", "--jit-stats", "-r", "1;"]), "the JIT is off\n");
}

#[test]
fn code_that_runs_only_once_in_each_request_stays_cold() {
    let is_compiled = |calls: usize| {
        let code = format!("function step($n) {{ return $n + 1; }} {}", "step(1);".repeat(calls));
        report(&["--repeat=1700", "--dump=trace", "-r", &code]).contains("trace step()")
    };
    assert_eq!([1, 20].map(is_compiled), [false, true]);
}
