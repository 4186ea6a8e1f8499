//! The flags that describe the engine or a script, and run nothing: `-i`, `--ini`, `--rf` and their kin, `-s` and `-w`.

use std::os::unix::ffi::OsStrExt;

use phpr_engine::prelude::*;
use phpr_ext_runtime::configuration::{self, PHP_CONFIG_FILE_PATH, Sources};
use phpr_ext_runtime::info::{self, INFO_ALL, INFO_CREDITS};

use crate::options::{Input, Options, Subject};

fn settings_files(vm: &mut Vm) -> String {
    let quoted = |path: Option<Str>| path.map_or("(none)".into(), |path| format!("\"{path}\""));
    format!(
        "Configuration File (php.ini) Path: \"{PHP_CONFIG_FILE_PATH}\"\n\
         Loaded Configuration File:         {}\n\
         Scan for additional .ini files in: {}\n\
         Additional .ini files parsed:      {}\n",
        quoted(configuration::php_ini_loaded_file(vm)),
        quoted(vm.worker_state::<Sources>().scan_path.clone()),
        configuration::php_ini_scanned_files(vm).unwrap_or("(none)".into()),
    )
}

fn changed_settings(vm: &mut Vm) -> String {
    let mut declared: Vec<_> = vm.extensions.iter().flat_map(|table| table.ini).collect();
    declared.sort_by_key(|(name, _)| name.to_ascii_lowercase());
    let mut text = String::from("Non-default INI settings:\n");
    for (name, default) in declared {
        let values = [default.map(Str::from), vm.ini(name)];
        let [before, now] = values.map(|value| value.map_or("(none)".into(), |text| format!("\"{text}\"")));
        if before != now {
            text += &format!("{name}: {before} -> {now}\n");
        }
    }
    text
}

fn reflect(vm: &mut Vm, class: &str, name: &[u8]) -> Result<Str> {
    let is_method = class == "ReflectionFunction" && name.windows(2).any(|pair| pair == b"::");
    let class = vm.require_class(&if is_method { "ReflectionMethod" } else { class }.into())?;
    let parts = if is_method { name.splitn(3, |&byte| byte == b':').step_by(2).collect() } else { vec![name] };
    let reflector = vm.construct(class, &parts.into_iter().map(Value::from).collect::<Vec<_>>())?;
    vm.to_str(&reflector.into())
}

/// Whether there was such a thing.
fn print(vm: &mut Vm, subject: &Subject, options: &Options) -> Result<bool> {
    let script: Value = match &options.input {
        Input::File(path) => path.as_bytes().into(),
        _ => "/dev/stdin".into(),
    };
    let text = match subject {
        Subject::Engine => return vm.call_on_behalf("phpinfo", &[(INFO_ALL & !INFO_CREDITS).into()]).map(|_| true),
        Subject::SettingsFiles => settings_files(vm).into(),
        Subject::ChangedSettings => changed_settings(vm).into(),
        Subject::ExtensionSettings(name) if info::print_extension(vm, name.as_bytes()) => return Ok(true),
        Subject::ExtensionSettings(name) => {
            vm.echo(format!("Extension '{}' not present.\n", name.display()).as_bytes());
            return Ok(false);
        }
        Subject::Reflected { class, name } => Str::concat(&[&reflect(vm, class, name.as_bytes())?, b"\n"]),
        Subject::Highlighted => {
            return vm.call_on_behalf("highlight_file", &[script]).map(|done| ops::is_truthy(&done));
        }
        Subject::Stripped => vm.call_on_behalf("php_strip_whitespace", &[script]).and_then(|text| vm.to_str(&text))?,
    };
    vm.echo(&text);
    Ok(vm.runtime.errors.last.is_none())
}

pub fn run(vm: &mut Vm, options: &Options) -> u8 {
    let crate::options::Action::Describe(subject) = &options.action else { return 1 };
    vm.start_command(&Str::empty(), &[]);
    vm.runtime.errors.last = None;
    let found = print(vm, subject, options).unwrap_or_else(|_| {
        if let Some(phpr_engine::Unwind::Exception(exception)) = vm.unwinding.take() {
            let message = vm.read_property_in(&exception, &"message".into(), Some(exception.class()));
            let message = message.and_then(|message| vm.to_str(&message)).unwrap_or_default();
            vm.echo(&Str::concat(&[b"Exception: ", &message, b"\n"]));
        }
        false
    });
    vm.finish_request().max((!found).into())
}
