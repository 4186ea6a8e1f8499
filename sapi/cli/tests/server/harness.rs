//! Starting a server, and speaking HTTP to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// Only a fault makes a test wait this long.
pub const DEADLINE: Duration = Duration::from_secs(60);
pub const PHPR: &str = env!("CARGO_BIN_EXE_phpr");

pub fn web_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/web").canonicalize().unwrap()
}

/// An empty folder for the running test, with a path short enough for a socket.
pub struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new() -> Scratch {
        static MADE: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        let number = MADE.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        let path = std::env::temp_dir().join(format!("phpr-test-{}-{number}", std::process::id()));
        fs::create_dir_all(&path).unwrap();
        Scratch(path.canonicalize().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.join(name).display().to_string()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match look() {
            Some(found) => return found,
            None => assert!(start.elapsed() < DEADLINE, "waited in vain for {what}"),
        }
        thread::sleep(Duration::from_millis(10));
    }
}

pub fn signal(process: i32, signal: i32) {
    // SAFETY: it takes only numbers.
    assert_eq!(unsafe { libc::kill(process, signal) }, 0);
}

pub struct Server {
    child: Child,
    pub address: String,
    pub scratch: Scratch,
}

impl Server {
    pub fn start(program: &str, arguments: &[&str]) -> Server {
        let scratch = Scratch::new();
        let mut command = Command::new(program);
        command.arg("-n").args(arguments).current_dir(web_folder()).env("FROM_OUTSIDE", "outer").stdin(Stdio::null());
        let child = command.stderr(fs::File::create(scratch.path("log")).unwrap()).spawn().unwrap();
        let mut server = Server { child, address: String::new(), scratch };
        server.address = eventually("the server to start", || {
            let log = server.log();
            assert_eq!(server.child.try_wait().unwrap(), None, "{log}");
            let rest = log.split_once("(http://").or_else(|| log.split_once("connections on "))?.1;
            Some(rest.split_once([')', '\n'])?.0.into())
        });
        server
    }

    pub fn http(arguments: &[&str]) -> Server {
        Server::start(PHPR, &[&["-S", "127.0.0.1:0", "-t", "site", "--workers", "1"], arguments].concat())
    }

    pub fn fpm(arguments: &[&str]) -> Server {
        Server::start(PHPR, &[&["--fpm", "127.0.0.1:0", "--workers", "1"], arguments].concat())
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.scratch.path("log")).unwrap()
    }

    pub fn await_log(&self, text: &str) {
        eventually(text, || self.log().contains(text).then_some(()));
    }

    pub fn signal(&self, number: i32) {
        signal(self.child.id() as i32, number);
    }

    pub fn await_exit(&mut self) -> ExitStatus {
        eventually("the server to exit", || self.child.try_wait().unwrap())
    }

    pub fn socket(&self) -> TcpStream {
        let socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(DEADLINE)).and_then(|()| socket.set_nodelay(true)).unwrap();
        socket
    }

    pub fn connect(&self) -> Client {
        Client(BufReader::new(self.socket()))
    }

    pub fn ask(&self, request: impl AsRef<[u8]>) -> Response {
        self.connect().send(request).receive()
    }

    pub fn run(&self, code: &str) -> Response {
        self.ask(get(&running(code)))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("The server's log:\n{}", self.log());
        }
        // Its processes follow it.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The target that runs some code.
pub fn running(code: &str) -> String {
    code.bytes().fold("/run.php?code=".into(), |target, byte| target + &format!("%{byte:02X}"))
}

pub fn get(target: &str) -> String {
    format!("GET {target} HTTP/1.1\r\nHost: test\r\n\r\n")
}

pub fn with_body(first_words: &str, content_type: &str, body: &str) -> String {
    format!("{first_words} HTTP/1.1\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

pub const FORM: &str = "application/x-www-form-urlencoded";

#[derive(Debug, Default)]
pub struct Response {
    pub status: u16,
    pub head: Vec<String>,
    pub body: String,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut pairs = self.head.iter().filter_map(|line| line.split_once(':'));
        pairs.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }
}

pub struct Client(pub BufReader<TcpStream>);

impl Client {
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Client {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    pub fn line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.0.read_line(&mut line).unwrap(), 0, "the connection was closed");
        line.trim_end().into()
    }

    pub fn receive_head(&mut self) -> Response {
        let head: Vec<_> = std::iter::repeat_with(|| self.line()).take_while(|line| !line.is_empty()).collect();
        Response { status: head[0].split(' ').nth(1).unwrap().parse().unwrap(), head, body: String::new() }
    }

    fn take(&mut self, length: u64, into: &mut String) {
        self.0.by_ref().take(length).read_to_string(into).unwrap();
    }

    pub fn receive(&mut self) -> Response {
        let mut response = self.receive_head();
        if response.header("Transfer-Encoding").is_none() {
            let length = response.header("Content-Length").map_or(u64::MAX, |digits| digits.parse().unwrap());
            self.take(if matches!(response.status, 204 | 304) { 0 } else { length }, &mut response.body);
            return response;
        }
        while let length @ 1.. = u64::from_str_radix(&self.line(), 16).unwrap() {
            self.take(length, &mut response.body);
            assert_eq!(self.line(), "");
        }
        assert_eq!(self.line(), "");
        response
    }

    pub fn is_closed(&mut self) -> bool {
        self.0.fill_buf().unwrap().is_empty()
    }
}
