//! Running commands through the shell, and quoting for it.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::process::{Command, Stdio};

use phpr_engine::prelude::*;
use phpr_engine::runtime::ErrorLevel;

use crate::backend::file::Descriptor;
use crate::handle::pass_through;
use crate::process::{set_environment, shell_command};
use crate::stream::{self, Stream};
use crate::system::{reason, refuse_nul};

/// Starts a command with a pipe from its output or, in a mode that starts with `w`, to its input.
fn start(vm: &mut Vm, command: &[u8], mode: &[u8]) -> std::io::Result<Stream> {
    let mut command: Command = shell_command(command);
    set_environment(&mut command, phpr_ext_runtime::environment::variables(vm));
    vm.host.flush();
    crate::stat::forget(vm);
    let writes = mode.starts_with(b"w");
    let mut child = if writes { command.stdin(Stdio::piped()) } else { command.stdout(Stdio::piped()) }.spawn()?;
    let pipe = child.stdin.take().map(OwnedFd::from).or(child.stdout.take().map(OwnedFd::from));
    let mut descriptor = Descriptor::new(File::from(pipe.ok_or(std::io::ErrorKind::BrokenPipe)?));
    descriptor.child = Some(child);
    Ok(Stream::new(descriptor, None, mode))
}

/// Runs a command with `input`, and returns its exit status if it could be started.
pub fn feed(vm: &mut Vm, command: &[u8], input: &[u8]) -> Option<i64> {
    let mut pipe = start(vm, command, b"w").ok()?;
    // If it stops reading, its status says why.
    _ = pipe.backend.file().map(|mut file| std::io::Write::write_all(&mut file, input));
    Some(pipe.close(vm))
}

/// Lets `read` have the command's output. `None` comes with a warning.
fn run<T>(
    vm: &mut Vm,
    command: &[u8],
    status: Option<&Ref>,
    read: impl FnOnce(&mut Vm, &mut Stream) -> T,
) -> Result<Option<T>> {
    if command.is_empty() {
        return Err(vm.argument_error(1, "must not be empty"));
    }
    refuse_nul(vm, 1, command)?;
    let started = start(vm, command, b"r")
        .map_err(|_| vm.function_warning(format_args!("Unable to fork [{}]", Str::new(command))));
    let (outcome, code) = started.map_or((None, -1), |mut output| (Some(read(vm, &mut output)), output.close(vm)));
    status.map_or(Ok(()), |status| vm.assign_reference(status, code.into())).map(|()| outcome)
}

/// Shows `visit` each line, and returns the last without its trailing blanks.
fn each_line(vm: &mut Vm, output: &mut Stream, mut visit: impl FnMut(&mut Vm, &[u8])) -> Str {
    let mut last = Str::empty();
    while let Some(line) = output.read_line(vm, usize::MAX) {
        visit(vm, &line);
        last = line;
    }
    last.trim_ascii_end().into()
}

#[php_function]
fn exec(vm: &mut Vm, command: &[u8], output: Option<&Ref>, result_code: Option<&Ref>) -> Result<OrFalse<Str>> {
    let mut lines = output.and_then(|output| output.get().as_array().cloned()).unwrap_or_default();
    let last =
        run(vm, command, result_code, |vm, output| each_line(vm, output, |_, line| lines.push(line.trim_ascii_end())))?;
    output.map_or(Ok(()), |output| vm.assign_reference(output, lines.into())).map(|()| last)
}

#[php_function]
fn system(vm: &mut Vm, command: &[u8], result_code: Option<&Ref>) -> Result<OrFalse<Str>> {
    run(vm, command, result_code, |vm, output| each_line(vm, output, Vm::echo))
}

#[php_function(returns = "?false")]
fn passthru(vm: &mut Vm, command: &[u8], result_code: Option<&Ref>) -> Result<Value> {
    Ok(run(vm, command, result_code, pass_through)?.map_or(Value::FALSE, |_| Value::NULL))
}

#[php_function(returns = "string|false|null")]
fn shell_exec(vm: &mut Vm, command: &[u8]) -> Result<Value> {
    let output = run(vm, command, None, |vm, output| output.read_to_end(vm, usize::MAX))?;
    Ok(output.map_or(Value::FALSE, |output| Some(output).filter(|output| !output.is_empty()).into()))
}

#[php_function(returns = "")]
fn popen(vm: &mut Vm, command: &[u8], mode: &[u8]) -> Result<Value> {
    refuse_nul(vm, 1, command)?;
    if !matches!(mode, b"r" | b"rb" | b"re" | b"w" | b"wb" | b"we") {
        return Err(vm.argument_error(2, r#"must be one of "r", "rb", "w", or "wb""#));
    }
    match start(vm, command, mode) {
        Ok(pipe) => {
            let resource = pipe.into_resource(vm);
            stream::close_when_released(vm, &resource);
            Ok(resource.into())
        }
        Err(error) => {
            vm.raise_in_function(ErrorLevel::WARNING, &[command, b",", mode].concat(), reason(&error));
            Ok(Value::FALSE)
        }
    }
}

#[php_function]
fn pclose(vm: &mut Vm, handle: &Resource) -> Result<i64> {
    stream::close(vm, handle).map(|status| status.unwrap_or(-1))
}

fn refuse_too_long(vm: &mut Vm, noun: &str, text: &[u8]) -> Result {
    /// Every system allows this much, which saves asking.
    const LEAST_LIMIT: usize = 4000;
    let limit =
        (text.len() > LEAST_LIMIT).then(|| nix::unistd::sysconf(nix::unistd::SysconfVar::ARG_MAX).ok()?).flatten();
    match limit.filter(|&limit| text.len() + 3 > limit as usize) {
        Some(limit) => Err(vm.value_error(format_args!("{noun} exceeds the allowed length of {limit} bytes"))),
        None => Ok(()),
    }
}

/// Bytes that are not valid UTF-8 are dropped, as a shell might join them with the quote that follows.
fn valid_bytes(text: &[u8]) -> impl Iterator<Item = u8> {
    text.utf8_chunks().flat_map(|chunk| chunk.valid().bytes())
}

#[php_function(pure)]
fn escapeshellarg(vm: &mut Vm, arg: &[u8]) -> Result<StrBuf> {
    refuse_nul(vm, 1, arg).and_then(|()| refuse_too_long(vm, "Argument", arg))?;
    let mut quoted = StrBuf::with_capacity(arg.len() + 2);
    quoted.push(b'\'');
    valid_bytes(arg).for_each(|byte| if byte == b'\'' { quoted.append("'\\''") } else { quoted.push(byte) });
    quoted.push(b'\'');
    Ok(quoted)
}

#[php_function(pure)]
pub fn escapeshellcmd(vm: &mut Vm, command: &[u8]) -> Result<StrBuf> {
    refuse_nul(vm, 1, command).and_then(|()| refuse_too_long(vm, "Command", command))?;
    let (command, mut escaped, mut open_quote) = (Vec::from_iter(valid_bytes(command)), StrBuf::new(), None);
    for (index, &byte) in command.iter().enumerate() {
        match byte {
            b'"' | b'\'' if open_quote == Some(byte) => open_quote = None,
            b'"' | b'\'' if open_quote.is_none() && command[index + 1..].contains(&byte) => open_quote = Some(byte),
            _ if b"\"'#&;`|*?~<>^()[]{}$\\\n".contains(&byte) => escaped.push(b'\\'),
            _ => {}
        }
        escaped.push(byte);
    }
    Ok(escaped)
}
