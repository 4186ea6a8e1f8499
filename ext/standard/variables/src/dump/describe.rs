//! `var_dump` and `debug_zval_dump`.

use phpr_engine::access::{LazyKind, LazyState, mangled_name, unmangle};
use phpr_engine::class::Purpose;
use phpr_engine::prelude::*;
use phpr_engine::value::ObjectFlags;

use super::{Walk, case_name, descend, shown};

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Values,
    Counts,
}

struct Describer {
    /// Sent on before any PHP code can run.
    text: StrBuf,
    detail: Detail,
    precision: ops::Precision,
}

#[php_function(returns = "void")]
fn var_dump(vm: &mut Vm, value: &Value, values: &[Value]) -> Result {
    describe_all(vm, Detail::Values, value, values)
}

#[php_function(returns = "void")]
fn debug_zval_dump(vm: &mut Vm, value: &Value, values: &[Value]) -> Result {
    describe_all(vm, Detail::Counts, value, values)
}

fn describe_all(vm: &mut Vm, detail: Detail, first: &Value, rest: &[Value]) -> Result {
    let mut describer = Describer { text: StrBuf::new(), detail, precision: vm.serialize_precision() };
    let outcome = [first].into_iter().chain(rest).try_for_each(|value| describer.value(vm, value, 0));
    describer.flush(vm);
    outcome
}

/// The table with each uninitialised typed property in its place, as its slot's raw number.
fn with_uninitialized(object: &Object, table: &Array) -> Array {
    let class = object.class();
    let is_ordinary = class.magic.debug_info.is_none()
        && class.handlers.properties.is_none()
        && LazyState::instance_behind(object).is_none();
    if !is_ordinary || !object.slots().iter().any(Value::is_undef) {
        return table.clone();
    }
    let mut all = Array::new();
    for (slot, (property, value)) in (0..).zip(class.slots.iter().zip(object.slots())) {
        if !value.is_undef() || property.type_decl.is_some() {
            all.set(&mangled_name(property), Value::raw(slot));
        }
    }
    table.iter().for_each(|(key, value)| all.set(key, value.copied_element()));
    all
}

impl Describer {
    fn flush(&mut self, vm: &mut Vm) {
        // An output handler cannot be called with an exception pending, and the text would pass it by.
        let pending = vm.unwinding.take_if(|unwind| matches!(unwind, phpr_engine::Unwind::Exception(_)));
        vm.echo(&self.text);
        vm.unwinding = vm.unwinding.take().or(pending);
        self.text.truncate(0);
    }

    fn value(&mut self, vm: &mut Vm, value: &Value, indent: usize) -> Result {
        if self.text.len() > 8192 {
            self.flush(vm);
        }
        self.text.repeat(b' ', indent);
        let shares = value.as_reference().map(Ref::refcount);
        if let (Detail::Counts, Some(shares)) = (self.detail, shares) {
            writeln!(self.text, "reference refcount({shares}) {{");
            self.value(vm, value.target(), indent + 2)?;
            self.close(indent);
            return Ok(());
        }
        let mark = if shares > Some(1) { "&" } else { "" };
        let count = value.refcount().unwrap_or(0);
        let value = value.copied();
        match value.view() {
            View::Null => writeln!(self.text, "{mark}NULL"),
            View::Bool(flag) => writeln!(self.text, "{mark}bool({flag})"),
            View::Int(number) => writeln!(self.text, "{mark}int({number})"),
            View::Float(number) => writeln!(self.text, "{mark}float({})", ops::FloatText::new(number, self.precision)),
            View::Str(text) => {
                write!(self.text, "{mark}string({}) \"", text.len());
                self.text.append(text);
                self.text.push(b'"');
                self.count(count, "\n", "\n");
            }
            View::Resource(resource) => {
                write!(self.text, "{mark}resource({}) of type ({})", resource.id(), resource.type_name());
                self.count(count, "\n", "\n");
            }
            View::Array(array) => {
                if !descend(vm, Walk::Debug, array.address(), |vm| self.array(vm, array, mark, count, indent))? {
                    self.text.append("*RECURSION*\n");
                }
            }
            View::Object(object) => match case_name(object).filter(|_| self.detail == Detail::Values) {
                Some(case) => writeln!(self.text, "{mark}enum({}::{case})", object.class()),
                None => {
                    if !descend(vm, Walk::Debug, object.address(), |vm| self.object(vm, object, mark, count, indent))? {
                        self.text.append("*RECURSION*\n");
                    }
                }
            },
        }
        Ok(())
    }

