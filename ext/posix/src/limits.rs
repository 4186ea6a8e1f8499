//! The limits on a process's resources, and the system's configuration.

use libc::rlimit;
use phpr_engine::prelude::*;

use crate::noting_status;

const NAMED_LIMITS: [(&str, i64); 10] = [
    ("core", libc::RLIMIT_CORE as _),
    ("data", libc::RLIMIT_DATA as _),
    ("stack", libc::RLIMIT_STACK as _),
    ("totalmem", libc::RLIMIT_AS as _),
    ("rss", libc::RLIMIT_RSS as _),
    ("maxproc", libc::RLIMIT_NPROC as _),
    ("memlock", libc::RLIMIT_MEMLOCK as _),
    ("cpu", libc::RLIMIT_CPU as _),
    ("filesize", libc::RLIMIT_FSIZE as _),
    ("openfiles", libc::RLIMIT_NOFILE as _),
];

fn soft_and_hard(vm: &mut Vm, resource: i64) -> Option<[Value; 2]> {
    let mut limits = rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it fills the structure that it is lent.
    noting_status(vm, unsafe { libc::getrlimit(resource as _, &mut limits) })?;
    let describe = |limit| if limit == libc::RLIM_INFINITY { "unlimited".into() } else { Value::int(limit as i64) };
    Some([limits.rlim_cur, limits.rlim_max].map(describe))
}

#[php_function]
fn posix_getrlimit(vm: &mut Vm, resource: Option<i64>) -> OrFalse<Array> {
    if let Some(resource) = resource {
        return soft_and_hard(vm, resource).map(Array::from_iter);
    }
    let mut all = Array::new();
    for (name, resource) in NAMED_LIMITS {
        let [soft, hard] = soft_and_hard(vm, resource)?;
        all.set_named(&format!("soft {name}"), soft);
        all.set_named(&format!("hard {name}"), hard);
    }
    Some(all)
}

#[php_function]
fn posix_setrlimit(vm: &mut Vm, resource: i64, soft_limit: i64, hard_limit: i64) -> Result<bool> {
    if let Some(index) = [soft_limit, hard_limit].iter().position(|&limit| limit < -1) {
        return Err(vm.argument_error(index + 2, "must be greater or equal to -1"));
    }
    if hard_limit >= 0 && soft_limit > hard_limit {
        return Err(vm.argument_error(2, format_args!("must be lower or equal to {hard_limit}")));
    }
    let limits = rlimit { rlim_cur: soft_limit as _, rlim_max: hard_limit as _ };
    // SAFETY: it reads the structure that it is lent.
    Ok(noting_status(vm, unsafe { libc::setrlimit(resource as _, &limits) }).is_some())
}

#[php_function]
fn posix_sysconf(conf_id: i64) -> i64 {
    // SAFETY: it takes a plain number.
    unsafe { libc::sysconf(conf_id as _) as _ }
}
