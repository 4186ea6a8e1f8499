//! How the master keeps its pool.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::fastcgi::{exchange, receive, request};
use crate::harness::{PHPR, Scratch, Server, eventually, running, signal};

/// Starts a request that waits to be released, and gives its connection and its worker.
fn occupy(server: &Server, name: &str) -> (TcpStream, i32) {
    let (mark, go) = (server.scratch.path(name), server.scratch.path("go"));
    let code =
        format!("file_put_contents('{mark}', getmypid()); while (!file_exists('{go}')) usleep(1000); echo 'released';");
    let mut socket = server.socket();
    socket.write_all(&request(&running(&code), &[], "")).unwrap();
    (socket, eventually("the script to start", || fs::read_to_string(&mark).ok()?.parse().ok()))
}

fn release(server: &Server, sockets: impl IntoIterator<Item = TcpStream>) {
    server.scratch.write("go", "");
    sockets.into_iter().for_each(|mut socket| assert_eq!(receive(&mut socket).unwrap().0.body, "released"));
}

fn queue(server: &Server) -> TcpStream {
    let mut socket = server.socket();
    socket.write_all(&request(&running("echo 'released';"), &[], "")).unwrap();
    socket
}

#[test]
fn a_killed_worker_loses_only_its_request() {
    let server = Server::fpm(&[]);
    let mut kept = server.socket();
    exchange(&mut kept, &request("/index.php", &[], ""));
    let ((mut doomed, worker), waiting) = (occupy(&server, "a"), queue(&server));
    signal(worker, libc::SIGKILL);
    assert!(receive(&mut doomed).is_err());
    release(&server, [waiting]);
    assert_eq!(exchange(&mut kept, &request("/index.php", &[], "")).status, 200);
    server.await_log(&format!("worker {worker} was ended by SIGKILL"));
}

#[test]
fn workers_are_recycled_under_a_kept_connection() {
    let server = Server::fpm(&["--max-requests", "2"]);
    let mut socket = server.socket();
    let workers = [(); 6].map(|()| exchange(&mut socket, &request(&running("echo getmypid();"), &[], "")).body);
    assert!(
        workers.chunks(2).all(|pair| pair[0] == pair[1]) && HashSet::<&String>::from_iter(&workers).len() == 3,
        "{workers:?}"
    );
}

#[test]
fn a_request_that_overruns_is_ended() {
    let server = Server::fpm(&["--request-timeout", "1s"]);
    let (mut socket, _) = occupy(&server, "a");
    assert!(receive(&mut socket).is_err());
    server.await_log("run.php has run for over 1 s");
    assert_eq!(server.output_of("echo 1;"), "1");
}

#[test]
fn draining_answers_all_that_has_come() {
    let mut server = Server::fpm(&[]);
    let (whole, mut halfway) = (request(&running("echo 'released';"), &[], ""), server.socket());
    halfway.write_all(&whole[..20]).unwrap();
    let sockets = [occupy(&server, "a").0, queue(&server), queue(&server)];
    server.signal(libc::SIGQUIT);
    eventually("the doors to close", || TcpStream::connect(&server.address).err());
    release(&server, sockets);
    assert_eq!(exchange(&mut halfway, &whole[20..]).body, "released");
    assert!(server.await_exit().success());
}

#[test]
fn stopping_ends_a_busy_worker() {
    let mut server = Server::fpm(&[]);
    let (mut socket, _) = occupy(&server, "a");
    server.signal(libc::SIGTERM);
    assert!(server.await_exit().success() && receive(&mut socket).is_err());
}

#[test]
fn a_reload_under_load_drops_nothing_and_a_bad_one_changes_nothing() {
    let folder = Scratch::new();
    let configure = |version: &str| {
        folder
            .write("pool.conf", format!("[www]\nlisten = 127.0.0.1:0\npm.max_children = 2\nenv[VERSION] = {version}\n"))
    };
    let server = Server::start(PHPR, &["--fpm-config", &configure("0")]);
    let (slow, is_over) = (occupy(&server, "a").0, AtomicBool::new(false));
    let version = || server.output_of("echo getenv('VERSION');");
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                (0..5000)
                    .take_while(|_| !is_over.load(Ordering::Relaxed))
                    .for_each(|_| assert!(version().parse::<u8>().is_ok()))
            });
        }
        for wanted in ["1", "2", "3"] {
            configure(wanted);
            server.signal(libc::SIGUSR2);
            eventually("the new workers", || (version() == wanted).then_some(()));
        }
        is_over.store(true, Ordering::Relaxed);
    });
    release(&server, [slow]);
    configure("4\nnonsense");
    server.signal(libc::SIGUSR2);
    server.await_log("pool.conf:5: expected name = value");
    eventually("the old workers to go", || (version() == "3").then_some(()));
}

#[test]
fn a_dynamic_pool_grows_and_shrinks() {
    let directives = ["pm=dynamic", "pm.max_children=4", "pm.max_spare_servers=1", "pm.process_idle_timeout=0"];
    let server = Server::fpm(&directives.map(|directive| ["--pool", directive]).concat());
    let total = || server.output_of("echo fpm_get_status()['total-processes'];");
    let sockets = ["a", "b", "c"].map(|name| occupy(&server, name).0);
    assert_eq!(total(), "4");
    release(&server, sockets);
    eventually("the spare workers to go", || (total().as_str() <= "2").then_some(()));
}

#[test]
fn workers_run_as_the_pools_user() {
    let folder = Scratch::new();
    let script = folder.write("who.php", "<?php preg_match_all('/^[UG]id:\\s+\\K.*/m', file_get_contents('/proc/self/status'), $ids); echo join('\t', $ids[0]);");
    [&script, &folder.path("")]
        .iter()
        .for_each(|path| fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap());
    let server = Server::fpm(&["--user", "54321", "--pool", "group=54321"]);
    let ids = exchange(&mut server.socket(), &request("/who.php", &[("SCRIPT_FILENAME", &script)], "")).body;
    // SAFETY: it cannot fail.
    match unsafe { libc::geteuid() } {
        0 => assert_eq!(ids, ["54321"; 8].join("\t")),
        own => assert!(ids.starts_with(&format!("{own}\t")) && server.log().contains("not run as root")),
    }
}
