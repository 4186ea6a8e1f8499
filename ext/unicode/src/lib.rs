//! The normalizer and the grapheme functions of PHP's intl extension.
//!
//! It goes by another name, because a script that finds `intl` loaded counts on all of ICU.

#![forbid(unsafe_code)]

mod grapheme;
mod normalizer;

use phpr_engine::prelude::*;

pub static EXTENSION: Extension = Extension {
    name: "unicode",
    functions: functions![
        normalizer::{normalizer_normalize, normalizer_is_normalized},
        grapheme::{
            grapheme_strlen, grapheme_substr, grapheme_str_split, grapheme_extract, grapheme_strpos, grapheme_stripos,
            grapheme_strrpos, grapheme_strripos, grapheme_strstr, grapheme_stristr
        }
    ],
    classes: &[normalizer::Normalizer::CLASS],
    constants: constants![grapheme::{GRAPHEME_EXTR_COUNT, GRAPHEME_EXTR_MAXBYTES, GRAPHEME_EXTR_MAXCHARS}],
    ..Extension::EMPTY
};
