//! Literals in an image.

use phpr_value::{Array, KeyRef, Str, Tag, Value, View};

use super::codec::{Codec, Reader, Writer};

impl Codec for Value {
    fn write(&self, writer: &mut Writer) {
        self.tag().write(writer);
        match self.view() {
            View::Null | View::Bool(_) => {}
            View::Int(number) => number.write(writer),
            // Round numbers end in zeros, which cost nothing at the top.
            View::Float(number) => writer.number(number.to_bits().swap_bytes()),
            View::Str(text) => text.write(writer),
            View::Array(array) => array.write(writer),
            View::Object(_) | View::Resource(_) => unreachable!("a literal holds only scalars and arrays"),
        }
    }

    fn read(reader: &mut Reader) -> Self {
        match Tag::read(reader) {
            Tag::Undef => Value::UNDEF,
            Tag::Null => Value::NULL,
            Tag::False => Value::FALSE,
            Tag::True => Value::TRUE,
            Tag::Int => Value::int(i64::read(reader)),
            Tag::Float => Value::float(f64::from_bits(reader.number().swap_bytes())),
            Tag::Str => Str::read(reader).into(),
            Tag::Array => Array::read(reader).into(),
            Tag::Raw | Tag::Indirect | Tag::Object | Tag::Resource | Tag::Ref => {
                reader.fail::<()>();
                Value::NULL
            }
        }
    }
}

/// Nothing is ever removed from a literal, so adding its elements in order gives the same next key.
impl Codec for Array {
    fn write(&self, writer: &mut Writer) {
        writer.pooled(|writer| {
            let is_list = self.as_list().is_some();
            is_list.write(writer);
            writer.number(self.len() as u64);
            for (key, value) in self {
                if !is_list {
                    key.to_value().write(writer);
                }
                value.write(writer);
            }
        });
    }

    fn read(reader: &mut Reader) -> Self {
        let offset = u32::read(reader);
        reader.pooled(offset, read_elements).to_permanent().unwrap_or_else(|| reader.fail())
    }
}

fn read_elements(reader: &mut Reader) -> Array {
    let (is_list, count) = (bool::read(reader), reader.count());
    if is_list {
        return (0..count).map(|_| Value::read(reader)).collect();
    }
    let mut array = Array::with_hash_capacity(count);
    for _ in 0..count {
        let (key, value) = <(Value, Value)>::read(reader);
        match key.view() {
            View::Int(number) => array.set(KeyRef::Int(number), value),
            View::Str(text) => array.set(KeyRef::Str(text), value),
            _ => reader.fail(),
        }
    }
    array
}
