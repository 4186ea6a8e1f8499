//! From a data source name to an open connection.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use phpr_engine::prelude::*;
use phpr_ext_files::wrapper::{self, Request};
use phpr_sqlite::{Connection, codes};

use crate::database::{Database, Handle};
use crate::error::{ErrorMode, throw, throw_for_opening};
use crate::pdo_class::Pdo;
use crate::sqlite_class::Sqlite;
use crate::{DRIVER, attributes};

const DEFAULT_TIMEOUT_MILLISECONDS: i64 = 60_000;
const LONGEST_NAME_IN_FILE: usize = 511;

thread_local! {
    /// The worker's persistent connections, by everything that names them.
    static PERSISTENT: RefCell<HashMap<[Vec<u8>; 4], Rc<Database>>> = RefCell::default();
}

pub struct Credentials<'a> {
    pub username: Option<&'a Str>,
    pub password: Option<&'a Str>,
}

fn refuse_name(vm: &mut Vm, complaint: &str) -> Throw {
    vm.argument_exception("PDOException", 1, complaint)
}

/// Follows an alias in the settings and a `uri:`, and returns what the driver is to open.
pub fn resolve(vm: &mut Vm, name: &Str) -> Result<Str> {
    let mut name = name.clone();
    if !name.contains(&b':') {
        let key = Str::concat(&[b"pdo.dsn.", &name]);
        let aliased = vm.runtime.settings.configured.get(&key).cloned();
        name = aliased.ok_or_else(|| refuse_name(vm, "must be a valid data source name"))?;
        if !name.contains(&b':') {
            return Err(throw(vm, format_args!("invalid data source name (via INI: {key})")));
        }
    }
    if let Some(uri) = name.strip_prefix(b"uri:") {
        vm.deprecated(
            "Looking up the DSN from a URI is deprecated due to possible security concerns with DSNs coming from \
             remote URIs",
        );
        let line = wrapper::open(vm, Request::new(uri, b"rb", None))?.and_then(|mut stream| {
            let line = stream.read_line(vm, LONGEST_NAME_IN_FILE);
            stream.close(vm);
            line
        });
        name = line.ok_or_else(|| refuse_name(vm, "must be a valid data source URI"))?;
    }
    let colon = name.iter().position(|&byte| byte == b':');
    let colon = colon.ok_or_else(|| refuse_name(vm, "must be a valid data source name (via URI)"))?;
    if &name[..colon] != DRIVER.as_bytes() {
        return Err(throw(vm, "could not find driver"));
    }
    Ok(name.slice(colon + 1..name.len()))
}

/// `None` if the connection is not to persist.
fn persistence_name(vm: &mut Vm, options: &Array) -> Option<Vec<u8>> {
    let option = options.get(Pdo::ATTR_PERSISTENT)?.copied();
    match option.as_str() {
        Some(name) if !name.is_empty() && ops::parse_number(name).is_none() => Some(name.to_vec()),
        _ => (vm.to_int(&option) != 0).then(Vec::new),
    }
}

fn open(vm: &mut Vm, path: &[u8], options: &Array, is_persistent: bool) -> Result<Rc<Database>> {
    // A URI can spell a path in ways that only SQLite reads.
    let is_barred = |vm: &mut Vm| path.starts_with(b"file:") || !phpr_ext_files::basedir::allows_quietly(vm, path);
    if !matches!(path, b"" | b":memory:") && phpr_ext_files::basedir::is_in_effect(vm) && is_barred(vm) {
        return Err(vm.throw_new("PDOException", format_args!("open_basedir prohibits opening {}", Str::new(path))));
    }
    let usual = codes::SQLITE_OPEN_READWRITE | codes::SQLITE_OPEN_CREATE;
    let flags = options.get(Sqlite::ATTR_OPEN_FLAGS).map_or(usual, |flags| vm.to_int(flags) as i32);
    let connection =
        Connection::open(path, flags | codes::SQLITE_OPEN_URI).map_err(|failure| throw_for_opening(vm, &failure))?;
    connection.set_busy_timeout(DEFAULT_TIMEOUT_MILLISECONDS);
    Ok(Rc::new(Database::new(connection, is_persistent)))
}

pub fn connect(
    vm: &mut Vm,
    object: &Object,
    path: &Str,
    credentials: Credentials<'_>,
    options: Option<&Array>,
) -> Result {
    let (options, bytes) =
        (options.cloned().unwrap_or_default(), |text: Option<&Str>| text.map_or(Vec::new(), |text| text.to_vec()));
    let key = persistence_name(vm, &options)
        .map(|name| [path.to_vec(), bytes(credentials.username), bytes(credentials.password), name]);
    let database = match key.as_ref().and_then(|key| PERSISTENT.with_borrow(|all| all.get(key).cloned())) {
        Some(database) => database,
        None => open(vm, path, &options, key.is_some())?,
    };
    key.map(|key| PERSISTENT.with_borrow_mut(|all| all.insert(key, database.clone())));
    database.error_mode.set(ErrorMode::Exception);
    object.set_native(Box::new(Handle::new(database.clone())));
    for (attribute, value) in &options {
        if let KeyRef::Int(attribute) = attribute {
            attributes::set(vm, object, &database, attribute, &value.copied(), 3)?;
        }
    }
    Ok(())
}
