//! A script's own command-line options.

use alloc::vec::Vec;

use phpr_engine::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Argument {
    None,
    Required,
    /// Only when it is attached to the option.
    Optional,
}

fn argument_after(marks: &[u8]) -> Argument {
    match marks {
        [b':', b':', ..] => Argument::Optional,
        [b':', ..] => Argument::Required,
        _ => Argument::None,
    }
}

fn short_option(spec: &[u8], letter: u8) -> Option<Argument> {
    let index = spec.iter().position(|&known| known == letter && letter.is_ascii_alphanumeric())?;
    Some(argument_after(&spec[index + 1..]))
}

fn long_option(specs: &[Str], name: &[u8]) -> Option<Argument> {
    let mut marks = specs.iter().filter_map(|spec| spec.strip_prefix(name));
    marks.find(|marks| matches!(*marks, b"" | b":" | b"::")).map(argument_after)
}

/// An option that comes again collects its values in a list.
fn record(found: &mut Array, name: &[u8], value: Option<&[u8]>) {
    let (name, value) = (Str::new(name), value.map_or(Value::FALSE, Value::from));
    let Some(earlier) = found.get_mut(KeyRef::normalized(&name)) else {
        return found.set(KeyRef::normalized(&name), value);
    };
    let mut all = earlier.as_array().cloned().unwrap_or_else(|| Array::from_iter([earlier.clone()]));
    all.push(value);
    earlier.set(all.into());
}

fn texts_of(vm: &mut Vm, values: &Array) -> Result<Vec<Str>> {
    values.values().map(|value| vm.to_str(value.target())).collect()
}

#[php_function]
fn getopt(
    vm: &mut Vm,
    short_options: &[u8],
    #[default([])] long_options: &Array,
    rest_index: Option<&Ref>,
) -> Result<OrFalse<Array>> {
    let from_server =
        vm.global(&static_str!("_SERVER")).and_then(|server| server.target().as_array()?.get_named("argv").cloned());
    let argv = from_server.or_else(|| vm.global(&static_str!("argv"))).and_then(|argv| argv.copied().into_array());
    let Some(argv) = argv else { return Ok(None) };
    let (words, long_options) = (texts_of(vm, &argv)?, texts_of(vm, long_options)?);
    let (mut rest, mut found) = (words.get(1..).unwrap_or_default(), Array::new());
    while let Some(word) = rest.first().and_then(|word| word.strip_prefix(b"-")).filter(|word| !word.is_empty()) {
        rest = &rest[1..];
        let mut take = |name: &[u8], argument, attached: Option<&[u8]>| match (argument, attached) {
            (Argument::None, _) => record(&mut found, name, None),
            (Argument::Required, None) => {
                rest.split_off_first().into_iter().for_each(|next| record(&mut found, name, Some(next)))
            }
            _ => record(&mut found, name, attached),
        };
        match word.strip_prefix(b"-") {
            Some(b"") => break,
            Some(long) => {
                let mut parts = long.splitn(2, |&byte| byte == b'=');
                let name = parts.next().unwrap_or_default();
                if let Some(argument) = long_option(&long_options, name) {
                    take(name, argument, parts.next());
                }
            }
            None => {
                for (index, &letter) in word.iter().enumerate() {
                    let Some(argument) = short_option(short_options, letter) else { continue };
                    let attached = Some(&word[index + 1..]).filter(|text| !text.is_empty());
                    take(&[letter], argument, attached.map(|text| text.strip_prefix(b"=").unwrap_or(text)));
                    if argument != Argument::None {
                        break;
                    }
                }
            }
        }
    }
    if let Some(rest_index) = rest_index {
        vm.assign_reference(rest_index, (words.len() - rest.len()).max(1).into())?;
    }
    Ok(Some(found))
}
