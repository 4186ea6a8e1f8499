//! The queue that `openssl_error_string` reads.

use std::collections::VecDeque;

use phpr_engine::prelude::*;

const CAPACITY: usize = 15;

pub const BAD_DECRYPT: &str = "error:1C800064:Provider routines::bad decrypt";
pub const WRONG_FINAL_BLOCK: &str = "error:1C80006B:Provider routines::wrong final block length";
pub const NO_START_LINE: &str = "error:0480006C:PEM routines::no start line";
pub const UNSUPPORTED_KEY: &str = "error:1E08010C:DECODER routines::unsupported";
pub const BAD_SIGNATURE: &str = "error:02000068:rsa routines::bad signature";
pub const RSA_FAILURE: &str = "error:1C880004:Provider routines::RSA lib";
pub const WRONG_KEY_TYPE: &str = "error:03000096:digital envelope routines::operation not supported for this keytype";

#[derive(Default)]
struct Errors(VecDeque<&'static str>);

pub fn record(vm: &mut Vm, error: &'static str) {
    let queue = &mut vm.state::<Errors>().0;
    if queue.len() == CAPACITY {
        queue.pop_front();
    }
    queue.push_back(error);
}

pub fn or_record<T>(vm: &mut Vm, outcome: Option<T>, error: &'static str) -> Option<T> {
    if outcome.is_none() {
        record(vm, error);
    }
    outcome
}

pub fn or_warn<T>(vm: &mut Vm, outcome: Option<T>, warning: &str) -> Option<T> {
    if outcome.is_none() && vm.check().is_ok() {
        vm.function_warning(warning);
    }
    outcome
}

#[php_function]
fn openssl_error_string(vm: &mut Vm) -> OrFalse<Str> {
    vm.state::<Errors>().0.pop_front().map(Str::from)
}
