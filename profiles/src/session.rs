//! A profile's life, from opening its file to writing it, however the process ends.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{env, ptr};

use phpr_engine::Vm;

use crate::Settings;
use crate::format::{self, Format};
use crate::profile::Profile;
use crate::sample::{self, Sampler};

struct Session {
    vm: *const Vm,
    settings: Settings,
    format: Format,
    file: File,
    script: String,
    /// Files are named from here, wherever the script goes.
    directory: PathBuf,
}

/// Whoever swaps it out owns it.
static SESSION: AtomicPtr<Session> = AtomicPtr::new(ptr::null_mut());

/// Starts sampling the calling thread, on which `vm` is about to run `script`. The error is for the user.
///
/// # Safety
/// `vm` must never move or be dropped, and no other profile may have been started.
pub unsafe fn start(vm: &mut Vm, script: String, settings: Settings) -> Result<(), String> {
    let format = Format::of(&settings.path)?;
    let file = File::create(&settings.path).map_err(|error| cannot_write(&settings, &error))?;
    vm.interp.beacon.watch();
    let cannot_sample = |error: io::Error| format!("cannot profile on this host: {error}");
    let sampler = Sampler::new(vm, settings.clock, settings.rate).map_err(cannot_sample)?;
    let session = Session { vm, format, file, script, directory: env::current_dir().unwrap_or_default(), settings };
    SESSION.store(Box::into_raw(Box::new(session)), Ordering::Release);
    let started = sample::signals::start(sampler, || _ = finish());
    started.inspect_err(|_| SESSION.store(ptr::null_mut(), Ordering::Release)).map_err(cannot_sample)
}

fn cannot_write(settings: &Settings, error: &io::Error) -> String {
    format!("cannot write the profile to {}: {error}", settings.path.display())
}

/// Writes the profile, if one was started, and its summary or its failure to stderr. Tells whether all went well.
///
/// # Safety
/// The script's thread must be this one, or stopped for good.
pub unsafe fn finish() -> bool {
    let session = SESSION.swap(ptr::null_mut(), Ordering::Acquire);
    if session.is_null() {
        return true;
    }
    let (session, Some(sampler)) = (Box::from_raw(session), sample::signals::stop()) else { return true };
    let jit = (*session.vm).interp.jit.as_ref().filter(|_| matches!(session.format, Format::Html));
    let trees = jit.map(|jit| jit.explain()).unwrap_or_default();
    let profile = Profile::new(session.script, &session.directory, &sampler, trees);
    let mut out = BufWriter::new(session.file);
    let written = session.format.write(&profile, &mut out).and_then(|()| out.flush());
    let message = match &written {
        Ok(()) => format::summary::text(&profile, &session.settings.path),
        Err(error) => format!("phpr: {}\n", cannot_write(&session.settings, error)),
    };
    // Not through `io::stderr`, whose lock a stopped thread may hold.
    libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
    written.is_ok()
}
