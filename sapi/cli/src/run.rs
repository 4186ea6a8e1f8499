//! Setting up a VM, and running a script in it.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;

use corosensei::stack::{DefaultStack, Stack};
use phpr_engine::Vm;
use phpr_engine::builtin::Extension;
use phpr_engine::runtime::{Host, SourceKind};
use phpr_engine::value::Str;

use crate::extensions::EXTENSIONS;
use crate::host::CommandLine;
use crate::loader::SourceLoader;
use crate::options::{Input, Options};
use crate::stdout;

/// Of the VM's stack; the native one has half as much. It is address space, which the system commits as it is touched.
/// Valgrind takes time for each byte of a mapping that becomes accessible, so a build for it gets less.
const STACK_SIZE: usize = if cfg!(feature = "system-heap") { 96 << 20 } else { 1 << 30 };
/// Left under the native stack's limit for code that recurses without asking: the compiler, PCRE2, the C library.
const NATIVE_STACK_RESERVE: usize = 16 << 20;
pub const STDIN_NAME: &str = "Standard input code";
pub const FAILURE: u8 = 1;

/// Gives `task` a configured VM, on a native stack deep enough for traces that call each other.
pub fn on_deep_stack(options: &Options, task: fn(&mut Vm, &Options) -> u8) -> u8 {
    #[cfg(not(feature = "system-heap"))]
    crate::allocator::tune();
    with_vm(options, Box::new(CommandLine::remembering_files()), EXTENSIONS, task)
}

pub fn with_vm(
    options: &Options,
    host: Box<dyn Host>,
    extensions: &'static [&'static Extension],
    task: impl FnOnce(&mut Vm, &Options) -> u8,
) -> u8 {
    // A small machine, or a limit on address space, may refuse the full size.
    let mut sizes = (0..5).map(|halvings| STACK_SIZE >> halvings);
    let Some((size, mut stack)) = sizes.find_map(|size| {
        // Trying for more first leaves room for the VM's stack and the heap.
        drop(DefaultStack::new(3 * size).ok()?);
        Some((size, DefaultStack::new(size / 2).ok()?))
    }) else {
        stdout::write_error("phpr: there is not enough address space for the stack\n");
        return FAILURE;
    };
    let native_stack_limit = stack.limit().get() + NATIVE_STACK_RESERVE;
    let status = corosensei::on_stack(&mut stack, || {
        #[cfg(not(feature = "system-heap"))]
        crate::lasting::start();
        let vm = Box::leak(Vm::new(host, Box::new(SourceLoader::new(options)), extensions, size));
        vm.native_stack_limit = native_stack_limit;
        phpr_value::heap::set_growth_hook(crate::huge_pages::advise);
        vm.runtime.scripts.urls = Some(phpr_ext_files::URLS);
        stdout::set_unbuffered(false);
        crate::last_resort::watch(vm);
        let is_configured = crate::configuration::apply(vm, options);
        crate::time_limit::set_grace(vm.ini_int("hard_timeout"));
        if is_configured { task(vm, options) } else { FAILURE }
    });
    std::mem::forget(stack);
    status
}

/// Starts the OPcache and preloads, and tells whether it could, after a complaint if not.
///
/// # Safety
/// As for [`Vm::next_request`], since preloading is a request.
pub unsafe fn start_caches(vm: &mut Vm, options: &Options) -> bool {
    let outcome = phpr_opcache::start(vm).and_then(|()| phpr_opcache::preload(vm));
    if let Some(program) = options.program {
        program.provide_scripts(vm);
        crate::program::expect_loading(program);
    }
    outcome.map_err(|complaint| stdout::write_error(format!("phpr: {complaint}\n"))).is_ok()
}

fn path_for_cache(vm: &mut Vm, path: &OsStr) -> Option<Vec<u8>> {
    vm.runtime.scripts.cache.and_then(|_| vm.host.real_path(path.as_bytes()))
}

