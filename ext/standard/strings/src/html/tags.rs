//! `strip_tags`.

use phpr_engine::prelude::*;

use crate::bytes;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Text,
    Tag,
    Php,
    Declaration,
    Comment,
}

/// Whether `<name>` is in the list, for a whole tag such as `</Name id=1>`.
fn is_allowed(tag: &[u8], allowed: &[u8]) -> bool {
    let mut normal = StrBuf::new();
    for (index, &byte) in tag.iter().enumerate() {
        match byte {
            b'>' => break,
            _ if ops::is_space(byte) && normal.iter().any(|&byte| byte != b'<') => break,
            _ if ops::is_space(byte) => {}
            b'/' if tag[..index].ends_with(b"<") || tag[index + 1..].starts_with(b">") => {}
            _ => normal.push(byte.to_ascii_lowercase()),
        }
    }
    normal.push(b'>');
    bytes::find(allowed, &normal).is_some()
}

/// `allowed` is a list such as `<a><b>`, in lower case.
pub fn strip(text: &[u8], allowed: &[u8]) -> Str {
    let (mut plain, mut tag) = (StrBuf::with_capacity(text.len()), StrBuf::new());
    let (mut place, mut quote, mut php_quote, mut is_xml) = (Place::Text, None, None, false);
    let (mut depth, mut parentheses) = (0usize, 0isize);
    for (index, &byte) in text.iter().enumerate() {
        let before = &text[..index];
        let follows =
            |word: &[u8]| before.len() > word.len() && before[index - word.len()..].eq_ignore_ascii_case(word);
        let opens_nothing = || text.get(index + 1).copied().is_some_and(ops::is_space);
        let toggled = |quote: Option<u8>| if quote.is_none() { Some(byte) } else { quote.filter(|&open| open != byte) };
        match (place, byte) {
            (_, 0) => {}
            (Place::Text, b'<') if !opens_nothing() => {
                (place, php_quote) = (Place::Tag, None);
                tag.push(byte);
            }
            (Place::Text | Place::Tag | Place::Php | Place::Declaration, b'>') if depth > 0 => depth -= 1,
            (Place::Text, _) => plain.push(byte),
            (_, b'<' | b'>') if quote.is_some() => {}
            (Place::Tag, b'<') if !opens_nothing() => depth += 1,
            (Place::Tag, b'>') if is_xml && before.ends_with(b"-") => {}
            (Place::Tag, b'>') => {
                (place, is_xml) = (Place::Text, false);
                tag.push(byte);
                if !allowed.is_empty() && is_allowed(&tag, allowed) {
                    plain.append(&*tag);
                }
                tag.truncate(0);
            }
            (Place::Tag, b'!') if before.ends_with(b"<") => place = Place::Declaration,
            (Place::Tag, b'?') if before.ends_with(b"<") => (place, parentheses) = (Place::Php, 0),
            (Place::Tag, _) => {
                quote = if matches!(byte, b'"' | b'\'') { toggled(quote) } else { quote };
                tag.push(byte);
            }
            (Place::Php, b'(') if php_quote.is_none() => parentheses += 1,
            (Place::Php, b')') if php_quote.is_none() => parentheses -= 1,
            (Place::Php, b'>') if parentheses != 0 || php_quote == Some(b'"') || !before.ends_with(b"?") => {}
            (Place::Comment, b'>') if !before.ends_with(b"--") => {}
            (_, b'>') => {
                place = Place::Text;
                tag.truncate(0);
            }
            (Place::Php | Place::Declaration, b'"' | b'\'') if !before.ends_with(b"\\") => {
                (quote, php_quote) = (toggled(quote), Some(byte).filter(|_| php_quote != Some(byte)));
            }
            (Place::Php, b'l' | b'L') if follows(b"<?xm") => (place, is_xml) = (Place::Tag, true),
            (Place::Declaration, b'-') if before.ends_with(b"!-") => place = Place::Comment,
            (Place::Declaration, b'e' | b'E') if follows(b"doctyp") => place = Place::Tag,
            _ => {}
        }
    }
    plain.finish()
}

#[php_function(pure)]
fn strip_tags(vm: &mut Vm, string: &[u8], #[ty("array|string")] allowed_tags: Option<&Value>) -> Result<Str> {
    let mut allowed = StrBuf::new();
    match allowed_tags.map(Value::view) {
        Some(View::Str(list)) => allowed.append(list),
        Some(View::Array(names)) => {
            for name in names.values() {
                allowed.append(Str::concat(&[b"<", &vm.to_str(name)?, b">"]));
            }
        }
        _ => {}
    }
    allowed.make_ascii_lowercase();
    Ok(strip(string, &allowed))
}
