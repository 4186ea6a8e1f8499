//! What a context demands of the peer's certificate.
//!
//! Chains are checked by webpki. Names are checked here, because PHP also takes a common name.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use phpr_engine::prelude::*;
use phpr_ext_network::Options;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{ParsedCertificate, WebPkiClientVerifier};
use rustls::{CertificateError, DigitallySignedStruct, DistinguishedName, Error, RootCertStore, SignatureScheme};

use super::{Side, trust};
use crate::der::{self, Reader};
use crate::digest::{Digest, present};
use crate::errors::or_warn;
use crate::key::encoding;
use crate::x509::extension::{DNS_NAME, IP_ADDRESS};
use crate::x509::{Certificate, Fields};

type Verdict<T = ()> = std::result::Result<T, Error>;

pub struct Policy {
    side: Side,
    /// `None` if the chain is not checked.
    trusted: Option<Vec<Certificate>>,
    allows_self_signed: bool,
    most_intermediates: usize,
    name: Option<Vec<u8>>,
    fingerprints: Vec<(&'static Digest, Vec<u8>)>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl fmt::Debug for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Policy").finish_non_exhaustive()
    }
}

fn fingerprints_in(option: &Value) -> Option<Vec<(&'static Digest, Vec<u8>)>> {
    if let Some(text) = option.as_str() {
        return Some(vec![(Digest::named(if text.len() == 32 { "md5" } else { "sha1" })?, text.to_vec())]);
    }
    let pair = |(name, text): (KeyRef<'_>, &Value)| {
        Some((Digest::named(&name.to_value().as_str()?[..])?, text.target().as_str()?.to_vec()))
    };
    option.as_array().filter(|pairs| !pairs.is_empty())?.iter().map(pair).collect()
}

/// A wildcard stands for part or all of the first label.
pub fn name_matches(pattern: &[u8], name: &[u8]) -> bool {
    let (pattern, name) = (pattern.to_ascii_lowercase(), name.to_ascii_lowercase());
    let Some(star) = pattern.iter().position(|&byte| byte == b'*') else { return pattern == name };
    let (before, after) = (&pattern[..star], &pattern[star + 1..]);
    let covered = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    !before.contains(&b'.') && covered.is_some_and(|covered| !covered.contains(&b'.'))
}

fn fields_of<'a>(certificate: &'a CertificateDer<'_>) -> Verdict<Fields<'a>> {
    Fields::of(certificate).ok_or(CertificateError::BadEncoding.into())
}

fn check_name(leaf: &Fields<'_>, intermediates: &[CertificateDer<'_>], name: &[u8]) -> Verdict {
    let address = str::from_utf8(name).ok().and_then(|name| name.parse().ok()).map(|address| match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    });
    let mut others = leaf.extension("subjectAltName").and_then(|names| Reader(names).sequence()).unwrap_or_default();
    let is_listed = others.any(|other| match other.tag {
        DNS_NAME => name_matches(other.content.strip_suffix(b".").unwrap_or(other.content), name),
        IP_ADDRESS => address.as_deref() == Some(other.content),
        _ => false,
    });
    // The chain's check holds only the alternative names to an issuer's constraints.
    let is_constrained = intermediates
        .iter()
        .filter_map(|issuer| Fields::of(issuer))
        .any(|issuer| issuer.extension("nameConstraints").is_some());
    Err(Error::General(match leaf.subject.common_name() {
        _ if is_listed => return Ok(()),
        Some(common) if !is_constrained && name_matches(&common, name) => return Ok(()),
        Some(common) => {
            format!("Peer certificate CN=`{}' did not match expected CN=`{}'", Str::from(common), Str::new(name))
        }
        None => "Unable to locate peer certificate CN".into(),
    }))
}

impl Policy {
    /// `None` comes with a warning.
    pub fn new(vm: &mut Vm, options: &Options, side: Side, name: Option<&Str>) -> Option<Policy> {
        const DEFAULT_DEPTH: i64 = 9;
        let is_on = |option| options.switch(option).unwrap_or(side == Side::Client);
        let name = or_warn(
            vm,
            name.map(Some).or((!is_on("verify_peer_name")).then_some(None)),
            "Unable to verify a peer that has no name",
        )?;
        let fingerprints = options.get("peer_fingerprint").map_or(Some(Vec::new()), fingerprints_in);
        Some(Policy {
            side,
            trusted: if is_on("verify_peer") { Some(trust::trusted(vm, options)?) } else { None },
            allows_self_signed: options.is_on("allow_self_signed"),
            most_intermediates: options.get("verify_depth").map_or(DEFAULT_DEPTH, |depth| vm.to_int(depth)) as usize,
            name: name.filter(|_| is_on("verify_peer_name")).map(|name| name.to_vec()),
            fingerprints: or_warn(
                vm,
                fingerprints,
                "Invalid peer_fingerprint array; [algo => fingerprint] form required",
            )?,
            algorithms: super::provider().signature_verification_algorithms,
        })
    }

