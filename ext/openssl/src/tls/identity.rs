//! This side's own certificates.

use std::sync::Arc;

use phpr_engine::prelude::*;
use phpr_ext_network::Options;
use rustls::SignatureScheme;
use rustls::client::ResolvesClientCert;
use rustls::pki_types::PrivateKeyDer;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use super::policy::name_matches;
use crate::errors::or_warn;
use crate::key::encoding;
use crate::pem;
use crate::x509::Certificate;

#[derive(Debug)]
pub struct Identities {
    usual: Option<Arc<CertifiedKey>>,
    /// For a client that asks for a name that matches.
    by_name: Vec<(Vec<u8>, Arc<CertifiedKey>)>,
}

fn load(vm: &mut Vm, chain_path: &Str, key_path: Option<&Str>, passphrase: Option<&Str>) -> Option<Arc<CertifiedKey>> {
    let chain: Vec<_> = Certificate::all_in(&pem::read_file(chain_path).unwrap_or_default()).collect();
    let complaint = format!(
        "Unable to set local cert chain file `{chain_path}'; Check that your cafile/capath settings include details of \
         your certificate and its issuer"
    );
    let public = or_warn(vm, chain.first().and_then(Certificate::public_key), &complaint)?;
    let key_path = key_path.unwrap_or(chain_path);
    let key = pem::read_file(key_path).and_then(|text| encoding::read_private(&text, passphrase.map(|text| &text[..])));
    let signer = key.filter(|key| key.is_paired_with(&public)).and_then(|key| {
        super::provider().key_provider.load_private_key(PrivateKeyDer::Pkcs8(key.to_pkcs8()?.into())).ok()
    });
    let signer = or_warn(vm, signer, &format!("Unable to set private key file `{key_path}'"))?;
    Some(Arc::new(CertifiedKey::new(chain.into_iter().map(|certificate| certificate.0.into()).collect(), signer)))
}

impl Identities {
    /// `None` comes with a warning.
    pub fn new(vm: &mut Vm, options: &Options) -> Option<Identities> {
        let (passphrase, mut identities) =
            (options.text("passphrase"), Identities { usual: None, by_name: Vec::new() });
        if let Some(chain) = options.text("local_cert") {
            identities.usual = Some(load(vm, chain, options.text("local_pk"), passphrase)?);
        }
        for (name, files) in options.get("SNI_server_certs").and_then(Value::as_array).into_iter().flatten() {
            let part = |name| files.target().as_array()?.get_named(name)?.target().as_str();
            let entry = name.to_value().into_str().zip(files.target().as_str().or(part("local_cert")));
            let (name, chain) =
                or_warn(vm, entry, "SNI_server_certs requires an array mapping host names to cert paths")?;
            identities.by_name.push((name.to_vec(), load(vm, chain, part("local_pk"), passphrase)?));
        }
        Some(identities)
    }
}

impl ResolvesServerCert for Identities {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let asked = hello.server_name().unwrap_or_default().as_bytes();
        let named = self.by_name.iter().find(|(pattern, _)| name_matches(pattern, asked));
        named.map(|(_, identity)| identity).or(self.usual.as_ref()).cloned()
    }
}

impl ResolvesClientCert for Identities {
    fn resolve(&self, _authorities: &[&[u8]], _schemes: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.usual.clone()
    }

    fn has_certs(&self) -> bool {
        self.usual.is_some()
    }
}
