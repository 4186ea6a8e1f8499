//! From logical to visual order, for text in ISO-8859-8.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

fn is_hebrew(byte: u8) -> bool {
    (224..=250).contains(&byte)
}

fn is_newline(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn mirrored(byte: u8) -> u8 {
    const PAIRS: &[u8] = b"()[]<>\\/{}";
    PAIRS.iter().position(|&other| other == byte).map_or(byte, |index| PAIRS[index ^ 1])
}

/// The whole text backwards, except that each run in another script keeps its order.
fn reversed(text: &[u8]) -> Vec<u8> {
    let is_neutral = |byte: u8| is_blank(byte) || byte.is_ascii_punctuation();
    let (mut forwards, mut in_hebrew) = (Vec::with_capacity(text.len()), is_hebrew(text[0]));
    while forwards.len() < text.len() {
        // The first byte belongs to the first run, whatever it is.
        let (start, from) = (forwards.len(), forwards.len().max(1));
        let run = |accepts: &dyn Fn(u8) -> bool| from + text[from..].iter().take_while(|&&byte| accepts(byte)).count();
        if in_hebrew {
            let end = run(&|byte| is_hebrew(byte) || is_neutral(byte) || byte == b'\n');
            forwards.extend(text[start..end].iter().copied().map(mirrored));
        } else {
            let mut end = run(&|byte| !is_hebrew(byte) && byte != b'\n');
            while end > start + 1 && is_neutral(text[end - 1]) && !b"/-".contains(&text[end - 1]) {
                end -= 1;
            }
            forwards.extend(text[start..end].iter().rev());
        }
        in_hebrew = !in_hebrew;
    }
    forwards.reverse();
    forwards
}

#[php_function(pure)]
fn hebrev(string: &[u8], #[default(0)] max_chars_per_line: i64) -> StrBuf {
    let mut visual = StrBuf::with_capacity(string.len());
    let Some(mut last) = string.len().checked_sub(1) else { return visual };
    let mut text = reversed(string);
    // The lines are in reverse order too, so they are taken from the end.
    loop {
        let (mut first, mut count) = (last, 0);
        while (max_chars_per_line == 0 || count < max_chars_per_line) && first > 0 {
            (first, count) = (first - 1, count + 1);
            if is_newline(text[first]) {
                let more = text[..first].iter().rev().take_while(|&&byte| is_newline(byte)).count();
                (first, count) = (first - more, count + more as i64);
                break;
            }
        }
        if max_chars_per_line != 0 && count >= max_chars_per_line {
            first += text[first..last].iter().position(|&byte| is_blank(byte) || is_newline(byte)).unwrap_or(0);
        }
        if is_blank(text[first]) {
            text[first] = b'\n';
        }
        let line = &text[first..=last];
        let (ending, words) = line.split_at(line.iter().take_while(|&&byte| is_newline(byte)).count());
        visual.append(words);
        visual.append(ending);
        let Some(next) = first.checked_sub(1) else { return visual };
        last = next;
    }
}
