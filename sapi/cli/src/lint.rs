//! `-l`: compiling scripts, and running none.

use std::os::unix::ffi::OsStrExt;

use phpr_engine::Vm;
use phpr_engine::runtime::SourceKind;
use phpr_engine::value::Str;

use crate::options::{Input, Options};
use crate::run::{FAILURE, STDIN_NAME, read_file, read_stdin};
use crate::stdout;

fn lint_source(vm: &mut Vm, name: &Str, text: &[u8], kind: SourceKind) -> u8 {
    let is_valid = vm.compile(text, name, kind).and_then(|_| vm.release_diagnostics()).is_ok();
    vm.finish_unwinding();
    let verdict: &[u8] = if is_valid { b"No syntax errors detected in " } else { b"Errors parsing " };
    stdout::write(&[verdict, name, b"\n"].concat());
    if is_valid { 0 } else { 255 }
}

pub fn run(vm: &mut Vm, options: &Options) -> u8 {
    let first = match &options.input {
        Input::File(path) => path,
        Input::Code(code) => return lint_source(vm, &"Command line code".into(), code.as_bytes(), SourceKind::Eval),
        Input::Stdin | Input::EachLine(_) => {
            return read_stdin().map_or(FAILURE, |text| lint_source(vm, &STDIN_NAME.into(), &text, SourceKind::File));
        }
    };
    let lint_file = |path: &std::ffi::OsString| {
        let name = Str::new(path.as_bytes());
        read_file(vm, path).map_or(FAILURE, |(_, text)| lint_source(vm, &name, &text, SourceKind::File))
    };
    std::iter::once(first).chain(&options.arguments).map(lint_file).max().unwrap_or(0)
}
