//! Finding a document's encoding, and turning its bytes into UTF-8 as they come.

use phpr_charsets::{Encoding, UTF_8};

use crate::errors::Code;
use crate::syntax::Cursor;

pub fn encoding_named(name: &[u8]) -> Option<&'static Encoding> {
    Encoding::named(name)
}

/// Reads `name="value"` in an XML declaration, if it is next.
pub fn pseudo_attribute<'a>(cursor: &mut Cursor<'a>, name: &str) -> Option<&'a str> {
    cursor.spaces();
    cursor.eat(name).then(|| cursor.spaces())?;
    cursor.eat("=").then(|| cursor.spaces())?;
    cursor.quoted()
}

#[derive(Default)]
pub struct Decoder {
    /// Setting it beforehand overrides what the document says.
    pub encoding: Option<&'static Encoding>,
    undecoded: Vec<u8>,
}

type Decoded<T> = Result<T, (Code, String)>;

impl Decoder {
    /// `None` while there is too little to tell.
    fn detect(&mut self, is_last: bool) -> Decoded<Option<&'static Encoding>> {
        const LONGEST_DECLARATION: usize = 1024;
        let head = &self.undecoded[..self.undecoded.len().min(LONGEST_DECLARATION)];
        let end = head.iter().position(|&byte| byte == b'>');
        if end.is_none() && !is_last && head.len() < LONGEST_DECLARATION {
            return Ok(None);
        }
        let head = String::from_utf8_lossy(&head[..end.unwrap_or(0)]).into_owned();
        let mut cursor = Cursor { text: &head, at: 0 };
        let (mark, name) = match self.undecoded[..] {
            [0xEF, 0xBB, 0xBF, ..] => (3, "UTF-8"),
            [0xFF, 0xFE, ..] => (2, "UTF-16LE"),
            [0xFE, 0xFF, ..] => (2, "UTF-16BE"),
            [b'<', 0, b'?', 0, ..] => (0, "UTF-16LE"),
            [0, b'<', 0, b'?', ..] => (0, "UTF-16BE"),
            _ if cursor.eat("<?xml") => {
                pseudo_attribute(&mut cursor, "version");
                // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
                let name =
                    pseudo_attribute(&mut cursor, "encoding").filter(|name| !name.to_uppercase().starts_with("UTF-16"));
                (0, name.unwrap_or("UTF-8"))
            }
            _ => return Ok(Some(&UTF_8)),
        };
        self.undecoded.drain(..mark);
        let encoding = encoding_named(name.as_bytes());
        encoding.map(Some).ok_or_else(|| (Code::UnsupportedEncoding, format!("Unsupported encoding: {name}")))
    }

    /// On an error, `text` has all that came before it.
    pub fn decode(&mut self, bytes: &[u8], is_last: bool, text: &mut String) -> Decoded<()> {
        self.undecoded.extend_from_slice(bytes);
        if self.encoding.is_none() {
            self.encoding = self.detect(is_last)?;
        }
        // Where other encodings can be cut is not known here, so they wait for the end.
        let can_start = |encoding: &&Encoding| is_last || encoding.is_utf8() || encoding.fixed_width() == Some(1);
        let Some(encoding) = self.encoding.filter(can_start) else { return Ok(()) };
        let input = std::mem::take(&mut self.undecoded);
        let converted = if encoding.is_utf8() { input[..].into() } else { encoding.decode(&input) };
        let error = match str::from_utf8(&converted) {
            Ok(valid) => {
                text.push_str(valid);
                return Ok(());
            }
            Err(error) => error,
        };
        let (valid, rest) = converted.split_at(error.valid_up_to());
        text.push_str(&String::from_utf8_lossy(valid));
        if is_last || error.error_len().is_some() {
            return Err((Code::BadEncoding, "Invalid bytes in character encoding".into()));
        }
        self.undecoded = rest.into();
        Ok(())
    }
}
