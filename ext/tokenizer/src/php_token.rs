//! The class `PhpToken`.

use phpr_engine::prelude::*;
use phpr_syntax::TokenKind;

use crate::tokens::{named_kind, tokens};

/// The slots of the declared properties, which are the same in every subclass.
const ID: u32 = 0;
const TEXT: u32 = 1;
const LINE: u32 = 2;
const POSITION: u32 = 3;

pub struct PhpToken;

fn uninitialized(vm: &mut Vm, property: &str) -> Throw {
    vm.error(format_args!("Typed property PhpToken::${property} must not be accessed before initialization"))
}

fn id_of(vm: &mut Vm, token: &Object) -> Result<i64> {
    token.slots()[ID as usize].target().as_int().ok_or_else(|| uninitialized(vm, "id"))
}

fn text_of(vm: &mut Vm, token: &Object) -> Result<Str> {
    token.slots()[TEXT as usize].target().as_str().cloned().ok_or_else(|| uninitialized(vm, "text"))
}

/// `None` if `kind` is neither an id nor a text.
fn is_kind(vm: &mut Vm, token: &Object, kind: &Value) -> Result<Option<bool>> {
    Ok(match kind.target().view() {
        View::Int(id) => Some(id_of(vm, token)? == id),
        View::Str(text) => Some(text_of(vm, token)? == *text),
        _ => None,
    })
}

#[php_class(implements("Stringable"), firm_returns)]
#[property(name = "id", ty = "int")]
#[property(name = "text", ty = "string")]
#[property(name = "line", ty = "int")]
#[property(name = "pos", ty = "int")]
impl PhpToken {
    fn tokenize(vm: &mut Vm, frame: &Frame, code: &[u8], #[default(0)] flags: i64) -> Result<Array> {
        let class = frame.called_class().unwrap_or_else(|| vm.builtin_class(Self::CLASS));
        let mut list = Array::new();
        for token in tokens(vm, code, flags)? {
            let object = vm.instantiate(class)?;
            object.replace_slot(ID, Value::int(token.kind.id().into()));
            object.replace_slot(TEXT, Str::new(token.text(code)).into());
            object.replace_slot(LINE, Value::int(token.line.into()));
            object.replace_slot(POSITION, Value::int(token.start.into()));
            list.push(object);
        }
        Ok(list)
    }

    #[php(final)]
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        id: i64,
        text: &Str,
        #[default(-1)] line: i64,
        #[default(-1)] pos: i64,
    ) -> Result {
        vm.write_property(this, &static_str!("id"), id.into())?;
        vm.write_property(this, &static_str!("text"), text.into())?;
        vm.write_property(this, &static_str!("line"), line.into())?;
        vm.write_property(this, &static_str!("pos"), pos.into())
    }

    fn is(vm: &mut Vm, this: &Object, #[ty("")] kind: &Value) -> Result<bool> {
        let Some(kinds) = kind.as_array() else {
            return is_kind(vm, this, kind)?
                .ok_or_else(|| vm.argument_type_error(1, "must be of type string|int|array"));
        };
        for kind in kinds.values() {
            match is_kind(vm, this, kind)? {
                Some(true) => return Ok(true),
                Some(false) => {}
                None => return Err(vm.argument_type_error(1, "must only have elements of type string or int")),
            }
        }
        Ok(false)
    }

    fn is_ignorable(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(named_kind(id_of(vm, this)?).is_some_and(TokenKind::is_trivia))
    }

    fn get_token_name(vm: &mut Vm, this: &Object) -> Result<Option<Str>> {
        Ok(match id_of(vm, this)? {
            id @ ..256 => Some(Str::byte(id as u8)),
            id => named_kind(id).and_then(TokenKind::constant_name).map(Str::from),
        })
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        text_of(vm, this)
    }
}
