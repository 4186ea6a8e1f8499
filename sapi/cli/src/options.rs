//! The command line.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use phpr_profiles::{Clock, Rate};

use crate::each_line::EachLine;

/// `dist/` makes the man page and the completions from this, so each entry has one option.
pub const HELP: &str = include_str!("help.txt");

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum JitMode {
    Off,
    #[default]
    Tracing,
    Eager,
    Stress,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dump {
    Tokens,
    Ast,
    Ops,
    Opt,
    Trace,
    Asm,
    Forms,
}

#[derive(PartialEq, Eq, Debug, Default)]
pub enum Input {
    #[default]
    Stdin,
    File(OsString),
    Code(OsString),
    EachLine(EachLine),
}

#[derive(PartialEq, Eq, Debug)]
pub enum Subject {
    Engine,
    SettingsFiles,
    ChangedSettings,
    ExtensionSettings(OsString),
    Reflected { class: &'static str, name: OsString },
    Highlighted,
    Stripped,
}

#[derive(PartialEq, Eq, Debug, Default)]
pub enum Action {
    #[default]
    Run,
    Serve,
    Lint,
    ListExtensions,
    Describe(Subject),
    Build(phpr_build::Plan),
    ProfileDiff,
    Version,
    Help,
    Bench {
        engine_flags: Vec<OsString>,
    },
}

#[derive(Debug, Default)]
pub struct Options {
    pub action: Action,
    pub input: Input,
    /// What follows the script.
    pub arguments: Vec<OsString>,
    /// From other processes.
    pub hides_arguments: bool,
    pub settings_file: Option<OsString>,
    pub ignores_settings_files: bool,
    /// Each is `key` or `key=value`.
    pub settings: Vec<OsString>,
    /// `None` if the command line does not say.
    pub jit: Option<JitMode>,
    /// How many requests run the script, if more than one.
    pub repeat: Option<u32>,
    pub jit_stats: bool,
    pub jit_perf_map: bool,
    pub profile: Option<PathBuf>,
    pub profile_clock: Option<Clock>,
    pub profile_rate: Option<Rate>,
    pub dumps: Vec<Dump>,
    /// What this executable was built from, unless it is a plain `phpr`.
    pub program: Option<phpr_build::Program>,
    pub server: phpr_server::Arguments,
}

const LONG_NAMES: &[(&str, u8)] = &[
    ("php-ini", b'c'),
    ("no-php-ini", b'n'),
    ("define", b'd'),
    ("file", b'f'),
    ("run", b'r'),
    ("syntax-check", b'l'),
    ("modules", b'm'),
    ("info", b'i'),
    ("syntax-highlight", b's'),
    ("syntax-highlighting", b's'),
    ("strip", b'w'),
    ("process-begin", b'B'),
    ("process-code", b'R'),
    ("process-file", b'F'),
    ("process-end", b'E'),
    ("no-chdir", b'C'),
    ("profile-info", b'e'),
    ("hide-args", b'H'),
    ("usage", b'h'),
    ("no-header", b'q'),
    ("version", b'v'),
    ("help", b'h'),
];
const TAKE_A_VALUE: &[u8] = b"cdfrBRFE";
const REFLECTORS: &[(&str, &str)] = &[
    ("rf", "ReflectionFunction"),
    ("rfunction", "ReflectionFunction"),
    ("rc", "ReflectionClass"),
    ("rclass", "ReflectionClass"),
    ("re", "ReflectionExtension"),
    ("rextension", "ReflectionExtension"),
    ("rz", "ReflectionZendExtension"),
    ("rzendextension", "ReflectionZendExtension"),
];
const JIT_MODES: &[(&str, JitMode)] =
    &[("tracing", JitMode::Tracing), ("off", JitMode::Off), ("eager", JitMode::Eager), ("stress", JitMode::Stress)];
const CLOCKS: &[(&str, Clock)] = &[("cpu", Clock::Cpu), ("wall", Clock::Wall)];
const DUMPS: &[(&str, Dump)] = &[
    ("tokens", Dump::Tokens),
    ("ast", Dump::Ast),
    ("ops", Dump::Ops),
    ("opt", Dump::Opt),
    ("trace", Dump::Trace),
    ("asm", Dump::Asm),
    ("forms", Dump::Forms),
];

fn look_up<T: Copy>(table: &[(&str, T)], name: &[u8]) -> Option<T> {
    table.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, meaning)| meaning)
}

