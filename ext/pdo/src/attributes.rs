//! A connection's attributes.

use phpr_engine::bytecode::Visibility;
use phpr_engine::prelude::*;

use crate::DRIVER;
use crate::database::{Case, Database, Handle, TransactionMode};
use crate::error::{ErrorMode, SqlState};
use crate::pdo_class::Pdo;
use crate::sqlite_class::Sqlite;
use crate::statement::class::PdoStatement;

#[derive(Clone)]
pub struct StatementClass {
    pub class: &'static Class,
    /// An array, or null.
    pub arguments: Value,
}

impl StatementClass {
    /// `position` is the argument to blame, if any is.
    pub fn parse(vm: &mut Vm, value: &Value, position: Option<usize>) -> Result<StatementClass> {
        const NAME: &str = "PDO::ATTR_STATEMENT_CLASS";
        let refuse = |vm: &mut Vm, error: &str, message: String| match position {
            Some(position) => vm.argument_exception(error, position, message),
            None => vm.throw_new(error, message),
        };
        let Some(parts) = value.as_array() else {
            return Err(refuse(
                vm,
                "TypeError",
                format!("{NAME} value must be of type array, {} given", ops::value_name(value)),
            ));
        };
        let Some(name) = parts.get(0).map(Value::copied) else {
            let message = format!("{NAME} value must be an array with the format array(classname, constructor_args)");
            return Err(refuse(vm, "ValueError", message));
        };
        let (class, arguments) =
            (name.as_str().map(|name| vm.find_class(name)).transpose()?.flatten(), parts.get(1).map(Value::copied));
        let complaint = match class {
            None => format!("{NAME} class must be a valid class"),
            Some(class) if !class.is_a(vm.builtin_class(PdoStatement::CLASS)) => {
                format!("{NAME} class must be derived from PDOStatement")
            }
            Some(class) if class.magic.construct.is_some_and(|found| found.visibility == Visibility::Public) => {
                "User-supplied statement class cannot have a public constructor".into()
            }
            Some(_) if arguments.as_ref().is_some_and(|arguments| arguments.as_array().is_none()) => {
                format!("{NAME} constructor_args must be of type ?array, array given")
            }
            Some(class) => return Ok(StatementClass { class, arguments: arguments.unwrap_or_default() }),
        };
        Err(refuse(vm, "TypeError", complaint))
    }

    pub fn default_of(vm: &mut Vm, object: &Object) -> StatementClass {
        let chosen = object.native::<Handle>().and_then(|handle| handle.statement_class.clone());
        chosen
            .unwrap_or_else(|| StatementClass { class: vm.builtin_class(PdoStatement::CLASS), arguments: Value::NULL })
    }
}

fn wrong_type(vm: &mut Vm, expected: &str, value: &Value) -> Throw {
    let given = ops::value_name(value);
    vm.type_error(format_args!("Attribute value must be of type {expected} for selected attribute, {given} given"))
}

fn number(vm: &mut Vm, value: &Value) -> Result<i64> {
    match value.view() {
        View::Int(number) => Ok(number),
        View::Bool(flag) => Ok(flag.into()),
        View::Str(text) if let Some(Number::Int(number)) = ops::parse_number(text) => Ok(number),
        _ => Err(wrong_type(vm, "int", value)),
    }
}

fn fetch_mode(vm: &mut Vm, value: &Value, position: usize) -> Result<i64> {
    let first = value.as_array().map(|parts| parts.get(0).and_then(Value::as_int));
    if matches!(first, Some(Some(Pdo::FETCH_INTO | Pdo::FETCH_CLASS))) {
        return Err(
            vm.argument_error(position, "PDO::FETCH_INTO and PDO::FETCH_CLASS cannot be set as the default fetch mode")
        );
    }
    match if first.is_some() { vm.to_int(value) } else { number(vm, value)? } {
        Pdo::FETCH_DEFAULT => {
            Err(vm.argument_error(position, "Fetch mode must be a bitmask of PDO::FETCH_* constants"))
        }
        mode => Ok(mode),
    }
}

