//! Telling an image's format, and reporting its size.

use phpr_engine::prelude::*;

use crate::source::{Order, Source};
use crate::{boxes, formats, jpeg, text_formats};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Gif = 1,
    Jpeg,
    Png,
    Swf,
    Psd,
    Bmp,
    TiffLittle,
    TiffBig,
    Jpc,
    Jp2,
    Swc = 13,
    Iff,
    Wbmp,
    Xbm,
    Ico,
    Webp,
    Avif,
    Heif,
    Svg,
}

const ANY_BYTES: &str = "application/octet-stream";

/// Media types and file extensions, by a format's number less one.
const NAMES: [(&str, &str); Format::Svg as usize] = [
    ("image/gif", ".gif"),
    ("image/jpeg", ".jpeg"),
    ("image/png", ".png"),
    ("application/x-shockwave-flash", ".swf"),
    ("image/psd", ".psd"),
    ("image/bmp", ".bmp"),
    ("image/tiff", ".tiff"),
    ("image/tiff", ".tiff"),
    (ANY_BYTES, ".jpc"),
    ("image/jp2", ".jp2"),
    (ANY_BYTES, ".jpx"),
    (ANY_BYTES, ".jb2"),
    ("application/x-shockwave-flash", ".swf"),
    ("image/iff", ".iff"),
    ("image/vnd.wap.wbmp", ".bmp"),
    ("image/xbm", ".xbm"),
    ("image/vnd.microsoft.icon", ".ico"),
    ("image/webp", ".webp"),
    ("image/avif", ".avif"),
    ("image/heif", ".heif"),
    ("image/svg+xml", ".svg"),
];

const SIGNATURES: [(&[u8], Format); 14] = [
    (b"GIF", Format::Gif),
    (b"\xFF\xD8\xFF", Format::Jpeg),
    (b"\x89PN", Format::Png),
    (b"FWS", Format::Swf),
    (b"CWS", Format::Swc),
    (b"8BP", Format::Psd),
    (b"BM", Format::Bmp),
    (b"\xFF\x4F\xFF", Format::Jpc),
    (b"RIF", Format::Webp),
    (b"II*\0", Format::TiffLittle),
    (b"MM\0*", Format::TiffBig),
    (b"FORM", Format::Iff),
    (b"\0\0\x01\0", Format::Ico),
    (b"\0\0\0\x0CjP  \r\n\x87\n", Format::Jp2),
];

/// Zero bits or channels means that the format does not say.
#[derive(Default)]
pub struct Size {
    pub width: usize,
    pub height: usize,
    pub bits: usize,
    pub channels: usize,
    /// `None` is pixels.
    pub units: [Option<Str>; 2],
}

impl Size {
    pub fn new(width: usize, height: usize) -> Size {
        Size { width, height, ..Size::default() }
    }
}

fn format_of(source: &mut Source<'_>, name: &[u8]) -> Option<Format> {
    let length = source.at_most(0, 12).len();
    let signed = SIGNATURES.into_iter().find(|(signature, _)| source.has(0, signature)).map(|(_, format)| format);
    let shortest = match signed {
        Some(Format::Png) => 8,
        Some(Format::Webp) => 12,
        Some(_) => 3,
        None if boxes::brand(source).is_some() => return boxes::brand(source),
        None if length >= 4 && formats::wbmp(source).is_some() => return Some(Format::Wbmp),
        None => 12,
    };
    if length < shortest {
        let name = Str::new(name.split(|&byte| byte == 0).next().unwrap_or_default());
        source.vm.function_notice(format_args!("Error reading from {name}!"));
        return None;
    }
    match signed {
        Some(Format::Png) if !source.has(3, b"G\r\n\x1A\n") => {
            source.vm.function_warning("PNG file corrupted by ASCII conversion");
            None
        }
        Some(Format::Webp) => signed.filter(|_| source.has(8, b"WEBP")),
        None => Some(if text_formats::xbm(source).is_some() { Format::Xbm } else { Format::Svg }),
        signed => signed,
    }
}

fn size_of(source: &mut Source<'_>, format: Format, segments: &mut Array) -> Option<Size> {
    match format {
        Format::Gif => formats::gif(source),
        Format::Jpeg => jpeg::size(source, segments),
        Format::Png => formats::png(source),
        Format::Swf => formats::flash_frame(source.at_most(8, 32)),
        Format::Swc => formats::compressed_flash(source),
        Format::Psd => Some(Size::new(source.big(18, 4)?, source.big(14, 4)?)),
        Format::Bmp => formats::bmp(source),
        Format::TiffLittle => formats::tiff(source, Order::Little),
        Format::TiffBig => formats::tiff(source, Order::Big),
        Format::Jpc => boxes::codestream(source, 0),
        Format::Jp2 => boxes::jp2(source),
        Format::Iff => formats::iff(source),
        Format::Wbmp => formats::wbmp(source),
        Format::Xbm => text_formats::xbm(source),
        Format::Ico => formats::ico(source),
        Format::Webp => formats::webp(source),
        Format::Avif | Format::Heif => boxes::primary_item(source),
        Format::Svg => text_formats::svg(source),
    }
}

fn report(source: &mut Source<'_>, name: &[u8], segments: &mut Array) -> Option<Array> {
    let format = format_of(source, name)?;
    let Size { width, height, bits, channels, units } = size_of(source, format, segments)?;
    let (mut report, units) =
        (Array::from_iter([width, height, format as usize]), units.map(|unit| unit.unwrap_or("px".into())));
    if units.iter().all(|unit| *unit == "px") {
        report.push(format!("width=\"{width}\" height=\"{height}\""));
    }
    for (name, count) in [("bits", bits), ("channels", channels)].into_iter().filter(|&(_, count)| count > 0) {
        report.set_named(name, count);
    }
    report.set_named("mime", image_type_to_mime_type(format as i64));
    report.set_named("width_unit", &units[0]);
    report.set_named("height_unit", &units[1]);
    Some(report)
}

#[php_function]
fn getimagesize(vm: &mut Vm, filename: &[u8], image_info: Option<&Ref>) -> Result<OrFalse<Array>> {
    let mut segments = Array::new();
    let size =
        Source::open(vm, 1, filename, false)?.and_then(|mut source| report(&mut source, filename, &mut segments));
    image_info.map_or(Ok(()), |info| vm.assign_reference(info, segments.into())).map(|()| size)
}

#[php_function]
fn getimagesizefromstring(vm: &mut Vm, string: &[u8], image_info: Option<&Ref>) -> Result<OrFalse<Array>> {
    let mut segments = Array::new();
    let size = report(&mut Source::of_bytes(vm, string), string, &mut segments);
    image_info.map_or(Ok(()), |info| vm.assign_reference(info, segments.into())).map(|()| size)
}

fn names_of(image_type: i64) -> Option<(&'static str, &'static str)> {
    NAMES.get(usize::try_from(image_type).ok()?.checked_sub(1)?).copied()
}

#[php_function(pure)]
fn image_type_to_mime_type(image_type: i64) -> Str {
    names_of(image_type).map_or(ANY_BYTES, |(media_type, _)| media_type).into()
}

#[php_function(pure)]
fn image_type_to_extension(image_type: i64, #[default(true)] include_dot: bool) -> OrFalse<Str> {
    names_of(image_type).map(|(_, extension)| extension[usize::from(!include_dot)..].into())
}
