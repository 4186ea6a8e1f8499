//! Keys that are the same for English words that sound alike.

use phpr_engine::prelude::*;

#[php_function(pure)]
fn soundex(string: &[u8]) -> StrBuf {
    /// For each letter: its digit, or `-` for one that only separates.
    const CODES: &[u8; 26] = b"-123-12--22455-12623-1-2-2";
    let (mut key, mut last) = (StrBuf::new(), 0);
    for letter in string.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_uppercase) {
        let code = CODES[usize::from(letter - b'A')];
        if key.is_empty() {
            key.push(letter);
        } else if code != last && code != b'-' && key.len() < 4 {
            key.push(code);
        }
        last = code;
    }
    key.repeat(b'0', 4 - key.len());
    key
}

/// The sound of the letter that `rest` starts with, and how many letters it takes. Both sides are in upper case.
fn sound<'a>(before: &[u8], rest: &'a [u8]) -> (&'a [u8], usize) {
    let back = |distance: usize| before.len().checked_sub(distance).map_or(0, |index| before[index]);
    let is_vowel = |letter: Option<&u8>| letter.is_some_and(|letter| b"AEIOU".contains(letter));
    let ends_at = |index: usize| !rest.get(index).is_some_and(u8::is_ascii_alphabetic);
    match rest {
        [b'B', ..] if back(1) == b'M' => (b"", 1),
        [b'C', b'I', b'A', ..] => (b"X", 2),
        [b'C', b'E' | b'I' | b'Y', ..] => (if back(1) == b'S' { b"" } else { b"S" }, 2),
        [b'C' | b'S', b'H', ..] => (b"X", 2),
        [b'C' | b'Q', ..] => (b"K", 1),
        [b'D', b'G', b'E' | b'I' | b'Y', ..] => (b"J", 2),
        [b'D', ..] => (b"T", 1),
        [b'G', b'H', ..] if b"BDH".contains(&back(3)) || back(4) == b'H' => (b"", 1),
        [b'G', b'H', ..] => (b"F", 2),
        [b'G', b'N', ..] if ends_at(2) || &rest[2..] == b"ED" => (b"", 1),
        [b'G', b'E' | b'I' | b'Y', ..] if back(1) != b'G' => (b"J", 1),
        [b'G', ..] => (b"K", 1),
        [b'H', ..] if b"CGPST".contains(&back(1)) => (b"", 1),
        [b'H' | b'W' | b'Y', ..] if is_vowel(rest.get(1)) => (&rest[..1], 1),
        [b'K', ..] if back(1) == b'C' => (b"", 1),
        [b'P', b'H', ..] | [b'V', ..] => (b"F", 1),
        [b'S' | b'T', b'I', b'O' | b'A', ..] => (b"X", 1),

        [b'T', b'H', ..] => (b"0", 2),
        [b'T', b'C', b'H', ..] => (b"", 1),
        [b'X', ..] => (b"KS", 1),
        [b'Z', ..] => (b"S", 1),
        [b'B' | b'F' | b'J'..=b'N' | b'P' | b'R'..=b'T', ..] => (&rest[..1], 1),
        _ => (b"", 1),
    }
}

#[php_function(pure)]
fn metaphone(vm: &mut Vm, string: &[u8], #[default(0)] max_phonemes: i64) -> Result<StrBuf> {
    if max_phonemes < 0 {
        return Err(vm.argument_error(2, "must be greater than or equal to 0"));
    }
    let word = string[..memchr::memchr(0, string).unwrap_or(string.len())].to_ascii_uppercase();
    let start = word.iter().position(u8::is_ascii_alphabetic).unwrap_or(word.len());
    let (first, len): (&[u8], _) = match &word[start..] {
        [b'A', b'E', ..] | [b'G' | b'K' | b'P', b'N', ..] | [b'W', b'R', ..] => (&word[start + 1..][..1], 2),
        [b'W', b'H' | b'A' | b'E' | b'I' | b'O' | b'U', ..] => (b"W", 2),
        [b'X', ..] => (b"S", 1),
        [b'A' | b'E' | b'I' | b'O' | b'U', ..] => (&word[start..][..1], 1),
        _ => (b"", 0),
    };
    let (mut key, mut position) = (StrBuf::new(), start + len);
    key.append(first);
    while position < word.len() && (max_phonemes == 0 || (key.len() as i64) < max_phonemes) {
        let (before, rest) = word.split_at(position);
        let (phonemes, len) =
            if before.last() == rest.first() && rest[0] != b'C' { (&b""[..], 1) } else { sound(before, rest) };
        key.append(phonemes);
        position += len;
    }
    Ok(key)
}
