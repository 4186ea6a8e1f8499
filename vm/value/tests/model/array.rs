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
