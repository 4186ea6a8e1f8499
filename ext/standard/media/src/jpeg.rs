//! The segments at the start of a JPEG file.

use phpr_engine::prelude::*;

use crate::image::Size;
use crate::source::Source;

pub const END_OF_IMAGE: u8 = 0xD9;
pub const START_OF_SCAN: u8 = 0xDA;
pub const APPLICATION: u8 = 0xE0;

/// The marker at or after `at`, which moves past it.
fn next_marker(source: &mut Source<'_>, at: &mut usize) -> Option<u8> {
    let start = *at;
    while source.big(*at, 1)? != 0xFF {
        *at += 1;
    }
    if *at > start {
        source.vm.function_warning(format_args!("Corrupt JPEG data: {} extraneous bytes before marker", *at - start));
    }
    while source.big(*at, 1)? == 0xFF {
        *at += 1;
    }
    *at += 1;
    source.big(*at - 1, 1).map(|marker| marker as u8)
}

/// Also gathers the first segment of each application.
pub fn size(source: &mut Source<'_>, segments: &mut Array) -> Option<Size> {
    let (mut at, mut size) = (2, None);
    while let Some(marker) =
        next_marker(source, &mut at).filter(|marker| ![START_OF_SCAN, END_OF_IMAGE].contains(marker))
    {
        let Some(length) = source.big(at, 2).filter(|&length| length >= 2) else { break };
        match marker {
            0xC4 | 0xC8 | 0xCC => {}
            0xC0..=0xCF if size.is_none() => {
                let [bits, height, width, channels] = [(2, 1), (3, 2), (5, 2), (7, 1)]
                    .map(|(offset, length)| source.big(at + offset, length).unwrap_or(0));
                size = Some(Size { bits, channels, ..Size::new(width, height) });
            }
            APPLICATION..=0xEF => {
                let (name, contents) = (format!("APP{}", marker - APPLICATION), source.at_most(at + 2, length - 2));
                if contents.len() == length - 2 && segments.get_named(&name).is_none() {
                    segments.set(&Str::from(name.as_str()), contents);
                }
            }
            _ => {}
        }
        at += length;
    }
    size
}
