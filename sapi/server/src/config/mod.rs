//! What to serve and how, from the command line or from php-fpm's files.

mod arguments;
mod directives;
mod syntax;

use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use arguments::Arguments;

#[derive(Clone, PartialEq, Debug, Default)]
pub struct Configuration {
    pub pools: Vec<Pool>,
    pub pid_file: Option<PathBuf>,
    /// Takes the place of standard error.
    pub log_file: Option<PathBuf>,
    /// For the log: directives that were understood, and that do nothing here.
    pub notices: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Address {
    /// The host as it was written, with the brackets of an IPv6 address.
    Tcp {
        host: String,
        port: u16,
    },
    Unix(PathBuf),
}

#[derive(Clone, PartialEq, Debug)]
pub enum Service {
    FastCgi,
    Http(Site),
}

#[derive(Clone, PartialEq, Debug)]
pub struct Site {
    /// Absolute, as the next is.
    pub document_root: PathBuf,
    pub router: Option<PathBuf>,
    pub logs_requests: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Manager {
    Static,
    Dynamic,
    OnDemand,
}

/// A `php_value` or one of its kin.
#[derive(Clone, PartialEq, Debug)]
pub struct PhpSetting {
    pub name: String,
    /// In the syntax of `php.ini`.
    pub expression: String,
    /// Scripts cannot change it.
    pub is_locked: bool,
    /// The file and line, for messages.
    pub place: String,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Pool {
    pub name: String,
    pub service: Service,

    pub address: Option<Address>,
    pub backlog: i32,
    pub socket_owner: Option<String>,
    pub socket_group: Option<String>,
    pub socket_mode: Option<u32>,
    /// Empty for anyone.
    pub allowed_clients: Vec<IpAddr>,

    pub user: Option<String>,
    pub group: Option<String>,
    pub directory: Option<PathBuf>,
    pub clears_environment: bool,
    pub environment: Vec<(String, String)>,
    pub settings: Vec<PhpSetting>,

    pub manager: Manager,
    pub most_workers: usize,
    pub first_workers: Option<usize>,
    pub fewest_spare: usize,
    pub most_spare: usize,
    pub spare_lifetime: Duration,
    pub most_requests: Option<u64>,
    pub request_time_limit: Option<Duration>,

    /// Empty for any.
    pub script_extensions: Vec<String>,
    pub status_path: Option<String>,
    pub ping_path: Option<String>,
    pub ping_response: String,

    pub head_limit: u64,
    pub body_limit: u64,
    pub client_timeout: Duration,
}

impl Pool {
    pub fn new(name: &str, service: Service) -> Pool {
        Pool {
            name: name.into(),
            service,
            address: None,
            backlog: -1,
            socket_owner: None,
            socket_group: None,
            socket_mode: None,
            allowed_clients: Vec::new(),
            user: None,
            group: None,
            directory: None,
            clears_environment: false,
            environment: Vec::new(),
            settings: Vec::new(),
            manager: Manager::Static,
            most_workers: std::thread::available_parallelism().map_or(1, usize::from).max(2),
            first_workers: None,
            fewest_spare: 1,
            most_spare: usize::MAX,
            spare_lifetime: Duration::from_secs(10),
            most_requests: None,
            request_time_limit: None,
            script_extensions: vec![".php".into()],
            status_path: None,
            ping_path: None,
            ping_response: "pong".into(),
            head_limit: 64 << 10,
            body_limit: 1 << 30,
            client_timeout: Duration::from_secs(30),
        }
    }
}

impl Address {
    /// `HOST:PORT`, a port alone for every interface, or the path of a Unix socket.
    pub fn parse(text: &str) -> Result<Address, String> {
        if let Some(path) = text.strip_prefix("unix:").or_else(|| text.contains('/').then_some(text)) {
            return std::path::absolute(Path::new(path)).map(Address::Unix).map_err(crate::log::reason);
        }
        let (host, port) = text.rsplit_once(':').unwrap_or(("*", text));
        let port = port.parse().map_err(|_| format!("\"{text}\" is not HOST:PORT, a port or a socket's path"))?;
        Ok(Address::Tcp { host: if matches!(host, "" | "*") { "0.0.0.0" } else { host }.into(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Address::Tcp { host, port } => write!(f, "{host}:{port}"),
            Address::Unix(path) => path.display().fmt(f),
        }
    }
}
