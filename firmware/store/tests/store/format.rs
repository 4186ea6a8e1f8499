//! What earlier releases wrote, byte for byte. Never change a sample: add one.

use phpr_store::{Error, SECTOR, Store};

use crate::key;
use crate::memory::Memory;

/// The starts of the first two sectors after `a` = `old`, `gone` = `x`, `a` = `new`, and deleting `gone`.
const FORMAT_1: [&[u8]; 2] = [b"\x01\0\0\0phpr store\r\n", b"\0\0\0\0\xcb\xc9\xed9\x05\0\xdc\xe5\x01aold\0\0\0\0\0\0\0\x06\0i\xe7\x04gonex\0\0\xe14\x14\x11\x05\0\xdc\xe5\x01anew\0\0\0"];

fn sample(sectors: [&[u8]; 2]) -> Memory {
    let mut flash = Memory::blank(4);
    for (sector, start) in flash.bytes.chunks_mut(SECTOR as usize).zip(sectors) {
        sector[..start.len()].copy_from_slice(start);
    }
    flash
}

#[test]
fn format_1_opens() {
    let mut flash = sample(FORMAT_1);
    let mut store = Store::open(&mut flash).unwrap();
    assert_eq!(store.keys(), Ok(vec![key("a")]));
    assert_eq!(store.get(&key("a")), Ok(Some(&b"new"[..])));
}

#[test]
fn format_1_is_what_is_written() {
    let mut flash = Memory::blank(4);
    let mut store = Store::open(&mut flash).unwrap();
    for (name, value) in [("a", "old"), ("gone", "x"), ("a", "new")] {
        store.set(&key(name), value.as_bytes()).unwrap();
    }
    store.delete(&key("gone")).unwrap();
    assert!(flash.bytes == sample(FORMAT_1).bytes, "{}", flash.bytes[SECTOR as usize..][..64].escape_ascii());
}

#[test]
fn a_later_format_is_refused() {
    let mut flash = sample([b"\x02\0\0\0phpr store\r\n", FORMAT_1[1]]);
    assert_eq!(Store::open(&mut flash).err(), Some(Error::UnknownVersion(2)));
}
