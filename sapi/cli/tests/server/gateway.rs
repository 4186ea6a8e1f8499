//! Requests over FastCGI.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

use crate::fastcgi::{exchange, read_record, receive, record, request};
use crate::harness::{PHPR, Scratch, Server, eventually, running};

#[test]
fn a_script_sees_the_variables_and_answers_with_cgi_headers() {
    let server = Server::fpm(&[]);
    let mut socket = server.socket();
    let code = "http_response_code(404); setcookie('a', 'b'); error_log('noted');
        echo json_encode([PHP_SAPI, strlen($_POST['long']), $_COOKIE, $_SERVER['PHP_SELF'], $_SERVER['FCGI_ROLE'], $_SERVER['FROM_OUTSIDE'],
        getenv('APP_ENV'), getenv('APP_ENV', true), $_ENV['APP_ENV'], getenv('HTTP_PROXY'), getallheaders()['X-One-Two'], basename(getcwd()), filter_input(INPUT_SERVER, 'REQUEST_METHOD')]);";
    let more = [("HTTP_COOKIE", "c=d"), ("APP_ENV", "test"), ("HTTP_PROXY", "forged"), ("HTTP_X_ONE_TWO", "3")];
    socket.write_all(&request(&running(code), &more, &format!("long={}", "x".repeat(2_000_000)))).unwrap();
    let (response, log) = receive(&mut socket).unwrap();
    assert_eq!(response.head[0], "Status: 404 Not Found");
    assert_eq!(response.head[2..], ["Set-Cookie: a=b", "Content-type: text/html; charset=UTF-8"]);
    assert_eq!(
        response.body,
        r#"["fpm-fcgi",2000000,{"c":"d"},"\/run.php","RESPONDER","outer","test",false,"test",false,"3","site","POST"]"#
    );
    assert_eq!(log, "PHP message: noted\n");

    let mut again = |code, more| exchange(&mut socket, &request(&running(code), more, ""));
    assert_eq!(again("echo str_repeat('x', 700000);", &[]).body.len(), 700_000);
    assert_eq!(again("echo 'dropped';", &[("REQUEST_METHOD", "HEAD")]).body, "");
    assert_eq!(again("header('Status: 201 Made'); header('Location: /');", &[]).status, 201);
    assert_eq!(again("ini_set('display_errors', 0); missing();", &[]).status, 500);
    assert_eq!(again("var_dump(getenv('APP_ENV'), $_POST);", &[]).body, "bool(false)\narray(0) {\n}\n");
}

#[test]
fn only_scripts_inside_the_root_are_run() {
    let server = Server::fpm(&[]);
    for (target, status, body) in [
        ("/missing.php", 404, "File not found.\n"),
        ("/note.txt", 403, "Access denied.\n"),
        ("/note.txt/disguised.php", 403, "Access denied.\n"),
        ("/../outside.php", 403, "Access denied.\n"),
        ("/docs", 403, "Access denied.\n"),
        ("/run.php\0.txt", 404, "File not found.\n"),
        ("/docs/../run.php?code=echo 1;", 200, "1"),
        ("/run.php/more?code=echo $_SERVER['SCRIPT_NAME'], ' ', $_SERVER['PATH_INFO'];", 200, "/run.php /more"),
    ] {
        let response = server.fetch(target);
        assert_eq!((response.status, &response.body[..]), (status, body), "{target}");
    }
}

#[test]
fn a_finished_request_is_answered_while_its_script_goes_on() {
    let server = Server::fpm(&[]);
    let (go, done) = (server.scratch.path("go"), server.scratch.path("done"));
    let code = format!(
        "ob_start(); echo 'early'; $answers = [fastcgi_finish_request(), fastcgi_finish_request(), headers_sent()]; echo 'late';
        while (!file_exists('{go}')) usleep(1000); file_put_contents('{done}', json_encode($answers));"
    );
    let mut socket = server.socket();
    assert_eq!(exchange(&mut socket, &request(&running(&code), &[], "")).body, "early");
    fs::write(go, "").unwrap();
    assert_eq!(exchange(&mut socket, &request(&running("echo 'next';"), &[], "")).body, "next");
    assert_eq!(fs::read_to_string(done).unwrap(), "[true,false,true]");
}

