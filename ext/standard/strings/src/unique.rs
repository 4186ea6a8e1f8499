//! `uniqid`.

use phpr_engine::prelude::*;

/// The microsecond of the last identifier, which the next must differ from.
#[derive(Default)]
struct LastIdentifier(u64);

#[php_function]
fn uniqid(vm: &mut Vm, #[default("")] prefix: &[u8], #[default(false)] more_entropy: bool) -> StrBuf {
    let now = vm.host.now().as_micros() as u64;
    let last = vm.state::<LastIdentifier>();
    last.0 = now.max(last.0 + 1);
    let mut identifier = StrBuf::new();
    identifier.append(prefix);
    write!(identifier, "{:08x}{:05x}", last.0 / 1_000_000, last.0 % 1_000_000);
    if more_entropy {
        // Without a source of entropy, the clock has to do.
        let mut bits = (now as u32).to_le_bytes();
        vm.host.fill_random(&mut bits);
        let digits = u32::from_le_bytes(bits) % 1_000_000_000;
        write!(identifier, "{}.{:08}", digits / 100_000_000, digits % 100_000_000);
    }
    identifier
}
