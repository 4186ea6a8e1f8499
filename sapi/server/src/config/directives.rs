//! What the directives of php-fpm's files mean.

use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use super::syntax::{self, Line, Text};
use super::{Address, Configuration, Manager, PhpSetting, Pool, Service};
use crate::log::reason;

const DEEPEST_INCLUSION: usize = 5;
const MOST_WORKERS: usize = 10_000;
/// Leaving these out changes neither what a script does nor what it may do.
const WITHOUT_EFFECT: &str = "access.format access.log access.suppress_path catch_workers_output daemonize \
    decorate_workers_output emergency_restart_interval emergency_restart_threshold events.mechanism log_buffering \
    log_level log_limit pm.max_spawn_rate pm.status_listen process.dumpable process.max process.priority \
    process_control_timeout request_slowlog_timeout request_slowlog_trace_depth \
    request_terminate_timeout_track_finished rlimit_core rlimit_files slowlog syslog.facility syslog.ident \
    systemd_interval";

fn number<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("expected a number, not \"{text}\""))
}

fn worker_count(text: &str) -> Result<usize, String> {
    let count = Some(number(text)?).filter(|count| (1..=MOST_WORKERS).contains(count));
    count.ok_or_else(|| format!("expected a number from 1 to {MOST_WORKERS}"))
}

fn switch(text: &str) -> Result<bool, String> {
    match &text.to_ascii_lowercase()[..] {
        "1" | "on" | "yes" | "true" => Ok(true),
        "0" | "off" | "no" | "false" | "none" | "" => Ok(false),
        _ => Err(format!("expected on or off, not \"{text}\"")),
    }
}

fn scaled(text: &str, units: &[(char, u64)], example: &str) -> Result<u64, String> {
    let lowered = text.to_ascii_lowercase();
    let suffixed = units.iter().find_map(|&(letter, scale)| Some((lowered.strip_suffix(letter)?, scale)));
    let (digits, scale) = suffixed.unwrap_or((&lowered, 1));
    let amount = digits.parse::<u32>().map_err(|_| format!("expected {example}, not \"{text}\""))?;
    Ok(u64::from(amount) * scale)
}

