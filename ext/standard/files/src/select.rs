//! Waiting on several streams at once.

use std::fs::File;
use std::os::fd::AsFd;
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use phpr_engine::prelude::*;

use crate::stream;

struct Watched {
    /// Which of the three arrays it is in.
    list: usize,
    key: Key,
    stream: Value,
    file: File,
    has_unread_bytes: bool,
}

const EVENTS: [PollFlags; 3] = [PollFlags::POLLIN, PollFlags::POLLOUT, PollFlags::POLLPRI];

fn watch(vm: &mut Vm, list: usize, key: KeyRef<'_>, value: &Value) -> Option<Watched> {
    let look = |stream: &mut stream::Stream| {
        let unread = stream.unread().len() + usize::from(stream.backend.has_pending_bytes());
        (stream.cast(vm, crate::backend::Cast::ForSelect), unread)
    };
    let (file, unread) = stream::inspect(value.as_resource()?, look)?;
    Some(Watched {
        list,
        key: key.to_key(),
        stream: value.clone(),
        file: file?,
        has_unread_bytes: list == 0 && unread > 0,
    })
}

fn timeout_of(vm: &mut Vm, seconds: Option<i64>, microseconds: Option<i64>) -> Result<PollTimeout> {
    let mut amount = |position, amount| {
        u64::try_from(amount).map_err(|_| vm.argument_error(position, "must be greater than or equal to 0"))
    };
    let time = match (seconds, microseconds.unwrap_or(0)) {
        (None, 0) => return Ok(PollTimeout::NONE),
        (None, _) => return Err(vm.argument_error(5, "must be null when argument #4 ($seconds) is null")),
        (Some(seconds), more) => Duration::from_secs(amount(4, seconds)?) + Duration::from_micros(amount(5, more)?),
    };
    Ok(PollTimeout::try_from(time.as_micros().div_ceil(1000)).unwrap_or(PollTimeout::MAX))
}

#[php_function]
fn stream_select(
    vm: &mut Vm,
    #[ty("?array")] read: &Ref,
    #[ty("?array")] write: &Ref,
    #[ty("?array")] except: &Ref,
    #[required] seconds: Option<i64>,
    microseconds: Option<i64>,
) -> Result<OrFalse<usize>> {
    let (lists, mut watched) = ([read, write, except], Vec::new());
    for (index, list) in lists.iter().enumerate() {
        let streams = list.get().as_array().cloned().unwrap_or_default();
        watched.extend(streams.iter().filter_map(|(key, value)| watch(vm, index, key, value.target())));
    }
    if watched.is_empty() {
        return Err(vm.value_error("No stream arrays were passed"));
    }
    let timeout = timeout_of(vm, seconds, microseconds)?;
    let mut is_ready: Vec<bool> = watched.iter().map(|one| one.has_unread_bytes).collect();
    if !is_ready.contains(&true) {
        vm.host.flush();
        let mut polled: Vec<PollFd> =
            watched.iter().map(|one| PollFd::new(one.file.as_fd(), EVENTS[one.list])).collect();
        if let Err(error) = poll(&mut polled, timeout) {
            vm.function_warning(format_args!("Unable to select [{}]: {}", error as i32, error.desc()));
            return Ok(None);
        }
        // A closed far end makes a stream ready to read or write, but is no exceptional condition.
        let answers = |(polled, one): (&PollFd, &Watched)| {
            polled
                .revents()
                .is_some_and(|events| if one.list == 2 { events.contains(EVENTS[2]) } else { !events.is_empty() })
        };
        is_ready = polled.iter().zip(&watched).map(answers).collect();
    }
    let mut ready: [Array; 3] = Default::default();
    for (one, _) in watched.iter().zip(is_ready).filter(|&(_, is_ready)| is_ready) {
        ready[one.list].set(&one.key, one.stream.clone());
    }
    let count = ready.iter().map(Array::len).sum();
    for (list, ready) in lists.into_iter().zip(ready).filter(|(list, _)| !list.get().is_null()) {
        vm.assign_reference(list, ready.into())?;
    }
    Ok(Some(count))
}
