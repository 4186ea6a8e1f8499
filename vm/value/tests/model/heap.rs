use phpr_value::{Str, heap};

use crate::Dice;

#[test]
fn a_block_size_has_one_class_and_a_class_one_size() {
    for size in 1..4096 {
        let (block, next) = (heap::block_size(size), heap::block_size(size + 1));
        assert!(block >= size && heap::block_size(block) == block);
        assert_eq!(heap::size_class(size + 1) - heap::size_class(size), usize::from(next != block), "{size}");
    }
}

#[test]
fn room_is_promised_only_within_a_block() {
    let pairs = || (1..5000).flat_map(|old| [0, 1, 7, 16, 33, 300].map(|more| (old, old + more)));
    let promised = || pairs().filter(|&(old, new)| heap::surely_has_room(old, new));
    assert!(promised().all(|(old, new)| new <= heap::block_size(old)));
    assert!(promised().count() > pairs().count() / 2);
}

#[test]
fn live_blocks_never_overlap() {
    let (mut dice, before) = (Dice(1), heap::in_use());
    let mut live = vec![Str::empty(); 256];
    for _ in 0..20_000 {
        let (owner, limit) = (dice.below(256), 1 << dice.below(15));
        assert!(live[owner].iter().all(|&byte| usize::from(byte) == owner));
        live[owner] = Str::build(dice.below(limit), |bytes| bytes.fill(owner as u8));
    }
    drop(live);
    assert_eq!(heap::in_use(), before);
}