fn duration(text: &str) -> Result<Duration, String> {
    scaled(text, &[('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)], "a time such as 30s or 2m")
        .map(Duration::from_secs)
}

fn size(text: &str) -> Result<u64, String> {
    scaled(text, &[('k', 1 << 10), ('m', 1 << 20), ('g', 1 << 30)], "a size such as 64K or 1G")
}

fn positive<T: PartialEq + Default>(amount: T) -> Result<T, String> {
    if amount == T::default() { Err("it cannot be zero".into()) } else { Ok(amount) }
}

fn unless_empty<T: for<'a> From<&'a str>>(text: &str) -> Option<T> {
    (!text.is_empty()).then(|| text.into())
}

fn page_path(text: &str) -> Result<Option<String>, String> {
    if text.is_empty() || text.starts_with('/') { Ok(unless_empty(text)) } else { Err("it must start with /".into()) }
}

impl Pool {
    fn set_keyed(&mut self, family: &str, key: &str, value: Text, place: &str) -> Result<bool, String> {
        let expression = match family {
            "env" if key.is_empty() => return Err("the variable has no name".into()),
            "env" => {
                let inherited = value.plain.strip_prefix('$').map(|name| std::env::var(name).unwrap_or_default());
                self.environment.push((key.into(), inherited.unwrap_or(value.plain)));
                return Ok(true);
            }
            "php_value" | "php_admin_value" => value.written,
            "php_flag" | "php_admin_flag" => u8::from(switch(&value.plain)?).to_string(),
            _ => return Ok(false),
        };
        let is_locked = family.contains("admin");
        self.settings.push(PhpSetting { name: key.into(), expression, is_locked, place: place.into() });
        Ok(true)
    }

    /// Tells whether there is such a directive.
    pub(super) fn set(&mut self, name: &str, value: Text, place: &str) -> Result<bool, String> {
        let [plain, written] = [value.plain, value.written].map(|text| text.replace("$pool", &self.name));
        if let Some((family, key)) = name.strip_suffix(']').and_then(|name| name.split_once('[')) {
            return self.set_keyed(family.trim(), key.trim().trim_matches(['"', '\'']), Text { plain, written }, place);
        }
        let text = &plain[..];
        match name {
            "listen" => self.address = Some(Address::parse(text)?),
            "listen.backlog" => self.backlog = number(text)?,
            "listen.owner" => self.socket_owner = unless_empty(text),
            "listen.group" => self.socket_group = unless_empty(text),
            "listen.mode" => {
                self.socket_mode = Some(u32::from_str_radix(text, 8).map_err(|_| "expected a mode such as 0660")?);
            }
            "listen.allowed_clients" => {
                let parse = |client: &str| client.parse().map_err(|_| format!("\"{client}\" is not an IP address"));
                let clients = text.split(',').map(str::trim).filter(|client| !client.is_empty());
                self.allowed_clients = clients.map(parse).collect::<Result<_, _>>()?;
            }
            "user" => self.user = unless_empty(text),
            "group" => self.group = unless_empty(text),
            "chdir" => self.directory = unless_empty(text),
            "clear_env" => self.clears_environment = switch(text)?,
            "pm" => {
                self.manager = match &text.to_ascii_lowercase()[..] {
                    "static" => Manager::Static,
                    "dynamic" => Manager::Dynamic,
                    "ondemand" => Manager::OnDemand,
                    _ => return Err(format!("expected static, dynamic or ondemand, not \"{text}\"")),
                }
            }
            "pm.max_children" => self.most_workers = worker_count(text)?,
            "pm.start_servers" => self.first_workers = Some(number(text)?).filter(|&count| count > 0),
            "pm.min_spare_servers" => self.fewest_spare = number::<usize>(text)?.max(1),
            "pm.max_spare_servers" => self.most_spare = number(text)?,
            "pm.process_idle_timeout" => self.spare_lifetime = duration(text)?,
            "pm.max_requests" => self.most_requests = Some(number(text)?).filter(|&count| count > 0),
            "request_terminate_timeout" => {
                self.request_time_limit = Some(duration(text)?).filter(|time| !time.is_zero())
            }
            "security.limit_extensions" => self.script_extensions = text.split_whitespace().map(String::from).collect(),
            "pm.status_path" => self.status_path = page_path(text)?,
            "ping.path" => self.ping_path = page_path(text)?,
            "ping.response" => self.ping_response = plain,
            "client.max_header_size" => self.head_limit = positive(size(text)?)?,
            "client.max_body_size" => self.body_limit = Some(size(text)?).filter(|&size| size > 0).unwrap_or(u64::MAX),
            "client.timeout" => self.client_timeout = positive(duration(text)?)?,
            "chroot" | "prefix" | "apparmor_hat" | "listen.acl_users" | "listen.acl_groups" if !text.is_empty() => {
                return Err("phpr does not support it".into());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// The files that a pattern names, in order. Only its last step may have a star.
fn matching_files(pattern: &Path) -> Vec<PathBuf> {
    let wildcard = pattern.file_name().and_then(|name| name.to_str()?.split_once('*'));
    let (Some((start, end)), Some(directory)) = (wildcard, pattern.parent()) else { return vec![pattern.into()] };
    let is_match =
        |name: &str| !name.starts_with('.') && name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end));
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.filter(|entry| entry.file_name().to_str().is_some_and(is_match)).map(|entry| entry.path()).collect();
    files.sort();
    files
}

#[derive(Default)]
struct FileReader {
    configuration: Configuration,
    /// The index of the pool whose section this is.
    pool: Option<usize>,
    depth: usize,
}

impl FileReader {
    fn enter(&mut self, section: &str) {
        let pools = &mut self.configuration.pools;
        self.pool = (!section.eq_ignore_ascii_case("global")).then(|| {
            pools.iter().position(|pool| pool.name.eq_ignore_ascii_case(section)).unwrap_or_else(|| {
                pools.push(Pool { clears_environment: true, ..Pool::new(section, Service::FastCgi) });
                pools.len() - 1
            })
        });
    }

    fn directive(&mut self, name: &str, value: Text, directory: &Path, place: &str) -> Result<(), String> {
        let path = (!value.plain.is_empty()).then(|| directory.join(&value.plain));
        match (name, self.pool) {
            _ if WITHOUT_EFFECT.split(' ').any(|known| known == name) => {
                self.configuration.notices.push(format!("{place}: {name} has no effect in phpr"));
            }
            ("pid", None) => self.configuration.pid_file = path,
            ("error_log", None) if value.plain == "syslog" => return Err("phpr logs to a file or to stderr".into()),
            ("error_log", None) => self.configuration.log_file = path,
            (_, None) => return Err("there is no such directive outside a pool's [section]".into()),
            (_, Some(pool)) => {
                self.configuration.pools[pool]
                    .set(name, value, place)?
                    .then_some(())
                    .ok_or("there is no such directive")?;
            }
        }
        Ok(())
    }

    fn read(&mut self, path: &Path) -> Result<(), String> {
        let bytes = fs::read(path).map_err(|error| format!("cannot read {}: {}", path.display(), reason(error)))?;
        let lines = syntax::lines(&bytes).map_err(|fault| format!("{}:1: {fault}", path.display()))?;
        let directory = std::path::absolute(path).map_err(reason)?.parent().map(PathBuf::from).unwrap_or_default();
        for (line, number) in lines.iter().zip(1..) {
            let place = format!("{}:{number}", path.display());
            match syntax::parse(line).map_err(|fault| format!("{place}: {fault}"))? {
                Line::Blank => {}
                Line::Section(name) => self.enter(name),
                Line::Directive { name: "include", .. } if self.depth == DEEPEST_INCLUSION => {
                    return Err(format!("{place}: files include each other too deeply"));
                }
                Line::Directive { name: "include", value } => {
                    self.depth += 1;
                    matching_files(&directory.join(value.plain)).iter().try_for_each(|file| self.read(file))?;
                    self.depth -= 1;
                }
                Line::Directive { name, value } => {
                    self.directive(name, value, &directory, &place)
                        .map_err(|fault| format!("{place}: {name}: {fault}"))?;
                }
            }
        }
        Ok(())
    }
}

impl Configuration {
    /// Reads `php-fpm.conf` or a pool file. The error names the line.
    pub fn read(path: &Path) -> Result<Configuration, String> {
        let mut reader = FileReader::default();
        reader.read(path)?;
        if reader.configuration.pools.is_empty() {
            return Err(format!("{}: there is no pool; start one with a line such as [www]", path.display()));
        }
        Ok(reader.configuration)
    }
}
