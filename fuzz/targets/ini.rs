//! Both dialects: PHP's, and that of pool files.

#![no_main]

#[allow(dead_code)]
#[path = "../../sapi/server/src/config/syntax.rs"]
mod pool_file;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    phpr_fuzz::check_in_php(include_str!("ini.php"), input);
    pool_file::lines(input).iter().flatten().for_each(|line| _ = pool_file::parse(line));
});
