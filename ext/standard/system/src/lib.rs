//! Built-ins that ask the operating system about the process.

#![forbid(unsafe_code)]

mod identity;
mod sleep;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        identity::{php_uname, gethostname, getmypid, getmyuid, getmygid, getmyinode, getlastmod, get_current_user, getrusage},
        sleep::{sleep, usleep, time_nanosleep, time_sleep_until}
    ],
    constants: constants![PHP_BINARY = computed(identity::own_path)],
    ..Extension::EMPTY
};
