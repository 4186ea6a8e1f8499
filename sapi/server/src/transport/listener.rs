//! Opening the socket that a pool listens on.

use std::fs;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use nix::sys::socket::{Backlog, SockaddrStorage, listen, setsockopt, sockopt};

use crate::config::Address;
use crate::master::identity::SocketAccess;

pub fn ip_address(address: &SockaddrStorage) -> Option<SocketAddr> {
    address.as_sockaddr_in().map(|&v4| v4.into()).or_else(|| address.as_sockaddr_in6().map(|&v6| v6.into()))
}

fn open_tcp(host: &str, port: u16) -> io::Result<(OwnedFd, u16)> {
    let mut addresses: Vec<_> = (host.trim_matches(['[', ']']), port).to_socket_addrs()?.collect();
    // A second address of the name must not hide that the first is taken.
    addresses.retain(|address| TcpListener::bind((address.ip(), 0)).is_ok());
    let listener = TcpListener::bind(addresses.first().ok_or(io::Error::from_raw_os_error(libc::EADDRNOTAVAIL))?)?;
    listener.set_nonblocking(true)?;
    // Accepted sockets inherit it.
    setsockopt(&listener, sockopt::TcpNoDelay, &true)?;
    crate::system::defer_accepting(listener.as_fd());
    let port = listener.local_addr()?.port();
    Ok((listener.into(), port))
}

fn open_unix(path: &Path) -> io::Result<OwnedFd> {
    let is_socket = path.symlink_metadata().is_ok_and(|metadata| metadata.file_type().is_socket());
    if is_socket && UnixStream::connect(path).is_err_and(|error| error.kind() == ErrorKind::ConnectionRefused) {
        fs::remove_file(path)?;
    }
    let listener = UnixListener::bind(path)?;
    listener.set_nonblocking(true)?;
    Ok(listener.into())
}

/// The socket, and its address with the port that the system chose if that was left to it.
pub fn open(address: &Address) -> io::Result<(OwnedFd, Address)> {
    match address {
        Address::Tcp { host, port } => {
            open_tcp(host, *port).map(|(socket, port)| (socket, Address::Tcp { host: host.clone(), port }))
        }
        Address::Unix(path) => Ok((open_unix(path)?, address.clone())),
    }
}

/// Applies what can change while the socket is open.
pub fn tune(socket: &OwnedFd, address: &Address, backlog: i32, access: &SocketAccess) -> io::Result<()> {
    listen(socket, Backlog::new(backlog).unwrap_or(crate::system::LONGEST_BACKLOG))?;
    if let Address::Unix(path) = address {
        std::os::unix::fs::chown(path, access.owner, access.group)?;
        fs::set_permissions(path, fs::Permissions::from_mode(access.mode))?;
    }
    Ok(())
}
