#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| phpr_fuzz::check_in_php(include_str!("dates.php"), input));
