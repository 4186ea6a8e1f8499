//! The words that follow `--build`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(Debug, PartialEq, Eq)]
pub struct Plan {
    /// The first is the one that runs.
    pub mains: Vec<PathBuf>,
    pub output: PathBuf,
    pub includes: Vec<String>,
    /// Each is `key` or `key=value`.
    pub settings: Vec<OsString>,
    pub is_server: bool,
    pub jobs: NonZeroUsize,
    pub uses_cache: bool,
    pub is_verbose: bool,
}

impl Plan {
    pub fn parse(words: &[OsString]) -> Result<Plan, String> {
        let mut plan = Plan {
            mains: Vec::new(),
            output: PathBuf::new(),
            includes: Vec::new(),
            settings: Vec::new(),
            is_server: false,
            jobs: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            uses_cache: true,
            is_verbose: false,
        };
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let Some(option) = word.to_str().filter(|word| word.starts_with('-')) else {
                plan.mains.push(word.into());
                continue;
            };
            let (name, attached) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
            let mut value = || {
                let value = attached.map(OsString::from).or_else(|| words.next().cloned());
                value.ok_or_else(|| format!("{name} needs an argument"))
            };
            match (name, attached) {
                ("-o" | "--output", _) => plan.output = value()?.into(),
                ("-d" | "--define", _) => plan.settings.push(value()?),
                ("--include", _) => plan.includes.push(value()?.into_string().map_err(|_| "a glob must be UTF-8")?),
                ("-j" | "--jobs", _) => {
                    let count = value()?.to_str().and_then(|digits| digits.parse().ok());
                    plan.jobs = count.ok_or("--jobs takes a number above 0")?;
                }
                ("--server", None) => plan.is_server = true,
                ("--no-cache", None) => plan.uses_cache = false,
                ("--verbose", None) => plan.is_verbose = true,
                _ => return Err(format!("--build has no option {option}")),
            }
        }
        if plan.mains.is_empty() || plan.output.as_os_str().is_empty() {
            return Err("--build needs a main file, and -o with the name of the executable".into());
        }
        Ok(plan)
    }
}
