//! C's `strftime`, in the C locale.

use phpr_engine::prelude::*;

use crate::format;
use crate::moment::Moment;
use crate::timestamps::{local, universal};

/// The `date` format that a conversion stands for.
fn as_date(letter: u8) -> Option<&'static str> {
    Some(match letter {
        b'a' => "D",
        b'A' => "l",
        b'b' | b'h' => "M",
        b'B' => "F",
        b'd' => "d",
        b'D' | b'x' => "m/d/y",
        b'F' => "Y-m-d",
        b'G' => "o",
        b'H' => "H",
        b'I' => "h",
        b'm' => "m",
        b'M' => "i",
        b'n' => "\n",
        b'p' => "A",
        b'P' => "a",
        b'r' => "h:i:s A",
        b'R' => "H:i",
        b's' => "U",
        b'S' => "s",
        b't' => "\t",
        b'T' | b'X' => "H:i:s",
        b'u' => "N",
        b'V' => "W",
        b'w' => "w",
        b'y' => "y",
        b'z' => "O",
        b'Z' => "T",
        b'%' => "%",
        _ => return None,
    })
}

/// `None` if there is no such conversion.
fn append_conversion(text: &mut StrBuf, letter: u8, moment: &Moment) -> Option<()> {
    let civil = moment.civil();
    match letter {
        b'c' => append_all(text, b"%a %b %e %T %Y", moment),
        b'C' => write!(text, "{:02}", civil.year.div_euclid(100)),
        b'e' => write!(text, "{:2}", civil.day),
        b'g' => write!(text, "{:02}", civil.iso_week().0.rem_euclid(100)),
        b'j' => write!(text, "{:03}", civil.day_of_year() + 1),
        b'k' => write!(text, "{:2}", civil.hour),
        b'l' => write!(text, "{:2}", (civil.hour + 11) % 12 + 1),
        b'U' => write!(text, "{:02}", (civil.day_of_year() + 7 - civil.weekday()) / 7),
        b'W' => write!(text, "{:02}", (civil.day_of_year() + 8 - civil.iso_weekday()) / 7),
        b'Y' => write!(text, "{}", civil.year),
        _ => format::append(text, as_date(letter)?.as_bytes(), moment, &civil),
    }
    Some(())
}

/// Applies the GNU C library's flags, and a least width, to what a conversion gave.
fn append_styled(text: &mut StrBuf, plain: &[u8], flags: &[u8], width: usize) {
    let is_number = plain.trim_ascii_start().iter().all(u8::is_ascii_digit);
    let padding = flags.iter().rfind(|flag| b"-_0".contains(flag));
    let digits = plain.iter().position(|byte| !b" 0".contains(byte)).unwrap_or(plain.len().saturating_sub(1));
    let (body, usual) = match is_number {
        true => (&plain[digits..], if plain.starts_with(b" ") { b' ' } else { b'0' }),
        false => (plain, b' '),
    };
    let (filler, width) = match padding {
        Some(b'-') => (b' ', width),
        Some(b'_') => (b' ', width.max(plain.len())),
        _ => (padding.copied().unwrap_or(usual), width.max(plain.len())),
    };
    text.repeat(filler, width.saturating_sub(body.len()));
    match (flags.contains(&b'^'), flags.contains(&b'#')) {
        (_, true) if !body.iter().any(u8::is_ascii_lowercase) => text.append(body.to_ascii_lowercase()),
        (false, false) => text.append(body),
        _ => text.append(body.to_ascii_uppercase()),
    }
}

fn append_all(text: &mut StrBuf, template: &[u8], moment: &Moment) {
    /// PHP gives up on a result that outgrows its buffer, long before this.
    const WIDEST: i64 = 1 << 16;
    let mut template = template.split(|&byte| byte == 0).next().unwrap_or_default();
    while let Some(start) = template.iter().position(|&byte| byte == b'%') {
        text.append(&template[..start]);
        let mut rest = &template[start + 1..];
        let mut take = |among: &[u8]| {
            rest.split_off(..rest.iter().take_while(|byte| among.contains(byte)).count()).unwrap_or_default()
        };
        let (flags, width, _) = (take(b"-_0^#"), take(b"0123456789"), take(b"EO"));
        let mut plain = StrBuf::new();
        match rest.split_off_first().and_then(|&letter| append_conversion(&mut plain, letter, moment)) {
            Some(()) => append_styled(text, &plain, flags, ops::str_to_int(width).min(WIDEST) as usize),
            None => text.append(&template[start..template.len() - rest.len()]),
        }
        template = rest;
    }
    text.append(template);
}

fn render(template: &[u8], moment: &Moment) -> Option<Str> {
    let mut text = StrBuf::new();
    append_all(&mut text, template, moment);
    (!text.is_empty()).then(|| text.finish())
}

#[php_function(deprecated(since = "8.1", message = "use IntlDateFormatter::format() instead"))]
fn strftime(vm: &mut Vm, format: &[u8], timestamp: Option<i64>) -> OrFalse<Str> {
    render(format, &local(vm, timestamp))
}

#[php_function(deprecated(since = "8.1", message = "use IntlDateFormatter::format() instead"))]
fn gmstrftime(vm: &mut Vm, format: &[u8], timestamp: Option<i64>) -> OrFalse<Str> {
    render(format, &universal(vm, timestamp))
}
