//! The numbers of a function's variables.

use alloc::vec::Vec;

use hashbrown::HashMap;
use phpr_bytecode::VarId;
use phpr_syntax::ast::Text;
use phpr_value::string::bytes_equal;

/// Looking through this many names is quicker than hashing one.
const SEARCHED: usize = 16;

#[derive(Default)]
pub(crate) struct Variables<'a> {
    names: Vec<Text<'a>>,
    /// Those past the first [`SEARCHED`].
    later: HashMap<Text<'a>, VarId>,
}

impl<'a> Variables<'a> {
    /// In the order of their numbers.
    pub(crate) fn names(&self) -> &[Text<'a>] {
        &self.names
    }

    #[inline]
    pub(crate) fn find(&self, name: Text<'a>) -> Option<VarId> {
        match self.names.iter().take(SEARCHED).position(|known| bytes_equal(known, name)) {
            Some(index) => Some(VarId(index as u32)),
            None if self.later.is_empty() => None,
            None => self.later.get(name).copied(),
        }
    }

    /// A new name gets the next number.
    pub(crate) fn number(&mut self, name: Text<'a>) -> VarId {
        self.find(name).unwrap_or_else(|| {
            let id = VarId(self.names.len() as u32);
            if self.names.len() >= SEARCHED {
                self.later.insert(name, id);
            }
            self.names.push(name);
            id
        })
    }

    pub(crate) fn clear(&mut self) {
        self.names.clear();
        self.later.clear();
    }
}
