//! One pool as the master keeps it: its entrance, its porter and its workers.

use std::rc::Rc;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::WaitStatus;
use nix::unistd::Pid;

use super::identity::Identity;
use crate::config::{Address, Manager, Pool};
use crate::scoreboard::{Activity, Scoreboard, Seat};
use crate::transport::entrance::Entrance;
use crate::{clock, log};

/// Between attempts to start a process that could not get going.
const RETRY: Duration = Duration::from_secs(1);

/// The workers that were started under one reading of the configuration.
pub struct Crew {
    pub pool: Pool,
    pub identity: Identity,
    pub board: Scoreboard,
}

pub struct Hand {
    pub process: Pid,
    pub crew: Rc<Crew>,
    pub seat: usize,
}

impl Hand {
    fn seat(&self) -> &Seat {
        &self.crew.board.seats[self.seat]
    }
}

pub enum Vacancy {
    Porter,
    Worker { seat: usize },
}

#[derive(PartialEq, Eq)]
enum Phase {
    Open,
    /// With the count of requests when it was last seen at rest. Work passes between processes as they are looked
    /// at, so it is over only when two looks agree.
    Draining(Option<u64>),
    Closing,
}

pub struct Station {
    /// As configured, so with port 0 if the system was to choose.
    pub address: Address,
    pub entrance: Rc<Entrance>,
    pub crew: Rc<Crew>,
    pub porter: Option<Pid>,
    pub hands: Vec<Hand>,
    phase: Phase,
    starts_again_at: Duration,
    is_full: bool,
}

impl Station {
    pub fn new(address: Address, entrance: Rc<Entrance>, crew: Rc<Crew>) -> Station {
        let (hands, starts_again_at) = (Vec::new(), Duration::ZERO);
        Station { address, entrance, crew, porter: None, hands, phase: Phase::Open, starts_again_at, is_full: false }
    }

    pub fn is_open(&self) -> bool {
        self.phase == Phase::Open
    }

    pub fn is_gone(&self) -> bool {
        self.phase == Phase::Closing && self.processes().next().is_none()
    }

    pub fn processes(&self) -> impl Iterator<Item = Pid> {
        self.hands.iter().map(|hand| hand.process).chain(self.porter)
    }

    fn say(&self, message: impl std::fmt::Display) {
        log::line(format_args!("[pool {}] {message}", self.crew.pool.name));
    }

    pub fn drain(&mut self) {
        if self.is_open() {
            self.entrance.close_doors(&self.crew.pool.allowed_clients);
            self.phase = Phase::Draining(None);
        }
    }

    pub fn close(&mut self) {
        if self.is_open() {
            self.entrance.remove_socket_file();
        }
        self.phase = Phase::Closing;
    }

    pub fn postpone(&mut self, reason: impl std::fmt::Display) {
        self.say(reason);
        self.starts_again_at = clock::monotonic() + RETRY;
    }

    fn staying(&self) -> impl Iterator<Item = &Seat> {
        self.crew.board.occupied().filter(|seat| !seat.retires.is_set())
    }

    pub fn vacancy(&mut self) -> Option<Vacancy> {
        if self.phase == Phase::Closing || clock::monotonic() < self.starts_again_at {
            return None;
        }
        if self.porter.is_none() {
            return Some(Vacancy::Porter);
        }
        let Crew { pool, board, .. } = &*self.crew;
        let (count, spare) = (self.staying().count(), self.staying().filter(|seat| !seat.is_serving()).count());
        let is_short = match pool.manager {
            Manager::Static => true,
            Manager::Dynamic if !board.totals().has_started.is_set() => {
                count < pool.first_workers.unwrap_or(pool.fewest_spare)
            }
            Manager::Dynamic => spare < pool.fewest_spare,
            Manager::OnDemand => spare == 0,
        };
        let seat = board.seats.iter().position(|seat| seat.is(Activity::Vacant)).filter(|_| is_short);
        let is_full = is_short && seat.is_none() && pool.manager != Manager::Static;
        if is_full && !self.is_full {
            board.totals().times_full.increment();
        }
        self.is_full = is_full;
        seat.map(|seat| Vacancy::Worker { seat })
    }

