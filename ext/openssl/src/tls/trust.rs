//! The certificates that a peer's chain may end at.

use std::path::Path;

use phpr_engine::prelude::*;
use phpr_ext_files::system::as_path;
use phpr_ext_network::Options;

use crate::errors::or_warn;
use crate::pem;
use crate::x509::Certificate;

const FILE_VARIABLE: &str = "SSL_CERT_FILE";
const DIRECTORY_VARIABLE: &str = "SSL_CERT_DIR";
const SYSTEM_DIRECTORY: &str = "/etc/ssl/certs";
const SYSTEM_FILES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];

fn system_file() -> &'static str {
    SYSTEM_FILES.into_iter().find(|path| Path::new(path).exists()).unwrap_or(SYSTEM_FILES[0])
}

fn in_file(path: &[u8]) -> Vec<Certificate> {
    Certificate::all_in(&pem::read_file(path).unwrap_or_default()).collect()
}

/// As in OpenSSL, only the files that are named for a subject's hash count.
fn in_directories(paths: &[u8]) -> impl Iterator<Item = Certificate> {
    let is_hashed = |name: &[u8]| {
        name.len() > 9 && name[8] == b'.' && name[..8].iter().chain(&name[9..]).all(u8::is_ascii_hexdigit)
    };
    let entries = paths.split(|&byte| byte == b':').flat_map(|path| as_path(path).read_dir()).flatten().flatten();
    let hashed = entries.filter(move |entry| is_hashed(entry.file_name().as_encoded_bytes()));
    hashed.flat_map(|entry| in_file(entry.path().as_os_str().as_encoded_bytes()))
}

fn of_system(vm: &mut Vm) -> Vec<Certificate> {
    let mut variable = |name: &str| vm.call_on_behalf("getenv", &[name.into()]).ok()?.into_str();
    let (file, directory) = (variable(FILE_VARIABLE), variable(DIRECTORY_VARIABLE));
    let mut trusted = in_file(file.as_deref().unwrap_or(system_file().as_bytes()));
    // The system's directory repeats the system's file.
    if directory.is_some() || file.is_some() || trusted.is_empty() {
        trusted.extend(in_directories(directory.as_deref().unwrap_or(SYSTEM_DIRECTORY.as_bytes())));
    }
    trusted
}

/// A file that only a wrapper can read, such as one in a phar.
fn through_wrapper(vm: &mut Vm, path: &Str) -> Option<Vec<Certificate>> {
    let is_local = ops::is_truthy(&vm.call_on_behalf("stream_is_local", &[path.into()]).ok()?);
    or_warn(vm, is_local.then_some(()), "remote cafile streams are disabled for security purposes")?;
    let text = vm.call_on_behalf("file_get_contents", &[path.into()]).ok()?.into_str();
    let text = or_warn(vm, text, &format!("failed loading cafile stream: `{path}'"))?;
    let found = Some(Vec::from_iter(Certificate::all_in(&text))).filter(|found| !found.is_empty());
    if found.is_none() {
        vm.warning(format_args!("no valid certs found cafile stream: `{path}'"));
    }
    found
}

/// `None` comes with a warning.
pub fn trusted(vm: &mut Vm, options: &Options) -> Option<Vec<Certificate>> {
    let [file, directory] = ["cafile", "capath"].map(|name| {
        options.text(name).cloned().or_else(|| vm.ini(&format!("openssl.{name}"))).filter(|path| !path.is_empty())
    });
    if file.is_none() && directory.is_none() {
        return Some(of_system(vm));
    }
    let mut trusted = file.as_ref().map(|file| in_file(file)).unwrap_or_default();
    if let Some(file) = file.filter(|_| trusted.is_empty()) {
        trusted = through_wrapper(vm, &file)?;
    }
    trusted.extend(directory.iter().flat_map(|directory| in_directories(directory)));
    Some(trusted)
}

#[php_function]
fn openssl_get_cert_locations(vm: &mut Vm) -> Array {
    let mut locations = Array::new();
    locations.set_named("default_cert_file", system_file());
    locations.set_named("default_cert_file_env", FILE_VARIABLE);
    locations.set_named("default_cert_dir", SYSTEM_DIRECTORY);
    locations.set_named("default_cert_dir_env", DIRECTORY_VARIABLE);
    locations.set_named("default_private_dir", "/etc/ssl/private");
    locations.set_named("default_default_cert_area", "/etc/ssl");
    locations.set_named("ini_cafile", vm.ini("openssl.cafile").unwrap_or_default());
    locations.set_named("ini_capath", vm.ini("openssl.capath").unwrap_or_default());
    locations
}
