//! PHP's message digests and checksums.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod algorithm;
mod blocks;
mod checksum;
mod context;
#[cfg(not(target_os = "none"))]
pub mod files;
#[cfg(feature = "rare-digests")]
mod haval;
mod murmur;
mod oneshot;
mod snapshot;
#[cfg(feature = "rare-digests")]
mod snefru;
#[cfg(feature = "rare-digests")]
mod tiger;
mod xxhash;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "hash",
    functions: functions![
        context::{hash_init, hash_update, hash_final, hash_copy},
        oneshot::{hash, hash_hmac, hash_algos, hash_hmac_algos, hash_equals},
        oneshot::{hash_pbkdf2, hash_hkdf},
    ],
    classes: &[context::HashContext::CLASS],
    constants: constants![context::HASH_HMAC],
    ..Extension::EMPTY
};

/// The functions here that PHP counts as standard.
pub static STANDARD: Extension =
    Extension { name: "standard", functions: functions![oneshot::{md5, sha1, crc32}], ..Extension::EMPTY };
