//! Stands in for `signals` where there is no timer that can signal one thread.

use std::io;

use super::Sampler;

pub unsafe fn start(_: Sampler, _: fn()) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "it needs Linux, on x86-64 or AArch64"))
}

pub unsafe fn stop() -> Option<Box<Sampler>> {
    None
}
