//! Scripts that were compiled beforehand.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cell::RefCell;

use phpr_engine::Vm;
use phpr_engine::bytecode::Script;
use phpr_engine::runtime::ScriptCache;
use phpr_engine::value::Str;

use super::Image;
use crate::Engine;

struct Precompiled {
    image: Image<'static>,
    loaded: RefCell<BTreeMap<Vec<u8>, &'static Script>>,
}

impl ScriptCache for Precompiled {
    fn script(&self, _: &mut Vm, real_path: &Str) -> Option<&'static Script> {
        if let Some(script) = self.loaded.borrow().get(&**real_path) {
            return Some(script);
        }
        let script = &*Box::leak(Box::new(self.image.script(real_path).ok()??));
        self.loaded.borrow_mut().insert(real_path.to_vec(), script);
        Some(script)
    }
}

impl Engine {
    /// A file that has a script in the image is neither read nor compiled.
    pub fn use_image(&mut self, image: Image<'static>) {
        self.vm.runtime.scripts.cache = Some(Box::leak(Box::new(Precompiled { image, loaded: RefCell::default() })));
    }
}
