//! `proc_open`: a process with descriptors of the script's choosing.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};

use command_fds::{CommandFdExt, FdMapping};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use phpr_engine::prelude::*;
use phpr_engine::value::ResourceData;

use crate::backend::file::Descriptor;
use crate::stream::{self, Stream};
use crate::system::{as_path, reason, refuse_nul, wrong_resource};
use crate::wrapper::{self, Request};

struct Process {
    child: Child,
    command: Str,
    pipes: Vec<Resource>,
}

impl ResourceData for Process {
    fn type_name(&self) -> &'static str {
        "process"
    }
}

impl Process {
    fn close_pipes(&mut self) {
        self.pipes.drain(..).for_each(|pipe| drop(pipe.close()));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.close_pipes();
        // Reaps it if it has ended, and otherwise leaves it running, as PHP does.
        _ = self.child.try_wait();
    }
}

pub fn shell_command(line: &[u8]) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(as_path(line));
    command
}

pub fn set_environment(command: &mut Command, variables: &Array) {
    command.env_clear();
    for (name, value) in variables {
        let [name, value] = [&name.to_value(), value].map(|text| ops::to_str(text, &mut Vec::new()));
        command.env(as_path(&name), as_path(&value));
    }
}

/// The exit code; for a process that a signal ended, the raw status.
pub fn status_code(status: io::Result<ExitStatus>) -> i64 {
    status.map_or(-1, |status| status.code().unwrap_or(status.into_raw()).into())
}

/// The command and its name.
fn command_of(vm: &mut Vm, given: &Value) -> Result<(Command, Str)> {
    let Some(words) = given.as_array() else {
        let line = vm.to_str(given)?;
        return refuse_nul(vm, 1, &line).map(|()| (shell_command(&line), line));
    };
    let words = words.values().map(|word| vm.to_str(word.target())).collect::<Result<Vec<Str>>>()?;
    if let Some(index) = words.iter().position(|word| word.contains(&0)) {
        return Err(vm.value_error(format_args!("Command array element {} contains a null byte", index + 1)));
    }
    let (program, arguments) = words.split_first().ok_or_else(|| vm.argument_error(1, "must not be empty"))?;
    if program.is_empty() {
        return Err(vm.value_error("First element must contain a non-empty program name"));
    }
    let mut command = Command::new(as_path(program));
    command.args(arguments.iter().map(|argument| as_path(argument)));
    Ok((command, program.clone()))
}

#[derive(Default)]
struct Plumbing {
    for_child: Vec<FdMapping>,
    /// Our ends of the pipes.
    for_script: Vec<(i64, Stream)>,
}

fn duplicate(vm: &mut Vm, stream: &mut Stream) -> Option<OwnedFd> {
    let file = stream.backend.file();
    if file.is_none() {
        vm.function_warning(format_args!(
            "Cannot represent a stream of type {} as a File Descriptor",
            stream.backend.name()
        ));
    }
    file?.try_clone().ok().map(OwnedFd::from)
}

impl Plumbing {
    fn pipe(&mut self, number: i64, child_writes: bool) -> Option<OwnedFd> {
        let (reader, writer) = io::pipe().ok()?;
        let (ours, theirs, mode): (OwnedFd, OwnedFd, _) =
            if child_writes { (reader.into(), writer.into(), b"r") } else { (writer.into(), reader.into(), b"w") };
        self.for_script.push((number, Stream::new(Descriptor::new(File::from(ours)), None, mode)));
        Some(theirs)
    }

    fn redirect(&self, vm: &mut Vm, target: i64) -> Option<OwnedFd> {
        match (self.for_child.iter().find(|mapping| i64::from(mapping.child_fd) == target), target) {
            (Some(mapping), _) => mapping.parent_fd.try_clone().ok(),
            (None, 1) => io::stdout().as_fd().try_clone_to_owned().ok(),
            (None, 2) => io::stderr().as_fd().try_clone_to_owned().ok(),
            (None, _) => {
                vm.function_warning(format_args!("Redirection target {target} not found"));
                None
            }
        }
    }

