//! The name under which `ps` shows the process.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use phpr_engine::prelude::*;

#[derive(Default)]
struct Title(Str);

/// Writes over the process's arguments, which have been read by now. A title that is longer than they were is cut.
pub fn show(title: &[u8]) -> bool {
    /// Where `arg_start` is in `/proc/self/stat`, counted from the field after the command's name.
    const FIELD: usize = 45;
    let overwrite = || {
        let status = fs::read_to_string("/proc/self/stat").ok()?;
        let mut fields = status.rsplit(')').next()?.split_whitespace().skip(FIELD).map(str::parse::<u64>);
        let (start, end) = (fields.next()?.ok()?, fields.next()?.ok()?);
        let mut area = vec![0; end.checked_sub(start)? as usize];
        let length = title.len().min(area.len().checked_sub(1)?);
        area[..length].copy_from_slice(&title[..length]);
        File::options().write(true).open("/proc/self/mem").ok()?.write_all_at(&area, start).ok()
    };
    overwrite().is_some()
}

#[php_function]
fn cli_set_process_title(vm: &mut Vm, title: &Str) -> bool {
    let is_shown = show(title);
    if is_shown {
        vm.state::<Title>().0 = title.clone();
    } else {
        vm.function_warning("cli_set_process_title had an error: Not available on this OS");
    }
    is_shown
}

#[php_function]
fn cli_get_process_title(vm: &mut Vm) -> Option<Str> {
    Some(vm.state::<Title>().0.clone())
}
