//! What the firmware needs beyond the promised API. Any release may change it.

#[cfg(feature = "unstable-http")]
pub mod http;
mod image;

pub use phpr_engine::bytecode::image::{Image, ImageError, Kind};

/// What `php://input` reads.
pub fn request_body(vm: &mut phpr_engine::Vm) -> alloc::vec::Vec<u8> {
    let body = vm.state::<phpr_ext_runtime::input::Input>().body.as_deref();
    body.map(|body| body.as_ref().to_vec()).unwrap_or_default()
}
