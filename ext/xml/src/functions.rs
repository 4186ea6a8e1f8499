//! Making, tuning and running parsers.

use phpr_engine::prelude::*;
use phpr_ext_libxml::parse::Parser;

use crate::events::parse;
use crate::state::{State, XmlParser, with_state};
use crate::structure::Structure;

const CASE_FOLDING: i64 = 1;
const TARGET_ENCODING: i64 = 2;
const SKIP_TAGSTART: i64 = 3;
const SKIP_WHITE: i64 = 4;
const PARSE_HUGE: i64 = 5;

fn supported_encoding(name: &[u8]) -> Option<&'static str> {
    ["ISO-8859-1", "UTF-8", "US-ASCII"].into_iter().find(|known| known.as_bytes().eq_ignore_ascii_case(name))
}

fn create(vm: &mut Vm, encoding: Option<&Str>, separator: Option<Str>) -> Result<Object> {
    let target_encoding =
        encoding.filter(|name| !name.is_empty()).map_or(Some("UTF-8"), |name| supported_encoding(name));
    let target_encoding = target_encoding.ok_or_else(|| vm.argument_error(1, "is not a supported source encoding"))?;
    let mut parser = Parser::default();
    parser.ignores_namespaces = separator.is_none();
    let (position, object) = (parser.position(), vm.builtin_class(XmlParser::CLASS).allocate(&[]));
    object.set_native(Box::new(State {
        parser: Some(parser),
        separator,
        folds_case: true,
        target_encoding,
        position,
        ..State::default()
    }));
    Ok(object)
}

#[php_function(returns = "XMLParser")]
fn xml_parser_create(vm: &mut Vm, encoding: Option<&Str>) -> Result<Object> {
    create(vm, encoding, None)
}

#[php_function(returns = "XMLParser")]
fn xml_parser_create_ns(vm: &mut Vm, encoding: Option<&Str>, #[default(":")] separator: &Str) -> Result<Object> {
    create(vm, encoding, Some(separator.slice(0..separator.len().min(1))))
}

#[php_function]
fn xml_parse(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    data: &Str,
    #[default(false)] is_final: bool,
) -> Result<i64> {
    parse(vm, parser, data, is_final, None)
}

#[php_function]
fn xml_parse_into_struct(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    data: &Str,
    values: &Ref,
    index: Option<&Ref>,
) -> Result<OrFalse<i64>> {
    let mut structure = Structure::default();
    let status = parse(vm, parser, data, true, Some(&mut structure))?;
    let (entries, places) = structure.finish();
    vm.assign_reference(values, entries.into())?;
    index.map(|index| vm.assign_reference(index, places.into())).transpose()?;
    Ok(Some(status))
}

#[php_function]
fn xml_get_error_code(vm: &mut Vm, #[ty("XMLParser")] parser: &Object) -> Result<i64> {
    with_state(vm, parser, |state| state.error)
}

#[php_function]
fn xml_error_string(error_code: i64) -> Option<Str> {
    let message = usize::try_from(error_code).ok().and_then(|code| include_str!("errors.txt").lines().nth(code));
    Some(message.unwrap_or("Unknown").into())
}

#[php_function]
fn xml_get_current_line_number(vm: &mut Vm, #[ty("XMLParser")] parser: &Object) -> Result<i64> {
    with_state(vm, parser, |state| state.position.line.into())
}

#[php_function]
fn xml_get_current_column_number(vm: &mut Vm, #[ty("XMLParser")] parser: &Object) -> Result<i64> {
    with_state(vm, parser, |state| state.position.column.into())
}

#[php_function]
fn xml_get_current_byte_index(vm: &mut Vm, #[ty("XMLParser")] parser: &Object) -> Result<usize> {
    with_state(vm, parser, |state| state.position.offset)
}

#[php_function(deprecated(since = "8.5", message = "as it has no effect since PHP 8.0"))]
fn xml_parser_free(vm: &mut Vm, #[ty("XMLParser")] parser: &Object) -> Result<bool> {
    let is_idle = with_state(vm, parser, |state| state.parser.is_some())?;
    if !is_idle {
        vm.function_warning("Parser cannot be freed while it is parsing");
    }
    Ok(is_idle)
}

fn unknown_option(vm: &mut Vm) -> Throw {
    vm.argument_error(2, "must be a XML_OPTION_* constant")
}

#[php_function]
fn xml_parser_set_option(
    vm: &mut Vm,
    #[ty("XMLParser")] parser: &Object,
    option: i64,
    #[ty("")] value: &Value,
) -> Result<bool> {
    if value.as_bool().is_none() && value.as_int().is_none() && value.as_str().is_none() {
        vm.function_warning(format_args!(
            "Argument #3 ($value) must be of type string|int|bool, {} given",
            ops::type_name(value)
        ));
    }
    let truth = vm.to_bool(value);
    match option {
        CASE_FOLDING => with_state(vm, parser, |state| state.folds_case = truth)?,
        SKIP_WHITE => with_state(vm, parser, |state| state.skips_blanks = truth)?,
        PARSE_HUGE if with_state(vm, parser, |state| state.parser.is_none())? => {
            return Err(vm.error("Cannot change option XML_OPTION_PARSE_HUGE while parsing"));
        }
        PARSE_HUGE => with_state(vm, parser, |state| state.is_huge = truth)?,
        SKIP_TAGSTART => {
            let Ok(count @ 0..) = i32::try_from(vm.to_int(value)) else {
                vm.function_warning(format_args!(
                    "Argument #3 ($value) must be between 0 and {} for option XML_OPTION_SKIP_TAGSTART",
                    i32::MAX
                ));
                return Ok(false);
            };
            with_state(vm, parser, |state| state.skipped_bytes = count as usize)?;
        }
        TARGET_ENCODING => {
            let encoding = supported_encoding(&vm.to_str(value)?)
                .ok_or_else(|| vm.argument_error(3, "is not a supported target encoding"))?;
            with_state(vm, parser, |state| state.target_encoding = encoding)?;
        }
        _ => return Err(unknown_option(vm)),
    }
    Ok(true)
}

#[php_function(returns = "string|int|bool")]
fn xml_parser_get_option(vm: &mut Vm, #[ty("XMLParser")] parser: &Object, option: i64) -> Result<Value> {
    let value = with_state(vm, parser, |state| match option {
        CASE_FOLDING => Some(state.folds_case.into()),
        SKIP_WHITE => Some(state.skips_blanks.into()),
        PARSE_HUGE => Some(state.is_huge.into()),
        SKIP_TAGSTART => Some(state.skipped_bytes.into()),
        TARGET_ENCODING => Some(state.target_encoding.into()),
        _ => None,
    })?;
    value.ok_or_else(|| unknown_option(vm))
}
