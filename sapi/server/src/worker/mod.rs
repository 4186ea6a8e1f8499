//! A worker process: one `Vm`, and one request at a time.

mod exchange;
mod functions;
mod gateway;
mod host;
mod intake;
mod settings;
mod site;
mod status;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use exchange::Exchange;
use nix::sys::stat::{Mode, umask};
use phpr_engine::prelude::*;
use phpr_engine::runtime::Host;
use phpr_engine::value::heap;
use phpr_ext_files::system::as_path;
use phpr_request::{Limits, Pairs, Request, Status};

use crate::clock;
use crate::config::{Pool, Service};
use crate::master::station::Crew;
use crate::scoreboard::Seat;
use crate::transport::entrance::Entrance;
use crate::transport::{Message, Protocol};

/// How long a link that has been pointed elsewhere, as a deployment does, may still be followed to its old target.
const REAL_PATH_LIFETIME: Duration = Duration::from_secs(2);

/// A new process's place in its pool.
pub struct Worker {
    post: Rc<Post>,
    number: u64,
}

/// What outlasts a request, and is shared by the loop, the host and the built-ins.
struct Post {
    entrance: Rc<Entrance>,
    crew: Rc<Crew>,
    seat: usize,
    exchange: RefCell<Exchange>,
    /// The VM has begun a request, which it has yet to drop.
    has_request: Cell<bool>,
    environment: Rc<Pairs>,
    home: PathBuf,
    file_mask: Mode,
    directory_settings: RefCell<settings::DirectorySettings>,
}

/// How a built-in finds the post.
#[derive(Default)]
struct Link(Option<Rc<Post>>);

impl Worker {
    pub(crate) fn new(entrance: Rc<Entrance>, crew: Rc<Crew>, seat: usize, number: u64) -> Worker {
        intake::listen_for_dismissal();
        let environment =
            std::env::vars_os().map(|(name, value)| (name.into_encoded_bytes(), value.into_encoded_bytes()));
        let file_mask = umask(Mode::empty());
        umask(file_mask);
        let post = Post {
            exchange: RefCell::new(Exchange::new(entrance.clone())),
            environment: Rc::new(environment.collect()),
            home: std::env::current_dir().unwrap_or_else(|_| "/".into()),
            directory_settings: RefCell::default(),
            has_request: Cell::new(false),
            entrance,
            crew,
            seat,
            file_mask,
        };
        Worker { post: Rc::new(post), number }
    }

    /// From 1, in the order in which the server started its workers.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The host for the worker's `Vm`. Output goes to the client, and all else to `system`.
    pub fn host(&self, system: Box<dyn Host>) -> Box<dyn Host> {
        Box::new(host::ServerHost { post: self.post.clone(), system })
    }

    /// The program's extensions and the server's own.
    pub fn extensions(&self, others: impl IntoIterator<Item = &'static Extension>) -> &'static [&'static Extension] {
        let gateway = (self.post.entrance.protocol == Protocol::FastCgi).then_some(&functions::GATEWAY);
        Vec::from_iter(others.into_iter().chain([&phpr_request::SERVER, &functions::COMMON]).chain(gateway)).leak()
    }

    /// Applies the pool's settings. The error says which is wrong.
    pub fn configure(&self, vm: &mut Vm) -> std::result::Result<(), String> {
        settings::apply_pool(vm, self.post.pool())
    }

    /// Logs what has been printed with no request to answer, as by a preload script.
    pub fn log_stray_output(&self) {
        let output = self.post.exchange.borrow_mut().take_body();
        if !output.is_empty() {
            crate::log::line(String::from_utf8_lossy(output.trim_ascii()));
        }
    }

    /// Serves requests until the worker is to leave.
    pub fn serve(&self, vm: &mut Vm) {
        let post = &self.post;
        // Whatever has been installed since, such as a profiler's handler, would not let the request end.
        intake::listen_for_dismissal();
        post.entrance.notices().post_limit.set(Limits::post_setting(vm));
        vm.expect_many_requests();
        post.crew.board.totals().has_started.set(true);

        let (mut intake, mut real_paths_expire) = (intake::Intake::new(post), Duration::ZERO);
        while let Some((mut connection, length)) = intake.next_request() {
            let started = post.note_start();
            if started > real_paths_expire {
                vm.host.forget_real_paths();
                real_paths_expire = started + REAL_PATH_LIFETIME;
            }
            match (connection.take_message(length), &post.pool().service) {
                ((Message::Http(head), body), Service::Http(site)) => {
                    site::answer(vm, post, site, connection, head, body)
                }
                ((Message::FastCgi(message), body), _) => gateway::answer(vm, post, connection, message, body),
                ((Message::Http(_), _), Service::FastCgi) => {}
            }
            intake.hold(post.exchange.borrow_mut().finish());
            if post.has_request.take() {
                post.note_memory();
                // SAFETY: the request has ended, and nothing that outlasts it holds a value.
                unsafe { vm.next_request() };
            }
            let served = post.note_end(started);
            if vm.wants_restart() || post.pool().most_requests.is_some_and(|most| served >= most) {
                post.seat().retires.set(true);
            }
        }
    }
}

impl Post {
    fn of(vm: &mut Vm) -> Option<Rc<Post>> {
        vm.state::<Link>().0.clone()
    }

