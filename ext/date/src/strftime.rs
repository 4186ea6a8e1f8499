//! C's `strftime`, in the C locale.

use phpr_engine::prelude::*;

use crate::format;
use crate::moment::Moment;
use crate::timestamps::{local, universal};

fn append_conversion(text: &mut StrBuf, letter: u8, moment: &Moment) {
    let civil = moment.civil();
    let as_date = match letter {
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
        b'c' => return append_all(text, b"%a %b %e %T %Y", moment),
        b'C' => return write!(text, "{:02}", civil.year.div_euclid(100)),
        b'e' => return write!(text, "{:2}", civil.day),
        b'g' => return write!(text, "{:02}", civil.iso_week().0.rem_euclid(100)),
        b'j' => return write!(text, "{:03}", civil.day_of_year() + 1),
        b'k' => return write!(text, "{:2}", civil.hour),
        b'l' => return write!(text, "{:2}", (civil.hour + 11) % 12 + 1),
        b'U' => return write!(text, "{:02}", (civil.day_of_year() + 7 - civil.weekday()) / 7),
        b'W' => return write!(text, "{:02}", (civil.day_of_year() + 8 - civil.iso_weekday()) / 7),
        b'Y' => return write!(text, "{}", civil.year),
        _ => return text.append([b'%', letter]),
    };
    format::append(text, as_date.as_bytes(), moment, &civil);
}

fn append_all(text: &mut StrBuf, mut template: &[u8], moment: &Moment) {
    loop {
        template = match template {
            [b'%', b'E' | b'O', letter, rest @ ..] | [b'%', letter, rest @ ..] => {
                append_conversion(text, *letter, moment);
                rest
            }
            [] | [0, ..] => return,
            [byte, rest @ ..] => {
                text.push(*byte);
                rest
            }
        };
    }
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
