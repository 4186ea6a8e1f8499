use phpr_value::{Str, StrBuf, heap};

use crate::Dice;

#[test]
fn appending_keeps_bytes_hashes_and_shared_copies() {
    let before = heap::in_use();
    for seed in 0..100 {
        let mut dice = Dice(seed);
        let (mut text, mut buffer, mut model) = (Str::empty(), StrBuf::with_capacity(dice.below(9)), Vec::new());
        let mut copies = Vec::new();
        for _ in 0..dice.below(80) {
            let limit = 1 << dice.below(11);
            let piece: Vec<u8> = (0..dice.below(limit)).map(|_| dice.bits() as u8).collect();
            text.append(&piece);
            buffer.append(&piece);
            model.extend(piece);
            assert_eq!(text.hash(), Str::new(&model).hash());
            if dice.below(8) == 0 {
                copies.push((text.clone(), model.len()));
            }
        }
        assert_eq!((text.as_bytes(), buffer.finish().as_bytes()), (&model[..], &model[..]));
        copies.iter().for_each(|(copy, len)| assert_eq!(copy.as_bytes(), &model[..*len]));
    }
    assert_eq!(heap::in_use(), before);
}

#[test]
fn equality_sees_every_byte() {
    for len in 1..40 {
        let plain = Str::new(&vec![b'a'; len]);
        for index in 0..len {
            let mut changed = plain.clone();
            changed.make_mut()[index] = b'b';
            assert_ne!(plain, changed);
        }
    }
}
