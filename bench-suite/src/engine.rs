//! A command that runs the PHP script whose path is appended to it.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::Error;

#[derive(Clone, Debug)]
pub struct Engine {
    pub(crate) name: String,
    program: OsString,
    pub(crate) arguments: Vec<OsString>,
}

impl Engine {
    /// Splits `command` into words as a shell would. No shell runs it, since the shell would be timed too.
    pub fn parse(command: &str) -> Result<Engine, Error> {
        let words = shlex::split(command).ok_or_else(|| Error::Usage(format!("unclosed quote in `{command}`")))?;
        let mut words = words.into_iter().map(OsString::from);
        let program = words.next().ok_or_else(|| Error::Usage("--vs needs a command".into()))?;
        Ok(Engine { name: command.to_owned(), program, arguments: words.collect() })
    }

    pub(crate) fn this_program(flags: &[OsString]) -> Result<Engine, Error> {
        let program = std::env::current_exe().map_err(Error::on("the running executable"))?;
        let name = flags.iter().fold("phpr".to_owned(), |name, flag| format!("{name} {}", flag.display()));
        Ok(Engine { name, program: program.into(), arguments: flags.to_vec() })
    }

    pub(crate) fn command(&self, script: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(script);
        command
    }
}
