//! A connection as a message between two processes: a header, the bytes that are in memory, and the descriptors.

use std::fs::File;
use std::io::{self, ErrorKind, IoSlice, IoSliceMut};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};

use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, recvmsg, sendmsg};

use super::inbox::Inbox;
use super::outbox::Tail;
use super::{Connection, Next, PORTION, Protocol};
use crate::system;

const FIELDS: usize = 5;
/// What scratch space must hold.
pub const LARGEST: usize = FIELDS * 8 + 2 * PORTION;
/// In place of the inbox's length.
const SPOOLED: u64 = u64::MAX;
const NEXT: [Next; 3] = [Next::FirstRequest, Next::AnotherRequest, Next::Close];

pub fn send(channel: &OwnedFd, connection: &mut Connection, flags: MsgFlags) -> io::Result<()> {
    let Connection { socket, next, inbox, outbox, .. } = connection;
    inbox.limit_memory(PORTION)?;
    outbox.limit_memory(PORTION)?;
    let mut descriptors = vec![socket.as_raw_fd()];
    let (received, received_length) = match inbox {
        Inbox::Memory(bytes) => (&bytes[..], bytes.len() as u64),
        Inbox::Spooled { file, .. } => {
            descriptors.push(file.as_raw_fd());
            (&[][..], SPOOLED)
        }
    };
    descriptors.extend(outbox.tail.iter().map(|tail| tail.file.as_raw_fd()));
    let unsent = outbox.tail.as_ref().map_or(0..0, |tail| tail.unsent.clone());
    let fields: [u64; FIELDS] = [*next as u64, descriptors.len() as u64, received_length, unsent.start, unsent.end];
    let header = fields.map(u64::to_ne_bytes);
    let parts = [header.as_flattened(), received, &outbox.memory].map(IoSlice::new);
    loop {
        match sendmsg::<()>(channel.as_raw_fd(), &parts, &[ControlMessage::ScmRights(&descriptors)], flags, None) {
            Err(nix::Error::EINTR) => {}
            outcome => return Ok(outcome.map(drop)?),
        }
    }
}

/// Never waits.
pub fn receive(channel: &OwnedFd, protocol: Protocol, scratch: &mut [u8]) -> io::Result<Connection> {
    let (mut control, mut parts) = (nix::cmsg_space!([RawFd; 3]), [IoSliceMut::new(scratch)]);
    let flags = MsgFlags::MSG_DONTWAIT | system::RECEIVING;
    let message = recvmsg::<()>(channel.as_raw_fd(), &mut parts, Some(&mut control), flags)?;
    let mut files = Vec::new();
    for attachment in message.cmsgs()? {
        if let ControlMessageOwned::ScmRights(descriptors) = attachment {
            // SAFETY: the system has just made them for this process.
            let owned = descriptors.into_iter().map(|descriptor| unsafe { OwnedFd::from_raw_fd(descriptor) });
            files.extend(owned.map(system::own_received));
        }
    }
    let length = message.bytes;
    unpack(&scratch[..length], files, protocol).ok_or_else(|| ErrorKind::InvalidData.into())
}

fn unpack(bytes: &[u8], files: Vec<File>, protocol: Protocol) -> Option<Connection> {
    let (header, mut rest) = bytes.split_at_checked(FIELDS * 8)?;
    let fields: [[u8; 8]; FIELDS] = header.as_chunks().0.try_into().ok()?;
    let [next, count, received_length, start, end] = fields.map(u64::from_ne_bytes);
    let mut files = (files.len() as u64 == count).then_some(files)?.into_iter();
    let mut connection = Connection::new(files.next()?, protocol);
    connection.next = *NEXT.get(next as usize)?;
    connection.inbox = match received_length {
        SPOOLED => Inbox::of_file(files.next()?).ok()?,
        length => Inbox::Memory(rest.split_off(..length as usize)?.to_vec()),
    };
    connection.outbox.memory = rest.to_vec();
    connection.outbox.tail = files.next().map(|file| Tail { file, unsent: start..end });
    Some(connection)
}