fn choose<T: Copy>(flag: &str, table: &[(&str, T)], name: Option<&[u8]>) -> Result<T, String> {
    name.and_then(|name| look_up(table, name)).ok_or_else(|| {
        let names: Vec<&str> = table.iter().map(|&(name, _)| name).collect();
        format!("--{flag}= takes one of: {}", names.join(", "))
    })
}

fn value_of(attached: Option<&[u8]>, rest: &mut &[OsString]) -> Option<OsString> {
    attached.map(|text| OsString::from_vec(text.to_vec())).or_else(|| rest.split_off_first().cloned())
}

impl Options {
    /// `words` does not include the program's name. The error says what is wrong with them.
    pub fn parse(words: &[OsString]) -> Result<Options, String> {
        let (mut options, mut rest) = (Options::default(), words);
        while let Some(word) = rest.first().map(|word| word.as_bytes()) {
            if word == b"--bench" {
                options.action = Action::Bench { engine_flags: words[..words.len() - rest.len()].to_vec() };
                options.arguments = rest[1..].to_vec();
                return Ok(options);
            }
            if word == b"--build" {
                let plan = phpr_build::Plan::parse(&rest[1..])?;
                options.settings.extend_from_slice(&plan.settings);
                (options.action, options.ignores_settings_files) = (Action::Build(plan), true);
                return Ok(options);
            }
            if word == b"--profile-diff" {
                (options.action, options.arguments) = (Action::ProfileDiff, rest[1..].to_vec());
                return Ok(options);
            }
            if word == b"--" || word.len() < 2 || word[0] != b'-' {
                break;
            }
            rest = &rest[1..];
            match word.strip_prefix(b"--") {
                _ if options.server.take(word, &mut rest)? => {}
                Some(long) => options.take_long(long, &mut rest)?,
                None => options.take_letters(&word[1..], &mut rest)?,
            }
        }
        if options.profile.is_none() && (options.profile_clock.is_some() || options.profile_rate.is_some()) {
            return Err("--profile-clock and --profile-rate need --profile=<file>".into());
        }
        if rest.first().is_some_and(|word| word == "--") {
            rest = &rest[1..];
        } else if options.input == Input::Stdin {
            options.input = rest.split_off_first().cloned().map_or(Input::Stdin, Input::File);
        }
        options.arguments = rest.to_vec();
        if options.server.asks_for_server()? && options.action == Action::Run {
            options.action = Action::Serve;
            if let Input::File(router) = &options.input {
                options.server.router = Some(router.into());
            }
            // The server's options may follow the router too.
            while let Some(word) = rest.split_off_first() {
                if !options.server.take(word.as_bytes(), &mut rest)? {
                    return Err(format!("unexpected {} after the router", word.display()));
                }
            }
        }
        Ok(options)
    }

