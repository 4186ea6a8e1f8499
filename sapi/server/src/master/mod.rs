//! The master process: it starts the others, watches them, and obeys signals.

pub mod identity;
pub mod station;

use std::fs::{self, File};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use identity::Identity;
use nix::sys::signal::{SigHandler, SigSet, Signal, kill, signal};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::{ForkResult, dup2_stderr, fork, getpid, getppid};
use station::{Crew, Hand, Station, Vacancy};

use crate::config::{Configuration, Pool, Service};
use crate::scoreboard::Scoreboard;
use crate::transport::entrance::Entrance;
use crate::{Application, Worker, log, system};

const SIGNALS: [Signal; 6] =
    [Signal::SIGCHLD, Signal::SIGINT, Signal::SIGTERM, Signal::SIGQUIT, Signal::SIGUSR1, Signal::SIGUSR2];
/// Once told to stop at once: how long until those that are still there get each signal.
const ESCALATION: [(Duration, Signal); 2] =
    [(Duration::from_secs(5), Signal::SIGKILL), (Duration::from_millis(250), Signal::SIGTERM)];

/// What the process is to do once [`run`] has returned in it.
pub enum Fate {
    Stopped,
    Worker(Worker),
    Porter(Rc<Entrance>),
}

#[derive(Default)]
struct Master {
    stations: Vec<Station>,
    pid_file: Option<PathBuf>,
    log_file: Option<PathBuf>,
    workers_started: u64,
    has_reloaded: bool,
    stopping_since: Option<Instant>,
    failure: Option<String>,
}

fn announce(pool: &Pool, entrance: &Entrance) {
    let (address, version) = (&entrance.address, phpr_engine::runtime::VERSION);
    match pool.service {
        // Tools look for these words.
        Service::Http(_) => log::line(format_args!("PHP {version} Development Server (http://{address}) started")),
        Service::FastCgi => log::line(format_args!("[pool {}] ready to handle connections on {address}", pool.name)),
    }
}

impl Master {
    fn open_log(&self) -> Result<(), String> {
        // A container's log is named so, and may be a socket, which cannot be opened.
        let is_stderr =
            |path: &&PathBuf| ["/proc/self/fd/2", "/dev/stderr"].iter().any(|name| path.as_os_str() == *name);
        let Some(path) = self.log_file.as_ref().filter(|path| !is_stderr(path)) else { return Ok(()) };
        let opened = File::options().append(true).create(true).open(path).and_then(|file| Ok(dup2_stderr(file)?));
        opened.map_err(|error| format!("cannot write {}: {}", path.display(), log::reason(error)))
    }

    fn prepare(&self, pool: Pool, earlier: &[Station]) -> Result<Station, String> {
        let name = pool.name.clone();
        let in_pool = |fault: &str| format!("[pool {name}] {fault}");
        let address = pool.address.clone().ok_or_else(|| in_pool("there is no address to listen on"))?;
        let identity = Identity::of(&pool).map_err(|fault| in_pool(&fault))?;
        if earlier.iter().any(|station| station.address == address) {
            return Err(in_pool(&format!("another pool listens on {address}")));
        }
        let cannot_listen = |error| format!("Failed to listen on {address} (reason: {})", log::reason(error));
        let entrance = match self.stations.iter().find(|station| station.is_open() && station.address == address) {
            Some(station) => station.entrance.clone(),
            None => Rc::new(Entrance::open(&address, &pool.service).map_err(cannot_listen)?),
        };
        entrance.configure(&pool, &identity.socket).map_err(cannot_listen)?;
        let board = Scoreboard::new(pool.most_workers).map_err(|error| in_pool(&log::reason(error)))?;
        Ok(Station::new(address, entrance, Rc::new(Crew { pool, identity, board })))
    }

    /// After an error the same pools go on.
    fn apply(&mut self, configuration: Configuration) -> Result<(), String> {
        let mut wanted = Vec::new();
        for pool in configuration.pools {
            wanted.push(self.prepare(pool, &wanted)?);
        }
        if let Some(path) = &configuration.pid_file {
            let cannot_write = |error| format!("cannot write {}: {}", path.display(), log::reason(error));
            fs::write(path, getpid().to_string()).map_err(cannot_write)?;
        }
        (self.pid_file, self.log_file) = (configuration.pid_file, configuration.log_file);
        self.open_log()?;
        configuration.notices.iter().for_each(log::line);
        for station in &mut self.stations {
            match wanted.iter().position(|new| Rc::ptr_eq(&new.entrance, &station.entrance)) {
                Some(index) => station.crew = wanted.remove(index).crew,
                None => station.drain(),
            }
        }
        wanted.iter().for_each(|station| announce(&station.crew.pool, &station.entrance));
        self.stations.extend(wanted);
        Ok(())
    }

