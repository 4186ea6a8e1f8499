//! Recognising a file that was saved with two or four bytes to a character, which no parser here reads.

/// The encoding, by its byte order mark or by the zeros around the first two characters.
pub fn wide_encoding(text: &[u8]) -> Option<&'static str> {
    match text {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Some("UTF-32"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => {
            Some("UTF-16")
        }
        _ => None,
    }
}

/// The encoding of a file whose opening tag it hides. Any other file is text to print, as it is for PHP.
pub(super) fn wide_script_encoding(text: &[u8]) -> Option<&'static str> {
    let has = |tag: &[u8]| text.windows(tag.len()).any(|window| window == tag);
    wide_encoding(text).filter(|_| !has(b"<?php") && (has(b"<\0?") || has(b"<\0\0\0?")))
}
