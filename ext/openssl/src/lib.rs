//! PHP's openssl extension, on RustCrypto and rustls.

#![forbid(unsafe_code)]

mod cipher;
mod der;
mod digest;
mod errors;
mod key;
mod pem;
mod random;
mod tls;
mod x509;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

/// For the classes whose instances only functions make.
const fn opaque(refuse: fn(&mut Vm, &Object) -> Result) -> ObjectHandlers {
    ObjectHandlers {
        create: Some(refuse),
        cloneable: false,
        serializable: false,
        dynamic_properties: false,
        ..ObjectHandlers::DEFAULT
    }
}

pub static EXTENSION: Extension = Extension {
    name: "openssl",
    functions: functions![
        cipher::{
            openssl_encrypt, openssl_decrypt, openssl_cipher_iv_length, openssl_cipher_key_length,
            openssl_get_cipher_methods
        },
        digest::{openssl_digest, openssl_get_md_methods, openssl_pbkdf2},
        errors::openssl_error_string,
        random::openssl_random_pseudo_bytes,
        key::functions::{
            openssl_pkey_new, openssl_pkey_get_private, openssl_pkey_get_private as openssl_get_privatekey,
            openssl_pkey_get_public, openssl_pkey_get_public as openssl_get_publickey, openssl_pkey_get_details,
            openssl_pkey_export, openssl_pkey_export_to_file, openssl_pkey_free, openssl_pkey_free as openssl_free_key,
            openssl_get_curve_names
        },
        key::operations::{
            openssl_sign, openssl_verify, openssl_public_encrypt, openssl_private_decrypt, openssl_private_encrypt,
            openssl_public_decrypt, openssl_seal, openssl_open, openssl_pkey_derive
        },
        x509::functions::{
            openssl_x509_read, openssl_x509_parse, openssl_x509_export, openssl_x509_export_to_file,
            openssl_x509_fingerprint, openssl_x509_check_private_key, openssl_x509_verify, openssl_x509_free
        },
        tls::trust::openssl_get_cert_locations
    ],
    classes: &[x509::OpenSSLCertificate::CLASS, key::OpenSSLAsymmetricKey::CLASS],
    constants: constants![
        // Libraries choose between behaviours by these, so they name the release whose behaviour is followed.
        OPENSSL_VERSION_TEXT = "OpenSSL 3.5.0 (compatible; RustCrypto and rustls)",
        OPENSSL_VERSION_NUMBER = 0x3050_0000,
        X509_PURPOSE_SSL_CLIENT = 1,
        X509_PURPOSE_SSL_SERVER = 2,
        X509_PURPOSE_NS_SSL_SERVER = 3,
        X509_PURPOSE_SMIME_SIGN = 4,
        X509_PURPOSE_SMIME_ENCRYPT = 5,
        X509_PURPOSE_CRL_SIGN = 6,
        X509_PURPOSE_ANY = 7,
        X509_PURPOSE_OCSP_HELPER = 8,
        X509_PURPOSE_TIMESTAMP_SIGN = 9,
        digest::{
            OPENSSL_ALGO_SHA1, OPENSSL_ALGO_MD5, OPENSSL_ALGO_MD4, OPENSSL_ALGO_SHA224, OPENSSL_ALGO_SHA256,
            OPENSSL_ALGO_SHA384, OPENSSL_ALGO_SHA512, OPENSSL_ALGO_RMD160
        },
        key::rsa::{OPENSSL_PKCS1_PADDING, OPENSSL_NO_PADDING, OPENSSL_PKCS1_OAEP_PADDING, OPENSSL_PKCS1_PSS_PADDING},
        key::functions::{
            OPENSSL_CIPHER_3DES, OPENSSL_CIPHER_AES_128_CBC, OPENSSL_CIPHER_AES_192_CBC, OPENSSL_CIPHER_AES_256_CBC,
            OPENSSL_KEYTYPE_RSA, OPENSSL_KEYTYPE_EC, OPENSSL_KEYTYPE_ED25519
        },
        // Libraries compare a key's type with these.
        OPENSSL_KEYTYPE_DSA = 1,
        OPENSSL_KEYTYPE_DH = 2,
        cipher::{OPENSSL_RAW_DATA, OPENSSL_ZERO_PADDING, OPENSSL_DONT_ZERO_PAD_KEY},
        OPENSSL_TLSEXT_SERVER_NAME = 1
    ],
    ini: &[("openssl.cafile", None), ("openssl.capath", None)],
    ini_access: &[("openssl.cafile", 2), ("openssl.capath", 2)],
    provides: &[&tls::PROVIDER, &phpr_ext_network::http::HTTPS],
    ..Extension::EMPTY
};
