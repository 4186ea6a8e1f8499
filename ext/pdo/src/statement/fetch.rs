//! Making rows into what a fetch mode asks for.

use phpr_engine::prelude::*;
use phpr_engine::value::ObjectFlags;

use super::columns::Keys;
use super::mode::{Detail, FetchMode};
use super::{Statement, call_constructor};
use crate::error::SqlState;
use crate::pdo_class::Pdo;

/// What `fetchAll` groups by comes after the column that names a class, and is left out of the row.
struct Layout {
    key: i64,
    first: usize,
}

const UNGROUPED: usize = 0;

impl Statement {
    fn refuse(&self, vm: &mut Vm, complaint: &str) -> Result<Option<Value>> {
        self.reporter().refuse(vm, SqlState::General, complaint).map(|()| None)
    }

    /// As `FETCH_NAMED`: columns of one name make a list.
    fn named_row(&self, first: usize) -> Array {
        let mut row = Array::new();
        for (column, name) in self.columns().names.iter().enumerate().skip(first) {
            match row.get_mut(name) {
                Some(known) => match known.as_array_mut() {
                    Some(list) => list.push(self.value(column)),
                    None => *known = [known.take(), self.value(column)].into_iter().collect::<Array>().into(),
                },
                None => row.set(name, self.value(column)),
            }
        }
        row
    }

    fn write_properties(&self, vm: &mut Vm, object: &Object, first: usize, scope: Option<&'static Class>) -> Result {
        for (column, name) in self.columns().names.iter().enumerate().skip(first) {
            vm.write_property_in(object, name, self.value(column), scope)?;
        }
        Ok(())
    }

    fn instance(&self, vm: &mut Vm, mode: &FetchMode, mut first: usize) -> Result<Option<Value>> {
        let (mut class, arguments) = match &mode.detail {
            Detail::Class(class, arguments) => (Some(*class), arguments),
            _ => (None, &Value::NULL),
        };
        if mode.has(Pdo::FETCH_CLASSTYPE) {
            let name = vm.to_str(&self.value(0))?;
            class = Some(vm.find_class(&name)?.map_or_else(|| vm.require_class(&static_str!("stdClass")), Ok)?);
            first = first.max(1);
        }
        let Some(class) = class else { return self.refuse(vm, "No fetch class specified") };
        let object = vm.instantiate(class)?;
        if mode.has(Pdo::FETCH_SERIALIZE) {
            let method = class.method(&static_str!("unserialize")).filter(|_| class.implements("Serializable"));
            let Some(method) = method else { return self.refuse(vm, "cannot unserialize class") };
            let data = vm.to_str(&self.value(first))?;
            vm.call_method(&object, method, &[data.into()])?;
            return self.write_properties(vm, &object, first + 1, Some(class)).map(|()| Some(object.into()));
        }
        let fill = |vm: &mut Vm| self.write_properties(vm, &object, first, Some(class));
        let outcome = match mode.has(Pdo::FETCH_PROPS_LATE) {
            true => call_constructor(vm, &object, arguments).and_then(|()| fill(vm)),
            false => fill(vm).and_then(|()| call_constructor(vm, &object, arguments)),
        };
        outcome.inspect_err(|_| object.set_flag(ObjectFlags::NEEDS_DESTRUCTOR, false)).map(|()| Some(object.into()))
    }

    /// The forms that run the script's code.
    fn call_out(&self, vm: &mut Vm, mode: &FetchMode, first: usize) -> Result<Option<Value>> {
        match (mode.form(), &mode.detail) {
            (Pdo::FETCH_CLASS, _) => self.instance(vm, mode, first),
            (Pdo::FETCH_INTO, Detail::Into(target)) if let Some(object) = target.as_object() => {
                let scope = vm.scope();
                self.write_properties(vm, object, first, scope).map(|()| Some(target.clone()))
            }
            (Pdo::FETCH_INTO, _) => self.refuse(vm, "No fetch-into object specified."),
            (Pdo::FETCH_FUNC, Detail::Function(function)) => {
                Ok(Some(vm.call_with_list(function, &self.list(first))?.into_target()))
            }
            _ => self.refuse(vm, "No fetch function specified"),
        }
    }

