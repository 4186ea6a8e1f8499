//! Generators.

use phpr_engine::bytecode::FunctionFlags;
use phpr_engine::generator;
use phpr_engine::prelude::*;

use crate::function::Function;
use crate::reflector::{SEALED, Subject, fail};

#[derive(Clone)]
struct Watched {
    generator: Object,
    function: Function,
}

impl NativeData for Watched {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&(&self.generator).into());
        self.function.visit(visitor);
    }
}

impl Subject for Watched {}

fn unfinished(vm: &mut Vm, this: &Object) -> Result<Object> {
    let watched = Watched::of(vm, this)?.generator;
    if generator::is_finished(&watched) {
        Err(fail(vm, "Cannot fetch information from a closed Generator"))
    } else {
        Ok(watched)
    }
}

/// The generator and those that it delegates to, outermost first.
fn delegation(outermost: Object) -> impl Iterator<Item = Object> {
    core::iter::successors(Some(outermost), |outer| {
        let delegate = outer.slots()[generator::slot::DELEGATE as usize].as_object();
        delegate.filter(|inner| !generator::is_finished(inner)).cloned()
    })
}

pub struct ReflectionGenerator;

#[php_class(final, handlers = SEALED)]
impl ReflectionGenerator {
    fn __construct(this: &Object, #[ty("Generator")] generator: &Object) {
        let func = generator::func_of(generator);
        let class = func.scope.filter(|_| !func.has(FunctionFlags::CLOSURE));
        let function = class.map_or_else(|| Function::plain(func), |class| Function::method(func, class));
        Watched { generator: generator.clone(), function }.attach(this);
    }

    fn get_executing_line(vm: &mut Vm, this: &Object) -> Result<i64> {
        Ok(generator::line_of(&unfinished(vm, this)?).into())
    }

    fn get_executing_file(vm: &mut Vm, this: &Object) -> Result<Str> {
        Ok(generator::func_of(&unfinished(vm, this)?).decl.file.clone())
    }

    /// One entry for each generator in the chain of `yield from`, innermost first.
    fn get_trace(
        vm: &mut Vm,
        this: &Object,
        #[default(1)]
        #[constant("DEBUG_BACKTRACE_PROVIDE_OBJECT")]
        options: i64,
    ) -> Result<Array> {
        const PROVIDE_OBJECT: i64 = 1;
        const IGNORE_ARGS: i64 = 2;
        let chain: alloc::vec::Vec<Object> = delegation(unfinished(vm, this)?).collect();
        let entry = |(depth, link): (usize, &Object)| {
            let (func, holder) = (generator::func_of(link), generator::this_of(link).into_object());
            let mut entry = Array::new();
            if let Some(outer) = chain[..depth].last() {
                entry.set_named("file", &generator::func_of(outer).decl.file);
                entry.set_named("line", generator::line_of(outer));
            }
            entry.set_named("function", &func.name);
            if let Some(class) = func.scope {
                entry.set_named("class", class.name());
                holder
                    .iter()
                    .filter(|_| options & PROVIDE_OBJECT != 0)
                    .for_each(|object| entry.set_named("object", object));
                entry.set_named("type", if holder.is_some() { "->" } else { "::" });
            }
            if options & IGNORE_ARGS == 0 {
                entry.set_named("args", generator::parameters_of(link));
            }
            entry
        };
        Ok(chain.iter().enumerate().rev().map(entry).collect())
    }

    #[php(returns = "ReflectionFunctionAbstract")]
    fn get_function(vm: &mut Vm, this: &Object) -> Result<Object> {
        Watched::of(vm, this)?.function.reflect(vm)
    }

    fn get_this(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        Ok(generator::this_of(&unfinished(vm, this)?).into_object())
    }

    #[php(returns = "Generator")]
    fn get_executing_generator(vm: &mut Vm, this: &Object) -> Result<Option<Object>> {
        Ok(delegation(unfinished(vm, this)?).last())
    }

    fn is_closed(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(generator::is_finished(&Watched::of(vm, this)?.generator))
    }
}
