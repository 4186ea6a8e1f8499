//! `json_encode`.

use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;

use crate::error::{JsonError, conclude};
use crate::flags::*;

pub struct JsonSerializable;

#[php_class(interface)]
impl JsonSerializable {
    fn json_serialize(this: &Object) -> Value;
}

/// The objects whose `jsonSerialize` is being followed, by address; it may call `json_encode` again.
#[derive(Default)]
struct Serializing(Trail);

struct Encoder {
    text: StrBuf,
    flags: Flags,
    max_depth: i64,
    depth: usize,
    /// The objects and the referenced arrays that are being written, by address. Every cycle has one of them.
    enclosing: Trail,
    precision: Option<ops::Precision>,
    error: Option<JsonError>,
}

/// Encoding has ended early: for [`Encoder::error`], or because something was thrown.
struct Stop;

impl From<Throw> for Stop {
    fn from(_: Throw) -> Stop {
        Stop
    }
}

type Step = core::result::Result<(), Stop>;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    List,
    Map,
    /// Mangled names are left out.
    Properties,
}

#[php_function]
fn json_encode(
    vm: &mut Vm,
    value: &Value,
    #[default(0)] flags: i64,
    #[default(512)] depth: i64,
) -> Result<OrFalse<Str>> {
    let flags = Flags(flags);
    let mut encoder = Encoder {
        text: StrBuf::new(),
        flags,
        max_depth: depth,
        depth: 0,
        enclosing: Trail::default(),
        precision: None,
        error: None,
    };
    let finished = encoder.value(vm, value).is_ok();
    vm.check()?;
    conclude(vm, encoder.error, flags.has(JSON_THROW_ON_ERROR) && !flags.has(JSON_PARTIAL_OUTPUT_ON_ERROR))?;
    let is_usable = encoder.error.is_none() || flags.has(JSON_PARTIAL_OUTPUT_ON_ERROR);
    Ok((finished && is_usable).then(|| encoder.text.finish()))
}

/// The bytes that no flag escapes.
static VERBATIM: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], b' ');
    while byte < 0x80 {
        table[byte as usize] = !matches!(byte, b'"' | b'\\' | b'/' | b'<' | b'>' | b'&' | b'\'');
        byte += 1;
    }
    table
};

impl Encoder {
    /// Records the error, and goes on with `substitute` if partial output is wanted.
    fn fail(&mut self, error: JsonError, substitute: &str) -> Step {
        self.error = Some(error);
        self.text.append(substitute);
        if self.flags.has(JSON_PARTIAL_OUTPUT_ON_ERROR) { Ok(()) } else { Err(Stop) }
    }

    fn value(&mut self, vm: &mut Vm, value: &Value) -> Step {
        match value.copied().view() {
            View::Null => self.text.append("null"),
            View::Bool(flag) => self.text.append(if flag { "true" } else { "false" }),
            View::Int(number) => self.text.append_int(number),
            View::Float(number) if number.is_finite() => {
                self.float(vm, number, self.flags.has(JSON_PRESERVE_ZERO_FRACTION))
            }
            View::Float(_) => {
                self.error = Some(JsonError::NotFinite);
                self.text.push(b'0');
            }
            View::Str(text) => match self.flags.has(JSON_NUMERIC_CHECK).then(|| ops::parse_number(text)).flatten() {
                Some(Number::Int(number)) => self.text.append_int(number),
                Some(Number::Float(number)) if number.is_finite() => {
                    self.float(vm, number, self.flags.has(JSON_PRESERVE_ZERO_FRACTION))
                }
                _ => self.string(text, "null")?,
            },
            View::Array(array) => {
                let shape =
                    if !self.flags.has(JSON_FORCE_OBJECT) && array.is_list() { Shape::List } else { Shape::Map };
                if self.depth > 0 && value.tag() != Tag::Ref {
                    return self.entries(vm, array, shape);
                }
                self.inside(array.address(), |encoder| encoder.entries(vm, array, shape))?;
            }
            View::Object(object) => self.object(vm, object)?,
            View::Resource(_) => self.fail(JsonError::UnsupportedType, "null")?,
        }
        Ok(())
    }

    fn inside(&mut self, address: usize, write: impl FnOnce(&mut Self) -> Step) -> Step {
        if !self.enclosing.enter(address) {
            return self.fail(JsonError::Recursion, "null");
        }
        let step = write(self);
        self.enclosing.leave(address);
        step
    }

    fn float(&mut self, vm: &mut Vm, number: f64, keeps_fraction: bool) {
        let digits = ops::FloatText::new(number, *self.precision.get_or_insert_with(|| vm.serialize_precision()));
        digits.iter().for_each(|byte| self.text.push(byte.to_ascii_lowercase()));
        if keeps_fraction && !digits.contains(&b'.') {
            self.text.append(".0");
        }
    }

    fn object(&mut self, vm: &mut Vm, object: &Object) -> Step {
        let class = object.class();
        if !class.interfaces.is_empty()
            && class.implements("JsonSerializable")
            && let Some(method) = class.method(&static_str!("jsonserialize"))
        {
            if vm.native_stack_is_low() {
                return self.fail(JsonError::Depth, "null");
            }
            if !vm.state::<Serializing>().0.enter(object.address()) {
                return self.fail(JsonError::Recursion, "null");
            }
            let step =
                vm.call_method(object, method, &[]).map_err(Stop::from).and_then(|data| match data.as_object() {
                    Some(same) if same.is_same(object) => self.properties(vm, object),
                    _ => self.value(vm, &data),
                });
            vm.state::<Serializing>().0.leave(object.address());
            return step;
        }
        match object.slots().get(1) {
            Some(backing) if class.is_enum() => self.value(vm, backing),
            None if class.is_enum() => self.fail(JsonError::NonBackedEnum, "0"),
            _ => self.properties(vm, object),
        }
    }

