//! The formats whose size is in a short header.

use phpr_engine::prelude::*;

use crate::image::Size;
use crate::source::{Order, Source};

pub fn gif(source: &mut Source<'_>) -> Option<Size> {
    let flags = source.big(10, 1)?;
    let bits = if flags & 0x80 == 0 { 0 } else { (flags & 7) + 1 };
    Some(Size { bits, channels: 3, ..Size::new(source.little(6, 2)?, source.little(8, 2)?) })
}

pub fn png(source: &mut Source<'_>) -> Option<Size> {
    Some(Size { bits: source.big(24, 1)?, ..Size::new(source.big(16, 4)?, source.big(20, 4)?) })
}

pub fn bmp(source: &mut Source<'_>) -> Option<Size> {
    source.big(29, 1)?;
    match source.little(14, 4)? {
        12 => Some(Size { bits: source.little(25, 1)?, ..Size::new(source.little(18, 2)?, source.little(20, 2)?) }),
        13..=64 | 108 | 124 => {
            // A negative height means that the rows run downwards.
            let height = (source.little(22, 4)? as i32).unsigned_abs() as usize;
            Some(Size { bits: source.little(28, 2)?, ..Size::new(source.little(18, 4)?, height) })
        }
        _ => None,
    }
}

/// A rectangle in twentieths of a pixel: the width of a field, and four fields.
pub fn flash_frame(header: &[u8]) -> Option<Size> {
    let header = header.get(..32)?;
    let field = |start: usize, bits: usize| {
        (start..start + bits).fold(0_u32, |number, bit| number << 1 | u32::from(header[bit / 8] >> (7 - bit % 8) & 1))
    };
    let bits = field(0, 5) as usize;
    let extent = |first: usize| field(5 + (first + 1) * bits, bits).wrapping_sub(field(5 + first * bits, bits)) / 20;
    Some(Size::new(extent(0) as usize, extent(2) as usize))
}

pub fn compressed_flash(source: &mut Source<'_>) -> Option<Size> {
    if source.vm.find_function(b"gzuncompress").is_none() {
        source.vm.function_notice(
            "The image is a compressed SWF file, but you do not have a static version of the zlib extension enabled",
        );
        return None;
    }
    let (packed, silenced) = (Value::from(source.at_most(8, usize::MAX)), source.vm.begin_silence());
    let movie = source.vm.call_on_behalf("gzuncompress", &[packed]);
    source.vm.end_silence(&silenced);
    flash_frame(movie.ok()?.as_str()?)
}

pub fn tiff(source: &mut Source<'_>, order: Order) -> Option<Size> {
    let (directory, mut size) = (source.number(order, 4, 4)?, Size::default());
    for entry in (0..source.number(order, directory, 2)?).map(|index| directory + 2 + 12 * index) {
        let length = match source.number(order, entry + 2, 2)? {
            1 | 6 => 1,
            3 | 8 => 2,
            4 | 9 => 4,
            _ => continue,
        };
        match source.number(order, entry, 2)? {
            0x0100 | 0xA002 => size.width = source.number(order, entry + 8, length)?,
            0x0101 | 0xA003 => size.height = source.number(order, entry + 8, length)?,
            _ => {}
        }
    }
    (size.width > 0 && size.height > 0).then_some(size)
}

pub fn iff(source: &mut Source<'_>) -> Option<Size> {
    let mut chunk = (source.has(8, b"ILBM") || source.has(8, b"PBM ")).then_some(12)?;
    while !source.has(chunk, b"BMHD") {
        chunk += 8 + source.big(chunk + 4, 4)?.next_multiple_of(2);
    }
    let size =
        Size { bits: source.big(chunk + 16, 1)?, ..Size::new(source.big(chunk + 8, 2)?, source.big(chunk + 10, 2)?) };
    ([size.width, size.height].iter().all(|side| (1..32767).contains(side)) && (1..=32).contains(&size.bits))
        .then_some(size)
}

/// It has no signature, so only a small size is believed.
pub fn wbmp(source: &mut Source<'_>) -> Option<Size> {
    let mut at = source.has(0, b"\0").then_some(1)?;
    let mut next = || {
        let mut number = 0_usize;
        loop {
            let byte = source.big(at, 1)?;
            (number, at) = (number.saturating_mul(128) | byte & 0x7F, at + 1);
            if byte & 0x80 == 0 {
                return Some(number);
            }
        }
    };
    let (_, width, height) = (next()?, next()?, next()?);
    [width, height].iter().all(|side| (1..=2048).contains(side)).then(|| Size::new(width, height))
}

/// The last of the icons with the most colours.
pub fn ico(source: &mut Source<'_>) -> Option<Size> {
    let count = source.little(4, 2).filter(|count| (1..=1024).contains(count))?;
    let icons = (0..count).map_while(|index| {
        let &[width, height, _, _, _, _, low, high, ..] = source.at_most(6 + 16 * index, 16).first_chunk::<16>()?;
        let [width, height] = [width, height].map(|side| if side == 0 { 256 } else { side.into() });
        Some(Size { bits: u16::from_le_bytes([low, high]).into(), ..Size::new(width, height) })
    });
    Some(icons.max_by_key(|icon| icon.bits).unwrap_or_default())
}

pub fn webp(source: &mut Source<'_>) -> Option<Size> {
    const FOURTEEN_BITS: usize = 0x3FFF;
    source.big(29, 1)?;
    let (width, height) = match source.at_most(12, 4) {
        b"VP8 " => (source.little(26, 2)? & FOURTEEN_BITS, source.little(28, 2)? & FOURTEEN_BITS),
        b"VP8L" => source.little(21, 4).map(|both| ((both & FOURTEEN_BITS) + 1, (both >> 14 & FOURTEEN_BITS) + 1))?,
        b"VP8X" => (source.little(24, 3)? + 1, source.little(27, 3)? + 1),
        _ => return None,
    };
    Some(Size { bits: 8, ..Size::new(width, height) })
}
