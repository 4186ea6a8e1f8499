//! What the fuzz targets share: one engine, and a fresh request for each input.

use std::cell::RefCell;

use phpr_embed::{Engine, Error, Value};

thread_local! {
    static ENGINE: RefCell<Engine> = {
        let builder = Engine::builder().output(|_| ()).log(|_| ()).ini("memory_limit", "64M");
        RefCell::new(builder.start().expect("an engine starts"))
    };
}

pub fn with_engine(action: impl FnOnce(&mut Engine)) {
    ENGINE.with_borrow_mut(action);
}

/// Gives `input` to the closure that a PHP file returns. That returns a complaint if a property does not hold, and
/// catches the exceptions that it expects. A fatal error, such as the memory limit's, is a fair answer.
pub fn check_in_php(script: &str, input: &[u8]) {
    with_engine(|engine| {
        let mut request = engine.request();
        let check = request.eval(script.trim_start_matches("<?php")).expect("the check compiles");
        match request.call(check, &[Value::String(input.into())]) {
            Ok(Value::Null) | Err(Error::Ended) => {}
            other => panic!("{other:?}"),
        }
    });
}
