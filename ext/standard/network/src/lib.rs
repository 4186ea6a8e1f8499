//! Sockets, host names and the HTTP stream wrapper.

mod address;
pub mod crypto;
mod databases;
mod dns;
mod endpoint;
pub mod http;
mod interfaces;
mod opening;
mod options;
mod socket;
mod transfer;
mod transport;

pub use options::Options;
use phpr_engine::prelude::*;
pub use socket::Wire;

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        opening::{
            fsockopen, pfsockopen, stream_socket_client, stream_socket_server, stream_socket_accept, stream_socket_pair
        },
        transfer::{stream_socket_get_name, stream_socket_recvfrom, stream_socket_sendto, stream_socket_shutdown},
        transport::stream_get_transports,
        crypto::stream_socket_enable_crypto,
        address::{inet_ntop, inet_pton, ip2long, long2ip},
        databases::{
            gethostbyname, gethostbynamel, gethostbyaddr, getservbyname, getservbyport, getprotobyname, getprotobynumber
        },
        interfaces::net_get_interfaces,
        dns::{dns_check_record, dns_check_record as checkdnsrr, dns_get_mx, dns_get_mx as getmxrr, dns_get_record},
        http::{get_headers, http_get_last_response_headers, http_clear_last_response_headers}
    ],
    constants: constants![
        opening::{
            STREAM_CLIENT_PERSISTENT, STREAM_CLIENT_ASYNC_CONNECT, STREAM_CLIENT_CONNECT, STREAM_SERVER_BIND,
            STREAM_SERVER_LISTEN
        },
        transfer::{STREAM_SHUT_RD, STREAM_SHUT_WR, STREAM_SHUT_RDWR, STREAM_OOB, STREAM_PEEK},
        STREAM_PF_INET = libc::AF_INET as i64,
        STREAM_PF_INET6 = libc::AF_INET6 as i64,
        STREAM_PF_UNIX = libc::AF_UNIX as i64,
        STREAM_IPPROTO_IP = libc::IPPROTO_IP as i64,
        STREAM_IPPROTO_TCP = libc::IPPROTO_TCP as i64,
        STREAM_IPPROTO_UDP = libc::IPPROTO_UDP as i64,
        STREAM_IPPROTO_ICMP = libc::IPPROTO_ICMP as i64,
        STREAM_IPPROTO_RAW = libc::IPPROTO_RAW as i64,
        STREAM_SOCK_STREAM = libc::SOCK_STREAM as i64,
        STREAM_SOCK_DGRAM = libc::SOCK_DGRAM as i64,
        STREAM_SOCK_RAW = libc::SOCK_RAW as i64,
        STREAM_SOCK_SEQPACKET = libc::SOCK_SEQPACKET as i64,
        STREAM_SOCK_RDM = libc::SOCK_RDM as i64,
        STREAM_CRYPTO_METHOD_ANY_CLIENT = 127,
        STREAM_CRYPTO_METHOD_SSLv2_CLIENT = 3,
        STREAM_CRYPTO_METHOD_SSLv3_CLIENT = 5,
        STREAM_CRYPTO_METHOD_SSLv23_CLIENT = 57,
        STREAM_CRYPTO_METHOD_TLS_CLIENT = 121,
        STREAM_CRYPTO_METHOD_TLSv1_0_CLIENT = 9,
        STREAM_CRYPTO_METHOD_TLSv1_1_CLIENT = 17,
        STREAM_CRYPTO_METHOD_TLSv1_2_CLIENT = 33,
        STREAM_CRYPTO_METHOD_TLSv1_3_CLIENT = 65,
        STREAM_CRYPTO_METHOD_ANY_SERVER = 126,
        STREAM_CRYPTO_METHOD_SSLv2_SERVER = 2,
        STREAM_CRYPTO_METHOD_SSLv3_SERVER = 4,
        STREAM_CRYPTO_METHOD_SSLv23_SERVER = 120,
        STREAM_CRYPTO_METHOD_TLS_SERVER = 120,
        STREAM_CRYPTO_METHOD_TLSv1_0_SERVER = 8,
        STREAM_CRYPTO_METHOD_TLSv1_1_SERVER = 16,
        STREAM_CRYPTO_METHOD_TLSv1_2_SERVER = 32,
        STREAM_CRYPTO_METHOD_TLSv1_3_SERVER = 64,
        STREAM_CRYPTO_PROTO_SSLv3 = 4,
        STREAM_CRYPTO_PROTO_TLSv1_0 = 8,
        STREAM_CRYPTO_PROTO_TLSv1_1 = 16,
        STREAM_CRYPTO_PROTO_TLSv1_2 = 32,
        STREAM_CRYPTO_PROTO_TLSv1_3 = 64,
        STREAM_NOTIFY_RESOLVE = 1,
        STREAM_NOTIFY_CONNECT = http::Event::Connect as i64,
        STREAM_NOTIFY_AUTH_REQUIRED = http::Event::AuthRequired as i64,
        STREAM_NOTIFY_MIME_TYPE_IS = http::Event::MimeType as i64,
        STREAM_NOTIFY_FILE_SIZE_IS = http::Event::FileSize as i64,
        STREAM_NOTIFY_REDIRECTED = http::Event::Redirected as i64,
        STREAM_NOTIFY_PROGRESS = http::Event::Progress as i64,
        STREAM_NOTIFY_COMPLETED = http::Event::Completed as i64,
        STREAM_NOTIFY_FAILURE = http::Event::Failure as i64,
        STREAM_NOTIFY_AUTH_RESULT = http::Event::AuthResult as i64,
        STREAM_NOTIFY_SEVERITY_INFO = 0,
        STREAM_NOTIFY_SEVERITY_WARN = 1,
        STREAM_NOTIFY_SEVERITY_ERR = 2,
        dns::record::{
            DNS_A, DNS_NS, DNS_CNAME, DNS_SOA, DNS_PTR, DNS_HINFO, DNS_CAA, DNS_MX, DNS_TXT, DNS_SRV, DNS_NAPTR,
            DNS_AAAA, DNS_A6, DNS_ANY, DNS_ALL
        }
    ],
    ini: &[
        ("default_socket_timeout", Some("60")),
        ("user_agent", None),
        ("from", None),
        ("phpr.resolv_conf", Some("/etc/resolv.conf")),
    ],
    provides: &[&http::HTTP],
    ..Extension::EMPTY
};
