//! Saying which of PHP's extensions a script needed, when this build lacks it.
//!
//! The script sees PHP's own error. It may catch that and do without, so the note is given only if it then fails.

use std::cell::RefCell;

use phpr_engine::runtime::NameKind;

use crate::extensions::EXTENSIONS;
use crate::stdout;

/// `extension: functions | classes | constants`, where a name that ends in `*` is a prefix.
const NAMES: &str = include_str!("absent_extensions.txt");

thread_local! {
    /// Each extension once, with the first thing that was wanted of it.
    static WANTED: RefCell<Vec<(&'static str, String)>> = const { RefCell::new(Vec::new()) };
}

fn extension_of(kind: NameKind, name: &str) -> Option<&'static str> {
    let name = if kind == NameKind::Constant { name.to_owned() } else { name.to_ascii_lowercase() };
    let fit = |pattern: &str| match pattern.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix).then_some(prefix.len()),
        None => (name == pattern).then_some(usize::MAX),
    };
    let fits = NAMES.lines().filter_map(|line| {
        let (extension, lists) = line.split_once(':')?;
        Some((lists.split('|').nth(kind as usize)?.split_whitespace().filter_map(fit).max()?, extension))
    });
    fits.max().map(|(_, extension)| extension)
}

pub fn note(kind: NameKind, name: &[u8]) {
    let name = String::from_utf8_lossy(name);
    // A function or a constant that is not in the script's namespace is looked for outside it.
    let name =
        if kind == NameKind::Class { name.trim_start_matches('\\') } else { name.rsplit('\\').next().unwrap_or("") };
    let is_absent = |extension: &&str| !EXTENSIONS.iter().any(|table| table.name.eq_ignore_ascii_case(extension));
    let Some(extension) = extension_of(kind, name).filter(is_absent) else { return };
    WANTED.with_borrow_mut(|wanted| {
        if !wanted.iter().any(|&(known, _)| known == extension) {
            wanted.push((extension, format!("{name}{}", if kind == NameKind::Function { "()" } else { "" })));
        }
    });
}

pub fn explain_failure() {
    for (extension, name) in WANTED.take() {
        stdout::write_error(format!("phpr: {name} belongs to PHP's {extension} extension, which this build lacks\n"));
    }
}
