//! PHP inside a Rust program, with or without an operating system. `docs/embedding.md` is the manual.
//!
//! ```
//! use phpr_embed::{Engine, Value};
//!
//! let mut engine = Engine::builder().ini("precision", "4").start()?;
//! let mut request = engine.request();
//! request.eval("function third($n) { return (string) ($n / 3); }")?;
//! assert_eq!(request.call("third", &[Value::Int(2)])?, Value::from("0.6667"));
//! assert_eq!(request.finish(), 0);
//! # Ok::<(), phpr_embed::Error>(())
//! ```

#![no_std]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(not(target_os = "none"))]
extern crate std;

mod builtins;
mod claim;
mod engine;
mod error;
mod host;
mod loader;
#[cfg(feature = "std")]
mod operating_system;
#[cfg(target_os = "none")]
pub mod recovery;
mod request;
mod system;
#[cfg(feature = "unstable")]
pub mod unstable;
mod value;

pub use engine::{Builder, Engine};
pub use error::{Error, Exception};
pub use request::Request;
pub use system::{Alarm, System};
pub use value::{Array, Object, Resource, Value};

/// What an extension is written with, as `docs/extensions.md` describes. Import all of it.
pub mod extension {
    // The macros name this crate.
    #[doc(hidden)]
    pub use phpr_engine;
    pub use phpr_engine::prelude::*;
    pub use phpr_engine::runtime::Stage;
    pub use phpr_engine::value::ResourceData;
}
