//! Reading and writing elements, properties and named variables; conversions that may run PHP code.
//!
//! A warning can run a handler, and a handler can free anything. So an address inside an array or an object is used
//! at once; before PHP code runs, its [`Place`] is pinned, and afterwards the address is looked up again.

mod compare;
mod convert;
mod element_read;
mod element_write;
mod foreach;
mod implicit;
mod iterator;
mod lazy;
mod listing;
mod lookup;
mod magic;
mod overload;
mod place;
mod property_read;
mod property_write;
mod static_property;
mod string_offset;
mod typed;
mod update;
mod variables;

pub(crate) use foreach::Foreach;
pub use foreach::{next_element_by_reference, next_in_list_by_reference};
pub use implicit::{Held, ImplicitCall, Stage, implicit_call, names_element, names_property};
pub use iterator::ObjectIterator;
pub use lazy::{LazyKind, LazyState};
pub use listing::{UnmangledName, mangled_name, unmangle};
use lookup::plain_property;
pub use lookup::{Lookup, PlainUse, find_property, plain_property_at, plain_static_property};
pub use magic::Magic;
pub use overload::PropertyOverload;
pub use place::{Place, PlaceUse};
pub use property_read::Presence;
pub(crate) use update::update_in_place;

use alloc::vec::Vec;

use phpr_value::{Array, Value};

use crate::Class;

/// The class whose code is running, which decides what is visible.
pub type ClassScope = Option<&'static Class>;

#[derive(Default)]
pub struct Variables {
    /// By name, never normalised. A variable that running top-level code keeps in its frame is an indirect value.
    pub(crate) globals: Array,
    deferred: Vec<variables::DeferredGlobal>,
    /// For each variable of each frame that runs in the global scope, the slot that held it before, or null.
    shadowed_slots: Vec<*mut Value>,
    running_magic: magic::Running,
    /// The object ids and slots of readonly properties that a clone in progress has already rewritten.
    rewritten: Vec<(u32, u32)>,
}
