//! Fetch modes, and the arguments that go with them.

use phpr_engine::prelude::*;

use super::Statement;
use crate::pdo_class::Pdo;

const FORM_BITS: i64 = 0xF;
const CLASS_FLAGS: i64 = Pdo::FETCH_CLASSTYPE | Pdo::FETCH_PROPS_LATE | Pdo::FETCH_SERIALIZE;

#[derive(Clone, Default)]
pub enum Detail {
    #[default]
    None,
    Column(i64),
    /// With the constructor's arguments, as an array or null.
    Class(&'static Class, Value),
    Into(Value),
    Function(Callable),
}

#[derive(Clone)]
pub struct FetchMode {
    /// One of `PDO::FETCH_*`, with flags.
    bits: i64,
    pub detail: Detail,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    OneRow,
    AllRows,
}

/// The arguments that follow a mode, which is the argument at `position`.
#[derive(Clone, Copy)]
struct Arguments<'a> {
    position: usize,
    rest: &'a [Value],
}

impl Arguments<'_> {
    fn wrong_count(self, vm: &mut Vm, expectation: &str) -> Throw {
        let (function, given) = (vm.running_function(), self.position + self.rest.len());
        vm.throw_new("ArgumentCountError", format_args!("{function}() expects {expectation}, {given} given"))
    }

    fn require(self, vm: &mut Vm, least: usize, most: usize) -> Result {
        let (bound, count) = match self.rest.len() {
            given if (least..=most).contains(&given) => return Ok(()),
            _ if least == most => ("exactly", least),
            given if given < least => ("at least", least),
            _ => ("at most", most),
        };
        Err(self.wrong_count(vm, &format!("{bound} {} arguments for the fetch mode provided", self.position + count)))
    }

    fn wrong_type(self, vm: &mut Vm, index: usize, expected: &str) -> Throw {
        let given = ops::value_name(&self.rest[index]);
        vm.argument_type_error(self.position + 1 + index, format_args!("must be of type {expected}, {given} given"))
    }

    fn column(self, vm: &mut Vm) -> Result<Detail> {
        match self.rest[0].as_int() {
            Some(column @ 0..) => Ok(Detail::Column(column)),
            Some(_) => Err(vm.argument_error(self.position + 1, "must be greater than or equal to 0")),
            None => Err(self.wrong_type(vm, 0, "int")),
        }
    }

    fn class(self, vm: &mut Vm) -> Result<&'static Class> {
        let name = self.rest[0].as_str().ok_or_else(|| self.wrong_type(vm, 0, "string"))?;
        vm.find_class(name)?.ok_or_else(|| vm.argument_type_error(self.position + 1, "must be a valid class"))
    }

    fn with_constructor_arguments(self, vm: &mut Vm, class: &'static Class) -> Result<Detail> {
        match self.rest.get(1).filter(|arguments| !arguments.is_null()).map(Value::as_array) {
            Some(Some(arguments)) => Detail::class(vm, class, arguments, self.position + 1),
            Some(None) => Err(self.wrong_type(vm, 1, "?array")),
            None => Ok(Detail::Class(class, Value::NULL)),
        }
    }

    fn function(self, vm: &mut Vm) -> Result<Detail> {
        match self.rest {
            [function] if function.is_null() => Err(vm.argument_type_error(2, "must be a callable, null given")),
            [function] => vm.resolve_callable(function)?.map(Detail::Function).map_err(|why| vm.type_error(why)),
            _ => Err(self.wrong_count(vm, "exactly 2 argument for PDO::FETCH_FUNC")),
        }
    }
}

impl Detail {
    /// The class is the argument at `position`, and its constructor's arguments follow.
    pub fn class(vm: &mut Vm, class: &'static Class, arguments: &Array, position: usize) -> Result<Detail> {
        if class.magic.construct.is_none() && !arguments.is_empty() {
            let rule = format_args!(
                "must be empty when class provided in argument #{position} ($class) does not have a constructor"
            );
            return Err(vm.argument_error(position + 1, rule));
        }
        Ok(Detail::Class(class, (!arguments.is_empty()).then_some(arguments).into()))
    }
}

impl FetchMode {
    pub fn bare(bits: i64) -> FetchMode {
        FetchMode { bits, detail: Detail::None }
    }

    /// The constant without its flags.
    pub fn form(&self) -> i64 {
        self.bits & FORM_BITS
    }

    pub fn has(&self, flag: i64) -> bool {
        self.bits & flag != 0
    }

