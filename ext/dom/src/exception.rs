//! `DOMException`, and the faults that it stands for.

use phpr_engine::prelude::*;
use phpr_ext_libxml::Node;

pub struct DomException;

#[php_class(name = "DOMException", final, extends = "Exception")]
#[property(name = "code", default = 0)]
impl DomException {}

/// The discriminants are the codes that scripts see.
#[derive(Clone, Copy)]
pub enum Refusal {
    IndexSize = 1,
    Hierarchy = 3,
    WrongDocument = 4,
    InvalidCharacter = 5,
    ReadOnly = 7,
    NotFound = 8,
    NotSupported = 9,
    InUse = 10,
    InvalidState = 11,
    Syntax = 12,
    InvalidModification = 13,
    Namespace = 14,
}

pub type Allowed<T = ()> = std::result::Result<T, Refusal>;

pub fn require(condition: bool, otherwise: Refusal) -> Allowed {
    if condition { Ok(()) } else { Err(otherwise) }
}

impl Refusal {
    fn message(self) -> &'static str {
        match self {
            Self::IndexSize => "Index Size Error",
            Self::Hierarchy => "Hierarchy Request Error",
            Self::WrongDocument => "Wrong Document Error",
            Self::InvalidCharacter => "Invalid Character Error",
            Self::ReadOnly => "No Modification Allowed Error",
            Self::NotFound => "Not Found Error",
            Self::NotSupported => "Not Supported Error",
            Self::InvalidState => "Invalid State Error",
            Self::InUse => "Inuse Attribute Error",
            Self::InvalidModification => "Invalid Modification Error",
            Self::Syntax => "Syntax Error",
            Self::Namespace => "Namespace Error",
        }
    }

    pub fn throw(self, vm: &mut Vm) -> Throw {
        self.throw_saying(vm, self.message())
    }

    pub fn throw_saying(self, vm: &mut Vm, message: impl Into<Str>) -> Throw {
        vm.throw_with("DOMException", message.into(), self as i64)
    }
}

/// A refusal is thrown.
pub fn granted<T>(vm: &mut Vm, outcome: Allowed<T>) -> Result<T> {
    outcome.map_err(|refusal| refusal.throw(vm))
}

pub fn demand(vm: &mut Vm, condition: bool, otherwise: Refusal) -> Result {
    granted(vm, require(condition, otherwise))
}

/// A refusal is thrown, or is a warning if the document of `node` asks for that.
pub fn settle<T>(vm: &mut Vm, node: &Node, outcome: Allowed<T>) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(refusal) if node.info(|info| info.settings.warns_instead_of_throwing) => {
            vm.function_warning(refusal.message());
            Ok(None)
        }
        Err(refusal) => Err(refusal.throw(vm)),
    }
}
