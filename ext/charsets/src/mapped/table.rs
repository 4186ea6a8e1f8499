//! The mapping between an encoding's codes and characters, read from its file under `tables/` at first use.
//!
//! A *key* is a code of one or two bytes, with the number of its character set above them. A file's lines have a mark
//! and then numbers in hexadecimal:
//!
//! | Line | Meaning |
//! |---|---|
//! | `< NAME` | Starts from the single characters of another table. |
//! | `: KEY TEXT` | The keys from `KEY` on stand for the characters of `TEXT`. |
//! | `= KEY COUNT [CHARACTER]` | So many keys stand for the characters from `CHARACTER` on, or for nothing. |
//! | `+ KEY CHARACTER...` | The key stands for several characters. |
//! | `* KEY CHARACTER...` | These characters together are written as the key. |
//! | `! SET` | The set is read but never written. |
//! | `> CHARACTER COUNT [KEY]` | So many characters are written as the keys from `KEY` on, or cannot be written. |
//!
//! Any other character is written as the lowest key that stands for it.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use once_cell::race::OnceBox;

use crate::{Encoding, Form, pivot};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u32);

impl Key {
    pub fn new(set: u8, bytes: &[u8]) -> Self {
        Self(u32::from(set) << 16 | bytes.iter().fold(0, |code, &byte| code << 8 | u32::from(byte)))
    }

    /// In the variants of UTF-8, a key is a code point.
    pub fn of_number(number: u32) -> Self {
        Self(number)
    }

    pub fn number(self) -> u32 {
        self.0
    }

    pub fn set(self) -> u8 {
        (self.0 >> 16) as u8
    }

    pub fn code(self) -> u16 {
        self.0 as u16
    }

    pub fn write_code(self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&self.code().to_be_bytes()[usize::from(self.code() < 0x100)..]);
    }
}

const NOTHING: u32 = u32::MAX;

/// A sparse array of numbers.
#[derive(Default)]
struct Pages(Vec<Option<Box<[u32; 256]>>>);

impl Pages {
    fn page(&self, index: u32) -> Option<&[u32; 256]> {
        self.0.get(index as usize >> 8)?.as_deref()
    }

    fn get(&self, index: u32) -> Option<u32> {
        Some(self.page(index)?[index as usize & 0xFF]).filter(|&found| found != NOTHING)
    }

    fn set(&mut self, index: u32, number: Option<u32>) {
        let page = index as usize >> 8;
        if self.0.len() <= page {
            self.0.resize(page + 1, None);
        }
        self.0[page].get_or_insert_with(|| Box::new([NOTHING; 256]))[index as usize & 0xFF] = number.unwrap_or(NOTHING);
    }

    /// Applies the numbers of a `=` or `>` line.
    fn set_stretch(&mut self, numbers: &[u32]) {
        let [first, count, ref start @ ..] = *numbers else { return };
        (0..count).for_each(|step| self.set(first + step, start.first().map(|start| start + step)));
    }
}

#[derive(Default)]
pub struct Table {
    characters: Pages,
    keys: Pages,
    /// Those that a `>` line says cannot be written.
    refused: Vec<u32>,
    read_sequences: BTreeMap<Key, Vec<u32>>,
    /// By their first character, and then the longest first.
    written_sequences: BTreeMap<u32, Vec<(Vec<u32>, Key)>>,
}

pub struct Source {
    text: &'static str,
    table: OnceBox<Table>,
}

fn numbers(text: &str) -> Vec<u32> {
    text.split(' ').filter_map(|number| u32::from_str_radix(number, 16).ok()).collect()
}

impl Source {
    pub const fn new(text: &'static str) -> Self {
        Self { text, table: OnceBox::new() }
    }

    fn lines(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.text.lines().filter_map(|line| line.split_once(' '))
    }

