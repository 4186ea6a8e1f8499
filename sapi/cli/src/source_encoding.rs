//! `zend.multibyte`: scripts in one encoding, whose strings are wanted in another.

use std::borrow::Cow;

use phpr_charsets::{Encoding, UTF_8, pivot};
use phpr_compiler::{Multibyte, SyntaxOptions};
use phpr_engine::runtime::SourceEncodings;
use phpr_syntax::{Lexer, TokenKind};

/// UTF-32's come first, since its little-endian mark starts with UTF-16's.
const BYTE_ORDER_MARKS: [(&[u8], &str); 5] = [
    (b"\0\0\xFE\xFF", "UTF-32BE"),
    (b"\xFF\xFE\0\0", "UTF-32LE"),
    (b"\xFE\xFF", "UTF-16BE"),
    (b"\xFF\xFE", "UTF-16LE"),
    (b"\xEF\xBB\xBF", "UTF-8"),
];

type Filter = Box<dyn Fn(&[u8]) -> Vec<u8>>;

pub struct Conversion<'s> {
    /// What the lexer reads.
    pub text: Cow<'s, [u8]>,
    literal_filter: Option<Filter>,
}

fn convert(text: &[u8], from: &Encoding, to: &Encoding) -> Vec<u8> {
    let decoded = from.decode(text);
    let fitting = pivot::characters(&decoded).map(|character| character.filter(|&it| to.has(it)).unwrap_or('?'));
    to.encode(&fitting.collect::<String>()).into_owned()
}

/// Whether every ASCII byte is a character of its own. In Shift JIS, a backslash can be the second half of another.
fn suits_the_lexer(encoding: &Encoding) -> bool {
    let keeps_backslash = |lead| encoding.decode(&[lead, b'\\']).ends_with(b"\\");
    !encoding.has_shifts() && (0x80..=0xFF).chain([b'a']).all(keeps_backslash)
}

/// The first encoding that the `declare` statements at the start of `text` name.
fn declared_encoding(text: &[u8], syntax: &SyntaxOptions) -> Option<&'static Encoding> {
    use TokenKind::*;
    let belongs = |kind| {
        matches!(
            kind,
            Declare | OpenParen | Identifier | Assign | Integer | QuotedString | Comma | CloseParen | Semicolon
        )
    };
    let tokens =
        Lexer::new(text, syntax).filter(|token| !token.kind.is_trivia()).take_while(|token| belongs(token.kind));
    let words: Vec<_> = tokens.map(|token| token.text(text)).collect();
    words.windows(3).find_map(|directive| match directive {
        [name, b"=", [_, value @ .., _]] if name.eq_ignore_ascii_case(b"encoding") => Encoding::named(value),
        _ => None,
    })
}

impl<'s> Conversion<'s> {
    pub fn choose(text: &'s [u8], syntax: &SyntaxOptions, names: &SourceEncodings) -> Self {
        let marked =
            BYTE_ORDER_MARKS.iter().find_map(|(mark, name)| Some((text.strip_prefix(*mark)?, name.as_bytes())));
        let (text, candidates) = marked.unwrap_or((text, &names.script));
        let mut candidates =
            candidates.split(|&byte| byte == b',').filter_map(|name| Encoding::named(name.trim_ascii()));
        let assumed = candidates.clone().find(|encoding| encoding.is_valid(text)).or_else(|| candidates.next());
        let Some(script) = declared_encoding(text, syntax).or(assumed) else {
            return Conversion { text: text.into(), literal_filter: None };
        };
        let internal = Encoding::named(&names.internal).unwrap_or(script);
        let lexed = if suits_the_lexer(internal) { internal } else { &UTF_8 };
        Conversion {
            text: if lexed.name == script.name { text.into() } else { convert(text, script, lexed).into() },
            literal_filter: (lexed.name != internal.name)
                .then(|| Box::new(move |text: &[u8]| convert(text, lexed, internal)) as Filter),
        }
    }

    pub fn multibyte(&self) -> Multibyte<'_> {
        Multibyte {
            is_encoding: |name| Encoding::named(name).is_some(),
            literal_filter: self.literal_filter.as_deref(),
        }
    }
}
