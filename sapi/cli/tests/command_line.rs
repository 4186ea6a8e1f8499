//! The command line, as a user meets it.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_phpr"));
    command.args(arguments).current_dir(env!("CARGO_TARGET_TMPDIR"));
    command
}

fn phpr_with_input(arguments: &[&str], input: &str) -> Run {
    let mut child =
        command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn phpr(arguments: &[&str]) -> Run {
    phpr_with_input(arguments, "")
}

fn script(name: &'static str, text: &str) -> &'static str {
    std::fs::write(PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name), text).unwrap();
    name
}

#[test]
fn words_after_the_script_are_its_own() {
    let file = script("arguments.php", "#!/usr/bin/env phpr\n<?php foreach ($argv as $word) echo \"[$word]\";");
    assert_eq!(phpr(&["-n", file, "-v", "--", "--jit=x"]).stdout, "[arguments.php][-v][--][--jit=x]");
    assert_eq!(phpr(&["-f", file, "--", "-v"]).stdout, "[arguments.php][-v]");
    assert_eq!(phpr(&["-r", "echo $argc, $argv[1];", "--", "-h"]).stdout, "2-h");
}

#[test]
fn a_script_can_come_from_standard_input() {
    assert_eq!(phpr_with_input(&["--", "x"], "<?= $argv[0], ' ', $argv[1];").stdout, "Standard input code x");
}

#[test]
fn settings_have_the_syntax_of_a_settings_file() {
    let code = "echo error_reporting(), ' ', 1 / 3, ' ', ini_get('include_path'), ' ', ini_get('log_errors'), '.';";
    let run = phpr(&[
        "-d",
        "error_reporting=E_ALL & ~E_NOTICE",
        "-dprecision=3",
        "-d",
        "include_path=/a;b",
        "-d",
        "log_errors=Off",
        "-r",
        code,
    ]);
    assert_eq!(run.stdout, "30711 0.333 /a;b .");
    assert_eq!(phpr(&["-c", script("settings.ini", "; short\nprecision = 2\n"), "-r", "echo 1 / 3;"]).stdout, "0.33");
}

#[test]
fn exit_statuses_are_those_of_php() {
    for (code, status) in [("", 0), ("exit(7);", 7), ("exit('x');", 0), ("throw new Error;", 255), ("if (", 255)] {
        assert_eq!(phpr(&["-r", code]).status, status, "{code}");
    }
}

#[test]
fn a_missing_file_is_named() {
    let run = phpr(&["missing.php"]);
    assert_eq!((run.status, run.stderr.as_str()), (1, "Could not open input file: missing.php\n"));
}

#[test]
fn a_wrong_flag_is_explained() {
    for (flag, complaint) in [
        ("--nonsense", "unknown option --nonsense"),
        ("-Z", "unknown option -Z"),
        ("--jit=fast", "--jit= takes one of: tracing, off, eager, stress"),
        ("-d", "-d needs an argument"),
    ] {
        let run = phpr(&[flag]);
        assert_eq!((run.status, run.stderr.lines().next()), (1, Some(format!("phpr: {complaint}").as_str())));
    }
}

#[test]
fn lint_checks_each_file_and_runs_none() {
    let (good, bad) = (script("good.php", "<?php echo 'ran';"), script("bad.php", "<?php echo (;"));
    let run = phpr(&["-l", good, bad]);
    let expected = "No syntax errors detected in good.php\n\n\
        Parse error: syntax error, unexpected token \";\" in bad.php on line 1\nErrors parsing bad.php\n";
    assert_eq!((run.status, run.stdout.as_str()), (255, expected));
    assert_eq!(phpr(&["-l", good]).status, 0);
}

#[test]
fn dumps_go_to_standard_error() {
    for (stage, sign) in [("tokens", "T_ECHO"), ("ast", "Echo"), ("ops", "Echo"), ("opt", "Echo")] {
        let run = phpr(&[&format!("--dump={stage}"), "-r", "echo 1;"]);
        assert_eq!(run.stdout, "1");
        assert!(run.stderr.contains(sign), "{stage}: {}", run.stderr);
    }
}

#[test]
fn version_and_help_succeed() {
    assert!(phpr(&["-v"]).stdout.starts_with("PHP 8.5."));
    assert!(phpr(&["-h"]).stdout.starts_with("Usage: phpr"));
}

#[test]
fn buffered_output_keeps_its_order_with_standard_error() {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let code = "echo 'a'; error_log('b'); echo 'c'; fwrite(STDERR, 'd'); fwrite(STDOUT, 'e'); echo 'f';";
    command(&["-r", code]).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
    let mut both = String::new();
    reader.read_to_string(&mut both).unwrap();
    assert_eq!(both, "ab\ncdef");
}

#[test]
fn a_script_ends_when_its_reader_does() {
    let mut child = command(&["-r", "for (;;) echo 'y';"]).stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(255));
}

