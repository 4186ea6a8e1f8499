//! DNS messages, and their records as PHP shows them.

use phpr_engine::prelude::*;

use crate::address::inet_ntop;

pub const DNS_A: i64 = 0x1;
pub const DNS_NS: i64 = 0x2;
pub const DNS_CNAME: i64 = 0x10;
pub const DNS_SOA: i64 = 0x20;
pub const DNS_PTR: i64 = 0x800;
pub const DNS_HINFO: i64 = 0x1000;
pub const DNS_CAA: i64 = 0x2000;
pub const DNS_MX: i64 = 0x4000;
pub const DNS_TXT: i64 = 0x8000;
pub const DNS_A6: i64 = 0x100_0000;
pub const DNS_SRV: i64 = 0x200_0000;
pub const DNS_NAPTR: i64 = 0x400_0000;
pub const DNS_AAAA: i64 = 0x800_0000;
pub const DNS_ANY: i64 = 0x1000_0000;
pub const DNS_ALL: i64 = 0xF00_F833;

/// A record type's number on the wire.
#[derive(Clone, Copy, PartialEq)]
pub struct TypeCode(pub u16);

impl TypeCode {
    pub const MX: TypeCode = TypeCode(15);
    pub const ANY: TypeCode = TypeCode(255);
}

#[derive(Clone, Copy)]
enum Field {
    Integer(usize),
    Name,
    /// Preceded by its length.
    Text,
    Address,
    Rest,
    /// All that are left, joined, and then as the list `entries`.
    Texts,
    /// The prefix length, the address bits after it, and the name that has the prefix.
    Chain,
}

pub struct Kind {
    pub name: &'static str,
    pub mask: i64,
    pub code: TypeCode,
    fields: &'static [(&'static str, Field)],
}

const fn kind(name: &'static str, mask: i64, code: u16, fields: &'static [(&'static str, Field)]) -> Kind {
    Kind { name, mask, code: TypeCode(code), fields }
}

use Field::{Address, Chain, Integer, Name, Rest, Text, Texts};

/// In the order in which they are asked for.
#[rustfmt::skip]
pub static KINDS: [Kind; 14] = [
    kind("A", DNS_A, 1, &[("ip", Address)]),
    kind("NS", DNS_NS, 2, &[("target", Name)]),
    kind("CNAME", DNS_CNAME, 5, &[("target", Name)]),
    kind("SOA", DNS_SOA, 6, &[
        ("mname", Name), ("rname", Name), ("serial", Integer(4)), ("refresh", Integer(4)), ("retry", Integer(4)),
        ("expire", Integer(4)), ("minimum-ttl", Integer(4)),
    ]),
    kind("PTR", DNS_PTR, 12, &[("target", Name)]),
    kind("HINFO", DNS_HINFO, 13, &[("cpu", Text), ("os", Text)]),
    kind("MX", DNS_MX, 15, &[("pri", Integer(2)), ("target", Name)]),
    kind("TXT", DNS_TXT, 16, &[("txt", Texts)]),
    kind("AAAA", DNS_AAAA, 28, &[("ipv6", Address)]),
    kind("SRV", DNS_SRV, 33, &[("pri", Integer(2)), ("weight", Integer(2)), ("port", Integer(2)), ("target", Name)]),
    kind("NAPTR", DNS_NAPTR, 35, &[
        ("order", Integer(2)), ("pref", Integer(2)), ("flags", Text), ("services", Text), ("regex", Text),
        ("replacement", Name),
    ]),
    kind("A6", DNS_A6, 38, &[("chain", Chain)]),
    kind("CAA", DNS_CAA, 257, &[("flags", Integer(1)), ("tag", Text), ("value", Rest)]),
    kind("ANY", DNS_ANY, 255, &[]),
];

/// A stretch of a message. Names may point to anywhere earlier in the whole of it.
#[derive(Clone, Copy)]
struct Reader<'a> {
    message: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    fn bytes(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    fn integer(&mut self, length: usize) -> Option<i64> {
        Some(self.bytes(length)?.iter().fold(0, |sum, &byte| sum << 8 | i64::from(byte)))
    }

    fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.integer(1)?;
        self.bytes(length as usize)
    }

    fn name(&mut self) -> Option<Str> {
        const POINTER: u8 = 0xC0;
        const MOST_STEPS: usize = 256;
        let (mut name, mut elsewhere) = (StrBuf::new(), None);
        for _ in 0..MOST_STEPS {
            let reader = elsewhere.as_mut().unwrap_or(&mut *self);
            if *reader.rest.first()? >= POINTER {
                let (offset, message) = (reader.integer(2)? as usize & 0x3FFF, reader.message);
                elsewhere = Some(Reader { message, rest: message.get(offset..)? });
                continue;
            }
            let label = reader.text()?;
            if label.is_empty() {
                return Some(name.finish());
            }
            name.append(if name.is_empty() { &b""[..] } else { b"." });
            for &byte in label {
                match byte {
                    b'"' | b'.' | b';' | b'\\' | b'(' | b')' | b'@' | b'$' => name.append([b'\\', byte]),
                    b'!'..=b'~' => name.append([byte]),
                    _ => write!(name, "\\{byte:03}"),
                }
            }
        }
        None
    }

    fn field(&mut self, name: &str, field: Field, into: &mut Array) -> Option<()> {
        match field {
            Integer(length) => into.set_named(name, self.integer(length)?),
            Name => into.set_named(name, self.name()?),
            Text => into.set_named(name, self.text()?),
            Address => into.set_named(name, inet_ntop(self.rest)?),
            Rest => into.set_named(name, self.rest),
            Texts => {
                let entries: Vec<&[u8]> = std::iter::from_fn(|| self.text()).filter(|text| !text.is_empty()).collect();
                into.set_named(name, Str::concat(&entries));
                into.set_named("entries", Array::from_iter(entries));
            }
            Chain => {
                let (prefix, mut address) = (self.integer(1)?, [0; 16]);
                let suffix = address.get_mut(prefix as usize / 8..)?;
                suffix.copy_from_slice(self.bytes(suffix.len())?);
                into.set_named("masklen", prefix);
                into.set_named("ipv6", inet_ntop(&address)?);
                if prefix > 0 {
                    into.set_named(name, self.name()?);
                }
            }
        }
        Some(())
    }
}

pub struct Record<'a> {
    host: Str,
    pub code: TypeCode,
    time_to_live: i64,
    data: Reader<'a>,
}

