//! Built-ins that ask the operating system about the process, or hand it mail and log entries.

#![deny(unsafe_code)]

mod c_library;
mod identity;
mod installation;
mod log;
mod mail;
mod sleep;
pub mod title;

use phpr_engine::prelude::*;

pub static CORE: Extension = Extension {
    name: "Core",
    constants: constants![
        PHP_BINARY = computed(installation::above::<0>),
        PHP_BINDIR = computed(installation::above::<1>),
        PHP_PREFIX = computed(installation::above::<2>),
        PHP_SBINDIR = computed(|_| installation::under_prefix("sbin")),
        PHP_MANDIR = computed(|_| installation::under_prefix("share/man")),
        PHP_LIBDIR = computed(|_| installation::under_prefix("lib/php")),
        PHP_DATADIR = computed(|_| installation::under_prefix("share/php")),
        PHP_SYSCONFDIR = computed(|_| installation::under_prefix("etc")),
        PHP_LOCALSTATEDIR = computed(|_| installation::under_prefix("var")),
        PHP_EXTENSION_DIR = "",
        PEAR_EXTENSION_DIR = "",
        PEAR_INSTALL_DIR = "",
        PHP_CLI_PROCESS_TITLE = true
    ],
    ini: &[
        ("error_log_mode", Some("0644")),
        ("mail.add_x_header", Some("0")),
        ("mail.cr_lf_mode", Some("crlf")),
        ("mail.force_extra_parameters", None),
        ("mail.log", None),
        ("mail.mixed_lf_and_crlf", Some("0")),
        ("sendmail_from", None),
        ("sendmail_path", Some("/usr/sbin/sendmail -t -i")),
        ("SMTP", Some("localhost")),
        ("smtp_port", Some("25")),
        ("syslog.facility", Some("LOG_USER")),
        ("syslog.filter", Some("no-ctrl")),
        ("syslog.ident", Some("php")),
        ("syslog.socket", Some("/dev/log")),
    ],
    ini_access: &[
        ("mail.add_x_header", 6),
        ("mail.cr_lf_mode", 6),
        ("mail.force_extra_parameters", 6),
        ("mail.log", 6),
        ("mail.mixed_lf_and_crlf", 6),
        ("sendmail_path", 4),
        ("syslog.facility", 4),
        ("syslog.ident", 4),
        ("syslog.socket", 4),
    ],
    ini_validators: &[
        ("mail.cr_lf_mode", mail::accepts_line_mode),
        ("syslog.facility", |_, name| log::facility_named(name).is_some()),
        ("syslog.filter", |_, name| matches!(&name[..], b"all" | b"no-ctrl" | b"ascii" | b"raw")),
    ],
    provides: &[&log::WRITER],
    ..Extension::EMPTY
};

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        c_library::{proc_nice, strptime, sys_getloadavg},
        identity::{php_uname, gethostname, getmypid, getmyuid, getmygid, getmyinode, getlastmod, get_current_user, getrusage},
        log::{openlog, syslog, closelog},
        mail::mail,
        sleep::{sleep, usleep, time_nanosleep, time_sleep_until},
        title::{cli_get_process_title, cli_set_process_title}
    ],
    constants: constants![
        log::{LOG_NOTICE, LOG_USER, LOG_PID, LOG_PERROR},
        LOG_EMERG = 0, LOG_ALERT = 1, LOG_CRIT = 2, LOG_ERR = 3, LOG_WARNING = 4, LOG_INFO = 6, LOG_DEBUG = 7,
        LOG_KERN = 0, LOG_MAIL = 16, LOG_DAEMON = 24, LOG_AUTH = 32, LOG_SYSLOG = 40, LOG_LPR = 48, LOG_NEWS = 56,
        LOG_UUCP = 64, LOG_CRON = 72, LOG_AUTHPRIV = 80, LOG_LOCAL0 = 128, LOG_LOCAL1 = 136, LOG_LOCAL2 = 144,
        LOG_LOCAL3 = 152, LOG_LOCAL4 = 160, LOG_LOCAL5 = 168, LOG_LOCAL6 = 176, LOG_LOCAL7 = 184,
        LOG_CONS = 2, LOG_ODELAY = 4, LOG_NDELAY = 8, LOG_NOWAIT = 16
    ],
    ..Extension::EMPTY
};
