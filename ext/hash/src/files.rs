//! Hashing files and streams, a piece at a time.

use alloc::boxed::Box;

use phpr_engine::prelude::*;
use phpr_ext_files::{pour_file, with_stream};

use crate::algorithm::Hasher;
use crate::context::hash_update;
use crate::oneshot::{present, start, start_hmac};

pub static EXTENSION: Extension = Extension {
    name: "hash",
    functions: functions![hash_file, hash_hmac_file, hash_update_file, hash_update_stream],
    ..Extension::EMPTY
};

pub static STANDARD: Extension =
    Extension { name: "standard", functions: functions![md5_file, sha1_file], ..Extension::EMPTY };

/// The digest of the file that argument `position` names.
fn of_file(
    vm: &mut Vm,
    mut hasher: Box<dyn Hasher>,
    position: usize,
    filename: &[u8],
    binary: bool,
) -> Result<Option<Str>> {
    let was_read = pour_file(vm, position, filename, None, |_, piece| hasher.update(piece))?;
    Ok(was_read.then(|| present(&hasher.finish(), binary)))
}

#[php_function]
fn md5_file(vm: &mut Vm, filename: &[u8], #[default(false)] binary: bool) -> Result<OrFalse<Str>> {
    start(vm, b"md5", &Array::new()).and_then(|hasher| of_file(vm, hasher, 1, filename, binary))
}

#[php_function]
fn sha1_file(vm: &mut Vm, filename: &[u8], #[default(false)] binary: bool) -> Result<OrFalse<Str>> {
    start(vm, b"sha1", &Array::new()).and_then(|hasher| of_file(vm, hasher, 1, filename, binary))
}

#[php_function]
fn hash_file(
    vm: &mut Vm,
    algo: &[u8],
    filename: &[u8],
    #[default(false)] binary: bool,
    #[default([])] options: &Array,
) -> Result<OrFalse<Str>> {
    start(vm, algo, options).and_then(|hasher| of_file(vm, hasher, 2, filename, binary))
}

#[php_function]
fn hash_hmac_file(
    vm: &mut Vm,
    algo: &[u8],
    filename: &[u8],
    #[sensitive] key: &[u8],
    #[default(false)] binary: bool,
) -> Result<OrFalse<Str>> {
    start_hmac(vm, algo, key).and_then(|hasher| of_file(vm, hasher, 2, filename, binary))
}

#[php_function]
fn hash_update_file(
    vm: &mut Vm,
    #[ty("HashContext")] context: &Object,
    filename: &[u8],
    stream_context: Option<&Resource>,
) -> Result<bool> {
    hash_update(vm, context, b"")?;
    // If a wrapper finalizes the context midway, the error stays pending and the read reports it.
    pour_file(vm, 2, filename, stream_context, |vm, piece| _ = hash_update(vm, context, piece))
}

#[php_function]
fn hash_update_stream(
    vm: &mut Vm,
    #[ty("HashContext")] context: &Object,
    stream: &Resource,
    #[default(-1)] length: i64,
) -> Result<usize> {
    hash_update(vm, context, b"")?;
    let limit = usize::try_from(length).unwrap_or(usize::MAX);
    let count = with_stream(vm, stream, |vm, stream| {
        stream.pour(vm, limit, |vm, piece| hash_update(vm, context, piece).is_ok())
    })?;
    vm.check().map(|()| count.unwrap_or(0))
}
