//! The forms in which a profile is written.

pub mod flame_graph;
mod html;
mod speedscope;
pub mod summary;

use std::io::{self, Write};
use std::path::Path;

use crate::profile::Profile;

#[derive(Clone, Copy)]
pub enum Format {
    Html,
    Svg,
    Folded,
    Speedscope,
}

impl Format {
    pub fn of(path: &Path) -> Result<Format, String> {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("html") => Ok(Format::Html),
            Some("svg") => Ok(Format::Svg),
            Some("folded") => Ok(Format::Folded),
            Some("json") => Ok(Format::Speedscope),
            _ => Err(format!("a profile's name must end in .html, .svg, .folded or .json, unlike {}", path.display())),
        }
    }

    pub fn write(self, profile: &Profile, out: &mut impl Write) -> io::Result<()> {
        match self {
            Format::Html => html::write(profile, out),
            Format::Svg => flame_graph::write_svg(profile, out),
            Format::Folded => out.write_all(flame_graph::folded(profile).as_bytes()),
            Format::Speedscope => speedscope::write(profile, out),
        }
    }
}

/// Without the characters that end a line, drive a terminal or are not allowed in XML.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() || matches!(character, '\u{FFFE}' | '\u{FFFF}'), "\u{FFFD}")
}
