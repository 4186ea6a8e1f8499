//! The binary heap. It moves elements exactly as PHP's does, since that decides the order of equal ones.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cmp::Ordering;

use phpr_engine::Func;
use phpr_engine::prelude::*;

use crate::state::{reserve_growth, with};

#[derive(Clone)]
pub struct Entry {
    /// What is compared: a heap's value, or a queue's priority.
    pub rank: Value,
    /// A queue's value.
    pub data: Value,
}

#[derive(Clone, Copy, Default)]
pub enum Ranking {
    #[default]
    GreatestFirst,
    LeastFirst,
    Method(&'static Func),
}

#[derive(Clone, Default)]
pub struct Heap {
    /// Taken out while comparisons run.
    pub entries: Vec<Entry>,
    pub len: usize,
    pub ranking: Ranking,
    /// What a queue extracts; zero for a heap.
    pub flags: i64,
    pub is_corrupted: bool,
    pub is_changing: bool,
}

impl NativeData for Heap {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.entries.iter().flat_map(|entry| [&entry.rank, &entry.data]).for_each(visitor);
    }

    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(Heap { len: self.entries.len(), is_changing: false, ..self.clone() }))
    }
}

impl Ranking {
    /// `Greater` if `left` belongs nearer the top. A failure is left pending.
    #[inline(always)]
    fn compare(self, vm: &mut Vm, this: &Object, left: &Entry, right: &Entry) -> Ordering {
        let (left, right) = match self {
            Ranking::GreatestFirst => (&left.rank, &right.rank),
            Ranking::LeastFirst => (&right.rank, &left.rank),
            Ranking::Method(method) => {
                let answer = vm.call_with(&Callable::new(method, this.into()), &[&left.rank, &right.rank]);
                return answer.map_or(0, |answer| vm.to_int(&answer)).cmp(&0);
            }
        };
        match (left.as_int(), right.as_int()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => vm.compare(left, right).unwrap_or(Ordering::Equal),
        }
    }
}

impl Heap {
    pub fn fault(&self, for_change: bool) -> Option<&'static str> {
        if self.is_corrupted {
            return Some("Heap is corrupted, heap properties are no longer ensured.");
        }
        (for_change && self.is_changing).then_some("Heap cannot be changed when it is already being modified.")
    }
}

/// Lends the entries to `action`, which may run PHP code. If that throws, the heap is corrupted.
#[inline(always)]
fn change<T>(vm: &mut Vm, this: &Object, action: impl FnOnce(&mut Vm, &mut Vec<Entry>, Ranking) -> T) -> Result<T> {
    let lent = with(this, |heap: &mut Heap| match heap.fault(true) {
        Some(fault) => Err(fault),
        None => {
            heap.is_changing = true;
            Ok((core::mem::take(&mut heap.entries), heap.ranking))
        }
    });
    let (mut entries, ranking) = lent.map_err(|fault| vm.throw_new("RuntimeException", fault))?;
    let result = action(vm, &mut entries, ranking);
    with(this, |heap: &mut Heap| {
        (heap.len, heap.entries) = (entries.len(), entries);
        (heap.is_changing, heap.is_corrupted) = (false, vm.check().is_err());
    });
    vm.check().map(|()| result)
}

pub fn insert(vm: &mut Vm, this: &Object, entry: Entry) -> Result {
    change(vm, this, |vm, entries, ranking| {
        let mut place = entries.len();
        if place == entries.capacity() {
            reserve_growth::<Entry>(vm, place)?;
        }
        entries.push(entry);
        while place > 0 && ranking.compare(vm, this, &entries[(place - 1) / 2], &entries[place]).is_lt() {
            entries.swap((place - 1) / 2, place);
            place = (place - 1) / 2;
        }
        Ok(())
    })?
}

pub fn extract(vm: &mut Vm, this: &Object) -> Result<Option<Entry>> {
    change(vm, this, |vm, entries, ranking| {
        // The top sinks in place of the last entry, which stays where it is meanwhile, and then they trade places.
        let (last, mut place) = (entries.len().checked_sub(1)?, 0);
        while place < last / 2 {
            let left = 2 * place + 1;
            let child = left + usize::from(ranking.compare(vm, this, &entries[left + 1], &entries[left]).is_gt());
            if !ranking.compare(vm, this, &entries[last], &entries[child]).is_lt() || child == last {
                break;
            }
            entries.swap(place, child);
            place = child;
        }
        Some(entries.swap_remove(place))
    })
}
