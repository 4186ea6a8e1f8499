//! Checks that `tests/php/jit` runs every instruction, with every payload, in native code.
//!
//! The instructions are read from the source that defines them, so a new one fails here until a script runs it. Each must
//! run in its specialised form, unless it is listed below as having none; and the lists fail when they claim too much.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

const DEFINITIONS: [&str; 2] =
    [include_str!("../../../vm/bytecode/src/instruction.rs"), include_str!("../../../vm/value/src/operator.rs")];

/// Instructions with no specialised form. These and the next are prefixes.
#[rustfmt::skip]
const ONLY_GENERAL: &[&str] = &[
    "Jump", "Loop", "MatchError", "Throw", "Rethrow", "Clone", "Tick", "Intrinsic(ClassExists)",
    "AssignDim(Bind)", "AssignProp(Bind)", "AssignStatic(Bind)",
    "FetchStatic(Unset)", "FetchStatic(Reference)", "FetchList(ByReference)", "FetchGlobals",
    "FetchNamed(Read, Local)", "FetchNamed(Quiet, Local)", "FetchNamed(Write, Local)", "FetchNamed(ReadWrite, Local)",
    "FetchNamed(ArgumentBase, Local)", "FetchNamed(Unset,", "FetchNamed(Reference,", "FetchNamed(Argument,",
    "UnsetProp", "UnsetStatic", "UnsetNamed", "InitStaticVariable", "IterInit(ByReference)", "InitParentHook",
    "CallableFromCall", "Include", "Declare",
    "MakeReference(Assign)", "MakeReference(Return)", "MakeReference(Yield)",
];

/// Instructions that no tree can hold.
#[rustfmt::skip]
const NEVER_NATIVE: &[&str] = &[
    // No finished op array has these.
    "Nop", "AssignDim(Step", "FetchThis(Write)", "FetchThis(ReadWrite)", "FetchThis(Unset)", "FetchThis(Reference)",
    "FetchThis(Argument",
    // Only unwinding leads to it.
    "ChainException",
];

/// Instructions that are specialised apart for each of these pairs of operand types.
const BY_TYPE: (&[&str], &[&str]) = (
    &["Binary(", "Spaceship", "Test(Identical,", "Test(Equal,", "Test(Less,", "Test(LessOrEqual,"],
    &["int int", "int float", "float int", "float float", "string string"],
);

/// Every value of the enum `name`, as `Debug` writes it.
fn values_of(name: &str) -> Vec<String> {
    let heading = format!("pub enum {name} {{\n");
    let (_, rest) = DEFINITIONS.iter().find_map(|source| source.split_once(&heading)).expect(&heading);
    let lines = rest.lines().take_while(|&line| line != "}").map(str::trim);
    let variants = lines.filter(|line| !line.starts_with("//")).filter_map(|line| line.strip_suffix(','));
    let expand = |variant: &str| {
        let Some((variant, fields)) = variant.trim_end_matches(')').split_once('(') else {
            return vec![variant.to_owned()];
        };
        let payloads = fields.split(", ").map(values_of).reduce(|firsts, seconds| {
            firsts.iter().flat_map(|first| seconds.iter().map(move |second| format!("{first}, {second}"))).collect()
        });
        payloads.unwrap().iter().map(|payload| format!("{variant}({payload})")).collect()
    };
    variants.flat_map(expand).collect()
}

/// The lines of `--dump=forms` over all the scripts: a form, an instruction and its operands' types.
fn forms_run() -> BTreeSet<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/php/jit");
    let mut lines = BTreeSet::new();
    for script in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        if script.extension().is_some_and(|extension| extension == "php") {
            let mut command = Command::new(env!("CARGO_BIN_EXE_phpr"));
            command.args(["--jit=eager", "--dump=forms"]).arg(&script).current_dir(&folder).stdin(Stdio::null());
            let run = command.output().unwrap();
            assert!(run.stdout == fs::read(script.with_extension("out")).unwrap(), "{} differs", script.display());
            lines.extend(String::from_utf8_lossy(&run.stderr).lines().map(str::to_owned));
        }
    }
    lines
}

#[test]
fn every_instruction_runs_in_native_code() {
    let (instructions, lines) = (values_of("Op"), forms_run());
    let has_run = |start: String| lines.iter().any(|line| line.starts_with(&start));
    let mut faults = Vec::new();
    for prefix in [ONLY_GENERAL, NEVER_NATIVE, BY_TYPE.0].concat() {
        assert!(instructions.iter().any(|op| op.starts_with(prefix)), "{prefix} is listed, and is no instruction");
    }
    for op in &instructions {
        let is_in = |list: &[&str]| list.iter().any(|prefix| op.starts_with(prefix));
        let [specialised, general] = ["specialised", "general"].map(|form| has_run(format!("{form}\t{op}\t")));
        let fault = match (specialised, general) {
            (false, false) if is_in(NEVER_NATIVE) => None,
            (false, false) => Some("never ran"),
            _ if is_in(NEVER_NATIVE) => Some("ran, so it must leave NEVER_NATIVE"),
            (true, _) => is_in(ONLY_GENERAL).then_some("ran specialised, so it must leave ONLY_GENERAL"),
            (false, true) => (!is_in(ONLY_GENERAL)).then_some("never ran specialised"),
        };
        faults.extend(fault.map(|fault| format!("{op} {fault}")));
        let missing =
            BY_TYPE.1.iter().filter(|types| is_in(BY_TYPE.0) && !has_run(format!("specialised\t{op}\t{types}")));
        faults.extend(missing.map(|types| format!("{op} never ran specialised for {types}")));
    }
    assert!(faults.is_empty(), "of {} instructions:\n{}", instructions.len(), faults.join("\n"));
}
