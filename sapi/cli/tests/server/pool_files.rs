//! php-fpm's files, as people save them.

use std::process::Command;

use phpr_server::Configuration;

use crate::fastcgi::{exchange, request};
use crate::harness::{PHPR, Scratch, Server, running};

const PLAIN: &str = "[www]\nlisten = 9000\nclear_env = no\npm = dynamic\npm.max_children = 5\nenv[A] = b; c\n\
    request_terminate_timeout = 120\nclient.max_body_size = 1048576\nphp_flag[log_errors] = 1\n";

#[test]
fn every_spelling_reads_the_same() {
    let folder = Scratch::new();
    let read = |text: &str| Configuration::read(folder.write("pool.conf", text).as_ref()).unwrap();
    let plain = read(PLAIN);
    assert_eq!((plain.pools[0].most_workers, plain.pools[0].clears_environment), (5, false));
    let decorated = "[www] ; the pool\n\tlisten=\"9000\"  # the port\nclear_env = 'Off'\npm = Dynamic;\n\
        pm.max_children = ${NO_SUCH_VARIABLE:-5}\nenv['A'] = \"b\"\nrequest_terminate_timeout = 2M\n\
        client.max_body_size = 1m\nphp_flag[log_errors] = YES\n; a comment\n# and another";
    for text in
        [decorated.into(), decorated.replace('\n', "\r\n"), PLAIN.replace('\n', "\r"), format!("\u{FEFF}{PLAIN}")]
    {
        assert_eq!(read(&text), plain, "{text:?}");
    }
    assert_eq!(read("[a]\nenv[A] = \" b;\\\"$pool \" ; c").pools[0].environment, [("A".into(), " b;\"a ".into())]);
}

#[test]
fn a_fault_is_told_with_its_line() {
    let folder = Scratch::new();
    for (text, complaint) in [
        (
            &b"[www]\r\n\r\npm.max_children = many\r\n"[..],
            "pool.conf:3: pm.max_children: expected a number, not \"many\"",
        ),
        (b"[www]\nlisten = \"9000\n", "pool.conf:2: a quote is not closed"),
        (b"[www]\nlisten = nowhere\n", "pool.conf:2: listen: \"nowhere\" is not HOST:PORT"),
        (b"[www]\nclear_env = maybe\n", "pool.conf:2: clear_env: expected on or off"),
        (b"[www]\nchroot = /srv\n", "pool.conf:2: chroot: phpr does not support it"),
        (b"[www]\nlisen = 1\n", "pool.conf:2: lisen: there is no such directive"),
        (b"listen = 1\n", "pool.conf:1: listen: there is no such directive outside"),
        (b"[www\n", "pool.conf:1: expected [name]"),
        (b"include = pool.conf\n", "pool.conf:1: files include each other too deeply"),
        (b"\xFF\xFE[\0w\0", "pool.conf:1: the file is in UTF-16"),
        (b"[www]\n", "[pool www] there is no address to listen on"),
        (b"[www]\nlisten = 127.0.0.1:0\nuser = no-such-user\n", "there is no user \"no-such-user\""),
        (b"[www]\nlisten = 127.0.0.1:0\nphp_value[a] = b(\n", "pool.conf:3: a: the value needs quotes"),
    ] {
        let run = Command::new(PHPR).args(["-n", "-y", &folder.write("pool.conf", text)]).output().unwrap();
        let said = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.code() == Some(1) && said.contains(complaint), "{said}");
    }
}

#[test]
fn included_files_make_pools_of_their_own() {
    let folder = Scratch::new();
    for name in ["one", "two"] {
        let listen = folder.path("$pool.sock");
        let text = format!(
            "[{name}]\nlisten = {listen}\npm.max_children = 1\nenv[NAME] = $pool\nenv[PASSED] = $FROM_OUTSIDE\nslowlog = x\n"
        );
        folder.write(&format!("{name}.pool"), text);
    }
    let server = Server::start(
        PHPR,
        &["--fpm", "-y", &folder.write("main.conf", "[global]\npid = main.pid\ninclude = *.pool\n")],
    );
    server.await_log("two.sock");
    for name in ["one", "two"] {
        let mut socket = std::os::unix::net::UnixStream::connect(folder.path(&format!("{name}.sock"))).unwrap();
        let code = "echo getenv('NAME'), ' ', getenv('PASSED'), ' ', json_encode(getenv('FROM_OUTSIDE'));";
        assert_eq!(exchange(&mut socket, &request(&running(code), &[], "")).body, format!("{name} outer false"));
    }
    assert!(std::fs::read_to_string(folder.path("main.pid")).unwrap().parse::<u32>().is_ok());
    assert!(server.log().contains("one.pool:6: slowlog has no effect"));
}
