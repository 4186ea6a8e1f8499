//! An archive's stub, alias and signature.

use phpr_engine::prelude::*;

use super::handle::{PHAR_ERROR, UNEXPECTED, edit, look, or_throw, refuse_if, writable};
use crate::archive::Format;
use crate::registry::{self, Shared};
use crate::signature::{Kind, Signer};
use crate::stub;

/// `what` is `stub` or `alias`.
fn executable(vm: &mut Vm, this: &Object, what: &str, refusal: &str) -> Result<Shared> {
    let archive = writable(vm, this, [UNEXPECTED, refusal])?;
    let (is_data, kind) =
        (archive.borrow().is_data, if archive.borrow().format == Format::Tar { "tar" } else { "zip" });
    refuse_if(vm, is_data, UNEXPECTED, format_args!("A Phar {what} cannot be set in a plain {kind} archive"))
        .map(|()| archive)
}

pub fn set_stub(vm: &mut Vm, this: &Object, text: &[u8]) -> Result<bool> {
    let archive = executable(vm, this, "stub", "Cannot change stub, phar is read-only")?;
    let complaint = || format!("illegal stub for phar \"{}\" (__HALT_COMPILER(); is missing)", archive.borrow().path);
    let stub = or_throw(vm, PHAR_ERROR, stub::closed(text).ok_or_else(complaint))?;
    edit(vm, &archive, |_, archive| {
        archive.stub = stub;
        Ok(())
    })
}

pub fn set_default_stub(vm: &mut Vm, this: &Object, index: Option<&[u8]>, web_index: Option<&[u8]>) -> Result<bool> {
    executable(vm, this, "stub", "Cannot change stub: phar.readonly=1")?;
    let format = look(vm, this, |archive| archive.format)?;
    if format == Format::Phar {
        let text = or_throw(vm, UNEXPECTED, stub::running(index, web_index))?;
        return set_stub(vm, this, &text);
    }
    match [index, web_index].iter().position(Option::is_some) {
        Some(given) => {
            Err(vm.argument_error(given + 1, "must be null for a tar- or zip-based phar stub, string given"))
        }
        None => set_stub(vm, this, &stub::by_default(format)),
    }
}

pub fn set_alias(vm: &mut Vm, this: &Object, alias: &Str) -> Result<bool> {
    let archive = executable(vm, this, "alias", "Cannot write out phar archive, phar is read only")?;
    let added = registry::add_alias(vm, alias, &archive.borrow().path);
    or_throw(vm, UNEXPECTED, added)?;
    edit(vm, &archive, |_, archive| {
        archive.alias = Some(alias.clone());
        Ok(())
    })
}

pub fn set_signature_algorithm(vm: &mut Vm, this: &Object, code: i64, private_key: Option<&Str>) -> Result {
    let archive = writable(vm, this, [UNEXPECTED, "Cannot set signature algorithm, phar is read only"])?;
    let kind =
        Kind::with_code(code).ok_or_else(|| vm.throw_new(UNEXPECTED, "Unknown signature algorithm specified"))?;
    let changed = edit(vm, &archive, |_, archive| {
        archive.signer = Some(Signer { kind, private_key: private_key.cloned() });
        Ok(())
    });
    changed.map(drop)
}

pub fn signature_of(vm: &mut Vm, this: &Object) -> Result<Option<Array>> {
    Ok(look(vm, this, |archive| archive.signature.clone())?.map(|signature| {
        let mut description = Array::new();
        description.set_named("hash", signature.bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>());
        description.set_named("hash_type", signature.kind.name);
        description
    }))
}
