//! The lines of a pool file.

#[derive(PartialEq, Debug)]
pub enum Line<'a> {
    Blank,
    Section(&'a str),
    Directive { name: &'a str, value: Text },
}

#[derive(PartialEq, Debug)]
pub struct Text {
    /// Without its quotes, and with `${NAME}` replaced.
    pub plain: String,
    /// With them, and without the comment.
    pub written: String,
}

/// A file's lines, whichever way they end.
pub fn lines(bytes: &[u8]) -> Result<Vec<String>, &'static str> {
    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
        return Err("the file is in UTF-16; save it as UTF-8");
    }
    let text = String::from_utf8_lossy(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes));
    Ok(text.replace("\r\n", "\n").split(['\n', '\r']).map(String::from).collect())
}

fn is_comment(text: &str) -> bool {
    text.trim_start().chars().next().is_none_or(|first| matches!(first, ';' | '#'))
}

/// `rest` starts after `${`. Gives the value, and what follows the brace.
fn variable(rest: &str) -> Result<(String, &str), &'static str> {
    let (inside, after) = rest.split_once('}').ok_or("a ${ is not closed")?;
    let (name, fallback) = inside.split_once(":-").unwrap_or((inside, ""));
    Ok((std::env::var(name).unwrap_or_else(|_| fallback.into()), after))
}

fn text(value: &str) -> Result<Text, &'static str> {
    let (mut plain, mut rest, mut quote) = (String::new(), value, None);
    // Spaces at the end count only inside quotes.
    let mut kept = 0;
    while let Some(character) = rest.chars().next() {
        let mut after = &rest[character.len_utf8()..];
        match (character, quote) {
            (';', None) => break,
            ('#', None) if kept < plain.len() => break,
            ('"' | '\'', None) => quote = Some(character),
            (_, Some(open)) if character == open => quote = None,
            ('\\', Some('"')) if after.starts_with(['"', '\\']) => {
                plain.push_str(&after[..1]);
                after = &after[1..];
            }
            ('$', None | Some('"')) if after.starts_with('{') => {
                let replacement;
                (replacement, after) = variable(&after[1..])?;
                plain.push_str(&replacement);
            }
            _ => plain.push(character),
        }
        if quote.is_some() || !character.is_whitespace() {
            kept = plain.len();
        }
        rest = after;
    }
    plain.truncate(kept);
    let written = value[..value.len() - rest.len()].trim_end().into();
    if quote.is_some() { Err("a quote is not closed") } else { Ok(Text { plain, written }) }
}

pub fn parse(line: &str) -> Result<Line<'_>, &'static str> {
    let line = line.trim();
    if is_comment(line) {
        return Ok(Line::Blank);
    }
    if line.contains('\0') {
        return Err("there is a NUL byte");
    }
    if let Some(rest) = line.strip_prefix('[') {
        let (name, _) = rest.split_once(']').filter(|(_, after)| is_comment(after)).ok_or("expected [name]")?;
        return Ok(Line::Section(name.trim().trim_matches(['"', '\''])));
    }
    let (name, value) = line.split_once('=').ok_or("expected name = value")?;
    Ok(Line::Directive { name: name.trim_end(), value: text(value.trim_start())? })
}
