//! Safe owners of zlib's streams. The library is the bundled original, since other implementations choose other bytes.

use std::alloc::{self, Layout};
use std::ffi::{CStr, c_int, c_uint, c_void};
use std::{fmt, mem, ptr};

use libz_sys as z;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Status(pub c_int);

impl Status {
    pub const OK: Status = Status(z::Z_OK);
    pub const END: Status = Status(z::Z_STREAM_END);
    pub const NEEDS_DICTIONARY: Status = Status(z::Z_NEED_DICT);
    pub const BAD_DATA: Status = Status(z::Z_DATA_ERROR);
    pub const NO_MEMORY: Status = Status(z::Z_MEM_ERROR);
    /// No progress was possible, for want of input or of room.
    pub const STALLED: Status = Status(z::Z_BUF_ERROR);

    pub fn may_continue(self) -> bool {
        self == Status::OK || self == Status::STALLED
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match *self {
            Status::END => "stream end",
            Status::NEEDS_DICTIONARY => "need dictionary",
            Status::BAD_DATA => "data error",
            Status::NO_MEMORY => "insufficient memory",
            Status::STALLED => "buffer error",
            _ => "stream error",
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Flush {
    No = 0,
    Partial = 1,
    Sync = 2,
    Full = 3,
    Finish = 4,
    Block = 5,
}

impl Flush {
    pub fn from_constant(constant: i64) -> Option<Flush> {
        use Flush::*;
        [No, Partial, Sync, Full, Finish, Block].into_iter().find(|&flush| flush as i64 == constant)
    }
}

/// What surrounds the compressed data.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Format {
    Raw,
    Zlib,
    Gzip,
}

/// zlib's `windowBits`: a format and the logarithm of the window's size, in one number.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Window(pub c_int);

impl Window {
    /// For inflating: zlib or gzip, told apart by the header.
    pub const EITHER_HEADER: Window = Window(47);
}

impl Format {
    pub fn from_constant(constant: i64) -> Option<Format> {
        [Format::Raw, Format::Zlib, Format::Gzip].into_iter().find(|format| format.constant() == constant)
    }

    pub const fn constant(self) -> i64 {
        self.window().0 as i64
    }

    pub const fn window(self) -> Window {
        self.window_of(15)
    }

    pub const fn window_of(self, bits: c_int) -> Window {
        Window(match self {
            Format::Raw => -bits,
            Format::Zlib => bits,
            Format::Gzip => bits + 16,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Tuning {
    pub level: c_int,
    pub window: Window,
    pub memory: c_int,
    pub strategy: c_int,
}

impl Tuning {
    /// zlib's own choice. PHP asks for the most, except for contexts and files.
    pub const USUAL_MEMORY: c_int = 8;

    pub fn new(format: Format, level: c_int) -> Tuning {
        Tuning { level, window: format.window(), memory: 9, strategy: z::Z_DEFAULT_STRATEGY }
    }
}

pub fn version() -> &'static str {
    // SAFETY: zlib gives a static string.
    unsafe { CStr::from_ptr(z::zlibVersion()) }.to_str().unwrap_or_default()
}

/// Each block starts with its size, since zlib does not give that back when it frees.
const BLOCK_HEADER: usize = 16;

unsafe extern "C" fn allocate(_: *mut c_void, items: c_uint, size: c_uint) -> *mut c_void {
    let size = (items as usize).saturating_mul(size as usize).saturating_add(BLOCK_HEADER);
    let Ok(layout) = Layout::from_size_align(size, BLOCK_HEADER) else { return ptr::null_mut() };
    let block = alloc::alloc(layout);
    if block.is_null() {
        return ptr::null_mut();
    }
    block.cast::<usize>().write(size);
    block.add(BLOCK_HEADER).cast()
}

unsafe extern "C" fn release(_: *mut c_void, address: *mut c_void) {
    let block = address.cast::<u8>().sub(BLOCK_HEADER);
    alloc::dealloc(block, Layout::from_size_align_unchecked(block.cast::<usize>().read(), BLOCK_HEADER));
}

/// zlib's state points back at this, so it never moves.
struct RawStream(*mut z::z_stream);

const STREAM_SIZE: c_int = mem::size_of::<z::z_stream>() as c_int;

impl RawStream {
    fn new() -> RawStream {
        RawStream(Box::into_raw(Box::new(z::z_stream {
            next_in: ptr::null_mut(),
            avail_in: 0,
            total_in: 0,
            next_out: ptr::null_mut(),
            avail_out: 0,
            total_out: 0,
            msg: ptr::null_mut(),
            state: ptr::null_mut(),
            zalloc: allocate,
            zfree: release,
            opaque: ptr::null_mut(),
            data_type: 0,
            adler: 0,
            reserved: 0,
        })))
    }

    /// One call of `deflate` or `inflate`, which adds at most `room` bytes to `output` and moves `input` on.
    fn step(
        &mut self,
        run: unsafe extern "C" fn(z::z_streamp, c_int) -> c_int,
        input: &mut &[u8],
        output: &mut Vec<u8>,
        room: usize,
        flush: Flush,
    ) -> Step {
        const LARGEST: usize = c_uint::MAX as usize;
        let (offered, room) = (input.len().min(LARGEST), room.min(LARGEST));
        let flush = if offered < input.len() { Flush::No } else { flush };
        output.reserve(room);
        // SAFETY: zlib reads `offered` bytes and writes `room` at most, during this call alone; what it says that it
        // wrote is initialised.
        unsafe {
            ((*self.0).next_in, (*self.0).avail_in) = (input.as_ptr().cast_mut(), offered as c_uint);
            ((*self.0).next_out, (*self.0).avail_out) = (output.as_mut_ptr().add(output.len()), room as c_uint);
            let status = Status(run(self.0, flush as c_int));
            *input = &input[offered - (*self.0).avail_in as usize..];
            output.set_len(output.len() + room - (*self.0).avail_out as usize);
            Step { status, is_full: (*self.0).avail_out == 0 }
        }
    }
}

impl Drop for RawStream {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and its owner has ended zlib's use of it.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

#[derive(Clone, Copy)]
pub struct Step {
    pub status: Status,
    /// The room was used up, so more may be waiting.
    pub is_full: bool,
}

pub struct Deflater(RawStream);

// SAFETY, for each call below: the stream was initialised for this direction, and slices outlive the call.
impl Deflater {
    /// `None` if zlib refuses the tuning.
    pub fn new(Tuning { level, window, memory, strategy }: Tuning) -> Option<Deflater> {
        let (stream, method) = (RawStream::new(), z::Z_DEFLATED);
        let status = unsafe {
            z::deflateInit2_(stream.0, level, method, window.0, memory, strategy, z::zlibVersion(), STREAM_SIZE)
        };
        (status == z::Z_OK).then(|| Deflater(stream))
    }

    pub fn set_dictionary(&mut self, dictionary: &[u8]) -> Status {
        Status(unsafe { z::deflateSetDictionary(self.0.0, dictionary.as_ptr(), dictionary.len() as c_uint) })
    }

    pub fn reset(&mut self) {
        unsafe { z::deflateReset(self.0.0) };
    }

    /// Compresses all of `input`.
    pub fn add(&mut self, mut input: &[u8], flush: Flush, output: &mut Vec<u8>) -> Status {
        // With room for everything at once, level 0 makes its blocks as long as they can be.
        let mut room = input.len() + input.len() / 64 + 64;
        loop {
            let Step { status, is_full } = self.0.step(z::deflate, &mut input, output, room, flush);
            if !status.may_continue() || (!is_full && input.is_empty()) {
                return status;
            }
            room = room.max(1 << 15);
        }
    }
}

impl Drop for Deflater {
    fn drop(&mut self) {
        unsafe { z::deflateEnd(self.0.0) };
    }
}

pub struct Inflater(RawStream);

// SAFETY: as for `Deflater`.
impl Inflater {
    pub fn new(window: Window) -> Option<Inflater> {
        let stream = RawStream::new();
        let status = unsafe { z::inflateInit2_(stream.0, window.0, z::zlibVersion(), STREAM_SIZE) };
        (status == z::Z_OK).then(|| Inflater(stream))
    }

    pub fn set_dictionary(&mut self, dictionary: &[u8]) -> Status {
        Status(unsafe { z::inflateSetDictionary(self.0.0, dictionary.as_ptr(), dictionary.len() as c_uint) })
    }

    pub fn reset(&mut self) {
        unsafe { z::inflateReset(self.0.0) };
    }

    /// Since the last reset.
    pub fn bytes_read(&self) -> usize {
        unsafe { (*self.0.0).total_in as usize }
    }

    pub fn step(&mut self, input: &mut &[u8], output: &mut Vec<u8>, room: usize, flush: Flush) -> Step {
        self.0.step(z::inflate, input, output, room, flush)
    }

    /// Goes on until the input or the stream ends. `grant` is told the output's length and the room that is wanted
    /// next, and gives as much as it allows; none ends it with [`Status::NO_MEMORY`].
    pub fn add(
        &mut self,
        input: &mut &[u8],
        flush: Flush,
        output: &mut Vec<u8>,
        mut grant: impl FnMut(usize, usize) -> usize,
    ) -> Status {
        loop {
            let wanted = (output.len() / 2).max(input.len().saturating_mul(3).clamp(1 << 10, 1 << 20));
            let room @ 1.. = grant(output.len(), wanted) else { return Status::NO_MEMORY };
            let Step { status, is_full } = self.step(input, output, room, flush);
            if !status.may_continue() || (!is_full && input.is_empty()) {
                return status;
            }
        }
    }
}

impl Drop for Inflater {
    fn drop(&mut self) {
        unsafe { z::inflateEnd(self.0.0) };
    }
}
