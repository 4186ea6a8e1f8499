//! Work on all cores. A process has one heap of PHP values, so the workers are forked processes and not threads.

use std::io::{self, PipeReader, Read, Write};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};

struct Child {
    id: libc::pid_t,
    results: PipeReader,
}

fn spawn(work: impl FnOnce() -> Vec<u8>) -> io::Result<Child> {
    let (results, mut pipe) = io::pipe()?;
    // SAFETY: the builder has one thread, and the child never returns to the caller.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        0 => {
            drop(results);
            let is_done = catch_unwind(AssertUnwindSafe(work)).is_ok_and(|bytes| pipe.write_all(&bytes).is_ok());
            // SAFETY: it has nothing to flush.
            unsafe { libc::_exit((!is_done).into()) }
        }
        id => Ok(Child { id, results }),
    }
}

impl Child {
    fn finish(mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let outcome = self.results.read_to_end(&mut bytes);
        // SAFETY: it is our child, and its status is not asked for: results that are missing say enough.
        unsafe { libc::waitpid(self.id, std::ptr::null_mut(), 0) };
        outcome.map(|_| bytes)
    }
}

fn take_result(stream: &mut &[u8]) -> Option<Vec<u8>> {
    let (length, rest) = stream.split_first_chunk()?;
    *stream = rest;
    stream.split_off(..usize::from_ne_bytes(*length)).map(<[u8]>::to_vec)
}

/// The results, in the order of the items. What `work` changes may be lost.
pub fn map<T>(
    items: &mut [T],
    jobs: NonZeroUsize,
    mut work: impl FnMut(&mut T) -> Vec<u8>,
) -> io::Result<Vec<Vec<u8>>> {
    let jobs = jobs.get().min(items.len());
    if jobs <= 1 {
        return Ok(items.iter_mut().map(work).collect());
    }
    let mut share = |job| {
        let mut stream = Vec::new();
        for result in items.iter_mut().skip(job).step_by(jobs).map(&mut work) {
            stream.extend(result.len().to_ne_bytes());
            stream.extend(result);
        }
        stream
    };
    let children: Vec<_> = (0..jobs).map(|job| spawn(|| share(job))).collect();
    let finished: Vec<_> = children.into_iter().map(|child| child?.finish()).collect();
    let streams = finished.into_iter().collect::<io::Result<Vec<_>>>()?;
    let mut streams: Vec<&[u8]> = streams.iter().map(Vec::as_slice).collect();
    let results = (0..items.len()).map(|index| take_result(&mut streams[index % jobs]));
    results.collect::<Option<_>>().ok_or_else(|| io::Error::other("a worker process died"))
}
