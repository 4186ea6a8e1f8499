//! Building a program, and being one.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use phpr_build::Program;
use phpr_engine::Vm;
use phpr_server::Arguments;

use crate::options::{Action, Input, Options};
use crate::stdout;

pub fn build(vm: &mut Vm, options: &Options) -> u8 {
    let Action::Build(plan) = &options.action else { return 1 };
    phpr_build::build(vm, plan).map_err(|complaint| stdout::write_error(format!("phpr: {complaint}\n"))).is_err().into()
}

fn refuse(complaint: &str) -> ! {
    stdout::write_error(format!("{}: {complaint}\n", std::env::args_os().next().unwrap_or_default().display()));
    crate::exit_now(1)
}

fn server_options(program: Program, words: &[OsString]) -> Result<Options, String> {
    let mut options = Options::parse(words)?;
    if options.action != Action::Serve {
        return Err(
            "this is a server; give it -S <host:port> or --fpm <address>, with any of phpr's options for those".into(),
        );
    }
    let Arguments { document_root, router, .. } = &mut options.server;
    for path in [&mut *document_root, &mut *router].into_iter().flatten() {
        *path = program.locate(path);
    }
    let main = Path::new(OsStr::from_bytes(program.main()));
    if document_root.is_none() && router.is_none() && !main.ends_with("index.php") {
        *router = Some(main.into());
    }
    *document_root = document_root.take().or(main.parent().map(Path::to_owned));
    Ok(options)
}

/// Decoding a large program's classes costs less than the page faults for the memory that they go to.
pub fn expect_loading(program: Program) {
    const HEAP_PER_IMAGE_BYTE: usize = 4;
    let (next_free, size) = (Box::new([0u8; 1024]), program.size() * HEAP_PER_IMAGE_BYTE);
    let start = next_free.as_ptr().addr();
    crate::huge_pages::advise(start..start + size, size);
}

/// What the words mean to this executable. A built program whose image is bad ends here.
pub fn options(words: &[OsString]) -> Result<Options, String> {
    let Some(program) = Program::embedded() else { return Options::parse(words) };
    let program = program.unwrap_or_else(|reason| refuse(&format!("cannot run: {reason}")));
    let options = match program.is_server() {
        true => server_options(program, words),
        false => {
            let main = OsStr::from_bytes(program.main()).into();
            Ok(Options { input: Input::File(main), arguments: words.to_vec(), ..Options::default() })
        }
    };
    let options = options.unwrap_or_else(|complaint| refuse(&complaint));
    Ok(Options { program: Some(program), ignores_settings_files: true, ..options })
}
