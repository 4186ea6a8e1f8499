//! The script's own save handler.

use phpr_engine::prelude::*;

use crate::configuration::change;
use crate::life_cycle;
use crate::settings::may_change;

/// In the order of the arguments of `session_set_save_handler`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Open,
    Close,
    Read,
    Write,
    Destroy,
    Collect,
    CreateId,
    Validate,
    Touch,
}

const METHODS: [&str; 9] =
    ["open", "close", "read", "write", "destroy", "gc", "create_sid", "validateid", "updatetimestamp"];
const REQUIRED_CALLBACKS: usize = 6;

#[derive(Default)]
pub struct UserStore {
    /// By operation.
    callbacks: [Option<Callable>; 9],
    /// The handler's, if it is an object, until a session is destroyed.
    pub class: Option<&'static Class>,
    pub is_open: bool,
    pub is_running: bool,
    pub is_being_installed: bool,
}

pub fn has(vm: &mut Vm, operation: Operation) -> bool {
    vm.state::<UserStore>().callbacks[operation as usize].is_some()
}

/// How messages name the callback that writes or touches.
pub fn name_of(vm: &mut Vm, operation: Operation) -> String {
    let touches = operation == Operation::Touch && has(vm, operation);
    match vm.state::<UserStore>().class {
        Some(class) => format!("{class}::{}", if touches { "updateTimestamp" } else { "write" }),
        None => if touches { "update_timestamp" } else { "write" }.into(),
    }
}

/// `None` if it could not be called.
pub fn call(vm: &mut Vm, operation: Operation, arguments: &[Value]) -> Result<Option<Value>> {
    vm.check()?;
    let store = vm.state::<UserStore>();
    let Some(callback) = store.callbacks[operation as usize].clone() else { return Ok(None) };
    store.is_running = !store.is_running;
    if !store.is_running {
        vm.function_warning("Cannot call session save handler in a recursive manner");
        return Ok(None);
    }
    let answer = vm.call(&callback, arguments);
    vm.state::<UserStore>().is_running = false;
    answer.map(|answer| Some(answer.into_target()))
}

/// Calls a callback that says whether it succeeded.
pub fn ask(vm: &mut Vm, operation: Operation, arguments: &[Value]) -> Result<bool> {
    let Some(answer) = call(vm, operation, arguments)? else { return Ok(false) };
    let given = ops::value_name(&answer);
    let complaint = format_args!("Session callback must have a return value of type bool, {given} returned");
    match answer.view() {
        View::Bool(succeeded) => Ok(succeeded),
        View::Int(status @ (0 | -1)) => {
            vm.function_deprecated(complaint);
            Ok(status == 0)
        }
        _ => Err(vm.type_error(complaint)),
    }
}

fn install(
    vm: &mut Vm,
    callbacks: [Option<Callable>; 9],
    class: Option<&'static Class>,
    writes_at_shutdown: bool,
) -> bool {
    if !may_change(vm, "save handler") {
        return false;
    }
    life_cycle::choose_shutdown_write(vm, writes_at_shutdown);
    *vm.state() = UserStore { callbacks, class, is_being_installed: true, ..UserStore::default() };
    change(vm, "session.save_handler", "user");
    vm.state::<UserStore>().is_being_installed = false;
    true
}

fn install_object(vm: &mut Vm, handler: &Value, register_shutdown: Option<&Value>) -> Result<bool> {
    let Some(object) = handler.as_object().filter(|object| object.class().implements("SessionHandlerInterface")) else {
        let given = ops::value_name(handler);
        return Err(vm.argument_type_error(1, format_args!("must be of type SessionHandlerInterface, {given} given")));
    };
    let writes_at_shutdown = match register_shutdown {
        Some(flag) if matches!(flag.view(), View::Array(_) | View::Object(_) | View::Resource(_)) => {
            return Err(
                vm.argument_type_error(2, format_args!("must be of type bool, {} given", ops::value_name(flag)))
            );
        }
        flag => flag.is_none_or(ops::is_truthy),
    };
    let class = object.class();
    let callbacks = METHODS.map(|name| class.method(&name.into()).map(|method| Callable::new(method, object.into())));
    Ok(install(vm, callbacks, Some(class), writes_at_shutdown))
}

#[php_function]
#[allow(clippy::too_many_arguments)]
fn session_set_save_handler(
    vm: &mut Vm,
    #[ty("")] open: &Value,
    #[ty("")]
    #[optional]
    close: Option<&Value>,
    #[optional] read: Option<Callable>,
    #[optional] write: Option<Callable>,
    #[optional] destroy: Option<Callable>,
    #[optional] gc: Option<Callable>,
    create_sid: Option<Callable>,
    validate_sid: Option<Callable>,
    update_timestamp: Option<Callable>,
) -> Result<bool> {
    let (Some(close), Some(_)) = (close, &read) else { return install_object(vm, open, close) };
    vm.function_deprecated(
        "Providing individual callbacks instead of an object implementing SessionHandlerInterface is deprecated",
    );
    let mut callbacks = [None, None, read, write, destroy, gc, create_sid, validate_sid, update_timestamp];
    if let Some(missing) = callbacks[2..REQUIRED_CALLBACKS].iter().position(Option::is_none) {
        let given = missing + 2;
        let message =
            format_args!("session_set_save_handler() expects at least {REQUIRED_CALLBACKS} arguments, {given} given");
        return Err(vm.throw_new("ArgumentCountError", message));
    }
    for (index, callback) in [open, close].into_iter().enumerate() {
        let resolved = vm.resolve_callable(callback)?;
        let refuse = |why| vm.argument_type_error(index + 1, format_args!("must be a valid callback, {why}"));
        callbacks[index] = Some(resolved.map_err(refuse)?);
    }
    Ok(install(vm, callbacks, None, false))
}