    /// Returns something only in a new process.
    fn fill_vacancies(&mut self) -> Result<Option<Fate>, String> {
        let master = getpid();
        for station in &mut self.stations {
            while let Some(vacancy) = station.vacancy() {
                let crew = station.crew.clone();
                if let Vacancy::Worker { seat } = vacancy {
                    crew.board.seats[seat].take();
                    self.workers_started += 1;
                }
                // SAFETY: the master has one thread.
                match (unsafe { fork() }, vacancy) {
                    (Ok(ForkResult::Parent { child }), Vacancy::Porter) => station.porter = Some(child),
                    (Ok(ForkResult::Parent { child }), Vacancy::Worker { seat }) => {
                        crew.board.seats[seat].process.set(child.as_raw() as u64);
                        station.hands.push(Hand { process: child, crew, seat });
                    }
                    (Ok(ForkResult::Child), vacancy) => {
                        // SAFETY: so has its child.
                        unsafe { crew.identity.assume(&crew.pool) }?;
                        // Changing the user would undo it, and the master may have gone before it was set.
                        system::end_with_parent();
                        return Ok(Some(match vacancy {
                            _ if getppid() != master => Fate::Stopped,
                            Vacancy::Porter => become_porter(station.entrance.clone()),
                            Vacancy::Worker { seat } => {
                                Fate::Worker(Worker::new(station.entrance.clone(), crew, seat, self.workers_started))
                            }
                        }));
                    }
                    (Err(error), vacancy) => {
                        if let Vacancy::Worker { seat } = vacancy {
                            crew.board.seats[seat].vacate();
                        }
                        station.postpone(format_args!("cannot start a process: {}", log::reason(error)));
                    }
                }
            }
        }
        Ok(None)
    }

    fn bury_children(&mut self) {
        while let Some((process, status)) =
            waitpid(None, Some(WaitPidFlag::WNOHANG)).ok().and_then(|status| Some((status.pid()?, status)))
        {
            if self.stations.iter_mut().any(|station| station.bury(process, status)) && !self.has_reloaded {
                self.failure = Some("the workers cannot start".into());
                self.stop();
            }
        }
    }

    fn stop(&mut self) {
        self.stopping_since.get_or_insert_with(Instant::now);
        self.stations.iter_mut().for_each(Station::close);
    }

    fn obey(&mut self, signal: Signal, application: &mut dyn Application) {
        match signal {
            Signal::SIGINT | Signal::SIGTERM => self.stop(),
            Signal::SIGQUIT => {
                log::line("finishing the requests in hand");
                self.stations.iter_mut().for_each(Station::drain);
            }
            Signal::SIGUSR1 | Signal::SIGUSR2 if self.stations.iter().any(Station::is_open) => {
                self.has_reloaded = true;
                match application.reload().and_then(|configuration| self.apply(configuration)) {
                    Ok(()) => log::line("reloaded"),
                    Err(fault) => log::line(format_args!("not reloaded: {fault}")),
                }
            }
            _ => {}
        }
    }

    /// How long until the next look.
    fn supervise(&mut self) -> Duration {
        let waited = self.stopping_since.map(|since| since.elapsed());
        if let Some(&(_, signal)) = ESCALATION.iter().find(|(delay, _)| waited.is_some_and(|waited| waited > *delay)) {
            self.stations.iter().flat_map(Station::processes).for_each(|process| _ = kill(process, signal));
        }
        let is_changing =
            self.stations.iter_mut().fold(false, |is_changing, station| station.supervise() | is_changing);
        let is_watching = self.stations.iter().any(Station::needs_watching);
        Duration::from_millis(if is_changing {
            20
        } else if is_watching {
            100
        } else {
            1000
        })
    }
}

/// A terminal sends its signals to every process, and only the master is to act on them.
fn become_porter(entrance: Rc<Entrance>) -> Fate {
    for ignored in [Signal::SIGINT, Signal::SIGQUIT, Signal::SIGUSR1, Signal::SIGUSR2] {
        // SAFETY: no handler is installed.
        _ = unsafe { signal(ignored, SigHandler::SigIgn) };
    }
    Fate::Porter(entrance)
}

pub fn run(configuration: Configuration, application: &mut dyn Application) -> Result<Fate, String> {
    let signals = SigSet::from_iter(SIGNALS);
    signals.thread_block().map_err(log::reason)?;
    let mut master = Master::default();
    master.apply(configuration)?;
    loop {
        master.bury_children();
        master.stations.retain(|station| !station.is_gone());
        if master.stations.is_empty() {
            master.pid_file.iter().for_each(|path| _ = fs::remove_file(path));
            return master.failure.map_or(Ok(Fate::Stopped), Err);
        }
        // Returning drops the other pools, whose sockets a new process must not keep.
        if let Some(fate) = master.fill_vacancies()? {
            return signals.thread_unblock().map(|()| fate).map_err(log::reason);
        }
        if let Some(signal) = system::next_signal(&SIGNALS, master.supervise()) {
            master.obey(signal, application);
        }
    }
}
