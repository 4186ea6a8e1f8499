//! Setting a parser's handlers.

use phpr_engine::prelude::*;

use crate::state::{Handler, with_state};

fn method_of(object: &Value, name: &Str) -> Option<Callable> {
    Some(Callable::new(object.as_object()?.class().method(name)?, object.clone()))
}

/// `position` is that of the argument. A name that is no function is a method of the parser's object.
fn set(vm: &mut Vm, parser: &Object, which: Handler, position: usize, given: &Value) -> Result<bool> {
    let handler = match vm.resolve_callable(given)? {
        Ok(callable) => Some((callable, None)),
        Err(_) if given.is_null() => None,
        Err(_) if matches!(given.tag(), Tag::Array | Tag::Object | Tag::Resource) => {
            return Err(vm.argument_type_error(position, "must be of type callable|string|null"));
        }
        Err(_) => {
            vm.function_deprecated("Passing non-callable strings is deprecated since 8.4");
            let (name, object) = (vm.to_str(given)?, with_state(vm, parser, |state| state.object.clone())?);
            match (method_of(&object, &name), object.as_object()) {
                _ if name.is_empty() => None,
                (Some(method), _) => Some((method, Some(name))),
                (_, Some(object)) => {
                    return Err(
                        vm.argument_error(position, format_args!("method {}::{name}() does not exist", object.class()))
                    );
                }
                _ => {
                    return Err(vm.argument_error(
                        position,
                        "an object must be set via xml_set_object() to be able to lookup method",
                    ));
                }
            }
        }
    };
    with_state(vm, parser, |state| state.handlers[which as usize] = handler).map(|()| true)
}

#[php_function(
    returns = "true",
    deprecated(since = "8.4", message = "provide a proper method callable to xml_set_*_handler() functions")
)]
fn xml_set_object(vm: &mut Vm, #[ty("XMLParser")] parser: &Object, object: &Object) -> Result<bool> {
    let lacking = with_state(vm, parser, |state| {
        state.object = object.into();
        for (handler, name) in
            state.handlers.iter_mut().flatten().filter_map(|(handler, name)| Some((handler, name.as_ref()?)))
        {
            *handler = method_of(&state.object, name).ok_or_else(|| name.clone())?;
        }
        Ok::<_, Str>(true)
    })?;
    lacking.map_err(|name| {
        let class = object.class();
        vm.argument_error(
            2,
            format_args!("cannot safely swap to object of class {class} as method \"{name}\" does not exist"),
        )
    })
}

#[php_function(returns = "true")]
fn xml_set_element_handler(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    #[ty("")] start_handler: &Value,
    #[ty("")] end_handler: &Value,
) -> Result<bool> {
    set(vm, parser, Handler::Start, 2, start_handler)?;
    set(vm, parser, Handler::End, 3, end_handler)
}

#[php_function(returns = "true")]
fn xml_set_character_data_handler(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    #[ty("")] handler: &Value,
) -> Result<bool> {
    set(vm, parser, Handler::Text, 2, handler)
}

#[php_function(returns = "true")]
fn xml_set_processing_instruction_handler(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    #[ty("")] handler: &Value,
) -> Result<bool> {
    set(vm, parser, Handler::Instruction, 2, handler)
}

#[php_function(returns = "true")]
fn xml_set_default_handler(vm: &mut Vm, #[ty("XMLParser")] parser: &Object, #[ty("")] handler: &Value) -> Result<bool> {
    set(vm, parser, Handler::Default, 2, handler)
}

#[php_function(returns = "true")]
fn xml_set_unparsed_entity_decl_handler(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    #[ty("")] handler: &Value,
) -> Result<bool> {
    set(vm, parser, Handler::UnparsedEntity, 2, handler)
}

#[php_function(returns = "true")]
fn xml_set_notation_decl_handler(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    #[ty("")] handler: &Value,
) -> Result<bool> {
    set(vm, parser, Handler::Notation, 2, handler)
}

#[php_function(returns = "true")]
fn xml_set_external_entity_ref_handler(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    #[ty("")] handler: &Value,
) -> Result<bool> {
    set(vm, parser, Handler::ExternalEntity, 2, handler)
}

#[php_function(returns = "true")]
fn xml_set_start_namespace_decl_handler(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    #[ty("")] handler: &Value,
) -> Result<bool> {
    set(vm, parser, Handler::StartNamespace, 2, handler)
}

#[php_function(returns = "true")]
fn xml_set_end_namespace_decl_handler(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    #[ty("")] handler: &Value,
) -> Result<bool> {
    set(vm, parser, Handler::EndNamespace, 2, handler)
}