#[test]
fn limits_stop_a_runaway_script() {
    let run = phpr(&["-d", "memory_limit=4M", "-r", "for (;;) $all[] = [$argc];"]);
    assert!(
        run.status == 255 && run.stdout.contains("Allowed memory size of 4194304 bytes exhausted"),
        "{}",
        run.stdout
    );
    let run = phpr(&["-d", "max_execution_time=1", "-r", "for (;;);"]);
    assert!(run.status == 255 && run.stdout.contains("Maximum execution time of 1 second exceeded"), "{}", run.stdout);
}

#[test]
fn multibyte_scripts_have_their_strings_in_the_internal_encoding() {
    let file = script("multibyte.php", "<?php declare(encoding='UTF-8'); echo bin2hex(\"表\" . 'ソ');");
    assert_eq!(phpr(&["-d", "zend.multibyte=1", "-d", "default_charset=SJIS", file]).stdout, "955c835c");
    assert_eq!(phpr(&["-d", "zend.multibyte=1", "-d", "default_charset=EUC-JP", file]).stdout, "c9bda5bd");
}

#[test]
fn a_disabled_function_is_absent_and_its_name_is_free() {
    let code = "function strlen($text) { return 'own'; } echo strlen('a'), (int) function_exists('strrev');";
    assert_eq!(phpr(&["-d", "disable_functions=strlen, strrev", "-r", code]).stdout, "own0");
}

#[test]
fn a_script_reads_its_own_options() {
    let code = "echo json_encode([getopt('ab:c::', ['long:', 'flag'], $rest), $rest]);";
    let run = phpr(&["-r", code, "--", "-ab", "one", "-a", "--long=2", "--flag", "-c3", "rest"]);
    assert_eq!(run.stdout, r#"[{"a":[false,false],"b":"one","long":"2","flag":false,"c":"3"},7]"#);
}

#[test]
fn a_warning_cannot_put_markup_into_a_page() {
    let run = phpr(&["-d", "html_errors=1", "-r", "echo []['<i>'];"]);
    assert!(run.stdout.contains("<b>Warning</b>:  Undefined array key \"&lt;i>\" in"), "{}", run.stdout);
}

#[test]
fn real_paths_are_remembered_within_their_settings() {
    // Another process moves the link, so only the settings decide whether that is seen.
    let code = "$link = getcwd() . '/moving-link'; shell_exec('ln -sfn /usr moving-link'); realpath($link);
        shell_exec('ln -sfn /dev moving-link'); sleep((int) $argv[1]); echo realpath($link);";
    for (setting, seconds, expected) in [
        ("realpath_cache_ttl=120", "0", "/usr"),
        ("realpath_cache_ttl=0", "0", "/usr"),
        ("realpath_cache_ttl=1", "2", "/dev"),
        ("realpath_cache_size=0", "0", "/dev"),
        ("open_basedir=/", "0", "/dev"),
    ] {
        assert_eq!(phpr(&["-d", setting, "-r", code, seconds]).stdout, expected, "{setting}");
    }
    let code = "realpath('/dev/null'); realpath('/dev/zero'); echo realpath_cache_size(), json_encode(realpath_cache_get()['/dev']);";
    let run = phpr(&["-d", "realpath_cache_size=120", "-d", "realpath_cache_ttl=0", "-r", code]);
    assert_eq!(run.stdout, r#"111{"key":1.6714068799587893e+19,"is_dir":true,"realpath":"\/dev","expires":-1}"#);
}
