//! The script at the start of an executable archive.

use phpr_engine::prelude::*;

use crate::archive::{Bytes, Format, Outcome};

pub const HALT: &[u8] = b"__HALT_COMPILER();";
const LONGEST_NAME: usize = 400;

/// Cut off after `__HALT_COMPILER();`, and closed as readers expect.
pub fn closed(text: &[u8]) -> Option<Bytes> {
    let end = memchr::memmem::find(&text.to_ascii_uppercase(), HALT)?;
    Some([&text[..end], HALT, b" ?>\r\n"].concat().into())
}

fn quoted(text: &[u8]) -> Vec<u8> {
    text.iter().flat_map(|&byte| b"\\'".contains(&byte).then_some(b'\\').into_iter().chain([byte])).collect()
}

/// A stub that runs `index` from the command line, and `web_index` otherwise.
pub fn running(index: Option<&[u8]>, web_index: Option<&[u8]>) -> Outcome<Str> {
    let [index, web_index] =
        [index, web_index].map(|name| name.filter(|name| !name.is_empty()).unwrap_or(b"index.php"));
    for (name, kind) in [(index, ""), (web_index, "web ")] {
        if name.len() > LONGEST_NAME {
            return Err(format!(
                "Illegal {kind}filename passed in for stub creation, was {} characters long, and only {LONGEST_NAME} or less can be used",
                name.len()
            ));
        }
    }
    Ok(Str::concat(&[
        b"<?php\nPhar::interceptFileFuncs();\nset_include_path('phar://' . __FILE__ . PATH_SEPARATOR . get_include_path());\n",
        b"include 'phar://' . __FILE__ . '/' . (PHP_SAPI === 'cli' ? '",
        &quoted(index),
        b"' : '",
        &quoted(web_index),
        b"');\n",
        HALT,
        b" ?>\r\n",
    ]))
}

pub fn by_default(format: Format) -> Bytes {
    match format {
        Format::Phar => running(None, None).unwrap_or_default().to_vec().into(),
        Format::Tar | Format::Zip => [b"<?php\n", HALT].concat().into(),
    }
}
