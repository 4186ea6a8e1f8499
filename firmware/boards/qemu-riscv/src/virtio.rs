//! The virtio disk and network card.

use alloc::alloc::{Layout, alloc_zeroed};
use alloc::boxed::Box;
use core::mem::ManuallyDrop;
use core::ptr::{self, NonNull};

use phpr_firmware::board::{Card, Network};
use virtio_drivers::device::blk::VirtIOBlk;
use virtio_drivers::device::net::VirtIONetRaw;
use virtio_drivers::transport::mmio::MmioTransport;
use virtio_drivers::transport::{DeviceType, Transport};
use virtio_drivers::{BufferDirection, Hal, PAGE_SIZE, PhysAddr};

const FIRST_SLOT: usize = 0x1000_1000;
const SLOTS: usize = 8;
const SLOT_SIZE: usize = 0x1000;
const QUEUE_SIZE: usize = 16;
/// For a frame and its virtio header.
const BUFFER_SIZE: usize = 1536;

/// Devices see memory as the processor does. Drivers are never dropped.
struct Direct;

// SAFETY: addresses are physical, and the pages are zeroed and never freed.
unsafe impl Hal for Direct {
    fn dma_alloc(pages: usize, _: BufferDirection) -> (PhysAddr, NonNull<u8>) {
        // SAFETY: a driver asks for at least a page.
        let start = unsafe { alloc_zeroed(Layout::from_size_align_unchecked(pages * PAGE_SIZE, PAGE_SIZE)) };
        // The driver takes address zero for a failure.
        (start.expose_provenance() as PhysAddr, NonNull::new(start).unwrap_or(NonNull::dangling()))
    }

    unsafe fn dma_dealloc(_: PhysAddr, _: NonNull<u8>, _: usize) -> i32 {
        0
    }

    unsafe fn mmio_phys_to_virt(address: PhysAddr, _: usize) -> NonNull<u8> {
        NonNull::new_unchecked(ptr::with_exposed_provenance_mut(address as usize))
    }

    unsafe fn share(buffer: NonNull<[u8]>, _: BufferDirection) -> PhysAddr {
        buffer.as_ptr().expose_provenance() as PhysAddr
    }

    unsafe fn unshare(_: PhysAddr, _: NonNull<[u8]>, _: BufferDirection) {}
}

fn find(wanted: DeviceType) -> Option<MmioTransport<'static>> {
    (0..SLOTS).find_map(|slot| {
        let registers = NonNull::new(ptr::with_exposed_provenance_mut(FIRST_SLOT + slot * SLOT_SIZE))?;
        // SAFETY: these are a slot's registers. A transport resets its device when dropped, so the others are not.
        let transport = ManuallyDrop::new(unsafe { MmioTransport::new(registers, SLOT_SIZE) }.ok()?);
        (transport.device_type() == wanted).then(|| ManuallyDrop::into_inner(transport))
    })
}

struct Disk(VirtIOBlk<Direct, MmioTransport<'static>>);

impl Card for Disk {
    fn blocks(&self) -> u32 {
        self.0.capacity().try_into().unwrap_or(u32::MAX)
    }

    fn read(&mut self, index: u32, block: &mut [u8; 512]) -> bool {
        self.0.read_blocks(index as usize, block).is_ok()
    }
}

pub fn open_disk() -> Option<&'static mut dyn Card> {
    Some(Box::leak(Box::new(Disk(VirtIOBlk::new(find(DeviceType::Block)?).ok()?))))
}

struct Ethernet {
    device: VirtIONetRaw<Direct, MmioTransport<'static>, QUEUE_SIZE>,
    /// Each is lent to the device under the token of its index, but while it is being read.
    buffers: &'static mut [[u8; BUFFER_SIZE]],
}

impl Network for Ethernet {
    fn hardware_address(&self) -> [u8; 6] {
        self.device.mac_address()
    }

    /// Those of QEMU's own network, which reaches no further than QEMU.
    fn address(&self) -> ([u8; 4], u8, [u8; 4]) {
        ([10, 0, 2, 15], 24, [10, 0, 2, 2])
    }

    fn receive(&mut self, frame: &mut [u8]) -> Option<usize> {
        let token = self.device.poll_receive()?;
        let buffer = self.buffers.get_mut(usize::from(token))?;
        // SAFETY: the buffer is the one that was lent. The queue is full, so it gets the same token again.
        unsafe {
            let (start, length) = self.device.receive_complete(token, buffer).ok()?;
            let length = length.min(frame.len());
            frame[..length].copy_from_slice(&buffer[start..][..length]);
            self.device.receive_begin(buffer).ok().map(|_| length)
        }
    }

    fn send(&mut self, frame: &[u8]) {
        // TCP sends again what is lost.
        _ = self.device.send(frame);
    }
}

pub fn open_network() -> Option<&'static mut dyn Network> {
    let mut device = VirtIONetRaw::new(find(DeviceType::Network)?).ok()?;
    let buffers = alloc::vec![[0; BUFFER_SIZE]; QUEUE_SIZE].leak();
    for buffer in &mut *buffers {
        // SAFETY: it lasts for ever, and is not touched until the device has given it back.
        unsafe { device.receive_begin(buffer) }.ok()?;
    }
    Some(Box::leak(Box::new(Ethernet { device, buffers })))
}
