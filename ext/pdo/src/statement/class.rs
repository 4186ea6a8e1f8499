//! The `PDOStatement` class.

use phpr_engine::access::{Presence, PropertyOverload};
use phpr_engine::class::{ObjectHandlers, Purpose};
use phpr_engine::prelude::*;

use super::binding::{ParameterType, target_argument};
use super::iterator::rows_of;
use super::mode::{Detail, FetchMode};
use super::{Cursor, Handle, Statement};
use crate::error::SqlState;
use crate::pdo_class::Pdo;
use crate::sqlite_class::Sqlite;

static HANDLERS: ObjectHandlers = ObjectHandlers {
    properties: Some(properties),
    compare: Some(|_, _, _| Ok(None)),
    iterate: Some(|vm, this, by_reference| match by_reference {
        true => Err(vm.error("An iterator cannot be used with foreach by reference")),
        false => rows_of(vm, this).map(Some),
    }),
    overload: Some(&QUERY_STRING),
    cloneable: false,
    serializable: false,
    ..ObjectHandlers::DEFAULT
};

/// It can be written once.
static QUERY_STRING: PropertyOverload = PropertyOverload {
    claims: |_, name| *name == "queryString",
    get: |vm, this, _, _| {
        let unset = || vm.error("Typed property PDOStatement::$queryString must not be accessed before initialization");
        query_string(this).map(Value::from).ok_or_else(unset)
    },
    set: set_query_string,
    has: |_, this, _, presence| {
        Ok(query_string(this).is_some_and(|text| presence != Presence::Truthy || ops::is_truthy(&text.into())))
    },
    unset: |vm, _, _| Err(vm.error(READ_ONLY)),
};

const READ_ONLY: &str = "Property queryString is read only";

fn query_string(this: &Object) -> Option<Str> {
    this.native::<Handle>()?.query_string.clone()
}

fn set_query_string(vm: &mut Vm, this: &Object, _: &Str, value: Value) -> Result {
    if query_string(this).is_some() {
        return Err(vm.error(READ_ONLY));
    }
    let query_string = Some(vm.to_str(&value)?);
    match this.native::<Handle>() {
        Some(mut handle) => handle.query_string = query_string,
        None => this.set_native(Box::new(Handle { statement: None, query_string })),
    }
    Ok(())
}

fn properties(_: &mut Vm, this: &Object, _: Purpose) -> Result<Option<Array>> {
    Ok(query_string(this).map(|text| {
        let mut all = Array::new();
        all.set_named("queryString", text);
        ops::union(&mut all, &Vm::stored_properties(this));
        all
    }))
}

pub struct PdoStatement;

