//! Settings files, the flags that describe the engine, and what it says about extensions that it lacks.

use std::fs;
use std::io::Write;
use std::os::unix::net::UnixDatagram;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A directory of a test's own, in which it runs phpr.
struct Place(PathBuf);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Place {
    fn new(name: &str, files: &[(&str, &str)]) -> Place {
        let root = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("settings").join(name);
        _ = fs::remove_dir_all(&root);
        fs::create_dir_all(&root).unwrap();
        for (path, text) in files {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
        Place(root.canonicalize().unwrap())
    }

    /// The place's path is cut out of what is printed.
    fn run_with(&self, environment: &[(&str, &str)], arguments: &[&str], input: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_phpr"));
        command.args(arguments).current_dir(&self.0).env_remove("PHPRC").env("PHP_INI_SCAN_DIR", "");
        command.envs(environment.iter().copied()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().replace(&format!("{}/", self.0.display()), "");
        Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    fn run(&self, arguments: &[&str]) -> Run {
        self.run_with(&[], arguments, "")
    }
}

#[test]
fn the_settings_file_is_the_first_that_is_named() {
    let place = Place::new(
        "search",
        &[
            ("a/php.ini", "precision=1"),
            ("b/php.ini", "precision=2"),
            ("b/php-cli.ini", "precision=3"),
            ("php.ini", "precision=4"),
        ],
    );
    let code = "echo ini_get('precision'), ' ', php_ini_loaded_file();";
    for (named, flags, expected) in [
        ("a", &[][..], "1 a/php.ini"),
        ("b", &[], "3 b/php-cli.ini"),
        ("b/php.ini", &[], "2 b/php.ini"),
        ("b", &["-c", "a"], "1 a/php.ini"),
        ("b", &["-n"], "14 "),
        ("b", &["-n", "-c", "php.ini"], "4 php.ini"),
        ("a", &["-d", "precision=5"], "5 a/php.ini"),
    ] {
        let run = place.run_with(&[("PHPRC", named)], &[flags, &["-r", code]].concat(), "");
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), (expected, ""), "{named} {flags:?}");
    }
    assert!(place.run(&["-c", "none.ini", "-r", ""]).stderr.contains("no settings file at none.ini"));
}

#[test]
fn scanned_files_are_read_in_order_of_name() {
    let files = [
        ("one/b.ini", "precision=2"),
        ("one/a.ini", "precision=1"),
        ("one/c.txt", "precision=3"),
        ("two/a.ini", "x=1"),
    ];
    let (place, scanned) = (Place::new("scan", &files), [("PHP_INI_SCAN_DIR", "one:two")]);
    assert_eq!(place.run_with(&scanned, &["-r", "echo ini_get('precision');"], "").stdout, "2");
    assert_eq!(place.run_with(&scanned, &["-n", "-r", "echo ini_get('precision');"], "").stdout, "14");
    let twice = place.run_with(&scanned, &["--repeat=2", "-r", "echo php_ini_scanned_files();"], "");
    assert_eq!(twice.stdout, "one/a.ini,\none/b.ini,\ntwo/a.ini\n".repeat(2));
    let expected = "Loaded Configuration File:         \"two/a.ini\"\nScan for additional .ini files in: \"one:two\"\n\
        Additional .ini files parsed:      one/a.ini,\none/b.ini,\ntwo/a.ini\n\n";
    assert_eq!(
        place.run_with(&scanned, &["-c", "two/a.ini", "--ini"], "").stdout.split_once('\n').unwrap().1,
        expected
    );
}

#[test]
fn a_file_means_the_same_however_it_is_spelt() {
    let code = "echo ini_parse_quantity(ini_get('memory_limit')), ' ', ini_get('log_errors'), ' [', ini_get('short_open_tag'), ']';";
    for text in [
        "memory_limit=1G\nlog_errors=1\nshort_open_tag=\n",
        "\u{FEFF}[PHP]\r\n; note\r\n\tmemory_limit = 1024m ; note\r\nlog_errors = YES\r\nshort_open_tag = off",
        "memory_limit = 2M\rmemory_limit = \"1g\"\rlog_errors = On\rshort_open_tag = 'x'\rshort_open_tag = None\r",
    ] {
        let run = Place::new("spelling", &[("php.ini", text)]).run(&["-c", ".", "-r", code]);
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("1073741824 1 []", ""), "{text:?}");
    }
}

#[test]
fn a_mistake_is_reported_with_its_line_and_what_came_before_counts() {
    let place = Place::new("mistake", &[("php.ini", "precision=3\r\n\r\nerror_log = a(b\r\nprecision=4\r\n")]);
    let run = place.run(&["-c", ".", "-r", "echo 1 / 3;"]);
    assert_eq!(
        (run.stdout.as_str(), run.stderr.as_str()),
        ("0.333", "PHP:  syntax error, unexpected '(' in php.ini on line 3\n")
    );
}

