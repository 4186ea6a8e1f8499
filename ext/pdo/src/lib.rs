//! PDO, with SQLite as its one driver.

#![forbid(unsafe_code)]

mod attributes;
mod connect;
mod database;
mod error;
mod pdo_class;
mod row;
mod sqlite_class;
mod statement;

use phpr_engine::prelude::*;

const DRIVER: &str = "sqlite";

pub static EXTENSION: Extension = Extension {
    name: "PDO",
    functions: functions![pdo_drivers],
    classes: &[
        error::PdoException::CLASS,
        pdo_class::Pdo::CLASS,
        statement::class::PdoStatement::CLASS,
        row::PdoRow::CLASS,
    ],
    ..Extension::EMPTY
};

pub static SQLITE: Extension =
    Extension { name: "pdo_sqlite", classes: &[sqlite_class::Sqlite::CLASS], ..Extension::EMPTY };

#[php_function]
fn pdo_drivers() -> Array {
    [DRIVER].into_iter().collect()
}

fn uninitialized(vm: &mut Vm, object: &Object) -> Throw {
    vm.error(format_args!("{} object is uninitialized", object.class()))
}
