//! The `pcntl` extension: child processes and signals.

mod children;
mod priority;
mod signals;

use nix::errno::Errno;
use phpr_engine::builtin::SignalDispatcher;
use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "pcntl",
    functions: functions![
        children::{
            pcntl_fork, pcntl_waitpid, pcntl_wait, pcntl_exec, pcntl_wifexited, pcntl_wifstopped, pcntl_wifcontinued,
            pcntl_wifsignaled, pcntl_wexitstatus, pcntl_wtermsig, pcntl_wstopsig
        },
        signals::{pcntl_signal, pcntl_signal_get_handler, pcntl_signal_dispatch, pcntl_async_signals, pcntl_alarm},
        priority::{pcntl_getpriority, pcntl_setpriority},
        pcntl_get_last_error,
        pcntl_get_last_error as pcntl_errno,
        pcntl_strerror
    ],
    constants: constants![
        WNOHANG = libc::WNOHANG as i64,
        WUNTRACED = libc::WUNTRACED as i64,
        WCONTINUED = libc::WCONTINUED as i64,
        SIG_IGN = libc::SIG_IGN as i64,
        SIG_DFL = libc::SIG_DFL as i64,
        SIG_ERR = libc::SIG_ERR as i64,
        SIGHUP = libc::SIGHUP as i64,
        SIGINT = libc::SIGINT as i64,
        SIGQUIT = libc::SIGQUIT as i64,
        SIGILL = libc::SIGILL as i64,
        SIGTRAP = libc::SIGTRAP as i64,
        SIGABRT = libc::SIGABRT as i64,
        SIGIOT = libc::SIGIOT as i64,
        SIGBUS = libc::SIGBUS as i64,
        SIGFPE = libc::SIGFPE as i64,
        SIGKILL = libc::SIGKILL as i64,
        SIGUSR1 = libc::SIGUSR1 as i64,
        SIGSEGV = libc::SIGSEGV as i64,
        SIGUSR2 = libc::SIGUSR2 as i64,
        SIGPIPE = libc::SIGPIPE as i64,
        SIGALRM = libc::SIGALRM as i64,
        SIGTERM = libc::SIGTERM as i64,
        #[cfg(target_os = "linux")]
        SIGSTKFLT = libc::SIGSTKFLT as i64,
        SIGCHLD = libc::SIGCHLD as i64,
        SIGCONT = libc::SIGCONT as i64,
        SIGSTOP = libc::SIGSTOP as i64,
        SIGTSTP = libc::SIGTSTP as i64,
        SIGTTIN = libc::SIGTTIN as i64,
        SIGTTOU = libc::SIGTTOU as i64,
        SIGURG = libc::SIGURG as i64,
        SIGXCPU = libc::SIGXCPU as i64,
        SIGXFSZ = libc::SIGXFSZ as i64,
        SIGVTALRM = libc::SIGVTALRM as i64,
        SIGPROF = libc::SIGPROF as i64,
        SIGWINCH = libc::SIGWINCH as i64,
        #[cfg(target_os = "linux")]
        SIGPOLL = libc::SIGPOLL as i64,
        SIGIO = libc::SIGIO as i64,
        #[cfg(target_os = "linux")]
        SIGPWR = libc::SIGPWR as i64,
        SIGSYS = libc::SIGSYS as i64,
        PRIO_PGRP = libc::PRIO_PGRP as i64,
        PRIO_USER = libc::PRIO_USER as i64,
        PRIO_PROCESS = libc::PRIO_PROCESS as i64,
        #[cfg(target_os = "linux")]
        SI_USER = libc::SI_USER as i64,
        #[cfg(target_os = "linux")]
        SI_KERNEL = libc::SI_KERNEL as i64,
        #[cfg(target_os = "linux")]
        SI_QUEUE = libc::SI_QUEUE as i64,
        #[cfg(target_os = "linux")]
        SI_TIMER = libc::SI_TIMER as i64,
        #[cfg(target_os = "linux")]
        SI_MESGQ = libc::SI_MESGQ as i64,
        #[cfg(target_os = "linux")]
        SI_ASYNCIO = libc::SI_ASYNCIO as i64,
        #[cfg(target_os = "linux")]
        SI_SIGIO = libc::SI_SIGIO as i64,
        #[cfg(target_os = "linux")]
        SI_TKILL = libc::SI_TKILL as i64,
        CLD_EXITED = libc::CLD_EXITED as i64,
        CLD_KILLED = libc::CLD_KILLED as i64,
        CLD_DUMPED = libc::CLD_DUMPED as i64,
        CLD_TRAPPED = libc::CLD_TRAPPED as i64,
        CLD_STOPPED = libc::CLD_STOPPED as i64,
        CLD_CONTINUED = libc::CLD_CONTINUED as i64,
        SIGCLD = libc::SIGCHLD as i64,
        SIGBABY = libc::SIGSYS as i64,
        #[cfg(target_os = "linux")]
        SIGRTMIN = computed(|_| Value::int(libc::SIGRTMIN().into())),
        #[cfg(target_os = "linux")]
        SIGRTMAX = computed(|_| Value::int(libc::SIGRTMAX().into())),
        PCNTL_EINTR = libc::EINTR as i64,
        PCNTL_ECHILD = libc::ECHILD as i64,
        PCNTL_EINVAL = libc::EINVAL as i64,
        PCNTL_EAGAIN = libc::EAGAIN as i64,
        PCNTL_ESRCH = libc::ESRCH as i64,
        PCNTL_EACCES = libc::EACCES as i64,
        PCNTL_EPERM = libc::EPERM as i64,
        PCNTL_ENOMEM = libc::ENOMEM as i64,
        PCNTL_E2BIG = libc::E2BIG as i64,
        PCNTL_EFAULT = libc::EFAULT as i64,
        PCNTL_EIO = libc::EIO as i64,
        PCNTL_EISDIR = libc::EISDIR as i64,
        #[cfg(target_os = "linux")]
        PCNTL_ELIBBAD = libc::ELIBBAD as i64,
        PCNTL_ELOOP = libc::ELOOP as i64,
        PCNTL_EMFILE = libc::EMFILE as i64,
        PCNTL_ENAMETOOLONG = libc::ENAMETOOLONG as i64,
        PCNTL_ENFILE = libc::ENFILE as i64,
        PCNTL_ENOENT = libc::ENOENT as i64,
        PCNTL_ENOEXEC = libc::ENOEXEC as i64,
        PCNTL_ENOTDIR = libc::ENOTDIR as i64,
        PCNTL_ETXTBSY = libc::ETXTBSY as i64,
        PCNTL_ENOSPC = libc::ENOSPC as i64,
        PCNTL_EUSERS = libc::EUSERS as i64,
    ],
    provides: &[&SignalDispatcher(signals::dispatch_if_asynchronous)],
    ..Extension::EMPTY
};

#[derive(Default)]
struct LastError(i32);

/// Keeps the system's last error for `pcntl_get_last_error`, and returns it.
fn note_failure(vm: &mut Vm) -> i32 {
    let code = Errno::last_raw();
    vm.state::<LastError>().0 = code;
    code
}

#[php_function]
fn pcntl_get_last_error(vm: &mut Vm) -> i64 {
    vm.state::<LastError>().0.into()
}

#[php_function(pure)]
fn pcntl_strerror(error_code: i64) -> String {
    phpr_ext_files::system::reason(&std::io::Error::from_raw_os_error(error_code as i32))
}
