//! The system's entropy.

use phpr_engine::prelude::*;
use ring::rand::{SecureRandom, SystemRandom};
use rsa::rand_core::{TryCryptoRng, TryRng};

pub struct Entropy;

impl TryRng for Entropy {
    type Error = std::fmt::Error;

    fn try_next_u32(&mut self) -> std::result::Result<u32, Self::Error> {
        self.try_next_u64().map(|bits| bits as u32)
    }

    fn try_next_u64(&mut self) -> std::result::Result<u64, Self::Error> {
        let mut bytes = [0; 8];
        self.try_fill_bytes(&mut bytes).map(|()| u64::from_ne_bytes(bytes))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> std::result::Result<(), Self::Error> {
        SystemRandom::new().fill(bytes).map_err(|_| std::fmt::Error)
    }
}

impl TryCryptoRng for Entropy {}

pub fn bytes(length: usize) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length];
    Entropy.try_fill_bytes(&mut bytes).ok().map(|()| bytes)
}

#[php_function]
fn openssl_random_pseudo_bytes(vm: &mut Vm, length: i64, strong_result: Option<&Ref>) -> Result<Str> {
    strong_result.map(|strong| vm.assign_reference(strong, Value::FALSE)).transpose()?;
    match length {
        ..=0 => return Err(vm.argument_error(1, "must be greater than 0")),
        0x8000_0000.. => return Err(vm.argument_error(1, "must be less than or equal to 2147483647")),
        _ => vm.reserve_memory(length as usize)?,
    }
    let bytes = bytes(length as usize).ok_or_else(|| vm.throw_new("Exception", "Error reading from source device"))?;
    strong_result.map(|strong| vm.assign_reference(strong, Value::TRUE)).transpose()?;
    Ok(bytes.into())
}
