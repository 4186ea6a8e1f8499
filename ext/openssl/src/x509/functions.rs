//! The `openssl_x509_` functions.

use phpr_engine::prelude::*;
use phpr_ext_files::system::refuse_nul;

use super::objects::short_name;
use super::{Certificate, Fields, extension, purpose, timestamp_of};
use crate::errors::or_warn;
use crate::key::AsymmetricKey;
use crate::key::operations::deliver;
use crate::{der, digest, pem};

fn required(vm: &mut Vm, certificate: &Value) -> Option<Certificate> {
    let certificate = Certificate::from_argument(vm, certificate);
    or_warn(vm, certificate, "X.509 Certificate cannot be retrieved")
}

#[php_function(returns = "OpenSSLCertificate|false")]
fn openssl_x509_read(vm: &mut Vm, #[ty("OpenSSLCertificate|string")] certificate: &Value) -> Value {
    required(vm, certificate).map_or(Value::FALSE, |certificate| certificate.into_object(vm).into())
}

#[php_function(deprecated(since = "8.0", message = "as OpenSSLCertificate objects are freed automatically"))]
fn openssl_x509_free(#[ty("OpenSSLCertificate")] _certificate: &Object) {}

/// In decimal unless it is long, and in hexadecimal.
fn serial_texts(serial: &[u8]) -> [String; 2] {
    let (is_negative, mut magnitude) = (serial.first().is_some_and(|&first| first >= 0x80), serial.to_vec());
    if is_negative {
        let mut carries = true;
        magnitude.iter_mut().rev().for_each(|byte| (*byte, carries) = (!*byte).overflowing_add(carries.into()));
    }
    let (sign, magnitude) = (if is_negative { "-" } else { "" }, der::trimmed(&magnitude));
    let hex: String = magnitude.iter().map(|byte| format!("{byte:02X}")).collect();
    let hex = if hex.is_empty() { "0" } else { &hex };
    [
        i128::from_str_radix(hex, 16).map_or(format!("{sign}0x{hex}"), |number| format!("{sign}{number}")),
        format!("{sign}{hex}"),
    ]
}

fn describe(fields: &Fields<'_>, short_names: bool) -> Array {
    let mut extensions = Array::new();
    for found in fields.extensions() {
        let name = short_name(&found.oid);
        extensions.set_named(name, extension::describe(name, found.value).map_or(found.value.into(), Str::from));
    }
    let ([serial, serial_hex], kind) = (serial_texts(fields.serial), fields.signature_kind());
    let entries: [(&str, Value); 16] = [
        ("name", fields.subject.to_line().into()),
        ("subject", fields.subject.to_array(short_names).into()),
        ("hash", fields.subject.hash().into()),
        ("issuer", fields.issuer.to_array(short_names).into()),
        ("version", i64::from(fields.version).into()),
        ("serialNumber", serial.into()),
        ("serialNumberHex", serial_hex.into()),
        ("validFrom", fields.validity[0].content.into()),
        ("validTo", fields.validity[1].content.into()),
        ("validFrom_time_t", timestamp_of(fields.validity[0]).unwrap_or(-1).into()),
        ("validTo_time_t", timestamp_of(fields.validity[1]).unwrap_or(-1).into()),
        ("signatureTypeSN", kind.map_or("UNDEF", |kind| kind.short_name).into()),
        ("signatureTypeLN", kind.map_or("undefined", |kind| kind.long_name).into()),
        ("signatureTypeNID", kind.map_or(0, |kind| kind.number).into()),
        ("purposes", purpose::all(fields, short_names).into()),
        ("extensions", extensions.into()),
    ];
    let mut description = Array::new();
    entries.into_iter().for_each(|(name, value)| description.set_named(name, value));
    description
}

#[php_function]
fn openssl_x509_parse(
    vm: &mut Vm,
    #[ty("OpenSSLCertificate|string")] certificate: &Value,
    #[default(true)] short_names: bool,
) -> OrFalse<Array> {
    Some(describe(&Certificate::from_argument(vm, certificate)?.fields()?, short_names))
}

fn export(vm: &mut Vm, certificate: &Value, no_text: bool) -> Option<Str> {
    or_warn(vm, no_text.then_some(()), "The readable form of a certificate is not supported")?;
    required(vm, certificate).map(|certificate| pem::write("CERTIFICATE", &certificate.0))
}

#[php_function]
fn openssl_x509_export(
    vm: &mut Vm,
    #[ty("OpenSSLCertificate|string")] certificate: &Value,
    output: &Ref,
    #[default(true)] no_text: bool,
) -> Result<bool> {
    let text = export(vm, certificate, no_text);
    deliver(vm, output, text)
}

#[php_function]
fn openssl_x509_export_to_file(
    vm: &mut Vm,
    #[ty("OpenSSLCertificate|string")] certificate: &Value,
    output_filename: &Str,
    #[default(true)] no_text: bool,
) -> Result<bool> {
    refuse_nul(vm, 2, output_filename)?;
    let Some(text) = export(vm, certificate, no_text) else { return Ok(false) };
    if !pem::may_use(vm, output_filename) {
        return Ok(false);
    }
    let written = pem::write_file(output_filename, &text).then_some(());
    Ok(or_warn(vm, written, &format!("Error opening file {output_filename}")).is_some())
}

#[php_function]
fn openssl_x509_fingerprint(
    vm: &mut Vm,
    #[ty("OpenSSLCertificate|string")] certificate: &Value,
    #[default("sha1")] digest_algo: &[u8],
    #[default(false)] binary: bool,
) -> OrFalse<Str> {
    let certificate = required(vm, certificate)?;
    Some(digest::present(digest::named_or_warn(vm, digest_algo)?.of(&certificate.0), binary))
}

#[php_function]
fn openssl_x509_check_private_key(
    vm: &mut Vm,
    #[ty("OpenSSLCertificate|string")] certificate: &Value,
    #[sensitive]
    #[ty("")]
    private_key: &Value,
) -> Result<bool> {
    let public = Certificate::from_argument(vm, certificate).and_then(|certificate| certificate.public_key());
    let pair = public.and_then(|public| Some((public, AsymmetricKey::private_from(vm, private_key, Some(b""))?)));
    vm.check().map(|()| pair.is_some_and(|(public, private)| public.is_paired_with(&private)))
}

#[php_function]
fn openssl_x509_verify(
    vm: &mut Vm,
    #[ty("OpenSSLCertificate|string")] certificate: &Value,
    #[ty("")] public_key: &Value,
) -> Result<i64> {
    let certificate = Certificate::from_argument(vm, certificate);
    let verdict =
        certificate.and_then(|found| found.fields()?.is_signed_by(&AsymmetricKey::public_from(vm, public_key)?));
    vm.check().map(|()| verdict.map_or(-1, i64::from))
}
