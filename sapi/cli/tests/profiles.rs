//! `--profile` and its kin, as a user meets them.
//!
//! Nothing here depends on speed: a script spins or sleeps through hundreds of ticks where it must be seen.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

const MODES: [&str; 2] = ["--jit=off", "--jit=eager"];
const SPIN: &str = "<?php function spin() { for ($i = 0; $i < 1000000; $i++); }\n";

struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Folder {
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("profiles").join(name);
        _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        Folder(path)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_phpr"));
        command.args(arguments).current_dir(&self.0).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Runs `code` as `main.php`, and gives its profile in the format of `name`.
    fn profile(&self, name: &str, options: &[&str], code: &str) -> (Output, String) {
        self.write("main.php", code);
        let flag = format!("--profile={name}");
        (self.run(&[options, &[&flag, "--profile-rate=5000", "main.php"]].concat()), self.read(name))
    }
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[track_caller]
fn assert_has_stack(folded: &str, stack: &str) {
    assert!(folded.lines().any(|line| line.rsplit_once(' ').unwrap().0 == stack), "no {stack} in\n{folded}");
}

fn report_data(page: &str) -> Value {
    let start = page.split_once("id=\"data\">").unwrap().1;
    serde_json::from_str(start.split_once("</script>").unwrap().0).unwrap()
}

/// The tiers in which a function has time of its own.
fn tiers_of<'a>(data: &'a Value, name: &str) -> Vec<&'a str> {
    let function = data["functions"].as_array().unwrap().iter().find(|function| function["name"] == name);
    let times = function.unwrap_or_else(|| panic!("no {name}"))["own"].as_array().unwrap().iter().enumerate();
    times.filter(|(_, time)| **time != 0).map(|(tier, _)| data["tiers"][tier]["name"].as_str().unwrap()).collect()
}

#[test]
fn stacks_are_php_stacks() {
    let folder = Folder::new("stacks");
    folder.write("part.php", "<?php nap();");
    let code = "<?php function nap() { usleep(30000); }
        class Shop { function open() { nap(); } }
        function items() { yield 1; nap(); yield 2; }
        for ($round = 0; $round < 4; $round++) {
            (new Shop)->open();
            array_map(fn() => nap(), [1]);
            foreach (items() as $item);
            include 'part.php';
            (new Fiber('nap'))->start();
        }";
    for mode in MODES {
        let (_, folded) = folder.profile("p.folded", &[mode, "--profile-clock=wall"], code);
        for caller in ["Shop::open", "array_map;{closure:main.php:6}", "items", "{file:part.php}"] {
            assert_has_stack(&folded, &format!("{{main}};{caller};nap;usleep"));
        }
        assert_has_stack(&folded, "{fiber};nap;usleep");
    }
}

#[test]
fn inlined_frames_are_rebuilt_and_tiers_are_told_apart() {
    let folder = Folder::new("tiers");
    let code = "<?php function inner($x) { for ($i = 0; $i < 50; $i++) $x = ($x * 31 + $i) % 65521; return $x; }
        function middle($x) { return inner($x) + 1; }
        function outer() { for ($x = $n = 0; $n < 40000; $n++) $x = middle($x); }
        outer();
        for ($n = 0; $n < 20; $n++) md5(str_repeat('x', 1 << 20));
        for ($n = 0; $n < 40000; $n++) { $cycle = new stdClass; $cycle->self = $cycle; }
        eval(str_repeat('if ($n < 0) echo $n + 1;', 5000));";
    for mode in MODES {
        let (_, folded) = folder.profile("p.folded", &[mode], code);
        assert_has_stack(&folded, "{main};outer;middle;inner");
        let data = report_data(&folder.profile("p.html", &[mode], code).1);
        assert_eq!(tiers_of(&data, "inner").contains(&"native"), mode == "--jit=eager" && cfg!(feature = "jit"));
        assert_eq!(tiers_of(&data, "md5"), ["built-in"]);
        assert_eq!(tiers_of(&data, "{compile}"), ["compiling"]);
        assert_eq!(tiers_of(&data, "{collect cycles}"), ["collecting"]);
    }
}

#[cfg(feature = "jit")]
#[test]
fn exits_name_the_variable_and_its_types() {
    let code = "<?php function total($prices) { $total = 0;
        foreach ($prices as $price)
            $total += $price;
        }
        total([...range(1, 99), 0.5]);
        for ($power = 1, $i = 0; $i < 70; $i++) $power *= 2;";
    let data = report_data(&Folder::new("exits").profile("p.html", &["--jit=eager"], code).1);
    let exits: Vec<_> =
        data["traces"].as_array().unwrap().iter().flat_map(|trace| trace["exits"].as_array().unwrap()).collect();
    for (variable, line) in [("price", 2), ("power", 6)] {
        let words = format!("`${variable}` changes from int to float here");
        let is_it = |exit: &&Value| exit["line"] == line && exit["explanation"].as_str().unwrap().starts_with(&words);
        assert!(exits.iter().any(is_it), "no {words} in {exits:#?}");
    }
}

#[test]
fn the_profile_is_written_however_the_script_ends() {
    let folder = Folder::new("endings");
    for (ending, status) in [("exit(7);", 7), ("throw new Exception;", 255), ("str_repeat('x', 1 << 40);", 255)] {
        for mode in MODES {
            let code = format!("<?php usleep(50000); {ending}");
            let (run, folded) = folder.profile("p.folded", &[mode, "--profile-clock=wall"], &code);
            assert_eq!(run.status.code(), Some(status));
            assert_has_stack(&folded, "{main};usleep");
        }
    }
}

