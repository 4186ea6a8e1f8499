//! Filters, which change a stream's bytes as they pass.

mod builtin;
mod convert;
pub mod user;

use phpr_engine::NameTable;
use phpr_engine::prelude::*;
use phpr_engine::value::ResourceData;

use crate::stream::{self, Stream, with_stream};

pub const STREAM_FILTER_READ: i64 = 1;
pub const STREAM_FILTER_WRITE: i64 = 2;
pub const STREAM_FILTER_ALL: i64 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flush {
    No,
    Partly,
    /// No more input follows.
    Close,
}

pub trait Filter {
    /// `None` is a failure.
    fn apply(&mut self, vm: &mut Vm, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>>;

    /// Whether it is a script's.
    fn runs_code(&self) -> bool {
        false
    }

    fn close(&mut self, _vm: &mut Vm) {}
}

/// Filters that another crate adds, by listing this in its table's `provides`.
pub struct FilterFactory {
    /// A name, or a prefix that ends in `.*`.
    pub pattern: &'static str,
    pub create: CreateFilter,
}

/// Given the filter's whole name and its parameters.
pub type CreateFilter = fn(&mut Vm, &Str, Option<&Value>) -> Option<Box<dyn Filter>>;

fn factory_for(vm: &Vm, name: &[u8]) -> Option<&'static FilterFactory> {
    vm.provided::<FilterFactory>().find(|factory| match factory.pattern.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix.as_bytes()),
        None => name == factory.pattern.as_bytes(),
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct FilterId(u64);

#[derive(Default)]
pub struct Chain(Vec<(FilterId, Box<dyn Filter>)>);

impl Chain {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn runs_code(&self) -> bool {
        self.0.iter().any(|(_, filter)| filter.runs_code())
    }

    pub fn extend(&mut self, more: Chain) {
        self.0.extend(more.0);
    }

