//! The `convert.iconv.*` stream filters, and the `ob_iconv_handler` output handler.

use alloc::boxed::Box;
use alloc::vec::Vec;

use phpr_engine::prelude::*;
use phpr_engine::runtime::Phase;
use phpr_ext_files::filter::{Filter, FilterFactory, Flush};
use phpr_ext_runtime::headers::{header, header_value};

use crate::convert::{Conversion, Piecewise};
use crate::{MAX_NAME, configured, conversion};

const PREFIX: &str = "convert.iconv.";

pub static EXTENSION: Extension = Extension {
    name: "iconv",
    functions: functions![ob_iconv_handler],
    provides: &[&FilterFactory { pattern: "convert.iconv.*", create }],
    ..Extension::EMPTY
};

struct Converter {
    names: [Str; 2],
    pieces: Piecewise,
}

/// The two encodings follow the prefix, with a slash or a dot between them.
fn create(_: &mut Vm, name: &Str, _: Option<&Value>) -> Option<Box<dyn Filter>> {
    let mut parts = name[PREFIX.len()..].splitn(2, |byte| b"/.".contains(byte)).filter(|part| part.len() < MAX_NAME);
    let names = [parts.next()?, parts.next()?].map(Str::new);
    Some(Box::new(Converter { pieces: Piecewise::new(Conversion::new(&names[0], &names[1])?), names }))
}

impl Filter for Converter {
    fn apply(&mut self, vm: &mut Vm, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>> {
        let [from, to] = &self.names;
        let complain = |_| {
            vm.function_warning(format_args!("iconv stream filter (\"{from}\"=>\"{to}\"): invalid multibyte sequence"))
        };
        self.pieces.feed(&input, flush == Flush::Close).map_err(complain).ok()
    }
}

#[derive(Default)]
struct Output(Option<Piecewise>);

/// A response of text gets the character set in its header.
fn announce(vm: &mut Vm, charset: &[u8]) {
    let content_type = header_value(vm, b"Content-Type").or_else(|| vm.ini("default_mimetype")).unwrap_or_default();
    let media = content_type.split(|&byte| byte == b';').next().unwrap_or_default();
    if media.to_ascii_lowercase().starts_with(b"text/") {
        let charset = charset.split(|&byte| byte == b'/').next().unwrap_or_default();
        header(vm, &Str::concat(&[b"Content-Type: ", media, b"; charset=", charset]), true, 0);
    }
}

#[php_function]
fn ob_iconv_handler(vm: &mut Vm, contents: &[u8], status: i64) -> Str {
    let phase = Phase::from_bits_truncate(status);
    // Once output has begun, its character set cannot change.
    if phase.contains(Phase::START) && vm.runtime.output.started_at.is_some() {
        vm.state::<Output>().0 = None;
    } else if phase.contains(Phase::START) {
        let [from, to] = ["internal_encoding", "output_encoding"].map(|kind| configured(vm, kind));
        announce(vm, &to);
        vm.state::<Output>().0 = conversion(vm, &from, &to).map(Piecewise::new);
    }
    let converted = vm.state::<Output>().0.as_mut().map(|pieces| pieces.feed(contents, phase.contains(Phase::FINAL)));
    converted.map_or(contents.into(), |result| result.map_err(|fault| fault.report(vm)).unwrap_or_default().into())
}
