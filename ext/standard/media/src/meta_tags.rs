//! The `<meta>` tags in a page's head.

use phpr_engine::prelude::*;

use crate::source::Source;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    Sign(u8),
    Word(&'a [u8]),
    Quoted(&'a [u8]),
}

fn next_token<'a>(rest: &mut &'a [u8]) -> Option<Token<'a>> {
    let start = rest.iter().position(|byte| !b"\n\r\t".contains(byte))?;
    let text = &rest[start..];
    let until = |stops: &dyn Fn(&u8) -> bool| 1 + text[1..].iter().take_while(|byte| !stops(byte)).count();
    let (token, length) = match text[0] {
        quote @ (b'"' | b'\'') => {
            // An angle bracket shows that it was only an apostrophe.
            let end = until(&|byte| [quote, b'<', b'>'].contains(byte));
            (Token::Quoted(&text[1..end]), end + usize::from(text.get(end) == Some(&quote)))
        }
        first if first.is_ascii_alphanumeric() => {
            let end = until(&|byte| !byte.is_ascii_alphanumeric() && !b"-_.:".contains(byte));
            (Token::Word(&text[..end]), end)
        }
        sign => (Token::Sign(sign), 1),
    };
    *rest = &text[length..];
    Some(token)
}

#[derive(Default)]
struct Tag<'a> {
    is_meta: bool,
    /// Whether the attribute that awaits its value is `name`, and not `content`.
    awaits_name: Option<bool>,
    name: Option<&'a [u8]>,
    content: &'a [u8],
}

fn tags_of(mut page: &[u8]) -> Array {
    let (mut tags, mut tag, mut last, mut is_in_tag) = (Array::new(), Tag::default(), Token::Sign(0), false);
    while let Some(token) = next_token(&mut page) {
        match (last, token, tag.awaits_name) {
            (Token::Sign(b'<'), Token::Word(word), _) => tag.is_meta = word.eq_ignore_ascii_case(b"meta"),
            (Token::Sign(b'/'), Token::Word(word), _) if is_in_tag && word.eq_ignore_ascii_case(b"head") => break,
            (Token::Sign(b'='), Token::Word(value) | Token::Quoted(value), Some(is_name)) => {
                if is_name {
                    tag.name = Some(value)
                } else {
                    tag.content = value
                }
                tag.awaits_name = None;
            }
            (_, Token::Word(word), _) if tag.is_meta => match &word.to_ascii_lowercase()[..] {
                b"name" => tag.awaits_name = Some(true),
                b"content" => tag.awaits_name = Some(false),
                _ => {}
            },
            (_, Token::Sign(b'<'), awaited) => {
                if awaited.is_some() {
                    tag = Tag { is_meta: tag.is_meta, ..Tag::default() };
                }
                is_in_tag = true;
            }
            (_, Token::Sign(b'>'), _) => {
                if let Some(name) = tag.name {
                    let plain =
                        |byte: &u8| if b".\\+*?[^]$() ".contains(byte) { b'_' } else { byte.to_ascii_lowercase() };
                    tags.set(KeyRef::normalized(&Vec::from_iter(name.iter().map(plain)).into()), tag.content);
                }
                (tag, is_in_tag) = (Tag::default(), false);
            }
            _ => {}
        }
        last = token;
    }
    tags
}

#[php_function]
fn get_meta_tags(vm: &mut Vm, filename: &[u8], #[default(false)] use_include_path: bool) -> Result<OrFalse<Array>> {
    Ok(Source::open(vm, 1, filename, use_include_path)?.map(|mut page| tags_of(page.at_most(0, usize::MAX))))
}
