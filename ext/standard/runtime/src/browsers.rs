//! `get_browser`: what a `browscap.ini` says about a user agent.

use alloc::vec::Vec;

use phpr_engine::NameTable;
use phpr_engine::prelude::*;

use crate::ini_syntax::{self, Mode, Statement};

const DEFAULT_SECTION: &str = "default browser capability settings";

struct Section {
    /// As it was written.
    pattern: Str,
    parent: Option<Str>,
    properties: Vec<(Str, Str)>,
}

/// By pattern, in lower case.
#[derive(Default)]
struct Sections(Option<NameTable<Section>>);

fn normalized(value: Str) -> Str {
    match &value.to_lowercase()[..] {
        b"on" | b"yes" | b"true" => "1".into(),
        b"no" | b"off" | b"none" | b"false" => Str::empty(),
        _ => value,
    }
}

fn load(vm: &mut Vm, path: &Str) -> Option<NameTable<Section>> {
    let text = vm.host.read_file(path);
    let complain = |_| vm.warning(format_args!("Cannot open \"{path}\" for reading"));
    let (text, mut sections) = (text.map_err(complain).ok()?, Vec::new());
    let outcome = ini_syntax::read(vm, &text, path, Mode::Raw, |_, statement| match (statement, sections.last_mut()) {
        (Statement::Section(pattern), _) => sections.push(Section { pattern, parent: None, properties: Vec::new() }),
        (Statement::Entry { name, value, .. }, Some(section)) => {
            match (name.to_lowercase(), normalized(value.as_str().cloned().unwrap_or_default())) {
                (name, value) if name == "parent" => section.parent = Some(value),
                property => section.properties.push(property),
            }
        }
        (_, None) => {}
    });
    outcome.unwrap_or_else(|error| vm.warning(error));
    Some(sections.into_iter().map(|section| (section.pattern.to_lowercase(), section)).collect())
}

/// With `*` and `?` as wildcards.
fn matches(pattern: &[u8], text: &[u8]) -> bool {
    let (mut wanted, mut at, mut last_star) = (0, 0, None);
    while at < text.len() {
        (wanted, at) = match (pattern.get(wanted), last_star) {
            (Some(b'*'), _) => *last_star.insert((wanted + 1, at)),
            (Some(&byte), _) if byte == b'?' || byte == text[at] => (wanted + 1, at + 1),
            (_, Some((after, from))) => *last_star.insert((after, from + 1)),
            (_, None) => return false,
        };
    }
    pattern[wanted..].iter().all(|&byte| byte == b'*')
}

fn regex_of(pattern: &[u8]) -> Str {
    let mut regex = StrBuf::new();
    regex.append("~^");
    for byte in pattern.to_ascii_lowercase() {
        match byte {
            b'?' => regex.push(b'.'),
            b'*' => regex.append(".*"),
            b'.' | b'\\' | b'(' | b')' | b'~' | b'+' => regex.append([b'\\', byte]),
            _ => regex.push(byte),
        }
    }
    regex.append("$~");
    regex.finish()
}

fn describe(sections: &NameTable<Section>, agent: &Str) -> Option<Array> {
    let matching = sections.iter().filter(|(pattern, _)| matches(pattern, agent));
    let fixed_bytes = |pattern: &Str| pattern.iter().filter(|byte| !b"*?".contains(byte)).count();
    let closest = || matching.rev().max_by_key(|(pattern, _)| fixed_bytes(pattern)).map(|(_, section)| section);
    let found = sections.get(agent).or_else(closest).or_else(|| sections.get(&Str::from(DEFAULT_SECTION)))?;
    let mut description = Array::new();
    description.set_named("browser_name_regex", regex_of(&found.pattern));
    description.set_named("browser_name_pattern", &found.pattern);
    if let Some(parent) = &found.parent {
        description.set_named("parent", parent);
    }
    // The limit ends a ring of parents.
    let line = core::iter::successors(Some(found), |section| sections.get(&section.parent.as_ref()?.to_lowercase()));
    for (name, value) in line.take(sections.len()).flat_map(|section| &section.properties) {
        if description.get(name).is_none() {
            description.set(name, value);
        }
    }
    Some(description)
}

#[php_function(returns = "object|array|false")]
fn get_browser(vm: &mut Vm, user_agent: Option<&Str>, #[default(false)] return_array: bool) -> Result<Value> {
    let Some(path) = vm.ini("browscap").filter(|path| !path.is_empty()) else {
        vm.function_warning("browscap ini directive not set");
        return Ok(Value::FALSE);
    };
    let of_request = |server: Value| server.as_array()?.get_named("HTTP_USER_AGENT")?.target().as_str().cloned();
    let Some(agent) = user_agent.cloned().or_else(|| vm.global(&static_str!("_SERVER")).and_then(of_request)) else {
        vm.function_warning("HTTP_USER_AGENT variable is not set, cannot determine user agent name");
        return Ok(Value::FALSE);
    };
    if vm.state::<Sections>().0.is_none() {
        vm.state::<Sections>().0 = load(vm, &path);
    }
    match vm.state::<Sections>().0.as_ref().and_then(|sections| describe(sections, &agent.to_lowercase())) {
        Some(description) if return_array => Ok(description.into()),
        Some(description) => vm.to_object(&description.into()).map(Value::from),
        None => Ok(Value::FALSE),
    }
}
