//! The `posix` extension.

mod accounts;
mod files;
mod limits;
mod process;

use nix::errno::Errno;
use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "posix",
    functions: functions![
        process::{
            posix_kill, posix_getpid, posix_getppid, posix_getpgrp, posix_setsid, posix_setpgid, posix_getpgid,
            posix_getsid, posix_uname, posix_times, posix_getcwd
        },
        accounts::{
            posix_getuid, posix_setuid, posix_geteuid, posix_seteuid, posix_getgid, posix_setgid, posix_getegid,
            posix_setegid, posix_getgroups, posix_getlogin, posix_getgrnam, posix_getgrgid, posix_getpwnam,
            posix_getpwuid, posix_initgroups
        },
        files::{
            posix_ctermid, posix_ttyname, posix_isatty, posix_mkfifo, posix_mknod, posix_access, posix_eaccess,
            posix_pathconf, posix_fpathconf
        },
        limits::{posix_getrlimit, posix_setrlimit, posix_sysconf},
        posix_get_last_error,
        posix_get_last_error as posix_errno,
        posix_strerror
    ],
    constants: constants![
        POSIX_F_OK = libc::F_OK as i64,
        POSIX_X_OK = libc::X_OK as i64,
        POSIX_W_OK = libc::W_OK as i64,
        POSIX_R_OK = libc::R_OK as i64,
        POSIX_S_IFREG = libc::S_IFREG as i64,
        POSIX_S_IFCHR = libc::S_IFCHR as i64,
        POSIX_S_IFBLK = libc::S_IFBLK as i64,
        POSIX_S_IFIFO = libc::S_IFIFO as i64,
        POSIX_S_IFSOCK = libc::S_IFSOCK as i64,
        POSIX_RLIMIT_AS = libc::RLIMIT_AS as i64,
        POSIX_RLIMIT_CORE = libc::RLIMIT_CORE as i64,
        POSIX_RLIMIT_CPU = libc::RLIMIT_CPU as i64,
        POSIX_RLIMIT_DATA = libc::RLIMIT_DATA as i64,
        POSIX_RLIMIT_FSIZE = libc::RLIMIT_FSIZE as i64,
        #[cfg(target_os = "linux")]
        POSIX_RLIMIT_LOCKS = libc::RLIMIT_LOCKS as i64,
        POSIX_RLIMIT_MEMLOCK = libc::RLIMIT_MEMLOCK as i64,
        #[cfg(target_os = "linux")]
        POSIX_RLIMIT_MSGQUEUE = libc::RLIMIT_MSGQUEUE as i64,
        #[cfg(target_os = "linux")]
        POSIX_RLIMIT_NICE = libc::RLIMIT_NICE as i64,
        POSIX_RLIMIT_NOFILE = libc::RLIMIT_NOFILE as i64,
        POSIX_RLIMIT_NPROC = libc::RLIMIT_NPROC as i64,
        POSIX_RLIMIT_RSS = libc::RLIMIT_RSS as i64,
        #[cfg(target_os = "linux")]
        POSIX_RLIMIT_RTPRIO = libc::RLIMIT_RTPRIO as i64,
        #[cfg(target_os = "linux")]
        POSIX_RLIMIT_RTTIME = libc::RLIMIT_RTTIME as i64,
        #[cfg(target_os = "linux")]
        POSIX_RLIMIT_SIGPENDING = libc::RLIMIT_SIGPENDING as i64,
        POSIX_RLIMIT_STACK = libc::RLIMIT_STACK as i64,
        POSIX_RLIMIT_INFINITY = libc::RLIM_INFINITY as i64,
        POSIX_SC_ARG_MAX = libc::_SC_ARG_MAX as i64,
        POSIX_SC_CHILD_MAX = libc::_SC_CHILD_MAX as i64,
        POSIX_SC_CLK_TCK = libc::_SC_CLK_TCK as i64,
        POSIX_SC_PAGESIZE = libc::_SC_PAGESIZE as i64,
        POSIX_SC_NPROCESSORS_CONF = libc::_SC_NPROCESSORS_CONF as i64,
        POSIX_SC_NPROCESSORS_ONLN = libc::_SC_NPROCESSORS_ONLN as i64,
        POSIX_PC_LINK_MAX = libc::_PC_LINK_MAX as i64,
        POSIX_PC_MAX_CANON = libc::_PC_MAX_CANON as i64,
        POSIX_PC_MAX_INPUT = libc::_PC_MAX_INPUT as i64,
        POSIX_PC_NAME_MAX = libc::_PC_NAME_MAX as i64,
        POSIX_PC_PATH_MAX = libc::_PC_PATH_MAX as i64,
        POSIX_PC_PIPE_BUF = libc::_PC_PIPE_BUF as i64,
        POSIX_PC_CHOWN_RESTRICTED = libc::_PC_CHOWN_RESTRICTED as i64,
        POSIX_PC_NO_TRUNC = libc::_PC_NO_TRUNC as i64,
        POSIX_PC_ALLOC_SIZE_MIN = libc::_PC_ALLOC_SIZE_MIN as i64,
        POSIX_PC_SYMLINK_MAX = libc::_PC_SYMLINK_MAX as i64,
        POSIX_SC_OPEN_MAX = libc::_SC_OPEN_MAX as i64,
    ],
    ..Extension::EMPTY
};

#[derive(Default)]
struct LastError(i32);

/// Keeps a failure for `posix_get_last_error`.
fn noting<T>(vm: &mut Vm, outcome: nix::Result<T>) -> Option<T> {
    outcome.map_err(|error| vm.state::<LastError>().0 = error as i32).ok()
}

/// As [`noting`], for a C function that gives -1 when it fails.
fn noting_status(vm: &mut Vm, status: i32) -> Option<i64> {
    noting(vm, Errno::result(status)).map(i64::from)
}

fn table<const N: usize>(entries: [(&str, Value); N]) -> Array {
    let mut table = Array::with_hash_capacity(N);
    entries.into_iter().for_each(|(name, value)| table.set_named(name, value));
    table
}

#[php_function]
fn posix_get_last_error(vm: &mut Vm) -> i64 {
    vm.state::<LastError>().0.into()
}

#[php_function(pure)]
fn posix_strerror(error_code: i64) -> String {
    phpr_ext_files::system::reason(&std::io::Error::from_raw_os_error(error_code as i32))
}
