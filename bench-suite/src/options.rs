//! The arguments that follow `--bench`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::{Engine, Error};

pub const USAGE: &str = "Usage: phpr [options] --bench SCRIPT|FOLDER... [--runs N] [--vs 'COMMAND']... [--json FILE]";
const DEFAULT_RUNS: usize = 15;
const MAX_RUNS: usize = 1_000_000;

#[derive(Debug)]
pub struct Options {
    targets: Vec<PathBuf>,
    pub runs: usize,
    pub rivals: Vec<Engine>,
    pub json: Option<PathBuf>,
}

impl Options {
    pub fn parse(arguments: &[OsString]) -> Result<Options, Error> {
        let mut options = Options { targets: Vec::new(), runs: DEFAULT_RUNS, rivals: Vec::new(), json: None };
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let Some(text) = argument.to_str().filter(|text| text.starts_with('-')) else {
                options.targets.push(argument.into());
                continue;
            };
            let (flag, attached) = text.split_once('=').map_or((text, None), |(flag, value)| (flag, Some(value)));
            let mut value = || {
                let value = attached.map(OsString::from).or_else(|| arguments.next().cloned());
                value.ok_or_else(|| Error::Usage(format!("{flag} needs a value")))
            };
            match flag {
                "--runs" => options.runs = parse_runs(&value()?.to_string_lossy())?,
                "--vs" => options.rivals.push(Engine::parse(&value()?.to_string_lossy())?),
                "--json" => options.json = Some(value()?.into()),
                _ => {
                    return Err(Error::Usage(format!(
                        "unknown option {flag} (the engine's options go before --bench)"
                    )));
                }
            }
        }
        if options.targets.is_empty() {
            return Err(Error::Usage("no script or folder given".into()));
        }
        Ok(options)
    }

    /// The scripts named, with each folder replaced by the `.php` files below it, in order of name.
    pub fn scripts(&self) -> Result<Vec<PathBuf>, Error> {
        let mut scripts = Vec::new();
        for target in &self.targets {
            let found_before = scripts.len();
            if target.metadata().map_err(Error::on(target))?.is_dir() {
                collect_scripts(target, &mut scripts)?;
                scripts[found_before..].sort();
            } else {
                scripts.push(target.clone());
            }
            if scripts.len() == found_before {
                return Err(Error::Usage(format!("{} holds no .php file", target.display())));
            }
        }
        Ok(scripts)
    }
}

fn parse_runs(text: &str) -> Result<usize, Error> {
    let runs = text.parse().ok().filter(|runs| (1..=MAX_RUNS).contains(runs));
    runs.ok_or_else(|| Error::Usage(format!("--runs takes a number from 1 to {MAX_RUNS}, not `{text}`")))
}

/// Links to folders are not followed, so a cycle of them cannot trap the walk.
fn collect_scripts(folder: &Path, scripts: &mut Vec<PathBuf>) -> Result<(), Error> {
    for entry in folder.read_dir().map_err(Error::on(folder))? {
        let entry = entry.map_err(Error::on(folder))?;
        let path = entry.path();
        if entry.file_type().map_err(Error::on(&path))?.is_dir() {
            collect_scripts(&path, scripts)?;
        } else if path.extension().is_some_and(|extension| extension == "php") {
            scripts.push(path);
        }
    }
    Ok(())
}
