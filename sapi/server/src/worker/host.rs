//! The engine's host in a worker.

use std::rc::Rc;
use std::time::Duration;

use phpr_engine::Vm;
use phpr_engine::runtime::{Host, NameKind, RealPath, RealPathLimits};
use phpr_request::Response;

use super::Post;
use crate::log;
use crate::transport::Protocol;

pub struct ServerHost {
    pub(super) post: Rc<Post>,
    pub system: Box<dyn Host>,
}

pub fn send_headers(vm: &mut Vm) {
    if let Some(post) = Post::of(vm) {
        post.exchange.borrow_mut().set_head(vm.state::<Response>());
    }
}

// A method that was left to its default would not reach `system`.
#[warn(clippy::missing_trait_methods)]
impl Host for ServerHost {
    fn name(&self) -> &'static str {
        match self.post.entrance.protocol {
            Protocol::Http => "cli-server",
            Protocol::FastCgi => "fpm-fcgi",
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        self.post.exchange.borrow_mut().write(bytes);
    }

    fn flush(&mut self) {
        self.post.exchange.borrow_mut().flush();
    }

    fn set_implicit_flush(&mut self, enabled: bool) {
        self.post.exchange.borrow_mut().flushes_every_write = enabled;
    }

    /// The engine looks at the setting itself when it is interrupted.
    fn is_disconnected(&self) -> bool {
        self.post.exchange.borrow().is_disconnected
    }

    fn write_error(&mut self, bytes: &[u8]) {
        if !self.post.exchange.borrow_mut().log(&[b"PHP message: ", bytes].concat()) {
            log::line(String::from_utf8_lossy(bytes.trim_ascii_end()));
        }
    }

    fn append_file(&mut self, path: &[u8], bytes: &[u8]) -> Result<(), String> {
        self.system.append_file(path, bytes)
    }

    fn real_path(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        self.system.real_path(path)
    }

    fn forget_real_paths(&mut self) {
        self.system.forget_real_paths();
    }

    fn limit_real_paths(&mut self, limits: RealPathLimits) {
        self.system.limit_real_paths(limits);
    }

    fn remembered_real_paths(&mut self) -> Vec<(Vec<u8>, RealPath)> {
        self.system.remembered_real_paths()
    }

    fn note_undefined(&mut self, kind: NameKind, name: &[u8]) {
        self.system.note_undefined(kind, name);
    }

    fn read_file(&mut self, path: &[u8]) -> Result<Vec<u8>, String> {
        self.system.read_file(path)
    }

    fn environment(&mut self) -> Vec<(Vec<u8>, Vec<u8>)> {
        self.system.environment()
    }

    fn now(&mut self) -> Duration {
        self.system.now()
    }

    fn monotonic_time(&mut self) -> Duration {
        self.system.monotonic_time()
    }

    fn fill_random(&mut self, bytes: &mut [u8]) -> bool {
        self.system.fill_random(bytes)
    }

    fn set_time_limit(&mut self, limit: Option<Duration>) {
        // Restoring the settings between requests asks too, which would cost two system calls for nothing.
        if self.post.has_request.get() {
            self.system.set_time_limit(limit);
        }
    }
}
