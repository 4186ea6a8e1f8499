//! Records the moment of the build, for `PHP_BUILD_DATE`. `SOURCE_DATE_EPOCH` makes it reproducible.

fn main() {
    println!("cargo::rerun-if-env-changed=SOURCE_DATE_EPOCH");
    let now = || std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let seconds = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|text| text.parse().ok()).unwrap_or_else(now);
    println!("cargo::rustc-env=BUILD_TIME={seconds}");
}
