//! The server's options on a command line.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use phpr_ext_files::bundle::{self, FileKind};

use super::syntax::{self, Line};
use super::{Address, Configuration, Pool, Service, Site};

/// Options that stand for a directive.
const SHORTHANDS: &[(&str, &str)] = &[
    ("--workers", "pm.max_children"),
    ("--max-requests", "pm.max_requests"),
    ("--request-timeout", "request_terminate_timeout"),
    ("--user", "user"),
];

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    http: Option<String>,
    fast_cgi: Option<String>,
    file: Option<PathBuf>,
    pub document_root: Option<PathBuf>,
    pub router: Option<PathBuf>,
    pub is_quiet: bool,
    /// Each is a line of a pool file, with the option that gave it.
    directives: Vec<(String, String)>,
}

impl Arguments {
    /// If `word` is one of the server's options, takes it, and its value from `rest` unless that is attached.
    pub fn take(&mut self, word: &[u8], rest: &mut &[OsString]) -> Result<bool, String> {
        let (option, attached) = match (word, memchr::memchr(b'=', word)) {
            ([b'-', b'-', ..], Some(equals)) => (&word[..equals], Some(&word[equals + 1..])),
            ([b'-', b'S' | b't' | b'y', _, ..], _) => (&word[..2], Some(&word[2..])),
            _ => (word, None),
        };
        let option = &*String::from_utf8_lossy(option);
        // A pool file says where to listen.
        let stands_alone = attached.is_none() && rest.first().is_none_or(|next| next.as_bytes().starts_with(b"-"));
        let mut value = || {
            let value =
                attached.map(|text| OsStr::from_bytes(text).to_owned()).or_else(|| rest.split_off_first().cloned());
            value.ok_or_else(|| format!("{option} needs an argument"))
        };
        let text = |value: OsString| value.to_string_lossy().into_owned();
        match option {
            "-S" | "--server" => self.http = Some(text(value()?)),
            "-t" | "--docroot" => self.document_root = Some(value()?.into()),
            "--fpm" if stands_alone => self.fast_cgi = Some(String::new()),
            "--fpm" => self.fast_cgi = Some(text(value()?)),
            "-y" | "--fpm-config" => self.file = Some(value()?.into()),
            "--pool" => self.directives.push((text(value()?), option.into())),
            _ => match SHORTHANDS.iter().find(|(known, _)| *known == option) {
                Some((_, directive)) => {
                    self.directives.push((format!("{directive}={}", text(value()?)), option.into()))
                }
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    /// Whether a server is asked for. It is an error to give only its lesser options.
    pub fn asks_for_server(&self) -> Result<bool, String> {
        let is_asked = self.http.is_some() || self.fast_cgi.is_some() || self.file.is_some();
        match self.directives.first() {
            Some((_, option)) if !is_asked => Err(format!("{option} needs -S or --fpm")),
            _ => Ok(is_asked),
        }
    }

    fn site(&self, address: &str) -> Result<Pool, String> {
        let root = self.document_root.as_deref().unwrap_or(Path::new("."));
        let on_disk = || Some(root.canonicalize().ok()?.into_os_string().into_vec());
        let real = bundle::real_path(root.as_os_str().as_bytes(), on_disk);
        let document_root = real.ok_or_else(|| format!("Directory {} does not exist.", root.display()))?;
        if FileKind::of(&document_root) != Some(FileKind::Directory) {
            return Err(format!("{} is not a directory.", root.display()));
        }
        let document_root = OsString::from_vec(document_root).into();
        let router = self.router.as_deref().map(std::path::absolute).transpose().map_err(crate::log::reason)?;
        let mut pool = Pool::new("www", Service::Http(Site { document_root, router, logs_requests: !self.is_quiet }));
        let parsed = Address::parse(address).ok().filter(|_| address.contains(':') && !address.contains('/'));
        pool.address = Some(parsed.ok_or_else(|| format!("Invalid address: {address}"))?);
        let workers = std::env::var("PHP_CLI_SERVER_WORKERS").ok().and_then(|count| count.parse::<u8>().ok());
        pool.most_workers = workers.filter(|&count| count > 0).map_or(pool.most_workers, usize::from);
        Ok(pool)
    }

    /// Reads the pool file afresh, if there is one. The options override what it says.
    pub fn configuration(&self) -> Result<Configuration, String> {
        let lone = |pool| Configuration { pools: vec![pool], ..Configuration::default() };
        let mut address = self.fast_cgi.as_deref().filter(|address| !address.is_empty());
        let file =
            self.file.as_deref().or_else(|| address.take_if(|address| address.ends_with(".conf")).map(Path::new));
        let mut configuration = match (&self.http, file) {
            (Some(_), _) if self.fast_cgi.is_some() || file.is_some() => {
                return Err("give -S or --fpm, not both".into());
            }
            (Some(address), _) => lone(self.site(address)?),
            (None, Some(file)) => Configuration::read(file)?,
            (None, None) => lone(Pool::new("www", Service::FastCgi)),
        };
        for pool in &mut configuration.pools {
            pool.address = address.map(Address::parse).transpose()?.or(pool.address.take());
            for (line, option) in &self.directives {
                let is_known = match syntax::parse(line).map_err(|fault| format!("{option}: {fault}"))? {
                    Line::Directive { name, value } => {
                        pool.set(name, value, option).map_err(|fault| format!("{option}: {fault}"))?
                    }
                    _ => false,
                };
                is_known.then_some(()).ok_or_else(|| format!("{option}: {line} is not a pool's directive"))?;
            }
        }
        Ok(configuration)
    }
}
