//! PHP's random numbers.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod engines;
mod generators;
mod global;
mod randomizer;
mod source;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "random",
    functions: functions![
        global::{mt_srand, mt_srand as srand, mt_rand, rand, mt_getrandmax, mt_getrandmax as getrandmax},
        global::{lcg_value, random_bytes, random_int},
    ],
    classes: &[
        engines::Engine::CLASS,
        engines::CryptoSafeEngine::CLASS,
        engines::RandomError::CLASS,
        engines::BrokenRandomEngineError::CLASS,
        engines::RandomException::CLASS,
        engines::Mt19937::CLASS,
        engines::PcgOneseq128XslRr64::CLASS,
        engines::Xoshiro256StarStar::CLASS,
        engines::Secure::CLASS,
        randomizer::Randomizer::CLASS,
        randomizer::IntervalBoundary::CLASS,
    ],
    constants: constants![
        global::MT_RAND_MT19937,
        MT_RAND_PHP = deprecated(global::MT_RAND_PHP, "8.3", "as it uses a biased non-standard variant of Mt19937")
    ],
    ..Extension::EMPTY
};

/// The functions here that PHP counts as standard.
pub static STANDARD: Extension = Extension {
    name: "standard",
    functions: functions![global::{shuffle, str_shuffle, array_rand}],
    ..Extension::EMPTY
};
