//! Quicksort that finishes short runs by insertion.
//!
//! It compares the same pairs in the same order as PHP's sort. A callback can watch that order, and when comparison
//! is not transitive (mixed types, `NAN`, a careless callback) the result depends on it. No answer can make it fail.

const LONGEST_INSERTION: usize = 16;
/// From this length, the pivot is the median of five and not of three.
const LONG: usize = 1024;

/// `after(a, b)` tells whether `a` belongs after `b`.
pub fn sort<T>(mut items: &mut [T], after: &mut impl FnMut(&T, &T) -> bool) {
    while items.len() > LONGEST_INSERTION {
        let split = partition(items, after);
        let (low, rest) = items.split_at_mut(split);
        let high = &mut rest[1..];
        let (shorter, longer) = if low.len() < high.len() { (low, high) } else { (high, low) };
        sort(shorter, after);
        items = longer;
    }
    match items.len() {
        len @ ..=5 => sort_places(items, &[0, 1, 2, 3, 4][..len], after),
        _ => insertion_sort(items, after),
    }
}

/// Sorts the items in up to five places among themselves.
fn sort_places<T>(items: &mut [T], places: &[usize], after: &mut impl FnMut(&T, &T) -> bool) {
    let mut order = |items: &mut [T], first: usize, second: usize| {
        let is_swapped = after(&items[first], &items[second]);
        if is_swapped {
            items.swap(first, second);
        }
        is_swapped
    };
    match *places {
        [] | [_] => {}
        [a, b] => _ = order(items, a, b),
        [a, b, c, ..] => {
            if !order(items, a, b) {
                _ = order(items, b, c) && order(items, a, b);
            } else if order(items, c, a) {
                // The last was not the least: undo the swap, and find its place.
                items.swap(a, c);
                order(items, b, c);
            } else {
                items.swap(b, c);
                items.swap(a, b);
            }
            for last in 3..places.len() {
                _ = places[..=last].windows(2).rev().all(|pair| order(items, pair[0], pair[1]));
            }
        }
    }
}

fn insertion_sort<T>(items: &mut [T], after: &mut impl FnMut(&T, &T) -> bool) {
    for next in 1..items.len() {
        let item = &items[next];
        if !after(&items[next - 1], item) {
            continue;
        }
        let mut place = next - 1;
        if next < 6 {
            while place > 0 && after(&items[place - 1], item) {
                place -= 1;
            }
        } else {
            // Two at a time, then one look at what was stepped over.
            place = loop {
                place -= 2;
                match place {
                    _ if !after(&items[place], item) => break place + 2 - usize::from(after(&items[place + 1], item)),
                    0 => break 0,
                    1 => break usize::from(after(item, &items[0])),
                    _ => {}
                }
            };
        }
        items[place..=next].rotate_right(1);
    }
}

/// Returns where the pivot ends up.
fn partition<T>(items: &mut [T], after: &mut impl FnMut(&T, &T) -> bool) -> usize {
    let (middle, last) = (items.len() / 2, items.len() - 1);
    if items.len() >= LONG {
        sort_places(items, &[0, middle / 2, middle, middle + middle / 2, last], after);
    } else {
        sort_places(items, &[0, middle, last], after);
    }
    items.swap(1, middle);
    let (mut low, mut high) = (2, last);
    while low < high {
        if after(&items[1], &items[low]) {
            low += 1;
            continue;
        }
        high -= 1;
        while low < high && after(&items[high], &items[1]) {
            high -= 1;
        }
        if low < high {
            items.swap(low, high);
            low += 1;
        }
    }
    items.swap(1, low - 1);
    low - 1
}