impl Record<'_> {
    /// `None` for one that is malformed, or of an unknown type unless it is wanted raw.
    pub fn describe(&self, raw: bool) -> Option<Array> {
        let (mut description, mut data) = (Array::new(), self.data);
        description.set_named("host", &self.host);
        description.set_named("class", "IN");
        description.set_named("ttl", self.time_to_live);
        if raw {
            description.set_named("type", i64::from(self.code.0));
            description.set_named("data", data.rest);
        } else {
            let kind = KINDS.iter().find(|kind| kind.code == self.code && !kind.fields.is_empty())?;
            description.set_named("type", kind.name);
            kind.fields.iter().try_for_each(|&(name, field)| data.field(name, field, &mut description))?;
        }
        Some(description)
    }
}

pub struct Reply<'a> {
    pub answers: Vec<Record<'a>>,
    pub authorities: Vec<Record<'a>>,
    pub additions: Vec<Record<'a>>,
}

impl<'a> Reply<'a> {
    pub fn parse(message: &'a [u8]) -> Option<Self> {
        let mut reader = Reader { message, rest: message.get(4..)? };
        let counts = [reader.integer(2)?, reader.integer(2)?, reader.integer(2)?, reader.integer(2)?];
        for _ in 0..counts[0] {
            reader.name().and_then(|_| reader.bytes(4))?;
        }
        let mut record = || {
            let (host, code, _class) = (reader.name()?, TypeCode(reader.integer(2)? as u16), reader.integer(2)?);
            let (time_to_live, length) = (reader.integer(4)?, reader.integer(2)?);
            Some(Record { host, code, time_to_live, data: Reader { message, rest: reader.bytes(length as usize)? } })
        };
        let mut section = |count| (0..count).map(|_| record()).collect::<Option<Vec<_>>>();
        Some(Reply { answers: section(counts[1])?, authorities: section(counts[2])?, additions: section(counts[3])? })
    }
}

/// A query that asks for recursion. `None` if the name cannot be one.
pub fn query(id: [u8; 2], name: &[u8], code: TypeCode) -> Option<Vec<u8>> {
    const INTERNET_CLASS: [u8; 2] = [0, 1];
    let mut message = [&id[..], &[1, 0, 0, 1, 0, 0, 0, 0, 0, 0]].concat();
    for label in name.split(|&byte| byte == b'.').filter(|_| !name.is_empty()) {
        message.push((1..64).contains(&label.len()).then_some(label.len() as u8)?);
        message.extend(label);
    }
    message.extend([&[0][..], &code.0.to_be_bytes(), &INTERNET_CLASS].concat());
    (name.len() < 254).then_some(message)
}
