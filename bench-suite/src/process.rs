//! One timed run of an engine.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::time::Instant;

use tempfile::NamedTempFile;

use crate::counters::{Counters, Counts};
use crate::{Engine, Error};

/// The unit of `ru_maxrss`.
const RESIDENT_SET_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub seconds: f64,
    pub peak_memory_bytes: u64,
    pub counts: Option<Counts>,
}

pub struct Run {
    pub sample: Sample,
    pub output: Vec<u8>,
}

/// Runs `script` to its end; an exit code other than zero is an error.
pub fn run(engine: &Engine, script: &Path) -> Result<Run, Error> {
    let (status, run, errors) = run_captured(engine, script).map_err(Error::on(&engine.name))?;
    if status.success() {
        return Ok(run);
    }
    let last_line = last_line(&errors).or_else(|| last_line(&run.output)).unwrap_or_default();
    Err(Error::RunFailed { engine: engine.name.clone(), status, last_line })
}

/// A script of the harness's own, which is removed when dropped.
pub fn temporary_script(source: &str) -> Result<NamedTempFile, Error> {
    let create = || {
        let mut file = NamedTempFile::with_suffix(".php")?;
        file.write_all(source.as_bytes())?;
        Ok(file)
    };
    create().map_err(Error::on(std::env::temp_dir()))
}

/// Output goes to files, because a pipe would make the child wait for the harness to be scheduled.
fn run_captured(engine: &Engine, script: &Path) -> io::Result<(ExitStatus, Run, Vec<u8>)> {
    let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut command = engine.command(script);
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?);

    let counters = Counters::for_next_child();
    let start = Instant::now();
    let (status, peak_memory_bytes) = wait_for_peak_memory(command.spawn()?)?;
    let seconds = start.elapsed().as_secs_f64();

    let sample = Sample { seconds, peak_memory_bytes, counts: counters.and_then(Counters::finish) };
    Ok((status, Run { sample, output: contents(output)? }, contents(errors)?))
}

fn wait_for_peak_memory(child: Child) -> io::Result<(ExitStatus, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals, and `child` is consumed here, so nothing waits for it twice.
    while unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok((ExitStatus::from_raw(status), usage.ru_maxrss as u64 * RESIDENT_SET_UNIT))
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn last_line(text: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(text);
    let line = text.lines().map(str::trim).rfind(|line| !line.is_empty())?;
    Some(line.chars().filter(|character| !character.is_control()).take(200).collect())
}
