//! Named character references.
//!
//! The lists have one name a line, in byte order, followed by its code points in hexadecimal. A star marks the name
//! that PHP writes for them. A request reads a list when it first needs it.

use alloc::rc::Rc;
use alloc::vec::Vec;

use phpr_engine::Vm;

use super::Doctype;

#[derive(Clone, Copy)]
pub struct Entity {
    pub name: &'static str,
    pub characters: (char, Option<char>),
}

#[derive(Default)]
pub struct Entities {
    by_name: Vec<Entity>,
    /// The names that are written, in the order of their characters.
    pub written: Vec<Entity>,
}

#[derive(Default)]
struct Loaded {
    html4: Option<Rc<Entities>>,
    html5: Option<Rc<Entities>>,
}

impl Entities {
    pub fn of(vm: &mut Vm, doctype: Doctype) -> Rc<Self> {
        let loaded = vm.worker_state::<Loaded>();
        let (slot, list) = match doctype {
            Doctype::Html5 => (&mut loaded.html5, include_str!("html5.txt")),
            _ => (&mut loaded.html4, include_str!("html4.txt")),
        };
        slot.get_or_insert_with(|| Rc::new(Self::parse(list))).clone()
    }

    /// For a caller that has no request to keep it in.
    pub fn html4() -> Self {
        Self::parse(include_str!("html4.txt"))
    }

    fn parse(list: &'static str) -> Self {
        let mut entities = Self::default();
        for line in list.lines() {
            let mut words = line.trim_start_matches('*').split(' ');
            let name = words.next().unwrap_or_default();
            let mut characters = words.filter_map(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?));
            let entity = Entity { name, characters: (characters.next().unwrap_or_default(), characters.next()) };
            entities.by_name.push(entity);
            entities.written.extend(line.starts_with('*').then_some(entity));
        }
        entities.written.sort_by_key(|entity| entity.characters);
        entities
    }

    pub fn characters(&self, name: &[u8]) -> Option<(char, Option<char>)> {
        let index = self.by_name.binary_search_by(|entity| entity.name.as_bytes().cmp(name)).ok()?;
        Some(self.by_name[index].characters)
    }

    pub fn name(&self, characters: (char, Option<char>)) -> Option<&'static str> {
        Some(self.written[self.written.binary_search_by_key(&characters, |entity| entity.characters).ok()?].name)
    }
}
