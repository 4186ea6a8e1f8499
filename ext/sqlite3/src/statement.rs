//! The `SQLite3Stmt` class.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use phpr_engine::prelude::*;
use phpr_ext_files::stream;
use phpr_sqlite::{Parameter, Statement};

use crate::database::Database;
use crate::{HANDLERS, SQLITE3_BLOB, SQLITE3_FLOAT, SQLITE3_INTEGER, SQLITE3_NULL, SQLITE3_TEXT, closed, result};

pub struct Prepared {
    pub database: Rc<Database>,
    /// `None` once it is closed.
    compiled: RefCell<Option<Rc<Statement>>>,
    /// By position: one of the `SQLITE3_*` types, and a value or a reference.
    parameters: RefCell<BTreeMap<i64, (i64, Value)>>,
    /// Its `SQLite3` object.
    owner: Value,
}

pub struct Sqlite3Statement(Rc<Prepared>);

impl NativeData for Sqlite3Statement {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.0.owner);
        self.0.parameters.borrow().values().for_each(|(_, value)| visitor(value));
    }
}

impl Prepared {
    /// A statement's object; `None` for empty SQL and for a failure that was not thrown.
    pub fn create(vm: &mut Vm, owner: &Object, sql: &[u8]) -> Result<Option<Object>> {
        let object = vm.builtin_class(Sqlite3Statement::CLASS).allocate(&[]);
        Ok(Prepared::attach(vm, &object, owner, sql)?.then_some(object))
    }

    fn attach(vm: &mut Vm, object: &Object, owner: &Object, sql: &[u8]) -> Result<bool> {
        let database = Database::of(owner);
        let compiled = database.connection(vm)?.prepare(vm, sql);
        let Some(compiled) =
            database.outcome(vm, "Unable to prepare statement: ", compiled)?.filter(|_| !sql.is_empty())
        else {
            return Ok(false);
        };
        let compiled = RefCell::new((!compiled.is_empty()).then(|| Rc::new(compiled)));
        let prepared = Rc::new(Prepared { database, compiled, parameters: RefCell::default(), owner: owner.into() });
        let mut siblings = prepared.database.statements.borrow_mut();
        if siblings.len() == siblings.capacity() {
            siblings.retain(|sibling| sibling.strong_count() > 0);
        }
        siblings.push(Rc::downgrade(&prepared));
        object.set_native(Box::new(Sqlite3Statement(prepared.clone())));
        Ok(true)
    }

    pub fn of(vm: &mut Vm, object: &Object) -> Result<(Rc<Prepared>, Rc<Statement>)> {
        let prepared = object.native::<Sqlite3Statement>().map(|handle| handle.0.clone());
        prepared
            .and_then(|prepared| Some((prepared.clone(), prepared.compiled()?)))
            .ok_or_else(|| closed(vm, "SQLite3"))
    }

    pub fn compiled(&self) -> Option<Rc<Statement>> {
        self.compiled.borrow().clone()
    }

    pub fn close(&self) {
        self.compiled.take();
    }

    /// The error is the complaint.
    fn convert(vm: &mut Vm, position: i64, kind: i64, value: &Value) -> Result<std::result::Result<Parameter, String>> {
        Ok(Ok(match (kind, value.view()) {
            (SQLITE3_NULL, _) | (_, View::Null) => Parameter::Null,
            (SQLITE3_INTEGER, _) => Parameter::Int(vm.to_int(value)),
            (SQLITE3_FLOAT, _) => Parameter::Float(vm.to_float(value)),
            (SQLITE3_TEXT, _) => Parameter::Text(vm.to_str(value)?),
            (SQLITE3_BLOB, View::Resource(resource)) if stream::inspect(resource, |_| ()).is_none() => {
                return Ok(Err(format!("Unable to read stream for parameter {position}")));
            }
            (SQLITE3_BLOB, View::Resource(resource)) => {
                Parameter::Blob(stream::with_stream(vm, resource, |vm, stream| stream.read_to_end(vm, usize::MAX))?)
            }
            (SQLITE3_BLOB, _) => Parameter::Blob(vm.to_str(value)?),
            _ => return Ok(Err(format!("Unknown parameter type: {kind} for parameter {position}"))),
        }))
    }

    /// Gives SQLite the parameters' present values, and tells whether it took them all.
    fn send_parameters(&self, vm: &mut Vm, compiled: &Statement) -> Result<bool> {
        let (parameters, mut succeeded) = (self.parameters.borrow().clone(), true);
        for (position, (kind, value)) in parameters {
            let (code, complaint) = match Prepared::convert(vm, position, kind, &value.copied())?
                .map(|parameter| compiled.bind(position, parameter))
            {
                Ok(Err(failure)) => (failure.code, format!("Unable to bind parameter number {position}")),
                Ok(_) => continue,
                Err(complaint) => (0, complaint),
            };
            succeeded = false;
            self.database.complain(vm, code, complaint)?;
        }
        Ok(succeeded)
    }
}

