//! The differential tester's command line.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use phpr_difftest::{Tester, generate};

const USAGE: &str = "\
Usage: phpr-difftest PHPR [--php PHP] [--seed FIRST] [--count N] [--failures N] [--stress-every N] [--out FOLDER]
       phpr-difftest --print SEED";

struct Options {
    phpr: PathBuf,
    php: Option<PathBuf>,
    first_seed: u64,
    count: u64,
    max_failures: u64,
    stress_every: u64,
    folder: PathBuf,
}

enum Task {
    Print(u64),
    Test(Options),
}

fn main() -> ExitCode {
    let outcome =
        parse_arguments().map_err(|problem| format!("{problem}\n{USAGE}").into()).and_then(|task| match task {
            Task::Print(seed) => {
                print!("{}", generate(seed));
                Ok(ExitCode::SUCCESS)
            }
            Task::Test(options) => test(&options),
        });
    outcome.unwrap_or_else(|error| {
        eprintln!("phpr-difftest: {error}");
        ExitCode::from(2)
    })
}

fn parse_arguments() -> Result<Task, String> {
    let mut options = Options {
        phpr: PathBuf::new(),
        php: None,
        first_seed: 0,
        count: 1000,
        max_failures: 5,
        stress_every: 1,
        folder: "target/difftest".into(),
    };
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        let Some(flag) = argument.to_str().filter(|text| text.starts_with('-')) else {
            options.phpr = argument.into();
            continue;
        };
        let value = arguments.next().ok_or_else(|| format!("{flag} needs a value"))?;
        let number = || value.to_string_lossy().parse().map_err(|_| format!("{flag} needs a number"));
        match flag {
            "--print" => return Ok(Task::Print(number()?)),
            "--seed" => options.first_seed = number()?,
            "--count" => options.count = number()?,
            "--failures" => options.max_failures = number()?,
            "--stress-every" => options.stress_every = number()?,
            "--php" => options.php = Some(value.into()),
            "--out" => options.folder = value.into(),
            _ => return Err(format!("unknown option {flag}")),
        }
    }
    if options.phpr.as_os_str().is_empty() {
        return Err("the path of phpr is missing".into());
    }
    Ok(Task::Test(options))
}

fn test(options: &Options) -> Result<ExitCode, Box<dyn Error>> {
    let every_mode = || Tester::of_phpr(&options.phpr, options.php.as_deref());
    let (thorough, quick) = (every_mode(), every_mode().without_stress());
    let (mut tested, mut failures) = (0, 0);
    for seed in options.first_seed..options.first_seed.saturating_add(options.count) {
        tested += 1;
        let program = generate(seed);
        let tester = if seed.is_multiple_of(options.stress_every) { &thorough } else { &quick };
        let Some(difference) = tester.check(&program)? else { continue };
        eprintln!("seed {seed} differs; shrinking");
        let (program, difference) = tester.shrink(program, difference);
        let path = options.folder.join(format!("{seed}.php"));
        std::fs::create_dir_all(&options.folder)?;
        std::fs::write(&path, program.to_string())?;
        println!("{}: {difference}", path.display());
        failures += 1;
        if failures >= options.max_failures {
            break;
        }
    }
    println!("{failures} of {tested} programs differ");
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