/// The one of `choices` at the place that the value names.
fn choice<T: Copy>(vm: &mut Vm, value: &Value, choices: [T; 3]) -> Result<Option<T>> {
    Ok(usize::try_from(number(vm, value)?).ok().and_then(|index| choices.get(index).copied()))
}

/// Tells whether there is such an attribute and it took the value, which is the argument at `position`.
pub fn set(
    vm: &mut Vm,
    object: &Object,
    database: &Database,
    attribute: i64,
    value: &Value,
    position: usize,
) -> Result<bool> {
    match attribute {
        Pdo::ATTR_ERRMODE => {
            let mode = choice(vm, value, [ErrorMode::Silent, ErrorMode::Warning, ErrorMode::Exception])?;
            let refuse = || vm.argument_error(position, "Error mode must be one of the PDO::ERRMODE_* constants");
            database.error_mode.set(mode.ok_or_else(refuse)?);
        }
        Pdo::ATTR_CASE => {
            let case = choice(vm, value, [Case::Natural, Case::Upper, Case::Lower])?;
            let refuse = || vm.argument_error(position, "Case folding mode must be one of the PDO::CASE_* constants");
            database.case.set(case.ok_or_else(refuse)?);
        }
        Pdo::ATTR_ORACLE_NULLS => database.nulls.set(number(vm, value)?),
        Pdo::ATTR_DEFAULT_FETCH_MODE => database.fetch_mode.set(fetch_mode(vm, value, position)?),
        Pdo::ATTR_STRINGIFY_FETCHES => match value.view() {
            View::Bool(_) | View::Int(_) => database.stringifies.set(ops::is_truthy(value)),
            _ => return Err(wrong_type(vm, "bool", value)),
        },
        Pdo::ATTR_STATEMENT_CLASS if database.is_persistent => {
            const REFUSAL: &str = "PDO::ATTR_STATEMENT_CLASS cannot be used with persistent PDO instances";
            return database.reporter().refuse(vm, SqlState::General, REFUSAL).map(|()| false);
        }
        Pdo::ATTR_STATEMENT_CLASS => {
            let class = StatementClass::parse(vm, value, Some(position))?;
            object.native::<Handle>().map(|mut handle| handle.statement_class.replace(class));
        }
        Pdo::ATTR_TIMEOUT => database.connection.set_busy_timeout(number(vm, value)?.saturating_mul(1000)),
        Sqlite::ATTR_EXTENDED_RESULT_CODES => database.connection.use_extended_codes(number(vm, value)? != 0),
        Sqlite::ATTR_TRANSACTION_MODE => {
            use TransactionMode::*;
            return Ok(choice(vm, value, [Deferred, Immediate, Exclusive])?
                .map(|mode| database.transaction_mode.set(mode))
                .is_some());
        }
        _ => return Ok(false),
    }
    Ok(true)
}

pub fn get(vm: &mut Vm, object: &Object, database: &Database, attribute: i64) -> Result<Value> {
    Ok(match attribute {
        Pdo::ATTR_PERSISTENT => database.is_persistent.into(),
        Pdo::ATTR_CASE => Value::int(database.case.get() as i64),
        Pdo::ATTR_ERRMODE => Value::int(database.error_mode.get() as i64),
        Pdo::ATTR_ORACLE_NULLS => database.nulls.get().into(),
        Pdo::ATTR_DRIVER_NAME => DRIVER.into(),
        Pdo::ATTR_DEFAULT_FETCH_MODE => database.fetch_mode.get().into(),
        Pdo::ATTR_STRINGIFY_FETCHES => database.stringifies.get().into(),
        Pdo::ATTR_CLIENT_VERSION | Pdo::ATTR_SERVER_VERSION => phpr_sqlite::version().into(),
        Sqlite::ATTR_TRANSACTION_MODE => Value::int(database.transaction_mode.get() as i64),
        Pdo::ATTR_STATEMENT_CLASS => {
            let StatementClass { class, arguments } = StatementClass::default_of(vm, object);
            [class.name().into(), arguments]
                .into_iter()
                .filter(|part: &Value| !part.is_null())
                .collect::<Array>()
                .into()
        }
        _ => {
            database.reporter().refuse(vm, SqlState::Unsupported, "driver does not support that attribute")?;
            Value::FALSE
        }
    })
}
