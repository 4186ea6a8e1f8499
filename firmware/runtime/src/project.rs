//! A project as `firmware/run` packs it: an image whose notes say how to run it.
//!
//! A note is text, a number in decimal, or a list. Each word of a list follows its length, in four little-endian bytes.

use phpr_embed::unstable::{Image, ImageError, Kind};

#[derive(Clone, Copy)]
pub struct Project {
    pub image: Image<'static>,
}

impl Project {
    /// `region` may go on past the image's end.
    pub fn open(region: &'static [u8]) -> Result<Project, ImageError> {
        Image::open(region).map(|image| Project { image })
    }

    pub fn note(self, name: &str) -> Option<&'static [u8]> {
        self.image.get(Kind::Note, name.as_bytes())
    }

    pub fn number(self, name: &str) -> Option<u64> {
        str::from_utf8(self.note(name)?).ok()?.parse().ok()
    }

    pub fn list(self, name: &str) -> impl Iterator<Item = &'static [u8]> {
        let mut rest = self.note(name).unwrap_or_default();
        core::iter::from_fn(move || {
            let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
            rest.split_off(..length as usize)
        })
    }

    /// A list of names and values.
    pub fn pairs(self, name: &str) -> impl Iterator<Item = (&'static [u8], &'static [u8])> {
        let mut words = self.list(name);
        core::iter::from_fn(move || words.next().zip(words.next()))
    }
}
