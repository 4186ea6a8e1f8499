//! The formats that are made of nested boxes: JPEG 2000, AVIF and HEIF.

use std::ops::Range;

use crate::image::{Format, Size};
use crate::source::Source;

const MOST_BOXES: usize = 4096;
const WHOLE_FILE: Range<usize> = 0..usize::MAX / 2;

/// The box at the start of `within`: its type, and where its contents are.
fn first_box(source: &mut Source<'_>, within: &Range<usize>) -> Option<([u8; 4], Range<usize>)> {
    let start = Some(within.start).filter(|start| start + 8 <= within.end)?;
    let (header, length) = match source.big(start, 4)? {
        0 => (8, within.len()),
        1 => (16, source.big(start + 8, 8)?),
        length => (8, length),
    };
    let kind = *source.at_most(start + 4, 4).first_chunk()?;
    (header..=within.len()).contains(&length).then(|| (kind, start + header..start + length))
}

fn find(source: &mut Source<'_>, mut within: Range<usize>, wanted: &[u8; 4]) -> Option<Range<usize>> {
    for _ in 0..MOST_BOXES {
        let (kind, contents) = first_box(source, &within)?;
        if kind == *wanted {
            return Some(contents);
        }
        within.start = contents.end;
    }
    None
}

pub fn codestream(source: &mut Source<'_>, start: usize) -> Option<Size> {
    if !source.has(start + 3, b"\x51") {
        source.vm.function_warning("JPEG2000 codestream corrupt(Expected SIZ marker not found after SOC)");
        return None;
    }
    let channels = source.big(start + 40, 2).filter(|&count| count <= 256)?;
    let bits =
        (0..channels).filter_map(|channel| source.big(start + 42 + 3 * channel, 1)).max().map_or(0, |less| less + 1);
    Some(Size { bits, channels, ..Size::new(source.big(start + 8, 4)?, source.big(start + 12, 4)?) })
}

pub fn jp2(source: &mut Source<'_>) -> Option<Size> {
    let size = find(source, WHOLE_FILE, b"jp2c").and_then(|contents| codestream(source, contents.start));
    if size.is_none() {
        source.vm.function_warning("JP2 file has no codestreams at root level");
    }
    size
}

pub fn brand(source: &mut Source<'_>) -> Option<Format> {
    let (_, brands) = first_box(source, &WHOLE_FILE).filter(|(kind, _)| kind == b"ftyp")?;
    let brands = source.at_most(brands.start, brands.len().min(128));
    match brands.get(..4)? {
        _ if brands.chunks(4).any(|brand| matches!(brand, b"avif" | b"avis")) => Some(Format::Avif),
        b"mif1" | b"heic" | b"heix" => Some(Format::Heif),
        _ => None,
    }
}

/// The numbers, from 1, of the properties that an item has.
fn associations(source: &mut Source<'_>, table: Range<usize>, item: usize) -> Option<Vec<usize>> {
    let id_length = if source.big(table.start, 1)? == 0 { 2 } else { 4 };
    let (index_length, mut at) = (1 + (source.big(table.start + 3, 1)? & 1), table.start + 8);
    while at < table.end {
        let (id, count) = (source.big(at, id_length)?, source.big(at + id_length, 1)?);
        at += id_length + 1;
        if id == item {
            let mask = (1 << (8 * index_length - 1)) - 1;
            return (0..count).map(|index| Some(source.big(at + index * index_length, index_length)? & mask)).collect();
        }
        at += count * index_length;
    }
    None
}

pub fn primary_item(source: &mut Source<'_>) -> Option<Size> {
    let meta = find(source, WHOLE_FILE, b"meta").map(|contents| contents.start + 4..contents.end)?;
    let (primary, properties) = (find(source, meta.clone(), b"pitm")?, find(source, meta, b"iprp")?);
    let id_length = if source.big(primary.start, 1)? == 0 { 2 } else { 4 };
    let (item, table) = (source.big(primary.start + 4, id_length)?, find(source, properties.clone(), b"ipma")?);
    let (own, mut list) = (associations(source, table, item)?, find(source, properties, b"ipco")?);
    let (mut size, mut alpha) = (Size::default(), 0);
    for number in 1..MOST_BOXES {
        let Some((kind, Range { start, end })) = first_box(source, &list) else { break };
        match (&kind, own.contains(&number)) {
            (b"ispe", true) => (size.width, size.height) = (source.big(start + 4, 4)?, source.big(start + 8, 4)?),
            (b"pixi", true) => (size.channels, size.bits) = (source.big(start + 4, 1)?, source.big(start + 5, 1)?),
            (b"av1C", _) if size.channels == 0 => {
                let flags = source.big(start + 2, 1)?;
                size.bits = 8 + 2 * (flags & 0x60).count_ones() as usize;
                size.channels = if flags & 0x10 == 0 { 3 } else { 1 };
            }
            (b"auxC", _) if source.has(start + 4, b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha") => alpha = 1,
            _ => {}
        }
        list.start = end;
    }
    (size.width > 0).then(|| Size { channels: size.channels + alpha, ..size })
}