    fn take_long(&mut self, option: &[u8], rest: &mut &[OsString]) -> Result<(), String> {
        let mut parts = option.splitn(2, |&byte| byte == b'=');
        match (parts.next().unwrap_or_default(), parts.next()) {
            (b"jit", mode) => self.jit = Some(choose("jit", JIT_MODES, mode)?),
            (b"repeat", count) => {
                let count =
                    count.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok().filter(|&count| count > 0));
                self.repeat = Some(count.ok_or("--repeat= takes a number from 1")?);
            }
            (b"jit-stats", None) => self.jit_stats = true,
            (b"jit-perf-map", None) => self.jit_perf_map = true,
            (b"profile", path) => {
                self.profile = Some(OsString::from_vec(path.ok_or("--profile= takes a file's name")?.to_vec()).into());
            }
            (b"profile-clock", clock) => self.profile_clock = Some(choose("profile-clock", CLOCKS, clock)?),
            (b"profile-rate", rate) => {
                let rate = rate.and_then(|digits| Rate::new(str::from_utf8(digits).ok()?.parse().ok()?));
                let complain = || format!("--profile-rate= takes a number from 1 to {}", Rate::HIGHEST);
                self.profile_rate = Some(rate.ok_or_else(complain)?);
            }
            (b"dump", stage) => self.dumps.push(choose("dump", DUMPS, stage)?),
            (b"ini", None) => self.action = Action::Describe(Subject::SettingsFiles),
            (b"ini", Some(b"diff")) => self.action = Action::Describe(Subject::ChangedSettings),
            (flag, name) if matches!(flag, b"ri" | b"rextinfo") || look_up(REFLECTORS, flag).is_some() => {
                let name = value_of(name, rest).ok_or_else(|| format!("--{} needs a name", flag.escape_ascii()))?;
                self.action = Action::Describe(match look_up(REFLECTORS, flag) {
                    Some(class) => Subject::Reflected { class, name },
                    None => Subject::ExtensionSettings(name),
                });
            }
            (name, value) => {
                let letter =
                    look_up(LONG_NAMES, name).filter(|letter| value.is_none() || TAKE_A_VALUE.contains(letter));
                let letter = letter.ok_or_else(|| format!("unknown option --{}", option.escape_ascii()))?;
                return self.take_letter(letter, value, rest);
            }
        }
        Ok(())
    }

    fn take_letters(&mut self, mut letters: &[u8], rest: &mut &[OsString]) -> Result<(), String> {
        while let Some(&letter) = letters.split_off_first() {
            if TAKE_A_VALUE.contains(&letter) && !letters.is_empty() {
                return self.take_letter(letter, Some(letters.strip_prefix(b"=").unwrap_or(letters)), rest);
            }
            self.take_letter(letter, None, rest)?;
        }
        Ok(())
    }

    fn take_letter(&mut self, letter: u8, attached: Option<&[u8]>, rest: &mut &[OsString]) -> Result<(), String> {
        let mut value = || value_of(attached, rest).ok_or_else(|| format!("-{} needs an argument", letter as char));
        match letter {
            b'f' | b'r' if self.input != Input::Stdin => return Err("give one script only, with -f or with -r".into()),
            b'f' => self.input = Input::File(value()?),
            b'r' => self.input = Input::Code(value()?),
            b'B' | b'R' | b'F' | b'E' => {
                let mut lines = match std::mem::take(&mut self.input) {
                    Input::Stdin => EachLine::default(),
                    Input::EachLine(lines) => lines,
                    _ => return Err("-B, -R, -F and -E take the place of a script".into()),
                };
                *match letter {
                    b'B' => &mut lines.begin,
                    b'R' => &mut lines.code,
                    b'F' => &mut lines.file,
                    _ => &mut lines.end,
                } = Some(value()?);
                self.input = Input::EachLine(lines);
            }
            b'i' => self.action = Action::Describe(Subject::Engine),
            b's' => self.action = Action::Describe(Subject::Highlighted),
            b'w' => self.action = Action::Describe(Subject::Stripped),
            b'H' => self.hides_arguments = true,
            b'n' => self.ignores_settings_files = true,
            b'c' => self.settings_file = Some(value()?),
            b'd' => self.settings.push(value()?),
            b'l' => self.action = Action::Lint,
            b'm' => self.action = Action::ListExtensions,
            b'v' => self.action = Action::Version,
            b'h' | b'?' => self.action = Action::Help,
            b'q' => self.server.is_quiet = true,
            // These ask for what is so anyway: no change of directory, and line numbers for debuggers.
            b'C' | b'e' => {}
            _ => return Err(format!("unknown option -{}", letter.escape_ascii())),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each option's names and value, as the help has them, with the title of its section.
    fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
        HELP.split("\n\n").skip(2).flat_map(|section| {
            let mut entries = section.split("\n  -");
            let title = entries.next().unwrap();
            entries.map(move |entry| (title, entry.split("  ").next().unwrap().trim()))
        })
    }

    #[test]
    fn each_option_in_the_help_is_taken() {
        for (title, entry) in entries().filter(|(title, _)| *title != "Benchmarking:") {
            let entry = format!("-{entry}");
            let (names, value) = entry.split_once('<').map_or((&*entry, None), |(names, _)| (names, Some("1")));
            let spellings: Vec<String> = match names.split_once('=') {
                Some((name, choices)) => {
                    value.unwrap_or(choices).split('|').map(|choice| format!("{name}={choice}")).collect()
                }
                None => names.split(", ").map(|name| format!("{name} {}", value.unwrap_or_default())).collect(),
            };
            let before = match title {
                "Serving:" => "-S a:1",
                "Profiling:" => "--profile=a",
                "Building:" if entry != "--build" => "--build",
                _ => "",
            };
            let after = if title == "Building:" { "a -o b" } else { "" };
            for line in spellings.iter().map(|spelling| format!("{before} {spelling} {after}")) {
                let words: Vec<OsString> = line.split_whitespace().map(OsString::from).collect();
                assert_eq!(Options::parse(&words).err(), None, "{line}");
            }
        }
    }

    #[test]
    fn the_help_lists_each_choice() {
        fn names<T>(table: &[(&str, T)]) -> String {
            table.iter().map(|&(name, _)| name).collect::<Vec<_>>().join("|")
        }
        for (option, choices) in [("jit", names(JIT_MODES)), ("dump", names(DUMPS)), ("profile-clock", names(CLOCKS))] {
            assert!(entries().any(|(_, entry)| entry == format!("-{option}={choices}")), "--{option}");
        }
    }
}
