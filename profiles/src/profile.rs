//! A finished profile: the sampler's addresses turned into names and lines.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::ptr;

use phpr_engine::Func;
use phpr_engine::bytecode::FunctionFlags;
use phpr_engine::observe::{Chore, TreeAccount};

use crate::sample::Sampler;
use crate::sample::call_tree::Step;
use crate::{Clock, Rate, Tier, Times};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct FunctionId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CallId(pub usize);

/// A function, or something else that appears in stacks, whose name is then in braces.
pub struct Function {
    pub name: String,
    /// Empty for what is not PHP code.
    pub file: String,
    pub path: PathBuf,
    pub line: u32,
    pub own: Times,
    /// With all that it called, counting a recursive call once.
    pub total: u64,
    /// The tier that it has when it has no time of its own to tell by.
    usual_tier: Option<Tier>,
}

impl Function {
    pub fn tier(&self) -> Option<Tier> {
        self.own.main_tier().or(self.usual_tier)
    }
}

/// A function at one line, reached by one stack.
pub struct Call {
    pub caller: Option<CallId>,
    pub function: FunctionId,
    /// Zero if it is not known.
    pub line: u32,
    pub own: Times,
}

pub struct Trace {
    pub function: FunctionId,
    pub loop_lines: Option<RangeInclusive<u32>>,
    pub fate: String,
    pub exits: Vec<Exit>,
}

pub struct Exit {
    pub function: FunctionId,
    pub line: u32,
    pub count: u64,
    pub explanation: String,
}

pub struct Profile {
    pub script: String,
    pub clock: Clock,
    pub rate: Rate,
    pub samples: u64,
    pub time: Times,
    pub functions: Vec<Function>,
    /// Callers come before their callees.
    pub calls: Vec<Call>,
    pub traces: Vec<Trace>,
}

/// Gives each name its one [`Function`].
struct Namer<'a> {
    script: &'a str,
    directory: &'a Path,
    functions: Vec<Function>,
    by_name: HashMap<String, FunctionId>,
    by_address: HashMap<*const Func, FunctionId>,
}

impl Namer<'_> {
    fn shorten(&self, file: &str) -> String {
        Path::new(file).strip_prefix(self.directory).map_or(file.into(), |inner| inner.display().to_string())
    }

    fn intern(&mut self, name: String, (path, line): (&str, u32), usual_tier: Option<Tier>) -> FunctionId {
        let file = self.shorten(path);
        *self.by_name.entry(name).or_insert_with_key(|name| {
            let (name, own) = (name.clone(), Times::default());
            self.functions.push(Function { name, file, path: path.into(), line, own, total: 0, usual_tier });
            FunctionId(self.functions.len() - 1)
        })
    }

    fn func(&mut self, func: &Func) -> FunctionId {
        if let Some(&known) = self.by_address.get(&ptr::from_ref(func)) {
            return known;
        }
        let (path, line) = (func.decl.file.to_string(), func.decl.start_line);
        let name = match self.shorten(&path) {
            _ if func.has(FunctionFlags::TOP_LEVEL) && path == self.script => "{main}".into(),
            file if func.has(FunctionFlags::TOP_LEVEL) => format!("{{file:{file}}}"),
            file if func.has(FunctionFlags::CLOSURE) => format!("{{closure:{file}:{line}}}"),
            file if func.name.is_empty() => format!("{{constant expression:{file}:{line}}}"),
            _ => func.to_string(),
        };
        let id = self.intern(name, (&path, line), func.builtin.map(|_| Tier::BuiltIn));
        self.by_address.insert(func, id);
        id
    }

    fn step(&mut self, step: Step) -> (FunctionId, u32) {
        let name = match step {
            Step::Call(func, ip) => return (self.func(func), func.body.get().map_or(0, |body| body.line_of(ip))),
            Step::Chore(Chore::CompilingSource) => "{compile}",
            Step::Chore(Chore::CompilingTraces) => "{jit}",
            Step::Chore(Chore::Collecting) => "{collect cycles}",
            Step::Engine => "{engine}",
            Step::Truncated => "{truncated}",
            Step::Unknown => "{unknown}",
        };
        (self.intern(name.into(), ("", 0), None), 0)
    }

    fn trace(&mut self, tree: TreeAccount) -> Trace {
        let exits = (tree.exits.into_iter())
            .map(|exit| Exit {
                function: self.func(exit.func),
                line: exit.line,
                count: exit.count,
                explanation: exit.explanation,
            })
            .collect();
        Trace { function: self.func(tree.func), loop_lines: tree.loop_lines, fate: tree.fate, exits }
    }
}

impl Profile {
    pub fn new(script: String, directory: &Path, sampler: &Sampler, trees: Vec<TreeAccount>) -> Profile {
        let (by_name, by_address) = Default::default();
        let mut namer = Namer { script: &script, directory, functions: Vec::new(), by_name, by_address };
        let (mut calls, mut by_place, mut by_node) = (Vec::new(), HashMap::new(), vec![CallId(0)]);
        for (_, node) in sampler.tree.nodes() {
            let (caller, (function, line)) = (node.parent().map(|id| by_node[id.index()]), namer.step(node.step));
            let id = *by_place.entry((caller, function, line)).or_insert_with(|| {
                calls.push(Call { caller, function, line, own: Times::default() });
                CallId(calls.len() - 1)
            });
            calls[id.0].own.add(&node.own);
            by_node.push(id);
        }
        let traces = trees.into_iter().map(|tree| namer.trace(tree)).collect();
        let (script, functions) = (namer.shorten(&script), namer.functions);
        let Sampler { clock, rate, samples, .. } = *sampler;
        let mut profile = Profile { script, clock, rate, samples, time: Times::default(), functions, calls, traces };
        profile.add_up();
        profile
    }

    fn add_up(&mut self) {
        let mut counted_for = vec![None; self.functions.len()];
        for (index, call) in self.calls.iter().enumerate().filter(|(_, call)| call.own.total() > 0) {
            self.time.add(&call.own);
            self.functions[call.function.0].own.add(&call.own);
            for outer in outwards(&self.calls, call) {
                if counted_for[outer.function.0].replace(index) != Some(index) {
                    self.functions[outer.function.0].total += call.own.total();
                }
            }
        }
    }

    /// Each distinct stack of functions, outermost first, with its microseconds.
    pub fn stacks(&self) -> Vec<(Vec<FunctionId>, u64)> {
        let mut times = HashMap::<Vec<FunctionId>, u64>::new();
        for call in self.calls.iter().filter(|call| call.own.total() > 0) {
            let mut stack: Vec<_> = outwards(&self.calls, call).map(|call| call.function).collect();
            stack.reverse();
            *times.entry(stack).or_default() += call.own.total();
        }
        let mut stacks: Vec<_> = times.into_iter().map(|(stack, time)| (stack, time.div_ceil(1000))).collect();
        stacks.sort_unstable();
        stacks
    }

    /// As in "812.3 ms of CPU time in 810 samples".
    pub fn extent(&self) -> String {
        let clock = if self.clock == Clock::Cpu { "CPU" } else { "wall" };
        format!("{:.1} ms of {clock} time in {} samples", self.time.total() as f64 / 1e6, self.samples)
    }
}

/// A call, and then its callers.
fn outwards<'a>(calls: &'a [Call], innermost: &'a Call) -> impl Iterator<Item = &'a Call> {
    std::iter::successors(Some(innermost), |call| call.caller.map(|caller| &calls[caller.0]))
}