    /// Ends a line, with the count if that is wanted.
    fn count(&mut self, count: i32, end_after_count: &str, end: &str) {
        match self.detail {
            Detail::Counts if count < 0 => write!(self.text, " interned{end}"),
            Detail::Counts => write!(self.text, " refcount({count}){end_after_count}"),
            Detail::Values => self.text.append(end),
        }
    }

    fn close(&mut self, indent: usize) {
        self.text.repeat(b' ', indent);
        self.text.append("}\n");
    }

    fn array(&mut self, vm: &mut Vm, array: &Array, mark: &str, count: i32, indent: usize) -> Result {
        write!(self.text, "{mark}array({})", array.len());
        if self.detail == Detail::Counts && count > 0 && !array.is_empty() && array.storage().is_packed() {
            self.text.append(" packed");
        }
        self.count(count, "{\n", " {\n");
        for (key, value) in array {
            self.key(key, indent + 2, |text, name| text.append(Str::concat(&[b"\"", name, b"\""])));
            self.value(vm, value, indent + 2)?;
        }
        self.close(indent);
        Ok(())
    }

    fn key(&mut self, key: KeyRef<'_>, indent: usize, spell: impl FnOnce(&mut StrBuf, &[u8])) {
        self.text.repeat(b' ', indent);
        self.text.push(b'[');
        match key {
            KeyRef::Int(index) => self.text.append_int(index),
            KeyRef::Str(name) => spell(&mut self.text, name),
        }
        self.text.append("]=>\n");
    }

    fn object(&mut self, vm: &mut Vm, object: &Object, mark: &str, count: i32, indent: usize) -> Result {
        self.flush(vm);
        let table = vm.properties_of(object, Purpose::Debug)?;
        let kind = object.has_flag(ObjectFlags::LAZY).then(|| object.native::<LazyState>().map(|state| state.kind));
        let laziness = match kind.flatten() {
            Some(LazyKind::Ghost) => "lazy ghost ",
            Some(LazyKind::Proxy) => "lazy proxy ",
            None => "",
        };
        write!(self.text, "{mark}{laziness}object(");
        self.text.append(shown(object.class_name()));
        write!(self.text, ")#{} ({})", object.id(), table.len());
        self.count(count, "{\n", " {\n");
        let all = with_uninitialized(object, &table);
        drop(table);
        for (key, value) in &all {
            self.key(key, indent + 2, |text, key| spell_property(vm, text, key));
            let declared = object.class().slots.get(value.bits() as usize).filter(|_| value.tag() == Tag::Raw);
            match declared.and_then(|property| property.type_decl) {
                Some(type_decl) => writeln!(self.text, "{:indent$}  uninitialized({type_decl})", ""),
                None => self.value(vm, value, indent + 2)?,
            }
        }
        self.close(indent);
        Ok(())
    }
}

fn spell_property(vm: &mut Vm, text: &mut StrBuf, key: &[u8]) {
    let parts = unmangle(key);
    if parts.is_none() {
        vm.echo(text);
        text.truncate(0);
        vm.report_malformed_property_name(key);
    }
    let (owner, name) = parts.map_or((None, key), |parts| (parts.owner, parts.name));
    text.push(b'"');
    text.append(name);
    text.push(b'"');
    match owner {
        Some([b'*', ..]) => text.append(":protected"),
        Some(class) => text.append(Str::concat(&[b":\"", shown(class), b"\":private"])),
        None => {}
    }
}
