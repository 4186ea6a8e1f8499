//! The room on a file system.

use nix::sys::statvfs::{Statvfs, statvfs};
use phpr_engine::prelude::*;

use crate::basedir;
use crate::system::{or_warn, refuse_nul};

fn disk_space(vm: &mut Vm, directory: &[u8], blocks: fn(&Statvfs) -> f64) -> Result<Option<f64>> {
    refuse_nul(vm, 1, directory)?;
    let disk = basedir::allows_in_full(vm, directory)
        .then(|| or_warn(vm, b"", statvfs(directory).map_err(Into::into)))
        .flatten();
    Ok(disk.map(|disk| blocks(&disk) * disk.fragment_size() as f64))
}

#[php_function]
fn disk_free_space(vm: &mut Vm, directory: &[u8]) -> Result<OrFalse<f64>> {
    disk_space(vm, directory, |disk| disk.blocks_available() as f64)
}

#[php_function]
fn disk_total_space(vm: &mut Vm, directory: &[u8]) -> Result<OrFalse<f64>> {
    disk_space(vm, directory, |disk| disk.blocks() as f64)
}
