//! The machine timer: the clock, sleeping, and the alarm for time limits.

use core::arch::asm;
use core::time::Duration;

use phpr_firmware::board::Alarm;

const COUNTER: *const u32 = 0x0200_bff8 as _;
const COMPARAND: *mut u32 = 0x0200_4000 as _;
const NANOSECONDS_PER_COUNT: u64 = 100;
const TIMER_INTERRUPT: usize = 1 << 7;
const INTERRUPTS_ENABLED: usize = 1 << 3;

/// With the count at which it rings. Used only with interrupts disabled.
static mut ALARM: Option<(u64, Alarm)> = None;

fn count() -> u64 {
    // SAFETY: these are the timer's registers. The low half may carry between two readings.
    unsafe {
        loop {
            let (high, low) = (COUNTER.add(1).read_volatile(), COUNTER.read_volatile());
            if COUNTER.add(1).read_volatile() == high {
                return u64::from(high) << 32 | u64::from(low);
            }
        }
    }
}

fn count_after(time: Duration) -> u64 {
    count().saturating_add(u64::try_from(time.as_nanos()).unwrap_or(u64::MAX) / NANOSECONDS_PER_COUNT)
}

/// Interrupts must be disabled, since the two halves are written apart.
unsafe fn interrupt_at(count: u64) {
    COMPARAND.write_volatile(count as u32);
    COMPARAND.add(1).write_volatile((count >> 32) as u32);
    asm!("csrs mie, {}", in(reg) TIMER_INTERRUPT);
}

/// Runs `action` with interrupts disabled, and then sets the timer for the alarm.
fn with_alarm(action: impl FnOnce(&mut Option<(u64, Alarm)>)) {
    // SAFETY: the handler cannot run while the alarm is borrowed.
    unsafe {
        asm!("csrc mstatus, {}", in(reg) INTERRUPTS_ENABLED);
        let alarm = (&raw mut ALARM).as_mut().unwrap_unchecked();
        action(alarm);
        interrupt_at(alarm.as_ref().map_or(u64::MAX, |(due, _)| *due));
        asm!("csrs mstatus, {}", in(reg) INTERRUPTS_ENABLED);
    }
}

pub fn uptime() -> Duration {
    Duration::from_nanos(count() * NANOSECONDS_PER_COUNT)
}

pub fn doze(time: Duration) {
    // SAFETY: interrupts are disabled; a pending one still ends the wait.
    with_alarm(|_| unsafe {
        interrupt_at(count_after(time));
        asm!("wfi");
    });
}

pub fn set_alarm(new: Option<(Duration, Alarm)>) {
    with_alarm(|alarm| *alarm = new.map(|(time, alarm)| (count_after(time), alarm)));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn on_timer() {
    interrupt_at(u64::MAX);
    if let Some((_, alarm)) = (&raw mut ALARM).replace(None) {
        alarm.ring();
    }
}