#[php_class(name = "PDOStatement", implements("IteratorAggregate"), handlers = HANDLERS)]
#[property(name = "queryString", ty = "string", virtual)]
impl PdoStatement {
    fn bind_column(
        vm: &mut Vm,
        this: &Object,
        #[ty("string|int")] column: &Value,
        #[ty("mixed")] var: &Ref,
        #[default(Pdo::PARAM_STR)]
        #[constant("PDO::PARAM_STR")]
        r#type: i64,
        #[default(0)] max_length: i64,
        #[default(null)] _driver_options: &Value,
    ) -> Result<bool> {
        let (statement, target) = (Statement::of(vm, this)?, target_argument(vm, column)?);
        statement.bind_column(vm, &target, var, ParameterType(r#type), max_length).map(|()| true)
    }

    fn bind_param(
        vm: &mut Vm,
        this: &Object,
        #[ty("string|int")] param: &Value,
        #[ty("mixed")] var: &Ref,
        #[default(Pdo::PARAM_STR)]
        #[constant("PDO::PARAM_STR")]
        r#type: i64,
        #[default(0)] max_length: i64,
        #[default(null)] _driver_options: &Value,
    ) -> Result<bool> {
        let (statement, target) = (Statement::of(vm, this)?, target_argument(vm, param)?);
        statement.bind_parameter(vm, &target, var.into(), ParameterType(r#type), max_length).map(|()| true)
    }

    fn bind_value(
        vm: &mut Vm,
        this: &Object,
        #[ty("string|int")] param: &Value,
        value: &Value,
        #[default(Pdo::PARAM_STR)]
        #[constant("PDO::PARAM_STR")]
        r#type: i64,
    ) -> Result<bool> {
        let (statement, target) = (Statement::of(vm, this)?, target_argument(vm, param)?);
        statement.bind_parameter(vm, &target, value.clone(), ParameterType(r#type), 0).map(|()| true)
    }

    fn close_cursor(vm: &mut Vm, this: &Object) -> Result<bool> {
        let statement = Statement::afresh(vm, this)?;
        statement.close_cursor(vm);
        statement.cursor.set(Cursor::NeverRun);
        Ok(true)
    }

    fn column_count(vm: &mut Vm, this: &Object) -> Result<usize> {
        Ok(Statement::of(vm, this)?.columns().names.len())
    }

    fn debug_dump_params(vm: &mut Vm, this: &Object) -> Result<Option<bool>> {
        let (statement, mut text) = (Statement::of(vm, this)?, StrBuf::new());
        text.append([format!("SQL: [{}] ", statement.sql.len()).as_bytes(), &statement.sql, b"\n"].concat());
        statement.parameters.borrow().dump(&mut text);
        vm.echo(&text);
        Ok(None)
    }

    fn error_code(vm: &mut Vm, this: &Object) -> Result<Option<&'static str>> {
        Ok(Statement::of(vm, this)?.state.get().code())
    }

    fn error_info(vm: &mut Vm, this: &Object) -> Result<Array> {
        Ok(Statement::of(vm, this)?.reporter().info())
    }

    fn execute(vm: &mut Vm, this: &Object, params: Option<&Array>) -> Result<bool> {
        let statement = Statement::afresh(vm, this)?;
        params.map_or(Ok(()), |values| statement.bind_all(vm, values))?;
        statement.execute(vm)
    }

    fn fetch(
        vm: &mut Vm,
        this: &Object,
        #[default(Pdo::FETCH_DEFAULT)]
        #[constant("PDO::FETCH_DEFAULT")]
        mode: i64,
        #[default(Pdo::FETCH_ORI_NEXT)]
        #[constant("PDO::FETCH_ORI_NEXT")]
        _cursor_orientation: i64,
        #[default(0)] _cursor_offset: i64,
    ) -> Result<Value> {
        let statement = Statement::afresh(vm, this)?;
        let mode = FetchMode::for_row(vm, &statement, mode)?;
        Ok(statement.fetch(vm, this, &mode)?.unwrap_or(Value::FALSE))
    }

    fn fetch_all(
        vm: &mut Vm,
        this: &Object,
        #[default(Pdo::FETCH_DEFAULT)]
        #[constant("PDO::FETCH_DEFAULT")]
        mode: i64,
        args: &[Value],
    ) -> Result<Array> {
        let statement = Statement::afresh(vm, this)?;
        let mode = FetchMode::for_all_rows(vm, &statement, mode, args)?;
        statement.fetch_all(vm, this, mode)
    }

    fn fetch_column(vm: &mut Vm, this: &Object, #[default(0)] column: i64) -> Result<Value> {
        let statement = Statement::afresh(vm, this)?;
        if statement.advance(vm)? { statement.checked_value(vm, column) } else { Ok(Value::FALSE) }
    }

    fn fetch_object(
        vm: &mut Vm,
        this: &Object,
        #[ty("?string")]
        #[default("stdClass")]
        class: &Value,
        #[default([])] constructor_args: &Array,
    ) -> Result<OrFalse<Object>> {
        let name = class.as_str().cloned().unwrap_or(static_str!("stdClass"));
        let Some(class) = vm.find_class(&name)? else {
            return Err(vm.argument_type_error(1, format_args!("must be a valid class name, {name} given")));
        };
        let statement = Statement::afresh(vm, this)?;
        let mut mode = FetchMode::bare(if *class.name() == "stdClass" { Pdo::FETCH_OBJ } else { Pdo::FETCH_CLASS });
        mode.detail = Detail::class(vm, class, constructor_args, 1)?;
        Ok(statement.fetch(vm, this, &mode)?.and_then(Value::into_object))
    }

    fn get_attribute(vm: &mut Vm, this: &Object, name: i64) -> Result<Value> {
        let statement = Statement::afresh(vm, this)?;
        Ok(match name {
            Pdo::ATTR_EMULATE_PREPARES => Value::FALSE,
            Sqlite::ATTR_READONLY_STATEMENT => statement.compiled.is_read_only().into(),
            Sqlite::ATTR_BUSY_STATEMENT => statement.compiled.is_busy().into(),
            Sqlite::ATTR_EXPLAIN_STATEMENT => statement.compiled.explanation().into(),
            _ => {
                statement.reporter().refuse(
                    vm,
                    SqlState::Unsupported,
                    "driver doesn't support getting that attribute",
                )?;
                Value::FALSE
            }
        })
    }

    fn get_column_meta(vm: &mut Vm, this: &Object, column: i64) -> Result<OrFalse<Array>> {
        let statement = Statement::afresh(vm, this)?;
        let column = usize::try_from(column).map_err(|_| vm.argument_error(1, "must be greater than or equal to 0"))?;
        let description = statement.describe(column);
        if column >= statement.compiled.column_count() {
            statement.reporter().fail(vm, statement.database.connection.failure())?;
        }
        Ok(description)
    }

    fn next_rowset(vm: &mut Vm, this: &Object) -> Result<bool> {
        let statement = Statement::of(vm, this)?;
        statement
            .reporter()
            .refuse(vm, SqlState::Unsupported, "driver does not support multiple rowsets")
            .map(|()| false)
    }

    fn row_count(vm: &mut Vm, this: &Object) -> Result<i64> {
        Ok(Statement::of(vm, this)?.changed_rows.get())
    }

    fn set_attribute(vm: &mut Vm, this: &Object, attribute: i64, value: &Value) -> Result<bool> {
        let statement = Statement::afresh(vm, this)?;
        match value.as_int() {
            _ if attribute != Sqlite::ATTR_EXPLAIN_STATEMENT => Ok(false),
            Some(mode @ Sqlite::EXPLAIN_MODE_PREPARED..=Sqlite::EXPLAIN_MODE_EXPLAIN_QUERY_PLAN) => {
                Ok(statement.compiled.set_explanation(mode))
            }
            Some(_) => Err(vm.value_error("explain mode must be one of the Pdo\\Sqlite::EXPLAIN_MODE_* constants")),
            None => {
                Err(vm.type_error(format_args!("explain mode must be of type int, {} given", ops::value_name(value))))
            }
        }
    }

    #[php(returns = "true")]
    fn set_fetch_mode(vm: &mut Vm, this: &Object, mode: i64, args: &[Value]) -> Result<bool> {
        let statement = Statement::of(vm, this)?;
        if statement.is_calling_out.get() {
            return Err(vm.error("Cannot change default fetch mode while fetching"));
        }
        statement.mode.replace(FetchMode::for_statement(vm, &statement, mode, 1, args)?);
        Ok(true)
    }

    #[php(returns = "Iterator", firm_return)]
    fn get_iterator(vm: &mut Vm, this: &Object) -> Result<Object> {
        let rows = rows_of(vm, this)?;
        vm.wrap_iterator(rows)
    }
}
