//! The `Fiber` class.

use phpr_engine::Unwind;
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_engine::value::ObjectFlags;

use crate::task::{self, Stop, Task};

#[derive(Default)]
pub enum Phase {
    #[default]
    Unstarted,
    Running,
    /// Running its `finally` blocks because it is being destroyed.
    Closing,
    Suspended(Task),
    Returned(Value),
    Threw,
    Died,
}

#[derive(Default)]
pub struct State {
    /// Kept until the fiber ends.
    pub callable: Option<Callable>,
    pub phase: Phase,
}

impl NativeData for State {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.callable.iter().for_each(|callable| callable.visit(visitor));
        if let Phase::Returned(value) = &self.phase {
            visitor(value);
        }
    }
}

/// The innermost fiber that is running.
#[derive(Default)]
struct Current(Option<Object>);

/// `action` must not run PHP code.
pub fn with<T>(fiber: &Object, action: impl FnOnce(&mut State) -> T) -> T {
    action(fiber.native::<State>().as_deref_mut().unwrap_or(&mut State::default()))
}

fn refuse(vm: &mut Vm, message: &str) -> Throw {
    vm.throw_new("FiberError", message)
}

fn require_switchable(vm: &mut Vm) -> Result {
    if vm.runtime.is_ticking { Err(refuse(vm, "Cannot switch fibers in current execution context")) } else { Ok(()) }
}

/// Moves a suspended fiber to the phase `next`.
fn take_task(fiber: &Object, next: Phase) -> Option<Task> {
    with(fiber, |state| match std::mem::replace(&mut state.phase, next) {
        Phase::Suspended(task) => Some(task),
        other => {
            state.phase = other;
            None
        }
    })
}

fn suspended_task(vm: &mut Vm, fiber: &Object) -> Result<Task> {
    require_switchable(vm)?;
    take_task(fiber, Phase::Running).ok_or_else(|| refuse(vm, "Cannot resume a fiber that is not suspended"))
}

fn run(vm: &mut Vm, fiber: &Object, task: Task, message: Value) -> Result<Value> {
    let outer = vm.state::<Current>().0.replace(fiber.clone());
    let stop = task.resume(vm, message);
    vm.state::<Current>().0 = outer;
    let phase = match stop {
        Stop::Suspended(task, value) => {
            with(fiber, |state| state.phase = Phase::Suspended(task));
            return Ok(value);
        }
        Stop::Ended(Ok(value)) => Phase::Returned(value),
        Stop::Ended(Err(_)) if matches!(vm.unwinding, Some(Unwind::Fatal)) => Phase::Died,
        Stop::Ended(Err(_)) => Phase::Threw,
    };
    fiber.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false);
    with(fiber, |state| *state = State { callable: None, phase });
    vm.check().map(|()| Value::NULL)
}

pub struct Fiber;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    create: Some(|_, this| {
        this.set_native(Box::new(State::default()));
        Ok(())
    }),
    destruct: Some(|vm, this| {
        let Some(task) = take_task(this, Phase::Closing) else { return Ok(()) };
        vm.unwinding = Some(Unwind::Close);
        _ = run(vm, this, task, Value::NULL);
        vm.unwinding.take_if(|reason| matches!(reason, Unwind::Close));
        vm.check()
    }),
    cloneable: false,
    serializable: false,
    dynamic_properties: false,
    ..ObjectHandlers::DEFAULT
};

#[php_class(final, handlers = HANDLERS)]
impl Fiber {
    fn __construct(vm: &mut Vm, this: &Object, callback: Callable) -> Result {
        if Self::is_started(this) || with(this, |state| state.callable.is_some()) {
            return Err(refuse(vm, "Cannot call constructor twice"));
        }
        with(this, |state| state.callable = Some(callback));
        Ok(())
    }

    fn start(vm: &mut Vm, frame: &Frame, this: &Object, args: &[Value]) -> Result<Value> {
        require_switchable(vm)?;
        let callable = with(this, |state| state.callable.clone()).filter(|_| !Self::is_started(this));
        let callable = callable.ok_or_else(|| refuse(vm, "Cannot start a fiber that has already been started"))?;
        let mut arguments: Array = args.iter().cloned().collect();
        for (name, value) in frame.extras().into_iter().flat_map(|extras| &extras.arguments) {
            arguments.set(name, value.clone());
        }
        let task = Task::new(vm, callable, arguments)?;
        with(this, |state| state.phase = Phase::Running);
        this.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, true);
        run(vm, this, task, Value::NULL)
    }

    fn resume(vm: &mut Vm, this: &Object, #[default(null)] value: &Value) -> Result<Value> {
        suspended_task(vm, this).and_then(|task| run(vm, this, task, value.clone()))
    }

    fn get_return(vm: &mut Vm, this: &Object) -> Result<Value> {
        let returned = with(this, |state| match &state.phase {
            Phase::Returned(value) => Ok(value.clone()),
            Phase::Unstarted => Err("has not been started"),
            Phase::Threw => Err("threw an exception"),
            Phase::Died => Err("exited with a fatal error"),
            Phase::Running | Phase::Closing | Phase::Suspended(_) => Err("has not returned"),
        });
        returned.map_err(|why| refuse(vm, &format!("Cannot get fiber return value: The fiber {why}")))
    }

    fn throw(vm: &mut Vm, this: &Object, #[ty("Throwable")] exception: &Object) -> Result<Value> {
        let task = suspended_task(vm, this)?;
        vm.throw(exception.clone());
        run(vm, this, task, Value::NULL)
    }

    fn is_started(this: &Object) -> bool {
        with(this, |state| !matches!(state.phase, Phase::Unstarted))
    }

    fn is_suspended(this: &Object) -> bool {
        with(this, |state| matches!(state.phase, Phase::Suspended(_)))
    }

    fn is_running(this: &Object) -> bool {
        with(this, |state| matches!(state.phase, Phase::Running | Phase::Closing))
    }

    fn is_terminated(this: &Object) -> bool {
        with(this, |state| matches!(state.phase, Phase::Returned(_) | Phase::Threw | Phase::Died))
    }

    fn suspend(vm: &mut Vm, #[default(null)] value: &Value) -> Result<Value> {
        if Self::get_current(vm).is_some_and(|fiber| with(&fiber, |state| matches!(state.phase, Phase::Closing))) {
            return Err(refuse(vm, "Cannot suspend in a force-closed fiber"));
        }
        if Self::get_current(vm).is_some() {
            require_switchable(vm)?;
        }
        task::suspend(vm, value.clone())
    }

    #[php(returns = "?Fiber")]
    fn get_current(vm: &mut Vm) -> Option<Object> {
        vm.state::<Current>().0.clone()
    }
}

pub struct FiberError;

#[php_class(final, extends = "Error")]
impl FiberError {
    fn __construct(vm: &mut Vm, _this: &Object) -> Result {
        Err(vm.error("The \"FiberError\" class is reserved for internal use and cannot be manually instantiated"))
    }
}
