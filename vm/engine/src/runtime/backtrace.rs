//! Backtraces.
//!
//! Most exceptions are caught without anyone reading their trace, so capturing copies only what cannot be found
//! later, into flat lists. PHP's nested arrays are built on demand.

use alloc::boxed::Box;
use alloc::vec::Vec;

use phpr_bytecode::{FunctionFlags, Param};
use phpr_value::{Array, NativeData, Str, Value, static_str};

use super::scripts::inclusion_at;
use crate::class::find_attribute;
use crate::class::standard_attributes::SensitiveParameterValue;
use crate::frame::Activation;
use crate::generator::Delegator;
use crate::{Class, Frame, Func, Vm};

/// For a fatal error, or a stack that has overflowed: the whole trace could take gigabytes.
pub(super) const MOST_FRAMES_OF_A_RUNAWAY: usize = if cfg!(target_os = "none") { 32 } else { 10_000 };

#[derive(Clone, Copy)]
pub struct TraceOptions {
    pub arguments: bool,
    pub objects: bool,
    /// How many of the innermost frames to leave out.
    pub skip: usize,
    pub limit: usize,
}

#[derive(Clone, Copy)]
enum Arguments {
    Omitted,
    /// This many values follow.
    Listed(u32),
    /// One array follows.
    Collected,
}