#[test]
fn the_cache_does_not_lead_past_open_basedir() {
    let place = Place::new("basedir", &[("outside.php", "<?php echo 'ran ';"), ("inside/empty", "")]);
    let code = "include 'outside.php'; ini_set('open_basedir', 'inside'); var_dump(@include 'outside.php');";
    let run = place.run(&["-d", "opcache.enable_cli=1", "-d", "opcache.file_update_protection=0", "-r", code]);
    assert_eq!(run.stdout, "ran bool(false)\n");
}

#[test]
fn only_an_extension_that_is_absent_cannot_be_loaded() {
    let place = Place::new("loading", &[("php.ini", "extension=json.so\nextension=oci8")]);
    let run = place.run(&["-c", ".", "-r", "echo (int) extension_loaded('oci8');"]);
    assert_eq!(run.stdout.matches("Warning").count(), 1);
    assert!(
        run.stdout.contains("Unable to load dynamic library 'oci8'") && run.stdout.ends_with("\n0"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_script_that_fails_for_want_of_an_extension_is_told_which() {
    let place = Place::new("absent", &[]);
    for (code, note) in [
        ("namespace App; mysqli_connect();", "mysqli_connect() belongs to PHP's mysqli extension"),
        ("class Mine extends NumberFormatter {}", "NumberFormatter belongs to PHP's intl extension"),
        ("try { echo CURLOPT_URL; } catch (Error) { exit(1); }", "CURLOPT_URL belongs to PHP's curl extension"),
    ] {
        assert_eq!(place.run(&["-r", code]).stderr, format!("phpr: {note}, which this build lacks\n"));
    }
    let run = place.run(&["-r", "try { curl_init(); } catch (Error $error) { echo $error->getMessage(); }"]);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("Call to undefined function curl_init()", ""));
    assert_eq!(place.run(&["-r", "misspelt();"]).stderr, "");
}

#[test]
fn flags_describe_the_engine_and_a_script() {
    let place = Place::new("describing", &[("script.php", "<?php /* note */ echo  1;")]);
    for (flags, status, part) in [
        (&["-d", "precision=5", "-i"][..], 0, "\nprecision => 5 => 5\n"),
        (&["-d", "precision=5", "--ini=diff"], 0, "\nprecision: \"14\" -> \"5\"\n"),
        (&["-m"], 0, "\nstandard\n"),
        (&["--ri", "standard"], 0, "\nassert.active => On => On\n"),
        (&["--ri", "none"], 1, "Extension 'none' not present.\n"),
        (&["--rf", "strlen"], 0, "Parameter #0 [ <required> string $string ]"),
        (&["--rf", "Exception::getLine"], 0, "final public method getLine"),
        (&["--rc", "None"], 1, "Exception: Class \"None\" does not exist\n"),
        (&["--re", "json"], 0, "function json_encode"),
        (&["-w", "script.php"], 0, "<?php  echo 1;"),
        (&["-s", "script.php"], 0, "&lt;?php </span><span style=\"color: #FF8000\">/* note */"),
    ] {
        let run = place.run(flags);
        assert!(run.status == status && run.stdout.contains(part), "{flags:?}: {}", run.stdout);
    }
}

#[test]
fn code_can_run_for_each_line_of_input() {
    let place = Place::new("lines", &[("line.php", "<?= strrev($argn);")]);
    let flags = ["-B", "$sum = 0;", "-R", "$sum += $argn * $argi;", "-E", "echo $sum;"];
    assert_eq!(place.run_with(&[], &flags, "5\r\n7").stdout, "19");
    assert_eq!(place.run_with(&[], &["-F", "line.php"], "ab\ncd\n").stdout, "badc");
}

#[test]
fn a_log_entry_has_its_priority_time_and_name() {
    // A socket's path must be short.
    let path = std::env::temp_dir().join(format!("phpr-log-{}", std::process::id()));
    let log = UnixDatagram::bind(&path).unwrap();
    let setting = format!("syslog.socket={}", path.display());
    let code = "syslog(LOG_ERR, 'first'); openlog('own', 0, LOG_MAIL); syslog(LOG_DEBUG, 'second');";
    Place::new("log", &[]).run(&["-d", &setting, "-d", "syslog.facility=local0", "-r", code]);
    fs::remove_file(path).unwrap();
    log.set_nonblocking(true).unwrap();
    for (start, end) in [("<131>", " php: first"), ("<23>", " own: second")] {
        let mut packet = [0; 100];
        let length = log.recv(&mut packet).unwrap();
        let time =
            str::from_utf8(&packet[..length]).unwrap().strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
        assert_eq!(time.map(str::len), Some("Mar  7 09:05:00".len()));
    }
}
