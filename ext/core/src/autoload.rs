//! Registering autoloaders, and the default one.

use alloc::rc::Rc;

use alloc::vec::Vec;

use phpr_engine::bytecode::IncludeKind;
use phpr_engine::class::Autoloader;
use phpr_engine::frame::called_class_of;
use phpr_engine::prelude::*;

/// The file name endings that the default autoloader tries.
struct Endings(Str);

impl Default for Endings {
    fn default() -> Self {
        Self(static_str!(".inc,.php"))
    }
}

/// A closure is known by its identity, even one that merely wraps a function.
fn autoloader(callback: &Callable, frame: &Frame) -> Autoloader {
    Autoloader { callable: callback.clone(), object: frame.args().first().and_then(Value::as_object).cloned() }
}

fn is_dispatcher(callback: &Callable) -> bool {
    callback.func.builtin.is_some() && callback.func.name == "spl_autoload_call"
}

#[php_function]
fn spl_autoload(vm: &mut Vm, class: &Str, file_extensions: Option<&Str>) -> Result {
    let endings = file_extensions.cloned().unwrap_or_else(|| vm.state::<Endings>().0.clone());
    let stem: Vec<u8> =
        class.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte.to_ascii_lowercase() }).collect();
    for ending in endings.split(|&byte| byte == b',').filter(|_| !endings.is_empty()) {
        if let Some(path) = vm.resolve_include_path(&[&stem, ending].concat()) {
            vm.include(&path, IncludeKind::IncludeOnce)?;
            if vm.loaded_class_named(class).is_some() {
                break;
            }
        }
    }
    Ok(())
}

#[php_function]
fn spl_autoload_call(vm: &mut Vm, class: &Str) -> Result {
    vm.run_autoloaders(class).map(drop)
}

#[php_function(returns = "string")]
fn spl_autoload_extensions(vm: &mut Vm, file_extensions: Option<&Str>) -> Option<Str> {
    let Endings(endings) = vm.state();
    let Some(new) = file_extensions else { return Some(endings.clone()) };
    *endings = new.clone();
    None
}

#[php_function]
fn spl_autoload_functions(vm: &mut Vm) -> Array {
    let describe = |Autoloader { callable, object }: &Autoloader| -> Value {
        let name = Value::from(callable.magic_name.as_ref().unwrap_or(&callable.func.name));
        let holder =
            callable.this.as_object().map(Value::from).or_else(|| Some(called_class_of(&callable.this)?.name().into()));
        match (object, holder) {
            (Some(object), _) => object.into(),
            (None, Some(holder)) => Array::from_iter([holder, name]).into(),
            (None, None) => name,
        }
    };
    vm.classes.autoloaders.iter().map(describe).collect()
}

#[php_function]
fn spl_autoload_register(
    vm: &mut Vm,
    frame: &Frame,
    callback: Option<&Callable>,
    #[default(true)] throw: bool,
    #[default(false)] prepend: bool,
) -> Result<bool> {
    if !throw {
        vm.function_notice("Argument #2 ($do_throw) has been ignored, spl_autoload_register() will always throw");
    }
    let added = match callback {
        Some(callback) if is_dispatcher(callback) => {
            return Err(vm.argument_error(1, "must not be the spl_autoload_call() function"));
        }
        Some(callback) => autoloader(callback, frame),
        None => Autoloader { callable: vm.resolve_dynamic_call(&static_str!("spl_autoload").into())?, object: None },
    };
    if !vm.classes.autoloaders.contains(&added) {
        let queue = Rc::make_mut(&mut vm.classes.autoloaders);
        queue.insert(if prepend { 0 } else { queue.len() }, added);
    }
    Ok(true)
}

#[php_function]
fn spl_autoload_unregister(vm: &mut Vm, frame: &Frame, callback: &Callable) -> bool {
    if is_dispatcher(callback) {
        vm.function_deprecated(
            "Using spl_autoload_call() as a callback for spl_autoload_unregister() is deprecated, to remove all registered \
             autoloaders, call spl_autoload_unregister() for all values returned from spl_autoload_functions()",
        );
        vm.classes.autoloaders = Rc::default();
        return true;
    }
    let (removed, queue) = (autoloader(callback, frame), &mut vm.classes.autoloaders);
    queue.iter().position(|other| *other == removed).map(|index| Rc::make_mut(queue).remove(index)).is_some()
}
