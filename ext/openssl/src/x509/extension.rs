//! A certificate's extensions, as OpenSSL prints them.

use std::net::Ipv4Addr;

use super::name::{Name, utf8_of};
use super::objects::long_name;
use crate::der::{self, Element, Reader};

pub const DNS_NAME: u8 = 0x82;
pub const IP_ADDRESS: u8 = 0x87;

const KEY_USAGES: [&str; 9] = [
    "Digital Signature",
    "Non Repudiation",
    "Key Encipherment",
    "Data Encipherment",
    "Key Agreement",
    "Certificate Sign",
    "CRL Sign",
    "Encipher Only",
    "Decipher Only",
];
const NETSCAPE_TYPES: [&str; 8] =
    ["SSL Client", "SSL Server", "S/MIME", "Object Signing", "Unused", "SSL CA", "S/MIME CA", "Object Signing CA"];

fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    Vec::from_iter(parts).join(separator)
}

fn in_hex(bytes: &[u8]) -> String {
    joined(bytes.iter().map(|byte| format!("{byte:02X}")), ":")
}

fn text_of(text: Element<'_>) -> String {
    String::from_utf8_lossy(&utf8_of(text)).into()
}

fn flags(mut value: Reader<'_>, names: &[&str]) -> Option<String> {
    let bits = value.bits()?;
    let is_set = |index: &usize| bits.get(index / 8).is_some_and(|byte| byte << (index % 8) >= 0x80);
    Some(joined((0..names.len()).filter(is_set).map(|index| names[index].into()), ", "))
}

fn general_name(name: Element<'_>) -> String {
    match (name.tag, name.content) {
        (0x81, _) => format!("email:{}", text_of(name)),
        (DNS_NAME, _) => format!("DNS:{}", text_of(name)),
        (0x86, _) => format!("URI:{}", text_of(name)),
        (0xA4, inner) => format!("DirName:{}", Name(Reader(inner).read(der::SEQUENCE).unwrap_or_default()).to_line()),
        (IP_ADDRESS, &[a, b, c, d]) => format!("IP Address:{}", Ipv4Addr::new(a, b, c, d)),
        (IP_ADDRESS, address) => {
            let groups = address.as_chunks().0.iter().map(|&group| format!("{:X}", u16::from_be_bytes(group)));
            format!("IP Address:{}", joined(groups, ":"))
        }
        (0x88, oid) => format!("Registered ID:{}", der::dotted(oid).unwrap_or_default()),
        _ => "othername:<unsupported>".into(),
    }
}

fn basic_constraints(mut fields: Reader<'_>) -> String {
    let is_authority = fields.read(der::BOOLEAN).is_some_and(|truth| truth != [0]);
    let depth = fields.small().map(|depth| format!(", pathlen:{depth}")).unwrap_or_default();
    format!("CA:{}{depth}", if is_authority { "TRUE" } else { "FALSE" })
}

fn authority_key(fields: Reader<'_>) -> String {
    let lines = fields.map(|field| match field.tag {
        0x80 if field.whole.len() == fields.0.len() => in_hex(field.content),
        0x80 => format!("keyid:{}", in_hex(field.content)),
        0xA1 => joined(Reader(field.content).map(general_name), "\n"),
        _ => format!("serial:{}", in_hex(if field.content == [0] { &[0] } else { der::trimmed(field.content) })),
    });
    joined(lines, "\n")
}

fn distribution_point(mut point: Reader<'_>) -> Option<String> {
    let names = point.enter(der::tagged(0))?.enter(der::tagged(0))?;
    Some(format!("Full Name:\n{}\n", joined(names.map(|name| format!("  {}", general_name(name))), "\n")))
}

fn policy(mut policy: Reader<'_>) -> Option<String> {
    let mut text = format!("Policy: {}", long_name(&policy.oid()?));
    for mut qualifier in policy.sequence().unwrap_or_default().sequences() {
        text += &match (qualifier.oid()?, qualifier.next()?) {
            (_, notice) if notice.tag == der::SEQUENCE => {
                format!("\n  User Notice:\n    Explicit Text: {}", text_of(Reader(notice.content).last()?))
            }
            (_, statement) => format!("\n  CPS: {}", text_of(statement)),
        };
    }
    Some(text)
}

fn access(mut access: Reader<'_>) -> Option<String> {
    Some(format!("{} - {}", long_name(&access.oid()?), general_name(access.next()?)))
}

/// `None` for one that is unknown or malformed.
pub fn describe(name: &str, value: &[u8]) -> Option<String> {
    let mut value = Reader(value);
    let lines = |mut list: Reader<'_>, line: fn(Reader<'_>) -> Option<String>| {
        list.sequence()?.sequences().map(line).collect::<Option<Vec<_>>>().map(|lines| lines.join("\n"))
    };
    match name {
        "subjectKeyIdentifier" => value.read(der::OCTETS).map(in_hex),
        "authorityKeyIdentifier" => value.sequence().map(authority_key),
        "basicConstraints" => value.sequence().map(basic_constraints),
        "keyUsage" => flags(value, &KEY_USAGES),
        "nsCertType" => flags(value, &NETSCAPE_TYPES),
        "nsComment" => value.next().map(text_of),
        "subjectAltName" | "issuerAltName" => Some(joined(value.sequence()?.map(general_name), ", ")),
        "extendedKeyUsage" => {
            let usages = value.sequence()?.filter_map(|usage| Some(long_name(&der::dotted(usage.content)?).into()));
            Some(joined(usages, ", "))
        }
        "crlDistributionPoints" => lines(value, distribution_point),
        "certificatePolicies" => lines(value, policy),
        "authorityInfoAccess" => lines(value, access),
        _ => None,
    }
}
