//! `-S` and `--fpm`: how this program makes a worker's VM.

use std::path::{Path, PathBuf};

use phpr_engine::Vm;
use phpr_server::{Application, Configuration, Worker};

use crate::extensions::EXTENSIONS;
use crate::host::CommandLine;
use crate::options::Options;
use crate::{jit, profile, run, stdout};

struct Program<'a>(&'a Options);

fn complain(complaint: String) -> u8 {
    stdout::write_error(format!("phpr: {complaint}\n"));
    1
}

/// Each worker has its own: `report.html`, `report.2.html` and so on.
fn profile_path(given: &Path, worker: &Worker) -> PathBuf {
    match (worker.number(), given.extension()) {
        (number @ 2.., Some(extension)) => given.with_extension(format!("{number}.{}", extension.display())),
        _ => given.into(),
    }
}

fn serve(vm: &mut Vm, options: &Options, worker: &Worker) -> u8 {
    if let Err(complaint) = worker.configure(vm) {
        return complain(complaint);
    }
    // SAFETY: no value has been made but the settings', which the VM holds.
    let has_caches = unsafe { run::start_caches(vm, options) };
    worker.log_stray_output();
    let path = options.profile.as_deref().map(|path| profile_path(path, worker));
    if !has_caches || !profile::start_at(vm, options, path, &format!("worker {}", worker.number())) {
        return 1;
    }
    jit::run_with(vm, options, |vm| worker.serve(vm));
    0
}

/// The workers that are started from now on get an empty OPcache, as php-fpm's do after a reload.
fn fresh_start(options: &Options) -> Result<Configuration, String> {
    let configuration = options.server.configuration()?;
    phpr_opcache::share_with_children().map_err(|error| format!("the OPcache cannot get its memory: {error}"))?;
    Ok(configuration)
}

impl Application for Program<'_> {
    fn work(&mut self, worker: Worker) -> u8 {
        let tables =
            EXTENSIONS.iter().copied().filter(|&table| !std::ptr::eq(table, &phpr_ext_files::STANDARD_STREAMS));
        let (host, extensions) = (worker.host(Box::new(CommandLine::default())), worker.extensions(tables));
        run::with_vm(self.0, host, extensions, |vm, options| serve(vm, options, &worker))
    }

    fn reload(&mut self) -> Result<Configuration, String> {
        fresh_start(self.0)
    }
}

/// Returns the exit status, in each of the server's processes.
pub fn run(options: &Options) -> u8 {
    fresh_start(options)
        .and_then(|configuration| phpr_server::serve(configuration, &mut Program(options)))
        .unwrap_or_else(complain)
}
