//! `foreach` over a statement. It goes on from wherever the statement is, and cannot be rewound.

use phpr_engine::access::ObjectIterator;
use phpr_engine::prelude::*;

use super::Statement;

struct Rows {
    statement: Value,
    /// `None` at the end.
    current: Option<Value>,
    index: i64,
}

impl NativeData for Rows {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.statement);
        self.current.iter().for_each(visitor);
    }
}

pub fn rows_of(vm: &mut Vm, statement: &Object) -> Result<Box<dyn ObjectIterator>> {
    let mut rows = Rows { statement: statement.into(), current: None, index: -1 };
    rows.next(vm).map(|()| Box::new(rows) as _)
}

impl ObjectIterator for Rows {
    fn rewind(&mut self, _: &mut Vm) -> Result {
        Ok(())
    }

    fn current(&mut self, _: &mut Vm) -> Result<Option<Value>> {
        Ok(self.current.clone())
    }

    fn key(&mut self, _: &mut Vm) -> Result<Value> {
        Ok(self.current.as_ref().map(|_| self.index).into())
    }

    fn next(&mut self, vm: &mut Vm) -> Result {
        (self.current, self.index) = (None, self.index + 1);
        if let Some(this) = self.statement.as_object() {
            let statement = Statement::of(vm, this)?;
            let mode = statement.mode.borrow().clone();
            self.current = statement.fetch(vm, this, &mode)?;
        }
        Ok(())
    }
}
