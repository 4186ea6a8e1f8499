//! The text form of keys and certificates, and the files that hold it.

use phpr_engine::prelude::*;
use phpr_ext_files::basedir;
use phpr_ext_files::system::as_path;
use phpr_ext_strings::transfer::{base64_decode, base64_encode};

pub struct Block {
    pub label: String,
    /// The cipher's name and the IV in hexadecimal, if the block is encrypted in the traditional way.
    pub encryption: Option<(String, String)>,
    pub der: Vec<u8>,
}

pub fn blocks(text: &[u8]) -> impl Iterator<Item = Block> {
    let mut lines = text.split(|&byte| byte == b'\n').map(|line| String::from_utf8_lossy(line.trim_ascii_end()));
    std::iter::from_fn(move || {
        let label = lines.find_map(|line| {
            Some(line.trim_start_matches('\u{FEFF}').strip_prefix("-----BEGIN ")?.strip_suffix("-----")?.to_owned())
        })?;
        let (end, mut encryption, mut body) = (format!("-----END {label}-----"), None, String::new());
        loop {
            let line = lines.next()?;
            match line.split_once(": ") {
                _ if line == end => break,
                Some(("DEK-Info", info)) => {
                    encryption = info.split_once(',').map(|(name, iv)| (name.into(), iv.into()))
                }
                Some(_) => {}
                None => body.push_str(&line),
            }
        }
        Some(Block { label, encryption, der: base64_decode(body.as_bytes(), true)?.to_vec() })
    })
}

pub fn write(label: &str, der: &[u8]) -> Str {
    let mut text = StrBuf::new();
    writeln!(text, "-----BEGIN {label}-----");
    for line in base64_encode(der).chunks(64) {
        text.append(line);
        text.append(b"\n");
    }
    writeln!(text, "-----END {label}-----");
    text.finish()
}

fn without_scheme(path: &[u8]) -> &[u8] {
    path.strip_prefix(b"file://").unwrap_or(path)
}

/// To be asked of a path that a function is given. A refusal comes with a warning.
pub fn may_use(vm: &mut Vm, path: &[u8]) -> bool {
    basedir::allows_in_full(vm, without_scheme(path))
}

pub fn read_file(path: &[u8]) -> Option<Vec<u8>> {
    std::fs::read(as_path(without_scheme(path))).ok()
}

/// An argument is the text itself, or `file://` and the path to it.
pub fn text_of(vm: &mut Vm, argument: &Value) -> Option<Vec<u8>> {
    let text =
        vm.to_str(Some(argument).filter(|value| matches!(value.view(), View::Str(_) | View::Object(_)))?).ok()?;
    if text.starts_with(b"file://") { may_use(vm, &text).then(|| read_file(&text))? } else { Some(text.to_vec()) }
}

pub fn write_file(path: &[u8], text: &[u8]) -> bool {
    std::fs::write(as_path(without_scheme(path)), text).is_ok()
}
