//! Getting a whole request to serve.
//!
//! A worker holds at most one connection, so that its death or a slow script costs nobody else anything. It waits on
//! that one only while there is no other work, and not for long; then the connection goes to the porter.

use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::poll::PollTimeout;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use phpr_request::{Progress, Status};

use super::Post;
use crate::clock;
use crate::scoreboard::Activity;
use crate::transport::entrance::{SCRATCH_SIZE, Source};
use crate::transport::{Arrival, Connection, Next, PORTION};

const LONGEST_HOLD: Duration = Duration::from_millis(200);
const LARGEST_REQUEST_IN_MEMORY: usize = 1 << 20;

static IS_DISMISSED: AtomicBool = AtomicBool::new(false);

/// These end the worker once it has answered its request.
pub fn listen_for_dismissal() {
    extern "C" fn dismiss(_: libc::c_int) {
        IS_DISMISSED.store(true, Ordering::Relaxed);
    }
    let action = SigAction::new(SigHandler::Handler(dismiss), SaFlags::SA_RESTART, SigSet::empty());
    for signal in [Signal::SIGQUIT, Signal::SIGINT, Signal::SIGUSR1, Signal::SIGUSR2] {
        // SAFETY: the handler only touches an atomic.
        _ = unsafe { sigaction(signal, &action) };
    }
}

pub struct Intake<'a> {
    post: &'a Post,
    held: Option<Connection>,
    held_until: Duration,
    scratch: Vec<u8>,
}

impl<'a> Intake<'a> {
    pub fn new(post: &'a Post) -> Intake<'a> {
        Intake { post, held: None, held_until: Duration::ZERO, scratch: vec![0; SCRATCH_SIZE] }
    }

    pub fn hold(&mut self, connection: Option<Connection>) {
        self.park();
        (self.held, self.held_until) = (connection, clock::monotonic() + LONGEST_HOLD);
    }

    fn park(&mut self) {
        self.held.take().into_iter().for_each(|connection| self.post.entrance.park(connection));
    }

    fn read(&mut self) {
        let Some(connection) = &mut self.held else { return };
        match connection.receive(&mut self.scratch[..PORTION], LARGEST_REQUEST_IN_MEMORY) {
            Arrival::Bytes(_) | Arrival::Nothing => {}
            Arrival::End => self.held = None,
            Arrival::Overflow => {
                connection.refuse(Status::UNAVAILABLE);
                self.park();
            }
        }
    }

    fn take(&mut self, source: Source) {
        let post = self.post;
        if let Some(connection) = post.entrance.take(source, &post.pool().allowed_clients, &mut self.scratch) {
            self.hold(Some(connection));
            if matches!(source, Source::Listener) {
                self.read();
            }
        }
    }

    /// Tells whether the worker may stay.
    fn wait_idle(&mut self) -> bool {
        let seat = self.post.seat();
        seat.set(Activity::Idle);
        let source = self.post.entrance.wait(PollTimeout::NONE);
        let may_stay = seat.leave_idle_for(Activity::Busy);
        source.into_iter().filter(|_| may_stay).for_each(|source| self.take(source));
        may_stay
    }

    fn wait_holding(&mut self) {
        let (Some(held), Some(left)) = (&self.held, self.held_until.checked_sub(clock::monotonic())) else {
            return self.park();
        };
        let timeout = PollTimeout::from(left.as_millis() as u16 + 1);
        let [has_bytes, has_work] = self.post.entrance.wait_beside(held.socket.as_fd(), timeout);
        // A connection that has just been answered goes behind those that wait.
        let has_turn = held.next == Next::FirstRequest || held.has_received();
        match (has_work && !(has_bytes && has_turn)).then(|| self.post.entrance.wait(PollTimeout::ZERO)).flatten() {
            Some(source) => self.take(source),
            None if has_bytes => self.read(),
            None => {}
        }
    }

    /// A connection and the length of its request, or `None` when the worker is to leave.
    pub fn next_request(&mut self) -> Option<(Connection, usize)> {
        let limits = self.post.entrance.limits();
        while !self.post.seat().retires.is_set() && !IS_DISMISSED.load(Ordering::Relaxed) {
            match self.held.as_mut().map(|connection| connection.scan(&limits)) {
                Some(Progress::Complete(length)) => return self.held.take().map(|connection| (connection, length)),
                Some(Progress::Incomplete) => self.wait_holding(),
                // The porter comes to the same conclusion, and can wait for the client to take the answer.
                Some(Progress::Reply(_) | Progress::Refused(_)) => self.park(),
                None if self.wait_idle() => {}
                None => break,
            }
        }
        self.park();
        None
    }
}