    fn pool(&self) -> &Pool {
        &self.crew.pool
    }

    fn seat(&self) -> &Seat {
        &self.crew.board.seats[self.seat]
    }

    fn note_start(&self) -> Duration {
        let (now, board) = (clock::monotonic(), &self.crew.board);
        self.seat().request_started.set(Some(now));
        self.seat().requests.increment();
        board.totals().requests.increment();
        if board.totals().most_active.get() < board.seats.len() as u64 {
            board.totals().most_active.raise_to(board.seats.iter().filter(|seat| seat.is_serving()).count() as u64);
        }
        now
    }

    fn note_request(&self, method: &[u8], target: &[u8], script: &[u8], body: Option<&phpr_request::Body>) {
        let seat = self.seat();
        seat.method.set(method);
        seat.target.set(target);
        seat.script.set(script);
        seat.content_length.set(body.map_or(0, |body| (**body).as_ref().len() as u64));
    }

    fn note_memory(&self) {
        self.seat().last_memory.set(heap::peak() as u64);
        self.crew.board.totals().peak_memory.raise_to(heap::peak() as u64);
    }

    /// Gives the number of requests that this worker has served.
    fn note_end(&self, started: Duration) -> u64 {
        let (now, seat) = (clock::monotonic(), self.seat());
        seat.request_started.set(None);
        seat.last_ended.set(Some(now));
        seat.last_duration.set(Some(now - started));
        seat.requests.get()
    }

    /// Runs `scripts` as one PHP request. After an error, what it may have written is to be thrown away.
    fn run<T>(
        self: &Rc<Self>,
        vm: &mut Vm,
        request: Request,
        scripts: impl FnOnce(&mut Vm) -> std::result::Result<T, Status>,
    ) -> std::result::Result<T, Status> {
        vm.state::<Link>().0 = Some(self.clone());
        self.has_request.set(true);
        // An earlier script may have changed it.
        umask(self.file_mask);
        let seconds = u64::try_from(vm.ini_int("max_execution_time")).ok().filter(|&seconds| seconds > 0);
        vm.host.set_time_limit(seconds.map(Duration::from_secs));
        // These may have been raised since the last request ended.
        heap::take_interrupt(heap::Interrupt::Disconnected);
        heap::take_interrupt(heap::Interrupt::TimeLimit);
        let flushes = vm.ini_bool("implicit_flush");
        vm.host.set_implicit_flush(flushes);
        let outcome = phpr_request::begin(vm, request).and_then(|()| scripts(vm));
        vm.finish_request();
        if vm.runtime.output.started_at.is_none() {
            vm.start_output();
        }
        outcome
    }
}

/// A script starts in its own directory.
fn enter_directory_of(script: &[u8]) {
    as_path(script).parent().into_iter().for_each(|directory| _ = std::env::set_current_dir(directory));
}
