//! Scripts by their source text: for `eval`, and for files that no [`ScriptCache`](super::ScriptCache) has.
//!
//! Linked classes and traces are keyed by the address of a declaration, so the same source at the same place has to
//! give the same script in every request.

use alloc::vec::Vec;

use hashbrown::HashMap;
use phpr_bytecode::{FunctionDecl, Script};

use super::SourceKind;

/// The most that the kept scripts may take, by [`SourceKey::cost`].
const CAPACITY: usize = if cfg!(target_os = "none") { 96 << 10 } else { 128 << 20 };

/// A source with its name and all else that decides how it is compiled.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct SourceKey(Vec<u8>);

impl SourceKey {
    /// About how many bytes the source takes once it is compiled and has run.
    fn cost(&self) -> usize {
        1024 + 8 * self.0.len()
    }
}

/// A script that cannot run twice in a request has a copy for each time.
#[derive(Default)]
struct Copies {
    scripts: Vec<&'static Script>,
    /// How many of them `request` has used up.
    used: usize,
    request: u64,
}

#[derive(Default)]
pub(super) struct SourceCache {
    copies: HashMap<SourceKey, Copies>,
    bytes: usize,
    request: u64,
}

/// Whether a second run could not tell that it shares the first one's code. Classes and top-level static variables
/// belong to their declaration, so each run needs its own.
fn can_run_again(script: &Script) -> bool {
    fn declares_a_class(function: &FunctionDecl) -> bool {
        !function.tables.classes.is_empty() || function.tables.functions.iter().any(declares_a_class)
    }
    script.functions.is_empty() && script.main.tables.static_variables.is_empty() && !declares_a_class(&script.main)
}

impl SourceCache {
    pub fn key(text: &[u8], file: &[u8], kind: SourceKind, short_open_tag: bool) -> SourceKey {
        SourceKey([&[kind as u8, short_open_tag.into()][..], &file.len().to_le_bytes(), file, text].concat())
    }

    pub fn end_request(&mut self) {
        self.request += 1;
    }

    pub fn take(&mut self, key: &SourceKey) -> Option<&'static Script> {
        let copies = self.copies.get_mut(key)?;
        if copies.request != self.request {
            (copies.request, copies.used) = (self.request, 0);
        }
        let script = *copies.scripts.get(copies.used)?;
        copies.used += usize::from(!can_run_again(script));
        Some(script)
    }

    /// Keeps a script that is about to run, if it can serve again. Returns the cost of the scripts that are given up.
    pub fn keep(&mut self, key: SourceKey, script: &'static Script, more_requests_follow: bool) -> usize {
        let (size, is_reusable, mut given_up) = (key.cost(), can_run_again(script), 0);
        if !(is_reusable || more_requests_follow) || size > CAPACITY {
            return size;
        }
        if self.bytes + size > CAPACITY {
            self.copies.clear();
            given_up = core::mem::take(&mut self.bytes);
        }
        self.bytes += size;
        let copies = self.copies.entry(key).or_default();
        copies.scripts.push(script);
        copies.request = self.request;
        copies.used += usize::from(!is_reusable);
        given_up
    }
}
