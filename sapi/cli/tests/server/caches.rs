//! Where a pool's scripts come from: the OPcache, or a built server's image.

use std::collections::HashSet;
use std::process::Command;
use std::{fs, thread};

use crate::fastcgi::{exchange, request};
use crate::harness::{PHPR, Scratch, Server, eventually, get};

fn server(settings: &[&str], workers: &str) -> Server {
    let settings: Vec<_> =
        ["file_update_protection=0"].iter().chain(settings).map(|text| format!("-dopcache.{text}")).collect();
    Server::http(&settings.iter().map(String::as_str).chain(["--workers", workers]).collect::<Vec<_>>())
}

fn count(server: &Server, name: &str) -> u32 {
    server.run(&format!("echo opcache_get_status(false)['opcache_statistics']['{name}'];")).body.parse().unwrap()
}

/// Has each of four workers run `code` at the same moment, and gives their distinct answers.
fn on_every_worker(server: &Server, round: &str, code: &str) -> HashSet<String> {
    let mark = server.scratch.path(round);
    let code = format!("touch('{mark}.' . getmypid()); while (count(glob('{mark}.*')) < 4) usleep(500); {code}");
    thread::scope(|scope| {
        let requests: Vec<_> = (0..4).map(|_| scope.spawn(|| server.run(&code).body)).collect();
        requests.into_iter().map(|request| request.join().unwrap()).collect()
    })
}

#[test]
fn workers_that_miss_together_compile_once_and_all_see_an_invalidation() {
    let server = server(&["validate_timestamps=0"], "4");
    let functions: String =
        (0..500).map(|number| format!("function f{number}($a) {{ return $a + {number}; }}")).collect();
    let file = server.scratch.write("large.php", format!("<?php {functions} echo f499(1);"));
    let (before, include) = (count(&server, "misses"), format!("require '{file}';"));
    assert_eq!(on_every_worker(&server, "first", &include), ["500".into()].into());
    assert_eq!(count(&server, "misses"), before + 1);

    server.scratch.write("large.php", "<?php function f499() { return 'new'; } echo f499();");
    assert_eq!(on_every_worker(&server, "second", &include), ["500".into()].into());
    server.run(&format!("opcache_invalidate('{file}');"));
    assert_eq!(on_every_worker(&server, "third", &include), ["new".into()].into());
    assert_eq!(count(&server, "misses"), before + 2);
}

#[test]
fn a_changed_file_replaces_the_code_that_traces_had_inlined() {
    let server = server(&["revalidate_freq=0", "jit=tracing"], "1");
    let caller = "<?php require __DIR__ . '/step.php';
        for ($i = $sum = 0; $i < 20000; $i++) $sum += Step::size() + step(); echo $sum;";
    let caller = server.scratch.write("caller.php", caller);
    for size in [1, 2, 1] {
        let step = format!(
            "<?php class Step {{ static function size() {{ return {size}; }} }} function step() {{ return {size}; }}"
        );
        server.scratch.write("step.php", step);
        for _ in 0..3 {
            assert_eq!(server.run(&format!("require '{caller}';")).body, (40000 * size).to_string());
        }
    }
}

#[test]
fn the_cache_outlives_its_workers_but_not_a_reload() {
    let server = Server::http(&["-dopcache.file_update_protection=0", "--max-requests", "1"]);
    assert_eq!([(); 3].map(|()| count(&server, "misses")), [1; 3]);
    assert_eq!(count(&server, "hits"), 3);
    server.signal(libc::SIGUSR2);
    eventually("an empty cache", || (count(&server, "hits") == 0).then_some(()));
}

#[test]
fn a_worker_is_replaced_once_it_has_wasted_its_share() {
    let server = server(&["revalidate_freq=0", "memory_consumption=8", "max_wasted_percentage=1"], "1");
    let workers: Vec<_> = (0..12)
        .map(|version| {
            let file = server.scratch.write("changing.php", format!("<?php return '{version:30000}';"));
            let answer = server.run(&format!("echo (int) require '{file}', ' ', getmypid();")).body;
            answer.strip_prefix(&format!("{version} ")).unwrap().to_owned()
        })
        .collect();
    assert_eq!(workers[0], workers[2]);
    eventually("another worker", || (server.run("echo getmypid();").body != workers[0]).then_some(()));
}

#[test]
fn every_request_has_the_preloaded_classes_afresh() {
    let scratch = Scratch::new();
    let code =
        "<?php class Counter { static $n = 0; } function next_one() { static $m = 0; return ++$m . ++Counter::$n; }
        next_one(); echo 'said while preloading';";
    let server = server(&[&format!("preload={}", scratch.write("preload.php", code))], "1");
    for _ in 0..3 {
        assert_eq!(server.run("echo next_one(), next_one(), ini_get('max_execution_time');").body, "112230");
    }
    server.await_log("said while preloading");
}

#[test]
fn a_built_server_answers_from_its_image() {
    let (sources, output) = (Scratch::new(), Scratch::new());
    let index = sources.write("index.php", "<?php require __DIR__ . '/lib.inc'; echo greet($_GET['name']), PHP_SAPI;");
    sources.write("lib.inc", "<?php function greet($name) { return \"Hello, $name, from \"; }");
    let (style, app) = (sources.write("style.css", "a { }"), output.path("app"));
    let words = ["--build", &index, "--server", "--no-cache", "--include", &style, "-o", &app];
    assert!(Command::new(PHPR).args(words).status().unwrap().success());
    fs::remove_dir_all(&sources.0).unwrap();

    let http = Server::start(&app, &["-S", "127.0.0.1:0", "--workers", "1"]);
    assert_eq!(http.ask(get("/?name=A")).body, "Hello, A, from cli-server");
    assert_eq!(http.ask(get("/any/route?name=B")).body, "Hello, B, from cli-server");
    let file = http.ask(get("/style.css"));
    assert_eq!((file.header("Content-Type"), &file.body[..]), (Some("text/css; charset=UTF-8"), "a { }"));

    let gateway = Server::start(&app, &["--fpm", "127.0.0.1:0", "--workers", "1"]);
    let call = request("/index.php?name=C", &[("SCRIPT_FILENAME", &index)], "");
    assert_eq!(exchange(&mut gateway.socket(), &call).body, "Hello, C, from fpm-fcgi");

    let refusal = Command::new(&app).args(["-r", "echo 1;"]).output().unwrap();
    assert!(!refusal.status.success() && String::from_utf8(refusal.stderr).unwrap().contains("this is a server"));
}
