//! `link` reads these, and Cargo would not know.

fn main() {
    for input in ["link", "link.x", "lx7.inc", "src/start.s"] {
        println!("cargo::rerun-if-changed={input}");
    }
}
