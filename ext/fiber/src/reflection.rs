//! `ReflectionFiber`.

use phpr_engine::class::ObjectHandlers;
use phpr_engine::frame::Activation;
use phpr_engine::prelude::*;
use phpr_engine::runtime::TraceOptions;

use crate::class::{Phase, with};

const PROVIDE_OBJECT: i64 = 1;
const IGNORE_ARGS: i64 = 2;

struct Subject(Value);

impl NativeData for Subject {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.0);
    }
}

/// Lets `look` see the fiber's frames, which are a range of the VM's activations.
fn inspect<T>(vm: &mut Vm, this: &Object, look: impl FnOnce(&Vm, std::ops::Range<usize>) -> T) -> Result<T> {
    let fiber = ReflectionFiber::get_fiber(vm, this)?;
    let is_root = |active: Activation<'_>| active.frame.func.name == "{fiber}";
    let own_frames = |vm: &Vm, start| start..start + vm.activations().skip(start).position(is_root).unwrap_or(0);
    let seen = with(&fiber, |state| match &mut state.phase {
        Phase::Suspended(task) => Some(task.inspect(vm, |vm| look(vm, own_frames(vm, 0)))),
        Phase::Running | Phase::Closing => {
            // A fiber's frames end just inside the call that resumed it, and start at the previous such call.
            let frames: Vec<_> = vm.activations().collect();
            let resumers: Vec<_> = (1..frames.len()).filter(|&depth| is_root(frames[depth - 1])).collect();
            let own = resumers
                .iter()
                .position(|&depth| frames[depth].frame.this_object().is_some_and(|this| this.is_same(&fiber)));
            let start = own.and_then(|own| resumers.get(own.checked_sub(1)?)).copied().unwrap_or(0);
            Some(look(vm, own_frames(vm, start)))
        }
        _ => None,
    });
    seen.ok_or_else(|| vm.error("Cannot fetch information from a fiber that has not been started or is terminated"))
}

fn location(vm: &mut Vm, this: &Object) -> Result<Option<(Str, u32)>> {
    let place = |active: Activation<'_>| Some((active.frame.func.decl.file.clone(), active.line()?));
    inspect(vm, this, |vm, frames| vm.activations().take(frames.end).skip(frames.start).find_map(place))
}

pub struct ReflectionFiber;

static HANDLERS: ObjectHandlers =
    ObjectHandlers { cloneable: false, serializable: false, dynamic_properties: false, ..ObjectHandlers::DEFAULT };

#[php_class(final, handlers = HANDLERS)]
impl ReflectionFiber {
    fn __construct(this: &Object, #[ty("Fiber")] fiber: &Object) {
        this.set_native(Box::new(Subject(fiber.into())));
    }

    #[php(returns = "Fiber")]
    fn get_fiber(vm: &mut Vm, this: &Object) -> Result<Object> {
        let fiber = this.native::<Subject>().and_then(|subject| subject.0.as_object().cloned());
        fiber.ok_or_else(|| vm.error("Internal error: Failed to retrieve the reflection object"))
    }

    fn get_executing_file(vm: &mut Vm, this: &Object) -> Result<Option<Str>> {
        Ok(location(vm, this)?.map(|(file, _)| file))
    }

    fn get_executing_line(vm: &mut Vm, this: &Object) -> Result<Option<i64>> {
        Ok(location(vm, this)?.map(|(_, line)| line.into()))
    }

    #[php(returns = "callable")]
    fn get_callable(vm: &mut Vm, this: &Object) -> Result<Object> {
        let callable = with(&Self::get_fiber(vm, this)?, |state| state.callable.clone());
        let callable =
            callable.ok_or_else(|| vm.error("Cannot fetch the callable from a fiber that has terminated"))?;
        Ok(vm.closure_from(callable))
    }

    fn get_trace(
        vm: &mut Vm,
        this: &Object,
        #[default(PROVIDE_OBJECT)]
        #[constant("DEBUG_BACKTRACE_PROVIDE_OBJECT")]
        options: i64,
    ) -> Result<Array> {
        let (objects, arguments) = (options & PROVIDE_OBJECT != 0, options & IGNORE_ARGS == 0);
        inspect(vm, this, |vm, frames| {
            vm.backtrace(TraceOptions { arguments, objects, skip: frames.start, limit: frames.len() }).to_array()
        })
    }
}
