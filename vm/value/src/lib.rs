//! PHP values.

#![no_std]
