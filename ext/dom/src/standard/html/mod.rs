//! HTML as browsers read and write it.

pub mod encoding;
pub mod parse;
pub mod write;