    fn check_chain(&self, leaf: &CertificateDer<'_>, intermediates: &[CertificateDer<'_>], now: UnixTime) -> Verdict {
        let (Some(trusted), fields) = (&self.trusted, fields_of(leaf)?) else { return Ok(()) };
        // webpki has no place for a certificate that is its own authority.
        if fields.is_self_issued()
            && (self.allows_self_signed || trusted.iter().any(|known| known.0 == **leaf))
            && encoding::public_info(fields.public_info).is_some_and(|key| fields.is_signed_by(&key) == Some(true))
        {
            return if fields.is_valid_at(now.as_secs() as i64) {
                Ok(())
            } else {
                Err(CertificateError::Expired.into())
            };
        }
        let mut roots = RootCertStore::empty();
        let current =
            trusted.iter().filter(|root| root.fields().is_some_and(|root| root.is_valid_at(now.as_secs() as i64)));
        roots.add_parsable_certificates(current.map(|root| CertificateDer::from(&root.0[..])));
        let intermediates = &intermediates
            [..intermediates.len().min(self.most_intermediates.checked_sub(1).ok_or(CertificateError::UnknownIssuer)?)];
        if self.side == Side::Client {
            let leaf = ParsedCertificate::try_from(leaf)?;
            return verify_server_cert_signed_by_trust_anchor(&leaf, &roots, intermediates, now, self.algorithms.all);
        }
        let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::new(super::provider())).build();
        verifier.map_err(|_| CertificateError::UnknownIssuer)?.verify_client_cert(leaf, intermediates, now).map(drop)
    }

    fn check(&self, leaf: &CertificateDer<'_>, intermediates: &[CertificateDer<'_>], now: UnixTime) -> Verdict {
        self.check_chain(leaf, intermediates, now)?;
        if !self
            .fingerprints
            .iter()
            .all(|(digest, expected)| present(digest.of(leaf), false).eq_ignore_ascii_case(expected))
        {
            return Err(Error::General("peer_fingerprint match failure".into()));
        }
        self.name.as_ref().map_or(Ok(()), |name| check_name(&fields_of(leaf)?, intermediates, name))
    }

    // Both take the key straight from the certificate, since webpki refuses to read one of version 1.
    fn check_tls12(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        let mut info = Reader(fields_of(leaf)?.public_info).sequence().unwrap_or_default();
        let (kind, key) = info.read(der::SEQUENCE).zip(info.bits()).ok_or(CertificateError::BadEncoding)?;
        let candidates =
            self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme).flat_map(|(_, all)| *all);
        let mut suitable = candidates.filter(|algorithm| *algorithm.public_key_alg_id() == *kind);
        let is_valid = suitable.any(|algorithm| algorithm.verify_signature(key, message, signed.signature()).is_ok());
        if is_valid { Ok(HandshakeSignatureValid::assertion()) } else { Err(CertificateError::BadSignature.into()) }
    }

    fn check_tls13(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls13_signature_with_raw_key(message, &fields_of(leaf)?.public_info.into(), signed, &self.algorithms)
    }
}

/// The methods that both of rustls's traits have.
macro_rules! signature_checks {
    () => {
        fn verify_tls12_signature(
            &self,
            message: &[u8],
            leaf: &CertificateDer<'_>,
            signed: &DigitallySignedStruct,
        ) -> Verdict<HandshakeSignatureValid> {
            self.check_tls12(message, leaf, signed)
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            leaf: &CertificateDer<'_>,
            signed: &DigitallySignedStruct,
        ) -> Verdict<HandshakeSignatureValid> {
            self.check_tls13(message, leaf, signed)
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.algorithms.supported_schemes()
        }
    };
}

impl ServerCertVerifier for Policy {
    signature_checks!();

    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        _indicated: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        self.check(leaf, intermediates, now).map(|()| ServerCertVerified::assertion())
    }
}

impl ClientCertVerifier for Policy {
    signature_checks!();

    fn offer_client_auth(&self) -> bool {
        self.trusted.is_some() || self.name.is_some() || !self.fingerprints.is_empty()
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Verdict<ClientCertVerified> {
        self.check(leaf, intermediates, now).map(|()| ClientCertVerified::assertion())
    }
}