    fn read_characters(&self, characters: &mut Pages) {
        for line in self.lines() {
            match line {
                ("<", name) if let Some(Form::Mapped(base)) = Encoding::named(name.as_bytes()).map(|it| it.form) => {
                    base.source.read_characters(characters);
                }
                (":", rest) if let Some((first, text)) = rest.split_once(' ') => {
                    let keys = u32::from_str_radix(first, 16).unwrap_or_default()..;
                    keys.zip(text.chars()).for_each(|(key, character)| characters.set(key, Some(character.into())));
                }
                ("=", rest) => characters.set_stretch(&numbers(rest)),
                _ => {}
            }
        }
    }

    fn read(&self) -> Table {
        let mut table = Table::default();
        self.read_characters(&mut table.characters);
        let only_read: Vec<_> =
            self.lines().filter(|&(mark, _)| mark == "!").flat_map(|(_, set)| numbers(set)).collect();
        for (page, characters) in table.characters.0.iter().enumerate().rev() {
            let Some(characters) = characters.as_ref().filter(|_| !only_read.contains(&(page as u32 >> 8))) else {
                continue;
            };
            for (low, &character) in characters.iter().enumerate().rev().filter(|&(_, &it)| it != NOTHING) {
                table.keys.set(character, Some((page << 8 | low) as u32));
            }
        }
        for (mark, rest) in self.lines().filter(|(mark, _)| matches!(*mark, "+" | "*" | ">")) {
            match (mark, &numbers(rest)[..]) {
                ("+", [key, characters @ ..]) => drop(table.read_sequences.insert(Key(*key), characters.into())),
                ("*", [key, characters @ ..]) => {
                    let rivals = table.written_sequences.entry(characters[0]).or_default();
                    rivals.insert(
                        rivals.partition_point(|(it, _)| it.len() > characters.len()),
                        (characters.into(), Key(*key)),
                    );
                }
                (_, stretch) => {
                    table.keys.set_stretch(stretch);
                    table.refused.extend(if let [first, count] = *stretch { first..first + count } else { 0..0 });
                }
            }
        }
        table
    }

    pub fn table(&self) -> &Table {
        self.table.get_or_init(|| Box::new(self.read()))
    }
}

impl Table {
    /// Adds what the key stands for to pivot text, and tells whether there is anything.
    pub fn try_read(&self, key: Key, text: &mut Vec<u8>) -> bool {
        let single = self.characters.get(key.0);
        let characters =
            if single.is_some() { single.as_slice() } else { self.read_sequences.get(&key).map_or(&[][..], |it| it) };
        characters.iter().for_each(|&character| pivot::push_code(text, Some(character)));
        !characters.is_empty()
    }

    /// As [`Self::try_read`]; `None` and unknown keys are malformed.
    pub fn read(&self, key: Option<Key>, text: &mut Vec<u8>) -> bool {
        let is_known = key.is_some_and(|key| self.try_read(key, text));
        if !is_known {
            pivot::push(text, None);
        }
        is_known
    }

    /// Whether any two-byte code of the set starts with this byte.
    pub fn has_row(&self, set: u8, row: u8) -> bool {
        row != 0
            && self.characters.page(Key::new(set, &[row, 0]).0).is_some_and(|page| page.iter().any(|&it| it != NOTHING))
    }

    pub fn key_of(&self, character: u32) -> Option<Key> {
        self.keys.get(character).map(Key)
    }

    pub fn refuses(&self, character: u32) -> bool {
        self.refused.binary_search(&character).is_ok()
    }

    /// Whether the characters are the start of several that are written together.
    pub fn starts_sequence(&self, characters: &[u32]) -> bool {
        let rivals = characters.first().and_then(|first| self.written_sequences.get(first));
        rivals.is_some_and(|rivals| rivals.iter().any(|(sequence, _)| sequence.starts_with(characters)))
    }

    /// The key for several characters at the start, and how many those are.
    pub fn sequence_at(&self, characters: &[u32]) -> Option<(Key, usize)> {
        let rivals = self.written_sequences.get(characters.first()?)?;
        rivals
            .iter()
            .find(|(sequence, _)| characters.starts_with(sequence))
            .map(|(sequence, key)| (*key, sequence.len()))
    }
}
