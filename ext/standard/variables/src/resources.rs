//! Asking about resources.

use phpr_engine::prelude::*;

#[php_function]
fn get_resource_type(resource: &Resource) -> Str {
    resource.type_name().into()
}

#[php_function]
fn get_resource_id(resource: &Resource) -> i64 {
    resource.id().into()
}

/// The types that PHP knows of even while no resource has them.
const TYPES: [&str; 6] = ["Unknown", "stream", "persistent stream", "stream-context", "stream filter", "process"];

#[php_function]
fn get_resources(vm: &mut Vm, r#type: Option<&Str>) -> Result<Array> {
    let mut found = Array::new();
    for resource in Resource::all() {
        if r#type.is_none_or(|wanted| *wanted == resource.type_name()) {
            found.set(i64::from(resource.id()), resource);
        }
    }
    if found.is_empty() && r#type.is_some_and(|wanted| !TYPES.iter().any(|known| wanted == known)) {
        return Err(vm.argument_error(1, "must be a valid resource type"));
    }
    Ok(found)
}
