//! Stream contexts: options for wrappers, by wrapper and name.

use phpr_engine::prelude::*;
use phpr_engine::value::ResourceData;

use crate::stream;

#[derive(Default)]
struct Context {
    options: Array,
    notification: Option<Value>,
}

impl ResourceData for Context {
    fn type_name(&self) -> &'static str {
        "stream-context"
    }
}

#[derive(Default)]
struct DefaultContext(Option<Resource>);

fn new_context(vm: &mut Vm) -> Resource {
    crate::wrapper::standard_streams(vm);
    Resource::new(Context::default())
}

fn default_context(vm: &mut Vm) -> Resource {
    let context = vm.state::<DefaultContext>().0.take().unwrap_or_else(|| new_context(vm));
    vm.state::<DefaultContext>().0.insert(context).clone()
}

/// The context that a function was given, or the default one.
pub fn chosen(vm: &mut Vm, given: Option<&Resource>) -> Result<Resource> {
    match given {
        Some(context) if context.data::<Context>().is_some() => Ok(context.clone()),
        Some(_) => Err(crate::system::wrong_resource(vm, "Stream-Context")),
        None => Ok(default_context(vm)),
    }
}

/// The options that a context has for one wrapper.
pub fn options_for(context: &Resource, wrapper: &str) -> Array {
    let options = context.data::<Context>().and_then(|context| context.options.get_named(wrapper)?.as_array().cloned());
    options.unwrap_or_default()
}

pub fn set_option(context: &Resource, wrapper: &str, name: &str, value: Value) {
    if let Some(mut context) = context.data::<Context>() {
        context.set(&wrapper.into(), &name.into(), value);
    }
}

pub fn notification_callback(context: &Resource) -> Option<Value> {
    context.data::<Context>()?.notification.clone()
}

/// Acts on a context, or on a stream's.
fn with_context<T>(vm: &mut Vm, resource: &Resource, action: impl FnOnce(&mut Context) -> T) -> Result<T> {
    let of_stream = stream::inspect(resource, |stream| stream.context.get_or_insert_with(|| new_context(vm)).clone());
    let context = of_stream.as_ref().unwrap_or(resource).data::<Context>();
    context
        .map(|mut context| action(&mut context))
        .ok_or_else(|| vm.argument_type_error(1, "must be a valid stream/context"))
}

impl Context {
    fn set(&mut self, wrapper: &Str, name: &Str, value: Value) {
        let slot = self.options.entry(wrapper);
        let mut options = slot.take().into_array().unwrap_or_default();
        options.set(name, value);
        slot.set(options.into());
    }
}

fn set_options(vm: &mut Vm, resource: &Resource, options: &Array) -> Result {
    with_context(vm, resource, |_| ())?;
    for (wrapper, options) in options {
        let (KeyRef::Str(wrapper), Some(options)) = (wrapper, options.target().as_array()) else {
            return Err(vm.value_error(r#"Options should have the form ["wrappername"]["optionname"] = $value"#));
        };
        for (name, value) in options {
            if let KeyRef::Str(name) = name {
                with_context(vm, resource, |context| context.set(wrapper, name, value.copied()))?;
            }
        }
    }
    Ok(())
}

fn set_params(vm: &mut Vm, resource: &Resource, params: &Array) -> Result {
    if let Some(Err(why)) =
        params.get_named("notification").map(|callback| vm.resolve_callable(callback.target())).transpose()?
    {
        return Err(vm.argument_type_error(1, format_args!("must be an array with valid callbacks as values, {why}")));
    }
    with_context(vm, resource, |context| {
        context.notification = params.get_named("notification").map(Value::copied).or(context.notification.take());
    })?;
    match params.get_named("options").map(|options| options.target().as_array()) {
        Some(Some(options)) => set_options(vm, resource, options),
        Some(None) => Err(vm.type_error("Invalid stream/context parameter")),
        None => Ok(()),
    }
}

#[php_function(returns = "")]
fn stream_context_create(vm: &mut Vm, options: Option<&Array>, params: Option<&Array>) -> Result<Value> {
    let context = new_context(vm);
    options.map_or(Ok(()), |options| set_options(vm, &context, options))?;
    params.map_or(Ok(()), |params| set_params(vm, &context, params))?;
    Ok(context.into())
}

#[php_function(returns = "")]
fn stream_context_get_default(vm: &mut Vm, options: Option<&Array>) -> Result<Value> {
    let context = default_context(vm);
    options.map_or(Ok(()), |options| set_options(vm, &context, options)).map(|()| context.into())
}

#[php_function(returns = "")]
fn stream_context_set_default(vm: &mut Vm, options: &Array) -> Result<Value> {
    stream_context_get_default(vm, Some(options))
}

#[php_function]
fn stream_context_get_options(vm: &mut Vm, stream_or_context: &Resource) -> Result<Array> {
    with_context(vm, stream_or_context, |context| context.options.clone())
}

#[php_function(returns = "true")]
fn stream_context_set_option(
    vm: &mut Vm,
    frame: &Frame,
    context: &Resource,
    #[ty("array|string")] wrapper_or_options: &Value,
    option_name: Option<&Str>,
    #[optional] value: Option<&Value>,
) -> Result<bool> {
    if frame.args().len() == 2 {
        vm.deprecated(
            "Calling stream_context_set_option() with 2 arguments is deprecated, use stream_context_set_options() instead",
        );
    }
    let (position, demand, kind) = match (wrapper_or_options.view(), option_name, value) {
        (View::Str(wrapper), Some(name), Some(value)) => {
            return with_context(vm, context, |context| context.set(wrapper, name, value.clone())).map(|()| true);
        }
        (View::Array(options), None, None) => {
            return set_options(vm, context, options).map(|()| true);
        }
        (View::Array(_), Some(_), _) => (3, "must be null", "an array"),
        (View::Array(_), None, Some(_)) => (4, "cannot be provided", "an array"),
        (_, None, _) => (3, "cannot be null", "a string"),
        (_, Some(_), _) => (4, "must be provided", "a string"),
    };
    Err(vm.argument_error(position, format_args!("{demand} when argument #2 ($wrapper_or_options) is {kind}")))
}

#[php_function(returns = "true")]
fn stream_context_set_options(vm: &mut Vm, context: &Resource, options: &Array) -> Result<bool> {
    set_options(vm, context, options).map(|()| true)
}

#[php_function]
fn stream_context_get_params(vm: &mut Vm, context: &Resource) -> Result<Array> {
    with_context(vm, context, |context| {
        let mut params = Array::new();
        if let Some(notification) = &context.notification {
            params.set_named("notification", notification.clone());
        }
        params.set_named("options", &context.options);
        params
    })
}

#[php_function(returns = "true")]
fn stream_context_set_params(vm: &mut Vm, context: &Resource, params: &Array) -> Result<bool> {
    set_params(vm, context, params).map(|()| true)
}
