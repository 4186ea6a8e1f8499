//! Classes and constants.

use phpr_value::ops;

use crate::class::relative_to;
use crate::code::{Field, Kind};
use crate::interp::exec::{Exec, Flow};
use crate::{ObjectExt, Result};

pub(super) fn fetch_constant(x: &mut Exec<'_>) -> Result<Flow> {
    let name = x.name(Field::A);
    let mut value = x.vm.use_constant(&name)?;
    if value.is_none() && x.is_used(Field::B) {
        let global = x.name(Field::B);
        value = x.vm.use_constant(&global)?;
    }
    let value = value.ok_or_else(|| {
        x.vm.host.note_undefined(crate::runtime::NameKind::Constant, &name);
        x.vm.error(format_args!("Undefined constant \"{name}\""))
    })?;
    x.store(value)
}

pub(super) fn fetch_class_constant(x: &mut Exec<'_>) -> Result<Flow> {
    let class = x.class(Field::A);
    let name = x.value(Field::B);
    let class = class?;
    let Some(name) = name.as_str() else {
        return Err(x
            .vm
            .type_error(format_args!("Cannot use value of type {} as class constant name", ops::type_name(&name))));
    };
    if name.eq_ignore_ascii_case(b"class") {
        return x.store(class.name());
    }
    // Errors in constant expressions call the class what the source does.
    let value = match x.ins.relative_class(Field::A).filter(|_| x.vm.in_constant_expression()) {
        Some(relative) => x.vm.class_constant_spelled(class, relative.keyword(), name),
        None => x.vm.class_constant(class, name),
    };
    x.store(value?)
}

pub(super) fn class_name(x: &mut Exec<'_>) -> Result<Flow> {
    let Some(relative) = x.ins.relative_class(Field::A) else {
        let value = x.value(Field::A);
        return match value.as_object() {
            Some(object) => x.store(object.class().name()),
            None => Err(x.vm.type_error(format_args!("Cannot use \"::class\" on {}", ops::value_name(&value)))),
        };
    };
    let scope = x.frame().func.scope;
    match relative_to(relative, scope, x.frame().called_class()) {
        Some(class) => x.store(class.name()),
        None if scope.is_none() && !x.vm.in_constant_expression() => {
            Err(x.vm.error(format_args!("Cannot use \"{}\" in the global scope", relative.keyword())))
        }
        None => Err(x.vm.relative_class_error("use", relative, scope)),
    }
}

pub(super) fn clone(x: &mut Exec<'_>) -> Result<Flow> {
    let value = x.value(Field::A);
    x.vm.check()?;
    let Some(object) = value.as_object() else {
        let given = ops::value_name(&value);
        return Err(x
            .vm
            .type_error(format_args!("clone(): Argument #1 ($object) must be of type object, {given} given")));
    };
    let copy = x.vm.clone_object(object)?;
    drop(value);
    x.store(copy)
}

pub(super) fn declare_class(x: &mut Exec<'_>) -> Result<Flow> {
    let decl = &x.frame().func.decl.tables.classes[x.ins.number(Field::A) as usize];
    x.vm.declare_class(decl).map(|_| Flow::Next)
}

pub(super) fn declare_constant(x: &mut Exec<'_>) -> Result<Flow> {
    let (name, tables) = (x.name(Field::A), &x.frame().func.decl.tables);
    let value = match x.ins.kind(Field::B) {
        Kind::Const => x.value(Field::B),
        _ => x.vm.run_initializer(&tables.functions[x.ins.number(Field::B) as usize], x.frame().func.scope)?,
    };
    let attributes =
        if x.is_used(Field::C) { &tables.constant_attributes[x.ins.number(Field::C) as usize][..] } else { &[] };
    x.vm.define_constant(&name, value, attributes);
    x.vm.check().map(|()| Flow::Next)
}
