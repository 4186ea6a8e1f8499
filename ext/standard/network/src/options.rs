//! One wrapper's options in a stream context.

use phpr_engine::prelude::*;
use phpr_ext_files::context;

#[derive(Clone, Default)]
pub struct Options(Array);

impl Options {
    pub fn of(context: Option<&Resource>, wrapper: &str) -> Options {
        Options(context.map(|context| context::options_for(context, wrapper)).unwrap_or_default())
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get_named(name).map(Value::target)
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        self.get(name).map(ops::is_truthy)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    /// Only a string that is not empty.
    pub fn text(&self, name: &str) -> Option<&Str> {
        self.get(name)?.as_str().filter(|text| !text.is_empty())
    }
}
