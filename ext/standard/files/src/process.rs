//! `proc_open`: a process with descriptors of the script's choosing.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use command_fds::{CommandFdExt, FdMapping};
use nix::pty::{OpenptyResult, openpty};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{AccessFlags, Pid, access};
use phpr_engine::prelude::*;
use phpr_engine::value::ResourceData;

use crate::backend::Cast;
use crate::backend::file::Descriptor;
use crate::stream::{self, Stream};
use crate::system::{as_path, reason, refuse_nul, wrong_resource};
use crate::wrapper::{self, Request};

struct Process {
    id: Pid,
    /// How it ended, once it has been reaped. From then on its id may be another process's.
    end: Option<WaitStatus>,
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

    fn wait(&mut self, flags: WaitPidFlag) -> nix::Result<WaitStatus> {
        loop {
            match self.end.map_or_else(|| waitpid(self.id, Some(flags)), Ok) {
                Err(nix::Error::EINTR) => {}
                Ok(end @ (WaitStatus::Exited(..) | WaitStatus::Signaled(..))) => return Ok(*self.end.insert(end)),
                other => return other,
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.close_pipes();
        // Reaps it if it has ended, and otherwise leaves it running, as PHP does.
        _ = self.wait(WaitPidFlag::WNOHANG);
    }
}

pub fn shell_command(line: &[u8]) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg0("sh").arg("-c").arg(as_path(line));
    command
}

pub fn set_environment(command: &mut Command, variables: &Array) {
    command.env_clear();
    for (name, value) in variables {
        let [name, value] = [&name.to_value(), value].map(|text| ops::to_str(text, &mut Vec::new()));
        command.env(as_path(&name), as_path(&value));
    }
}

/// `proc_open` leaves out what is empty, and takes an entry with no name as `NAME=value`.
fn chosen_environment(vm: &mut Vm, given: &Array) -> Result<Array> {
    let mut variables = Array::new();
    for (name, value) in given {
        let value = vm.to_str(value.target())?;
        match (name, memchr::memchr(b'=', &value)) {
            (KeyRef::Str(name), _) if !name.is_empty() && !value.is_empty() => variables.set(name, value),
            (KeyRef::Int(_), Some(sign)) => variables.set(&Str::new(&value[..sign]), &value[sign + 1..]),
            _ => {}
        }
    }
    Ok(variables)
}

/// The search goes by the script's `PATH`, whatever the child's will be.
fn find_program(vm: &mut Vm, name: &[u8]) -> PathBuf {
    let search = phpr_ext_runtime::environment::variable(vm, &static_str!("PATH")).filter(|_| !name.contains(&b'/'));
    let directories = search.iter().flat_map(|list| list.split(|&byte| byte == b':'));
    let is_program = |path: &PathBuf| path.is_file() && access(path, AccessFlags::X_OK).is_ok();
    directories.map(|directory| as_path(directory).join(as_path(name))).find(is_program).unwrap_or(as_path(name).into())
}

/// With only the first three descriptors to set, the system can start a process without copying this one.
fn spawn(mut command: Command, mut descriptors: Vec<FdMapping>) -> io::Result<Child> {
    if descriptors.iter().any(|mapping| !(0..=2).contains(&mapping.child_fd)) {
        command.fd_mappings(std::mem::take(&mut descriptors)).map_err(io::Error::other)?;
    }
    for FdMapping { parent_fd, child_fd } in descriptors {
        match child_fd {
            0 => command.stdin(parent_fd),
            1 => command.stdout(parent_fd),
            _ => command.stderr(parent_fd),
        };
    }
    command.spawn()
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
    let mut command = Command::new(find_program(vm, program));
    command.arg0(as_path(program)).args(arguments.iter().map(|argument| as_path(argument)));
    Ok((command, program.clone()))
}

#[derive(Default)]
struct Plumbing {
    for_child: Vec<FdMapping>,
    /// Our ends of the pipes.
    for_script: Vec<(i64, Stream)>,
    /// Every `pty` of one process is the same terminal.
    terminal: Option<OpenptyResult>,
}

fn duplicate(vm: &mut Vm, stream: &mut Stream) -> Option<OwnedFd> {
    stream.cast(vm, Cast::AsStream).map(OwnedFd::from)
}

impl Plumbing {
    fn pipe(&mut self, number: i64, child_writes: bool) -> Option<OwnedFd> {
        let (reader, writer) = io::pipe().ok()?;
        let (ours, theirs, mode): (OwnedFd, OwnedFd, _) =
            if child_writes { (reader.into(), writer.into(), b"r") } else { (writer.into(), reader.into(), b"w") };
        self.for_script.push((number, Stream::new(Descriptor::new(File::from(ours)), None, mode)));
        Some(theirs)
    }