    pub fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        match &self.detail {
            Detail::Class(_, value) | Detail::Into(value) => visitor(value),
            Detail::Function(function) => function.visit(visitor),
            Detail::None | Detail::Column(_) => {}
        }
    }

    /// The mode that `bits` asks for, which may be the statement's own, with the statement's detail.
    #[inline]
    fn checked(vm: &mut Vm, statement: &Statement, bits: i64, position: usize, extent: Extent) -> Result<FetchMode> {
        let mut mode = statement.mode.borrow().clone();
        mode.bits = if bits & FORM_BITS == Pdo::FETCH_DEFAULT { mode.bits | bits & !CLASS_FLAGS } else { bits };
        let complaint = match (mode.form(), extent) {
            (form, _) if form > Pdo::FETCH_KEY_PAIR || !(0..Pdo::FETCH_SERIALIZE * 2).contains(&mode.bits) => {
                "must be a bitmask of PDO::FETCH_* constants"
            }
            (form, _) if form != Pdo::FETCH_CLASS && mode.has(CLASS_FLAGS) => {
                "cannot use PDO::FETCH_CLASSTYPE, PDO::FETCH_PROPS_LATE, or PDO::FETCH_SERIALIZE fetch flags with a fetch \
                 mode other than PDO::FETCH_CLASS"
            }
            (Pdo::FETCH_FUNC, Extent::OneRow) => "PDO::FETCH_FUNC can only be used with PDOStatement::fetchAll()",
            (Pdo::FETCH_LAZY, Extent::AllRows) => "PDO::FETCH_LAZY cannot be used with PDOStatement::fetchAll()",
            (Pdo::FETCH_INTO, Extent::AllRows) => "PDO::FETCH_INTO cannot be used with PDOStatement::fetchAll()",
            _ if mode.has(Pdo::FETCH_SERIALIZE) => {
                vm.function_deprecated("The PDO::FETCH_SERIALIZE mode is deprecated");
                return vm.check().map(|()| mode);
            }
            _ => return Ok(mode),
        };
        Err(vm.argument_error(position, complaint))
    }

    #[inline]
    pub fn for_row(vm: &mut Vm, statement: &Statement, bits: i64) -> Result<FetchMode> {
        FetchMode::checked(vm, statement, bits, 1, Extent::OneRow)
    }

    /// For `setFetchMode` and `query`, where the mode is the argument at `position`.
    pub fn for_statement(
        vm: &mut Vm,
        statement: &Statement,
        bits: i64,
        position: usize,
        rest: &[Value],
    ) -> Result<FetchMode> {
        statement.mode.replace(FetchMode::bare(statement.database.fetch_mode.get()));
        let (mode, arguments) =
            (FetchMode::checked(vm, statement, bits, position, Extent::OneRow)?, Arguments { position, rest });
        let detail = match bits & FORM_BITS {
            Pdo::FETCH_COLUMN => arguments.require(vm, 1, 1).and_then(|()| arguments.column(vm))?,
            Pdo::FETCH_CLASS if !mode.has(Pdo::FETCH_CLASSTYPE) => {
                let class = arguments.require(vm, 1, 2).and_then(|()| arguments.class(vm))?;
                arguments.with_constructor_arguments(vm, class)?
            }
            Pdo::FETCH_INTO => {
                arguments.require(vm, 1, 1)?;
                Detail::Into(rest[0].as_object().ok_or_else(|| arguments.wrong_type(vm, 0, "object"))?.into())
            }
            _ => arguments.require(vm, 0, 0).map(|()| Detail::None)?,
        };
        Ok(FetchMode { detail, ..mode })
    }

    pub fn for_all_rows(vm: &mut Vm, statement: &Statement, bits: i64, rest: &[Value]) -> Result<FetchMode> {
        let arguments = Arguments { position: 1, rest };
        if rest.len() > 2 {
            return Err(arguments.wrong_count(vm, "at most 3 arguments"));
        }
        let mode = FetchMode::checked(vm, statement, bits, 1, Extent::AllRows)?;
        let detail = match (bits & FORM_BITS, rest) {
            (Pdo::FETCH_CLASS, _) => {
                let is_named = rest.first().is_some_and(|name| !name.is_null());
                let class = if is_named { arguments.class(vm)? } else { vm.require_class(&static_str!("stdClass"))? };
                arguments.with_constructor_arguments(vm, class)?
            }
            (Pdo::FETCH_FUNC, _) => arguments.function(vm)?,
            (Pdo::FETCH_COLUMN, []) => Detail::None,
            (Pdo::FETCH_COLUMN, [_]) => arguments.column(vm)?,
            (Pdo::FETCH_COLUMN, _) => {
                return Err(arguments.wrong_count(vm, "at most 2 argument for the fetch mode provided"));
            }
            (_, []) => return Ok(mode),
            _ => return Err(arguments.wrong_count(vm, "exactly 1 argument for the fetch mode provided")),
        };
        Ok(FetchMode { detail, ..mode })
    }
}
