//! FastCGI and HTTP servers on a pool of worker processes.
//!
//! The *master* starts processes and never reads a request. *Workers* accept connections and run scripts. Each pool
//! also has a *porter*, to which a worker hands any connection that would make it wait: one whose request is still
//! arriving, whose response the client is slow to take, or that is idle. The porter hands it back with a whole request.

mod clock;
pub mod config;
mod log;
mod master;
mod porter;
mod scoreboard;
mod shared;
mod system;
mod transport;
mod worker;

pub use config::{Arguments, Configuration};
pub use worker::Worker;

/// What a server needs from the program that it is part of.
pub trait Application {
    /// Called in each new worker process, where threads may be started. It is to make a `Vm` with [`Worker::host`] and
    /// [`Worker::extensions`], read `php.ini` into it, call [`Worker::configure`] and
    /// [`Worker::serve`], and return the exit status.
    fn work(&mut self, worker: Worker) -> u8;
    /// Called in the master on SIGUSR2, before new workers are started. After an error the old ones carry on.
    fn reload(&mut self) -> Result<Configuration, String>;
}

/// Serves until a signal ends it. It forks, so the caller must have no other thread; and it returns in every process,
/// with the status that the process is to exit with.
pub fn serve(configuration: Configuration, application: &mut dyn Application) -> Result<u8, String> {
    Ok(match master::run(configuration, application)? {
        master::Fate::Stopped => 0,
        master::Fate::Worker(worker) => application.work(worker),
        master::Fate::Porter(entrance) => {
            porter::run(&entrance).map(|()| 0).map_err(|error| format!("porter: {error}"))?
        }
    })
}