/// Without a type, the value's own decides.
fn bind(vm: &mut Vm, this: &Object, target: &Value, value: Value, kind: Option<i64>) -> Result<bool> {
    let (prepared, compiled) = Prepared::of(vm, this)?;
    let position = match target.as_str() {
        Some(name) if name.starts_with(b":") || name.starts_with(b"@") => compiled.position_of(name),
        Some(name) => compiled.position_of(&[b":", &name[..]].concat()),
        None => target.as_int().unwrap_or(0),
    };
    let kind = kind.unwrap_or(match value.view() {
        View::Int(_) | View::Bool(_) => SQLITE3_INTEGER,
        View::Float(_) => SQLITE3_FLOAT,
        View::Null => SQLITE3_NULL,
        _ => SQLITE3_TEXT,
    });
    if position > 0 {
        prepared.parameters.borrow_mut().insert(position, (kind, value));
    }
    Ok(position > 0)
}

#[php_class(name = "SQLite3Stmt", handlers = HANDLERS)]
impl Sqlite3Statement {
    const EXPLAIN_MODE_PREPARED: i64 = 0;
    const EXPLAIN_MODE_EXPLAIN: i64 = 1;
    const EXPLAIN_MODE_EXPLAIN_QUERY_PLAN: i64 = 2;

    #[php(private)]
    fn __construct(vm: &mut Vm, this: &Object, #[ty("SQLite3")] sqlite3: &Object, query: &[u8]) -> Result {
        Prepared::attach(vm, this, sqlite3, query).map(drop)
    }

    fn bind_param(
        vm: &mut Vm,
        frame: &Frame,
        this: &Object,
        #[ty("string|int")] param: &Value,
        #[ty("mixed")] var: &Ref,
        #[default(SQLITE3_TEXT)]
        #[constant("SQLITE3_TEXT")]
        r#type: i64,
    ) -> Result<bool> {
        let is_typed = frame.argc > 2 || var.get().is_null();
        bind(vm, this, param, var.into(), is_typed.then_some(r#type))
    }

    fn bind_value(
        vm: &mut Vm,
        frame: &Frame,
        this: &Object,
        #[ty("string|int")] param: &Value,
        value: &Value,
        #[default(SQLITE3_TEXT)]
        #[constant("SQLITE3_TEXT")]
        r#type: i64,
    ) -> Result<bool> {
        bind(vm, this, param, value.clone(), (frame.argc > 2).then_some(r#type))
    }

    fn clear(vm: &mut Vm, this: &Object) -> Result<bool> {
        let (prepared, compiled) = Prepared::of(vm, this)?;
        compiled.clear_bindings();
        prepared.parameters.take();
        Ok(true)
    }

    #[php(returns = "true")]
    fn close(vm: &mut Vm, this: &Object) -> Result<bool> {
        Prepared::of(vm, this)?.0.close();
        Ok(true)
    }

    #[php(returns = "SQLite3Result|false")]
    fn execute(vm: &mut Vm, this: &Object) -> Result<OrFalse<Object>> {
        let (prepared, compiled) = Prepared::of(vm, this)?;
        compiled.reset(vm);
        if prepared.send_parameters(vm, &compiled)? {
            result::run(vm, this, result::Origin::Statement)
        } else {
            Ok(None)
        }
    }

    #[php(name = "getSQL")]
    fn get_sql(vm: &mut Vm, this: &Object, #[default(false)] expand: bool) -> Result<OrFalse<Str>> {
        let (prepared, compiled) = Prepared::of(vm, this)?;
        Ok(prepared
            .send_parameters(vm, &compiled)?
            .then(|| if expand { compiled.expanded_sql() } else { compiled.sql() })
            .flatten())
    }

    fn param_count(vm: &mut Vm, this: &Object) -> Result<usize> {
        Ok(Prepared::of(vm, this)?.1.parameter_count())
    }

    fn read_only(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Prepared::of(vm, this)?.1.is_read_only())
    }

    fn reset(vm: &mut Vm, this: &Object) -> Result<bool> {
        Prepared::of(vm, this)?.1.reset(vm);
        Ok(true)
    }

    #[php(firm_return)]
    fn busy(vm: &mut Vm, this: &Object) -> Result<bool> {
        Ok(Prepared::of(vm, this)?.1.is_busy())
    }

    #[php(firm_return)]
    fn explain(vm: &mut Vm, this: &Object) -> Result<i64> {
        Ok(Prepared::of(vm, this)?.1.explanation())
    }

    #[php(firm_return)]
    fn set_explain(vm: &mut Vm, this: &Object, mode: i64) -> Result<bool> {
        if !(Self::EXPLAIN_MODE_PREPARED..=Self::EXPLAIN_MODE_EXPLAIN_QUERY_PLAN).contains(&mode) {
            return Err(vm.argument_error(1, "must be one of the SQLite3Stmt::EXPLAIN_MODE_* constants"));
        }
        Ok(Prepared::of(vm, this)?.1.set_explanation(mode))
    }
}
