//! Leaving native code: rebuilding the interpreter's frames, and noticing exits that are hot.

use std::cell::{Cell, OnceCell};

use phpr_bytecode::Pc;
use phpr_engine::access::{Held, Magic, Stage};
use phpr_engine::code::{Field, Ins};
use phpr_engine::frame::FrameFlags;
use phpr_engine::interp::exec::Exec;
use phpr_engine::interp::record::{self, Observation};
use phpr_engine::interp::store_call_result;
use phpr_engine::interp::tier;
use phpr_engine::{Frame, Func, Throw, Vm};
use phpr_value::Value;

use crate::tunables;

macro_rules! reasons {
    ($($name:ident: $is_fault:literal, $text:literal;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
        pub enum ExitReason {
            $(#[doc = $text] $name,)*
        }

        impl ExitReason {
            pub fn describe(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }

            /// Whether the tree assumed too much, so that building it again could avoid the exit.
            fn is_wrong_guess(self) -> bool {
                match self {
                    $(Self::$name => $is_fault,)*
                }
            }
        }
    };
}

reasons! {
    Unrecorded: true, "code that had not run before";
    Type: true, "a value had another type";
    Class: true, "an object had another class";
    Callee: true, "another function was called";
    Arguments: true, "a call had other arguments";
    Overflow: true, "a number was out of range";
    Divisor: true, "a divisor was 0 or -1";
    Bounds: true, "an offset was out of bounds";
    Layout: true, "an array had another layout";
    SharedArray: true, "an array had to be copied";
    TypedReference: true, "a reference was bound to a typed property";
    Output: true, "output went to a handler, or was the first";
    FirstUse: false, "the request had not used a class, function or constant yet";
    Interrupt: false, "a destructor, the collector or another interrupt was due";
    Unwinding: false, "a call threw, or left something due";
    Throw: false, "a throw";
    EndOfLoop: false, "the loop ended";
    EndOfFrame: false, "a yield or an unusual return";
    Switch: false, "a switch on values of many types";
    Goto: false, "a goto into or across a loop";
    Stress: false, "--jit=stress made a guard fail";
    TooLarge: false, "the tree had reached its size limit";
}

/// A change to the frames that needs no value from the trace. Offsets are from the root frame.
pub enum Write {
    Byte(i32, u8),
    Word(i32, u64),
    /// The address of the frame at the second offset.
    Frame(i32, i32),
    /// The slot only borrowed its value.
    Retain(i32),
}

#[derive(Clone, Copy)]
pub enum Resumption {
    /// At the start of the instruction.
    Retry,
    Between {
        done: *const Ins,
        next: *const Ins,
    },
    /// The runtime has noted what comes after the instruction, or that it threw.
    Noted,
    /// The call has ended, and left its result in its first slot: absent if it threw.
    Returned,
    /// The instruction's implicit call at this stage has returned, and left its result past what is [`Held`].
    Midway(Stage),
    /// The generator that the `foreach` goes over has yielded.
    Yielded,
}

/// An inlined implicit call. The instruction's operands are [`Held`] just past its frame, and the callee's follows.
#[derive(Clone, Copy)]
pub struct Awaited {
    /// The offset of the instruction's frame.
    pub caller: usize,
    pub ins: &'static Ins,
    pub stage: Stage,
    pub magic: Option<Magic>,
}

pub struct Exit {
    writes: Box<[Write]>,
    /// Outermost first.
    awaited: Box<[Awaited]>,
    /// The innermost frame's offset.
    frame: usize,
    pub func: &'static Func,
    pub pc: Pc,
    pub reason: ExitReason,
    resumption: Resumption,
    pub count: Cell<u64>,
    last_request: Cell<Option<u64>>,
    /// What had been recorded of the instruction when the exit was first taken.
    pub first_seen: OnceCell<Box<Observation>>,
    /// The [breadth](Observation::breadth) of what the tree was built for.
    pub built_for: u16,
}

/// The part of a compiled tree that its code refers to. Like the code, it is never freed.
pub struct Tree {
    pub func: &'static Func,
    pub anchor: Pc,
    /// The anchor is where a call or a generator starts, not a loop.
    pub is_call: bool,
    pub exits: Box<[Exit]>,
    /// Wrong guesses until it asks to be rebuilt; zero once it has been.
    pub patience: Cell<u64>,
}

fn observation_at(func: &Func, pc: Pc) -> Observation {
    func.body.get().and_then(|body| body.recording.get()).map(|recording| recording.at(pc)).unwrap_or_default()
}

impl Exit {
    pub fn new(
        writes: Vec<Write>,
        frame: usize,
        func: &'static Func,
        pc: Pc,
        reason: ExitReason,
        resumption: Resumption,
    ) -> Exit {
        Exit {
            writes: writes.into(),
            awaited: Box::default(),
            frame,
            func,
            pc,
            reason,
            resumption,
            count: Cell::new(0),
            last_request: Cell::new(None),
            first_seen: OnceCell::new(),
            built_for: observation_at(func, pc).breadth(),
        }
    }

    pub fn within(self, awaited: Box<[Awaited]>) -> Exit {
        Exit { awaited, ..self }
    }

    pub fn observation(&self) -> Observation {
        observation_at(self.func, self.pc)
    }

    /// Whether the exit shows that the instruction was specialised for too little.
    pub fn is_to_blame(&self) -> bool {
        self.reason != ExitReason::Unrecorded && self.first_seen.get().is_some()
    }

    unsafe fn restore(&self, root: *mut Frame) {
        for write in &self.writes {
            let at = |offset: i32| root.byte_offset(offset as isize);
            match *write {
                Write::Byte(offset, byte) => at(offset).cast::<u8>().write(byte),
                Write::Word(offset, word) => at(offset).cast::<u64>().write(word),
                Write::Frame(offset, frame) => at(offset).cast::<*mut Frame>().write(at(frame)),
                Write::Retain(offset) => std::mem::forget((*at(offset).cast::<Value>()).clone()),
            }
        }
    }

    /// Finishes these calls and their instructions, and returns the next instruction.
    unsafe fn resume_within(&self, vm: &mut Vm, root: *mut Frame, awaited: &[Awaited]) -> *const Ins {
        let Some((outer, inner)) = awaited.split_first() else { return self.resume(vm, root.byte_add(self.frame)) };
        let fp = root.byte_add(outer.caller);
        let held = held_by(fp).read();
        let finish = |vm: &mut Vm| {
            let next = self.resume_within(vm, root, inner);
            vm.execute(next)
        };
        let result = match outer.magic {
            Some(magic) => vm.inside_magic(held.object.payload(), magic, held.key.payload(), finish),
            None => finish(vm),
        };
        go_on(vm, fp, outer.ins, outer.stage, held, result)
    }

    unsafe fn resume(&self, vm: &mut Vm, fp: *mut Frame) -> *const Ins {
        let ip = vm.body_of(self.func).at(self.pc);
        match self.resumption {
            // The anchor would only start the same code again.
            Resumption::Retry if tier::is_anchor((*ip).op) => record::run_recording(ip, fp, vm),
            Resumption::Retry => ip,
            Resumption::Between { done, next } => {
                // An overflow is left pending, which `after` sees.
                let _ = vm.ensure_stack(fp.cast::<u8>().add((*fp).size()));
                vm.after(done, next)
            }
            Resumption::Noted if vm.interp.resume.is_null() => vm.unwind(ip, None),
            Resumption::Noted => vm.after(ip, vm.interp.resume),
            Resumption::Returned => match (*ip).slot(fp, Field::A).read() {
                thrown if thrown.is_undef() => vm.unwind(ip, None),
                result => {
                    store_call_result(fp, &*ip, result);
                    vm.after(ip, ip.add(1))
                }
            },

            Resumption::Midway(stage) => {
                let (held, result) = (held_by(fp).read(), held_by(fp).add(1).cast::<Value>().read());
                go_on(vm, fp, &*ip, stage, held, result)
            }
            Resumption::Yielded => {
                let flow = Exec { vm, fp, ins: &*ip }.store_yielded((*(*ip).slot(fp, Field::A)).payload());
                vm.follow(fp, ip, flow)
            }
        }
    }

    fn note_wrong_guess(&self, vm: &mut Vm, tree: &Tree) {
        self.first_seen.get_or_init(|| Box::new(self.observation()));
        if self.count.get().is_power_of_two() && self.reason != ExitReason::Unrecorded {
            record::record_again(vm, self.func, self.pc..Pc(self.pc.0 + tunables::RECORDED_AFTER_EXIT));
        }
        if tree.patience.replace(tree.patience.get().saturating_sub(1)) == 1 {
            let wait = vm.with_jit(|jit, vm| jit.anchor_is_hot(vm, tree.func, tree.anchor));
            tree.patience.set(wait.map_or(1, |wait| wait as u64));
        }
    }
}

unsafe fn held_by(fp: *mut Frame) -> *mut Held {
    fp.byte_add((*fp).size()).cast()
}

/// Finishes an instruction whose implicit call has ended with `result`, which is absent if it threw.
unsafe fn go_on(vm: &mut Vm, fp: *mut Frame, ins: &'static Ins, stage: Stage, held: Held, result: Value) -> *const Ins {
    (vm.fp, vm.ip) = (fp, ins);
    let flow = if result.is_undef() { Err(Throw) } else { Exec { vm, fp, ins }.go_on_from(stage, &held, result) };
    drop(held);
    vm.follow(fp, ins, flow)
}

/// Called by native code, which returns the result. A tree that native code or Rust called is finished here, by the
/// interpreter, so that its caller need not know; any other returns an absent value to the interpreter that ran it.
///
/// # Safety
/// The code must have made its snapshot's stores.
pub unsafe extern "C" fn take_exit(vm: &mut Vm, root: *mut Frame, tree: &Tree, index: usize) -> Value {
    let exit = &tree.exits[index];
    let is_awaited = tree.is_call && (*root).flags.contains(FrameFlags::ENTRY);
    exit.restore(root);
    exit.count.set(exit.count.get() + 1);
    let (fp, ip) = (root.byte_add(exit.frame), vm.body_of(exit.func).at(exit.pc));
    (vm.fp, vm.ip) = (fp, ip);
    phpr_engine::observe::SiteMark::clear(root);
    // The interpreter has dealt with a first use, so a second means that the name stands for something else now.
    let is_repeat = exit.last_request.replace(Some(vm.request_number())) == Some(vm.request_number());
    if exit.reason.is_wrong_guess() || (exit.reason == ExitReason::FirstUse && is_repeat) {
        exit.note_wrong_guess(vm, tree);
    }
    vm.interp.resume = exit.resume_within(vm, root, &exit.awaited);
    if !is_awaited {
        return Value::UNDEF;
    }
    let result = vm.execute(vm.interp.resume);
    vm.interp.resume = std::ptr::null();
    result
}
