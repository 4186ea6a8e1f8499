//! Generators.

#[derive(Default)]
pub struct State {}