#[test]
fn ctrl_c_writes_the_profile_and_ends_the_script() {
    let folder = Folder::new("interrupted");
    for (endless, mode) in [("while (true);", MODES[0]), ("while (true);", MODES[1]), ("fgets(STDIN);", MODES[0])] {
        let code = format!("usleep(50000); echo \"ready\\n\"; flush(); {endless}");
        let mut command = folder.command(&[mode, "--profile=p.folded", "--profile-clock=wall", "-r", &code]);
        // SAFETY: `signal` may be called after a fork. A background job would inherit SIGINT as ignored.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut child = command.spawn().unwrap();
        let _open_input = child.stdin.take();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        // SAFETY: the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(child.id() as i32, libc::SIGINT) };
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGINT));
        assert_has_stack(&folder.read("p.folded"), "{main};usleep");
    }
}

#[test]
fn sleeps_and_reads_do_not_end_early() {
    let code = "$start = hrtime(true); usleep(50000); var_dump(hrtime(true) - $start >= 5e7); echo fgets(STDIN);";
    let mut child = Folder::new("waits").command(&["--profile=p.folded", "-r", code]).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(output.next().unwrap(), "bool(true)");
    std::thread::sleep(std::time::Duration::from_millis(50));
    child.stdin.take().unwrap().write_all(b"late\n").unwrap();
    assert_eq!(output.next().unwrap(), "late");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_deep_stack_keeps_its_innermost_frames() {
    let code = "<?php function down($n) { $n ? down($n - 1) : usleep(50000); } down(5000);";
    for mode in MODES {
        let (_, folded) = Folder::new("deep").profile("p.folded", &[mode, "--profile-clock=wall"], code);
        assert_has_stack(&folded, &format!("{{truncated}};{}usleep", "down;".repeat(255)));
    }
}

#[test]
fn bad_requests_are_refused_before_the_script_starts() {
    let folder = Folder::new("refusals");
    for (flag, complaint) in [
        ("--profile=p.txt", "must end in .html"),
        ("--profile=", "must end in .html"),
        ("--profile=missing/p.html", "cannot write the profile"),
        ("--profile-rate=0", "from 1 to 10000"),
        ("--profile-rate=50", "need --profile"),
        ("--profile-clock=sun", "cpu, wall"),
    ] {
        let run = folder.run(&[flag, "-r", "echo 'ran';"]);
        assert_eq!((run.status.code(), text(&run.stdout)), (Some(1), ""));
        assert!(text(&run.stderr).contains(complaint), "{flag}: {}", text(&run.stderr));
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let (folder, file) = (Folder::new("names"), "<b>&\"';\n.php");
    folder.write(file, "<?php usleep(50000);");
    let code = "<?php include \"<b>&\\\"';\\n.php\";";
    let [folded, svg, json, html] =
        ["p.folded", "p.svg", "p.json", "p.html"].map(|name| folder.profile(name, &["--profile-clock=wall"], code).1);
    assert_has_stack(&folded, "{main};{file:<b>&\"'\u{FF1B}\u{FFFD}.php};usleep");
    assert!(svg.contains("{file:&lt;b&gt;&amp;") && !svg.contains("<b>") && !html.contains("<b>"));
    let (name, json) = (format!("{{file:{file}}}"), serde_json::from_str::<Value>(&json).unwrap());
    for functions in [&json["shared"]["frames"], &report_data(&html)["functions"]] {
        assert!(functions.as_array().unwrap().iter().any(|function| function["name"] == name));
    }
}

#[test]
fn a_script_with_no_samples_has_a_profile() {
    let folder = Folder::new("empty");
    for (name, start) in [("p.svg", "<"), ("p.html", "<!DOCTYPE"), ("p.json", "{")] {
        assert!(folder.run(&[&format!("--profile={name}"), "--profile-rate=1", "-r", ""]).status.success());
        assert!(folder.read(name).starts_with(start));
    }
}

#[test]
fn two_profiles_make_a_differential_graph() {
    let folder = Folder::new("difference");
    folder.write("before.folded", "{main};slower 100\n{main};faster 300\n");
    folder.write("after.folded", "{main};slower 300\n{main};faster 100\n");
    assert!(folder.run(&["--profile-diff", "before.folded", "after.folded", "d.svg"]).status.success());
    let svg = folder.read("d.svg");
    assert!(svg.contains("slower (300 µs, 75.00%; +50.00%)") && svg.contains("faster (100 µs, 25.00%; -50.00%)"));
    for wrong in [SPIN, "", "a 18446744073709551615\n"] {
        folder.write("wrong.folded", wrong);
        assert_eq!(folder.run(&["--profile-diff", "wrong.folded", "after.folded", "d.svg"]).status.code(), Some(1));
    }
}

#[cfg(feature = "jit")]
#[test]
fn the_perf_map_names_traces() {
    let folder = Folder::new("perf");
    folder.write("main.php", &format!("{SPIN} spin(); echo 'done';"));
    let child = folder.command(&["--jit=eager", "--jit-perf-map", "main.php"]).spawn().unwrap();
    let path = format!("/tmp/perf-{}.map", child.id());
    assert_eq!(text(&child.wait_with_output().unwrap().stdout), "done");
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let words: Vec<_> = map.lines().next().unwrap().splitn(3, ' ').collect();
    assert!(words[..2].iter().all(|number| usize::from_str_radix(number, 16).is_ok_and(|number| number > 0)));
    assert!(words[2].starts_with("trace spin() at "), "{map}");
}
