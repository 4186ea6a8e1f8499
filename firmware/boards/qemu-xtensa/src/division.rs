//! LLVM passes a 128-bit libcall's second operand half in registers and half on the stack, while
//! compiler_builtins reads all of it from the stack. These override its weak symbols.
fn join(lo: u64, hi: u64) -> u128 {
    (hi as u128) << 64 | lo as u128
}
#[inline(never)]
fn divrem(mut a: u128, b: u128) -> (u128, u128) {
    let mut q = 0;
    for s in (0..=b.leading_zeros().saturating_sub(a.leading_zeros())).rev() {
        if a >= b << s {
            a -= b << s;
            q |= 1 << s
        }
    }
    (q, a)
}
fn signed(x: u128, negative: bool) -> i128 {
    if negative { (x as i128).wrapping_neg() } else { x as i128 }
}
#[unsafe(no_mangle)]
extern "C" fn __udivti3(a: u128, lo: u64, hi: u64) -> u128 {
    divrem(a, join(lo, hi)).0
}
#[unsafe(no_mangle)]
extern "C" fn __umodti3(a: u128, lo: u64, hi: u64) -> u128 {
    divrem(a, join(lo, hi)).1
}
#[unsafe(no_mangle)]
extern "C" fn __divti3(a: i128, lo: u64, hi: u64) -> i128 {
    let b = join(lo, hi) as i128;
    signed(divrem(a.unsigned_abs(), b.unsigned_abs()).0, (a < 0) != (b < 0))
}
#[unsafe(no_mangle)]
extern "C" fn __modti3(a: i128, lo: u64, hi: u64) -> i128 {
    signed(divrem(a.unsigned_abs(), (join(lo, hi) as i128).unsigned_abs()).1, a < 0)
}