    pub fn apply(&mut self, vm: &mut Vm, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>> {
        self.apply_from(vm, 0, input, flush)
    }

    fn apply_from(&mut self, vm: &mut Vm, first: usize, input: Vec<u8>, flush: Flush) -> Option<Vec<u8>> {
        self.0[first..].iter_mut().try_fold(input, |bytes, (_, filter)| {
            if bytes.is_empty() && flush == Flush::No { Some(bytes) } else { filter.apply(vm, bytes, flush) }
        })
    }

    fn has(&self, id: FilterId) -> bool {
        self.0.iter().any(|&(other, _)| other == id)
    }

    /// Takes a filter out, and returns what it still held, as the filters after it leave that. One that fails to give
    /// it up stays.
    fn remove(&mut self, vm: &mut Vm, id: FilterId) -> Option<Vec<u8>> {
        let index = self.0.iter().position(|&(other, _)| other == id)?;
        let rest = self.0[index].1.apply(vm, Vec::new(), Flush::Close)?;
        let rest = self.apply_from(vm, index + 1, rest, Flush::No)?;
        self.0.remove(index).1.close(vm);
        Some(rest)
    }

    pub fn close(&mut self, vm: &mut Vm) {
        self.0.drain(..).for_each(|(_, mut filter)| filter.close(vm));
    }
}

#[derive(Default)]
struct Filters {
    /// The script's class for each name, which may end in `.*`.
    registered: NameTable<Str>,
    last_id: FilterId,
}

fn registered_class(vm: &mut Vm, name: &Str) -> Option<Str> {
    let wildcards = memchr::memrchr_iter(b'.', name).map(|dot| Str::concat(&[&name[..=dot], b"*"]));
    std::iter::once(name.clone()).chain(wildcards).find_map(|key| vm.state::<Filters>().registered.get(&key).cloned())
}

fn create(vm: &mut Vm, name: &Str, params: Option<&Value>) -> Option<Box<dyn Filter>> {
    let filter = builtin::create(name)
        .or_else(|| convert::create(vm, name, params))
        .or_else(|| (factory_for(vm, name)?.create)(vm, name, params))
        .or_else(|| registered_class(vm, name).and_then(|class| user::create(vm, &class, name, params)));
    if filter.is_none() && vm.check().is_ok() {
        vm.function_warning(format_args!("Unable to create or locate filter \"{name}\""));
    }
    filter
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Front,
    Back,
}

/// The sides that a stream's mode lets it use.
pub fn sides_of(stream: &Stream) -> i64 {
    let reads = stream.mode.iter().any(|letter| b"r+".contains(letter));
    (i64::from(reads) * STREAM_FILTER_READ) | (i64::from(stream.is_writable()) * STREAM_FILTER_WRITE)
}

/// Adds a new filter to each of `sides`, and returns the last one's id.
pub fn attach(
    vm: &mut Vm,
    stream: &mut Stream,
    name: &Str,
    sides: i64,
    params: Option<&Value>,
    end: End,
) -> Option<FilterId> {
    let mut last = None;
    for side in [STREAM_FILTER_READ, STREAM_FILTER_WRITE].into_iter().filter(|side| sides & side != 0) {
        let mut filter = create(vm, name, params)?;
        if side == STREAM_FILTER_READ && end == End::Back && !stream.unread().is_empty() {
            let Some(filtered) = filter.apply(vm, stream.unread().to_vec(), Flush::No) else {
                vm.function_warning("Filter failed to process pre-buffered data");
                return None;
            };
            stream.replace_unread(filtered);
        }
        let id = &mut vm.state::<Filters>().last_id;
        id.0 += 1;
        let chain = if side == STREAM_FILTER_READ { &mut stream.read_filters.0 } else { &mut stream.write_filters.0 };
        chain.insert(if end == End::Front { 0 } else { chain.len() }, (*last.insert(*id), filter));
    }
    last
}

struct Attached {
    stream: stream::WeakStream,
    id: FilterId,
}

impl ResourceData for Attached {
    fn type_name(&self) -> &'static str {
        "stream filter"
    }
}

fn add(vm: &mut Vm, resource: &Resource, name: &Str, mode: i64, params: Option<&Value>, end: End) -> Result<Value> {
    let id = with_stream(vm, resource, |vm, stream| {
        attach(vm, stream, name, if mode & STREAM_FILTER_ALL == 0 { sides_of(stream) } else { mode }, params, end)
    })?;
    stream::close_when_released(vm, resource);
    Ok(crate::handle::or_false(id.map(|id| Resource::new(Attached { stream: stream::WeakStream::new(resource), id }))))
}

#[php_function(returns = "")]
fn stream_filter_append(
    vm: &mut Vm,
    stream: &Resource,
    filter_name: &Str,
    #[default(0)] mode: i64,
    #[optional] params: Option<&Value>,
) -> Result<Value> {
    add(vm, stream, filter_name, mode, params, End::Back)
}

#[php_function(returns = "")]
fn stream_filter_prepend(
    vm: &mut Vm,
    stream: &Resource,
    filter_name: &Str,
    #[default(0)] mode: i64,
    #[optional] params: Option<&Value>,
) -> Result<Value> {
    add(vm, stream, filter_name, mode, params, End::Front)
}

#[php_function]
fn stream_filter_remove(vm: &mut Vm, stream_filter: &Resource) -> Result<bool> {
    let attached = stream_filter.data::<Attached>().map(|attached| (attached.stream.clone(), attached.id));
    let removed = attached.and_then(|(stream, id)| {
        stream.with(|stream| match stream.read_filters.has(id) {
            true => {
                stream.read_filters.remove(vm, id).map(|rest| stream.replace_unread([stream.unread(), &rest].concat()))
            }
            false => stream.write_filters.remove(vm, id).map(|rest| _ = stream.write_unfiltered(vm, &rest)),
        })
    });
    if removed.ok_or_else(|| crate::system::wrong_resource(vm, "stream filter"))?.is_none() {
        vm.function_warning("Unable to flush filter, not removing");
        return Ok(false);
    }
    stream_filter.close();
    Ok(true)
}

#[php_function]
fn stream_filter_register(vm: &mut Vm, filter_name: &Str, class: &Str) -> Result<bool> {
    if let Some(index) = [filter_name, class].iter().position(|name| name.is_empty()) {
        return Err(vm.argument_error(index + 1, "must be a non-empty string"));
    }
    let registered = &mut vm.state::<Filters>().registered;
    let is_free = !registered.contains_key(filter_name) && !builtin::NAMES.iter().any(|name| filter_name == name);
    Ok(is_free && registered.insert(filter_name.clone(), class.clone()).is_none())
}

#[php_function]
fn stream_get_filters(vm: &mut Vm) -> Array {
    let provided = vm.provided::<FilterFactory>().map(|factory| factory.pattern);
    provided.chain(builtin::NAMES).map(Str::from).chain(vm.state::<Filters>().registered.keys().cloned()).collect()
}
