//! Building a program, and being one.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use phpr_build::Program;
use phpr_engine::Vm;

use crate::options::{Action, Input, Options};
use crate::stdout;

pub fn build(vm: &mut Vm, options: &Options) -> u8 {
    let Action::Build(plan) = &options.action else { return 1 };
    phpr_build::build(vm, plan).map_err(|complaint| stdout::write_error(format!("phpr: {complaint}\n"))).is_err().into()
}

/// What the words mean to this executable. A built program whose image is bad ends here.
pub fn options(words: &[OsString]) -> Result<Options, String> {
    let Some(program) = Program::embedded() else { return Options::parse(words) };
    let program = program.unwrap_or_else(|reason| {
        let name = std::env::args_os().next().unwrap_or_default();
        stdout::write_error(format!("{}: cannot run: {reason}\n", name.display()));
        crate::exit_now(1)
    });
    let main = OsStr::from_bytes(program.main());
    let options = Options { input: Input::File(main.into()), arguments: words.to_vec(), ..Options::default() };
    Ok(Options { program: Some(program), ignores_settings_files: true, ..options })
}
