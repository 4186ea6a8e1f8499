//! Files under `public/` that are sent as they are.

use alloc::vec::Vec;

use phpr_embed::unstable::http::Head;

use crate::files::{self, Entry};

const CODE_SUFFIXES: [&[u8]; 3] = [b".php", b".phtml", b".inc"];

pub fn folder() -> Vec<u8> {
    [files::root(), b"/public"].concat()
}

/// Whether two dots come together in the path as the client wrote it, escaped or not.
fn has_two_dots(target: &[u8]) -> bool {
    let path = target.split(|&byte| byte == b'?').next().unwrap_or_default().to_ascii_lowercase();
    let pairs: [&[u8]; 4] = [b"..", b".%2e", b"%2e.", b"%2e%2e"];
    (0..path.len()).any(|start| pairs.iter().any(|pair| path[start..].starts_with(pair)))
}

/// The real path and the entry of the file that a request is for, unless it is a script's to answer.
pub fn find(head: &Head, path: &[u8]) -> Option<(Vec<u8>, Entry)> {
    let is_code = CODE_SUFFIXES.iter().any(|suffix| path.to_ascii_lowercase().ends_with(suffix));
    if !matches!(head.method, "GET" | "HEAD") || is_code || has_two_dots(&head.target) {
        return None;
    }
    files::find(&[&folder(), path].concat()).filter(|(_, entry)| entry.size().is_some())
}
