//! The `zlib` extension.

#![deny(unsafe_code)]

#[allow(unsafe_code)]
pub mod codec;
mod filter;
mod gzip_file;
mod incremental;
mod open;
mod output;
mod whole;

use codec::{Flush, Format};
use phpr_engine::prelude::*;
use phpr_ext_files::filter::FilterFactory;
use phpr_ext_files::handle;
pub use whole::{compress, expand};

pub static EXTENSION: Extension = Extension {
    name: "zlib",
    functions: functions![
        output::{ob_gzhandler, zlib_get_coding_type},
        open::{gzfile, gzopen, readgzfile},
        whole::{zlib_encode, zlib_decode, gzdeflate, gzencode, gzcompress, gzinflate, gzdecode, gzuncompress},
        incremental::{deflate_init, deflate_add, inflate_init, inflate_add, inflate_get_status, inflate_get_read_len}
    ],
    classes: &[incremental::InflateContext::CLASS, incremental::DeflateContext::CLASS],
    constants: constants![
        FORCE_GZIP = Format::Gzip.constant(),
        FORCE_DEFLATE = Format::Zlib.constant(),
        ZLIB_ENCODING_RAW = Format::Raw.constant(),
        ZLIB_ENCODING_GZIP = Format::Gzip.constant(),
        ZLIB_ENCODING_DEFLATE = Format::Zlib.constant(),
        ZLIB_NO_FLUSH = Flush::No as i64,
        ZLIB_PARTIAL_FLUSH = Flush::Partial as i64,
        ZLIB_SYNC_FLUSH = Flush::Sync as i64,
        ZLIB_FULL_FLUSH = Flush::Full as i64,
        ZLIB_BLOCK = Flush::Block as i64,
        ZLIB_FINISH = Flush::Finish as i64,
        ZLIB_FILTERED = 1,
        ZLIB_HUFFMAN_ONLY = 2,
        ZLIB_RLE = 3,
        ZLIB_FIXED = 4,
        ZLIB_DEFAULT_STRATEGY = 0,
        ZLIB_VERSION = computed(|_| codec::version().into()),
        ZLIB_VERNUM = computed(version_number),
        ZLIB_OK = 0,
        ZLIB_STREAM_END = 1,
        ZLIB_NEED_DICT = 2,
        ZLIB_ERRNO = -1,
        ZLIB_STREAM_ERROR = -2,
        ZLIB_DATA_ERROR = -3,
        ZLIB_MEM_ERROR = -4,
        ZLIB_BUF_ERROR = -5,
        ZLIB_VERSION_ERROR = -6
    ],
    ini: &[
        ("zlib.output_compression", Some("0")),
        ("zlib.output_compression_level", Some("-1")),
        ("zlib.output_handler", Some("")),
    ],
    ini_validators: &[
        ("zlib.output_compression", output::accepts_compression),
        ("zlib.output_handler", |vm, _| output::precedes_output(vm, "zlib.output_handler")),
    ],
    on_request_start: Some(output::start_request),
    provides: &[&open::PROTOCOL, &FilterFactory { pattern: "zlib.*", create: filter::create }],
    ..Extension::EMPTY
};

pub static STREAM_FUNCTIONS: Extension =
    Extension { name: "zlib", functions: handle::GZIP_ALIASES, ..Extension::EMPTY };

/// One hexadecimal digit for each part of the version.
fn version_number(_: &mut Vm) -> Value {
    let parts = codec::version().split('.').zip([12, 8, 4, 0]);
    parts.map(|(part, shift)| ops::str_to_int(part.as_bytes()) << shift).sum::<i64>().into()
}
