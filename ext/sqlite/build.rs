//! Sees to it that SQLite has the options that applications assume.
//!
//! `libsqlite3-sys` takes them only from the environment, which `.cargo/config.toml` sets. `cargo install --git` and
//! programs that embed phpr do not read that file, so then its source is compiled once more here. The linker meets this
//! crate before the one that it depends on, and so takes this copy and nothing of the other.

use std::env::var;

const ASSUMED: [&str; 4] = [
    "-DSQLITE_ENABLE_MATH_FUNCTIONS",
    "-DSQLITE_MAX_VARIABLE_NUMBER=250000",
    "-DSQLITE_DEFAULT_MEMSTATUS=0",
    "-DSQLITE_LIKE_DOESNT_MATCH_BLOBS",
];
/// What `libsqlite3-sys` turns on by itself.
const FEATURES: [&str; 8] =
    ["API_ARMOR", "COLUMN_METADATA", "DBSTAT_VTAB", "FTS3", "FTS3_PARENTHESIS", "FTS5", "RTREE", "STAT4"];
const SWITCHES: [&str; 5] = ["SQLITE_SOUNDEX", "SQLITE_USE_URI", "HAVE_USLEEP", "HAVE_ISNAN", "HAVE_LOCALTIME_R"];

fn main() {
    println!("cargo::rerun-if-env-changed=LIBSQLITE3_FLAGS");
    let given = var("LIBSQLITE3_FLAGS").unwrap_or_default();
    let given: Vec<&str> = given.split_whitespace().collect();
    if ASSUMED.iter().all(|flag| given.contains(flag)) {
        return;
    }
    // A packager who has asked for the system's SQLite has no source here, and gets that SQLite's options.
    let source = var("DEP_SQLITE3_INCLUDE").map(|folder| std::path::Path::new(&folder).join("sqlite3.c"));
    let Some(source) = source.ok().filter(|source| source.exists()) else { return };
    let mut build = cc::Build::new();
    for name in FEATURES.map(|name| format!("SQLITE_ENABLE_{name}")).iter().map(String::as_str).chain(SWITCHES) {
        build.define(name, "1");
    }
    if var("OPT_LEVEL").is_ok_and(|level| level == "3") {
        build.opt_level(2);
    }
    let own = given.into_iter().map(|flag| if flag.starts_with('-') { flag.into() } else { format!("-D{flag}") });
    build.file(source).flags(ASSUMED).flags(own).warnings(false).compile("phpr_sqlite3");
}
