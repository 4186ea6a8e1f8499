//! Output, other scripts, and the request's settings.

use phpr_bytecode::IncludeKind;
use phpr_value::View;
use phpr_value::ops::IntText;

use crate::Result;
use crate::code::{Field, Kind};
use crate::interp::exec::{Exec, Flow};

pub(super) fn echo(x: &mut Exec<'_>) -> Result<Flow> {
    let value = x.value(Field::A);
    match value.view() {
        View::Str(text) => x.vm.echo(text),
        View::Int(number) => x.vm.echo(&IntText::new(number)),
        _ => {
            let text = x.vm.to_str(&value)?;
            x.vm.echo(&text);
        }
    }
    x.vm.check().map(|()| Flow::Next)
}

pub(super) fn include(x: &mut Exec<'_>, kind: IncludeKind) -> Result<Flow> {
    let operand = x.value(Field::A);
    let path = x.vm.to_str(&operand)?;
    x.vm.check()?;
    let result = x.vm.include(&path, kind)?;
    x.store(result)
}

pub(super) fn begin_silence(x: &mut Exec<'_>) -> Result<Flow> {
    let saved = x.vm.begin_silence();
    x.store(saved)
}

pub(super) fn end_silence(x: &mut Exec<'_>) -> Result<Flow> {
    let saved = x.take(Field::A);
    x.vm.end_silence(&saved);
    Ok(Flow::Next)
}

pub(super) fn skip_assertion(x: &mut Exec<'_>) -> Result<Flow> {
    Ok(if x.vm.runtime.settings.assertions_run { Flow::Next } else { Flow::Jump })
}

pub(super) fn tick(x: &mut Exec<'_>) -> Result<Flow> {
    let period = match x.ins.kind(Field::A) {
        Kind::Number => x.ins.number(Field::A),
        _ => x.value(Field::A).as_int().unwrap_or(1) as u32,
    };
    x.vm.tick(period).map(|()| Flow::Next)
}
