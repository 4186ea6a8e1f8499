//! One conversion between two named encodings.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use phpr_charsets::{CODE_PAGES, Encoding, MALFORMED, UTF_8};
use phpr_engine::prelude::*;
use phpr_ext_strings::bytes;

/// Names that mbstring does not know for encodings that it has.
const ALIASES: [(&str, &str); 12] = [
    ("CSSHIFTJIS", "SJIS"),
    ("SHIFT_JISX0213", "SJIS-2004"),
    ("EUC-JISX0213", "EUC-JP-2004"),
    ("EUC-JIS-2004", "EUC-JP-2004"),
    ("ISO-2022-JP-1", "JIS"),
    ("ISO-2022-JP-3", "ISO-2022-JP-2004"),
    ("KS_C_5601-1987", "UHC"),
    ("LATIN-9", "ISO-8859-15"),
    ("LATIN7", "ISO-8859-13"),
    ("LATIN10", "ISO-8859-16"),
    ("L1", "ISO-8859-1"),
    ("L2", "ISO-8859-2"),
];

/// A name may go on with `//TRANSLIT` or `//IGNORE`.
pub fn named(name: &[u8]) -> Option<&'static Encoding> {
    let name = name.split(|&byte| byte == b'/').next().unwrap_or_default();
    let is_it = |known: &&str| known.as_bytes().eq_ignore_ascii_case(name);
    if name.is_empty() || is_it(&UTF_8.name) {
        return Some(&UTF_8);
    }
    let by_alias = || Encoding::named(ALIASES.iter().find(|(alias, _)| is_it(alias))?.1.as_bytes());
    let with_dashes =
        || Encoding::named(&name.iter().map(|&byte| if byte == b'_' { b'-' } else { byte }).collect::<Vec<_>>());
    let page = CODE_PAGES.iter().find(|page| is_it(&page.name) || page.aliases.iter().any(is_it));
    page.or_else(|| Encoding::named(name)).or_else(by_alias).or_else(with_dashes)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    Illegal,
    /// The text ends inside a character.
    Incomplete,
}

impl Fault {
    pub fn report(self, vm: &mut Vm) {
        vm.function_notice(match self {
            Self::Illegal => "Detected an illegal character in input string",
            Self::Incomplete => "Detected an incomplete multibyte character in input string",
        });
    }
}

/// Whether more bytes could finish the last character. `text` is what the string decodes to.
pub fn is_cut_short(encoding: &Encoding, string: &[u8], text: &[u8]) -> bool {
    match encoding.fixed_width() {
        _ if text.last() != Some(&MALFORMED) => false,
        _ if encoding.is_utf8() => {
            let last = string.utf8_chunks().last().map(|chunk| str::from_utf8(chunk.invalid()));
            matches!(last, Some(Err(error)) if error.error_len().is_none())
        }
        Some(width) => !string.len().is_multiple_of(width),
        // An unfinished character takes whatever comes next for a part of itself.
        None => encoding.name.starts_with("UTF-16") || !encoding.decode(&[string, b"\n"].concat()).ends_with(b"\n"),
    }
}

/// Valid UTF-8.
pub fn decoded<'a>(encoding: &Encoding, string: &'a [u8]) -> core::result::Result<Cow<'a, [u8]>, Fault> {
    let text = encoding.decode(string);
    match text.iter().position(|&byte| byte == MALFORMED) {
        None => Ok(text),
        Some(first) if first + 1 == text.len() && is_cut_short(encoding, string, &text) => Err(Fault::Incomplete),
        Some(_) => Err(Fault::Illegal),
    }
}

/// As the C library does, only Latin letters and symbols are spelled out.
fn spelled_out(code: u32) -> &'static str {
    let is_covered = matches!(code, 0..=0x2FF | 0x1E00..=0x1EFF | 0x2000..=0x22FF | 0xFB00..=0xFB06);
    char::from_u32(code).filter(|_| is_covered).and_then(deunicode::deunicode_char).unwrap_or("?")
}

#[derive(Clone, Copy)]
pub struct Conversion {
    pub from: &'static Encoding,
    pub to: &'static Encoding,
    ignores: bool,
    transliterates: bool,
    /// The output has yet to say what its byte order is.
    pub owes_mark: bool,
}

impl Conversion {
    pub fn new(from: &[u8], to_name: &[u8]) -> Option<Self> {
        let [ignores, transliterates] =
            ["//IGNORE", "//TRANSLIT"].map(|flag| bytes::find_ignoring_case(to_name, flag.as_bytes()).is_some());
        let to = named(to_name)?;
        Some(Self {
            from: named(from)?,
            to,
            ignores,
            transliterates,
            owes_mark: matches!(to.name, "UTF-16" | "UTF-32"),
        })
    }

    /// From pivot text.
    pub fn encode(&self, text: &[u8]) -> core::result::Result<Vec<u8>, Fault> {
        if self.to.is_utf8() && !text.contains(&MALFORMED) {
            return Ok(text.into());
        }
        let (mut fault, mark) = (None, if self.owes_mark && !text.is_empty() { "\u{FEFF}" } else { "" });
        let bytes = self.to.encode_replacing(&[mark.as_bytes(), text].concat(), |lacking, others| match lacking {
            Some(code) if self.transliterates => others.extend(spelled_out(code).chars().map(u32::from)),
            _ => fault = (!self.ignores).then_some(Fault::Illegal),
        });
        fault.map_or(Ok(bytes), Err)
    }

    pub fn run(&self, string: &[u8]) -> core::result::Result<Vec<u8>, Fault> {
        let text = if self.ignores { self.from.decode(string) } else { decoded(self.from, string)? };
        if is_cut_short(self.from, string, &text) { Err(Fault::Incomplete) } else { self.encode(&text) }
    }
}

/// Converts text that comes in pieces.
#[cfg(not(target_os = "none"))]
pub struct Piecewise {
    conversion: Conversion,
    held: Vec<u8>,
}

#[cfg(not(target_os = "none"))]
impl Piecewise {
    pub fn new(conversion: Conversion) -> Self {
        Self { conversion, held: Vec::new() }
    }

    /// How much of what is held can be converted with nothing to remember.
    fn ready(&self) -> usize {
        let (Conversion { from, to, .. }, held) = (self.conversion, &self.held[..]);
        if from.has_shifts() || (to.has_shifts() && from.decode(b"\n")[..] == *b"\n") {
            // A line ends in the state that text starts in.
            return held.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        }
        let is_whole = |&end: &usize| !is_cut_short(from, &held[..end], &from.decode(&held[..end]));
        (held.len().saturating_sub(3)..=held.len()).rfind(is_whole).unwrap_or(held.len())
    }

    pub fn feed(&mut self, piece: &[u8], is_last: bool) -> core::result::Result<Vec<u8>, Fault> {
        self.held.extend_from_slice(piece);
        let end = if is_last { self.held.len() } else { self.ready() };
        let (ready, conversion) = (self.held.drain(..end).collect::<Vec<_>>(), &mut self.conversion);
        let bytes = conversion.run(&ready)?;
        conversion.owes_mark &= bytes.is_empty();
        if !ready.is_empty() && matches!(conversion.from.name, "UTF-16" | "UTF-32" | "UCS-2" | "UCS-4") {
            let order = if ready.starts_with(b"\xFF\xFE") { b"LE" } else { b"BE" };
            conversion.from =
                Encoding::named(&[conversion.from.name.as_bytes(), order].concat()).unwrap_or(conversion.from);
        }
        Ok(bytes)
    }
}
