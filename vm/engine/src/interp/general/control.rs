//! Jump tables and exceptions.

use phpr_value::{Value, View, ops};

use crate::code::{Field, Kind};
use crate::interp::exec::{Exec, Flow};
use crate::{ObjectExt, Result, Unwind};

pub(super) fn switch(x: &mut Exec<'_>) -> Result<Flow> {
    let subject = match x.ins.kind(Field::A) {
        // SAFETY: the temporary is only looked at.
        Kind::Tmp => unsafe { (*x.ins.slot(x.fp, Field::A)).copied() },
        _ => x.quiet_value(Field::A),
    };
    let body = x.vm.body_of(x.frame().func);
    let target = body.code.jump_tables[x.ins.number(Field::B) as usize].target(&subject);
    if target.is_some() && subject.is_null() && x.ins.kind(Field::A) == Kind::Var {
        x.value(Field::A);
    }
    Ok(target.map_or(Flow::Next, |pc| Flow::To(body.at(pc))))
}

pub(super) fn match_error(x: &mut Exec<'_>) -> Result<Flow> {
    let subject = x.quiet_value(Field::A);
    let shown = match subject.view() {
        View::Array(_) | View::Resource(_) => None,
        View::Object(object) if object.class().decl.kind != phpr_bytecode::ClassKind::Enum => None,
        View::Str(_) if x.vm.ini_int("zend.exception_string_param_max_len") == 0 => None,
        _ if x.vm.ini_bool("zend.exception_ignore_args") => None,
        _ => {
            let mut text = phpr_value::StrBuf::new();
            x.vm.append_summary(&mut text, &subject);
            Some(text.finish())
        }
    };
    Err(match shown {
        Some(text) => x.vm.throw_new("UnhandledMatchError", format_args!("Unhandled match case {text}")),
        None => {
            let name = ops::type_name(&subject);
            x.vm.throw_new("UnhandledMatchError", format_args!("Unhandled match case of type {name}"))
        }
    })
}

pub(super) fn throw(x: &mut Exec<'_>) -> Result<Flow> {
    let thrown = x.value(Field::A).into_object();
    x.vm.check()?;
    let throwable = x.vm.runtime.throwable.or_else(|| x.vm.loaded_class(b"throwable"));
    x.vm.runtime.throwable = throwable;
    Err(match thrown {
        Some(object) if throwable.is_some_and(|throwable| object.class().is_a(throwable)) => x.vm.throw(object),
        Some(_) => x.vm.error("Cannot throw objects that do not implement Throwable"),
        None => x.vm.error("Can only throw objects"),
    })
}

pub(super) fn rethrow(x: &mut Exec<'_>) -> Result<Flow> {
    x.vm.unwinding = Some(x.take(Field::A).into_object().map_or(Unwind::Close, Unwind::Exception));
    Err(crate::Throw)
}

pub(super) fn chain_exception(x: &mut Exec<'_>) -> Result<Flow> {
    if let [Some(thrown), Some(pending)] = [x.take(Field::A), x.take(Field::B)].map(Value::into_object) {
        x.vm.chain_exception(&thrown, pending);
    }
    Ok(Flow::Next)
}
