//! Web requests as PHP sees them, and HTTP itself, with no operating system.
//!
//! A server, once it has [`EXTENSION`], [`CORE`] and [`SERVER`] in its table, does this for each request:
//!
//! 1. It gives what it has received to an [`http::Scanner`] until that has a whole request.
//! 2. It chooses a script by [`http::Head::path`], and has the head make the [`Request`].
//! 3. It calls [`begin`], runs the script, and calls `Vm::finish_request`. Before the first byte of output its
//!    [`Request::send_headers`] is called, which can use [`http::write_head`].

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod body;
mod cookie;
mod headers;
pub mod http;
mod multipart;
mod pairs;
mod reader;
mod status;
mod superglobals;

use alloc::rc::Rc;

pub use headers::write_gateway_head;
pub use pairs::Pairs;
use phpr_engine::prelude::*;
pub use phpr_ext_runtime::headers::Response;
pub use phpr_ext_runtime::input::Body;
pub use status::Status;
pub use superglobals::begin;

pub struct Request {
    /// The CGI variables, such as `REQUEST_METHOD` and `HTTP_COOKIE`.
    pub variables: Pairs,
    pub origin: Origin,
    pub body: Option<Body>,
    /// Finds the status and headers in `vm.state::<Response>()`.
    pub send_headers: fn(&mut Vm),
}

pub enum Origin {
    /// Straight from a client.
    Http { headers: Pairs },
    /// Through a web server, whose variables are laid over the process's.
    Gateway { environment: Rc<Pairs> },
}

/// How much of a request a server takes in, in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Limits {
    pub head: u64,
    pub body: u64,
    /// The body of a POST is held to this too.
    pub post: u64,
}

impl Limits {
    pub fn for_body(&self, method: &[u8]) -> u64 {
        if method == b"POST" { self.body.min(self.post) } else { self.body }
    }

    /// What [`Self::post`] is under the settings.
    pub fn post_setting(vm: &mut Vm) -> u64 {
        let most = u64::try_from(vm.ini_int("post_max_size")).ok().filter(|&most| most > 0);
        most.filter(|_| vm.ini_bool(REFUSES_EXCESS) && vm.ini_bool("enable_post_data_reading")).unwrap_or(u64::MAX)
    }
}

/// How far the bytes of a request have come.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Progress {
    Incomplete,
    /// The client waits for these bytes. Send them, and ask again.
    Reply(alloc::vec::Vec<u8>),
    /// The request takes this many bytes; any more are the next one's.
    Complete(usize),
    Refused(Status),
}

/// Whether a request that is over an input limit is refused, or cut short with PHP's warning.
const REFUSES_EXCESS: &str = "phpr.refuse_excess_input";

pub static CORE: Extension = Extension {
    name: "Core",
    ini: &[
        ("enable_post_data_reading", Some("1")),
        ("expose_php", Some("1")),
        ("file_uploads", Some("1")),
        ("max_file_uploads", Some("20")),
        ("max_multipart_body_parts", Some("-1")),
        ("post_max_size", Some("8M")),
        ("register_argc_argv", Some("0")),
        ("request_order", None),
        ("upload_max_filesize", Some("2M")),
        ("upload_tmp_dir", None),
    ],
    ini_access: &[
        ("enable_post_data_reading", 6),
        ("expose_php", 4),
        ("file_uploads", 4),
        ("max_file_uploads", 6),
        ("max_multipart_body_parts", 6),
        ("post_max_size", 6),
        ("register_argc_argv", 6),
        ("request_order", 6),
        ("upload_max_filesize", 6),
        ("upload_tmp_dir", 4),
    ],
    ..Extension::EMPTY
};

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![body::request_parse_body, cookie::{setcookie, setrawcookie}],
    ..Extension::EMPTY
};

/// What a command line lacks.
pub static SERVER: Extension = Extension {
    name: "standard",
    functions: functions![headers::{getallheaders, getallheaders as apache_request_headers, apache_response_headers}],
    ini: &[(REFUSES_EXCESS, Some("1"))],
    ini_access: &[(REFUSES_EXCESS, 4)],
    ..Extension::EMPTY
};

/// The request being served, if there is one.
#[derive(Default)]
struct Current(Option<Rc<Request>>);

fn current(vm: &mut Vm) -> Option<Rc<Request>> {
    vm.state::<Current>().0.clone()
}
