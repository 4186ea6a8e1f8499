//! Finding `php.ini` and the files that add to it, and applying them with `-d`.

use std::env;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use phpr_engine::Vm;
use phpr_engine::value::Str;
use phpr_ext_files::system::text_of;
use phpr_ext_runtime::configuration::{Configuration, PHP_CONFIG_FILE_PATH, PHP_CONFIG_FILE_SCAN_DIR, Sources};

use crate::options::Options;
use crate::stdout;

/// A settings file is usually written for a web server, so on a command line only `-d` changes these.
const KEPT_FROM_FILES: [(&str, &str); 5] = [
    ("html_errors", "0"),
    ("implicit_flush", "1"),
    ("output_buffering", "0"),
    ("max_execution_time", "0"),
    ("max_input_time", "-1"),
];

/// Each place is a file, or a list of directories.
fn main_file(options: &Options, interface: &str) -> Option<(PathBuf, Vec<u8>)> {
    let named = match &options.settings_file {
        None if options.ignores_settings_files => return None,
        None => env::var_os("PHPRC").filter(|path| !path.is_empty()),
        given => given.clone(),
    };
    let mut directories: Vec<PathBuf> = named.iter().flat_map(env::split_paths).collect();
    if options.settings_file.is_none() {
        directories.extend(env::current_exe().ok().as_deref().and_then(Path::parent).map(Path::to_owned));
        directories.push(PHP_CONFIG_FILE_PATH.into());
    }
    let own_name = format!("php-{interface}.ini");
    let inside = [&own_name, "php.ini"].into_iter().flat_map(|name| directories.iter().map(move |at| at.join(name)));
    named.map(PathBuf::from).into_iter().chain(inside).find_map(|path| {
        let text = fs::read(&path).ok()?;
        Some((path.canonicalize().unwrap_or(path), text))
    })
}

fn scan(vm: &mut Vm, configuration: &mut Configuration) {
    let path = env::var_os("PHP_INI_SCAN_DIR").unwrap_or(PHP_CONFIG_FILE_SCAN_DIR.into());
    if path.is_empty() {
        return;
    }
    vm.worker_state::<Sources>().scan_path = Some(Str::intern(path.as_bytes()));
    for directory in env::split_paths(&path) {
        let directory = if directory.as_os_str().is_empty() { PHP_CONFIG_FILE_SCAN_DIR.into() } else { directory };
        let mut files: Vec<PathBuf> =
            directory.read_dir().into_iter().flatten().flatten().map(|at| at.path()).collect();
        files.retain(|file| file.as_os_str().as_bytes().ends_with(b".ini") && file.is_file());
        files.sort();
        for file in files {
            if fs::read(&file).is_ok_and(|text| configuration.read(vm, &text, &text_of(&file))) {
                vm.worker_state::<Sources>().scanned_files.push(Str::intern(text_of(file)));
            }
        }
    }
}

/// Tells whether a script may run.
pub fn apply(vm: &mut Vm, options: &Options) -> bool {
    let mut configuration = Configuration::default();
    for (name, value) in options.program.iter().flat_map(phpr_build::Program::settings) {
        configuration.set(vm, &name.into(), value.into());
    }
    if let Some((path, text)) = main_file(options, vm.host.name()) {
        configuration.read(vm, &text, &text_of(&path));
        configuration.set(vm, &"cfg_file_path".into(), text_of(path));
    } else if let Some(path) = options.settings_file.as_ref().filter(|path| !Path::new(path).exists()) {
        stdout::write_error(format!("phpr: there is no settings file at {}; going on without one\n", path.display()));
    }
    if !options.ignores_settings_files {
        scan(vm, &mut configuration);
    }
    if vm.host.name() == "cli" && !vm.runtime.settings.configured.is_empty() {
        for (name, value) in KEPT_FROM_FILES.map(|(name, value)| (Str::from(name), value)) {
            if vm.runtime.settings.configured.contains_key(&name) {
                configuration.set(vm, &name, value.into());
            }
        }
    }
    for setting in &options.settings {
        let mut parts = setting.as_bytes().splitn(2, |&byte| byte == b'=');
        let (name, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or(b"1"));
        // As in PHP, a value that starts with punctuation is quoted for the user.
        let is_bare = value.first().is_none_or(|first| first.is_ascii_alphanumeric() || b"\"'".contains(first));
        let quote: &[u8] = if is_bare { b"" } else { b"\"" };
        configuration.read(vm, &[name, b"=", quote, value, quote, b"\n"].concat(), &"Unknown".into());
    }
    let may_run = configuration.apply(vm);
    phpr_ext_files::limit_real_paths(vm);
    may_run
}
