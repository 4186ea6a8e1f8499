//! The board's network interface, as smoltcp sees it.

use smoltcp::phy::{self, DeviceCapabilities};
use smoltcp::time::Instant;
use smoltcp::wire::{EthernetFrame, EthernetProtocol, IpProtocol, Ipv4Packet, TcpPacket};

use crate::board::Network;

const LONGEST_FRAME: usize = 1514;

pub struct Link {
    pub network: &'static mut dyn Network,
    /// While this is unset, a new connection is ignored, so that its client tries again instead of being refused.
    pub has_listener: bool,
    incoming: [u8; LONGEST_FRAME],
    outgoing: [u8; LONGEST_FRAME],
}

impl Link {
    pub fn new(network: &'static mut dyn Network) -> Link {
        Link { network, has_listener: true, incoming: [0; _], outgoing: [0; _] }
    }
}

fn opens_a_connection(frame: &[u8]) -> Option<bool> {
    let frame = EthernetFrame::new_checked(frame).ok().filter(|frame| frame.ethertype() == EthernetProtocol::Ipv4)?;
    let packet =
        Ipv4Packet::new_checked(frame.payload()).ok().filter(|packet| packet.next_header() == IpProtocol::Tcp)?;
    Some(TcpPacket::new_checked(packet.payload()).ok()?.syn())
}

pub struct Received<'a>(&'a [u8]);

pub struct Sender<'a>(&'a mut dyn Network, &'a mut [u8]);

impl phy::RxToken for Received<'_> {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(self.0)
    }
}

impl phy::TxToken for Sender<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, fill: F) -> R {
        let result = fill(&mut self.1[..length]);
        self.0.send(&self.1[..length]);
        result
    }
}

impl phy::Device for Link {
    type RxToken<'a> = Received<'a>;
    type TxToken<'a> = Sender<'a>;

    fn receive(&mut self, _: Instant) -> Option<(Received<'_>, Sender<'_>)> {
        loop {
            let length = self.network.receive(&mut self.incoming)?;
            if self.has_listener || opens_a_connection(&self.incoming[..length]) != Some(true) {
                return Some((Received(&self.incoming[..length]), Sender(self.network, &mut self.outgoing)));
            }
        }
    }

    fn transmit(&mut self, _: Instant) -> Option<Sender<'_>> {
        Some(Sender(self.network, &mut self.outgoing))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        capabilities.max_transmission_unit = LONGEST_FRAME;
        capabilities
    }
}
