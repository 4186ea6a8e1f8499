//! Asking the configured name servers.

use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream, UdpSocket};
use std::time::{Duration, Instant};

use phpr_engine::prelude::*;

use super::record::{self, TypeCode};

const PORT: u16 = 53;
const HEADER_LENGTH: usize = 12;

#[derive(PartialEq)]
pub enum Miss {
    NoSuchRecord,
    Temporary,
    Permanent,
}

pub struct Resolver {
    servers: Vec<SocketAddr>,
    domains: Vec<String>,
    /// A name with fewer dots is tried under the domains first.
    least_dots: usize,
    timeout: Duration,
    attempts: usize,
}

impl Resolver {
    pub fn configured(vm: &mut Vm) -> Resolver {
        let text = vm.ini("phpr.resolv_conf").and_then(|path| vm.host.read_file(&path).ok()).unwrap_or_default();
        let mut resolver =
            Resolver { servers: vec![], domains: vec![], least_dots: 1, timeout: Duration::from_secs(5), attempts: 2 };
        for line in String::from_utf8_lossy(&text).lines() {
            let mut words = line.split_whitespace();
            match words.next() {
                Some("nameserver") => resolver.servers.extend(words.next().and_then(|server| {
                    server.parse().or_else(|_| server.parse().map(|ip| SocketAddr::new(ip, PORT))).ok()
                })),
                Some("search" | "domain") => resolver.domains = words.map(String::from).collect(),
                Some("options") => words.for_each(|option| resolver.set(option)),
                _ => {}
            }
        }
        if resolver.servers.is_empty() {
            resolver.servers.push((Ipv4Addr::LOCALHOST, PORT).into());
        }
        resolver
    }

    fn set(&mut self, option: &str) {
        match option.split_once(':').map(|(name, value)| (name, value.parse::<usize>())) {
            Some(("ndots", Ok(dots))) => self.least_dots = dots,
            Some(("timeout", Ok(seconds))) => self.timeout = Duration::from_secs(seconds.clamp(1, 30) as u64),
            Some(("attempts", Ok(attempts))) => self.attempts = attempts.clamp(1, 5),
            _ => {}
        }
    }

    fn over_udp(&self, server: SocketAddr, query: &[u8]) -> io::Result<Vec<u8>> {
        let anywhere: IpAddr =
            if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        let (socket, start, mut reply) = (UdpSocket::bind((anywhere, 0))?, Instant::now(), vec![0; 1 << 16]);
        socket.connect(server).and_then(|()| socket.send(query))?;
        loop {
            // A timeout of zero is refused, which ends the loop.
            socket.set_read_timeout(Some(self.timeout.saturating_sub(start.elapsed())))?;
            let length = socket.recv(&mut reply)?;
            if answers(&reply[..length], query) {
                return Ok(reply[..length].to_vec());
            }
        }
    }

    fn over_tcp(&self, server: SocketAddr, query: &[u8]) -> io::Result<Vec<u8>> {
        let (mut stream, mut length) = (TcpStream::connect_timeout(&server, self.timeout)?, [0; 2]);
        stream.set_read_timeout(Some(self.timeout))?;
        stream.write_all(&[&(query.len() as u16).to_be_bytes(), query].concat())?;
        stream.read_exact(&mut length)?;
        let mut reply = vec![0; u16::from_be_bytes(length).into()];
        stream.read_exact(&mut reply)?;
        if answers(&reply, query) { Ok(reply) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    fn ask(&self, vm: &mut Vm, name: &[u8], code: TypeCode) -> std::result::Result<Vec<u8>, Miss> {
        const TRUNCATED: u8 = 2;
        let mut id = [0; 2];
        let query =
            vm.host.fill_random(&mut id).then(|| record::query(id, name, code)).flatten().ok_or(Miss::Permanent)?;
        for &server in self.servers.iter().cycle().take(self.servers.len() * self.attempts) {
            let reply = self.over_udp(server, &query);
            let whole = reply
                .and_then(|reply| if reply[2] & TRUNCATED != 0 { self.over_tcp(server, &query) } else { Ok(reply) });
            let Ok(reply) = whole else { continue };
            // The response codes of RFC 1035: success, a malformed query, and no such name.
            match (reply[3] & 0xF, reply[6..8] != [0, 0]) {
                (0, true) => return Ok(reply),
                (1, _) => return Err(Miss::Permanent),
                (0 | 3, _) => return Err(Miss::NoSuchRecord),
                _ => {}
            }
        }
        Err(Miss::Temporary)
    }

    /// A reply with at least one answer, for the name itself or for it under one of the search domains.
    pub fn search(&self, vm: &mut Vm, name: &[u8], code: TypeCode) -> std::result::Result<Vec<u8>, Miss> {
        vm.host.flush();
        if let Some(absolute) = name.strip_suffix(b".") {
            return self.ask(vm, absolute, code);
        }
        let under = |domain: &String| [name, b".", domain.trim_end_matches('.').as_bytes()].concat();
        let mut names: Vec<_> = self.domains.iter().filter(|domain| *domain != ".").map(under).collect();
        let dots = name.iter().filter(|&&byte| byte == b'.').count();
        names.insert(if dots >= self.least_dots { 0 } else { names.len() }, name.to_vec());
        let mut worst = Miss::NoSuchRecord;
        for name in names {
            match self.ask(vm, &name, code) {
                Ok(reply) => return Ok(reply),
                Err(Miss::NoSuchRecord) => {}
                Err(miss) => worst = miss,
            }
        }
        Err(worst)
    }
}

/// Whether a message repeats the query's id and question.
fn answers(reply: &[u8], query: &[u8]) -> bool {
    let question = reply.get(HEADER_LENGTH..query.len());
    question.is_some_and(|question| question.eq_ignore_ascii_case(&query[HEADER_LENGTH..])) && reply[..2] == query[..2]
}
