//! What `-S` does that `php -S` does not: keep-alive, limits, and slow clients.

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::harness::{FORM, Server, eventually, get, running, with_body};

#[test]
fn one_connection_carries_every_kind_of_response() {
    let server = Server::http(&[]);
    let mut client = server.connect();
    let whole = client.send(get(&running("echo 'whole';"))).receive();
    assert_eq!((whole.header("Content-Length"), &whole.body[..]), (Some("5"), "whole"));
    let flushed = client.send(get(&running("echo 'a'; flush(); echo str_repeat('b', 600000);"))).receive();
    assert_eq!((flushed.header("Transfer-Encoding"), flushed.body.len()), (Some("chunked"), 600_001));
    assert_eq!(client.send(get(&running("header('Content-Length: 2'); echo 'too long';"))).receive().body, "to");
    assert_eq!(client.send(get(&running("http_response_code(204); echo 'dropped';"))).receive().status, 204);
    assert_eq!(client.send("HEAD /note.txt HTTP/1.1\r\n\r\n").receive_head().header("Content-Length"), Some("11"));
    client.send([get("/note.txt"), with_body("POST /", FORM, "a=1"), get("/empty/<b>")].concat());
    assert_eq!(client.receive().body, "plain text\n");
    assert!(client.receive().body.starts_with("post: {\"a\":\"1\"}"));
    let missing = client.receive();
    assert!(missing.status == 404 && missing.body.contains("/empty/&#60;b&#62;"), "{missing:?}");
    assert_eq!(client.send("DELETE /note.txt HTTP/1.1\r\n\r\n").receive().header("Allow"), Some("GET, HEAD, POST"));
    assert_eq!(client.send(get(&running("header('Content-Length: 9'); echo 'short';"))).receive().body, "short");
    assert!(client.is_closed());
    server.await_log("[405]: DELETE /note.txt");
}

#[test]
fn a_warning_cannot_put_a_clients_tag_in_the_page() {
    assert!(Server::http(&[]).run("echo []['<i>'];").body.contains("Undefined array key \"&lt;i>\""));
}

#[test]
fn nothing_of_a_request_is_left_for_the_next() {
    let look = "echo json_encode([getmypid(), class_exists('Left'), function_exists('left'), defined('LEFT'), isset($left),
        getenv('LEFT'), ini_get('precision'), ini_get('memory_limit'), umask(), getcwd(), ob_get_level(), headers_list(), error_get_last(),
        set_error_handler(null), spl_autoload_functions(), $_COOKIE, date_default_timezone_get(), spl_object_id(new stdClass),
        setlocale(LC_ALL, '0')]);";
    let litter = "class Left {} function left() {} define('LEFT', 1); $left = new Left; putenv('LEFT=1'); ini_set('precision', 3);
        umask(0777); chdir('/'); ob_start(); header('Left: 1'); set_error_handler('left'); spl_autoload_register('left');
        $_COOKIE['left'] = 1; date_default_timezone_set('Asia/Tokyo'); ini_set('memory_limit', '8M'); setlocale(LC_ALL, 'C.utf8');";
    for mode in ["--jit=off", "--jit=eager"] {
        let server = Server::http(&[mode]);
        let clean = server.run(look).body;
        assert!(clean.contains("false,false,false,false,false,\"14\""), "{clean}");
        for (ending, sign) in [
            ("echo 'fine';", "fine"),
            ("missing();", "undefined function"),
            ("for (;;) $all[] = str_repeat('x', 99999);", "exhausted"),
        ] {
            assert!(server.run(&format!("{litter} {ending}")).body.contains(sign));
            assert_eq!(server.run(look).body, clean);
        }
    }
}

#[test]
fn a_large_upload_arrives_whole_and_is_removed_after_a_fatal_error() {
    let server = Server::http(&["-d", "upload_max_filesize=8M"]);
    let contents: String = (0..400_000).map(|number| format!("{number:07}\n")).collect();
    let body = format!("--B\r\nContent-Disposition: form-data; name=f; filename=f\r\n\r\n{contents}\r\n--B--\r\n");
    let code = "$path = $_FILES['f']['tmp_name']; $file = fopen($path, 'r'); fseek($file, 8 * 345678);
        echo filesize($path), ' ', fread($file, 7), \" $path \"; missing();";
    let answer =
        server.ask(with_body(&format!("POST {}", running(code)), "multipart/form-data; boundary=B", &body)).body;
    let words: Vec<_> = answer.split(' ').collect();
    assert_eq!(words[..2], ["3200000", "0345678"]);
    eventually("the upload to go", || (!Path::new(words[2]).exists()).then_some(()));
}

#[test]
fn bad_and_oversized_requests_are_refused() {
    let server = Server::http(&["-d", "max_file_uploads=1", "--pool", "client.max_body_size=9M"]);
    let file = "--B\r\nContent-Disposition: form-data; name=f[]; filename=f\r\n\r\n1\r\n";
    let chunked = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
    for (request, status) in [
        ("\x16\x03\x01 not HTTP".into(), 400),
        ("BREW / HTTP/1.1\r\n\r\n".into(), 501),
        (get("/note.txt%00.php"), 400),
        (get(&format!("/{}", "a".repeat(70_000))), 414),
        (format!("GET / HTTP/1.1\r\nLong: {}\r\n\r\n", "a".repeat(70_000)), 431),
        (format!("GET / HTTP/1.1\r\n{}\r\n", "A: b\r\n".repeat(300)), 431),
        ("POST / HTTP/1.1\r\nContent-Length: 8388609\r\nExpect: 100-continue\r\n\r\n".into(), 413),
        ("PUT / HTTP/1.1\r\nContent-Length: 9437185\r\n\r\n".into(), 413),
        ("PUT / HTTP/1.1\r\nContent-Length: 99999999999999999999999\r\n\r\n".into(), 413),
        ("POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n".into(), 400),
        ("POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab".into(), 400),
        ("POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n".into(), 400),
        (format!("{chunked}FFFFFFFFFFFFFFFF\r\n"), 413),
        (format!("{chunked}1\r\nabc\r\n"), 400),
        (get(&format!("/?{}", "a[]=1&".repeat(1001))), 400),
        (get(&format!("/?a{}=1", "[]".repeat(65))), 400),
        (with_body("POST /", "multipart/form-data; boundary=B", &format!("{file}{file}--B--\r\n")), 413),
    ] {
        let response = server.ask(&request);
        assert_eq!(response.status, status, "{:.60}", request);
        assert!(response.body.contains(&format!("<title>{status} ")));
    }
    assert_eq!(server.ask(get(&format!("/?{}", "a[]=1&".repeat(1000)))).status, 200);
    server.await_log("Input variables exceeded 1000");
}

