//! The `sqlite3` extension.

#![forbid(unsafe_code)]

mod database;
mod result;
mod statement;

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

const SQLITE3_ASSOC: i64 = 1;
const SQLITE3_NUM: i64 = 2;
const SQLITE3_BOTH: i64 = 3;
const SQLITE3_INTEGER: i64 = 1;
const SQLITE3_FLOAT: i64 = 2;
const SQLITE3_TEXT: i64 = 3;
const SQLITE3_BLOB: i64 = 4;
const SQLITE3_NULL: i64 = 5;
const SQLITE3_OPEN_READONLY: i64 = 1;
const SQLITE3_OPEN_READWRITE: i64 = 2;
const SQLITE3_OPEN_CREATE: i64 = 4;

const CHANGEABLE_BY_SYSTEM: u8 = 4;

pub static EXTENSION: Extension = Extension {
    name: "sqlite3",
    classes: &[
        Sqlite3Exception::CLASS,
        database::Sqlite3::CLASS,
        statement::Sqlite3Statement::CLASS,
        result::Sqlite3Result::CLASS,
    ],
    constants: constants![
        SQLITE3_ASSOC,
        SQLITE3_NUM,
        SQLITE3_BOTH,
        SQLITE3_INTEGER,
        SQLITE3_FLOAT,
        SQLITE3_TEXT,
        SQLITE3_BLOB,
        SQLITE3_NULL,
        SQLITE3_OPEN_READONLY,
        SQLITE3_OPEN_READWRITE,
        SQLITE3_OPEN_CREATE,
        SQLITE3_DETERMINISTIC = phpr_sqlite::codes::SQLITE_DETERMINISTIC as i64
    ],
    ini: &[("sqlite3.defensive", Some("1")), ("sqlite3.extension_dir", None)],
    ini_access: &[("sqlite3.extension_dir", CHANGEABLE_BY_SYSTEM)],
    ..Extension::EMPTY
};

static HANDLERS: ObjectHandlers = ObjectHandlers { cloneable: false, serializable: false, ..ObjectHandlers::DEFAULT };

struct Sqlite3Exception;

#[php_class(name = "SQLite3Exception", extends = "Exception")]
impl Sqlite3Exception {}

fn closed(vm: &mut Vm, class: &str) -> Throw {
    vm.error(format_args!("The {class} object has not been correctly initialised or is already closed"))
}
