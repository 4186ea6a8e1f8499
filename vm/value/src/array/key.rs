//! Array keys.

use crate::{Str, Value};

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Key {
    Int(i64),
    Str(Str),
}

/// A borrowed key. Neither form normalises by itself: `"5"` becomes `5` only through `normalized`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum KeyRef<'a> {
    Int(i64),
    Str(&'a Str),
}

/// The integer that PHP uses in place of this string key: its canonical decimal form, and nothing else.
#[inline(always)]
pub fn integer_key(bytes: &[u8]) -> Option<i64> {
    may_be_integer_key(bytes).then(|| parse_integer_key(bytes))?
}

#[inline(always)]
pub fn may_be_integer_key(bytes: &[u8]) -> bool {
    matches!(bytes.first(), Some(b'0'..=b'9' | b'-'))
}

fn parse_integer_key(bytes: &[u8]) -> Option<i64> {
    let digits = bytes.strip_prefix(b"-").unwrap_or(bytes);
    if digits.is_empty() || digits.len() > 19 || (digits[0] == b'0' && bytes.len() > 1) {
        return None;
    }
    let magnitude = digits
        .iter()
        .try_fold(0u64, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + u64::from(digit - b'0')))?;
    if digits.len() < bytes.len() { 0i64.checked_sub_unsigned(magnitude) } else { i64::try_from(magnitude).ok() }
}

impl Key {
    /// The key that `$array[$text]` uses.
    #[inline]
    pub fn normalized(text: Str) -> Key {
        integer_key(&text).map_or(Key::Str(text), Key::Int)
    }
}

impl<'a> KeyRef<'a> {
    /// The key that `$array[$text]` uses.
    #[inline(always)]
    pub fn normalized(text: &'a Str) -> Self {
        integer_key(text).map_or(KeyRef::Str(text), KeyRef::Int)
    }

    #[inline(always)]
    pub fn to_key(self) -> Key {
        match self {
            KeyRef::Int(index) => Key::Int(index),
            KeyRef::Str(text) => Key::Str(text.clone()),
        }
    }

    #[inline(always)]
    pub fn to_value(self) -> Value {
        self.to_key().into()
    }
}

impl From<Key> for Value {
    #[inline(always)]
    fn from(key: Key) -> Value {
        match key {
            Key::Int(index) => index.into(),
            Key::Str(text) => text.into(),
        }
    }
}

impl<'a> From<&'a Key> for KeyRef<'a> {
    #[inline(always)]
    fn from(key: &'a Key) -> Self {
        match key {
            Key::Int(index) => KeyRef::Int(*index),
            Key::Str(text) => KeyRef::Str(text),
        }
    }
}

impl From<i64> for KeyRef<'_> {
    #[inline(always)]
    fn from(index: i64) -> Self {
        KeyRef::Int(index)
    }
}

impl<'a> From<&'a Str> for KeyRef<'a> {
    #[inline(always)]
    fn from(text: &'a Str) -> Self {
        KeyRef::Str(text)
    }
}
