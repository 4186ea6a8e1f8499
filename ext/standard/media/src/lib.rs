//! What images and pages say about themselves: sizes, IPTC records and meta tags.

#![forbid(unsafe_code)]

mod boxes;
mod formats;
mod image;
mod iptc;
mod jpeg;
mod meta_tags;
mod source;
mod text_formats;

use image::Format;
use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "standard",
    functions: functions![
        image::{getimagesize, getimagesizefromstring, image_type_to_extension, image_type_to_mime_type},
        iptc::{iptcembed, iptcparse},
        meta_tags::get_meta_tags
    ],
    constants: constants![
        IMAGETYPE_UNKNOWN = 0,
        IMAGETYPE_GIF = Format::Gif as i64,
        IMAGETYPE_JPEG = Format::Jpeg as i64,
        IMAGETYPE_PNG = Format::Png as i64,
        IMAGETYPE_SWF = Format::Swf as i64,
        IMAGETYPE_PSD = Format::Psd as i64,
        IMAGETYPE_BMP = Format::Bmp as i64,
        IMAGETYPE_TIFF_II = Format::TiffLittle as i64,
        IMAGETYPE_TIFF_MM = Format::TiffBig as i64,
        IMAGETYPE_JPC = Format::Jpc as i64,
        IMAGETYPE_JPEG2000 = Format::Jpc as i64,
        IMAGETYPE_JP2 = Format::Jp2 as i64,
        IMAGETYPE_JPX = 11,
        IMAGETYPE_JB2 = 12,
        IMAGETYPE_SWC = Format::Swc as i64,
        IMAGETYPE_IFF = Format::Iff as i64,
        IMAGETYPE_WBMP = Format::Wbmp as i64,
        IMAGETYPE_XBM = Format::Xbm as i64,
        IMAGETYPE_ICO = Format::Ico as i64,
        IMAGETYPE_WEBP = Format::Webp as i64,
        IMAGETYPE_AVIF = Format::Avif as i64,
        IMAGETYPE_HEIF = Format::Heif as i64,
        IMAGETYPE_SVG = Format::Svg as i64,
        IMAGETYPE_COUNT = Format::Svg as i64 + 1
    ],
    ..Extension::EMPTY
};