    fn pair(&self, vm: &mut Vm) -> Result<Option<(Key, Value)>> {
        if self.columns().names.len() != 2 {
            const RULE: &str = "PDO::FETCH_KEY_PAIR fetch mode requires the result set to contain exactly 2 columns.";
            return self.refuse(vm, RULE).map(|_| None);
        }
        Ok(Some((self.key(vm, 0)?, self.value(1))))
    }

    fn key(&self, vm: &mut Vm, column: i64) -> Result<Key> {
        let value = self.checked_value(vm, column)?;
        value.as_int().map_or_else(|| vm.to_str(&value).map(Key::normalized), |number| Ok(Key::Int(number)))
    }

    /// The current row from the column `first` on; `None` for a failure that was not thrown.
    #[inline]
    fn row(&self, vm: &mut Vm, this: &Object, mode: &FetchMode, first: usize) -> Result<Option<Value>> {
        Ok(Some(match mode.form() {
            Pdo::FETCH_ASSOC => self.keyed_row(Keys::Names, first).into(),
            Pdo::FETCH_BOTH | Pdo::FETCH_DEFAULT => self.keyed_row(Keys::NamesAndNumbers, first).into(),
            Pdo::FETCH_NUM => self.list(first).into(),
            Pdo::FETCH_NAMED => self.named_row(first).into(),
            Pdo::FETCH_OBJ => {
                let object = vm.new_std_object();
                object.with_dynamic_properties(|properties| *properties = self.keyed_row(Keys::Properties, first));
                object.into()
            }
            Pdo::FETCH_COLUMN => match mode.detail {
                Detail::Column(column) => self.checked_value(vm, column)?,
                _ => self.checked_value(vm, first as i64)?,
            },
            Pdo::FETCH_BOUND => Value::TRUE,
            Pdo::FETCH_LAZY => crate::row::of(vm, this)?.into(),
            Pdo::FETCH_KEY_PAIR => {
                let Some((key, value)) = self.pair(vm)? else { return Ok(None) };
                let mut pair = Array::new();
                pair.set(&key, value);
                pair.into()
            }
            _ => {
                let was_calling_out = self.is_calling_out.replace(true);
                let outcome = self.call_out(vm, mode, first);
                self.is_calling_out.set(was_calling_out);
                return outcome;
            }
        }))
    }

    /// `this` is the statement's object. `None` at the end, and for a failure that was not thrown.
    pub(super) fn fetch(&self, vm: &mut Vm, this: &Object, mode: &FetchMode) -> Result<Option<Value>> {
        if self.advance(vm)? { self.row(vm, this, mode, UNGROUPED) } else { Ok(None) }
    }

    pub(super) fn fetch_all(&self, vm: &mut Vm, this: &Object, mut mode: FetchMode) -> Result<Array> {
        let (mut all, is_unique) = (Array::new(), mode.has(Pdo::FETCH_UNIQUE));
        let (is_grouped, names_class) = (is_unique || mode.has(Pdo::FETCH_GROUP), mode.has(Pdo::FETCH_CLASSTYPE));
        let layout = match (mode.form(), &mut mode.detail) {
            _ if !is_grouped => None,
            // When a column is named for a plain grouping, it is the key, and the first column is the value.
            (Pdo::FETCH_COLUMN, Detail::Column(column)) if !is_unique => {
                Some(Layout { key: std::mem::take(column), first: 0 })
            }
            _ if names_class => Some(Layout { key: 1, first: 2 }),
            _ => Some(Layout { key: 0, first: 1 }),
        };
        while self.advance(vm)? {
            vm.serve_limits()?;
            if mode.form() == Pdo::FETCH_KEY_PAIR {
                let Some((key, value)) = self.pair(vm)? else { break };
                all.set(&key, value);
                continue;
            }
            let key = layout.as_ref().map(|layout| self.key(vm, layout.key)).transpose()?;
            let Some(row) = self.row(vm, this, &mode, layout.as_ref().map_or(UNGROUPED, |layout| layout.first))? else {
                break;
            };
            match key {
                None => all.push(row),
                Some(key) if is_unique => all.set(&key, row),
                Some(key) => match all.get_mut(&key).and_then(Value::as_array_mut) {
                    Some(group) => group.push(row),
                    None => all.set(&key, [row].into_iter().collect::<Array>()),
                },
            }
        }
        Ok(if self.state.get() == SqlState::Success { all } else { Array::new() })
    }
}
