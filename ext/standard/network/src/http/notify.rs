//! A context's `notification` callback.

use phpr_engine::prelude::*;

#[derive(Clone, Copy)]
pub enum Event {
    Connect = 2,
    AuthRequired = 3,
    MimeType = 4,
    FileSize = 5,
    Redirected = 6,
    Progress = 7,
    Completed = 8,
    Failure = 9,
    AuthResult = 10,
}

#[derive(Clone)]
pub struct Notifier(Option<Value>);

impl Notifier {
    pub fn of(context: Option<&Resource>) -> Notifier {
        Notifier(context.and_then(phpr_ext_files::context::notification_callback))
    }

    /// An exception stays pending, and the transfer stops at its next step.
    fn call(&self, vm: &mut Vm, event: Event, message: Option<&[u8]>, code: i64, [done, total]: [i64; 2]) {
        let severity: i64 = if matches!(event, Event::Failure | Event::AuthResult) { 2 } else { 0 };
        if let Some(callback) = self.0.as_ref().filter(|_| vm.check().is_ok())
            && let Ok(Ok(callback)) = vm.resolve_callable(callback)
        {
            let args = [(event as i64).into(), severity.into(), message.into(), code.into(), done.into(), total.into()];
            _ = vm.call(&callback, &args);
        }
    }

    pub fn tell(&self, vm: &mut Vm, event: Event, message: Option<&[u8]>, code: i64) {
        self.call(vm, event, message, code, [0, 0]);
    }

    pub fn tell_size(&self, vm: &mut Vm, header: &[u8], size: i64) {
        self.call(vm, Event::FileSize, Some(header), 0, [0, size]);
    }

    pub fn start_progress(self, vm: &mut Vm, total: i64) -> Option<Progress> {
        self.call(vm, Event::Progress, None, 0, [0, total]);
        self.0.is_some().then_some(Progress { notifier: self, done: 0, total, is_complete: false })
    }
}

pub struct Progress {
    notifier: Notifier,
    done: i64,
    total: i64,
    is_complete: bool,
}

impl Progress {
    /// No bytes means the end.
    pub fn advance(&mut self, vm: &mut Vm, bytes: usize) {
        if !std::mem::replace(&mut self.is_complete, bytes == 0) {
            self.done += bytes as i64;
            let event = if bytes == 0 { Event::Completed } else { Event::Progress };
            self.notifier.call(vm, event, None, 0, [self.done, self.total]);
        }
    }
}
