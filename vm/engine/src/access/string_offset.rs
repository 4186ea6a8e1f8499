//! `$string[$offset]`.

use phpr_value::ops::{self, Number, Numeric};
use phpr_value::{Str, Tag, Value, View};

use super::{Place, PlaceUse};
use crate::{Result, Throw, Vm};

/// Where `offset` is in a string of `len` bytes, unless it is before the start.
#[inline]
fn from_start(offset: i64, len: usize) -> Option<usize> {
    usize::try_from(if offset < 0 { offset + len as i64 } else { offset }).ok()
}

#[inline]
fn byte_at(text: &Str, offset: i64) -> Option<Value> {
    text.get(from_start(offset, text.len())?).map(|&byte| Str::byte(byte).into())
}

impl Vm {
    #[inline]
    fn string_offset(&mut self, key: &Value) -> Result<i64> {
        key.as_int().map_or_else(|| self.converted_string_offset(key), Ok)
    }

    fn converted_string_offset(&mut self, key: &Value) -> Result<i64> {
        let offset = match key.view() {
            View::Int(offset) => Some(offset),
            View::Str(text) => match ops::parse_numeric(text) {
                Numeric::Whole(Number::Int(offset)) => Some(offset),
                Numeric::Leading(Number::Int(offset)) => {
                    self.warning(format_args!("Illegal string offset \"{text}\""));
                    Some(offset)
                }
                _ => None,
            },
            View::Null | View::Bool(_) | View::Float(_) => {
                self.warning("String offset cast occurred");
                Some(ops::to_int(key, &mut ops::Diagnostics::new()))
            }
            _ => None,
        };
        self.check()?;
        offset.ok_or_else(|| {
            self.type_error(format_args!("Cannot access offset of type {} on string", ops::type_name(key)))
        })
    }

    pub(super) fn read_string_offset(&mut self, text: &Str, key: &Value) -> Result<Value> {
        let offset = self.string_offset(key)?;
        Ok(byte_at(text, offset).unwrap_or_else(|| {
            self.warning(format_args!("Uninitialized string offset {offset}"));
            Str::empty().into()
        }))
    }

    /// Under `??`.
    pub(super) fn peek_string_offset(&mut self, text: &Str, key: &Value) -> Result<Value> {
        let offset = match key.view() {
            View::Null | View::Bool(_) | View::Float(_) => ops::to_int(key, &mut ops::Diagnostics::new()),
            View::Str(key) => match ops::parse_numeric(key) {
                Numeric::Whole(Number::Int(_)) | Numeric::Leading(Number::Int(_)) => self.string_offset(&key.into())?,
                _ => return Ok(Value::NULL),
            },
            _ => self.string_offset(key)?,
        };
        Ok(byte_at(text, offset).into())
    }

    /// Under `isset` and `empty`.
    pub(super) fn probe_string_offset(&mut self, text: &Str, key: &Value) -> Option<Value> {
        let offset = match key.view() {
            View::Int(offset) => offset,
            View::Null | View::Bool(_) => self.to_int(key),
            View::Float(offset) => self.diagnosed(|diagnostics| ops::float_to_int_implicitly(offset, diagnostics)),
            View::Str(key) => Value::from(ops::parse_number(key)?).as_int()?,
            _ => return None,
        };
        byte_at(text, offset)
    }

    /// Assigns to an offset of the string in `place`, and gives the byte.
    pub(super) fn assign_string_offset(&mut self, place: &mut Place, key: &Value, value: &Value) -> Result<Value> {
        if key.tag() != Tag::Int || value.as_str().is_none_or(|text| text.len() != 1) {
            place.pin(self);
        }
        let offset = self.string_offset(key)?;
        let Some(len) = place.target().as_str().map(|text| text.len()) else { return Ok(Value::NULL) };
        let Some(index) = from_start(offset, len) else {
            self.warning(format_args!("Illegal string offset {offset}"));
            return Ok(Value::NULL);
        };
        let bytes = self.to_str(value)?;
        let Some(&byte) = bytes.first() else {
            return Err(self.error("Cannot assign an empty string to a string offset"));
        };
        if bytes.len() > 1 {
            self.warning("Only the first byte will be assigned to the string offset");
            self.check()?;
        }
        let Some(text) = place.target().as_str_mut() else { return Ok(Value::NULL) };
        if index >= text.len() {
            self.reserve_memory(index)?;
            while text.len() <= index {
                const PADDING: [u8; 256] = [b' '; 256];
                text.append(&PADDING[..PADDING.len().min(index + 1 - text.len())]);
            }
        }
        text.make_mut()[index] = byte;
        Ok(Str::byte(byte).into())
    }

    /// For a fetch inside `unset`, which does not complain of its key.
    #[cold]
    pub(super) fn string_offset_unset(&mut self, key: Option<&Value>, usage: PlaceUse) -> Throw {
        let is_offset = key.is_some_and(|key| match key.view() {
            View::Str(text) => {
                matches!(ops::parse_numeric(text), Numeric::Whole(Number::Int(_)) | Numeric::Leading(Number::Int(_)))
            }
            _ => key.tag() <= Tag::Float,
        });
        if is_offset {
            self.string_offset_misuse(Some(&Value::int(0)), Some(usage))
        } else {
            self.error("Cannot unset string offsets")
        }
    }

    /// A string offset can only be read or assigned. `usage` is `None` for a compound assignment.
    #[cold]
    pub(super) fn string_offset_misuse(&mut self, key: Option<&Value>, usage: Option<PlaceUse>) -> Throw {
        let Some(key) = key else { return self.error("[] operator not supported for strings") };
        self.string_offset(key).err().unwrap_or_else(|| {
            self.error(match usage {
                None => "Cannot use assign-op operators with string offsets",
                Some(PlaceUse::Element) => "Cannot use string offset as an array",
                Some(PlaceUse::Property) => "Cannot use string offset as an object",
                Some(PlaceUse::Step) => "Cannot increment/decrement string offsets",
                Some(PlaceUse::Reference) => "Cannot create references to/from string offsets",
            })
        })
    }
}
