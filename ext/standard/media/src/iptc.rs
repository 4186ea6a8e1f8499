//! IPTC records, which a JPEG file keeps in its thirteenth application segment.

use phpr_engine::prelude::*;

use crate::jpeg::{APPLICATION, END_OF_IMAGE, START_OF_SCAN};
use crate::source::Source;

const TAG_MARK: u8 = 0x1C;
const PHOTOSHOP: u8 = APPLICATION + 13;
const RESOURCE_HEADER: &[u8] = b"Photoshop 3.0\08BIM\x04\x04\0\0\0\0";

#[php_function(pure)]
fn iptcparse(iptc_block: &[u8]) -> OrFalse<Array> {
    let start = iptc_block.windows(2).position(|pair| matches!(pair, [TAG_MARK, 1 | 2]))?;
    let (mut rest, mut records) = (&iptc_block[start..], Array::new());
    while let [TAG_MARK, record, set, after @ ..] = rest {
        let (length, after) = match after {
            [0x80..=0xFF, _, a, b, c, d, after @ ..] => (u32::from_be_bytes([*a, *b, *c, *d]) as usize, after),
            [high @ 0..0x80, low, after @ ..] => (u16::from_be_bytes([*high, *low]).into(), after),
            _ => break,
        };
        let Some((value, after)) = after.split_at_checked(length) else { break };
        let slot = records.entry(&Str::from(format!("{record}#{set:03}").as_str()));
        let mut values = slot.take().into_array().unwrap_or_default();
        values.push(value);
        slot.set(values.into());
        rest = after;
    }
    (!records.is_empty()).then_some(records)
}

/// The records go after the first JFIF or Exif segment, in place of any that were there.
fn embedded(records: &[u8], image: &[u8]) -> Option<Vec<u8>> {
    let (mut rest, mut result) = (image.strip_prefix(b"\xFF\xD8")?, image[..2].to_vec());
    let padded = u16::try_from(records.len().next_multiple_of(2)).ok()?;
    let segment_length = padded.checked_add(RESOURCE_HEADER.len() as u16 + 4)?;
    let mut is_written = false;
    while let [0xFF, marker, high, low, ..] = *rest {
        if matches!(marker, START_OF_SCAN | END_OF_IMAGE) {
            break;
        }
        let length = if marker == 0xFF { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        let segment = rest.split_off(..length.min(rest.len()))?;
        if marker != PHOTOSHOP {
            result.extend(segment);
        }
        if (APPLICATION..=APPLICATION + 1).contains(&marker) && !std::mem::replace(&mut is_written, true) {
            let header = [&[0xFF, PHOTOSHOP], &segment_length.to_be_bytes(), RESOURCE_HEADER, &padded.to_be_bytes()];
            result.extend([&header.concat(), records, &[0][..records.len() % 2]].concat());
        }
    }
    result.extend(rest);
    Some(result)
}

#[php_function(returns = "string|bool")]
fn iptcembed(vm: &mut Vm, iptc_data: &[u8], filename: &[u8], #[default(0)] spool: i64) -> Result<Value> {
    let silenced = vm.begin_silence();
    let image = Source::open(vm, 2, filename, false).map(|file| embedded(iptc_data, file?.at_most(0, usize::MAX)));
    vm.end_silence(&silenced);
    let Some(image) = image? else { return Ok(Value::FALSE) };
    if spool > 0 {
        vm.echo(&image);
    }
    Ok(if spool < 2 { Str::from(image).into() } else { Value::TRUE })
}
