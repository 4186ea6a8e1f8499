//! The system's log, and the file that `error_log` names.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::{UnixDatagram, UnixStream};

use phpr_engine::prelude::*;
use phpr_engine::runtime::LogWriter;
use phpr_ext_files::system::as_path;

pub const LOG_NOTICE: i64 = 5;
pub const LOG_USER: i64 = 8;
pub const LOG_PID: i64 = 1;
pub const LOG_PERROR: i64 = 32;
const FACILITY_MASK: i64 = 0x3F8;
const SEVERITY_MASK: i64 = 7;

/// By number, which is an eighth of the constant.
const FACILITIES: &str = "kern user mail daemon auth syslog lpr news uucp cron authpriv ftp - - - - \
    local0 local1 local2 local3 local4 local5 local6 local7";

#[derive(Clone)]
struct Opened {
    prefix: Str,
    flags: i64,
    facility: i64,
}

#[derive(Default)]
struct Log(Option<Opened>);

pub fn facility_named(name: &Str) -> Option<i64> {
    let name = name.to_lowercase();
    let name = if name == "security" { b"auth" } else { name.strip_prefix(b"log_").unwrap_or(&name) };
    let number = FACILITIES.split(' ').position(|known| known != "-" && known.as_bytes() == name)?;
    Some(8 * number as i64)
}

fn send(vm: &mut Vm, priority: i64, line: &[u8]) {
    let Opened { prefix, flags, facility } = vm.state::<Log>().0.clone().unwrap_or_else(|| Opened {
        prefix: vm.ini("syslog.ident").unwrap_or_default(),
        flags: 0,
        facility: vm.ini("syslog.facility").as_ref().and_then(facility_named).unwrap_or(LOG_USER),
    });
    let process = if flags & LOG_PID != 0 { format!("[{}]", std::process::id()) } else { String::new() };
    let entry = [&prefix[..], process.as_bytes(), b": ", line].concat();
    if flags & LOG_PERROR != 0 {
        vm.host.write_error(&[entry.strip_suffix(b"\n").unwrap_or(&entry), b"\n"].concat());
    }
    let facility = [priority, facility].map(|given| given & FACILITY_MASK).into_iter().find(|&facility| facility != 0);
    let head = format!("<{}>", facility.unwrap_or(LOG_USER) | priority & SEVERITY_MASK);
    let packet = [head.as_bytes(), &crate::c_library::log_time(vm.host.now().as_secs()), b" ", &entry].concat();
    let socket = vm.ini("syslog.socket").unwrap_or_default();
    // As with the C library's `syslog`, a message that nobody listens for is lost.
    if UnixDatagram::unbound().and_then(|sender| sender.send_to(&packet, as_path(&socket))).is_err() {
        _ = UnixStream::connect(as_path(&socket))
            .and_then(|mut stream| stream.write_all(&[&packet, &b"\0"[..]].concat()));
    }
}

/// Unless `syslog.filter` says otherwise, a message cannot forge a second entry or drive a terminal.
#[php_function(returns = "true")]
pub fn syslog(vm: &mut Vm, priority: i64, message: &[u8]) -> bool {
    let filter = vm.ini("syslog.filter").unwrap_or_default();
    if filter == "raw" {
        send(vm, priority, message);
        return true;
    }
    for line in message.split(|&byte| byte == b'\n') {
        let mut safe = StrBuf::new();
        for &byte in line {
            match (byte, &filter[..]) {
                (b' '..=b'~', _) | (0x80.., b"no-ctrl" | b"all") | (1..0x20, b"all") => safe.push(byte),
                _ => write!(safe, "\\x{byte:02x}"),
            }
        }
        send(vm, priority, &safe);
    }
    true
}

#[php_function(returns = "true")]
fn openlog(vm: &mut Vm, prefix: &Str, flags: i64, facility: i64) -> bool {
    vm.state::<Log>().0 = Some(Opened { prefix: prefix.clone(), flags, facility });
    true
}

#[php_function(returns = "true")]
fn closelog(vm: &mut Vm) -> bool {
    vm.state::<Log>().0 = None;
    true
}

pub static WRITER: LogWriter = LogWriter(|vm, target, stamp, line| {
    if *target == "syslog" {
        return syslog(vm, LOG_NOTICE, line);
    }
    let mode = Some(vm.ini_int("error_log_mode")).filter(|mode| (1..=0o777).contains(mode)).unwrap_or(0o644);
    // The file may be standard output under another name.
    vm.host.flush();
    let file = File::options().append(true).create(true).mode(mode as u32).open(as_path(target));
    file.and_then(|mut file| file.write_all(&[stamp.as_bytes(), line, b"\n"].concat())).is_ok()
});