    fn properties(&mut self, vm: &mut Vm, object: &Object) -> Step {
        self.inside(object.address(), |encoder| {
            let properties = vm.properties_of(object, Purpose::Json)?;
            encoder.entries(vm, &properties, Shape::Properties)
        })
    }

    fn new_line(&mut self) {
        if self.flags.has(JSON_PRETTY_PRINT) {
            self.text.push(b'\n');
            self.text.repeat(b' ', 4 * self.depth);
        }
    }

    fn entries(&mut self, vm: &mut Vm, entries: &Array, shape: Shape) -> Step {
        if vm.native_stack_is_low() {
            return self.fail(JsonError::Depth, "null");
        }
        vm.poll_limits()?;
        self.text.push(if shape == Shape::List { b'[' } else { b'{' });
        self.depth += 1;
        let mut is_empty = true;
        for (key, value) in entries {
            if shape == Shape::Properties && matches!(key, KeyRef::Str(name) if name.first() == Some(&0)) {
                continue;
            }
            if !core::mem::take(&mut is_empty) {
                self.text.push(b',');
            }
            self.new_line();
            if shape != Shape::List {
                match key {
                    KeyRef::Int(index) => write!(self.text, "\"{index}\""),
                    KeyRef::Str(name) => self.string(name, "\"\"")?,
                }
                self.text.append(if self.flags.has(JSON_PRETTY_PRINT) { ": " } else { ":" });
            }
            self.value(vm, value)?;
        }
        if self.depth as i64 > self.max_depth && (!is_empty || shape != Shape::List) {
            self.fail(JsonError::Depth, "")?;
        }
        self.depth -= 1;
        if !is_empty {
            self.new_line();
        }
        self.text.push(if shape == Shape::List { b']' } else { b'}' });
        Ok(())
    }

    /// `substitute` stands for a string that is not UTF-8, in partial output.
    fn string(&mut self, mut rest: &[u8], substitute: &str) -> Step {
        let start = self.text.len();
        self.text.push(b'"');
        loop {
            let plain = rest.iter().take_while(|&&byte| VERBATIM[usize::from(byte)]).count();
            self.text.append(&rest[..plain]);
            rest = &rest[plain..];
            let Some(chunk) = rest[..rest.len().min(4)].utf8_chunks().next() else { break };
            if let Some(character) = chunk.valid().chars().next() {
                self.character(character);
                rest = &rest[character.len_utf8()..];
                continue;
            }
            rest = &rest[malformed_len(rest)..];
            if self.flags.has(JSON_INVALID_UTF8_IGNORE) {
                continue;
            }
            if !self.flags.has(JSON_INVALID_UTF8_SUBSTITUTE) {
                self.text.truncate(start);
                return self.fail(JsonError::Utf8, substitute);
            }
            self.character(char::REPLACEMENT_CHARACTER);
        }
        self.text.push(b'"');
        Ok(())
    }

    fn character(&mut self, character: char) {
        let (flags, mut buffer) = (self.flags, [0; 4]);
        let escape = match character {
            '"' if flags.has(JSON_HEX_QUOT) => "\\u0022",
            '<' if flags.has(JSON_HEX_TAG) => "\\u003C",
            '>' if flags.has(JSON_HEX_TAG) => "\\u003E",
            '&' if flags.has(JSON_HEX_AMP) => "\\u0026",
            '\'' if flags.has(JSON_HEX_APOS) => "\\u0027",
            '/' if !flags.has(JSON_UNESCAPED_SLASHES) => "\\/",
            '"' => "\\\"",
            '\\' => "\\\\",
            '\x08' => "\\b",
            '\x0C' => "\\f",
            '\n' => "\\n",
            '\r' => "\\r",
            '\t' => "\\t",
            '\u{2028}' if !flags.has(JSON_UNESCAPED_LINE_TERMINATORS) => "\\u2028",
            '\u{2029}' if !flags.has(JSON_UNESCAPED_LINE_TERMINATORS) => "\\u2029",
            _ if character >= ' ' && (character.is_ascii() || flags.has(JSON_UNESCAPED_UNICODE)) => {
                character.encode_utf8(&mut buffer)
            }
            _ => {
                for &mut unit in character.encode_utf16(&mut [0; 2]) {
                    self.text.append("\\u");
                    self.text.append([12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(unit >> shift & 15)]));
                }
                return;
            }
        };
        self.text.append(escape);
    }
}

/// How many bytes PHP counts as one malformed character: the first, and those that it promised, up to any that could
/// start another.
fn malformed_len(bytes: &[u8]) -> usize {
    let promised = match bytes[0] {
        0xC2..=0xDF => 1,
        0xE0..=0xEF => 2,
        0xF0..=0xF4 => 3,
        _ => 0,
    };
    1 + bytes[1..].iter().take(promised).take_while(|byte| !matches!(byte, 0..=0x7F | 0xC2..=0xF4)).count()
}
