mod format;
mod memory;
mod power_cuts;

use memory::Memory;
use phpr_store::{Error, Key, LONGEST_VALUE, Store};

fn key(text: &str) -> Key {
    Key::new(text.as_bytes()).unwrap()
}

#[test]
fn keys_and_values_have_limits() {
    assert_eq!([0, 1, 15, 16].map(|length| Key::new(&vec![0; length]).is_some()), [false, true, true, false]);
    let (mut flash, longest) = (Memory::blank(4), key("fifteen bytes.."));
    let mut store = Store::open(&mut flash).unwrap();
    assert_eq!(store.set(&longest, &[0xff; LONGEST_VALUE]), Ok(()));
    assert_eq!(store.set(&longest, &[1; LONGEST_VALUE + 1]), Err(Error::TooLong));
    assert_eq!(store.get(&longest), Ok(Some(&[0xff; LONGEST_VALUE][..])));
}

#[test]
fn a_full_store_keeps_what_it_has_and_recovers_after_a_deletion() {
    let mut flash = Memory::blank(4);
    let mut store = Store::open(&mut flash).unwrap();
    let outcomes = ["a", "b", "c"].map(|name| store.set(&key(name), name.repeat(4000).as_bytes()));
    assert_eq!(outcomes, [Ok(()), Ok(()), Err(Error::Full)]);
    assert_eq!(store.delete(&key("a")), Ok(true));
    assert_eq!(store.set(&key("c"), &[7; 4000]), Ok(()));
    assert_eq!(store.get(&key("b")), Ok(Some(&[b'b'; 4000][..])));
    assert_eq!(store.keys(), Ok(vec![key("b"), key("c")]));
}

#[test]
fn flash_that_held_something_else_is_an_empty_store() {
    let mut flash = Memory::blank(4);
    fastrand::Rng::with_seed(1).fill(&mut flash.bytes);
    let mut store = Store::open(&mut flash).unwrap();
    assert_eq!(store.keys(), Ok(vec![]));
    store.set(&key("a"), b"1").unwrap();
    assert_eq!(Store::open(&mut flash).unwrap().get(&key("a")), Ok(Some(&b"1"[..])));
}