#[test]
fn settings_come_from_the_pool_the_web_server_and_the_directory() {
    let server = Server::fpm(&[
        "-d",
        "post_max_size=100",
        "--pool",
        "php_admin_value[memory_limit]=55M",
        "--pool",
        "php_value[error_reporting]=E_ALL & ~E_NOTICE",
    ]);
    let show = "echo json_encode([ini_get('precision'), ini_set('precision', 9), ini_set('memory_limit', '1G'), error_reporting()]);";
    let ask = |target: &str, more, body| exchange(&mut server.socket(), &request(target, more, body));
    assert_eq!(
        ask(&running(show), &[("PHP_VALUE", "precision=5\nhtml_errors=0")], "").body,
        r#"["5","5",false,30711]"#
    );
    assert_eq!(ask(&running(show), &[("PHP_ADMIN_VALUE", "precision=6")], "").body, r#"["6",false,false,30711]"#);
    let body = format!("a={}", "x".repeat(200));
    assert_eq!(ask("/tuned/show.php", &[], &body).body, "0.333 1 55M 200");
    assert_eq!(ask(&running(show), &[], &body).status, 413);
    assert_eq!(ask(&running(show), &[("PHP_VALUE", "post_max_size=150")], &body).status, 413);
    assert_eq!(ask(&running(show), &[], "").body, r#"["14","14",false,30711]"#);
}

#[test]
fn faulty_records_are_answered_or_dropped() {
    let server = Server::fpm(&[]);
    let long = "x".repeat(70_000);
    assert_eq!(exchange(&mut server.socket(), &request("/index.php", &[("HTTP_LONG", &long)], "")).status, 431);
    let begin = |role| record(1, &[0, role, 0, 0, 0, 0, 0, 0]);
    assert_eq!(
        exchange(&mut server.socket(), &[begin(1), record(4, b"\xFF\xFF\xFF\xFF\x01a"), record(4, b"")].concat())
            .status,
        400
    );
    let answer_to = |bytes: &[u8]| {
        let mut socket = server.socket();
        socket.write_all(bytes).and_then(|()| read_record(&mut socket)).ok()
    };
    assert_eq!(answer_to(b"GET / HTTP/1.1\r\n\r\n"), None);
    assert_eq!(answer_to(&begin(2)), Some((3, vec![0, 0, 0, 0, 3, 0, 0, 0])));
    assert_eq!(answer_to(&[begin(1), record(2, b"")].concat()), Some((3, vec![0; 8])));
    assert_eq!(
        answer_to(b"\x01\x09\0\0\0\x11\0\0\x0F\0FCGI_MPXS_CONNS"),
        Some((10, b"\x0F\x01FCGI_MPXS_CONNS0".into()))
    );
    assert_eq!(answer_to(b"\x01\x63\0\0\0\0\0\0"), Some((11, vec![0x63, 0, 0, 0, 0, 0, 0, 0])));
    assert_eq!(server.output_of("echo 'alive';"), "alive");
}

#[test]
fn damaged_requests_never_cost_a_process() {
    let (fpm, http) = (Server::fpm(&[]), Server::http(&["-q"]));
    let parts = "--B\r\nContent-Disposition: form-data; name=\"a[b]\"; filename=\"f\\\"\"\r\n\r\n1\r\n--B\r\nContent-Disposition: x; name='c'\r\n\r\n2\r\n--B--\r\n";
    let kind = "multipart/form-data; boundary=B";
    let chunked = format!(
        "POST /a/%2e%2e/?b[c][]=%4 HTTP/1.1\r\nContent-Type: {kind}\r\nCookie: a=b\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{parts}\r\n0\r\n\r\n",
        parts.len()
    );
    let mut seed = 8u64;
    let mut random = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % below
    };
    for (server, sound) in
        [(&fpm, request("/index.php?a[]=1", &[("CONTENT_TYPE", kind)], parts)), (&http, chunked.into_bytes())]
    {
        for _ in 0..300 {
            let mut damaged = sound.clone();
            (0..=random(3)).for_each(|_| damaged[random(sound.len())] = b"\0\x01\x05\xFF\r\n\"[]%=;\\-f"[random(15)]);
            let mut socket = server.socket();
            _ = socket.write_all(&damaged).and_then(|()| socket.shutdown(std::net::Shutdown::Write));
            assert_ne!(
                socket.read_to_end(&mut Vec::new()).map_err(|error| error.kind()),
                Err(std::io::ErrorKind::WouldBlock)
            );
        }
        assert!(!["panicked", "exited", "was ended"].iter().any(|sign| server.log().contains(sign)));
    }
}

#[test]
fn a_unix_socket_is_made_reclaimed_and_removed() {
    let folder = Scratch::new();
    let path = folder.path("pool.sock");
    drop(std::os::unix::net::UnixListener::bind(&path).unwrap());
    let mut server = Server::start(PHPR, &["--fpm", &path, "--pool", "listen.mode=0604"]);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o604);
    let rival = std::process::Command::new(PHPR).args(["--fpm", &path]).output().unwrap();
    assert!(!rival.status.success() && String::from_utf8_lossy(&rival.stderr).contains("Address already in use"));
    assert_eq!(exchange(&mut UnixStream::connect(&path).unwrap(), &request(&running("echo 1;"), &[], "")).body, "1");
    server.signal(libc::SIGTERM);
    assert!(server.await_exit().success() && !Path::new(&path).exists());
}

#[test]
fn only_allowed_clients_are_served() {
    let server = Server::fpm(&["--pool", "listen.allowed_clients=127.0.0.2"]);
    let mut socket = server.socket();
    assert!(socket.write_all(&request("/index.php", &[], "")).and_then(|()| receive(&mut socket)).is_err());
    assert_eq!(Server::fpm(&["--pool", "listen.allowed_clients=::1, 127.0.0.1"]).output_of("echo 1;"), "1");
}

#[test]
fn the_status_and_ping_pages_tell_of_the_pool() {
    let server = Server::fpm(&["--workers=2", "--pool", "pm.status_path=/status", "--pool", "ping.path=/ping"]);
    assert_eq!(server.fetch("/ping").body, "pong");
    assert!(server.fetch("/status").body.starts_with("pool:                 www\nprocess manager:      static\n"));
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    let status = json(&server.fetch("/status?json&full&\"<").body);
    assert_eq!([&status["accepted conn"], &status["total processes"]], [3, 2]);
    assert!(
        status["processes"].as_array().unwrap().iter().any(|worker| worker["request uri"] == "/status?json&full&\"<")
    );
    assert!(server.fetch("/status?html&full&<b>").body.contains("&amp;&lt;b&gt;</td>"));
    assert!(server.fetch("/status?xml").body.contains("<accepted-conn>5</accepted-conn>"));
    assert!(server.fetch("/status?openmetrics").body.contains("\nphpfpm_total_processes 2\n"));
    let own = eventually("the other worker to rest", || {
        Some(json(&server.output_of("echo json_encode(fpm_get_status());"))).filter(|own| own["active-processes"] == 1)
    });
    assert_eq!((&own["pool"], own["procs"].as_array().unwrap().len()), (&"www".into(), 2));
}
