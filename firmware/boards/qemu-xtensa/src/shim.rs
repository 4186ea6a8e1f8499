//! rustc writes these two as an object with no assembly text, which `link` cannot use.

#[rustc_std_internal_symbol]
#[inline(never)]
fn __rust_no_alloc_shim_is_unstable_v2() {}

#[rustc_std_internal_symbol]
#[inline(never)]
fn __rust_alloc_error_handler(size: usize, _align: usize) -> ! {
    phpr_firmware::crash(format_args!("no room for {size} bytes"))
}
