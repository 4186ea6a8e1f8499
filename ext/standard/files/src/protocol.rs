//! Stream wrappers that other extensions bring.

use phpr_engine::prelude::*;

use crate::stat::Stat;
use crate::wrapper::{Opened, Request};

/// An extension lists it under `provides`. Every function is given the whole URL.
pub struct Protocol {
    pub scheme: &'static str,
    /// The `wrapper_type` of its streams' metadata.
    pub label: &'static str,
    /// Whether `allow_url_fopen` and `allow_url_include` apply.
    pub is_remote: bool,
    pub open: fn(&mut Vm, Request<'_>) -> Opened,
    pub tree: Option<&'static Tree>,
}

/// For a protocol that has directories. An error is the reason for PHP's warning.
pub struct Tree {
    pub stat: fn(&mut Vm, &[u8]) -> Option<Stat>,
    pub list: fn(&mut Vm, &[u8]) -> std::result::Result<Vec<Str>, String>,
    /// Given the name and the other arguments of the method that a script's wrapper would have. It gives its own
    /// warnings; `None` means that there is no such operation.
    pub change: fn(&mut Vm, &[u8], &str, &[Value]) -> Option<bool>,
}

/// A protocol's wish to be given some relative paths, in place of the file system.
pub struct Claim {
    pub protocol: &'static Protocol,
    pub applies: fn(&mut Vm, &[u8]) -> bool,
}

/// A kind of file that holds the script to run in its place. An extension lists it under `provides`.
pub struct Container {
    pub script_in: fn(&mut Vm, &[u8]) -> Option<Vec<u8>>,
}

impl PartialEq for Protocol {
    fn eq(&self, other: &Protocol) -> bool {
        self.scheme == other.scheme
    }
}
