//! CSS selectors.

mod matching;
mod states;
mod syntax;

pub use matching::matches;
use phpr_engine::prelude::*;
use phpr_ext_libxml::Node;
use syntax::{Complex, Fault};

use crate::exception::Refusal;
use crate::objects::node_of;

pub fn parse(vm: &mut Vm, text: &[u8]) -> Result<Vec<Complex>> {
    syntax::parse(&String::from_utf8_lossy(text)).map_err(|fault| match fault {
        Fault::Unexpected(token) => {
            Refusal::Syntax.throw_saying(vm, format!("Invalid selector (Selectors. Unexpected token: {token})"))
        }
        Fault::TooLong => Refusal::Syntax.throw_saying(vm, "Invalid selector (it is too long, or nested too deeply)"),
        Fault::Blank => Refusal::NotSupported.throw_saying(
            vm,
            ":blank selector is not implemented because CSSWG has not yet decided its semantics (https://github.com/w3c/csswg-drafts/issues/1967)",
        ),
    })
}

pub fn descendants(vm: &mut Vm, this: &Object, text: &Str) -> Result<impl Iterator<Item = Node> + use<>> {
    let (top, list) = (node_of(vm, this)?, parse(vm, text)?);
    Ok(top.subtree().skip(1).filter(move |node| matches(&list, node)))
}
