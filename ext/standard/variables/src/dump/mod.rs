//! Values as text.

pub mod describe;
pub mod export;
pub mod print;

use phpr_engine::prelude::*;

pub use export::append_exported;
pub use print::append_printed;

/// Indentation grows with the square of the depth: a million levels would print terabytes.
const DEEPEST: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Walk {
    Debug,
    Export,
}

/// The arrays and objects that a dump is inside, by address. `__debugInfo` may start another dump, which sees them.
#[derive(Default)]
struct Enclosing(hashbrown::HashSet<(Walk, usize)>);

/// Runs `body` unless a dump is already inside the array or the object at `address`, and tells whether it did.
fn descend(vm: &mut Vm, walk: Walk, address: usize, body: impl FnOnce(&mut Vm) -> Result) -> Result<bool> {
    vm.require_native_stack()?;
    if vm.state::<Enclosing>().0.len() >= DEEPEST {
        return Err(vm.error(format_args!("Nesting level too deep - cannot print more than {DEEPEST} levels")));
    }
    if !vm.state::<Enclosing>().0.insert((walk, address)) {
        return Ok(false);
    }
    let outcome = body(vm);
    vm.state::<Enclosing>().0.remove(&(walk, address));
    outcome.map(|()| true)
}

/// An enum case's name.
fn case_name(object: &Object) -> Option<&Str> {
    object.slots().first().filter(|_| object.class().is_enum())?.as_str()
}

/// As far as the first zero byte, where an anonymous class's name ends for most purposes.
fn shown(name: &[u8]) -> &[u8] {
    name.split(|&byte| byte == 0).next().unwrap_or_default()
}

fn print_or_return(vm: &mut Vm, text: StrBuf, returns: bool, otherwise: Value) -> Value {
    if returns {
        return text.into();
    }
    vm.echo(&text);
    otherwise
}
