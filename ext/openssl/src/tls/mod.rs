//! TLS for socket streams.

mod identity;
mod policy;
mod session;
pub mod trust;

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use identity::Identities;
use phpr_engine::prelude::*;
use phpr_ext_network::Options;
use phpr_ext_network::crypto::{Layer, Method, Provider, Setup};
use policy::Policy;
use rustls::pki_types::ServerName;
use rustls::version::{TLS12, TLS13};
use rustls::{
    ClientConfig, ClientConnection, Connection, ServerConfig, ServerConnection, SupportedCipherSuite,
    SupportedProtocolVersion,
};
use session::Session;

pub static PROVIDER: Provider = Provider { start };

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Client,
    Server,
}

#[allow(deprecated, reason = "it has no post-quantum key exchange, but the provider that does needs CMake")]
fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// OpenSSL's name for it.
fn name_of(suite: SupportedCipherSuite) -> String {
    let name = suite.suite().as_str().unwrap_or_default();
    match name.strip_prefix("TLS13_") {
        Some(rest) => format!("TLS_{rest}"),
        None => name
            .replace("TLS_", "")
            .replace("WITH_", "")
            .replace("AES_", "AES")
            .replace("1305_SHA256", "1305")
            .replace('_', "-"),
    }
}

fn versions(vm: &mut Vm, method: Method, options: &Options) -> Vec<&'static SupportedProtocolVersion> {
    let [least, most] =
        ["min_proto_version", "max_proto_version"].map(|name| options.get(name).map_or(0, |bound| vm.to_int(bound)));
    let is_wanted = |version: Method| method.allows(version) && version.0 >= least && (most == 0 || version.0 <= most);
    let known = [(Method::TLS_1_3, &TLS13), (Method::TLS_1_2, &TLS12)];
    known.into_iter().filter(|&(version, _)| is_wanted(version)).map(|(_, version)| version).collect()
}

fn start(vm: &mut Vm, setup: Setup<'_>) -> Option<Box<dyn Layer>> {
    let options = Options::of(setup.context, "ssl");
    let side = if setup.method.is_client() { Side::Client } else { Side::Server };
    let name = options.text("peer_name").or(setup.host.filter(|_| side == Side::Client));
    let (policy, identities) =
        (Arc::new(Policy::new(vm, &options, side, name)?), Arc::new(Identities::new(vm, &options)?));
    let (provider, versions) = (Arc::new(provider()), versions(vm, setup.method, &options));
    let protocols = options.text("alpn_protocols").into_iter().flat_map(|list| list.split(|&byte| byte == b','));
    let protocols = protocols.filter(|name| (1..256).contains(&name.len())).map(Vec::from).collect();
    let connection = match side {
        Side::Client => {
            ClientConfig::builder_with_provider(provider).with_protocol_versions(&versions).and_then(|builder| {
                let mut config =
                    builder.dangerous().with_custom_certificate_verifier(policy).with_client_cert_resolver(identities);
                (config.alpn_protocols, config.enable_sni) = (protocols, options.switch("SNI_enabled") != Some(false));
                // The policy has the name to check. This one is only indicated, and an address never is.
                let indicated = name.and_then(|name| ServerName::try_from(name.to_string()).ok());
                let indicated = indicated.unwrap_or(IpAddr::from(Ipv4Addr::UNSPECIFIED).into());
                ClientConnection::new(Arc::new(config), indicated).map(Connection::from)
            })
        }
        Side::Server => {
            ServerConfig::builder_with_provider(provider).with_protocol_versions(&versions).and_then(|builder| {
                let mut config = builder.with_client_cert_verifier(policy).with_cert_resolver(identities);
                // A configuration serves one connection, so no session could be resumed.
                (config.alpn_protocols, config.send_tls13_tickets) = (protocols, 0);
                ServerConnection::new(Arc::new(config)).map(Connection::from)
            })
        }
    };
    let complain = |error| match versions.is_empty() {
        true => vm.function_warning("SSL: Only TLS 1.2 and TLS 1.3 are supported"),
        false => vm.function_warning(format_args!("SSL: {error}")),
    };
    Some(Box::new(Session::new(connection.map_err(complain).ok()?)))
}
