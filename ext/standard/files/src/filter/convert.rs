//! The `convert.` filters: base64 and quoted-printable.

use phpr_engine::prelude::*;
use phpr_ext_strings::transfer::{base64_decode, base64_encode};

use super::{Filter, Flush};

/// `None` for another name, or after a warning.
pub fn create(vm: &mut Vm, name: &[u8], params: Option<&Value>) -> Option<Box<dyn Filter>> {
    let name = name.to_ascii_lowercase();
    let coding = name.strip_prefix(b"convert.").filter(|rest| !rest.starts_with(b"iconv."))?;
    let Some(options) = params.map_or(Some(Array::new()), |params| params.as_array().cloned()) else {
        vm.function_warning(format_args!("Stream filter ({}): invalid filter parameter", Str::from(name)));
        return None;
    };
    let ending = options.get_named("line-break-chars").map(|ending| vm.to_str(ending.target())).transpose().ok()?;
    let width = options.get_named("line-length").map_or(0, |width| vm.to_int(width.target()).max(0) as usize);
    let lines = (width >= 4).then(|| Lines { width, used: 0, ending: ending.clone().unwrap_or("\r\n".into()) });
    let is_set = |name| options.get_named(name).is_some_and(|value| ops::is_truthy(value.target()));
    Some(match coding {
        b"base64-encode" => Box::new(Base64Encoder { held: Vec::new(), lines }),
        b"base64-decode" => Box::new(Base64Decoder::default()),
        b"quoted-printable-encode" => Box::new(QuotedEncoder {
            held: Vec::new(),
            lines,
            is_binary: is_set("binary"),
            encodes_first: is_set("force-encode-first"),
        }),
        b"quoted-printable-decode" => Box::new(QuotedDecoder { held: Vec::new(), ending }),
        _ => return None,
    })
}

struct Lines {
    width: usize,
    used: usize,
    ending: Str,
}

impl Lines {
    /// Counts `length` more bytes, on a new line if they and the `mark` that ends a line would not fit on this one.
    fn make_room(&mut self, output: &mut Vec<u8>, length: usize, mark: &[u8]) {
        if self.used + length + mark.len() > self.width {
            output.extend([mark, &self.ending].concat());
            self.used = 0;
        }
        self.used += length;
    }
}

/// Takes from `held` its whole groups of `size` bytes; all of it when flushing.
fn whole_groups(held: &mut Vec<u8>, size: usize, flush: Flush) -> Vec<u8> {
    held.drain(..if flush == Flush::No { held.len() / size * size } else { held.len() }).collect()
}

struct Base64Encoder {
    held: Vec<u8>,
    lines: Option<Lines>,
}

impl Filter for Base64Encoder {
    fn apply(&mut self, _vm: &mut Vm, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>> {
        self.held.extend(input);
        let (encoded, mut output) = (base64_encode(&whole_groups(&mut self.held, 3, flush)), Vec::new());
        let Some(lines) = &mut self.lines else { return Some(encoded.to_vec()) };
        for group in encoded.chunks(4) {
            lines.make_room(&mut output, 4, b"");
            output.extend(group);
        }
        Some(output)
    }
}

#[derive(Default)]
struct Base64Decoder(Vec<u8>);

impl Filter for Base64Decoder {
    fn apply(&mut self, vm: &mut Vm, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>> {
        self.0.extend(input.into_iter().filter(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte)));
        let groups = whole_groups(&mut self.0, 4, flush);
        let is_padded_early = self.0.iter().take(2).any(|&byte| byte == b'=');
        let decoded = base64_decode(&groups, true).filter(|_| !is_padded_early);
        if decoded.is_none() {
            self.0.clear();
            vm.function_warning("Stream filter (convert.base64-decode): invalid byte sequence");
        }
        decoded.map(|bytes| bytes.to_vec())
    }
}

fn blanks(text: &[u8]) -> usize {
    text.iter().take_while(|byte| b" \t".contains(byte)).count()
}

struct QuotedEncoder {
    /// What may be the start of a line's ending.
    held: Vec<u8>,
    lines: Option<Lines>,
    is_binary: bool,
    encodes_first: bool,
}

impl Filter for QuotedEncoder {
    fn apply(&mut self, _vm: &mut Vm, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>> {
        let (text, mut output) = ([std::mem::take(&mut self.held), input].concat(), Vec::new());
        let ending =
            self.lines.as_ref().map(|lines| lines.ending.clone()).filter(|end| !self.is_binary && !end.is_empty());
        let (mut rest, mut after_blanks) = (&text[..], &text[..]);
        while let Some(&byte) = rest.first() {
            if let (Some(ending), Some(lines)) = (&ending, &mut self.lines) {
                if let Some(after) = rest.strip_prefix(&ending[..]) {
                    output.extend(&ending[..]);
                    (rest, lines.used) = (after, 0);
                    continue;
                }
                if flush == Flush::No && ending.starts_with(rest) {
                    self.held = rest.to_vec();
                    break;
                }
            }
            if after_blanks.len() >= rest.len() {
                after_blanks = &rest[blanks(rest)..];
            }
            // PHP does not look at a piece's last byte, so a blank before it counts as ending a line.
            let seen = &after_blanks[..after_blanks.len().saturating_sub(1)];
            let is_plain = match byte {
                b' ' | b'\t' => {
                    !self.is_binary
                        && ending
                            .as_ref()
                            .is_none_or(|ending| ending.iter().zip(seen).any(|(wanted, next)| wanted != next))
                }
                b'=' => false,
                _ => {
                    byte.is_ascii_graphic()
                        && !(self.encodes_first && self.lines.as_ref().is_some_and(|at| at.used == 0))
                }
            };
            if let Some(lines) = &mut self.lines {
                lines.make_room(&mut output, if is_plain { 1 } else { 3 }, b"=");
            }
            if is_plain {
                output.push(byte)
            } else {
                output.extend(format!("={byte:02X}").bytes())
            }
            rest = &rest[1..];
        }
        Some(output)
    }
}

struct QuotedDecoder {
    /// An unfinished escape.
    held: Vec<u8>,
    ending: Option<Str>,
}

impl Filter for QuotedDecoder {
    fn apply(&mut self, vm: &mut Vm, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>> {
        let (text, mut output) = ([std::mem::take(&mut self.held), input].concat(), Vec::new());
        let endings = self.ending.as_ref().map_or(vec![&b"\r\n"[..], b"\n", b"\r"], |ending| vec![ending]);
        let (mut rest, digit) = (&text[..], |byte: &u8| char::from(*byte).to_digit(16));
        while let Some(sign) = memchr::memchr(b'=', rest) {
            output.extend(rest.split_off(..sign)?);
            let after = &rest[1 + blanks(&rest[1..])..];
            let is_cut = endings.iter().any(|end| end.len() > after.len() && end.starts_with(after))
                || matches!(rest, [_, high] if digit(high).is_some());
            if is_cut && flush != Flush::Close {
                self.held = rest.to_vec();
                return Some(output);
            }
            if let Some((high, low)) = rest.get(1).and_then(digit).zip(rest.get(2).and_then(digit)) {
                output.push((high * 16 + low) as u8);
                rest = &rest[3..];
            } else if let Some(next_line) = endings.iter().find_map(|end| after.strip_prefix(*end)) {
                rest = next_line;
            } else if is_cut {
                return Some(output);
            } else {
                vm.function_warning("Stream filter (convert.quoted-printable-decode): invalid byte sequence");
                return None;
            }
        }
        output.extend(rest);
        Some(output)
    }
}
