//! A result's columns: their names, their values, and the arrays that rows are made into.

use std::cell::RefCell;

use phpr_engine::prelude::*;
use phpr_sqlite::StorageClass;

use super::Statement;
use crate::database::Case;
use crate::pdo_class::Pdo;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    Names,
    NamesAndNumbers,
    /// Names, of which numeric ones stay strings.
    Properties,
}

#[derive(Default)]
pub struct Columns {
    pub names: Vec<Str>,
    /// The last template, with its kind of keys and its first column.
    template: RefCell<Option<(Keys, usize, Array)>>,
}

impl Columns {
    pub fn of(compiled: &phpr_sqlite::Statement, case: Case) -> Columns {
        let name_of = |column| match (compiled.column_name(column).unwrap_or_default(), case) {
            (name, Case::Natural) => name,
            (name, Case::Upper) => name.to_ascii_uppercase().into(),
            (name, Case::Lower) => name.to_lowercase(),
        };
        Columns { names: (0..compiled.column_count()).map(name_of).collect(), ..Columns::default() }
    }

    pub fn position_of(&self, name: &Str) -> Option<usize> {
        self.names.iter().position(|other| other == name)
    }

    /// A row whose values are the numbers of their columns. Copying it spares each row the hashing of its keys.
    fn template(&self, keys: Keys, first: usize) -> Array {
        let mut cached = self.template.borrow_mut();
        cached.take_if(|(known_keys, known_first, _)| (*known_keys, *known_first) != (keys, first));
        let build = || {
            let mut row = Array::with_hash_capacity(self.names.len() << u8::from(keys == Keys::NamesAndNumbers));
            for (column, name) in self.names.iter().enumerate().skip(first) {
                row.set(if keys == Keys::Properties { KeyRef::Str(name) } else { KeyRef::normalized(name) }, column);
                if keys == Keys::NamesAndNumbers && !row.contains(column as i64) {
                    row.set(column as i64, column);
                }
            }
            (keys, first, row)
        };
        cached.get_or_insert_with(build).2.clone()
    }
}

impl Statement {
    /// A value of the current row, as the connection's attributes want it.
    #[inline]
    pub fn value(&self, column: usize) -> Value {
        let value = self.compiled.value(column);
        if self.database.stringifies.get() || self.database.nulls.get() != Pdo::NULL_NATURAL {
            self.adjusted(value)
        } else {
            value
        }
    }

    fn adjusted(&self, value: Value) -> Value {
        match (value.view(), self.database.nulls.get(), self.database.stringifies.get()) {
            (View::Str(text), Pdo::NULL_EMPTY_STRING, _) if text.is_empty() => Value::NULL,
            (View::Null, Pdo::NULL_TO_STRING, _) => Str::empty().into(),
            (View::Int(number), _, true) => ops::int_to_str(number).into(),
            (View::Float(number), _, true) => ops::float_to_str(number).into(),
            _ => value,
        }
    }

    /// As [`Self::value`], for a column that the script chose.
    pub(super) fn checked_value(&self, vm: &mut Vm, column: i64) -> Result<Value> {
        match usize::try_from(column) {
            Err(_) => Err(vm.value_error("Column index must be greater than or equal to 0")),
            Ok(column) if column >= self.columns.borrow().names.len() => Err(vm.value_error("Invalid column index")),
            Ok(column) => Ok(self.value(column)),
        }
    }

    /// The current row from the column `first` on, as a list.
    pub(super) fn list(&self, first: usize) -> Array {
        let columns = first..self.columns.borrow().names.len();
        let mut row = Array::with_capacity(columns.len());
        columns.for_each(|column| row.push(self.value(column)));
        row
    }

    pub fn keyed_row(&self, keys: Keys, first: usize) -> Array {
        let mut row = self.columns.borrow().template(keys, first);
        // A column's number comes just after its name, and shares its value.
        let mut previous: Option<(usize, Value)> = None;
        for slot in row.values_mut() {
            let column = slot.as_int().unwrap_or_default() as usize;
            let shared = previous.take().filter(|(known, _)| *known == column);
            *slot = shared.map_or_else(|| self.value(column), |(_, value)| value);
            previous = (keys == Keys::NamesAndNumbers).then(|| (column, slot.clone()));
        }
        row
    }

    /// As `getColumnMeta`.
    pub(super) fn describe(&self, column: usize) -> Option<Array> {
        let (name, storage) = (self.columns().names.get(column)?.clone(), self.compiled.storage_class(column));
        let (native_type, pdo_type) = match storage {
            StorageClass::Null => ("null", Pdo::PARAM_NULL),
            StorageClass::Int => ("integer", Pdo::PARAM_INT),
            StorageClass::Float => ("double", Pdo::PARAM_STR),
            StorageClass::Text | StorageClass::Blob => ("string", Pdo::PARAM_STR),
        };
        let mut description = Array::new();
        description.set_named("native_type", native_type);
        description.set_named("pdo_type", pdo_type);
        for (key, text) in
            [("sqlite:decl_type", self.compiled.declared_type(column)), ("table", self.compiled.table_name(column))]
        {
            text.into_iter().for_each(|text| description.set_named(key, text));
        }
        description
            .set_named("flags", (storage == StorageClass::Blob).then_some("blob").into_iter().collect::<Array>());
        description.set_named("name", name);
        description.set_named("len", -1_i64);
        description.set_named("precision", 0_i64);
        Some(description)
    }
}