    /// The child's end of what `spec` describes; `None` comes with a warning.
    fn connect(&mut self, vm: &mut Vm, number: i64, spec: &Value) -> Result<Option<OwnedFd>> {
        let spec = match spec.view() {
            View::Resource(given) => {
                return stream::inspect(given, |stream| duplicate(vm, stream))
                    .ok_or_else(|| wrong_resource(vm, "stream"));
            }
            View::Array(spec) => spec,
            _ => return Err(vm.argument_error(2, "must only contain arrays and streams")),
        };
        let part = |vm: &mut Vm, index: i64, name: &str| match spec.get(index) {
            Some(part) => vm.to_str(part.target()),
            None => Err(vm.value_error(format_args!("Missing {name}"))),
        };
        Ok(match &*part(vm, 0, "handle qualifier in array")? {
            b"pipe" => self.pipe(number, part(vm, 1, "mode parameter for 'pipe'")?.starts_with(b"w")),
            b"file" => {
                let (path, mode) =
                    (part(vm, 1, "file name parameter for 'file'")?, part(vm, 2, "mode parameter for 'file'")?);
                wrapper::open(vm, Request::new(&path, &mode, None))?.and_then(|mut stream| duplicate(vm, &mut stream))
            }
            b"null" => File::options().read(true).write(true).open("/dev/null").ok().map(OwnedFd::from),
            b"redirect" => match spec.get(1).map(Value::target) {
                Some(target) => match target.as_int() {
                    Some(target) => self.redirect(vm, target),
                    None => {
                        let given = ops::value_name(target);
                        return Err(
                            vm.type_error(format_args!("Redirection target must be of type int, {given} given"))
                        );
                    }
                },
                None => return Err(vm.value_error("Missing redirection target")),
            },
            other => {
                vm.function_warning(format_args!("{} is not a valid descriptor spec/mode", Str::new(other)));
                None
            }
        })
    }
}

#[php_function(returns = "")]
fn proc_open(
    vm: &mut Vm,
    #[ty("array|string")] command: &Value,
    descriptor_spec: &Array,
    pipes: &Ref,
    cwd: Option<&[u8]>,
    env_vars: Option<&Array>,
    _options: Option<&Array>,
) -> Result<Value> {
    let ((mut command, name), mut plumbing) = (command_of(vm, command)?, Plumbing::default());
    for (number, spec) in descriptor_spec {
        let KeyRef::Int(number) = number else {
            return Err(vm.argument_error(2, "must be an integer indexed array only"));
        };
        let Some(parent_fd) = plumbing.connect(vm, number, spec.target())? else { return Ok(Value::FALSE) };
        plumbing.for_child.push(FdMapping { parent_fd, child_fd: number as i32 });
    }
    set_environment(&mut command, env_vars.unwrap_or(phpr_ext_runtime::environment::variables(vm)));
    cwd.map(|directory| command.current_dir(as_path(directory)));
    vm.host.flush();
    let child = match command.fd_mappings(plumbing.for_child).map_err(io::Error::other).and_then(Command::spawn) {
        Ok(child) => child,
        Err(error) => {
            vm.function_warning(format_args!("posix_spawn() failed: {}", reason(&error)));
            return Ok(Value::FALSE);
        }
    };
    let (mut by_number, mut ours) = (Array::new(), Vec::new());
    for (number, pipe) in plumbing.for_script {
        ours.push(pipe.into_resource(vm));
        by_number.set(number, ours.last());
    }
    vm.assign_reference(pipes, by_number.into())?;
    wrapper::standard_streams(vm);
    Ok(Resource::new(Process { child, command: name, pipes: ours }).into())
}

fn with_process<T>(vm: &mut Vm, process: &Resource, action: impl FnOnce(&mut Process) -> T) -> Result<T> {
    process.data::<Process>().map(|mut process| action(&mut process)).ok_or_else(|| wrong_resource(vm, "process"))
}

#[php_function]
fn proc_close(vm: &mut Vm, process: &Resource) -> Result<i64> {
    vm.host.flush();
    let status = with_process(vm, process, |process| {
        process.close_pipes();
        status_code(process.child.wait())
    })?;
    process.close();
    Ok(status)
}

#[php_function]
fn proc_terminate(vm: &mut Vm, process: &Resource, #[default(15)] signal: i64) -> Result<bool> {
    let Ok(signal) = (signal != 0).then(|| Signal::try_from(signal as i32)).transpose() else { return Ok(false) };
    // Once a child has been reaped, its id may be another process's.
    with_process(vm, process, |process| {
        matches!(process.child.try_wait(), Ok(None)) && kill(Pid::from_raw(process.child.id() as i32), signal).is_ok()
    })
}

#[php_function]
fn proc_get_status(vm: &mut Vm, process: &Resource) -> Result<Array> {
    with_process(vm, process, |process| {
        let (ended, mut status) = (process.child.try_wait().ok().flatten(), Array::new());
        let (code, signal) = (ended.and_then(|ended| ended.code()), ended.and_then(|ended| ended.signal()));
        status.set_named("command", &process.command);
        status.set_named("pid", process.child.id());
        status.set_named("cached", code.is_some());
        status.set_named("running", ended.is_none());
        status.set_named("signaled", signal.is_some());
        status.set_named("stopped", false);
        status.set_named("exitcode", code.unwrap_or(-1));
        status.set_named("termsig", signal.unwrap_or(0));
        status.set_named("stopsig", 0);
        status
    })
}