#[test]
fn slow_clients_do_not_hold_the_only_worker() {
    let server = Server::http(&[]);
    let mut idle = server.connect();
    idle.send(get("/note.txt")).receive();
    let mut heads: Vec<_> = (0..20).map(|_| server.connect()).collect();
    heads.iter_mut().for_each(|client| _ = client.send("GET /note.txt HTTP/1.1\r\nHo"));
    let mut uploader = server.connect();
    uploader
        .send(format!("POST / HTTP/1.1\r\nContent-Type: {FORM}\r\nContent-Length: 3\r\nExpect: 100-continue\r\n\r\n"));
    assert_eq!(uploader.receive_head().status, 100);
    let mut reader = server.connect();
    reader.send(get(&running(
        "for ($i = 0; $i < 20; $i++) echo str_repeat(chr(97 + $i), 1000000); error_log('all written');",
    )));
    server.await_log("all written");

    assert_eq!(server.run("echo 'served';").body, "served");
    let expected: String = (b'a'..b'a' + 20).map(|letter| char::from(letter).to_string().repeat(1_000_000)).collect();
    assert!(reader.receive().body == expected);
    assert!(uploader.send("a=1").receive().body.starts_with("post:"));
    heads.iter_mut().for_each(|client| assert_eq!(client.send("st: a\r\n\r\n").receive().status, 200));
    [idle, reader].iter_mut().for_each(|client| assert_eq!(client.send(get("/note.txt")).receive().status, 200));
}

#[test]
fn a_request_may_come_a_byte_at_a_time() {
    let server = Server::http(&[]);
    let mut client = server.connect();
    let request = format!(
        "POST / HTTP/1.1\r\nContent-Type: {FORM}\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\n=1\r\n0\r\nA: b\r\n\r\n"
    );
    for byte in request.bytes() {
        client.0.get_mut().write_all(&[byte]).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(3));
    }
    assert!(client.receive().body.starts_with("post: {\"a\":\"1\"}"));
}

#[test]
fn stalled_clients_are_timed_out() {
    let server = Server::http(&["--pool", "client.timeout=1s"]);
    let [mut head, mut body, mut idle] = [(); 3].map(|()| server.connect());
    head.send("GET / HT");
    body.send("POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\na");
    idle.send(get("/note.txt")).receive();
    assert_eq!([head.receive().status, body.receive().status], [408, 408]);
    assert!(idle.is_closed());
}

#[test]
fn a_script_stops_when_its_client_goes_unless_it_asks_not_to() {
    let server = Server::http(&[]);
    for (ignores, expected) in [(false, "1 cut short"), (true, "1 went on")] {
        let mark = server.scratch.path(&ignores.to_string());
        let code = format!(
            "ignore_user_abort({ignores}); $fate = 'cut short';
            register_shutdown_function(function () use (&$fate) {{ file_put_contents('{mark}', connection_status() . \" $fate\"); }});
            for ($after = 0; $after < 9; $after += connection_aborted()) {{ echo 'x'; flush(); usleep(1000); }} $fate = 'went on';"
        );
        server.connect().send(get(&running(&code))).receive_head();
        assert_eq!(
            eventually("the script to end", || fs::read_to_string(&mark).ok().filter(|text| !text.is_empty())),
            expected
        );
    }
    assert_eq!(server.run("echo connection_status();").body, "0");
}

#[test]
fn a_script_that_computes_too_long_costs_only_its_request() {
    let server = Server::http(&["-d", "max_execution_time=1"]);
    let worker = server.run("echo getmypid();").body;
    assert!(server.run("for (;;);").body.contains("Maximum execution time of 1 second exceeded"));
    assert_eq!(server.run("echo getmypid();").body, worker);
}

#[test]
fn profiles_and_jit_statistics_span_requests() {
    let folder = crate::harness::Scratch::new();
    let mut server = Server::http(&[
        "--jit=eager",
        "--jit-stats",
        "--profile-clock=wall",
        &format!("--profile={}", folder.path("p.folded")),
    ]);
    for name in ["first", "second"] {
        let code = format!(
            "function {name}() {{ for ($i = $sum = 0; $i < 999; $i++) $sum += $i; usleep(30000); return $sum; }} echo {name}();"
        );
        assert_eq!(server.run(&code).body, "498501");
    }
    server.signal(libc::SIGQUIT);
    assert!(server.await_exit().success());
    let profile = fs::read_to_string(folder.path("p.folded")).unwrap();
    assert!(profile.contains(";first;usleep") && profile.contains(";second;usleep"), "{profile}");
    assert!(server.log().contains("traces compiled: ") && !server.log().contains("traces compiled: 0"));
}