#[derive(Clone, Copy)]
enum Step {
    Call {
        on_object: bool,
        arguments: Arguments,
    },
    Inclusion(&'static str),
    /// An `include` that has called a function, such as an error handler, and not yet its file.
    PendingInclusion(&'static str),
    ConstantExpression,
}

#[derive(Clone, Copy)]
struct Entry {
    func: &'static Func,
    /// `None` if a built-in made the call.
    site: Option<(&'static Str, u32)>,
    step: Step,
}

#[derive(Clone)]
pub struct Backtrace {
    entries: Vec<Entry>,
    /// For each entry in turn: its object, if objects were asked for, and then its arguments.
    values: Vec<Value>,
    has_objects: bool,
}

fn is_sensitive(param: &Param) -> bool {
    find_attribute(&param.attributes, "SensitiveParameter").is_some()
}

fn concealed_arguments(frame: &Frame, wrapper: &'static Class) -> Array {
    let (mut arguments, params) = (frame.passed_arguments(), &frame.func.decl.params);
    for (position, value) in arguments.values_mut().enumerate() {
        if params.get(position).or(params.last().filter(|last| last.variadic)).is_some_and(is_sensitive) {
            *value = wrapper.allocate(core::slice::from_ref(value)).into();
        }
    }
    arguments
}

impl Backtrace {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    fn add_call(&mut self, frame: &Frame, options: TraceOptions, wrapper: Option<&'static Class>) -> Step {
        let object = frame.this_object();
        self.values.extend(object.filter(|_| options.objects).map(Value::from));
        let arguments = if !options.arguments {
            Arguments::Omitted
        } else if let Some(wrapper) = wrapper.filter(|_| frame.func.decl.params.iter().any(is_sensitive)) {
            self.values.push(concealed_arguments(frame, wrapper).into());
            Arguments::Collected
        } else if frame.extras().is_some()
            || (frame.argc > frame.func.fixed_params && frame.func.builtin.is_none())
            || frame.func.needs_general_call
            || frame.func.is_variadic()
        {
            self.values.push(frame.passed_arguments().into());
            Arguments::Collected
        } else {
            let count = if frame.func.builtin.is_some() { frame.argc } else { frame.argc.min(frame.func.fixed_params) };
            // SAFETY: these slots are parameters, which are valid while the frame is linked.
            let shown = |index| unsafe { Some(&*frame.slot(index)).filter(|value| !value.is_undef()) };
            self.values.extend((0..count).map(|index| shown(index).map_or(Value::NULL, Value::copied)));
            Arguments::Listed(count)
        };
        Step::Call { on_object: object.is_some(), arguments }
    }

    /// Puts a generator between the latest entry and that entry's caller.
    #[cold]
    fn add_delegator(&mut self, Delegator { func, line, this, arguments }: Delegator, options: TraceOptions) {
        let site = self.entries.last_mut().and_then(|inner| inner.site.replace((&func.decl.file, line)));
        if self.entries.len() < options.limit {
            let shown = if options.arguments { Arguments::Collected } else { Arguments::Omitted };
            self.entries.push(Entry { func, site, step: Step::Call { on_object: this.is_some(), arguments: shown } });
            self.values.extend(this.filter(|_| options.objects).map(Value::from));
            self.values.extend(options.arguments.then(|| arguments.into()));
        }
    }

    /// As `debug_backtrace` returns it.
    pub fn to_array(&self) -> Array {
        let mut values = self.values.iter().cloned();
        let describe = |(depth, entry): (usize, &Entry)| {
            let mut frame = Array::with_hash_capacity(7);
            if let Some((file, line)) = entry.site {
                frame.set(&static_str!("file"), file);
                frame.set(&static_str!("line"), line);
            }
            match entry.step {
                Step::Inclusion(keyword) => {
                    if depth > 0 && keyword != "eval" {
                        frame.set(&static_str!("args"), Array::from_iter([&entry.func.decl.file]));
                    }
                    frame.set(&static_str!("function"), keyword);
                }
                Step::PendingInclusion(keyword) => frame.set(&static_str!("function"), keyword),
                Step::ConstantExpression => frame.set(&static_str!("function"), "[constant expression]"),
                Step::Call { on_object, arguments } => {
                    let object = if on_object && self.has_objects { values.next() } else { None };
                    frame.set(&static_str!("function"), &entry.func.name);
                    if let Some(class) = entry.func.scope {
                        frame.set(&static_str!("class"), class.name());
                        if let Some(object) = object {
                            frame.set(&static_str!("object"), object);
                        }
                        frame.set(&static_str!("type"), if on_object { static_str!("->") } else { static_str!("::") });
                    }
                    let arguments = match arguments {
                        Arguments::Omitted => None,
                        Arguments::Listed(count) => Some(values.by_ref().take(count as usize).collect()),
                        Arguments::Collected => values.next().and_then(Value::into_array),
                    };
                    if let Some(arguments) = arguments {
                        frame.set(&static_str!("args"), arguments);
                    }
                }
            }
            frame
        };
        self.entries.iter().enumerate().map(describe).collect()
    }
}

impl NativeData for Backtrace {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.values.iter().for_each(visitor);
    }

    fn duplicate(&self) -> Option<Box<dyn NativeData>> {
        Some(Box::new(self.clone()))
    }
}

fn site_of(caller: Activation<'_>) -> Option<(&'static Str, u32)> {
    Some((&caller.frame.func.decl.file, caller.line()?))
}

impl Vm {
    /// Capturing a trace cannot link a class, so a function asks for what its trace will need before it first runs.
    pub(crate) fn prepare_for_traces(&mut self, func: &Func) {
        if func.decl.params.iter().any(is_sensitive) {
            self.runtime.sensitive_wrapper = Some(self.builtin_class(SensitiveParameterValue::CLASS));
        }
    }

    #[inline]
    pub(super) fn exception_trace_options(&self) -> TraceOptions {
        let arguments = !self.runtime.settings.exceptions_ignore_arguments;
        let limit = if self.native_stack_is_low() { MOST_FRAMES_OF_A_RUNAWAY } else { usize::MAX };
        TraceOptions { arguments, objects: false, skip: 0, limit }
    }

    /// While a class's constant expression is the innermost code, the line that needed its value gets an entry.
    fn constant_expression_entry(&self, skip: usize) -> Option<Entry> {
        let is_initializer = |active: &Activation| active.frame.func.has(FunctionFlags::INITIALIZER);
        let mut activations = self.activations().skip(skip);
        let innermost =
            activations.next().filter(|active| is_initializer(active) && active.frame.func.scope.is_some())?;
        let site = Some(site_of(activations.find(|active| !is_initializer(active))?)?);
        (site != site_of(innermost)).then_some(Entry {
            func: innermost.frame.func,
            site,
            step: Step::ConstantExpression,
        })
    }

    pub fn backtrace(&self, options: TraceOptions) -> Backtrace {
        let mut trace = Backtrace { entries: Vec::new(), values: Vec::new(), has_objects: options.objects };
        trace.entries.extend(self.constant_expression_entry(options.skip));
        let mut activations = self.visible_activations().skip(options.skip).peekable();
        while let Some(Activation { frame, .. }) = activations.next().filter(|_| trace.entries.len() < options.limit) {
            let caller = activations.peek().copied();
            let step = if frame.func.has(FunctionFlags::INITIALIZER) || self.acts_on_behalf(frame) {
                continue;
            } else if frame.func.has(FunctionFlags::TOP_LEVEL) {
                let Some(keyword) = caller.and_then(inclusion_at) else { continue };
                Step::Inclusion(keyword)
            } else {
                trace.add_call(frame, options, self.runtime.sensitive_wrapper)
            };
            trace.entries.push(Entry { func: frame.func, site: caller.and_then(site_of), step });
            if let (Step::Call { .. }, Some(keyword)) = (step, caller.and_then(inclusion_at))
                && trace.entries.len() < options.limit
            {
                trace.entries.push(Entry {
                    func: frame.func,
                    site: caller.and_then(site_of),
                    step: Step::PendingInclusion(keyword),
                });
            }
            if frame.flags.contains(crate::frame::FrameFlags::GENERATOR) {
                self.delegators_of(frame).into_iter().for_each(|delegator| trace.add_delegator(delegator, options));
            }
        }
        trace
    }
}
