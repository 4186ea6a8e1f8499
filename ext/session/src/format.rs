//! The formats in which a session's variables are stored. They are PHP's, byte for byte.

use phpr_engine::prelude::*;
use phpr_variables::serialization::{Reader, Writer};

use crate::settings::requires;
use crate::{life_cycle, session, setting};

/// The longest name that fits in the length byte of `php_binary`, whose top bit is ignored.
const LONGEST_BINARY_NAME: u8 = 127;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Each name, a `|`, and its serialized value.
    Delimited,
    /// Each name's length in one byte, the name, and its serialized value.
    Binary,
    /// The whole array, serialized.
    Whole,
}

impl Format {
    pub fn named(name: &[u8]) -> Option<Format> {
        match &name.to_ascii_lowercase()[..] {
            b"php" => Some(Format::Delimited),
            b"php_binary" => Some(Format::Binary),
            b"php_serialize" => Some(Format::Whole),
            _ => None,
        }
    }

    pub fn configured(vm: &mut Vm) -> Option<Format> {
        Format::named(&setting(vm, "session.serialize_handler"))
    }

    fn write(self, vm: &mut Vm, writer: &mut Writer, variables: &Array) -> Result {
        if self == Format::Whole {
            return writer.value(vm, &variables.into());
        }
        for (key, value) in variables {
            match (key, self) {
                (KeyRef::Int(index), _) => {
                    vm.function_warning(format_args!("Skipping numeric key {index}"));
                    continue;
                }
                (KeyRef::Str(name), Format::Binary) if name.len() > LONGEST_BINARY_NAME.into() => continue,
                (KeyRef::Str(name), Format::Binary) => writer.text.append([&[name.len() as u8], &name[..]].concat()),
                (KeyRef::Str(name), _) if name.contains(&b'|') => {
                    vm.function_warning(format_args!(
                        "Failed to write session data. Data contains invalid key \"{name}\""
                    ));
                    writer.text.truncate(0);
                    break;
                }
                (KeyRef::Str(name), _) => writer.text.append([name, &b"|"[..]].concat()),
            }
            writer.value(vm, value)?;
        }
        Ok(())
    }

    fn read_name<'a>(self, reader: &mut Reader<'a>) -> Option<&'a [u8]> {
        let rest = reader.rest();
        let (name, length) = match self {
            Format::Binary => {
                rest[1..].get(..usize::from(rest[0] & LONGEST_BINARY_NAME)).map(|name| (name, name.len()))?
            }
            _ => memchr::memchr(b'|', rest).map(|length| (&rest[..length], length))?,
        };
        reader.skip(&rest[..=length]).then_some(name)
    }

    /// Tells whether the data was well formed.
    fn read(self, vm: &mut Vm, reader: &mut Reader<'_>) -> Result<bool> {
        if self == Format::Whole {
            let is_empty = reader.rest().is_empty();
            let variables = reader.next_value(vm)?;
            let is_well_formed = is_empty || variables.is_some();
            life_cycle::bind_variables(vm, variables.map_or(Array::new().into(), Value::into_target));
            return Ok(is_well_formed);
        }
        while !reader.rest().is_empty() {
            let Some(name) = self.read_name(reader) else { return Ok(false) };
            let Some(value) = reader.next_value(vm)? else { return Ok(false) };
            life_cycle::change_variables(vm, |variables| variables.set(&Str::new(name), value));
        }
        Ok(true)
    }
}

/// `None` if there is nothing to store.
pub fn encode(vm: &mut Vm) -> Result<Option<Str>> {
    let (Some(variables), Some(format)) = (life_cycle::variables(vm), Format::configured(vm)) else {
        vm.function_warning("Cannot encode non-existent session");
        return Ok(None);
    };
    Writer::run(vm, |vm, writer| format.write(vm, writer, &variables)).map(|data| (!data.is_empty()).then_some(data))
}

/// Adds to the variables. Data that cannot be read ends the session, and removes it from its store.
pub fn decode(vm: &mut Vm, data: &[u8]) -> Result<bool> {
    let Some(format) = Format::configured(vm) else { return Ok(false) };
    let outcome = Reader::run(vm, data, |vm, reader| format.read(vm, reader));
    if !matches!(outcome, Ok(true)) {
        let destroyed = life_cycle::destroy(vm);
        life_cycle::bind_variables(vm, Array::new().into());
        vm.function_warning("Failed to decode session object. Session has been destroyed");
        destroyed?;
    }
    outcome
}

#[php_function]
fn session_encode(vm: &mut Vm) -> Result<OrFalse<Str>> {
    encode(vm)
}

#[php_function]
fn session_decode(vm: &mut Vm, data: &[u8]) -> Result<bool> {
    let is_active = session(vm).is_active;
    Ok(requires(vm, is_active, "Session data cannot be decoded when there is no active session") && decode(vm, data)?)
}
