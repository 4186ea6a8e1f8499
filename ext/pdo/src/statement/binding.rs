//! Values and variables that are bound to parameters and columns.

use phpr_engine::prelude::*;
use phpr_ext_files::backend::memory::Memory;
use phpr_ext_files::stream::{self, Stream};
use phpr_sqlite::Parameter;

use super::Statement;
use crate::error::SqlState;
use crate::pdo_class::Pdo;

/// One of `PDO::PARAM_*`, perhaps with flags.
#[derive(Clone, Copy)]
pub struct ParameterType(pub i64);

impl ParameterType {
    fn plain(self) -> i64 {
        self.0 & 0xFFFF
    }
}

#[derive(Clone)]
struct Binding {
    /// From zero. That of a name is found when it is first needed.
    position: Option<i64>,
    name: Option<Str>,
    kind: ParameterType,
    /// A reference, if a variable is bound.
    value: Value,
}

/// In the order in which they were bound.
#[derive(Default)]
pub struct Bindings {
    list: Vec<Binding>,
    /// The place in the list of each name and position. It is made when a binding may replace another.
    places: Array,
}

impl Binding {
    fn key(&self) -> KeyRef<'_> {
        self.name.as_ref().map_or(KeyRef::Int(self.position.unwrap_or_default()), KeyRef::Str)
    }

    /// PHP converts a bound variable itself.
    fn assign(&mut self, vm: &mut Vm, value: Value) -> Result {
        match self.value.as_reference() {
            Some(reference) if !vm.is_typed_reference(reference) => drop(reference.replace(value)),
            Some(_) => {}
            None => self.value = value,
        }
        vm.check()
    }
}

impl Bindings {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        self.list.iter().for_each(|binding| visitor(&binding.value));
    }

    fn insert(&mut self, binding: Binding) {
        if self.places.is_empty() {
            self.list.iter().enumerate().for_each(|(place, known)| self.places.set(known.key(), place));
        }
        match self.places.get(binding.key()).and_then(Value::as_int) {
            Some(place) => self.list[place as usize] = binding,
            None => {
                self.places.set(binding.key(), self.list.len());
                self.list.push(binding);
            }
        }
    }

    pub fn dump(&self, text: &mut StrBuf) {
        writeln!(text, "Params:  {}", self.list.len());
        for Binding { position, name, kind, .. } in &self.list {
            let (position, shown) = (position.unwrap_or(-1), name.clone().unwrap_or_default());
            match name {
                Some(name) => writeln!(text, "Key: Name: [{}] {name}", name.len()),
                None => writeln!(text, "Key: Position #{position}:"),
            }
            writeln!(
                text,
                "paramno={position}\nname=[{}] \"{shown}\"\nis_param=1\nparam_type={}",
                shown.len(),
                kind.0 as i32
            );
        }
    }
}

/// A name, or a position from zero, out of the first argument.
pub fn target_argument(vm: &mut Vm, target: &Value) -> Result<Key> {
    match target.view() {
        View::Str(name) if name.is_empty() => Err(vm.argument_error(1, "must not be empty")),
        View::Str(name) => Ok(Key::Str(name.clone())),
        View::Int(number @ 1..) => Ok(Key::Int(number - 1)),
        _ => Err(vm.argument_error(1, "must be greater than or equal to 1")),
    }
}

fn new_binding(vm: &mut Vm, target: KeyRef<'_>, value: Value, kind: ParameterType, max_length: i64) -> Result<Binding> {
    let (position, name) = match target {
        KeyRef::Int(position) => (Some(position), None),
        KeyRef::Str(name) => (None, Some(name.clone())),
    };
    let converted: Option<Value> = match (kind.plain(), value.target().tag()) {
        (_, Tag::Null) | (Pdo::PARAM_STR, Tag::Str) => None,
        (Pdo::PARAM_STR, _) if max_length <= 0 => Some(vm.to_str(&value.copied())?.into()),
        (Pdo::PARAM_INT, _) => value.target().as_bool().map(|flag| Value::int(flag.into())),
        (Pdo::PARAM_BOOL, _) => value.target().as_int().map(|number| (number != 0).into()),
        _ => None,
    };
    let mut binding = Binding { position, name, kind, value };
    converted.map_or(Ok(()), |converted| binding.assign(vm, converted)).map(|()| binding)
}

fn new_parameter(
    vm: &mut Vm,
    target: KeyRef<'_>,
    value: Value,
    kind: ParameterType,
    max_length: i64,
) -> Result<Binding> {
    let mut binding = new_binding(vm, target, value, kind, max_length)?;
    if let Some(name) = binding.name.as_mut().filter(|name| !name.starts_with(b":")) {
        *name = Str::concat(&[b":", name]);
    }
    Ok(binding)
}

impl Statement {
    pub(super) fn bind_parameter(
        &self,
        vm: &mut Vm,
        target: &Key,
        value: Value,
        kind: ParameterType,
        max_length: i64,
    ) -> Result {
        new_parameter(vm, target.into(), value, kind, max_length)
            .map(|binding| self.parameters.borrow_mut().insert(binding))
    }

