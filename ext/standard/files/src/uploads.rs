//! The temporary files that hold a request's uploads.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use nix::sys::stat::{Mode, umask};
use phpr_engine::prelude::*;
use phpr_ext_runtime::input::{UploadError, UploadStore};

use crate::path::{create_unique, temporary_directory};
use crate::system::{as_path, refuse_nul, text_of};

pub static STORE: UploadStore = UploadStore(store);

/// Those that the script has not moved. They go with the request, however it ends.
#[derive(Default)]
struct Uploads(Vec<PathBuf>);

impl Uploads {
    fn position(&self, path: &[u8]) -> Option<usize> {
        self.0.iter().position(|upload| upload.as_os_str() == as_path(path).as_os_str())
    }
}

impl Drop for Uploads {
    fn drop(&mut self) {
        self.0.iter().for_each(|path| _ = fs::remove_file(path));
    }
}

fn store(vm: &mut Vm, contents: &[u8]) -> std::result::Result<Str, UploadError> {
    let chosen = vm.ini("upload_tmp_dir").and_then(|directory| create_unique(vm, &directory, b"php"));
    let created = chosen.or_else(|| {
        let directory = temporary_directory(vm);
        create_unique(vm, &directory, b"php")
    });
    let (path, mut file) = created.ok_or(UploadError::NoDirectory)?;
    let name = text_of(&path);
    vm.state::<Uploads>().0.push(path);
    file.write_all(contents).map(|()| name).map_err(|_| UploadError::CannotWrite)
}

#[php_function]
fn is_uploaded_file(vm: &mut Vm, filename: &[u8]) -> Result<bool> {
    refuse_nul(vm, 1, filename)?;
    Ok(vm.state::<Uploads>().position(filename).is_some())
}

#[php_function]
fn move_uploaded_file(vm: &mut Vm, from: &Str, to: &Str) -> Result<bool> {
    refuse_nul(vm, 1, from).and_then(|()| refuse_nul(vm, 2, to))?;
    if vm.state::<Uploads>().position(from).is_none() || !crate::basedir::allows(vm, to) {
        return Ok(false);
    }
    if fs::rename(as_path(from), as_path(to)).is_ok() {
        // The mask can only be read by setting it.
        let mask = umask(Mode::from_bits_truncate(0o077));
        umask(mask);
        _ = fs::set_permissions(as_path(to), fs::Permissions::from_mode((0o666 & !mask.bits()) as _));
    } else if vm.call_on_behalf("copy", &[from.into(), to.into()])?.as_bool() == Some(true) {
        _ = fs::remove_file(as_path(from));
    } else {
        vm.function_warning(format_args!("Unable to move \"{from}\" to \"{to}\""));
        return Ok(false);
    }
    vm.state::<Uploads>().0.retain(|upload| upload != as_path(from));
    Ok(true)
}
