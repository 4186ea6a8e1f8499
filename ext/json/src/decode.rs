//! `json_decode` and `json_validate`.

use phpr_engine::prelude::*;

use crate::error::{JsonError, conclude};
use crate::flags::*;

type Parsed<T> = core::result::Result<T, JsonError>;

/// What becomes of arrays and objects.
#[derive(Clone, Copy, PartialEq)]
enum Product {
    Objects,
    Arrays,
    Nothing,
}

struct Decoder<'a> {
    rest: &'a [u8],
    flags: Flags,
    product: Product,
    levels_left: i64,
    /// Recent keys, so that a list of records shares its key strings and their hashes.
    keys: [Str; 32],
}

#[php_function]
fn json_decode(
    vm: &mut Vm,
    json: &[u8],
    associative: Option<bool>,
    #[default(512)] depth: i64,
    #[default(0)] flags: i64,
) -> Result<Value> {
    let flags = Flags(flags);
    let product =
        if associative.unwrap_or(flags.has(JSON_OBJECT_AS_ARRAY)) { Product::Arrays } else { Product::Objects };
    if !json.is_empty() {
        check_depth(vm, 3, depth)?;
    }
    let decoded = decode(vm, json, depth, flags, product);
    conclude(vm, decoded.as_ref().err().copied(), flags.has(JSON_THROW_ON_ERROR))?;
    Ok(decoded.unwrap_or_default())
}

#[php_function]
fn json_validate(vm: &mut Vm, json: &[u8], #[default(512)] depth: i64, #[default(0)] flags: i64) -> Result<bool> {
    if flags & !JSON_INVALID_UTF8_IGNORE != 0 {
        return Err(vm.argument_error(3, "must be a valid flag (allowed flags: JSON_INVALID_UTF8_IGNORE)"));
    }
    if !json.is_empty() {
        conclude(vm, None, false)?;
        check_depth(vm, 2, depth)?;
    }
    let error = decode(vm, json, depth, Flags(flags), Product::Nothing).err();
    conclude(vm, error, false).map(|()| error.is_none())
}

fn check_depth(vm: &mut Vm, position: usize, depth: i64) -> Result {
    match depth {
        ..=0 => Err(vm.argument_error(position, "must be greater than 0")),
        0x8000_0000.. => Err(vm.argument_error(position, format_args!("must be less than {}", i32::MAX))),
        _ => Ok(()),
    }
}

fn decode(vm: &mut Vm, json: &[u8], depth: i64, flags: Flags, product: Product) -> Parsed<Value> {
    let mut decoder = Decoder { rest: json, flags, product, levels_left: depth, keys: Default::default() };
    let value = decoder.value(vm)?;
    if decoder.peek().is_some() { Err(decoder.unexpected()) } else { Ok(value) }
}

