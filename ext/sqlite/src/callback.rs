//! PHP code as SQL functions, aggregates, collations and the authorizer.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;
use std::rc::Rc;

use libsqlite3_sys::*;
use phpr_engine::prelude::{Callable, Ref, Result, Value, View, Vm};

use crate::connection::LentVm;
use crate::statement::value_of;
use crate::{Connection, attaching, c_string, copied, copied_bytes};

/// Where PDO and `SQLite3` treat callbacks differently.
pub struct Dialect {
    /// What an aggregate's last callback is given, from the number of rows.
    pub final_row_number: fn(i64) -> i64,
    /// For a collation's answer that is not an integer.
    pub refuse_order: fn(&mut Vm, &Value),
    /// For an authorizer's answer that is not one of its three.
    pub refuse_verdict: fn(&mut Vm, &Value),
}

enum Role {
    Function { name: CString, arity: c_int },
    Collation { name: CString },
    Authorizer,
}

pub(crate) struct Callback {
    role: Role,
    /// An aggregate has two. They are dropped before their request ends, even if SQLite will not let go of this.
    callables: RefCell<Vec<Callable>>,
    dialect: &'static Dialect,
    vm: LentVm,
}

/// Lends `action` the VM and one of the callables of the callback at `data`, if PHP code may run.
///
/// # Safety
/// `data` must be the address of a callback that was registered.
unsafe fn enter<T>(
    data: *mut c_void,
    index: usize,
    action: impl FnOnce(&mut Vm, &Callable, &Dialect) -> Result<T>,
) -> Option<T> {
    let callback = &*data.cast::<Callback>();
    // The script may replace the callback while it runs.
    let (callable, dialect, lent) =
        (callback.callables.borrow().get(index)?.clone(), callback.dialect, callback.vm.clone());
    let address = lent.replace(ptr::null_mut());
    let vm = address.as_mut()?;
    let outcome = vm.check().and_then(|()| action(vm, &callable, dialect));
    drop(callable);
    lent.set(address);
    outcome.ok()
}

unsafe fn arguments_of(count: c_int, values: *mut *mut sqlite3_value) -> impl Iterator<Item = Value> {
    (0..count as usize).map(move |index| unsafe { value_of(*values.add(index)) })
}

unsafe fn give(vm: &mut Vm, context: *mut sqlite3_context, result: &Value) -> Result {
    match result.view() {
        View::Null => sqlite3_result_null(context),
        View::Int(number) => sqlite3_result_int64(context, number),
        View::Float(number) => sqlite3_result_double(context, number),
        _ => {
            let text = vm.to_str(result)?;
            sqlite3_result_text64(
                context,
                text.as_ptr().cast(),
                text.len() as u64,
                SQLITE_TRANSIENT(),
                SQLITE_UTF8 as u8,
            );
        }
    }
    Ok(())
}

unsafe fn fail_unless(context: *mut sqlite3_context, outcome: Option<()>) {
    if outcome.is_none() {
        sqlite3_result_error(context, c"failed to invoke callback".as_ptr(), -1);
    }
}

unsafe extern "C" fn call_function(context: *mut sqlite3_context, count: c_int, values: *mut *mut sqlite3_value) {
    let outcome = enter(sqlite3_user_data(context), 0, |vm, function, _| {
        let result = vm.call(function, &arguments_of(count, values).collect::<Vec<_>>())?;
        give(vm, context, &result)
    });
    fail_unless(context, outcome);
}

#[derive(Default)]
struct Aggregation {
    carried: Value,
    rows: i64,
}

/// SQLite keeps a zeroed place for each group, and always calls the last callback on it.
unsafe fn aggregation_place<'a>(context: *mut sqlite3_context) -> Option<&'a mut Option<Box<Aggregation>>> {
    sqlite3_aggregate_context(context, size_of::<Option<Box<Aggregation>>>() as c_int)
        .cast::<Option<Box<Aggregation>>>()
        .as_mut()
}

fn call_with_carried(
    vm: &mut Vm,
    callable: &Callable,
    carried: Value,
    row: i64,
    rest: impl Iterator<Item = Value>,
) -> Result<Value> {
    let carried = if callable.func.takes_by_reference(0) { Ref::new(carried).into() } else { carried };
    vm.call(callable, &[carried, row.into()].into_iter().chain(rest).collect::<Vec<_>>()).map(Value::into_target)
}

unsafe extern "C" fn step_aggregate(context: *mut sqlite3_context, count: c_int, values: *mut *mut sqlite3_value) {
    let outcome = aggregation_place(context).and_then(|place| {
        let so_far = place.get_or_insert_default();
        so_far.rows += 1;
        enter(sqlite3_user_data(context), 0, |vm, step, _| {
            let carried = std::mem::take(&mut so_far.carried);
            so_far.carried = call_with_carried(vm, step, carried, so_far.rows, arguments_of(count, values))?;
            Ok(())
        })
    });
    fail_unless(context, outcome);
}

unsafe extern "C" fn finish_aggregate(context: *mut sqlite3_context) {
    let Aggregation { carried, rows } = *aggregation_place(context).and_then(Option::take).unwrap_or_default();
    let outcome = enter(sqlite3_user_data(context), 1, |vm, finish, dialect| {
        let result = call_with_carried(vm, finish, carried, (dialect.final_row_number)(rows), std::iter::empty())?;
        give(vm, context, &result)
    });
    fail_unless(context, outcome);
}

