//! Random changes, each of which is also tried with the power failing in every one of its writes and erasures.

use std::collections::BTreeMap;

use phpr_store::{Error, Key, Store};

use crate::memory::{Cut, Memory};

type Contents = BTreeMap<Vec<u8>, Vec<u8>>;

#[derive(Debug)]
enum Change {
    Set(Key, Vec<u8>),
    Delete(Key),
    Clear,
}

impl Change {
    fn random(random: &mut fastrand::Rng) -> Change {
        let key = Key::new(&vec![b'k'; random.usize(1..6)]).unwrap();
        let length = [random.usize(..20), random.usize(..900), random.usize(..=4000)][random.usize(..3)];
        match random.u8(..30) {
            0 => Change::Clear,
            1..5 => Change::Delete(key),
            _ => Change::Set(key, (0..length).map(|_| random.u8(..)).collect()),
        }
    }

    fn make(&self, flash: &mut Memory) -> Result<(), Error> {
        let mut store = Store::open(flash)?;
        match self {
            Change::Set(key, value) => store.set(key, value),
            Change::Delete(key) => store.delete(key).map(drop),
            Change::Clear => store.clear(),
        }
    }

    fn applied_to(&self, mut contents: Contents) -> Contents {
        match self {
            Change::Set(key, value) => drop(contents.insert(key.bytes().into(), value.clone())),
            Change::Delete(key) => drop(contents.remove(key.bytes())),
            Change::Clear => contents.clear(),
        }
        contents
    }
}

fn contents_of(flash: &mut Memory) -> Contents {
    let mut store = Store::open(flash).unwrap();
    let keys = store.keys().unwrap();
    let listed: Contents =
        keys.iter().map(|key| (key.bytes().into(), store.get(key).unwrap().unwrap().into())).collect();
    for name in (1..6).map(|length| vec![b'k'; length]) {
        assert_eq!(store.get(&Key::new(&name).unwrap()).unwrap().is_some(), listed.contains_key(&name));
    }
    listed
}

/// The flash as it is after each way in which the power can fail during the change.
fn interruptions(flash: &Memory, change: &Change) -> Vec<Memory> {
    let cuts = (0..).flat_map(|after| [0.0, 0.3, 0.6, 1.0].map(|share| Cut { after, share }));
    let interrupted = cuts.map_while(|cut| {
        let mut flash = Memory { cut: Some(cut), ..flash.clone() };
        _ = change.make(&mut flash);
        (!flash.has_power).then_some(Memory { cut: None, has_power: true, ..flash })
    });
    interrupted.collect()
}

#[test]
fn a_cut_at_any_write_leaves_the_old_value_or_the_new() {
    let mut cuts = 0;
    for seed in 0..4 {
        let (mut random, mut flash, mut before) = (fastrand::Rng::with_seed(seed), Memory::blank(9), Contents::new());
        for step in 0..120 {
            let change = Change::random(&mut random);
            let after = change.applied_to(before.clone());
            let mut survivors = interruptions(&flash, &change);
            for (index, survivor) in survivors.iter_mut().enumerate() {
                let found = contents_of(survivor);
                for key in before.keys().chain(after.keys()).chain(found.keys()) {
                    let is_old_or_new = [before.get(key), after.get(key)].contains(&found.get(key));
                    assert!(is_old_or_new, "seed {seed}, step {step}, cut {index}");
                }
            }
            cuts += survivors.len();
            // Going on from a survivor lets one cut's leavings meet the next cut.
            if random.bool() && !survivors.is_empty() {
                flash = survivors.swap_remove(random.usize(..survivors.len()));
                before = contents_of(&mut flash);
            } else {
                assert_eq!(change.make(&mut flash), Ok(()), "seed {seed}, step {step}");
                assert!(contents_of(&mut flash) == after, "seed {seed}, step {step}");
                before = after;
            }
        }
    }
    assert!(cuts > 4000, "only {cuts} cuts");
}
