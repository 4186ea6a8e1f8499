//! Chooses the dispatcher. Sibling calls need an optimizing build on a target whose back end makes them.

use std::env::var;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(sibling_calls)");
    println!("cargo::rerun-if-changed=build.rs");
    let optimized = matches!(var("OPT_LEVEL").as_deref(), Ok("2" | "3"));
    let supported = matches!(var("CARGO_CFG_TARGET_ARCH").as_deref(), Ok("x86_64" | "aarch64"));
    if optimized && supported && var("CARGO_CFG_DEBUG_ASSERTIONS").is_err() {
        println!("cargo::rustc-cfg=sibling_calls");
    }
}
