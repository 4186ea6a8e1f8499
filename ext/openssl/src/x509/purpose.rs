//! What a certificate's extensions allow it to be used for, by OpenSSL's rules.

use phpr_engine::prelude::*;

use super::Fields;
use super::objects::short_name;
use crate::der::{self, Reader};

const SIGNATURE: u8 = 0x80;
const NON_REPUDIATION: u8 = 0x40;
const ENCIPHERMENT: u8 = 0x20;
const AGREEMENT: u8 = 0x08;
const CERTIFICATE_SIGNING: u8 = 0x04;
const LIST_SIGNING: u8 = 0x02;

const NAMES: [(&str, &str); 10] = [
    ("sslclient", "SSL client"),
    ("sslserver", "SSL server"),
    ("nssslserver", "Netscape SSL server"),
    ("smimesign", "S/MIME signing"),
    ("smimeencrypt", "S/MIME encryption"),
    ("crlsign", "CRL signing"),
    ("any", "Any Purpose"),
    ("ocsphelper", "OCSP helper"),
    ("timestampsign", "Time Stamp signing"),
    ("codesign", "Code signing"),
];

/// For each purpose: whether it serves as an end certificate, whether as an authority, and the purpose's name.
pub fn all(fields: &Fields<'_>, short_names: bool) -> Array {
    let first_bits = |name| Reader(fields.extension(name)?).bits().map(|bits| bits.first().copied().unwrap_or(0));
    let (usage, netscape) = (first_bits("keyUsage"), first_bits("nsCertType"));
    let (can, is_type) =
        (|any| usage.is_none_or(|bits| bits & any != 0), |any| netscape.is_none_or(|bits| bits & any != 0));
    let extended: Option<Vec<String>> = fields.extension("extendedKeyUsage").map(|list| {
        let oids = Reader(list).sequence().unwrap_or_default().filter_map(|usage| der::dotted(usage.content));
        oids.map(|oid| short_name(&oid).into()).collect()
    });
    let lists = |name: &str| extended.iter().flatten().any(|usage| usage == name);
    let serves = |name| extended.is_none() || lists(name);
    let is_authority = can(CERTIFICATE_SIGNING)
        && match fields.extension("basicConstraints").and_then(|value| Reader(value).sequence()) {
            Some(mut constraints) => constraints.read(der::BOOLEAN).is_some_and(|truth| truth != [0]),
            None => {
                fields.version == 0 && fields.is_self_issued()
                    || usage.is_some()
                    || netscape.is_some_and(|bits| bits & 7 != 0)
            }
        };
    let is_server = serves("serverAuth") && is_type(0x40) && can(SIGNATURE | ENCIPHERMENT | AGREEMENT);
    let is_mail = serves("emailProtection") && is_type(0xA0);
    let is_critical =
        fields.extensions().any(|found| found.is_critical && short_name(&found.oid) == "extendedKeyUsage");
    let stamps = is_critical && extended.as_deref().is_some_and(|all| all == ["timeStamping"]);
    let signs_code = lists("codeSigning") && !lists("serverAuth") && !lists("anyExtendedKeyUsage");
    let verdicts = [
        (serves("clientAuth") && is_type(0x80) && can(SIGNATURE | AGREEMENT), serves("clientAuth")),
        (is_server, serves("serverAuth")),
        (is_server && can(ENCIPHERMENT), serves("serverAuth")),
        (is_mail && can(SIGNATURE | NON_REPUDIATION), serves("emailProtection")),
        (is_mail && can(ENCIPHERMENT), serves("emailProtection")),
        (can(LIST_SIGNING), true),
        (true, true),
        (true, true),
        (
            stamps
                && can(SIGNATURE | NON_REPUDIATION)
                && usage.is_none_or(|bits| bits & !(SIGNATURE | NON_REPUDIATION) == 0),
            true,
        ),
        (
            signs_code
                && usage.is_some_and(|bits| bits & (SIGNATURE | CERTIFICATE_SIGNING | LIST_SIGNING) == SIGNATURE),
            true,
        ),
    ];
    let mut purposes = Array::new();
    for (number, ((short, long), (as_end, as_authority))) in (1i64..).zip(NAMES.into_iter().zip(verdicts)) {
        let as_authority = as_authority && is_authority || short == "any";
        let row: [Value; 3] = [as_end.into(), as_authority.into(), if short_names { short } else { long }.into()];
        purposes.set(number, Array::from_iter(row));
    }
    purposes
}
