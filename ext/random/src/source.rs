//! Unbiased choices from any source of bits. Each draws exactly as PHP does, so that seeded scripts agree with it.

use alloc::vec::Vec;

use phpr_engine::prelude::*;
use phpr_engine::value::Position;

/// After this many rejected draws in a row, a source is taken to be broken.
pub const ATTEMPTS: usize = 50;

#[cold]
pub fn broken(vm: &mut Vm) -> Throw {
    let message = format_args!("Failed to generate an acceptable random number in {ATTEMPTS} attempts");
    vm.throw_new("Random\\BrokenRandomEngineError", message)
}

pub trait Source {
    /// Some bits, and how many bytes of them, from one to eight.
    fn draw(&mut self, vm: &mut Vm) -> Result<(u64, usize)>;

    #[inline]
    fn bytes(&mut self, vm: &mut Vm, wanted: usize) -> Result<u64> {
        let (mut bits, mut size) = self.draw(vm)?;
        while size < wanted {
            let (more, more_size) = self.draw(vm)?;
            bits |= more << (8 * size);
            size += more_size;
        }
        Ok(bits & u64::MAX >> (64 - 8 * wanted))
    }

    /// A number from zero to `most`, made from words of `size` bytes.
    #[inline]
    fn up_to_with(&mut self, vm: &mut Vm, most: u64, size: usize) -> Result<u64> {
        let largest = u64::MAX >> (64 - 8 * size);
        for _ in 0..=ATTEMPTS {
            let bits = self.bytes(vm, size)?;
            if most & most.wrapping_add(1) == 0 {
                return Ok(bits & most);
            }
            // The first test spares nearly every draw a division.
            if bits < largest - most || bits < largest - largest % (most + 1) {
                return Ok(if size == 4 { (bits as u32 % (most as u32 + 1)).into() } else { bits % (most + 1) });
            }
        }
        Err(broken(vm))
    }

    #[inline]
    fn between(&mut self, vm: &mut Vm, min: i64, max: i64) -> Result<i64> {
        let most = max.wrapping_sub(min) as u64;
        let offset = if most > u32::MAX.into() { self.up_to_with(vm, most, 8) } else { self.up_to_with(vm, most, 4) };
        Ok(min.wrapping_add(offset? as i64))
    }

    fn index_below(&mut self, vm: &mut Vm, len: usize) -> Result<usize> {
        self.between(vm, 0, len as i64 - 1).map(|index| index as usize)
    }

    fn shuffle<T>(&mut self, vm: &mut Vm, items: &mut [T]) -> Result {
        (1..items.len()).rev().try_for_each(|last| self.index_below(vm, last + 1).map(|other| items.swap(last, other)))
    }

    fn shuffled_array(&mut self, vm: &mut Vm, array: &Array) -> Result<Array> {
        let mut values: Vec<_> = array.values().map(Value::copied_element).collect();
        self.shuffle(vm, &mut values).map(|()| values.into_iter().collect())
    }

    fn shuffled_bytes(&mut self, vm: &mut Vm, bytes: &Str) -> Result<Str> {
        let mut shuffled = bytes.clone();
        self.shuffle(vm, shuffled.make_mut()).map(|()| shuffled)
    }

    /// The keys of `count` elements, in their order. The array and the count are arguments 1 and 2.
    fn pick_keys(&mut self, vm: &mut Vm, array: &Array, count: i64) -> Result<Array> {
        let (len, slots) = (array.len(), array.end().0 as usize);
        if len == 0 {
            return Err(vm.argument_error(1, "must not be empty"));
        }
        if !(1..=len as i64).contains(&count) {
            return Err(vm.argument_error(2, "must be between 1 and the number of elements in argument #1 ($array)"));
        }
        if count == 1 && len * 2 < slots {
            return Ok(array.keys().skip(self.index_below(vm, len)?).take(1).map(KeyRef::to_value).collect());
        }
        if count == 1 {
            for _ in 0..=ATTEMPTS {
                if let Some((key, _)) = array.at(Position(self.index_below(vm, slots)? as u32)) {
                    return Ok(Array::from_iter([key.to_value()]));
                }
            }
            return Err(broken(vm));
        }
        // When most are wanted, it is those to leave out that are drawn.
        let (inverts, mut is_drawn) = (count as usize > len / 2, alloc::vec![false; len]);
        for _ in 0..if inverts { len - count as usize } else { count as usize } {
            let mut failures = 0;
            while core::mem::replace(&mut is_drawn[self.index_below(vm, len)?], true) {
                failures += 1;
                if failures > ATTEMPTS {
                    return Err(broken(vm));
                }
            }
        }
        Ok(array
            .keys()
            .zip(is_drawn)
            .filter(|&(_, is_drawn)| is_drawn != inverts)
            .map(|(key, _)| key.to_value())
            .collect())
    }
}

/// The host's source for cryptography.
pub struct Entropy;

impl Entropy {
    pub fn fill(vm: &mut Vm, bytes: &mut [u8]) -> Result {
        if vm.host.fill_random(bytes) {
            return Ok(());
        }
        Err(vm.throw_new("Random\\RandomException", "Could not gather sufficient random data"))
    }
}

impl Source for Entropy {
    fn draw(&mut self, vm: &mut Vm) -> Result<(u64, usize)> {
        let mut bytes = [0; 8];
        Self::fill(vm, &mut bytes).map(|()| (u64::from_le_bytes(bytes), 8))
    }
}