unsafe extern "C" fn collate(
    data: *mut c_void,
    left_length: c_int,
    left: *const c_void,
    right_length: c_int,
    right: *const c_void,
) -> c_int {
    let order = enter(data, 0, |vm, compare, dialect| {
        let answer =
            vm.call(compare, &[copied_bytes(left, left_length).into(), copied_bytes(right, right_length).into()])?;
        if answer.as_int().is_none() {
            (dialect.refuse_order)(vm, &answer);
        }
        Ok(answer.as_int().unwrap_or(0).signum() as c_int)
    });
    order.unwrap_or(0)
}

unsafe extern "C" fn authorize(
    data: *mut c_void,
    action: c_int,
    first: *const c_char,
    second: *const c_char,
    database: *const c_char,
    trigger: *const c_char,
) -> c_int {
    if !attaching::permits(&(*data.cast::<Callback>()).vm.clone(), action, first) {
        return SQLITE_DENY;
    }
    let verdict = enter(data, 0, |vm, authorizer, dialect| {
        let subjects = [first, second, database, trigger].map(|text| Value::from(copied(text)));
        let answer = vm.call(authorizer, &[&[Value::int(action.into())][..], &subjects].concat())?;
        let verdict =
            [SQLITE_OK, SQLITE_DENY, SQLITE_IGNORE].into_iter().find(|&known| answer.as_int() == Some(known.into()));
        if verdict.is_none() {
            (dialect.refuse_verdict)(vm, &answer);
        }
        Ok(verdict)
    });
    verdict.flatten().unwrap_or(SQLITE_DENY)
}

impl Connection {
    /// Tells SQLite of a callback or, without one, that its role is vacant. Tells whether SQLite agreed.
    fn register(&self, role: &Role, callback: Option<&Rc<Callback>>, flags: c_int) -> bool {
        let data = callback.map_or(ptr::null_mut(), |callback| Rc::as_ptr(callback).cast_mut().cast());
        let parts = callback.map_or(0, |callback| callback.callables.borrow().len());
        // SAFETY: a callback stays in `callbacks` for as long as SQLite knows it.
        let code = unsafe {
            match role {
                Role::Function { name, arity } => sqlite3_create_function_v2(
                    self.raw,
                    name.as_ptr(),
                    *arity,
                    SQLITE_UTF8 | flags,
                    data,
                    (parts == 1).then_some(call_function as _),
                    (parts == 2).then_some(step_aggregate as _),
                    (parts == 2).then_some(finish_aggregate as _),
                    None,
                ),
                Role::Collation { name } => sqlite3_create_collation_v2(
                    self.raw,
                    name.as_ptr(),
                    SQLITE_UTF8,
                    data,
                    callback.and(Some(collate as _)),
                    None,
                ),
                Role::Authorizer if callback.is_none() => self.guard_attaching(),
                Role::Authorizer => sqlite3_set_authorizer(self.raw, Some(authorize), data),
            }
        };
        code == SQLITE_OK
    }

    fn add(&self, role: Role, callables: Vec<Callable>, dialect: &'static Dialect, flags: c_int) -> bool {
        let callback = Rc::new(Callback { role, callables: RefCell::new(callables), dialect, vm: self.vm.clone() });
        let is_added = self.register(&callback.role, Some(&callback), flags);
        self.callbacks.borrow_mut().extend(is_added.then_some(callback));
        is_added
    }

    /// One callable makes a scalar function, and two an aggregate. `flags` are SQLite's, such as
    /// `SQLITE_DETERMINISTIC`.
    pub fn create_function(
        &self,
        name: &[u8],
        arity: i64,
        flags: i64,
        callables: Vec<Callable>,
        dialect: &'static Dialect,
    ) -> bool {
        let role = Role::Function { name: c_string(name), arity: arity.try_into().unwrap_or(c_int::MAX) };
        self.add(
            role,
            callables,
            dialect,
            flags as c_int & (SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY | SQLITE_INNOCUOUS),
        )
    }

    pub fn create_collation(&self, name: &[u8], compare: Callable, dialect: &'static Dialect) -> bool {
        self.add(Role::Collation { name: c_string(name) }, vec![compare], dialect, 0)
    }

    pub fn set_authorizer(&self, authorizer: Option<Callable>, dialect: &'static Dialect) {
        self.register(&Role::Authorizer, None, 0);
        self.callbacks.borrow_mut().retain(|callback| !matches!(callback.role, Role::Authorizer));
        authorizer.map(|authorizer| self.add(Role::Authorizer, vec![authorizer], dialect, 0));
    }

    pub(crate) fn forget_callbacks(&self) {
        self.callbacks.borrow_mut().retain(|callback| {
            callback.callables.take();
            !self.register(&callback.role, None, 0)
        });
    }

    /// Shows the collector the callbacks. One owner of the connection may do so.
    pub fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        for callback in self.callbacks.borrow().iter() {
            callback.callables.borrow().iter().for_each(|callable| callable.visit(visitor));
        }
    }
}