fn complain_of_input(path: &[u8]) {
    stdout::write_error([b"Could not open input file: ", path, b"\n"].concat());
}

/// The real path and the contents, or `None` after a complaint.
pub fn read_file(vm: &mut Vm, path: &OsStr) -> Option<(Str, Vec<u8>)> {
    let path = path.as_bytes();
    let text = vm.host.read_file(path).map_err(|_| complain_of_input(path)).ok()?;
    Some((vm.host.real_path(path).map_or(path.into(), Str::from), text))
}

pub fn read_stdin() -> Option<Vec<u8>> {
    let mut text = Vec::new();
    let complain = |error| stdout::write_error(format!("Could not read standard input: {error}\n"));
    std::io::stdin().read_to_end(&mut text).map_err(complain).ok().map(|_| text)
}

/// The main script. It holds nothing of a request's heap, so that several can run it.
struct Main {
    file: Vec<u8>,
    /// `None` leaves the file to the cache.
    text: Option<Vec<u8>>,
    kind: SourceKind,
}

fn read_main(vm: &mut Vm, input: &Input) -> Option<Main> {
    let (file, text, kind) = match input {
        Input::File(path) if let Some(file) = path_for_cache(vm, path) => {
            return Some(Main { file, text: None, kind: SourceKind::File });
        }
        Input::File(path) => read_file(vm, path).map(|(file, text)| (file.to_vec(), text, SourceKind::File))?,
        Input::Code(code) => ("Command line code".into(), code.as_bytes().to_vec(), SourceKind::Eval),
        Input::EachLine(_) => (STDIN_NAME.into(), Vec::new(), SourceKind::Eval),
        Input::Stdin => (STDIN_NAME.into(), read_stdin()?, SourceKind::File),
    };
    Some(Main { file, text: Some(text), kind })
}

fn run_request(vm: &mut Vm, options: &Options, main: &Main) -> u8 {
    let file = Str::new(&main.file);
    let (path, name) = match &options.input {
        Input::File(path) => {
            vm.runtime.scripts.included.insert(file.clone(), ());
            let name = options.program.and_then(|_| std::env::args_os().next());
            (Str::new(path.as_bytes()), Str::new(name.as_ref().unwrap_or(path).as_bytes()))
        }
        _ => (Str::empty(), STDIN_NAME.into()),
    };
    let arguments = options.arguments.iter().map(|argument| Str::new(argument.as_bytes()));
    vm.start_command(&path, &std::iter::once(name).chain(arguments).collect::<Vec<_>>());
    if options.hides_arguments {
        phpr_ext_system::title::show(b"phpr");
    }
    #[cfg(feature = "phar")]
    let stub = phpr_ext_phar::stub_of(vm, &file);
    #[cfg(not(feature = "phar"))]
    let stub = None;
    if let Some(text) = stub.as_ref().or(main.text.as_ref()) {
        vm.run_main(text, &file, main.kind);
    } else if vm.run_main_file(&file).is_err() {
        complain_of_input(&path);
        return FAILURE;
    }
    if matches!(&options.input, Input::EachLine(lines) if lines.run(vm).is_err()) {
        vm.finish_unwinding();
    }
    vm.finish_request()
}

pub fn script(vm: &mut Vm, options: &Options) -> u8 {
    // SAFETY: no value has been made but the settings', which the VM holds.
    if !unsafe { start_caches(vm, options) } {
        return FAILURE;
    }
    let Some(main) = read_main(vm, &options.input) else { return FAILURE };
    if !crate::profile::start(vm, options, &Str::new(&main.file)) {
        return FAILURE;
    }
    if options.repeat.is_some() {
        vm.expect_many_requests();
    }
    crate::jit::run_with(vm, options, |vm| {
        for _ in 1..options.repeat.unwrap_or(1) {
            run_request(vm, options, &main);
            // SAFETY: the request has ended, and `main` holds none of its values.
            unsafe { vm.next_request() };
        }
        run_request(vm, options, &main)
    })
}
