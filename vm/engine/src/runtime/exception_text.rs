//! Exceptions and backtraces as text.

use alloc::vec::Vec;

use phpr_bytecode::ClassKind;
use phpr_value::ops::{self, FloatText};
use phpr_value::{Array, KeyRef, Object, Str, StrBuf, Value, View};

use super::exception::{Field, chain_of};
use crate::{ObjectExt, Result, Vm};

fn append_escaped(text: &mut StrBuf, bytes: &[u8]) {
    for &byte in bytes {
        match byte {
            b'\n' => text.append("\\n"),
            b'\r' => text.append("\\r"),
            b'\t' => text.append("\\t"),
            0x0c => text.append("\\f"),
            0x0b => text.append("\\v"),
            0x1b => text.append("\\e"),
            b'\\' => text.append("\\\\"),
            b' '..=b'~' => text.push(byte),
            _ => write!(text, "\\x{byte:02X}"),
        }
    }
}

fn up_to_nul(name: &[u8]) -> &[u8] {
    name.split(|&byte| byte == 0).next().unwrap_or_default()
}

impl Vm {
    /// A value as a backtrace shows it.
    pub fn append_summary(&mut self, text: &mut StrBuf, value: &Value) {
        let longest = self.ini_int("zend.exception_string_param_max_len") as usize;
        Self::append_abridged(text, value, longest);
    }

    /// As [`Self::append_summary`], showing up to `longest` bytes of a string.
    pub fn append_abridged(text: &mut StrBuf, value: &Value, longest: usize) {
        match value.target().view() {
            View::Null => text.append("NULL"),
            View::Bool(truth) => write!(text, "{truth}"),
            View::Int(number) => write!(text, "{number}"),
            View::Float(number) => text.append(&*FloatText::new(number, ops::precision()).with_fraction()),
            View::Str(string) => {
                let shown = string.len().min(longest);
                text.push(b'\'');
                append_escaped(text, &string[..shown]);
                text.append(if shown < string.len() { "...'" } else { "'" });
            }
            View::Array(_) => text.append("Array"),
            View::Object(object) => match object.slots().first().and_then(Value::as_str) {
                Some(case) if object.class().decl.kind == ClassKind::Enum => write!(text, "{}::{case}", object.class()),
                _ => write!(text, "Object({})", object.class()),
            },
            View::Resource(resource) => write!(text, "Resource id #{}", resource.id()),
        }
    }

    /// Writes a line for each frame, and returns how many. A script can replace a trace, so nothing is taken on trust.
    pub fn format_trace(&mut self, trace: &Array, text: &mut StrBuf) -> usize {
        let mut lines = 0;
        for (key, frame) in trace {
            let Some(frame) = frame.target().as_array() else {
                let index = key.to_value().as_int().unwrap_or(0);
                self.warning(format_args!("Expected array for frame {index}"));
                continue;
            };
            write!(text, "#{lines} ");
            self.append_site(text, frame);
            self.append_call(text, frame);
            lines += 1;
        }
        lines
    }

    fn append_site(&mut self, text: &mut StrBuf, frame: &Array) {
        match frame.get_named("file").map(Value::as_str) {
            None => text.append("[internal function]: "),
            Some(None) => {
                self.warning("File name is not a string");
                text.append("[unknown file]: ");
            }
            Some(Some(file)) => {
                let line = frame.get_named("line").map_or(Some(0), Value::as_int).unwrap_or_else(|| {
                    self.warning("Line is not an int");
                    0
                });
                text.append(file);
                write!(text, "({line}): ");
            }
        }
    }

    fn append_call(&mut self, text: &mut StrBuf, frame: &Array) {
        for part in ["class", "type", "function"] {
            match frame.get_named(part).map(Value::as_str) {
                None => {}
                Some(Some(name)) => text.append(up_to_nul(name)),
                Some(None) => {
                    self.warning(format_args!("Value for {part} is not a string"));
                    text.append("[unknown]");
                }
            }
        }
        text.push(b'(');
        match frame.get_named("args").map(Value::as_array) {
            None => {}
            Some(None) => self.warning("args element is not an array"),
            Some(Some(arguments)) => {
                for (position, (key, argument)) in arguments.iter().enumerate() {
                    text.append(if position > 0 { ", " } else { "" });
                    if let KeyRef::Str(name) = key {
                        write!(text, "{name}: ");
                    }
                    self.append_summary(text, argument);
                }
            }
        }
        text.append(")\n");
    }

    pub(super) fn trace_as_string(&mut self, exception: &Object) -> Str {
        let (trace, mut text) = (self.exception_trace(exception), StrBuf::new());
        let lines = self.format_trace(&trace, &mut text);
        write!(text, "#{lines} {{main}}");
        text.finish()
    }

    /// The built-in `__toString`: the whole chain, the earliest exception first.
    pub(super) fn describe_exception(&mut self, exception: &Object) -> Result<Str> {
        let mut text = StrBuf::new();
        for link in chain_of(exception).collect::<Vec<_>>().iter().rev() {
            text.append(if text.is_empty() { "" } else { "\n\nNext " });
            text.append(up_to_nul(link.class_name()));
            let message = self.to_str(&Field::Message.get(link))?;
            if !message.is_empty() {
                text.append(": ");
                text.append(&message);
            }
            let blames_a_call = *link.class_name() == "TypeError" || *link.class_name() == "ArgumentCountError";
            if blames_a_call && memchr::memmem::find(&message, b", called in ").is_some() {
                text.append(" and defined");
            }
            text.append(" in ");
            text.append(self.to_str(&Field::File.get(link))?);
            write!(text, ":{}\nStack trace:\n", self.to_int(&Field::Line.get(link)));
            text.append(self.trace_as_string(link));
        }
        Ok(text.finish())
    }
}
