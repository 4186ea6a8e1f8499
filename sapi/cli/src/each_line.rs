//! `-B`, `-R`, `-F` and `-E`: code that runs before, for each line of, and after standard input.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use phpr_engine::bytecode::IncludeKind;
use phpr_engine::prelude::*;
use phpr_engine::runtime::SourceKind;

#[derive(PartialEq, Eq, Debug, Default)]
pub struct EachLine {
    pub begin: Option<OsString>,
    pub code: Option<OsString>,
    pub file: Option<OsString>,
    pub end: Option<OsString>,
}

fn compile(vm: &mut Vm, code: &Option<OsString>, role: &str) -> Result<&'static phpr_engine::bytecode::Script> {
    let name = format!("Command line {role} code");
    vm.compile(code.as_ref().map_or(b"", |code| code.as_bytes()), &name.as_str().into(), SourceKind::Eval)
}

impl EachLine {
    pub fn run(&self, vm: &mut Vm) -> Result {
        compile(vm, &self.begin, "begin").and_then(|script| vm.run_script(script))?;
        // Through the script's own stream, so that its code may take lines too.
        let input = [vm.find_constant(&"STDIN".into()).unwrap_or(Value::NULL)];
        let script = compile(vm, &self.code, "run")?;
        for number in 1_i64.. {
            let line = vm.call_on_behalf("fgets", &input)?;
            let Some(line) = line.as_str() else { break };
            let length = line.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |last| last + 1);
            vm.set_global(&"argn".into(), line[..length].into());
            vm.set_global(&"argi".into(), number.into());
            match &self.file {
                Some(file) => vm.include(&file.as_bytes().into(), IncludeKind::Require)?,
                None => vm.run_script(script)?,
            };
        }
        compile(vm, &self.end, "end").and_then(|script| vm.run_script(script)).map(drop)
    }
}
