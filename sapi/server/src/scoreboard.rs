//! What each worker of a pool is doing. The master steers by it, and the status page shows it.

use std::io;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI64, AtomicU8, AtomicU64};
use std::time::Duration;

use crate::clock;
use crate::shared::{Atomics, Shared};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Activity {
    Vacant,
    Starting,
    /// Waiting, with no connection. Only then may the master signal it, since a signal would cut a script's sleep short.
    Idle,
    Busy,
    Dismissed,
}

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn get(&self) -> u64 {
        self.0.load(SeqCst)
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, SeqCst);
    }

    /// Gives the new value.
    pub fn increment(&self) -> u64 {
        self.0.fetch_add(1, SeqCst) + 1
    }

    pub fn raise_to(&self, value: u64) {
        self.0.fetch_max(value, SeqCst);
    }
}

#[derive(Default)]
pub struct Flag(AtomicU8);

impl Flag {
    pub fn is_set(&self) -> bool {
        self.0.load(SeqCst) != 0
    }

    pub fn set(&self, value: bool) {
        self.0.store(value.into(), SeqCst);
    }
}

/// Microseconds, of which zero stands for none.
#[derive(Default)]
pub struct Time(Counter);

impl Time {
    pub fn get(&self) -> Option<Duration> {
        Some(self.0.get()).filter(|&micros| micros != 0).map(Duration::from_micros)
    }

    pub fn set(&self, time: Option<Duration>) {
        self.0.set(time.map_or(0, |time| time.as_micros() as u64));
    }
}

/// Cut to fit. A reader may see parts of two texts.
pub struct Text([AtomicU8; 128]);

impl Text {
    pub fn get(&self) -> Vec<u8> {
        self.0.iter().map(|byte| byte.load(Relaxed)).take_while(|&byte| byte != 0).collect()
    }

    pub fn set(&self, text: &[u8]) {
        self.0.iter().zip(text.iter().chain(&[0])).for_each(|(cell, &byte)| cell.store(byte, Relaxed));
    }
}

#[repr(align(64))]
pub struct Seat {
    activity: AtomicU8,
    /// The worker is to leave when it has answered its request.
    pub retires: Flag,
    pub process: Counter,
    pub started: AtomicI64,
    pub requests: Counter,
    pub request_started: Time,
    pub last_ended: Time,
    pub last_duration: Time,
    pub last_memory: Counter,
    pub content_length: Counter,
    pub method: Text,
    pub target: Text,
    pub script: Text,
}

impl Seat {
    pub fn is(&self, activity: Activity) -> bool {
        self.activity.load(SeqCst) == activity as u8
    }

    pub fn set(&self, activity: Activity) {
        self.activity.store(activity as u8, SeqCst);
    }

    /// Tells whether the change was made, which the master and the worker may both be trying.
    pub fn leave_idle_for(&self, activity: Activity) -> bool {
        self.activity.compare_exchange(Activity::Idle as u8, activity as u8, SeqCst, SeqCst).is_ok()
    }

    pub fn is_serving(&self) -> bool {
        self.request_started.get().is_some()
    }

    pub fn take(&self) {
        self.set(Activity::Starting);
        self.retires.set(false);
        self.started.store(clock::unix_seconds(), Relaxed);
        self.last_ended.set(Some(clock::monotonic()));
        self.last_duration.set(None);
        [&self.requests, &self.last_memory, &self.content_length].iter().for_each(|counter| counter.set(0));
        [&self.method, &self.target, &self.script].iter().for_each(|text| text.set(b""));
    }

    pub fn vacate(&self) {
        self.request_started.set(None);
        self.set(Activity::Vacant);
    }
}

pub struct Totals {
    /// Some worker has got as far as waiting for a request.
    pub has_started: Flag,
    pub requests: Counter,
    pub most_active: Counter,
    pub times_full: Counter,
    pub longest_queue: Counter,
    pub peak_memory: Counter,
}

// SAFETY: see their fields.
unsafe impl Atomics for Seat {}
unsafe impl Atomics for Totals {}

pub struct Scoreboard {
    totals: Shared<Totals>,
    pub seats: Shared<Seat>,
    /// In seconds since the Unix epoch.
    pub started: i64,
}

impl Scoreboard {
    pub fn new(seats: usize) -> io::Result<Scoreboard> {
        Ok(Scoreboard { totals: Shared::new(1)?, seats: Shared::new(seats)?, started: clock::unix_seconds() })
    }

    pub fn totals(&self) -> &Totals {
        &self.totals[0]
    }

    pub fn occupied(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().filter(|seat| !seat.is(Activity::Vacant))
    }
}
