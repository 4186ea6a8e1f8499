//! The flat list of tags that `xml_parse_into_struct` gives, and its index.

use phpr_engine::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Open,
    Complete,
    Close,
    Text,
}

struct Entry {
    tag: Str,
    role: Role,
    level: usize,
    attributes: Array,
    value: Option<Str>,
}

#[derive(Default)]
pub struct Structure {
    entries: Vec<Entry>,
    open: Vec<Str>,
}

impl Structure {
    fn add(&mut self, role: Role, attributes: Array, value: Option<Str>) {
        let level = self.open.len();
        self.entries.extend(self.open.last().map(|tag| Entry { tag: tag.clone(), role, level, attributes, value }));
    }

    pub fn open(&mut self, tag: &Str, attributes: &Array) {
        self.open.push(tag.clone());
        self.add(Role::Open, attributes.clone(), None);
    }

    pub fn close(&mut self) {
        match self.entries.last_mut().filter(|last| last.role == Role::Open) {
            Some(last) => last.role = Role::Complete,
            None => self.add(Role::Close, Array::new(), None),
        }
        self.open.pop();
    }

    pub fn text(&mut self, text: &Str, skips_blanks: bool) {
        let is_skipped = skips_blanks && text.iter().all(|byte| b" \t\n".contains(byte));
        match self.entries.last_mut().filter(|last| matches!(last.role, Role::Open | Role::Text)) {
            Some(Entry { value: Some(value), .. }) => value.append(text),
            _ if is_skipped => {}
            Some(last) => last.value = Some(text.clone()),
            None => self.add(Role::Text, Array::new(), Some(text.clone())),
        }
    }

    /// The values and the index.
    pub fn finish(self) -> (Array, Array) {
        let (mut values, mut index) = (Array::new(), Array::new());
        for Entry { tag, role, level, attributes, value } in self.entries {
            if !index.contains(&tag) {
                index.set(&tag, Array::new());
            }
            index.get_mut(&tag).and_then(Value::as_array_mut).into_iter().for_each(|places| places.push(values.len()));
            let mut entry = Array::new();
            entry.set_named("tag", tag);
            value.iter().filter(|_| role == Role::Text).for_each(|value| entry.set_named("value", value));
            entry.set_named("type", ["open", "complete", "close", "cdata"][role as usize]);
            entry.set_named("level", level);
            if !attributes.is_empty() {
                entry.set_named("attributes", attributes);
            }
            value.into_iter().for_each(|value| entry.set_named("value", value));
            values.push(entry);
        }
        (values, index)
    }
}
