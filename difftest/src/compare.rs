//! Running one program in several modes, and comparing what they print.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{fmt, fs};

use wait_timeout::ChildExt;

use crate::{Node, shrink};

/// A program takes milliseconds; this only has to tell a hang from a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(30);
const EXCERPT_BYTES: usize = 100;

/// An engine with its flags.
#[derive(Clone, Debug)]
pub struct Mode {
    program: PathBuf,
    flags: Vec<String>,
}

#[derive(PartialEq)]
struct Outcome {
    output: Vec<u8>,
    /// `None` for a run that was stopped at the time limit.
    status: Option<ExitStatus>,
}

impl Mode {
    pub fn new(program: &Path, flags: &str) -> Mode {
        Mode { program: program.to_owned(), flags: flags.split_whitespace().map(str::to_owned).collect() }
    }

    fn run(&self, script: &Path) -> io::Result<Outcome> {
        let mut capture = tempfile::tempfile()?;
        let mut command = Command::new(&self.program);
        command.args(&self.flags).arg(script).stdin(Stdio::null());
        let spawned = command.stdout(capture.try_clone()?).stderr(capture.try_clone()?).spawn();
        let mut child = spawned.map_err(|error| io::Error::new(error.kind(), format!("{self}: {error}")))?;
        let status = child.wait_timeout(TIME_LIMIT)?;
        if status.is_none() {
            child.kill()?;
            child.wait()?;
        }
        let mut output = Vec::new();
        capture.rewind()?;
        capture.read_to_end(&mut output)?;
        Ok(Outcome { output, status })
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.program.display(), self.flags.join(" "))
    }
}

pub struct Difference {
    mode: Mode,
    expected: Outcome,
    actual: Outcome,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let agreed =
            self.expected.output.iter().zip(&self.actual.output).take_while(|(left, right)| left == right).count();
        write!(f, "`{}`, at byte {agreed}", self.mode)?;
        for (label, Outcome { output, status }) in [("reference", &self.expected), ("this mode", &self.actual)] {
            let excerpt = &output[agreed.saturating_sub(EXCERPT_BYTES / 2)..output.len().min(agreed + EXCERPT_BYTES)];
            let ending = status.map_or("timed out".to_owned(), |status| status.to_string());
            write!(f, "\n  {label} ({ending}): {}", excerpt.escape_ascii())?;
        }
        Ok(())
    }
}

pub struct Tester {
    reference: Mode,
    modes: Vec<Mode>,
}

impl Tester {
    pub fn new(reference: Mode, modes: Vec<Mode>) -> Tester {
        Tester { reference, modes }
    }

    /// Compares the plain interpreter with each of phpr's faster modes, and with PHP if there is one.
    pub fn of_phpr(phpr: &Path, php: Option<&Path>) -> Tester {
        let modes = ["--jit=off", "--jit=eager", "--jit=stress", "--jit=tracing"].map(|flags| Mode::new(phpr, flags));
        let modes = modes.into_iter().chain(php.map(|php| Mode::new(php, "-n"))).collect();
        Tester::new(Mode::new(phpr, "--jit=off -d opcache.optimization_level=0"), modes)
    }

    /// Leaves out the mode that takes the longest.
    pub fn without_stress(mut self) -> Tester {
        self.modes.retain(|mode| mode.flags != ["--jit=stress"]);
        self
    }

    /// Generated programs catch every error, so a reference run that fails is reported too: the modes could agree on
    /// nothing but a parse error, or a crash.
    pub fn check(&self, program: &Node) -> io::Result<Option<Difference>> {
        let folder = tempfile::tempdir()?;
        let script = folder.path().join("program.php");
        fs::write(&script, program.to_string())?;
        let expected = self.reference.run(&script)?;
        if !expected.status.is_some_and(|status| status.success()) {
            let success = Outcome { output: expected.output.clone(), status: Some(ExitStatus::default()) };
            return Ok(Some(Difference { mode: self.reference.clone(), expected: success, actual: expected }));
        }
        for mode in &self.modes {
            let actual = mode.run(&script)?;
            if actual != expected {
                return Ok(Some(Difference { mode: mode.clone(), expected, actual }));
            }
        }
        Ok(None)
    }

    /// Shrinks `program` for as long as the same mode differs and ends in the same way.
    pub fn shrink(&self, program: Node, mut difference: Difference) -> (Node, Difference) {
        if difference.actual.status.is_none() {
            // Each step would wait for the time limit.
            return (program, difference);
        }
        let narrowed = Tester::new(self.reference.clone(), vec![difference.mode.clone()]);
        let program = shrink(program, |candidate| match narrowed.check(candidate) {
            Ok(Some(found))
                if found.mode.flags == difference.mode.flags && found.actual.status == difference.actual.status =>
            {
                difference = found;
                true
            }
            _ => false,
        });
        (program, difference)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate;

    /// `cat` and `sed` "run" a program by printing it, so `sed` can be an engine that gets one construct wrong.
    fn against_sed(script: &str) -> Tester {
        Tester::new(Mode::new(Path::new("cat"), ""), vec![Mode::new(Path::new("sed"), script)])
    }

    #[test]
    fn modes_that_agree_show_no_difference() {
        assert!(against_sed("s/absent/other/").check(&generate(1)).unwrap().is_none());
    }

    #[test]
    fn a_difference_is_found_and_shrunk() {
        let (tester, program) = (against_sed("s/report.Throwable/wrong/"), generate(1));
        let difference = tester.check(&program).unwrap().unwrap();
        let (shrunk, difference) = tester.shrink(program, difference);
        assert_eq!(shrunk.to_string().lines().count(), 9, "{shrunk}");
        assert!(difference.to_string().contains("function wrong"), "{difference}");
    }

    #[test]
    fn a_failing_reference_is_no_agreement() {
        let failing = Mode::new(Path::new("false"), "");
        assert!(Tester::new(failing.clone(), vec![failing]).check(&generate(1)).unwrap().is_some());
    }
}
