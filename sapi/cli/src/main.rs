//! The `phpr` command.

mod absent_extensions;
#[cfg(not(feature = "system-heap"))]
mod allocator;
mod configuration;
mod describe;
mod each_line;
mod extensions;
#[cfg(not(feature = "system-heap"))]
mod growing;
mod host;
mod huge_pages;
mod jit;
mod last_resort;
#[cfg(not(feature = "system-heap"))]
mod lasting;
mod lint;
mod loader;
#[cfg(not(feature = "system-heap"))]
mod metering;
mod options;
#[cfg(feature = "jit")]
mod perf_map;
mod profile;
mod program;
mod real_paths;
mod run;
mod server;
mod source_encoding;
mod stdout;
mod time_limit;

use std::ffi::OsString;

use options::{Action, HELP, Options};

/// Ends the process with nothing freed and nothing flushed: the system takes memory back faster than we could.
fn exit_now(status: i32) -> ! {
    // SAFETY: this is the script's thread.
    unsafe { libc::_exit(if phpr_profiles::finish() { status } else { status.max(1) }) }
}

fn print(text: &str) -> u8 {
    stdout::write(text.as_bytes());
    0
}

fn extension_list() -> String {
    let mut names: Vec<&str> = extensions::EXTENSIONS.iter().map(|extension| extension.name).collect();
    names.sort_by_key(|name| name.to_ascii_lowercase());
    names.dedup();
    format!("[PHP Modules]\n{}\n\n[Zend Modules]\n\n", names.join("\n"))
}

fn perform(options: &Options) -> u8 {
    match &options.action {
        Action::Run => run::on_deep_stack(options, run::script),
        Action::Serve => server::run(options),
        Action::Lint => run::on_deep_stack(options, lint::run),
        Action::Bench { engine_flags } => phpr_bench::run(engine_flags, &options.arguments),
        Action::Build(_) => run::on_deep_stack(options, program::build),
        Action::ProfileDiff => profile::draw_difference(options),
        Action::ListExtensions => print(&extension_list()),
        Action::Describe(_) => run::on_deep_stack(options, describe::run),
        Action::Help => print(HELP),
        Action::Version => {
            print(&format!("PHP {} (cli) (phpr {})\n", phpr_engine::runtime::VERSION, env!("CARGO_PKG_VERSION")))
        }
    }
}

fn main() {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        stdout::flush();
        report_panic(panic);
    }));

    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let status = program::options(&words).map(|options| perform(&options)).unwrap_or_else(|complaint| {
        let synopsis = HELP.split("\n\n").next().unwrap_or_default();
        stdout::write_error(format!("phpr: {complaint}\n\n{synopsis}\n\nphpr --help lists the options.\n"));
        1
    });
    if status != 0 {
        absent_extensions::explain_failure();
    }
    stdout::flush();
    exit_now(if stdout::is_disconnected() { stdout::DISCONNECTED_STATUS } else { status }.into());
}
