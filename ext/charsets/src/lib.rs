//! Character encodings.

#![no_std]
#![forbid(unsafe_code)]

pub mod single_byte;