    /// Notes the end of a process, if it was one of ours. Tells whether a crew that has never worked failed to start.
    pub fn bury(&mut self, process: Pid, status: WaitStatus) -> bool {
        let trouble = match status {
            _ if self.phase == Phase::Closing => None,
            WaitStatus::Signaled(_, signal, _) => Some(format!("was ended by {signal}")),
            WaitStatus::Exited(_, code @ 1..) => Some(format!("exited with status {code}")),
            _ => None,
        };
        if self.porter.take_if(|porter| *porter == process).is_some() {
            self.entrance.notices().parked.set(0);
            match (&trouble, status) {
                (Some(trouble), WaitStatus::Exited(..)) => self.postpone(format_args!("porter {process} {trouble}")),
                (Some(trouble), _) => self.say(format_args!("porter {process} {trouble}")),
                (None, _) => {}
            }
        }
        let Some(index) = self.hands.iter().position(|hand| hand.process == process) else { return false };
        let hand = self.hands.swap_remove(index);
        let was_starting = hand.seat().is(Activity::Starting);
        hand.seat().vacate();
        match trouble {
            Some(trouble) if was_starting => self.postpone(format_args!("worker {process} {trouble} as it started")),
            Some(trouble) => self.say(format_args!("worker {process} {trouble}")),
            None => return false,
        }
        was_starting && !hand.crew.board.totals().has_started.is_set()
    }

    fn retire_spare(&self, now: Duration) {
        let pool = &self.crew.pool;
        let (kept, lifetime) = match pool.manager {
            Manager::Static => return,
            Manager::Dynamic => (pool.most_spare.max(pool.fewest_spare), pool.spare_lifetime),
            Manager::OnDemand => (1, pool.spare_lifetime),
        };
        let mut spare: Vec<_> = self.staying().filter(|seat| !seat.is_serving()).collect();
        spare.sort_by_key(|seat| std::cmp::Reverse(seat.last_ended.get()));
        let is_stale = |seat: &&&Seat| seat.last_ended.get().is_some_and(|ended| now.saturating_sub(ended) > lifetime);
        spare.iter().skip(kept).filter(is_stale).for_each(|seat| seat.retires.set(true));
    }

    fn end_if_overrunning(&self, hand: &Hand, now: Duration) {
        let (seat, limit) = (hand.seat(), hand.crew.pool.request_time_limit);
        if let Some((_, limit)) =
            seat.request_started.get().zip(limit).filter(|&(started, limit)| now > started + limit)
        {
            _ = kill(hand.process, Signal::SIGKILL);
            let (script, seconds) = (log::printable(&seat.script.get()), limit.as_secs());
            self.say(format_args!("worker {} is ended: {script} has run for over {seconds} s", hand.process));
        }
    }

    /// Does what is due. Tells whether something is under way that needs another look soon.
    pub fn supervise(&mut self) -> bool {
        if let Phase::Draining(before) = self.phase {
            let is_at_rest = self.hands.iter().all(|hand| !hand.seat().is(Activity::Busy)) && self.entrance.is_empty();
            let count = is_at_rest.then(|| self.crew.board.totals().requests.get());
            self.phase = if count.is_some() && count == before { Phase::Closing } else { Phase::Draining(count) };
        }
        let (now, is_closing) = (clock::monotonic(), self.phase == Phase::Closing);
        if let Some(porter) = self.porter.filter(|_| is_closing && self.hands.is_empty()) {
            _ = kill(porter, Signal::SIGTERM);
        }
        self.retire_spare(now);
        // The old workers stay until a new one has shown that it can start.
        let is_relieved = self.crew.board.totals().has_started.is_set();
        for hand in &self.hands {
            self.end_if_overrunning(hand, now);
            let seat = hand.seat();
            if is_closing || is_relieved && !Rc::ptr_eq(&hand.crew, &self.crew) {
                seat.retires.set(true);
            }
            // The signal may come just before the worker starts to wait, so it is sent until the worker has gone.
            if seat.retires.is_set() && (seat.leave_idle_for(Activity::Dismissed) || seat.is(Activity::Dismissed)) {
                _ = kill(hand.process, Signal::SIGQUIT);
            }
        }
        !self.is_open()
            || self.hands.iter().any(|hand| hand.seat().retires.is_set() || hand.seat().is(Activity::Starting))
    }

    /// Whether time alone can bring work for [`Self::supervise`].
    pub fn needs_watching(&self) -> bool {
        let pool = &self.crew.pool;
        pool.manager != Manager::Static || pool.request_time_limit.is_some()
    }
}