fn first_character(bytes: &[u8]) -> Option<char> {
    bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

impl<'a> Decoder<'a> {
    /// The next byte that is not white space.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        while let [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest.first().copied()
    }

    #[inline]
    fn advance(&mut self, len: usize) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    #[inline]
    fn skip(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && !self.advance(1).is_empty()
    }

    /// The error for what comes next: its own, if it is not even a token.
    #[cold]
    fn unexpected(&mut self) -> JsonError {
        match self.peek() {
            Some(..b' ') => JsonError::ControlCharacter,
            Some(b'"') => self.string().err().unwrap_or(JsonError::Syntax),
            Some(_) if first_character(self.rest).is_none() => JsonError::Utf8,
            _ => JsonError::Syntax,
        }
    }

    fn value(&mut self, vm: &mut Vm) -> Parsed<Value> {
        match self.peek() {
            Some(b'"') => self.string().map(Value::from),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b'[') => self.list(vm),
            Some(b'{') => self.object(vm),
            Some(b't') => self.word(b"true", Value::TRUE),
            Some(b'f') => self.word(b"false", Value::FALSE),
            _ => self.word(b"null", Value::NULL),
        }
    }

    fn word(&mut self, word: &[u8], value: Value) -> Parsed<Value> {
        if !self.rest.starts_with(word) {
            return Err(self.unexpected());
        }
        self.advance(word.len());
        Ok(value)
    }

    fn number(&mut self) -> Parsed<Value> {
        let text = self.rest;
        let digits_from = |start: usize| text.iter().skip(start).take_while(|byte| byte.is_ascii_digit()).count();
        let sign = usize::from(text[0] == b'-');
        let whole_end = sign + if text.get(sign) == Some(&b'0') { 1 } else { digits_from(sign) };
        if whole_end == sign {
            return Err(JsonError::Syntax);
        }
        let mut end = whole_end;
        if let [b'.', b'0'..=b'9', ..] = text[end..] {
            end += 1 + digits_from(end + 1);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text[end..] {
            end += 2 + digits_from(end + 2);
        }
        let text = self.advance(end);
        Ok(match ops::parse_number(text) {
            Some(Number::Float(_)) if end == whole_end && self.flags.has(JSON_BIGINT_AS_STRING) => text.into(),
            number => number.ok_or(JsonError::Syntax)?.into(),
        })
    }

    /// Reads comma-separated items, from an opening bracket to the closing one.
    fn items(&mut self, vm: &mut Vm, close: u8, mut item: impl FnMut(&mut Self, &mut Vm) -> Parsed<()>) -> Parsed<()> {
        if self.levels_left <= 1 || vm.native_stack_is_low() {
            return Err(JsonError::Depth);
        }
        self.advance(1);
        self.levels_left -= 1;
        let mut has_more = !matches!(self.peek(), Some(b']' | b'}'));
        while has_more {
            item(self, vm)?;
            // The fatal error stays pending, so nobody sees which error this is.
            vm.poll_limits().map_err(|_| JsonError::Depth)?;
            has_more = self.skip(b',');
        }
        self.levels_left += 1;
        match self.peek() {
            _ if self.skip(close) => Ok(()),
            Some(b']' | b'}') => Err(JsonError::StateMismatch),
            _ => Err(self.unexpected()),
        }
    }

    fn list(&mut self, vm: &mut Vm) -> Parsed<Value> {
        let mut list = Array::new();
        self.items(vm, b']', |decoder, vm| {
            let value = decoder.value(vm)?;
            if decoder.product != Product::Nothing {
                list.push(value);
            }
            Ok(())
        })?;
        Ok(list.into())
    }

    fn object(&mut self, vm: &mut Vm) -> Parsed<Value> {
        let (mut table, mut object) = (Array::new(), None);
        self.items(vm, b'}', |decoder, vm| {
            let key = decoder.key()?;
            let value = decoder.value(vm)?;
            match decoder.product {
                Product::Arrays => table.set(KeyRef::normalized(&key), value),
                Product::Objects if key.first() == Some(&0) => return Err(JsonError::InvalidPropertyName),
                Product::Objects => {
                    // An object gets its id after its first member's value, as in PHP.
                    object.get_or_insert_with(|| vm.new_std_object());
                    table.set(&key, value);
                }
                Product::Nothing => {}
            }
            Ok(())
        })?;
        if self.product != Product::Objects {
            return Ok(table.into());
        }
        let object = object.unwrap_or_else(|| vm.new_std_object());
        if !table.is_empty() {
            object.with_dynamic_properties(|properties| *properties = table);
        }
        Ok(object.into())
    }

    /// A key and its colon.
    fn key(&mut self) -> Parsed<Str> {
        if self.peek() != Some(b'"') {
            return Err(self.unexpected());
        }
        let key = match self.plain_string() {
            Some(bytes @ [first, .., last]) => {
                let recent = &mut self.keys[(bytes.len() + 3 * usize::from(*first) + 7 * usize::from(*last)) % 32];
                if **recent != *bytes {
                    *recent = Str::new(bytes);
                }
                recent.clone()
            }
            Some(short) => Str::new(short),
            None => self.string()?,
        };
        if self.skip(b':') { Ok(key) } else { Err(self.unexpected()) }
    }

    fn plain_len(bytes: &[u8]) -> usize {
        bytes.iter().take_while(|&&byte| matches!(byte, b' '..0x80) && byte != b'"' && byte != b'\\').count()
    }

    /// The quoted string that comes next, if it is ASCII with no escape.
    #[inline]
    fn plain_string(&mut self) -> Option<&'a [u8]> {
        let end = 1 + Self::plain_len(&self.rest[1..]);
        (self.rest.get(end) == Some(&b'"')).then(|| &self.advance(end + 1)[1..end])
    }

    fn string(&mut self) -> Parsed<Str> {
        if let Some(bytes) = self.plain_string() {
            return Ok(Str::new(bytes));
        }
        self.advance(1);
        let mut text = StrBuf::new();
        loop {
            text.append(self.advance(Self::plain_len(self.rest)));
            match self.rest.first() {
                Some(b'"') => break,
                Some(b'\\') => text.append(self.escape()?.encode_utf8(&mut [0; 4])),
                None | Some(..b' ') => return Err(JsonError::ControlCharacter),
                Some(_) => match first_character(self.rest) {
                    Some(character) => text.append(self.advance(character.len_utf8())),
                    None if self.flags.has(JSON_INVALID_UTF8_IGNORE | JSON_INVALID_UTF8_SUBSTITUTE) => {
                        self.advance(1);
                        text.append(if self.flags.has(JSON_INVALID_UTF8_SUBSTITUTE) { "\u{FFFD}" } else { "" });
                    }
                    None => return Err(JsonError::Utf8),
                },
            }
        }
        self.advance(1);
        Ok(text.finish())
    }

    fn escape(&mut self) -> Parsed<char> {
        let character = match self.rest.get(1) {
            Some(b'u') => {
                let first = self.code_unit().ok_or(JsonError::Syntax)?;
                let second = (0xD800..0xDC00).contains(&first).then(|| self.code_unit()).flatten();
                return char::decode_utf16([first].into_iter().chain(second))
                    .next()
                    .and_then(|decoded| decoded.ok())
                    .ok_or(JsonError::Utf16);
            }
            Some(&byte @ (b'"' | b'\\' | b'/')) => byte.into(),
            Some(b'b') => '\x08',
            Some(b'f') => '\x0C',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err(JsonError::Syntax),
        };
        self.advance(2);
        Ok(character)
    }

    /// `\uXXXX`.
    fn code_unit(&mut self) -> Option<u16> {
        let digits = self.rest.strip_prefix(b"\\u")?.get(..4)?;
        let unit = digits.iter().try_fold(0, |sum, &digit| Some(sum << 4 | char::from(digit).to_digit(16)? as u16))?;
        self.advance(6);
        Some(unit)
    }
}
