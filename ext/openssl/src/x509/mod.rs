//! X.509 certificates.

pub mod extension;
pub mod functions;
mod name;
mod objects;
mod purpose;

use name::Name;
use objects::{SIGNATURE_KINDS, SignatureKind, short_name};
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_engine::runtime::calendar::days_from_date;

use crate::der::{self, Element, Reader};
use crate::digest::Digest;
use crate::key::{AsymmetricKey, encoding};
use crate::{errors, pem};

static HANDLERS: ObjectHandlers = crate::opaque(|vm, _| {
    Err(vm.error("Cannot directly construct OpenSSLCertificate, use openssl_x509_read() instead"))
});

pub struct OpenSSLCertificate;

#[php_class(final, handlers = HANDLERS)]
impl OpenSSLCertificate {}

/// Its encoding.
#[derive(Clone)]
pub struct Certificate(pub Vec<u8>);

impl NativeData for Certificate {}

impl Certificate {
    pub fn all_in(text: &[u8]) -> impl Iterator<Item = Certificate> {
        let blocks = pem::blocks(text).filter(|block| matches!(&*block.label, "CERTIFICATE" | "X509 CERTIFICATE"));
        blocks.map(|block| Certificate(block.der)).filter(|certificate| certificate.fields().is_some())
    }

    pub fn of_object(value: &Value) -> Option<Certificate> {
        Some(value.as_object()?.native::<Certificate>()?.clone())
    }

    pub fn from_argument(vm: &mut Vm, argument: &Value) -> Option<Certificate> {
        let found = Self::of_object(argument).or_else(|| Self::all_in(&pem::text_of(vm, argument)?).next());
        errors::or_record(vm, found, errors::NO_START_LINE)
    }

    pub fn into_object(self, vm: &mut Vm) -> Object {
        let object = vm.builtin_class(OpenSSLCertificate::CLASS).allocate(&[]);
        object.set_native(Box::new(self));
        object
    }

    pub fn fields(&self) -> Option<Fields<'_>> {
        Fields::of(&self.0)
    }

    pub fn public_key(&self) -> Option<AsymmetricKey> {
        encoding::public_info(self.fields()?.public_info)
    }
}

pub struct Fields<'a> {
    signed: &'a [u8],
    version: u32,
    serial: &'a [u8],
    issuer: Name<'a>,
    validity: [Element<'a>; 2],
    pub subject: Name<'a>,
    pub public_info: &'a [u8],
    extensions: Reader<'a>,
    signature_oid: String,
    signature: &'a [u8],
}

struct Extension<'a> {
    oid: String,
    is_critical: bool,
    value: &'a [u8],
}

/// Seconds since the epoch, of a `UTCTime` or a `GeneralizedTime`.
fn timestamp_of(time: Element<'_>) -> Option<i64> {
    let digits = time.content.strip_suffix(b"Z").filter(|digits| digits.iter().all(u8::is_ascii_digit))?;
    let pairs: Vec<i64> = digits.chunks(2).map(ops::str_to_int).collect();
    let (year, [month, day, hour, minute, second]) = match pairs.split_last_chunk()? {
        (&[year], &rest) => (year + if year < 68 { 2000 } else { 1900 }, rest),
        (&[century, year], &rest) => (century * 100 + year, rest),
        _ => return None,
    };
    (1..=12).contains(&month).then(|| ((days_from_date(year, month, day) * 24 + hour) * 60 + minute) * 60 + second)
}

impl<'a> Fields<'a> {
    pub fn of(encoded: &'a [u8]) -> Option<Self> {
        let mut outer = Reader(encoded).sequence()?;
        let (signed, signature_oid, signature) = (outer.next()?, outer.sequence()?.oid()?, outer.bits()?);
        let mut inner = Reader(signed.content);
        let version = inner.enter(der::tagged(0)).map_or(Some(0), |mut version| version.small())?;
        let (serial, _algorithm, issuer) =
            (inner.read(der::INTEGER)?, inner.sequence()?, Name(inner.read(der::SEQUENCE)?));
        let (mut validity, subject, public_info) =
            (inner.sequence()?, Name(inner.read(der::SEQUENCE)?), inner.next()?.whole);
        let extensions =
            inner.find(|field| field.tag == der::tagged(3)).and_then(|field| Reader(field.content).sequence());
        let (signed, validity, extensions) =
            (signed.whole, [validity.next()?, validity.next()?], extensions.unwrap_or_default());
        Some(Fields {
            signed,
            version,
            serial,
            issuer,
            validity,
            subject,
            public_info,
            extensions,
            signature_oid,
            signature,
        })
    }

    fn extensions(&self) -> impl Iterator<Item = Extension<'a>> {
        self.extensions.sequences().filter_map(|mut fields| {
            let (oid, is_critical) = (fields.oid()?, fields.read(der::BOOLEAN).is_some_and(|truth| truth != [0]));
            Some(Extension { oid, is_critical, value: fields.read(der::OCTETS)? })
        })
    }

    pub fn extension(&self, name: &str) -> Option<&'a [u8]> {
        self.extensions().find(|extension| short_name(&extension.oid) == name).map(|extension| extension.value)
    }

    pub fn is_self_issued(&self) -> bool {
        self.issuer == self.subject
    }

    pub fn is_valid_at(&self, time: i64) -> bool {
        matches!(self.validity.map(timestamp_of), [Some(start), Some(end)] if (start..=end).contains(&time))
    }

    fn signature_kind(&self) -> Option<&'static SignatureKind> {
        SIGNATURE_KINDS.iter().find(|kind| kind.oid == self.signature_oid)
    }

    /// `None` if it cannot be told.
    pub fn is_signed_by(&self, key: &AsymmetricKey) -> Option<bool> {
        let kind = self.signature_kind().filter(|kind| kind.short_name != "RSASSA-PSS")?;
        let suits = match key {
            AsymmetricKey::Rsa(_) => "RSA",
            AsymmetricKey::Ec { .. } => "ecdsa",
            AsymmetricKey::Ed25519 { .. } => "ED25519",
            AsymmetricKey::Unsupported => return None,
        };
        kind.short_name
            .starts_with(suits)
            .then(|| key.verify(self.signed, self.signature, Digest::named(kind.digest), 0))?
    }
}