    fn socket(&mut self, number: i64) -> Option<OwnedFd> {
        let (ours, theirs) = UnixStream::pair().ok()?;
        let ours = File::from(OwnedFd::from(ours));
        self.for_script.push((number, Stream::new(Descriptor::new(ours), None, b"r+")));
        Some(theirs.into())
    }

    fn terminal(&mut self, number: i64) -> io::Result<OwnedFd> {
        let terminal = match self.terminal.take() {
            Some(terminal) => terminal,
            // Copies, because the originals would be inherited.
            None => openpty(None, None).map_err(io::Error::from).and_then(|OpenptyResult { master, slave }| {
                Ok(OpenptyResult { master: master.try_clone()?, slave: slave.try_clone()? })
            })?,
        };
        let OpenptyResult { master, slave } = self.terminal.insert(terminal);
        self.for_script.push((number, Stream::new(Descriptor::new(master.try_clone()?.into()), None, b"r+")));
        slave.try_clone()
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
            b"socket" => self.socket(number),
            b"pty" => {
                let complain = |error| {
                    vm.function_warning(format_args!("Could not open PTY (pseudoterminal): {}", reason(&error)))
                };
                self.terminal(number).map_err(complain).ok()
            }
            b"null" => File::options().read(true).write(true).open("/dev/null").ok().map(OwnedFd::from),
            b"redirect" => match spec.get(1).map(Value::target) {
                Some(target) => match target.as_int() {
                    Some(target) => self.redirect(vm, target),
                    None => {
                        let given = ops::value_name(target);
                        return Err(
                            vm.value_error(format_args!("Redirection target must be of type int, {given} given"))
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
    let chosen = env_vars.map(|given| chosen_environment(vm, given)).transpose()?;
    set_environment(&mut command, chosen.as_ref().unwrap_or(phpr_ext_runtime::environment::variables(vm)));
    cwd.map(|directory| command.current_dir(as_path(directory)));
    vm.host.flush();
    let child = match spawn(command, plumbing.for_child) {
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
    Ok(Resource::new(Process { id: Pid::from_raw(child.id() as i32), end: None, command: name, pipes: ours }).into())
}

fn with_process<T>(vm: &mut Vm, process: &Resource, action: impl FnOnce(&mut Process) -> T) -> Result<T> {
    process.data::<Process>().map(|mut process| action(&mut process)).ok_or_else(|| wrong_resource(vm, "process"))
}

#[php_function]
fn proc_close(vm: &mut Vm, process: &Resource) -> Result<i64> {
    vm.host.flush();
    let status = with_process(vm, process, |process| {
        process.close_pipes();
        let was_signaled = matches!(process.end, Some(WaitStatus::Signaled(..)));
        match process.wait(WaitPidFlag::empty()) {
            Ok(WaitStatus::Exited(_, code)) => code.into(),
            Ok(WaitStatus::Signaled(_, signal, dumped)) if !was_signaled => signal as i64 | i64::from(dumped) << 7,
            _ => -1,
        }
    })?;
    process.close();
    Ok(status)
}

#[php_function]
fn proc_terminate(vm: &mut Vm, process: &Resource, #[default(15)] signal: i64) -> Result<bool> {
    let Ok(signal) = (signal != 0).then(|| Signal::try_from(signal as i32)).transpose() else { return Ok(false) };
    with_process(vm, process, |process| process.end.is_none() && kill(process.id, signal).is_ok())
}

#[php_function]
fn proc_get_status(vm: &mut Vm, process: &Resource) -> Result<Array> {
    with_process(vm, process, |process| {
        let was_signaled = matches!(process.end, Some(WaitStatus::Signaled(..)));
        let state = process.wait(WaitPidFlag::WNOHANG | WaitPidFlag::WUNTRACED);
        let (code, ended_by, stopped_by) = match state {
            Ok(WaitStatus::Exited(_, code)) => (Some(code), None, None),
            Ok(WaitStatus::Signaled(_, signal, _)) if !was_signaled => (None, Some(signal as i32), None),
            Ok(WaitStatus::Stopped(_, signal)) => (None, None, Some(signal as i32)),
            _ => (None, None, None),
        };
        let mut status = Array::new();
        status.set_named("command", &process.command);
        status.set_named("pid", process.id.as_raw());
        status.set_named("cached", code.is_some());
        status.set_named("running", state.is_ok() && process.end.is_none());
        status.set_named("signaled", ended_by.is_some());
        status.set_named("stopped", stopped_by.is_some());
        status.set_named("exitcode", code.unwrap_or(-1));
        status.set_named("termsig", ended_by.unwrap_or(0));
        status.set_named("stopsig", stopped_by.unwrap_or(0));
        status
    })
}