    /// In place of all that were bound.
    pub(super) fn bind_all(&self, vm: &mut Vm, values: &Array) -> Result {
        let mut list = self.parameters.take().list;
        list.clear();
        for (target, value) in values {
            list.push(new_parameter(vm, target, value.copied(), ParameterType(Pdo::PARAM_STR), 0)?);
        }
        self.parameters.replace(Bindings { list, places: Array::new() });
        Ok(())
    }

    pub(super) fn bind_column(
        &self,
        vm: &mut Vm,
        target: &Key,
        variable: &Ref,
        kind: ParameterType,
        max_length: i64,
    ) -> Result {
        let (binding, columns) = (new_binding(vm, target.into(), variable.into(), kind, max_length)?, self.columns());
        if let Some(name) =
            binding.name.as_ref().filter(|name| !columns.names.is_empty() && columns.position_of(name).is_none())
        {
            let complaint = format!("Did not find column name '{name}' in the defined columns; it will not be bound");
            self.reporter().refuse(vm, SqlState::General, complaint)?;
        }
        self.bound_columns.borrow_mut().insert(binding);
        Ok(())
    }

    /// `None` if the type cannot be sent.
    fn convert(&self, vm: &mut Vm, binding: &mut Binding) -> Result<Option<Parameter>> {
        let value = binding.value.copied();
        let text = match (binding.kind.plain(), value.view()) {
            (Pdo::PARAM_STMT, _) => return Ok(None),
            (Pdo::PARAM_NULL, _) | (_, View::Null) => return Ok(Some(Parameter::Null)),
            (Pdo::PARAM_INT | Pdo::PARAM_BOOL, _) => {
                let number = vm.to_int(&value);
                return binding.assign(vm, number.into()).map(|()| Some(Parameter::Int(number)));
            }
            (Pdo::PARAM_LOB, View::Resource(resource)) if stream::inspect(resource, |_| ()).is_none() => {
                return self
                    .reporter()
                    .refuse(vm, SqlState::ParameterType, "Expected a stream resource")
                    .map(|()| None);
            }
            (Pdo::PARAM_LOB, View::Resource(resource)) => {
                stream::with_stream(vm, resource, |vm, stream| stream.read_to_end(vm, usize::MAX))?
            }
            _ => vm.to_str(&value)?,
        };
        binding.assign(vm, (&text).into())?;
        Ok(Some(if binding.kind.plain() == Pdo::PARAM_LOB { Parameter::Blob(text) } else { Parameter::Text(text) }))
    }

    fn send(&self, vm: &mut Vm, binding: &mut Binding) -> Result<bool> {
        let find = || binding.name.as_ref().map_or(-1, |name| self.compiled.position_of(name) - 1);
        let position = *binding.position.get_or_insert_with(find);
        let Some(parameter) = self.convert(vm, binding)? else { return Ok(false) };
        Ok(self.reporter().outcome(vm, self.compiled.bind(position.saturating_add(1), parameter))?.is_some())
    }

    /// Gives SQLite the parameters' present values, and tells whether it took them.
    pub(super) fn send_parameters(&self, vm: &mut Vm) -> Result<bool> {
        // A conversion may run the script's code, which may bind.
        let mut parameters = self.parameters.take();
        let outcome =
            parameters.list.iter_mut().map(|binding| self.send(vm, binding)).find(|sent| !matches!(sent, Ok(true)));
        let bound_meanwhile = self.parameters.replace(parameters).list;
        bound_meanwhile.into_iter().for_each(|binding| self.parameters.borrow_mut().insert(binding));
        outcome.unwrap_or(Ok(true))
    }

    pub(super) fn fill_bound_columns(&self, vm: &mut Vm) -> Result {
        let bindings = self.bound_columns.borrow().list.clone();
        for Binding { position, name, kind, value: variable } in bindings {
            let column = position.or_else(|| Some(self.columns().position_of(name.as_ref()?)? as i64));
            let (Some(column), Some(variable)) = (column, variable.as_reference()) else { continue };
            let value = self.checked_value(vm, column)?;
            let value = match (kind.plain(), value.view()) {
                _ if self.database.stringifies.get() => value,
                (_, View::Null) | (Pdo::PARAM_NULL, _) => Value::NULL,
                (Pdo::PARAM_INT, _) => vm.to_int(&value).into(),
                (Pdo::PARAM_BOOL, _) => vm.to_bool(&value).into(),
                (Pdo::PARAM_STR, _) => vm.to_str(&value)?.into(),
                (Pdo::PARAM_LOB, View::Str(bytes)) => {
                    Stream::new(Memory::new("MEMORY", b"r", bytes), None, b"rb").into_resource(vm).into()
                }
                _ => value,
            };
            vm.assign_reference(variable, value)?;
        }
        Ok(())
    }
}
