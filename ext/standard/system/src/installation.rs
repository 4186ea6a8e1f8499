//! Where the program is. The other directories follow from that, as if it were `PREFIX/bin/phpr`.

use std::path::PathBuf;

use phpr_engine::prelude::*;
use phpr_ext_files::system::text_of;

fn ancestor(levels: usize) -> PathBuf {
    std::env::current_exe().unwrap_or_default().ancestors().nth(levels).map(PathBuf::from).unwrap_or_default()
}

/// The program, its directory, or the prefix.
pub fn above<const LEVELS: usize>(_vm: &mut Vm) -> Value {
    text_of(ancestor(LEVELS)).into()
}

pub fn under_prefix(directory: &str) -> Value {
    text_of(ancestor(2).join(directory)).into()
}
