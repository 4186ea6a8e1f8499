use phpr_value::{Array, Key, Ref, Str, Value, heap, ops};

use crate::Dice;

#[derive(Clone, Default)]
struct Model {
    elements: Vec<(Key, Str)>,
    next_key: Option<i64>,
}

impl Model {
    fn set(&mut self, key: Key, value: Str) {
        if let Key::Int(index) = key {
            self.next_key = self.next_key.max(Some(index + 1));
        }
        match self.elements.iter_mut().find(|(known, _)| *known == key) {
            Some(element) => element.1 = value,
            None => self.elements.push((key, value)),
        }
    }

    fn push(&mut self, value: Str) {
        self.set(Key::Int(self.next_key.unwrap_or(0)), value);
    }

    fn remove(&mut self, key: &Key) -> Option<Str> {
        let index = self.elements.iter().position(|(known, _)| known == key)?;
        Some(self.elements.remove(index).1)
    }

    fn pop(&mut self) -> Option<Str> {
        let (key, value) = self.elements.pop()?;
        if let Key::Int(index) = key
            && self.next_key == Some(index + 1)
        {
            self.next_key = Some(index);
        }
        Some(value)
    }

    fn shift(&mut self) -> Option<Str> {
        let first = self.elements.first()?.1.clone();
        for (key, value) in std::mem::take(self).elements.into_iter().skip(1) {
            match key {
                Key::Int(_) => self.push(value),
                key => self.set(key, value),
            }
        }
        Some(first)
    }

    #[track_caller]
    fn check(&self, array: &Array, seed: u64) {
        let pair = |(key, value): (phpr_value::KeyRef, &Value)| (key.to_key(), value.as_str().unwrap().clone());
        assert_eq!(array.iter().map(pair).collect::<Vec<_>>(), self.elements, "seed {seed}");
        assert!(array.iter().rev().map(pair).eq(self.elements.iter().rev().cloned()), "seed {seed}");
        assert_eq!((array.len(), array.next_key()), (self.elements.len(), self.next_key.unwrap_or(0)), "seed {seed}");
        for (key, value) in &self.elements {
            assert_eq!(array.get(key).and_then(Value::as_str), Some(value), "seed {seed}");
        }
        let is_list = self.elements.iter().zip(0..).all(|((key, _), index)| *key == Key::Int(index));
        assert_eq!(array.is_list(), is_list, "seed {seed}");
    }
}

fn exercise(seed: u64) {
    let mut dice = Dice(seed);
    let (mut array, mut model) = (Array::new(), Model::default());
    let mut copies = Vec::new();
    let key_kinds = 1 + dice.below(4);
    for step in 0..200 {
        let key = match dice.below(key_kinds) {
            0 => Key::Int(dice.below(model.elements.len() + 4) as i64),
            1 => Key::Int(dice.below(40) as i64),
            2 => Key::Str(format!("key {}", dice.below(30)).into()),
            _ => Key::Int((dice.below(20) as i64 - 10) << 20),
        };
        let value = Str::from(format!("value {step}"));
        match dice.below(16) {
            0..=4 => {
                array.push(&value);
                model.push(value);
            }
            5..=8 => {
                array.set(&key, &value);
                model.set(key, value);
            }
            9..=11 => assert_eq!(array.remove(&key).and_then(Value::into_str), model.remove(&key)),
            12 | 13 => assert_eq!(array.pop().and_then(Value::into_str), model.pop()),
            14 => assert_eq!(array.shift().and_then(Value::into_str), model.shift()),
            _ => copies.push((array.clone(), model.clone())),
        }
        model.check(&array, seed);
    }
    copies.iter().for_each(|(array, model)| model.check(array, seed));
}

#[test]
fn arrays_behave_as_ordered_maps_and_free_their_memory() {
    let before = heap::in_use();
    (0..400).for_each(exercise);
    assert_eq!(heap::in_use(), before);
}

fn nested(depth: usize, leaf: i64) -> Value {
    (0..depth).fold(Value::int(leaf), |inner, _| Array::from_iter([inner]).into())
}

#[test]
fn deep_arrays_compare_and_free_without_native_recursion() {
    let (one, same, two) = (nested(200_000, 1), nested(200_000, 1), nested(200_000, 2));
    assert!(ops::identical(&one, &same));
    assert_eq!(ops::compare(&one, &two, &mut ops::NoObjects), Ok(std::cmp::Ordering::Less));
}

#[test]
fn comparing_arrays_that_contain_themselves_fails() {
    let looped = || {
        let link = Ref::new(Value::NULL);
        link.replace(Array::from_iter([Array::from_iter([Array::from_iter([&link])])]).into());
        Value::from(link)
    };
    let failure = ops::try_identical(&looped(), &looped()).unwrap_err();
    assert_eq!(failure.message, "Nesting level too deep - recursive dependency?");
}

/// Integers whose hashes agree in their low 15 bits, so that they share a chain in any table here.
fn colliding_integers() -> impl Iterator<Item = i64> {
    (1..128).map(|top| top << 56)
}

#[test]
fn a_table_of_colliding_keys_matches_the_model() {
    assert!(colliding_integers().all(|key| phpr_value::array::storage::hash_int(key) & 0x7FFF == 0));
    let names = (0..40).map(|number| Key::Str(format!("k{number}").into()));
    let keys: Vec<Key> = colliding_integers().map(Key::Int).chain(names).collect();
    for seed in 0..4 {
        let (mut dice, mut array, mut model) = (Dice(seed), Array::new(), Model::default());
        for step in 0..1500 {
            let (key, earlier) =
                (&keys[dice.below(keys.len())], dice.below(8).eq(&0).then(|| (array.clone(), model.clone())));
            // The table fills and empties by turns, so that it grows and shrinks while it is keyed.
            if dice.below(10) < [1, 8][step / 300 % 2] {
                assert_eq!(array.remove(key).as_ref().and_then(Value::as_str), model.remove(key).as_ref());
                assert!(!array.contains(key));
            } else {
                array.set(key, Str::from(step.to_string()));
                model.set(key.clone(), step.to_string().into());
            }
            earlier.inspect(|(array, model)| model.check(array, seed));
        }
        model.check(&array.to_permanent().unwrap(), seed);
    }
}

#[test]
fn shifting_named_elements_matches_the_model() {
    let (mut array, mut model) = (Array::new(), Model::default());
    for step in 0..900 {
        if step < 150 || step < 600 && step % 2 == 0 {
            array.set(&Str::from(format!("k{step}")), Str::from(step.to_string()));
            model.set(Key::Str(format!("k{step}").into()), step.to_string().into());
        } else {
            assert_eq!(array.shift().as_ref().and_then(Value::as_str), model.shift().as_ref());
        }
        model.check(&array, step);
    }
}
