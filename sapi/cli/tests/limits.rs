//! Small versions of what `docs/limits.md` promises. `.ci/limits` has them at full size.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output};

use phpr_value::array::storage::hash_int;
use phpr_value::string::hash_bytes;

fn command(code: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_phpr"));
    command.args(["-n", "-d", "max_execution_time=30", "-r", code]).current_dir(env!("CARGO_TARGET_TMPDIR"));
    command
}

#[track_caller]
fn expect(Output { status, stdout, stderr }: Output, wanted_status: i32, wanted: &str) {
    let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert!(status.code() == Some(wanted_status) && printed.contains(wanted), "{status}: {printed:.500}");
}

#[track_caller]
fn check(code: &str, status: i32, wanted: &str) {
    expect(command(code).output().unwrap(), status, wanted);
}

#[test]
fn a_fiber_recurses_deeply() {
    check(
        "function f($n) { return $n ? f($n - 1) + 1 : 0; } new Fiber(fn() => print f(500000))->start();",
        0,
        "500000",
    );
}

#[test]
fn nesting_is_compiled_or_refused() {
    check("$x = 0; eval('if ($x);' . str_repeat('else if ($x);', 1500) . 'else echo \"last\";');", 0, "last");
    let deep = "eval('echo ' . str_repeat('(', 20000) . 1 . str_repeat(')', 20000) . ';')";
    check(&format!("{deep};"), 255, "Try splitting expression");
    check(&format!("new Fiber(fn() => {deep})->start();"), 255, "Try splitting expression");
}

#[test]
fn a_cycle_is_found_at_any_depth() {
    let code = "$inner = &$a; for ($i = 0; $i < 100; $i++) { $inner = &$inner[0]; if ($i == 60) $middle = &$inner; }
        $inner = [&$middle]; json_encode($a); echo json_last_error_msg(), '|';
        try { array_walk_recursive($a, fn() => 1); } catch (Error $error) { echo $error->getMessage(); }";
    check(code, 0, "Recursion detected|Recursion detected");
}

#[test]
fn memory_runs_out_inside_one_operation() {
    let start = "ini_set('memory_limit', '16M'); $s = str_repeat('a', 1 << 20); ob_start();";
    let exhausted = "Allowed memory size of 16777216 bytes exhausted";
    check(&format!("{start} serialize(array_fill(0, 100000, $s));"), 255, exhausted);
    check("ini_set('memory_limit', '-1'); ob_start(); str_repeat('ab', 1 << 50);", 255, "Out of memory");
}

#[test]
fn time_runs_out_inside_one_operation() {
    let code = "set_time_limit(1); iterator_count(new InfiniteIterator(new ArrayIterator([1])));";
    check(code, 255, "Maximum execution time of 1 second exceeded");
    let code = "set_time_limit(1); echo 'before'; password_hash('a', PASSWORD_BCRYPT, ['cost' => 31]);";
    let wanted =
        "before\nFatal error: Maximum execution time of 1+2 seconds exceeded (terminated) in Command line code";
    check(code, 124, wanted);
}

#[test]
#[cfg(target_os = "linux")]
fn output_to_a_full_disk_ends_as_in_php() {
    let run = |code| command(code).stdout(File::create("/dev/full").unwrap()).output().unwrap();
    let code = "register_shutdown_function(fn() => fwrite(STDERR, 'status ' . connection_status())); for (;;) echo 1;";
    expect(run(code), 255, "status 1");
    expect(run("@fwrite(STDOUT, 'a') or fwrite(STDERR, error_get_last()['message']);"), 0, "errno=28");
    expect(run("ignore_user_abort(true); echo 1; fwrite(STDERR, 'went on');"), 255, "went on");
}

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// Each of three blocks has many spellings that leave the hash's state the same.
fn colliding_names() -> Vec<String> {
    const SPELLINGS: usize = 32;
    let mix = |state: u64, word: u64| Some((state ^ word).wrapping_mul(GOLDEN)).map(|it| it ^ it >> 29).unwrap();
    let (mut names, mut state) = (vec![String::new()], 48u64.wrapping_mul(0xD6E8_FEB8_6659_FD93));
    for _ in 0..3 {
        let firsts = (10_000_000..).map(|number: u32| <[u8; 8]>::try_from(number.to_string().as_bytes()).unwrap());
        let block = |first: [u8; 8]| Some([first, mix(state, u64::from_le_bytes(first)).to_le_bytes()].concat());
        let is_plain = |bytes: &Vec<u8>| bytes.iter().all(|byte| (1..128).contains(byte) && !b"\n [.".contains(byte));
        let blocks: Vec<_> =
            firsts.filter_map(block).filter(is_plain).take(SPELLINGS).flat_map(String::from_utf8).collect();
        names = names.iter().flat_map(|name| blocks.iter().map(move |block| format!("{name}{block}"))).collect();
        state = 0;
    }
    assert!(names.iter().all(|name| hash_bytes(name.as_bytes()) == hash_bytes(names[0].as_bytes())));
    names
}

fn colliding_integers() -> Vec<String> {
    let inverse = (0..6).fold(1u64, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(GOLDEN.wrapping_mul(guess))));
    let top_half = |number: u64| (number % 512).wrapping_mul(inverse) % (1 << 25) + (number / 512) * (1 << 25);
    let keys = (0..1 << 15).map(|number| (top_half(number) << 32) as i64);
    keys.inspect(|&key| assert_eq!(hash_int(key) & 0xFFFF, 0)).map(|key| key.to_string()).collect()
}

/// With one long chain, this would take some billions of comparisons and meet the time limit.
#[test]
fn colliding_keys_are_as_good_as_any() {
    for keys in [colliding_names(), colliding_integers()] {
        fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join("colliding-keys"), keys.join("\n")).unwrap();
        let code = "$keys = explode(\"\\n\", file_get_contents('colliding-keys')); $table = array_flip($keys);
            parse_str(http_build_query($table), $parsed);
            $json = json_encode($table);
            echo (int) ($parsed == $table), (int) (json_decode($json, true) === $table), count((array) json_decode($json));
            foreach ($keys as $key) unset($table[$key]);
            echo ' ', count($table);";
        expect(command(code).args(["-d", "max_input_vars=99999"]).output().unwrap(), 0, "1132768 0");
    }
}
